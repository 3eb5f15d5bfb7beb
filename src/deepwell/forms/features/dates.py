"""Features of a date in parts: which unit each control holds, and whether they make one date."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from deepwell.forms.features.texts import has_letters, share
from deepwell.forms.model import DateUnit
from deepwell.forms.tokens import ControlToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import WordList, words_of
from deepwell.language.value_types import has_digit
from deepwell.scoring import Features
from deepwell.shares import HALF, MAJORITY, NEARLY_ALL

_YEAR = re.compile(r"\b(1[5-9]|2[01])\d\d\b")
_YEAR_OPTION = re.compile(r"(1[5-9]|2[01])\d\d ?[年년г]?\.?")
_ORDINAL = re.compile(r"(\d\d?)(?:\.|st|nd|rd|th|[日月일월])?")
_WORD_THEN_YEAR = re.compile(r"[^\W\d].*\d\d")
_TIME = re.compile(r"\b\d\d?:\d\d")
_MAX_PART_EMS = 6.8
_MONTHS = 12
_HOURS = set(range(1, 24))
_MINUTES = [set(range(step, 60, step)) for step in (1, 5, 10, 15)]
_UNIT_WORDS: dict[DateUnit, WordList] = {"day": forms.DAY, "month": forms.MONTH, "year": forms.YEAR}
_COMPLETE_DATES = [
    {"day", "month", "year"},
    {"day", "month"},
    {"month", "year"},
    {"day", "month-year"},
    {"day", "month-year", "time"},
    {"day", "month", "year", "time"},
]


def is_date(*values: PartialCondition) -> bool:
    """Return whether the values are the parts of one date."""
    if any(value.first.is_checkable for value in values):
        return False
    units = units_of(values)
    # A time may be in two parts, the hour and the minute.
    if units[-2:] == ["time", "time"]:
        units.pop()
    if len(set(units)) < len(units) or set(units) not in _COMPLETE_DATES:
        return False
    # A word such as "to" between two dates belongs to their range.
    between = [text.text for value in values[1:] for text in value.first.before.texts]
    return not any(has_letters(text) and forms.HIGH.fullmatch(text) for text in between)


def date(*values: PartialCondition) -> Features:
    named = [it for it in values[1:] if it.has_confident_caption and not _mentions_unit(it.caption)]
    captions = [value.caption_token for value in named if value.caption_token]
    # A heading that is centred over a whole date seems to name its middle part.
    is_named = any(len(values) < 3 or text.order > values[0].first.order for text in captions)
    return {
        "date_parts": len(values),
        "date_part_has_caption": is_named,
        "date_part_is_guessed": sum(_unit(value) is None for value in values),
        "date_in_lines": not all(a.box.same_row(b.box) for a, b in pairwise(values)),
    }


def _mentions_unit(caption: str) -> bool:
    return len(words_of(caption)) < 3 and any(it.search(caption) for it in _UNIT_WORDS.values())


def names_a_unit(caption: str) -> bool:
    return any(words.fullmatch(caption) for words in _UNIT_WORDS.values())


def units_of(values: Sequence[PartialCondition]) -> list[DateUnit | None]:
    """Return the unit of a date that each value holds, or None where nothing shows it."""
    units = list(map(_unit, values))
    # A small text box beside a month holds the unit that the date still lacks.
    for i, value in enumerate(values):
        is_small = value.kind == "text" and value.first.width_ems < _MAX_PART_EMS
        if units[i] is None and is_small and "month" in units:
            is_year = value.first.max_length == 4 or _YEAR.fullmatch(value.first.value)
            is_widest = all(value.box.width > it.box.width for it in values if it is not value)
            if len(values) == 3:
                units[i] = "year" if is_year or is_widest or "day" in units else "day"
            elif is_year:
                units[i] = "year"
        elif units[i] is None and _may_be_month(value, values):
            units[i] = "month"
    lacking = [unit for unit in _UNIT_WORDS if unit not in units]
    # So does a list of the right length: months in an unknown language, or years of two digits.
    if len(values) == 3 and len(lacking) == 1 and None in units:
        unknown = values[units.index(None)]
        is_numeric = share(has_digit, unknown.labels) > MAJORITY
        if len(unknown.options) in (12, 13) if lacking == ["month"] else is_numeric:
            units[units.index(None)] = lacking[0]
    return units


def _may_be_month(value: PartialCondition, values: Sequence[PartialCondition]) -> bool:
    """Return whether one of a pair under one caption lists months in an unknown language."""
    is_pair = len(values) == 2 and not all(it.caption for it in values)
    return is_pair and _counts_twelve(value.first) and not forms.ATTRIBUTES.search(*value.names)


def _counts_twelve(select: ControlToken) -> bool:
    """Return whether its last options are single words that send 1 to 12."""
    last = select.options[-_MONTHS:]
    are_words = all(label.isalpha() for label, _, _ in last)
    sent = [value.lstrip("0") for _, value, _ in last]
    counts = sent == [str(month + 1) for month in range(_MONTHS)]
    return counts and are_words and len(select.options) <= _MONTHS + 1


@lru_cache(maxsize=256)
def _unit(value: PartialCondition) -> DateUnit | None:
    control = value.first
    if value.kind == "date":
        return None
    if control.type == "time":
        return "time"
    if control.options and (unit := _unit_of_options(control)):
        return unit
    suffixes = [it.text[0] for it in control.right.texts[:1] if it.text[0] in forms.DATE_SUFFIXES]
    for name in (*suffixes, *value.names[1:], value.caption):
        units = [unit for unit, words in _UNIT_WORDS.items() if words.search(name)]
        if len(units) == 1:
            return units[0]
    return None


def _unit_of_options(select: ControlToken) -> DateUnit | None:
    labels = [label for label, _, _ in select.options if label]
    numbers = {int(match[1]) for label in labels if (match := _ORDINAL.fullmatch(label))} - {0}
    if len(labels) > 5 and share(forms.MONTH_NAMES.search, labels) > NEARLY_ALL:
        return "month-year" if share(_WORD_THEN_YEAR.search, labels) > NEARLY_ALL else "month"
    if share(_YEAR_OPTION.fullmatch, labels) >= HALF:
        return "year"
    if share(_TIME.search, labels) > MAJORITY or numbers - {24} == _HOURS or numbers in _MINUTES:
        return "time"
    if numbers == set(range(1, 13)):
        return "month"
    return "day" if 28 <= len(numbers) == max(numbers, default=0) <= 31 else None
