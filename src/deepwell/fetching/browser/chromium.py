"""The Chromium process, driven from a thread of its own.

Playwright's blocking API refuses to run inside an event loop (Jupyter, a server) and stalls the
page's requests between calls. Its async API on a private loop has neither fault.
"""

import asyncio
import os
import re
import shutil
import sys
import threading
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from playwright import async_api as playwright

from deepwell.errors import BrowserError
from deepwell.language.regex import regex

T = TypeVar("T")

CALL_SECONDS = 90
_CLOSING_SECONDS = 10
_SANDBOX_FAILED = regex(r"usable sandbox|sandboxing failed|SUID sandbox|new namespace", re.I)
_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_UNUSED_FEATURES = (
    # Each window would draw these parts of its address bar, which takes longer than most pages.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    # A process is kept ready for a next site, which a tab with its own session never opens.
    "SpareRendererForSitePerProcess,"
    # Chromium heeds only the last such list, so the features that Playwright turns off follow.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,PaintHolding,OptimizationHints,"
    "ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,NetworkTimeServiceQuerying,"
    "AimEnabled,PreconnectToSearch,msForceBrowserSignIn"
)
ARGUMENTS = [
    # Saved pages use a proxy under .invalid, and not even its DNS lookup may leave.
    "--host-resolver-rules=MAP *.invalid ~NOTFOUND",
    "--disable-gpu",
    "--disable-quic",
    f"--disable-features={_UNUSED_FEATURES}",
]


def installed_browser() -> str | None:
    """Return the path of DEEPWELL_BROWSER, or else of an installed Chrome, Chromium or Edge."""
    if chosen := os.environ.get("DEEPWELL_BROWSER"):
        return shutil.which(chosen) or chosen
    candidates = [
        *_COMMANDS,
        *(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS),
        *(
            str(Path(os.environ[root], program))
            for root in _WINDOWS_ROOTS
            if root in os.environ
            for program in _WINDOWS_PROGRAMS
        ),
    ]
    return next(filter(None, map(shutil.which, candidates)), None)


def _check_exists(program: str) -> None:
    if not Path(program).is_file():
        raise BrowserError(
            "No browser found. Install Chrome, Edge or Chromium, set DEEPWELL_BROWSER to "
            f"one, or run: {Path(sys.executable).name} -m playwright install chromium"
        )


def _first_line(error: Exception) -> str:
    """Return Playwright's message without its call log."""
    return str(error).partition("\n")[0].split(": ", 1)[-1]


class Chromium:
    """A running browser. `run` may be called from any thread."""

    def __init__(self, *, visible: bool = False) -> None:
        if program := installed_browser():
            _check_exists(program)  # Before the driver, which is slow to start.
        # Jupyter's default loop on Windows cannot start a subprocess.
        if sys.platform == "win32":
            self._loop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._driver = self.run(playwright.async_playwright().start())
        try:
            self.process = self.run(self._launch(visible))
        except BaseException:
            self._stop()
            raise

    async def _launch(self, visible: bool) -> playwright.Browser:
        program = installed_browser() or self._driver.chromium.executable_path
        _check_exists(program)
        # Chromium refuses to start as root with its sandbox on.
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        has_sandbox = not as_root and os.environ.get("DEEPWELL_NO_SANDBOX") != "1"
        try:
            return await self._driver.chromium.launch(
                executable_path=program,
                headless=not visible,
                chromium_sandbox=has_sandbox,
                args=ARGUMENTS,
                handle_sigint=False,
            )
        except playwright.Error as error:
            if has_sandbox and _SANDBOX_FAILED.search(str(error)):
                raise BrowserError(
                    f"{program} cannot start its sandbox here, as in many containers. Allow user "
                    "namespaces, or set DEEPWELL_NO_SANDBOX=1 if you trust the sites you read."
                ) from error
            needs = "a screen" if visible else "its system libraries"
            raise BrowserError(
                f"{program} did not start: {_first_line(error).rstrip('.')}. Check that it has "
                f"{needs}, or set DEEPWELL_BROWSER to another browser."
            ) from error

    def run(self, work: Awaitable[T], seconds: float | None = CALL_SECONDS) -> T:
        """Return the result of a Playwright call, waiting at most `seconds`."""
        future = asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, seconds), self._loop)
        try:
            return future.result()
        except (TimeoutError, playwright.TimeoutError):
            raise BrowserError(
                "The page kept the browser busy for too long. It may be too large to lay out."
            ) from None
        except playwright.Error as error:
            raise BrowserError(f"The browser failed: {_first_line(error)}") from error
        finally:
            future.cancel()

    def discard(self, resource: playwright.BrowserContext | playwright.Browser) -> None:
        """Close a context or the browser. Errors are ignored: Ctrl-C may have ended the driver."""
        # Results that were left half read are closed at exit, when the thread no longer runs.
        if sys.is_finalizing():
            return
        with suppress(Exception):
            self.run(resource.close(), _CLOSING_SECONDS)

    def close(self) -> None:
        self.discard(self.process)
        if not sys.is_finalizing():
            self._stop()

    async def _stop_driver(self) -> None:
        await self._driver.stop()
        pending = asyncio.all_tasks() - {asyncio.current_task()}
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    def _stop(self) -> None:
        with suppress(Exception):
            asyncio.run_coroutine_threadsafe(self._stop_driver(), self._loop).result(
                _CLOSING_SECONDS
            )
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
