"""The tokens of a form, as the scripts in `tokenizer/` report them.

An attribute named `*_range` holds the ids of the controls inside some element.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

from deepwell.forms.model import Choice, Widget
from deepwell.language.matching import name_words
from deepwell.parsing import Box

SHARED_SCRIPTS = ("tokenizer/state", "tokenizer/dom", "tokenizer/fields", "tokenizer/results")
_SCRIPTS = ("leaves", "widgets", "rows", "facets", "controls", "texts", "forms")
_EMPTY_BOX = Box(0, 0, 0, 0)
_DEFAULT_FONT_SIZE = 13.3
_DATE_TYPES = frozenset({"date", "datetime-local", "month", "week"})


@dataclass(eq=False, kw_only=True, repr=False)
class FormToken:
    """A text, control or button of a form."""

    page_box: Box | None
    """Where it is on the page; None when it is hidden."""
    starts_line: bool = False
    box: Box = _EMPTY_BOX
    """The box that is parsed: mirrored on a right-to-left page, and estimated if hidden."""
    order: int = 0
    """Its position among the form's tokens, in reading order."""

    @property
    def shown(self) -> bool:
        return self.page_box is not None


@dataclass(eq=False, kw_only=True, repr=False)
class TextToken(FormToken):
    """A run of text, or an image's alt text."""

    text: str
    label_for: Sequence[int] = ()
    """The ids of the controls that it labels, by `label` or ARIA."""
    in_label: bool = False
    container_range: range
    """For its container: the smallest ancestor that holds a control."""
    container_size: int = 0
    """The number of texts and controls in its container."""
    next_cell_range: range = range(0)
    """For the next table cell, if the text starts a cell that has no control."""
    cell_below_range: range = range(0)
    """For the table cell under it, if it is in a row of headings."""
    heading: str = ""
    """The tag of the heading, legend or header cell that it is in."""
    is_link: bool = False
    is_image: bool = False
    bold: bool = False
    font_size: float = _DEFAULT_FONT_SIZE
    in_list: bool = False
    """Whether it is an item of a list that holds no control."""
    outside_form: bool = False
    is_boilerplate: bool = False
    """Whether its line is a menu, breadcrumbs, or a statement: "You searched for: cats"."""
    is_form_title: bool = False
    is_button: bool = False
    follows_control: "ControlToken | None" = None
    """The text box or select that it follows closely, in one line and one container."""

    @property
    def is_tied_by_markup(self) -> bool:
        """Whether a label or a table ties it to a control, however far away."""
        return bool(self.label_for or self.next_cell_range or self.cell_below_range)

    def __repr__(self) -> str:
        return repr(self.text[:40])


@dataclass(eq=False, kw_only=True, repr=False)
class ElementToken(FormToken):
    """A control or a button. `id` counts the page's controls in reading order."""

    id: int
    node: int
    """Its index in CONTROL_REGISTRY, which stays the same while the page is open."""
    type: str
    name: str | None
    value: str
    markup: str
    """Its `id` and `class` attributes."""
    title: str
    """Its aria-label or title."""

    def __repr__(self) -> str:
        return f"[{self.name or '#' + str(self.id)}]"


@dataclass(eq=False, kw_only=True, repr=False)
class ButtonToken(ElementToken):
    """A button, or a link that acts as one."""

    text: str
    method: str
    opens_popup: bool
    """Whether it is marked so, or is inside a widget, where it opens or clears that."""


class Neighbours(NamedTuple):
    """The next control in one direction, and the texts on the way to it, nearest first."""

    texts: Sequence[TextToken] = ()
    control: "ControlToken | None" = None


