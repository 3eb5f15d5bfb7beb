"""Pseudo-labels: guesses which unlabelled nodes are values of a field, or start a record.

Two examples fit many rules. The rest of the page decides between them: a good rule also selects
the nodes that resemble the examples, and none that resemble a negative example more.
Field nodes are compared by their filters, records by their subtrees, and lines by their text.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from statistics import fmean

from deepwell.language.regex import regex
from deepwell.language.value_types import shape_of, value_type
from deepwell.pages.tree import Text
from deepwell.shares import HALF, MAJORITY, MOST
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode, PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import (
    SIMILAR,
    counterparts,
    dice,
    is_bare_link,
    is_caption,
    is_header,
    label_of,
    non_record_ends,
    same_class,
    same_context,
    structure_signature,
)
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.learning.problem import Problem, members, soft_constraints
from deepwell.wrappers.lines import LINE_DEPTH, LINE_NUMBER

# The same text, its shape, its digits, its length, and its position among nodes with its signature.
_FEATURE_WEIGHTS = (0.12, 0.12, 0.12, 0.06, 0.2)
_SURE, _FAIR = 0.5, 0.1
"""How much of the way from the best negative to a perfect match each pseudo-label needs."""
MOST_RECORD_MODELS = 6
_MOST_SIBLINGS = 60
_SHORTEST_MENU = 4
_MOST_COMPARED = 8
LONGEST_PERIOD = 6
_GROUP_TAGS = HEADING_TAGS | {"dt", "hr"}
_LINK_STEM = regex(r"[^\d?]{0,40}[/?]")
_FARTHEST = 3
_LONGEST_GAP = 6
_LONGEST_LINE_CAPTION = 25
_ROUNDS = 2
_Window = frozenset[object]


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


@dataclass
class RecordCandidates:
    """The example records, and pseudo-labels for the other elements that could start one."""

    examples: dict[IndexedNode, list[IndexedNode]]
    """Each example's root, with the elements in it that hold values."""
    indexes: Sequence[PageIndex]
    likely: set[IndexedNode] = field(default_factory=set)
    possible: set[IndexedNode] = field(default_factory=set)
    empty: set[IndexedNode] = field(default_factory=set)
    """Neighbours with no node for any field. They do little harm: empty records are dropped."""
    outliers: set[IndexedNode] = field(default_factory=set)
    """Those whose values are unlike the examples'. A few are kept, but not a whole kind of them."""
    refused: set[IndexedNode] = field(default_factory=set)
    rejected: list[IndexedNode] = field(default_factory=list)
    """Those that a user refused."""
    previous_selection: frozenset[IndexedNode] = frozenset()
    figures: set[str] = field(default_factory=set)
    """The figures that the examples' values share."""
    siblings: int = 0
    """How many siblings the longest record takes in after its first element."""

    @cached_property
    def is_chain(self) -> bool:
        """Whether an unclosed tag has put one example record inside another."""
        parents = filter(None, (unit.parent for unit in self.examples))
        return any(outer in self.examples for one in parents for outer in one.ancestors_or_self())

    def discard(self, nodes: Collection[IndexedNode]) -> None:
        self.likely.difference_update(nodes)
        self.possible.difference_update(nodes)

    def add_runs(self, lengths: dict[IndexedNode, int]) -> None:
        """Refuse the siblings that each example takes in after its first element."""
        self.siblings = max(lengths.values())
        for start, length in lengths.items():
            self.refused.update(start.next_siblings(length))

    def reject(self, nodes: Sequence[IndexedNode]) -> None:
        """Refuse the records around these nodes, and stop expecting those that resemble them."""
        model = next(iter(self.examples))
        for node in nodes:
            around = (outer for outer in node.ancestors_or_self() if outer.tag == model.tag)
            root = min(around, key=lambda n: abs(n.depth - model.depth), default=node)
            self.rejected.append(root)
        self.refused.update(self.rejected)
        good = list(map(structure_signature, islice(self.examples, _MOST_COMPARED)))
        bad = list(map(structure_signature, self.rejected))
        for node in list(self.likely):
            own = structure_signature(node)
            if max(dice(own, one) for one in bad) > max(dice(own, one) for one in good):
                self.likely.discard(node)


