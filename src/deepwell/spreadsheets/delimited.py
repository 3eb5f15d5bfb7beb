"""The rows of a CSV file, in any encoding and with any usual delimiter."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

from deepwell.errors import FileError
from deepwell.pages.text import decode
from deepwell.spreadsheets.escaping import unescape_formula
from deepwell.spreadsheets.sheets import Line

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"


def csv_rows(data: bytes, path: Path | str, *, has_columns: bool = False) -> list[Line]:
    """Return the rows that hold a value, with their line numbers.

    If the file `has_columns`, a delimiter counts even where only its last line has it.
    """
    # The blank line at the end is a row of its own, unless an open quote takes it in.
    text = decode(data) + "\r\n\r\n"
    declared = re.match(r"sep=(.)\r?\n", text)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    # Delimiters that the text lacks all give the same rows, so only the first is tried.
    absent = [one for one in _DELIMITERS if one not in text]
    delimiters = [declared[1]] if declared else [d for d in _DELIMITERS if d not in absent[1:]]
    try:
        parsed = (_parse(text, delimiter) for delimiter in delimiters)
        rows, is_closed = max(
            parsed, key=lambda each: _consistency(each[0][bool(declared) :], has_columns)
        )
    except csv.Error as error:
        raise FileError(f"{path} is not a CSV file ({error}). Save it as CSV.") from error
    if not is_closed:
        line = rows[-2][0] + 1 if len(rows) > 1 else 1
        raise FileError(f"{path}: a quote from line {line} on is never closed. Close or remove it.")
    return rows[bool(declared) :]


def one_column_rows(data: bytes) -> list[Line]:
    """Return the rows of a list whose commas and semicolons are parts of its values."""
    return _parse(decode(data) + "\r\n\r\n", _NO_DELIMITER)[0]


def _parse(text: str, delimiter: str) -> tuple[list[Line], bool]:
    """Return the rows that hold a value, and whether the last quote is closed."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [unescape_formula(cell).strip() for cell in row]) for row in reader]
    return [row for row in rows if any(row[1])], not rows[-1][1]


def _consistency(rows: list[Line], has_columns: bool) -> tuple[int, int, int]:
    """Return how many rows share the most common width above one, then the least and last width."""
    widths = Counter(len(cells) for _, cells in rows)
    least, last = min(widths, default=0), len(rows[-1][1]) if has_columns and rows else 0
    if has_columns:
        del widths[1]  # Titles and notes may outnumber the rows.
    common, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
    return count * (common > 1 and count > 1), least, last
