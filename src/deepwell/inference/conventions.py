"""Finds the one way of writing that all the values of a column share."""

from collections.abc import Collection, Hashable, Iterable
from typing import Generic, TypeVar

Convention = TypeVar("Convention", bound=Hashable)


class Conventions(Generic[Convention]):
    """The conventions, such as decimal marks, by which every value so far can be read."""

    def __init__(self, known: Iterable[Convention]) -> None:
        self.possible = frozenset(known)
        self._groups: set[frozenset[Convention]] = set()
        """Each is all the conventions that give some value one and the same meaning."""

    def narrow(self, groups: Collection[frozenset[Convention]]) -> None:
        """Keep those that read one more value. `groups` has them by the meaning that they give."""
        self.possible &= frozenset().union(*groups)
        self._groups.update(groups)

    def settled(self, likely: Iterable[frozenset[Convention]] = ()) -> Convention | None:
        """Return a convention to read the column by, or None if it can be read in two ways.

        While it can, each of `likely` in turn rules out the conventions that it lacks.
        """
        left = self.possible
        for conventions in likely:
            left = left & conventions or left
        # Those that are left must agree on the meaning of every value.
        if all(left <= group or left.isdisjoint(group) for group in self._groups):
            return next(iter(left), None)
        return None
