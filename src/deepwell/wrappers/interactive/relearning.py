"""Learns the records that a lesson's labels need, and the fields that rest on them alone."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.wrappers.filters import And, CompoundFilter, Or, StoredFilter, size_of
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.columns import inferred_labels, named_records, records_at
from deepwell.wrappers.interactive.editing import updated, with_sources
from deepwell.wrappers.interactive.grouping import anchored
from deepwell.wrappers.interactive.kinds import with_kinds_refused
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import Level, State
from deepwell.wrappers.learning.examples import FieldExamples, RecordExamples, ValueExample
from deepwell.wrappers.learning.fields import LearnedField, learn_field
from deepwell.wrappers.learning.patterns import segment
from deepwell.wrappers.patterns import Records
from deepwell.wrappers.values.text import substrings

_FEWEST_GAPS = 2
_SHORT_RULE = 2
"""The most filters in a rule that explains some gaps, and does not merely list them."""


def field_examples(state: State, path: FieldPath, labels: Sequence[Label]) -> FieldExamples:
    """Return those of some labels that are of a field, as examples for the learner."""
    if path not in state.fields:
        return FieldExamples(path[-1], nested=_record_examples(state, path, labels))
    field, own = state.fields[path], (label for label in labels if label.path == path)
    values = [ValueExample(label.text, [*label.occurrences], label.anchors[-1]) for label in own]
    return FieldExamples(
        path[-1], values, repeated=field.repeated, inherited=field.inherited, complete=False
    )


def _record_examples(state: State, level: FieldPath, labels: Sequence[Label]) -> RecordExamples:
    depth = len(level)
    labels = [label for label in labels if label.path[:depth] == level]
    outer = {label.anchors[depth]: label.anchors[depth - 1] for label in labels}
    names = dict.fromkeys(label.path[depth] for label in labels)
    fields = [field_examples(state, (*level, name), labels) for name in names]
    single = None if level else state.single
    return RecordExamples(list(outer), fields, single=single, outer=list(outer.values()))


def all_labels(state: State, session: SessionPages) -> list[Label]:
    """Return the user's labels, and inferred ones for the fields that do not rest on them."""
    labels = list(state.labels)
    given = {(label.path, label.anchors) for label in labels}
    for path in state.fields:
        for label in () if state.is_taught(path) else inferred_labels(state, path, session):
            label = anchored(label, replace(state, labels=tuple(labels)), session)
            if (path, label.anchors) not in given:
                labels.append(label)
    return labels


def with_records_learned(
    state: State, path: FieldPath, session: SessionPages, *, afresh: bool
) -> State:
    """Return the state with records around a field in which each of its labels has a place.

    Records that rest on the labels alone are learned again if `afresh`. Others are only widened.
    """
    for level in (path[:depth] for depth in range(len(path))):
        old = state.levels.get(level)
        is_free = old is None or (afresh and old.is_taught)
        # A new field tells more of what a record is, but other records could undo a correction.
        is_new = not state.fields[path].sources and level == path[:-1]
        is_corrected = any(len(field.sources) > 1 for field in state.fields.values())
        is_grown = is_free and is_new and not is_corrected
        if old and not is_grown:
            segments = session.segmentations(state, path)[len(level)]
            if _covers(segments, _record_examples(state, level, state.labels)):
                continue
        state = with_level_learned(state, level, all_labels(state, session), session, free=is_free)
    return state


def with_level_learned(
    state: State, level: FieldPath, labels: Sequence[Label], session: SessionPages, *, free: bool
) -> State:
    """Return the state with a level's records learned. Unless `free`, the old ones stay too."""
    known = session.segmentations(state, (*level, ""))
    outer = known[len(level) - 1] if level else None
    examples = _record_examples(state, level, labels)
    segments = segment(examples, session.indexes(state), session.cache, outer)
    for field in examples.fields:
        path = (*level, field.name)
        if path in state.fields and state.is_taught(path):
            state = updated(state, path, inherited=field.inherited)
    records = segments.records if free else _union(known[len(level)], segments)
    is_taught = free and (level not in state.levels or state.levels[level].is_taught)
    is_taught = is_taught and all(map(state.is_taught, _fields_in(state, level)))
    state = replace(state, levels={**state.levels, level: Level(records, is_taught)})
    return with_kinds_refused(state, level, session)


def _fields_in(state: State, level: FieldPath) -> list[FieldPath]:
    return [path for path in state.fields if path[: len(level)] == level]


