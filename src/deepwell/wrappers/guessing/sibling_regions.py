"""Finds data regions: sets of sibling elements, or runs of them, that have the same structure."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product, takewhile

from deepwell.language.value_types import is_code
from deepwell.pages.tables import CELL_TAGS
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.scoring import Features, Model
from deepwell.wrappers.guessing.outlines import outline_of
from deepwell.wrappers.guessing.regions import DataRegion, is_bold_line
from deepwell.wrappers.guessing.table_regions import headed_region
from deepwell.wrappers.index.page_index import HIGHLIGHT_TAGS, IndexedNode, PageIndex
from deepwell.wrappers.index.tree_similarity import (
    SIMILAR,
    Signature,
    dice,
    is_header,
    label_of,
    non_record_ends,
    structure_signature,
)

CLUSTERS = Model("clusters")
_NEVER_RECORDS = UNSEEN_TAGS.union(
    ("option", "optgroup", "html", "body", "th", "thead", "label", "button")
)
_LONGEST_RUN = 12
_MOST_CLUSTERS = 12
_FEWEST_ALTERNATING = 6
_MOST_COMPARED = 40


def find_regions(index: PageIndex) -> list[DataRegion]:
    """Return every data region of a page, even those with one item."""
    found: list[DataRegion] = []
    headed: set[IndexedNode | None] = set()
    code = {node for one in index.nodes if is_source_code(one) for node in one.subtree()}
    for parent in index.nodes:
        if parent in code:
            continue
        if table := headed_region(parent):
            found.append(table)
            headed.update(row.parent for row in table.starts)
            if len(table.headings) > 1:
                headed.update([parent, *(row.parent for row in table.headings)])
        if parent in headed or parent.tag in ("head", "select", "svg"):
            continue
        by_tag: dict[str, list[IndexedNode]] = defaultdict(list)
        for child in parent.children:
            if child.text_length and child.tag not in _NEVER_RECORDS:
                by_tag[child.tag].append(child)
        for nodes in by_tag.values():
            for group in _groups_of(nodes):
                found += _regions_of(group)
        if len(by_tag["dt"]) == 1:
            found.append(DataRegion([_with_descriptions(by_tag["dt"][0])]))
    return _without_shifted_runs(found)


def _without_shifted_runs(found: list[DataRegion]) -> list[DataRegion]:
    """Leave out the runs that start at a later part of the records than another region's do."""
    kept = []
    # The parts of each kept region's first record, with its length and the number of records.
    shifted: set[tuple[IndexedNode, int, int]] = set()
    for region in sorted(found, key=lambda one: (one.starts[0].order, len(one.spans))):
        first, count = region.spans[0], len(region.spans)
        if len(first) == 1 or (first[0], len(first), count) not in shifted:
            kept.append(region)
            # A pager that looks like a later part adds one more to that part's runs.
            shifted.update(product(first, [len(first)], [count, count + 1]))
    return kept


def is_source_code(node: IndexedNode) -> bool:
    """Return whether an element is a `<pre>` of code or JSON, whose tokens repeat as records do."""
    return node.tag == "pre" and ("code" in node.tag_counts or is_code(node.element.text))


