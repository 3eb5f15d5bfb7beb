"""Finds where a value occurs: as an element, bare text, part of a text or an attribute."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache, cached_property, partial
from itertools import chain, takewhile
from typing import NamedTuple

from deepwell.language.regex import regex
from deepwell.language.value_types import value_key
from deepwell.pages.links import link_target
from deepwell.pages.shown_text import is_cell
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.pages.tree import Text
from deepwell.scoring import Model
from deepwell.wrappers.index.page_index import HIGHLIGHT_TAGS, IndexedNode, PageIndex
from deepwell.wrappers.patterns import ANY_BLOCK, NEW_LINE, ReadMode
from deepwell.wrappers.values.text import URL_ATTRIBUTES, read_text

OCCURRENCES = Model("occurrences")
_LINE_ENDS = (ANY_BLOCK, "br")
_ZERO_FRACTION = regex(r"[.,]0{1,2}(?![\d.])")
_MOST_OCCURRENCES = 5000
_NEAREST = 8
_MOST_PARTS = 12
_LONGEST_PARENT = 3000
_ASIDE_FEATURES = {tag: f"in_{tag}" for tag in ("head", "nav", "footer", "noscript", "select")}
_ATTRIBUTE_FEATURES = {
    **dict.fromkeys(("content", "datetime", "title", "alt", "value"), "text_attribute"),
    **dict.fromkeys(("href", "src"), "link_attribute"),
}


class Occurrence(NamedTuple):
    """A way to read a value from an element."""

    node: IndexedNode
    read: ReadMode = "text"
    attribute: str | None = None
    until: tuple[str, ...] = ()
    whole: bool = True
    """False when the value is only a part of the text read."""
    cost: float = 0.0
    offset: int = -1
    """Where the value starts in the index's text, if it is a part of that text."""
    verbatim: bool = False
    line_breaks: bool = False

    @property
    def text(self) -> str:
        return self.text_at(self.node)

    def plus(self, **features: float) -> "Occurrence":
        """Return a copy with the cost of these features added."""
        return self._replace(cost=self.cost + OCCURRENCES.cost(features))

    def text_at(self, node: IndexedNode) -> str:
        """Return the text of another element, read in the same way."""
        if self.read == "text" and node.tag != "title" and not self.line_breaks:
            return node.text if self.verbatim else node.shown_text
        return read_text(node.element, self, node.page_index.page)


def _runs(parent: IndexedNode, start: int, end: int) -> Iterator[Occurrence]:
    """Yield the runs of bare text in `parent` that cover the text from `start` to `end`."""
    children = parent.children
    first = bisect_right(children, start, key=lambda child: child.end)
    last = max(first, bisect_left(children, end, key=lambda child: child.start))
    inside = {child.tag for child in children[first:last]}
    lines = {"br"} - inside | (set() if inside & BLOCK_TAGS - {"br"} else {ANY_BLOCK})
    before = children[first - 1] if first else None
    after = children[last] if last < len(children) else None

    def until(neighbour: IndexedNode | None, touches: bool) -> tuple[str, ...]:
        tag = neighbour.tag if neighbour else "br"
        implied = tag in BLOCK_TAGS and ANY_BLOCK in lines
        passes = tag in inside or implied or (tag in HIGHLIGHT_TAGS and not touches)
        return tuple(sorted(lines if passes else lines | {tag}))

    forwards = until(after, bool(after and after.start == end))
    if before:
        yield Occurrence(before, "after", until=forwards).plus(text_after=1)
    elif after:
        yield Occurrence(parent, "lead", until=forwards).plus(leading_text=1)
    if after:
        backwards = until(before, bool(before and before.end == start))
        yield Occurrence(after, "before", until=backwards).plus(text_before=1)


def _keeps_lines(node: IndexedNode) -> bool:
    return any(outer.tag == "pre" for outer in node.ancestors_or_self())


def has_break(node: IndexedNode) -> bool:
    """Return whether an element's text has several lines."""
    inner = node.subtree()[1:]
    return any(one.tag in BLOCK_TAGS and node.start < one.start < node.end for one in inner)


def has_highlight(node: IndexedNode) -> bool:
    """Return whether a word in the middle of an element's text is highlighted."""
    inner = (one for one in node.children if one.tag in HIGHLIGHT_TAGS and one.text_length)
    return any(node.start < one.start and one.end < node.end for one in inner)


