"""Notices a site that begins to answer "no results" to every query of a batch."""

from collections.abc import Sequence

from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.job_findings import findings_of
from deepwell.sites.engine.journal import QueryName
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.verdict import Finding
from deepwell.sites.terms.syntax import Term

_FINDS_NOTHING = (
    "The site now has no results even for a query that had some. "
    "Try again later, or with a fresh login."
)


class EmptyAnswers:
    """The queries that have had no results since the latest that had some.

    A site may say so for any query once a login has expired, its index is down, or it has had too
    many requests. Only a query that is known to have results tells the two apart.
    """

    def __init__(self) -> None:
        self.unconfirmed: list[QueryName] = []
        self._query_with_records: Sequence[Term] | None = None
        self._doubt: list[Finding] = []
        """What speaks against every empty answer, from a failed test until records come again."""

    def note_records(self, terms: Sequence[Term]) -> None:
        """Note that a query has records, which confirms the empty answers before it."""
        self._query_with_records, self.unconfirmed, self._doubt = terms, [], []

    def note_empty(self, name: QueryName) -> list[Finding]:
        """Note that a query has no results. Return any findings against that answer."""
        if self._query_with_records is not None and not self._doubt:
            self.unconfirmed.append(name)
        return self._doubt

    def confirm(self, controls: ControlQueries) -> list[Finding]:
        """Repeat the latest query with records. Return the findings against those after it."""
        terms = self._query_with_records or ()
        if _has_no_results(terms, controls):
            self._doubt = findings_of(Sign.FAILED, _FINDS_NOTHING)
        self.unconfirmed = []
        return self._doubt


def _has_no_results(terms: Sequence[Term], controls: ControlQueries) -> bool:
    """Return whether the site answers a query with its page for no results."""
    with controls.ask(terms, "if the site still finds anything") as result:
        if result.outcome != "none" or not result.answer:
            return False
        page, known_page = result.answer.first, controls.facts.empty_page
        is_known_page = known_page is not None and page.opening.appearance == known_page
        return is_known_page or page.shows(Sign.NO_RESULTS)
