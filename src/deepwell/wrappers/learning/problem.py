"""The learning problem: which nodes to select, as bit sets over the candidate nodes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from deepwell.scoring import Features, Model
from deepwell.wrappers.filters import Filter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.filter_features import FILTERS, cost_of

RULES = Model("rules")
_LEAST_COST = 0.05


def members(bits: int) -> Iterator[int]:
    """Yield the positions of the set bits, lowest first."""
    digits = bin(bits)[:1:-1]
    at = digits.find("1")
    while at >= 0:
        yield at
        at = digits.find("1", at + 1)


def soft_constraints(per: int = 1, **nodes: int) -> list[tuple[int, float]]:
    """Return each bit set with the cost of one error in it: its name's weight, divided by `per`."""
    return [(bits, RULES.weights[name] / per) for name, bits in nodes.items()]


@dataclass
class Problem:
    """Examples are hard constraints. Pseudo-labels of the other nodes are soft, weighted ones."""

    nodes: Sequence[IndexedNode]
    coverage: dict[Filter, int] = field(default_factory=dict)
    """The nodes that each filter selects: the slides' E_f."""
    features: dict[Filter, Features] = field(default_factory=dict)
    """What the context says of each filter."""
    positives: int = 0
    negatives: int = 0
    soft_positives: list[tuple[int, float]] = field(default_factory=list)
    """Nodes that probably belong, and the cost of leaving one out."""
    soft_negatives: list[tuple[int, float]] = field(default_factory=list)
    """Nodes that probably do not, and the cost of selecting one."""
    generic_rule_penalty: float = 0.0
    """The cost of a conjunction with no semantic filter, which may overmatch on other pages."""
    captions: Sequence[Filter] = ()
    """The filters on the examples' captions. If there are any, no other filter is semantic."""
    negation_cost: float = field(default_factory=lambda: RULES.weights["field_negation"])

    @cached_property
    def everything(self) -> int:
        return (1 << len(self.nodes)) - 1

    def surcharge(self, filter_: Filter) -> float:
        """Return what the context adds to a filter's cost, or takes off it."""
        return FILTERS.cost(self.features[filter_])

    def cost(self, filter_: Filter) -> float:
        """Return a filter's whole cost. The search for a rule needs it to be above 0."""
        return max(cost_of(filter_) + self.surcharge(filter_), _LEAST_COST)

    def bits_of(self, chosen: Iterable[IndexedNode]) -> int:
        """Return the bit set of those chosen nodes that are candidates."""
        among = set(chosen)
        return int("0" + "".join("01"[node in among] for node in reversed(self.nodes)), 2)

    def false_negative_cost(self, bits: int) -> float:
        return sum((nodes & ~bits).bit_count() * weight for nodes, weight in self.soft_positives)

    def false_positive_cost(self, bits: int) -> float:
        return sum((nodes & bits).bit_count() * weight for nodes, weight in self.soft_negatives)
