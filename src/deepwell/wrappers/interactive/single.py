"""Turns a list into a page that is one record, and back."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.wrappers.interactive.labels import Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.relearning import (
    all_labels,
    with_level_learned,
    with_moved_fields_learned,
)
from deepwell.wrappers.interactive.state import State


def with_single(old: State, single: bool | None, session: SessionPages) -> State:
    """Return the state with each page as one record, or with records learned from its values."""
    if not old.fields or (single and not old.levels[()].records):
        return replace(old, single=single)
    labels = all_labels(old, session)
    if single or old.single:
        labels = _with_new_anchors(labels, is_single=bool(single))
    state = replace(
        old,
        single=single,
        labels=tuple(labels[: len(old.labels)]),
        as_list=old if single else None,
    )
    if labels or single:
        state = with_level_learned(state, (), labels, session, free=True)
    if (old.levels[()].records is None) != (state.levels[()].records is None):
        # What named a row would now name a whole page, or the other way round.
        state = replace(state, exceptions=())
    return with_moved_fields_learned(old, state, session)


def _with_new_anchors(labels: Sequence[Label], *, is_single: bool) -> list[Label]:
    """Return the labels with one outermost anchor for each page."""
    first = {label.page_index: label.node for label in reversed(labels)}
    roots = {index: index.nodes[0] if is_single else node for index, node in first.items()}
    return [
        label._replace(anchors=(roots[label.page_index], *label.anchors[1:])) for label in labels
    ]
