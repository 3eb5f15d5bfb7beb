"""Finds the element that each example record is built around: the unit that the page repeats."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from deepwell.pages.text import BLOCK_TAGS
from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.generation import LONGEST_CAPTION
from deepwell.wrappers.learning.likeness import (
    is_heading,
    label_of,
    lowest_holder,
    mirrors,
    same_kind,
    same_setting,
)
from deepwell.wrappers.learning.sheet import Spot, words_of
from deepwell.wrappers.learning.tables import CELL_TAGS, heading_row_of

_LARGEST_ROW = 30
ITEM_TAGS = ("li", "tr", "article")
_ITEM_WORDS = frozenset({"result", "hit", "card"})

Members = Mapping[Spot, Sequence[Spot]]
"""For each pivot, the elements that hold its record's values."""


def find_roots(
    members: Members, *, listed: bool = False, grouped: bool = False
) -> dict[Spot, Spot] | None:
    """Each pivot's unit, or None if each page is one record. `listed` rules that out."""
    roots = _between_neighbours(list(members))
    if roots and grouped:
        return _one_level_in(roots) or roots
    if roots:
        roots = _spread(roots, list(members))
        return _within_groups(roots, members) or roots
    for pivot, nodes in members.items():
        if unit := _repeated_around(pivot, nodes):
            roots[pivot] = unit
    on_detail_pages = len(members) > 1 and (
        2 * len(roots) <= len(members) or _share_a_caption(list(members), roots)
    )
    if roots and (listed or not on_detail_pages):
        roots = _spread(roots, list(members))
        several = any(len(set(nodes)) > 1 for nodes in members.values())
        return (several and _within_groups(roots, members)) or roots
    lone = {pivot: _lone_item(pivot, nodes, listed) for pivot, nodes in members.items()}
    return {pivot: unit for pivot, unit in lone.items() if unit} if all(lone.values()) else None


def _between_neighbours(pivots: list[Spot]) -> dict[Spot, Spot]:
    """Two records part at their list. The pair that parts lowest shows the unit."""
    by_sheet = defaultdict(list)
    for pivot in pivots:
        by_sheet[pivot.sheet].append(pivot)
    pairs = []
    for spots in by_sheet.values():
        spots.sort(key=lambda spot: spot.index)
        pairs += [(a, b, a.meet(b).depth + 1) for a, b in pairwise(spots)]
    for a, b, depth in pairs:
        # An unclosed tag puts the second record inside the first.
        outer, inner = a.at_depth(depth - 1), b.at_depth(depth - 1 + b.depth - a.depth)
        nested = b.depth > a.depth and inner.tag == outer.tag and a.tag == b.tag
        if (
            nested
            and outer.tag not in BLOCK_TAGS - {"dl", "ul", "li", "blockquote", "center"}
            and a is not outer
        ):
            return {a: outer, b: inner}
    deepest = max((depth for _, _, depth in pairs), default=0)
    return {
        pivot: pivot.at_depth(depth) for *pair, depth in pairs if depth == deepest for pivot in pair
    }


def _spread(roots: dict[Spot, Spot], pivots: list[Spot]) -> dict[Spot, Spot]:
    """Gives the other pivots the ancestor that is most like a known unit."""
    known, model = next(iter(roots.items()))
    height = known.depth - model.depth

    def unit(pivot: Spot) -> Spot:
        return min(
            (spot for spot in pivot.lineage() if not any(spot.holds(r) for r in roots.values())),
            key=lambda spot: (
                spot.tag != model.tag,
                not (spot.kind & model.kind),
                spot.depth != model.depth,
                abs(pivot.depth - spot.depth - height),
            ),
            default=pivot,
        )

    return {pivot: roots.get(pivot) or unit(pivot) for pivot in pivots}


def _twins(unit: Spot, nodes: Sequence[Spot]) -> list[Spot]:
    if unit.tag in CELL_TAGS and len(set(nodes)) < 2:
        return []
    return [other for other in unit.siblings if other is not unit and mirrors(other, unit, nodes)]


def _within_groups(roots: dict[Spot, Spot], members: Members) -> dict[Spot, Spot] | None:
    """Examples from two groups, or two rows of a grid, part above the unit that repeats."""
    for pivot, root in roots.items():
        inside = [node for node in members[pivot] if root.holds(node)]
        nodes = [n for n in inside if n.last >= pivot.index or not is_heading(n, root)]
        nodes = nodes if len(set(nodes)) > 1 else inside
        for unit in lowest_holder([pivot, *nodes]).lineage():
            if unit.depth <= root.depth:
                break
            if _is_line_of_a_group(unit):
                return _spread({pivot: unit}, list(roots))
            if len(set(nodes)) < 2 and unit.tag not in ITEM_TAGS and unit.nth == 1:
                continue
            peers = [s for s in unit.sheet.by_path[unit.path] if same_setting(unit, s)]
            crowded = {s.parent for s in peers if s.nth > 1 and _has_twin(s, unit, nodes)}
            if crowded and unit.tag not in CELL_TAGS:
                return _spread({pivot: unit}, list(roots))
    return None


