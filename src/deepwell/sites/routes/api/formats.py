"""The ways in which a page may write one value of an object, such as `1,000.00` or `date Mon`."""

import calendar
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Any
from urllib.parse import quote

from deepwell.digests import digest
from deepwell.language.regex import regex
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import parse
from deepwell.sites.routes.api.pointers import as_text

LABEL, LIST, SAME = "label", "list", "same"
"""A code's text from a table; a list as it is; and a value that has not been seen to vary."""

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_TEXTS: dict[str, Callable[[str], str]] = {
    "": str,
    "html": lambda text: text_of(parse(text)) if re.search("[<&]", text) else text,
    "lower": str.lower,
    "upper": str.upper,
    "capital": lambda text: text[:1].upper() + text[1:],
    "sentence": lambda text: text.replace("_", " ").capitalize(),
    "url": lambda text: quote(text, safe="!*'()"),
    "slug": lambda text: re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-"),
}
_DATE_PARTS: dict[str, Callable[[datetime], object]] = {
    "Month": lambda at: _MONTHS[at.month - 1],
    "Mon": lambda at: _MONTHS[at.month - 1][:3],
    "Mon or Sept": lambda at: _MONTHS[at.month - 1][: 3 + (at.month == 9)],
    "Weekday": lambda at: _WEEKDAYS[at.weekday()],
    "Day": lambda at: _WEEKDAYS[at.weekday()][:3],
    "yyyy": lambda at: at.year,
    "mm": lambda at: f"{at.month:02}",
    "dd": lambda at: f"{at.day:02}",
    "yy": lambda at: f"{at.year % 100:02}",
    "m": lambda at: at.month,
    "d": lambda at: at.day,
    "HH:MM": lambda at: f"{at.hour:02}:{at.minute:02}",
    "h:MM": lambda at: f"{(at.hour - 1) % 12 + 1}:{at.minute:02}",
    "hh:MM": lambda at: f"{(at.hour - 1) % 12 + 1:02}:{at.minute:02}",
    "SS": lambda at: f"{at.second:02}",
    "AM": lambda at: ("AM", "PM")[at.hour >= 12],
    "am": lambda at: ("am", "pm")[at.hour >= 12],
}
_NOTATIONS = [
    f"{scale}1{group}000{mark * bool(places)}{places}"
    for scale in ("", "cents ", "percent ")
    for group, mark in ((",", "."), ("", "."), (".", ","), (" ", ","), ("", ","), ("'", "."))
    for places in ("###", "", "00", "0")
]
_NOTATION = regex(r"(cents |percent |)1(\D?)000(\D?)(#*|0*)")
_SCALES = {"": 0, "cents ": -2, "percent ": 2}
_JOINS = (", ", " ", "; ", " | ", " / ", ",", " · ")
_NUMBER = regex(r"-?\d{1,15}(\.\d+)?")
_ISO_DATE = regex(r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?")
# From 1973 on. Smaller numbers are seldom dates.
_LEAST_SECONDS, _LEAST_MILLISECONDS = 10**8, 10**11


def is_blank(value: Any) -> bool:
    """Return whether a page may well write something else in a value's place."""
    return value is not False and not value


def formats_for(value: Any) -> Iterator[str]:
    """Yield the formats that could apply to a value, the plainest first."""
    if isinstance(value, list):
        yield from (LIST, *(f"join {sign!r}" for sign in _JOINS))
        return
    yield from _TEXTS if isinstance(value, str) else [""]
    if _decimal(value) is not None:
        yield from dict.fromkeys(_NOTATIONS)
    if _moment(value):
        yield from (f"{zone} {part}" for zone in ("date", "local") for part in _DATE_PARTS)


def written(value: Any, format_: str) -> str | None:
    """Return a value in a format, or None if the format does not apply to it."""
    if isinstance(value, list) and format_.startswith("join "):
        return collapse_whitespace(format_[6:-1].join(map(as_text, value)))
    if isinstance(value, dict | list) or value is None:
        return None
    if format_ in _TEXTS:
        return collapse_whitespace(_TEXTS[format_](as_text(value)))
    zone, _, part = format_.partition(" ")
    if part in _DATE_PARTS:
        moment = _moment(value, is_local=zone == "local")
        return str(_DATE_PARTS[part](moment)) if moment else None
    number, notation = _decimal(value), _NOTATION.fullmatch(format_)
    return None if number is None or not notation else _in_notation(number, *notation.groups())


def _decimal(value: Any) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text := as_text(value)) else None