def label_candidates(
    examples: dict[IndexedNode, list[IndexedNode]], indexes: Sequence[PageIndex]
) -> RecordCandidates:
    """Return pseudo-labels for the elements with an example's tag, by their similarity to one."""
    found = RecordCandidates(examples, indexes)
    models = {unit: structure_signature(unit) for unit in islice(examples, MOST_RECORD_MODELS)}
    tags, lists = {unit.tag for unit in examples}, {unit.parent for unit in examples}
    first, label = next(iter(examples)), _shared_label(list(examples))
    elsewhere: dict[IndexedNode | None, dict[IndexedNode, float]] = defaultdict(dict)
    heading = first.heading_row
    for node in (node for index in indexes for node in index.nodes if node.tag in tags):
        classes = node.stable_classes
        beside = node.parent in lists or (found.is_chain and _continues_chain(node, found))
        related = [u for u in models if beside or _is_related(node, u)]
        if not related or (label and label_of(node) != label):
            continue
        if is_header(node, first) or (
            heading and node not in examples and node.text == heading.text
        ):
            found.refused.add(node)
            continue
        signature = structure_signature(node)
        similarity = max(dice(signature, models[unit]) for unit in related)
        filled = max(_share_filled(node, unit, examples[unit]) for unit in related)
        same = [unit for unit in examples if same_class(node, unit)]
        if node.tag == "tr" and all(len(node.children) != len(u.children) for u in examples):
            equal_classes = classes and any(classes == unit.stable_classes for unit in examples)
            if equal_classes or (len(node.children) > 1 and filled >= HALF and beside):
                found.possible.add(node)
        elif beside:
            is_similar = similarity >= (SIMILAR / 2 if same else SIMILAR)
            if filled and is_similar:
                found.likely.add(node)
            elif is_similar or (same and classes):
                found.possible.add(node)
            elif not filled:
                found.empty.add(node)
        elif filled >= HALF and similarity >= SIMILAR:
            elsewhere[node.parent][node] = 1 if classes else filled
            rich = len(signature) >= 4 or node.tag in ("li", "tr") or _is_in_next_group(node, first)
            if rich and any(_same_ancestry(node, unit) for unit in same):
                found.likely.add(node)
            elif rich or (node.parent and node.parent.tag_counts[node.tag] > 3):
                found.possible.add(node)
    found.likely -= set(non_record_ends([one for one in first.siblings if one in found.likely]))
    for items in elsewhere.values():
        # A list in which no item has much more than a link is a menu, and not a further group.
        is_sparse = len(items) >= _SHORTEST_MENU and max(items.values()) <= MAJORITY
        is_bare = len(items) > 1 and all(map(is_bare_link, items))
        if is_sparse or (is_bare and not any(map(is_bare_link, examples))):
            found.discard(items)
    if heading:
        found.refused.add(heading)
    return found


def _share_filled(node: IndexedNode, unit: IndexedNode, values: Sequence[IndexedNode]) -> float:
    """Return the share of an example's values that have a counterpart in `node`."""
    return fmean([bool(counterparts(value, unit, node, strict=False)) for value in values] or [1])


def _shared_label(roots: list[IndexedNode]) -> str:
    """Return the caption that starts each record, in a list of properties."""
    labels = {label_of(unit) for unit in roots}
    if len(labels) > 1 or not (roots[1:] or is_caption(roots[0])):
        return ""
    # A badge such as "Video:" starts only some records, and the others have no label.
    others = [one for one in roots[0].siblings[:_MOST_SIBLINGS] if one.tag == roots[0].tag]
    labelled = [label_of(one) for one in others if one.text_length]
    is_usual = 3 * sum(map(bool, labelled)) > 2 * len(labelled) and len(set(labelled) - {""}) > 1
    return labels.pop() if is_usual or is_caption(roots[0]) else ""


def _continues_chain(node: IndexedNode, candidates: RecordCandidates) -> bool:
    """Return whether unclosed tags have put an element inside a likely record."""
    ancestors = islice(node.ancestors_or_self(), 1, None)
    outer = next((one for one in ancestors if one.tag == node.tag), None)
    return outer in candidates.likely or outer in candidates.examples


