"""Keeps a lesson's rules in line with its rejections, by exclusions and without relearning."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from deepwell.wrappers.filters import And
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.editing import with_records, with_sources
from deepwell.wrappers.interactive.exclusions import (
    admitting,
    class_exclusion,
    excluding,
    exclusion_of,
    holds,
)
from deepwell.wrappers.interactive.labels import FieldPath, Label, first_value_nodes
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.values.text import nodes_read
from deepwell.wrappers.xpath import select


def upheld(state: State, session: SessionPages) -> State:
    """Return the state with an exclusion for each rejected node that its rules still take."""
    for label in state.rejections():
        exclude = _without_value if label.path in state.fields else _without_record
        state = exclude(state, label, session)
    return state


def lifted(state: State, label: Label, session: SessionPages) -> State:
    """Return the state without the exclusions that hold for a label's node or record."""
    if field := state.fields.get(label.path):
        nodes = [one.node for one in label.occurrences]
        return with_sources(state, label.path, (admitting(s, nodes) for s in field.sources))
    if (level := state.levels.get(label.path)) and level.records:
        state = with_records(state, label.path, admitting(level.records, [label.node]))
        segments = _records_at(state, label.path, session)
        if (record := _record_of(label, segments)) is not None:
            for path in _own_fields(state, label.path):
                sources = state.fields[path].sources
                nodes = segments.contents(record)
                state = with_sources(state, path, (admitting(s, nodes) for s in sources))
    return state


def is_excluded(state: State, label: Label, session: SessionPages) -> bool:
    """Return whether it is an exclusion that keeps a rejected node out, and not the rule itself."""
    return lifted(state, label, session).patterns != state.patterns


def matches(field: Field, segments: Segmentation) -> Iterator[tuple[Selector, IndexedNode]]:
    """Yield each element that a source of the field selects, whether or not it gives a value."""
    for source in field.sources:
        for index in segments.indexes:
            for node in (index.node_of[one] for one in select(source, index.page.document)):
                unit = segments.unit_of(node)
                if field.inherited or (unit and (source.itself or unit is not node)):
                    yield source, node


def _records_at(state: State, level: FieldPath, session: SessionPages) -> Segmentation:
    return session.segmentations(state, (*level, ""))[-1]


def _own_fields(state: State, level: FieldPath) -> list[FieldPath]:
    return [p for p, one in state.fields.items() if p[: len(level)] == level and not one.inherited]


def _reads(source: Selector, node: IndexedNode, label: Label) -> bool:
    return any((one.node, one.read) == (node, source.read) for one in label.occurrences) or (
        node.page_index is label.page_index
        and label.dom_node in nodes_read(node.element, source.read, source.until)
    )


def _without_value(state: State, label: Label, session: SessionPages) -> State:
    field, segments = state.fields[label.path], session.segmentations(state, label.path)[-1]
    selected = list(matches(field, segments))
    refused = {node for source, node in selected if _reads(source, node, label)}
    if refused and not (field.repeated or field.inherited):
        # The record's next match would take the place of its first, and it is no likelier.
        firsts = first_value_nodes(field, segments)
        owners = (segments.owner(node) or 0 for node in refused)
        records = {at for at in owners if at not in firsts or firsts[at] in refused}
        refused |= {node for _, node in selected if segments.owner(node) in records}
    return _without_nodes(state, label.path, refused, segments)


def without_values_in(state: State, path: FieldPath, record: int, segments: Segmentation) -> State:
    """Return the state with a field whose present sources select nothing in one record."""
    return _without_nodes(state, path, set(segments.contents(record)), segments)


def _without_nodes(
    state: State, path: FieldPath, nodes: Collection[IndexedNode], segments: Segmentation
) -> State:
    """Return the state with a field that selects none of these nodes, but for its examples."""
    if not nodes:
        return state
    field, found = state.fields[path], list[And]()
    given = (label for label in state.positives(path) if not label.inferred)
    readings = {(one.node, one.read) for label in given for one in label.occurrences}
    selected = {node: source for source, node in matches(field, segments)}
    examples = {node for node, source in selected.items() if (node, source.read) in readings}
    refused = [node for node in selected if node in nodes and node not in examples]
    kept = selected.keys() - refused
    for node in refused:
        if not any(holds(one, node) for one in found):
            record = None if field.inherited else segments.owner(node)
            found.append(exclusion_of(node, () if record is None else segments.spans[record], kept))
    return with_sources(state, path, (excluding(source, found) for source in field.sources))


def _record_of(label: Label, segments: Segmentation) -> int | None:
    """Return the record that a label rejects, if it is still one. Its root may have moved."""
    node = label.node
    starts = (span[0] for span in segments.spans if segments.records)
    same = (at for at, s in enumerate(starts) if s.overlaps(node) and s.text == node.text)
    return next(same, None)


def _without_record(state: State, label: Label, session: SessionPages) -> State:
    segments = _records_at(state, label.path, session)
    if (record := _record_of(label, segments)) is None or not segments.records:
        return state
    span = segments.spans[record]
    others = [other[0] for other in segments.spans if other is not span]
    if segments.is_run or any(other.overlaps(span[0]) for other in others):
        # Another record would take its elements in. A row with no values gives no record.
        nodes = set(segments.contents(record))
        for path in _own_fields(state, label.path):
            state = _without_nodes(state, path, nodes, session.segmentations(state, path)[-1])
        return state
    found = class_exclusion(span[0], others) or exclusion_of(span[0], span, others)
    return with_records(state, label.path, excluding(segments.records, [found]))


def for_the_learner(state: State, path: FieldPath, session: SessionPages) -> State:
    """Return the state with a field's or a level's rejections as examples, not as exclusions."""
    own = [label for label in state.rejections() if label.path == path and label.exact]
    for label in own:
        state = lifted(state, label, session)
    labels = (label._replace(exact=False) if label in own else label for label in state.labels)
    return replace(state, labels=tuple(labels))
