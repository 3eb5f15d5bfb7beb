"""Finds a table's heading rows, and the records that take one row under each of them."""

from itertools import takewhile

from deepwell.language.value_types import value_type
from deepwell.pages.tables import is_marked_heading, is_styled_as
from deepwell.wrappers.index.page_index import IndexedNode

Rows = list[IndexedNode]

_MOST_HEADING_ROWS = 3
_MOST_COMPARED = 30


def rows_of(table: IndexedNode) -> Rows:
    """Return a table's own rows, without those of its footer."""
    parts = (part for part in table.children if part.tag in ("thead", "tbody"))
    return [row for part in parts for row in part.children if row.tag == "tr"]


class TableRows:
    """A table's rows, around the one that names its columns."""

    def __init__(self, table: IndexedNode, heading: IndexedNode) -> None:
        rows = rows_of(table)
        self._heading = heading
        self._above = [row for row in rows if row.order < heading.order]
        self._below = [row for row in rows if row.order > heading.order]
        lower = list(takewhile(lambda row: is_marked_heading(row.element), self._below))
        # Some tables have nothing but <th>.
        self.headings = [heading, *(lower if len(lower) <= _MOST_HEADING_ROWS else ())]
        """That row, and those below it that are surely headings too."""
        self.body = self._below[len(self.headings) - 1 :]

    def multi_row_records(self) -> tuple[Rows, list[Rows]] | None:
        """Return the heading rows and the records, if each record has a row under each."""
        above = self._leading_headings(self._above[::-1])[::-1]
        lower = self._leading_headings(self._below)
        headings = [*above, self._heading, *lower]
        # The topmost may be the table's title.
        for first in range(len(headings) - 1):
            if spans := _spans_under(headings[first:], self._below[len(lower) :]):
                return headings[first:], spans
        return None

    def _leading_headings(self, rows: Rows) -> Rows:
        def is_heading(row: IndexedNode) -> bool:
            return is_marked_heading(row.element) or is_styled_as(
                row.element, self._heading.element
            )

        return list(takewhile(is_heading, rows[:_MOST_HEADING_ROWS]))


def _spans_under(headings: Rows, body: Rows) -> list[Rows]:
    """Return records of one row for each heading row, or none if the body is not laid out so."""
    widths = [len(row.children) for row in headings]
    spans, at = [], 0
    while at < len(body):
        span = body[at : at + len(widths)]
        if [len(row.children) for row in span] == widths:
            spans.append(span)
            at += len(span)
        else:
            at += 1
    taken = {row for span in spans for row in span}
    # What is left may be spacers, group headings or a footer, but not rows of data.
    strays = sum(_filled_cells(row) > 1 for row in body if row not in taken)
    return spans if strays < len(spans) and _rows_differ(spans[:_MOST_COMPARED]) else []


def _filled_cells(row: IndexedNode) -> int:
    return sum(bool(cell.text_length) for cell in row.children)


def _rows_differ(spans: list[Rows]) -> bool:
    """Return whether records' first and second rows hold different things.

    Headings may also be stacked over records of one row. Classes are no evidence, since stripes
    alternate too.
    """
    has_own_groups = len({span[0].parent for span in spans}) == len(spans) > 1
    if has_own_groups or len(spans[0][0].children) != len(spans[0][1].children):
        return True

    def kinds(row: int, column: int) -> set[tuple[bool, str]]:
        cells = (span[row].children[column] for span in spans)
        return {(bool(one.element.select_one("a[href]")), value_type(one.text)) for one in cells}

    columns = range(len(spans[0][0].children))
    differing = sum(kinds(0, column).isdisjoint(kinds(1, column)) for column in columns)
    return differing >= (1 if len(spans) > 2 else 2)
