"""The ways in which a page may write one value of an object, such as `1,000.00` or `date Mon`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Any
from urllib.parse import quote

from deepwell.clock import zone
from deepwell.language.regex import regex
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import parse
from deepwell.sites.routes.api.pointers import as_text

LABEL, LIST = "label", "list"
"""A code's text from a table, and a list as it is."""
WITHOUT = "without "
"""Starts the format for a text with marks, such as `without [[ ]]` for `[[oak]] works`."""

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
_LEAST_SECONDS, _MOST_SECONDS = 10**8, 10**10
_UNITS = {"s": 1, "ms": 1000}
_PADDED = {f"{width} digits": width for width in range(2, 13)}


def is_blank(value: Any) -> bool:
    """Return whether a page may well write something else in a value's place."""
    return value is not False and not value


def formats_for(value: Any) -> Iterator[str]:
    """Yield the formats that could apply to a value, the plainest first."""
    if isinstance(value, list):
        yield from (LIST, *(f"join {sign!r}" for sign in _JOINS))
        return
    yield from _TEXTS if isinstance(value, str) else [""]
    if as_decimal(value) is not None:
        yield from dict.fromkeys(_NOTATIONS)
        yield from _PADDED
    units = [""] if is_iso_date(value) else []
    if type(value) in (int, float) and abs(value) >= _LEAST_SECONDS:
        units = [f"-{unit}" for unit in _UNITS]
    for clock in (kind + unit for unit in units for kind in ("date", "local")):
        yield from (f"{clock} {part}" for part in _DATE_PARTS)


def written(value: Any, format_: str) -> str | None:
    """Return a value in a format, or None if the format does not apply to it."""
    if isinstance(value, list) and format_.startswith("join "):
        return collapse_whitespace(format_[6:-1].join(map(as_text, value)))
    if isinstance(value, dict | list) or value is None:
        return None
    if format_ in _TEXTS:
        return collapse_whitespace(_TEXTS[format_](as_text(value)))
    if format_.startswith(WITHOUT):
        marks = "|".join(map(re.escape, format_.split()[1:]))
        return written(re.sub(marks, "", as_text(value)), "html")
    if format_ in _PADDED:
        return as_text(value).rjust(_PADDED[format_], "0")
    if (part := format_.partition(" ")[2]) in _DATE_PARTS:
        moment = _moment(value, format_)
        return str(_DATE_PARTS[part](moment)) if moment else None
    number, notation = as_decimal(value), _NOTATION.fullmatch(format_)
    return None if number is None or not notation else _in_notation(number, *notation.groups())


def as_decimal(value: Any) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text := as_text(value)) else None


def _in_notation(number: Decimal, scale: str, group: str, mark: str, places: str) -> str | None:
    with suppress(InvalidOperation):
        unit = Decimal(1).scaleb(-len(places))
        rounded = number.scaleb(_SCALES[scale]).quantize(unit, ROUND_HALF_UP)
        whole, _, fraction = f"{rounded:,f}".partition(".")
        fraction = fraction.rstrip("0") if "#" in places else fraction
        return whole.replace(",", group) + mark * bool(fraction) + fraction
    return None


def decimal_places(format_: str) -> int | None:
    """Return how many decimal places of a value a notation shows, or None for another format."""
    notation = _NOTATION.fullmatch(format_)
    return len(notation[4]) + _SCALES[notation[1]] if notation else None


def is_iso_date(value: Any) -> bool:
    return isinstance(value, str) and bool(_ISO_DATE.fullmatch(value))


def is_date_format(format_: str) -> bool:
    return format_.partition(" ")[2] in _DATE_PARTS


def epoch_unit(value: Any, format_: str) -> int | None:
    """Return how many of a time stamp's units make a second, or None if a value is no time stamp.

    If the format does not say, that is guessed from the value's size.
    """
    if type(value) not in (int, float):
        return None
    if is_date_format(format_):
        return _UNITS.get(format_.partition(" ")[0].partition("-")[2])
    return next((n for n in _UNITS.values() if _LEAST_SECONDS <= value / n < _MOST_SECONDS), None)


def _moment(value: Any, format_: str) -> datetime | None:
    is_local = format_.startswith("local")
    with suppress(OverflowError, OSError, ValueError):
        if is_iso_date(value):
            moment = datetime.fromisoformat(value)
            # JavaScript reads a date with no time as UTC, and a time with no zone as local.
            is_utc = is_local and moment.tzinfo is None and ":" not in value
            moment = moment.replace(tzinfo=UTC) if is_utc else moment
        elif unit := epoch_unit(value, format_):
            moment = datetime.fromtimestamp(value / unit, UTC)
        else:
            return None
        if not is_local:
            return moment
        return moment.astimezone(zone()) if moment.tzinfo else moment.astimezone()
    return None
