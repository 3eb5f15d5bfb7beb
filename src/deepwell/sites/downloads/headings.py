"""Finds the column that a link stands in, and the heading that it stands under."""

from deepwell.pages.text import text_of
from deepwell.pages.tree import Element

_HEADINGS = "h2, h3, h4, h5, h6, dt, b, strong, legend, summary"
_SECTION_HEADINGS = "h2, h3, h4, h5, h6, legend, summary"
_LEVELS_BELOW_A_HEADING = 3


def column_of(element: Element) -> int | None:
    """Return the place of an element's table cell in its row, or None if it is in no cell."""
    cell = element.closest("td")
    cells = _cells(cell.parent) if cell and isinstance(cell.parent, Element) else []
    return cells.index(cell) if cell in cells else None


def heading_of(element: Element) -> str:
    """Return the heading of an element's list, table row, column or section, or else ""."""
    holder = element.closest("ul, ol, dd, tr")
    if not holder:
        return _section_heading(element)
    if holder.tag != "tr":
        before = next((node for node in holder.previous_siblings if node.text.strip()), None)
        return before.text if isinstance(before, Element) and before.matches(_HEADINGS) else ""
    if own := holder.select_one("th"):
        return text_of(own)
    table, column = holder.closest("table"), column_of(element)
    first_row = table.select_one("tr") if table else None
    if not first_row or column is None:
        return ""
    headings = _cells(first_row)[column : column + 1]
    return "".join(text_of(cell) for cell in headings if cell.tag == "th")


def _section_heading(element: Element) -> str:
    """Return the heading above a link or its block, if only others like it stand between them."""
    for node in [element, *element.ancestors][:_LEVELS_BELOW_A_HEADING]:
        for before in node.previous_siblings:
            if not isinstance(before, Element) or before.tag == "br":
                continue
            if before.matches(_SECTION_HEADINGS):
                return text_of(before)
            has_link = before.tag == "a" or before.select_one("a") is not None
            if not (has_link and isinstance(node, Element) and before.tag == node.tag):
                return ""
    return ""


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.children if isinstance(cell, Element) and cell.tag in ("td", "th")]
