"""A tab on the search page whose searches are not sent, but noted and given a stored reply.

It shows which request the page would send for any query, and how it would draw any object.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from deepwell.errors import BrowserError, DeepwellError
from deepwell.fetching.browser.traffic import DATA_TYPES, Exchange
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.language.matching import match_key
from deepwell.records import Record
from deepwell.sites.routes.api.model import Api, Edit, NotShownError
from deepwell.sites.routes.api.pointers import as_text, leaves, value_at, with_value
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import Tree, likeness, tree_of
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
from deepwell.sites.routes.submitting.browser_form import submit_in_browser
from deepwell.sites.routes.submitting.submission import carries
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.sites.terms.widening import as_sent

log = logging.getLogger(__name__)


def tree_or_none(request: Request) -> Tree | None:
    with suppress(NotShownError):
        return tree_of(request)
    return None


class StandInTab:
    """`seen` is the page in a live tab, whose replies and scripts need not be fetched again.

    Once the page has a trial value, typed or in a made-up reply, it sends the site nothing more.
    """

    def __init__(
        self, site: Site, api: Api, session: Session, web: Web, reply: Reply, seen: Document | None
    ) -> None:
        self.reply = reply
        self._site, self._api, self._seen = site, api, seen
        self._known = [old for old in (seen.history if seen else ()) if old.response]
        self._free_segments = _free_segments(api)
        self._answer = reply.response
        self._searches: list[Tree] = []
        self._withheld: list[Request] = []
        self._trial_values: list[str] = []
        self._is_made_up = self._is_in_trial = self._draws_on_load = False
        cache = seen.cache if seen else {}
        self._window = Window(session, web, counted=False, cache=cache, stand_in=self._respond)

    def another(self) -> "StandInTab":
        """Return a second tab like this one, which opens when it is first used."""
        window = self._window
        return StandInTab(self._site, self._api, window.session, window.web, self.reply, self._seen)

    def close(self) -> None:
        self._window.close()

    @property
    def code(self) -> str:
        """Return the page's markup and its scripts, as far as they have been fetched."""
        exchanges = [*self._known, *self._window.history.exchanges]
        pages = {old.request.url: old.response for old in exchanges if old.navigation}
        sources = sorted((pages | self._window.cache).items())
        return "\n".join(one.body.decode(errors="replace") for _, one in sources if one)

    def has_withheld(self, value: Any) -> bool:
        """Return whether the page, since it was loaded, has tried to send the site this value."""
        return bool(value) and carries(self._withheld, [as_text(value)])

    def _respond(self, request: Request, resource_type: str) -> Response | None:
        """Return what the page gets in place of the site's answer, or None to ask the site."""
        if resource_type not in DATA_TYPES:
            return Response(request.url, 204) if self._may_carry_trial_value(request) else None
        same = [old for old in self._known if _endpoint(old.request) == _endpoint(request)]
        equal = [old for old in same if _key(old.request) == _key(request)]
        tree = None if resource_type == "Document" else tree_or_none(request)
        if tree and self._is_search(tree, equal or same):
            self._searches.append(tree)
            self._is_in_trial |= self._is_made_up
            return self._answer
        if equal or not self._is_in_trial:
            return equal[0].response if equal else None
        self._withheld.append(request)
        # A page may wait for a count before it searches. Any earlier answer lets it go on.
        return same[-1].response if same else Response(request.url, 204)

    def _may_carry_trial_value(self, request: Request) -> bool:
        """Return whether a script's or a style's address may. Other code may be loaded late."""
        if not self._is_in_trial or request.url in self._window.cache:
            return False
        address = urlsplit(request.url)
        in_path = set(match_key(unquote(address.path)).split())
        # A page may drop or garble some of a value's characters.
        values = (set(match_key(value).split()) for value in self._trial_values)
        return bool(address.query) or any(2 * len(own & in_path) > len(own) for own in values)

    def _is_search(self, tree: Tree, earlier: Sequence[Exchange]) -> bool:
        """Return whether a request asks for the records, given those like it that were answered."""
        replies = (Reply(old.response, self._api.records) for old in earlier if old.response)
        has_records = [reply.has_records(is_html=self._api.frame is not None) for reply in replies]
        if has_records and not any(has_records):
            return False
        model = self._api.request
        for at in self._free_segments:
            if value_at(tree, at) is not None:
                tree = with_value(tree, at, value_at(model, at))
        # Once the conditions are known, so is each way in which the path may change.
        is_settled = self._api.conditions and not any(e.at == "/path" for e in self._api.edits)
        return likeness(tree, model) > 0 and (tree["path"] == model["path"] or not is_settled)

    def _load(self) -> None:
        """Open the page in a new tab, which has nothing stored from the trial before."""
        if self._window.is_open and not self._is_in_trial:
            self._known += [old for old in self._window.history.exchanges if old.response]
        self._window.close()
        self._is_in_trial = False
        self._searches.clear()
        self._withheld.clear()
        self._window.open()

    def _submit(self, terms: Sequence[Term]) -> None:
        # A trial value must reach the page as it is. The query's own terms say how they are sent.
        submit_in_browser(self._site.without_range_ends(), as_sent(terms), self._window)

    def request_for(self, terms: Sequence[Term]) -> Tree | None:
        """Return the request that the page sends for a query, or None if it sends none."""
        try:
            self._load()
            on_load = [] if terms else self._searches[:1]
            self._searches.clear()
            self._is_in_trial, self._trial_values = True, [term.value for term in as_sent(terms)]
            self._submit(terms)
        except DeepwellError as error:
            if isinstance(error, BrowserError) and not self._window.is_open:
                raise
            log.info("The page cannot be asked %s: %s", " ".join(map(str, terms)), error)
            return None
        log.debug("Tried %s.", " ".join(map(str, terms)))
        # A list that fills the window by itself asks for further pages too.
        paging = self._api.paging
        edits = [e for e in ((*paging.edits, *paging.size) if paging else ()) if e.op == "set"]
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

    def draw(
        self, items: Sequence[Any], terms: Sequence[Term], *, is_made_up: bool
    ) -> list[Record]:
        """Return the records that the page draws for a reply with these objects."""
        self._answer, self._is_made_up = self.reply.with_items(list(items)), is_made_up
        self._trial_values = list(map(as_text, leaves(list(items)).values()))
        try:
            self._load()
            self._draws_on_load |= bool(self._searches and self._read().records)
            if not self._draws_on_load:
                self._submit(terms)
            return self._read().records
        except DeepwellError as error:
            if isinstance(error, BrowserError) and not self._window.is_open:
                raise
            return []
        finally:
            self._answer, self._is_made_up = self.reply.response, False

    def _read(self) -> PageRecords:
        wrapper = self._site.wrapper
        return read(self._window.view, wrapper and without_types(wrapper))


def _free_segments(api: Api) -> list[str]:
    """Return the places in the request's path that hold a value of the query or a page's number."""
    values = [term.value.casefold() for term in parse_query(api.query) if term.value]
    segments = leaves({"path": api.request["path"]}).items()
    asked = [at for at, text in segments if any(v in as_text(text).casefold() for v in values)]
    return [*asked, *(edit.at for edit in api.edits if edit.at.startswith("/path/"))]


def _endpoint(request: Request) -> tuple[str, str]:
    return request.method, request.url.partition("?")[0]


def _key(request: Request) -> tuple[str, str, bytes]:
    return request.method, request.url, request.body


def _is_first_page(tree: Tree, api: Api, edits: Sequence[Edit]) -> bool:
    return all(value_at(tree, edit.at) == value_at(api.request, edit.at) for edit in edits)
