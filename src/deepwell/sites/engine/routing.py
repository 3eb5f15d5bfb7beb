"""Offers a query, and each step of its list, to one route after another."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from deepwell.activity import announce
from deepwell.errors import BrowserError, UsageError
from deepwell.fetching.client import Web
from deepwell.fetching.session import Session
from deepwell.pages.urls import host_of
from deepwell.sites.evidence.tally import Tally
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.api.replayed_list import Rehearsal
from deepwell.sites.routes.api.route import ApiRoute
from deepwell.sites.routes.browser_route import BrowserRoute
from deepwell.sites.routes.http_route import HttpFormRoute
from deepwell.sites.routes.model import (
    DrawStep,
    Position,
    ResultPage,
    Route,
    RouteUnavailableError,
    Step,
)
from deepwell.sites.routes.reading.pinned import without_pinned
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


class Routes:
    """The routes of one query, the cheapest first. They share one session.

    A query that the browser has begun passes on its `session`, and what it showed as a `rehearsal`.
    """

    def __init__(
        self,
        site: Site,
        web: Web,
        options: RunOptions,
        session: Session | None = None,
        rehearsal: Rehearsal | None = None,
    ) -> None:
        self.site = site
        self.options = options
        self.pins = site.facts.pinned
        self.session = session = session or site.open_session(web)
        self.window = Window(session, web, counted=not options.is_control)
        self.api: Route = ApiRoute(site, session, web, options, rehearsal)
        self._page_routes: list[Route] = [
            HttpFormRoute(site, session, options),
            BrowserRoute(site, self.window, options),
        ]
        self.obstacles: list[RouteUnavailableError] = []
        """Why each route before the one that started the query did not."""

    def close(self) -> None:
        for route in (self.api, *self._page_routes):
            route.close()

    def start(self, terms: Sequence[Term]) -> ResultPage:
        """Return a query's first page, by the first route that can send it."""
        if self.site.submit == "none" and terms:
            raise UsageError(
                f"This reads {self.site.url} with no form, so it cannot ask '{terms[0]}'."
            )
        if not self.options.is_control:
            announce(f"Asking {host_of(self.site.url)}")
        self.obstacles = []
        return self._start(terms, [self.api, *self._page_routes])

    def start_by_pages(self, terms: Sequence[Term], obstacle: RouteUnavailableError) -> ResultPage:
        """Return a query's first page from the site's pages, since its API has failed."""
        self.obstacles = [obstacle]
        return self._start(terms, self._page_routes)

    def _start(self, terms: Sequence[Term], routes: Sequence[Route]) -> ResultPage:
        try:
            page = _first_able(routes, lambda route: route.start(terms), self.obstacles)
        except BrowserError as error:
            causes = (obstacle.without_browser(error) for obstacle in self.obstacles)
            raise next((cause for cause in causes if cause is not error), error) from None
        for obstacle in self.obstacles:
            log.info("Passed over a quicker route: %s", obstacle)
        return self._handed_over(page, Tally())

    def follow(self, step: Step, position: Position) -> ResultPage:
        """Return the page that a step leads to, or raise `RouteUnavailableError`."""
        # Only the route that offered an API's step can take it, and its reason is the one to tell.
        routes = [self.api] if position.page.route == "api" else self._page_routes
        page = _first_able(routes, lambda route: route.follow(step, position), [])
        return self._handed_over(page, position.tally)

    def _handed_over(self, page: ResultPage, tally: Tally) -> ResultPage:
        """Return a page from the route that gives it best, and close a tab that is not needed."""
        step = page.handover
        if isinstance(step, DrawStep):
            page = self._drawn(step, Position(page, tally))
            step = page.handover
        if step:
            page = self.api.follow(step, Position(page, tally))
        if page.route != "browser":
            self.close()
        if self.options.archived_columns:
            page = self.options.archived_columns.added_to(page)
        return without_pinned(page, self.pins)

    def _drawn(self, step: DrawStep, position: Position) -> ResultPage:
        served = position.page
        try:
            return _first_able(self._page_routes, lambda route: route.follow(step, position), [])
        except BrowserError as error:
            facts = [replace(step.if_undrawn, detail=str(error))] if step.if_undrawn else []
            return replace(served, facts=[*served.facts, *facts], handover=None)


def _first_able(
    routes: Sequence[Route],
    ask: Callable[[Route], ResultPage],
    obstacles: list[RouteUnavailableError],
) -> ResultPage:
    """Return what the first able route gives, and add the others' reasons to `obstacles`."""
    for route in routes:
        try:
            return ask(route)
        except RouteUnavailableError as obstacle:
            obstacles.append(obstacle)
    raise obstacles[-1]
