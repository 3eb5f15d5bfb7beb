"""Gives each row of a data table all its cells."""

from collections import Counter
from copy import deepcopy

from deepwell import limits
from deepwell.pages.tree import Document, Element


def repeat_spanning_cells(document: Document) -> None:
    """Copy a cell that spans rows into each of them, or the cells beside it would shift.

    Before: `<tr><td rowspan=2>A<td>1 <tr><td>2`. After: `<tr><td>A<td>1 <tr><td>A<td>2`.
    This is the one place where the tree differs from a browser's, so it is kept to plain grids
    under a row of headings. Tables that lay out a page are left alone.
    """
    for table in {cell.closest("table") for cell in document.select("tr > [rowspan]")}:
        rows = (
            [row for row in table.iter_elements("tr") if row.closest("table") == table]
            if table
            else []
        )
        for row, column, cell in _gaps(rows):
            copy = deepcopy(cell)
            for each in (cell, copy):
                each.attrs.pop("rowspan", None)
            if after := _cells(row)[column:]:
                after[0].insert_before(copy)
            else:
                row.append(copy)


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.children if isinstance(cell, Element) and cell.tag in ("td", "th")]


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()
    return int(value) if value.isascii() and value.isdecimal() and len(value) < 6 else 1


def _gaps(rows: list[Element]) -> list[tuple[Element, int, Element]]:
    """Each row and column that a cell above covers. Nothing, unless that makes the rows even."""
    headings = _cells(rows[0]) if rows else []
    if len(headings) < 2 or any(h.tag != "th" or _span(h, "rowspan") > 1 for h in headings):
        return []
    gaps = []
    covering: dict[int, tuple[Element, int]] = {}
    for number, row in enumerate(rows):
        own = _cells(row)
        covering = {column: over for column, over in covering.items() if over[1] > number}
        free = [column for column in range(len(headings)) if column not in covering]
        if len(own) != len(free) or any(_span(cell, "colspan") > 1 for cell in own):
            if covering:
                return []
            continue  # A group heading or a footer.
        gaps += [(row, column, cell) for column, (cell, _) in sorted(covering.items())]
        for column, cell in zip(free, own, strict=True):
            covering[column] = cell, number + _span(cell, "rowspan")
    # Copies must not multiply a page's size.
    copies = Counter(cell for _, _, cell in gaps)
    size = sum(len(cell.html) * count for cell, count in copies.items())
    return gaps if size <= limits.PAGE_BYTES // 8 else []
