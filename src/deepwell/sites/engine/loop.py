"""The loop that every query goes through: from its first page, take steps until the list ends."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell import limits
from deepwell.errors import DeepwellError, LimitError
from deepwell.sites.engine.dead_ends import Misses, dead_end, may_pass_over
from deepwell.sites.engine.routing import Routes
from deepwell.sites.engine.section_walk import SectionWalk
from deepwell.sites.engine.trials import why_not_next
from deepwell.sites.evidence.facts import Observation, PageRead, Recounted, SectionOpened, Sign
from deepwell.sites.evidence.row_days import beside_range
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.tally import Repeats, Tally
from deepwell.sites.identity.repeats import PageHistory, is_longer_list
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import (
    NextStep,
    Position,
    ResultPage,
    RouteUnavailableError,
    Row,
    SectionStep,
    Step,
)
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_LONGEST_QUOTE = 80


class ListLoop:
    """Reads one list. It adds each page's facts to `evidence`, and gives what `seen` lacks."""

    def __init__(
        self, routes: Routes, terms: Sequence[Term], seen: Seen, evidence: Evidence
    ) -> None:
        self._routes = routes
        self._terms = terms
        self._seen = seen
        self._evidence = evidence
        self._history = PageHistory()
        self.latest: ResultPage
        """The page that the next step leads from, with all its rows."""
        self.dead_end: ResultPage | None = None
        """The latest page that had nothing new, and so was not taken."""
        self._idle_pages = 0
        self._page_count = 0

    def pages(self, first: ResultPage) -> Iterator[ResultPage]:
        """Yield the first page and those after it, each with only the rows that are new."""
        yield self._take(first)
        try:
            yield from self._rest_of_section()
        except RouteUnavailableError as obstacle:
            yield from self._without_api(obstacle)
        if first.rows:
            yield from self.other_sections(first)

    def pages_after(self, page: ResultPage, history: PageHistory) -> Iterator[ResultPage]:
        """Yield the pages of a section after one that an earlier run has already taken."""
        self.latest, self._history = page, history
        yield from self._rest_of_section()

    def _without_api(self, obstacle: RouteUnavailableError) -> Iterator[ResultPage]:
        """Read the list anew from the site's pages, since its API has failed in the middle."""
        if self._routes.options.raw or self.latest.route != "api":
            raise obstacle
        log.info("Going back to the site's pages: %s", obstacle)
        first = self._routes.start_by_pages(self._terms, obstacle)
        self._evidence.add(Observation(Sign.ROUTE_CHANGED), Recounted(Tally()))
        self._history = PageHistory()
        self._seen.start_list()
        yield from self.pages(first)

    def _rest_of_section(self) -> Iterator[ResultPage]:
        while page := self._next_page():
            yield page

    def _next_page(self) -> ResultPage | None:
        """Take the next page by the first step that leads to one. Return None at the end."""
        if self._page_count >= limits.PAGES_PER_QUERY:
            raise LimitError(f"Stopped at {limits.PAGES_PER_QUERY:,} pages. Narrow the query.")
        position, misses = self._position(), Misses()
        for step in self.latest.steps:
            if not isinstance(step, NextStep) or not misses.is_worth_trying(step, position):
                continue
            if page := self._try(step, position, misses):
                self._idle_pages = 0
                if step.is_unmarked:
                    # A link that has moved on with the page is no filter's.
                    sign = Sign.UNMARKED_PAGER if step.is_trial else Sign.PAGER_CONFIRMED
                    self._evidence.add(Observation(sign))
                return self._take(page, appends=step.appends)
        if misses.idle:
            return self._pass_over(*misses.idle)
        if misses.error and not misses.endings:
            raise misses.error
        self._evidence.add(*misses.endings)
        return None

    def _try(self, step: NextStep, position: Position, misses: Misses) -> ResultPage | None:
        """Return the list's next page if a step leads to it. Otherwise note the miss."""
        try:
            page = self._follow(step, position)
        except DeepwellError as error:
            misses.error = misses.error or error
            return None
        if not page:
            return None
        new = self._history.new(page.ids, appends=step.appends)
        if step.is_trial:
            if objection := why_not_next(page, len(new), step, position):
                log.info("Tried a control, but it does not turn the page: %s.", objection)
            return None if objection else page
        if new:
            return page
        if may_pass_over(page, step, position, self._history, self._idle_pages):
            misses.idle = page, step
        else:
            self.dead_end = page
            misses.endings += dead_end(page, step, position, self._history)
        return None

    def _pass_over(self, page: ResultPage, step: NextStep) -> ResultPage:
        """Take a page that has nothing new, since the pages after it may."""
        self._idle_pages += 1
        if not page.rows:
            self._evidence.add(Observation(Sign.GAP, number=self._evidence.tally.pages + 1))
        return self._take(page, appends=step.appends)

    def _position(self) -> Position:
        profile = self._routes.site.profile
        page_size = profile.page_size if profile and profile.more_pages else None
        return Position(self.latest, self._evidence.tally, page_size)

    def _follow(self, step: Step, position: Position) -> ResultPage | None:
        """Return the page that a step leads to, or None if the list can do without it."""
        try:
            return self._routes.follow(step, position)
        except RouteUnavailableError:
            if step.is_optional or (isinstance(step, NextStep) and step.is_trial):
                return None
            raise
        except DeepwellError as error:
            if _is_past_the_end(step, position):  # A broken link there takes nothing away.
                log.info("The way on from the last record fails: %s", error)
                return None
            raise

    def _take(self, page: ResultPage, *, appends: bool = False) -> ResultPage:
        """Count a page, and return it with only the rows that are to be given."""
        evidence, ids = self._evidence, page.ids
        appends = appends or (bool(self._history.last) and is_longer_list(ids, self._history.last))
        new, repeats = self._new_rows(page, appends=appends)
        self._history.add(ids, appends=appends)
        self.latest = page
        self._page_count += 1
        number, rows = evidence.tally.pages + 1, [page.rows[at] for at in new]
        counted = replace(page, rows=rows, number=number, section=evidence.section, appends=appends)
        unmet = tuple(key for key, found in counted.agreement.items() if not found.is_complete)
        given = [row for row in _within_ranges(counted) if self._seen.add(row.id)]
        evidence.add(
            PageRead(page.total, len(rows), len(given), repeats, appends, unmet),
            *page.facts,
            *_disagreements(counted),
        )
        return counted if len(given) == len(rows) else replace(counted, rows=given)

    def _new_rows(self, page: ResultPage, *, appends: bool) -> tuple[list[int], Repeats]:
        """Return the indexes of the rows that no earlier page of the section had, and the rest."""
        history, ids = self._history, page.ids
        new = history.new(ids, appends=appends)
        if appends:
            return new, Repeats()
        if new and history.has_equal_elsewhere(ids):
            number = self._evidence.tally.pages + 1
            self._evidence.add(Observation(Sign.EQUAL_ROWS, number=number))
        if 0 < len(new) < len(ids) and self._repeats_are_other_records(page):
            new = list(range(len(ids)))
        return new, history.repeats(ids, new)

    def _repeats_are_other_records(self, page: ResultPage) -> bool:
        """Return whether the stated total shows that these look-alike rows are separate records."""
        tally, stated = self._evidence.tally, page.total
        if any(row.id.identifies for row in page.rows):
            return False
        is_steady = stated.total is not None and stated.total == tally.stated.total
        return is_steady and stated.first in (None, tally.records + 1)

    def other_sections(self, first: ResultPage) -> Iterator[ResultPage]:
        """Yield the pages of the sections that a list's first page leads to."""
        filtered = self._routes.site.facts.filter_indexes
        walk = SectionWalk(self._open, self._section, self._seen, self._evidence, filtered)
        return walk.pages(first)

    def _open(self, step: SectionStep) -> ResultPage | None:
        page = self._follow(step, self._position())
        self.latest = page or self.latest
        return page

    def _section(self, label: str, first: ResultPage) -> Iterator[ResultPage]:
        self._history, self._idle_pages = PageHistory(), 0
        self._seen.start_list()
        self._evidence.add(SectionOpened(label))
        yield self._take(first)
        yield from self._rest_of_section()


def _is_past_the_end(step: Step, position: Position) -> bool:
    """Return whether a step leads on from a list that has all the records which the site counts."""
    if not isinstance(step, NextStep) or not position.tally.confirmed:
        return False
    # The count on a first page may be that of the page alone.
    return position.tally.pages > 1 or not position.expects_rows(step)


def _within_ranges(page: ResultPage) -> Sequence[Row]:
    """Return a page's rows without those of the days that a range was only widened by."""
    constraints = page.submission.constraints
    beside = {at for constraint in constraints for at in beside_range(page.cells, constraint)}
    return [row for at, row in enumerate(page.rows) if at not in beside]


def _disagreements(page: ResultPage) -> Iterator[Observation]:
    for key, found in page.agreement.items():
        if found.contrary:
            column, value = found.contrary
            yield Observation(Sign.ROW_DISAGREES, f"'{column}' is '{value[:_LONGEST_QUOTE]}'", key)
