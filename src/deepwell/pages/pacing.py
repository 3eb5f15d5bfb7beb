"""Spaces the requests to each host, across threads."""

import threading
import time
from typing import Protocol


class Pacer(Protocol):
    def reserve(self, host: str, gap: float) -> float:
        """Book a turn `gap` seconds after the host's last one. Returns the seconds to wait."""

    def hold(self, host: str, seconds: float) -> None:
        """Give no turn for this long, as Retry-After asks."""


class LocalPacer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_turn: dict[str, float] = {}
        self._held_until: dict[str, float] = {}

    def reserve(self, host: str, gap: float) -> float:
        with self._lock:
            now = time.monotonic()
            last = self._last_turn.get(host, now - gap)
            turn = max(now, last + gap, self._held_until.get(host, now))
            self._last_turn[host] = turn
            return turn - now

    def hold(self, host: str, seconds: float) -> None:
        with self._lock:
            until = time.monotonic() + seconds
            self._held_until[host] = max(until, self._held_until.get(host, until))
