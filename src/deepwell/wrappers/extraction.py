"""Applies patterns to a page. Each field is found within its record, so rows cannot misalign."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Any

from deepwell.pages.page import Page
from deepwell.pages.text import joined_text
from deepwell.pages.tree import Element, Node, Text
from deepwell.records import Record
from deepwell.wrappers.filters import Or
from deepwell.wrappers.patterns import Field, Records, Selector
from deepwell.wrappers.rejection import Exclusion, RecordQuote, may_show, quoted, quoted_records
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
    dropped: list[list[Node]] = field(default_factory=list)
    """The elements of each record that one of the wrapper's exceptions has dropped."""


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


def _texts(source: Selector, elements: list[Element], page: Page) -> list[str]:
    texts = read_all(source, elements, page)
    if source.cut and not source.cut.template:
        # The text that a value is cut after may be hidden, or part of a link's script.
        lacking = [at for at, text in enumerate(texts) if not substrings(source.cut, text)]
        verbatim = source.model_copy(update={"verbatim": True}) if lacking else source
        for at in lacking:
            hidden = read_text(elements[at], verbatim, page)
            texts[at] = hidden if substrings(source.cut, hidden) else texts[at]
    return texts


def _origin(element: Element, source: Selector) -> Node:
    """Return the first text node that a source reads, or the element if it reads no text."""
    if source.read in ("attribute", "link", "document"):
        return element
    nodes = nodes_read(element, source.read, source.until)
    inside = (inner for node in nodes for inner in (node, *node.descendants))
    return next((node for node in inside if isinstance(node, Text) and node.data.strip()), element)


def _without_repeats(matches: Iterable[Match]) -> Iterator[Match]:
    """Yield the matches of a list, but for those whose text another source has just given."""
    givers: dict[tuple[Node, str], Selector] = {}
    for match in matches:
        _, element, text, source = match
        if substrings(source.cut, text):
            giver = givers.setdefault((_origin(element, source), text), source)
            if giver is source or source.cut not in (None, giver.cut):
                yield match


def _of_rejected_kinds(exceptions: Sequence[Exclusion], page: Page) -> set[Element]:
    """Return the elements of a page that the kind filter of any of some exceptions refuses."""
    rules = (exception.kind_filter for exception in exceptions if exception.kind_filter)
    kinds = (Records(where=Or(any=rule.none)) for rule in rules)
    return {element for kind in kinds for element in select(kind, page.document)}


