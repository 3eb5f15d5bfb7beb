"""The tabs of one Chromium process."""

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from playwright import async_api as playwright

from deepwell.digests import digest
from deepwell.errors import BusyError
from deepwell.fetching.archive.base import Archive
from deepwell.fetching.browser.chromium import Chromium
from deepwell.fetching.browser.interceptor import RequestInterceptor
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.browser.offline_tab import NO_NETWORK, VIEWPORT, OfflineTab
from deepwell.fetching.browser.snapshot import script
from deepwell.fetching.browser.streams import SocketRelay
from deepwell.fetching.browser.tab import Tab
from deepwell.fetching.cookies import StorageState
from deepwell.fetching.session import Session
from deepwell.pages.page import Page


class Browser:
    """Opens offline and live tabs. `max_sessions` gives the limit on sessions with live ones."""

    def __init__(self, max_sessions: Callable[[], int | None], archive: Archive | None) -> None:
        self._archive = archive
        self._tabs_opened: Counter[str] = Counter()
        self._max_sessions = max_sessions
        self._chromium = Chromium()
        self._idle: list[OfflineTab] = []
        self._interceptor: RequestInterceptor | None = None
        self._lock = threading.Lock()

    @contextmanager
    def show(self, page: Page) -> Iterator[Tab]:
        """Yield a tab that shows a saved page, with no scripts or network."""
        run, process = self._chromium.run, self._chromium.process
        with self._lock:
            offline = self._idle.pop() if self._idle else run(OfflineTab.start(process))
        try:
            run(offline.show(page))
            yield Tab(self._chromium, offline.tab, page.source)
        except BaseException:
            # The tab may be hung, so it is not reused.
            self._chromium.discard(offline.tab.context)
            raise
        self._idle.append(offline)

    @contextmanager
    def live(self, session: Session, **settings: Any) -> Iterator[LiveTab]:
        """Yield a blank tab with the session's cookies. `settings` are fields of `NetworkLog`."""
        network = NetworkLog(session, **settings)
        run, process = self._chromium.run, self._chromium.process
        with ExitStack() as cleanup:
            with self._lock:
                self._interceptor = self._interceptor or run(RequestInterceptor.start(process))
                limit = network.counted and self._max_sessions()
                if limit and len(self._interceptor.sessions() - {network.session}) >= limit:
                    raise BusyError(f"All {limit} browsers are in use. Try again shortly.")
                user_agent, disconnect = self._interceptor.connect(network)
            cleanup.callback(disconnect)
            context = run(self._new_context(network, user_agent))
            cleanup.callback(self._chromium.discard, context)
            yield LiveTab(self._chromium, run(context.new_page()), network)

    async def _new_context(self, network: NetworkLog, user_agent: str) -> playwright.BrowserContext:
        state: Any = _for_browser(network.session.storage_state)
        archive = self._archive
        zone = archive.surroundings.zone if archive and archive.is_replay else None
        context = await self._chromium.process.new_context(
            viewport=VIEWPORT,
            user_agent=user_agent,
            locale="en-US",
            timezone_id=zone or None,
            proxy=NO_NETWORK,
            service_workers="block",
            accept_downloads=False,
            storage_state=state,
        )
        await context.route_web_socket(re.compile(""), partial(SocketRelay.start, network, context))
        await context.add_init_script(script("watch.js"))
        if archive:
            await context.add_init_script(self._repeatable_script(archive, network))
        return context

    def _repeatable_script(self, archive: Archive, network: NetworkLog) -> str:
        """Return the script that gives a tab the same time and random numbers in a replay."""
        # Tabs of other sites, and those that only try things out, open in no fixed order.
        kind = f"{network.session.url} {network.stand_in is not None}"
        self._tabs_opened[kind] += 1
        shift = archive.clock().timestamp() - time.time() if archive.clock else 0
        settings = {
            "seed": digest([archive.surroundings.seed, kind, self._tabs_opened[kind]]),
            "clockShift": round(shift * 1000),
        }
        return f"({script('repeatable.js')})({json.dumps(settings)})"

    @property
    def is_running(self) -> bool:
        return self._chromium.process.is_connected()

    def close(self) -> None:
        self._chromium.close()


def _for_browser(state: StorageState) -> dict[str, object]:
    """Return a storage state for Playwright, which takes only text as a cookie's value."""

    def text(raw: str) -> str:
        return raw.encode(errors="surrogateescape").decode(errors="replace")

    cookies = [
        dict(one) | {"name": text(one.name), "value": text(one.value)} for one in state.cookies
    ]
    return {"cookies": cookies, "origins": state.origins}
