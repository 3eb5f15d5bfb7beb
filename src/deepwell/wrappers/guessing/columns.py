"""A column: a candidate field, with its values in a region's sampled records."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from deepwell.language.columns import OPENING_CAPTION
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.values.templates import TextSlot, divide, slots_of
from deepwell.wrappers.values.text import read_text

_TITLE_TAGS = HEADING_TAGS | {"a"}


class TextPart(NamedTuple):
    """A slot of the template that divides a column's texts."""

    whole: "Column"
    template: str
    number: int
    has_element: bool = False
    """Whether its column's cells are elements that hold just this part, and not the whole."""

    @property
    def slot(self) -> TextSlot:
        return slots_of(self.template)[self.number]


@dataclass(eq=False)
class Column:
    """A candidate field: its occurrences in the sampled records."""

    cells: dict[IndexedNode, list[Occurrence]] = field(default_factory=dict)
    """By the start of each record that has the column."""
    heading: str = ""
    role: str = ""
    """title, link, image, documents or group, where the column plays that part."""
    repeated: bool = False
    row: int | None = None
    """For a column of a table, which of a record's rows has its cell."""
    label: str | None = None
    """For a column of addresses, the text that its links have."""
    nested: bool = False
    """Whether its values are words within the prose of another column."""
    omitted: Sequence[IndexedNode] = ()
    """The controls in its cells that are no part of its values."""
    stays_whole: bool = False
    """Whether other columns already hold its parts, so that no template divides it."""
    part: TextPart | None = None
    """Set if its values are a part of another column's texts."""

    @property
    def occurrences(self) -> list[Occurrence]:
        return [occurrences[0] for occurrences in self.cells.values()]

    @cached_property
    def opening(self) -> re.Match[str] | None:
        """The caption, such as "Author:", that starts each value of a column with no heading."""
        found = [OPENING_CAPTION.match(one.text) for one in self.occurrences]
        is_shared = len({match and match[0] for match in found}) == 1
        is_title = any(one.node.tag in _TITLE_TAGS for one in self.occurrences)
        return found[0] if is_shared and not (self.heading or self.repeated or is_title) else None

    @cached_property
    def texts(self) -> dict[IndexedNode, str]:
        """The first value of each record, without its caption."""
        if part := self.part:
            lines = part.whole.lines.items()
            return {start: divide(part.template, text)[part.number] for start, text in lines}
        skipped = self.opening.end() if self.opening else 0
        return {start: " ".join(text[skipped:].split()) for start, text in self.lines.items()}

    @cached_property
    def lines(self) -> dict[IndexedNode, str]:
        """The first value of each record, with its caption and its line breaks."""
        page = self.occurrences[0].node.page_index.page
        shown = page.shown_text.without(node.element for node in self.omitted)
        return {
            start: read_text(cell.node.element, cell._replace(line_breaks=True), page, shown)
            for start, (cell, *_) in self.cells.items()
        }

    def duplicates(self, other: "Column") -> bool:
        """Return whether another column says all that this one does."""
        return len(set(self.texts.values())) > 1 and self.texts.items() <= other.texts.items()


def distinct_values(column: Column) -> int:
    """Return how many different texts a column has."""
    return len(set(column.texts.values()))
