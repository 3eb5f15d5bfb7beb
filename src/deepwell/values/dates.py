"""Reads dates. Every number in the text must be a day, a month, a full year or part of a time."""

import re
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from functools import lru_cache

from deepwell import clock
from deepwell.language.amounts import QUALIFIERS
from deepwell.language.regex import regex
from deepwell.values.figures import plain_figures

_ISO = regex(r"\d{8}(?:T.+)?|\d{4}-\d\d-\d\d(?:T.+| \d\d:\d\d:.+)?")
YEAR_LAST = regex(r"(?<![\d:])(\d\d?)(?: ?[-./\\,] ?| )(\d\d?)(?: ?[-./\\,] ?| )(\d{4})(?!\d)\.?")
YEAR_FIRST = regex(
    r"(?<!\d)(\d{4})(?: ?[-./年년] ?| )(\d\d?)(?: ?[-./月월] ?| )(\d\d?)(?![\d:])[.日일]?"
)
# `-12:00` straight after the minutes is more likely the end of a range than an offset.
TIME = regex(
    r"(?<!\d)\d\d?(?:[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?| ?[ap]\.?m\b\.?)"
    r"(?: ?(?:(?:UTC|GMT) ?[-+]\d\d?(?::?\d\d)?|\+\d\d:?\d\d)| -(?:0\d|1[0-2])[03]0)?",
    re.IGNORECASE,
)
_CLOCK = regex(
    r"(?:(?<=\d)T|(?<![\d:]))(?P<hour>\d\d?)(?=[:h]\d| ?(?i:[ap]\.?m\b))"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.(?P<fraction>\d{1,6})0*)?)?)?"
    r"(?: ?(?P<half>(?i:[ap]))\.?(?i:m)\b\.?)?"
    # As in `TIME`, a minus straight after the minutes is more likely a range than an offset.
    r"(?P<zone> ?(?:UTC|GMT) ?[-+]\d\d?(?::?\d\d)?| ?\+\d\d:?\d\d| -(?:0\d|1[0-2])[03]0"
    r"|(?<=:\d\d:\d\d)-\d\d:?[03]0$|(?<=\.\d{3})-\d\d:?[03]0$| ?(?:Z|UTC|[A-Z]{2,3}[TZ])\b)?"
)
_AMBIGUOUS_ZONE = regex(r"\b(?:IST|CST|AST)\b")
_BUDDHIST_YEARS = range(2400, 2700)
_MONTHS = 12
_HALF_DAY = 12
_MOST_YEARS_AHEAD = 10
_FIRST_SHORT_YEAR = 1970
_NOT_A_DATE = "is not a date with a day, a month and a year of four digits"


def date_order(text: str) -> str | None:
    """Return DMY or MDY if a date settles it: `31/01/2024` does and `01/02/2024` does not."""
    if not (match := YEAR_LAST.search(plain_figures(text))):
        return None
    return "DMY" if int(match[1]) > _MONTHS else "MDY" if int(match[2]) > _MONTHS else None


def read_date(text: str, order: str | None) -> str:
    """Return the date, and any time, in ISO 8601, or raise ValueError with the reason."""
    text = plain_figures(text)
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return iso_text(datetime.fromisoformat(text))
    if zone := _AMBIGUOUS_ZONE.search(text):
        raise ValueError(f"is ambiguous: {zone[0]} names several time zones")
    if numeric := YEAR_FIRST.search(text) or YEAR_LAST.search(text):
        day = numeric_date(numeric, order)
        if numeric[0] == text:
            return iso_text(datetime.combine(day, time()))
        text = f"{text[: numeric.start()]} {day} {text[numeric.end() :]}".strip()
    untimed = TIME.sub(" ", text, count=1)
    numbers = sorted(re.findall(r"\d+", untimed), key=len)
    if len(numbers) != (3 if numeric else 2) or len(numbers[-1]) != 4 or _is_qualified(untimed):
        raise ValueError(_NOT_A_DATE)
    moment = _parse(text, is_year_first=bool(numeric))
    # The parser takes a number that it cannot place for another part of the date.
    parts = moment and [moment.year, *[moment.month] * bool(numeric), moment.day]
    if not moment or parts != [int(numbers[-1]), *map(int, numbers[:-1])]:
        raise ValueError(_NOT_A_DATE)
    return iso_text(moment)


def split_time(text: str) -> tuple[str, time | None]:
    """Return the text without its time of day, and that time. Raise ValueError if it is unclear."""
    if not (match := _CLOCK.search(text)):
        return text, None
    hour = int(match["hour"])
    if match["half"] and hour <= _HALF_DAY:
        hour = hour % _HALF_DAY + (_HALF_DAY if match["half"] in "pP" else 0)
    clock = time(
        hour,
        int(match["minute"] or 0),
        int(match["second"] or 0),
        int((match["fraction"] or "").ljust(6, "0")),
        _zone(match["zone"].strip()) if match["zone"] else None,
    )
    return f"{text[: match.start()]} {text[match.end() :]}", clock


@lru_cache
def _zone(name: str) -> tzinfo:
    import dateparser

    moment = dateparser.parse(f"2000-01-01 12:00:00 {name}", languages=["en"])
    if not moment or not moment.tzinfo or _AMBIGUOUS_ZONE.search(name):
        raise ValueError(f"is ambiguous: {name} names no one time zone")
    zone: tzinfo = moment.tzinfo
    return zone


def full_year(digits: str) -> int:
    """Return the year of four digits or of two. Raise ValueError if its century is unclear."""
    if len(digits) > 2:
        return int(digits)
    if (year := 2000 + int(digits)) <= clock.today().year + _MOST_YEARS_AHEAD:
        return year
    if (year := 1900 + int(digits)) >= _FIRST_SHORT_YEAR:
        return year
    raise ValueError("has a year whose century is unclear")


def _is_qualified(text: str) -> bool:
    # These are a German "on", and August in Romance languages.
    return QUALIFIERS.search(re.sub(r"(?i)\b(?:am|ago)\b", "", text)) or "~" in text


def numeric_date(match: re.Match[str], order: str | None) -> date:
    """Return the day of a match of `YEAR_FIRST` or `YEAR_LAST`, or raise ValueError."""
    first, second, third = map(int, match.groups())
    if match.re.pattern == YEAR_FIRST.pattern:
        parts = first, second, third
    elif (order := order or date_order(match[0])) or first == second:
        parts = (third, first, second) if order == "MDY" else (third, second, first)
    else:
        raise ValueError('is ambiguous: give the field a "date_order" of "DMY" or "MDY"')
    try:
        return date(*parts)
    except ValueError:
        raise ValueError(f"is not a date{f' in the order {order}' if order else ''}") from None


def _parse(text: str, *, is_year_first: bool) -> datetime | None:
    import dateparser

    # With no "relative-time" parser, "2 days ago" cannot give another answer tomorrow.
    settings: dict[str, object] = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    if is_year_first:
        settings["DATE_ORDER"] = "YMD"
    moment: datetime | None = dateparser.parse(text, settings=settings)
    return moment


def iso_text(moment: datetime) -> str:
    """Return a moment in ISO 8601. Midnight with no zone is written as the day alone."""
    if moment.year in _BUDDHIST_YEARS:
        raise ValueError("has a year that seems to be of the Buddhist era")
    plain = moment.time() == time() and moment.tzinfo is None
    return moment.date().isoformat() if plain else moment.isoformat()
