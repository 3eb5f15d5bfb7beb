"""Observes on a page of results its total, and whether its rows were all read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from deepwell.language.matching import match_key
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.reading.totals import (
    count_wording,
    own_lines,
    read_stated,
    stated_limits,
)
from deepwell.sites.routes.reading.truncation import how_cut_short
from deepwell.sites.routes.reading.unread import UnreadText, rows_of_new_tables, unread_rows
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site

_LONGEST_QUOTE = 80
_DIGITS_OF_A_YEAR = 4


class PageObserver:
    """Observes the pages of one list. It compares each with the `first`."""

    def __init__(self, site: Site, submission: Submission, first: PageRecords) -> None:
        before = submission.before
        self._site = site
        self._first = first
        self._boilerplate = before.all_lines if before else frozenset()
        self._limits = stated_limits(self._boilerplate)
        self._form_page = submission.form_page
        self._words = [
            word for constraint in submission.constraints for word in constraint.mentions
        ]
        self._asked = submission.words
        self._asked_numbers = re.findall(r"\d+", " ".join(map(str, submission.constraints)))
        self._is_guess = site.is_wrapper_guessed
        self._unread_text = UnreadText(site.unread_markup or ())

    def observe(
        self, page: PageRecords, number: int, served: Page | None = None
    ) -> tuple[ReportedTotal, list[Observation]]:
        """Return a page's total and facts. `served` is its markup before any script ran."""
        lines = own_lines(page.view, page.nodes)
        total = self._total(lines, len(page.records))
        facts = [Observation(Sign.UNCONVERTED_VALUE, problem) for problem in page.problems[:1]]
        facts += self._unread(page, number, has_total=total.exact is not None)
        own = set(lines) - self._boilerplate
        if how := how_cut_short(served or page.view.page, own, self._earlier_markup(page)):
            facts.append(Observation(Sign.CUT_SHORT, how, number=number))
        return total, facts

    def _earlier_markup(self, page: PageRecords) -> Page | None:
        """Return another page as the server sent it, which shows how the site ends its pages."""
        first = self._first.view.page
        return self._form_page if first is page.view.page or first.scripted else first

    def _total(self, lines: list[str], shown: int) -> ReportedTotal:
        stated = read_stated(list(filter(self._may_count, lines)), shown, self._boilerplate)
        # A list that is shown before any query has its true total on the form's page too.
        if not stated.totals and (unasked := read_stated(lines, shown, spans_only=True)).totals:
            stated = unasked
        facts, wording = self._site.facts, count_wording(stated, self._asked)
        if stated.number and facts.fixed_counts.get(wording) == stated.number:
            stated = stated.without_number()
        elif wording == facts.total_wording:
            stated = stated.with_hint_as_total()
        return replace(stated, limits=self._limits)

    def _may_count(self, line: str) -> bool:
        """Return False for a line whose only number is one that the query has, as a year may be."""
        numbers = re.findall(r"\d+", line)
        # "Collections at 4 Alder Row" only repeats an option.
        echoes = (text for text in self._words if " " in text and text in match_key(line))
        if numbers and any(re.findall(r"\d+", echo) == numbers for echo in echoes):
            return False
        is_long = len(numbers) == 1 and len(numbers[0]) >= _DIGITS_OF_A_YEAR
        return not (is_long and numbers[0] in self._asked_numbers)

    def _unread(self, page: PageRecords, number: int, *, has_total: bool) -> Iterator[Observation]:
        similar = self._similar_rows(page)
        for _ in page.dropped:
            yield Observation(Sign.ROW_REJECTED, number=number)
        for row in similar:
            yield Observation(Sign.ROW_LEFT_OUT, text_of(row)[:_LONGEST_QUOTE], number=number)
        if count := self._skipped_rows(page, len(similar), has_total=has_total):
            rows = "row that looks like a record" if count == 1 else "rows that look like records"
            yield Observation(Sign.UNREAD_ROWS, f"{count} {rows}", number=number)
        if self._is_guess and (text := self._unread_text.first_in(page)):
            yield Observation(Sign.UNREAD_TEXT, text[:_LONGEST_QUOTE], number=number)

    def _similar_rows(self, page: PageRecords) -> list[Element]:
        """Return the rows that look like the page's records, and that the wrapper leaves out."""
        wrapper = self._site.wrapper
        if not wrapper or not page.records:
            return []
        is_of_tree = not (wrapper.lines or wrapper.nested_lines or wrapper.sideways)
        return unread_rows(page, self._words) if is_of_tree else []

    def _skipped_rows(self, page: PageRecords, similar: int, *, has_total: bool) -> int:
        """Return how many rows the wrapper passes over, unless it was taught to do so."""
        wrapper, first = self._site.wrapper, self._first
        if not wrapper or not page.records:
            return 0
        if similar and (self._is_guess or similar > len(self._similar_rows(first))):
            return similar
        is_later = self._is_guess and page is not first
        if is_later and (in_tables := rows_of_new_tables(page, first.view.page)):
            return len(in_tables)
        has_seen_a_list = len(wrapper.examples) != 1
        if has_total or (has_seen_a_list and len(page.records) >= len(first.records)):
            return 0
        intended = len(wrapper.skipped(first.view.page)) if has_seen_a_list else 1
        skipped = len(wrapper.skipped(page.view.page))
        return skipped if skipped > intended else 0
