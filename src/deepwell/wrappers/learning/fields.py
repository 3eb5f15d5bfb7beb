"""Learns a field's pattern. Inside an example record, every other node is a negative for free."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from deepwell.errors import LearningError
from deepwell.wrappers.learning.combination import InseparableError, Task, combine, members
from deepwell.wrappers.learning.cuts import Case, learn_cut
from deepwell.wrappers.learning.evidence import FieldEvidence, Value, alignments
from deepwell.wrappers.learning.generation import ANY_LEVEL, Probe, behaviours, generate
from deepwell.wrappers.learning.hunches import add_hunches
from deepwell.wrappers.learning.likeness import same_kind
from deepwell.wrappers.learning.places import Place, has_highlight
from deepwell.wrappers.learning.rejections import add_quotes, keep_standing
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Spot, key_of
from deepwell.wrappers.learning.surcharges import field_surcharges
from deepwell.wrappers.patterns import Cut, Source

_MOST_RECORDS = 120
_MOST_NODES = 2000
_MOST_TRIES = 5
_MOST_MODELS = 10
_PLAIN_TAGS = frozenset(
    {"*", "a", "div", "span", "p", "li", "td", "b", "i", "font", "br", "hr", "header", "tr"}
)

Example = tuple[Value, Place]


@dataclass
class Learned:
    sources: list[Source]
    score: float
    doubts: dict[Spot, float] = field(default_factory=dict)
    """How unsure the learner is of each node that no example covers, from 0 to 1."""


def learn_field(evidence: FieldEvidence, scene: Scene) -> Learned:
    """Tries the likeliest placings of the examples, and keeps the one with the best rule."""
    found: list[Learned] = []
    failure = None
    ranked = alignments(evidence.values)
    for tried, (cost, places) in enumerate(ranked):
        least = min((one.score for one in found), default=float("inf"))
        if found and (tried >= _MOST_TRIES or cost + 1 >= least or cost > ranked[0][0] + 4):
            break
        readings: dict[object, list[Example]] = defaultdict(list)
        for value, place in zip(evidence.values, places, strict=True):
            readings[place.read, place.attribute].append((value, place))
        try:
            parts = [_Source(one, evidence, scene).learn() for one in readings.values()]
        except LearningError as error:
            failure = failure or error
            continue
        sources = [source for part in parts for source in part.sources]
        found.append(Learned(sources, cost + sum(part.score for part in parts), parts[0].doubts))
    if not found:
        raise failure or LearningError(f"No example has a value for {evidence.name}. Add one.")
    return min(found, key=lambda one: one.score)


def _is_fellow_heading(spot: Spot, model: Spot) -> bool:
    if not same_kind(spot, model):
        return False
    placed_alike = spot.parent is model.parent or len(spot.siblings) == len(model.siblings)
    return bool(spot.kind) or (spot.depth == model.depth and placed_alike)


class _Source:
    """The learning of one source, from examples that are read the same way."""

    def __init__(self, examples: list[Example], evidence: FieldEvidence, scene: Scene) -> None:
        self.examples, self.evidence, self.scene = examples, evidence, scene
        until = tuple(sorted({tag for _, place in examples for tag in place.until}))
        self.model = examples[0][1]._replace(until=until)
        self.spots = list(dict.fromkeys(place.spot for _, place in examples))
        steps = {spot.step for spot in self.spots}
        self.tag = steps.pop() if len(steps) == 1 else "*"
        self.cases: dict[Spot, Case] = {}
        for value, place in examples:
            _, values = self.cases.setdefault(place.spot, (self.model.text_at(place.spot), []))
            if (
                evidence.repeated and not (evidence.inherited and value.text in values)
            ) or not values:
                values.append(place.text if place.attribute and place.whole else value.text)
        self.is_cut = any(
            [key_of(text)] != list(map(key_of, values)) for text, values in self.cases.values()
        )
        self.rejected = [p.spot for p in evidence.rejected if p.read == self.model.read]
        self.itself = any(scene.unit_of(spot) is spot for spot in self.spots)
        self.records_seen = 0
        self.nodes: list[Spot] = []
        self.doubts: dict[int, float] = {}

    def learn(self) -> Learned:
        task = self._heading_task() if self.evidence.inherited else self._task()
        try:
            solution = combine(task)
        except InseparableError as clash:
            raise LearningError(
                f"The examples of {self.evidence.name} contradict each other: nothing tells "
                f"{self.nodes[clash.positive]}, which is one, from {self.nodes[clash.negative]}, "
                "which is not. Correct one of them."
            ) from clash
        chosen = [self.nodes[at] for at in members(solution.bits)]
        cost, cut = self._cut(chosen) if self.is_cut else (0.0, None)
        model = self.model
        source = Source(
            tag=self.tag,
            where=solution.rule,
            itself=self.itself,
            read=model.read,
            attribute=model.attribute,
            until=model.until,
            cut=cut,
        )
        overruled = {at for nodes, _ in task.likely for at in members(nodes & ~solution.bits)}
        overruled.update(
            at for nodes, _ in task.unlikely[:1] for at in members(nodes & solution.bits)
        )
        doubts = {self.nodes[at]: doubt + (at in overruled) for at, doubt in self.doubts.items()}
        return Learned([source], solution.score + cost + self._gaps(chosen), doubts)

    def _gaps(self, chosen: Sequence[Spot]) -> float:
        """Of two placings, the one that fills more records is better."""
        if self.evidence.inherited:
            return 0.0
        filled = {self.scene.owner(spot) for spot in chosen if self.model.text_at(spot)}
        # An element's own text leaves out a highlighted search word, which no example had.
        is_own = self.model.read == "own" and not any(map(has_highlight, self.spots))
        holed = is_own and any(map(has_highlight, chosen))
        return 6 * (1 - len(filled) / self.records_seen) + 2 * holed

    def _cut(self, chosen: Sequence[Spot]) -> tuple[float, Cut]:
        lacking = {self.scene.owner(spot) for spot in self.evidence.lacking}
        cases, others = list(self.cases.values()), []
        for spot in chosen:
            if spot not in self.cases and (text := self.model.text_at(spot)):
                if self.scene.owner(spot) in lacking:
                    cases.append((text, []))
                else:
                    others.append(text)
        if found := learn_cut(cases, others):
            return found
        shown = "; ".join(f"{values or 'nothing'} from '{text[:80]}'" for text, values in cases[:4])
        raise LearningError(
            f"No one rule cuts the examples of {self.evidence.name}: {shown}. "
            "Give the same part of each text, or the whole of it."
        )

    def _start(self, nodes: list[Spot], negatives: Sequence[Spot]) -> Task:
        self.nodes = nodes
        bit = {node: 1 << at for at, node in enumerate(nodes)}
        positives = sum(bit[spot] for spot in self.spots)
        refused = [
            spot for spot in dict.fromkeys(negatives) if spot in bit and spot not in self.cases
        ]
        kindred = (s for s in refused if any(same_kind(s, one) for one in self.spots[:3]))
        models = [
            *self.spots[:_MOST_MODELS],
            *self.rejected,
            *islice(kindred, _MOST_MODELS),
        ]
        heights = [(spot, self._height(spot)) for spot in models]
        known = behaviours(generate(heights, self.scene.traits), nodes, self.scene.traits)
        tops = {height for _, height in heights[: len(self.spots)]}
        known = {probe: bits for probe, bits in known.items() if self._is_fair(probe, tops)}
        everything = (1 << len(nodes)) - 1
        task = Task(known, everything, positives, sum(bit[spot] for spot in refused))
        plain = self.tag in _PLAIN_TAGS and (0 not in tops or self.scene.records is None)
        task.vagueness = 1.6 if plain or self.scene.records is None else 0.9 * (0 not in tops)
        task.surcharges = field_surcharges(known, nodes, self.examples, self.evidence, self.scene)
        return task

    def _height(self, spot: Spot) -> int:
        unit = None if self.evidence.inherited else self.scene.unit_of(spot)
        return spot.depth - unit.depth if unit else 99

    def _is_fair(self, probe: Probe, tops: set[int]) -> bool:
        """A field must not depend on where its record stands in the list."""
        records = self.scene.records
        if records is None or probe.level == ANY_LEVEL or probe.level < min(tops):
            return True
        step, shift = probe.trait[:2]
        return "[" not in step and (not shift or (self.scene.is_run and isinstance(shift, int)))

    def _task(self) -> Task:
        scene, evidence = self.scene, self.evidence
        shown = {scene.owner(value.pivot) for value in evidence.values}
        lacking = {scene.owner(spot) for spot in evidence.lacking}
        marked = shown | lacking | {scene.owner(spot) for spot in self.rejected}
        width = sum(self.tag in ("*", spot.tag) for spot in scene.contents(0))
        stride = len(scene.spans) // min(_MOST_RECORDS, max(4, _MOST_NODES // max(width, 1))) + 1
        nodes: list[Spot] = []
        negatives = list(self.rejected)
        open_records = {}
        same = self._harmless()
        for record in range(len(scene.spans)):
            if record % stride and record not in marked:
                continue
            outer = () if self.itself else scene.spans[record]
            inside = [
                s for s in scene.contents(record) if self.tag in ("*", s.tag) and s not in outer
            ]
            if record in shown or record in lacking:
                negatives += [
                    s for s in inside if s not in same and self._counts(s, record in lacking)
                ]
            else:
                open_records[record] = ((1 << len(inside)) - 1) << len(nodes)
            nodes += inside
            self.records_seen += 1
        task = self._start(nodes, negatives)
        open_records = {record: bits & ~task.negatives for record, bits in open_records.items()}
        self.doubts = add_hunches(
            task, nodes, open_records, scene, self.model, repeated=evidence.repeated
        )
        units = [
            (spot, scene.unit_of(spot)) for spot in self.rejected if self.tag in ("*", spot.tag)
        ]
        if scene.records:
            add_quotes(task, nodes, {(u, spot.depth - u.depth): None for spot, u in units if u})
        if evidence.standing:
            keep_standing(task, nodes, evidence.standing, set(self.rejected))
        return task

    def _harmless(self) -> set[Spot]:
        """Other nodes that would give an example its right value."""
        if self.evidence.repeated:
            return set()
        return {
            other.spot
            for value, place in self.examples
            for other in value.places
            if other[1:3] == place[1:3] and other.whole and place.whole
        }

    def _counts(self, spot: Spot, lacking: bool) -> bool:
        """Whether selecting a node of an example record would be a mistake."""
        if not (spot.length if self.model.read == "text" else self.model.text_at(spot)):
            return False
        undecided = (lacking and self.is_cut) or (
            not lacking and self.evidence.repeated and not self.evidence.complete
        )
        return not undecided or all(
            self.scene.signature(spot) != self.scene.signature(one) for one in self.spots
        )

    def _heading_task(self) -> Task:
        """Nothing between a heading and its record may be selected, nor anything in a record."""
        sheets = self.scene.sheets
        nodes = [spot for sheet in sheets for spot in sheet.spots if self.tag in ("*", spot.tag)]
        negatives = list(self.rejected)
        for value, place in self.examples:
            negatives += place.spot.sheet.spots[place.spot.last + 1 : value.pivot.index]
        for pivot in self.evidence.lacking:
            negatives += pivot.sheet.spots[: pivot.index]
        task = self._start(nodes, negatives)
        likely = 0
        for at, node in enumerate(nodes):
            alike = any(_is_fellow_heading(node, one) for one in self.spots)
            likely |= (alike and self.scene.owner(node) is None) << at
        task.likely = [(likely & ~task.negatives, 4.0)]
        task.unlikely = [(task.everything & ~likely & ~task.positives, 1.0)]
        return task
