"""Finds the question most worth asking the user."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.induction import induce_field
from deepwell.wrappers.learning.likeness import counterparts
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.learning.tables import heading_row_of
from deepwell.wrappers.lessons.marks import FieldPath, passed_over
from deepwell.wrappers.lessons.relearning import Relearning
from deepwell.wrappers.lessons.state import State
from deepwell.wrappers.reading import nodes_read
from deepwell.wrappers.wrapper import Wrapper

Memo = dict[object, Mapping[Spot, float]]
"""The doubts about fields that came ready-made, which take a round of learning to find."""


class Doubt(NamedTuple):
    """The question most worth asking: is this node a value of this field?"""

    field: str
    node: Node
    selected: bool
    page: Page


def greatest_doubt(
    state: State, wrapper: Wrapper, sheets: Sequence[Sheet], traits: Traits, memo: Memo
) -> Doubt | None:
    marked = {(m.path, place.spot) for m in state.marks if not m.seeded for place in m.places}
    options = [
        (doubt, path, spot)
        for path in state.fields
        for spot, doubt in _doubts(state, path, sheets, traits, memo).items()
        if doubt > 0 and (path, spot) not in marked
    ]
    texts = {".".join(p) for p, field in state.fields.items() if not field.sources[0].attribute}
    readers: dict[Node, set[str]] = {}
    for record in (one for sheet in sheets for one in wrapper.read(sheet.page).field_nodes):
        for name, nodes in record.items():
            for node in nodes:
                readers.setdefault(node, set()).add(name)
    for _, path, spot in sorted(options, key=lambda option: (-option[0], option[2].index)):
        source, name = state.fields[path].sources[0], ".".join(path)
        read = nodes_read(spot.element, source.read, source.until)
        node = next((node for node in read if node.text.strip()), spot.element)
        selected = name in readers.get(node, ())
        near = (one.element for one in (*spot.lineage(), *spot.subtree()))
        # Nobody wonders whether one field's value is another's.
        is_taken = name in texts and any(readers.get(n, set()) & texts for n in (node, *near))
        if selected or not (is_taken or (name in texts and not node.text.strip())):
            return Doubt(name, node, selected, spot.sheet.page)
    return None


def _doubts(
    state: State, path: FieldPath, sheets: Sequence[Sheet], traits: Traits, memo: Memo
) -> dict[Spot, float]:
    evidence = Relearning(state, sheets, traits).evidence_of(path)
    if not evidence.values:
        return {}
    scene, model = state.scenes(path[:-1], sheets, traits)[-1], evidence.values[0].places[0].spot
    key = path, state.fields[path], scene.records, len(sheets)
    if path not in state.doubts and key not in memo:
        try:
            memo[key] = induce_field(evidence, scene).doubts
        except LearningError:
            memo[key] = {}  # A hand-written rule may be beyond the learner.
    doubts = dict(state.doubts[path] if path in state.doubts else memo[key])
    refused = state.levels[path[:-1]].rejected
    for other in passed_over(scene, model):
        if other is not heading_row_of(other) and not any(map(other.holds, refused)):
            twins = counterparts(model, scene.unit_of(model) or model, other, strict=False)
            doubts[twins[0]] = 2.0  # A lost record is worse than a wrong value.
    return doubts
