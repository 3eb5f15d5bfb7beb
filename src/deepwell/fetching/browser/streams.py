"""Carries a tab's event streams and WebSockets through its session."""

import asyncio
import base64
import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import httpcore2
import httpx2
from playwright import async_api as playwright
from wsproto import ConnectionType, events
from wsproto.connection import Connection
from wsproto.utilities import ProtocolError

from deepwell import limits
from deepwell.errors import DeepwellError
from deepwell.fetching.archive.base import BodyReader
from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.connections import deadline
from deepwell.fetching.messages import Request, Response, status_message
from deepwell.fetching.transport import headers_of, read_body
from deepwell.language.regex import regex
from deepwell.pages.page import too_large
from deepwell.pages.urls import same_site

_POLL_SECONDS = 0.02
_READ_BYTES = 65536
_LAST_EVENT_END = regex(rb".*(?:\r\n\r\n|\n\n|\r\r)", re.S)
# watch.js hides from the page the reconnection that follows this event.
_PAUSE = b"retry: 10\nevent: deepwell-pause\ndata:\n\n"
_USUAL_RETRY = b"retry: 3000\n\n"


def _exchange(network: NetworkLog, request: Request, read: BodyReader) -> Response | None:
    """Return a stream's response once it has ended. A failure to open it is recorded."""
    is_essential = same_site(request.url, network.session.url)
    network.opening_streams += 1
    opened = threading.Event()

    def reader(response: httpx2.Response) -> bytes:
        if response.status_code >= 300:
            return read_body(response)
        opened.set()
        network.note_stream_activity()
        network.opening_streams -= 1
        deadline.set(None)
        return read(response)

    try:
        response = network.session.exchange(
            request, robots=is_essential, asset=True, jar=False, read=reader
        )
        if response.status >= 400 and is_essential:
            network.record_broken_stream(request.url, status_message(request.url, response.status))
        return response
    except DeepwellError as error:
        if is_essential and not opened.is_set():
            network.record_broken_stream(request.url, str(error))
    except RuntimeError:  # The client was closed during the request.
        pass
    finally:
        network.opening_streams -= not opened.is_set()
    return None


class EventStream:
    """One EventSource. An intercepted request takes only a whole body, so each gets a part.

    The browser then asks again, and is given the next events of the same connection.
    """

    def __init__(self, network: NetworkLog, request: Request) -> None:
        self._network, self._request = network, request
        self._parts: SimpleQueue[Response | None] = SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    def next_part(self) -> tuple[Response | None, bool]:
        """Return the next events as a response, and whether the stream has more."""
        while not self._network.is_closed:
            with suppress(Empty):
                part = self._parts.get(timeout=1)
                return part, part is not None and part.body.endswith(_PAUSE)
        return None, False

    def _run(self) -> None:
        self._parts.put(_exchange(self._network, self._request, self._read))

    def _read(self, response: httpx2.Response) -> bytes:
        head = self._request.url, response.status_code, headers_of(response)
        self._parts.put(Response(*head, _PAUSE))
        pending = b""
        for chunk in response.iter_bytes():
            if len(pending := pending + chunk) > limits.PAGE_BYTES:
                raise too_large(self._request.url)
            if self._network.is_closed:
                break
            if whole := _LAST_EVENT_END.match(pending):
                pending = pending[whole.end() :]
                self._parts.put(Response(*head, whole[0] + _PAUSE))
                if b"data" in whole[0]:
                    self._network.note_stream_activity()
        return _USUAL_RETRY


class SocketRelay:
    """One WebSocket (RFC 6455), between the page's stand-in for it and the server."""

    def __init__(self, network: NetworkLog, route: playwright.WebSocketRoute) -> None:
        self._network, self._route = network, route
        self._loop = asyncio.get_running_loop()
        self._outgoing: SimpleQueue[str | bytes | None] = SimpleQueue()
        route.on_message(self._outgoing.put)
        route.on_close(lambda *_: self._outgoing.put(None))

    @classmethod
    async def start(
        cls,
        network: NetworkLog,
        context: playwright.BrowserContext,
        route: playwright.WebSocketRoute,
    ) -> None:
        relay, url = cls(network, route), re.sub("^ws", "http", route.url)
        network.note_stream_activity()
        cookies = "; ".join(f"{c['name']}={c['value']}" for c in await context.cookies(url))
        page = httpx2.URL(context.pages[-1].url if context.pages else network.session.url)
        headers = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
            "Sec-WebSocket-Protocol": ", ".join(route.protocols),
            "Origin": f"{page.scheme}://{page.netloc.decode()}",
            "Cookie": cookies,
        }
        request = Request(url, headers=tuple(pair for pair in headers.items() if pair[1]))
        threading.Thread(target=relay._run, args=(request,), daemon=True).start()

    def _run(self, request: Request) -> None:
        if self._network.opens_streams:
            _exchange(self._network, request, self._read)
        self._in_browser(lambda: asyncio.ensure_future(self._close()))

    async def _close(self) -> None:
        with suppress(playwright.Error):
            await self._route.close()

    def _in_browser(self, work: Callable[..., Any], *arguments: object) -> None:
        if not self._network.is_closed:
            with suppress(RuntimeError):  # The browser has closed.
                self._loop.call_soon_threadsafe(work, *arguments)

    def _read(self, response: httpx2.Response) -> bytes:
        if response.status_code == 101:
            with suppress(httpcore2.NetworkError, ProtocolError):
                self._relay(response.extensions["network_stream"])
        return b""

    def _relay(self, stream: httpcore2.NetworkStream) -> None:
        connection, pieces = Connection(ConnectionType.CLIENT), list[Any]()
        while not self._network.is_closed:
            while not self._outgoing.empty():
                if (message := self._outgoing.get()) is None:
                    return stream.write(connection.send(events.CloseConnection(1000)))
                is_text = isinstance(message, str)
                frame: Any = events.TextMessage if is_text else events.BytesMessage
                stream.write(connection.send(frame(message)))
                self._network.note_stream_activity()
            with suppress(httpcore2.ReadTimeout):
                connection.receive_data(stream.read(_READ_BYTES, _POLL_SECONDS) or None)
            for event in connection.events():
                if isinstance(event, events.CloseConnection):
                    return None
                if isinstance(event, events.Ping):
                    stream.write(connection.send(event.response()))
                elif isinstance(event, events.Message):
                    pieces.append(event.data)
                    if sum(map(len, pieces)) > limits.PAGE_BYTES:
                        raise too_large(self._route.url)
                    if event.message_finished:
                        is_text = isinstance(event, events.TextMessage)
                        self._in_browser(self._route.send, ("" if is_text else b"").join(pieces))
                        self._network.note_stream_activity()
                        pieces = []
        return None
