"""How alike two elements are, judged by their markup."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.generation import HEADING_TAGS, LONGEST_CAPTION
from deepwell.wrappers.learning.places import HIGHLIGHT_TAGS
from deepwell.wrappers.learning.sheet import Spot, words_of
from deepwell.wrappers.learning.tables import CELL_TAGS

_MOST_OUTLINED = 400
_MOST_COMPARED = 40
_HEADER_WORDS = frozenset({"head", "header", "headers", "heading", "headings", "thead", "labels"})

Outline = frozenset[tuple[object, ...]]


def same_kind(one: Spot, other: Spot) -> bool:
    return one.tag == other.tag and (one.kind == other.kind or bool(one.kind & other.kind))


def same_setting(one: Spot, other: Spot) -> bool:
    """Whether the ancestors of two elements are of the same kinds, up to where they meet."""
    if one.path != other.path:
        return False
    for a, b in zip(one.lineage(), other.lineage(), strict=True):
        if a is b:
            break
        if a is not one and not same_kind(a, b):
            return False
    return True


def is_caption(spot: Spot) -> bool:
    return 0 < spot.length <= LONGEST_CAPTION and spot.text.endswith(":")


def label_of(spot: Spot) -> str:
    """The name of the property that an element gives: its own first part, or the term before it."""
    before = spot.sibling(-1)
    if before and before.tag == "dt" and spot.tag == "dd":
        return before.text
    opening = takewhile(lambda inner: inner.start == spot.start, spot.subtree()[:_MOST_COMPARED])
    return next((inner.text for inner in opening if is_caption(inner)), "")


def is_header(spot: Spot, item: Spot) -> bool:
    """Whether a sibling of a list's items names their columns, with no table to say so."""
    if spot.parent is not item.parent or spot.rank >= item.rank or spot.length > 200:
        return False
    if {word for name in spot.kind - item.kind for word in words_of(name)} & _HEADER_WORDS:
        return True
    roles = [child.element.attr("role") for child in spot.children]
    return "columnheader" in roles


def counterparts(node: Spot, root: Spot, other: Spot, *, strict: bool = True) -> list[Spot]:
    """The elements that stand in `other` as `node` stands in `root`."""
    found = [other] if other.tag == root.tag else []
    for step in node.route(root):
        found = [
            child
            for spot in found
            for child in spot.children
            if (same_kind(step, child) if strict else step.tag == child.tag)
            and (step.tag not in CELL_TAGS or step.rank == child.rank)
        ]
    caption = caption_of(node)
    if strict and is_caption(node):
        return [spot for spot in found if spot.text == node.text]
    if strict and caption.endswith(":"):
        return [spot for spot in found if caption_of(spot) == caption]
    return found


def mirrors(other: Spot, root: Spot, nodes: Iterable[Spot], *, strict: bool = True) -> bool:
    """Whether `other` is of the kind of `root`, and has a counterpart of each node."""
    kindred = same_kind(root, other) or not strict
    return kindred and all(counterparts(node, root, other, strict=strict) for node in nodes)


def outline(spot: Spot) -> Outline:
    """The parts that an element is built from."""
    parts: set[tuple[object, ...]] = {(name,) for name in spot.kind}
    parts.add((spot.tag, bool(spot.length)))
    for inner in spot.sheet.spots[spot.index + 1 : min(spot.last + 1, spot.index + _MOST_OUTLINED)]:
        if inner.parent and (inner.tag not in HIGHLIGHT_TAGS or inner.parent is spot):
            parts.add((inner.parent.tag, inner.tag, inner.depth - spot.depth))
            parts.update((inner.tag, name) for name in inner.kind)
    return frozenset(parts)


def overlap(one: Outline, other: Outline) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def end_pieces(items: Sequence[Spot]) -> list[Spot]:
    """A list's first or last item, if it is a count or a "Next" link in the same plain tag."""
    middle = items[1:-1][:_MOST_COMPARED]
    if len(middle) < 3 or items[0].kind or items[0].tag in ("li", "tr", "dt", "article"):
        return []
    usual = frozenset.intersection(*map(outline, middle))
    least = min(spot.length for spot in middle)
    ends = items[0], items[-1]
    return [spot for spot in ends if 2 * spot.length < least and usual - outline(spot)]


def is_heading(spot: Spot, top: Spot) -> bool:
    """Whether an element is, or is in, a heading below `top`."""
    tags = HEADING_TAGS | {"th", "caption", "legend", "summary"}
    return any(inner.tag in tags for inner in [*spot.route(top), spot])


def lowest_holder(spots: Sequence[Spot]) -> Spot:
    holder = spots[0]
    for spot in spots[1:]:
        holder = holder.meet(spot)
    return holder
