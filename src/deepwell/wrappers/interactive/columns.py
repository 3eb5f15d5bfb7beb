"""The values that a lesson's rules take, read by the same code that extracts them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from deepwell.language.value_types import value_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Node
from deepwell.records import Record
from deepwell.wrappers.extraction import FieldReader, spans_of
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import has_same_structure
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.rejection import RecordQuote
from deepwell.wrappers.values.text import nodes_read, substrings

_FIRST_RECORDS = 2
_MOST_INFERRED = 6


class FieldMatch(NamedTuple):
    """An element that a source of a field selects, and its text before the cut."""

    node: IndexedNode
    text: str
    source: Selector

    @property
    def values(self) -> list[str]:
        return substrings(self.source.cut, self.text)

    @property
    def dom_nodes(self) -> Sequence[Node]:
        """The nodes whose text it takes."""
        return nodes_read(self.node.element, self.source.read, self.source.until)

    @property
    def occurrence(self) -> Occurrence:
        return occurrence_of(self.node, self.source)

    def overlaps(self, node: Node) -> bool:
        """Return whether it reads a node, a part of it, or something around it."""
        around = {node, *node.ancestors}
        return any(read in around or node in {*read.ancestors} for read in self.dom_nodes)

    def gives(self, label: Label) -> bool:
        """Return whether its value is the one that a label means."""
        if not (self.values and self.overlaps(label.dom_node)):
            return False
        if self.source.read in ("link", "document"):
            return True
        if self.source.attribute != label.occurrences[0].attribute:
            return False
        key = value_key(label.text)
        if key in map(value_key, [self.text, *self.values]):
            return True
        return label.dom_node in self.dom_nodes and key == value_key(text_of(label.dom_node))


Column = dict[int, list[FieldMatch]]
"""A field's matches, by the number of their record in the segmentation."""


def occurrence_of(node: IndexedNode, source: Selector) -> Occurrence:
    """Return an element, read as a source reads."""
    return Occurrence(
        node,
        source.read,
        source.attribute,
        source.until,
        whole=not source.cut,
        verbatim=source.verbatim,
        line_breaks=source.line_breaks,
    )


def records_at(state: State, level: FieldPath, session: SessionPages) -> Segmentation:
    """Return the records of a level, rejected ones too."""
    return session.segmentations(state, (*level, ""))[-1]


def _readers(
    state: State, level: FieldPath, session: SessionPages
) -> Iterator[tuple[PageIndex, FieldReader, int]]:
    """Yield each page, the reader of a level's records on it, and the number of the first."""
    first = 0
    for index in session.indexes(state):
        spans = spans_of(state.levels[()].records, index.page)
        reader = FieldReader(index.page, spans, state.exceptions)
        for depth, name in enumerate(level, 1):
            reader = reader.inner(name, state.levels[level[:depth]].records)
        yield index, reader, first
        first += len(reader.spans)


def named_records(
    quote: RecordQuote, state: State, level: FieldPath, session: SessionPages
) -> list[int]:
    """Return the numbers of the records that a quote names on the open pages."""

    def find() -> list[int]:
        readers = _readers(state, level, session)
        return [first + at for _, reader, first in readers for at in reader.named(quote)]

    return session.cached(state, level, quote, find)


def matches(state: State, path: FieldPath, session: SessionPages) -> Column:
    """Return every element with some text that a field selects, and that no exception names."""
    field = state.fields[path]

    def read() -> Column:
        found: Column = {}
        for index, reader, first in _readers(state, path[:-1], session):
            for at, element, text, source in reader.matches(field):
                if text:
                    match = FieldMatch(index.node_of[element], text, source)
                    found.setdefault(first + at, []).append(match)
        return found

    exceptions = tuple(state.exceptions_of(path))
    return session.cached(state, path[:-1], (field, exceptions), read) if field.sources else {}


def without_exceptions(state: State) -> State:
    return replace(state, exceptions=())


def giving_values(found: Sequence[FieldMatch], *, repeated: bool) -> list[FieldMatch]:
    """Return those of a record's matches that give its values."""
    filled = [match for match in found if match.values]
    return filled if repeated else filled[:1]


def column(state: State, path: FieldPath, session: SessionPages) -> Column:
    """Return the matches that give a field's values, in the records that have any."""
    repeated, found = state.fields[path].repeated, matches(state, path, session)
    cells = ((record, giving_values(found[record], repeated=repeated)) for record in sorted(found))
    return {record: cell for record, cell in cells if cell}


def record_of(
    node: IndexedNode, state: State, path: FieldPath, session: SessionPages
) -> int | None:
    """Return the number of the record that an element would be a value of, if there is one."""
    if path[:-1] not in state.levels:
        return None
    segments = records_at(state, path[:-1], session)
    return segments.record_after(node) if state.fields[path].inherited else segments.owner(node)


def shown_match(label: Label, state: State, session: SessionPages) -> FieldMatch | None:
    """Return the match by which the table shows a label's value, if it does."""
    record = record_of(label.node, state, label.path, session)
    cell = [] if record is None else column(state, label.path, session).get(record, [])
    return next((match for match in cell if match.gives(label)), None)


def anchors_of(record: int, segmentations: Sequence[Segmentation]) -> tuple[IndexedNode, ...]:
    """Return the first element of a record of the innermost level, and of those around it."""
    start = segmentations[-1].spans[record][0]
    return tuple(segments.spans[segments.owner(start) or 0][0] for segments in segmentations)


def inferred_labels(
    state: State, path: FieldPath, session: SessionPages, remembered: Sequence[Record] = ()
) -> list[Label]:
    """Return labels for a rule's remembered or first values, then for one of each structure."""
    segmentations = session.segmentations(state, path)
    rejected = dropped_records(state, path[:-1], session)
    cells = {at: cell for at, cell in column(state, path, session).items() if at not in rejected}
    known = {value_key(str(record.get(path[-1]))) for record in remembered}
    first = [at for at, cell in cells.items() if value_key(cell[0].values[0]) in known]
    first = first[: len(known)] or list(cells)[:_FIRST_RECORDS]
    by_signature: dict[object, int] = {}
    for at in [*first, *cells]:
        by_signature.setdefault(segmentations[-1].signature(cells[at][0].node), at)
    records = list(dict.fromkeys([*first, *by_signature.values()]))[:_MOST_INFERRED]
    return [
        Label(path, match.node.element, text, (match.occurrence,), anchors_of(at, segmentations))
        for at in records
        for match in cells[at]
        for text in match.values
    ]


def dropped_records(state: State, level: FieldPath, session: SessionPages) -> set[int]:
    """Return the numbers of a level's records that the user has rejected."""

    def find() -> set[int]:
        readers = _readers(state, level, session)
        return {first + at for _, reader, first in readers for at in reader.dropped}

    return session.cached(state, level, tuple(state.exceptions_of(level)), find)


def unselected_siblings(segments: Segmentation, model: IndexedNode) -> list[IndexedNode]:
    """Return the siblings of the records that have their structure, but are not selected."""
    unit = segments.unit_of(model)
    if unit is None or segments.records is None:
        return []
    others = (
        sibling
        for sibling in unit.siblings
        if sibling.text_length and segments.owner(sibling) is None
    )
    return [other for other in others if has_same_structure(other, unit, [model], strict=False)]
