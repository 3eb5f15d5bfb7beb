"""A data region is a set of rows that may be a page's list: elements, or runs of siblings."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from deepwell.language.matching import words_of
from deepwell.language.value_types import value_key
from deepwell.pages.tables import CELL_TAGS
from deepwell.pages.text import BLOCK_TAGS
from deepwell.wrappers.guessing.outlines import Outline, is_link, outline_of, sections_linked
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode

_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_BOLD_TAGS = HEADING_TAGS | {"b", "strong", "th"}
_SAMPLE_SIZE = 40

Cells = dict[IndexedNode, IndexedNode]
"""A column's cells, by the start of their records."""


@dataclass
class DataRegion:
    """A candidate for the main list."""

    spans: list[list[IndexedNode]]
    headings: tuple[IndexedNode, ...] = ()
    """The rows that name a table's columns, one for each row of a record."""
    non_records: frozenset[IndexedNode] = frozenset()
    """Headings, adverts and totals among the records."""
    parts: "tuple[DataRegion, ...]" = ()
    """The regions that it is the union of."""
    is_calendar: bool = False
    is_of_lines: bool = False
    """Whether its nodes are those of the page's nested lines."""

    @property
    def heading(self) -> IndexedNode | None:
        """The first of `headings`."""
        return self.headings[0] if self.headings else None

    @property
    def parts_or_self(self) -> "tuple[DataRegion, ...]":
        """Its `parts`, or the region alone if it is no union."""
        return self.parts or (self,)

    @cached_property
    def starts(self) -> list[IndexedNode]:
        return [span[0] for span in self.spans]

    @property
    def includes_bare_text(self) -> bool:
        """Whether the bare text that follows a record's elements is part of it."""
        return len(self.spans[0]) > 1 or self.starts[0].tag not in BLOCK_TAGS

    def end_of(self, span: list[IndexedNode]) -> int:
        """Return where a record ends in the page's text."""
        if not self.includes_bare_text:
            return span[-1].end
        after = span[-1].sibling(1)
        return after.start if after else (span[-1].parent or span[-1]).end

    def text_of(self, span: list[IndexedNode]) -> str:
        """Return a record's text, folded."""
        return span[0].page_index.text[span[0].start : self.end_of(span)]

    @property
    def is_table_or_calendar(self) -> bool:
        """Whether column headings or a calendar leave no doubt of what a record is."""
        return bool(self.headings) or self.is_calendar

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        """Where each record starts and ends in the page's text, which its lines have too."""
        return [(span[0].start, self.end_of(span)) for span in self.spans]

    def lengths_held(self, inner: "DataRegion") -> Counter[int]:
        """Return how much text of another region's records each of these holds, by its index."""
        starts, held = [start for start, _ in self.extents], Counter[int]()
        for start, end in inner.extents:
            at = bisect_right(starts, start) - 1
            if at >= 0 and end <= self.extents[at][1]:
                held[at] += end - start
        return held

    def overlaps(self, other: "DataRegion") -> bool:
        ours, theirs = self.extents, other.extents
        return ours[0][0] < theirs[-1][1] and theirs[0][0] < ours[-1][1]

    def __str__(self) -> str:
        return f"{len(self.spans)} <{'.'.join([self.starts[0].tag, *self.starts[0].classes[:2]])}>"

    @cached_property
    def sample(self) -> list[list[IndexedNode]]:
        """Records from all over the list, and the first of each table that it is made of."""
        chosen = {span[0] for span in self.spans[:: len(self.spans) // _SAMPLE_SIZE + 1]}
        tables = {part.heading.text: part for part in reversed(self.parts) if part.heading}
        chosen.update(table.starts[0] for table in tables.values())
        return [span for span in self.spans if span[0] in chosen]

    @cached_property
    def outlines(self) -> list[Outline]:
        """The outline of each record of the sample."""
        return list(map(outline_of, self.sample))

    @cached_property
    def sections(self) -> Counter[str]:
        """How many records of the sample link to each part of the site."""
        return Counter(section for span in self.sample for section in sections_linked(span))


def is_bold_line(node: IndexedNode) -> bool:
    """Return whether all of an element's text is bold or a heading, and none of it a link."""
    whole = [one.tag for one in node.subtree() if one.text_length == node.text_length > 0]
    is_linked = any(map(is_link, node.subtree()))
    return not is_linked and not _BOLD_TAGS.isdisjoint(whole)


def is_copy(rows: list[IndexedNode], model: list[IndexedNode]) -> bool:
    """Return whether rows repeat a whole table, as those that keep its columns in view do."""
    if model[0].tag != "tr" or len(rows) != len(model):
        return False
    return all(one.text == other.text for one, other in zip(rows, model, strict=True))


def role_of(node: IndexedNode) -> str | None:
    return node.element.attr("role")


def cells_of(row: IndexedNode) -> list[IndexedNode]:
    """Return a row's cells. In an ARIA grid they may be deeper than its children."""
    if row.tag == "tr" or role_of(row) != "row":
        return row.children
    return [node for node in row.subtree() if role_of(node) in _CELL_ROLES] or row.children


def matching_columns(heading: IndexedNode, model: IndexedNode) -> dict[int, int]:
    """Return the number of each column that another heading row has too, and its number there."""
    ours, theirs = (
        [frozenset(words_of(cell.text)) for cell in cells_of(row)] for row in (heading, model)
    )
    anywhere = {at: theirs.index(name) for at, name in enumerate(ours) if name and name in theirs}
    # Headings that are empty, or that a row has twice, are matched by their place.
    pairs = enumerate(zip(ours, theirs, strict=False))
    return anywhere | {at: at for at, (name, opposite) in pairs if name == opposite}


def headed_cells(region: DataRegion, row: int) -> list[tuple[IndexedNode, Cells]]:
    """Return each heading of one of the heading rows, with its cell in each sampled record."""
    model = region.headings[row]
    columns: dict[object, tuple[IndexedNode, Cells]] = {
        at: (head, {}) for at, head in enumerate(cells_of(model))
    }
    sampled = dict.fromkeys(span[0] for span in region.sample)
    for table in region.parts_or_self:
        heading = table.headings[row]
        heads, places = cells_of(heading), matching_columns(heading, model)
        spans = [span for span in table.spans if span[0] in sampled]
        for start, cells in _full_rows(spans, row, len(heads)).items():
            for at, (head, cell) in enumerate(zip(heads, cells, strict=False)):
                key = places.get(at, value_key(head.text))
                columns.setdefault(key, (head, {}))[1][start] = cell
    return [
        (head, {start: cells[start] for start in sampled if start in cells})
        for head, cells in columns.values()
        if cells
    ]


def _full_rows(
    spans: list[list[IndexedNode]], row: int, width: int
) -> dict[IndexedNode, list[IndexedNode]]:
    """Return the cells of the records that have one for each column, or of all if none has."""
    rows = {span[0]: span if span[0].tag in CELL_TAGS else cells_of(span[row]) for span in spans}
    return {start: cells for start, cells in rows.items() if len(cells) == width} or rows
