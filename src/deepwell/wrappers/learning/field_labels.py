"""Guesses which unlabelled nodes are values of a field, by comparing their filters."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from deepwell.language.value_types import shape_of
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.learning.problem import Problem, members, soft_constraints

# The same text, its shape, its digits, its length, and its position among nodes with its signature.
_FEATURE_WEIGHTS = (0.12, 0.12, 0.12, 0.06, 0.2)
_SURE, _FAIR = 0.5, 0.1
"""How much of the way from the best negative to a perfect match each pseudo-label needs."""


@lru_cache(maxsize=8192)
def _text_features(text: str) -> tuple[object, ...]:
    digits = sum(item.isdigit() for item in text[:60])
    return text[:60], shape_of(text[:30]), (digits > 0, digits * 4 > len(text)), len(text) > 50


def _filter_weight(cost: float) -> float:
    """Return how much a filter counts towards similarity: a cheap one far more."""
    return 1 / (0.5 + cost) ** 2


def _similarities(
    problem: Problem, features: Sequence[tuple[object, ...]], unlabelled: int
) -> list[float]:
    """Return each node's weighted share of the features that all the examples have."""
    weights: dict[int, float] = {}
    for filter_, bits in problem.coverage.items():
        # What no other record has is a coincidence of the examples.
        if not problem.positives & ~bits and bits & unlabelled and bits != problem.everything:
            weights[bits] = max(weights.get(bits, 0), _filter_weight(problem.cost(filter_)))
    alike = problem.negatives
    for bits in weights:
        alike &= bits
    for filter_, bits in problem.coverage.items() if alike else ():
        # Some counter-examples have all that the examples have, so what they add must count.
        if bits & alike and not bits & problem.positives:
            weight = _filter_weight(problem.cost(filter_) + 1)
            rest = problem.everything & ~bits
            weights[rest] = max(weights.get(rest, 0), weight)
    scores = [0.0] * len(features)
    for bits, weight in weights.items():
        for at in members(bits):
            scores[at] += weight
    total = sum(weights.values())
    for number, weight in enumerate(_FEATURE_WEIGHTS):
        shared = {features[at][number] for at in members(problem.positives)}
        if len(shared) == 1:
            total += weight
            for at, feature in enumerate(features):
                scores[at] += weight * (feature[number] in shared)
    return [score / total if total else 1.0 for score in scores]


def label_field_nodes(
    problem: Problem,
    unlabelled: list[int],
    segments: Segmentation,
    model: Occurrence,
    *,
    repeated: bool,
) -> dict[int, float]:
    """Set the problem's soft constraints, and return each node's uncertainty, from 0 to 1.

    `unlabelled` has a bit set for the nodes of each record with no example.
    """
    nodes = problem.nodes
    signatures = [segments.signature(node) for node in nodes]
    texts = [model.text_at(node) for node in nodes]
    counts: Counter[object] = Counter()
    features = []
    for node, item, text in zip(nodes, signatures, texts, strict=True):
        counts[key := (segments.owner(node), item)] += 1
        features.append((*_text_features(text[:80]), 0 if repeated else counts[key]))
    scores = _similarities(problem, features, sum(unlabelled))
    good = {signatures[at] for at in members(problem.positives)}
    bad = {signatures[at] for at in members(problem.negatives)}
    best_negative = max((scores[at] for at in members(problem.negatives)), default=0.3)
    classes: dict[str, int] = defaultdict(int)
    uncertainties = {}
    positives = [nodes[at] for at in members(problem.positives)]
    shared_classes = frozenset.intersection(*(node.stable_classes for node in positives))

    def confidence(at: int) -> float:
        lead = (scores[at] - best_negative) / max(1 - best_negative, 0.05)
        if signatures[at] in good:
            return lead if signatures[at] in bad else 1 + scores[at]
        if signatures[at] in bad or (repeated and shared_classes - nodes[at].stable_classes):
            return min(lead, 0)
        return lead

    for bits in unlabelled:
        confidences = {at: confidence(at) for at in members(bits)}
        best = max(confidences, key=lambda at: (confidences[at], -at), default=-1)
        for at, strength in confidences.items():
            if texts[at]:
                floor = (1 - scores[at]) / 5 if strength > 1 else 0.25 * (at == best)
                uncertainties[at] = max(1 - 2.5 * abs(strength - 0.4), floor)
            if at == best or repeated:
                label = "sure" if strength >= _SURE else "fair" if strength > _FAIR else "wrong"
            else:
                # The first match counts, so a later one does harm only where the field is absent.
                label = "spare" if at > best and confidences[best] > _FAIR else "wrong"
            if texts[at] or (label == "sure" and model.read == "text"):
                classes[label] |= 1 << at
    count = max(len(unlabelled) + 2, classes["sure"].bit_count() if repeated else 0)
    sure, fair, wrong, spare = (classes[label] for label in ("sure", "fair", "wrong", "spare"))
    problem.soft_positives = soft_constraints(count, missed_sure_value=sure, missed_fair_value=fair)
    problem.soft_negatives = soft_constraints(count, wrong_value=wrong, spare_value=spare)
    return uncertainties
