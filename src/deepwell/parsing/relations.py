"""Relations between two instances, in a shape that an index can answer."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from deepwell.parsing.instance import Box, Instance

Keys = Callable[[Instance], Iterable[Hashable]]
_GRID_CELL_SIZE = 128


@dataclass(frozen=True, eq=False)
class Relation:
    """Holds for (a, b) when `first(a)` and `second(b)` share a key and `test(a, b)` passes.

    The parser indexes instances by their keys, so it never tries all pairs.
    """

    first: Keys
    second: Keys
    test: Callable[[Instance, Instance], bool] = lambda a, b: True

    def __call__(self, first: str | int, second: str | int) -> "Link":
        """Apply it to two components of a production, named by symbol or by position."""
        return Link(self, first, second)

    def holds(self, a: Instance, b: Instance) -> bool:
        return not set(self.first(a)).isdisjoint(self.second(b)) and self.test(a, b)

    def reversed(self) -> "Relation":
        return Relation(self.second, self.first, lambda a, b: self.test(b, a))


class Link(NamedTuple):
    """A relation between two components of a production."""

    relation: Relation
    first: str | int
    second: str | int


def same(key: Callable[[Instance], Hashable]) -> Relation:
    """Return the relation: both have the same key, and it is not None."""

    def keys(instance: Instance) -> list[Hashable]:
        return [] if (found := key(instance)) is None else [found]

    return Relation(keys, keys)


def left(within: float) -> Relation:
    """Return the relation: the first is left of the second, in its row, at most `within` away."""
    return Relation(
        lambda a: _cells(a.box._replace(left=a.box.right, right=a.box.right + within)),
        lambda b: _cells(b.box._replace(right=b.box.left)),
        lambda a, b: 0 <= b.box.left - a.box.right <= within and a.box.same_row(b.box),
    )


def above(within: float) -> Relation:
    """Return the relation: the first is above the second, in its column, at most `within` away."""
    return Relation(
        lambda a: _cells(a.box._replace(top=a.box.bottom, bottom=a.box.bottom + within)),
        lambda b: _cells(b.box._replace(bottom=b.box.top)),
        lambda a, b: 0 <= b.box.top - a.box.bottom <= within and a.box.same_column(b.box),
    )


def right(within: float) -> Relation:
    return left(within).reversed()


def below(within: float) -> Relation:
    return above(within).reversed()


def _cells(box: Box) -> Iterable[Hashable]:
    x0, y0, x1, y1 = (int(edge // _GRID_CELL_SIZE) for edge in box)
    return product(range(x0, x1 + 1), range(y0, y1 + 1))
