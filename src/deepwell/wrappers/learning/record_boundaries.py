"""Finds what an example record spans: a page, one element or a run of siblings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from deepwell.errors import LearningError
from deepwell.language import markup
from deepwell.pages.tables import CELL_TAGS
from deepwell.pages.text import BLOCK_TAGS
from deepwell.shares import MAJORITY
from deepwell.wrappers.index.page_index import ITEM_TAGS, LONGEST_CAPTION, IndexedNode, PageIndex
from deepwell.wrappers.index.tree_similarity import (
    has_same_structure,
    is_heading,
    label_of,
    opens_row_or_cell,
    same_class,
    same_context,
    structure_signature,
)
from deepwell.wrappers.learning.annotation import alignments
from deepwell.wrappers.learning.examples import FieldExamples, RecordExamples
from deepwell.wrappers.learning.look_alikes import relabel_by_values
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.learning.pseudo_labels import (
    LONGEST_PERIOD,
    RecordCandidates,
    alternating_non_records,
    drop_run_parts,
    label_candidates,
    label_lines,
)
from deepwell.wrappers.lines import LINE_DEPTH, LINE_NUMBER

_LARGEST_ROW = 30
_NEVER_UNCLOSED = BLOCK_TAGS - {"dl", "ul", "li", "blockquote", "center"}

Members = Mapping[IndexedNode, Sequence[IndexedNode]]
"""For each anchor, the elements that hold its record's values."""
Roots = dict[IndexedNode, IndexedNode]
"""For each anchor, its record's root: the unit that the page repeats."""
_Located = list[tuple[IndexedNode, IndexedNode]]
"""For each example of a field, its record's anchor and the element that it is read from."""


def roots_of(examples: RecordExamples, *, listed: bool = False) -> Roots | None:
    """Return each anchor's root, or None if each page is one record. `listed` rules that out."""
    members = _value_nodes(examples)
    roots = _below_common_ancestor(list(members))
    if roots and examples.grouped:
        return _one_level_in(roots) or roots
    if len({root.tag for root in roots.values()}) > 1:
        # One example is in a group of records, and another stands beside that group.
        anchor = min(roots, key=lambda one: one.depth)
        roots = {anchor: roots[anchor]}
    if roots:
        roots = _for_all_anchors(roots, list(members))
        return _within_groups(roots, members) or roots
    for anchor, nodes in members.items():
        if unit := _repeated_around(anchor, nodes):
            roots[anchor] = unit
    on_detail_pages = len(members) > 1 and (
        2 * len(roots) <= len(members) or _share_a_caption(list(members), roots)
    )
    if roots and (listed or not on_detail_pages):
        roots = _for_all_anchors(roots, list(members))
        several = any(len(set(nodes)) > 1 for nodes in members.values())
        return (several and _within_groups(roots, members)) or roots
    lone = {anchor: _lone_item(anchor, nodes, listed) for anchor, nodes in members.items()}
    return {anchor: unit for anchor, unit in lone.items() if unit} if all(lone.values()) else None


def _below_common_ancestor(anchors: list[IndexedNode]) -> Roots:
    """Return roots as the children of the lowest common ancestor of two examples."""
    by_page = defaultdict(list)
    for anchor in anchors:
        by_page[anchor.page_index].append(anchor)
    pairs = []
    for nodes in by_page.values():
        nodes.sort(key=lambda node: node.order)
        pairs += [(a, b, a.common_ancestor(b).depth + 1) for a, b in pairwise(nodes)]
    for a, b, depth in pairs:
        # An unclosed tag puts the second record inside the first.
        outer, inner = a.at_depth(depth - 1), b.at_depth(depth - 1 + b.depth - a.depth)
        nested = b.depth > a.depth and inner.tag == outer.tag and a.tag == b.tag
        if nested and outer.tag not in _NEVER_UNCLOSED and a is not outer:
            return {a: outer, b: inner}
    deepest = max((depth for _, _, depth in pairs), default=0)
    return {one: one.at_depth(depth) for *pair, depth in pairs if depth == deepest for one in pair}


def _for_all_anchors(roots: Roots, anchors: list[IndexedNode]) -> Roots:
    """Return the roots, with each other anchor's ancestor that is most like a known root."""
    known, model = next(iter(roots.items()))
    height = known.depth - model.depth

    def unit(anchor: IndexedNode) -> IndexedNode:
        return min(
            (n for n in anchor.ancestors_or_self() if not any(map(n.contains, roots.values()))),
            key=lambda node: (
                node.tag != model.tag,
                not (node.stable_classes & model.stable_classes),
                node.depth != model.depth,
                abs(anchor.depth - node.depth - height),
            ),
            default=anchor,
        )

    return {anchor: roots.get(anchor) or unit(anchor) for anchor in anchors}


