"""Waiting for a site in a way that Stop can end, though the request itself cannot be."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from deepwell.errors import SiteError
from deepwell.threads import started

T = TypeVar("T")


class StoppedError(SiteError):
    """The user pressed Stop."""


class StopButton:
    """Ends one action's waits. The work that it leaves behind must not change the session."""

    def __init__(self) -> None:
        self._pressed: Future[Any] = Future()
        self._lock = threading.Lock()

    def press(self) -> None:
        with self._lock:
            if not self._pressed.done():
                self._pressed.set_result(None)

    def check(self) -> None:
        if self._pressed.done():
            raise StoppedError("You stopped it before the end.")

    def wait_for(self, future: Future[T]) -> T:
        """Return a future's result, or raise `StoppedError` as soon as the button is pressed."""
        wait([future, self._pressed], return_when=FIRST_COMPLETED)
        if not future.done():
            self.check()
        return future.result()

    def run(self, work: Callable[[], T], on_failure: Callable[[], object] = lambda: None) -> T:
        """Return the work's result. If it fails or is stopped, `on_failure` follows its end."""
        self.check()
        future = started(work)
        try:
            return self.wait_for(future)
        except BaseException:
            future.add_done_callback(lambda _: on_failure())
            raise
