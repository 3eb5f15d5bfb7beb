"""Tests a page's records against the conditions of the query."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from deepwell.language import forms, months
from deepwell.language.matching import match_key, name_words
from deepwell.language.regex import regex
from deepwell.records import Record
from deepwell.sites.terms.expectations import Expectation

_NUMBER = regex(r"[^\w\s-]?\s?(-?\d[\d,. ']*)\s?[^\w\s]?")
_ISO_DATE = regex(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_NUMERIC_DATE = regex(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})")
_YEAR, _DAY = re.compile(r"\b\d{4}\b"), re.compile(r"(?<![\d:])\d\d?(?![\d:])")
_LONGEST_DATE = 40
_FEWEST_TELLING_OPTIONS = 3
# A site may filter in another time zone than it shows.
_DAYS_OF_SLACK = 1

Verdicts = list[bool | None]
"""For each record, whether it meets a condition. None where its value does not tell."""


@dataclass(frozen=True)
class Agreement:
    """How a page's records agree with one condition."""

    rows: int
    agreeing: int
    contrary: str | None = None
    """A message, if the column of the condition's own name has a value that it rules out."""
    doubtful: bool = False
    """Whether some other column, which may be the one that it is about, has such a value."""

    @property
    def is_complete(self) -> bool:
        return self.agreeing == self.rows

    @property
    def is_mostly(self) -> bool:
        return 2 * self.agreeing >= self.rows


def agreement(expected: Expectation, records: Sequence[Record], texts: Sequence[str]) -> Agreement:
    """Return how the records agree with a condition. `texts` are their rows, as match keys."""
    if not records or expected.kind == "unknown":
        return Agreement(len(records), 0)
    columns = [name for name in records[0] if _column_words(name) == expected.name]
    own = columns[0] if len(columns) == 1 and expected.name else None
    if expected.kind == "words":
        cells = [match_key(_text(record[own])) for record in records] if own else texts
        met = sum(all(word in cell for word in expected.values) for cell in cells)
        return Agreement(len(records), met, doubtful=bool(own) and met < len(records))
    tests = {
        name: _verdicts(expected, [_text(record[name]) for record in records])
        for name in ([own] if own else records[0])
        if own or expected.kind != "numbers" or expected.name & _column_words(name)
    }
    telling = {name: each for name, each in tests.items() if any(v is not None for v in each)}
    # With two columns that it could be about, one may agree by chance.
    agreeing = min((each.count(True) for each in telling.values()), default=0)
    contrary = None
    if not own and len(telling) == 1 and _starts_with_chosen(expected, *telling.values()):
        own = next(iter(telling))
    if own and False in tests[own]:
        value = _text(records[tests[own].index(False)][own])
        contrary = (
            f"The query asks {expected}, but a record's '{own}' is '{value[:80]}'. The site did "
            "not take that condition as meant: leave it out, and filter the records afterwards."
        )
    return Agreement(len(records), agreeing, contrary, any(False in v for v in telling.values()))


def _starts_with_chosen(expected: Expectation, verdicts: Verdicts) -> bool:
    """Return whether a column of another name has the chosen options, and then only others."""
    options = len(expected.other_options) + 1
    has_options = expected.kind == "options" and options >= _FEWEST_TELLING_OPTIONS
    is_sorted = verdicts == sorted(verdicts, key=lambda verdict: verdict is not True)
    return has_options and None not in verdicts and is_sorted and verdicts.count(True) > 1


def _column_words(name: str) -> frozenset[str]:
    return frozenset(word for word in name_words(name) if not forms.NO_COLUMN_NAME.has(word))


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)


def _verdicts(expected: Expectation, cells: list[str]) -> Verdicts:
    if expected.kind == "options":
        known = {cell: _meets_options(expected, cell) for cell in set(cells)}
        return [known[cell] for cell in cells]
    # Of the notations that fit, the kindest counts.
    best = readings_of(cells, are_dates=expected.kind == "dates")
    tests = ([_meets_bounds(expected, value) for value in values] for values in best)
    return min(tests, key=lambda verdicts: verdicts.count(False))


def readings_of(cells: list[str], *, are_dates: bool) -> list[list[float | None]]:
    """Return a column's numbers or days, in each notation that reads the most of its cells."""
    readers = _DATE_READERS if are_dates else _NUMBER_READERS
    readings = [[_read(reader, cell) for cell in cells] for reader in readers]
    fewest = min(values.count(None) for values in readings)
    return [values for values in readings if values.count(None) == fewest]


def _meets_options(expected: Expectation, cell: str) -> bool | None:
    parts = {match_key(cell), *map(match_key, re.split(r"[,;/|]", cell))} - {""}
    if not parts.isdisjoint(expected.values):
        return True
    return False if match_key(cell) in expected.other_options else None


def _meets_bounds(expected: Expectation, value: float | None) -> bool | None:
    if value is None:
        return None
    slack = _DAYS_OF_SLACK * (expected.kind == "dates")
    return expected.low - slack <= value <= expected.high + slack


def _read(reader: Callable[[str], float], cell: str) -> float | None:
    with suppress(ValueError):
        return reader(cell)
    return None


def _number(decimal: str) -> Callable[[str], float]:
    grouped = re.compile(rf"-?(?:\d+|\d{{1,3}}(?:[^\d{decimal}]\d{{3}})+)(?:[{decimal}]\d+)?")

    def read(cell: str) -> float:
        match = _NUMBER.fullmatch(cell)
        if not match or not grouped.fullmatch(digits := match[1].strip()):
            raise ValueError(cell)
        return float(re.sub(rf"[^\d{decimal}-]", "", digits).replace(decimal, "."))

    return read


def _date(day_first: bool) -> Callable[[str], float]:
    def read(cell: str) -> float:
        for year, month, day in _date_parts(cell, day_first) if len(cell) <= _LONGEST_DATE else ():
            return date(year, month, day).toordinal()
        raise ValueError(cell)

    return read


def _date_parts(cell: str, day_first: bool) -> Iterator[tuple[int, int, int]]:
    if iso := _ISO_DATE.search(cell):
        yield int(iso[1]), int(iso[2]), int(iso[3])
    elif numeric := _NUMERIC_DATE.search(cell):
        first, second, year = map(int, numeric.groups())
        yield (year, second, first) if day_first else (year, first, second)
    elif (named := _YEAR.search(cell)) and (day := _DAY.search(cell)):
        yield int(named[0]), months.month_in(cell) or 0, int(day[0])


_NUMBER_READERS = (_number("."), _number(","))
_DATE_READERS = (_date(day_first=True), _date(day_first=False))


def days_in(text: str) -> set[float]:
    """Return the ordinal of each day that a date could be."""
    return {day for reader in _DATE_READERS if (day := _read(reader, text)) is not None}
