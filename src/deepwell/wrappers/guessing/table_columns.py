"""Finds the columns of a table that has headings, and the parts of their cells."""

from deepwell.language.columns import ACTION_WORDS, FILE_SIZE
from deepwell.language.matching import words_of
from deepwell.pages.links import document_target, first_link_in
from deepwell.pages.text import BLOCK_TAGS
from deepwell.wrappers.guessing.alignment import align
from deepwell.wrappers.guessing.columns import Column, distinct_values
from deepwell.wrappers.guessing.controls import (
    controls_beside_values,
    controls_of,
    has_only_controls,
    in_sight,
    says_nothing,
)
from deepwell.wrappers.guessing.regions import DataRegion, headed_cells
from deepwell.wrappers.guessing.text_columns import text_columns
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence


def table_columns(region: DataRegion, row: int) -> list[Column]:
    """Return the columns that one of the heading rows names."""
    columns = []
    for head, own in headed_cells(region, row):
        cells = {start: [Occurrence(cell, line_breaks=True)] for start, cell in own.items()}
        omitted = controls_beside_values([cell.node for (cell,) in cells.values()])
        column = Column(cells, head.shown_text, row=row, omitted=omitted)
        if _has_addresses(column):
            links = {start: [Occurrence(cell[0].node, "link")] for start, cell in cells.items()}
            columns.append(Column(links, column.heading, row=row))
        elif not has_only_controls(column) and _has_values(column, head):
            columns += _split(column)
    return columns


def _has_addresses(column: Column) -> bool:
    """Return whether a column's links say no more than its heading, so that only the address does.

    Such are "Agenda" under Agenda, and "View" or an icon that leads to a document.
    """
    linked = [cell.node for cell in column.occurrences if first_link_in(cell.node.element)]
    if not column.heading or not linked or any(len(controls_of(cell)) != 1 for cell in linked):
        return False
    is_document = any(document_target(one.element) for cell in linked for one in cell.subtree())
    heading = words_of(column.heading)
    if all(words_of(cell.shown_text) == heading for cell in linked):
        return is_document or not ACTION_WORDS.fullmatch(column.heading)
    labels = [text for cell in linked if (text := in_sight(cell))]
    is_plain = all(
        says_nothing(text) or words_of(FILE_SIZE.sub("", text)) == heading for text in labels
    )
    # Icons that differ say something, such as the state of each document.
    icons_differ = not labels and len({cell.shown_text for cell in linked}) > 1
    return is_document and is_plain and not icons_differ


def _has_values(column: Column, head: IndexedNode) -> bool:
    """Return whether a column has a heading, text or icons that vary, and not just tick boxes."""
    cells = [cell.node for cell in column.occurrences]
    if in_sight(head) or any(map(in_sight, cells)):
        return True
    if cells[0].element.select_one("input[type=checkbox]") or controls_of(cells[0]):
        return False
    return bool(head.text_length) or distinct_values(column) > 1


def _split(column: Column) -> list[Column]:
    """Return a table's column, or its parts if each cell is laid out as a record of its own."""
    starts = {cell[0].node: start for start, cell in column.cells.items()}
    if column.omitted or not all(map(_is_laid_out, starts)):
        return [column]
    region = DataRegion([[cell] for cell in starts])
    parts = [one for one in text_columns(region, align(region)) if not one.nested]
    if sum(len(one.cells) == len(region.sample) for one in parts) < 2:
        return [column]
    main = next((one for one in parts if len(one.cells) == len(starts) and not one.opening), None)
    return [
        Column(
            {starts[cell]: found for cell, found in part.cells.items()},
            column.heading if part is main else "",
            repeated=part.repeated,
            within=column.heading,
        )
        for part in parts
    ]


def _is_laid_out(cell: IndexedNode) -> bool:
    """Return whether a cell is made of unlike blocks, and not of lines or items of one kind."""
    shown_text = cell.page_index.page.shown_text
    parts = [
        one for one in cell.children if one.text_length and not shown_text.is_unseen(one.element)
    ]
    if len(parts) == 1 and not cell.has_own_text:
        return _is_laid_out(parts[0])
    kinds = {(one.tag, one.stable_classes) for one in parts if one.tag in BLOCK_TAGS}
    return len(kinds) > 1 and not cell.has_own_text
