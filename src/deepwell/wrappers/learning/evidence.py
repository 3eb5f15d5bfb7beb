"""What the learner is told, whether it came from values, clicks or a guess."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log2

from deepwell.pages.tree import Text
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.sheet import Spot

_MOST_SEEDS = 16


@dataclass
class Value:
    """One example of a field."""

    text: str
    places: list[Place]
    """Where it may stand."""
    pivot: Spot
    """An element of its record."""


@dataclass
class FieldEvidence:
    name: str
    values: list[Value] = field(default_factory=list)
    lacking: list[Spot] = field(default_factory=list)
    """An element of each record that is known to lack the field."""
    rejected: list[Place] = field(default_factory=list)
    standing: frozenset[Spot] = frozenset()
    """What the rule selected before a rejection, and should go on selecting unless it is alike."""
    repeated: bool = False
    inherited: bool = False
    complete: bool = True
    """Whether a record with an example of a repeated field has no values but the examples."""
    nested: "Evidence | None" = None


@dataclass
class Evidence:
    """The examples for one level of records."""

    pivots: list[Spot]
    """An element of each example record, of the same field where possible."""
    fields: list[FieldEvidence]
    rejected: list[Spot] = field(default_factory=list)
    """Elements of things that are not records."""
    standing: frozenset[Spot] = frozenset()
    """Where records started before one was rejected."""
    doubted: list[Spot] = field(default_factory=list)
    """Elements at which an earlier try found records that are unlike the examples."""
    grouped: bool = False
    """Whether the examples may stand in different groups, and so part above their records."""
    single: bool | None = None
    """Whether each page is one record; None leaves that to the learner."""
    outer: list[Spot] = field(default_factory=list)
    """For each pivot of a nested record, the pivot of the record around it."""


def distance(one: Spot, other: Spot) -> float:
    """How unlikely two elements are to be in one record."""
    return 0.35 * log2(one.meet(other).size) + 0.25 * log2(1 + abs(one.index - other.index))


def caption_of(spot: Spot) -> str:
    """The short text that stands right before an element."""
    node = spot.element.previous_sibling
    if isinstance(node, Text) and node.data.strip():
        return node.data.strip()[-40:]
    before = spot.sibling(-1)
    return before.text if before and before.length <= 40 else ""


def disagreement(one: Place, other: Place) -> float:
    """How unlikely two places are to hold the same field."""
    if (one.read, one.attribute) != (other.read, other.attribute):
        return 7.0
    a, b = one.spot, other.spot
    total = 1.5 * (a.tag != b.tag) + 0.7 * (a.depth != b.depth) + 0.3 * (a.nth != b.nth)
    total += 0.3 * (caption_of(a) != caption_of(b))
    weight = 0.8
    for x, y, _ in zip(a.lineage(), b.lineage(), range(6), strict=False):
        if x is y:
            break
        total += weight * ((x.tag, x.kind) != (y.tag, y.kind))
        total += 0.5 * (x.tag == "td" and x.nth != y.nth)
        weight *= 0.8
    return total


def alignments(values: Sequence[Value]) -> list[tuple[float, list[Place]]]:
    """Ways to give each value one place so that the records agree, best first."""
    found: dict[tuple[Place, ...], float] = {}
    seeds = [(place, value) for value in values[:3] for place in value.places]
    seeds.sort(key=lambda seed: seed[0].cost)
    for seed, source in seeds[:_MOST_SEEDS]:
        side = _side(seed, source)
        chosen: list[Place] = []
        taken: set[tuple[Spot, Spot]] = set()
        # Two records may share a heading that stands before both, but no other place.
        owners: dict[tuple[Spot, int], Spot] = {}
        total = 0.0
        for value in values:
            costs = [
                place.cost
                + disagreement(seed, place)
                + 0.8 * (_side(place, value) != side)
                + 6 * (place.whole and (place.spot, value.pivot) in taken)
                + 3 * (owners.get((place.spot, place.offset), value.pivot) is not value.pivot)
                for place in value.places
            ]
            total += min(costs)
            chosen.append(value.places[costs.index(min(costs))])
            taken.add((chosen[-1].spot, value.pivot))
            if not _side(chosen[-1], value):
                owners[chosen[-1].spot, chosen[-1].offset] = value.pivot
        found[tuple(chosen)] = min(total, found.get(tuple(chosen), total))
    ranked = sorted(found.items(), key=lambda item: item[1])
    return [(total / len(values), list(places)) for places, total in ranked]


def _side(place: Place, value: Value) -> bool:
    return place.spot.last < value.pivot.index
