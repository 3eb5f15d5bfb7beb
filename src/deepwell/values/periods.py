"""Reads a day, a month or a year as a person types it in a query."""

import calendar
import re
from datetime import date
from typing import NamedTuple

from deepwell import clock
from deepwell.language.regex import regex
from deepwell.values.numbers import plain_number
from deepwell.values.relative_dates import is_relative, relative_day

_YEAR_FIRST = regex(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_YEAR_LAST = regex(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_WITH_TIME = regex(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d.*")
_YEAR = regex(r"[12]\d{3}")
_MONTHS = 12


class Period(NamedTuple):
    """The first and the last day of a year, a month or a day."""

    first: date
    last: date


def looks_like_date(text: str) -> bool:
    """Return True for a date in figures. A number such as 2020 or 1000.5 is none."""
    has_shape = _YEAR_LAST.fullmatch(text) or _YEAR_FIRST.fullmatch(text)
    return bool(has_shape) and plain_number(text) is None


def looks_like_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def period_of(year: int, month: int | None = None, day: int | None = None) -> Period:
    if month is None:
        return Period(date(year, 1, 1), date(year, _MONTHS, 31))
    if day is None:
        first = date(year, month, 1)
        return Period(first, first.replace(day=calendar.monthrange(year, month)[1]))
    return Period(date(year, month, day), date(year, month, day))


def read_period(text: str) -> Period:
    """Return the days that the text covers, or raise ValueError with the reason and advice."""
    if is_relative(text):
        day = relative_day(text, clock.today())
        return Period(day, day)
    if match := _YEAR_FIRST.fullmatch(text):
        return _checked_period(*(int(number) for number in match.groups() if number))
    if match := _YEAR_LAST.fullmatch(text):
        return _day_with_year_last(int(match[1]), int(match[3]), int(match[4]))
    if match := _WITH_TIME.fullmatch(text):
        raise ValueError(f"has a time of day, and a form is asked by whole days. Write {match[1]}.")
    return _period_in_words(text)


def _checked_period(*numbers: int) -> Period:
    try:
        return period_of(*numbers)
    except ValueError:
        raise ValueError("is not a day of the calendar. Write 2024-12-31.") from None


def _day_with_year_last(first: int, second: int, year: int) -> Period:
    period = _checked_period(year, min(first, second), max(first, second))
    if first != second and max(first, second) <= _MONTHS:
        day_first, month_first = date(year, second, first), date(year, first, second)
        raise ValueError(f"is ambiguous: write {day_first} or {month_first}.")
    return period


def _period_in_words(text: str) -> Period:
    # With no month name or no full year, any reading of the numbers would be a guess.
    if re.search(r"[^\W\d]{3}", text) and re.search(r"\d{4}", text):
        import dateparser

        first, last = (
            dateparser.parse(
                text, settings={"REQUIRE_PARTS": ["month", "year"], "PREFER_DAY_OF_MONTH": end}
            )
            for end in ("first", "last")
        )
        if first and last:
            return Period(first.date(), last.date())
    raise ValueError(
        "is not a clear date. Write it as 2024-12-31 or -30d, or use == in place of = to send it "
        "as typed."
    )
