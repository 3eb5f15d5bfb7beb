"""Finds the value that each caption owns."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from pydantic import ValidationError

from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.comparison.caption_candidates import (
    BOX_TAGS,
    CaptionCandidate,
    IsLeftOut,
    Mark,
    box_in,
    shows_text,
)
from deepwell.wrappers.comparison.element_values import (
    CaptionedValue,
    in_blocks,
    in_box,
    in_next_cell,
    in_row_below,
    in_run,
)
from deepwell.wrappers.comparison.line_values import in_line, in_pieces, in_same_text
from deepwell.wrappers.comparison.siblings import (
    has_value,
    is_block,
    siblings_after,
    tag_of,
)
from deepwell.wrappers.index.page_index import IndexedNode

_CONTROL = "input[id]:not([type=hidden]), select[id], textarea[id], button[id]"
_SWITCH = "input[type=checkbox], input[type=radio], [role=switch]"


class ValueFinder:
    """Gives the captions of one unit their values."""

    def __init__(self, captions: Sequence[CaptionCandidate], is_left_out: IsLeftOut) -> None:
        """`captions` are in page order."""
        self._captions = captions
        self._is_left_out = is_left_out
        self._caption_at = {caption.node: caption for caption in captions}
        self._in_order = sorted(captions, key=lambda caption: caption.holder.order)
        self._orders = [caption.holder.order for caption in self._in_order]
        self._paths = {caption.slot.path for caption in captions if not caption.inner_paths}

    def values(self) -> list[CaptionedValue]:
        """Return the values in page order. A caption inside another's value is part of it."""
        found = []
        taken: set[CaptionCandidate] = set()
        for caption in self._captions:
            if caption in taken:
                continue
            # A rule cannot name a tag such as `<o:p>`, or quote a text of any length.
            with suppress(ValidationError):
                if not (value := self._value_of(caption)) or _is_for_another_control(value):
                    continue
                found += in_pieces(value) or [value, *self._in_next_rows(caption)]
                for node in value.nodes:
                    taken.update(self._captions_in(node, caption.holder))
        return found

    def _in_next_rows(self, caption: CaptionCandidate) -> Iterator[CaptionedValue]:
        """Yield a caption's further values, in rows that have no caption of their own."""
        row = caption.holder.parent
        if row is None or row.tag != "tr" or row.children[:-1] != [caption.holder]:
            return
        below = row.sibling(1)
        while below and not self._is_left_out(below) and _continues(below, caption.holder):
            if self._captions_in(below.element, below):
                return
            yield in_row_below(caption, below.children[-1])
            below = below.sibling(1)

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
        if indexed.tag in BOX_TAGS:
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
        siblings = siblings_after(caption.node)
        following = list(takewhile(lambda node: not self._ends_value(node, caption), siblings))
        if caption.opening:
            return in_same_text(caption, following)
        tag = caption.holder.tag if isinstance(caption.node, Element) else ""
        if tag in ("td", "th"):
            return in_next_cell(caption, following)
        # `<p><b>Appeal:</b></p>` among `<p><b>Fee:</b> 20</p>` has no value.
        if not self._paths.isdisjoint(caption.inner_paths) and tag in BLOCK_TAGS:
            return None
        first = next(filter(has_value, following), None)
        if first is None:
            return None
        if not shows_text(first) or tag_of(first) in ("select", "textarea"):
            return in_box(caption, first)
        if tag == "dt":
            return in_run(caption, following, ("dt",))
        if is_block(first) or tag in BLOCK_TAGS:
            return in_blocks(caption, following, first)
        return in_line(caption, following, first)


def _is_for_another_control(value: CaptionedValue) -> bool:
    """Return whether a caption is the label of a control that its supposed value does not hold."""
    control = _labelled_control(value.caption)
    return control is not None and not any(part.contains(control) for part in value.elements)


def _labelled_control(caption: CaptionCandidate) -> IndexedNode | None:
    """Return the control that a `<label>` names, or else the switch that stands with it."""
    holder, index = caption.holder, caption.holder.page_index
    label = holder.element.closest("label")
    if label is None and caption.is_whole_element:
        label = holder.element.select_one("label")
    if label is None:
        return None
    if name := label.attr("for"):
        controls = index.page.document.select(_CONTROL)
        control = next((one for one in controls if one.attr("id") == name), None)
    else:
        control = label.select_one(_SWITCH) or holder.element.select_one(_SWITCH)
    return None if control is None else index.node_of[control]


def _continues(row: IndexedNode, caption_cell: IndexedNode) -> bool:
    """Return whether a row is one text, beside an empty cell or a caption that spans rows."""
    if not row.text_length or box_in(row.element):
        return False
    if len(row.children) == 1:
        return caption_cell.tag == "th" and caption_cell.element.attr("rowspan") not in (None, "1")
    return len(row.children) == 2 and not row.children[0].text_length


def _comes_first(node: Node, caption: CaptionCandidate) -> bool:
    """Return whether a node is the first that could be the value of a caption in a line or row."""
    first = next(filter(has_value, siblings_after(caption.node)), None)
    return node == first and not caption.opening and not (caption.is_title and is_block(node))
