"""Learns a site's own API from a query in the browser, and shows that it gives the same records."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell.errors import DeepwellError, FetchError
from deepwell.fetching.client import Web
from deepwell.sites.drivers.html_driver import HtmlDriver
from deepwell.sites.learning.discovery import Discovery
from deepwell.sites.learning.probing import Probing
from deepwell.sites.result_page import End, ResultPage
from deepwell.sites.routes.api.drawing import draw_made_up
from deepwell.sites.routes.api.model import Api, NotShownError
from deepwell.sites.routes.api.object_pages import raw_record
from deepwell.sites.routes.api.paging import learn_paging, size_edits
from deepwell.sites.routes.api.replay import Replay
from deepwell.sites.routes.api.replies import json_in
from deepwell.sites.routes.api.request_tree import request_of
from deepwell.sites.routes.api.route import ApiRoute
from deepwell.sites.routes.api.stand_in_tab import StandInTab
from deepwell.sites.routes.reading.totals import ReportedTotal
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


class ApiLearning:
    """Takes a query over from the browser, which shows its first page."""

    def __init__(
        self, html: HtmlDriver, terms: Sequence[Term], first: ResultPage, web: Web
    ) -> None:
        self._html, self._first, self._web = html, first, web
        self._terms = html.site.prepared(terms)
        self._found = Discovery(html, self._terms, first)

    def held_pages(self) -> Iterator[ResultPage | End | DeepwellError]:
        """Yield what the browser gave after the first page, while the API was looked for."""
        yield from self._found.held

    def run(self, limit: int | None, *, probes: bool, keeps: bool) -> tuple[ApiRoute, ResultPage]:
        """Return the route and its first page, or raise `NotShownError`.

        It `probes` the other conditions for later queries, and `keeps` the API in the site.
        """
        html, found = self._html, self._found
        api = found.run()
        site, navigator = html.site, html.navigator.branch(counted=False)
        replay = Replay(api, site.form, self._terms, navigator.session, found.tokens.values)
        route = ApiRoute(site, replay, replace(html.trace), self._web)
        route.learner, route.pages.known_total = found.learner, self._known_total()
        route.tab = StandInTab(site, api, navigator, found.earlier or found.reply, found.history)
        try:
            page = route.first(limit)
        except FetchError as error:
            raise NotShownError(str(error)) from error
        self._verify(route, page)
        if probes:
            try:
                api = self._probed(api, site, route.tab)
            finally:
                route.close()
        if found.learner:
            route.pages.layout = found.learner.layout
        if keeps:
            route.trace.api = api.model_copy(update={"layout": route.pages.layout})
        route.trace.more_pages |= any(isinstance(each, ResultPage) for each in found.held)
        assert isinstance(page, ResultPage)
        return route, page

    def _known_total(self) -> ReportedTotal:
        found = self._found
        has_ended = bool(found.held) and isinstance(found.held[-1], End)
        stated = self._first.evidence.total
        return ReportedTotal((len(found.drawn),)) if has_ended and not stated.totals else stated

    def _verify(self, route: ApiRoute, page: ResultPage | End) -> None:
        drawn, found = self._found.drawn, self._found
        if self._html.site.raw:
            ours = [row.record for row in page.rows] if isinstance(page, ResultPage) else []
            theirs = list(map(raw_record, found.reply.items))
        else:
            ours, theirs = route.pages.texts, drawn
        size = min(len(theirs), len(ours))
        if isinstance(page, End) or not size or ours[:size] != theirs[:size]:
            raise NotShownError("The same request, sent again, gives other records.")
        stated = self._first.evidence.total
        if (
            stated.totals
            and not stated.rough
            and set(stated.totals).isdisjoint(page.evidence.total.totals)
        ):
            raise NotShownError("The reply counts other records than the page does.")

    def _probed(self, api: Api, site: Site, tab: StandInTab) -> Api:
        found = self._found
        if not api.paging and found.earlier:
            api = self._with_paging(api, tab)
        if site.form:
            replies = [json_in(each.response.body) for each in found.history if each.response]
            api = Probing(api, site.form, tab, found.template, replies).run(self._terms)
        else:
            api = api.model_copy(update={"conditions": {}})
        if found.learner:
            items = [*(found.earlier.items if found.earlier else ()), *found.reply.items]
            codes = [list(one.ids.values()) for one in (api.conditions or {}).values()]
            draw_made_up(found.learner, tab, items, self._terms, api.page_size, codes)
        return api

    def _with_paging(self, api: Api, tab: StandInTab) -> Api:
        """Return the API with the paging of the list that the page shows before any query."""
        first = tab.request_for([])
        if not first or not (second := tab.next_request()):
            return api
        first, url, count = (
            self._found.template(first),
            request_of(second).url,
            api.page_size,
        )
        paging = learn_paging(first, self._found.template(second), url, tab.reply, count)
        sized = paging and paging.model_copy(update={"size": size_edits(first, count)})
        return api.model_copy(update={"paging": sized})
