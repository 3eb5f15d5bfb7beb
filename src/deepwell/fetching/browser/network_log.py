"""Carries the browser's requests over our own HTTP client.

A live tab has a dead proxy, so whatever is not carried here goes nowhere. That gives scripts and
redirects the same address checks, robots.txt, rate and retries as plain requests, and shows us
exactly what a form sent.
"""

import asyncio
import base64
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import urldefrag

from playwright import async_api as playwright

from deepwell.errors import DeepwellError, FetchError
from deepwell.fetching.messages import Request, Response, status_message
from deepwell.fetching.session import USER_AGENT, Session
from deepwell.pages.urls import same_site

_DATA_KINDS = ("Document", "XHR", "Fetch")
_CODE_KINDS = ("Script", "Stylesheet", "Other")  # A worker's script is "Other".
_PICTURE_KINDS = ("Image", "Font")
_OUR_HEADERS = ("user-agent", "accept-encoding", "content-length", "host", "proxy-connection")
_PARALLEL_REQUESTS = 6
_TAB_MARK = re.compile(r" tab/(\d+)$")


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: Response | None
    """None for a request that was held back."""
    navigation: bool


@dataclass
class NetworkLog:
    """One tab's requests. Only pages and data are logged, not their styles or scripts."""

    session: Session
    pictures: bool = False
    offline: bool = False
    """Answer from `known` alone, and log other requests without sending them."""
    known: dict[str, Response] = field(default_factory=dict)
    """Replies by URL: scripts, styles, and the pages and data seen while `recording`."""
    recording: bool = True
    prefetched: dict[str, Response] = field(default_factory=dict)
    """Replies already in hand, each given once in place of a request."""
    log: list[Exchange] = field(default_factory=list)
    faults: list[DeepwellError] = field(default_factory=list)
    statuses: dict[str, int] = field(default_factory=dict)
    """The HTTP status of each page opened, by URL."""
    waiting: int = 0
    navigating: int = 0
    _always_failing: set[str] = field(default_factory=set)
    _slots: threading.Semaphore = field(
        default_factory=lambda: threading.Semaphore(_PARALLEL_REQUESTS)
    )

    def wants(self, kind: str) -> bool:
        return kind in _DATA_KINDS + _CODE_KINDS or (self.pictures and kind in _PICTURE_KINDS)

    def _fail(self, url: str, error: DeepwellError) -> None:
        # What already failed on the form's page is a habit of the site, not news of the query.
        if self.recording:
            self._always_failing.add(url)
        if self.recording or url not in self._always_failing:
            self.faults.append(error)

    def answer(self, request: Request, kind: str) -> Response | None:
        data, own = kind in _DATA_KINDS, same_site(request.url, self.session.url)
        reply = self.prefetched.pop(request.url, None)
        if not reply and request.method == "GET" and (self.offline or not data):
            reply = self.known.get(request.url)
        if not reply and not self.offline:
            try:
                with self._slots:
                    robots = kind == "Document" or (data and own)
                    reply = self.session.exchange(request, robots=robots, asset=not data, jar=False)
            except DeepwellError as error:
                if data and (own or kind == "Document"):
                    self._fail(request.url, error)
                return None
            if data and own and kind != "Document" and reply.status >= 400:
                self._fail(request.url, FetchError(status_message(request.url, reply.status)))
            if request.method == "GET" and (self.recording or not data):
                self.known[request.url] = reply
        if reply and kind == "Document":
            self.statuses[request.url] = reply.status
        if data:
            self.log.append(Exchange(request, reply, kind == "Document"))
        # "No content" leaves the page in place when a navigation is held back.
        return reply or Response(request.url, 204)


class RequestInterceptor:
    """Hands each request of the whole browser, frames and workers too, to its tab's `NetworkLog`.

    Playwright's own routing skips the later hops of a redirect, so this speaks DevTools.
    """

    def __init__(self, devtools: playwright.CDPSession) -> None:
        self._devtools = devtools
        self._tabs: dict[int, NetworkLog] = {}
        self._numbers = count()

    @classmethod
    async def start(cls, process: playwright.Browser) -> "RequestInterceptor":
        board = cls(await process.new_browser_cdp_session())
        board._devtools.on("Fetch.requestPaused", board._paused)
        await board._devtools.send("Fetch.enable")
        return board

    def sessions(self) -> set[Session]:
        return {network.session for network in list(self._tabs.values())}

    def connect(self, network: NetworkLog) -> tuple[str, Callable[[], object]]:
        """The user agent that tells this tab's requests apart, and a call that ends them."""
        number = next(self._numbers)
        self._tabs[number] = network
        return f"{USER_AGENT} tab/{number}", lambda: self._tabs.pop(number)

    async def _paused(self, event: dict[str, Any]) -> None:
        sent, kind = event["request"], event["resourceType"]
        headers = {name.lower(): value for name, value in sent["headers"].items()}
        mark = _TAB_MARK.search(headers.get("user-agent", ""))
        network = self._tabs.get(int(mark[1])) if mark else None
        if not network or not network.wants(kind) or headers.get("accept") == "text/event-stream":
            return await self._conclude(event, None)
        body = b"".join(
            base64.b64decode(e.get("bytes", "")) for e in sent.get("postDataEntries", ())
        )
        # Client hints would name the browser, which the honest user agent does not claim to be.
        kept = [p for p in headers.items() if p[0] not in _OUR_HEADERS and "sec-ch-" not in p[0]]
        request = Request(urldefrag(sent["url"]).url, sent["method"], body, tuple(kept))
        network.waiting += 1
        network.navigating += kind == "Document"
        try:
            await self._conclude(event, await _in_thread(lambda: network.answer(request, kind)))
        finally:
            network.waiting -= 1
            network.navigating -= kind == "Document"

    async def _conclude(self, event: dict[str, Any], reply: Response | None) -> None:
        command, details = "Fetch.failRequest", dict[str, object](errorReason="Aborted")
        if reply:
            command = "Fetch.fulfillRequest"
            details = {
                "responseCode": reply.status,
                "responsePhrase": "-",  # DevTools refuses an unusual code that has none.
                "responseHeaders": [
                    {"name": name, "value": value} for name, value in reply.headers
                ],
                "body": base64.b64encode(reply.body).decode(),
            }
        with suppress(playwright.Error):  # The tab may have moved on or closed.
            await self._devtools.send(command, {"requestId": event["requestId"], **details})


async def _in_thread(work: Callable[[], Response | None]) -> Response | None:
    """Unlike an executor's, this thread cannot delay exit while a site holds a request open."""
    result: Future[Response | None] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except RuntimeError:  # The client was closed under it.
            result.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
