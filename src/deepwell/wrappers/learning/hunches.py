"""Guesses which node holds a field in the records that have no example.

Two examples fit many rules. The other records settle it: a good rule gives each the node that
is most like the examples, and nothing where the best node is more like a counter-example.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from deepwell.wrappers.learning.combination import Task, members
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.ranking import cost_of
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.reading import shape_of

_MISS_PRICE = 14.0
_STRAY_PRICE = 10.0
# The same text, its shape, its digits, its length, and its turn among its look-alikes.
_ASPECT_WEIGHTS = (0.12, 0.12, 0.12, 0.06, 0.2)


@lru_cache(maxsize=8192)
def _looks(text: str) -> tuple[object, ...]:
    digits = sum(sign.isdigit() for sign in text[:60])
    return text[:60], shape_of(text[:30]), (digits > 0, digits * 4 > len(text)), len(text) > 50


def _likeness(task: Task, looks: Sequence[tuple[object, ...]], unmarked: int) -> list[float]:
    """For each node, the weighted share that each has of what all examples share."""
    weights: dict[int, float] = {}
    for probe, bits in task.behaviours.items():
        # What no other record has is an accident of the examples.
        if not task.positives & ~bits and bits & unmarked and bits != task.everything:
            cost = cost_of(probe) + task.surcharges[probe]
            weights[bits] = max(weights.get(bits, 0), 1 / (0.5 + cost) ** 2)
    alike = task.negatives
    for bits in weights:
        alike &= bits
    for probe, bits in task.behaviours.items() if alike else ():
        # Some counter-examples have all that the examples have, so what they add must count.
        if bits & alike and not bits & task.positives:
            weight = 1 / (1.5 + cost_of(probe) + task.surcharges[probe]) ** 2
            rest = task.everything & ~bits
            weights[rest] = max(weights.get(rest, 0), weight)
    scores = [0.0] * len(looks)
    for bits, weight in weights.items():
        for at in members(bits):
            scores[at] += weight
    total = sum(weights.values())
    for aspect, weight in enumerate(_ASPECT_WEIGHTS):
        shared = {looks[at][aspect] for at in members(task.positives)}
        if len(shared) == 1:
            total += weight
            for at, look in enumerate(looks):
                scores[at] += weight * (look[aspect] in shared)
    return [score / total if total else 1.0 for score in scores]


def add_hunches(
    task: Task,
    nodes: Sequence[Spot],
    open_records: dict[int, int],
    scene: Scene,
    model: Place,
    *,
    repeated: bool,
) -> dict[int, float]:
    """Fills in `likely` and `unlikely`, and returns each open node's doubt, from 0 to 1."""
    if not open_records:
        return {}
    signs = [scene.signature(node) for node in nodes]
    texts = [model.text_at(node) for node in nodes]
    turns: Counter[object] = Counter()
    looks = []
    for node, sign, text in zip(nodes, signs, texts, strict=True):
        turns[key := (scene.owner(node), sign)] += 1
        looks.append((*_looks(text[:80]), 0 if repeated else turns[key]))
    scores = _likeness(task, looks, sum(open_records.values()))
    good = {signs[at] for at in members(task.positives)}
    bad = {signs[at] for at in members(task.negatives)}
    rival = max((scores[at] for at in members(task.negatives)), default=0.3)
    classes: dict[str, int] = defaultdict(int)
    doubts = {}
    classes_of_examples = frozenset.intersection(
        *(nodes[at].kind for at in members(task.positives))
    )

    def belief(at: int) -> float:
        lead = (scores[at] - rival) / max(1 - rival, 0.05)
        if signs[at] in good and signs[at] not in bad:
            return 1 + scores[at]
        if signs[at] in good:
            return lead
        if signs[at] in bad or (repeated and classes_of_examples - nodes[at].kind):
            return min(lead, 0)
        return lead

    for bits in open_records.values():
        beliefs = {at: belief(at) for at in members(bits)}
        best = max(beliefs, key=lambda at: (beliefs[at], -at), default=-1)
        for at, strength in beliefs.items():
            if texts[at]:
                floor = (1 - scores[at]) / 5 if strength > 1 else 0.25 * (at == best)
                doubts[at] = max(1 - 2.5 * abs(strength - 0.4), floor)
            if at == best or repeated:
                verdict = "sure" if strength >= 0.5 else "fair" if strength > 0.1 else "wrong"
            else:
                # The first match counts, so a later one does harm only where the field is absent.
                verdict = "spare" if at > best and beliefs[best] > 0.1 else "wrong"
            if texts[at] or (verdict == "sure" and model.read == "text"):
                classes[verdict] |= 1 << at
    count = len(open_records) + 2
    share = max(classes["sure"].bit_count(), count) if repeated else count
    task.likely = [
        (classes["sure"], _MISS_PRICE / share),
        (classes["fair"], 0.4 * _MISS_PRICE / share),
    ]
    task.unlikely = [
        (classes["wrong"], _STRAY_PRICE / share),
        (classes["spare"], 0.15 * _STRAY_PRICE / share),
    ]
    return doubts
