"""Merged cells, whose value a workbook stores only in the first of them."""

from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import NamedTuple

from deepwell.errors import FileError


class MergedRange(NamedTuple):
    """Cells that are shown as one. Rows and columns count from 1."""

    name: str
    """Such as `B2:B3`."""
    left: int
    top: int
    right: int
    bottom: int


def fill_merged_cells(
    header: list[str],
    rows: list[tuple[int, list[str]]],
    ranges: list[MergedRange],
    path: Path | str,
) -> None:
    """Copy each merged value into the other rows that it spans. Rows are as wide as the header.

    Raise `FileError` for a value that spans two named columns, since it may be meant for either.
    """
    numbers = [number for number, _ in rows]
    for merged in ranges:
        spanned = rows[bisect_left(numbers, merged.top) : bisect_right(numbers, merged.bottom)]
        names = [name for name in header[merged.left - 1 : merged.right] if name]
        if not names or not spanned or spanned[0][0] != merged.top:
            continue
        column = merged.left - 1
        value = spanned[0][1][column]
        if value and len(names) > 1:
            raise FileError(
                f"{path}: the cells {merged.name} are merged across the columns '{names[0]}' and "
                f"'{names[1]}'. Unmerge them, and put the value in each column that it is for."
            )
        for _, cells in spanned:
            cells[column] = value
