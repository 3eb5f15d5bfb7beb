"""Finds out whether a site's range of days has the days at its ends.

Many sites stop at the midnight that starts the last day. Such a site gives nothing for one day by
itself, or only the records that are stamped with that midnight.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date

from deepwell import clock
from deepwell.errors import DeepwellError
from deepwell.language.regex import regex
from deepwell.records import Record
from deepwell.sites.engine.checks.control_queries import ControlQueries, ControlResult, Outcome
from deepwell.sites.evidence.agreement import cell_of
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.row_days import dated_columns, days_in, is_own_column
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.terms.constraint import Constraint, DateRange
from deepwell.sites.terms.ends import Ends
from deepwell.sites.terms.range_ends import RangeEnds
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.widening import DAY
from deepwell.values.dates import TIME

_BOTH_INCLUDED = RangeEnds(first="included", last="included")
_MIDNIGHT = regex(r"(0?0[:h]00[:.0]*(?!\d)(?! ?p)|12[:.0]* ?a)", re.IGNORECASE)


class _UntestableError(Exception):
    """The site has failed on a control query that the test cannot do without."""


@dataclass(frozen=True)
class _Reply:
    """The first page of a control query."""

    outcome: Outcome
    records: Sequence[Record] = ()
    is_explained: bool = True
    """False if it has no records and does not say so in known words."""


@dataclass(frozen=True)
class _KnownDay:
    """A day on which some records are seen to lie."""

    day: date
    count: int
    column: str


class RangeEndsCheck:
    """Tests the ends of one condition that takes a range of days, given the query's first page."""

    def __init__(
        self,
        controls: ControlQueries,
        terms: Sequence[Term],
        constraint: Constraint,
        first: ResultPage,
    ) -> None:
        assert isinstance(constraint.value, DateRange)
        self._controls, self._constraint = controls, constraint
        self._asked = constraint.value
        self._others = constraint.without(terms)
        self._records = first.cells
        self._replies: dict[tuple[date, date], _Reply] = {}
        if (low := self._asked.low) and (high := self._asked.high):
            self._replies[low, high] = _Reply("records" if first.rows else "none", self._records)

    @property
    def _known(self) -> RangeEnds:
        return self._controls.facts.range_ends.get(self._constraint.key, RangeEnds())

    def _remember(self, **changes: object) -> None:
        ends = {self._constraint.key: self._known.model_copy(update=changes)}
        self._controls.remember(range_ends=self._controls.facts.range_ends | ends)

    def run(self, *, trusts_rows: bool) -> Observation | None:
        """Remember what the site does with the ends. Return a fact if that cannot be tested.

        If it `trusts_rows`, an end needs no control query where the rows have records of its day.
        """
        unknown = self._unknown_ends()
        for end, day in list(unknown.items()):
            if trusts_rows and self._shows(day):
                self._remember(**{end: "included"})
                del unknown[end]
        if not unknown:
            return None
        day = max(unknown.values())
        try:
            found = self._by_rows(self._records, self._constraint)
            # Without dates in the rows, nothing tells a missing first day from a missing last one.
            if not found and ("last" in unknown or not self._records):
                found = self._around(day)
        except _UntestableError:
            return Observation(Sign.RANGE_END_UNTESTABLE, str(day), self._constraint.key)
        if found:
            self._remember(**found.model_dump(exclude={"past_today"}))
        return None

    def _unknown_ends(self) -> dict[str, date]:
        """Return the day at each end of the range that has yet to be tested, by the end's name."""
        days = {"first": self._asked.low, "last": self._asked.high}
        return {
            end: day
            for end, day in days.items()
            if day and date.min + DAY < day < date.max - DAY and not getattr(self._known, end)
        }

    def _shows(self, day: date) -> bool:
        """Return whether the rows have more of a day than the records of its first moment."""
        columns = dated_columns(self._records, self._constraint)
        return bool(columns) and all(self._fills(day, name) for name in columns)

    def _fills(self, day: date, column: str) -> bool:
        """Return whether a day has a time past midnight, or over half as many rows as others."""
        days = days_in(self._records, column, self._asked)
        own = [record for record, its in zip(self._records, days, strict=True) if its == day]
        if times := [found for record in own if (found := TIME.search(cell_of(record, column)))]:
            return not all(_MIDNIGHT.match(time[0]) for time in times)
        others = Counter(other for other in days if other and other != day)
        return 2 * len(own) > max(others.values(), default=2)

    def _by_rows(self, records: Sequence[Record], constraint: Constraint) -> RangeEnds | None:
        """Ask for a day that these records show, in ever wider ranges until they come.

        Return None if they show no day, or another than the one that the site searches by.
        """
        known = _busiest_day(records, constraint, has_last_day=self._known.last == "included")
        if not known:
            return None
        day = known.day
        if self._has(known, day, day):
            return _BOTH_INCLUDED
        for low, high in ((day, day + DAY), (day - DAY, day), (day - DAY, day + DAY)):
            if not self._has(known, low, high):
                continue
            # Another date of a record may well be a day off from the one that is searched by.
            if not (is_own_column(known.column, constraint) or self._exceeds_its_days(low, high)):
                return _BOTH_INCLUDED
            return RangeEnds(
                first="excluded" if low < day else "included",
                last="excluded" if high > day else "included",
                column=known.column,
            )
        return None

    def _has(self, known: _KnownDay, low: date, high: date) -> bool:
        """Return whether the site gives all the known records of a day for this range."""
        records = self._reply(low, high).records
        if records and known.column not in records[0]:  # It went to its one record's own page.
            return len(records) >= known.count
        days = days_in(records, known.column, DateRange(low, high, Ends()))
        return days.count(known.day) >= known.count

    def _around(self, day: date) -> RangeEnds | None:
        """Test the days around one end. Return None if they have no records, so none is lost."""
        low, high = day - DAY, day + DAY
        reply = self._reply(low, high)
        if reply.outcome == "refused":
            raise _UntestableError
        if not reply.records:
            return None
        near = replace(self._constraint, value=DateRange(low, high, Ends()))
        if found := self._by_rows(reply.records, near):
            return found
        for pair in ((day, high), (low, day)):
            if self._reply(*pair).records:
                is_short = self._exceeds_its_days(*pair)
                return RangeEnds(first="included", last="excluded") if is_short else _BOTH_INCLUDED
        return RangeEnds(first="excluded", last="excluded")

    def _exceeds_its_days(self, low: date, high: date) -> bool:
        """Return whether a range has more records than its days have, each asked by itself."""
        missing = len(self._reply(low, high).records)
        for day in (low + n * DAY for n in range((high - low).days + 1)):
            reply = self._reply(day, day)
            if reply.outcome == "refused":
                raise _UntestableError
            missing -= len(reply.records)
            if missing <= 0:
                return False
        return True

    def _reply(self, low: date, high: date) -> _Reply:
        if (low, high) not in self._replies:
            reply = self._ask(Ends(str(low), str(high)))
            is_answered = reply.outcome in ("records", "none") and reply.is_explained
            # A site that refuses a day in the future has no records from then on.
            if high > clock.today() and not is_answered:
                reply = self._until_today(low)
            if reply.outcome == "failed":
                raise _UntestableError
            self._replies[low, high] = reply
        return self._replies[low, high]

    def _until_today(self, low: date) -> _Reply:
        """Ask for the days from `low` on, with no end or else with today as the end."""
        if low > clock.today():
            return _Reply("none")
        reply = self._ask(Ends(str(low), ""))
        if reply.outcome in ("records", "none"):
            return reply
        return self._reply(low, clock.today())

    def _ask(self, ends: Ends) -> _Reply:
        with self._asking(ends, f"if {self._constraint.key} includes its ends") as result:
            page = result.answer.first if result.answer else None
        if page and page.shows(Sign.OWN_PAGE_UNREAD):
            return _Reply("records", [{}])
        if not page:
            return _Reply(result.outcome)
        return _Reply(result.outcome, page.cells, bool(page.rows) or page.shows(Sign.NO_RESULTS))

    @contextmanager
    def _asking(self, ends: Ends, purpose: str) -> Iterator[ControlResult]:
        """Yield the result of the query with these very ends."""
        term = replace(self._constraint.terms[0], value=str(ends), operator=None)
        facts = self._controls.site.without_range_ends().facts
        self._controls.budget += 1  # The other control queries keep their share.
        with self._controls.ask([*self._others, term], purpose, facts=facts) as result:
            yield result

    def has_records_until_today(self) -> bool:
        """Return whether the range has records if no day in the future is sent."""
        low, column = str(self._asked.low or ""), self._known.column
        records = self._ask(Ends(low, "")).records
        if not records:
            return bool(self._ask(Ends(low, str(clock.today()))).records)
        if not column or column not in records[0]:
            return True
        return any(
            self._asked.contains(day) for day in days_in(records, column, self._asked) if day
        )

    def records_of_day_after(self) -> list[RecordId] | None:
        """Return the records that the site gives of the day after the range. None if it fails."""
        assert self._asked.high
        after = str(self._asked.high + DAY)
        with self._asking(Ends(after, after), "what comes of the day after") as result:
            try:
                found = [row.id for page in result.pages() for row in page.rows]
            except DeepwellError:
                return None
        return None if result.outcome == "failed" else found


def _busiest_day(
    records: Sequence[Record], constraint: Constraint, *, has_last_day: bool
) -> _KnownDay | None:
    """Return the day that the most records show, since not all of those are stamped midnight.

    Unless the site `has_last_day`, it is before that day, of which only such records may have come.
    """
    assert isinstance(constraint.value, DateRange)
    last = date.max if has_last_day else constraint.value.high or date.max
    for column, days in dated_columns(records, constraint).items():
        counts = Counter(day for day in days if day and date.min < day < last)
        if counts:
            day = max(counts, key=lambda day: (counts[day], day < clock.today()))
            return _KnownDay(day, counts[day], column)
    return None
