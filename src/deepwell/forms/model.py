"""What a form can be asked: its conditions, and the controls behind them."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["text", "enum", "flag", "date", "range"]
DateUnit = Literal["day", "month", "year", "month-year", "time"]
Role = Literal["filter", "keyword", "sort", "page_size"]
Purpose = Literal["search", "login", "signup", "contact", "action"]
Widget = Literal["list", "calendar", "segments", "slider", "link", "unknown"]
Identity = tuple[str, tuple[str, ...]]

_TYPED = ("text", "search", "email", "tel", "url", "number", "date", "password", "textarea")
# The tokenizer leaves a live page's controls in this array: a control's `id` is its index.
CONTROL_REGISTRY = "window[Symbol.for('deepwell.controls')]"


class FrozenModel(BaseModel):
    """An immutable model that rejects unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Control(FrozenModel):
    """One element that a person can set or press."""

    id: int
    name: str | None = None
    type: str
    """An input's type, or select, select-multiple, textarea, combobox (ARIA), submit, button."""
    value: str = ""
    """What it holds when the page loads; for a radio, checkbox or button, its value attribute."""
    label: str | None = None
    """A button's text."""
    hint: str | None = None
    """The placeholder, and any hint beside the control, such as a date format."""
    suggests: bool = False
    """Whether typing opens a list of suggestions to pick from."""
    hidden: bool = False
    """Whether it is hidden when the page loads, as in a collapsed panel."""
    widget: Widget | None = None
    """How it is worked, if not as a native control.

    `segments` is a date typed part by part. An `unknown` one has not been pressed to find out.
    """
    part: int = 0
    """Which part of the search interface it is in. Each part is sent by itself; 0 is the main."""
    step: int = 0
    """In a form of several steps, how many must be sent before the site shows it."""


class Choice(FrozenModel):
    """An option of a select, or a radio or checkbox, with the text that names it."""

    label: str
    control: str | None
    value: str
    control_id: int
    selected: bool = False


class ValuePart(FrozenModel):
    """A box or select that holds a condition's value, or a piece of it."""

    control_id: int
    end: Literal["low", "high"] | None = None
    """Which end of a range it belongs to."""
    unit: DateUnit | None = None
    """Which piece of a date it holds; None for a whole value."""
    options: tuple[Choice, ...] = ()
    """A select's options; empty for a box."""


class Domain(FrozenModel):
    """The values that a condition takes."""

    kind: Kind
    controls: tuple[str, ...]
    """HTML names."""
    options: tuple[Choice, ...] = ()
    """An enum's options, or a flag's one checkbox."""
    multiple: bool = False
    partial: bool = False
    """Whether the site has more options than these, which come as one is typed."""
    parts: tuple[ValuePart, ...] = ()
    """Where a text, date or range value goes, or the control of a list that has no options."""


class Condition(FrozenModel):
    """The paper's [attribute; operators; domain], and the key that a user types for it."""

    key: str
    attribute: str | None
    page_caption: str | None = None
    """If the user has changed `attribute`, what the page has: an empty text for no caption."""
    operators: tuple[Choice, ...] = ()
    scopes: tuple[Choice, ...] = ()
    switch: Choice | None = None
    """The checkbox that must be ticked for the condition to count."""
    domain: Domain
    alternatives: tuple[int, ...] = ()
    """The ids of its copies, and of hidden controls that the page may show in place of its own."""
    role: Role = "filter"
    """`keyword` marks the box that a bare word goes to."""
    submit: int | None = None
    """The button that searches by this condition, when that is not the form's own."""
    depends_on: str | None = None
    """The key of the condition that must be set before this one has options."""
    opener: str | None = None
    """The text of the button that opens the panel that it is in."""

    @property
    def own_caption(self) -> str:
        """Return the caption that the page shows, by which a nameless control is found again."""
        return (self.attribute or "") if self.page_caption is None else self.page_caption

    @property
    def identity(self) -> Identity:
        """Return the page's caption and the HTML names, by which it is known on another page."""
        return self.own_caption, self.domain.controls

    def with_caption(self, caption: str) -> "Condition":
        """Return the condition under the user's caption. It remembers the page's."""
        page_caption = None if caption == self.own_caption else self.own_caption
        return self.model_copy(update={"attribute": caption or None, "page_caption": page_caption})

    @property
    def control_ids(self) -> list[int]:
        """Return the ids of its controls, those that hold its value first."""
        domain = self.domain
        holders: list[Choice | ValuePart] = [*domain.parts, *domain.options]
        holders += [*self.scopes, *self.operators, *filter(None, [self.switch])]
        return list(dict.fromkeys(each.control_id for each in holders))


