"""Extracts the records of one HTML result page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from deepwell.language.matching import match_key
from deepwell.pages.tree import Node
from deepwell.pages.urls import is_url
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.identity.record_id import Fingerprint, fingerprints_of
from deepwell.sites.routes.reading.non_records import ends_in_weaker_matches, non_records
from deepwell.wrappers import Wrapper
from deepwell.wrappers.patterns import Field


@dataclass
class PageRecords:
    """A page's records, with the nodes and the fingerprint of each."""

    view: VisiblePage
    records: list[Record] = field(default_factory=list)
    spans: list[list[Node]] = field(default_factory=list)
    field_nodes: list[dict[str, list[Node]]] = field(default_factory=list)
    fingerprints: list[Fingerprint] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    passed_over: list[Sequence[Node]] = field(default_factory=list)
    """The rows that the wrapper took, but that are hidden or are no results."""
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


def read(view: VisiblePage, wrapper: Wrapper | None, key: Sequence[str] = ()) -> PageRecords:
    """Return the page's shown records. An error page has none, whatever the wrapper finds."""
    page = PageRecords(view)
    if not wrapper or view.page.status >= 400:
        return page
    found = wrapper.read(view.page)
    page.problems = found.problems
    others = non_records(found.nodes, view.page.url)
    page.is_last = bool(others) and ends_in_weaker_matches(found.nodes)
    rows = zip(found.records, found.nodes, found.field_nodes, strict=True)
    for at, (record, span, nodes) in enumerate(rows):
        # A filter hides a list's rows one by one. A folded group hides them whole.
        if at in others or (view.hidden_by_css or frozenset()).issuperset(span):
            page.passed_over.append(span)
        else:
            page.records.append(record)
            page.spans.append(span)
            page.field_nodes.append(nodes)
    page.fingerprints = fingerprints_of(page.records, page.spans, key, view.page.url)
    return page


def as_text(wrapper: Wrapper) -> Wrapper:
    """Return the wrapper without its types, so that it gives what the page says."""
    fields = _untyped(wrapper.fields)
    return wrapper if fields == wrapper.fields else wrapper.model_copy(update={"fields": fields})


def _untyped(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    return tuple(
        field.model_copy(update={"type": "text", "fields": field.fields and _untyped(field.fields)})
        for field in fields
    )
