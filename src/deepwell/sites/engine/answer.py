"""One asking of a query: its first page, and the others as they are wanted."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Self

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.sites.engine.index_entry import first_with_records
from deepwell.sites.engine.loop import ListLoop
from deepwell.sites.engine.routing import Routes
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.tally import Tally
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.identity.repeats import PageHistory
from deepwell.sites.identity.seen import Seen
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import Position, ResizeStep, ResultPage, RouteUnavailableError
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


class Answer:
    """A site's answer to a query. Until its pages are read, `first` may be replaced."""

    def __init__(self, routes: Routes, terms: Sequence[Term], first: ResultPage) -> None:
        self.routes = routes
        self.terms = tuple(terms)
        self.first = first
        self.left_out: Sequence[RecordId] = ()
        """Records that the site gives, though they were not asked for."""
        self.seen = Seen()
        self.evidence = Evidence.of(self.facts_of_sending())
        self.convert: Callable[[ResultPage], ResultPage] = lambda page: page
        """Makes each page that is given from the one that was read."""
        self._pages: Iterator[ResultPage] | None = None
        self._ahead: deque[ResultPage | DeepwellError] = deque()
        """What `look_ahead` has met, and `pages` has yet to give."""

    @classmethod
    def ask(cls, site: Site, terms: Sequence[Term], web: Web, options: RunOptions) -> Self:
        """Submit a query by the cheapest route that can send it."""
        routes = Routes(site, web, options)
        try:
            return cls(routes, terms, first_with_records(routes, routes.start(terms)))
        except BaseException:
            routes.close()
            raise

    def close(self) -> None:
        self.routes.close()

    def leave_out(self, ids: Sequence[RecordId]) -> None:
        """Count these records as the site does, but never give them. Call it before any page."""
        if ids and not self.left_out:
            self.left_out = ids
            self.seen = self.new_seen()

    def new_seen(self) -> Seen:
        """Return what counts as seen before the first page."""
        seen = Seen.of(self.left_out)
        if self.left_out:
            seen.start_list()
        return seen

    def facts_of_sending(self) -> list[Observation]:
        constraints = self.first.submission.constraints
        sent = [
            Observation(Sign.SENT, str(constraint), constraint.key) for constraint in constraints
        ]
        return [Observation(Sign.SUBMITTED), *sent]

    @property
    def wanted(self) -> float:
        """Return how many records are to be read, as far as the limit and the total tell."""
        return min(
            self.routes.options.limit or float("inf"), self.first.total.total or float("inf")
        )

    def enlarge(self) -> None:
        """Take the first page in the site's largest size, if that saves requests."""
        first = self.first
        step = next((step for step in first.steps if isinstance(step, ResizeStep)), None)
        # The larger page costs one request, and so does a second page.
        if step and not self._pages and self.wanted > 2 * len(first.rows):
            try:
                large = self.routes.follow(step, Position(first, Tally()))
                self.first = replace(large, steps=[*large.steps, *first.section_steps])
            except RouteUnavailableError:
                log.info("Keeping the site's usual page size.")

    def continue_after(self, page: ResultPage, evidence: Evidence, history: PageHistory) -> None:
        """Read on after a page at which an earlier run stopped, with what that run had found."""
        self.evidence = evidence
        loop = ListLoop(self.routes, self.terms, self.seen, evidence)
        self._pages = chain(loop.pages_after(page, history), loop.other_sections(self.first))

    def pages(self) -> Iterator[ResultPage]:
        """Yield the pages, each with the rows that are new, and then note that the list ended."""
        while self._ahead:
            if isinstance(met := self._ahead.popleft(), DeepwellError):
                raise met
            yield self.convert(met)
        while page := self._next_page():
            yield self.convert(page)
        self.evidence.add(Observation(Sign.ENDED))

    def pages_until_failure(self) -> Iterator[ResultPage]:
        """Yield the pages. If one cannot be had, note that as a fact and stop."""
        try:
            yield from self.pages()
        except DeepwellError as error:
            self.evidence.add(Observation(Sign.FAILED, str(error)))

    def look_ahead(self) -> ResultPage | None:
        """Return one more page, or None at the end. `pages` still gives it, or raises its error."""
        try:
            page = self._next_page()
        except DeepwellError as error:
            self._ahead.append(error)
            raise
        if page:
            self._ahead.append(page)
        return page

    def _next_page(self) -> ResultPage | None:
        if not self._pages:
            loop = ListLoop(self.routes, self.terms, self.seen, self.evidence)
            self._pages = loop.pages(self.first)
        return next(self._pages, None)
