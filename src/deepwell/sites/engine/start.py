"""Submits a query, and settles its first page before any record is given."""

from collections.abc import Callable, Sequence

from deepwell.errors import QueryRejectedError
from deepwell.language import messages
from deepwell.sites.completeness.findings import Finding
from deepwell.sites.engine.checks.asked import ConditionCheck
from deepwell.sites.engine.checks.date_format import DateFormatSearch
from deepwell.sites.engine.checks.runner import Controls
from deepwell.sites.engine.checks.short_answers import (
    confirm_empty,
    needs_fuller_list,
    with_fuller_wrapper,
)
from deepwell.sites.result_page import Driver, End, ResultPage
from deepwell.sites.terms.constraint import Constraint
from deepwell.sites.terms.syntax import Term
from deepwell.values import date_formats

# A query with many conditions may need two control queries for each.
_CONTROLS_PER_CONDITION = 2


class QueryStart:
    """Gets a first page that can be trusted. `new_driver` makes the run's next driver."""

    def __init__(
        self, controls: Controls, terms: Sequence[Term], new_driver: Callable[[], Driver]
    ) -> None:
        self.findings: dict[str, Finding] = {}
        """By the key of the condition that each is about."""
        self._controls = controls
        self._terms = tuple(terms)
        self._new_driver = new_driver
        self._has_wrapper = controls.site.wrapper is not None

    def first_page(self) -> ResultPage | End:
        """Return the first page of the query, asked again if that was needed."""
        controls = self._controls
        first = self._submit()
        sent, driver, has_seen_list = controls.sent, self._driver, False
        if not self._has_wrapper and needs_fuller_list(first, driver):
            first, has_seen_list = with_fuller_wrapper(controls, driver, self._terms, first)
        if self._has_found_date_format(first):
            self.findings.clear()
            first, sent = self._submit(), controls.sent
        driver = self._driver
        if isinstance(first, End):
            is_open = driver.opening.appearance is not None
            found = is_open and confirm_empty(
                controls, driver, self._terms, has_seen_list=has_seen_list
            )
            return End((*first.findings, found)) if found else first
        for expected in driver.trace.constraints:
            self._settle(expected, first)
        if controls.sent > sent and driver.opening.needs_session:
            return self._submit()
        return first

    def _submit(self) -> ResultPage | End:
        driver = self._driver = self._new_driver()
        try:
            return driver.submit(self._terms)
        except QueryRejectedError as refusal:
            names_format = date_formats.hinted_format(str(refusal))
            if not (names_format or messages.BAD_DATE.search(str(refusal).casefold())):
                raise
            found = [self._search(each).after_refusal(str(refusal)) for each in self._undated()]
            if not any(found):
                raise
            return self._submit()
        finally:
            most = _CONTROLS_PER_CONDITION * len(driver.trace.constraints) + 1
            self._controls.budget = max(self._controls.budget, most)
            self._controls.remember_count(driver.opening.unasked_total, filtered=False)

    def _settle(self, expected: Constraint, first: ResultPage) -> Finding | None:
        agreement = first.evidence.agreement[expected.key]
        if not (expected.key in self.findings or agreement.is_complete or agreement.contrary):
            opening = self._driver.opening
            check = ConditionCheck(self._controls, self._terms, expected, first, opening)
            self.findings[expected.key] = check.settle()
        return self.findings.get(expected.key)

    def _undated(self) -> list[Constraint]:
        known = self._controls.facts.date_formats
        constraints = self._driver.trace.constraints
        return [each for each in constraints if each.lacks_date_format and each.key not in known]

    def _search(self, expected: Constraint) -> DateFormatSearch:
        return DateFormatSearch(self._controls, self._terms, expected)

    def _has_found_date_format(self, first: ResultPage | End) -> bool:
        """Return whether a date box was shown to need another format than it was given."""
        found = False
        for expected in self._undated():
            search = self._search(expected)
            if isinstance(first, End):
                outcome = search.after_no_results()
                if isinstance(outcome, Finding):
                    self.findings[expected.key] = outcome
                found |= outcome is True
                continue
            agreement = first.evidence.agreement[expected.key]
            finding = self._settle(expected, first)
            if agreement.contrary or (finding and finding.status != "shown"):
                found |= search.after_ignored()
            elif finding:
                search.remember(date_formats.ISO_FORMAT)
        return found
