"""The result of a parse: the partial trees that no other subsumes (section 5.3)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from deepwell.parsing.chart import Chart
from deepwell.parsing.instance import Instance, Token
from deepwell.parsing.pruning import Removal
from deepwell.scoring import Model

_MAX_TOKENS_QUOTED = 6


@dataclass(frozen=True)
class Parse:
    """The trees that the parser found, and what the preferences removed."""

    tokens: tuple[Token, ...]
    removals: tuple[Removal, ...]
    required: int
    """The tokens that a reading must cover, as a bit set."""
    _chart: Chart

    @property
    def budget_spent(self) -> bool:
        return self._chart.budget < 0

    @cached_property
    def trees(self) -> tuple[Instance, ...]:
        """The maximal trees, in input order. A token that no rule took is a tree of its own."""
        return maximal_trees(self._chart)

    @property
    def complete(self) -> tuple[Instance, ...]:
        """Those of the start symbol that hold every token."""
        start, everything = self._chart.grammar.start, (1 << len(self.tokens)) - 1
        return tuple(one for one in self.trees if one.symbol == start and one.cover == everything)

    @property
    def candidates(self) -> list[Instance]:
        """Every surviving instance of the start symbol, maximal or not."""
        return self._chart.live(self._chart.grammar.start)

    def explain(self, trees: Iterable[Instance] | None = None) -> str:
        """Return some trees, by default the maximal ones, and the removals as text."""
        model = self._chart.grammar.model
        lines = [line for tree in trees or self.trees for line in _outline(tree, model)]
        for preference, winner, loser in self.removals:
            if loser not in winner.children:
                lines.append(f"removed {self.quote(loser)}")
                lines.append(f"    for {self.quote(winner)}: {preference.name}")
        if self.budget_spent:
            lines.append("The work budget ran out, so these trees are unfinished.")
        return "\n".join(lines)

    def quote(self, instance: Instance) -> str:
        """Return an instance's symbol and its first tokens as text."""
        words = [str(self.tokens[position].value) for position in instance.positions()]
        more = " …" if len(words) > _MAX_TOKENS_QUOTED else ""
        return f"{_title(instance)} {{{' '.join(words[:_MAX_TOKENS_QUOTED])}{more}}}"


def _title(node: Instance) -> str:
    return f"{node.symbol} ({node.rule})" if node.rule else node.symbol


def _outline(tree: Instance, model: Model | None) -> Iterator[str]:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        # Below the root, a nameless step with one child tells the reader nothing.
        while depth and len(node.children) == 1 and not node.rule:
            node = node.children[0]
        line = _title(node) if node.children else f"{node.symbol} {node.value!s}"
        if model and (reasons := model.reasons(node.features)):
            line += f" {model.cost(node.features):+.2f}: {reasons}"
        yield "  " * depth + line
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
