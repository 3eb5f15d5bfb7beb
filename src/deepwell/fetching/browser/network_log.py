"""Answers a tab's requests from its session or a cache, and records them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock, Semaphore
from typing import Any
from weakref import WeakSet

from deepwell.errors import DeepwellError, FetchError
from deepwell.fetching.archive.base import ExcusableMissError
from deepwell.fetching.browser.traffic import DATA_TYPES, Exchange, Traffic
from deepwell.fetching.data_files import is_data_file
from deepwell.fetching.messages import Request, Response, status_message
from deepwell.fetching.session import Session
from deepwell.pages.urls import same_site

_CODE_TYPES = ("Script", "Stylesheet", "Other")  # A worker's script is "Other".
_PICTURE_TYPES = ("Image", "Font")
_PARALLEL_REQUESTS = 6
_STREAM_PAUSE_SECONDS = 1.5


StandIn = Callable[[Request, str], Response | None]
"""May answer a request in place of the site. It is also told the type of the resource."""


@dataclass
class NetworkLog:
    """One tab's requests. Only pages and data are logged, not styles or scripts."""

    session: Session
    pictures: bool = False
    offline: bool = False
    """Answer from `cache` alone, and log other requests without sending them."""
    cache: dict[str, Response] = field(default_factory=dict)
    """Responses by URL: scripts, styles, and the pages and data seen while `recording`."""
    recording: bool = True
    prefetched: dict[str, Response] = field(default_factory=dict)
    """Responses already fetched, each used once in place of a request."""
    withheld: set[str] = field(default_factory=set)
    """Addresses that are not to be opened. Their requests are logged, and not sent."""
    stays: bool = False
    """Whether every page is withheld in that way."""
    only_reads: bool = False
    """Whether every request but a GET is."""
    counted: bool = True
    """Whether its tab counts towards `Web.max_browser_sessions`."""
    stand_in: StandIn | None = None
    statuses: dict[str, int] = field(default_factory=dict)
    """The HTTP status of each page opened, by URL."""
    in_flight: int = 0
    """How many requests are in flight; `navigating` counts those for pages."""
    navigating: int = 0
    started: int = 0
    """How many requests for pages and data there have been; `finished` counts those logged."""
    finished: int = 0
    opening_streams: int = 0
    """How many event streams and WebSockets have not answered yet."""
    paused_streams: dict[str, Any] = field(default_factory=dict)
    """By URL, the event streams whose next events the browser is about to ask for."""
    is_closed: bool = False
    _streams_quiet_at: float = 0
    _failed_while_recording: set[str] = field(default_factory=set)
    _slots: Semaphore = field(default_factory=lambda: Semaphore(_PARALLEL_REQUESTS))
    _watchers: WeakSet[Traffic] = field(default_factory=WeakSet)
    _watchers_lock: Lock = field(default_factory=Lock)

    def watch(self, most_exchanges: int | None = None) -> Traffic:
        """Return a record of the requests from now on."""
        traffic = Traffic(most_exchanges)
        with self._watchers_lock:
            self._watchers.add(traffic)
        return traffic

    def _watching(self) -> list[Traffic]:
        with self._watchers_lock:
            return list(self._watchers)

    def accepts(self, resource_type: str) -> bool:
        return resource_type in DATA_TYPES + _CODE_TYPES or (
            self.pictures and resource_type in _PICTURE_TYPES
        )

    def note_stream_activity(self) -> None:
        self._streams_quiet_at = time.monotonic() + _STREAM_PAUSE_SECONDS

    @property
    def opens_streams(self) -> bool:
        """Whether streams reach the site. Nothing can stand in for one, or see what it carries."""
        return not self.offline and not self.stand_in

    @property
    def is_streaming(self) -> bool:
        """Whether a stream has lately opened or carried a message, so that more may follow."""
        return self.opening_streams > 0 or time.monotonic() < self._streams_quiet_at

    def record_broken_stream(self, url: str, message: str) -> None:
        """Note a stream that did not open, unless it did not on the form's page either."""
        address = url.partition("?")[0]
        if self.recording or address not in self._failed_while_recording:
            for traffic in self._watching():
                traffic.broken_streams.append(message)
        self._record_failure(address, FetchError(message))

    def _record_failure(self, url: str, error: DeepwellError) -> None:
        # A URL that already failed on the form's page says nothing about the query.
        if self.recording:
            self._failed_while_recording.add(url)
        if self.recording or url not in self._failed_while_recording:
            for traffic in self._watching():
                traffic.errors.append(error)

    def respond(self, request: Request, resource_type: str) -> Response | None:
        """Return the response to give the browser, or None if the request failed."""
        url, is_get = request.url, request.method == "GET"
        is_data, is_document = resource_type in DATA_TYPES, resource_type == "Document"
        # Most of what other sites give is incidental. The reader of the page judges the rest.
        is_essential = is_document or (is_data and same_site(url, self.session.url))
        is_own_script = resource_type == "Script" and same_site(url, self.session.url)
        response = self.prefetched.pop(url, None)
        if not response and self.stand_in:
            response = self.stand_in(request, resource_type)
        if not response and is_get and (self.offline or not is_data):
            response = self.cache.get(url)
        self.started += is_data
        is_barred = (self.stays and is_document) or (self.only_reads and not is_get)
        is_withheld = self.offline or url in self.withheld or is_barred
        if not response and not is_withheld:
            try:
                with self._slots:
                    response = self.session.exchange(
                        request, robots=is_data, asset=not is_data, jar=False
                    )
            except DeepwellError as error:
                is_excused = isinstance(error, ExcusableMissError) and not is_document
                if (is_essential or is_own_script) and not is_excused:
                    self._record_failure(url, error)
                elif is_data:
                    self._log(Exchange(request, None, is_document, error))
                return None
            # Many pages name a script that is not there. One that fails to come is a fault.
            has_failed = is_own_script and (response.status >= 500 or response.status == 429)
            if has_failed or (is_essential and not is_document and response.status >= 400):
                self._record_failure(url, FetchError(status_message(url, response.status)))
            if is_get and (self.recording or not is_data):
                self.cache[url] = response
        if response and is_document:
            self.statuses[url] = response.status
        if is_data:
            self._log(Exchange(request, response, is_document))
        # "No content" leaves the page in place when a navigation is not sent, or brings a file.
        if not response or (is_document and is_data_file(response)):
            return Response(url, 204)
        return response

    def _log(self, exchange: Exchange) -> None:
        self.finished += 1
        for traffic in self._watching():
            traffic.add(exchange)