def _in_notation(number: Decimal, scale: str, group: str, mark: str, places: str) -> str | None:
    with suppress(InvalidOperation):
        unit = Decimal(1).scaleb(-len(places))
        rounded = number.scaleb(_SCALES[scale]).quantize(unit, ROUND_HALF_UP)
        whole, _, fraction = f"{rounded:,f}".partition(".")
        fraction = fraction.rstrip("0") if "#" in places else fraction
        return whole.replace(",", group) + mark * bool(fraction) + fraction
    return None


def _moment(value: Any, *, is_local: bool = False) -> datetime | None:
    with suppress(OverflowError, OSError, ValueError):
        if isinstance(value, str) and _ISO_DATE.fullmatch(value):
            moment = datetime.fromisoformat(value)
            # JavaScript reads a date with no time as UTC, and a time with no zone as local.
            is_utc = is_local and moment.tzinfo is None and ":" not in value
            moment = moment.replace(tzinfo=UTC) if is_utc else moment
        elif type(value) in (int, float) and abs(value) >= _LEAST_SECONDS:
            seconds = value / 1000 if abs(value) >= _LEAST_MILLISECONDS else value
            moment = datetime.fromtimestamp(seconds, UTC)
        else:
            return None
        return moment.astimezone() if is_local else moment
    return None


def kinds_of(value: Any, format_: str) -> set[str]:
    """Return what about a value could make a page write it otherwise than it wrote others."""
    if format_ == SAME:
        return {f"value {digest(value)}"}
    if format_ == LABEL or isinstance(value, bool):
        return {json.dumps(value)}
    if is_blank(value):
        return {json.dumps(value)}
    if format_.partition(" ")[2] in _DATE_PARTS and (moment := _moment(value)):
        named = [f"month {moment.month}"] * ("Mon" in format_)
        digits = f"day of {len(str(moment.day))}", f"month of {len(str(moment.month))}"
        return {*named, *digits, *[f"hour {moment.hour // 12}"] * (":" in format_)}
    number = _decimal(value)
    if number is not None and (format_ not in _TEXTS or not isinstance(value, str)):
        return _number_kinds(number, format_)
    if isinstance(value, list):
        return {"several" if value[1:] else "one"}
    has_markup = isinstance(value, str) and written(value, "html") != written(value, "")
    return {"markup" if has_markup else "text"}


def _number_kinds(number: Decimal, format_: str) -> set[str]:
    fraction = as_text(float(number)).partition(".")[2]
    notation = _NOTATION.fullmatch(format_)
    # Scripts differ in how they round a half.
    is_tie = notation and len(fraction) == len(notation[4]) + 1 > 1 and fraction[-1] == "5"
    kinds = {
        "number": True,
        "negative": number < 0,
        "large": abs(number) >= 1000,
        "fraction": bool(fraction),
        f"half {digest(number)}": bool(is_tie),
    }
    return {kind for kind, applies in kinds.items() if applies}


def samples_like(value: Any, format_: str) -> list[Any]:
    """Return made-up values of each kind that may stand in a value's place."""
    if isinstance(value, bool):
        return [not value]
    if format_ == SAME:
        return [value + 1 if isinstance(value, int | float) else f"{value or ''}x"]
    if format_ == LABEL:
        return [None]
    if format_.partition(" ")[2] in _DATE_PARTS:
        days = [
            datetime(2021, month, 2 * month, 2 * month - 1, tzinfo=UTC) for month in range(1, 13)
        ]
        if isinstance(value, str):
            return [None, *(f"{day:%Y-%m-%d}{value[10:]}" for day in days)]
        unit = 1000 if abs(value) >= _LEAST_MILLISECONDS else 1
        return [None, *(calendar.timegm(day.timetuple()) * unit for day in days)]
    if isinstance(value, list):
        return [[], value[:1], value[:1] * 2]
    if isinstance(value, str) and format_ in _TEXTS:
        return [None, "", f"{value} &amp; <b>co</b>"]
    numbers = [7, 1_234_567, -7, 12.3]
    return [None, 0, *(map(str, numbers) if isinstance(value, str) else numbers)]
