"""How alike two elements are, judged by their markup."""

from collections.abc import Iterable, Sequence

from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.places import HIGHLIGHT_TAGS
from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.learning.tables import CELL_TAGS

_MOST_OUTLINED = 400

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


def is_heading(spot: Spot, top: Spot) -> bool:
    """Whether an element is, or is in, a heading below `top`."""
    tags = HEADING_TAGS | {"th", "caption", "legend", "summary"}
    return any(inner.tag in tags for inner in [*spot.route(top), spot])


def lowest_holder(spots: Sequence[Spot]) -> Spot:
    holder = spots[0]
    for spot in spots[1:]:
        holder = holder.meet(spot)
    return holder
