"""The best-effort parser.

Zhen Zhang, Bin He and Kevin Chen-Chuan Chang, "Understanding Web Query Interfaces: Best-Effort
Parsing with Hidden Syntax", SIGMOD 2004, figure 11. Symbols are built one at a time in the
schedule's order, each to a fix-point, and preferences prune them before they spread.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from deepwell.errors import GrammarError, suggest
from deepwell.parsing.chart import BudgetSpentError, Chart
from deepwell.parsing.grammar import Grammar, Group, Production
from deepwell.parsing.instance import Box, Instance, Token
from deepwell.parsing.pruning import Removal, enforce, keep_near_ties
from deepwell.parsing.trees import Parse

BASE_BUDGET = 100_000
BUDGET_PER_TOKEN = 300


def parse(grammar: Grammar, tokens: Sequence[Token], *, budget: int | None = None) -> Parse:
    """Return the largest trees that the grammar finds. No arrangement of tokens is rejected.

    `budget` bounds the number of candidates tried; by default it grows with the input.
    """
    chart = Chart(
        grammar, BASE_BUDGET + BUDGET_PER_TOKEN * len(tokens) if budget is None else budget
    )
    for position, (symbol, box, value) in enumerate(tokens):
        if symbol not in grammar.terminals:
            hint = suggest(symbol, grammar.terminals, "terminals")
            raise GrammarError(f"A token has the unknown symbol '{symbol}'. {hint}")
        chart.add(Instance(symbol, box, 1 << position, value))
    required = sum(1 << at for at, token in enumerate(tokens) if token.symbol in grammar.required)
    removals: list[Removal] = []
    plan = grammar.schedule
    with suppress(BudgetSpentError):
        for step, symbol in enumerate(("", *plan.order)):
            if symbol:
                _instantiate(chart, grammar.productions[symbol])
            due = [p for p, at in zip(grammar.preferences, plan.due, strict=True) if at == step]
            removals += enforce(chart, due)
            if symbol in grammar.near_ties:
                keep_near_ties(chart, symbol, required)
    return Parse(tuple(tokens), tuple(removals), required, chart)


def _instantiate(chart: Chart, rules: Sequence[Production | Group]) -> None:
    """Apply one symbol's productions until they build nothing new."""
    head = rules[0].head
    for rule in rules:
        if isinstance(rule, Group):
            _build_groups(chart, rule)
        elif head not in rule.components:
            for seed in chart.live(rule.components[0]):
                for children in _matches(chart, rule, {0: seed}):
                    _build(chart, rule, children)
    recursive = [
        (rule, position)
        for rule in rules
        if isinstance(rule, Production)
        for position, symbol in enumerate(rule.components)
        if symbol == head
    ]
    seen: set[tuple[Production, tuple[Instance, ...]]] = set()
    # The list grows while it is read: every new instance is a seed in its turn.
    for seed in chart.instances[head] if recursive else ():
        for rule, position in recursive:
            for children in _matches(chart, rule, {position: seed}):
                if (rule, children) not in seen:
                    seen.add((rule, children))
                    _build(chart, rule, children)


def _matches(
    chart: Chart, rule: Production, bound: dict[int, Instance]
) -> Iterator[tuple[Instance, ...]]:
    """Yield each way to fill the other components with disjoint instances that fit the links."""
    if len(bound) == len(rule.components):
        yield tuple(bound[position] for position in range(len(bound)))
        return
    position, candidates = _next_component(chart, rule, bound)
    taken = sum(instance.cover for instance in bound.values())
    for candidate in candidates:
        if not candidate.cover & taken:
            extended = {**bound, position: candidate}
            if all(
                relation.holds(extended[a], extended[b])
                for relation, a, b in rule.links
                if position in (a, b) and a in extended and b in extended
            ):
                yield from _matches(chart, rule, extended)


def _next_component(
    chart: Chart, rule: Production, bound: dict[int, Instance]
) -> tuple[int, list[Instance]]:
    """Return an unbound component and its candidates, from an index if a link leads to it."""
    for relation, a, b in rule.links:
        if a in bound and b not in bound:
            return b, chart.lookup(rule.components[b], relation.second, relation.first(bound[a]))
        if b in bound and a not in bound:
            return a, chart.lookup(rule.components[a], relation.first, relation.second(bound[b]))
    position = next(p for p in range(len(rule.components)) if p not in bound)
    candidates = chart.live(rule.components[position])
    chart.spend(len(candidates))
    return position, candidates


def _build_groups(chart: Chart, rule: Group) -> None:
    """Build one instance of each connected component, by union by size. Covers stay disjoint."""
    (symbol,) = rule.components
    items = chart.live(symbol)
    root = {item: item for item in items}
    members = {item: [item] for item in items}
    cover = {item: item.cover for item in items}
    for relation in rule.relations:
        for a in items:
            for b in chart.lookup(symbol, relation.second, relation.first(a)):
                if not cover[root[a]] & cover[root[b]] and relation.test(a, b):
                    small, large = sorted((root[a], root[b]), key=lambda x: len(members[x]))
                    root.update(dict.fromkeys(members[small], large))
                    members[large] += members.pop(small)
                    cover[large] |= cover[small]
    for group in members.values():
        _build(chart, rule, tuple(sorted(group, key=lambda item: item.cover & -item.cover)))


def _build(chart: Chart, rule: Production | Group, children: tuple[Instance, ...]) -> None:
    chart.spend(1)
    values = [child.value for child in children]
    arguments = [values] if isinstance(rule, Group) else values
    if rule.where and not rule.where(*arguments):
        return
    features, cost = rule.features(*arguments) if rule.features else {}, 0.0
    if features and (model := chart.grammar.model):
        cost = model.cost(features)
        # A group has no rival but its own members, and may gain from what is built on it.
        if cost > chart.grammar.margin and isinstance(rule, Production):
            return
    box, cover = children[0].box, 0
    if children[1:]:
        box = Box.around(child.box for child in children)
    for child in children:
        cover, cost = cover | child.cover, cost + child.cost
    value = rule.build(*arguments)
    chart.add(Instance(rule.head, box, cover, value, children, rule.name, features, cost))
