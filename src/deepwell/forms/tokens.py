"""The tokens of a form, as the scripts in `tokenizer/` report them."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from deepwell.forms.model import CONTROL_REGISTRY, Choice
from deepwell.language.matching import name_words
from deepwell.parsing import Box

_SCRIPTS = ("dom", "leaves", "controls", "texts", "forms")
_NOWHERE = Box(0, 0, 0, 0)
_USUAL_FONT_SIZE = 13.3
_DATE_TYPES = frozenset({"date", "datetime-local", "month", "week"})


@dataclass(eq=False, kw_only=True)
class Piece:
    """Anything that a person sees in a form."""

    page_box: Box | None
    """Where it is on the page; None when it is hidden."""
    starts_line: bool = False
    box: Box = _NOWHERE
    """Where the grammar sees it: mirrored on a right-to-left page, and laid out if hidden."""
    order: int = 0

    @property
    def shown(self) -> bool:
        return self.page_box is not None


@dataclass(eq=False, kw_only=True)
class Text(Piece):
    text: str
    labels: list[int]
    """The controls that the markup says it names."""
    in_label: bool
    span: list[int]
    """The first and last control inside its smallest ancestor that has any."""
    crowd: int
    """How many texts and controls that ancestor holds."""
    next_cell: list[int]
    """The first and last control in the next table cell, if it opens a cell that has none."""
    cell_below: list[int]
    """The same for the cell under it, if it is in a row of headings."""
    heading: str
    """The tag of the heading, legend or header cell that it is in."""
    link: bool
    image: bool
    bold: bool
    size: float
    listed: bool
    """Whether it is one of the items of a list that holds no control."""
    outside: bool
    """Whether it lies outside the form element."""
    is_stray: bool = False
    """Whether its line is a menu, a trail of links, or a statement: "You searched for: cats"."""
    titles_form: bool = False
    """Whether it is a heading before all the controls, with none like it among them."""
    trails: "Widget | None" = field(default=None, repr=False)
    """The box or select that it follows closely, in one line and one container."""

    @property
    def is_tied(self) -> bool:
        """Whether a label or a table ties it to a control, in sight or not."""
        return bool(self.labels) or max(self.next_cell[1], self.cell_below[1]) >= 0

    def __str__(self) -> str:
        return repr(self.text[:40])


@dataclass(eq=False, kw_only=True)
class Element(Piece):
    id: int
    type: str
    name: str | None
    value: str
    markup: str
    """Its id and classes."""
    title: str
    """Its aria-label or title."""

    def __str__(self) -> str:
        return f"[{self.name or '#' + str(self.id)}]"


@dataclass(eq=False, kw_only=True)
class Button(Element):
    text: str
    method: str


@dataclass
class Sight:
    """The texts in one direction, nearest first, up to the control that ends the view."""

    texts: list[Text] = field(default_factory=list)
    widget: "Widget | None" = None


@dataclass(eq=False, kw_only=True)
class Widget(Element):
    """A control that a person can set."""

    label: str
    """The name that its markup gives it, shown or not."""
    placeholder: str
    required: bool
    clears: bool
    """Whether a script takes its first value away when it gets the focus."""
    checked: bool
    length: int
    options: list[tuple[str, str, bool]]
    suggests: bool
    company: list[int]
    """The first and last control inside its smallest ancestor that has one of another name."""
    size: float
    rank: int = 0
    """Its place among the form's widgets."""
    turn: int = 0
    """The same, counting the toggles of one name as one."""
    namesake: "Widget | None" = field(default=None, repr=False)
    """The last control before it with the same name and type."""
    repeats: bool = False
    """Whether it is a select beside a box, and another row has the same pair."""
    sight: dict[str, Sight] = field(default_factory=dict, repr=False)
    """What lies left, right, above and below it, and before and after it in reading order."""

    @property
    def toggles(self) -> bool:
        return self.type in ("checkbox", "radio")

    @property
    def lists(self) -> bool:
        return self.type.startswith("select") or bool(self.options)

    @property
    def ems(self) -> float:
        """Its width in units of its font size, which says how much it is meant to hold."""
        return self.box.width / (self.size if self.shown and self.size else _USUAL_FONT_SIZE)

    @property
    def takes_date(self) -> bool:
        return self.type in _DATE_TYPES

    @cached_property
    def name_text(self) -> str:
        """Its name as words, without the containers that a framework puts in front."""
        name = self.name or self.markup.partition(" ")[0]
        return " ".join(name_words(name.rpartition("$")[2] if "$" in name else name))

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        return tuple(self.choice(*option) for option in self.options)

    def choice(self, label: str, value: str, selected: bool) -> Choice:
        return Choice(
            label=label, control=self.name, value=value, control_id=self.id, selected=selected
        )


@dataclass(frozen=True)
class Source:
    """One form of a page, before it is parsed."""

    pieces: list[Piece]
    method: str
    """Empty for controls that have no form."""
    bare: bool
    """Whether the form element gives neither a method nor an address, as when a script sends it."""
    action: str
    markup: str
    hidden: list[tuple[str, str]]
    """The names and values of its hidden inputs."""
    page_title: str
    landmark: bool
    """Whether it is inside a search landmark."""
    in_margin: bool
    """Whether it starts inside a header, a footer or a navigation bar."""
    rtl: bool

    @cached_property
    def texts(self) -> list[Text]:
        return [piece for piece in self.pieces if isinstance(piece, Text)]

    @cached_property
    def widgets(self) -> list[Widget]:
        return [piece for piece in self.pieces if isinstance(piece, Widget)]

    @cached_property
    def buttons(self) -> list[Button]:
        return [piece for piece in self.pieces if isinstance(piece, Button)]


@cache
def tokenizer_script() -> str:
    """One browser call that changes nothing on the page. Each script builds on those before it."""
    folder = files(__package__) / "tokenizer"
    body = "".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    return f"() => {{\nconst registry = {CONTROL_REGISTRY} = [];\n{body}}}"


def sources_from(report: str) -> list[Source]:
    """The forms in the tokenizer's JSON."""
    return [
        Source([_piece(token) for token in form.pop("tokens")], **form)
        for form in json.loads(report)
    ]


def _piece(token: dict[str, Any]) -> Piece:
    kind = Widget if "options" in token else Button if "id" in token else Text
    box = token.pop("box")
    return kind(page_box=Box(*box) if box else None, **token)
