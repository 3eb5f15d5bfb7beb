"""Finds the value that each caption owns, and the rule that ties the value to that caption."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.comparison.caption_candidates import (
    CAPTION_IN_TEXT,
    COLONS,
    CaptionCandidate,
    IsLeftOut,
    Mark,
    box_in,
    shows_text,
)
from deepwell.wrappers.filters import NEAREST, TEXT_STEP, And, CompoundFilter, Not, StoredFilter
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.patterns import ANY_BLOCK, Delimiter, Selector, Substring
from deepwell.wrappers.values.text import read_text, substrings
from deepwell.wrappers.xpath import quoted_text

_SEPARATORS = frozenset({*COLONS, "-", "–", "=", "*"})
_TRAILING_SEPARATORS = ("|", "·", "•")
_PIECE_SEPARATORS = ("\n", " | ", " · ", " • ", "; ", ", ", " - ", " – ")
_PROSE_TAGS = frozenset({"p", "ul", "ol", "blockquote", "pre", "br"})

# Every page of a site gives the same rules again, and a model is slow to build.
_filter = lru_cache(maxsize=4096)(StoredFilter)
_selector = lru_cache(maxsize=4096)(Selector)


@dataclass(eq=False)
class CaptionedValue:
    """A caption's value in one unit."""

    caption: CaptionCandidate
    nodes: Sequence[Node]
    anchor: IndexedNode
    """The element that the first source selects."""
    sources: tuple[Selector, ...]
    """The rule that reads it, then any for other places where the same caption may stand."""

    @cached_property
    def elements(self) -> list[IndexedNode]:
        """Those of its nodes that are elements."""
        node_of = self.anchor.page_index.node_of
        return [node_of[node] for node in self.nodes if node in node_of]

    @cached_property
    def text(self) -> str:
        source = self.sources[0]
        text = read_text(self.anchor.element, source, self.anchor.page_index.page)
        return next(iter(substrings(source.cut, text)), "")


class ValueFinder:
    """Gives the captions of one unit their values."""

    def __init__(self, captions: Sequence[CaptionCandidate], is_left_out: IsLeftOut) -> None:
        """`captions` are in page order."""
        self._captions = captions
        self._is_left_out = is_left_out
        self._caption_at = {caption.node: caption for caption in captions}
        self._in_order = sorted(captions, key=lambda caption: caption.holder.order)
        self._orders = [caption.holder.order for caption in self._in_order]
        self._paths = {caption.slot[0] for caption in captions if not caption.inner_paths}

    def values(self) -> list[CaptionedValue]:
        """Return the values in page order. A caption inside another's value is part of it."""
        found = []
        taken: set[CaptionCandidate] = set()
        for caption in self._captions:
            if caption not in taken and (value := self._value_of(caption)):
                found += _in_pieces(value) or [value, *self._in_next_rows(value)]
                for node in value.nodes:
                    taken.update(self._captions_in(node, caption.holder))
        return found

    def _in_next_rows(self, value: CaptionedValue) -> Iterator[CaptionedValue]:
        """Yield a caption's further values, in rows that have no caption of their own."""
        cell, row = value.caption.holder, value.caption.holder.parent
        if row is None or row.tag != "tr" or cell.child_index or len(row.children) != 2:
            return
        is_spanned = cell.tag == "th" and cell.element.attr("rowspan") not in (None, "1")
        for below in row.siblings[row.child_index + 1 :]:
            if not below.children or self._captions_in(below.element, below):
                return
            *before, last = below.children
            if not (is_spanned if not before else len(before) == 1 and not before[0].text_length):
                return
            if self._is_left_out(below) or not last.text_length or box_in(last.element):
                return
            yield _in_row_below(value.caption, last)

    def _captions_in(self, node: Node, relative: IndexedNode) -> list[CaptionCandidate]:
        if node in self._caption_at:
            return [self._caption_at[node]]
        if (indexed := relative.page_index.node_of.get(node)) is None:
            return []
        first, end = (bisect_left(self._orders, at) for at in (indexed.order, indexed.last + 1))
        return self._in_order[first:end]

    def _ends_value(self, node: Node, caption: CaptionCandidate) -> bool:
        """Return whether a sibling of a caption is another caption, a section or left out."""
        if (other := self._caption_at.get(node)) is not None:
            return other.mark >= caption.mark or not _comes_first(node, caption)
        if (indexed := caption.holder.page_index.node_of.get(node)) is None:
            return False
        if indexed.tag in ("dt", "th", "hr", "h1") or self._is_left_out(indexed):
            return True
        inner = self._captions_in(node, indexed)
        is_cell = indexed.tag in ("td", "dd")
        if caption.mark == Mark.CLEAR and not caption.is_title:
            inner = [one for one in inner if one.mark == Mark.CLEAR or one.slot == caption.slot]
            starts_with_one = any(one.holder.start == indexed.start for one in inner)
            is_list = len(inner) > 1 or any(one.holder.tag in ("th", "dt") for one in inner)
            return starts_with_one and (is_list or not is_cell)
        if any(one.mark == Mark.CLEAR or not is_cell for one in inner):
            return True
        return any(one.tag == "table" and self._is_left_out(one) for one in indexed.subtree())

    def _value_of(self, caption: CaptionCandidate) -> CaptionedValue | None:
        siblings = _siblings_after(caption.node)
        following = list(takewhile(lambda node: not self._ends_value(node, caption), siblings))
        if caption.opening:
            return _in_same_text(caption, following)
        tag = caption.holder.tag if isinstance(caption.node, Element) else ""
        if tag in ("td", "th"):
            return _in_next_cell(caption, following)
        # `<p><b>Appeal:</b></p>` among `<p><b>Fee:</b> 20</p>` has no value.
        if not self._paths.isdisjoint(caption.inner_paths) and tag in BLOCK_TAGS:
            return None
        first = next(filter(_has_value, following), None)
        if first is None:
            return None
        if not shows_text(first) or _tag(first) in ("select", "textarea"):
            return _in_box(caption, first)
        if tag == "dt":
            return _in_run(caption, following, ("dt",))
        if _is_block(first) or tag in BLOCK_TAGS:
            return _in_blocks(caption, following, first)
        return _in_line(caption, following, first)


