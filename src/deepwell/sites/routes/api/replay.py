"""Sends a site's own requests for one query, page after page."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from deepwell.errors import FetchError
from deepwell.fetching.messages import Request, status_message
from deepwell.fetching.session import Session
from deepwell.forms.model import Form
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.api.dating import raise_if_outdated
from deepwell.sites.routes.api.edits import applied, filled, filled_edits
from deepwell.sites.routes.api.model import Api, Edits, NotShownError, Paging
from deepwell.sites.routes.api.paging import page_variables
from deepwell.sites.routes.api.parameters import query_edits
from deepwell.sites.routes.api.pointers import value_at
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import request_of
from deepwell.sites.routes.api.tokens import clock, fresh_tokens
from deepwell.sites.routes.reading.envelope import failure_in
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_ASKS_TO_WAIT = (429, 503)
_TOKEN_REFUSED = (401, 403, 419)


class UnlearnedQueryError(NotShownError):
    """The API may well work, but it has not been learned for this query."""


class RefusedError(NotShownError):
    """The site answered a replayed request with an error, or with a reply of another shape."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Replay:
    """The requests of one query. `tokens` are today's, if they are already known."""

    def __init__(
        self,
        api: Api,
        form: Form | None,
        terms: Sequence[Term],
        session: Session,
        tokens: dict[str, str] | None = None,
    ) -> None:
        self.api, self.size = api, api.page_size
        self._form, self.terms, self.session, self._tokens = form, terms, session, tokens
        # A query that replay cannot ask is known before any request is sent.
        try:
            query_edits(api, form, terms, clock() | dict.fromkeys(api.tokens, ""))
        except NotShownError as reason:
            raise UnlearnedQueryError(str(reason)) from reason
        if tokens is None:  # Otherwise the browser has only just sent the same request.
            raise_if_outdated(api)

    def first(self, size: int | None) -> Reply:
        """Return the first page, of `size` records if the site takes that."""
        if size and self.api.paging and self.api.paging.size and size != self.api.page_size:
            self.size = size
            try:
                return self._send(0, 0, ())
            except RefusedError as refusal:
                log.info("Asking for pages of the site's own size, since: %s", refusal)
                self.size = self.api.page_size
        return self._send(0, 0, ())

    @cached_property
    def count(self) -> int | None:
        """The total by the page's second endpoint, or None if it has none. Ask for a page first."""
        if not (count := self.api.count):
            return None
        request = self._request(count.edits, clock() | (self._tokens or {}))
        response = self.session.exchange(request)
        total = Reply(response, "").count_at(count.total) if response.status == 200 else None
        if total is None:
            raise NotShownError(f"{request.url} no longer counts the records.")
        return total

    def can_turn(self, latest: Reply) -> bool:
        """Return whether there is a request for the page after `latest`."""
        paging = self.api.paging
        if paging and paging.cursor:
            return any(part not in (None, "", [], {}) for part in self.cursor(latest))
        return bool(paging and paging.edits)

    def next(self, latest: Reply, pages: int, records: int) -> Reply:
        """Return the page after `latest`, which ends so many pages and records."""
        return self._send(pages, records, self.cursor(latest))

    def cursor(self, reply: Reply) -> list[Any]:
        """Return the parts of a reply's cursor. There are none if the pages are counted."""
        paging = self.api.paging
        return [value_at(reply.tree, at) for at in paging.cursors] if paging else []

    def _send(self, pages: int, records: int, cursor: Sequence[Any]) -> Reply:
        is_fresh = self._tokens is None
        if self._tokens is None:
            self._tokens = fresh_tokens(self.api, self.session)
        request = self._page_request(pages, records, cursor, clock() | self._tokens)
        response = self.session.exchange(request)
        if response.status in _ASKS_TO_WAIT:
            raise FetchError(status_message(request.url, response.status))
        if response.status in _TOKEN_REFUSED and self.api.tokens and not is_fresh:
            self._tokens = None
            return self._send(pages, records, cursor)
        reply = Reply(response, self.api.records, request)
        if response.status >= 300:
            raise RefusedError(f"{request.url} answered HTTP {response.status}.", response.status)
        if not reply.has_records(is_html=self.api.frame is not None):
            raise RefusedError(f"The reply of {request.url} has another shape.", response.status)
        if failure := failure_in(reply.body):
            raise RefusedError(f"The site's reply reports a fault: {failure}", response.status)
        return reply

    def _page_request(
        self, pages: int, records: int, cursor: Sequence[Any], variables: dict[str, Any]
    ) -> Request:
        paging = self.api.paging or Paging()
        variables |= page_variables(paging, pages, records, self.size, cursor)
        own = paging.size if self.size != self.api.page_size else ()
        if pages:
            own += paging.edits
        request = self._request(own, variables)
        if pages and cursor and not paging.edits:
            url = resolve_url(request.url, str(cursor[0])) or ""
            # The request's tokens are for its own origin.
            if urlsplit(url)[:2] != urlsplit(request.url)[:2]:
                raise NotShownError("The reply's next page is at another origin.")
            request = replace(request, url=url)
        return request

    def _request(self, edits: Edits, variables: dict[str, Any]) -> Request:
        """Return the query's request, with some further edits."""
        api = self.api
        tree = filled(api.request, variables)
        tree = applied(tree, query_edits(api, self._form, self.terms, variables), api.joiner)
        for edit in filled_edits(edits, variables):
            tree = applied(tree, [edit])
        request = request_of(tree)
        return replace(request, headers=(*request.headers, ("Referer", self.session.url)))
