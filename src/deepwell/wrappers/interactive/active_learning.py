"""Uncertainty sampling: finds the node that is most worth asking the user about."""

from collections.abc import Mapping
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import counterparts
from deepwell.wrappers.interactive.labels import FieldPath, unselected_siblings
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.relearning import Relearning
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.values.text import nodes_read
from deepwell.wrappers.wrapper import Wrapper

_LOST_RECORD_UNCERTAINTY = 2.0
"""Above that of any value, since a lost record is worse than a wrong value."""

Memo = dict[object, Mapping[IndexedNode, float]]
"""The uncertainties of an existing wrapper's fields, which take a round of learning to find."""


class Question(NamedTuple):
    """A question for the user: is this node a value of this field?"""

    field: str
    node: Node
    selected: bool
    page: Page


def most_uncertain(
    state: State, wrapper: Wrapper, session: SessionPages, memo: Memo
) -> Question | None:
    """Return the question about the unlabelled node that the learner is least sure of."""
    given = (label for label in state.labels if not label.inferred)
    labelled = {(label.path, one.node) for label in given for one in label.occurrences}
    dropped = [one.node for one in state.rejections() if one.path not in state.fields]
    options = [
        (uncertainty, path, indexed)
        for path in state.fields
        for indexed, uncertainty in _uncertainties(state, path, session, memo).items()
        if uncertainty > 0 and (path, indexed) not in labelled
        if not any(record.contains(indexed) for record in dropped)
    ]
    texts = {".".join(p) for p, field in state.fields.items() if not field.sources[0].attribute}
    readers: dict[Node, set[str]] = {}
    for record in (one for page in session.pages for one in wrapper.read(page).field_nodes):
        for name, nodes in record.items():
            for node in nodes:
                readers.setdefault(node, set()).add(name)
    for _, path, indexed in sorted(options, key=lambda option: (-option[0], option[2].order)):
        source, name = state.fields[path].sources[0], ".".join(path)
        read = nodes_read(indexed.element, source.read, source.until)
        node = next((node for node in read if node.text.strip()), indexed.element)
        selected = name in readers.get(node, ())
        near = (one.element for one in (*indexed.ancestors_or_self(), *indexed.subtree()))
        # Do not ask whether one field's value belongs to another.
        is_taken = name in texts and any(readers.get(n, set()) & texts for n in (node, *near))
        if selected or not (is_taken or (name in texts and not node.text.strip())):
            return Question(name, node, selected, indexed.page_index.page)
    return None


def _uncertainties(
    state: State, path: FieldPath, session: SessionPages, memo: Memo
) -> dict[IndexedNode, float]:
    examples = Relearning(state, session).field_examples(path)
    if not examples.values:
        return {}
    segments, model = session.segmentations(state, path)[-1], examples.values[0].occurrences[0].node
    key = path, state.fields[path], segments.records, len(session.pages)
    if path not in state.uncertainties and key not in memo:
        try:
            memo[key] = learn_field(examples, segments, session.cache).uncertainties
        except LearningError:
            memo[key] = {}  # A hand-written rule may be beyond the learner.
    dropped = (one.node for one in state.rejections() if one.path == path[:-1])
    uncertainties = dict(state.uncertainties[path] if path in state.uncertainties else memo[key])
    refused = [*state.levels[path[:-1]].rejected, *dropped]
    for other in unselected_siblings(segments, model):
        if other is not other.heading_row and not any(map(other.contains, refused)):
            similar = counterparts(model, segments.unit_of(model) or model, other, strict=False)
            uncertainties[similar[0]] = _LOST_RECORD_UNCERTAINTY
    return uncertainties
