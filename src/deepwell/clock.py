"""The time as a run sees it: the system's, or in a replay that of the archived run."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, tzinfo
from functools import partial
from typing import TypeVar

T = TypeVar("T")

Clock = Callable[[], datetime]
"""Returns the present time, in the run's time zone."""

_replayed: ContextVar[Clock | None] = ContextVar("replayed_clock", default=None)


def now() -> datetime:
    """Return the present time, in the run's time zone."""
    clock = _replayed.get()
    return clock() if clock else datetime.now().astimezone()


def today() -> date:
    return now().date()


def zone() -> tzinfo | None:
    """Return the run's time zone, or None for the system's, as `datetime` takes it."""
    return now().tzinfo if is_replayed() else None


def is_replayed() -> bool:
    return _replayed.get() is not None


@contextmanager
def using(clock: Clock | None) -> Iterator[None]:
    """Take the time from this clock within the block. None is the system's."""
    token = _replayed.set(clock)
    try:
        yield
    finally:
        _replayed.reset(token)


def running_on(clock: Clock | None, items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Yield the items. The code that makes them sees this clock, and the caller keeps its own."""
    try:
        while True:
            with using(clock):
                try:
                    item = next(items)
                except StopIteration:
                    return
            yield item
    finally:
        items.close()


def thread_initializer() -> Callable[[], object]:
    """Return a function that gives a new thread the clock of this one."""
    return partial(_replayed.set, _replayed.get())
