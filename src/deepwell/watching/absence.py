"""Decides whether a record that a whole list lacks was removed, or has only left the query.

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
from deepwell.watching.model import Ending, KnownRecord, SentQuery
from deepwell.watching.reading import ListReading
from deepwell.watching.volatile import SAMPLE

# A site may filter in another time zone than it shows.
_DAY = timedelta(days=1)
_ANY_DAY = DateRange(None, None, Ends())

Repeat = Callable[[SentQuery], Collection[int] | None]
"""Runs an earlier query again. Returns the ids of the known records that it lacks, or None."""


def endings(
    missing: Sequence[KnownRecord], reading: ListReading, repeat: Repeat
) -> dict[int, Ending]:
    """Return the fate of each missing record by its id, but for those that are still in doubt."""
    groups: dict[SentQuery, list[KnownRecord]] = defaultdict(list)
    for known in missing:
        groups[known.query].append(known)
    found: dict[int, Ending] = {}
    for query, group in groups.items():
        found |= _without_asking(query, group, reading)
        open_ids = [known.id for known in group if known.id not in found]
        if open_ids and (lacking := repeat(query)) is not None:
            found |= {id: "removed" if id in lacking else "left" for id in open_ids}
    return found


def _without_asking(
    earlier: SentQuery, group: Sequence[KnownRecord], reading: ListReading
) -> dict[int, Ending]:
    """Return the fates that the two queries, and the records' dates, make plain."""
    today, records = reading.query, [fields_of(known.record) for known in group]
    fates: Sequence[Ending | None]
    if (earlier.url, earlier.clicks) != (today.url, today.clicks):
        fates = ["left"] * len(group)
    elif (earlier.terms, earlier.filters) != (today.terms, today.filters):
        fates = _by_ranges(records, earlier, reading)
    elif earlier.defaults != today.defaults or _has_moving_option(today):
        fates = _by_listed_days(records, reading)
    else:
        fates = ["removed"] * len(group)
    return {known.id: fate for known, fate in zip(group, fates, strict=True) if fate}


def _has_moving_option(query: SentQuery) -> bool:
    conditions = parse_query([*query.terms, *query.defaults])
    return any(
        term.key and names_moving_period(term.value.replace("_", " ")) for term in conditions
    )


def _by_listed_days(records: Sequence[Record], reading: ListReading) -> list[Ending]:
    """For a window that the site sets: a record is removed if older ones are still listed."""
    listed = [fields_of(seen.record) for seen in reading.sightings]
    is_later: list[list[bool]] = [[] for _ in records]
    for column in records[0]:
        if not any(days_in([*records, *listed[:SAMPLE]], column, _ANY_DAY)):
            continue
        days = days_in([*records, *listed], column, _ANY_DAY)
        oldest = min(filter(None, days[len(records) :]), default=date.max)
        for verdicts, day in zip(is_later, days, strict=False):
            if day:
                verdicts.append(day > oldest)
    return ["removed" if verdicts and all(verdicts) else "left" for verdicts in is_later]


def _by_ranges(
    records: Sequence[Record], earlier: SentQuery, reading: ListReading
) -> list[Ending | None]:
    """Return what the records' dates show, where today's query has other ranges of days."""
    ranges = list(_date_ranges(reading))
    moved = {term.key for constraint in ranges for term in constraint.terms}
    differing = parse_query(list(set(earlier.terms) ^ set(reading.query.terms)))
    only_dates_differ = earlier.filters == reading.query.filters and all(
        term.key in moved for term in differing
    )
    listed = [fields_of(seen.record) for seen in reading.sightings[:SAMPLE]]
    places = [_places(records, listed, constraint) for constraint in ranges]
    fates: list[Ending | None] = []
    for at in range(len(records)):
        is_inside = [own[at] for own in places]
        if False in is_inside:
            fates.append("left")
        else:
            fates.append("removed" if only_dates_differ and all(is_inside) else None)
    return fates


def _date_ranges(reading: ListReading) -> Iterator[Constraint]:
    if form := reading.site.form:
        with suppress(UsageError):
            asked = constraints(bind(form, parse_query(reading.query.terms)), form)
            yield from (c for c in asked if isinstance(c.value, DateRange) and c.is_testable)


def _places(
    records: Sequence[Record], listed: Sequence[Record], constraint: Constraint
) -> list[bool | None]:
    """Return for each record True if it is well inside a range, False if outside, or else None."""
    asked = constraint.value
    assert isinstance(asked, DateRange)
    columns = list(dated_columns(listed, constraint))
    # Another column's dates may lie in the range by chance.
    is_own = any(is_own_column(name, constraint) for name in columns)
    by_column = [days_in([*records, *listed], name, asked) for name in columns]
    places: list[bool | None] = []
    for at in range(len(records)):
        days = [day for column in by_column if (day := column[at])]
        if days and not any(map(asked.contains, days)):
            places.append(False)
        elif days and is_own and all(_is_well_inside(day, asked) for day in days):
            places.append(True)
        else:
            places.append(None)
    return places


def _is_well_inside(day: date, asked: DateRange) -> bool:
    return day - (asked.low or date.min) >= _DAY and (asked.high or date.max) - day >= _DAY
