"""Opens pages in Chromium."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from playwright import async_api as playwright

from deepwell.errors import BusyError
from deepwell.pages.addresses import place_of
from deepwell.pages.chromium import Chromium
from deepwell.pages.live import LiveTab
from deepwell.pages.page import Page
from deepwell.pages.snapshot import script
from deepwell.pages.tab import Tab
from deepwell.pages.traffic import Switchboard, Traffic
from deepwell.pages.viewer import NO_NETWORK, VIEWPORT, Viewer
from deepwell.pages.wire import uses_proxy


class Browser:
    def __init__(self) -> None:
        self._chromium = Chromium()
        self._idle: list[Viewer] = []
        self._board: Switchboard | None = None
        self._lock = threading.Lock()

    @contextmanager
    def show(self, page: Page) -> Iterator[Tab]:
        """A saved page, with scripts off and no network."""
        run = self._chromium.run
        with self._lock:
            viewer = self._idle.pop() if self._idle else run(Viewer.start(self._chromium.process))
        try:
            run(viewer.show(page))
            yield Tab(self._chromium, viewer.tab, page.source)
        except BaseException:
            # The tab may be hung, so it is not reused.
            self._chromium.discard(viewer.tab.context)
            raise
        self._idle.append(viewer)

    @contextmanager
    def live(self, traffic: Traffic) -> Iterator[LiveTab]:
        """A blank tab with the visit's cookies, whose requests all go through `traffic`."""
        run = self._chromium.run
        with ExitStack() as cleanup:
            with self._lock:
                board = self._board = self._board or run(Switchboard.start(self._chromium.process))
                others, most = board.visits() - {traffic.visit}, traffic.visit.web.most_tabs
                if most and len(others) >= most:
                    raise BusyError(f"All {most} browsers are in use. Try again shortly.")
                user_agent, disconnect = board.connect(traffic)
            cleanup.callback(disconnect)
            context = run(self._new_context(traffic, user_agent))
            cleanup.callback(self._chromium.discard, context)
            yield LiveTab(self._chromium, run(context.new_page()), traffic)

    async def _new_context(self, traffic: Traffic, user_agent: str) -> playwright.BrowserContext:
        proxy = NO_NETWORK.copy()
        if not uses_proxy() and not traffic.sealed:
            # Web sockets cannot be carried, so those of the site itself go direct.
            place = place_of(traffic.visit.url)
            proxy["bypass"] = f"{proxy['bypass']},ws://{place},wss://{place}"
        session: Any = traffic.visit.session.model_dump()
        context = await self._chromium.process.new_context(
            viewport=VIEWPORT,
            user_agent=user_agent,
            locale="en-US",
            proxy=proxy,
            service_workers="block",
            accept_downloads=False,
            storage_state=session,
        )
        await context.add_init_script(script("watch.js"))
        return context

    @property
    def is_running(self) -> bool:
        return self._chromium.process.is_connected()

    def close(self) -> None:
        self._chromium.close()