def _similar_siblings(unit: IndexedNode, nodes: Sequence[IndexedNode]) -> list[IndexedNode]:
    if unit.tag in CELL_TAGS and len(set(nodes)) < 2:
        return []
    return [s for s in unit.siblings if s is not unit and has_same_structure(s, unit, nodes)]


def _within_groups(roots: Roots, members: Members) -> Roots | None:
    """Return deeper roots, if the examples are from two groups or two rows of a grid."""
    for anchor, root in roots.items():
        inside = [node for node in members[anchor] if root.contains(node)]
        nodes = _below_group_heading(anchor, inside, root)
        for unit in reduce(IndexedNode.common_ancestor, nodes, anchor).ancestors_or_self():
            if unit.depth <= root.depth:
                break
            if _is_line_of_a_group(unit):
                return _for_all_anchors({anchor: unit}, list(roots))
            if len(set(nodes)) < 2 and unit.tag not in ITEM_TAGS and unit.nth == 1:
                continue
            # The class of a group may say that it is past, current or to come.
            is_in_cell = bool(unit.stable_classes and unit.parent and unit.parent.tag == "td")
            peers = [s for s in unit.same_path_nodes if is_in_cell or same_context(unit, s)]
            pairs = ((s, before) for s in peers if s.nth > 1 and (before := s.sibling(-1)))
            repeats = (all(has_same_structure(s, unit, nodes) for s in pair) for pair in pairs)
            if unit.tag not in CELL_TAGS and any(repeats):
                return _for_all_anchors({anchor: unit}, list(roots))
    return None


def _below_group_heading(
    anchor: IndexedNode, values: list[IndexedNode], root: IndexedNode
) -> list[IndexedNode]:
    """Return a record's values, without those before its anchor that may head a whole group.

    Such a value is in a heading or, as the day in a month's grid is, first in its row or cell.
    """

    def may_head(node: IndexedNode) -> bool:
        is_before = node.last < anchor.order
        return is_before and (opens_row_or_cell(node, anchor) or is_heading(node, root))

    rest = [node for node in values if not may_head(node)]
    return rest if len(set(rest)) > 1 else values


def _is_line_of_a_group(unit: IndexedNode) -> bool:
    """Return whether elements like it fill groups of many sizes, one to a line."""
    if not unit.parent or set(unit.parent.tag_counts) != {unit.tag, "br"}:
        return False
    groups = [group for group in unit.parent.same_path_nodes if group.children]
    return len({group.tag_counts[unit.tag] for group in groups}) > 2 and all(
        set(group.tag_counts) <= {unit.tag, "br"}
        and group.tag_counts["br"] >= group.tag_counts[unit.tag] - 1
        and group.text_length == sum(child.text_length for child in group.children)
        for group in groups
    )


def _one_level_in(roots: Roots) -> Roots | None:
    """Return the outermost roots inside the groups that have a similar sibling."""
    for anchor, root in roots.items():
        for unit in anchor.path_from(root):
            if unit.tag not in CELL_TAGS and _similar_siblings(unit, [anchor]):
                return _for_all_anchors({anchor: unit}, list(roots))
    return None


def _repeated_around(anchor: IndexedNode, nodes: Sequence[IndexedNode]) -> IndexedNode | None:
    """Return the root of a lone example: its lowest ancestor that has similar siblings."""
    ancestor = reduce(IndexedNode.common_ancestor, nodes, anchor)
    counts = {unit: len(_similar_siblings(unit, nodes)) for unit in ancestor.ancestors_or_self()}
    repeated = [(unit, count) for unit, count in counts.items() if count]
    values = {anchor, *nodes}
    for at, (unit, count) in enumerate(repeated):
        # A lone value with a few look-alikes beside it is more likely a field than a record.
        is_lone = len(values) < 3 and unit.text_length <= max(one.text_length for one in values)
        higher = (more for _, more in repeated[at + 1 :])
        if not (is_lone and any(more >= min(count, 3) and count < 3 * more for more in higher)):
            return unit
    # A run of siblings, or a group with a heading: the values lie in several unlike units.
    for unit in anchor.path_from(ancestor)[::-1]:
        inside = [node for node in nodes if unit.contains(node)]
        similar = set(_similar_siblings(unit, inside))
        outside = [node for node in nodes if node not in inside]
        if similar and all(_goes_with(node, unit, similar) for node in outside):
            return unit
    return None


