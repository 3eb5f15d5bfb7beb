"""The 2P schedule graph (section 5.2): children before parents, winners before losers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from deepwell.errors import GrammarError

EdgeOutcome = Literal["direct", "transformed", "dropped"]


class REdge(NamedTuple):
    """A preference as an edge of the schedule graph: the winner is built before the loser."""

    winner: str
    loser: str
    priority: int


@dataclass(frozen=True)
class Schedule:
    """The order in which symbols are built and preferences enforced."""

    order: tuple[str, ...]
    """The nonterminals, in the order in which they are built."""
    edges: tuple[EdgeOutcome, ...]
    """What became of each preference's r-edge."""
    due: tuple[int, ...]
    """How many symbols of `order` are built when each preference is enforced."""


def schedule(components: Mapping[str, Sequence[str]], r_edges: Sequence[REdge]) -> Schedule:
    """Return the schedule, given each head's component symbols and the preferences' edges."""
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
    by_priority = sorted(range(len(r_edges)), key=lambda i: -r_edges[i].priority)
    edges = {i: _add_r_edge(needs, parents, r_edges[i]) for i in by_priority}
    order = tuple(TopologicalSorter(needs).static_order())

    built = {symbol: count for count, symbol in enumerate(order, 1)}
    due: dict[int, int] = {}
    for i in by_priority:
        winner, loser, priority = r_edges[i]
        # It waits for each stronger preference that may still remove its winner.
        waits = [
            step
            for j, step in due.items()
            if r_edges[j].loser == winner and r_edges[j].priority > priority
        ]
        due[i] = max(built.get(winner, 0), built.get(loser, 0), *waits)
    indexes = range(len(r_edges))
    return Schedule(order, tuple(edges[i] for i in indexes), tuple(due[i] for i in indexes))


def _add_r_edge(
    needs: dict[str, list[str]], parents: Mapping[str, list[str]], r_edge: REdge
) -> EdgeOutcome:
    """Put the winner before the loser, or else before the loser's parents (figure 13)."""
    winner, loser, _ = r_edge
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