def _is_in_next_group(node: IndexedNode, unit: IndexedNode) -> bool:
    """Return whether two elements are in sibling groups, under headings of the same rank."""
    if node.page_index is not unit.page_index:
        return False
    groups = (one.at_depth(node.common_ancestor(unit).depth + 1) for one in (node, unit))
    tags = {(heading := group.sibling(-1)) and heading.tag for group in groups}
    return len(tags) == 1 and tags <= HEADING_TAGS | {"dt"}


def _is_related(node: IndexedNode, unit: IndexedNode) -> bool:
    return bool(node.stable_classes & unit.stable_classes) or _same_ancestry(node, unit)


def _same_ancestry(node: IndexedNode, unit: IndexedNode) -> bool:
    if node.page_index is unit.page_index:
        return same_context(node, unit)
    pairs = zip(node.ancestors_or_self(), unit.ancestors_or_self(), strict=False)
    if node.stable_classes & unit.stable_classes:
        return all(same_class(a, b) for a, b in islice(pairs, 1, 2))
    return node.depth == unit.depth and all(same_class(a, b) for a, b in islice(pairs, 1, 5))


def _surroundings(node: IndexedNode) -> frozenset[object]:
    after = node.element.next_sibling
    caption = after.data.strip().partition(":") if isinstance(after, Text) else ("", "", "")
    neighbours = [(shift, other.tag) for shift in (-1, 1) if (other := node.sibling(shift))]
    own = node.text if is_caption(node) else ""
    captions = [(weight, own, caption[0] * bool(caption[1])) for weight in range(3)]
    return frozenset([*structure_signature(node), *neighbours, *captions])


def drop_run_parts(candidates: RecordCandidates, length: int) -> None:
    """Discard the candidates that are more like a later part of a run than like its first."""
    starts = [_surroundings(node) for node in islice(candidates.examples, _MOST_COMPARED)]
    tags = {node.tag for node in candidates.examples}
    refused = sorted((s for s in candidates.refused if s.tag in tags), key=lambda s: s.order)
    parts = [_surroundings(node) for node in refused[:_MOST_COMPARED]]
    if not parts:
        return
    last = None
    for index in candidates.indexes:
        for node in (s for s in index.nodes if s in candidates.likely or s in candidates.possible):
            own = _surroundings(node)
            lead = max(len(own & one) for one in starts) - max(len(own & one) for one in parts)
            crowded = last and node in last.next_siblings(length)
            if node not in candidates.examples and (lead < 0 or (lead == 0 and crowded)):
                candidates.discard([node])
            else:
                last = node


def _local_context(node: IndexedNode, *, with_siblings: bool) -> set[object]:
    """Return an element's attribute names, and the words and tags beside it."""
    found: set[object] = {("attributes", *sorted(node.element.attrs))}
    if stem := _LINK_STEM.match(node.element.attr("href") or ""):
        found.add(("link", stem[0]))
    for shift, beside in (-1, node.element.previous_sibling), (1, node.element.next_sibling):
        words = beside.data.split() if isinstance(beside, Text) else []
        found.add((shift, "text", words[0 if shift > 0 else -1] if words else ""))
        if with_siblings and (other := node.sibling(shift)) and other.tag not in _GROUP_TAGS:
            found.add((shift, other.tag))
    return found


def alternating_non_records(
    examples: list[IndexedNode], likely: set[IndexedNode]
) -> set[IndexedNode]:
    """Return the likely candidates that alternate with the real records.

    In `<a>Dune</a> by <a>Herbert</a><br><a>Emma</a> by ...`, every link is built like a title.
    The authors are found because one lies between the two examples, in another context.
    """
    index = examples[0].page_index
    order = sorted({*likely, *examples}, key=lambda node: node.order)
    order = [node for node in order if node.page_index is index]
    positions = [at for at, node in enumerate(order) if node in examples][:2]
    if len(positions) < 2 or not 1 < positions[1] - positions[0] <= LONGEST_PERIOD:
        return set()
    is_one_list = len({node.parent for node in examples}) == 1
    contexts = {n: _local_context(n, with_siblings=is_one_list) for n in {*likely, *examples}}
    features = set.intersection(*(contexts[node] for node in examples))
    features.difference_update(*(contexts[node] for node in order[positions[0] + 1 : positions[1]]))
    subsets = [
        {node for node, context in contexts.items() if feature in context}
        for feature in sorted(features, key=repr)
        if not any(feature in contexts[a] and feature in contexts[b] for a, b in pairwise(order))
    ]
    # A feature that a few records have by chance does not recur all the way down the list.
    best = max(subsets, key=len, default=set())
    is_steady = len(best) * (positions[1] - positions[0] + 1) >= len(order)
    return likely - best if is_steady else set()


