"""Cells that span rows, in tables whose heading row is made of `<td>` or follows a title.

A page's own tree repeats such cells only under a first row of `<th>`, and stored wrappers rely on
that tree. A wrapper with `row_spans` reads a copy of the page in which they are repeated too.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from deepwell.pages.page import Page
from deepwell.pages.tables import fill_gaps, gaps_under, heading_row, is_th_top_row
from deepwell.pages.tree import Element, Node


class FilledRows:
    """`page` has each spanning cell in all its rows, and `real` leads back to the real nodes."""

    def __init__(self, page: Page) -> None:
        self.page = replace(page)
        nodes = zip(self.page.document.descendants, page.document.descendants, strict=True)
        self._origins: dict[Node, Node] = dict(nodes)
        for heading in list(_other_heading_rows(self.page)):
            for cell, copy in fill_gaps(gaps_under(heading)):
                real = self.real([cell, *cell.descendants])
                self._origins.update(zip((copy, *copy.descendants), real, strict=True))

    def real(self, nodes: Sequence[Node]) -> list[Node]:
        """Return the real page's nodes for these."""
        return [self._origins[node] for node in nodes]

    own = real

    def copies(self, elements: Collection[Element]) -> set[Element]:
        """Return the elements that stand for some of the real page's."""
        wanted = set(elements)
        return {one for one in self.page.document.iter_elements() if self._origins[one] in wanted}


def filled_rows(page: Page) -> FilledRows | None:
    """Return the page with its spanning cells repeated, or None if that would change nothing."""
    if not (page.document.select_one("td[rowspan]") or page.document.select_one("th[rowspan]")):
        return None
    return FilledRows(page) if any(map(gaps_under, _other_heading_rows(page))) else None


def needs_row_spans(page: Page) -> bool:
    """Return whether a spanning cell would shift others in a table of this page, or one like it."""
    return any(True for _ in _other_heading_rows(page))


def _other_heading_rows(page: Page) -> Iterator[Element]:
    """Yield the heading rows under which the page's own tree repeats no cell."""
    for table in page.document.iter_elements("table"):
        if (row := heading_row(table)) and not is_th_top_row(row):
            yield row
