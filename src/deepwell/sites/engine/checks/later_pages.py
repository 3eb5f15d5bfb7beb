"""Watches whether the later pages of an answer still meet its conditions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote_plus

from deepwell.errors import DeepwellError
from deepwell.language.regex import regex
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.asked import HEEDED_SIGNS, ConditionCheck
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.terms import of_last_step, unfiltered
from deepwell.sites.evidence.facts import Observation, Sign, SuspectPage
from deepwell.sites.evidence.rules import CONDITION_SIGNS
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.submitting.submission import carries
from deepwell.sites.terms.constraint import Constraint
from deepwell.sites.terms.syntax import Term

# A search's id, a cursor or a view state, any of which may stand for the query.
_TOKEN = regex(r"(?<![\w-])(?=[\w-]*\d)[\w-]{8,}|[\w+/-]{20,}")
_LONGEST_BODY = 2000
_LATER_PAGE_SIGNS = (Sign.LATER_PAGE_HEEDS, Sign.LATER_PAGE_DROPS, Sign.LATER_PAGE_UNTESTABLE)


def carries_query(page: ResultPage) -> bool:
    """Return whether a page shows the query, or its requests had its values or a token for them."""
    is_first = page.number == 1 and not page.section
    if is_first or not page.requests or all(found.is_complete for found in page.agreement.values()):
        return True
    for request in page.requests:
        text = f"{request.url.split('/', 3)[-1]} {request.body[:_LONGEST_BODY]!r}"
        if _TOKEN.search(unquote_plus(text)):
            return True
    return carries(page.requests, page.submission.sent_values)


def suspicions(page: ResultPage, first: ResultPage) -> Iterator[SuspectPage]:
    """Yield a fact for each condition that a later page may have dropped."""
    if page.number == 1 or page.section:
        return
    for key, now in page.agreement.items():
        if now.is_complete or key not in first.agreement:
            continue
        has_fallen = first.agreement[key].is_mostly and not now.is_mostly
        is_carried = carries_query(page)
        if has_fallen or not is_carried:
            yield SuspectPage(key, page.number, _texts(page), page.appends, is_carried)


class LaterPagesCheck:
    """Tests the conditions that an answer's pages so far have left open."""

    def __init__(self, controls: ControlQueries, answer: Answer) -> None:
        self._controls = controls
        self._terms, self._first, self._evidence = answer.terms, answer.first, answer.evidence
        self._constraints = answer.first.submission.constraints

    def run(self) -> None:
        """Add to the evidence what control queries show."""
        evidence, tally = self._evidence, self._evidence.tally
        may_be_cached = self._word_to_test_for_a_cache()
        is_decided = tally.has_steady_total or evidence.matches_total or tally.total_jumped
        for constraint in self._constraints:
            key = constraint.key
            is_open = not evidence.has(*CONDITION_SIGNS, key=key)
            if is_open and (key in evidence.unmet or key == may_be_cached):
                fact = ConditionCheck(self._controls, self._terms, constraint, self._first).run()
                # That every row meets it is the plainer reason.
                if key in evidence.unmet or fact.sign not in HEEDED_SIGNS:
                    evidence.add(fact)
            is_tested = evidence.has(Sign.ROW_DISAGREES, *_LATER_PAGE_SIGNS, key=key)
            if key in evidence.suspects and not (is_decided or is_tested):
                evidence.add(self._compare(constraint, evidence.suspects[key]))

    def _word_to_test_for_a_cache(self) -> str | None:
        """Return the key of a text search, if the site may answer every query with one stored page.

        With no total, the first page again is all that shows that the list held still, and such a
        site would pass that test.
        """
        evidence = self._evidence
        if not (
            evidence.has(Sign.ENDED) and evidence.may_have_moved and evidence.tally.replaced_pages
        ):
            return None
        keys = [constraint.key for constraint in self._constraints if constraint.words]
        return keys[0] if keys and set(keys).isdisjoint(self._controls.facts.heeded) else None

    def _compare(self, constraint: Constraint, suspect: SuspectPage) -> Observation:
        """Return whether a page is that of the query without the condition."""
        key, number = constraint.key, suspect.number
        for query in self._queries_without(constraint):
            with self._controls.ask(query, f"if page {number} heeds {key}") as result:
                try:
                    theirs = next(islice(result.pages(), number - 1, None), None)
                except DeepwellError:
                    theirs = None
            # If the first pages are alike too, the condition only leaves out little.
            starts_apart = result.first and set(_texts(result.first)) != set(_texts(self._first))
            if theirs and starts_apart and _is_same_page(suspect, theirs):
                return Observation(Sign.LATER_PAGE_DROPS, key=key, number=number)
            if result.outcome == "failed" and not suspect.carries_query:
                return Observation(Sign.LATER_PAGE_UNTESTABLE, key=key, number=number)
        return Observation(Sign.LATER_PAGE_HEEDS, key=key)

    def _queries_without(self, constraint: Constraint) -> list[list[Term]]:
        """Return queries that lack a condition. Each step of a form needs some value, though."""
        others, last_step = constraint.without(self._terms), of_last_step(self._constraints)
        if len(self._constraints) == 1:
            return [others]
        if not last_step[0].step:
            return [others, unfiltered(self._terms, self._constraints)]
        if constraint.words and constraint in last_step:
            return [[*others, replace(constraint.terms[0], value="")]]
        return [[*others, *constraint.contrast]]


def _texts(page: ResultPage) -> tuple[str, ...]:
    return tuple(row.id.text for row in page.rows)


def _is_same_page(suspect: SuspectPage, theirs: ResultPage) -> bool:
    """Return whether it has the other page's records, less any that our earlier pages had."""
    own, others = set(suspect.texts), set(_texts(theirs))
    is_mostly_shared = 2 * len(own & others) > len(others)
    return is_mostly_shared if suspect.appends else bool(own) and own <= others
