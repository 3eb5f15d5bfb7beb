"""Watches whether the later pages of an answer still meet its conditions."""

from collections.abc import Sequence
from itertools import islice

from deepwell.errors import DeepwellError
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import Finding, condition_topic, contradicted, unproven
from deepwell.sites.engine.checks.asked import ConditionCheck
from deepwell.sites.engine.checks.runner import Controls
from deepwell.sites.engine.checks.terms import unfiltered
from deepwell.sites.evidence.verdict import may_have_moved
from deepwell.sites.result_page import Driver, ResultPage
from deepwell.sites.terms.constraint import Constraint, Words
from deepwell.sites.terms.syntax import Term


class LaterPages:
    """Notes the pages that leave a condition open, and settles it with control queries."""

    def __init__(
        self, controls: Controls, terms: Sequence[Term], driver: Driver, first: ResultPage
    ) -> None:
        self._controls = controls
        self._terms = terms
        self._opening = driver.opening
        self._constraints = driver.trace.constraints
        self._first = first
        self._suspects: dict[str, tuple[int, ResultPage]] = {}
        """For each condition, the first page that may have dropped it, after its number."""

    def watch(self, page: ResultPage, number: int) -> None:
        """Note a page that meets a condition far less than the first, or does not carry it."""
        for key, now in page.evidence.agreement.items():
            has_fallen = self._first.evidence.agreement[key].is_mostly and not now.is_mostly
            is_suspect = not now.is_complete and (has_fallen or not page.carries_query)
            if is_suspect and number > 1 and not page.evidence.section:
                self._suspects.setdefault(key, (number, page))

    def settle(self, evidence: Evidence, *, ended: bool) -> None:
        """Add a finding for each condition that the pages so far have left open."""
        counts, heeded = evidence.counts, self._controls.facts.heeded
        # With no total, the first page again is all that shows that the list held still. A site
        # that answers every query with one stored page would pass that test.
        is_fragile = ended and may_have_moved(evidence) and counts.replaced_pages
        words = [each.key for each in self._constraints if isinstance(each.value, Words)]
        untested = words[:1] if is_fragile and set(words).isdisjoint(heeded) else []
        is_steady = counts.stated.total is not None and counts.stated.total == counts.latest_total
        is_decided = is_steady or evidence.matches_total or counts.total_jump()
        for expected in self._constraints:
            key, topic = expected.key, condition_topic(expected.key)
            if key in (*evidence.not_shown, *untested) and topic not in evidence.findings:
                check = ConditionCheck(
                    self._controls, self._terms, expected, self._first, self._opening
                )
                finding = check.settle()
                if key in evidence.not_shown or finding.status != "shown":
                    evidence.add([finding])
            if key in self._suspects and not (is_decided or evidence.is_contradicted(topic)):
                evidence.add(filter(None, [self._compare(expected, *self._suspects.pop(key))]))

    def _compare(self, expected: Constraint, number: int, page: ResultPage) -> Finding | None:
        """Return a finding if the page is that of the query without the condition, or may be."""
        topic, terms = condition_topic(expected.key), self._terms
        queries = [expected.without(terms), unfiltered(terms, self._constraints)]
        for query in queries[: min(len(self._constraints), 2)]:
            with self._controls.ask(query, f"if page {number} heeds {expected.key}") as answer:
                try:
                    theirs = next(islice(answer.pages(), number - 1, None), None)
                except DeepwellError:
                    theirs = None
            # If the first pages are alike too, the condition only leaves out little.
            starts_apart = answer.first and _texts(answer.first) != _texts(self._first)
            if theirs and starts_apart and _is_same_page(page, theirs):
                return contradicted(
                    "asked",
                    topic,
                    f"From page {number} on, the site drops {expected}: its pages are those of a "
                    "query without it. Narrow the query to one page, or add --split KEY.",
                )
            if answer.outcome == "failed" and not page.carries_query:
                message = f"Nothing shows that page {number} still answers {expected}."
                return unproven("asked", topic, f"{message} Look at that page in a browser.")
        return None


def _texts(page: ResultPage) -> set[str]:
    """Return the texts of a page's records, or of those that a growing list has just gained."""
    start = -len(page.rows) if page.evidence.appends else 0
    return {fingerprint.text for fingerprint in page.fingerprints[start:]}


def _is_same_page(ours: ResultPage, theirs: ResultPage) -> bool:
    own, others = _texts(ours), _texts(theirs)
    return own == others or (ours.evidence.appends and 2 * len(own & others) > len(others))
