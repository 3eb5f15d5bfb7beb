"""Opens pages in Chromium."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from playwright import async_api as playwright

from deepwell.errors import BusyError
from deepwell.fetching.browser.chromium import Chromium
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.browser.network_log import NetworkLog, RequestInterceptor
from deepwell.fetching.browser.offline_tab import NO_NETWORK, VIEWPORT, OfflineTab
from deepwell.fetching.browser.snapshot import script
from deepwell.fetching.browser.tab import Tab
from deepwell.fetching.transport import uses_proxy
from deepwell.pages.page import Page
from deepwell.pages.urls import host_and_port


class Browser:
    def __init__(self) -> None:
        self._chromium = Chromium()
        self._idle: list[OfflineTab] = []
        self._board: RequestInterceptor | None = None
        self._lock = threading.Lock()

    @contextmanager
    def show(self, page: Page) -> Iterator[Tab]:
        """A saved page, with scripts off and no network."""
        run = self._chromium.run
        with self._lock:
            viewer = (
                self._idle.pop() if self._idle else run(OfflineTab.start(self._chromium.process))
            )
        try:
            run(viewer.show(page))
            yield Tab(self._chromium, viewer.tab, page.source)
        except BaseException:
            # The tab may be hung, so it is not reused.
            self._chromium.discard(viewer.tab.context)
            raise
        self._idle.append(viewer)

    @contextmanager
    def live(self, network: NetworkLog) -> Iterator[LiveTab]:
        """A blank tab with the visit's cookies, whose requests all go through `network`."""
        run = self._chromium.run
        with ExitStack() as cleanup:
            with self._lock:
                board = self._board = self._board or run(
                    RequestInterceptor.start(self._chromium.process)
                )
                others, most = board.sessions() - {network.session}, network.session.web.most_tabs
                if most and len(others) >= most:
                    raise BusyError(f"All {most} browsers are in use. Try again shortly.")
                user_agent, disconnect = board.connect(network)
            cleanup.callback(disconnect)
            context = run(self._new_context(network, user_agent))
            cleanup.callback(self._chromium.discard, context)
            yield LiveTab(self._chromium, run(context.new_page()), network)

    async def _new_context(self, network: NetworkLog, user_agent: str) -> playwright.BrowserContext:
        proxy = NO_NETWORK.copy()
        if not uses_proxy() and not network.offline:
            # Web sockets cannot be carried, so those of the site itself go direct.
            place = host_and_port(network.session.url)
            proxy["bypass"] = f"{proxy['bypass']},ws://{place},wss://{place}"
        state: Any = network.session.storage_state.model_dump()
        context = await self._chromium.process.new_context(
            viewport=VIEWPORT,
            user_agent=user_agent,
            locale="en-US",
            proxy=proxy,
            service_workers="block",
            accept_downloads=False,
            storage_state=state,
        )
        await context.add_init_script(script("watch.js"))
        return context

    @property
    def is_running(self) -> bool:
        return self._chromium.process.is_connected()

    def close(self) -> None:
        self._chromium.close()
