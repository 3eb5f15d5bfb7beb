"""Holds a query's current page, and loads the next by plain HTTP or in a browser tab."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from typing import TYPE_CHECKING

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage

if TYPE_CHECKING:
    from deepwell.fetching.browser.live_tab import LiveTab
    from deepwell.fetching.browser.snapshot import Snapshot

_PAUSE_SECONDS = 0.4
_SHOWN_SIZE = "(one) => one?.checkVisibility() && !one.disabled && 1 + one.childElementCount"


def _scrolling(*, to_end: bool) -> str:
    source = files("deepwell.sites.drivers").joinpath("scroll.js").read_text(encoding="utf-8")
    return f"(record) => ({source})(record, {int(to_end)})"


class Navigator:
    """The current page of one session. It is in `tab` while a browser is in use."""

    def __init__(
        self,
        session: Session,
        web: Web,
        *,
        counted: bool = True,
        cache: dict[str, Response] | None = None,
    ) -> None:
        self._counted = counted
        self.session = session
        self.web = web
        self.view: VisiblePage
        self.tab: LiveTab | None = None
        self._snapshot: Snapshot
        self.response: Response | None = None
        """The latest that came by plain HTTP."""
        self._request: Request | None = None
        self.cache = {} if cache is None else cache
        """Scripts and styles, so that a second tab does not fetch them again."""
        self._open_tab = ExitStack()
        self.stand_in: Callable[[Request, bool], Response | None] | None = None
        """What answers a tab's requests in place of the site."""

    def close(self) -> None:
        self.tab = None
        self._open_tab.close()

    def branch(self, *, counted: bool = True) -> "Navigator":
        """Return a navigator with the same cookies, to read other pages while this one stays."""
        if self.tab:
            self.session.set_cookies(self.tab.storage_state())
        return Navigator(
            self.session, self.web, counted=self._counted and counted, cache=self.cache
        )

    def send(self, request: Request, referrer: str | None = None) -> None:
        self.set_response(self.session.send(request, referrer))
        self._request = request

    def goto(self, url: str) -> None:
        """Open an address, in the browser if that is in use."""
        if not self.tab:
            return self.send(Request(url), self.view.page.url)
        self.tab.network.log.clear()
        self.tab.goto(url)
        return self.snapshot()

    def requests(self) -> list[Request]:
        """Return the answered requests that the latest step made."""
        if self.tab:
            return [each.request for each in self.tab.network.log if each.response]
        return [self._request] if self._request else []

    def set_response(self, response: Response) -> None:
        """Go on by plain HTTP from this response, with the browser's cookies if it was open."""
        if self.tab:
            self.session.set_cookies(self.tab.storage_state())
            self.close()
        self.view, self.response = VisiblePage(response.shown_page(self.session.url)), response

    def open_tab(self) -> "LiveTab":
        """Go on in the browser. A page already fetched is shown there, not asked for again."""
        from deepwell.fetching.browser.network_log import NetworkLog

        self.tab = tab = self._open_tab.enter_context(
            self.web.browser.live(
                NetworkLog(
                    self.session, cache=self.cache, counted=self._counted, stand_in=self.stand_in
                )
            )
        )
        tab.goto(self.response.url if self.response else self.session.address.url, self.response)
        tab.network.recording = not self.response
        self.snapshot()
        return tab

    def snapshot(self) -> None:
        """Make what the tab shows now the current page."""
        assert self.tab
        self._snapshot = self.tab.snapshot()
        self.view = VisiblePage(self._snapshot.page, self._snapshot.hidden)

    def take_error(self) -> DeepwellError | None:
        """Return why a request of the tab failed, if one did since the last call."""
        return self.tab.take_error() if self.tab else None

    def click(self, element: Element) -> None:
        assert self.tab
        self.tab.take_error()
        self.tab.network.log.clear()
        self.tab.click(self._snapshot, element)
        self.snapshot()

    def enter(self, box: Element, text: str, button: Element | None) -> None:
        """Type over what a box holds, and press its button or else Enter."""
        assert self.tab
        self.tab.take_error()
        self.tab.network.log.clear()
        self.tab.call_on(self._snapshot, box, "(box) => (box.focus(), box.select())")
        self.tab.type(text)
        if button:
            self.tab.click(self._snapshot, button)
        else:
            self.tab.press("Enter")
            self.tab.settle()
        self.snapshot()

    def scroll(self, record: Node, *, to_end: bool) -> None:
        assert self.tab
        # A record that is a line of text has no element of its own.
        root = self.view.page.document.root
        holder = record.closest("*") if record.closest("html") == root else None
        if not (element := holder or root):
            return
        self.tab.take_error()
        self.tab.call_on(self._snapshot, element, _scrolling(to_end=to_end))
        self.tab.settle()
        self.snapshot()

    def load_more(self, holder: Element, button: Element | None, times: int) -> None:
        """Press a button, or else scroll to a list's end, while the list's `holder` grows."""
        assert self.tab
        self.tab.take_error()
        self.tab.network.log.clear()
        size = self.tab.call_on(self._snapshot, holder, _SHOWN_SIZE)
        for _ in range(times):
            if not button:
                self.tab.call_on(self._snapshot, holder, _scrolling(to_end=True))
                self.tab.settle()
            elif self.tab.call_on(self._snapshot, button, _SHOWN_SIZE):
                self.tab.click(self._snapshot, button)
            before, size = size, self.tab.call_on(self._snapshot, holder, _SHOWN_SIZE)
            if not size or size <= before or self.tab.network.errors:
                break
        self.snapshot()

    def wait(self) -> None:
        assert self.tab
        time.sleep(_PAUSE_SECONDS)
        self.tab.settle()
        self.snapshot()