def _groups_of(nodes: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Return the sets of like elements among siblings of one tag."""
    tag = nodes[0].tag
    if tag in CELL_TAGS:
        return _clusters([node for node in nodes if node.node_count > 3])
    entry = next(filter(_is_entry, nodes), None)
    return _entries_apart(nodes, entry) if entry else _clusters(nodes)


def _clusters(nodes: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Group elements of one tag by their classes and structure."""
    groups: list[tuple[Signature, list[IndexedNode]]] = []
    for node in nodes:
        shape = structure_signature(node)
        fits = [
            (-CLUSTERS.cost(_pair_features(node, group[0], dice(shape, model))), group)
            for model, group in groups[-_MOST_CLUSTERS:]
            if node.tag != "tr" or len(node.children) == len(group[0].children)
        ]
        fit, group = max(fits, key=lambda found: found[0], default=(0.0, []))
        if fit >= SIMILAR:
            group.append(node)
        else:
            groups.append((shape, [node]))
    return [group for _, group in groups]


def _pair_features(one: IndexedNode, other: IndexedNode, similarity: float) -> Features:
    """Return the features for two elements being in one cluster."""
    if one.stable_classes == other.stable_classes:
        is_marked = one.stable_classes or one.tag in ("li", "tr", "article", "dt")
        classes = "same_classes" if is_marked else "no_classes"
    else:
        classes = "shared_class" if one.stable_classes & other.stable_classes else "other_classes"
    return {"same_structure": similarity, classes: 1}


def _is_paragraph(node: IndexedNode) -> bool:
    """Return whether an element is a `<p>`, or the bare `<div>` that some editors write for one."""
    if node.tag != "div" or node.classes:
        return node.tag == "p"
    return BLOCK_TAGS.isdisjoint(child.tag for child in node.children if child.text_length)


def _is_entry(node: IndexedNode) -> bool:
    """Return whether an element is a paragraph that links to a document."""
    return _is_paragraph(node) and outline_of([node]).document


def is_prose_beside(node: IndexedNode, entry: IndexedNode) -> bool:
    """Return whether a `<p>` is a heading or a note, beside one that links to a document."""
    if not (_is_paragraph(node) and _is_entry(entry)):
        return False
    outline = outline_of([node])
    return is_bold_line(node) or not (outline.link or outline.figures)


def _entries_apart(paragraphs: list[IndexedNode], entry: IndexedNode) -> list[list[IndexedNode]]:
    """Group a register's paragraphs by what they show, which their markup does not tell."""
    groups = _clusters(list(filter(is_bold_line, paragraphs)))
    entries = []
    for group in _clusters([node for node in paragraphs if not is_prose_beside(node, entry)]):
        if any(map(_is_entry, group)):
            entries += group
        else:
            groups.append(group)
    return [*groups, sorted(entries, key=lambda node: node.order)]


def _regions_of(group: list[IndexedNode]) -> Iterator[DataRegion]:
    """Yield the region with these elements as records, and that with them as starts of runs."""
    header = group[0].sibling(-1)
    if len(group) > 1 and is_header(group[0], group[1]):
        header, group = group[0], group[1:]
    if (
        header
        and is_header(header, group[0])
        and len(header.children) == len(group[0].children) > 1
    ):
        yield DataRegion([[node] for node in group], (header,))
        return
    ends = non_record_ends(group)
    group = [node for node in group if node not in ends]
    if _alternates(group):
        group = group[::2]
    yield DataRegion([[node] for node in group])
    if len(group) > 1 and (spans := _runs(group)):
        yield DataRegion(spans)


def _alternates(group: list[IndexedNode]) -> bool:
    """Return whether rows of two structures take turns, so that each pair is one record.

    A row that only has more at its end, such as a second link, is a record like the others.
    """
    if len(group) < _FEWEST_ALTERNATING:
        return False
    rows = [
        [node.tag for node in row.subtree()[:_MOST_COMPARED] if node.tag not in HIGHLIGHT_TAGS]
        for row in group[:_MOST_COMPARED]
    ]
    differ = any(first != second for first, second in zip(rows[0], rows[1], strict=False))
    return differ and rows == rows[:2] * (len(rows) // 2)


def _with_descriptions(term: IndexedNode) -> list[IndexedNode]:
    """Return a `<dt>` and the `<dd>`s that follow it."""
    return [term, *takewhile(lambda node: node.tag == "dd", term.next_siblings(_LONGEST_RUN))]


def _runs(group: list[IndexedNode]) -> list[list[IndexedNode]] | None:
    """Return the runs of siblings that start at these elements, if they are regular."""
    siblings = group[0].siblings
    spans = [siblings[a.child_index : b.child_index] for a, b in pairwise(group)]
    usual, count = Counter(len(span) for span in spans).most_common(1)[0]
    is_regular = 2 * count >= len(spans)
    if usual < 2 or max(map(len, spans)) > _LONGEST_RUN or not is_regular:
        return None
    if any(map(_heads_a_list, spans)):
        return None
    above = [node for node in siblings[: group[0].child_index] if node.text_length]
    if above and is_bold_line(above[-1]):
        # Groups have bold headings, so one that follows a record is no part of it.
        spans = [span[:usual] if _is_one_bold_line(span[usual:]) else span for span in spans]
    last = group[-1].child_index
    spans.append(siblings[last : last + usual])
    if shift := _parts_before(spans):
        starts = [span[0].child_index - shift for span in spans]
        return [siblings[a:b] for a, b in pairwise([*starts, starts[-1] + usual])]
    return spans


def _is_one_bold_line(nodes: list[IndexedNode]) -> bool:
    filled = [node for node in nodes if node.text_length]
    return len(filled) == 1 and is_bold_line(filled[0])


def _heads_a_list(run: list[IndexedNode]) -> bool:
    """Return whether a run is a heading with several like items under it."""
    parts = [one for one in run[1:] if one.text_length]
    kinds = {(one.tag, one.stable_classes, label_of(one), outline_of([one]).link) for one in parts}
    return len(parts) > 2 and len(kinds) == 1 and parts[0].tag != "dd"


def _parts_before(spans: list[list[IndexedNode]]) -> int:
    """Return how many of each run's last parts are the start of the next record.

    They also stand before the first run, and the last run lacks them.
    """

    def shapes(nodes: list[IndexedNode]) -> list[object]:
        return [(one.tag, one.stable_classes, structure_signature(one)) for one in nodes]

    first, last = spans[0], spans[-1]
    before = first[0].siblings[: first[0].child_index]
    for count in range(min(len(first) - 1, len(before)), 0, -1):
        tail = shapes(first[-count:])
        is_lacking = shapes(last[len(first) - count :]) != tail
        if before[-count].text_length and shapes(before[-count:]) == tail and is_lacking:
            return count
    return 0
