"""Divides a table's cells by their markup, which shows what a cell lacks where its lines do not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from deepwell.language.matching import words_of
from deepwell.pages.text import BLOCK_TAGS
from deepwell.shares import HALF
from deepwell.wrappers.guessing.alignment import align, is_shown
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.text_columns import text_columns
from deepwell.wrappers.index.page_index import IndexedNode


def split_cells(column: Column) -> list[Column]:
    """Return a table's column, or its parts if its cells are laid out as records of their own.

    If the parts leave out some of the text, the whole cell stays a column before them.
    """
    starts = {cell.node: start for start, (cell,) in column.cells.items()}
    if sum(map(_has_unlike_lines, starts)) <= HALF * len(starts):
        return [column]
    region = DataRegion([[cell] for cell in starts])
    parts = [
        replace(part, cells={starts[cell]: found for cell, found in part.cells.items()})
        for part in _parts(region, column.omitted)
    ]
    usual = [part for part in parts if len(part.cells) > HALF * len(region.sample)]
    if len(usual) < 2:
        return [column]
    if _loses_words(column, parts, [starts[cell] for (cell,) in region.sample]):
        return [replace(column, stays_whole=True), *parts]
    main = next((part for part in usual if not part.opening), None)
    return [replace(part, heading=column.heading) if part is main else part for part in parts]


def _parts(region: DataRegion, controls: Sequence[IndexedNode]) -> list[Column]:
    """Return the cells' columns of text, but for those hidden, in a control or holding others."""
    columns = [
        one
        for one in text_columns(region, align(region))
        if not (one.nested or any(node.contains(one.occurrences[0].node) for node in controls))
        and not _is_hidden(one.occurrences[0].node)
    ]
    nodes = {cell.node for one in columns for cell in one.occurrences if cell.read == "text"}
    holders = {outer for node in nodes for outer in islice(node.ancestors_or_self(), 1, None)}
    return [
        one
        for one in columns
        if not any(cell.read == "text" and cell.node in holders for cell in one.occurrences)
    ]


def _is_hidden(node: IndexedNode) -> bool:
    """Return whether an element is out of sight, as a row's data for scripts is."""
    shown_text = node.page_index.page.shown_text
    return any(shown_text.is_unseen(up.element) for up in node.ancestors_or_self())


def _has_unlike_lines(node: IndexedNode) -> bool:
    """Return whether an element's lines are elements that differ in their tag or class."""
    if node.has_own_text and "br" in node.tag_counts:
        return False
    parts = list(filter(is_shown, node.children))
    if len(parts) == 1:
        return _has_unlike_lines(parts[0])
    has_lines = any(one.tag in BLOCK_TAGS for one in node.children)
    return has_lines and len({(one.tag, one.stable_classes) for one in parts}) > 1


def _loses_words(whole: Column, parts: Sequence[Column], starts: Sequence[IndexedNode]) -> bool:
    """Return whether cells have words in no part, other than captions that most cells have."""
    lost: Counter[str] = Counter()
    for start in starts:
        kept = " ".join(one.text for part in parts for one in part.cells.get(start, ()))
        lost.update(set(words_of(whole.texts[start])) - set(words_of(kept)))
    return any(count <= HALF * len(starts) for count in lost.values())
