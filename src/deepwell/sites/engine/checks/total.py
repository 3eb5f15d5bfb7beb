"""Finds out whether a count on a page is the list's total: a total changes with the query."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal

from deepwell.language.matching import match_key
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.terms import related_words_of, wider_queries
from deepwell.sites.evidence.agreement import agreement
from deepwell.sites.evidence.facts import Recounted
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.reading.totals import count_wording, own_lines, read_stated
from deepwell.sites.terms.syntax import Term

_MOST_WIDER_QUERIES = 2

Outcome = Literal["total", "other count", "unknown"]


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
        if not self._needs_test(has_doubts):
            return None
        first, terms = self._answer.first, self._answer.terms
        constraints = first.submission.constraints
        wider = wider_queries(terms, constraints, related_words_of(first))
        contrasts = [[*c.without(terms), *c.contrast] for c in constraints if c.contrast]
        for query in [*islice(wider, _MOST_WIDER_QUERIES), *contrasts[:1]]:
            outcome = self._test(query)
            if outcome != "unknown":
                return self._as_total() if outcome == "total" else self._as_other_count()
        return None

    def _needs_test(self, has_doubts: bool) -> bool:
        tally, stated = self._tally, self._stated
        is_in_sections = len(self._answer.evidence.tallies) > 1
        if is_in_sections or not isinstance(self._answer.first.capture, HtmlCapture):
            return False
        if not stated.number or self._wording == self._controls.facts.total_wording:
            return False
        if stated.number == stated.hint:
            return tally.records < stated.number or (tally.records == stated.number and has_doubts)
        return tally.expects_more or tally.has_surplus

    def _test(self, query: Sequence[Term]) -> Outcome:
        """Return what the count on another query's page shows ours to be."""
        with self._controls.ask(query, "if the count is a total", patient=False) as result:
            page = result.answer.first if result.answer else None
        if not page or result.outcome == "failed":
            return "unknown"
        theirs = _stated_on(page)
        if not theirs.number or count_wording(theirs, page.submission.words) != self._wording:
            return "unknown"
        if theirs.number == self._stated.number:
            return "other count" if self._must_have_another_total(page) else "unknown"
        if not page.rows:
            return "unknown"
        # A count of the page's own rows changes with the query too.
        counts_its_rows = page.has_next and theirs.number == len(page.rows)
        return "other count" if counts_its_rows else "total"

    def _must_have_another_total(self, page: ResultPage) -> bool:
        """Return whether a page has no records, or has some that our query would not find."""
        if not page.rows:
            return True
        # A site that stops counting at 1,000 says that of any long list.
        if (self._stated.number or 0) % 100 == 0:
            return False
        records = [row.record for row in page.rows]
        texts = [match_key(" ".join(map(str, record.values()))) for record in records]
        constraints = self._answer.first.submission.constraints
        met = [c for c in constraints if c.key not in self._answer.evidence.unmet]
        return not all(agreement(constraint, records, texts).is_complete for constraint in met)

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
    """Return the count on a first page, even if it has no records or the form's page had it."""
    if page.total.number or not isinstance(page.capture, HtmlCapture):
        return page.total
    listed = page.capture.listed
    return read_stated(own_lines(listed.view, listed.nodes), max(len(page.rows), 1))
