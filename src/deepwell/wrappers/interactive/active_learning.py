"""Uncertainty sampling: finds the node that is most worth asking the user about."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import counterparts
from deepwell.wrappers.interactive.columns import (
    inferred_labels,
    records_at,
    unselected_siblings,
)
from deepwell.wrappers.interactive.kinds import kind_filters
from deepwell.wrappers.interactive.labels import FieldPath
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.rejecting import rejected_by
from deepwell.wrappers.interactive.relearning import field_examples, trimmed
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.values.text import nodes_read
from deepwell.wrappers.wrapper import Wrapper

_LOST_RECORD_UNCERTAINTY = 2.0
"""Above that of any value, since a lost record is worse than a wrong value."""


class Question(NamedTuple):
    """A question for the user: is this node a value of this field?"""

    field: str
    node: Node
    selected: bool
    page: Page


def most_uncertain(state: State, wrapper: Wrapper, session: SessionPages) -> Question | None:
    """Return the question about the unlabelled node that the learner is least sure of."""
    labelled = {
        (label.path, occurrence.node) for label in state.labels for occurrence in label.occurrences
    }
    rejected = [
        rejection.node
        for exception in state.exceptions
        for rejection in rejected_by(exception, state, session)
    ]
    answered = [*state.answered, *rejected]
    skipped = {row for page in session.pages for row in wrapper.skipped(page)}
    options = [
        (uncertainty, path, indexed)
        for path in state.fields
        for indexed, uncertainty in _uncertainties(state, path, skipped, session).items()
        if uncertainty > 0 and (path, indexed) not in labelled
        if not any(node.contains(indexed) for node in answered)
    ]
    texts = {".".join(p) for p, field in state.fields.items() if not field.sources[0].attribute}
    readers: dict[Node, set[str]] = {}
    for record in (nodes for page in session.pages for nodes in wrapper.read(page).field_nodes):
        for name, nodes in record.items():
            for node in nodes:
                readers.setdefault(node, set()).add(name)
    for _, path, indexed in sorted(options, key=lambda option: (-option[0], option[2].order)):
        source, name = state.fields[path].sources[0], ".".join(path)
        read = nodes_read(indexed.element, source.read, source.until)
        node = next((node for node in read if node.text.strip()), indexed.element)
        selected = name in readers.get(node, ())
        near = (other.element for other in (*indexed.ancestors_or_self(), *indexed.subtree()))
        # Do not ask whether one field's value belongs to another.
        is_taken = name in texts and any(readers.get(n, set()) & texts for n in (node, *near))
        if selected or not (is_taken or (name in texts and not node.text.strip())):
            return Question(name, node, selected, indexed.page_index.page)
    return None


def _uncertainties(
    state: State, path: FieldPath, skipped: Collection[Node], session: SessionPages
) -> dict[IndexedNode, float]:
    labels = [trimmed(label, state) for label in state.labels_of(path)]
    if not state.is_taught(path):
        labels = inferred_labels(state, path, session)
    if not labels:
        return {}
    segments, model = records_at(state, path[:-1], session), labels[0].node

    def learn() -> Mapping[IndexedNode, float]:
        examples = replace(field_examples(state, path, labels), cut=state.trim(path))
        try:
            return learn_field(examples, segments, session.cache).uncertainties
        except LearningError:
            return {}  # A hand-written rule may be beyond the learner.

    known = state.uncertainties.get(path)
    if known is None:
        known = session.cached(state, path[:-1], (Question, state.fields[path]), learn)
    uncertainties = dict(known)
    # A rule that was taught to leave rows out has no doubt about them.
    is_narrowed = bool(kind_filters(state, path[:-1]))
    for other in () if is_narrowed else unselected_siblings(segments, model):
        if other is not other.heading_row and (
            state.levels[()].is_taught or other.element in skipped
        ):
            similar = counterparts(model, segments.unit_of(model) or model, other, strict=False)
            uncertainties[similar[0]] = _LOST_RECORD_UNCERTAINTY
    return uncertainties
