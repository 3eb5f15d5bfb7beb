"""Looks at the siblings that follow a caption."""

from collections.abc import Iterator

from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.comparison.caption_candidates import (
    COLONS,
    box_in,
    shows_text,
)

_SEPARATORS = frozenset({*COLONS, "-", "–", "=", "*"})


def siblings_after(node: Node) -> Iterator[Node]:
    sibling = node.next_sibling
    while sibling is not None:
        yield sibling
        sibling = sibling.next_sibling


def tag_of(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""


def is_block(node: Node) -> bool:
    return tag_of(node) in BLOCK_TAGS and tag_of(node) != "br"


def has_value(node: Node) -> bool:
    if shows_text(node):
        return node.text.strip() not in _SEPARATORS
    return box_in(node) is not None or (tag_of(node) in ("td", "dd") and _has_icon(node))


def _has_icon(node: Node) -> bool:
    return node.select_one("img[alt], [title], [aria-label]") is not None


def stop_after(run: list[Node]) -> Node | None:
    """Return the first sibling after a run that shows anything."""
    return next(filter(shows_text, siblings_after(run[-1])), None)


def ends_at(run: list[Node], tags: set[str]) -> bool:
    """Return whether reading as far as a block or one of the tags takes just this run."""
    if not run or not tags.isdisjoint(map(tag_of, run)):
        return False
    for node in siblings_after(run[-1]):
        if tag_of(node) in tags or is_block(node):
            return True
        if shows_text(node):
            return False
    return True
