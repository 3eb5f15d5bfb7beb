"""Keeps from the learner the filters that hold only for this page of this query.

A guess has no user to correct it, and its wrapper must read a site's other result pages too.
"""

from collections.abc import Sequence

from deepwell.language import markup
from deepwell.language.value_types import has_digit
from deepwell.wrappers.filters import And, CompoundFilter, Filter, StoredFilter, Test
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.regions import DataRegion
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
    """Omits filters on stripes, states and highlights, and those that quote a record's values."""

    def __init__(self, region: DataRegion, columns: Sequence[Column]) -> None:
        super().__init__()
        self._lone = region.spans[0] if len(region.spans) == 1 else []
        found = (one for column in columns for one in column.occurrences) if self._lone else ()
        values = (one.node for one in found)
        self._values = {n for node in values for n in (*node.subtree(), *node.ancestors_or_self())}
        self._titles = _starting_with_title(columns)
        inside = (one for span in region.sample for node in span for one in node.subtree()[1:])
        self._highlight_tags = {one.tag for one in filter(is_within_text, inside)}
        # Only texts with figures are surely values. One without may be an unmarked caption.
        texts = {text for column in columns for text in column.texts.values()}
        self._texts_with_figures = tuple(filter(has_digit, texts))
        self._kept: dict[tuple[IndexedNode, int], frozenset[Filter]] = {}

    def captions(self, node: IndexedNode) -> list[Test]:
        if node in self._titles:
            return []  # All this page's titles may start with "Notice:", and the next page's not.
        tests = [test for test in super().captions(node) if not self.quotes_value(test)]
        return [test for test in tests if node not in self._values or test.value.endswith(":")]

    def quotes_value(self, test: Test) -> bool:
        return test.value.startswith(self._texts_with_figures)

    def own(self, node: IndexedNode) -> frozenset[Filter]:
        found = super().own(node)
        if node in self._lone and node.tag == "tr":
            return frozenset(one for one in found if one.test.kind != "has_class")
        return frozenset(one for one in found if not _is_transient(one))

    def at(self, node: IndexedNode, level: int) -> frozenset[Filter]:
        if (node, level) not in self._kept:
            found = super().at(node, level)
            self._kept[node, level] = frozenset(f for f in found if self._allows(f, node, level))
        return self._kept[node, level]

    def _allows(self, filter_: Filter, node: IndexedNode, level: int) -> bool:
        return not (_is_transient(filter_) or self._sees_highlight(filter_, node))

    def _sees_highlight(self, filter_: Filter, node: IndexedNode) -> bool:
        """Return whether a highlight in or beside a node could decide a filter."""
        down = filter_.path.down
        if down == "*[1]":
            # A highlight at the start of a text becomes its first child.
            return node.tag != "tr"
        return down.rpartition("/")[2].partition("[")[0] in self._highlight_tags


class StableRecordFilters(StableFilters):
    """Also omits filters on a record's place in the list, and on what follows the record."""

    def _allows(self, filter_: Filter, node: IndexedNode, level: int) -> bool:
        path = filter_.path
        # A heading row is first on every page, but the last row is a pager only on some.
        is_numbered = "[" in path.step and "[1]" not in path.step
        if not level and (is_numbered or path.shift in (1, "after")):
            return False
        return super()._allows(filter_, node, level)


def apart_from_highlights(source: Selector, column: Column, segments: Segmentation) -> Selector:
    """Return the selector tied to its path in the record, if it could select a search highlight.

    A record's only `<em>` may be its date, until a query's word is marked with another.
    """
    parts = source.where.all if isinstance(source.where, And) else (source.where,)
    if source.tag not in HIGHLIGHT_TAGS | {"span"} or any(map(_tests_class, parts)):
        return source
    paths = set()
    for node in (one.node for cell in column.cells.values() for one in cell):
        unit = segments.unit_of(node) or node
        paths.add(tuple(one.step for one in [*node.path_from(unit)[::-1], unit][:_LONGEST_PATH]))
    if len(paths) > 1 or len(steps := paths.pop()) < 2:
        return source
    path = StoredFilter(up="/".join(steps))
    return source.model_copy(update={"where": And(all=(*parts, path)) if parts else path})


def _tests_class(rule: CompoundFilter) -> bool:
    return isinstance(rule, StoredFilter) and bool(rule.has_class)
