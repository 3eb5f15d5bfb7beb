"""Annotation: finds the nodes that example values come from.

A value may occur several times, so a record's values are resolved together. Its most distinctive
value is the anchor, which is placed where the others are close and the records agree.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.scoring import Features, Model
from deepwell.shares import MOST
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.index.tree_similarity import opens_row_or_cell, same_class
from deepwell.wrappers.learning.examples import FieldExamples, RecordExamples, ValueExample
from deepwell.wrappers.learning.occurrences import Occurrence, OccurrenceIndex

_FEWEST_OWN_FIELDS = 2
"""How many fields a record must have besides one that may head its group."""
ALIGNMENTS = Model("alignments")
_MOST_ANCHORS = 40
_MOST_SEEDS = 16
_ANCESTOR_WEIGHTS = [0.8**height for height in range(6)]


class Sample(NamedTuple):
    """An example record: each value is a text, None, or a list of texts or of nested records."""

    lookup: OccurrenceIndex
    record: Mapping[str, Any]
    outer: IndexedNode | None = None
    """The anchor of the record that this one is nested in."""


def _texts(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Mapping):
                yield from _texts(item, f"{prefix}{name}.")
            elif item is not None:
                yield prefix + name, item


def _check_present(sample: Sample) -> None:
    for name, text in _texts(sample.record):
        if not sample.lookup.count(text):
            closest = sample.lookup.closest_text(text)
            hint = f"The closest text is '{closest}'." if closest else "Nothing there is like it."
            raise LearningError(
                f"The {name} '{text}' is not on {sample.lookup.page_index.page.source}. {hint} "
                "Copy each value as the page shows it."
            )


def _too_long_error(text: str) -> LearningError:
    return LearningError(f"'{text}' is buried in too long a text. Give more of the text around it.")


def _likely_heading(sample: Sample, texts: Mapping[str, str]) -> str | None:
    """Return the field whose markup is far rarer than the others', as a group heading's is."""
    counts, unlinked = {}, set()
    for name, text in texts.items():
        if occurrences := sample.lookup.occurrences(text, most=2):
            node = min(occurrences, key=lambda one: one.cost).node
            if all(outer.tag != "a" for outer in node.ancestors_or_self()):
                unlinked.add(name)
            counts[name] = sum(same_class(node, peer) for peer in node.same_path_nodes)
    ranked = sorted(counts, key=lambda name: counts[name])
    rare = ranked[1:] and counts[ranked[0]] < MOST * counts[ranked[1]]
    return ranked[0] if rare and ranked[0] in unlinked else None


def _group_opener(sample: Sample, texts: Mapping[str, str]) -> str | None:
    """Return the field that opens a row or cell, if one element after it has all the others."""
    if len(texts) <= _FEWEST_OWN_FIELDS:
        return None
    nodes = _likeliest_nodes(sample.lookup, texts)
    if len(nodes) < 2:
        return None
    first, *rest = sorted(nodes, key=lambda name: nodes[name].order)
    holder = reduce(IndexedNode.common_ancestor, (nodes[name] for name in rest))
    return first if opens_row_or_cell(nodes[first], holder) else None


def _likeliest_nodes(lookup: OccurrenceIndex, texts: Mapping[str, str]) -> dict[str, IndexedNode]:
    """Return the element of each field's value that is nearest to the longest value."""
    longest = lookup.occurrences(max(texts.values(), key=len), most=2)
    if not longest:
        return {}
    near = min(longest, key=lambda one: one.cost).node
    nodes = {}
    for name, text in texts.items():
        if found := lookup.occurrences(text, near, most=2):
            nodes[name] = min(found, key=lambda one: one.cost + near.distance(one.node)).node
    return nodes


def _anchor_texts(samples: Sequence[Sample], attempt: int) -> list[tuple[str, str]]:
    """Return, for each record, the field and value that identify it best."""
    firsts: list[dict[str, str]] = [{} for _ in samples]
    for sample, first in zip(samples, firsts, strict=True):
        for name, text in _texts(sample.record):
            first.setdefault(name, text)
    several = len(samples) == 1 or len({sample.lookup for sample in samples}) < len(samples)
    heading = None
    if several:
        heading = _likely_heading(samples[0], firsts[0]) or _group_opener(samples[0], firsts[0])

    def ambiguity(name: str) -> tuple[float, ...]:
        pairs = [(s, one[name]) for s, one in zip(samples, firsts, strict=True) if name in one]
        distinct = len({(s.lookup, value_key(text)) for s, text in pairs})
        listed = any(not isinstance(s.record.get(name), str) for s, _ in pairs)
        spread = fmean(
            min(s.lookup.count(text), 8) + (not s.lookup.is_whole(text)) for s, text in pairs
        )
        return -distinct, listed, spread + 3 * (name == heading)

    ranked = sorted(dict.fromkeys(name for first in firsts for name in first), key=ambiguity)
    turn = attempt % len(ranked)
    ranked = ranked[turn:] + ranked[:turn]
    return [next((name, first[name]) for name in ranked if name in first) for first in firsts]


