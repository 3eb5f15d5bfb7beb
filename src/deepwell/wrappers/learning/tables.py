"""Recognises the row that names a table's columns."""

from deepwell.wrappers.learning.sheet import Spot

CELL_TAGS = ("td", "th")
_LONGEST_HEADING = 40
_ROWS_COMPARED = 30


def rows_of(table: Spot) -> list[Spot]:
    return [row for part in table.children for row in part.children if row.tag == "tr"]


def heading_row(table: Spot) -> Spot | None:
    """The table's first row, if it names the columns below it, one cell for each."""
    first, *rest = rows_of(table) or [table]
    cells = first.children
    if table.tag != "table" or first is table or len(cells) < 2 or not first.length:
        return None
    if any((cell.element.attr("colspan") or "1") != "1" for cell in cells):
        return None
    in_head = first.parent is not None and first.parent.tag == "thead"
    if in_head or all(cell.tag == "th" or not cell.length for cell in cells):
        return first
    body = [row for row in rest[:_ROWS_COMPARED] if len(row.children) == len(cells)]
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
