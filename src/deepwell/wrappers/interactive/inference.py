"""Gives a rule that nobody has clicked on the examples that would keep it."""

from dataclasses import replace

from deepwell.wrappers.interactive.labels import Label, labels_from_wrapper
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State


def anchored(label: Label, state: State, session: SessionPages) -> Label:
    """Return a label with the anchors that the state's other labels of its records have."""
    anchors = []
    levels = session.segmentations(state, label.path)
    for depth, (segments, own) in enumerate(zip(levels, label.anchors, strict=False)):
        peers = (one for one in state.labels if one.path[:depth] == label.path[:depth])
        known = (anchor for one in peers for anchor in one.anchors[depth : depth + 1])
        record = segments.owner(own)
        same = (one for one in known if record is not None and segments.owner(one) == record)
        anchors.append(next(same, own))
    return label._replace(anchors=tuple(anchors))


def with_inferred_labels(state: State, session: SessionPages) -> State:
    """Return the state with inferred labels for each field that has no example left."""
    if bare := {path for path in state.fields if not state.positives(path)}:
        kept = (one for one in state.labels if not (one.path in bare and one.inferred))
        state = replace(state, labels=tuple(kept))
        for label in labels_from_wrapper(state.tree(), session.segmentations(state, ())[0]):
            if label.path in bare:
                state = replace(state, labels=(*state.labels, anchored(label, state, session)))
    return state
