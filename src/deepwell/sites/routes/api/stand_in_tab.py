"""A tab on the search page whose searches are not sent, but noted and given a stored reply.

It shows which request the page would send for any query, and how it would draw any object.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from deepwell.errors import BrowserError, DeepwellError
from deepwell.fetching.browser.network_log import Exchange
from deepwell.fetching.messages import Request, Response
from deepwell.records import Record
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.paginator import Paginator
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.routes.api.model import Api, Edit, NotShownError
from deepwell.sites.routes.api.pointers import value_at
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import Tree, likeness, tree_of
from deepwell.sites.routes.reading.records import PageRecords, as_text, read
from deepwell.sites.routes.submitting.browser_form import by_browser
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


def tree_or_none(request: Request) -> Tree | None:
    with suppress(NotShownError):
        return tree_of(request)
    return None


class StandInTab:
    """`history` has the replies that a live tab got, which need not be fetched again."""

    def __init__(
        self, site: Site, api: Api, navigator: Navigator, reply: Reply, history: Sequence[Exchange]
    ) -> None:
        self.reply = reply
        self._history = history
        self._site, self._api, self._navigator = site, api, navigator
        self._known = {_key(each.request): each.response for each in history if each.response}
        self._answer = reply.response
        self._searches: list[Tree] = []
        self._is_loaded = False
        navigator.stand_in = self._respond

    def another(self) -> "StandInTab":
        """Return a second tab like this one, which opens when it is first used."""
        navigator = Navigator(
            self._navigator.session, self._navigator.web, counted=False, cache=self._navigator.cache
        )
        return StandInTab(self._site, self._api, navigator, self.reply, self._history)

    def close(self) -> None:
        self._navigator.close()

    def _respond(self, request: Request, is_document: bool) -> Response | None:
        known = self._known.get(_key(request))
        tree = None if is_document else tree_or_none(request)
        is_other = known and not isinstance(Reply(known, self._api.records).items, list | str)
        if tree and likeness(tree, self._api.request) and not is_other:
            self._searches.append(tree)
            return self._answer
        # Once the page has loaded, a POST may report the search, which nobody has made.
        is_withheld = self._is_loaded and request.method != "GET"
        return known or (Response(request.url, 204) if is_withheld else None)

    def _load(self) -> None:
        navigator, self._is_loaded = self._navigator, False
        self._searches.clear()
        if navigator.tab:
            navigator.goto(navigator.session.address.url)
        else:
            navigator.open_tab()
        self._is_loaded = True

    def _submit(self, terms: Sequence[Term]) -> None:
        by_browser(self._site, self._site.prepared(terms), self._navigator, check_replay=False)

    def request_for(self, terms: Sequence[Term], *, reload: bool = True) -> Tree | None:
        """Return the request that the page sends for a query, or None if it sends none."""
        try:
            if reload or not self._navigator.tab:
                self._load()
            on_load = [] if terms else self._searches[:1]
            self._searches.clear()
            self._submit(terms)
        except DeepwellError as error:
            if isinstance(error, BrowserError) and not self._navigator.tab:
                raise
            log.info("The page cannot be asked %s: %s", " ".join(map(str, terms)), error)
            return None
        log.debug("Tried %s.", " ".join(map(str, terms)))
        # A list that fills the window by itself asks for further pages too.
        paging = self._api.paging
        edits = [edit for edit in (paging.edits if paging else ()) if edit.op == "set"]
        firsts = [tree for tree in self._searches if _is_first_page(tree, self._api, edits)]
        return next(iter([*firsts[::-1], *self._searches[::-1], *on_load]), None)

    def next_request(self) -> Tree | None:
        """Return the request for the page after the one in view, or None if none is sent."""
        navigator, page = self._navigator, self._read()
        self._searches.clear()
        with suppress(DeepwellError):
            if step := Paginator(self._site, navigator, page).next_control(Counts()):
                navigator.click(step.element)
            elif page.spans:
                navigator.scroll(page.spans[-1][0], to_end=True)
        return next(iter(self._searches), None)

    def draw(self, items: Sequence[Any], terms: Sequence[Term]) -> list[Record]:
        """Return the records that the page draws for a reply with these objects."""
        self._answer = self.reply.with_items(list(items))
        try:
            self._load()
            if not (self._searches and self._read().records):
                self._submit(terms)
            return self._read().records
        except DeepwellError as error:
            if isinstance(error, BrowserError) and not self._navigator.tab:
                raise
            return []
        finally:
            self._answer = self.reply.response

    def _read(self) -> PageRecords:
        wrapper = self._site.wrapper
        return read(self._navigator.view, wrapper and as_text(wrapper))


def _key(request: Request) -> tuple[str, str, bytes]:
    return request.method, request.url, request.body


def _is_first_page(tree: Tree, api: Api, edits: Sequence[Edit]) -> bool:
    return all(value_at(tree, edit.at) == value_at(api.request, edit.at) for edit in edits)
