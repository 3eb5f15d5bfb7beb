"""Turns example values into evidence.

A value may occur in several places, so a record's values are resolved together. Its most
distinctive value is the pivot, and stands where the others are close and the records agree.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from deepwell.errors import LearningError
from deepwell.wrappers.learning.evidence import (
    Evidence,
    FieldEvidence,
    Value,
    disagreement,
    distance,
)
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.likeness import same_kind
from deepwell.wrappers.learning.places import Finder, Place
from deepwell.wrappers.learning.sheet import Spot, key_of

_MOST_PIVOTS = 40


class Sample(NamedTuple):
    """An example record: each value is a text, None, or a list of texts or of nested records."""

    finder: Finder
    record: Mapping[str, Any]
    outer: Spot | None = None
    """The pivot of the record that this one is nested in."""


def _texts(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Mapping):
                yield from _texts(item, f"{prefix}{name}.")
            elif item is not None:
                yield prefix + name, item


def _check_present(sample: Sample) -> None:
    for name, text in _texts(sample.record):
        if not sample.finder.count(text):
            closest = sample.finder.closest_text(text)
            hint = f"The closest text is '{closest}'." if closest else "Nothing there is like it."
            raise LearningError(
                f"The {name} '{text}' is not on {sample.finder.sheet.page.source}. {hint} "
                "Copy each value as the page shows it."
            )


def _buried(text: str) -> LearningError:
    return LearningError(f"'{text}' is buried in too long a text. Give more of the text around it.")


def _likely_heading(sample: Sample, texts: Mapping[str, str]) -> str | None:
    """The field whose like is far rarer on the page than the others': it spans several records."""
    counts, unlinked = {}, set()
    for name, text in texts.items():
        if places := sample.finder.places(text, most=2):
            spot = min(places, key=lambda place: place.cost).spot
            if all(outer.tag != "a" for outer in spot.lineage()):
                unlinked.add(name)
            counts[name] = sum(same_kind(spot, twin) for twin in spot.sheet.by_path[spot.path])
    ranked = sorted(counts, key=lambda name: counts[name])
    rare = ranked[1:] and counts[ranked[0]] < 0.7 * counts[ranked[1]]
    return ranked[0] if rare and ranked[0] in unlinked else None


def _pivot_texts(samples: Sequence[Sample], attempt: int) -> list[tuple[str, str]]:
    """For each record, the field and value that pin it down best."""
    firsts: list[dict[str, str]] = [{} for _ in samples]
    for sample, first in zip(samples, firsts, strict=True):
        for name, text in _texts(sample.record):
            first.setdefault(name, text)
    several = len(samples) == 1 or len({sample.finder for sample in samples}) < len(samples)
    heading = _likely_heading(samples[0], firsts[0]) if several else None

    def weakness(name: str) -> tuple[float, ...]:
        pairs = [
            (s, first[name]) for s, first in zip(samples, firsts, strict=True) if name in first
        ]
        distinct = len({(s.finder, key_of(text)) for s, text in pairs})
        listed = any(not isinstance(s.record.get(name), str) for s, _ in pairs)
        spread = fmean(
            min(s.finder.count(text), 8) + (not s.finder.is_whole(text)) for s, text in pairs
        )
        return -distinct, listed, spread + 3 * (name == heading)

    ranked = sorted(dict.fromkeys(name for first in firsts for name in first), key=weakness)
    turn = attempt % len(ranked)
    ranked = ranked[turn:] + ranked[:turn]
    return [next((name, first[name]) for name in ranked if name in first) for first in firsts]


def _pivot_choices(sample: Sample, pivot: tuple[str, str]) -> list[Place]:
    """The places of a record's pivot, each priced by how far off the other values are."""
    others = [text for name, text in _texts(sample.record) if (name, text) != pivot][:30]
    choices = []
    found = sample.finder.places(pivot[1], sample.outer, _MOST_PIVOTS)
    if not found:
        raise _buried(pivot[1])
    for place in sorted(found, key=lambda place: place.cost)[: 2 * _MOST_PIVOTS]:
        spot = place.spot
        cost = place.cost + (distance(spot, sample.outer) if sample.outer else 0)
        # Of equal places, the innermost has the fewest other fields in it.
        cost -= 0.001 * spot.depth + 0.3 * any(s.tag in HEADING_TAGS for s in spot.lineage())
        for text in others:
            nearby = sample.finder.places(text, spot, 2)
            gap = min((one.cost + distance(spot, one.spot) for one in nearby), default=9)
            cost += gap / len(others) ** 0.5
        choices.append(place._replace(cost=cost))
    return sorted(choices, key=lambda place: place.cost)


