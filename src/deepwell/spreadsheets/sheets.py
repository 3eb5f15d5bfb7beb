"""The sheets of a CSV file or a workbook, with the rows that hold a value."""

from pathlib import Path
from typing import NamedTuple

from deepwell.errors import FileError
from deepwell.spreadsheets.merged_cells import MergedRange

Line = tuple[int, list[str]]
"""A row's number, and its cells."""

_ZIP_SIGNATURE = b"PK\x03\x04"
_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    """A sheet of a workbook, or the whole of a CSV file."""

    name: str
    rows: list[Line]
    merged: list[MergedRange]


def is_workbook(data: bytes, path: Path | str) -> bool:
    """Return whether a file is to be read as a workbook. Raise if it is one that cannot be read."""
    if data.startswith(_COMPOUND_FILE_SIGNATURE):
        raise FileError(f"{path} is an .xls file, or has a password. Save it as plain .xlsx.")
    return data.startswith(_ZIP_SIGNATURE)
