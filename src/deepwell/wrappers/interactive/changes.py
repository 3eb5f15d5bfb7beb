"""Compares the tables that two states of a lesson give, cell by cell."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.patterns import leaf_fields

_Span = tuple[IndexedNode, ...]
_Table = dict[_Span, dict[str, tuple[str, ...]]]


class CellChange(NamedTuple):
    """A cell whose values differ between two tables."""

    field: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    row: Literal["kept", "added", "removed"]
    span: _Span
    """The elements of its record."""

    @property
    def page(self) -> Page:
        return self.span[0].page_index.real_page

    @property
    def is_loss(self) -> bool:
        """Whether a value has gone or changed, as opposed to one being added."""
        return not set(self.before) <= set(self.after)

    def is_around(self, node: IndexedNode) -> bool:
        return any(near.overlaps(node) for near in self.span)


def values_of(record: Record, group: str, name: str) -> list[Any]:
    """Return a field's values in a record, through any nested records."""
    owners = [record]
    for level in filter(None, group.split(".")):
        owners = [inner for owner in owners for inner in owner[level]]
    found = [owner[name] for owner in owners]
    return [value for cell in found for value in (cell if isinstance(cell, list) else [cell])]


def _rows(state: State, index: PageIndex) -> _Table:
    fields = state.tree()
    found = read_page(state.levels[()].records, fields, index.page, state.exceptions)
    return {
        tuple(index.node_of[node] for node in nodes): {
            name: tuple(str(v) for v in values_of(record, group, field.name) if v is not None)
            for name, group, field in leaf_fields(fields)
        }
        for record, nodes in zip(found.records, found.nodes, strict=True)
    }


def _table(state: State, session: SessionPages) -> _Table:
    """Return the rows of all the pages."""

    def read() -> _Table:
        pages = (_rows(state, index) for index in session.indexes(state))
        return {span: row for rows in pages for span, row in rows.items()}

    return session.cached(state, (), (state.tree(), state.exceptions), read) if state.fields else {}


def _paired(before: _Table, after: _Table) -> Iterator[tuple[_Span | None, _Span | None]]:
    """Yield each row with the one that it became. A record may have grown, shrunk or split."""
    starts = {span[0] for span in before}
    same = {span[0]: span for span in after if span[0] in starts}
    free = [span for span in after if span[0] not in starts]
    for old, cells in before.items():
        if old[0] in same:
            yield old, same[old[0]]
            continue
        moved = [new for new in free if any(a.overlaps(b) for a in old for b in new)]
        shared = [len(cells.items() & after[new].items()) for new in moved]
        new = moved[shared.index(max(shared))] if moved else None
        if new:
            free.remove(new)
        yield old, new
    yield from ((None, new) for new in free)


def changes_between(old: State, new: State, session: SessionPages) -> list[CellChange]:
    """Return the cells of all the pages that differ between two states."""
    before, after, found = _table(old, session), _table(new, session), []
    for first, second in _paired(before, after):
        was, now = before.get(first or (), {}), after.get(second or (), {})
        row: Any = "kept" if first and second else "removed" if first else "added"
        pairs = ((name, was.get(name, ()), now.get(name, ())) for name in was | now)
        span = (*(first or ()), *(second or ()))
        found += [CellChange(name, a, b, row, span) for name, a, b in pairs if a != b]
    return found