def _is_line_of_a_group(unit: Spot) -> bool:
    """Whether it and its like fill groups of many sizes, one to a line."""
    if not unit.parent or set(unit.parent.tag_counts) != {unit.tag, "br"}:
        return False
    groups = [one for one in unit.sheet.by_path[unit.parent.path] if one.children]
    return len({one.tag_counts[unit.tag] for one in groups}) > 2 and all(
        set(one.tag_counts) <= {unit.tag, "br"}
        and one.tag_counts["br"] >= one.tag_counts[unit.tag] - 1
        and one.length == sum(child.length for child in one.children)
        for one in groups
    )


def _one_level_in(roots: dict[Spot, Spot]) -> dict[Spot, Spot] | None:
    """The outermost unit in a group that has a like sibling, judged by the pivot alone."""
    for pivot, root in roots.items():
        for unit in pivot.route(root):
            if unit.tag not in CELL_TAGS and _twins(unit, [pivot]):
                return _spread({pivot: unit}, list(roots))
    return None


def _has_twin(spot: Spot, unit: Spot, nodes: Sequence[Spot]) -> bool:
    before = spot.sibling(-1)
    return before is not None and mirrors(spot, unit, nodes) and mirrors(before, unit, nodes)


def _repeated_around(pivot: Spot, nodes: Sequence[Spot]) -> Spot | None:
    """From one example: the lowest ancestor that has twins."""
    holder = lowest_holder([pivot, *nodes])
    repeated = [(unit, count) for unit in holder.lineage() if (count := len(_twins(unit, nodes)))]
    for at, (unit, count) in enumerate(repeated):
        # A lone value with a few look-alikes beside it is more likely a field than a record.
        slight = len({pivot, *nodes}) < 3 and unit.length <= max(s.length for s in [pivot, *nodes])
        if not (
            slight
            and any(
                more >= min(count, 3) > 0 and count < 3 * more for _, more in repeated[at + 1 :]
            )
        ):
            return unit
    # A run of siblings, or a group with a heading: the values lie in several unlike units.
    for unit in pivot.route(holder)[::-1]:
        inside = [node for node in nodes if unit.holds(node)]
        twins = set(_twins(unit, inside))
        outside = [node for node in nodes if node not in inside]
        if twins and all(_goes_with(node, unit, twins) for node in outside):
            return unit
    return None


def _goes_with(node: Spot, unit: Spot, twins: set[Spot]) -> bool:
    """Whether a value outside a unit is its group's heading, or part of a run that repeats."""
    top = node.meet(unit)
    part = node.at_depth(top.depth + 1)
    if part in twins:
        return False
    if node.last < unit.index and is_heading(node, top):
        return len(twins) > 1 and (unit.tag == "tr" or bool(_twins(part, [node])))
    return top is unit.parent and len(_twins(part, [node])) >= max(1, len(twins) - 1)


def _opening_label(spot: Spot) -> str:
    head, colon, _ = spot.text[:LONGEST_CAPTION].partition(": ")
    return label_of(spot) or (head if colon else "")


def _share_a_caption(pivots: list[Spot], roots: dict[Spot, Spot]) -> bool:
    """The same caption on every page, and another in the next unit: a table of properties."""
    labels = set(map(_opening_label, roots.values()))
    if len(roots) > 1 and len(labels) == 1 and "" not in labels:
        root = next(iter(roots.values()))
        return sum(s.tag == root.tag and _opening_label(s) in labels for s in root.siblings) == 1
    captions = {caption_of(pivot) for pivot in pivots}
    if len(captions) > 1 or "" in captions:
        return False
    pivot, root = next(iter(roots.items()))
    others = [s for s in root.siblings if s is not root and same_kind(s, root)]
    return not any(caption_of(pivot) in other.text for other in others)


def _lone_item(pivot: Spot, nodes: Sequence[Spot], listed: bool) -> Spot | None:
    """A list with one result still looks like a list."""
    holder = lowest_holder([pivot, *nodes])
    for unit in holder.lineage():
        named = any(_ITEM_WORDS & set(words_of(name)[-1:]) for name in unit.kind)
        is_row = unit.tag == "tr" and unit is holder and unit.size < _LARGEST_ROW
        several = len(set(nodes)) > 1 and (unit.tag == "li" or named or is_row)
        if heading_row_of(unit) or several or (unit.tag == "li" and len(unit.siblings) == 1):
            return unit
    return holder if listed else None