def _line_features(line: IndexedNode) -> list[object]:
    caption, colon, _ = line.text[:_LONGEST_LINE_CAPTION].partition(":")
    inside = tuple(sorted({node.tag for node in line.subtree()}))
    return [
        *line.classes,
        ("block", line.stable_classes),
        ("number", line.element.attr(LINE_NUMBER)),
        ("opens", line.element.attr(LINE_NUMBER) == "1"),
        ("caption", caption if colon and caption[-1:].isalpha() else ""),
        ("word", line.text.split()[0] if line.text else ""),
        ("make", value_type(line.text[:200])),
        ("starts with", value_type(line.text[:1])),
        ("link", "a" in inside),
        ("tags", inside),
        ("opening", *(node.tag for node in line.subtree()[:4] if node.start == line.start)),
        ("long", line.text_length > 60),
    ]


def _line_windows(indexes: Sequence[PageIndex], reach: int) -> dict[IndexedNode, _Window]:
    """Return each line's features, with those of the lines that a record there would take."""
    lines = [node for index in indexes for node in index.nodes if node.depth == LINE_DEPTH]
    own = {line: _line_features(line) for line in lines}
    return {
        line: frozenset(
            (shift, feature)
            for shift in range(reach + 1)
            if (other := line.sibling(shift))
            for feature in own[other]
        )
        for line in lines
    }


def _line_scores(
    windows: dict[IndexedNode, _Window], shared: _Window, starts: set[IndexedNode], examples: int
) -> dict[IndexedNode, float]:
    """Return each line's score. A feature weighs by how much commoner it is at `starts`."""
    here = Counter(feature for line in starts for feature in windows[line] & shared)
    everywhere = Counter(feature for window in windows.values() for feature in window & shared)
    others = len(windows) - len(starts) + 1
    weights = {
        feature: (count / len(starts)) ** 3 * (1.1 - (everywhere[feature] - count) / others)
        for feature, count in sorted(here.items(), key=repr)
        if everywhere[feature] > examples or len(windows) < 4 * examples
    }
    total = sum(weights.values()) or 1
    return {
        line: sum(weight for feature, weight in weights.items() if feature in window) / total
        for line, window in windows.items()
    }


def label_lines(lengths: dict[IndexedNode, int], indexes: Sequence[PageIndex]) -> RecordCandidates:
    """Return pseudo-labels for lines, given each example's first line and how many follow it."""
    candidates = RecordCandidates({start: [] for start in lengths}, indexes)
    candidates.add_runs(lengths)
    windows = _line_windows(indexes, min(*lengths.values(), _FARTHEST))
    shared = frozenset.intersection(*(windows[start] for start in lengths))
    between = [
        line
        for one, other in pairwise(sorted(lengths, key=lambda start: start.order))
        if one.page_index is other.page_index
        and other.child_index - one.child_index <= lengths[one] + _LONGEST_GAP
        for line in one.siblings[one.child_index + 1 : other.child_index]
    ]
    starts = set(lengths)
    for _ in range(_ROUNDS):
        scores = _line_scores(windows, shared, starts, len(lengths))
        negatives = [*candidates.refused, *(line for line in between if scores[line] < MOST)]
        threshold = max([HALF, *(scores[line] for line in negatives)])
        starts = {*lengths, *(line for line in windows if scores[line] > threshold)}
    sure = (1 + threshold) / 2
    candidates.likely = {line for line in starts if scores[line] >= sure}
    candidates.possible = starts - candidates.likely
    return candidates
