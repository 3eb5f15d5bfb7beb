"""Per-host rate limiting."""

import math
import threading
import time
from typing import Protocol


class RateLimiter(Protocol):
    """Decides when the next request to a host may be sent."""

    def take(self, host: str, interval: float) -> float:
        """Return the seconds to wait, or 0 and count a request if `interval` has passed."""

    def hold(self, host: str, seconds: float) -> None:
        """Allow no request to the host for this long, as Retry-After asks."""


class NoRateLimiter:
    """A limiter for a replay, which asks no site."""

    def take(self, host: str, interval: float) -> float:
        return 0

    def hold(self, host: str, seconds: float) -> None:
        pass


class LocalRateLimiter:
    """A thread-safe limiter with no reservations, so a late request cannot crowd the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_request: dict[str, float] = {}
        self._held_until: dict[str, float] = {}

    def take(self, host: str, interval: float) -> float:
        with self._lock:
            now = time.monotonic()
            earliest = max(
                self._last_request.get(host, -math.inf) + interval, self._held_until.get(host, now)
            )
            if earliest > now:
                return earliest - now
            self._last_request[host] = now
            return 0

    def hold(self, host: str, seconds: float) -> None:
        with self._lock:
            until = time.monotonic() + seconds
            self._held_until[host] = max(until, self._held_until.get(host, until))
