"""Intercepts the browser's requests, so that deepwell's HTTP client sends them.

A live tab's proxy is unreachable, so a request that is not intercepted goes nowhere. Scripts and
redirects thus get the same address checks, robots.txt, rate limit and retries as plain requests.
"""

import asyncio
import base64
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urldefrag

from playwright import async_api as playwright

from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import USER_AGENT, Session

_OWN_HEADERS = ("user-agent", "accept-encoding", "content-length", "host", "proxy-connection")
_TAB_ID = re.compile(r" tab/(\d+)$")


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
        return f"{USER_AGENT} tab/{number}", lambda: self._tabs.pop(number)

    async def _on_request(self, event: dict[str, Any]) -> None:
        paused, resource_type = event["request"], event["resourceType"]
        headers = {name.lower(): value for name, value in paused["headers"].items()}
        tab_id = _TAB_ID.search(headers.get("user-agent", ""))
        network = self._tabs.get(int(tab_id[1])) if tab_id else None
        is_stream = headers.get("accept") == "text/event-stream"
        if not network or not network.accepts(resource_type) or is_stream:
            return await self._respond(event, None)
        entries = paused.get("postDataEntries", ())
        body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in entries)
        # Client hints would name the browser, which the user agent does not claim to be.
        kept = [p for p in headers.items() if p[0] not in _OWN_HEADERS and "sec-ch-" not in p[0]]
        request = Request(urldefrag(paused["url"]).url, paused["method"], body, tuple(kept))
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
                "responseHeaders": [{"name": k, "value": v} for k, v in response.headers],
                "body": base64.b64encode(response.body).decode(),
            }
        with suppress(playwright.Error):  # The tab may have moved on or closed.
            await self._devtools.send(command, {"requestId": event["requestId"], **details})


async def _in_thread(work: Callable[[], Response | None]) -> Response | None:
    """Run `work` in a daemon thread. An executor's would delay exit while a request hangs."""
    result: Future[Response | None] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except RuntimeError:  # The client was closed during the request.
            result.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
