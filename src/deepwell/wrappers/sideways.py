"""Sideways tables: their headings run down the first column, and each other column is a record.

Name | Ann | Bo          Name | Town
Town | Oslo | Rome  ->   Ann  | Oslo
                         Bo   | Rome
"""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from statistics import fmean
from typing import cast

from deepwell.language.value_types import has_digit, shape_of
from deepwell.pages.page import Page
from deepwell.pages.tables import cells_in, is_wide
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node, XPath

Grid = list[list[Element]]

_ROWS = XPath("*/tr[*[2]][td or th]")
_MOST_COMPARED = 20
_LONGEST_SHAPE = 8
# How much more alike the values of a row must be than those of a column.
_LEAST_CONTRAST = 0.1


class Transposed:
    """`page` holds the tables turned upright, and `real` leads back to the real page's nodes."""

    def __init__(self, page: Page) -> None:
        self.page = Page("<body>", page.source, page.base_url or None)
        self._origins: dict[Node, Node] = {}
        body = self.page.document.select_one("body")
        assert body
        for sheet in page.document.select("style:not(noscript style)"):
            body.append(deepcopy(sheet))  # It may hide classes.
        for table, grid in _grids(page):
            names = {name: table.attr(name) or "" for name in ("id", "class") if table.attr(name)}
            body.append(upright := Element("table", names))
            upright.append(rows := Element("tbody"))
            for number, column in enumerate(zip(*grid, strict=True)):
                rows.append(row := Element("tr"))
                for cell in column:
                    row.append(self._copy(cell, "td" if number else "th"))

    def _copy(self, cell: Element, tag: str) -> Element:
        copy = Element(tag)
        for child in cell.children:
            copy.append(deepcopy(child))
        self._origins.update(zip((copy, *copy.descendants), (cell, *cell.descendants), strict=True))
        return copy

    def real(self, nodes: Sequence[Node]) -> list[Node]:
        """Return the real page's nodes for these. A row gives its cells."""
        parts = ((node,) if node in self._origins else node.children for node in nodes)
        return [self._origins[one] for some in parts for one in some]

    own = real


def sideways_tables(page: Page) -> list[Element]:
    """Return the tables with a heading for each row, whose rows are more uniform than columns."""
    found = []
    for table, grid in _grids(page):
        values = [[_shape(cell) for cell in row[1:_MOST_COMPARED]] for row in grid[:_MOST_COMPARED]]
        columns = list(zip(*values, strict=True))
        has_top_heading = all(cell.tag == "th" for cell in grid[0]) or grid[0][0].closest("thead")
        # Under a heading row, the first cell of each row is more often a record's name.
        least = _LEAST_CONTRAST * (3 if has_top_heading else 1)
        contrast = _uniformity(values) - _uniformity(
            list(zip(*values[bool(has_top_heading) :], strict=True))
        )
        if len(columns) > 1 and contrast >= least:
            found.append(table)
    return found


def _grids(page: Page) -> list[tuple[Element, Grid]]:
    """Return each table whose rows are of one width, and start with distinct captions."""
    found = []
    for table in page.document.iter_elements("table"):
        rows = cast(list[Element], _ROWS(table))
        if len(rows) < 2 or not all(_is_caption(cells_in(row)[0]) for row in rows[1:]):
            continue
        grid = list(map(cells_in, rows))
        is_even = len(set(map(len, grid))) == 1 and not any(is_wide(c) for r in grid for c in r)
        if is_even and len({text_of(row[0]) for row in grid}) == len(grid):
            found.append((table, grid))
    return found


def _is_caption(cell: Element) -> bool:
    text, bold = text_of(cell), cell.select_one("b, strong")
    is_marked = cell.tag == "th" or text.endswith(":") or (bold and text_of(bold) == text)
    return bool(text and is_marked) and not has_digit(text[0]) and not cell.select_one("a[href]")


def _shape(cell: Element) -> str:
    return shape_of(text_of(cell)).replace("a ", "")[:_LONGEST_SHAPE]


def _uniformity(groups: Sequence[Sequence[str]]) -> float:
    """Return the mean share of a group's members that have its commonest shape."""
    return fmean(max(Counter(group).values()) / len(group) for group in groups)
