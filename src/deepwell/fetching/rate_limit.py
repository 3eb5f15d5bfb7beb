"""Spaces the requests to each host, across threads."""

import math
import threading
import time
from typing import Protocol


class RateLimiter(Protocol):
    def take(self, host: str, gap: float) -> float:
        """Take a turn if the last was `gap` seconds ago: 0. If not, the seconds until then."""

    def hold(self, host: str, seconds: float) -> None:
        """Give no turn for this long, as Retry-After asks."""


class LocalRateLimiter:
    """Turns are taken, not booked ahead, so that a late one cannot crowd the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_turn: dict[str, float] = {}
        self._held_until: dict[str, float] = {}

    def take(self, host: str, gap: float) -> float:
        with self._lock:
            now = time.monotonic()
            earliest = max(
                self._last_turn.get(host, -math.inf) + gap, self._held_until.get(host, now)
            )
            if earliest > now:
                return earliest - now
            self._last_turn[host] = now
            return 0

    def hold(self, host: str, seconds: float) -> None:
        with self._lock:
            until = time.monotonic() + seconds
            self._held_until[host] = max(until, self._held_until.get(host, until))
