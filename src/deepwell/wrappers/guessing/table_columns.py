"""Finds the columns of a table that has headings."""

from collections import defaultdict

from deepwell.language.columns import ACTION_WORDS, FILE_SIZE
from deepwell.language.matching import words_of
from deepwell.pages.links import document_target, first_link_in
from deepwell.shares import HALF
from deepwell.wrappers.filters import LONGEST_QUOTE
from deepwell.wrappers.guessing.cell_columns import split_cells
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.controls import (
    controls_beside_values,
    controls_of,
    has_only_controls,
    in_sight,
    says_nothing,
)
from deepwell.wrappers.guessing.regions import DataRegion, headed_cells
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence


def table_columns(region: DataRegion, row: int) -> list[Column]:
    """Return the columns that one of the heading rows names."""
    columns = []
    for head, own in headed_cells(region, row):
        cells = {start: [Occurrence(cell, line_breaks=True)] for start, cell in own.items()}
        omitted = controls_beside_values([cell.node for (cell,) in cells.values()])
        column = Column(cells, head.shown_text, row=row, omitted=omitted)
        if (label := _link_label(column)) is not None:
            links = {start: [Occurrence(cell[0].node, "link")] for start, cell in cells.items()}
            columns.append(Column(links, column.heading, row=row, label=label))
        elif not has_only_controls(column) and _has_values(column, head):
            columns += split_cells(column)
    return columns


def _link_label(column: Column) -> str | None:
    """Return the text that most of a column's links have, if only their addresses say more.

    Such are "Agenda" under Agenda, and "View" or an icon that leads to a document.
    """
    linked = [cell.node for cell in column.occurrences if first_link_in(cell.node.element)]
    by_label = defaultdict(list)
    for cell in linked:
        by_label[FILE_SIZE.sub("", cell.shown_text[:LONGEST_QUOTE])].append(cell)
    label, cells = max(by_label.items(), key=lambda one: len(one[1]), default=("", []))
    if len(cells) <= HALF * len(linked) or len(controls_of(cells[0])) != 1:
        return None
    if not column.heading or ACTION_WORDS.fullmatch(column.heading):
        return None
    is_document = any(document_target(one.element) for cell in cells for one in cell.subtree())
    # Icons that differ say something, such as the state of each document.
    is_plain = says_nothing(label) if in_sight(cells[0]) else len(by_label) == 1
    repeats_heading = words_of(label) == words_of(column.heading)
    return label if repeats_heading or (is_document and is_plain) else None


def _has_values(column: Column, head: IndexedNode) -> bool:
    """Return whether a column has a heading, text or labelled icons, and not just tick boxes."""
    cells = [cell.node for cell in column.occurrences]
    if in_sight(head) or any(map(in_sight, cells)):
        return True
    if cells[0].element.select_one("input[type=checkbox]") or controls_of(cells[0]):
        return False
    return any(column.texts.values())
