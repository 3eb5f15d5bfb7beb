"""Values that are elements after their caption, and the rules that read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.comparison.caption_candidates import (
    COLONS,
    PROSE_TAGS,
    CaptionCandidate,
    box_in,
    shows_text,
)
from deepwell.wrappers.comparison.siblings import has_value, is_block, stop_after, tag_of
from deepwell.wrappers.filters import NEAREST, TEXT_STEP, And, CompoundFilter, Not, StoredFilter
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.patterns import Delimiter, Selector, Substring
from deepwell.wrappers.values.text import read_text, substrings
from deepwell.wrappers.xpath import quoted_text

_TRAILING_SEPARATORS = ("|", "·", "•")

# Every page of a site gives the same rules again, and a model is slow to build.
cached_filter = lru_cache(maxsize=4096)(StoredFilter)
cached_selector = lru_cache(maxsize=4096)(Selector)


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


def follows(caption: CaptionCandidate, node: IndexedNode, up: str = "") -> CompoundFilter:
    """Return the rule for an element that stands a fixed number of places after a caption."""
    text = quoted_text(caption.node)
    if isinstance(caption.node, Text):
        if node.element.previous_sibling == caption.node:
            return cached_filter(up=up, shift=-1, down=TEXT_STEP, text=text)
        return cached_filter(up=f"{up or '*'}/*", starts_with=text)
    holder = caption.holder
    rule = cached_filter(
        up=up, shift=holder.child_index - node.child_index, down=holder.step, text=text
    )
    # Where a value is absent, the next caption would stand in its place.
    own = [name for name in holder.classes if name in holder.stable_classes - node.stable_classes]
    if own and holder.tag == node.tag and node.tag != "td" and not up:
        return And(all=(rule, Not(none=(cached_filter(has_class=own[-1]),))))
    return rule


def in_element(caption: CaptionCandidate, element: Node) -> CaptionedValue:
    node = caption.holder.page_index.node_of[element]
    cut = _cut_of(node.text) if node.text.startswith(COLONS) else None
    source = cached_selector(tag=node.step, where=follows(caption, node), line_breaks=True, cut=cut)
    return CaptionedValue(caption, [element], node, (source,))


def in_next_cell(caption: CaptionCandidate, following: list[Node]) -> CaptionedValue | None:
    cells = [node for node in following if isinstance(node, Element)]
    filled = list(filter(has_value, cells))
    if not filled:
        return None
    # An empty cell is a spacer only before the row's last text. Elsewhere it is an absent value.
    spacers = sum(not shows_text(cell) for cell in cells[: cells.index(filled[0])])
    if spacers > 1 or (spacers and filled[1:]):
        return None
    is_icon = not shows_text(filled[0]) and not box_in(filled[0])
    return in_element(caption, filled[1] if is_icon and filled[1:] else filled[0])


def in_row_below(caption: CaptionCandidate, cell: IndexedNode) -> CaptionedValue:
    down = "tr/th" if caption.holder.tag == "th" else "tr/td[1]"
    under = cached_filter(up="*/tr", shift=NEAREST, down=down, text=quoted_text(caption.node))
    alone = cached_filter(shift=-1, text="") if cell.child_index else cached_filter(up="*[1]")
    source = cached_selector(tag="td", where=And(all=(under, alone)), line_breaks=True)
    return CaptionedValue(caption, [cell.element], cell, (source,))


def in_box(caption: CaptionCandidate, sibling: Node) -> CaptionedValue | None:
    node_of = caption.holder.page_index.node_of
    if (box := box_in(sibling)) is None or tag_of(sibling) in ("td", "dd"):
        return in_element(caption, sibling)
    target = box.select_one("option[selected]") if box.tag == "select" else box
    if target is None or box.attr("type") in ("checkbox", "radio", "submit", "button", "password"):
        return None
    top, node = node_of[sibling], node_of[target]
    up = "/".join(["*"] * (node.depth - top.depth + 1)) if node is not top else ""
    where = follows(caption, top, up)
    reading: dict[str, Any] = {"read": "attribute", "attribute": "value"}
    if node.tag == "option":
        where, reading = And(all=(where, cached_filter(attribute="selected"))), {}
    elif node.tag == "textarea":
        reading = {}
    source = cached_selector(tag=node.step, where=where, **reading)
    return CaptionedValue(caption, [sibling], node, (source,))


def in_run(caption: CaptionCandidate, run: list[Node], until: tuple[str, ...]) -> CaptionedValue:
    """Return the value that is all the text after a caption's element, as far as some tags."""
    holder = caption.holder
    source = cached_selector(
        tag=holder.step,
        where=cached_filter(text=quoted_text(holder.element)),
        read="after",
        until=until,
        line_breaks=True,
        cut=_cut_of("".join(node.text for node in run).strip()),
    )
    return CaptionedValue(caption, run, holder, (source,))


def _cut_of(text: str) -> Substring | None:
    """Return the cut that takes a colon or a dash before a value, and a separator after it."""
    after = Delimiter(text=text[0]) if text.startswith((*COLONS, "- ", "– ")) else None
    before = Delimiter(text=text[-1], nth=-1) if text.endswith(_TRAILING_SEPARATORS) else None
    return Substring(after=after, before=before) if after or before else None


def in_blocks(
    caption: CaptionCandidate, following: list[Node], first: Node
) -> CaptionedValue | None:
    """Return the value that is the block under a caption, with further blocks of its kind."""

    def continues(node: Node) -> bool:
        if not isinstance(node, Element) or node == first or not shows_text(node):
            return True
        if not is_block(node):
            return not is_block(first)
        is_alike = node.tag == tag_of(first) and _class(node) == _class(first)
        return is_alike or (caption.is_title and node.tag in PROSE_TAGS and not _is_link(node))

    run = list(takewhile(continues, following))
    parts = list(filter(has_value, run))
    if isinstance(caption.node, Text) or not parts:
        return in_element(caption, first) if isinstance(first, Element) else None
    stop = stop_after(run)
    until = {caption.holder.tag, tag_of(stop)} | (HEADING_TAGS if caption.is_title else set())
    can_stop = not isinstance(stop, Text) and until.isdisjoint(map(tag_of, filter(shows_text, run)))
    if isinstance(first, Element) and (len(parts) == 1 or not can_stop):
        return in_element(caption, first)
    return in_run(caption, run, tuple(sorted(until - {""})))


def _class(node: Node) -> str | None:
    return node.attr("class") if isinstance(node, Element) else None


def _is_link(node: Node) -> bool:
    link = node if tag_of(node) == "a" else node.select_one("a")
    return link is not None and link.text.strip() == node.text.strip()
