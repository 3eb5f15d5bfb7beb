"""Labels: what a user has said about nodes, and what an existing wrapper implies."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import has_same_structure
from deepwell.wrappers.learning.occurrences import Occurrence, occurrences_between
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.values.text import nodes_read, substrings
from deepwell.wrappers.xpath import select

FieldPath = tuple[str, ...]
_MOST_INFERRED = 6


class Label(NamedTuple):
    """A positive or negative example, on one node."""

    path: FieldPath
    """The field, after the nested records that it is in. Empty for a rejected record."""
    verdict: Literal["is", "is not", "lacks"]
    dom_node: Node
    text: str
    occurrences: tuple[Occurrence, ...]
    anchors: tuple[IndexedNode, ...] = ()
    """For each level of records, an element that all the labels of that record share."""
    inferred: bool = False
    """Whether it was inferred from an existing wrapper. A user's label overrides such a one."""
    exact: bool = False
    """Whether a rejection is of this node alone, so that the learner is not told of it."""

    @property
    def node(self) -> IndexedNode:
        return self.occurrences[0].node

    @property
    def page_index(self) -> PageIndex:
        return self.node.page_index

    @property
    def real_node(self) -> Node:
        """The clicked node in the page itself, if the learner sees the page's lines."""
        lines = self.page_index.lines
        return next(iter(lines.real([self.dom_node]) if lines else ()), self.dom_node)

    @classmethod
    def non_record(cls, path: FieldPath, root: IndexedNode, *, inferred: bool = False) -> "Label":
        return cls(path, "is not", root.element, "", (Occurrence(root),), inferred=inferred)

    @classmethod
    def non_value(cls, path: FieldPath, node: Node, index: PageIndex, field: Field) -> "Label":
        return cls(path, "is not", node, "", _rejected_occurrences(node, index, field))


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
        owners = [one for one in nearby if one.element.attr(attribute) is not None]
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


def _rejected_occurrences(node: Node, index: PageIndex, field: Field) -> tuple[Occurrence, ...]:
    """Return the occurrence that now reads a rejected node, and all that read the same text."""
    indexed = element_of(node, index)
    around = {outer.element for outer in indexed.ancestors_or_self()}
    inside = {one.element for one in indexed.subtree() if one.text_length == indexed.text_length}
    selected = [
        (Occurrence(index.node_of[one], source.read), nodes_read(one, source.read, source.until))
        for source in field.sources
        for one in select(source, index.page.document)
    ]
    current = [one for one in selected if node in one[1]]
    current = current or [one for one in selected if not (around | inside).isdisjoint(one[1])]
    default = Occurrence(indexed, "text" if node is indexed.element else "own"), [node]
    occurrence, nodes = current[-1] if current else default
    found = [occurrence]
    shown = [one for one in nodes if isinstance(one, Element | Text)]
    start, end = _text_range(shown[0], index)[0], _text_range(shown[-1], index)[1]
    if occurrence.read == "attribute" or not current:
        found.append(Occurrence(occurrence.node, "attribute"))
    if occurrence.read != "attribute" and start < end:
        found += [other for other in occurrences_between(index, start, end) if other.whole]
    if occurrence.read == "text":
        texts = [one.node for one in found if one.read == "text"]
        found += [Occurrence(one, read) for one in texts for read in ("own", "lead")]
    return tuple(found)


def field_values(field: Field, segments: Segmentation) -> dict[int, list[tuple[str, Occurrence]]]:
    """Return, for each record with a field, its values and where they are read."""
    found: dict[int, list[tuple[str, Occurrence]]] = {}
    for source in field.sources:
        nodes = (i.node_of[e] for i in segments.indexes for e in select(source, i.page.document))
        for node in nodes:
            if not source.itself and segments.unit_of(node) is node:
                continue
            one = Occurrence(node, source.read, source.attribute, source.until, not source.cut)
            if source.cut and source.cut.template:
                one = one._replace(line_breaks=source.line_breaks)
            record = segments.record_after(node) if field.inherited else segments.owner(node)
            if record is not None and (texts := substrings(source.cut, one.text)):
                if field.inherited:
                    found[record] = [(texts[0], one)]
                elif field.repeated or record not in found:
                    found.setdefault(record, []).extend((text, one) for text in texts)
    return found


def first_value_nodes(field: Field, segments: Segmentation) -> dict[int, IndexedNode]:
    """Return, for each record with a field, the first element that it is read from."""
    return {record: found[0][1].node for record, found in field_values(field, segments).items()}


def selected_nodes(field: Field, segments: Segmentation) -> frozenset[IndexedNode]:
    """Return every element that a field's values are read from."""
    return frozenset(
        one.node for found in field_values(field, segments).values() for _, one in found
    )


def labels_from_wrapper(
    fields: Sequence[Field],
    segments: Segmentation,
    remembered: Sequence[dict[str, Any]] = (),
    outer: tuple[FieldPath, tuple[Segmentation, ...]] = ((), ()),
) -> Iterator[Label]:
    """Yield labels for a wrapper's remembered records, then for one of each structure."""
    segmentations = (*outer[1], segments)

    def anchors(record: int) -> tuple[IndexedNode, ...]:
        start = segments.spans[record][0]
        return tuple(one.spans[one.owner(start) or 0][0] for one in segmentations)

    for field in fields:
        path = (*outer[0], field.name)
        if field.records:
            inner = segments.inner(field.records)
            yield from labels_from_wrapper(field.fields or (), inner, (), (path, segmentations))
            continue
        values = field_values(field, segments)
        taught = {value_key(str(one.get(field.name))) for one in remembered}
        own = [at for at, found in values.items() if value_key(found[0][0]) in taught]
        own = own[: len(taught)] or list(values)[:2]
        signatures = {at: segments.signature(found[0][1].node) for at, found in values.items()}
        by_signature = {signatures[at]: at for at in reversed(signatures)}
        for at in own:
            by_signature.pop(signatures[at], None)
        for record in [*own, *by_signature.values()][:_MOST_INFERRED]:
            for text, one in values[record]:
                yield Label(path, "is", one.node.element, text, (one,), anchors(record), True)
        bare = [at for at in range(len(segments.spans)) if at not in values and not field.inherited]
        for at in bare[:2]:
            start = segments.spans[at][0]
            yield Label(path, "lacks", start.element, "", (Occurrence(start),), anchors(at), True)


def unselected_siblings(segments: Segmentation, model: IndexedNode) -> list[IndexedNode]:
    """Return the siblings of the records that have their structure, but are not selected."""
    unit = segments.unit_of(model)
    if unit is None or segments.records is None:
        return []
    others = (one for one in unit.siblings if one.text_length and segments.owner(one) is None)
    return [other for other in others if has_same_structure(other, unit, [model], strict=False)]
