"""Finds out whether a list moved while it was read, and reads it again if it did."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

from deepwell.errors import DeepwellError
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import MOVED, Finding, contradicted, shown
from deepwell.sites.engine.checks.runner import ControlAnswer, Controls
from deepwell.sites.engine.checks.terms import sorted_queries
from deepwell.sites.evidence.verdict import judge, may_have_moved
from deepwell.sites.identity.record_id import RecordSet
from deepwell.sites.result_page import ResultPage
from deepwell.sites.terms.syntax import Term

Event = TypeVar("Event")

_MOST_READINGS = 3


def first_page_again(
    controls: Controls, terms: Sequence[Term], first: ResultPage
) -> Finding | None:
    """Return whether the list still starts as it did, or None if it could not be asked."""
    with controls.ask(terms, "if the list moved") as answer:
        again = answer.first
    if not again:
        return None
    # A scrolling list may show more or fewer records at first, but it starts with the same.
    size = min(len(first.keys), len(again.keys))
    if all(map(RecordSet(first.keys[:size]).has_like, again.keys[:size])):
        return shown("whole", MOVED, "the first page is unchanged")
    message = "The list changed while it was read, so a record may have slipped between pages."
    return contradicted("whole", MOVED, f"{message} Run it again.")


def read_again(
    controls: Controls,
    terms: Sequence[Term],
    evidence: Evidence,
    give: Callable[[ControlAnswer], Generator[Event, None, None]],
) -> Generator[Event, None, None]:
    """Yield what `give` makes of further readings, until one shows that no record is missing."""
    counts, site = evidence.counts, controls.site
    # With no total, the places on the pages count the records.
    places = counts.stated.total or counts.records + counts.repeats
    orders = chain([terms], sorted_queries(site.form, terms))
    query: Sequence[Term] | None = next(orders)
    for _ in range(_MOST_READINGS):
        if query is None:
            return
        before, purpose = evidence.distinct, "the records that slipped between pages"
        with (
            controls.ask(
                query, purpose, limit=places + 1, detail=site.detail, split=site.split
            ) as answer,
            suppress(DeepwellError),
        ):
            yield from give(answer)
            added = evidence.distinct - before
            if _fills_places(evidence, answer, places) or _is_whole(
                controls, query, evidence, answer, added
            ):
                evidence.add([shown("whole", MOVED, "a second reading left no gap")])
                return
        if evidence.distinct == before:
            query = next(orders, None)


def _faults(answer: ControlAnswer) -> set[str]:
    return {each.topic for each in judge(answer.evidence) if each.status == "contradicted"}


def _fills_places(evidence: Evidence, answer: ControlAnswer, places: int) -> bool:
    """Return whether the readings together have a record for each place, and if so count them."""
    counts, is_same = evidence.counts, answer.evidence.counts.stated == evidence.counts.stated
    if not (counts.repeats and evidence.distinct == places and is_same) or _faults(answer) - {
        MOVED
    }:
        return False
    counts.records, counts.overlapping_pages, counts.shuffled_pages = places, 0, 0
    return True


def _is_whole(
    controls: Controls, terms: Sequence[Term], evidence: Evidence, answer: ControlAnswer, added: int
) -> bool:
    """Return whether a further reading is whole by itself, and if so take over its counts."""
    reading = answer.evidence
    if not answer.first or _faults(answer):
        return False
    if MOVED in reading.findings:
        # It too ended on an empty page. If that is the same one, it is how this site ends a list.
        is_steady = reading.counts.records == evidence.counts.records and not added
    elif may_have_moved(reading):
        again = first_page_again(controls, terms, answer.first)
        is_steady = again is not None and again.status == "shown"
    else:
        is_steady = True
    if is_steady:
        evidence.counts = reading.counts
    return is_steady