@dataclass(eq=False, kw_only=True, repr=False)
class ControlToken(ElementToken):
    """A control that a person can set."""

    label: str
    """The name that its markup gives it, shown or not."""
    was_filled: bool
    """Whether it had a value when it was first seen, before any query was typed."""
    placeholder: str
    required: bool
    clears_on_focus: bool
    checked: bool
    max_length: int
    options: list[tuple[str, str, bool]]
    """Each option's label, its value, and whether it is selected."""
    suggests: bool
    sibling_range: range
    """For its smallest ancestor that holds a control of another name."""
    font_size: float
    disabled: bool
    twin: int | None
    """The id of an earlier control with which it shares a box or a slider's track."""
    shows_label: bool
    """Whether it is a toggle with its text inside it."""
    given_caption: str
    """The name of the column or the menu item that brought it, if one did."""
    widget: Widget | None = None
    is_picker: bool = False
    """Whether it is drawn or marked as a box that opens something."""
    is_partial: bool = False
    """Whether typing brings more options than it lists."""
    is_multiple: bool = False
    index: int = 0
    """Its position among the form's controls."""
    group_index: int = 0
    """The same, counting a run of radios or checkboxes with one name as one."""
    previous_same_name: "ControlToken | None" = None
    in_repeated_row: bool = False
    """Whether it is a select or a checkbox beside a text box, and another row has the same pair."""
    row: tuple["ControlToken", ...] = ()
    """The controls of its row, if that is an element of one line: a select, and what follows it.

    A checkbox may come before the select. Hidden controls of the element are among them.
    """
    openers: Sequence[TextToken] = ()
    """The shown texts that may open it, if it is at the top of a panel: a heading or a button."""
    boxes_before: int = 0
    """How many text boxes come before it."""
    # Its neighbours on the page, then in reading order.
    left = right = above = below = before = after = Neighbours()

    @property
    def all_neighbours(self) -> tuple[Neighbours, ...]:
        return self.left, self.right, self.above, self.below, self.before, self.after

    @cached_property
    def is_checkable(self) -> bool:
        return self.type in ("checkbox", "radio")

    @cached_property
    def is_select(self) -> bool:
        return self.type.startswith("select") or self.type == "combobox"

    @property
    def is_date(self) -> bool:
        return self.type in _DATE_TYPES or self.widget in ("calendar", "segments")

    @property
    def width_ems(self) -> float:
        """Its width in units of its font size, which tells how much it is meant to hold."""
        return self.box.width / ((self.shown and self.font_size) or _DEFAULT_FONT_SIZE)

    @cached_property
    def name_text(self) -> str:
        """Its name as words, without the containers that a framework puts in front."""
        name = self.name or self.markup.partition(" ")[0]
        return " ".join(name_words(name.rpartition("$")[2]))

    def choice(self, label: str, value: str, selected: bool) -> Choice:
        return Choice(
            label=label, control=self.name, value=value, control_id=self.node, selected=selected
        )


@dataclass(frozen=True)
class TokenizedForm:
    """One form of a page, before it is parsed."""

    tokens: list[FormToken]
    method: str
    """Empty for controls that have no form."""
    is_scripted: bool
    """Whether the form element has neither a method nor an action, as when a script sends it."""
    action: str
    markup: str
    hidden_inputs: list[tuple[str, str]]
    page_title: str
    page_path: str
    in_search_landmark: bool
    in_page_chrome: bool
    """Whether it starts inside a header, a footer or a navigation bar."""
    beside_list: bool
    """Whether it is on a live page that shows a list or a table."""
    selects_rows: bool
    """Whether it also has checkboxes that select the rows of a list."""
    in_table_header: bool
    target: str
    """The host and path that it is sent to. Empty for the page's own."""
    rtl: bool

    @cached_property
    def texts(self) -> list[TextToken]:
        return [token for token in self.tokens if isinstance(token, TextToken)]

    @cached_property
    def controls(self) -> list[ControlToken]:
        return [token for token in self.tokens if isinstance(token, ControlToken)]

    @cached_property
    def buttons(self) -> list[ButtonToken]:
        return [token for token in self.tokens if isinstance(token, ButtonToken)]


@cache
def tokenizer_script() -> str:
    """Return the tokenizer as one JavaScript function. It changes nothing on the page."""
    body = script_text(*SHARED_SCRIPTS, *(f"tokenizer/{name}" for name in _SCRIPTS))
    return f"() => {{\n{body}}}"


def script_text(*names: str) -> str:
    """Return this package's scripts of these names, joined."""
    return "".join((files(__package__) / f"{name}.js").read_text("utf-8") for name in names)


def load_forms(tokenizer_json: str) -> list[TokenizedForm]:
    """Return the forms in the tokenizer's output."""
    forms = json.loads(tokenizer_json)
    return [TokenizedForm(list(map(_load_token, form.pop("tokens"))), **form) for form in forms]


def _load_token(fields: dict[str, Any]) -> FormToken:
    kind = ControlToken if "options" in fields else ButtonToken if "id" in fields else TextToken
    fields |= {key: range(it[0], it[1] + 1) for key, it in fields.items() if key.endswith("_range")}
    box = fields.pop("box")
    return kind(page_box=Box(*box) if box else None, **fields)
