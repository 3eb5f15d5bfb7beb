"""Settles an answer with few records or none, with the help of a fuller list of the same site."""

import logging
from collections.abc import Iterator, Sequence

from deepwell.sites.completeness.findings import END, Finding, shown
from deepwell.sites.engine.checks.runner import Controls
from deepwell.sites.engine.checks.terms import wider_queries
from deepwell.sites.identity.record_id import RecordSet
from deepwell.sites.result_page import Driver, End, ListSample, ResultPage
from deepwell.sites.terms.constraint import DateRange, NumberRange, Words
from deepwell.sites.terms.syntax import Term, parse_query

log = logging.getLogger(__name__)

FULL_LIST = 5
"""So many records show what varies from one to the next."""
_FEWEST_OF_A_SAMPLE = 3


def answers(page: ResultPage | End) -> bool:
    """Return whether every record visibly meets some condition, and none goes against one."""
    if isinstance(page, End):
        return False
    agreements = page.evidence.agreement.values()
    return any(a.is_complete for a in agreements) and not any(a.contrary for a in agreements)


def needs_fuller_list(first: ResultPage | End, driver: Driver) -> bool:
    """Return whether a guess from this page alone is not to be trusted."""
    if driver.opening.is_data:
        return False
    if isinstance(first, End):
        return not any(finding.status == "shown" for finding in first.findings)
    if len(first.rows) < FULL_LIST:
        return not driver.opening.has_next
    # The lines of one record, or a menu, may pass for a list.
    total, mentions = first.evidence.total, first.evidence.agreement.values()
    is_counted = total.total or total.hint == len(first.rows) or driver.opening.has_next
    return not is_counted and bool(mentions) and not any(each.is_mostly for each in mentions)


def with_fuller_wrapper(
    controls: Controls, driver: Driver, terms: Sequence[Term], own: ResultPage | End
) -> tuple[ResultPage | End, bool]:
    """Return the first page as a fuller list's wrapper reads it, or else as it was.

    Also return whether a query gave a list of which this page has nothing.
    """
    has_seen_list = False
    for sample, is_control in _samples(controls, driver, terms, own):
        page = driver.reread(sample)
        if _is_better(page, own, sample):
            log.info("Took the wrapper from a fuller list, of %d records.", len(sample.keys))
            return page, isinstance(page, End)
        has_seen_list |= is_control and isinstance(page, End) and len(sample.wrapper.fields) > 1
        own = driver.reread(None)
        if is_control and sample.is_results:
            break
    return own, has_seen_list


def _samples(
    controls: Controls, driver: Driver, terms: Sequence[Term], own: ResultPage | End
) -> Iterator[tuple[ListSample, bool]]:
    """Yield fuller lists, each with whether a control query gave it."""
    if unasked := driver.unasked_list():
        yield unasked, False
    least = 0 if isinstance(own, End) else min(len(own.rows), FULL_LIST - 1)
    queries = wider_queries(terms, driver.trace.constraints, driver.related_words())
    for query in queries:
        # One control query is kept for a nonsense word.
        if controls.sent >= controls.budget - 1:
            return
        with controls.ask(query, "a fuller list", patient=False, wrapper=None) as answer:
            first, trace, opening = answer.first, answer.driver.trace, answer.driver.opening
        if first and trace.wrapper and len(first.rows) > max(least, _FEWEST_OF_A_SAMPLE - 1):
            # A blank query may only give the search page again, with its help text as a list.
            is_results = bool(first.evidence.total.total or opening.has_next or answers(first))
            is_results &= not opening.is_unchanged
            yield ListSample(trace.wrapper, trace.unread_markup, first.keys, is_results), True


def _is_better(page: ResultPage | End, own: ResultPage | End, sample: ListSample) -> bool:
    if answers(own):
        assert isinstance(own, ResultPage)
        return isinstance(page, ResultPage) and answers(page) and len(page.rows) >= len(own.rows)
    if isinstance(page, End):
        return sample.is_results and all(each.status != "contradicted" for each in page.findings)
    # The sample's own list on our page too is a part of every page, or the answer to any query.
    known = RecordSet(sample.keys)
    is_sample = len(page.keys) == len(sample.keys) and all(map(known.has_like, page.keys))
    return answers(page) or (sample.is_results and not is_sample)


def confirm_empty(
    controls: Controls, driver: Driver, terms: Sequence[Term], *, has_seen_list: bool
) -> Finding | None:
    """Return a finding if a page with no records and no message is shown to mean "no results".

    That takes a query that does give a list, and a page that has only the list's frame or that
    looks like the answer to a nonsense word.
    """
    opening, constraints = driver.opening, driver.trace.constraints
    if opening.appearance == controls.facts.empty_page:
        return shown("whole", END, "the page is the site's known page for no results")
    if not has_seen_list and not _gives_a_list(controls, driver, terms):
        return None
    reason = "the list is empty, where a wider query fills it"
    if not opening.is_bare:
        text = next((each for each in constraints if isinstance(each.value, Words)), None)
        tested = text or next(
            (e for e in constraints if isinstance(e.value, NumberRange | DateRange)), None
        )
        if not tested or not tested.contrast:
            return None
        nonsense = [*tested.without(terms), *tested.contrast]
        with controls.ask(nonsense, "what no results look like", patient=False) as answer:
            if answer.outcome != "none" or answer.driver.opening.appearance != opening.appearance:
                return None
        reason = "the page is the one that a nonsense word gives"
    controls.remember(empty_page=opening.appearance)
    return shown("whole", END, reason)


def _gives_a_list(controls: Controls, driver: Driver, terms: Sequence[Term]) -> bool:
    site = controls.site
    if not site.wrapper:
        return False
    probe = [parse_query(site.profile.query)] if site.profile else []
    for query in [*probe, *wider_queries(terms, driver.trace.constraints, ())]:
        with controls.ask(query, "that the wrapper finds a list", patient=False) as answer:
            if answer.first:
                return True
    return False
