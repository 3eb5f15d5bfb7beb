"""What the parser works on: boxes, tokens, and instances of symbols."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_ROW_OVERLAP = 0.4


class Box(NamedTuple):
    """A rectangle; y grows downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def x_gap(self, other: "Box") -> float:
        """Return the horizontal space between two boxes; negative when they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def y_gap(self, other: "Box") -> float:
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def distance(self, other: "Box") -> float:
        return max(self.x_gap(other), 0) + max(self.y_gap(other), 0)

    def same_row(self, other: "Box") -> bool:
        return -self.y_gap(other) > _ROW_OVERLAP * min(self.height, other.height)

    def same_column(self, other: "Box") -> bool:
        return self.x_gap(other) < 0


class Token(NamedTuple):
    """One atom of the input: a terminal symbol, its place, and anything that rules need."""

    symbol: str
    box: Box
    value: Any = None


@dataclass(eq=False, slots=True)
class Instance:
    """A token, or a symbol built from other instances: a node of a parse tree."""

    symbol: str
    box: Box
    cover: int
    """Its tokens as a bit set: bit i stands for the input's token i."""
    value: Any = None
    children: tuple["Instance", ...] = field(default=(), repr=False)
    rule: str = ""
    """The name of the production that built it."""
    features: Mapping[str, float] = field(default_factory=dict)
    """Those of that production."""
    cost: float = 0
    """That production's cost plus its children's. Below zero, they are better joined than apart."""

    def positions(self) -> Iterator[int]:
        """Yield the positions of its tokens in the input."""
        rest = self.cover
        while rest:
            lowest = rest & -rest
            yield lowest.bit_length() - 1
            rest ^= lowest

    def walk(self) -> Iterator["Instance"]:
        """Yield itself and all its descendants, parents first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def find(self, symbol: str) -> list["Instance"]:
        return [node for node in self.walk() if node.symbol == symbol]


def feature_difference(ours: Iterable[Instance], theirs: Iterable[Instance]) -> dict[str, float]:
    """Return the summed features of some trees, less those of others."""
    total: dict[str, float] = {}
    own, others = set(ours), set(theirs)
    for sign, trees in (1, own - others), (-1, others - own):
        for node in (node for tree in trees for node in tree.walk()):
            for name, value in node.features.items():
                total[name] = total.get(name, 0) + sign * value
    return {name: round(value, 6) for name, value in sorted(total.items()) if round(value, 6)}
