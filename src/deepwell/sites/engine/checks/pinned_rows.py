"""Finds out whether the rows above an answer are pinned there for any query."""

import logging
from dataclasses import replace
from itertools import takewhile

from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.pinned import MOST_PINNED, leading_misfits, meets, pin_of
from deepwell.sites.routes.reading.records import read
from deepwell.sites.terms.constraint import Constraint

log = logging.getLogger(__name__)


def leave_out_pinned(controls: ControlQueries, answer: Answer) -> None:
    """Leave out the first rows, if they fail a condition and head another value's list too."""
    first = answer.first
    for constraint in first.submission.constraints:
        if not _may_be_pinned(first, constraint, controls):
            continue
        terms = [*constraint.without(answer.terms), *constraint.contrast]
        facts = controls.facts.model_copy(update={"pinned": ()})  # Its head must stay whole.
        with controls.ask(
            terms, "if the first row is pinned", patient=False, facts=facts
        ) as result:
            other = result.first
        if other and (pins := _shared_head(first, other, constraint)):
            log.info("%d rows head the list for another query too, so they are pinned.", len(pins))
            controls.remember(pinned=pins)
            answer.routes.pins = pins
            answer.first = _answers(first, pins, constraint)
            return


def _may_be_pinned(first: ResultPage, constraint: Constraint, controls: ControlQueries) -> bool:
    """Return whether the first rows fail a condition, and nothing shows yet that they answer it."""
    misfits = leading_misfits(first.rows, constraint) if constraint.contrast else []
    if not misfits or first.shows(Sign.OWN_PAGE) or first.total.exact == len(first.rows):
        return False
    if misfits[0].is_unmarked:
        return False  # It may answer several queries, as a joint meeting of two bodies does.
    unasked = first.submission.before
    listed = read(unasked, controls.site.wrapper).ids[:MOST_PINNED] if unasked else []
    heads_unasked = misfits[0].id.text in {record_id.text for record_id in listed}
    if len(misfits) < len(first.rows):
        return heads_unasked or not listed
    # Where no row meets the condition, the rows may just not show what it is about.
    is_known = pin_of(misfits[0]) in controls.facts.pinned
    is_contrary = first.agreement[constraint.key].contrary is not None
    return not constraint.words and (heads_unasked or is_known or is_contrary)


def _shared_head(first: ResultPage, other: ResultPage, constraint: Constraint) -> tuple[str, ...]:
    """Return the pins of the rows that head both pages, if the pages differ in all the rest."""
    theirs = set(map(pin_of, other.rows))
    pins = tuple(takewhile(theirs.__contains__, map(pin_of, first.rows)))
    ours_below, theirs_below = first.rows[len(pins) :], other.rows[len(pins) :]
    if len(pins) > MOST_PINNED or not theirs.isdisjoint(map(pin_of, ours_below)):
        return ()
    their_head = other.rows[: len(pins)]
    if set(pins) != set(map(pin_of, their_head)) or any(row.is_unmarked for row in their_head):
        return ()
    if ours_below or first.agreement[constraint.key].contrary:
        return pins if ours_below or theirs_below else ()
    # With no row of ours to show it, the other list must show that rows give this condition.
    contrasts = [c for c in other.submission.constraints if c.key == constraint.key]
    is_shown = all(meets(row, contrast) for row in theirs_below for contrast in contrasts)
    return pins if theirs_below and contrasts and is_shown else ()


def _answers(first: ResultPage, pins: tuple[str, ...], constraint: Constraint) -> ResultPage:
    """Return the first page without the pinned rows that fail the condition."""
    rows = [row for row in first.rows if pin_of(row) not in pins or meets(row, constraint)]
    if rows:
        return replace(first, rows=rows)
    fact = Observation(Sign.NO_RESULTS, "the site shows only what it pins to every list")
    return replace(first, rows=(), steps=(), facts=[fact])