def bare_runs(
    parent: IndexedNode,
    among: Sequence[IndexedNode] | None = None,
    apart: Sequence[IndexedNode] = (),
) -> Iterator[Occurrence]:
    """Return the runs of bare text in an element, or after some of its children.

    Emphasis is part of a run, unless it is one of the children `apart`.
    """
    children = [
        one for one in (parent.children if among is None else among) if not one.is_highlight
    ]
    parts = [child for child in children if not child.is_plain_emphasis]
    parts += [c for c in children if c not in parts and (c in apart or c.text.endswith(":"))]
    until = {"br", ANY_BLOCK} | {c.step for c in parts if c.text_length and c.tag not in BLOCK_TAGS}
    stops = tuple(sorted(until - {"*"})) + (NEW_LINE,) * _keeps_lines(parent)
    found = [Occurrence(parent, "lead", until=stops)] * (among is None)
    found += [Occurrence(child, "after", until=stops) for child in parts or children[:1]]
    return (one for one in found if one.text)


def occurrences_between(index: PageIndex, start: int, end: int) -> list[Occurrence]:
    """Return every sensible way to read a range of the index's text."""
    first = index.element_at(start)
    parent = first.common_ancestor(index.element_at(end - 1))
    same_text = (one for one in parent.ancestors_or_self() if one.text_length == parent.text_length)
    containers = [next(same_text), *takewhile(lambda one: one.tag != "body", same_text)]
    # A container may hold more in other records, but a highlight may hold less.
    plain = [node for node in containers if node.tag not in HIGHLIGHT_TAGS or node.classes]
    found = [
        Occurrence(node).plus(outer_container=0 if node.tag == "td" else plain.index(node))
        if node in plain
        else Occurrence(node).plus(highlight=1)
        for node in containers
        if node.tag == "title" or node.tag not in UNSEEN_TAGS
    ]
    is_all = parent.text_length <= end - start
    own = Occurrence(parent, "own").plus(own_text=1, own_text_is_all=is_all)
    if not is_all:
        found += _runs(parent, start, end)
        if first is parent and parent.children and parent.text_length < _LONGEST_PARENT:
            found.append(own)
    elif parent.children:
        # Bare text in this record may have a marked-up neighbour in the next one.
        found += [run.plus(run_is_all=1) for run in _runs(parent, start, end)]
        found += [own] * (first is parent)
    else:
        found += [own, Occurrence(parent, "lead", until=_LINE_ENDS).plus(leading_text_of_leaf=1)]
    if any(node.tag == "td" for node in containers):
        # Hand-edited cells wrap their text in all sorts of ways, or in none.
        wrappers = {node for node in containers if node.tag != "td" and not node.classes}
        found = [one.plus(bare_wrapper_in_cell=one.node in wrappers) for one in found]
    if (outer := containers[-1].parent) and containers[-1].tag not in BLOCK_TAGS:
        outside = [*_runs(outer, start, end), Occurrence(outer)]
        found += [one.plus(read_from_outside=1) for one in outside]
    if _keeps_lines(parent):
        lines = [one._replace(until=(*one.until, NEW_LINE)) for one in found if one.until]
        found += [one.plus(ends_at_new_line=1) for one in lines]
    key, occurrences = index.text[start:end], []
    tags = (node.tag for node in parent.ancestors_or_self())
    aside = {_ASIDE_FEATURES[tag]: 1 for tag in tags if tag in _ASIDE_FEATURES}
    for occurrence in found:
        if occurrence.read == "text" and occurrence.node.text_length > _LONGEST_PARENT + len(key):
            continue
        if key not in (text := value_key(occurrence.text)):
            occurrence = occurrence._replace(verbatim=True).plus(verbatim=1)
            text = value_key(occurrence.text)
        if key in text:
            part = key != text
            # A cut through several lines breaks when one of them is missing.
            crosses = part and occurrence.read in ("text", "own") and has_break(occurrence.node)
            cut_off = part and 1 - len(key) / len(text)
            occurrence = occurrence.plus(
                part_of_text=part, share_cut_off=cut_off, cut_across_lines=crosses, **aside
            )
            occurrences.append(occurrence._replace(whole=not part, offset=start))
    return occurrences


