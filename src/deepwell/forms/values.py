"""The value that each nonterminal of the form grammar carries."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from deepwell.forms.model import Choice, Kind, ValuePart
from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.parsing import Box

_CONFIDENT_OUTER_COST, _CONFIDENT_INNER_COST = -1.8, -0.7


@dataclass(frozen=True, eq=False)
class PartialCondition:
    """One interpretation of some controls. Productions add to it until it is a whole condition."""

    kind: Kind
    controls: tuple[ControlToken, ...]
    options: tuple[Choice, ...] = ()
    parts: tuple[ValuePart, ...] = ()
    option_texts: tuple[TextToken, ...] = ()
    caption: str = ""
    caption_token: TextToken | None = None
    """None when the caption is inside the control, or there is none."""
    caption_cost: float = 0
    in_matrix: bool = False
    operators: tuple["PartialCondition", ...] = ()
    scopes: tuple["PartialCondition", ...] = ()
    switch: "PartialCondition | None" = None
    alternatives: tuple["PartialCondition", ...] = ()
    """Its copies, and hidden controls that the page may show in place of its own."""
    hint: str = ""

    def replace(self, **changes: Any) -> "PartialCondition":
        # A form has thousands of these, and `dataclasses.replace` is several times slower.
        own, other = vars(self), object.__new__(PartialCondition)
        vars(other).update({name: own[name] for name in self.__match_args__}, **changes)
        return other

    def with_caption_of(self, other: "PartialCondition") -> "PartialCondition":
        caption, token, cost = other.caption, other.caption_token, other.caption_cost
        return self.replace(caption=caption, caption_token=token, caption_cost=cost)

    def covers(self, control_ids: range) -> bool:
        """Return whether all the ids lie between its first control's and its last's."""
        return control_ids.start >= self.first.id and control_ids.stop <= self.last.id + 1

    @property
    def first(self) -> ControlToken:
        return self.controls[0]

    @property
    def last(self) -> ControlToken:
        return self.controls[-1]

    @cached_property
    def box(self) -> Box:
        tokens = (*self.controls, *self.option_texts)
        return Box.around(token.box for token in tokens if token.shown == self.first.shown)

    @property
    def has_confident_caption(self) -> bool:
        """Whether its caption is cheap, and is not just a name for screen readers."""
        if self.caption_token:
            return self.caption_cost < _CONFIDENT_OUTER_COST
        is_visible = self.caption not in ("", self.first.label)
        return is_visible and self.caption_cost < _CONFIDENT_INNER_COST

    @cached_property
    def all_controls(self) -> tuple[ControlToken, ...]:
        """Its own controls, and then those of its other parts."""
        parts = self, *self.scopes, *self.operators, self.switch, *self.alternatives
        return tuple(control for part in parts if part for control in part.controls)

    @cached_property
    def labels(self) -> list[str]:
        return [option.label for option in self.options if option.label]

    @property
    def names(self) -> tuple[str, ...]:
        """Its caption, then its first control's placeholder, title and name."""
        return self.caption, self.first.placeholder, self.first.title, self.first.name_text
