"""Undo and redo."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from deepwell.wrappers.lessons.state import State


class History:
    def __init__(self, first: State) -> None:
        self._done = [first]
        self._undone: list[State] = []

    @property
    def now(self) -> State:
        return self._done[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._done) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def commit(self, state: State) -> None:
        self._done.append(state)
        self._undone = []

    def undo(self) -> None:
        if self.can_undo:
            self._undone.append(self._done.pop())

    def redo(self) -> None:
        if self.can_redo:
            self._done.append(self._undone.pop())

    def rewrite(self, change: Callable[[State], State]) -> None:
        """Applies a change that no undo should take back."""
        self._done, self._undone = [*map(change, self._done)], [*map(change, self._undone)]

    @contextmanager
    def one_step(self) -> Iterator[None]:
        """Makes the block's changes one step, or none if it fails."""
        done, undone = list(self._done), list(self._undone)
        try:
            yield
            last = self.now
        finally:
            self._done, self._undone = done, undone
        self.commit(last)
