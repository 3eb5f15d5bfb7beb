"""`Web`, which loads pages from files, by plain HTTP or in the browser."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from deepwell import limits
from deepwell.clock import Clock
from deepwell.errors import FetchError, LimitError, UsageError
from deepwell.fetching.address_guard import Resolver, system_resolver
from deepwell.fetching.messages import raise_for_status, status_message
from deepwell.fetching.rate_limit import LocalRateLimiter, NoRateLimiter, RateLimiter
from deepwell.pages.page import Page
from deepwell.pages.saved import read_file
from deepwell.pages.urls import check_start_url, is_url

if TYPE_CHECKING:
    import httpx2

    from deepwell.fetching.archive.base import Archive
    from deepwell.fetching.browser.live_tab import LiveTab
    from deepwell.fetching.browser.pool import Browser
    from deepwell.fetching.browser.tab import Tab
    from deepwell.fetching.session import Session
    from deepwell.fetching.transport import Transport

PageLike = Page | str | Path
_CONTROLS = "input:not([type=hidden]), select, textarea"


class Web(AbstractContextManager["Web"]):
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
        rate_limiter: RateLimiter | None = None,
    ) -> None:
        if rate is not None and not limits.SLOWEST_RATE <= rate < math.inf:
            raise UsageError(
                f"The rate is requests a second, {limits.SLOWEST_RATE:.5f} or more, such as 0.5; "
                f"not {rate}."
            )
        self.rate = rate
        self.ignore_robots = ignore_robots
        self.max_browser_sessions: int | None = None
        """How many sessions may use the browser at once. One more gets `BusyError`."""
        self.archive: Archive | None = None
        """What its requests are kept in, or answered from. See `with_archive`."""
        self._session = session
        self._transport_arguments = transport, resolver, rate_limiter or LocalRateLimiter()
        self._transport: Transport | None = None
        self._browser: Browser | None = None
        self._transport_lock = threading.Lock()
        self._browser_lock = threading.Lock()

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that make an equivalent `Web` in another process."""
        session = self._session and Path(self._session).absolute()
        return {"rate": self.rate, "ignore_robots": self.ignore_robots, "session": session}

    def with_archive(self, archive: "Archive") -> "Web":
        """Return a `Web` like this one whose requests pass through an archive, which it closes."""
        transport, resolver, rate_limiter = self._transport_arguments
        if archive.is_replay:
            resolver, rate_limiter = _no_addresses, NoRateLimiter()
        web = Web(
            **self.settings, transport=transport, resolver=resolver, rate_limiter=rate_limiter
        )
        web.archive = archive
        return web

    @property
    def clock(self) -> Clock | None:
        """In a replay, the clock of the archived run."""
        return self.archive.clock if self.archive else None

    @property
    def browser(self) -> "Browser":
        from deepwell.fetching.browser.pool import Browser

        with self._browser_lock:
            if self._browser and not self._browser.is_running:
                self._browser.close()
                self._browser = None
            self._browser = self._browser or Browser(
                lambda: self.max_browser_sessions, self.archive
            )
            return self._browser

    def open_session(
        self,
        url: str,
        *,
        rate: float | None = None,
        ignore_robots: bool = False,
        credentials: Sequence[str] = (),
    ) -> "Session":
        """Return a new session. The arguments apply where this `Web` has no setting.

        `credentials` names those that the address lacks, and that a login has stored for it.
        """
        from deepwell.fetching.cookies import StorageState, stored_state
        from deepwell.fetching.session import Session
        from deepwell.fetching.transport import Transport

        check_start_url(url)
        state = StorageState.load(self._session) if self._session else stored_state(url)
        if self.archive and self.archive.is_replay:  # The login held when the archive was made.
            state = state.without_expiry()
        if credentials:
            url = (
                state.whole_address(url)
                or stored_state(url).whole_address(url)
                or _lacking(url, credentials)
            )
        with self._transport_lock:
            self._transport = self._transport or Transport(*self._transport_arguments, self.archive)
        ignore_robots = self.ignore_robots or ignore_robots
        return Session(url, self._transport, state, self.rate or rate, ignore_robots)

    def load(self, source: PageLike, *, scripts: bool = False) -> Page:
        """Return the page of a file or URL. With `scripts`, a URL is loaded in the browser."""
        if isinstance(source, Page):
            return source
        if isinstance(source, Path) or not is_url(source):
            return read_file(source)
        if scripts:
            with self.live(source) as tab:
                return tab.snapshot().page
        return raise_for_status(self.open_session(source).get(source))

    @contextmanager
    def open(self, source: PageLike) -> Iterator["Tab"]:
        """Yield a tab showing a URL live, or any other page with no scripts or network."""
        if isinstance(source, str) and is_url(source):
            with self.live(source, pictures=True) as live:
                count = live.evaluate(f"document.querySelectorAll('{_CONTROLS}').length")
                _check_controls(source, count)
                yield live
        else:
            page = self.load(source)
            _check_controls(page.source, len(page.document.select(_CONTROLS)))
            with self.browser.show(page) as tab:
                yield tab

    @contextmanager
    def live(self, url: str, *, pictures: bool = False) -> Iterator["LiveTab"]:
        """Yield a tab in which the URL has loaded and its scripts run."""
        session = self.open_session(url)
        with self.browser.live(session, pictures=pictures) as tab:
            tab.goto(session.address.url)
            if tab.status >= 400:
                raise FetchError(status_message(tab.url, tab.status))
            yield tab

    def close(self) -> None:
        browser, self._browser = self._browser, None
        with ExitStack() as closing:
            for part in self.archive, self._transport, browser:
                if part:
                    closing.callback(part.close)

    def __exit__(self, *_: object) -> None:
        self.close()


def _no_addresses(host: str) -> list[str]:
    return []


def _lacking(url: str, credentials: Sequence[str]) -> NoReturn:
    raise UsageError(
        f"The address {url} needs its {' and '.join(credentials)}, which a site file does not "
        "hold. Give the whole address once: deepwell login 'ADDRESS'"
    )


def _check_controls(source: str, count: int) -> None:
    if count > limits.CONTROLS:
        raise LimitError(
            f"{source} has {count:,} form controls, and the limit is {limits.CONTROLS:,}. "
            "Give a page with the search form and fewer results."
        )


def using(web: Web | None) -> AbstractContextManager[Web]:
    """Return a context for the caller's `Web`, left open, or for a new one that it closes."""
    return nullcontext(web) if web else Web()


@contextmanager
def using_for_run(web: Web | None) -> Iterator[Web]:
    """Like `using`. A `Web` with an archive serves one run, so it is closed afterwards."""
    with web if web and web.archive else using(web) as client:
        yield client
        if client.archive:
            client.archive.end()