def _siblings_after(node: Node) -> Iterator[Node]:
    sibling = node.next_sibling
    while sibling is not None:
        yield sibling
        sibling = sibling.next_sibling


def _comes_first(node: Node, caption: CaptionCandidate) -> bool:
    """Return whether a node is the first that could be the value of a caption in a line or row."""
    first = next(filter(_has_value, _siblings_after(caption.node)), None)
    return node == first and not caption.opening and not (caption.is_title and _is_block(node))


def _tag(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""


def _is_block(node: Node) -> bool:
    return _tag(node) in BLOCK_TAGS and _tag(node) != "br"


def _has_value(node: Node) -> bool:
    if shows_text(node):
        return node.text.strip() not in _SEPARATORS
    return box_in(node) is not None or (_tag(node) in ("td", "dd") and _has_icon(node))


def _has_icon(node: Node) -> bool:
    return node.select_one("img[alt], [title], [aria-label]") is not None


def _follows(caption: CaptionCandidate, node: IndexedNode, up: str = "") -> CompoundFilter:
    """Return the rule for an element that stands a fixed number of places after a caption."""
    text = quoted_text(caption.node)
    if isinstance(caption.node, Text):
        first = node
        while (before := first.element.previous_sibling) != caption.node and before is not None:
            if (earlier := first.sibling(-1)) is None:
                break
            first = earlier
        if first is node:
            return _filter(up=up, shift=-1, down=TEXT_STEP, text=text)
        return _filter(up=f"{up or '*'}/*", starts_with=text)
    holder = caption.holder
    rule = _filter(up=up, shift=holder.child_index - node.child_index, down=holder.step, text=text)
    # Where a value is absent, the next caption would stand in its place.
    own = [name for name in holder.classes if name in holder.stable_classes - node.stable_classes]
    if own and holder.tag == node.tag and node.tag != "td" and not up:
        return And(all=(rule, Not(none=(_filter(has_class=own[-1]),))))
    return rule


def _in_element(caption: CaptionCandidate, element: Node) -> CaptionedValue:
    node = caption.holder.page_index.node_of[element]
    cut = _cut_of(node.text)
    source = _selector(tag=node.step, where=_follows(caption, node), line_breaks=True, cut=cut)
    return CaptionedValue(caption, [element], node, (source,))


def _in_next_cell(caption: CaptionCandidate, following: list[Node]) -> CaptionedValue | None:
    cells = [node for node in following if isinstance(node, Element)]
    # One empty cell may be a spacer, and an icon may stand before the text.
    filled = list(filter(_has_value, cells))
    if not filled or sum(not shows_text(cell) for cell in cells[: cells.index(filled[0])]) > 1:
        return None
    is_icon = not shows_text(filled[0]) and not box_in(filled[0])
    return _in_element(caption, filled[1] if is_icon and filled[1:] else filled[0])


def _in_row_below(caption: CaptionCandidate, cell: IndexedNode) -> CaptionedValue:
    down = "tr/th" if caption.holder.tag == "th" else "tr/td[1]"
    under = _filter(up="*/tr", shift=NEAREST, down=down, text=quoted_text(caption.node))
    alone = _filter(shift=-1, text="") if cell.child_index else _filter(up="*[1]")
    source = _selector(tag="td", where=And(all=(under, alone)), line_breaks=True)
    return CaptionedValue(caption, [cell.element], cell, (source,))


def _in_box(caption: CaptionCandidate, sibling: Node) -> CaptionedValue | None:
    node_of = caption.holder.page_index.node_of
    if (box := box_in(sibling)) is None or _tag(sibling) in ("td", "dd"):
        return _in_element(caption, sibling)
    target = box.select_one("option[selected]") if box.tag == "select" else box
    if target is None or box.attr("type") in ("checkbox", "radio", "submit", "button", "password"):
        return None
    top, node = node_of[sibling], node_of[target]
    up = "/".join(["*"] * (node.depth - top.depth + 1)) if node is not top else ""
    where = _follows(caption, top, up)
    reading: dict[str, Any] = {"read": "attribute", "attribute": "value"}
    if node.tag == "option":
        where, reading = And(all=(where, _filter(attribute="selected"))), {}
    elif node.tag == "textarea":
        reading = {}
    source = _selector(tag=node.step, where=where, **reading)
    return CaptionedValue(caption, [sibling], node, (source,))


def _in_run(caption: CaptionCandidate, run: list[Node], until: tuple[str, ...]) -> CaptionedValue:
    """Return the value that is all the text after a caption's element, as far as some tags."""
    holder = caption.holder
    source = _selector(
        tag=holder.step,
        where=_filter(text=quoted_text(holder.element)),
        read="after",
        until=until,
        line_breaks=True,
        cut=_cut_of("".join(node.text for node in run).strip()),
    )
    return CaptionedValue(caption, run, holder, (source,))


def _cut_of(text: str) -> Substring | None:
    """Return the cut that takes a caption's colon from a value, and a separator after it."""
    after = Delimiter(text=text[0]) if text.startswith(COLONS) else None
    before = Delimiter(text=text[-1], nth=-1) if text.endswith(_TRAILING_SEPARATORS) else None
    return Substring(after=after, before=before) if after or before else None


def _stop_after(run: list[Node]) -> Node | None:
    """Return the first sibling after a run that shows anything."""
    return next(filter(shows_text, _siblings_after(run[-1])), None)


def _in_blocks(
    caption: CaptionCandidate, following: list[Node], first: Node
) -> CaptionedValue | None:
    """Return the value that is the block under a caption, with further blocks of its kind."""

    def continues(node: Node) -> bool:
        if not isinstance(node, Element) or node == first or not shows_text(node):
            return True
        if not _is_block(node):
            return not _is_block(first)
        is_alike = node.tag == _tag(first) and _class(node) == _class(first)
        return is_alike or (caption.is_title and node.tag in _PROSE_TAGS and not _is_link(node))

    run = list(takewhile(continues, following))
    parts = list(filter(_has_value, run))
    if isinstance(caption.node, Text) or not parts:
        return _in_element(caption, first) if isinstance(first, Element) else None
    stop = _stop_after(run)
    until = {caption.holder.tag, _tag(stop)} | (HEADING_TAGS if caption.is_title else set())
    can_stop = not isinstance(stop, Text) and until.isdisjoint(map(_tag, filter(shows_text, run)))
    if isinstance(first, Element) and (len(parts) == 1 or not can_stop):
        return _in_element(caption, first)
    return _in_run(caption, run, tuple(sorted(until - {""})))


def _class(node: Node) -> str | None:
    return node.attr("class") if isinstance(node, Element) else None


def _is_link(node: Node) -> bool:
    link = node if _tag(node) == "a" else node.select_one("a")
    return link is not None and link.text.strip() == node.text.strip()


def _in_line(
    caption: CaptionCandidate, following: list[Node], first: Node
) -> CaptionedValue | None:
    """Return the value that goes on from a caption in its line, and in any further lines."""
    run = list(takewhile(lambda node: not _is_block(node), following))
    line = list(takewhile(lambda node: _tag(node) != "br", run))
    if isinstance(caption.node, Text):
        return _after_bare_caption(caption, line, first)
    tag = caption.holder.tag
    if _ends_at(run, {tag}) and not _has_blank_line(run):
        return _in_run(caption, run, (tag, ANY_BLOCK))
    if first in line and _ends_at(line, {tag, "br"}):
        return _in_run(caption, line, (tag, "br", ANY_BLOCK))
    if first in line and _ends_at(line, {"br"}) and sum(map(_has_value, line)) > 1:
        return _in_run(caption, line, ("br", ANY_BLOCK))
    if isinstance(first, Element):
        return _in_element(caption, first)
    if first in line:
        stop = next((node for node in _siblings_after(first) if _tag(node)), None)
        return _in_run(caption, [first], (_tag(stop) or "br", ANY_BLOCK))
    return _on_next_line(caption, first)


def _ends_at(run: list[Node], tags: set[str]) -> bool:
    """Return whether reading as far as a block or one of the tags takes just this run."""
    if not run or not tags.isdisjoint(map(_tag, run)):
        return False
    for node in _siblings_after(run[-1]):
        if _tag(node) in tags or _is_block(node):
            return True
        if shows_text(node):
            return False
    return True


def _has_blank_line(run: list[Node]) -> bool:
    """Return whether text follows two line breaks."""
    marks = "".join("\n" if _tag(node) == "br" else "x" * shows_text(node) for node in run)
    return "\n\n" in marks.strip()


def _on_next_line(caption: CaptionCandidate, first: Node) -> CaptionedValue | None:
    """Return the bare text after the `<br>` that follows a caption."""
    node = caption.holder.page_index.node_of.get(first.previous_sibling or first)
    if node is None:
        return None
    where = _follows(caption, node)
    source = _selector(tag=node.step, where=where, read="after", until=("br", ANY_BLOCK))
    return CaptionedValue(caption, [first], node, (source,))


def _after_bare_caption(
    caption: CaptionCandidate, line: list[Node], first: Node
) -> CaptionedValue | None:
    """Return the value after a caption that is a text node of its own."""
    parts = list(filter(_has_value, line))
    if parts and caption.mark == Mark.CLEAR and _ends_at(line, {"br"}):
        opening = quoted_text(caption.node)
        if opening.endswith(COLONS) and (
            value := _in_same_text(replace(caption, opening=opening), line)
        ):
            return value
    return _in_element(caption, first) if isinstance(first, Element) else None


def _in_same_text(caption: CaptionCandidate, following: list[Node]) -> CaptionedValue | None:
    """Return the rest of a line that starts with "Caption:"."""
    holder, before = caption.holder, caption.node.previous_sibling
    line = list(takewhile(lambda node: _tag(node) not in BLOCK_TAGS, following))
    opening = quoted_text(caption.node).partition(caption.opening[-1])
    start = opening[0] + opening[1]
    stop = _stop_after([caption.node, *line])
    next_caption = None
    if stop is not None and not _ends_at([caption.node, *line], {"br"}):
        next_caption = Delimiter(text=stop.text.strip()[:40])
    cut = Substring(after=Delimiter(text=opening[1]), before=next_caption)
    reading: dict[str, Any] = {"until": ("br", ANY_BLOCK), "cut": cut}
    at_start = _selector(
        tag=holder.step,
        where=And(
            all=(_filter(starts_with=start), Not(none=(_filter(down="*", starts_with=start),)))
        ),
        read="lead",
        **reading,
    )
    previous = holder.page_index.node_of.get(before) if before is not None else None
    has_lines = any(child.tag == "br" for child in holder.children)
    is_first = previous is None or previous.end == holder.start
    after_break = _selector(
        tag="br" if previous is None or is_first else previous.step,
        where=_filter(shift=1, down=TEXT_STEP, starts_with=start),
        read="after",
        **reading,
    )
    nodes = [caption.node, *line]
    if previous is not None and not is_first:
        return CaptionedValue(caption, nodes, previous, (after_break, at_start))
    if not quoted_text(holder.element).startswith(start):
        return None
    return CaptionedValue(caption, nodes, holder, (at_start, after_break)[: 1 + has_lines])


def _in_pieces(value: CaptionedValue) -> list[CaptionedValue]:
    """Return the values of a text such as "Filed: 2020 | Court: Leeds", or of a `<pre>`."""
    caption, holder = value.caption, value.caption.holder
    if not caption.opening or value.anchor is not holder:
        return []
    if any(child.tag in BLOCK_TAGS for child in holder.children):
        return []
    is_pre = holder.tag == "pre"
    whole = _selector(tag=holder.step, line_breaks=is_pre, verbatim=is_pre)
    text = read_text(holder.element, whole, holder.page_index.page)
    for separator in _PIECE_SEPARATORS:
        pieces = text.split(separator)
        matches = [match for piece in pieces if (match := CAPTION_IN_TEXT.match(piece.strip()))]
        if len(matches) > 1 and (len(matches) == len(pieces) or is_pre):
            return [
                _piece(value, whole, separator, match, not at) for at, match in enumerate(matches)
            ]
    return []


def _piece(
    value: CaptionedValue, whole: Selector, separator: str, match: re.Match[str], is_first: bool
) -> CaptionedValue:
    opening, end = match[0], Delimiter(text=separator.rstrip(" "))
    is_leaf = Not(none=(_filter(down=whole.tag),))
    rules = {
        opening: And(all=(_filter(starts_with=opening), is_leaf)),
        separator + opening: is_leaf,
    }
    sources = tuple(
        whole.model_copy(
            update={"where": rule, "cut": Substring(after=Delimiter(text=start), before=end)}
        )
        for start, rule in rules.items()
    )
    caption = replace(value.caption, text=match[1], opening=opening)
    return CaptionedValue(
        caption, value.nodes, value.anchor, sources if is_first else sources[::-1]
    )
