"""The 2P schedule graph (section 5.2): children before parents, winners before losers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from deepwell.errors import GrammarError

Edge = Literal["direct", "transformed", "dropped"]


class Rivalry(NamedTuple):
    winner: str
    loser: str
    priority: int


@dataclass(frozen=True)
class Schedule:
    order: tuple[str, ...]
    """The nonterminals, in the order in which they are built."""
    edges: tuple[Edge, ...]
    """What became of each preference's r-edge."""
    due: tuple[int, ...]
    """How many symbols of `order` are built when each preference is enforced."""


def schedule(components: Mapping[str, Sequence[str]], rivalries: Sequence[Rivalry]) -> Schedule:
    # d-edges. Terminals and self-cycles do not affect the order.
    needs = {
        head: [symbol for symbol in symbols if symbol in components and symbol != head]
        for head, symbols in components.items()
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise GrammarError(
            f"These symbols are built from each other: {' → '.join(error.args[1])}. "
            "A symbol may be built from itself, but not through another; merge them into one."
        ) from None
    parents = {symbol: [head for head in needs if symbol in needs[head]] for symbol in needs}
    by_priority = sorted(range(len(rivalries)), key=lambda i: -rivalries[i].priority)
    edges = {i: _add_r_edge(needs, parents, rivalries[i]) for i in by_priority}
    order = tuple(TopologicalSorter(needs).static_order())

    built = {symbol: count for count, symbol in enumerate(order, 1)}
    due: dict[int, int] = {}
    for i in by_priority:
        winner, loser, priority = rivalries[i]
        # It waits for each stronger preference that may still remove its winner.
        waits = [
            step
            for j, step in due.items()
            if rivalries[j].loser == winner and rivalries[j].priority > priority
        ]
        due[i] = max(built.get(winner, 0), built.get(loser, 0), *waits)
    indexes = range(len(rivalries))
    return Schedule(order, tuple(edges[i] for i in indexes), tuple(due[i] for i in indexes))


def _add_r_edge(
    needs: dict[str, list[str]], parents: Mapping[str, list[str]], rivalry: Rivalry
) -> Edge:
    """Put the winner before the loser, or else before the loser's parents (figure 13)."""
    winner, loser, _ = rivalry
    if winner == loser or winner not in needs or loser not in needs:
        return "direct"
    earlier = _reachable(needs, winner)
    if loser not in earlier:
        needs[loser].append(winner)
        return "direct"
    others = [parent for parent in parents[loser] if parent != winner]
    if earlier.isdisjoint(others):
        for parent in others:
            needs[parent].append(winner)
        return "transformed"
    return "dropped"


def _reachable(needs: Mapping[str, list[str]], start: str) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        fresh = set(needs[pending.pop()]) - found
        found |= fresh
        pending += fresh
    return found
