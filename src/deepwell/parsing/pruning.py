"""Enforces preferences, and rolls back whatever was built on a loser (section 5.2)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from deepwell.parsing.chart import Chart
from deepwell.parsing.grammar import Preference
from deepwell.parsing.instance import Instance
from deepwell.parsing.selection import Selection


class Removal(NamedTuple):
    """An instance that a preference removes, and the winner that it lost to."""

    preference: Preference
    winner: Instance
    loser: Instance


def enforce(chart: Chart, preferences: Sequence[Preference]) -> Iterator[Removal]:
    """Remove each instance that a surviving instance beats, the highest priority first."""
    parts_of = cache(lambda winner: frozenset(winner.walk()))
    for priority in sorted({p.priority for p in preferences}, reverse=True):
        conflicts: dict[Instance, list[Removal]] = defaultdict(list)
        for preference in preferences:
            if preference.priority == priority:
                for conflict in _conflicts(chart, preference):
                    conflicts[conflict.loser].append(conflict)
        for loser in _winners_first(conflicts):
            live = [one for one in conflicts[loser] if one.winner not in chart.removed]
            if live and loser not in chart.removed:
                containing = (one.winner for one in live if not loser.cover & ~one.winner.cover)
                _roll_back(chart, loser, list(map(parts_of, containing)))
                yield live[0]


def keep_near_ties(chart: Chart, symbol: str, required: int) -> None:
    """Remove the instances of a symbol that no reading within the margin of the cheapest has."""
    instances = chart.live(symbol)
    selection = Selection(instances, required)
    chart.removed.update(one for one in instances if selection.regret(one) > chart.grammar.margin)


def _conflicts(chart: Chart, preference: Preference) -> Iterator[Removal]:
    for loser in chart.live(preference.loser):
        for winner in chart.lookup(preference.winner, Instance.positions, loser.positions()):
            if winner is not loser and preference.when(winner, loser):
                yield Removal(preference, winner, loser)


def _winners_first(conflicts: dict[Instance, list[Removal]]) -> Iterator[Instance]:
    """Yield the losers, each after those that beat it. In a cycle, the oldest survives."""
    seen: set[Instance] = set()
    for start in conflicts:
        if start in seen:
            continue
        seen.add(start)
        path = [(start, iter(conflicts[start]))]
        while path:
            for conflict in path[-1][1]:
                if conflict.winner in conflicts and conflict.winner not in seen:
                    seen.add(conflict.winner)
                    path.append((conflict.winner, iter(conflicts[conflict.winner])))
                    break
            else:
                yield path.pop()[0]


def _roll_back(chart: Chart, loser: Instance, kept: list[frozenset[Instance]]) -> None:
    """Remove the loser and its ancestors, except those in `kept`.

    A winner that is built from the loser keeps it as a part, though nothing else may use it.
    """
    pending, seen = [loser], {loser}
    while pending:
        for parent in chart.parents.get(pending.pop(), ()):
            if parent not in seen and not any(parent in parts for parts in kept):
                seen.add(parent)
                pending.append(parent)
    chart.removed |= seen
