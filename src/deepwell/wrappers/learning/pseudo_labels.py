"""Pseudo-labels: guesses which unlabelled nodes start a record.

Two examples fit many rules. The rest of the page decides between them: a good rule also selects
the nodes that resemble the examples, and none that resemble a negative example more.
Records are compared by their subtrees, and lines by their text.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple

from deepwell.language.regex import regex
from deepwell.language.value_types import value_type
from deepwell.pages.tree import Text
from deepwell.shares import HALF, MAJORITY, MOST
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode, PageIndex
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
from deepwell.wrappers.lines import LINE_DEPTH, LINE_NUMBER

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
    """Those that are known to be no records, such as headings."""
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


class _Likeness(NamedTuple):
    """How an element compares with the example records."""

    similarity: float
    filled: float
    """The share of an example's values that it has a place for."""
    same_class_examples: list[IndexedNode]


def label_candidates(
    examples: dict[IndexedNode, list[IndexedNode]], indexes: Sequence[PageIndex]
) -> RecordCandidates:
    """Return pseudo-labels for the elements with an example's tag, by their similarity to one."""
    found = RecordCandidates(examples, indexes)
    models = {unit: structure_signature(unit) for unit in islice(examples, MOST_RECORD_MODELS)}
    tags, lists = {unit.tag for unit in examples}, {unit.parent for unit in examples}
    first, label = next(iter(examples)), _shared_label(list(examples))
    elsewhere: dict[IndexedNode | None, dict[IndexedNode, float]] = defaultdict(dict)
    for node in (node for index in indexes for node in index.nodes if node.tag in tags):
        beside = node.parent in lists or (found.is_chain and _continues_chain(node, found))
        related = [unit for unit in models if beside or _is_related(node, unit)]
        if not related or (label and label_of(node) != label):
            continue
        if _names_columns(node, examples):
            found.refused.add(node)
            continue
        signature = structure_signature(node)
        likeness = _Likeness(
            max(dice(signature, models[unit]) for unit in related),
            max(_share_filled(node, unit, examples[unit]) for unit in related),
            [unit for unit in examples if same_class(node, unit)],
        )
        if node.tag == "tr" and all(len(node.children) != len(u.children) for u in examples):
            _label_row_of_other_width(node, found, is_filled=beside and likeness.filled >= HALF)
        elif beside:
            _label_sibling(node, found, likeness)
        elif likeness.filled >= HALF and likeness.similarity >= SIMILAR:
            elsewhere[node.parent][node] = 1 if node.stable_classes else likeness.filled
            _label_elsewhere(node, found, likeness, is_detailed=len(signature) >= 4)
    found.likely -= set(non_record_ends([one for one in first.siblings if one in found.likely]))
    for items in elsewhere.values():
        if _is_menu(items, examples):
            found.discard(items)
    if first.heading_row:
        found.refused.add(first.heading_row)
    return found


def _names_columns(node: IndexedNode, examples: Collection[IndexedNode]) -> bool:
    """Return whether an element is the examples' row of headings, or repeats it."""
    first = next(iter(examples))
    if is_header(node, first):
        return True
    heading = first.heading_row
    return heading is not None and node not in examples and node.text == heading.text


def _label_row_of_other_width(row: IndexedNode, found: RecordCandidates, is_filled: bool) -> None:
    """Allow a row with more or fewer cells, if it has an example's classes or enough values."""
    classes = row.stable_classes
    has_their_classes = classes and any(classes == unit.stable_classes for unit in found.examples)
    if has_their_classes or (is_filled and len(row.children) > 1):
        found.possible.add(row)


def _label_sibling(node: IndexedNode, found: RecordCandidates, likeness: _Likeness) -> None:
    """Label an element of the examples' own list."""
    similarity, filled, same = likeness
    is_similar = similarity >= (SIMILAR / 2 if same else SIMILAR)
    if filled and is_similar:
        found.likely.add(node)
    elif is_similar or (same and node.stable_classes):
        found.possible.add(node)
    elif not filled:
        found.empty.add(node)


def _label_elsewhere(
    node: IndexedNode, found: RecordCandidates, likeness: _Likeness, is_detailed: bool
) -> None:
    """Label an element that is built like the examples, and has another parent."""
    first = next(iter(found.examples))
    is_item = is_detailed or node.tag in ("li", "tr") or _is_in_next_group(node, first)
    if is_item and any(_same_ancestry(node, unit) for unit in likeness.same_class_examples):
        found.likely.add(node)
    elif is_item or (node.parent and node.parent.tag_counts[node.tag] > 3):
        found.possible.add(node)


def _is_menu(filled: dict[IndexedNode, float], examples: Collection[IndexedNode]) -> bool:
    """Return whether no item of a list has much more than a link. `filled` is by item."""
    is_sparse = len(filled) >= _SHORTEST_MENU and max(filled.values()) <= MAJORITY
    is_bare = len(filled) > 1 and all(map(is_bare_link, filled))
    return is_sparse or (is_bare and not any(map(is_bare_link, examples)))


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