def _anchor_choices(sample: Sample, anchor: tuple[str, str]) -> list[Occurrence]:
    """Return the occurrences of an anchor, with a cost for the distance to the other values."""
    others = [text for name, text in _texts(sample.record) if (name, text) != anchor][:30]
    choices = []
    found = sample.lookup.occurrences(anchor[1], sample.outer, _MOST_ANCHORS)
    if not found:
        raise _too_long_error(anchor[1])
    for occurrence in sorted(found, key=lambda one: one.cost)[: 2 * _MOST_ANCHORS]:
        node = occurrence.node
        distance = node.distance(sample.outer) if sample.outer else 0
        for text in others:
            nearby = sample.lookup.occurrences(text, node, 2)
            gap = min((one.cost + node.distance(one.node) for one in nearby), default=9)
            distance += gap / sqrt(len(others))
        in_heading = any(one.tag in HEADING_TAGS for one in node.ancestors_or_self())
        # Of equal occurrences, the innermost has the fewest other fields in it.
        choices.append(
            occurrence.plus(
                distance=distance, anchor_depth=node.depth, anchor_in_heading=in_heading
            )
        )
    return sorted(choices, key=lambda one: one.cost)


def _anchors(samples: Sequence[Sample], attempt: int) -> list[Occurrence]:
    anchors = _anchor_texts(samples, attempt)
    choices = [_anchor_choices(s, anchor) for s, anchor in zip(samples, anchors, strict=True)]

    def follow(seed: Occurrence) -> tuple[float, list[Occurrence]]:
        chosen, total = [seed], seed.cost
        for anchor, occurrences in zip(anchors[1:], choices[1:], strict=True):
            last = chosen[-1].node
            taken = {one.node for one in chosen}
            costs = [
                one.cost
                + (disagreement(seed, one) if anchor[0] == anchors[0][0] else 0)
                + ALIGNMENTS.cost(_step_features(last, one.node, taken))
                for one in occurrences
            ]
            total += min(costs)
            chosen.append(occurrences[costs.index(min(costs))])
        return total, chosen

    return min(map(follow, choices[0][:_MOST_ANCHORS]), key=lambda found: found[0])[1]


def _step_features(last: IndexedNode, node: IndexedNode, taken: set[IndexedNode]) -> Features:
    """Return the next anchor's features. Examples tend to be the first of a list, in page order."""
    features: Features = {"anchor_taken": node in taken}
    if last.page_index is node.page_index:
        features["anchor_goes_back"] = node.order < last.order
        features["anchor_distance"] = last.distance(node)
        features["anchor_order"] = node.order
    return features


def locate(samples: Sequence[Sample], attempt: int = 0) -> RecordExamples:
    """Return the samples as labelled nodes. Each further attempt anchors on the next best field."""
    for sample in samples:
        _check_present(sample)
    anchors = [one.node for one in _anchors(samples, attempt)]
    anchor_fields = [name.partition(".")[0] for name, _ in _anchor_texts(samples, attempt)]
    fields = []
    for name in dict.fromkeys(name for sample in samples for name in sample.record):
        field = FieldExamples(name)
        inner = []
        for sample, anchor, anchor_field in zip(samples, anchors, anchor_fields, strict=True):
            if name not in sample.record:
                continue
            follows = next(one for one in sample.record if one in (name, anchor_field)) != name
            given = sample.record[name]
            field.repeated |= isinstance(given, list)
            if not given:
                field.lacking.append(anchor)
            for item in given if isinstance(given, list) else [given] * bool(given):
                if isinstance(item, Mapping):
                    inner.append(Sample(sample.lookup, item, anchor))
                else:
                    field.values.append(_value(name, item, sample.lookup, anchor, follows))
        if inner:
            field.nested = locate(inner)
        elif not field.values:
            raise LearningError(f"No example has a value for {name}. Add a record that has one.")
        fields.append(field)
    _separate_equal_values(fields)
    return RecordExamples(anchors, fields, outer=[one.outer for one in samples if one.outer])


