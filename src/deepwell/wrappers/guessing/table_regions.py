"""Finds the rows of a table or an ARIA grid that has headings."""

from deepwell.pages.tables import is_marked_heading
from deepwell.shares import HALF
from deepwell.wrappers.guessing.regions import DataRegion, cells_of, is_bold_line, role_of
from deepwell.wrappers.guessing.table_rows import TableRows, rows_of
from deepwell.wrappers.index.page_index import IndexedNode

_GRID_ROLES = ("grid", "treegrid", "table")
_FARTHEST_HEADING = 400


def headed_region(node: IndexedNode) -> DataRegion | None:
    """Return the rows under an element's headings, or None if it is no such table or grid."""
    is_grid = node.tag != "table" and role_of(node) in _GRID_ROLES
    return _grid_rows(node) if is_grid else _table_rows(node)


def _table_rows(table: IndexedNode) -> DataRegion | None:
    is_headless = table.tag == "table" and not table.element.select_one("thead th")
    if is_headless and (region := _under_separate_heading(table)):
        return region
    if not (heading := table.table_heading):
        return None
    parts = TableRows(table, heading)
    if found := parts.multi_row_records():
        headings, spans = found
        return DataRegion(spans, tuple(headings))
    width = len(heading.children)
    rows = [row for row in parts.body if row.text_length and row.text != heading.text]
    groups = _group_rows(rows)
    rows = [row for row in rows if row not in groups]
    others = frozenset([*parts.headings, *groups])
    spans = _side_by_side(heading, rows) or [[row] for row in rows if _has_most_cells(row, width)]
    return DataRegion(spans, (heading,), others) if spans else None


def _has_most_cells(row: IndexedNode, width: int) -> bool:
    return len(row.children) == width or 2 * len(row.children) > width + 2


def _side_by_side(heading: IndexedNode, rows: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Return the cells of each record, if the headings repeat so that a row holds several."""
    names = [cell.text for cell in heading.children]
    if not names[0] or names[0] not in names[1:]:
        return []
    step = names.index(names[0], 1)
    width = max(at for at in range(step) if names[at]) + 1  # An empty column may divide them.
    if names[step:] != names[:-step] or width < 2:
        return []
    spans = (row.children[at : at + width] for row in rows for at in range(0, len(names), step))
    whole = (span for span in spans if len(span) == width)
    return [span for span in whole if any(cell.text_length for cell in span)]


def _group_rows(rows: list[IndexedNode]) -> set[IndexedNode]:
    """Return the rows that head groups: they have only a first cell, and that is in bold."""
    bold = {row for row in rows if is_bold_line(row.children[0])}
    bare = {row for row in bold if row.children[0].text_length == row.text_length}
    # One alone may be a record with empty cells, and so may all if the records start in bold too.
    are_records_plain = len(bold - bare) < HALF * (len(rows) - len(bare))
    return bare if len(bare) > 1 and are_records_plain else set()


def _under_separate_heading(table: IndexedNode) -> DataRegion | None:
    """Return a table's rows, if a table just before it has nothing but their headings."""
    earlier = table.page_index.nodes[max(0, table.order - _FARTHEST_HEADING) : table.order]
    above = next((one for one in reversed(earlier) if one.tag == "table"), None)
    heads = _filled_rows(above) if above and above.end == table.start else []
    if not heads or not all(is_marked_heading(row.element) for row in heads):
        return None
    # A heading row may end in an empty cell above the scroll bar.
    width = len(heads[-1].children)
    widths = (width, width - (not heads[-1].children[-1].text_length))
    spans = [[row] for row in _filled_rows(table) if len(row.children) in widths]
    return DataRegion(spans, (heads[-1],)) if spans and width > 1 else None


def _filled_rows(table: IndexedNode) -> list[IndexedNode]:
    return [row for row in rows_of(table) if row.text_length]


def _grid_rows(grid: IndexedNode) -> DataRegion | None:
    """Return the rows of an ARIA grid that is not made of table tags."""
    rows = [(s, cells_of(s)) for s in grid.subtree() if role_of(s) == "row" and s.text_length]
    heads = [row for row, cells in rows if "columnheader" in map(role_of, cells)]
    heading = max(heads, key=lambda row: len(cells_of(row)), default=None)
    if not heading or all(row.tag == "tr" for row, _ in rows):
        return None
    width = len(cells_of(heading))
    spans = [[row] for row, cells in rows if row not in heads and len(cells) == width > 1]
    return DataRegion(spans, (heading,)) if spans else None
