"""Finds the caption that names a value, and the filter that leads from the value to it.

Three signs tell a caption from the value before: it is marked as one, its record has other
captions like it, and it recurs in other records. It takes two of them.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from deepwell.language import markup
from deepwell.language.regex import regex
from deepwell.language.value_types import value_key
from deepwell.pages.tables import CELL_TAGS
from deepwell.pages.tree import Node, Text
from deepwell.shares import HALF
from deepwell.values.labels import has_count
from deepwell.wrappers.filters import NEAREST, TEXT_STEP, Filter, Path, Shift, StoredFilter, Test
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import TERM_TAGS, same_class
from deepwell.wrappers.learning.generation import FilterCache, passing
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.xpath import normal_text

_LONGEST = 70
_MOST_WORDS = 8
_MOST_LEVELS = 5
_SHORTEST_SERIES = 3
_SHORTEST_MARKED_SERIES = 2
_LONGEST_LEAD = 200
"""How much text may stand between a caption and its value."""
# Words up to a colon that is not part of a time or an address.
_OPENING = regex(r"[^\W\d][^:]{0,50}(?:(?<!\d):(?!//)|:(?![\d/]))")
_BOLD_TAGS = frozenset({"b", "strong"})


class Caption(NamedTuple):
    """A text that may name a value."""

    filter: Filter
    is_marked: bool
    """Whether a colon, its tag or its class says that it is a caption."""
    in_series: bool = False
    """Whether its record has other captions that are built like it."""


def _reads_as_name(text: str) -> bool:
    is_short = len(text) <= _LONGEST and text.count(" ") < _MOST_WORDS
    return is_short and any(map(str.isalpha, text)) and not has_count(text.rstrip(": "))


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _holders_of_text(node: IndexedNode) -> list[IndexedNode]:
    """Return an element, and those in it that hold all its text."""
    return [inner for inner in node.subtree() if inner.text_length == node.text_length]


def _is_bold(node: IndexedNode) -> bool:
    return any(inner.tag in _BOLD_TAGS for inner in _holders_of_text(node))


def _is_term(node: IndexedNode) -> bool:
    return any(
        inner.tag in TERM_TAGS or markup.CAPTION.match_last(*inner.classes)
        for inner in _holders_of_text(node)
    )


def _text_before(node: IndexedNode) -> tuple[Node | None, str]:
    """Return the last sibling with words before an element, and the signs that follow it."""
    signs, before = "", node.element.previous_sibling
    index = node.page_index
    while before is not None:
        if isinstance(before, Text) or (before in index.node_of and index.node_of[before].text):
            if _has_words(before.text):
                break
            signs += before.text
        before = before.previous_sibling
    return before, signs


def _opening_caption(text: str, value: str) -> str:
    """Return the caption and colon that start a text, unless they are part of its value."""
    match = _OPENING.match(normal_text(text))
    if (
        match
        and _reads_as_name(match[0])
        and value_key(value) in value_key(text)[len(value_key(match[0])) :]
    ):
        return match[0]
    return ""


def _is_labelled_link(link: IndexedNode) -> bool:
    """Return whether a link stands among others, and most such sets have one with its words."""
    links = [one for one in link.same_path_nodes if one.parent and one.parent.tag_counts["a"] > 1]
    if link not in links or not _reads_as_name(normal_text(link.element.text)):
        return False
    sets = {one.parent for one in links}
    labelled = {one.parent for one in links if one.text == link.text}
    return len(labelled) > 1 and len(labelled) >= HALF * len(sets)


def sources_for_any_line(source: Selector, example: IndexedNode) -> list[Selector]:
    """Return a source for a captioned line of bare text, and its twin for the other lines.

    A block's first line is read from the block, and each later one from the `<br>` before it.
    """
    rule = source.where
    if not isinstance(rule, StoredFilter) or rule.attribute or rule.up:
        return [source]
    if not (rule.starts_with and rule.starts_with.endswith(":")):
        return [source]
    if source.read == "after" and source.tag == "br" and example.parent:
        path, twin = Path(), {"tag": example.parent.step, "read": "lead", "itself": True}
    elif source.read == "lead" and "br" in example.tag_counts:
        path, twin = Path(shift=1, down=TEXT_STEP), {"tag": "br", "read": "after", "itself": False}
    else:
        return [source]
    where = Filter(path, Test("starts_with", "", rule.starts_with)).stored()
    return [source, source.model_copy(update={**twin, "where": where})]


class CaptionFinder:
    """Finds the captions of one field's values, within their records."""

    def __init__(self, segments: Segmentation, cache: FilterCache, *, repeated: bool) -> None:
        self.segments, self.cache, self.repeated = segments, cache, repeated

    def filters(self, values: Mapping[Occurrence, str]) -> list[Filter]:
        """Return the filters on the captions of some values, each the first of its record."""
        captions = [next(self._candidates(one, text), None) for one, text in values.items()]
        found = [caption for caption in captions if caption]
        if len(found) < len(captions):
            return []
        if not all(self._is_caption(caption, found) for caption in found):
            return []
        filters = list(dict.fromkeys(caption.filter for caption in found))
        if len({one.test for one in filters if one.test.kind == "column"}) > 1:
            return []  # The site words this heading in many ways, and the next page may differ too.
        return filters

    def _is_caption(self, caption: Caption, examples: Sequence[Caption]) -> bool:
        """Return whether a candidate shows enough signs. `examples` are those of all the values."""
        if self.segments.records is None:
            tests = [other.filter.test for other in examples]
            recurs = tests.count(caption.filter.test) >= min(len(tests), 2)
            # Another page may have "Authors:" for "Author:".
            return recurs or caption.is_marked
        captioned = passing(caption.filter, "*", self.segments.indexes)
        owners = set(map(self.segments.owner, captioned)) - {None}
        recurs = len(owners) >= min(len(self.segments.spans), 2)
        return sum((caption.is_marked, caption.in_series, recurs)) >= 2

    def _candidates(self, value: Occurrence, text: str) -> Iterator[Caption]:
        """Yield what may be a value's caption, nearest first."""
        if value.read != "before":
            yield from self._captions_within(value, text)
            yield from self._captions_around(value.node)

    def _captions_within(self, value: Occurrence, text: str) -> Iterator[Caption]:
        """Yield the captions in the element that a value is read from, or in the value's text."""
        node = value.node
        if value.attribute == "href" and not self.repeated and _is_labelled_link(node):
            label = normal_text(node.element.text)
            yield Caption(Filter(Path(), Test("text", "", label)), is_marked=True)
        if value.read != "attribute" and (opening := _opening_caption(value.text, text)):
            path = Path(shift=1, down=TEXT_STEP) if value.read == "after" else Path()
            yield Caption(Filter(path, Test("starts_with", "", opening)), is_marked=True)
        if value.read == "after":
            yield from self._element_caption(node, Path(), value.text[:1], None)
        elif value.read in ("text", "own") and (lead := self._lead_in(node, text)):
            yield lead

    def _captions_around(self, node: IndexedNode) -> Iterator[Caption]:
        """Yield the captions before an element and its ancestors, up to its column's heading."""
        record = self.segments.owner(node)
        inside = takewhile(lambda one: self.segments.owner(one) == record, node.ancestors_or_self())
        for level, outer in enumerate(islice(inside, _MOST_LEVELS)):
            if node.start - outer.start > _LONGEST_LEAD:
                break
            beside = list(self._captions_before(outer, level))
            yield from (caption for caption in beside if caption.is_marked)
            if heading := self.cache.column_name(outer):
                if self.segments.records is None:
                    yield Caption(Filter(Path(level), Test("column", "", heading)), is_marked=True)
                return
            yield from beside

    def _lead_in(self, node: IndexedNode, value: str) -> Caption | None:
        """Return the caption that is an element's first child, and no part of its value."""
        first = next((child for child in node.children if child.text_length), None)
        if first is None or first.start > node.start or first.end == node.end:
            return None
        if value_key(value) not in node.page_index.text[first.end : node.end]:
            return None
        return next(self._element_caption(first, Path(down=first.step), "", None), None)

    def _captions_before(self, node: IndexedNode, level: int) -> Iterator[Caption]:
        """Yield the text or sibling before an element, which is `level` above the value."""
        before, signs = _text_before(node)
        if isinstance(before, Text):
            text = normal_text(before.data)
            is_beside = before == node.element.previous_sibling
            if is_beside and text.endswith(":") and _reads_as_name(text):
                path = Path(level, shift=-1, down=TEXT_STEP)
                yield Caption(Filter(path, Test("text", "", text)), is_marked=True)
        elif before is not None:
            other = node.page_index.node_of[before]
            if self.segments.owner(other) != self.segments.owner(node):
                return
            gap = node.child_index - other.child_index
            # A `<dt>` names each `<dd>` up to the next, and an icon may be there or not.
            reaches_on = other.tag != node.tag and (self.repeated or gap > 1)
            is_nearest = all(one.tag != other.tag for one in other.next_siblings(gap - 1))
            shift: Shift = NEAREST if reaches_on and is_nearest else -gap
            yield from self._element_caption(
                other, Path(level, "*", shift, other.step), signs, node
            )

    def _element_caption(
        self, node: IndexedNode, path: Path, signs: str, value: IndexedNode | None
    ) -> Iterator[Caption]:
        """Yield an element as a caption, if it may be one. `value` is None for bare text."""
        if not 0 < node.text_length <= _LONGEST:
            return
        text = normal_text(node.element.text)
        test = Test("text", "", text)
        if not _reads_as_name(text) or self.cache.quotes_value(test):
            return
        is_row_heading = node.tag == "th" and self.segments.unit_of(node) is node.parent
        is_term = _is_term(node) and not is_row_heading
        is_marked = text.endswith(":") or ":" in signs or is_term
        in_series = self._in_series(node, value)
        if is_marked or in_series:
            yield Caption(Filter(path, test), is_marked, in_series)

    def _in_series(self, node: IndexedNode, value: IndexedNode | None) -> bool:
        """Return whether an element stands out from its value, as others of its record do."""
        if not _stands_out(node, value):
            return False
        span = self.segments.spans[self.segments.owner(node) or 0]
        gap = value.child_index - node.child_index if value else 0
        texts = set()
        for other in node.same_path_nodes:
            if not (span[0].order <= other.order <= span[-1].last and same_class(node, other)):
                continue
            partner = other.sibling(gap) if value else None
            if value and not (partner and partner.tag == value.tag):
                continue
            if 0 < other.text_length <= _LONGEST and _stands_out(other, partner):
                texts.add(other.text)
        is_marked = _is_bold(node) or _is_term(node)
        return len(texts) >= (_SHORTEST_MARKED_SERIES if is_marked else _SHORTEST_SERIES)


def _stands_out(node: IndexedNode, value: IndexedNode | None) -> bool:
    """Return whether an element is set apart from the value after it, as a caption is."""
    if not node.text[:1].isalpha() or any(inner.tag == "a" for inner in node.subtree()):
        return False
    if _is_term(node) or (_is_bold(node) and not (value and _is_bold(value))):
        return True
    if value is None or node.parent is None:
        return False
    if node.tag in HEADING_TAGS:
        return value.tag not in HEADING_TAGS
    is_pair = node.start == node.parent.start and value.end == node.parent.end
    if node.tag in CELL_TAGS:
        return is_pair
    return is_pair or (bool(node.stable_classes) and not same_class(node, value))