def _separate_equal_values(fields: Sequence[FieldExamples]) -> None:
    """Prefer distinct occurrences, in field order, for equal values in one record."""
    equals: dict[object, list[ValueExample]] = defaultdict(list)
    for field in fields:
        for value in field.values if not field.repeated else ():
            equals[value.anchor, value_key(value.text)].append(value)
    for values in (values for values in equals.values() if len(values) > 1):
        anchor, occurrences = values[0].anchor, values[0].occurrences
        nearest = sorted(occurrences, key=lambda one: one.cost + 2 * anchor.distance(one.node))
        offsets = list(dict.fromkeys(one.offset for one in nearest if one.offset >= 0))
        if len(offsets) < len(values):
            continue
        for value, offset in zip(values, sorted(offsets[: len(values)]), strict=True):
            value.occurrences = [
                one.plus(place_of_equal_value=one.offset != offset) for one in value.occurrences
            ]


def _follows_name(occurrence: Occurrence, name: str) -> bool:
    """Return whether the words right before an occurrence are those of its field's name."""
    start = max(occurrence.offset, 0)
    reach = 2 * (len(name) + 1)  # It leaves room for signs among the words, and a colon.
    before = occurrence.node.page_index.text[max(start - reach, 0) : start]
    letters = "".join(filter(str.isalnum, value_key(name)))
    return len(letters) > 1 and "".join(filter(str.isalnum, before)).endswith(letters)


def _value(
    name: str, text: str, lookup: OccurrenceIndex, anchor: IndexedNode, follows: bool
) -> ValueExample:
    """Return a value's occurrences near its anchor. `follows` is whether it was given after it."""
    occurrences = [
        one.plus(
            follows_its_name=_follows_name(one, name),
            inexact=one.whole and one.text != text,
            out_of_order=follows and one.read == "text" and one.node.last < anchor.order,
            attribute_shown_as_text=one.read == "attribute" and lookup.is_whole(text),
        )
        for one in lookup.occurrences(text, anchor, 12)
    ]
    if not occurrences:
        raise _too_long_error(text)
    return ValueExample(text, occurrences, anchor)


def disagreement(one: Occurrence, other: Occurrence) -> float:
    """Return a cost for two occurrences being of the same field."""
    if (one.read, one.attribute) != (other.read, other.attribute):
        return ALIGNMENTS.weights["other_read_mode"]
    a, b = one.node, other.node
    features: Features = {
        "other_tag": a.tag != b.tag,
        "other_depth": a.depth != b.depth,
        "other_position": a.nth != b.nth,
        "other_caption": a.caption != b.caption,
        "other_ancestors": 0,
        "other_column": 0,
    }
    pairs = zip(a.ancestors_or_self(), b.ancestors_or_self(), _ANCESTOR_WEIGHTS, strict=False)
    for x, y, weight in pairs:
        if x is y:
            break
        if x.tag != y.tag or x.stable_classes != y.stable_classes:
            features["other_ancestors"] += weight
        features["other_column"] += x.tag == "td" and x.nth != y.nth
    return ALIGNMENTS.cost(features)


def alignments(values: Sequence[ValueExample]) -> list[tuple[float, list[Occurrence]]]:
    """Return ways to pick one occurrence for each value, with their costs, best first."""
    found: dict[tuple[Occurrence, ...], float] = {}
    seeds = [(one, value) for value in values[:3] for one in value.occurrences]
    seeds.sort(key=lambda seed: seed[0].cost)
    for seed, source in seeds[:_MOST_SEEDS]:
        precedes = _precedes_anchor(seed, source)
        chosen: list[Occurrence] = []
        taken: set[tuple[IndexedNode, IndexedNode]] = set()
        # Two records may share a heading that stands before both, but nothing else.
        owners: dict[tuple[IndexedNode, int], IndexedNode] = {}
        total = 0.0
        for value in values:
            costs = []
            for one in value.occurrences:
                owner = owners.get((one.node, one.offset), value.anchor)
                features = {
                    "other_side_of_anchor": _precedes_anchor(one, value) != precedes,
                    "node_taken": one.whole and (one.node, value.anchor) in taken,
                    "place_of_another_record": owner is not value.anchor,
                }
                costs.append(one.cost + disagreement(seed, one) + ALIGNMENTS.cost(features))
            total += min(costs)
            chosen.append(value.occurrences[costs.index(min(costs))])
            taken.add((chosen[-1].node, value.anchor))
            if not _precedes_anchor(chosen[-1], value):
                owners[chosen[-1].node, chosen[-1].offset] = value.anchor
        found[tuple(chosen)] = min(total, found.get(tuple(chosen), total))
    ranked = sorted(found.items(), key=lambda item: item[1])
    return [(total / len(values), list(occurrences)) for occurrences, total in ranked]


def _precedes_anchor(occurrence: Occurrence, value: ValueExample) -> bool:
    return occurrence.node.last < value.anchor.order
