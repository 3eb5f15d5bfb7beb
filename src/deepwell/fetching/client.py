"""The one door to pages: files, plain HTTP and the browser."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from deepwell import limits
from deepwell.errors import FetchError, LimitError, UsageError
from deepwell.fetching.address_guard import Resolver, system_resolver
from deepwell.fetching.messages import checked, status_message
from deepwell.fetching.rate_limit import LocalRateLimiter, RateLimiter
from deepwell.pages.page import Page
from deepwell.pages.saved import read_file
from deepwell.pages.urls import check_start, is_url

if TYPE_CHECKING:
    import httpx2

    from deepwell.fetching.browser.live_tab import LiveTab
    from deepwell.fetching.browser.pool import Browser
    from deepwell.fetching.browser.tab import Tab
    from deepwell.fetching.session import Robots, Session

PageLike = Page | str | Path
_CONTROLS = "input:not([type=hidden]), select, textarea"


class Web:
    """Loads pages. Connections and the browser start when first needed, and are reused.

    `rate` is requests a second for each host. `session` is a Playwright storage state or a
    cookies.txt; without it, a site gets the session that `login` stored for it, if any.
    """

    def __init__(
        self,
        *,
        rate: float | None = None,
        ignore_robots: bool = False,
        session: str | Path | None = None,
        transport: "httpx2.BaseTransport | None" = None,
        resolver: Resolver = system_resolver,
        pacer: RateLimiter | None = None,
    ) -> None:
        if rate is not None and not 0 < rate < math.inf:
            raise UsageError(f"The rate is requests a second, above zero, such as 0.5; not {rate}.")
        self.rate = rate
        self.ignore_robots = ignore_robots
        self.resolver = resolver
        self.pacer = pacer or LocalRateLimiter()
        self.robots: dict[str, Robots] = {}
        self.reached: set[str] = set()
        """The hosts that have answered, whose silence is therefore worth waiting out."""
        self.most_tabs: int | None = None
        """How many visits may have the browser at once. Past that, `BusyError`."""
        self._session = session
        self._transport = transport
        self._client: httpx2.Client | None = None
        self._browser: Browser | None = None
        self._connecting = threading.Lock()
        self._starting = threading.Lock()

    @property
    def settings(self) -> dict[str, Any]:
        """What makes a `Web` like this one in another process."""
        session = self._session and Path(self._session).absolute()
        return {"rate": self.rate, "ignore_robots": self.ignore_robots, "session": session}

    @property
    def client(self) -> "httpx2.Client":
        from deepwell.fetching.transport import new_client

        with self._connecting:
            self._client = self._client or new_client(self._transport)
            return self._client

    @property
    def browser(self) -> "Browser":
        from deepwell.fetching.browser.pool import Browser

        with self._starting:
            if self._browser and not self._browser.is_running:
                self._browser.close()
                self._browser = None
            self._browser = self._browser or Browser()
            return self._browser

    def open_session(
        self, url: str, *, rate: float | None = None, ignore_robots: bool = False
    ) -> "Session":
        """A fresh stay at a site. A saved site's own settings apply where this has none."""
        from deepwell.fetching.cookies import StorageState, stored_session_path
        from deepwell.fetching.session import Session

        stored = stored_session_path(check_start(url))
        path = self._session or (stored if stored.is_file() else None)
        state = StorageState.load(path) if path else StorageState()
        obey_robots = not (self.ignore_robots or ignore_robots)
        return Session(self, url, self.rate or rate, obey_robots, state)

    def load(self, source: PageLike, *, scripts: bool = False) -> Page:
        """A file's or a URL's page. With `scripts`, a URL's is taken after they have run."""
        if isinstance(source, Page):
            return source
        if isinstance(source, Path) or not is_url(source):
            return read_file(source)
        if scripts:
            with self.live(source) as tab:
                return tab.snapshot().page
        return checked(self.open_session(source).get(source))

    @contextmanager
    def open(self, source: PageLike) -> Iterator["Tab"]:
        """A page in the browser: a URL live, anything else with scripts off and no network."""
        if isinstance(source, str) and is_url(source):
            with self.live(source, pictures=True) as live:
                _check_controls(
                    source, live.evaluate(f"document.querySelectorAll('{_CONTROLS}').length")
                )
                yield live
        else:
            page = self.load(source)
            _check_controls(page.source, len(page.document.select(_CONTROLS)))
            with self.browser.show(page) as tab:
                yield tab

    @contextmanager
    def live(self, url: str, *, pictures: bool = False) -> Iterator["LiveTab"]:
        from deepwell.fetching.browser.network_log import NetworkLog

        network = NetworkLog(self.open_session(url), pictures=pictures)
        with self.browser.live(network) as tab:
            tab.go(url)
            if tab.status >= 400:
                raise FetchError(status_message(tab.url, tab.status))
            yield tab

    def close(self) -> None:
        browser, client, self._browser, self._client = self._browser, self._client, None, None
        if browser:
            browser.close()
        if client:
            client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _check_controls(source: str, count: int) -> None:
    if count > limits.CONTROLS:
        raise LimitError(
            f"{source} has {count:,} form controls, and the limit is {limits.CONTROLS:,}. "
            "Give a page with the search form and fewer results."
        )


@contextmanager
def using(web: Web | None) -> Iterator[Web]:
    """The caller's `Web`, left open, or a new one that is closed afterwards."""
    if web:
        yield web
    else:
        with Web() as own:
            yield own
