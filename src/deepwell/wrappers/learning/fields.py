"""Learns a field's pattern. Inside an example record, every other node is a negative example."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, islice
from operator import or_
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.language.columns import OPENING_CAPTION
from deepwell.language.matching import name_words
from deepwell.language.value_types import value_key
from deepwell.pages.shown_text import is_cell
from deepwell.scoring import FIXED
from deepwell.wrappers.filters import ANY_LEVEL, Path
from deepwell.wrappers.index.figures import figures_of, shared_figures
from deepwell.wrappers.index.page_index import LONGEST_CAPTION, IndexedNode, common_step
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import same_class, structure_signature
from deepwell.wrappers.learning.annotation import alignments
from deepwell.wrappers.learning.captions import CaptionFinder, sources_for_any_line
from deepwell.wrappers.learning.combination import InseparableError, combine
from deepwell.wrappers.learning.examples import FieldExamples, ValueExample
from deepwell.wrappers.learning.fallbacks import with_fallback
from deepwell.wrappers.learning.field_labels import label_field_nodes
from deepwell.wrappers.learning.filter_features import ENOUGH_SUPPORT, FieldContext, cost_of
from deepwell.wrappers.learning.generation import (
    UNBOUNDED,
    FilterCache,
    add_figures,
    generate,
    passing,
)
from deepwell.wrappers.learning.occurrences import Occurrence, has_break, has_highlight
from deepwell.wrappers.learning.other_columns import label_column_links, label_other_columns
from deepwell.wrappers.learning.problem import RULES, Problem, members, soft_constraints
from deepwell.wrappers.learning.substrings import Case, gives_values, learn_substring
from deepwell.wrappers.patterns import Field, Selector, Substring

_MOST_RECORDS = 120
_MOST_NODES = 2000
_MOST_TRIES = 5
_MOST_MODELS = 10
_GENERIC_TAGS = frozenset(
    {"*", "a", "div", "span", "p", "li", "td", "b", "i", "font", "br", "hr", "header", "tr"}
)

_Located = list[tuple[ValueExample, Occurrence]]


class LearnedField(NamedTuple):
    """A field, the cost of its rules, and how unsure the learner is of each unlabelled node."""

    field: Field
    cost: float
    uncertainties: dict[IndexedNode, float]


def learn_field(
    examples: FieldExamples, segments: Segmentation, cache: FilterCache
) -> LearnedField:
    """Return the cheapest field that the likeliest alignments of the example values give."""
    values = [_within_record(value, examples, segments) for value in examples.values]
    found: list[LearnedField] = []
    failure = None
    ranked = alignments(values)
    cheapest_rule = RULES.weights["own_caption"]
    for tried, (cost, occurrences) in enumerate(ranked):
        least = min((one.cost for one in found), default=float("inf"))
        if found and (
            tried >= _MOST_TRIES or cost + cheapest_rule >= least or cost > ranked[0][0] + 4
        ):
            break
        by_mode: dict[object, _Located] = defaultdict(list)
        for value, occurrence in zip(values, occurrences, strict=True):
            by_mode[occurrence.read, occurrence.attribute].append((value, occurrence))
        learners = (_SelectorLearner(one, examples, segments, cache) for one in by_mode.values())
        try:
            learned, costs, uncertainties = zip(*(one.learn() for one in learners), strict=True)
        except LearningError as error:
            failure = failure or error
            continue
        sources = tuple(dict.fromkeys(chain(*learned)))
        name, repeated, inherited = examples.name, examples.repeated, examples.inherited
        field = Field(name=name, repeated=repeated, inherited=inherited, sources=sources)
        found.append(LearnedField(field, cost + sum(costs), uncertainties[0]))
    if not found:
        raise failure or LearningError(f"No example has a value for {examples.name}. Add one.")
    best, *rivals = sorted(found, key=lambda one: one.cost)
    field = with_fallback(best.field, [one.field for one in rivals], segments, examples.lacking)
    return best._replace(field=field)


def _within_record(
    value: ValueExample, field: FieldExamples, segments: Segmentation
) -> ValueExample:
    """Return the value with only the occurrences that its record can reach."""
    record, found = segments.owner(value.anchor), value.occurrences
    if record is None:
        found = []
    elif field.inherited:
        start = segments.spans[record][0]
        found = [one for one in found if one.node.last < start.order]
        found = [one.plus(distance=start.distance(one.node)) for one in found]
    else:
        found = [one for one in found if segments.owner(one.node) == record]
        if segments.records is None:
            # A whole page is too large a record to keep a value near the others.
            found = [
                one.plus(distance_in_whole_page=value.anchor.distance(one.node)) for one in found
            ]
    if not found:
        raise LearningError(
            f"The {field.name} '{value.text}' is on the page, but not in the record of "
            f"{value.anchor} or a heading above it. Check that the values belong together."
        )
    return replace(value, occurrences=found)


def _is_placed_alike(node: IndexedNode, model: IndexedNode) -> bool:
    """Return whether an element stands where a group heading does, in a group of any size."""
    if node.depth != model.depth or (node.tag == "td" and node.child_index != model.child_index):
        return False
    if len(node.siblings) == len(model.siblings):
        return True
    is_short = node.text_length <= 2 * model.text_length
    return is_short and not figures_of(node.text).isdisjoint(figures_of(model.text))


def _is_similar_heading(node: IndexedNode, model: IndexedNode) -> bool:
    if not (same_class(node, model) and (node.stable_classes or _is_placed_alike(node, model))):
        return False
    opening = OPENING_CAPTION.match(model.text)
    return not opening or node.text.startswith(opening[0])


class _SelectorLearner:
    """Learns one selector of a field, from the examples that are read in the same way."""

    def __init__(
        self, located: _Located, examples: FieldExamples, segments: Segmentation, cache: FilterCache
    ) -> None:
        self.located, self.examples, self.segments, self.cache = located, examples, segments, cache
        until = tuple(sorted({tag for _, one in located for tag in one.until}))
        verbatim = any(one.verbatim for _, one in located)
        self.model = located[0][1]._replace(until=until, verbatim=verbatim)
        self.cases: dict[IndexedNode, Case] = {}
        for value, one in located:
            _, values = self.cases.setdefault(one.node, (self.model.text_at(one.node), []))
            is_another = examples.repeated and not (examples.inherited and value.text in values)
            if is_another or not values:
                values.append(one.text if one.attribute and one.whole else value.text)
        self.positives = list(self.cases)
        self.tag = common_step(self.positives)
        self.is_cut = not all(gives_values(None, case) for case in self.cases.values())
        self.lacking = set(map(segments.owner, examples.lacking))
        self.itself = any(segments.unit_of(node) is node for node in self.positives)
        self.records_seen = 0
        self.uncertainties: dict[int, float] = {}

    def learn(self) -> tuple[list[Selector], float, dict[IndexedNode, float]]:
        """Return the selectors, their cost, and the uncertainty of each unlabelled node."""
        problem = self._heading_problem() if self.examples.inherited else self._record_problem()
        try:
            rule, bits, cost = combine(problem)
        except InseparableError as clash:
            raise LearningError(
                f"The examples of {self.examples.name} contradict each other: nothing tells "
                f"{clash.positive}, which is one, from {clash.negative}, "
                "which is not. Correct one of them."
            ) from clash
        chosen = [problem.nodes[at] for at in members(bits)]
        cut_cost, cut = 0.0, self.examples.cut
        if self.is_cut and not cut:
            cut_cost, cut = self._substring(chosen)
        source = Selector(
            tag=self.tag,
            where=rule,
            itself=self.itself,
            read=self.model.read,
            attribute=self.model.attribute,
            until=self.model.until,
            verbatim=self.model.verbatim,
            line_breaks=self._keeps_lines(),
            cut=cut,
        )
        violated = [nodes & ~bits for nodes, _ in problem.soft_positives]
        violated += [nodes & bits for nodes, _ in problem.soft_negatives[:1]]
        overruled = {at for nodes in violated for at in members(nodes)}
        unsure = {problem.nodes[at]: u + (at in overruled) for at, u in self.uncertainties.items()}
        sources = sources_for_any_line(source, self.positives[0]) if problem.captions else [source]
        return sources, cost + cut_cost + self._gap_cost(chosen), unsure

    def _keeps_lines(self) -> bool:
        """Return whether these are whole cells, and no example has joined the lines of its cell."""
        if self.model.read != "text" or self.is_cut or self.model.verbatim:
            return False
        return all(
            is_cell(one.node.element)
            and ("\n" in value.text or "\n" not in one._replace(line_breaks=True).text)
            for value, one in self.located
        )

    def _gap_cost(self, chosen: Sequence[IndexedNode]) -> float:
        """Return a cost for the records left empty, and for text that would be left out."""
        if self.examples.inherited:
            return 0.0
        filled = {self.segments.owner(node) for node in chosen if self.model.text_at(node)}
        # An element's own text leaves out a highlighted search word, which no example had.
        is_own = self.model.read == "own" and not any(map(has_highlight, self.positives))
        drops_highlight = is_own and any(map(has_highlight, chosen))
        empty = 1 - len(filled) / self.records_seen
        features = {"empty_records": empty, "drops_highlight": drops_highlight}
        if self.is_cut and self.model.read == "text" and not any(map(has_break, self.positives)):
            features["cuts_further_lines"] = sum(map(has_break, chosen)) / len(chosen)
        return RULES.cost(features)

    def _substring(self, chosen: Sequence[IndexedNode]) -> tuple[float, Substring]:
        cases, others = list(self.cases.values()), []
        for node in chosen:
            if node not in self.cases and (text := self.model.text_at(node)):
                if self.segments.owner(node) in self.lacking:
                    cases.append((text, []))
                else:
                    others.append(text)
        if found := learn_substring(cases, others):
            return found
        shown = "; ".join(f"{values or 'nothing'} from '{text[:80]}'" for text, values in cases[:4])
        raise LearningError(
            f"No one rule cuts the examples of {self.examples.name}: {shown}. "
            "Give the same part of each text, or the whole of it."
        )

    def _problem(self, nodes: list[IndexedNode], negatives: Sequence[IndexedNode]) -> Problem:
        """Return the problem with its examples and filters, and no pseudo-labels yet."""
        candidates = set(nodes) - set(self.positives)
        negatives = [node for node in dict.fromkeys(negatives) if node in candidates]
        similar = (n for n in negatives if any(same_class(n, one) for one in self.positives[:3]))
        models = [*self.positives[:_MOST_MODELS], *islice(similar, _MOST_MODELS)]
        heights = [(node, self._height(node)) for node in models]
        top = min(height for _, height in heights[: len(self.positives)])
        coverage = generate(heights, nodes, self.cache)
        problem = Problem(nodes, {f: b for f, b in coverage.items() if self._is_local(f.path, top)})
        problem.positives, problem.negatives = map(problem.bits_of, (self.positives, negatives))
        if self.segments.records is None or top:
            is_generic = self.segments.records is None or self.tag in _GENERIC_TAGS
            feature = "generic_field_rule" if is_generic else "field_rule_by_tag"
            problem.generic_rule_penalty = RULES.weights[feature]
        context, owners = self._context(), list(map(self.segments.owner, nodes))
        for filter_, bits in problem.coverage.items():
            supporting = set()
            is_literal = filter_.test.kind or "[" in filter_.path.step
            for at in islice(members(bits), 200) if is_literal else ():
                supporting.add(owners[at])
                if len(supporting) == ENOUGH_SUPPORT:
                    break
            problem.features[filter_] = context.features(filter_, len(supporting))
        return problem

    def _context(self) -> FieldContext:
        roots = [r for n in self.positives if (r := self.segments.unit_of(n)) and r is not n]
        siblings = (one for node in self.positives for one in node.siblings[:_MOST_MODELS])
        beside = (one for one in siblings if roots and 0 < one.text_length < LONGEST_CAPTION)
        return FieldContext(
            self.segments,
            name=name_words(self.examples.name),
            values=[value_key(value.text) for value, _ in self.located],
            record_values={value_key(one.text) for one in beside if one.tag in ("a", self.tag)},
            tag=self.tag,
            inherited=self.examples.inherited,
            reads_after=self.model.read == "after",
            record_filters={filter_ for root in roots for filter_ in self.cache.own(root)},
        )

    def _height(self, node: IndexedNode) -> int:
        unit = None if self.examples.inherited else self.segments.unit_of(node)
        return node.depth - unit.depth if unit else UNBOUNDED

    def _is_local(self, path: Path, top: int) -> bool:
        """Return whether a path is independent of the record's position in its list."""
        if self.segments.records is None or path.level == ANY_LEVEL or path.level < top:
            return True
        stays_in_run = self.segments.is_run and isinstance(path.shift, int)
        return "[" not in path.step and (not path.shift or stays_in_run)

    def _has_tag(self, node: IndexedNode) -> bool:
        return self.tag in ("*", node.tag)

    def _record_problem(self) -> Problem:
        """Return the problem over the nodes of the labelled records, and a sample of the others."""
        segments, examples = self.segments, self.examples
        labelled = {segments.owner(value.anchor) for value in examples.values} | self.lacking
        width = max(sum(map(self._has_tag, segments.contents(0))), 1)
        stride = len(segments.spans) // min(_MOST_RECORDS, max(4, _MOST_NODES // width)) + 1
        nodes: list[IndexedNode] = []
        negatives: list[IndexedNode] = []
        unlabelled, equivalent = [], self._equivalent_nodes()
        for record, span in enumerate(segments.spans):
            if record % stride and record not in labelled:
                continue
            inside = list(filter(self._has_tag, segments.contents(record)))
            inside = [node for node in inside if self.itself or node not in span]
            if record in labelled:
                others = (node for node in inside if node not in equivalent)
                negatives += [n for n in others if self._is_negative(n, record in self.lacking)]
            else:
                unlabelled.append(((1 << len(inside)) - 1) << len(nodes))
            nodes += inside
            self.records_seen += 1
        problem = self._problem(nodes, negatives)
        self._add_captions(problem)
        if segments.is_run:
            self._add_figures(problem)
        undecided = sum(unlabelled) & ~problem.negatives
        label_other_columns(problem, undecided, segments, self.cache)
        if self.model.attribute == "href" and not problem.captions:
            label_column_links(problem, undecided, segments, self.cache)
        if unlabelled := [bits & ~problem.negatives for bits in unlabelled]:
            self.uncertainties = label_field_nodes(
                problem, unlabelled, segments, self.model, repeated=examples.repeated
            )
        return problem

    def _add_figures(self, problem: Problem) -> None:
        """Add the figures that may tell one sibling of a run from another."""
        spans = [self.segments.spans[self.segments.owner(node) or 0] for node in self.positives]
        parts = zip(*spans, strict=False)
        figures = {one for nodes in parts for one in shared_figures([n.text for n in nodes])}
        add_figures(problem, figures, self.segments.indexes, self._height(self.positives[0]))

    def _add_captions(self, problem: Problem) -> None:
        """Make the examples' captions cheap, and a rule that does not rest on one dear."""
        firsts: dict[IndexedNode, tuple[Occurrence, str]] = {}
        for value, one in sorted(self.located, key=lambda pair: pair[1].node.order):
            firsts.setdefault(value.anchor, (one, value.text))
        finder = CaptionFinder(self.segments, self.cache, repeated=self.examples.repeated)
        filters = finder.filters(dict(firsts.values()))
        coverage = {
            one: problem.bits_of(passing(one, self.tag, self.segments.indexes)) for one in filters
        }
        if problem.positives & ~reduce(or_, coverage.values(), 0):
            return
        problem.coverage |= coverage
        problem.captions = filters
        problem.generic_rule_penalty = RULES.weights["rule_ignores_caption"]
        for filter_ in filters:
            cost = RULES.cost({"own_caption": 1, "levels_to_caption": filter_.path.level})
            problem.features[filter_] = {FIXED: cost - cost_of(filter_)}

    def _equivalent_nodes(self) -> set[IndexedNode]:
        """Return the other nodes that would give an example its right value."""
        return {
            other.node
            for value, one in (() if self.examples.repeated else self.located)
            for other in value.occurrences
            if (other.read, other.attribute) == (one.read, one.attribute)
            if other.whole and one.whole
        }

    def _is_negative(self, node: IndexedNode, lacking: bool) -> bool:
        """Return whether selecting a node of an example record would be a mistake."""
        has_text = node.text_length and self.model.read == "text"
        if not (has_text or self.model.text_at(node)):
            return False
        is_open = self.is_cut if lacking else self.examples.repeated and not self.examples.complete
        signature = self.segments.signature
        return not is_open or signature(node) not in map(signature, self.positives)

    def _heading_problem(self) -> Problem:
        """Return the problem for a group heading. Nodes between it and its record are negative."""
        nodes = [n for index in self.segments.indexes for n in index.nodes if self._has_tag(n)]
        negatives: list[IndexedNode] = []
        for value, one in self.located:
            negatives += one.node.page_index.nodes[one.node.last + 1 : value.anchor.order]
        for anchor in self.examples.lacking:
            negatives += anchor.page_index.nodes[: anchor.order]
        problem = self._problem(nodes, negatives)
        similar = (n for n in nodes if any(_is_similar_heading(n, one) for one in self.positives))
        likely = problem.bits_of(node for node in similar if self._may_head_a_group(node))
        others = problem.everything & ~likely & ~problem.positives
        problem.soft_positives = soft_constraints(missed_heading=likely & ~problem.negatives)
        problem.soft_negatives = soft_constraints(other_heading=others)
        return problem

    def _may_head_a_group(self, node: IndexedNode) -> bool:
        """Return whether a node is outside the records, or only in the tail of a run."""
        if (unit := self.segments.unit_of(node)) is None:
            return True
        start = self.segments.spans[self.segments.owner(node) or 0][0]
        models = (one.at_depth(unit.depth) for one in self.positives)
        shape = structure_signature(unit)
        return unit is not start and any(structure_signature(one) == shape for one in models)
