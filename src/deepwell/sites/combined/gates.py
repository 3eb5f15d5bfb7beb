"""Limits how many sites of a job are asked at the same time."""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, suppress

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.pages.urls import host_of, site_of_host
from deepwell.records import Record
from deepwell.sites.combined.site_run import SiteRun

_MOST_SITES_AT_ONCE = 64
_MOST_BROWSER_TABS = 3


class Gates:
    """Holds a site back while too many are running, or while another uses its login."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self._running = threading.Semaphore(_MOST_SITES_AT_ONCE)
        self._tabs = threading.Semaphore(web.max_browser_sessions or _MOST_BROWSER_TABS)
        self._logins: dict[str, threading.Lock] = {}

    def records(self, run: SiteRun) -> Generator[Record, None, None]:
        site = run.plan.site
        gates: list[AbstractContextManager[object]] = [self._running]
        with suppress(DeepwellError):  # The run reports it.
            if site.open_session(self._web).has_login:
                gates.append(
                    self._logins.setdefault(site_of_host(host_of(site.url)), threading.Lock())
                )
        if "browser" in (site.submit, site.paging) and not site.usable_api():
            gates.append(self._tabs)
        with ExitStack() as held:
            for gate in gates:
                held.enter_context(gate)
            if not run.stop.is_set():
                yield from run.records(self._web)
