"""Finds the columns of a table that has headings, and the parts of their cells."""

from deepwell.language.columns import (
    DOCUMENT_LABEL,
)
from deepwell.pages.text import BLOCK_TAGS
from deepwell.wrappers.guessing.alignment import (
    align,
    is_shown,
)
from deepwell.wrappers.guessing.cells import has_editor
from deepwell.wrappers.guessing.columns import (
    Column,
    control_of,
    distinct_values,
    is_action,
    text_columns,
)
from deepwell.wrappers.guessing.regions import DataRegion, cells_of
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import same_class
from deepwell.wrappers.learning.occurrences import Occurrence


def table_columns(region: DataRegion, row: int) -> list[Column]:
    """Return the columns that one of the heading rows names."""
    heads = cells_of(region.headings[row])
    rows = {span[0]: cells_of(span[row]) for span in region.sample}
    rows = {start: own for start, own in rows.items() if len(own) == len(heads)} or rows
    columns = []
    for at, head in enumerate(heads):
        cells = {
            start: [Occurrence(own[at], line_breaks=True)]
            for start, own in rows.items()
            if at < len(own)
        }
        column = Column(cells, head.shown_text if head.text_length else "", row=row)
        if not cells or is_action(column):
            continue
        found = column.occurrences
        has_icons = len({one.text for one in found}) > 1 and not control_of(found[0].node)
        if head.text_length or any(one.node.text_length for one in found):
            columns.append(column)
        elif has_icons and not found[0].node.element.select_one("input[type=checkbox]"):
            column.heading = head.shown_text
            columns.append(column)
    return columns


def split_column(column: Column, link: Column | None) -> list[Column]:
    """Return a table's column, or its parts if each cell is laid out as a record of its own."""
    starts = {cell[0].node: start for start, cell in column.cells.items()}
    if any(map(has_editor, starts)):
        return [column]
    if not all(map(_is_laid_out, starts)):
        return [column, *(_marked_lines(column) or _link_text(column, link))]
    region = DataRegion([[cell] for cell in starts])
    parts = [one for one in text_columns(region, align(region)) if not one.nested]
    parts = [one for one in parts if distinct_values(one) > 1 or one.opening]
    if sum(len(one.cells) == len(region.sample) for one in parts) < 2:
        return [column]
    cells = ({starts[cell]: found for cell, found in one.cells.items()} for one in parts)
    return [
        Column(found, repeated=one.repeated, within=column.heading)
        for one, found in zip(parts, cells, strict=True)
    ]


def _is_laid_out(cell: IndexedNode) -> bool:
    """Return whether a cell is made of unlike blocks, and not of lines or items of one kind."""
    parts = [one for one in cell.children if is_shown(one)]
    if len(parts) == 1 and not cell.has_own_text:
        return _is_laid_out(parts[0])
    kinds = {(one.tag, one.stable_classes) for one in parts if one.tag in BLOCK_TAGS - {"form"}}
    return len(kinds) > 1 and not cell.has_own_text


def _marked_lines(column: Column) -> list[Column]:
    """Return columns for the first line and the rest, if markup sets them apart in each cell.

    The whole cell stays a column too, since other pages may have cells with no such markup.
    """
    firsts = {}
    for start, (cell, *_) in column.cells.items():
        first, *others = [one for one in cell.node.children if is_shown(one)] or [cell.node]
        line, _, rest = cell.text.partition("\n")
        is_unlike = not any(same_class(first, one) for one in others)
        if rest and first.shown_text == line and is_unlike:
            firsts[start] = first
    if len(firsts) < max(len(column.cells), 2):
        return []
    parts = (
        Column({s: [Occurrence(one, read)] for s, one in firsts.items()}, within=column.heading)
        for read in ("text", "after")
    )
    return [one for one in parts if distinct_values(one) > 1 and not is_action(one)]


def _link_text(column: Column, link: Column | None) -> list[Column]:
    """Return the column of the records' link text, if these cells have a remark beside it."""
    links = {start: found[0].node for start, found in link.cells.items()} if link else {}
    inside = {
        start: [Occurrence(links[start])]
        for start, (cell, *_) in column.cells.items()
        if start in links and cell.node.contains(links[start])
        if cell.text.startswith(text := links[start].shown_text) and text not in ("", cell.text)
        if text in cell.text.split("\n") or not cell.node.has_own_text
    }
    part = Column(inside, within=column.heading)
    is_usual = 2 * len(inside) > len(column.cells) and distinct_values(part) > 1
    has_one_link = all(len(cell.node.element.select("a")) < 3 for cell in column.occurrences)
    return [part] * (is_usual and has_one_link and not DOCUMENT_LABEL.search(column.heading))
