"""A date in parts.

Born: [12 v] [May v] [1970 v]        Year [    ]  Month [  ]
"""

import re
from typing import Literal

from deepwell.forms.grammar.reading import Reading, share, stage, then
from deepwell.forms.grammar.texts import is_mark
from deepwell.forms.model import ValuePart
from deepwell.forms.tokens import Widget
from deepwell.language import forms
from deepwell.language.matching import Words, common_start
from deepwell.parsing import Production
from deepwell.parsing.grammar import Rule

Unit = Literal["day", "month", "year", "month-year", "time"]

_YEAR = re.compile(r"\b(1[5-9]|2[01])\d\d\b")
_CLOCK = re.compile(r"\b\d\d?:\d\d")
_UNIT_WORDS: dict[Unit, Words] = {"day": forms.DAY, "month": forms.MONTH, "year": forms.YEAR}
# Chinese, Japanese and Korean write the unit after its box.
_COUNTERS: dict[str, Unit] = {
    **dict.fromkeys("年년", "year"),
    **dict.fromkeys("月월", "month"),
    **dict.fromkeys("日일", "day"),
}
_SHAPES = [
    {"day", "month", "year"},
    {"day", "month"},
    {"month", "year"},
    {"day", "month-year"},
    {"day", "month-year", "time"},
    {"day", "month", "year", "time"},
]


def _listed_unit(widget: Widget) -> Unit | None:
    labels = [label for label, _, _ in widget.options if label]
    numbers = {int(label) for label in labels if label.isdecimal() and len(label) < 3} - {0}
    if len(labels) > 5 and share(forms.MONTH_NAMES.search, labels) > 0.8:
        return (
            "month-year"
            if share(lambda s: re.search(r"[^\W\d].*\d\d", s), labels) > 0.8
            else "month"
        )
    if share(_YEAR.fullmatch, labels) >= 0.5:
        return "year"
    if share(_CLOCK.search, labels) > 0.6:
        return "time"
    if numbers == set(range(1, 13)):
        return "month"
    return "day" if 28 <= len(numbers) == max(numbers, default=0) <= 31 else None


def _unit(field: Reading) -> Unit | None:
    widget = field.first
    if field.kind == "date":
        return None
    if widget.type == "time":
        return "time"
    if widget.options and (listed := _listed_unit(widget)):
        return listed
    for text in widget.sight["right"].texts[:1]:
        if text.text[0] in _COUNTERS:
            return _COUNTERS[text.text[0]]
    for clue in (*field.clues[1:], field.caption):
        named = [unit for unit, known in _UNIT_WORDS.items() if known.search(clue)]
        if len(named) == 1:
            return named[0]
    return None


def _slashed_month(fields: tuple[Reading, ...]) -> int | None:
    """Which box of [  ]/[  ]/[    ] is the month: "m" begins that word across Europe."""
    between = [text.text for field in fields[1:] for text in field.first.sight["before"].texts]
    if between not in (["/", "/"], [".", "."]):
        return None
    names = [field.first.name_text for field in fields]
    shared = len(common_start(names))
    months = [i for i, name in enumerate(names) if name[shared:].startswith("m")]
    return months[0] if len(months) == 1 else None


def _units(fields: tuple[Reading, ...]) -> list[Unit | None]:
    units = [_unit(field) for field in fields]
    if units == [None] * 3 and (month := _slashed_month(fields)) is not None:
        units[month] = "month"
    # A small box beside a month is the piece that the date still lacks.
    for i, field in enumerate(fields):
        small = field.kind == "text" and field.first.ems < 6.8
        if units[i] is None and small and "month" in units and len(fields) == 3:
            is_widest = all(field.box.width > it.box.width for it in fields if it is not field)
            is_year = field.first.length == 4 or _YEAR.fullmatch(field.first.value) or is_widest
            units[i] = "year" if is_year or "day" in units else "day"
    return units


def names_a_unit(caption: str) -> bool:
    return any(known.fullmatch(caption) for known in _UNIT_WORDS.values())


def _is_date(*fields: Reading) -> bool:
    if any(field.first.toggles for field in fields):
        return False
    own = [f.caption_text for f in fields[1:] if f.firmly_named and not names_a_unit(f.caption)]
    # A heading that is centred over a whole date seems to name its middle part.
    if any(text and (len(fields) < 3 or text.order > fields[0].first.order) for text in own):
        return False
    units = _units(fields)
    if len(set(units)) < len(units) or set(units) not in _SHAPES:
        return False
    # A dash or a word between two dates belongs to their range.
    between = [text for field in fields[1:] for text in field.first.sight["before"].texts]
    return all(is_mark(t.text) or not forms.HIGH.fullmatch(t.text) for t in between)


def _date(*fields: Reading) -> Reading:
    parts = tuple(
        ValuePart(control_id=field.first.id, unit=unit, options=field.options)
        for field, unit in zip(fields, _units(fields), strict=True)
    )
    widgets = tuple(field.first for field in fields)
    over = (f for f in fields[1:] if f.caption_text and f.caption_text.order < widgets[0].order)
    named = fields[0].named_as(next((f for f in over if not names_a_unit(f.caption)), fields[0]))
    return named.but(kind="date", widgets=widgets, options=(), parts=parts, cost=-len(fields))


def _in_parts(count: int) -> Production:
    links = [then(i, i + 1) for i in range(count - 1)]
    return Production(
        "Whole", "Field " * count, *links, where=_is_date, build=_date, name="date in parts"
    )


RULES: list[Rule] = stage(
    "Whole", "Field", "a date takes all its parts", _in_parts(2), _in_parts(3), _in_parts(4)
)
