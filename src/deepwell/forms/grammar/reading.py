"""The value that the form grammar's instances carry, and the rules that all families share."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from deepwell.forms.model import Choice, Kind, ValuePart
from deepwell.forms.tokens import Text, Widget
from deepwell.parsing import Box, Instance, Preference, Production, Relation
from deepwell.parsing.grammar import Rule

ALONE = 100.0
_FIRM_OUTSIDE, _FIRM_INSIDE = 3.2, 4.3


@dataclass(frozen=True)
class Reading:
    """One way to read some controls: a condition in the making."""

    kind: Kind
    widgets: tuple[Widget, ...]
    options: tuple[Choice, ...] = ()
    parts: tuple[ValuePart, ...] = ()
    own_texts: tuple[Text, ...] = ()
    """The texts that name its options."""
    caption: str = ""
    caption_text: Text | None = None
    """None when the caption is inside the control, or there is none."""
    caption_cost: float = 0
    cost: float = 0
    """How far the last step strayed from convention. Preferences pick the lowest."""
    loose: bool = False
    """Whether only a caption would make these checkboxes one list."""
    in_matrix: bool = False
    operators: tuple["Reading", ...] = ()
    scopes: tuple["Reading", ...] = ()
    hint: str = ""

    def but(self, **changes: Any) -> "Reading":
        return replace(self, **changes)

    def named_as(self, other: "Reading") -> "Reading":
        return self.but(
            caption=other.caption, caption_text=other.caption_text, caption_cost=other.caption_cost
        )

    @property
    def first(self) -> Widget:
        return self.widgets[0]

    @property
    def last(self) -> Widget:
        return self.widgets[-1]

    @cached_property
    def box(self) -> Box:
        pieces = (*self.widgets, *self.own_texts)
        return Box.around(piece.box for piece in pieces if piece.shown == self.first.shown)

    @property
    def firmly_named(self) -> bool:
        """Whether it has a caption that cannot be a stray text or a name for screen readers."""
        if self.caption_text:
            return self.caption_cost < _FIRM_OUTSIDE
        return self.caption not in ("", self.first.label) and self.caption_cost < _FIRM_INSIDE

    @cached_property
    def all_widgets(self) -> tuple[Widget, ...]:
        modifiers = (*self.scopes, *self.operators)
        return self.widgets + tuple(w for modifier in modifiers for w in modifier.widgets)

    @cached_property
    def labels(self) -> list[str]:
        return [option.label for option in self.options if option.label]

    @property
    def clues(self) -> tuple[str, ...]:
        """Its caption, and what its first control says of itself."""
        return self.caption, self.first.placeholder, self.first.title, self.first.name_text


def sees(*directions: str) -> Relation:
    """(text, reading): the text is in sight of the reading's first control."""
    return Relation(
        lambda text: [text.value],
        lambda it: [text for way in directions for text in it.value.first.sight[way].texts],
    )


def _successors(instance: Instance) -> Iterator[Hashable]:
    last: Widget = instance.value.last
    yield last.rank + 1
    if (beside := last.sight["right"].widget) and beside.box.x_gap(last.box) < 200:
        yield beside.rank


# (a, b): b's first control comes right after a's last, in reading order or in its row.
then = Relation(_successors, lambda b: [b.value.first.rank])


def stage(head: str, base: str, reason: str, *productions: Production) -> list[Rule]:
    """Productions that join readings, where what none of them takes passes through unchanged.

    Of two readings that want the same token the cheaper wins, and then the earlier.
    """
    return [
        *productions,
        Production(head, base, build=lambda it: it if it.cost == ALONE else it.but(cost=ALONE)),
        Preference(reason, head, head, when=_cheaper),
    ]


def _cheaper(a: Instance, b: Instance) -> bool:
    if a.value.cost == ALONE:
        return False
    return (a.value.cost, a.cover) < (b.value.cost, b.cover)


def share(test: Callable[[str], object], texts: list[str]) -> float:
    """The share of the texts that pass a test. Long lists are judged by their start."""
    sample = texts[:40]
    return sum(bool(test(text)) for text in sample) / len(sample) if sample else 0
