"""One moment of a lesson: the examples so far, and the patterns learned from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.wrappers.learning.evidence import Evidence, FieldEvidence, Value
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.induction import induce_field
from deepwell.wrappers.learning.layout import learn_layout
from deepwell.wrappers.learning.likeness import outline, overlap
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.lessons.marks import (
    FieldPath,
    Mark,
    nearest_pivot,
    passed_over,
    seeds,
    value_spots,
)
from deepwell.wrappers.patterns import Field, Records
from deepwell.wrappers.wrapper import Wrapper


class Level(NamedTuple):
    """The records at one depth of nesting."""

    records: Records | None
    rejected: frozenset[Spot] = frozenset()


@dataclass(frozen=True)
class State:
    marks: tuple[Mark, ...] = ()
    levels: Mapping[FieldPath, Level] = field(default_factory=dict)
    fields: Mapping[FieldPath, Field] = field(default_factory=dict)
    """The fields that hold values, in order. One with no sources is still to be learned."""
    doubts: Mapping[FieldPath, Mapping[Spot, float]] = field(default_factory=dict)
    single: bool | None = None

    def names_in(self, level: FieldPath) -> list[str]:
        depth = len(level)
        return list(dict.fromkeys(p[depth] for p in self.fields if p[:depth] == level != p))

    def tree(self, level: FieldPath = ()) -> tuple[Field, ...]:
        return tuple(
            self.fields.get(path := (*level, name))
            or Field(name=name, records=self.levels[path].records, fields=self.tree(path))
            for name in self.names_in(level)
        )

    def with_mark(self, new: Mark) -> "State":
        """The new mark replaces its own repeats, and the seeded marks that it corrects."""
        is_list = new.path in self.fields and self.fields[new.path].repeated
        kept = []
        for mark in self.marks:
            clash = _clashes(mark, new) or _clashes(new, mark)
            if clash and not mark.seeded:
                wanted = mark if mark.verdict == "is" else new
                raise LearningError(
                    f"{wanted.spot} cannot both be a {'.'.join(wanted.path)} and be rejected. "
                    "Retract one of the two examples."
                )
            again = mark[:3] == new[:3] and (mark.text == new.text or not is_list)
            corrected = mark.seeded and (mark.path, mark.pivots) == (new.path, new.pivots)
            if not (clash or again or (corrected and not (is_list and mark.verdict == "is"))):
                kept.append(mark)
        return replace(self, marks=(*kept, new))

    def scenes(self, level: FieldPath, sheets: Sequence[Sheet], traits: Traits) -> list[Scene]:
        """The scenes from the top down to a level, as far as they are known."""
        found: list[Scene] = []
        for depth in range(len(level) + 1):
            if level[:depth] not in self.levels:
                break
            records = self.levels[level[:depth]].records
            found.append(Scene(records, sheets, traits, found[-1] if found else None))
        return found


def _clashes(wanted: Mark, refused: Mark) -> bool:
    if (wanted.verdict, refused.verdict) != ("is", "is not"):
        return False
    if refused.path == wanted.path:
        return refused.node is wanted.node or any(
            p[:2] == wanted.places[0][:2] for p in refused.places
        )
    depth = len(refused.path)
    return wanted.path[:depth] == refused.path and refused.spot.holds(wanted.pivots[depth])


def flattened(
    fields: Sequence[Field], level: FieldPath = ()
) -> tuple[dict[FieldPath, Field], dict[FieldPath, Level]]:
    leaves: dict[FieldPath, Field] = {}
    levels: dict[FieldPath, Level] = {}
    for field in fields:
        path = (*level, field.name)
        if field.fields:
            inner, deeper = flattened(field.fields, path)
            leaves |= inner
            levels |= {path: Level(field.records), **deeper}
        else:
            leaves[path] = field
    return leaves, levels


def resumed(wrapper: Wrapper, sheets: Sequence[Sheet], traits: Traits) -> State:
    """A state with a ready wrapper's rules, and examples that would keep them much as they are."""
    fields, levels = flattened(wrapper.fields)
    scene = Scene(wrapper.records, sheets, traits)
    marks = list(seeds(wrapper.fields, scene, wrapper.examples))
    skipped = passed_over(scene, marks[0].spot)[:3] if marks else []
    marks += [Mark((), "is not", s.element, "", (Place(s),), seeded=True) for s in skipped]
    return State(tuple(marks), {(): Level(wrapper.records, frozenset(skipped)), **levels}, fields)


def pivots_for(state: State, path: FieldPath, spot: Spot, scenes: list[Scene]) -> tuple[Spot, ...]:
    """Which record, at each level, a new example belongs to."""
    pivots = []
    for depth, scene in enumerate(scenes):
        level = path[:depth]
        known = [
            m.pivots[depth] for m in state.marks if m.path[:depth] == level and m.pivots[depth:]
        ]
        key = next(
            (
                f
                for p, f in state.fields.items()
                if p[:-1] == level and f.sources and not f.inherited
            ),
            None,
        )
        by_record: dict[int | None, Spot] = dict(value_spots(key, scene).items()) if key else {}
        by_record |= {
            scene.owner(pivot): pivot for pivot in known if scene.owner(pivot) is not None
        }
        record, current = scene.owner(spot), state.fields.get(path)
        is_old = any(m.path[: depth + 1] == path[: depth + 1] for m in state.marks)
        if current and current.inherited and depth == len(path) - 1:
            record = scene.record_after(spot)
            pivots.append(spot if record is None else by_record.get(record, scene.spans[record][0]))
        elif record is not None and (
            is_old or record in by_record or _is_like_known(scene, record, known)
        ):
            # A second value of a lone field says that this "record" holds two.
            splits = is_old and state.names_in(level) == [path[-1]] and depth == len(path) - 1
            again = (
                splits
                and current
                and not current.repeated
                and _has_value(state, path, scene, record, spot)
            )
            pivots.append(spot if again else by_record.get(record, spot))
        else:
            ordered = sorted(by_record.values(), key=lambda pivot: pivot.index)
            apart = is_old or _is_in_missed_record(spot, scene)
            pivots.append(spot if apart else nearest_pivot(spot, ordered) or spot)
    return (*pivots, *[spot] * (len(path) - len(pivots)))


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


