"""Reads a day that is given by its distance from today, such as `-30d`."""

import calendar
import re
from datetime import date, timedelta

from deepwell.language.regex import regex

_RELATIVE = regex(
    r"today|(?P<count>[-+]\d{1,5}) ?(?P<unit>d(?:ays?)?|w(?:eeks?)?|m(?:onths?)?|y(?:ears?)?)",
    re.I | re.A,
)
_MONTHS = 12


def is_relative(text: str) -> bool:
    """Return True for `today`, and for a signed count of days, weeks, months or years."""
    return bool(_RELATIVE.fullmatch(text))


def relative_day(text: str, today: date) -> date:
    """Return the day that a relative date means. Raise `ValueError` if the calendar lacks it."""
    match = _RELATIVE.fullmatch(text)
    assert match
    if not match["count"]:
        return today
    count, unit = int(match["count"]), match["unit"][0].lower()
    try:
        if unit in "dw":
            return today + (timedelta(days=count) if unit == "d" else timedelta(weeks=count))
        return _months_later(today, count if unit == "m" else count * _MONTHS)
    except (ValueError, OverflowError):
        raise ValueError("is too far from today. Leave that end of the range open.") from None


def _months_later(day: date, months: int) -> date:
    """Return the same day of another month, or the last day of that month if it is shorter."""
    year, month = divmod(day.year * _MONTHS + day.month - 1 + months, _MONTHS)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
