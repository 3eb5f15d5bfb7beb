"""Recognises the row that names a table's columns."""

from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.xpath import HEADING_ROWS_TRIED

CELL_TAGS = ("td", "th")
_LONGEST_HEADING = 40
_ROWS_COMPARED = 30


def rows_of(table: Spot) -> list[Spot]:
    return [row for part in table.children for row in part.children if row.tag == "tr"]


def is_wide(cell: Spot) -> bool:
    return (cell.element.attr("colspan") or "").strip().lstrip("0") not in ("", "1")


def _is_full(row: Spot) -> bool:
    return len(row.children) > 1 and not any(map(is_wide, row.children[:-1]))


def heading_row(table: Spot) -> Spot | None:
    """The table's first row with a cell for each column, if it names those columns."""
    rows = rows_of(table) if table.tag == "table" else []
    first = next((row for row in rows if row.nth <= HEADING_ROWS_TRIED and _is_full(row)), None)
    if first is None or not first.length:
        return None
    cells, rest = first.children, rows[rows.index(first) + 1 :][:_ROWS_COMPARED]
    spare = 3 * is_wide(cells[-1])
    body = [row for row in rest if 0 <= len(row.children) - len(cells) <= spare]
    if not body and any(map(_is_full, rest)):
        return None  # Cells from the row above reach down into it.
    in_head = first.parent is not None and first.parent.tag == "thead"
    if in_head or all(cell.tag == "th" or not cell.length for cell in cells):
        return first
    return first if body and _stands_apart(first, body) else None


def _has_digit(cell: Spot) -> bool:
    return any(sign.isdigit() for sign in cell.text)


def _has(cell: Spot, *tags: str) -> bool:
    return any(spot.tag in tags for spot in cell.subtree())


def _stands_apart(first: Spot, body: list[Spot]) -> bool:
    """Whether a row of plain cells is a heading, by its look and by what its columns hold."""
    cells = [cell for cell in first.children if cell.length]
    if len(cells) < 2 or any(c.length > _LONGEST_HEADING or _has_digit(c) for c in cells):
        return False

    def is_bold(row: Spot) -> bool:
        return all(_has(cell, "b", "strong") for cell in row.children if cell.length)

    def look(row: Spot) -> tuple[object, ...]:
        return row.kind, row.children[-1].kind, row.element.attr("bgcolor")

    columns = [(cell, [row.children[cell.rank] for row in body]) for cell in cells]
    contrasts = sum(
        all(map(_has_digit, below)) or (not _has(cell, "a") and all(_has(c, "a") for c in below))
        for cell, below in columns
    )
    marked = any(look(first)) and all(look(first) != look(row) for row in body)
    bold = is_bold(first) and not any(map(is_bold, body))
    return bold or (marked and contrasts > 0) or (contrasts > 1 and len(body) > 2)


def heading_row_of(row: Spot) -> Spot | None:
    """The heading row of the table in which a row stands."""
    table = row.parent.parent if row.tag == "tr" and row.parent else None
    return heading_row(table) if table else None