def _pivots(samples: Sequence[Sample], attempt: int) -> list[Place]:
    pivots = _pivot_texts(samples, attempt)
    choices = [_pivot_choices(s, pivot) for s, pivot in zip(samples, pivots, strict=True)]

    def follow(seed: Place) -> tuple[float, list[Place]]:
        chosen, total = [seed], seed.cost
        for pivot, places in zip(pivots[1:], choices[1:], strict=True):
            last = chosen[-1].spot
            taken = {place.spot for place in chosen}
            costs = [
                place.cost
                + (disagreement(seed, place) if pivot[0] == pivots[0][0] else 0)
                + 20 * (place.spot in taken)
                + (_step_cost(last, place.spot) if last.sheet is place.spot.sheet else 0)
                for place in places
            ]
            total += min(costs)
            chosen.append(places[costs.index(min(costs))])
        return total, chosen

    return min(map(follow, choices[0][:_MOST_PIVOTS]), key=lambda found: found[0])[1]


def _step_cost(last: Spot, spot: Spot) -> float:
    """Examples tend to come from the top of one list, in page order."""
    return 0.5 * (spot.index < last.index) + 0.1 * distance(last, spot) + 1e-5 * spot.index


def locate(samples: Sequence[Sample], attempt: int = 0) -> Evidence:
    """Each further attempt takes the next best field for the pivot."""
    for sample in samples:
        _check_present(sample)
    pivots = [place.spot for place in _pivots(samples, attempt)]
    leaders = [name.partition(".")[0] for name, _ in _pivot_texts(samples, attempt)]
    fields = []
    for name in dict.fromkeys(name for sample in samples for name in sample.record):
        field = FieldEvidence(name)
        inner = []
        for sample, pivot, leader in zip(samples, pivots, leaders, strict=True):
            if name not in sample.record:
                continue
            follows = next(one for one in sample.record if one in (name, leader)) != name
            given = sample.record[name]
            field.repeated |= isinstance(given, list)
            if not given:
                field.lacking.append(pivot)
            for item in given if isinstance(given, list) else [given] * bool(given):
                if isinstance(item, Mapping):
                    inner.append(Sample(sample.finder, item, pivot))
                else:
                    field.values.append(_value(item, sample.finder, pivot, follows))
        if inner:
            field.nested = locate(inner)
        elif not field.values:
            raise LearningError(f"No example has a value for {name}. Add a record that has one.")
        fields.append(field)
    _part_equal_values(fields)
    return Evidence(pivots, fields, outer=[sample.outer for sample in samples if sample.outer])


def _part_equal_values(fields: Sequence[FieldEvidence]) -> None:
    """Fields with one value in a record probably stand apart, in the order that they were given."""
    equals: dict[object, list[Value]] = defaultdict(list)
    for field in fields:
        for value in field.values if not field.repeated else ():
            equals[value.pivot, key_of(value.text)].append(value)
    for values in (values for values in equals.values() if len(values) > 1):
        pivot, places = values[0].pivot, values[0].places
        nearest = sorted(places, key=lambda place: place.cost + 2 * distance(pivot, place.spot))
        offsets = sorted(
            list(dict.fromkeys(p.offset for p in nearest if p.offset >= 0))[: len(values)]
        )
        for value, offset in (
            zip(values, offsets, strict=True) if len(offsets) == len(values) else ()
        ):
            value.places = [
                p._replace(cost=p.cost + 2 * (p.offset != offset)) for p in value.places
            ]


def _value(text: str, finder: Finder, pivot: Spot, follows: bool) -> Value:
    """Fields tend to be given in page order, which tells a record's value from its neighbour's."""
    places = [
        place._replace(
            cost=place.cost
            + 0.2 * (place.whole and place.text != text)
            + 0.6 * (follows and place.read == "text" and place.spot.last < pivot.index)
            + 2.0 * (place.read == "attribute" and finder.is_whole(text))
        )
        for place in finder.places(text, pivot, 12)
    ]
    if not places:
        raise _buried(text)
    return Value(text, places, pivot)
