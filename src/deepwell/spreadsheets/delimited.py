"""The rows of a CSV file, in any encoding and with any usual delimiter."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

from deepwell.errors import FileError
from deepwell.pages.text import decode
from deepwell.spreadsheets.escaping import unescape_formula

_DELIMITERS = ",;\t|"


def csv_rows(data: bytes, path: Path) -> list[tuple[int, list[str]]]:
    """Return the rows that hold a value, with their line numbers."""
    text = decode(data)
    declared = re.match(r"sep=(.)\r?\n", text)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    def split(delimiter: str) -> list[tuple[int, list[str]]]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [unescape_formula(c).strip() for c in row]) for row in reader]
        return [row for row in rows[bool(declared) :] if any(row[1])]

    try:
        return max(map(split, declared[1] if declared else _DELIMITERS), key=_consistency)
    except csv.Error as error:
        raise FileError(f"{path} is not a CSV file ({error}). Save it as CSV.") from error


def _consistency(rows: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """Return how many rows share the most common width above one, then the least width."""
    widths = Counter(len(cells) for _, cells in rows)
    common, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
    return count * (common > 1 and count > 1), min(widths, default=0)
