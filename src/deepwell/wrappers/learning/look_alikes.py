"""Corrects the pseudo-labels of records by what they show, where their markup says too little.

In a page that was edited by hand, a record under another parent is still a record, and a
paragraph among the records may be a heading or a note.
"""

from collections.abc import Sequence
from itertools import islice

from deepwell.language.value_types import shape_of
from deepwell.pages.tree import Element, Node
from deepwell.shares import HALF
from deepwell.wrappers.index.figures import ANY_DIGIT, shared_figures
from deepwell.wrappers.index.page_index import ITEM_TAGS, IndexedNode
from deepwell.wrappers.index.tree_similarity import (
    SIMILAR,
    dice,
    same_class,
    same_context,
    structure_signature,
)
from deepwell.wrappers.learning.examples import FieldExamples
from deepwell.wrappers.learning.pseudo_labels import MOST_RECORD_MODELS, RecordCandidates
from deepwell.wrappers.xpath import figure_text

_LENGTH_RATIO = 3
"""How many times longer or shorter than the examples a record's text may be."""
_FEWEST_OF_A_KIND = 3
_FARTHEST_LIST = 3
"""How many levels above a record another list may branch off, if only markup ties them."""
_FEWEST_PARTS = 3


def relabel_by_values(candidates: RecordCandidates, fields: Sequence[FieldExamples]) -> None:
    """Expect the elements that show what the examples do, and none that show nothing of it."""
    model = _RecordModel(candidates, fields)
    candidates.figures = {figure for figures in model.figures for figure in figures}
    candidates.discard(_notes(candidates, model))
    candidates.likely.update(filter(model.is_look_alike, _unclaimed(candidates)))
    lists = {node.parent for node in (*candidates.examples, *candidates.likely)}
    beside = [node for node in _unclaimed(candidates) if node.parent in lists]
    candidates.likely.update(filter(model.is_odd_record, beside))


def _unclaimed(candidates: RecordCandidates) -> list[IndexedNode]:
    """Return the elements with the examples' tag that overlap no likely record."""
    taken = {*candidates.examples, *candidates.likely}
    around = {outer for node in taken for outer in node.ancestors_or_self()}
    tags = {unit.tag for unit in candidates.examples}
    return [
        node
        for index in candidates.indexes
        for node in index.nodes
        if node.tag in tags and node not in around and node not in candidates.refused
        if not _repeats_headings(node) and taken.isdisjoint(node.ancestors_or_self())
    ]


def _repeats_headings(row: IndexedNode) -> bool:
    return row.heading_row is not None and row.text == row.heading_row.text