def _union(old: Segmentation, new: Segmentation) -> Records | None:
    """Return a rule for both sets of records, or the new rule if they divide the page otherwise."""
    if not (old.records and new.records):
        return new.records
    for segments, other in (old, new), (new, old):
        for start, *_ in segments.spans:
            record = other.owner(start)
            if record is not None and other.spans[record][0] is not start:
                return new.records
    rules: list[CompoundFilter] = [old.records.where, new.records.where]
    tags = [old.records.tag, new.records.tag]
    if tags[0] != tags[1]:
        rules = [
            And(all=(StoredFilter(up=tag), rule)) for tag, rule in zip(tags, rules, strict=True)
        ]
    where = rules[0] if rules[0] == rules[1] else Or(any=tuple(rules))
    siblings = max(old.records.siblings, new.records.siblings)
    return Records(tag=tags[0] if tags[0] == tags[1] else "*", where=where, siblings=siblings)


def can_relearn(state: State, path: FieldPath) -> bool:
    """Return whether a field rests on its labels alone, and has one cut for all its sources."""
    cuts = {source.cut for source in state.fields[path].sources}
    return state.is_taught(path) and len(cuts) <= 1 and bool(state.labels_of(path))


def trimmed(label: Label, state: State) -> Label:
    """Return a label with the value that its column's cut gives, as the learner needs it."""
    values = substrings(state.trim(label.path), label.text)
    return label._replace(text=values[0]) if values else label


def with_field_learned(state: State, path: FieldPath, session: SessionPages) -> State:
    """Return the state with a field's sources learned from its labels. Its cut stays."""
    learned = _explaining_gaps(state, path, session) or _learned(state, path, [], session)
    return _with_learned(state, path, learned, session)


def with_gaps_learned(state: State, path: FieldPath, session: SessionPages) -> State:
    """Return the state with a taught field learned again, if that explains its rejected cells."""
    is_taught = path in state.fields and can_relearn(state, path)
    learned = _explaining_gaps(state, path, session) if is_taught else None
    return _with_learned(state, path, learned, session) if learned else state


def _explaining_gaps(state: State, path: FieldPath, session: SessionPages) -> LearnedField | None:
    """Return a short rule that takes the labels and none of several rejected cells, if one does."""
    spans = records_at(state, path[:-1], session).spans
    gaps = []
    for exception in state.exceptions_of(path):
        if exception.record and exception.value is None:
            records = named_records(exception.record, state, path[:-1], session)
            gaps += [spans[record][0] for record in records]
    if len(gaps) < _FEWEST_GAPS:
        return None
    try:
        learned = _learned(state, path, gaps, session)
    except LearningError:
        return None
    size = sum(size_of(source.where) for source in learned.field.sources)
    return learned if size <= _SHORT_RULE else None


def _learned(
    state: State, path: FieldPath, lacking: list[IndexedNode], session: SessionPages
) -> LearnedField:
    labels = [trimmed(label, state) for label in state.labels_of(path)]
    examples = replace(field_examples(state, path, labels), cut=state.trim(path), lacking=lacking)
    return learn_field(examples, records_at(state, path[:-1], session), session.cache)


def _with_learned(
    state: State, path: FieldPath, learned: LearnedField, session: SessionPages
) -> State:
    state = with_sources(state, path, [(source, True) for source in learned.field.sources])
    state = replace(state, uncertainties={**state.uncertainties, path: learned.uncertainties})
    return with_kinds_refused(state, path, session)


def with_moved_fields_learned(old: State, state: State, session: SessionPages) -> State:
    """Return the state with the taught fields learned again whose records differ from `old`'s."""
    for path, field in state.fields.items():
        levels = (path[:depth] for depth in range(len(path)))
        is_moved = any(_records(old, level) != _records(state, level) for level in levels)
        if is_moved and field.sources and can_relearn(state, path):
            state = with_field_learned(state, path, session)
    return state


def _records(state: State, level: FieldPath) -> Records | None:
    return state.levels[level].records if level in state.levels else None


def _covers(segments: Segmentation, examples: RecordExamples) -> bool:
    """Return whether each example has a record to itself, with all its values in it."""
    owners = [segments.owner(anchor) for anchor in examples.anchors]
    if None in owners or len(set(owners)) < len(owners):
        return False
    nested = (
        anchor for field in examples.fields if field.nested for anchor in field.nested.anchors
    )
    values = (value for field in examples.fields if not field.inherited for value in field.values)
    apart = (segments.owner(v.occurrences[0].node) != segments.owner(v.anchor) for v in values)
    return all(map(segments.unit_of, nested)) and not any(apart)
