"""Decides which record a click belongs to."""

from collections.abc import Sequence

from deepwell.wrappers.learning.likeness import outline, overlap, same_kind
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.lessons.marks import FieldPath, value_spots
from deepwell.wrappers.lessons.state import State


def pivots_for(state: State, path: FieldPath, spot: Spot, scenes: list[Scene]) -> tuple[Spot, ...]:
    """The pivot of a new example's record at each level. In a new record, it is its own."""
    known = [_pivot(state, path, depth, spot, scene) for depth, scene in enumerate(scenes)]
    return (*known, *[spot] * (len(path) - len(known)))


def _pivot(state: State, path: FieldPath, depth: int, spot: Spot, scene: Scene) -> Spot:
    level, field = path[:depth], state.fields[path]
    marked = [m.pivots[depth] for m in state.marks if m.path[:depth] == level and m.pivots[depth:]]
    peers = [one for other, one in state.fields.items() if other[:-1] == level]
    key = next((one for one in peers if one.sources and not one.inherited), None)
    pivots = value_spots(key, scene) if key else {}
    pivots |= {at: pivot for pivot in marked if (at := scene.owner(pivot)) is not None}
    is_innermost = depth == len(path) - 1
    if field.inherited and is_innermost:
        record = scene.record_after(spot)
        return spot if record is None else pivots.get(record, scene.spans[record][0])
    record = scene.owner(spot)
    is_old = any(mark.path[: depth + 1] == path[: depth + 1] for mark in state.marks)
    if record is not None and (is_old or record in pivots or _is_like_known(scene, record, marked)):
        # A second value of a lone field says that this "record" holds two.
        is_lone = is_innermost and not field.repeated and len(state.names_in(level)) == 1
        others = (m.spot for m in state.marks if m[:2] == (path, "is") and not m.seeded)
        apart = (one for one in others if not (one.holds(spot) or spot.holds(one)))
        splits = is_lone and any(scene.owner(one) == record for one in apart)
        return spot if splits else pivots.get(record, spot)
    if is_old or _is_in_missed_record(spot, scene):
        return spot
    return _nearest_pivot(spot, sorted(pivots.values(), key=lambda one: one.index)) or spot


def _is_like_known(scene: Scene, record: int, pivots: Sequence[Spot]) -> bool:
    """False for the second row of a record that has so far passed for a record of its own."""
    start = scene.spans[record][0]
    units = [unit for pivot in pivots if (unit := scene.unit_of(pivot))]
    return not units or any(
        u.kind & start.kind
        or overlap(outline(u), outline(start)) >= 0.75
        or u.tag not in ("tr", "p", "div")
        for u in units
    )


def _is_in_missed_record(spot: Spot, scene: Scene) -> bool:
    models = [span[0] for span in scene.spans[:1] if not span[0].holds(spot)]
    return any(
        outer.tag == model.tag
        and bool(outer.kind & model.kind or outer.tag in ("li", "article"))
        and not outer.holds(model)
        for model in models
        for outer in spot.lineage()
    )


def _nearest_pivot(spot: Spot, pivots: Sequence[Spot]) -> Spot | None:
    """The record that an element outside all of them goes with."""
    pivots = [pivot for pivot in pivots if pivot.sheet is spot.sheet]
    closest = max((spot.meet(pivot).depth for pivot in pivots), default=0)
    near = [pivot for pivot in pivots if spot.meet(pivot).depth == closest]
    if not near:
        return None
    # Between two records, it leads the later one if its like also leads the first.
    top, first = spot.meet(near[0]), near[0].at_depth(closest + 1)
    leads = any(
        same_kind(spot, twin) and top.index < twin.index < first.index
        for twin in spot.sheet.by_path[spot.path]
    )
    before = [pivot for pivot in near if pivot.index <= spot.index]
    after = [pivot for pivot in near if pivot.index > spot.index]
    return after[0] if after and (leads or not before) else before[-1]
