"""Finds out whether a list has really ended, where the way on from a full page brought nothing."""

from collections.abc import Iterator, Sequence
from itertools import islice

from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.cap import OtherList
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.terms import covering_queries, related_words_of, wider_queries
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.terms.syntax import Term

_MOST_WIDER_QUERIES = 2
_MOST_COVERING_QUERIES = 6


def by_longer_page(controls: ControlQueries, answer: Answer) -> Observation | None:
    """Return a fact if a list's only page is shorter than another query's first, or else None."""
    first = answer.first
    if answer.evidence.tally.pages > 1 or first.sections:
        return None
    for wider in _wider_pages(controls, answer, "how long a full page is"):
        if len(wider.rows) > len(first.rows):
            return Observation(Sign.END_CONFIRMED, "a wider query fills a longer page")
        if len(wider.rows) == len(first.rows):
            return None
    return None


def by_same_pager(controls: ControlQueries, answer: Answer) -> Observation | None:
    """Return a fact if a wider list is cut at the same length, with only such a link to go on by.

    If the link were a filter's, the wider list would be longer or have a pager of its own.
    """
    first = answer.first
    for wider in _wider_pages(controls, answer, "if the link turns pages"):
        if wider.ids == first.ids or len(wider.rows) < len(first.rows):
            continue
        is_cut_alike = len(wider.rows) == len(first.rows) and not wider.has_next
        return Observation(Sign.PAGER_CONFIRMED) if is_cut_alike and wider.control_steps else None
    return None


def _wider_pages(controls: ControlQueries, answer: Answer, purpose: str) -> Iterator[ResultPage]:
    """Ask a few wider queries in turn, and yield the first page of each that has records."""
    first = answer.first
    queries = wider_queries(answer.terms, first.submission.constraints, related_words_of(first))
    for query in islice(queries, _MOST_WIDER_QUERIES):
        with controls.ask(query, purpose, patient=False) as result:
            wider = result.first
        if wider:
            yield wider


def by_covering_queries(controls: ControlQueries, answer: Answer) -> Observation | None:
    """Ask for the list once for each option of some condition, and return what that shows.

    Each of those lists is shorter, so a fault of the site would not end them at the same record.
    """
    queries = covering_queries(controls.site.form, answer.terms)
    if not queries or len(queries) > _MOST_COVERING_QUERIES:
        return None
    controls.budget += len(queries)
    count, parts = answer.evidence.given, []
    for query in queries:
        part = _read_part(controls, answer, query)
        if part.has_others:
            return Observation(Sign.RECORDS_PAST_THE_END, number=count)
        parts.append(part)
    # A part that is as long as the whole may have been cut at the same place, and so may parts
    # that overlap. Parts that add up to fewer leave out records with no option, and maybe others.
    are_sound = all(part.is_sound and part.count < count for part in parts)
    if are_sound and sum(part.count for part in parts) == count:
        return Observation(Sign.END_CONFIRMED, "narrower queries find no other record")
    return None


def _read_part(controls: ControlQueries, whole: Answer, terms: Sequence[Term]) -> OtherList:
    """Read a part to its end, or up to a record that the whole lacks."""
    limit = whole.evidence.given + 1
    with controls.ask(terms, "if a part has others", patient=False, limit=limit) as result:
        if not result.answer:
            return OtherList(is_sound=False)
        for page in result.answer.pages_until_failure():
            if not all(map(whole.seen.has_like, page.ids)):
                return OtherList(has_others=True)
        evidence = result.answer.evidence
    return OtherList(evidence.given, is_sound=not is_contradicted(judge(evidence)))
