"""One moment of a lesson: the examples so far, and the patterns learned from them."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot, key_of
from deepwell.wrappers.lessons.marks import FieldPath, Mark
from deepwell.wrappers.patterns import Field, Records
from deepwell.wrappers.rejection import Rejection


class Level(NamedTuple):
    """The records at one depth of nesting."""

    records: Records | None
    rejected: frozenset[Spot] = frozenset()


@dataclass(frozen=True)
class State:
    marks: tuple[Mark, ...] = ()
    levels: Mapping[FieldPath, Level] = dataclasses.field(default_factory=dict)
    fields: Mapping[FieldPath, Field] = dataclasses.field(default_factory=dict)
    """The fields that hold values, in order. One with no sources is still to be learned."""
    doubts: Mapping[FieldPath, Mapping[Spot, float]] = dataclasses.field(default_factory=dict)
    single: bool | None = None
    lines: bool = False
    """Whether the marks and patterns are of the pages' lines."""
    unseen: tuple[tuple[FieldPath, Rejection], ...] = ()
    """The rejections of a saved wrapper that none of the pages has shown yet."""

    def names_in(self, level: FieldPath) -> list[str]:
        depth = len(level)
        return list(dict.fromkeys(p[depth] for p in self.fields if p[:depth] == level != p))

    def tree(self, level: FieldPath = ()) -> tuple[Field, ...]:
        return tuple(
            self.fields.get(path := (*level, name))
            or Field(name=name, records=self.levels[path].records, fields=self.tree(path))
            for name in self.names_in(level)
        )

    def against(self, new: Mark) -> list[Mark]:
        """The marks that a new one contradicts."""
        return [mark for mark in self.marks if _clashes(mark, new) or _clashes(new, mark)]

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
            same_node = mark[:3] == new[:3]
            again = (mark.text == new.text or not is_list) if same_node else _resizes(mark, new)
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


def _resizes(old: Mark, new: Mark) -> bool:
    """Whether the new example is the old one, with more or less of the text around it."""
    if old[:2] != new[:2] or (new.verdict, old.pivots) != ("is", new.pivots):
        return False
    shorter, longer = sorted((key_of(old.text), key_of(new.text)), key=len)
    return shorter in longer and (old.spot.holds(new.spot) or new.spot.holds(old.spot))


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
