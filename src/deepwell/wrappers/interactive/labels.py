"""Labels: the nodes that a user has picked as values."""

from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.learning.occurrences import Occurrence, occurrences_between

FieldPath = tuple[str, ...]


class Label(NamedTuple):
    """An example of a field, on one node."""

    path: FieldPath
    """The field, after the nested records that it is in."""
    dom_node: Node
    text: str
    occurrences: tuple[Occurrence, ...]
    anchors: tuple[IndexedNode, ...] = ()
    """For each level of records, an element that all the labels of that record share."""

    @property
    def field(self) -> str:
        return ".".join(self.path)

    @property
    def key(self) -> tuple[FieldPath, Node]:
        """The field and the picked node, which a label shares with the example of its trim."""
        return self.path, self.dom_node

    @property
    def node(self) -> IndexedNode:
        return self.occurrences[0].node

    @property
    def page_index(self) -> PageIndex:
        return self.node.page_index

    def is_replaced_by(self, new: "Label") -> bool:
        """Return whether a new example is this one again, with more or less text around it."""
        if self.path != new.path:
            return False
        shorter, longer = sorted((value_key(self.text), value_key(new.text)), key=len)
        is_resized = self.anchors == new.anchors and self.node.overlaps(new.node)
        return self.dom_node is new.dom_node or (is_resized and shorter in longer)


def real_node(node: Node, index: PageIndex) -> Node:
    """Return a node of the page itself, for one of its lines if the learner sees those."""
    return next(iter(index.lines.real([node]) if index.lines else ()), node)


def _text_range(node: Node, index: PageIndex) -> tuple[int, int]:
    if not isinstance(node, Text):
        return index.node_of[node].start, index.node_of[node].end
    start, before = 0, node.previous_sibling
    while before is not None and not isinstance(before, Element):
        start += len(value_key(before.data)) if isinstance(before, Text) else 0
        before = before.previous_sibling
    start += index.node_of[before].end if before is not None else element_of(node, index).start
    return start, start + len(value_key(node.data))


def element_of(node: Node, index: PageIndex) -> IndexedNode:
    """Return an element, or the element around a text node."""
    return index.node_of[node if isinstance(node, Element) else node.parent or node]


def clicked_value(
    node: Node, index: PageIndex, part: str | None, attribute: str | None
) -> tuple[str, tuple[Occurrence, ...]]:
    """Return the value that a click means, and its occurrences, cheapest first."""
    target = element_of(node, index)
    if attribute:
        nearby = [*target.ancestors_or_self(), *target.subtree()]
        owners = [near for near in nearby if near.element.attr(attribute) is not None]
        if not owners:
            raise LearningError(f"{target} has no {attribute}. Pick an element that has one.")
        occurrence = Occurrence(min(owners, key=target.distance), "attribute", attribute.lower())
        text, occurrences = occurrence.text, [occurrence._replace(whole=part is None)]
    else:
        text, (start, end) = text_of(node), _text_range(node, index)
        if part and (at := index.text.find(value_key(part), start, end)) >= 0:
            start, end = at, at + len(value_key(part))
        occurrences = occurrences_between(index, start, end) if start < end else []
    if not text or not occurrences:
        raise LearningError(f"{target} shows no text. Pick another node, or one of its attributes.")
    if part is not None and not (value_key(part) and value_key(part) in value_key(text)):
        raise LearningError(f"'{part}' is not in the text of {target}. Select a part of that text.")
    occurrences.sort(key=lambda one: (one.cost, one.node is not target))
    return collapse_whitespace(part or text), tuple(occurrences)
