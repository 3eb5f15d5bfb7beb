"""Extracts the records of one HTML result page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from deepwell.language.matching import match_key
from deepwell.pages.tree import Node
from deepwell.pages.urls import is_url
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.identity.record_id import RecordId, ids_of_rows
from deepwell.sites.routes.reading.non_records import ends_in_weaker_matches, non_records
from deepwell.wrappers import Wrapper
from deepwell.wrappers.patterns import Field


@dataclass
class PageRecords:
    """A page's records, with the nodes and the id of each."""

    view: VisiblePage
    records: list[Record] = field(default_factory=list)
    spans: list[list[Node]] = field(default_factory=list)
    field_nodes: list[dict[str, list[Node]]] = field(default_factory=list)
    ids: list[RecordId] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    passed_over: list[Sequence[Node]] = field(default_factory=list)
    """The rows that the wrapper took, but that are rejected, hidden or no results."""
    dropped: list[list[Node]] = field(default_factory=list)
    """Those of them that the user has rejected."""
    non_results: set[str] = field(default_factory=set)
    """The texts of those that are no results."""
    is_last: bool = False
    """Whether the page shows that no result follows."""

    @property
    def nodes(self) -> list[Node]:
        return [node for span in self.spans for node in span]

    @cached_property
    def texts(self) -> list[str]:
        """Return each record's text and values, as a match key."""
        rows = zip(self.records, self.spans, strict=True)
        return [
            match_key(" ".join([*(node.text for node in span), *_shown_values(record)]))
            for record, span in rows
        ]


def _shown_values(record: Record) -> Iterator[str]:
    # A link may carry the query, whatever its record is.
    return (value for value in record.values() if isinstance(value, str) and not is_url(value))


def read(
    view: VisiblePage,
    wrapper: Wrapper | None,
    key: Sequence[str] = (),
    before: int = 0,
    non_results: Collection[str] = (),
) -> PageRecords:
    """Return the page's shown records, which follow `before` others of their list.

    `non_results` are the texts of rows that another page has shown to be no results. An error page
    has no records, whatever the wrapper finds.
    """
    page = PageRecords(view)
    if not wrapper or view.page.status >= 400:
        return page
    found = wrapper.read(view.page)
    page.problems = found.problems
    page.dropped = found.dropped
    page.passed_over += found.dropped
    others = non_records(found.nodes, view.page.url)
    page.is_last = bool(others) and ends_in_weaker_matches(found.nodes)
    page.non_results = {_text(found.nodes[at]) for at in others}
    if non_results and all(_text(span) in non_results for span in found.nodes):
        # With no result above them, nothing on this page shows that they are only suggestions.
        others = set(range(len(found.nodes)))
    rows = zip(found.records, found.nodes, found.field_nodes, strict=True)
    for at, (record, span, nodes) in enumerate(rows):
        # A filter hides a list's rows one by one. A folded group hides them whole.
        if at in others or (view.hidden_by_css or frozenset()).issuperset(span):
            page.passed_over.append(span)
        else:
            page.records.append(record)
            page.spans.append(span)
            page.field_nodes.append(nodes)
    page.ids = ids_of_rows(page.records, page.spans, key, view.page.url, before)
    return page


def _text(span: Sequence[Node]) -> str:
    return "".join(node.text for node in span)


def without_types(wrapper: Wrapper) -> Wrapper:
    """Return the wrapper without its types, so that it gives what the page says."""
    fields = _untyped(wrapper.fields)
    return wrapper if fields == wrapper.fields else wrapper.model_copy(update={"fields": fields})


def _untyped(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    return tuple(
        field.model_copy(update={"type": "text", "fields": field.fields and _untyped(field.fields)})
        for field in fields
    )
