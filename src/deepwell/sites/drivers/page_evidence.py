"""Reads from an HTML result page the evidence of whether its list is whole and rightly read."""

from collections.abc import Iterator

from deepwell.pages.visible import VisiblePage
from deepwell.sites.completeness.evidence import Finding, PageEvidence, early_end
from deepwell.sites.completeness.totals import ReportedTotal, own_lines, read_stated
from deepwell.sites.completeness.truncation import truncation_sign
from deepwell.sites.drivers.html import PageRecords
from deepwell.wrappers import Wrapper

_MOST_VALUE_PROBLEMS = 3


class EvidenceReader:
    """Reads the pages of one query in order. `before` is the form's page."""

    def __init__(self, before: VisiblePage | None) -> None:
        self._boilerplate = before.all_lines if before else frozenset()
        self._previous = before.page if before else None
        self._first: PageRecords | None = None
        self._has_total = False
        self._value_problems = 0

    def read(
        self, page: PageRecords, wrapper: Wrapper | None, number: int, new: int, repeats: int
    ) -> PageEvidence:
        """Return the evidence of page `number`, which has so many new and repeated records."""
        lines = own_lines(page.view, page.nodes)
        total = self._total(lines, len(page.records))
        self._has_total |= bool(total.totals)
        self._first = self._first or page
        findings = list(self._unconverted_values(page))
        if wrapper and not self._has_total and (rows := _skipped_rows(page, self._first, wrapper)):
            findings.append(
                early_end(
                    f"Page {number} has {rows} rows that look like records but that the wrapper "
                    "does not take. Teach it that page in the studio."
                )
            )
        if sign := truncation_sign(page.view.page, set(lines) - self._boilerplate, self._previous):
            findings.append(
                early_end(f"Page {number} {sign}, so records may be missing. Run it again.")
            )
        self._previous = page.view.page
        return PageEvidence(total, new, repeats, tuple(findings))

    def _total(self, lines: list[str], shown: int) -> ReportedTotal:
        stated = read_stated(lines, shown, self._boilerplate)
        # A list that is shown before any query has its true total on the form's page too.
        if not stated.totals and (unasked := read_stated(lines, shown, spans_only=True)).totals:
            return unasked
        return stated

    def _unconverted_values(self, page: PageRecords) -> Iterator[Finding]:
        for problem in page.problems[: _MOST_VALUE_PROBLEMS - self._value_problems]:
            self._value_problems += 1
            yield Finding(f"value {self._value_problems}", f"A value kept its text: {problem}.")


def _skipped_rows(page: PageRecords, first: PageRecords, wrapper: Wrapper) -> int:
    """Return how many rows the wrapper passes over, unless it was taught to pass over as many."""
    taught_on_a_list = len(wrapper.examples) != 1
    if not page.records or (taught_on_a_list and len(page.records) >= len(first.records)):
        return 0
    intended = len(wrapper.skipped(first.view.page)) if taught_on_a_list else 1
    skipped = len(wrapper.skipped(page.view.page))
    return skipped if skipped > intended else 0
