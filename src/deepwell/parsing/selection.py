"""Finds the cheapest disjoint set of instances, and what each other instance would cost.

It is a shortest path, by dynamic programming over the required tokens in order. A state is the set
of tokens that are taken and that a later instance might want. A pass in each direction gives every
instance's min-marginal: the cost of the cheapest set that has it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from math import inf
from operator import attrgetter

from deepwell.parsing.instance import Instance

_BEAM_WIDTH = 48
_UNCOVERED_COST = 1000


@dataclass(slots=True, eq=False)
class _State:
    """The cheapest ways to here from the start, and from here to the end."""

    taken: int
    cost: float = inf
    rest: float = inf
    last: "_Step | None" = None
    next: "_Step | None" = None


_Step = tuple[_State, Instance | None, float, _State]


class Selection:
    """The readings of some instances. `required` is a bit set of the tokens to be covered."""

    def __init__(
        self,
        instances: Iterable[Instance],
        required: int,
        cost: Callable[[Instance], float] = attrgetter("cost"),
    ) -> None:
        self._starting: dict[int, list[tuple[Instance, float]]] = {}
        self._least: dict[int, float] = {}
        """For each token, the least share of a cost that covering it can bring."""
        for one in instances:
            if own := one.cover & required:
                self._starting.setdefault(own & -own, []).append((one, cost(one)))
        self._required, self._start = required, _State(0, 0)
        self._steps: dict[Instance, _Step] = {}
        steps = list(self._forward())
        for step in reversed(steps):
            before, instance, own_cost, after = step
            if own_cost + after.rest <= before.rest:
                before.rest, before.next = own_cost + after.rest, step
            if instance and _total(step) < _total(self._steps.get(instance)):
                self._steps[instance] = step

    def cheapest(self, having: Instance | None = None) -> list[Instance]:
        """Return the cheapest reading in input order, or the cheapest `having` an instance."""
        own = self._steps[having] if having else self._start.next
        earlier, step = [], own and own[0].last
        while step:
            earlier.append(step[1])
            step = step[0].last
        found, step = earlier[::-1], own
        while step:
            found.append(step[1])
            step = step[3].next
        return list(filter(None, found))

    def regret(self, instance: Instance) -> float:
        """Return how much more than the cheapest reading the cheapest with this instance costs."""
        return _total(self._steps.get(instance)) - self._start.rest

    def _forward(self) -> Iterator[_Step]:
        tokens, wanted, later = list(_bits(self._required)), [], 0
        for token in reversed(tokens):
            wanted.append(later)
            later |= token
            for one, _ in self._starting.get(token, ()):
                later |= one.cover
        states = [self._start]
        for token, later in zip(tokens, reversed(wanted), strict=True):
            reached: dict[int, _State] = {}
            for before in states:
                for instance, cost in self._choices(token, before.taken):
                    taken = (before.taken | (instance.cover if instance else 0)) & later
                    after = reached.get(taken) or reached.setdefault(taken, _State(taken))
                    step = before, instance, cost, after
                    if before.cost + cost < after.cost:
                        after.cost, after.last = before.cost + cost, step
                    yield step
            states = list(reached.values())
            if len(states) > _BEAM_WIDTH:
                states = nsmallest(_BEAM_WIDTH, states, key=self._estimate)
        states[0].rest = 0

    def _choices(self, token: int, taken: int) -> Iterable[tuple[Instance | None, float]]:
        if taken & token:
            return [(None, 0)]
        free = [one for one in self._starting.get(token, ()) if not one[0].cover & taken]
        is_enough = any(instance.cover & self._required == token for instance, _ in free)
        return free if is_enough else [*free, (None, _UNCOVERED_COST)]

    def _estimate(self, state: _State) -> float:
        """Return a state's cost, less what the tokens that it took early could have gained."""
        for instance, cost in () if self._least else _all(self._starting):
            own = instance.cover & self._required
            for token in _bits(own):
                self._least[token] = min(self._least.get(token, 0), cost / own.bit_count())
        return state.cost - sum(self._least[one] for one in _bits(state.taken & self._required))


def _all(starting: dict[int, list[tuple[Instance, float]]]) -> Iterator[tuple[Instance, float]]:
    return (pair for pairs in starting.values() for pair in pairs)


def _total(step: _Step | None) -> float:
    return step[0].cost + step[2] + step[3].rest if step else inf


def _bits(tokens: int) -> Iterator[int]:
    while tokens:
        yield tokens & -tokens
        tokens &= tokens - 1
