"""A browser tab on a site, which opens when it is needed."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from deepwell.fetching.browser.traffic import Traffic
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Response
from deepwell.fetching.session import Session
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.document import Document

if TYPE_CHECKING:
    from deepwell.fetching.browser.live_tab import LiveTab
    from deepwell.fetching.browser.snapshot import Snapshot

_PAUSE_SECONDS = 0.4
_LONGEST_HISTORY = 100
_SHOWN_SIZE = "(one) => one?.checkVisibility() && !one.disabled && 1 + one.childElementCount"
_SCROLL_TO_TOP = """document.querySelectorAll("*").forEach((each) => {
  if (each.scrollTop) each.scrollTo({ top: 0, behavior: "instant" });
})"""
_BLOCK_EVENTS = """(control) => {
  const hasField = control.parentElement.querySelector("select, input:read-write");
  const blocked = hasField ? control : control.parentElement;
  const block = (event) => {
    if (!event.composedPath().includes(blocked)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const types = "click keydown keyup mousedown mouseup pointerdown pointerup".split(" ");
  types.forEach((type) => addEventListener(type, block, { capture: true }));
}"""


def _scrolling(*, to_end: bool) -> str:
    source = files("deepwell.sites.routes").joinpath("scroll.js").read_text(encoding="utf-8")
    return f"(record) => ({source})(record, {int(to_end)})"


class Window:
    """One session's tab. Each action returns its own traffic, and renews `view`.

    `settings` are those of `Browser.live`.
    """

    def __init__(self, session: Session, web: Web, **settings: Any) -> None:
        self.session = session
        self.web = web
        self.view: VisiblePage
        self.traffic = Traffic()
        """Of the latest action."""
        self.history = Traffic()
        """The first requests since the tab opened."""
        self.cache: dict[str, Response] = settings.pop("cache", {})
        """Scripts and styles, so that a second tab does not fetch them again."""
        self._settings = settings
        self._tab: LiveTab | None = None
        self._snapshot: Snapshot
        self._open_tab = ExitStack()

    @property
    def is_open(self) -> bool:
        return self._tab is not None

    @property
    def tab(self) -> "LiveTab":
        assert self._tab
        return self._tab

    def another(self) -> "Window":
        """Return a second window with this one's cookies, to use while this one stays."""
        self.share_cookies()
        return Window(self.session, self.web, cache=self.cache, **self._settings)

    def share_cookies(self) -> None:
        """Give the session the tab's cookies, so that plain HTTP can go on from here."""
        if self._tab:
            self.session.set_cookies(self._tab.storage_state())

    def close(self) -> None:
        self._tab = None
        self._open_tab.close()

    def open(self, response: Response | None = None, *, url: str | None = None) -> Traffic:
        """Load the site's address or another, or show a page that was already fetched."""
        if not self._tab:
            tab = self.web.browser.live(self.session, cache=self.cache, **self._settings)
            self._tab = self._open_tab.enter_context(tab)
            self.history = self._tab.watch(_LONGEST_HISTORY)
        traffic = self._tab.load(
            response.url if response else url or self.session.address.url, response
        )
        if response:
            self._tab.begin_query()
        return self._after(traffic)

    def begin_query(self) -> None:
        """Start a new action, which is to fill in the form. The form's page has loaded by now."""
        self.tab.begin_query()
        self.traffic = self.tab.watch()

    def begin_sending(self) -> Traffic:
        """Start a new action, which is to send the form. Return its traffic."""
        filling, self.traffic = self.traffic, self.tab.watch()
        # What failed while the form was filled may be why nothing is found.
        self.traffic.errors += filling.errors
        self.traffic.broken_streams += filling.broken_streams
        return self.traffic

    def goto(self, url: str) -> Traffic:
        return self._after(self.tab.goto(url))

    def click(self, element: Element) -> Traffic:
        return self._after(self.tab.click(self._snapshot, element))

    def block_events(self, control: Element) -> None:
        """Keep clicks and keys from a control and those beside it, until the page is left."""
        self.tab.call_on(self._snapshot, control, _BLOCK_EVENTS)

    def enter(self, box: Element, text: str, button: Element | None) -> Traffic:
        """Type over what a box holds, and press its button or else Enter."""
        tab = self.tab
        traffic = tab.watch()
        tab.call_on(self._snapshot, box, "(box) => (box.focus(), box.select())")
        tab.type(text)
        if button:
            tab.click(self._snapshot, button)
        else:
            tab.press("Enter")
            tab.settle()
        return self._after(traffic)

    def scroll(self, record: Node, *, to_end: bool) -> Traffic:
        """Scroll the list that has a record, by a window's height or to its end."""
        tab, root = self.tab, self.view.page.document.root
        traffic = tab.watch()
        # A record that is a line of text has no element of its own.
        holder = record.closest("*") if record.closest("html") == root else None
        if element := holder or root:
            tab.call_on(self._snapshot, element, _scrolling(to_end=to_end))
            tab.settle()
        return self._after(traffic)

    def scroll_to_top(self) -> None:
        """Scroll the page and each of its lists to the top, as a part of the latest action."""
        self.tab.evaluate(_SCROLL_TO_TOP)
        self.pause()

    def load_more(self, holder: Element, button: Element | None, times: int) -> Traffic:
        """Press a button, or else scroll to a list's end, while the list's `holder` grows."""
        tab, snapshot = self.tab, self._snapshot
        traffic = tab.watch()
        size = tab.call_on(snapshot, holder, _SHOWN_SIZE)
        for _ in range(times):
            if not button:
                tab.call_on(snapshot, holder, _scrolling(to_end=True))
                tab.settle()
            elif tab.call_on(snapshot, button, _SHOWN_SIZE):
                tab.click(snapshot, button)
            before, size = size, tab.call_on(snapshot, holder, _SHOWN_SIZE)
            if not size or size <= before or traffic.error:
                break
        return self._after(traffic)

    def _after(self, traffic: Traffic) -> Traffic:
        self.traffic = traffic
        self.look()
        return traffic

    def look(self) -> VisiblePage:
        """Renew `view` with what the tab shows now, and return it."""
        self._snapshot = self.tab.snapshot()
        self.view = VisiblePage(self._snapshot.page, self._snapshot.hidden)
        return self.view

    def pause(self) -> None:
        """Give the page's scripts a moment, and look again."""
        time.sleep(_PAUSE_SECONDS)
        self.tab.settle()
        self.look()

    def until(self, is_done: Callable[[], object], seconds: float) -> bool:
        """Look at the page again until `is_done` says so. Return False if the time ran out."""
        deadline = time.monotonic() + seconds
        while not is_done():
            if time.monotonic() >= deadline:
                return False
            self.pause()
        return True

    def document(self) -> Document:
        """Return the page as it was at the latest look, with the latest action's traffic."""
        traffic = self.traffic
        return Document(
            self.view,
            tuple(traffic.exchanges),
            traffic.page_at(self.tab.url),
            is_live=True,
            broken_streams=tuple(traffic.broken_streams),
            history=tuple(self.history.exchanges),
            cache=self.cache,
        )
