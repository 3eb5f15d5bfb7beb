"""Works out what a record is: a page, one element or a run of siblings, perhaps under headings."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.wrappers.learning.evidence import Evidence, FieldEvidence, Value, alignments, distance
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.likeness import is_heading, mirrors
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.records import Units, learn_records, survey
from deepwell.wrappers.learning.roots import find_roots
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.patterns import Records

Placed = list[tuple[Spot, Spot]]
"""For each example of a field, its record's pivot and the element that it is read from."""


def likeliest_places(field: FieldEvidence, roots: dict[Spot, Spot]) -> list[Place]:
    """For each value, its place: near the pivot, and in the record's unit once that is known."""
    units = set(roots.values())

    def priced(value: Value, place: Place) -> Place:
        cost = place.cost + distance(value.pivot, place.spot)
        if (root := roots.get(value.pivot)) and not root.holds(place.spot):
            astray = place.spot.holds(root) or not units.isdisjoint(place.spot.lineage())
            cost += 11.5 if astray else 2.5
        return place._replace(cost=cost)

    values = [replace(v, places=[priced(v, place) for place in v.places]) for v in field.values]
    return alignments(values)[0][1] if values else []


def _placed(field: FieldEvidence, roots: dict[Spot, Spot]) -> Placed:
    if field.nested:
        return list(zip(field.nested.outer, field.nested.pivots, strict=True))
    places = likeliest_places(field, roots)
    return [(value.pivot, place.spot) for value, place in zip(field.values, places, strict=True)]


def _members(evidence: Evidence, placed: dict[str, Placed]) -> dict[Spot, list[Spot]]:
    members: dict[Spot, list[Spot]] = {pivot: [] for pivot in evidence.pivots}
    for field in evidence.fields:
        for pivot, spot in placed[field.name] if not field.inherited else ():
            if pivot in members:
                members[pivot].append(spot)
    return members


def _inside(starts: dict[Spot, Spot], members: dict[Spot, list[Spot]]) -> dict[Spot, list[Spot]]:
    return {
        start: [spot for spot in dict.fromkeys([pivot, *members[pivot]]) if start.holds(spot)]
        for pivot, start in starts.items()
    }


def _is_group_heading(pairs: Placed, roots: dict[Spot, Spot], units: Units) -> bool:
    """Whether a field that stands before its record's unit is shared by several records."""
    for pivot, spot in pairs:
        root = roots[pivot]
        if spot.last >= root.index:
            return False
    for pivot, spot in pairs:
        root = roots[pivot]
        part = spot.at_depth(root.depth)
        if part.parent is not root.parent:
            return True
        peers = [s for s in root.siblings if s in units.likely or s in units.examples]
        if any(
            part.rank < peer.rank < root.rank and not mirrors(peer, part, [spot]) for peer in peers
        ):
            return True
        twins = sum(mirrors(other, part, [spot]) for other in root.siblings)
        if twins < len(peers) * (1 if root.parent and is_heading(spot, root.parent) else 0.6):
            return True
    return False


def _unit_like(spot: Spot, units: Units) -> Spot:
    """The ancestor of a rejected element that could have passed for a record."""
    model = next(iter(units.examples))
    found = [outer for outer in spot.lineage() if outer.tag == model.tag]
    return min(found, key=lambda outer: abs(outer.depth - model.depth), default=spot)


def learn_layout(
    evidence: Evidence, sheets: Sequence[Sheet], traits: Traits, outer: Scene | None = None
) -> Records | None:
    """The record pattern. Marks the fields that turn out to be inherited."""
    if evidence.single:
        return None
    placed = {field.name: _placed(field, {}) for field in evidence.fields}
    listed = outer is not None or evidence.single is False
    roots = find_roots(_members(evidence, placed), listed=listed)
    if roots is None:
        return None
    placed = {field.name: _placed(field, roots) for field in evidence.fields}
    units = survey(_inside(roots, _members(evidence, placed)), sheets)
    for field in evidence.fields:
        if pairs := [pair for pair in placed[field.name] if pair[0] in roots]:
            field.inherited |= not field.nested and _is_group_heading(pairs, roots, units)
    members = _members(evidence, placed)
    runs = {
        pivot: [
            root,
            *(
                part
                for s in members[pivot]
                if (part := s.at_depth(root.depth)).parent is root.parent
            ),
        ]
        for pivot, root in roots.items()
    }
    starts = {pivot: min(run, key=lambda spot: spot.rank) for pivot, run in runs.items()}
    lengths = {pivot: max(s.rank for s in run) - starts[pivot].rank for pivot, run in runs.items()}
    if siblings := max(lengths.values()):
        units = survey(_inside(starts, members), sheets)
        for pivot, start in starts.items():
            units.refused.update(start.siblings[start.rank + 1 : start.rank + 1 + lengths[pivot]])
        _thin_out(units, min(lengths.values()))
    for spot in evidence.rejected:
        if (unit := _unit_like(spot, units)) in units.examples:
            raise LearningError(f"{unit} is both an example and rejected. Take one of them back.")
        units.refused.add(unit)
    scope = outer and [spot for at in range(len(outer.spans)) for spot in outer.contents(at)]
    return learn_records(units, traits, siblings, scope)


def _thin_out(units: Units, length: int) -> None:
    """The later rows of a run may look like its first, but they start no record."""
    last = None
    for spot in sorted({*units.likely, *units.examples}, key=lambda s: (id(s.sheet), s.index)):
        if last and last.parent is spot.parent and spot.rank - last.rank <= min(length, 1):
            if spot not in units.examples:
                units.likely.discard(spot)
                continue
        last = spot
    for row in list(units.possible):
        if row.sibling(-1) in units.likely:
            units.possible.discard(row)
