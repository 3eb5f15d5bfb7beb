"""Finds the tables inside a record that have column headings."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from deepwell.language.columns import VALUE_HEADING
from deepwell.language.value_types import has_digit, shape_of
from deepwell.pages.tables import CELL_TAGS, FULL_ROWS, heading_row, is_marked_heading
from deepwell.pages.tree import Element, XPath
from deepwell.shares import HALF
from deepwell.wrappers.comparison.caption_candidates import COLONS, CaptionCandidate, Mark, Slot
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.index.page_index import LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.xpath import is_quotable, quoted_text

_FIRST_FULL_ROW = XPath(f"(./{FULL_ROWS})[1]")
_FEWEST_PLAIN_HEADINGS = 3
_LONGEST_HEADING = 2 * LONGEST_CAPTION
_FEWEST_SHAPES = 4
_SHAPE_COMPARED = 3

Headings = tuple[str, ...]


@dataclass(eq=False)
class InnerTable:
    """A table with a row of column headings."""

    node: IndexedNode
    heading: IndexedNode

    @cached_property
    def headings(self) -> Headings:
        """The text of each heading as a rule quotes it."""
        return _texts(self.heading)

    @cached_property
    def rows(self) -> list[IndexedNode]:
        """The rows below the headings that have a cell for each of them."""
        width = max(at for at, text in enumerate(self.headings) if text) + 1
        return [
            row
            for row in rows_of(self.node)
            if row.order > self.heading.order
            and len(cells_of(row)) >= width
            and any(cell.tag == "td" for cell in row.children)
            and row.text_length
            and _texts(row) != self.headings
        ]


def rows_of(table: IndexedNode) -> list[IndexedNode]:
    return [row for part in table.children for row in part.children if row.tag == "tr"]


def cells_of(row: IndexedNode) -> list[IndexedNode]:
    return [cell for cell in row.children if cell.tag in CELL_TAGS]


def _texts(row: IndexedNode) -> Headings:
    return tuple(quoted_text(cell.element) for cell in cells_of(row))


def _top_row(table: IndexedNode) -> IndexedNode | None:
    found = _FIRST_FULL_ROW(table.element)
    row = found[0] if isinstance(found, list) and found else None
    return table.page_index.node_of[row] if isinstance(row, Element) else None


def plain_headings(table: IndexedNode) -> Headings | None:
    """Return the texts of a table's top row if they could be headings, whatever their markup."""
    row = _top_row(table)
    if row is None or any(cell.text_length > LONGEST_CAPTION for cell in row.children):
        return None
    words = [text for text in _texts(row) if any(map(str.isalpha, text))]
    is_plain = not any(has_digit(text) or text.endswith(COLONS) for text in words)
    has_no_link = row.element.select_one("a[href], input") is None
    return (
        _texts(row) if len(words) >= _FEWEST_PLAIN_HEADINGS and is_plain and has_no_link else None
    )


def inner_table(table: IndexedNode, recurring: Collection[Headings]) -> InnerTable | None:
    """Return a table if it has column headings. `recurring` are top rows that pages share."""
    if (marked := heading_row(table.element)) is not None:
        row: IndexedNode | None = table.page_index.node_of[marked]
    else:
        row = _top_row(table) if recurring and plain_headings(table) in recurring else None
    if row is None or not _can_head_columns(row):
        return None
    found = InnerTable(table, row)
    is_marked = is_marked_heading(row.element)
    if not is_marked and (not found.rows or any(map(_has_row_caption, [row, *found.rows[:1]]))):
        return None
    return None if _lists_properties(found) else found


def _can_head_columns(row: IndexedNode) -> bool:
    """Return whether a row has several cells, with texts that are short enough for a rule."""
    if len(cells_of(row)) < 2 or not any(_texts(row)):
        return False
    return all(
        cell.text_length <= _LONGEST_HEADING and is_quotable(cell.element) for cell in row.children
    )


def _has_row_caption(row: IndexedNode) -> bool:
    """Return whether a row is a caption and a value, as opposed to headings or values alone."""
    cells = cells_of(row)
    if len(cells) < 2 or cells[1].text.endswith(COLONS):
        return False
    return cells[0].tag == "th" or cells[0].text.endswith(COLONS)


def _lists_properties(table: InnerTable) -> bool:
    """Return whether a table is like "Field | Value", with a caption in each row."""
    rows = [cells_of(row) for row in table.rows]
    if len(table.headings) != 2 or not rows or any(len(cells) != 2 for cells in rows):
        return False
    if VALUE_HEADING.fullmatch(table.headings[1]) or all(map(_has_row_caption, table.rows)):
        return not any(has_digit(cells[0].text) for cells in rows)
    # The values of one column have like shapes, and those of a record's properties do not.
    shapes = {shape_of(cells[1].text).replace("a ", "")[:_SHAPE_COMPARED] for cells in rows}
    are_words = not any(
        has_digit(cells[0].text) or cells[0].element.select_one("a") for cells in rows
    )
    return are_words and len(shapes) >= max(_FEWEST_SHAPES, HALF * len(rows))


def stacked_values(table: IndexedNode) -> list[CaptionedValue]:
    """Return the values of a table in which rows of captions and rows of values take turns."""
    rows = [row for row in rows_of(table) if row.text_length]
    strips = list(zip(rows[::2], rows[1::2], strict=False))
    if len(strips) < 2 or len(rows) % 2 or not all(_is_strip(*strip) for strip in strips):
        return []
    is_wide = any(len(cells_of(captions)) > 1 for captions, _ in strips)
    if not is_wide or len({_texts(captions) for captions, _ in strips}) < len(strips):
        return []
    return [value for strip in strips for value in _strip_values(*strip)]


def _is_strip(captions: IndexedNode, values: IndexedNode) -> bool:
    is_next = captions.parent is values.parent and len(captions.children) == len(values.children)
    return is_next and _is_caption_row(captions) and not _is_caption_row(values)


def _is_caption_row(row: IndexedNode) -> bool:
    return all(
        cell.tag == "th"
        or cell.text.endswith(COLONS)
        or any(
            one.tag in ("b", "strong", "label") and one.text_length == cell.text_length
            for one in cell.subtree()
        )
        for cell in cells_of(row)
        if cell.text_length
    )


def _strip_values(captions: IndexedNode, values: IndexedNode) -> Iterator[CaptionedValue]:
    for number, (above, cell) in enumerate(zip(captions.children, values.children, strict=True), 1):
        if (text := above.text.rstrip(" :：")) and is_quotable(above.element):
            slot = Slot("stacked")
            caption = CaptionCandidate(above.element, above, text, Mark.CLEAR, slot, cell.text)
            where = StoredFilter(
                up=f"*[{number}]/tr",
                shift=captions.child_index - values.child_index,
                down=f"tr/*[{number}]",
                text=quoted_text(above.element),
            )
            source = Selector(tag=cell.step, where=where, line_breaks=True)
            yield CaptionedValue(caption, [cell.element], cell, (source,))