class Form(FrozenModel):
    """A form's query capabilities, with the conflicts and missing tokens of its parse."""

    purpose: Purpose = "search"
    conditions: tuple[Condition, ...]
    conflicts: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    controls: tuple[Control, ...] = ()
    submit: int | None = None
    """The id of the button that runs the search; None when Enter does."""
    budget_spent: bool = False

    def control(self, control_id: int) -> Control:
        return next(control for control in self.controls if control.id == control_id)

    def part_of(self, condition: Condition) -> int:
        """Return the number of a condition's part. A list with no options yet is in the first."""
        return next((self.control(one).part for one in condition.control_ids), 0)

    def step_of(self, condition: Condition) -> int:
        return next((self.control(one).step for one in condition.control_ids), 0)

    @property
    def last_step(self) -> int:
        """Return 0, unless it is a form of several steps."""
        return max((control.step for control in self.controls), default=0)

    def first_step(self) -> "Form":
        """Return the form that the site's own page shows."""
        if not self.last_step:
            return self
        conditions = tuple(c for c in self.conditions if not self.step_of(c))
        controls = tuple(control for control in self.controls if not control.step)
        return self.model_copy(update={"conditions": conditions, "controls": controls})

    def with_keys(self, keys: Mapping[str, str]) -> "Form":
        """Return the form with new keys in place of some, in `depends_on` too."""
        conditions = []
        for condition in self.conditions:
            key, needed = condition.key, condition.depends_on
            update = {"key": keys.get(key, key), "depends_on": needed and keys.get(needed, needed)}
            conditions.append(condition.model_copy(update=update))
        return self.model_copy(update={"conditions": tuple(conditions)})

    def with_part(self, part: "Form") -> "Form":
        """Return the form with a newer copy of one of its parts."""
        number, conditions = part.controls[0].part, {c.key: c for c in part.conditions}
        if all(control.part == number for control in self.controls):
            return part
        controls = {control.id: control for control in part.controls}
        kept = (c for c in self.conditions if c.key in conditions or self.part_of(c) != number)
        update = {
            "conditions": tuple(
                conditions.get(c.key, c).model_copy(update={"submit": c.submit}) for c in kept
            ),
            "controls": tuple(controls.get(control.id, control) for control in self.controls),
        }
        return self.model_copy(update=update)

    def without_typed_values(self) -> "Form":
        """Return the form with empty boxes. A site may prefill them with the user's own data."""
        if not any(one.value and one.type in _TYPED for one in self.controls):
            return self
        controls = tuple(
            one.model_copy(update={"value": ""}) if one.type in _TYPED else one
            for one in self.controls
        )
        return self.model_copy(update={"controls": controls})

    def only_part(self, part: int) -> "Form":
        """Return the form of one part of the search interface."""
        if all(control.part == part for control in self.controls):
            return self
        conditions = tuple(c for c in self.conditions if self.part_of(c) == part)
        controls = tuple(control for control in self.controls if control.part == part)
        submit = next((c.submit for c in conditions), None) if part else self.submit
        if part:
            conditions = tuple(c.model_copy(update={"submit": None}) for c in conditions)
        update = {"conditions": conditions, "controls": controls, "submit": submit}
        return self.model_copy(update=update)