def _goes_with(node: IndexedNode, unit: IndexedNode, similar: set[IndexedNode]) -> bool:
    """Return whether a value outside a unit is its group's heading, or part of a regular run."""
    top = node.common_ancestor(unit)
    part = node.at_depth(top.depth + 1)
    if part in similar:
        return False
    if node.last < unit.order and is_heading(node, top):
        return len(similar) > 1 and (unit.tag == "tr" or bool(_similar_siblings(part, [node])))
    return top is unit.parent and len(_similar_siblings(part, [node])) >= max(1, len(similar) - 1)


def _opening_label(node: IndexedNode) -> str:
    head, colon, _ = node.text[:LONGEST_CAPTION].partition(": ")
    return label_of(node) or (head if colon else "")


def _share_a_caption(anchors: list[IndexedNode], roots: Roots) -> bool:
    """Return whether every page has the same caption once, as a table of properties does."""
    labels = set(map(_opening_label, roots.values()))
    if len(roots) > 1 and len(labels) == 1 and "" not in labels:
        root = next(iter(roots.values()))
        return sum(s.tag == root.tag and _opening_label(s) in labels for s in root.siblings) == 1
    captions = {anchor.caption for anchor in anchors}
    if len(captions) > 1 or "" in captions:
        return False
    anchor, root = next(iter(roots.items()))
    others = [s for s in root.siblings if s is not root and same_class(s, root)]
    return not any(anchor.caption in other.text for other in others)


def _lone_item(
    anchor: IndexedNode, nodes: Sequence[IndexedNode], listed: bool
) -> IndexedNode | None:
    """Return the root of a list's only record, if its markup shows that it is in a list."""
    ancestor = reduce(IndexedNode.common_ancestor, nodes, anchor)
    for unit in ancestor.ancestors_or_self():
        named = markup.RESULT.match_last(*unit.stable_classes)
        is_row = unit.tag == "tr" and unit is ancestor and unit.node_count < _LARGEST_ROW
        several = len(set(nodes)) > 1 and (unit.tag == "li" or named or is_row)
        if unit.heading_row or several or (unit.tag == "li" and len(unit.siblings) == 1):
            return unit
    return ancestor if listed else None


def likeliest_occurrences(field: FieldExamples, roots: Roots) -> list[Occurrence]:
    """Return one occurrence for each value: near its anchor, and in its root if known."""
    taken = set(roots.values())

    def with_cost(anchor: IndexedNode, one: Occurrence) -> Occurrence:
        one, root = one.plus(distance=anchor.distance(one.node)), roots.get(anchor)
        if not root or root.contains(one.node):
            return one
        in_another = not taken.isdisjoint(one.node.ancestors_or_self())
        return one.plus(outside_record=1, in_another_record=in_another or one.node.contains(root))

    values = [
        replace(value, occurrences=[with_cost(value.anchor, one) for one in value.occurrences])
        for value in field.values
    ]
    return alignments(values)[0][1] if values else []


def _located(field: FieldExamples, roots: Roots) -> _Located:
    if field.nested:
        return list(zip(field.nested.outer, field.nested.anchors, strict=True))
    pairs = zip(field.values, likeliest_occurrences(field, roots), strict=True)
    return [(value.anchor, one.node) for value, one in pairs]


def _value_nodes(examples: RecordExamples, located: dict[str, _Located] | None = None) -> Members:
    members: dict[IndexedNode, list[IndexedNode]] = {anchor: [] for anchor in examples.anchors}
    for field in (one for one in examples.fields if not one.inherited):
        for anchor, node in located[field.name] if located else _located(field, {}):
            members.get(anchor, []).append(node)
    return members


def _inside(starts: Roots, members: Members) -> dict[IndexedNode, list[IndexedNode]]:
    return {
        start: [node for node in dict.fromkeys([anchor, *members[anchor]]) if start.contains(node)]
        for anchor, start in starts.items()
    }


