"""A tab on the search page whose searches are not sent, but noted and given a stored reply.

It shows which request the page would send for any query, and how it would draw any object.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from deepwell.errors import BrowserError, DeepwellError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.records import Record
from deepwell.sites.routes.api.model import Api, Edit, NotShownError
from deepwell.sites.routes.api.pointers import value_at
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import Tree, likeness, tree_of
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
from deepwell.sites.routes.submitting.browser_form import submit_in_browser
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


def tree_or_none(request: Request) -> Tree | None:
    with suppress(NotShownError):
        return tree_of(request)
    return None


class StandInTab:
    """`seen` is the page in a live tab, whose replies and scripts need not be fetched again."""

    def __init__(
        self, site: Site, api: Api, session: Session, web: Web, reply: Reply, seen: Document | None
    ) -> None:
        self.reply = reply
        self._site, self._api, self._seen = site, api, seen
        history = seen.history if seen else ()
        self._known = {_key(old.request): old.response for old in history if old.response}
        self._answer = reply.response
        self._searches: list[Tree] = []
        self._is_loaded = False
        cache = seen.cache if seen else {}
        self._window = Window(session, web, counted=False, cache=cache, stand_in=self._respond)

    def another(self) -> "StandInTab":
        """Return a second tab like this one, which opens when it is first used."""
        window = self._window
        return StandInTab(self._site, self._api, window.session, window.web, self.reply, self._seen)

    def close(self) -> None:
        self._window.close()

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
        self._is_loaded = False
        self._searches.clear()
        self._window.open()
        self._is_loaded = True

    def _submit(self, terms: Sequence[Term]) -> None:
        submit_in_browser(self._site, terms, self._window)

    def request_for(self, terms: Sequence[Term], *, reload: bool = True) -> Tree | None:
        """Return the request that the page sends for a query, or None if it sends none."""
        try:
            if reload or not self._window.is_open:
                self._load()
            on_load = [] if terms else self._searches[:1]
            self._searches.clear()
            self._submit(terms)
        except DeepwellError as error:
            if isinstance(error, BrowserError) and not self._window.is_open:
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
        page = self._read()
        self._searches.clear()
        with suppress(DeepwellError):
            label, count = self._site.next_label, len(page.records)
            if control := next_step(page.view, page.nodes, 1, label, count):
                self._window.click(control.element)
            elif page.spans:
                self._window.scroll(page.spans[-1][0], to_end=True)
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
            if isinstance(error, BrowserError) and not self._window.is_open:
                raise
            return []
        finally:
            self._answer = self.reply.response

    def _read(self) -> PageRecords:
        wrapper = self._site.wrapper
        return read(self._window.view, wrapper and without_types(wrapper))


def _key(request: Request) -> tuple[str, str, bytes]:
    return request.method, request.url, request.body


def _is_first_page(tree: Tree, api: Api, edits: Sequence[Edit]) -> bool:
    return all(value_at(tree, edit.at) == value_at(api.request, edit.at) for edit in edits)
