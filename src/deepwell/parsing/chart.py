"""The instances of one parse, their indexes, and the work budget."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from deepwell.parsing.grammar import Grammar
from deepwell.parsing.instance import Instance
from deepwell.parsing.relations import Keys


class BudgetSpentError(Exception):
    """Ends the building of instances; the parser returns what it has."""


class Chart:
    """Every instance built so far, by symbol, with indexes for the relations."""

    def __init__(self, grammar: Grammar, budget: int) -> None:
        self.grammar = grammar
        self.budget = budget
        self.instances: dict[str, list[Instance]] = defaultdict(list)
        self.parents: dict[Instance, list[Instance]] = defaultdict(list)
        self.removed: set[Instance] = set()
        self._indexes: dict[tuple[str, Keys], dict[Hashable, list[Instance]]] = {}
        self._indexed: dict[tuple[str, Keys], int] = {}

    def spend(self, steps: int) -> None:
        self.budget -= steps
        if self.budget < 0:
            raise BudgetSpentError

    def add(self, instance: Instance) -> None:
        self.instances[instance.symbol].append(instance)
        for child in instance.children:
            self.parents[child].append(instance)

    def live(self, symbol: str) -> list[Instance]:
        return [instance for instance in self.instances[symbol] if instance not in self.removed]

    def lookup(self, symbol: str, keys: Keys, wanted: Iterable[Hashable]) -> list[Instance]:
        """Return the live instances of a symbol for which `keys` gives any wanted key."""
        name, instances = (symbol, keys), self.instances[symbol]
        index = self._indexes.setdefault(name, {})
        if (indexed := self._indexed.get(name, 0)) < len(instances):
            for instance in instances[indexed:]:
                if instance not in self.removed:
                    for key in keys(instance):
                        index.setdefault(key, []).append(instance)
            self._indexed[name] = len(instances)
        found = {instance: None for key in wanted for instance in index.get(key, ())}
        self.spend(1 + len(found))
        return [instance for instance in found if instance not in self.removed]
