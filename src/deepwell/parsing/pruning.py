"""Enforces preferences, and rolls back whatever was built on a loser (section 5.2)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from deepwell.parsing.chart import Chart
from deepwell.parsing.grammar import Preference
from deepwell.parsing.instance import Instance


class Removal(NamedTuple):
    preference: Preference
    winner: Instance
    loser: Instance


def enforce(chart: Chart, preferences: Sequence[Preference]) -> Iterator[Removal]:
    """Remove each instance that a surviving instance beats, the highest priority first."""
    parts_of = cache(lambda winner: frozenset(winner.walk()))
    for priority in sorted({p.priority for p in preferences}, reverse=True):
        threats: dict[Instance, list[Removal]] = defaultdict(list)
        for preference in preferences:
            if preference.priority == priority:
                for threat in _threats(chart, preference):
                    threats[threat.loser].append(threat)
        for loser in _winners_first(threats):
            real = [threat for threat in threats[loser] if threat.winner not in chart.removed]
            if real and loser not in chart.removed:
                holders = [t.winner for t in real if t.winner.cover | loser.cover == t.winner.cover]
                _roll_back(chart, loser, [parts_of(winner) for winner in holders])
                yield real[0]


def _threats(chart: Chart, preference: Preference) -> Iterator[Removal]:
    for loser in chart.live(preference.loser):
        for winner in chart.lookup(preference.winner, Instance.positions, loser.positions()):
            if winner is not loser and preference.when(winner, loser):
                yield Removal(preference, winner, loser)


def _winners_first(threats: dict[Instance, list[Removal]]) -> Iterator[Instance]:
    """The threatened instances, each after those that threaten it. In a cycle the oldest stays."""
    seen: set[Instance] = set()
    for start in threats:
        if start in seen:
            continue
        seen.add(start)
        path = [(start, iter(threats[start]))]
        while path:
            for threat in path[-1][1]:
                if threat.winner in threats and threat.winner not in seen:
                    seen.add(threat.winner)
                    path.append((threat.winner, iter(threats[threat.winner])))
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
