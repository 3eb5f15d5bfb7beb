"""Extracts the records of one HTML result page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.fingerprints import Fingerprint, fingerprint_of, parameters
from deepwell.sites.paging.pager_rows import pager_rows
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

    @property
    def nodes(self) -> list[Node]:
        return [node for span in self.spans for node in span]


def read(view: VisiblePage, wrapper: Wrapper | None, key: Sequence[str] = ()) -> PageRecords:
    """Return the page's shown records. An error page has none, whatever the wrapper finds."""
    extracted = PageRecords(view)
    if not wrapper or view.page.status >= 400:
        return extracted
    found = wrapper.read(view.page)
    extracted.problems = found.problems
    carried = set(parameters(view.page.url))
    pagers = pager_rows(found.nodes, view.page.url)
    rows = zip(found.records, found.nodes, found.field_nodes, strict=True)
    for record, span, nodes in (row for at, row in enumerate(rows) if at not in pagers):
        # A script that filters a list hides its rows one by one. A folded group hides them whole.
        if view.hidden_by_css is None or not view.hidden_by_css.issuperset(span):
            extracted.records.append(record)
            extracted.spans.append(span)
            extracted.field_nodes.append(nodes)
            extracted.fingerprints.append(fingerprint_of(record, span, key, carried))
    return extracted


def as_text(wrapper: Wrapper) -> Wrapper:
    """Return the wrapper without its types, so that it gives what the page says."""
    fields = _untyped(wrapper.fields)
    return wrapper if fields == wrapper.fields else wrapper.model_copy(update={"fields": fields})


def _untyped(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    return tuple(
        field.model_copy(update={"type": "text", "fields": field.fields and _untyped(field.fields)})
        for field in fields
    )
