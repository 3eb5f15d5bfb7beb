"""One query's way through a site's own API."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from deepwell.errors import BrowserError
from deepwell.fetching.client import Web
from deepwell.sites.api.api_pages import ApiPages
from deepwell.sites.engine.checks.terms import word_of_some
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.result_page import End, ResultPage
from deepwell.sites.routes.api.model import Layout, NotShownError
from deepwell.sites.routes.api.parameters import TEXT_SHAPES
from deepwell.sites.routes.api.replay import Replay
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.constraint import constraints
from deepwell.sites.terms.page_size import largest_offered, size_in, size_term
from deepwell.sites.terms.syntax import Term

if TYPE_CHECKING:
    from deepwell.sites.routes.api.layout_learning import LayoutLearner
    from deepwell.sites.routes.api.stand_in_tab import StandInTab

log = logging.getLogger(__name__)

USUAL_LARGEST_PAGE = 100
"""What is asked for where the page has no menu of sizes."""


class ApiRoute:
    """Replays one query. The browser opens only to draw values that it has not been seen to."""

    def __init__(self, site: Site, replay: Replay, trace: Trace, web: Web) -> None:
        self.trace = trace
        self.pages = ApiPages(site, replay, trace.constraints, self._draw)
        self.learner: LayoutLearner | None = None
        self.tab: StandInTab | None = None
        self._site, self._replay, self._web = site, replay, web
        self._words: list[str] = []

    @classmethod
    def of_saved(cls, site: Site, terms: Sequence[Term], web: Web) -> Self:
        """Return the route for a site's saved API, or raise `NotShownError` for this query."""
        assert site.api
        terms, form = site.prepared(terms), site.form
        replay = Replay(site.api, form, terms, site.open_session(web))
        trace = Trace(form)
        if form:
            bindings = bind(form, terms)
            # The request shows how dates are sent, unless they are passed on as typed.
            trace.constraints = [
                replace(each, lacks_date_format=False)
                if each.key not in _typed_as_text(site)
                else each
                for each in constraints(bindings, form)
            ]
            trace.conditions = conditions_in_force(form, bindings)
        return cls(site, replay, trace, web)

    def close(self) -> None:
        if self.tab:
            self.tab.close()

    def first(self, limit: int | None) -> ResultPage | End:
        """Return the first page. Raise `NotShownError` if its records go against the query."""
        form, replay = self._site.form, self._replay
        size = (form and largest_offered(form)) or USUAL_LARGEST_PAGE
        size = max(min(size, limit or size), replay.api.page_size)
        if own := form and size_term(form, replay.terms):
            size = size_in(own.value) or size
        try:
            page = self.pages.first(size)
        finally:
            self.close()
        self._words = list(filter(None, [word_of_some(self.pages.texts)]))
        return self._checked(page, is_first=True)

    def next(self, counts: Counts) -> ResultPage | End:
        try:
            return self._checked(self.pages.next(counts))
        finally:
            self.close()

    def related_words(self) -> list[str]:
        return self._words

    def _checked(self, page: ResultPage | End, *, is_first: bool = False) -> ResultPage | End:
        """Return the page, unless its records go against the query."""
        for each in page.evidence.agreement.values() if isinstance(page, ResultPage) else ():
            # The page may have renamed a parameter, which its endpoint then passes over.
            if each.contrary or (is_first and each.doubtful and not each.is_mostly):
                raise NotShownError("The reply's records do not meet the query.")
        return page

    def _draw(self, reply: Reply, items: Sequence[Any]) -> Layout:
        from deepwell.sites.drivers.navigator import Navigator
        from deepwell.sites.routes.api.drawing import draw_novel
        from deepwell.sites.routes.api.layout_learning import LayoutLearner
        from deepwell.sites.routes.api.stand_in_tab import StandInTab

        api, layout = self._replay.api, self.pages.layout
        assert layout
        self.learner = self.learner or LayoutLearner(layout)
        if not self.tab:
            navigator = Navigator(self._replay.session, self._web, counted=False)
            self.tab = StandInTab(self._site, api, navigator, reply, ())
        try:
            draw_novel(self.learner, self.tab, items, self._replay.terms, api.page_size)
        except BrowserError:
            raise NotShownError(
                "The reply has values that the page has not been seen to draw."
            ) from None
        if kept := self.trace.api or (self._site.api is api and api):
            self.trace.api = kept.model_copy(update={"layout": self.learner.layout})
        return self.learner.layout


def _typed_as_text(site: Site) -> set[str]:
    conditions = site.api.conditions if site.api else None
    return {key for key, one in (conditions or {}).items() if set(TEXT_SHAPES) & set(one.shapes)}
