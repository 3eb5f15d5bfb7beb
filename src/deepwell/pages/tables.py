"""Data tables: which row names the columns, and cells that span rows."""

from collections import Counter
from copy import deepcopy
from itertools import dropwhile
from typing import cast

from deepwell import limits
from deepwell.language.markup import stable_classes
from deepwell.language.value_types import has_digit, value_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Document, Element, XPath

CELL_TAGS = ("td", "th")
_IS_FULL = "*[2] and not(*[@colspan > 1]/following-sibling::*)"
FULL_ROWS = f"*/tr[position() <= 3][{_IS_FULL}]"
"""XPath from a table to its top rows that have a cell for each column. A title may precede them."""
_FIRST_FULL_ROW = XPath(f"(./{FULL_ROWS})[1]")
_HAS_ALL_CELLS = XPath(f"boolean({_IS_FULL})")
_ROWS = XPath("*/tr")
_ROWS_OF_TABLE = XPath("../../*/tr")
_LONGEST_HEADING = 40
_ROWS_COMPARED = 30

Gap = tuple[Element, int, Element]
"""A row, one of its columns, and the cell from a row above that covers it."""


def heading_row(table: Element) -> Element | None:
    """Return the table's first row with a cell for each column, if it names those columns."""
    first = next(iter(cast(list[Element], _FIRST_FULL_ROW(table))), None)
    if first is None:
        return None
    rows, cells = cast(list[Element], _ROWS(table)), cells_in(first)
    below = rows[rows.index(first) + 1 :][:_ROWS_COMPARED]
    rest = [row for row in below if row.text != first.text]  # Long tables repeat their headings.
    spare = 3 * is_wide(cells[-1]) if cells else 0
    body = [row for row in rest if 0 <= len(cells_in(row)) - len(cells) <= spare]
    if not body and any(map(_HAS_ALL_CELLS, rest)):
        return None  # Cells from the row above reach down into it.
    texts = {at: text for at, cell in enumerate(cells) if (text := value_key(text_of(cell)))}
    if texts and (_is_in_head(first) or all(cells[at].tag == "th" for at in texts)):
        return first
    if not body or any(len(text) > _LONGEST_HEADING or has_digit(text) for text in texts.values()):
        return None
    # A second heading row would hide the contrast.
    data = list(dropwhile(lambda row: is_styled_as(row, first), body)) or body
    contrasts = len(texts) > 1 and any(
        _contrasts(first, some, list(texts)) for some in (body, data)
    )
    return first if contrasts or _only_body_has_data(first, body) else None


def is_marked_heading(row: Element) -> bool:
    """Return whether a row has text, and is in a `<thead>` or made of `<th>`."""
    cells = cells_in(row)
    filled = {cell.tag for cell in cells if text_of(cell)}
    is_th = filled == {"th"} and 2 * sum(cell.tag == "th" for cell in cells) > len(cells)
    return is_th or (bool(filled) and _is_in_head(row))


def is_styled_as(row: Element, heading: Element) -> bool:
    """Return whether a row looks like a heading row of `<td>`, and may be a further one."""
    if heading.select_one("th") or not (text := text_of(row)) or has_digit(text):
        return False
    has_its_style = any(_style(row)) and _style(row) == _style(heading)
    return has_its_style or (_is_bold(row) and _is_bold(heading))


def column_heading(cell: Element) -> Element | None:
    """Return the cell of the heading row that is above a cell, if there is one."""
    row, table = cell.closest("tr"), cell.closest("table")
    top = heading_row(table) if table and cell.tag in CELL_TAGS else None
    if row is None or top is None or top == row:
        return None
    return dict(zip(cells_in(row), cells_in(top), strict=False)).get(cell)


def is_wide(cell: Element) -> bool:
    """Return whether a cell spans several columns."""
    return _span(cell, "colspan") > 1


def _is_in_head(row: Element) -> bool:
    return isinstance(row.parent, Element) and row.parent.tag == "thead"


def _is_bold(row: Element) -> bool:
    return all(cell.select_one("b, strong") for cell in cells_in(row) if text_of(cell))


def _style(row: Element) -> tuple[object, ...]:
    classes = ((one.attr("class") or "").split() for one in (row, cells_in(row)[-1]))
    return *map(stable_classes, classes), row.attr("bgcolor")


def _contrasts(first: Element, body: list[Element], columns: list[int]) -> bool:
    """Return whether a row of `<td>` differs from the rows below, in style or in content."""

    def is_unlike(head: Element, *below: Element) -> bool:
        only_below_linked = not head.select_one("a") and all(one.select_one("a") for one in below)
        return only_below_linked or all(has_digit(text_of(one)) for one in below)

    grid = [cells_in(row) for row in (first, *body)]
    unlike = sum(is_unlike(*(cells[at] for cells in grid)) for at in columns)
    if unlike > 1 and len(body) > 2:
        return True
    if unlike and any(_style(first)) and _style(first) not in map(_style, body):
        return True
    return _is_bold(first) and not any(map(_is_bold, body))


