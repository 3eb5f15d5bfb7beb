"""A tab on a live site, with its scripts running."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urldefrag

from playwright import async_api as playwright

from deepwell import limits
from deepwell.errors import BrowserError, FetchError, LimitError, NotHtmlError
from deepwell.fetching.browser.chromium import CALL_SECONDS, Chromium
from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.browser.snapshot import (
    NODE_REGISTRY,
    Snapshot,
    annotated_markup,
    script,
    strip_node_ids,
)
from deepwell.fetching.browser.tab import Tab
from deepwell.fetching.browser.traffic import Traffic, data_file_among
from deepwell.fetching.cookies import StorageState
from deepwell.fetching.messages import READ_BY_QUERY, Response
from deepwell.pages.page import Page, now
from deepwell.pages.tree import Element
from deepwell.pages.urls import same_site

_POLL_SECONDS = 0.04
_QUIET_SECONDS = 0.2
# How long to wait for a page that keeps changing but has stopped growing.
_ANIMATION_SECONDS = 6
# Allows for the rate limit and retries. A request that takes longer is taken for a long poll.
_LONG_POLL_SECONDS = 30
_ACTIVITY = "(longPolls) => window[Symbol.for('deepwell.activity')]?.(longPolls) ?? {}"


class LiveTab(Tab):
    """A tab whose requests go through a `NetworkLog`."""

    def __init__(self, chromium: Chromium, page: playwright.Page, network: NetworkLog) -> None:
        super().__init__(chromium, page, network.session.url)
        self._network = network
        self._long_polls = 0
        self.alert: str | None = None
        """The text of the last dialog that a script opened."""
        page.context.on("page", self._follow_popup)
        self._run(self._watch_dialogs())

    async def _watch_dialogs(self) -> None:
        # Subscribing sends a message, so it must happen on the browser's own loop.
        self._page.context.on("dialog", self._dismiss)

    async def _dismiss(self, dialog: playwright.Dialog) -> None:
        self.alert = dialog.message or self.alert
        with suppress(playwright.Error):
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())

    def _follow_popup(self, popup: playwright.Page) -> None:
        """Switch to a new window of the same site, since results may open in one."""
        if same_site(popup.url, self.source):
            self._page = popup

    @property
    def url(self) -> str:
        return self._page.url

    @property
    def status(self) -> int:
        return self._network.statuses.get(urldefrag(self.url).url, 200)

    @property
    def requests_started(self) -> int:
        """Return how many requests for pages and data the tab has made."""
        return self._network.started

    @property
    def is_loading(self) -> bool:
        return self._network.in_flight > 0

    def watch(self, most_exchanges: int | None = None) -> Traffic:
        """Return a record of the tab's requests from now on."""
        return self._network.watch(most_exchanges)

    def begin_query(self) -> None:
        """Note that the form's page has loaded. Replies from now on are not cached."""
        self._network.recording = False

    @contextmanager
    def staying(self, *, only_reads: bool = False) -> Iterator[None]:
        """Keep the page in place, whatever link or form a click may lead to.

        With `only_reads`, its scripts may also send no request but a GET.
        """
        network = self._network
        before = network.stays, network.only_reads
        network.stays, network.only_reads = True, network.only_reads or only_reads
        try:
            yield
        finally:
            network.stays, network.only_reads = before

    @contextmanager
    def withholding(self, urls: set[str]) -> Iterator[None]:
        """Send no request for these addresses. Their exchanges have no response."""
        self._network.withheld = urls
        try:
            yield
        finally:
            self._network.withheld = set()

    def goto(self, url: str, response: Response | None = None) -> Traffic:
        """Open a URL and wait for it to settle. A given response is used in place of a request."""
        traffic = self.watch()
        if response:
            self._network.prefetched[urldefrag(url).url] = response
        try:
            self._run(self._page.goto(url, wait_until="commit", timeout=0), None)
        except BrowserError as error:
            if data_file_among(traffic.exchanges):
                raise NotHtmlError(f"{url} is a file, not a web page. {READ_BY_QUERY}") from None
            raise traffic.error or FetchError(
                f"{url} did not open as a web page. {error}"
            ) from None
        self.settle()
        return traffic

    def load(self, url: str, response: Response | None = None) -> Traffic:
        """Open a URL as a new page, even if the tab is at that address but for its fragment."""
        if "#" in url and urldefrag(url).url == urldefrag(self.url).url:
            self._run(self._page.goto("about:blank"))
        return self.goto(url, response)

    def settle(self) -> None:
        """Wait until no request or short timer is pending and the page has stopped changing."""
        timeout = limits.RETRY_AFTER_SECONDS + limits.REQUEST_SECONDS
        self._run(self._settle(), timeout)

    def is_busy(self) -> bool:
        """Return whether a request or a short timer is pending."""
        return self._run(self._activity())[0]

    async def _settle(self) -> None:
        changed_at = grew_at = answered_at = time.monotonic()
        last, largest, logged = None, 0, self._network.finished
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            moment, in_flight = time.monotonic(), self._network.in_flight
            self._long_polls = min(self._long_polls, in_flight)
            if in_flight > self._long_polls:
                # A navigation is always awaited; the client itself bounds it.
                if self._network.navigating or moment - answered_at < _LONG_POLL_SECONDS:
                    changed_at = grew_at = moment
                    continue
                self._long_polls = in_flight
            if self._network.finished != logged:
                answered_at, logged = moment, self._network.finished
            busy, size, text = await asyncio.wait_for(self._activity(), CALL_SECONDS)
            if busy or (size, text) != last or self._network.in_flight > self._long_polls:
                # On a busy machine the answer itself may have taken a while.
                changed_at, last = time.monotonic(), (size, text)
            if size > largest:
                grew_at, largest = moment, size
            if moment - changed_at >= _QUIET_SECONDS or moment - grew_at >= _ANIMATION_SECONDS:
                return

    async def _activity(self) -> tuple[bool, int, int]:
        states = []
        for frame in self._page.frames:
            # A frame that never loaded has no script context to answer in.
            if frame.url:
                try:
                    states.append(await frame.evaluate(_ACTIVITY, self._long_polls))
                except playwright.Error:  # It is between two documents.
                    states.append({"busy": True})
        size, text = (sum(state.get(key, 0) for state in states) for key in ("size", "text"))
        return self._network.is_streaming or any(state.get("busy") for state in states), size, text

    def snapshot(self) -> Snapshot:
        try:
            annotated, frames, charset = self._run(annotated_markup(self._page.main_frame))
        except BrowserError:  # The page moved on while it was being read.
            self.settle()
            annotated, frames, charset = self._run(annotated_markup(self._page.main_frame))
        if len(annotated) > 2 * limits.PAGE_BYTES:
            raise LimitError(f"{self.url} has grown too large to read. Narrow the query.")
        html, status = strip_node_ids(annotated), self.status
        page = Page(html, self.source, self.url, charset, now(), scripted=True, status=status)
        return Snapshot(page, annotated, frames)

    def call_on(self, snapshot: Snapshot, element: Element, function: str) -> Any:
        """Call a JavaScript function on the live element for one of the latest snapshot's."""
        frame, number = snapshot.locate(element)
        return self._run(_evaluate_or_navigate(frame, f"({function})({NODE_REGISTRY}[{number}])"))

    def evaluate_navigating(self, expression: str) -> Any:
        """Evaluate JavaScript that may start a navigation."""
        return self._run(_evaluate_or_navigate(self._page.main_frame, expression))

    def click(self, snapshot: Snapshot, element: Element) -> Traffic:
        traffic = self.watch()
        self.call_on(snapshot, element, script("press.js"))
        self.settle()
        return traffic

    def click_at(self, x: float, y: float) -> None:
        self._run(self._page.mouse.click(x, y))

    def move_to(self, x: float, y: float) -> None:
        self._run(self._page.mouse.move(x, y))

    @contextmanager
    def dragging(self, x: float, y: float) -> Iterator[None]:
        """Hold the mouse button down from this point on."""
        self.move_to(x, y)
        self._run(self._page.mouse.down())
        try:
            yield
        finally:
            self._run(self._page.mouse.up())

    def type(self, text: str, *, key_by_key: bool = False) -> None:
        """Type into the focused box. To cause one live search, only the last character is a key."""
        pasted = "" if key_by_key else text[:-1]
        if pasted:
            self._run(self._page.keyboard.insert_text(pasted))
        self._run(self._page.keyboard.type(text[len(pasted) :]))

    def press(self, key: str) -> None:
        self._run(self._page.keyboard.press(key))

    def storage_state(self) -> StorageState:
        return StorageState.model_validate({"cookies": self._run(self._page.context.cookies())})


async def _evaluate_or_navigate(frame: playwright.Frame, expression: str) -> Any:
    try:
        return await frame.evaluate(expression)
    except playwright.Error as error:
        if "context was destroyed" not in error.message:
            raise
    return None
