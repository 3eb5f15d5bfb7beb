"""Finds out whether a count on a page is the list's total: a total changes with the query."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.terms import related_words_of, wider_queries
from deepwell.sites.evidence.facts import Recounted
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.reading.totals import count_wording, read_stated
from deepwell.sites.terms.syntax import Term

_MOST_WIDER_QUERIES = 2


class TotalCheck:
    """Compares the count that a list states with the one on another query's page.

    Say 37 records came under the line "Yhteensä 254". If a wider search says "Yhteensä 900", the
    line is the total, and records are missing. If it says 254 again, it counts something else.
    """

    def __init__(self, controls: ControlQueries, answer: Answer) -> None:
        self._controls, self._answer = controls, answer
        self._tally = answer.evidence.tally
        self._stated = self._tally.stated
        self._wording = count_wording(self._stated, answer.first.submission.words)

    def run(self, *, has_doubts: bool) -> Recounted | None:
        """Return the tally as control queries correct it, or None if it stands.

        With `has_doubts`, a bare count that matches is tested too, since a total would settle them.
        """
        if not self._is_open(has_doubts):
            return None
        first, terms = self._answer.first, self._answer.terms
        constraints = first.submission.constraints
        wider = wider_queries(terms, constraints, related_words_of(first))
        contrasts = [[*c.without(terms), *c.contrast] for c in constraints if c.contrast]
        for query in [*islice(wider, _MOST_WIDER_QUERIES), *contrasts[:1]]:
            is_total = self._test(query)
            if is_total is not None:
                return self._as_total() if is_total else self._as_other_count()
        return None

    def _is_open(self, has_doubts: bool) -> bool:
        tally, stated = self._tally, self._stated
        if self._answer.first.sections or not isinstance(self._answer.first.capture, HtmlCapture):
            return False
        if not stated.number or self._wording == self._controls.facts.total_wording:
            return False
        if stated.number == stated.hint:
            return tally.records < stated.number or (tally.records == stated.number and has_doubts)
        return tally.expects_more or tally.has_surplus

    def _test(self, query: Sequence[Term]) -> bool | None:
        """Return whether a query shows the count to be the total, or None if it does not tell."""
        with self._controls.ask(query, "if the count is a total", patient=False) as result:
            page = result.answer.first if result.answer else None
        if not page or result.outcome == "failed":
            return None
        theirs = _stated_on(page)
        if not theirs.number or count_wording(theirs, page.submission.words) != self._wording:
            return None
        if theirs.number == self._stated.number:
            return False if self._should_count_otherwise(page) else None
        if not page.rows:
            return None
        # A count of the page's own rows changes with the query too.
        return not (page.has_next and theirs.number == len(page.rows))

    def _should_count_otherwise(self, page: ResultPage) -> bool:
        """Return whether a true total of another query's page could not equal ours."""
        if not page.rows:
            return True
        # A site that stops counting at 1,000 says that of any long list.
        may_be_limit = (self._stated.number or 0) % 100 == 0
        return not may_be_limit and not all(map(self._answer.seen.has_like, page.ids))

    def _as_total(self) -> Recounted:
        self._controls.remember(total_wording=self._wording)
        stated = self._stated.with_hint_as_total()
        latest = self._tally.latest_total or stated.total
        return Recounted(replace(self._tally, stated=stated, latest_total=latest))

    def _as_other_count(self) -> Recounted:
        fixed_counts = self._controls.facts.fixed_counts | {self._wording: self._stated.number}
        self._controls.remember(fixed_counts=fixed_counts)
        stated = self._stated.without_number()
        return Recounted(replace(self._tally, stated=stated, latest_total=None))


def _stated_on(page: ResultPage) -> ReportedTotal:
    """Return the count on a first page, which may have no records."""
    if page.rows or not isinstance(page.capture, HtmlCapture):
        return page.total
    before = page.submission.before
    return read_stated(page.capture.document.view.lines(), 1, before.all_lines if before else ())
