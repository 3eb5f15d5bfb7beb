"""Chooses which columns of a table fit in a terminal, and how wide each is."""

from collections.abc import Sequence
from dataclasses import dataclass

GAP = 2
"""The spaces between two columns."""
_LONGEST_UNCUT_VALUE = 20
"""A column of values up to this long is shown whole or not at all. They are dates, ids or sums."""
_NARROWEST_CUT_COLUMN = 16
_NARROWEST_ADDRESS = 10


@dataclass
class ColumnSize:
    """What the values of one column need."""

    name: str
    heading_width: int
    value_width: int = 0
    has_only_addresses: bool = True
    is_numeric: bool = True
    """Whether it holds only numbers, dates or times."""

    @property
    def full_width(self) -> int:
        return max(self.heading_width, self.value_width)

    @property
    def least_width(self) -> int:
        """Return the width below which the column is not worth showing."""
        if self.has_only_addresses:
            return min(self.full_width, _NARROWEST_ADDRESS)
        cut_width = min(self.full_width, _NARROWEST_CUT_COLUMN)
        if self.value_width <= _LONGEST_UNCUT_VALUE or self.is_numeric:
            return max(self.value_width, cut_width)
        return cut_width


def column_widths(columns: Sequence[ColumnSize], room: int | None) -> dict[str, int]:
    """Return the width of each column that is shown, in their order. None is unlimited room."""
    if room is None:
        return {column.name: column.full_width for column in columns}
    widths: dict[str, int] = {}
    spare = room + GAP
    for column in sorted(columns, key=_rank):
        if column.least_width + GAP <= spare or not widths:
            widths[column.name] = column.least_width
            spare -= column.least_width + GAP
    shown = [column for column in columns if column.name in widths]
    texts = [column for column in shown if not column.has_only_addresses]
    spare = _widen(texts, widths, spare)
    _widen(shown, widths, spare)
    return {column.name: widths[column.name] for column in shown}


def _rank(column: ColumnSize) -> int:
    """Return a column's turn to get room: labels such as `_change`, text, addresses, then empty."""
    if not column.value_width:
        return 3
    if column.has_only_addresses:
        return 2
    is_label = column.name.startswith("_") and column.value_width <= _LONGEST_UNCUT_VALUE
    return 0 if is_label else 1


def _widen(columns: Sequence[ColumnSize], widths: dict[str, int], spare: int) -> int:
    """Share the spare room among the columns that are cut, and return what is left of it."""
    while spare > 0:
        cut = [column.name for column in columns if widths[column.name] < column.full_width]
        if not cut:
            break
        widths[min(cut, key=widths.__getitem__)] += 1
        spare -= 1
    return spare
