"""Describes a step that brought no new record. The judge decides whether it ends the list."""

from dataclasses import dataclass, field

from deepwell.errors import DeepwellError
from deepwell.sites.evidence.facts import Fact, Observation, Sign
from deepwell.sites.identity.repeats import PageHistory, gained
from deepwell.sites.routes.model import NextStep, Position, ResultPage, ScrollStep

MOST_IDLE_PAGES = 3
"""How many pages in a row may have nothing new before the list is given up."""
DEAD_END_SIGNS = (
    Sign.EMPTY_AFTER_LAST,
    Sign.EMPTY_AFTER_FULL,
    Sign.NEXT_DOES_NOTHING,
    Sign.PAGE_MISSING,
    Sign.PAGE_UNFIT,
    Sign.SAME_PAGE,
    Sign.EARLIER_PAGE,
    Sign.ONLY_REPEATS,
    Sign.LOADING_FAILED,
)


@dataclass
class Misses:
    """What the steps from one page have brought so far in place of new records."""

    endings: list[Fact] = field(default_factory=list)
    idle: tuple[ResultPage, NextStep] | None = None
    """A page with nothing new that may be read past, and the step that led to it."""
    error: DeepwellError | None = None

    def is_worth_trying(self, step: NextStep, position: Position) -> bool:
        """Return whether a further step is still worth taking."""
        if step.is_trial:
            return position.may_go_on
        return not (self.idle or self.error)


def may_pass_over(
    page: ResultPage, step: NextStep, position: Position, history: PageHistory, idle_pages: int
) -> bool:
    """Return whether to read on past a page that has nothing new."""
    if isinstance(step, ScrollStep) or idle_pages >= MOST_IDLE_PAGES:
        return False
    if page.rows:
        return not history.has_page(page.ids)
    # A site that filters after it has cut its pages may leave one empty.
    is_gap = not page.empty.says_none and not page.empty.has_other_list
    return is_gap and page.has_next and (position.is_after_full_page or idle_pages > 0)


def dead_end(
    page: ResultPage, step: NextStep, position: Position, history: PageHistory
) -> list[Fact]:
    """Return what a page with nothing new shows about the end of the list."""
    facts: list[Fact] = [
        fact
        for fact in page.facts
        if isinstance(fact, Observation) and fact.sign is Sign.LOADING_FAILED
    ]
    if isinstance(step, ScrollStep):
        return facts
    number = position.tally.pages + 1
    if not page.rows:
        said = f' It says: "{page.empty.message}"' if page.empty.message else ""
        return [*facts, Observation(_empty_page_sign(page, step, position), said, number=number)]
    if not history.has_page(page.ids):
        return [*facts, Observation(Sign.ONLY_REPEATS, number=number - MOST_IDLE_PAGES)]
    if sign := _repeated_page_sign(page, step, position, history):
        facts.append(Observation(sign, number=number))
    return facts


def _empty_page_sign(page: ResultPage, step: NextStep, position: Position) -> Sign:
    empty = page.empty
    if empty.has_other_list:
        return Sign.PAGE_UNFIT
    is_unexplained = not empty.says_none and (empty.message or empty.is_blank)
    if step.promise == "certain" or (is_unexplained and position.expects_rows(step)):
        return Sign.PAGE_MISSING
    return Sign.EMPTY_AFTER_FULL if _may_hide_records(step, position) else Sign.EMPTY_AFTER_LAST


def _may_hide_records(step: NextStep, position: Position) -> bool:
    """Return whether the site offered a step that it might not offer on its last page."""
    return step.promise == "offered" and position.may_be_after_full_page


def _repeated_page_sign(
    page: ResultPage, step: NextStep, position: Position, history: PageHistory
) -> Sign | None:
    """Return None for a last page that comes again where no more was expected."""
    if gained(page.ids, history.last):
        return Sign.EARLIER_PAGE
    if step.promise == "certain":
        return Sign.SAME_PAGE
    return Sign.NEXT_DOES_NOTHING if _may_hide_records(step, position) else None
