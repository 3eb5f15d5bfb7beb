"""Sees to it that a query's ranges of days give all of their days, and no others."""

from collections.abc import Sequence
from datetime import date

from deepwell import clock
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.range_ends import RangeEndsCheck
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.constraint import Constraint, DateRange, constraints
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.widening import DAY, as_sent, is_sent_past_today


class DayRanges:
    """The ranges of days of one query. `whole` is the query that it is a part of, if any."""

    def __init__(
        self, controls: ControlQueries, terms: Sequence[Term], whole: Sequence[Term] | None
    ) -> None:
        self._controls, self._terms, self._whole = controls, terms, whole
        self.doubts: list[Observation] = []

    def needs_wider(self, heeded: Sequence[Constraint], first: ResultPage) -> bool:
        """Test the ends of these conditions. Return True if the query must be sent again."""
        if not heeded:
            return False
        sent = self._as_sent()
        for constraint in heeded:
            # One part may be a single day, whose rows cannot show that others are missing.
            if doubt := self._check(constraint, first).run(trusts_rows=self._whole is None):
                self.doubts.append(doubt)
        return self._as_sent() != sent

    def avoid_future(self) -> bool:
        """Take the next way to ask for a range that ends today. Return False if none is left."""
        site = self._controls.site
        if not (site.form and site.facts.range_ends):
            return False
        bindings = bind(site.form, site.prepared(self._terms))
        keys = [binding.key for binding in bindings if any(map(is_sent_past_today, binding.terms))]
        ends = dict(site.facts.range_ends)
        for key in keys:
            way = "open end" if ends[key].past_today == "day after" else "last day"
            ends[key] = ends[key].model_copy(update={"past_today": way})
        self._controls.remember(range_ends=ends)
        return bool(keys)

    def is_future_refused(self, first: ResultPage) -> bool:
        """Return whether a page has no records only because tomorrow was asked for."""
        if first.rows or first.shows(Sign.NO_RESULTS):
            return False
        return any(
            self._check(constraint, first).has_records_until_today()
            for constraint in first.submission.constraints
            if any(map(is_sent_past_today, constraint.terms))
        )

    def records_beside(self, first: ResultPage) -> list[RecordId]:
        """Return the records of the day after a widened range, where no column tells them.

        Note a doubt if the site cannot be asked for the last day, or for those records.
        """
        found = []
        for constraint in first.submission.constraints:
            known, last = constraint.range_ends, _last_day(constraint)
            if not (known and known.last == "excluded" and last):
                continue
            is_future = last >= clock.today() and known.past_today != "day after"
            if is_future and known.past_today == "last day":
                self.doubts.append(
                    Observation(Sign.LAST_DAY_UNREACHABLE, str(last), constraint.key)
                )
            shows_days = not first.rows or known.column in first.cells[0]
            if is_future or shows_days or self._whole_goes_on(constraint.key, last):
                continue
            if (ids := self._check(constraint, first).records_of_day_after()) is None:
                after = str(last + DAY)
                self.doubts.append(Observation(Sign.DAY_AFTER_UNTESTABLE, after, constraint.key))
            found += ids or []
        return found

    def _whole_goes_on(self, key: str, last: date) -> bool:
        """Return whether this is a part of a query that asks for the day after too."""
        form = self._controls.site.form
        if self._whole is None or not form:
            return False
        asked = constraints(bind(form, self._whole), form)
        return all(_last_day(constraint) != last for constraint in asked if constraint.key == key)

    def _check(self, constraint: Constraint, first: ResultPage) -> RangeEndsCheck:
        return RangeEndsCheck(self._controls, self._terms, constraint, first)

    def _as_sent(self) -> list[Term]:
        return as_sent(self._controls.site.prepared(self._terms))


def _last_day(constraint: Constraint) -> date | None:
    value = constraint.value
    return value.high if constraint.has_day_ends and isinstance(value, DateRange) else None
