"""Finds out whether a list moved while it was read, and reads it again if it did."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.terms import sorted_queries
from deepwell.sites.evidence.facts import Observation, Recounted, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.tally import MOST_CHANGE, Tally
from deepwell.sites.evidence.verdict import has_doubt, is_contradicted
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.terms.syntax import Term

Event = TypeVar("Event")

_MOST_READINGS = 3


def compare_first_page(
    controls: ControlQueries, terms: Sequence[Term], first: ResultPage
) -> Sign | None:
    """Ask for the first page again. Return the sign of how it compares, or None if that fails."""
    with controls.ask(terms, "if the list moved") as result:
        again = result.first
    if not again:
        return None
    # A scrolling list may show more or fewer records at first, but it starts with the same.
    size = min(len(first.rows), len(again.rows))
    is_same = all(map(Seen.of(first.ids[:size]).has_like, again.ids[:size]))
    return Sign.FIRST_PAGE_SAME if is_same else Sign.FIRST_PAGE_CHANGED


def read_again(
    controls: ControlQueries, answer: Answer, give: Callable[[Answer], Generator[Event, None, None]]
) -> Generator[Event, None, None]:
    """Yield what `give` makes of further readings, until one shows that no record is missing.

    Each reading gives only the records that `answer` has not.
    """
    evidence, site = answer.evidence, controls.site
    # With no total, the places on the pages count the records.
    places = evidence.tally.stated.total or evidence.tally.records + evidence.tally.repeats
    orders = chain([list(answer.terms)], sorted_queries(site.form, answer.terms))
    query = next(orders, None)
    for _ in range(_MOST_READINGS):
        if query is None:
            return
        before, purpose = evidence.given, "the records that slipped between pages"
        with controls.ask(
            query, purpose, limit=places + 1, detail=site.detail, detail_plan=site.detail_plan
        ) as result:
            if result.answer and result.first:
                reading = result.answer
                reading.seen = answer.seen
                reading.seen.start_list(is_same_query=True)
                yield from give(reading)
                tally = _with_places_filled(evidence, reading.evidence, places)
                tally = tally or _whole_by_itself(controls, reading)
                if tally and _accounts_for(tally, evidence.given):
                    evidence.add(Recounted(tally), Observation(Sign.READ_AGAIN))
                    return
        if evidence.given == before:
            query = next(orders, None)


def _accounts_for(tally: Tally, given: int) -> bool:
    """Return whether the records given are those of a list, and a few that it has lost since."""
    return tally.records <= given <= tally.records * (1 + MOST_CHANGE) + 2


def _with_places_filled(evidence: Evidence, reading: Evidence, places: int) -> Tally | None:
    """Return the list's tally if the readings together have a record for each place, else None."""
    tally = evidence.tally
    faults = {finding.topic for finding in judge(reading) if finding.status == "contradicted"}
    is_filled = tally.repeats and evidence.given == places
    if not is_filled or reading.tally.stated != tally.stated or faults - {"moved"}:
        return None
    return replace(tally, records=places, overlapping_pages=0, shuffled_pages=0)


def _whole_by_itself(controls: ControlQueries, reading: Answer) -> Tally | None:
    """Return a further reading's tally if that reading has no gap, or else None."""
    evidence = reading.evidence
    findings = judge(evidence)
    if is_contradicted(findings) or has_doubt(findings, "doubtful end"):
        return None
    if evidence.may_have_moved:
        sign = compare_first_page(controls, reading.terms, reading.first)
        return evidence.tally if sign is Sign.FIRST_PAGE_SAME else None
    return evidence.tally
