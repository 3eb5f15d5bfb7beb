"""Works out what a record is: a page, one element or a run of siblings, perhaps under headings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise
from statistics import median_low

from deepwell.errors import LearningError
from deepwell.pages.tree import Text
from deepwell.wrappers.learning.beats import off_beat
from deepwell.wrappers.learning.evidence import Evidence, FieldEvidence, Value, alignments, distance
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.likeness import is_caption, is_heading, mirrors, outline, overlap
from deepwell.wrappers.learning.line_layout import line_of, paragraph_start, survey_lines
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.records import Units, learn_records, survey
from deepwell.wrappers.learning.roots import find_roots
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.patterns import Records

_MOST_COMPARED = 8
_LONGEST_BEAT = 6
_LONGEST_RUN = 1000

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


def roots_of(evidence: Evidence, *, listed: bool = False) -> dict[Spot, Spot] | None:
    placed = {field.name: _placed(field, {}) for field in evidence.fields}
    return find_roots(_members(evidence, placed), listed=listed, grouped=evidence.grouped)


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
        twins = [other.rank for other in root.siblings if mirrors(other, part, [spot])]
        steps = {later - earlier for earlier, later in pairwise(twins)}
        is_run = len(twins) > 2 and len(steps) == 1 and max(steps) <= _LONGEST_BEAT
        share = 1 if is_heading(spot, part.parent or part) else 0 if is_run else 0.6
        if len(twins) < len(peers) * share:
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
    listed = outer is not None or evidence.single is False
    in_lines = sheets[0].lines and outer is None
    found = (
        _among_lines(evidence, sheets) if in_lines else _in_tree(evidence, sheets, listed=listed)
    )
    if found is None:
        return None
    units, siblings = found
    if evidence.rejected:
        _refuse(units, [_unit_like(spot, units) for spot in evidence.rejected])
    units.standing = evidence.standing
    units.doubted.update(evidence.doubted)
    units.likely -= units.doubted
    units.possible -= units.doubted
    scope = [s for at in range(len(outer.spans)) for s in outer.contents(at)] if outer else None
    records = learn_records(units, traits, siblings, scope)
    if siblings:
        # A page with one record has no other to show how long a record is.
        usual = median_low(len(span) for span in Scene(records, sheets, traits, outer).spans)
        records = records.model_copy(
            update={"siblings": min(max(siblings, usual - 1), _LONGEST_RUN)}
        )
    return records


def _among_lines(evidence: Evidence, sheets: Sequence[Sheet]) -> tuple[Units, int]:
    members = _members(evidence, {field.name: _placed(field, {}) for field in evidence.fields})
    lengths: dict[Spot, int] = {}
    for pivot, spots in members.items():
        first, *_, last = sorted(map(line_of, [pivot, pivot, *spots]), key=lambda line: line.rank)
        start = paragraph_start(first) if evidence.grouped else first
        lengths[start] = last.rank - start.rank
    if len(lengths) < len(members):
        raise LearningError("Two examples start on one line. Remove one of them.")
    return survey_lines(lengths, sheets), max(lengths.values())


def _in_tree(
    evidence: Evidence, sheets: Sequence[Sheet], *, listed: bool
) -> tuple[Units, int] | None:
    """The units, and how many siblings the longest example takes in."""
    roots = roots_of(evidence, listed=listed)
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
    elif len(evidence.fields) == 1:
        units.doubted = off_beat(list(units.examples), units.likely)
    return units, siblings


def _refuse(units: Units, rejected: list[Spot]) -> None:
    """What is more like a rejected element than like an example is no longer likely."""
    units.refused.update(rejected)
    units.rejected = rejected
    good = [outline(spot) for spot in islice(units.examples, _MOST_COMPARED)]
    bad = [outline(spot) for spot in rejected]
    for spot in list(units.likely):
        own = outline(spot)
        if max(overlap(own, one) for one in bad) > max(overlap(own, one) for one in good):
            units.likely.discard(spot)


def _surroundings(spot: Spot) -> frozenset[object]:
    after = spot.element.next_sibling
    caption = after.data.strip().partition(":") if isinstance(after, Text) else ("", "", "")
    neighbours = [(shift, other.tag) for shift in (-1, 1) if (other := spot.sibling(shift))]
    own = spot.text if is_caption(spot) else ""
    captions = [(weight, own, caption[0] * bool(caption[1])) for weight in range(3)]
    return frozenset([*outline(spot), *neighbours, *captions])


def _thin_out(units: Units, length: int) -> None:
    """The later parts of a run may look like its first, but they start no record."""
    starts = [_surroundings(spot) for spot in islice(units.examples, _MOST_COMPARED)]
    tags = {spot.tag for spot in units.examples}
    refused = sorted((s for s in units.refused if s.tag in tags), key=lambda s: s.index)
    parts = [_surroundings(spot) for spot in refused[:_MOST_COMPARED]]
    if not parts:
        return
    last = None
    for sheet in units.sheets:
        for spot in (s for s in sheet.spots if s in units.likely or s in units.possible):
            own = _surroundings(spot)
            lead = max(len(own & one) for one in starts) - max(len(own & one) for one in parts)
            crowded = last and last.parent is spot.parent and spot.rank - last.rank <= length
            if spot not in units.examples and (lead < 0 or (lead == 0 and crowded)):
                units.likely.discard(spot)
                units.possible.discard(spot)
            else:
                last = spot
