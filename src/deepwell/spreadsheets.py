"""CSV files as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from deepwell.errors import FileError
from deepwell.files import read_bytes
from deepwell.pages.text import decode

Row = tuple[int, list[str]]
_SEPARATORS = ",;\t|"


def read_sheet(path: Path) -> tuple[list[str], list[Row]]:
    """The header, and the rows under it that hold anything, each with its line number."""
    rows = _rows(path)
    filled = [sum(map(bool, cells)) for _, cells in rows]
    # Title rows above the header fill one cell. A list with a stray separator has no title.
    titled = sum(count > 1 for count in filled) > 1
    top = next((at for at, count in enumerate(filled) if count > 1), 0) if titled else 0
    header = rows[top][1] if rows else []
    for line, cells in rows[top + 1 :]:
        if any(cell for at, cell in enumerate(cells) if at >= len(header) or not header[at]):
            raise FileError(
                f"{path}: line {line} has a value in a column with no name. Name the column, "
                "or put quotes around a value that holds the separator."
            )
    width = len(header)
    return header, [(line, (cells + [""] * width)[:width]) for line, cells in rows[top + 1 :]]


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    header, rows = read_sheet(path)
    for _, cells in rows:
        yield {name: cell for name, cell in zip(header, cells, strict=True) if name}


def _rows(path: Path) -> list[Row]:
    text = decode(read_bytes(path))
    declared = re.match(r"sep=(.)\r?\n", text)

    def split(separator: str) -> list[Row]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        return [row for row in rows[bool(declared) :] if any(row[1])]

    def fit(rows: list[Row]) -> tuple[int, int]:
        """How many rows agree on a width of several cells."""
        widths = Counter(len(cells) for _, cells in rows)
        usual, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return count * (usual > 1 and count > 1), min(widths, default=0)

    try:
        return max(map(split, declared[1] if declared else _SEPARATORS), key=fit)
    except csv.Error as error:
        raise FileError(f"{path} is not a CSV file ({error}). Save it as CSV.") from error
