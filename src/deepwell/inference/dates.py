"""Decides whether a column holds dates, and in which order and language it writes them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from deepwell.inference.conventions import Conventions
from deepwell.language.matching import words_of
from deepwell.language.regex import regex
from deepwell.language.typed_columns import DATE_FILLERS
from deepwell.values import months
from deepwell.values.dates import (
    YEAR_FIRST,
    YEAR_LAST,
    full_year,
    iso_text,
    split_time,
)
from deepwell.values.figures import plain_figures
from deepwell.values.shown_dates import NAMED_DATES, SHORT_NAMED_DATES, SHORT_NUMERIC

_ORDERS = ("DMY", "MDY", "YMD")
_CACHED_DAYS = 2**15
_LONGEST = 80
# Years outside these are of another calendar, or no years.
_YEARS = range(1500, 2400)
_FEWEST_DAYS = 3
"""This many different numbers must start short dates to show that they are days, not years."""
_ONE_SEPARATOR = regex(r"\d+ ?([-./]) ?\d+ ?\1 ?\d+\.?|.*[年년].*")
# `1.2.10` is more likely a version.
_SHORT_DATE = regex(r"\d\d\.\d\d\.\d\d|\d\d?([-/])\d\d?\1\d\d")
# A lone capital is a part of a reference.
_ONLY_WORDS = regex(r"(?!.*\b[A-Z]\b)(?:[^\W\d]|[-\s.,()@|])*")


class DateConvention(NamedTuple):
    """The order of a date in figures, and the language of a month's name."""

    order: str
    language: str


_Readings = Mapping[date, frozenset[DateConvention]]


@cache
def _conventions(
    orders: tuple[str, ...] = _ORDERS, languages: tuple[str, ...] = months.ALL_LANGUAGES
) -> frozenset[DateConvention]:
    return frozenset(DateConvention(*pair) for pair in product(orders, languages))


class DateColumn:
    """What the values of a column have shown of being dates."""

    def __init__(self) -> None:
        self._conventions = Conventions(_conventions())
        self._seen: set[tuple[frozenset[DateConvention], ...]] = set()
        """The groupings of conventions that values have given. A repeat narrows nothing."""
        self._first_numbers: set[str] = set()
        self._last_numbers: set[str] = set()
        """The different numbers that begin and that end its short dates, such as `13/02/24`."""

    def add(self, text: str) -> bool:
        """Take one more value. Return False if the column cannot be one of dates."""
        text = plain_figures(text)
        # A dash at either end makes an open range.
        if len(text) > _LONGEST or text != text.strip("-"):
            return False
        try:
            day_text, _ = split_time(text)
        except ValueError:
            return False
        groups = tuple(_read_day(day_text).values())
        if groups not in self._seen:
            self._conventions.narrow(groups)
            self._seen.add(groups)
        if short := SHORT_NUMERIC.search(day_text):
            self._first_numbers.add(short[1])
            self._last_numbers.add(short[3])
        return bool(self._conventions.possible)

    def allows(self, order: str) -> bool:
        return not self._conventions.possible.isdisjoint(_conventions((order,)))

    def converter(self, site_order: str | None) -> Callable[[str], str] | None:
        """Return the function that converts the values, or None if they are ambiguous."""
        likely = [_conventions((site_order,))] if site_order else []
        # `13/02/24` may be a day in 2013, but years vary less than days do.
        if len(self._first_numbers) >= max(len(self._last_numbers) + 1, _FEWEST_DAYS):
            likely.append(_conventions(("DMY", "MDY")))
        convention = self._conventions.settled(likely)
        if not convention:
            return None

        def convert(text: str) -> str:
            day_text, clock = split_time(plain_figures(text))
            readings = _read_day(day_text).items()
            day = next(day for day, conventions in readings if convention in conventions)
            return iso_text(datetime.combine(day, clock or time()))

        return convert


@lru_cache(_CACHED_DAYS)
def _read_day(text: str) -> _Readings:
    """Return each day that the whole text may be, with the conventions that read it so."""
    readings: dict[date, frozenset[DateConvention]] = {}
    for (year, month, number), conventions, rest in _candidates(text):
        with suppress(ValueError):
            day = date(full_year(year), month, number)
            if (day.year in _YEARS or day == date.max) and _adds_nothing(rest, day):
                known = readings.get(day)
                readings[day] = known | conventions if known else conventions
    return readings


def _candidates(text: str) -> Iterator[tuple[tuple[str, int, int], frozenset[DateConvention], str]]:
    """Yield each way to take a year, a month and a day from the text, and what it leaves."""
    if (match := YEAR_FIRST.search(text)) and _ONE_SEPARATOR.fullmatch(match[0]):
        yield (match[1], int(match[2]), int(match[3])), _conventions(), text.replace(match[0], " ")
        return
    match = YEAR_LAST.search(text) or SHORT_NUMERIC.search(text)
    if match and _ONE_SEPARATOR.fullmatch(match[0]):
        is_short = bool(_SHORT_DATE.fullmatch(match[0]))
        if is_short or match.re.pattern == YEAR_LAST.pattern:
            for order in _ORDERS if is_short else ("DMY", "MDY"):
                parts = dict(zip(order, match.groups(), strict=True))
                numbers = parts["Y"], int(parts["M"]), int(parts["D"])
                yield numbers, _conventions((order,)), text.replace(match[0], " ")
        return
    for pattern in (*NAMED_DATES, *SHORT_NAMED_DATES):
        if match := pattern.search(text):
            for month, languages in months.languages_by_month(match["month"]).items():
                numbers = match["year"], month, int(match["day"])
                yield numbers, _conventions(_ORDERS, languages), text.replace(match[0], " ")


def _adds_nothing(rest: str, day: date) -> bool:
    """Return whether the text beside a date has only that day's weekday, and words such as `at`."""
    return bool(_ONLY_WORDS.fullmatch(rest)) and all(
        DATE_FILLERS.has(word) or word in months.weekday_words(day.weekday())
        for word in words_of(rest)
    )
