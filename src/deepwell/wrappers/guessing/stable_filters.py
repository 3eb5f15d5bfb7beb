"""Keeps from the learner the filters that hold only for this page of this query.

A guess has no user to correct it, and its wrapper must read a site's other result pages too.
"""

from collections import Counter
from collections.abc import Sequence

from deepwell.language import markup
from deepwell.language.value_types import has_digit
from deepwell.wrappers.filters import And, CompoundFilter, Filter, StoredFilter, Test
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.table_rows import has_own_groups
from deepwell.wrappers.index.highlights import is_within_text
from deepwell.wrappers.index.page_index import HIGHLIGHT_TAGS, IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.patterns import Selector

_LONGEST_PATH = 8


def _is_transient(filter_: Filter) -> bool:
    """Return whether a filter tests a class of a stripe, a selection or a search highlight."""
    return filter_.test.kind == "has_class" and markup.is_transient(filter_.test.value)


def _starting_with_title(columns: Sequence[Column]) -> set[IndexedNode]:
    """Return the elements whose text starts where a record's title does."""
    titles = (cell.node for one in columns if one.role == "title" for cell in one.occurrences)
    return {
        node
        for title in titles
        for node in (*title.subtree(), *title.ancestors_or_self())
        if node.start == title.start
    }


class StableFilters(FilterCache):
    """Omits filters on stripes, states and highlights, and on the values of a lone record."""

    def __init__(self, region: DataRegion, columns: Sequence[Column]) -> None:
        super().__init__()
        self._region = region
        self._lone = region.spans[0] if len(region.spans) == 1 else []
        found = (one for column in columns for one in column.occurrences) if self._lone else ()
        values = (one.node for one in found if one.read == "text")
        self._values = {n for node in values for n in (*node.subtree(), *node.ancestors_or_self())}
        self._titles = _starting_with_title(columns)
        self._whole = {
            n for one in region.starts for n in one.ancestors_or_self() if not self._lone
        }
        self._openings = Counter(
            t for one in region.starts for t in FilterCache.captions(self, one)
        )
        # Where records of several rows share a parent, a row's neighbours say nothing of its part.
        self._rows_mingle = len(region.headings) > 1 and not has_own_groups(region.spans)
        inside = (one for span in region.sample for node in span for one in node.subtree()[1:])
        highlights = list(filter(is_within_text, inside))
        self._highlight_tags = {one.tag for one in highlights}
        self._highlight_classes = {name for one in highlights for name in one.classes}
        self._highlight_texts = {one.text for one in highlights}
        # A text with no figure may be a caption that nothing marks.
        texts = {text for column in columns for text in column.texts.values()}
        self._figures = tuple(filter(has_digit, texts))
        self._kept: dict[tuple[IndexedNode, int], frozenset[Filter]] = {}

    def captions(self, node: IndexedNode) -> list[Test]:
        if node in self._titles:
            return []  # All this page's titles may start with "Notice:", and the next page's not.
        tests = [test for test in super().captions(node) if not self.quotes_value(test)]
        if node in self._whole:
            # A list starts with its first record's text, which the next page will not.
            return [test for test in tests if self._openings[test] > 1]
        return [test for test in tests if node not in self._values or test.value.endswith(":")]

    def quotes_value(self, test: Test) -> bool:
        return test.value.startswith(self._figures)

    def own(self, node: IndexedNode) -> frozenset[Filter]:
        found = super().own(node)
        if node in self._lone and node.tag == "tr":
            return frozenset(one for one in found if one.test.kind != "has_class")
        if any(map(markup.is_transient, node.classes)):
            return frozenset(one for one in found if not _is_transient(one))
        return found

    def at(self, node: IndexedNode, level: int) -> frozenset[Filter]:
        if (node, level) not in self._kept:
            found = super().at(node, level)
            self._kept[node, level] = frozenset(f for f in found if self._allows(f, node, level))
        return self._kept[node, level]

    def _allows(self, filter_: Filter, node: IndexedNode, level: int) -> bool:
        path = filter_.path
        if self._rows_mingle and node.tag == "tr" and (path.shift or "[" in path.step):
            return False
        return not (_is_transient(filter_) or self._sees_highlight(filter_, node))

    def _sees_highlight(self, filter_: Filter, node: IndexedNode) -> bool:
        """Return whether a highlight in or beside a node could decide a filter."""
        path, test = filter_
        if test.kind == "has_class":
            return bool(path.down) and test.value in self._highlight_classes
        if not test.kind and path.down == "*[1]":
            return node.tag != "tr"
        tag = path.down.rpartition("/")[2].partition("[")[0]
        is_word = test.kind == "text" and test.value in self._highlight_texts
        return tag in self._highlight_tags and (not test.kind or is_word)


class StableRecordFilters(StableFilters):
    """Also omits filters on a record's place in the list, and on what follows the record."""

    def _allows(self, filter_: Filter, node: IndexedNode, level: int) -> bool:
        path = filter_.path
        # A heading row is first on every page, but the last row is a pager only on some.
        is_numbered = "[" in path.step and "[1]" not in path.step
        looks_on = path.shift in (1, "after") and not self._region.includes_bare_text
        # In a <tbody> of its own, a record's first row is known without what its cells hold.
        is_grouped = len(self._region.headings) > 1 and not self._rows_mingle
        if not level and is_grouped:
            return (not path.down or filter_.test.kind == "column") and not _is_transient(filter_)
        if not level and (is_numbered or looks_on):
            return False
        return super()._allows(filter_, node, level)


def apart_from_highlights(source: Selector, column: Column, segments: Segmentation) -> Selector:
    """Return the selector tied to its path in the record, if it could select a search highlight.

    A record's only `<em>` may be its date, until a query's word is marked with another.
    """
    parts = source.where.all if isinstance(source.where, And) else (source.where,)
    if source.tag not in HIGHLIGHT_TAGS | {"span"} or any(map(_names_node_or_parent, parts)):
        return source
    paths = set()
    for node in (one.node for cell in column.cells.values() for one in cell):
        unit = segments.unit_of(node) or node
        paths.add(tuple(one.step for one in [*node.path_from(unit)[::-1], unit][:_LONGEST_PATH]))
    if len(paths) > 1 or len(steps := paths.pop()) < 2:
        return source
    path = StoredFilter(up="/".join(steps))
    return source.model_copy(update={"where": And(all=(*parts, path)) if parts else path})


def _names_node_or_parent(rule: CompoundFilter) -> bool:
    if not isinstance(rule, StoredFilter) or rule.up.count("/") > 1:
        return False
    return bool(rule.has_class or rule.value or rule.text or rule.starts_with or rule.column)
