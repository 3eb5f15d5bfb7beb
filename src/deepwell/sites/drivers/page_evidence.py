"""Reads from an HTML result page the evidence of whether its list is whole and rightly read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell.pages.page import Page
from deepwell.sites.completeness.findings import (
    Finding,
    contradicted,
    early_end,
    unless_total_matches,
)
from deepwell.sites.evidence.agreement import Agreement, agreement
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.reading.totals import (
    ReportedTotal,
    own_lines,
    read_stated,
    stated_limits,
)
from deepwell.sites.routes.reading.truncation import truncation_sign
from deepwell.sites.routes.reading.unread import UnreadText, unread_rows
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.constraint import Constraint, Words

_MOST_VALUE_PROBLEMS = 3


def agreements(
    page: PageRecords, constraints: Sequence[Constraint], only: Sequence[int] | None = None
) -> dict[str, Agreement]:
    """Return how a page's records, or `only` some of them, agree with each condition, by key."""
    indexes = range(len(page.records)) if only is None else only
    has_words = any(isinstance(each.value, Words) for each in constraints)
    records = [page.records[at] for at in indexes]
    texts = [page.texts[at] for at in indexes] if has_words else ()
    return {each.key: agreement(each, records, texts) for each in constraints}


class EvidenceReader:
    """Reads the pages of one query in order."""

    def __init__(self, site: Site, submission: Submission) -> None:
        before = submission.before
        self._site = site
        self._boilerplate = before.all_lines if before else frozenset()
        self._limits = stated_limits(self._boilerplate)
        self._previous = submission.form_page
        self._words = [word for each in submission.trace.constraints for word in each.mentions]
        is_guess = site.unread_markup is not None
        self._unread_text = UnreadText(site.unread_markup or ()) if is_guess else None
        self._first: PageRecords | None = None
        self._has_total = False
        self._value_problems = 0

    def read(
        self, page: PageRecords, number: int, served: Page | None = None
    ) -> tuple[ReportedTotal, list[Finding]]:
        """Return a page's total and findings. `served` is its markup before any script ran."""
        lines = own_lines(page.view, page.nodes)
        total = self._total(lines, len(page.records))
        self._has_total |= bool(total.totals) and not total.rough
        self._first = self._first or page
        findings = [*self._unconverted_values(page), *self._unread(page, self._first, number)]
        markup = served or page.view.page
        if sign := truncation_sign(markup, set(lines) - self._boilerplate, self._previous):
            findings.append(
                early_end(f"Page {number} {sign}, so records may be missing. Run it again.")
            )
        self._previous = self._previous if markup.scripted else markup
        return total, findings

    def _total(self, lines: list[str], shown: int) -> ReportedTotal:
        stated = read_stated(lines, shown, self._boilerplate)
        # A list that is shown before any query has its true total on the form's page too.
        if not stated.totals and (unasked := read_stated(lines, shown, spans_only=True)).totals:
            stated = unasked
        return replace(stated, limits=self._limits)

    def _unconverted_values(self, page: PageRecords) -> Iterator[Finding]:
        for problem in page.problems[: _MOST_VALUE_PROBLEMS - self._value_problems]:
            self._value_problems += 1
            topic = f"value {self._value_problems}"
            yield contradicted("read", topic, f"A value kept its text: {problem}.")

    def _unread(self, page: PageRecords, first: PageRecords, number: int) -> Iterator[Finding]:
        teach = "Teach it that page in `deepwell studio`."
        if rows := self._skipped_rows(page, first):
            looks = "row that looks like a record" if rows == 1 else "rows that look like records"
            message = f"Page {number} has {rows} {looks} but that the wrapper"
            yield unless_total_matches(
                contradicted("read", "rows", f"{message} does not take. {teach}")
            )
        if self._unread_text and (text := self._unread_text.first_in(page)):
            self._unread_text = None
            message = f'A row of page {number} shows "{text[:80]}", which the guessed wrapper'
            yield contradicted("read", "text", f"{message} has no field for. {teach}")

    def _skipped_rows(self, page: PageRecords, first: PageRecords) -> int:
        """Return how many rows the wrapper passes over, unless it was taught to do so."""
        wrapper = self._site.wrapper
        if not wrapper or not page.records:
            return 0
        is_taught = self._site.unread_markup is None
        has_seen_a_list = len(wrapper.examples) != 1
        similar = 0 if wrapper.lines or wrapper.sideways else len(unread_rows(page, self._words))
        if similar and (not is_taught or similar > len(unread_rows(first, self._words))):
            return similar
        if self._has_total or (has_seen_a_list and len(page.records) >= len(first.records)):
            return 0
        intended = len(wrapper.skipped(first.view.page)) if has_seen_a_list else 1
        skipped = len(wrapper.skipped(page.view.page))
        return skipped if skipped > intended else 0
