"""The result of a parse: the partial trees that no other subsumes (section 5.3)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from deepwell.parsing.chart import Chart
from deepwell.parsing.instance import Instance, Token
from deepwell.parsing.pruning import Removal

_MAX_TOKENS_QUOTED = 6


@dataclass(frozen=True)
class Parse:
    """The trees that the parser found, and what the preferences removed."""

    tokens: tuple[Token, ...]
    trees: tuple[Instance, ...]
    """The maximal trees, in input order. A token that no rule took is a tree of its own."""
    complete: tuple[Instance, ...]
    """Those of the start symbol that hold every token."""
    removals: tuple[Removal, ...]
    budget_spent: bool

    def explain(self) -> str:
        """Return the trees and the removals as text."""
        lines = [line for tree in self.trees for line in _outline(tree)]
        for preference, winner, loser in self.removals:
            if loser not in winner.children:
                lines.append(f"removed {self._quote(loser)}")
                lines.append(f"    for {self._quote(winner)}: {preference.name}")
        if self.budget_spent:
            lines.append("The work budget ran out, so these trees are unfinished.")
        return "\n".join(lines)

    def _quote(self, instance: Instance) -> str:
        words = [str(self.tokens[position].value) for position in instance.positions()]
        more = " …" if len(words) > _MAX_TOKENS_QUOTED else ""
        return f"{_title(instance)} {{{' '.join(words[:_MAX_TOKENS_QUOTED])}{more}}}"


def _title(node: Instance) -> str:
    return f"{node.symbol} ({node.rule})" if node.rule else node.symbol


def _outline(tree: Instance) -> Iterator[str]:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        # Below the root, a nameless step with one child tells the reader nothing.
        while depth and len(node.children) == 1 and not node.rule:
            node = node.children[0]
        yield "  " * depth + (_title(node) if node.children else f"{node.symbol} {node.value!s}")
        pending += [(child, depth + 1) for child in reversed(node.children)]


def maximal_trees(chart: Chart) -> tuple[Instance, ...]:
    """Return the live trees whose tokens are not a strict subset of another's, in input order."""
    by_cover: dict[int, list[Instance]] = defaultdict(list)
    for symbol in list(chart.instances):
        for instance in chart.live(symbol):
            if chart.removed.issuperset(chart.parents.get(instance, ())):
                by_cover[instance.cover].append(instance)
    # For each token, the kept covers that hold it, as a bit set over `kept`.
    holders: dict[int, int] = defaultdict(int)
    kept: list[int] = []
    for cover in sorted(by_cover, key=int.bit_count, reverse=True):
        positions = list(by_cover[cover][0].positions())
        holding_all = -1
        for position in positions:
            holding_all &= holders[position]
        if not holding_all:
            for position in positions:
                holders[position] |= 1 << len(kept)
            kept.append(cover)
    return tuple(tree for cover in sorted(kept, key=lambda c: c & -c) for tree in by_cover[cover])