def _only_body_has_data(first: Element, body: list[Element]) -> bool:
    """Return whether each row with text has a link and a digit, and the first row has no link."""
    rows = [] if first.select_one("a[href]") else [row for row in body if row.text.strip()]
    return bool(rows) and all(row.select_one("a[href]") and has_digit(text_of(row)) for row in rows)


def repeat_spanning_cells(document: Document) -> None:
    """Copy a cell that spans rows into each of them, or the cells beside it would shift.

    Before: `<tr><td rowspan=2>A<td>1 <tr><td>2`. After: `<tr><td>A<td>1 <tr><td>A<td>2`.
    The tree then differs from a browser's, so this is kept to plain grids under a row of
    `<th>`. Tables that lay out a page are left alone.
    """
    # A selector with one tag is looked up in the parser's index. Any other walks the whole tree.
    cells = [cell for tag in CELL_TAGS for cell in document.select(f"{tag}[rowspan]")]
    for table in {cell.closest("table") for cell in cells}:
        rows = cast(list[Element], _ROWS(table)) if table else []
        if rows and is_th_top_row(rows[0]):
            fill_gaps(gaps_under(rows[0]))


def is_th_top_row(row: Element) -> bool:
    """Return whether a row is the first of its table, and has only `<th>`."""
    return row == _rows_of_table(row)[0] and all(cell.tag == "th" for cell in cells_in(row))


def _rows_of_table(row: Element) -> list[Element]:
    return cast(list[Element], _ROWS_OF_TABLE(row))


def fill_gaps(gaps: list[Gap]) -> list[tuple[Element, Element]]:
    """Copy each spanning cell into its gap, and return the cells with their copies."""
    copied = []
    for row, column, cell in gaps:
        copy = deepcopy(cell)
        for each in (cell, copy):
            each.attrs.pop("rowspan", None)
        if after := cells_in(row)[column:]:
            after[0].insert_before(copy)
        else:
            row.append(copy)
        copied.append((cell, copy))
    return copied


def split_wide_headings(document: Document) -> None:
    """Give each column its own heading cell, where a lone heading row has one over several.

    Before: `<th colspan=2>No. <th>Name`. After: `<th> <th>No. <th>Name`. The heading goes over the
    column with the most text, since the others mostly hold a checkbox or an icon.
    """
    wide = [cell for tag in CELL_TAGS for cell in document.select(f"{tag}[colspan] ~ {tag}")]
    for table in {cell.closest("table") for cell in wide}:
        if not table:
            continue
        top, *rows = cast(list[Element], _ROWS(table))[:_ROWS_COMPARED]
        headings = cells_in(top)
        spare = headings.pop() if _ends_in_a_filler(headings) else None
        width = sum(_span(cell, "colspan") for cell in headings)
        body = [cells for cells in map(cells_in, rows) if len(cells) == width > len(headings)]
        if not body or is_marked_heading(rows[0]) or not _looks_like_headings(headings, body):
            continue
        if spare:
            spare.extract()
        first = 0
        for heading in headings:
            columns = range(first, first := first + _span(heading, "colspan"))
            lengths = [sum(len(cells[at].text.strip()) for cells in body) for at in columns]
            # Stored wrappers may know a heading row of `<td>` by its having this attribute.
            if heading.attrs.pop("colspan", None) and heading.tag == "td":
                heading.attrs["colspan"] = "1"
            for at in range(len(lengths)):
                if at != (main := lengths.index(max(lengths))):
                    insert = heading.insert_before if at < main else heading.insert_after
                    insert(Element("th"))


def _ends_in_a_filler(cells: list[Element]) -> bool:
    """Return whether a row of `<th>` ends in an empty `<td>`, which heads no column."""
    if len(cells) < 2:
        return False
    return cells[0].tag == "th" and cells[-1].tag == "td" and not text_of(cells[-1])


def _looks_like_headings(cells: list[Element], body: list[list[Element]]) -> bool:
    """Return whether cells are all `<th>`, or are words in a class that no cell below has."""
    if all(cell.tag == "th" for cell in cells):
        return True
    classes = {cell.attr("class") for cell in cells}
    below = {cell.attr("class") for row in body for cell in row}
    are_words = not any(has_digit(text_of(cell)) for cell in cells)
    return None not in classes and classes.isdisjoint(below) and are_words


def cells_in(row: Element) -> list[Element]:
    return [cell for cell in row.children if isinstance(cell, Element) and cell.tag in CELL_TAGS]


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()
    return int(value) if value.isascii() and value.isdecimal() and len(value) < 6 else 1


def gaps_under(heading: Element) -> list[Gap]:
    """Return the gaps in the rows under a heading row, if filling them evens the rows."""
    headings = cells_in(heading)
    if len(headings) < 2 or any(_span(cell, "rowspan") > 1 for cell in headings):
        return []
    rows = _rows_of_table(heading)
    rows = rows[rows.index(heading) :]
    gaps = []
    covering: dict[int, tuple[Element, int]] = {}
    for number, row in enumerate(rows):
        own = cells_in(row)
        covering = {column: over for column, over in covering.items() if over[1] > number}
        free = [column for column in range(len(headings)) if column not in covering]
        if len(own) != len(free) or any(map(is_wide, own)):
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
