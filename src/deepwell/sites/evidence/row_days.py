"""Reads the day of each row of a page, for a query that asks for a range of days."""

from collections.abc import Sequence
from datetime import date

from deepwell.records import Record
from deepwell.sites.evidence.agreement import column_texts
from deepwell.sites.terms.constraint import Constraint, DateRange, column_words
from deepwell.sites.terms.typed_values import NOTATIONS, day_of_cell

Days = list[date | None]


def days_in(records: Sequence[Record], column: str, asked: DateRange) -> Days:
    """Return each record's day, in the order of day and month that fits the range best.

    It is None where a cell has no date, or where the two orders fit alike and differ.
    """
    cells = column_texts(records, column)
    readings = [[day_of_cell(cell, notation) for cell in cells] for notation in NOTATIONS]
    fits = [sum(_is_near(day, asked) for day in days) for days in readings]
    best = [days for days, fit in zip(readings, fits, strict=True) if fit == max(fits)]
    return [days[0] if len(set(days)) == 1 else None for days in zip(*best, strict=True)]


def dated_columns(records: Sequence[Record], constraint: Constraint) -> dict[str, Days]:
    """Return the columns that a range may be about: its own, or else all whose days lie in it."""
    asked = constraint.value
    assert isinstance(asked, DateRange)
    columns = {name: days_in(records, name, asked) for name in (records[0] if records else ())}
    fitting = {
        name: days
        for name, days in columns.items()
        if any(days) and all(_is_near(day, asked) for day in days if day)
    }
    own = {name: days for name, days in fitting.items() if is_own_column(name, constraint)}
    return own or fitting


def is_own_column(name: str, constraint: Constraint) -> bool:
    return bool(constraint.column) and column_words(name) == constraint.column


def beside_range(records: Sequence[Record], constraint: Constraint) -> set[int]:
    """Return the indexes of the records that came only because the range was sent wider."""
    known, asked = constraint.range_ends, constraint.value
    if not (known and known.column and isinstance(asked, DateRange)):
        return set()
    days = days_in(records, known.column, asked)
    return {at for at, day in enumerate(days) if day and _distance(day, asked) == 1}


def _is_near(day: date | None, asked: DateRange) -> bool:
    return day is not None and _distance(day, asked) <= 1


def _distance(day: date, asked: DateRange) -> int:
    """Return how many days outside the range a day lies."""
    return max(((asked.low or day) - day).days, (day - (asked.high or day)).days, 0)