class _RecordModel:
    """What the example records show: their markup, their figures and their tables' headings."""

    def __init__(self, candidates: RecordCandidates, fields: Sequence[FieldExamples]) -> None:
        self.examples = list(islice(candidates.examples, MOST_RECORD_MODELS))
        self.siblings = candidates.siblings
        self.has_groups = any(field.inherited for field in fields)
        self.signatures = list(map(structure_signature, self.examples))
        self.headings = {text for unit in self.examples for text in _headings(unit)}
        self.figures: list[set[str]] = []
        """For each field whose examples have figures, those that every example record shows."""
        texts = [_record_text(unit, self.siblings) for unit in self.examples]
        for field in fields:
            shared = shared_figures([value.text for value in field.values])
            shown = {figure for figure in shared if all(figure in text for text in texts)}
            if shown and not field.inherited:
                self.figures.append(shown)

    def shown_fields(self, start: IndexedNode, siblings: int) -> list[bool]:
        """Return, for each field with figures, whether an element or its next siblings show it."""
        text = _record_text(start, siblings)
        return [any(figure in text for figure in figures) for figures in self.figures]

    def is_look_alike(self, node: IndexedNode) -> bool:
        """Return whether an element is a record of another list of the same things."""
        if self.siblings:
            is_beside = any(node.parent is unit.parent for unit in self.examples)
            return not is_beside and self._starts_alike(node) and self._shows_figures(node)
        if self._has_same_headings(node) or self._is_copy_nearby(node):
            return True
        is_in_group = self.has_groups and not self.figures and self._is_in_like_group(node)
        return self._is_built_alike(node) and (is_in_group or self._shows_figures(node))

    def is_odd_record(self, node: IndexedNode) -> bool:
        """Return whether an element among the records is one of them, in other markup."""
        is_bare = not node.stable_classes and node.tag != "tr"
        return is_bare and not self.siblings and self._shows_figures(node)

    def _has_same_headings(self, row: IndexedNode) -> bool:
        """Return whether a full row stands under mostly the same headings as the examples."""
        if not row.heading_row or len(row.children) != len(row.heading_row.children):
            return False
        is_filled = sum(bool(cell.text_length) for cell in row.children) > 1
        return is_filled and len(_headings(row) & self.headings) > HALF * len(_headings(row))

    def _is_copy_nearby(self, node: IndexedNode) -> bool:
        """Return whether a list item has just the parts of an example, and stands near its list."""
        return node.tag == "li" and any(
            unit.page_index is node.page_index
            and unit.parent is not node.parent
            and max(unit.depth, node.depth) - unit.common_ancestor(node).depth <= _FARTHEST_LIST
            and len(signature) >= _FEWEST_PARTS
            and structure_signature(node) == signature
            for unit, signature in zip(self.examples, self.signatures, strict=True)
        )

    def _is_in_like_group(self, node: IndexedNode) -> bool:
        """Return whether an element stands as an example does, but under another parent."""
        return any(
            unit.page_index is node.page_index
            and unit.parent is not node.parent
            and same_class(unit, node)
            and same_context(unit, node)
            for unit in self.examples
        )

    def _shows_figures(self, node: IndexedNode) -> bool:
        """Return whether an element is of the examples' size, and has every field's figures."""
        if all(figures == {ANY_DIGIT} for figures in self.figures):
            return False
        lengths = [unit.text_length for unit in self.examples]
        is_sized = min(lengths) / _LENGTH_RATIO <= node.text_length <= max(lengths) * _LENGTH_RATIO
        return is_sized and all(self.shown_fields(node, self.siblings))

    def _starts_alike(self, node: IndexedNode) -> bool:
        """Return whether an element is like the first of an example's run, and not a later one."""
        first = self.shown_fields(self.examples[0], 0)
        return self._is_built_alike(node) and self.shown_fields(node, 0) == first

    def _is_built_alike(self, node: IndexedNode) -> bool:
        if node.tag == "tr":
            return any(len(node.children) == len(unit.children) for unit in self.examples)
        signature = structure_signature(node)
        return any(dice(signature, other) >= SIMILAR for other in self.signatures)


def _record_text(start: IndexedNode, siblings: int) -> str:
    """Return the text of an element and of what follows it, as a test of figures sees it."""
    texts: list[str] = []
    elements = 0
    node: Node | None = start.element
    while node is not None:
        if isinstance(node, Element):
            elements += 1
        if elements > siblings + 1:
            break
        texts.append(node.text)
        node = node.next_sibling
    return figure_text("".join(texts))


def _headings(row: IndexedNode) -> set[str]:
    cells = row.heading_row.children if row.heading_row else []
    return {cell.text for cell in cells if cell.text}


def _notes(candidates: RecordCandidates, model: _RecordModel) -> list[IndexedNode]:
    """Return the candidates that have none of the examples' figures, nor their class.

    "To be announced" may stand for a date. So where one field alone has figures, an item of a
    list stays, and a paragraph may.
    """
    if not model.figures or len(candidates.examples) < 2:
        return []
    classes = frozenset.intersection(*(unit.stable_classes for unit in candidates.examples))
    nodes = candidates.likely | candidates.possible
    records = {node for node in nodes if any(model.shown_fields(node, model.siblings))}
    records.update(candidates.examples)
    odd = [node for node in nodes - records if not node.stable_classes & classes]
    if len(model.figures) > 1:
        return odd
    return _likely_notes([node for node in odd if node.tag not in ITEM_TAGS], records)


def _likely_notes(odd: list[IndexedNode], records: set[IndexedNode]) -> list[IndexedNode]:
    """Return the odd paragraphs, except a few in mid-list that are unlike those at its ends."""
    ends = [node for node in odd if not _is_between(node, records)]
    if len(odd) - len(ends) >= _FEWEST_OF_A_KIND:
        return odd
    shapes = {shape_of(node.text) for node in ends}
    return [node for node in odd if shape_of(node.text) in shapes]


def _is_between(node: IndexedNode, records: set[IndexedNode]) -> bool:
    orders = [record.order for record in records if record.page_index is node.page_index]
    return bool(orders) and min(orders) < node.order < max(orders)
