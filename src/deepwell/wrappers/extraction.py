"""Runs patterns on a page. Each field is found within its record, so rows cannot slip."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from deepwell.pages.page import Page
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.patterns import Field, Records, Source
from deepwell.wrappers.reading import apply_cut, nodes_read, read_text
from deepwell.wrappers.values import convert
from deepwell.wrappers.xpath import select

Record = dict[str, Any]
Span = list[Element]
Hit = tuple[Element, Source, list[str]]


@dataclass
class Extraction:
    """A page's records, and where each stands. The first three lists run in step."""

    records: list[Record] = field(default_factory=list)
    nodes: list[list[Node]] = field(default_factory=list)
    """For each record, the sibling elements that it spans."""
    field_nodes: list[dict[str, list[Node]]] = field(default_factory=list)
    """For each record, the nodes that each field read. A nested field is `offers.price`."""
    problems: list[str] = field(default_factory=list)
    """Values that did not convert to their field's type. The record keeps the text."""


def spans_of(records: Records | None, page: Page, scope: Span | None = None) -> list[Span]:
    """The sibling elements of each record. With no pattern, the page is the one record."""
    if records is None:
        return [[node for node in page.document.children if isinstance(node, Element)]]
    starts = select(records, page.document, scope)
    if not records.siblings:
        return [[start] for start in starts]
    stops, spans, unclosed, longest = set(starts), [], [], records.siblings + 1
    for start in starts:
        span, node = [start], start.next_sibling
        while node is not None and node not in stops:
            if isinstance(node, Element):
                span.append(node)
            node = node.next_sibling
        spans.append(span)
        if node is None:
            unclosed.append(span)
        else:
            longest = max(longest, len(span))
    # Nothing marks the end of the last record, and a footer may follow it.
    for span in unclosed:
        del span[longest:]
    return spans


def _owner(node: Node | None, owners: dict[Node, int]) -> int:
    while node is not None and node not in owners:
        node = node.parent
    return -1 if node is None else owners[node]


def _shown_nodes(element: Element, source: Source) -> list[Node]:
    nodes = nodes_read(element, source.read, source.until)
    return [n for n in nodes if isinstance(n, Element) or (isinstance(n, Text) and n.data.strip())]


class _Reader:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.problems: list[str] = []

    @cached_property
    def order(self) -> dict[Node, int]:
        return {node: index for index, node in enumerate(self.page.document.iter_elements())}

    def read(self, spans: list[Span], fields: Sequence[Field]) -> Extraction:
        """One record for each span, even an empty one."""
        found = Extraction([{} for _ in spans], [[*span] for span in spans], [{} for _ in spans])
        owners: dict[Node, int] = {node: at for at, span in enumerate(spans) for node in span}
        scope = [node for span in spans for node in span]
        for one in fields:
            if one.records:
                self._read_nested(one, found, scope, owners)
                continue
            hits = self._inherited(one, spans) if one.inherited else self._own(one, scope, owners)
            for at, record in enumerate(found.records):
                values: list[Any] = []
                nodes = found.field_nodes[at][one.name] = []
                for element, source, texts in hits.get(at, ()):
                    values += texts
                    nodes += [element] if source.read == "text" else _shown_nodes(element, source)
                if one.type != "text":
                    values = [self._typed(text, one) for text in values]
                record[one.name] = values if one.repeated else values[0] if values else None
        return found

    def _values(self, element: Element, source: Source) -> list[str]:
        base_url = self.page.base_url if source.attribute else ""
        text = read_text(element, source.read, source.attribute, source.until, base_url)
        return apply_cut(source.cut, text)

    def _own(self, one: Field, scope: Span, owners: dict[Node, int]) -> dict[int, list[Hit]]:
        hits: dict[int, list[Hit]] = {}
        for source in one.sources:
            for element in select(source, self.page.document, scope):
                at = _owner(element, owners)
                if (one.repeated or at not in hits) and (texts := self._values(element, source)):
                    hits.setdefault(at, []).append((element, source, texts))
        if one.repeated and len(one.sources) > 1:
            for found in hits.values():
                found.sort(key=lambda hit: self.order[hit[0]])
        return hits

    def _inherited(self, one: Field, spans: list[Span]) -> dict[int, list[Hit]]:
        headings = [
            (element, source, self._values(element, source))
            for source in one.sources
            for element in select(source, self.page.document)
        ]
        headings.sort(key=lambda hit: self.order[hit[0]])
        places = [self.order[hit[0]] for hit in headings]
        before = (bisect_left(places, self.order[span[0]]) for span in spans)
        return {at: [headings[count - 1]] for at, count in enumerate(before) if count}

    def _read_nested(
        self, one: Field, outer: Extraction, scope: Span, owners: dict[Node, int]
    ) -> None:
        spans = spans_of(one.records, self.page, scope)
        inner = self.read(spans, one.fields or ())
        members = defaultdict(list)
        for index in _filled(inner.records, one.fields or ()):
            members[_owner(spans[index][0], owners)].append(index)
        for at, (record, nodes) in enumerate(zip(outer.records, outer.field_nodes, strict=True)):
            record[one.name] = [inner.records[index] for index in members[at]]
            nodes[one.name] = [node for index in members[at] for node in spans[index]]
            for index in members[at]:
                for name, found in inner.field_nodes[index].items():
                    nodes.setdefault(f"{one.name}.{name}", []).extend(found)

    def _typed(self, text: str, one: Field) -> Any:
        try:
            return convert(text, one, self.page.base_url)
        except ValueError as reason:
            self.problems.append(f"{one.name} ({one.type}): '{text[:80]}' {reason}")
            return text


def _filled(records: list[Record], fields: Sequence[Field]) -> list[int]:
    """Which records hold a value of their own. The others are spacers and heading rows."""
    own = [one.name for one in fields if not one.inherited] or [one.name for one in fields]
    return [
        at for at, record in enumerate(records) if any(record[key] not in (None, []) for key in own)
    ]


def read_page(records: Records | None, fields: Sequence[Field], page: Page) -> Extraction:
    reader = _Reader(page)
    found = reader.read(spans_of(records, page), fields)
    kept = _filled(found.records, fields)
    return Extraction(
        [found.records[at] for at in kept],
        [found.nodes[at] for at in kept],
        [found.field_nodes[at] for at in kept],
        reader.problems,
    )
