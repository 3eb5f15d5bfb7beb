"""Intercepts the browser's requests, so that deepwell's HTTP client sends them.

A live tab's proxy is unreachable, so a request that is not intercepted goes nowhere. Scripts and
redirects thus get the same address checks, robots.txt, rate limit and retries as plain requests.
"""

import asyncio
import base64
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urldefrag

from playwright import async_api as playwright

from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.browser.streams import EventStream
from deepwell.fetching.messages import Headers, Request, Response
from deepwell.fetching.session import USER_AGENT, Session
from deepwell.language.regex import regex

T = TypeVar("T")

_OWN_HEADERS = ("user-agent", "accept-encoding", "content-length", "host", "proxy-connection")
_EVENT_SOURCE = "#deepwell-events"  # As watch.js marks it.
_TAB_ID = regex(r" tab/(\d+)$")


class RequestInterceptor:
    """Passes every request, from frames and workers too, to its tab's `NetworkLog`.

    It uses the DevTools protocol, since Playwright's routing skips the later hops of a redirect.
    """

    def __init__(self, devtools: playwright.CDPSession) -> None:
        self._devtools = devtools
        self._tabs: dict[int, NetworkLog] = {}
        self._tab_ids = count()

    @classmethod
    async def start(cls, process: playwright.Browser) -> "RequestInterceptor":
        interceptor = cls(await process.new_browser_cdp_session())
        interceptor._devtools.on("Fetch.requestPaused", interceptor._on_request)
        await interceptor._devtools.send("Fetch.enable")
        return interceptor

    def sessions(self) -> set[Session]:
        return {network.session for network in list(self._tabs.values())}

    def connect(self, network: NetworkLog) -> tuple[str, Callable[[], object]]:
        """Return a user agent that identifies a new tab, and a function that disconnects it."""
        number = next(self._tab_ids)
        self._tabs[number] = network

        def disconnect() -> None:
            self._tabs.pop(number).is_closed = True

        return f"{USER_AGENT} tab/{number}", disconnect

    async def _on_request(self, event: dict[str, Any]) -> None:
        paused, resource_type = event["request"], event["resourceType"]
        headers = {name.lower(): value for name, value in paused["headers"].items()}
        tab_id = _TAB_ID.search(headers.get("user-agent", ""))
        network = self._tabs.get(int(tab_id[1])) if tab_id else None
        if not network or not network.accepts(resource_type):
            return await self._respond(event, None)
        entries = paused.get("postDataEntries", ())
        body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in entries)
        # Client hints would name the browser, which the user agent does not claim to be.
        kept = [p for p in headers.items() if p[0] not in _OWN_HEADERS and "sec-ch-" not in p[0]]
        request = Request(urldefrag(paused["url"]).url, paused["method"], body, tuple(kept))
        if resource_type == "Document":
            network.paused_streams.clear()
        elif paused.get("urlFragment") == _EVENT_SOURCE:
            return await self._respond(event, await _next_events(network, request))
        network.in_flight += 1
        network.navigating += resource_type == "Document"
        try:
            response = await _in_thread(lambda: network.respond(request, resource_type))
            await self._respond(event, response)
        finally:
            network.in_flight -= 1
            network.navigating -= resource_type == "Document"

    async def _respond(self, event: dict[str, Any], response: Response | None) -> None:
        command, details = "Fetch.failRequest", dict[str, object](errorReason="Aborted")
        if response:
            command = "Fetch.fulfillRequest"
            details = {
                "responseCode": response.status,
                "responsePhrase": "-",  # DevTools refuses an unusual code that has none.
                "binaryResponseHeaders": base64.b64encode(_joined(response.headers)).decode(),
                "body": base64.b64encode(response.body).decode(),
            }
        with suppress(playwright.Error):  # The tab may have moved on or closed.
            await self._devtools.send(command, {"requestId": event["requestId"], **details})


def _joined(headers: Headers) -> bytes:
    return "\0".join(f"{name}: {value}" for name, value in headers).encode(errors="surrogateescape")


async def _next_events(network: NetworkLog, request: Request) -> Response | None:
    if not network.opens_streams:
        return None
    stream = network.paused_streams.pop(request.url, None) or EventStream(network, request)
    part, has_more = await _in_thread(stream.next_part) or (None, False)
    if has_more:
        network.paused_streams[request.url] = stream
    return part


async def _in_thread(work: Callable[[], T]) -> T | None:
    """Run `work` in a daemon thread. An executor's would delay exit while a request hangs."""
    result: Future[T | None] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except RuntimeError:  # The client was closed during the request.
            result.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
