"""Gives a rule that nobody has clicked on the examples that would keep it."""

from dataclasses import replace
from statistics import median

from deepwell.wrappers.index.tree_similarity import dice, structure_signature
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


def without_labels_like(rejected: Label, state: State, session: SessionPages) -> State:
    """Return the state without the inferred examples in records that resemble a rejected one.

    A wrapper's first records give its examples, and they are often the adverts.
    """
    segments = session.segmentations(state, ())[0]
    model = structure_signature(segments.unit_of(rejected.node) or rejected.node)
    likeness = [dice(model, structure_signature(span[0])) for span in segments.spans]
    usual = median(likeness or [0])

    def is_alike(label: Label) -> bool:
        record = segments.owner(label.node)
        is_below = label.path[: len(rejected.path)] == rejected.path
        return label.inferred and is_below and record is not None and likeness[record] > usual

    kept = replace(state, labels=tuple(one for one in state.labels if not is_alike(one)))
    own = (one for one in kept.labels if one.path[: len(rejected.path)] == rejected.path)
    return kept if any(one.verdict == "is" for one in own) else state


def with_inferred_labels(state: State, session: SessionPages) -> State:
    """Return the state with inferred labels for each field that has no example left."""
    if bare := {path for path in state.fields if not state.positives(path)}:
        kept = (one for one in state.labels if not (one.path in bare and one.inferred))
        state = replace(state, labels=tuple(kept))
        for label in labels_from_wrapper(state.tree(), session.segmentations(state, ())[0]):
            if label.path in bare:
                state = replace(state, labels=(*state.labels, anchored(label, state, session)))
    return state
