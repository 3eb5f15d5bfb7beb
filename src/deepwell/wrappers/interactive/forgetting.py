"""Takes back a click, with what it alone has taught."""

from contextlib import suppress
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.wrappers.interactive.columns import matches, record_of, shown_match
from deepwell.wrappers.interactive.editing import with_sources, without, without_labels
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.relearning import (
    can_relearn,
    with_field_learned,
    with_level_learned,
    with_moved_fields_learned,
)
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.interactive.trimming import with_trim_restored
from deepwell.wrappers.patterns import Selector


def without_click(state: State, label: Label, session: SessionPages) -> State:
    """Return the state without an example, and without the sources that no other one needs."""
    path, own = label.path, _sources_giving(label, state, session)
    state = without_labels(state, [label])
    others = [shown_match(other, state, session) for other in state.labels_of(path)]
    needed = {match.source for match in others if match}
    sources = [
        (source, is_taught)
        for source, is_taught in state.sources(path)
        if not is_taught or source in needed or source not in own
    ]
    if not sources:
        return without(state, path)
    if len(state.sources(path)) == 1 and can_relearn(state, path):
        with suppress(LearningError):
            return _relearned(state, path, session)
    state = with_trim_restored(with_sources(state, path, sources), path, state.trim(path))
    cuts = {source.cut for source in state.fields[path].sources}
    trims = tuple(trim for trim in state.trims if trim.label.path != path or trim.cut in cuts)
    return replace(state, trims=trims)


def _sources_giving(label: Label, state: State, session: SessionPages) -> set[Selector]:
    record = record_of(label.node, state, label.path, session)
    found = [] if record is None else matches(state, label.path, session).get(record, [])
    return {match.source for match in found if match.overlaps(label.dom_node)}


def _relearned(old: State, path: FieldPath, session: SessionPages) -> State:
    """Return the state learned from its remaining labels. The records may have rested on more."""
    state = old
    if state.levels[()].is_taught and all(can_relearn(state, other) for other in state.fields):
        state = with_level_learned(state, (), state.labels, session, free=True)
    return with_field_learned(with_moved_fields_learned(old, state, session), path, session)