class OccurrenceIndex:
    """Looks values up on one page."""

    def __init__(self, index: PageIndex) -> None:
        self.page_index = index
        self._edges = {*index.edges, len(index.text)}
        self._starts: dict[str, tuple[list[int], list[int]]] = {}
        self._between = cache(partial(occurrences_between, index))

    def _is_boundary(self, at: int) -> bool:
        if at in self.page_index.gaps:
            return True
        left, right = self.page_index.text[at - 1], self.page_index.text[at]
        if left.isdigit() and _ZERO_FRACTION.match(self.page_index.text, at):
            return False  # A spreadsheet saves 9.00 as 9, which must not teach a cut.
        unspaced_script = max(left, right) >= "\u0e00"
        return unspaced_script or (not (left + right).isalpha() and not (left + right).isdigit())

    def _starts_of(self, key: str) -> tuple[list[int], list[int]]:
        """Return where the key fills whole text nodes, and where it is words within them."""
        if key not in self._starts:
            whole: list[int] = []
            part: list[int] = []
            at = self.page_index.text.find(key) if key else -1
            while at >= 0 and len(whole) < _MOST_OCCURRENCES:
                if at in self._edges and at + len(key) in self._edges:
                    whole.append(at)
                elif self._is_boundary(at) and self._is_boundary(at + len(key)):
                    part.append(at)
                at = self.page_index.text.find(key, at + 1)
            self._starts[key] = whole, part
        return self._starts[key]

    @cached_property
    def _elsewhere(self) -> dict[str, list[Occurrence]]:
        """The values that are no range of the text: attributes, and text with parts left out."""
        found = defaultdict(list)
        for node in self.page_index.nodes:
            for name in node.element.attrs:
                is_data = name.startswith(("data-", "aria-label"))
                feature = "data_attribute" if is_data else _ATTRIBUTE_FEATURES.get(name)
                if feature and (key := value_key(node.element.attr(name) or "")):
                    cost = OCCURRENCES.weights[feature]
                    found[key].append(Occurrence(node, "attribute", name, cost=cost))
            if (target := link_target(node.element)) and target != node.element.attr("href"):
                link = Occurrence(node, "attribute", "href").plus(link_attribute=1)
                found[value_key(target)].append(link)
            may_differ = node.node_count < _MOST_PARTS and (
                node.text_length or is_cell(node.element)
            )
            if may_differ and node.shown_text and node.shown_text != node.text:
                found[value_key(node.shown_text)].append(Occurrence(node).plus(shown_text=1))
            if node.children and node.has_own_text:
                own = [child.data for child in node.element.children if isinstance(child, Text)]
                if sum(not text.isspace() for text in own) > 1:
                    found[value_key("".join(own))].append(Occurrence(node, "own").plus(own_text=1))
        return found

    @cached_property
    def _links(self) -> dict[str, list[Occurrence]]:
        found = defaultdict(list)
        for one in chain.from_iterable(self._elsewhere.values()):
            if one.attribute in URL_ATTRIBUTES:
                found[value_key(one.text)].append(one)
        return found

    def _others(self, key: str) -> list[Occurrence]:
        return ("://" in key and self._links.get(key)) or self._elsewhere.get(key, [])

    def count(self, value: str) -> int:
        """Return how often a value occurs: as whole text nodes, else as words, else otherwise."""
        whole, part = self._starts_of(value_key(value))
        return len(whole or part or self._others(value_key(value)))

    def is_whole(self, value: str) -> bool:
        return bool(self._starts_of(value_key(value))[0])

    def occurrences(
        self, value: str, near: IndexedNode | None = None, most: int = _NEAREST
    ) -> list[Occurrence]:
        """Return a value's first few occurrences, or those nearest an element."""
        key, offset = value_key(value), near.start if near else 0
        found = []
        for starts in self._starts_of(key):
            middle = bisect_left(starts, offset)
            for start in starts[max(0, middle - most // 2) : middle + most]:
                found += self._between(start, start + len(key))
        order = near.order if near else 0
        found += sorted(self._others(key), key=lambda one: abs(one.node.order - order))[:most]
        return list(dict.fromkeys(found))

    def closest_text(self, value: str) -> str | None:
        length = len(value_key(value))
        nodes = self.page_index.nodes
        texts = {node.text for node in nodes if length / 3 <= node.text_length <= 3 * length + 20}
        return next(iter(get_close_matches(value, sorted(texts), n=1, cutoff=0.4)), None)
