"""Brings a lesson's patterns into line with its examples."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.wrappers.learning.evidence import Evidence, FieldEvidence, Value
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.induction import induce_field
from deepwell.wrappers.learning.layout import learn_layout
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.lessons.marks import FieldPath, selected_spots
from deepwell.wrappers.lessons.state import Level, State


class Relearning:
    """One round of learning. Patterns that need no change are kept."""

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

    def _was_rejection(self, path: FieldPath) -> bool:
        return self.state.marks[-1][:2] == (path, "is not")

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
        if old and scene and scene.records and rejected > old.rejected:
            evidence.standing = frozenset(span[0] for span in scene.spans)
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
                if path == changed and not moved and self._was_rejection(path):
                    one.standing = selected_spots(self.fields[path], scene)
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
