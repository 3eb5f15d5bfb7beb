"""Makes up values for the members of objects, to see what a page draws for them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from deepwell import clock
from deepwell.language.regex import regex
from deepwell.sites.routes.api.formats import epoch_unit, is_blank, is_iso_date
from deepwell.sites.routes.api.kinds import PLAIN_TEXT, SHORT_TEXT, TYPE

VARIATIONS = 12
"""How many ways there are to vary a value. Dates have each month once."""
_NUMBERS = (3, 42, 365, 1234, 98765, 1234567, 9876543210, 71234, 8, 17, 506, 250000)
_MILLISECONDS_FAR_AHEAD = 4102444800123
_YEARS = (1970, 2090, 1969, 1999, 2008, 1985, 2071, 1972, 2015, 1968, 2055, 2001)
_HOURS = (0, 23, 12, 1, 22, 9, 4, 19, 11, 13, 2, 21)
_DAYS_FROM_TODAY = (-1, 2, -20, 20, -200, 200)
_FRACTIONS = (0.26, 0.7, 0.04, 0.99)
_DECIMALS = ((12.3, 1234.56), (0.123456789, 4321.987654321), (0.126, 4321.987))
_HUGE = (123456789012345, 987654321098765)
_YEAR = regex(r"(?<!\d)(19|20)\d\d(?=(\d{4})?(?!\d))")
_SHORT_YEAR = regex(r"(?<=\d[./-]\d\d[./-])\d\d$")
_TIME_STAMP = regex(r"(?<![\w.])\d{9,13}(?!\w)")
_LONG_TEXTS = (4095, 255, 63)


def _moment(turn: int) -> datetime:
    """Return a moment long ago or far ahead, or for a turn past `VARIATIONS` one near today."""
    if turn >= VARIATIONS:
        days = _DAYS_FROM_TODAY[turn % len(_DAYS_FROM_TODAY)]
        now = clock.now().astimezone(UTC).replace(microsecond=0)
        return now + timedelta(days=days, minutes=turn)
    day = (2, 28, 9, 13)[turn % 4]
    return datetime(_YEARS[turn], turn + 1, day, _HOURS[turn], 5 * turn + 2, turn, tzinfo=UTC)


def turns_for(values: Sequence[Any]) -> int:
    """Return in how many ways to vary objects with these values. Dates take more."""
    return VARIATIONS + len(_DAYS_FROM_TODAY) if any(map(is_dated, values)) else VARIATIONS


def is_dated(value: Any) -> bool:
    """Return whether a value may be a date, which a page may compare with today."""
    if isinstance(value, str):
        is_day = len(re.findall(r"\d+", value)) > 1 or value.isdecimal() or " " in value
        has_year = is_day and len(value) <= SHORT_TEXT and _YEAR.search(value)
        return bool(has_year or _SHORT_YEAR.search(value) or _TIME_STAMP.search(value))
    return epoch_unit(value, "") is not None


def varied(value: Any, turn: int, format_: str = "", longest: int = 0) -> Any:
    """Return another value of the same kind. Each turn gives another extreme.

    `longest` is the length of the longest text that the member was seen with.
    """
    if isinstance(value, bool) or is_blank(value):
        return value
    if isinstance(value, dict):
        return {key: varied(inner, turn) for key, inner in value.items()}
    if isinstance(value, list):
        items = value * 4 if value[1:] and len(value) < 4 and turn % 2 else value
        return [varied(item, (turn + at) % VARIATIONS) for at, item in enumerate(items)]
    if isinstance(value, str):
        return _varied_text(value, turn, longest)
    if unit := epoch_unit(value, format_):
        return int(_moment(turn).timestamp()) * unit
    if format_ == TYPE and turn == VARIATIONS - 1:
        return _MILLISECONDS_FAR_AHEAD  # A small number may be a time stamp all the same.
    number: float = _NUMBERS[turn % VARIATIONS] + turn // VARIATIONS
    if value != int(value):
        number = round(number % 10**7 + _FRACTIONS[turn % len(_FRACTIONS)], 2)
    return number if value > 0 else -number


def _varied_text(text: str, turn: int, longest: int) -> str:
    moment = _moment(turn)
    if is_iso_date(text):
        rest = re.sub(r"\d\d:\d\d", f"{moment:%H:%M}", text[10:], count=1)
        return f"{moment:%Y-%m-%d}{rest}"
    if is_dated(text) and (turn % 3 != 2 or turn >= VARIATIONS):
        return _with_moment(text, moment)
    if number := re.fullmatch(r"-?\d+(\.\d+)?", text):
        return f"{_NUMBERS[turn % VARIATIONS] + turn // VARIATIONS}{number[1] or ''}"
    ending = f"Qz{turn}" if PLAIN_TEXT.fullmatch(text) else f" qZ'é {turn}"
    if turn % 4 == 1:
        length = max(2 ** longest.bit_length() - 1, SHORT_TEXT)
        return (text + ending).ljust(length, "w")
    if turn % 4 == 2 and "/" not in text:
        return f"{'qQ'[turn // 4 % 2]}{turn}"
    return text + ending


def _with_moment(text: str, moment: datetime) -> str:
    """Return a text with the year or the time stamp of another moment."""
    seconds = int(moment.timestamp())
    text = _YEAR.sub(str(moment.year), _SHORT_YEAR.sub(f"{moment:%y}", text))
    return _TIME_STAMP.sub(lambda m: str(seconds * (epoch_unit(int(m[0]), "") or 1)), text)


def other_kinds(value: Any) -> list[tuple[Any, Any]]:
    """Return two samples of each kind that may stand in a value's place. Blank ones are last."""
    if isinstance(value, bool):
        return [(not value, not value), (None, None)]
    if value is None:
        moments = [f"{_moment(turn):%Y-%m-%dT%H:%M:%SZ}" for turn in (0, 1)]
        return [("Qz x", "Kw"), (_NUMBERS[0], _MILLISECONDS_FAR_AHEAD), (moments[0], moments[1])]
    if isinstance(value, dict):
        return [(None, None)]
    if isinstance(value, list):
        one, several = value[:1] or ["Qz"], [*value[:1], *varied(value[:1], 0)] or ["Qz", "Kw"]
        return [(one, one), (several, several), ([], []), (None, None)]
    if not isinstance(value, str):
        return [
            (min(_NUMBERS), max(_NUMBERS)),
            *_DECIMALS,
            (-7, -1234),
            _HUGE,
            (0, 0),
            (None, None),
        ]
    blanks = [("", ""), (None, None)]
    if is_iso_date(value):
        return blanks
    signs = (f"{value} & 'é'", f"Qz/{value} (2), #1")
    markup = (f"{value} &amp; <b>co</b>", f"<i>{value}</i>")
    longer = [(value.ljust(n, "w"), f"{value} ".ljust(n, "m")) for n in _LONG_TEXTS]
    return [signs, markup, *longer, *blanks]
