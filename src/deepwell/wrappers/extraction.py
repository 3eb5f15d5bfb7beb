"""Applies patterns to a page. Each field is found within its record, so rows cannot misalign."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Any

from deepwell.pages.page import Page
from deepwell.pages.text import joined_text
from deepwell.pages.tree import Element, Node, Text
from deepwell.records import Record
from deepwell.wrappers.patterns import Field, Records, Selector
from deepwell.wrappers.values.text import nodes_read, read_all, read_text, substrings
from deepwell.wrappers.xpath import select

Span = list[Element]
Match = tuple[int, Element, str, Selector]
"""The index of a span, an element in it, the element's text, and the source that read it."""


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
    """Return the sibling elements of each record. With no pattern, the page is one record."""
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


def _owners(nodes: Sequence[Node], owners: dict[Node, int]) -> list[int]:
    """Return the owner of each node. All must be inside one."""
    # A column's nodes mostly stand at one depth, so they climb together.
    while nodes and owners.keys().isdisjoint(nodes):
        nodes = list(map(attrgetter("parent"), nodes))
    try:
        return list(map(owners.__getitem__, nodes))
    except KeyError:
        return [_owner(node, owners) for node in nodes]


def _shown_nodes(element: Element, source: Selector) -> list[Node]:
    nodes = nodes_read(element, source.read, source.until)
    return [n for n in nodes if isinstance(n, Element) or (isinstance(n, Text) and n.data.strip())]


class _FieldReader:
    """Reads fields from some spans, a whole column at a time."""

    def __init__(self, page: Page, spans: list[Span], *, with_nodes: bool) -> None:
        self.page, self.spans, self.with_nodes = page, spans, with_nodes
        self.owners: dict[Node, int] = {node: at for at, span in enumerate(spans) for node in span}
        self.scope = list(chain.from_iterable(spans))
        self.nodes: dict[str, list[list[Node]]] = defaultdict(lambda: [[] for _ in spans])
        self.problems: list[str] = []

    @cached_property
    def order(self) -> dict[Node, int]:
        return {node: index for index, node in enumerate(self.page.document.iter_elements())}

    def read(self, fields: Sequence[Field]) -> dict[int, Record]:
        """Return the records by span number, without spans that have no value of their own."""
        columns = [self._nested(one) if one.records else self._column(one) for one in fields]
        own = [column for one, column in zip(fields, columns, strict=True) if not one.inherited]
        filled = list(map(any, zip(*(own or columns), strict=True)))
        for at, one in enumerate(fields):
            if one.type != "text" and not one.records:
                columns[at] = self._typed(columns[at], one)
        names = [one.name for one in fields]
        records = map(dict, map(zip, repeat(names), zip(*columns, strict=True)))
        return dict(compress(enumerate(records), filled))

    def _assigned(self, one: Field) -> Iterable[Match]:
        """Return a field's matches."""
        hits: list[Iterable[Match]] = []
        for source in one.sources:
            elements = select(source, self.page.document, None if one.inherited else self.scope)
            owners = repeat(-1) if one.inherited else _owners(elements, self.owners)
            hits.append(zip(owners, elements, self._texts(source, elements), repeat(source)))
        if not (one.inherited or (one.repeated and hits[1:])):
            return chain(*hits)
        ordered = sorted(chain(*hits), key=lambda hit: self.order[hit[1]])
        if not one.inherited:
            return ordered
        places = [self.order[hit[1]] for hit in ordered]
        before = (bisect_left(places, self.order[span[0]]) for span in self.spans)
        return [(at, *ordered[count - 1][1:]) for at, count in enumerate(before) if count]

    def _texts(self, source: Selector, elements: list[Element]) -> list[str]:
        texts = read_all(source, elements, self.page)
        if source.cut and not source.cut.template:
            # The text that a value is cut after may be hidden, or part of a link's script.
            lacking = [at for at, text in enumerate(texts) if not substrings(source.cut, text)]
            verbatim = source.model_copy(update={"verbatim": True}) if lacking else source
            for at in lacking:
                texts[at] = read_text(elements[at], verbatim, self.page)
        return texts

    def _column(self, one: Field) -> list[Any]:
        repeated = one.repeated
        column: list[Any] = [[] for _ in self.spans] if repeated else [None] * len(self.spans)
        nodes = self.nodes[one.name] if self.with_nodes else None
        for at, element, text, source in self._assigned(one):
            if repeated and (values := substrings(source.cut, text)):
                column[at] += values
            elif not repeated and text and column[at] is None:
                column[at] = next(iter(substrings(source.cut, text)), None) if source.cut else text
            else:
                continue
            if nodes and column[at]:
                nodes[at] += _shown_nodes(element, source)
        if repeated and one.sources[0].read == "document":
            # An icon and a title often lead to the same document.
            return [list(dict.fromkeys(addresses)) for addresses in column]
        return column

    def _nested(self, one: Field) -> list[Any]:
        spans = spans_of(one.records, self.page, self.scope)
        inner = _FieldReader(self.page, spans, with_nodes=self.with_nodes)
        column: list[list[Record]] = [[] for _ in self.spans]
        for index, record in inner.read(one.fields or ()).items():
            at = _owner(spans[index][0], self.owners)
            column[at].append(record)
            self.nodes[one.name][at] += spans[index]
            for name, nodes in inner.nodes.items():
                self.nodes[f"{one.name}.{name}"][at] += nodes[index]
        self.problems += inner.problems
        return column

    def _typed(self, column: list[Any], one: Field) -> list[Any]:
        from deepwell.wrappers.values.typed_records import typed_value

        return [typed_value(value, one, self.page.base_url, self.problems) for value in column]


def read_page(
    records: Records | None, fields: Sequence[Field], page: Page, *, with_nodes: bool = True
) -> Extraction:
    """Return the page's records, with any conversion problems and, if wanted, their nodes."""
    reader = _FieldReader(page, spans_of(records, page), with_nodes=with_nodes)
    found = reader.read(fields)
    if not with_nodes:
        return Extraction(list(found.values()), problems=reader.problems)
    names = list(dict.fromkeys([*(one.name for one in fields), *reader.nodes]))
    return Extraction(
        list(found.values()),
        [[*reader.spans[at]] for at in found],
        [{name: reader.nodes[name][at] for name in names} for at in found],
        reader.problems,
    )


def skipped_rows(records: Records | None, fields: Sequence[Field], page: Page) -> list[Element]:
    """Return the elements that look like records, yet give none."""
    spans = spans_of(records, page) if records else []
    taken = {node for span in spans for node in span}
    tags = {span[0].tag for span in spans}
    others = [
        [node]
        for parent in dict.fromkeys(span[0].parent for span in spans)
        for node in (parent.children if parent else ())
        if isinstance(node, Element) and node.tag in tags and node not in taken
    ]
    own = [one for one in fields if not one.inherited] or fields
    given = _FieldReader(page, spans, with_nodes=False).read(own)
    empty = [span[0] for at, span in enumerate(spans) if at not in given and joined_text(span)]
    missed = _FieldReader(page, others, with_nodes=False).read(own)
    return empty + [
        others[at][0]
        for at, record in missed.items()
        if 2 * sum(value not in (None, []) for value in record.values()) > len(own)
    ]
