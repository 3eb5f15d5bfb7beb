"""Divides the example pages into records, within which fields are then learned."""

from collections.abc import Sequence

from deepwell.wrappers.extraction import spans_of
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.patterns import Records


class Segmentation:
    """The records that a pattern selects on some pages, each as a span of sibling elements."""

    def __init__(
        self,
        records: Records | None,
        indexes: Sequence[PageIndex],
        outer: "Segmentation | None" = None,
    ) -> None:
        self.records = records
        self.is_run = bool(records and records.siblings)
        self.indexes = indexes
        self.spans: list[list[IndexedNode]] = []
        for index in indexes:
            around = [node for span in outer.spans for node in span] if outer else []
            scope = [node.element for node in around if node.page_index is index] if outer else None
            for span in spans_of(records, index.page, scope):
                self.spans.append([index.node_of[element] for element in span])
        self._signatures: dict[IndexedNode, tuple[object, ...]] = {}
        self._owners = {node: at for at, span in enumerate(self.spans) for node in span}

    def inner(self, records: Records | None) -> "Segmentation":
        """Return the segmentation of these records into nested ones."""
        return Segmentation(records, self.indexes, self)

    def unit_of(self, node: IndexedNode) -> IndexedNode | None:
        """Return the top-level element of a record that contains a node."""
        return next((outer for outer in node.ancestors_or_self() if outer in self._owners), None)

    def owner(self, node: IndexedNode) -> int | None:
        """Return the index of the record that an element is in."""
        unit = self.unit_of(node)
        return self._owners[unit] if unit else None

    def signature(self, node: IndexedNode) -> tuple[object, ...]:
        """Return an element's tags and classes within its record, and its caption."""
        if node not in self._signatures:
            unit = self.unit_of(node) or node
            steps = []
            for step in node.path_from(unit)[-5:]:
                # The later classes of a container often describe this one record.
                few = step is node or len(step.stable_classes) < 3
                classes = step.stable_classes if few else step.classes[0]
                steps.append((step.tag, classes, step.child_index * (step.tag == "td")))
            caption = node.caption if node.caption.endswith(":") else ""
            self._signatures[node] = unit.tag, *steps, caption
        return self._signatures[node]

    def record_after(self, node: IndexedNode) -> int | None:
        """Return the index of the first record that follows an element on its page."""
        for at, (start, *_) in enumerate(self.spans):
            if start.page_index is node.page_index and start.order > node.last:
                return at
        return None

    def contents(self, record: int) -> list[IndexedNode]:
        """Return a record's elements, without those of records inside it."""
        found, span = [], self.spans[record]
        nodes, at = span[0].page_index.nodes, span[0].order
        while at <= span[-1].last:
            if self._owners.get(nodes[at], record) == record:
                found.append(nodes[at])
                at += 1
            else:
                at = nodes[at].last + 1
        return found
