"""2P grammars: productions and preferences (definitions 1 to 3 of the paper)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf
from typing import Any

from deepwell.errors import GrammarError, suggest
from deepwell.parsing.instance import Instance
from deepwell.parsing.relations import Link, Relation
from deepwell.parsing.schedule import REdge, schedule
from deepwell.scoring import Features, Model

Criterion = Callable[[Instance, Instance], bool]


class Production:
    """head ← components, where every link and the constraint hold.

    `where` (the constraint) and `build` (the constructor) get the components' values in order.
    The default constructor passes a lone component's value up, and makes a tuple of several.
    `features` gets the same values, and returns what the grammar's model turns into a cost.
    """

    def __init__(
        self,
        head: str,
        components: str,
        *links: Link,
        where: Callable[..., object] | None = None,
        features: Callable[..., Features] | None = None,
        build: Callable[..., Any] | None = None,
        name: str = "",
    ) -> None:
        self.head, self.where, self.features, self.name = head, where, features, name
        self.components = tuple(components.split())
        self.build = build or (lambda *values: values[0] if len(values) == 1 else values)
        if not self.components:
            raise GrammarError(f"A production of {head} has no components. Name at least one.")
        self.links = [
            (link.relation, self._position(link.first), self._position(link.second))
            for link in links
        ]

    def _position(self, component: str | int) -> int:
        if isinstance(component, int) and 0 <= component < len(self.components):
            return component
        if isinstance(component, str) and self.components.count(component) == 1:
            return self.components.index(component)
        raise GrammarError(
            f"In {self}, {component!r} does not name one component. "
            "Use a symbol that occurs once, or a position counted from 0."
        )

    def __str__(self) -> str:
        return f"{self.head} ← {' '.join(self.components)}"


class Group:
    """head ← each largest set of `item`s that the relations connect.

    A recursive production builds every sub-list of a list; a group builds the whole list only.
    `where`, `features` and `build` get one list of the members' values, in input order.
    """

    def __init__(
        self,
        head: str,
        item: str,
        *relations: Relation,
        where: Callable[[list[Any]], object] | None = None,
        features: Callable[[list[Any]], Features] | None = None,
        build: Callable[[list[Any]], Any] = tuple,
        name: str = "",
    ) -> None:
        self.head, self.components, self.relations = head, (item,), relations
        self.where, self.features, self.build, self.name = where, features, build, name

    def __str__(self) -> str:
        return f"{self.head} ← {self.components[0]}+"


@dataclass(frozen=True, eq=False)
class Preference:
    """When a `winner` and a `loser` share a token and `when(winner, loser)`, the loser goes.

    `when` is the paper's conflicting condition and winning criteria in one.
    """

    name: str
    winner: str
    loser: str
    when: Criterion = lambda winner, loser: True
    priority: int = 0
    """Higher goes first, so what it removes can no longer win under a lower one."""


def subsumes(a: Instance, b: Instance) -> bool:
    """Return whether `a` has all the tokens of `b`, and more."""
    return a.cover != b.cover and a.cover | b.cover == a.cover


def is_cheaper(a: Instance, b: Instance) -> bool:
    """Return whether `a` costs less than `b`. Of two that cost the same, the earlier is cheaper."""
    return (a.cost, a.cover, a.rule) < (b.cost, b.cover, b.rule)


@dataclass(frozen=True)
class NearTies:
    """A soft preference among the instances of one symbol.

    One stays if some disjoint set with it costs at most the grammar's `margin` over the cheapest.
    """

    symbol: str


Rule = Production | Group | Preference | NearTies


class Grammar:
    """A checked grammar with its schedule. A fault raises GrammarError.

    `model` weighs the features. A reading is a disjoint set of instances that has every token of
    the `required` terminals. A production that costs more than `margin` builds nothing.
    """

    def __init__(
        self,
        *,
        terminals: str,
        start: str,
        rules: Iterable[Rule],
        model: Model | None = None,
        required: str | None = None,
        margin: float = inf,
    ) -> None:
        self.terminals, self.start = tuple(terminals.split()), start
        self.model, self.margin = model, margin
        self.required = tuple((required or terminals).split())
        self.productions: dict[str, list[Production | Group]] = {}
        self.preferences: list[Preference] = []
        self.near_ties: list[str] = []
        for rule in rules:
            if isinstance(rule, Preference):
                self.preferences.append(rule)
            elif isinstance(rule, NearTies):
                self.near_ties.append(rule.symbol)
            else:
                self.productions.setdefault(rule.head, []).append(rule)
        self._check()
        components = {
            head: [symbol for rule in rules for symbol in rule.components]
            for head, rules in self.productions.items()
        }
        edges = [REdge(p.winner, p.loser, p.priority) for p in self.preferences]
        self.schedule = schedule(components, edges)

    def without_preferences(self) -> "Grammar":
        rules = [rule for rules in self.productions.values() for rule in rules]
        terminals = " ".join(self.terminals)
        return Grammar(terminals=terminals, start=self.start, rules=rules, model=self.model)

    def _check(self) -> None:
        uses = [("The start symbol", self.start)]
        for head, rules in self.productions.items():
            if head in self.terminals:
                raise GrammarError(f"{rules[0]} builds a terminal. Give its head another name.")
            if all(head in rule.components for rule in rules):
                raise GrammarError(f"Every production of {head} needs a {head}. Add a base case.")
            for rule in rules:
                if rule.components == (head,):
                    raise GrammarError(f"{rule} would never end. Give its head another name.")
                if rule.features and not self.model:
                    raise GrammarError(f"{rule} has features. Give the grammar a model of them.")
                uses += [(str(rule), symbol) for symbol in rule.components]
        uses += [("NearTies", symbol) for symbol in self.near_ties]
        uses += [("`required`", symbol) for symbol in self.required]
        for p in self.preferences:
            uses += [(f"Preference '{p.name}'", symbol) for symbol in (p.winner, p.loser)]
        known = [*self.terminals, *self.productions]
        for user, symbol in uses:
            if symbol not in known:
                hint = suggest(symbol, known, "symbols")
                raise GrammarError(f"{user} names an unknown symbol, '{symbol}'. {hint}")
