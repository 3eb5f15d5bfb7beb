"""Makes the queries that share a login run one at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from deepwell.errors import BusyError

_WAIT_SECONDS = 60


class LoginLock:
    """Guards a signed-in session, in which the site may keep the latest search."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns = 0

    @contextmanager
    def turn(self) -> Iterator[int]:
        """Wait for the session, and yield a number that is one more than its last user's."""
        if not self._lock.acquire(timeout=_WAIT_SECONDS):
            raise BusyError("Another caller's query is using the login. Try again shortly.")
        try:
            self._turns += 1
            yield self._turns
        finally:
            self._lock.release()
