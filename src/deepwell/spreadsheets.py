"""Reads CSV files, detecting the encoding, the delimiter and the header row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from deepwell.errors import FileError
from deepwell.files import read_bytes
from deepwell.pages.text import decode

_Line = tuple[int, list[str]]
_DELIMITERS = ",;\t|"


def read_sheet(path: Path) -> tuple[list[str], list[_Line]]:
    """Return the header, and the non-empty rows below it with their line numbers."""
    rows = _rows(path)
    filled = [sum(map(bool, cells)) for _, cells in rows]
    # Title rows above the header fill one cell. A list with a stray separator has no title.
    may_have_title = sum(count > 1 for count in filled) > 1
    start = next(index for index, count in enumerate(filled) if count > 1) if may_have_title else 0
    header, body = rows[start][1] if rows else [], rows[start + 1 :]
    for line, cells in body:
        if any(cell and not name for name, cell in zip_longest(header, cells)):
            raise FileError(
                f"{path}: line {line} has a value in a column with no name. Name the column, "
                "or put quotes around a value that holds the separator."
            )
    width = len(header)
    return header, [(line, (cells + [""] * width)[:width]) for line, cells in body]


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    header, rows = read_sheet(path)
    for _, cells in rows:
        yield {name: cell for name, cell in zip(header, cells, strict=True) if name}


def _rows(path: Path) -> list[_Line]:
    text = decode(read_bytes(path))
    declared = re.match(r"sep=(.)\r?\n", text)

    def split(delimiter: str) -> list[_Line]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        return [row for row in rows[bool(declared) :] if any(row[1])]

    def consistency(rows: list[_Line]) -> tuple[int, int]:
        """Return how many rows share the most common width above one, then the least width."""
        widths = Counter(len(cells) for _, cells in rows)
        common, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return count * (common > 1 and count > 1), min(widths, default=0)

    try:
        return max(map(split, declared[1] if declared else _DELIMITERS), key=consistency)
    except csv.Error as error:
        raise FileError(f"{path} is not a CSV file ({error}). Save it as CSV.") from error
