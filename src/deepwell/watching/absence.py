"""Decides whether a record that a complete run lacks was removed, or has only left the query.

A record is removed only if the query that last found it would no longer find it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from deepwell.errors import UsageError
from deepwell.language.ages import names_moving_period
from deepwell.records import Record, fields_of
from deepwell.sites.evidence.row_days import dated_columns, days_in, is_own_column
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.constraint import Constraint, DateRange, constraints
from deepwell.sites.terms.ends import Ends
from deepwell.sites.terms.syntax import parse_query
from deepwell.watching.model import Absence, KnownRecord, SentQuery
from deepwell.watching.reading import ListReading
from deepwell.watching.volatile import SAMPLE

# A site may filter in another time zone than it shows.
_DAY = timedelta(days=1)
_ANY_DAY = DateRange(None, None, Ends())

Repeat = Callable[[SentQuery], Collection[int] | None]
"""Runs an earlier query again. Returns the ids of the known records that it lacks, or None if the
run is incomplete."""


def absences(
    missing: Sequence[KnownRecord], reading: ListReading, repeat: Repeat
) -> dict[int, Absence]:
    """Return by its id why each record is missing. Those that are still in doubt are left out."""
    by_query: dict[SentQuery, list[KnownRecord]] = defaultdict(list)
    for known in missing:
        by_query[known.query].append(known)
    found: dict[int, Absence] = {}
    for earlier, group in by_query.items():
        evident = _evident_absences([fields_of(known.record) for known in group], earlier, reading)
        lacking = repeat(earlier) if None in evident else None
        for known, absence in zip(group, evident, strict=True):
            if absence:
                found[known.id] = absence
            elif lacking is not None:
                found[known.id] = "removed" if known.id in lacking else "left"
    return found


def _evident_absences(
    records: Sequence[Record], earlier: SentQuery, reading: ListReading
) -> Sequence[Absence | None]:
    """Return why each record of an earlier query is missing, or None if only a repeat can tell."""
    today = reading.query
    if (earlier.url, earlier.clicks) != (today.url, today.clicks):
        return ["left"] * len(records)
    if (earlier.terms, earlier.filters) != (today.terms, today.filters):
        return _absences_by_ranges(records, earlier, reading)
    if earlier.defaults != today.defaults or _has_moving_option(today):
        return _absences_by_oldest_listed(records, reading)
    return ["removed"] * len(records)


def _has_moving_option(query: SentQuery) -> bool:
    """Return whether the query picks an option such as "Last 7 days"."""
    conditions = parse_query([*query.terms, *query.defaults])
    return any(
        term.key and names_moving_period(term.value.replace("_", " ")) for term in conditions
    )


def _absences_by_oldest_listed(records: Sequence[Record], reading: ListReading) -> list[Absence]:
    """Return "removed" for a record whose dates are all later than the oldest listed, else "left".

    This is for a range that the site moves by itself, so that its ends are not known.
    """
    listed = [fields_of(seen.record) for seen in reading.sightings]
    are_later: list[list[bool]] = [[] for _ in records]
    for column in records[0]:
        if not any(days_in([*records, *listed[:SAMPLE]], column, _ANY_DAY)):
            continue
        days = days_in([*records, *listed], column, _ANY_DAY)
        oldest = min(filter(None, days[len(records) :]), default=date.max)
        for at, day in enumerate(days[: len(records)]):
            if day:
                are_later[at].append(day > oldest)
    return ["removed" if answers and all(answers) else "left" for answers in are_later]


def _absences_by_ranges(
    records: Sequence[Record], earlier: SentQuery, reading: ListReading
) -> list[Absence | None]:
    """Return "left" for a record dated outside today's ranges, and None where dates cannot tell.

    A record inside the ranges is "removed" if the two queries differ in nothing else.
    """
    ranges = list(_date_ranges(reading))
    date_keys = {term.key for constraint in ranges for term in constraint.terms}
    differing = parse_query(list(set(earlier.terms) ^ set(reading.query.terms)))
    only_dates_differ = earlier.filters == reading.query.filters and all(
        term.key in date_keys for term in differing
    )
    listed = [fields_of(seen.record) for seen in reading.sightings[:SAMPLE]]
    by_range = [_are_inside(records, listed, constraint) for constraint in ranges]
    found: list[Absence | None] = []
    for at in range(len(records)):
        is_inside = [answers[at] for answers in by_range]
        if False in is_inside:
            found.append("left")
        else:
            found.append("removed" if only_dates_differ and all(is_inside) else None)
    return found


def _date_ranges(reading: ListReading) -> Iterator[Constraint]:
    if form := reading.site.form:
        with suppress(UsageError):
            asked = constraints(bind(form, parse_query(reading.query.terms)), form)
            yield from (c for c in asked if isinstance(c.value, DateRange) and c.is_testable)


def _are_inside(
    records: Sequence[Record], listed: Sequence[Record], constraint: Constraint
) -> list[bool | None]:
    """Return for each record True if it is well inside a range, False if outside, or else None.

    The `listed` records show which columns have the range's dates.
    """
    asked = constraint.value
    assert isinstance(asked, DateRange)
    columns = list(dated_columns(listed, constraint))
    # Another column's dates may lie in the range by chance.
    is_own = any(is_own_column(name, constraint) for name in columns)
    by_column = [days_in([*records, *listed], name, asked) for name in columns]
    answers: list[bool | None] = []
    for at in range(len(records)):
        days = [day for column in by_column if (day := column[at])]
        if days and not any(map(asked.contains, days)):
            answers.append(False)
        elif days and is_own and all(_is_well_inside(day, asked) for day in days):
            answers.append(True)
        else:
            answers.append(None)
    return answers


def _is_well_inside(day: date, asked: DateRange) -> bool:
    """Return whether a day is inside a range, and is neither its first day nor its last."""
    return day - (asked.low or date.min) >= _DAY and (asked.high or date.max) - day >= _DAY