def _has_value(state: State, path: FieldPath, scene: Scene, record: int, spot: Spot) -> bool:
    marks = (m for m in state.marks if m.path == path and m.verdict == "is" and not m.seeded)
    return any(scene.owner(m.spot) == record and m.spot is not spot for m in marks)


class Relearning:
    """Brings the patterns into line with the marks, and keeps those that need no change."""

    def __init__(self, state: State, sheets: Sequence[Sheet], traits: Traits) -> None:
        self.state, self.sheets, self.traits = state, sheets, traits
        self.levels, self.fields, self.doubts = (
            dict(state.levels),
            dict(state.fields),
            dict(state.doubts),
        )

    def run(self, changed: FieldPath | None) -> State:
        if self.state.fields:
            self._level((), None, changed, moved=False)
        levels = {p: v for p, v in self.levels.items() if self.state.names_in(p)}
        return replace(self.state, levels=levels, fields=self.fields, doubts=self.doubts)

    def evidence_of(self, path: FieldPath) -> FieldEvidence:
        if path not in self.fields:
            return FieldEvidence(path[-1], nested=self._evidence(path))
        known = self.fields[path]
        found = FieldEvidence(path[-1], inherited=known.inherited, complete=False)
        for mark in (mark for mark in self.state.marks if mark.path == path):
            if mark.verdict == "is":
                found.values.append(Value(mark.text, list(mark.places), mark.pivots[-1]))
            elif mark.verdict == "lacks":
                found.lacking.append(mark.spot)
            else:
                found.rejected += mark.places
        crowded = len({value.pivot for value in found.values}) < len(found.values)
        found.repeated = known.repeated or crowded
        return found

    def _evidence(self, level: FieldPath) -> Evidence:
        marks = [m for m in self.state.marks if m.verdict == "is" and m.path[: len(level)] == level]
        outer = {mark.pivots[len(level)]: mark.pivots[len(level) - 1] for mark in marks}
        fields = [self.evidence_of((*level, name)) for name in self.state.names_in(level)]
        single = None if level else self.state.single
        return Evidence(list(outer), fields, single=single, outer=list(outer.values()))

    def _rejected(self, level: FieldPath, evidence: Evidence, scene: Scene | None) -> list[Spot]:
        """The records that were rejected outright, or in every one of their fields."""
        rejected = [m.spot for m in self.state.marks if m.path == level and m.verdict == "is not"]
        if not (scene and scene.records) or scene.is_run:
            return rejected
        for place in evidence.fields[0].rejected:
            unit = scene.unit_of(place.spot) or place.spot
            everywhere = all(any(unit.holds(p.spot) for p in f.rejected) for f in evidence.fields)
            wanted = any(unit.holds(pivot) for pivot in evidence.pivots)
            if (
                everywhere
                and not wanted
                and (evidence.fields[1:] or unit.length == place.spot.length)
            ):
                rejected.append(place.spot)
        return rejected

    def _level(
        self, level: FieldPath, outer: Scene | None, changed: FieldPath | None, *, moved: bool
    ) -> None:
        evidence, old = self._evidence(level), self.levels.get(level)
        scene = Scene(old.records, self.sheets, self.traits, outer) if old else None
        evidence.rejected = self._rejected(level, evidence, scene)
        rejected = frozenset(evidence.rejected)
        # A new field tells more of what a record is, unless the records came ready-made.
        grew = any(not one.sources for path, one in self.fields.items() if path[:-1] == level)
        grew = grew and not any(mark.seeded for mark in self.state.marks)
        if grew or not (old and scene and old.rejected == rejected and _covers(scene, evidence)):
            records = learn_layout(evidence, self.sheets, self.traits, outer)
            moved = moved or not old or records != old.records
            self.levels[level] = Level(records, rejected)
            scene = Scene(records, self.sheets, self.traits, outer)
        for one in evidence.fields:
            path = (*level, one.name)
            if one.nested:
                self._level(path, scene, changed, moved=moved)
            elif path == changed or (moved and path in self.doubts):
                learned, _, self.doubts[path] = induce_field(one, scene)
                update = {
                    key: getattr(learned, key) for key in ("sources", "repeated", "inherited")
                }
                self.fields[path] = self.fields[path].model_copy(update=update)


def _covers(scene: Scene, evidence: Evidence) -> bool:
    """Whether each example has a record to itself, with all its values in it."""
    owners = [scene.owner(pivot) for pivot in evidence.pivots]
    if None in owners or len(set(owners)) < len(owners):
        return False
    return all(
        all(scene.owner(pivot) is not None for pivot in one.nested.pivots)
        if one.nested
        else one.inherited
        or all(scene.owner(v.places[0].spot) == scene.owner(v.pivot) for v in one.values)
        for one in evidence.fields
    )
