"""The state of a lesson.

Three things are kept apart, and each call changes just one of them: which nodes a field takes
(its sources), what it keeps of their text (their cut), and what the user has rejected.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.patterns import Field, Records, Selector, Substring
from deepwell.wrappers.rejection import Exclusion


class Level(NamedTuple):
    """The records at one depth of nesting."""

    records: Records | None
    is_taught: bool = False
    """Whether the rule rests on this lesson's labels alone, so that it may be learned again."""


class TrimExample(NamedTuple):
    """A part of a value's text that the user has picked."""

    label: Label
    """Its `text` is the part."""
    whole: str
    cut: Substring | None
    """The cut that it has taught."""
    replaced: Substring | None
    """The cut to go back to once all the examples of `cut` are forgotten."""


@dataclass(frozen=True)
class State:
    """A wrapper's parts, and the examples that the user has given for them."""

    levels: Mapping[FieldPath, Level] = field(default_factory=dict)
    fields: Mapping[FieldPath, Field] = field(default_factory=dict)
    """The fields that hold values, in order. One with no sources is still to be learned."""
    exceptions: tuple[Exclusion, ...] = ()
    single: bool | None = None
    lines: bool = False
    """Whether the labels and patterns are of the pages' lines."""
    labels: tuple[Label, ...] = ()
    trims: tuple[TrimExample, ...] = ()
    taught: Mapping[FieldPath, tuple[bool, ...]] = field(default_factory=dict)
    """For each source of a field, whether it rests on this lesson's labels alone.

    Any other source may hold what a page that is not open has taught, so it is never replaced.
    """
    tentative: FieldPath | None = None
    """The field that the last click has started."""
    uncertainties: Mapping[FieldPath, Mapping[IndexedNode, float]] = field(default_factory=dict)
    answered: frozenset[IndexedNode] = frozenset()
    """The nodes that the user has rejected, so that no question is asked about them."""
    as_list: "State | None" = None
    """The state before each page was made one record, to go back to."""

    def sources(self, path: FieldPath) -> list[tuple[Selector, bool]]:
        """Return each source of a field, and whether it was taught in this lesson."""
        sources = self.fields[path].sources
        return list(zip(sources, self.taught.get(path, [False] * len(sources)), strict=True))

    def is_taught(self, path: FieldPath) -> bool:
        """Return whether a field may be learned again from this lesson's labels."""
        return all(is_taught for _, is_taught in self.sources(path))

    def trim(self, path: FieldPath) -> Substring | None:
        """Return a column's cut, which is that of its first source."""
        return next((source.cut for source in self.fields[path].sources), None)

    def level_of(self, path: FieldPath) -> FieldPath:
        """Return the level that a field is in or, for a level, the level itself."""
        return path[:-1] if path in self.fields else path

    def labels_of(self, path: FieldPath) -> list[Label]:
        return [label for label in self.labels if label.path == path]

    def exceptions_of(self, path: FieldPath) -> list[Exclusion]:
        """Return the exceptions for a field's values, or for a level's records."""
        return [exception for exception in self.exceptions if exception.field == ".".join(path)]

    def trims_of(self, path: FieldPath, cut: Substring | None) -> list[TrimExample]:
        """Return the picked parts that have taught one cut of a field."""
        return [trim for trim in self.trims if trim.label.path == path and trim.cut == cut]

    def without_trims_of(self, path: FieldPath) -> "State":
        """Return the state without the parts picked for a field. Its cuts stay."""
        return replace(self, trims=tuple(trim for trim in self.trims if trim.label.path != path))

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

    def with_label(self, new: Label) -> "State":
        """Return the state with a label, in place of an earlier one of the same value."""
        kept = (label for label in self.labels if not label.is_replaced_by(new))
        return replace(self, labels=(*kept, new))


def flattened(
    fields: Sequence[Field], level: FieldPath = ()
) -> tuple[dict[FieldPath, Field], dict[FieldPath, Level]]:
    """Return the fields that hold values and the nested levels, each by its path."""
    leaves: dict[FieldPath, Field] = {}
    levels: dict[FieldPath, Level] = {}
    for child in fields:
        path = (*level, child.name)
        if child.fields:
            inner, deeper = flattened(child.fields, path)
            leaves |= inner
            levels |= {path: Level(child.records), **deeper}
        else:
            leaves[path] = child
    return leaves, levels
