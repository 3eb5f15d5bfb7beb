"""The state of a lesson."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.patterns import Field, Records
from deepwell.wrappers.rejection import Rejection
from deepwell.wrappers.wrapper import Wrapper


class Level(NamedTuple):
    """The records at one depth of nesting."""

    records: Records | None
    rejected: frozenset[IndexedNode] = frozenset()


class SavedRejection(NamedTuple):
    """A rejection whose node is still to be found, and a wrapper that is known to obey it."""

    path: FieldPath
    rejection: Rejection
    obeyed_by: Wrapper


@dataclass(frozen=True)
class State:
    """The labels so far, and the patterns learned from them."""

    labels: tuple[Label, ...] = ()
    levels: Mapping[FieldPath, Level] = field(default_factory=dict)
    fields: Mapping[FieldPath, Field] = field(default_factory=dict)
    """The fields that hold values, in order. One with no sources is still to be learned."""
    uncertainties: Mapping[FieldPath, Mapping[IndexedNode, float]] = field(default_factory=dict)
    single: bool | None = None
    lines: bool = False
    """Whether the labels and patterns are of the pages' lines."""
    unseen: tuple[SavedRejection, ...] = ()
    """The rejections of a saved wrapper that none of the pages has shown yet."""
    as_list: "State | None" = None
    """The state before each page was made one record, to go back to."""

    @property
    def patterns(self) -> tuple[object, ...]:
        return dict(self.fields), {path: level.records for path, level in self.levels.items()}

    def is_taught(self, path: FieldPath) -> bool:
        """Return whether a field, or all of a level, was learned from the user's labels alone."""
        return not any(one.inferred and one.path[: len(path)] == path for one in self.labels)

    def is_tentative(self, path: FieldPath) -> bool:
        """Return whether a field rests on one click, and no other label has followed it."""
        own = [one for one in self.labels if one.path == path]
        return bool(own) and own == [self.labels[-1]] and not own[0].inferred

    def rejections(self) -> list[Label]:
        """Return the user's negative labels."""
        return [one for one in self.labels if one.verdict == "is not" and not one.inferred]

    def positives(self, path: FieldPath) -> list[Label]:
        """Return the labels that give a value of a field."""
        return [label for label in self.labels if label.path == path and label.verdict == "is"]

    def rejected_records(self, level: FieldPath) -> list[IndexedNode]:
        """Return the rejected records that the learner is told of."""
        own = (one for one in self.labels if one.path == level and not one.exact)
        return [one.node for one in own if one.verdict == "is not"]

    def names_in(self, level: FieldPath) -> list[str]:
        """Return the names of a level's fields and nested levels, in order."""
        depth = len(level)
        return list(dict.fromkeys(p[depth] for p in self.fields if p[:depth] == level != p))

    def tree(self, level: FieldPath = ()) -> tuple[Field, ...]:
        """Return a level's fields, nested as a wrapper holds them."""
        return tuple(
            self.fields.get(path := (*level, name))
            or Field(name=name, records=self.levels[path].records, fields=self.tree(path))
            for name in self.names_in(level)
        )

    def against(self, new: Label) -> list[Label]:
        """Return the labels that a new one contradicts."""
        return [old for old in self.labels if _contradicts(old, new) or _contradicts(new, old)]

    def with_label(self, new: Label) -> "State":
        """Return the state with a label, less its repeats and the inferred ones it corrects."""
        is_list = new.path in self.fields and self.fields[new.path].repeated
        kept, against = [], self.against(new)
        for label in self.labels:
            clash = label in against
            if clash and not label.inferred:
                wanted = label if label.verdict == "is" else new
                raise LearningError(
                    f"{wanted.node} cannot both be a {'.'.join(wanted.path)} and be rejected. "
                    "Retract one of the two examples."
                )
            same_node = label[:3] == new[:3]
            again = (label.text == new.text or not is_list) if same_node else _resizes(label, new)
            corrected = label.inferred and (label.path, label.anchors) == (new.path, new.anchors)
            if not (clash or again or (corrected and not (is_list and label.verdict == "is"))):
                kept.append(label)
        return replace(self, labels=(*kept, new))


def _resizes(old: Label, new: Label) -> bool:
    """Return whether the new example is the old one, with more or less of the text around it."""
    if old[:2] != new[:2] or (new.verdict, old.anchors) != ("is", new.anchors):
        return False
    shorter, longer = sorted((value_key(old.text), value_key(new.text)), key=len)
    return shorter in longer and old.node.overlaps(new.node)


def _contradicts(wanted: Label, refused: Label) -> bool:
    if (wanted.verdict, refused.verdict) != ("is", "is not"):
        return False
    if refused.path == wanted.path:
        reading = wanted.node, wanted.occurrences[0].read
        same_reading = any((one.node, one.read) == reading for one in refused.occurrences)
        return refused.dom_node is wanted.dom_node or same_reading
    depth = len(refused.path)
    return wanted.path[:depth] == refused.path and refused.node.contains(wanted.anchors[depth])


def flattened(
    fields: Sequence[Field], level: FieldPath = ()
) -> tuple[dict[FieldPath, Field], dict[FieldPath, Level]]:
    """Return the fields that hold values and the nested levels, each by its path."""
    leaves: dict[FieldPath, Field] = {}
    levels: dict[FieldPath, Level] = {}
    for one in fields:
        path = (*level, one.name)
        if one.fields:
            inner, deeper = flattened(one.fields, path)
            leaves |= inner
            levels |= {path: Level(one.records), **deeper}
        else:
            leaves[path] = one
    return leaves, levels