class FieldReader:
    """Reads fields from some spans, a whole column at a time."""

    def __init__(
        self,
        page: Page,
        spans: list[Span],
        exceptions: Sequence[Exclusion] = (),
        *,
        with_nodes: bool = False,
    ) -> None:
        self.page, self.spans, self.with_nodes = page, spans, with_nodes
        self.exceptions = exceptions
        self.outer: FieldReader | None = None
        self.group = ""
        """The full name of the nested records that the spans are, if they are any."""
        self.owners: dict[Node, int] = {node: at for at, span in enumerate(spans) for node in span}
        self.scope = list(chain.from_iterable(spans))
        self.nodes: dict[str, list[list[Node]]] = defaultdict(lambda: [[] for _ in spans])
        self.problems: list[str] = []

    @cached_property
    def order(self) -> dict[Node, int]:
        return {node: index for index, node in enumerate(self.page.document.iter_elements())}

    def inner(self, name: str, records: Records | None) -> "FieldReader":
        """Return the reader of some records that are nested in these."""
        spans = spans_of(records, self.page, self.scope)
        inner = FieldReader(self.page, spans, self.exceptions, with_nodes=self.with_nodes)
        inner.outer, inner.group = self, self._full_name(name)
        return inner

    def _full_name(self, name: str) -> str:
        return f"{self.group}.{name}" if self.group else name

    @cached_property
    def _span_texts(self) -> list[str]:
        return [" ".join(element.text for element in span) for span in self.spans]

    def named(self, quote: RecordQuote) -> list[int]:
        """Return the numbers of the spans that a quote names."""
        spans = {at: self.spans[at] for at in may_show(quote, self._span_texts)}
        if quote.within and self.outer:
            around, owners = self.outer.named(quote.within), self.outer.owners
            spans = {at: span for at, span in spans.items() if _owner(span[0], owners) in around}
        return quoted_records(quote, spans)

    @cached_property
    def dropped(self) -> list[int]:
        """The numbers of the spans that an exception drops."""
        own = [exception for exception in self.exceptions if exception.field == self.group]
        if not own:
            return []
        quotes = (exception.record for exception in own if exception.record)
        named = {at for quote in quotes for at in self.named(quote)}
        kind = _of_rejected_kinds(own, self.page)
        return sorted(named.union(at for at, span in enumerate(self.spans) if span[0] in kind))

    def read(self, fields: Sequence[Field]) -> dict[int, Record]:
        """Return the records by span number, without spans that have no value of their own."""
        columns = [self._nested(one) if one.records else self._column(one) for one in fields]
        own = [column for one, column in zip(fields, columns, strict=True) if not one.inherited]
        filled = list(map(any, zip(*(own or columns), strict=True)))
        for at in self.dropped:
            filled[at] = False
        for at, one in enumerate(fields):
            if one.type != "text" and not one.records:
                columns[at] = self._typed(columns[at], one)
        names = [one.name for one in fields]
        records = map(dict, map(zip, repeat(names), zip(*columns, strict=True)))
        return dict(compress(enumerate(records), filled))

    def matches(self, one: Field) -> Iterable[Match]:
        """Return a field's matches, without those that an exception names."""
        hits: list[Iterable[Match]] = []
        for source in one.sources:
            elements = select(source, self.page.document, None if one.inherited else self.scope)
            owners = repeat(-1) if one.inherited else _owners(elements, self.owners)
            hits.append(zip(owners, elements, _texts(source, elements, self.page), repeat(source)))
        if self.exceptions:
            hits = self._without_exceptions(hits, one)
        if not (one.inherited or (one.repeated and hits[1:])):
            return chain(*hits)
        ordered = sorted(chain(*hits), key=lambda hit: self.order[hit[1]])
        if not one.inherited:
            return _without_repeats(ordered)
        places = [self.order[hit[1]] for hit in ordered]
        before = (bisect_left(places, self.order[span[0]]) for span in self.spans)
        return [(at, *ordered[count - 1][1:]) for at, count in enumerate(before) if count]

    def _without_exceptions(self, hits: list[Iterable[Match]], one: Field) -> list[Iterable[Match]]:
        # By span, the rejected texts. A heading is in span -1, and None stands for any text.
        rejected: dict[int, set[str | None]] = defaultdict(set)
        for exception in self.exceptions:
            if exception.field == self._full_name(one.name):
                for at in self.named(exception.record) if exception.record else [-1]:
                    rejected[at].add(exception.value)

        def is_kept(match: Match) -> bool:
            at, _, text, _ = match
            return at not in rejected or rejected[at].isdisjoint((None, quoted(text)))

        return [filter(is_kept, matches) for matches in hits]

    def _column(self, one: Field) -> list[Any]:
        repeated = one.repeated
        column: list[Any] = [[] for _ in self.spans] if repeated else [None] * len(self.spans)
        nodes = self.nodes[one.name] if self.with_nodes else None
        for at, element, text, source in self.matches(one):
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
        inner = self.inner(one.name, one.records)
        spans = inner.spans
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
    records: Records | None,
    fields: Sequence[Field],
    page: Page,
    exceptions: Sequence[Exclusion] = (),
    *,
    with_nodes: bool = True,
) -> Extraction:
    """Return the page's records, with any conversion problems and, if wanted, their nodes."""
    reader = FieldReader(page, spans_of(records, page), exceptions, with_nodes=with_nodes)
    found = reader.read(fields)
    if not with_nodes:
        return Extraction(list(found.values()), problems=reader.problems)
    names = list(dict.fromkeys([*(one.name for one in fields), *reader.nodes]))
    return Extraction(
        list(found.values()),
        [[*reader.spans[at]] for at in found],
        [{name: reader.nodes[name][at] for name in names} for at in found],
        reader.problems,
        [[*reader.spans[at]] for at in reader.dropped],
    )


def skipped_rows(
    records: Records | None, fields: Sequence[Field], page: Page, exceptions: Sequence[Exclusion]
) -> list[Element]:
    """Return the elements that look like records, yet give none and were not rejected."""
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
    given = {*FieldReader(page, spans).read(own), *FieldReader(page, spans, exceptions).dropped}
    empty = [span[0] for at, span in enumerate(spans) if at not in given and joined_text(span)]
    missed = FieldReader(page, others, exceptions).read(own)
    return empty + [
        others[at][0]
        for at, record in missed.items()
        if 2 * sum(value not in (None, []) for value in record.values()) > len(own)
    ]