def _is_group_heading(pairs: _Located, roots: Roots, candidates: RecordCandidates) -> bool:
    """Return whether a field that precedes its record's root is shared by several records."""
    if any(node.last >= roots[anchor].order for anchor, node in pairs):
        return False
    if len({node for _, node in pairs}) < len({roots[anchor] for anchor, _ in pairs}):
        return True
    for anchor, node in pairs:
        root = roots[anchor]
        part = node.at_depth(root.depth)
        if part.parent is not root.parent:
            return True
        peers = [s for s in root.siblings if s in candidates.likely or s in candidates.examples]
        similar = [other for other in root.siblings if has_same_structure(other, part, [node])]
        if part.tag == "tr":
            similar = [row for row in similar if len(row.children) == len(part.children)]
        if any(part.order < peer.order < root.order and peer not in similar for peer in peers):
            return True
        steps = {later.child_index - earlier.child_index for earlier, later in pairwise(similar)}
        is_run = len(similar) > 2 and len(steps) == 1 and max(steps) <= LONGEST_PERIOD
        share = 1 if is_heading(node, part.parent or part) else 0 if is_run else MAJORITY
        if len(similar) < len(peers) * share or _heads_a_group_elsewhere(part, node, candidates):
            return True
    return False


def _heads_a_group_elsewhere(
    part: IndexedNode, value: IndexedNode, candidates: RecordCandidates
) -> bool:
    """Return whether one element like `part` stands before several records under another parent."""
    for other in part.same_path_nodes:
        following = other.next_siblings(2)
        if other.parent is not part.parent and len(following) == 2:
            are_records = all(one in candidates.likely for one in following)
            is_heading_only = not any(has_same_structure(one, part, [value]) for one in following)
            if are_records and is_heading_only and has_same_structure(other, part, [value]):
                return True
    return False


def _refuse_headings(heading: IndexedNode, root: IndexedNode, candidates: RecordCandidates) -> None:
    """Refuse the sibling of a record that holds its group heading, and stop expecting its like."""
    row = heading.at_depth(root.depth)
    if row.parent is root.parent and row.tag == root.tag and row not in candidates.examples:
        shape = structure_signature(row)
        if shape != structure_signature(root):
            candidates.discard([one for one in root.siblings if structure_signature(one) == shape])
            candidates.refused.add(row)


def candidates_in_lines(examples: RecordExamples, indexes: Sequence[PageIndex]) -> RecordCandidates:
    """Return the record candidates among a page's lines, where no element encloses a record."""
    members = _value_nodes(examples)
    lengths: dict[IndexedNode, int] = {}
    for anchor, nodes in members.items():
        lines = sorted((n.at_depth(LINE_DEPTH) for n in (anchor, *nodes)), key=lambda n: n.order)
        start = lines[0]
        if start.depth < LINE_DEPTH:
            raise LearningError("An example's value runs over several lines. Give one of them.")
        if examples.grouped:  # The record is the whole paragraph.
            start = start.sibling(1 - int(start.element.attr(LINE_NUMBER) or 1)) or start
        lengths[start] = lines[-1].child_index - start.child_index
    if len(lengths) < len(members):
        raise LearningError("Two examples start on one line. Remove one of them.")
    return label_lines(lengths, indexes)


def candidates_in_tree(
    examples: RecordExamples, indexes: Sequence[PageIndex], *, listed: bool
) -> RecordCandidates | None:
    """Return the record candidates, or None if each page is one record."""
    roots = roots_of(examples, listed=listed)
    if roots is None:
        return None
    located = {field.name: _located(field, roots) for field in examples.fields}
    candidates = label_candidates(_inside(roots, _value_nodes(examples, located)), indexes)
    for field in examples.fields:
        if pairs := [pair for pair in located[field.name] if pair[0] in roots]:
            field.inherited |= not field.nested and _is_group_heading(pairs, roots, candidates)
        for anchor, node in pairs if field.inherited else ():
            _refuse_headings(node, roots[anchor], candidates)
    members = _value_nodes(examples, located)
    starts, lengths = {}, {}
    for anchor, root in roots.items():
        parts = (node.at_depth(root.depth) for node in (root, *members[anchor]))
        run = sorted((one for one in parts if one.parent is root.parent), key=lambda n: n.order)
        starts[anchor] = run[0]
        lengths[anchor] = run[-1].child_index - run[0].child_index
    if any(lengths.values()):
        candidates = label_candidates(_inside(starts, members), indexes)
        longest_last = sorted(starts, key=lengths.__getitem__)
        candidates.add_runs({starts[anchor]: lengths[anchor] for anchor in longest_last})
        drop_run_parts(candidates, min(lengths.values()))
    elif len(examples.fields) == 1:
        candidates.outliers = alternating_non_records(list(candidates.examples), candidates.likely)
    relabel_by_values(candidates, examples.fields)
    return candidates
