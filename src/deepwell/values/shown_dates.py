"""Finds the dates in a text that a page shows: a cell, a notice, or the box of a date picker."""

import re
from contextlib import suppress
from datetime import date

from deepwell import clock
from deepwell.language.matching import words_of
from deepwell.language.regex import regex
from deepwell.values import months
from deepwell.values.dates import TIME, YEAR_FIRST, YEAR_LAST, numeric_date
from deepwell.values.figures import plain_figures

_ORDERS = ("DMY", "MDY")

_DAY = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|º)?"
_MONTH = r"(?<![^\W\d])(?P<month>[^\W\d]{3,})"
_YEAR = r"(?<!\d)(?P<year>\d{4})(?!\d)"
_GAP = r"[-\s.,/]*(?:(?:de|of) )?"
NAMED_DATES = [
    regex(_GAP.join(parts))
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY))
]
_SHORT_YEAR = r"'?(?P<year>\d\d)(?!\d)"
SHORT_NAMED_DATES = [
    regex(_GAP.join((_DAY, _MONTH, _SHORT_YEAR))),
    # `May 5-24` is a range of days.
    regex(rf"{_MONTH}(?:\.? (?=\w+(?:,| '))|[-/]){_DAY}{_GAP}{_SHORT_YEAR}"),
]
SHORT_NUMERIC = regex(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def dates_in(text: str) -> list[dict[str, date]]:
    """Return each date with a full year, as the day that it is in each order that can read it."""
    return _take_dates(text)[0]


def is_only_date(text: str) -> bool:
    """Return whether a text is a date, with at most one other word such as "on" or a weekday."""
    found, rest = _take_dates(text)
    return len(found) == 1 and len(words_of(rest)) <= 1


def day_in(text: str, order: str) -> date | None:
    """Return the text's first date. `order` says whether its day or its month comes first."""
    found = dates_in(text)
    return found[0].get(order) if found else None


def shows_day(text: str, day: date) -> bool:
    """Return whether the text has this day as one date, in whatever format."""
    found, rest = _take_dates(text)
    if any(day in readings.values() for readings in found):
        return True
    if day.isoformat().replace("-", "") in rest:
        return True
    if short_dates := SHORT_NUMERIC.findall(rest):
        return any(_is_short_form(numbers, day) for numbers in short_dates)
    return _shows_in_part(rest, text, day)


def _take_dates(text: str) -> tuple[list[dict[str, date]], str]:
    """Return the dates in the order of the text, and the text that is left without them."""
    rest = TIME.sub(" ", plain_figures(text))
    found = []
    while next_date := _first_date(rest):
        match, readings = next_date
        found.append(readings)
        rest = f"{rest[: match.start()]} ~ {rest[match.end() :]}"
    return found, rest


def _first_date(text: str) -> tuple[re.Match[str], dict[str, date]] | None:
    numeric = [*YEAR_FIRST.finditer(text), *filter(_has_one_separator, YEAR_LAST.finditer(text))]
    found = [(match, _numeric_readings(match)) for match in numeric]
    for pattern in NAMED_DATES:
        for match in pattern.finditer(text):
            if month := months.month_in(match["month"]):
                found.append((match, _named_readings(match, month)))
    return min(found, key=lambda pair: pair[0].start(), default=None)


def _has_one_separator(match: re.Match[str]) -> bool:
    """Return False for what is only the end of a range, as `2 - 30, 1975` is after `Jun`."""
    return len({gap.strip() for gap in re.findall(r"\D+(?=\d)", match[0])}) == 1


def _numeric_readings(match: re.Match[str]) -> dict[str, date]:
    readings = {}
    for order in _ORDERS:
        with suppress(ValueError):
            readings[order] = numeric_date(match, order)
    return readings


def _named_readings(match: re.Match[str], month: int) -> dict[str, date]:
    try:
        return dict.fromkeys(_ORDERS, date(int(match["year"]), month, int(match["day"])))
    except ValueError:
        return {}


def _is_short_form(numbers: tuple[str, ...], day: date) -> bool:
    parts = {"D": day.day, "M": day.month, "Y": day.year % 100}
    orders = (*_ORDERS, "YMD")
    return any(list(map(int, numbers)) == [parts[letter] for letter in name] for name in orders)


def _shows_in_part(rest: str, text: str, day: date) -> bool:
    """Return whether `rest` has the day in short, as `Mar 4` is in `Mar 4 - Apr 9, 2020`."""
    numbers = [int(number) for number in re.findall(r"\d+", rest)]
    if day.day not in numbers or day.month not in (_months_in(rest) or _months_in(text)):
        return False
    if years := re.findall(r"(?<!\d)\d{4}(?!\d)", text):
        return str(day.year) in years
    numbers.remove(day.day)
    return day.year % 100 in numbers or day.year == clock.today().year


def _months_in(text: str) -> set[int]:
    return {month for word in words_of(text) if (month := months.month_in(word))}
