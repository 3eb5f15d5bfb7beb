"""Excel workbooks. A cell is a number or a date only if its column is typed."""

import math
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from deepwell import limits
from deepwell.errors import LimitError
from deepwell.output.formats import DEFAULT_TABLE
from deepwell.output.spool import Spool
from deepwell.output.text import as_text
from deepwell.spreadsheets.escaping import escape_controls

# Excel has no earlier year, and counts a 29 February 1900.
_FIRST_DATE = datetime(1900, 3, 1)
_MAX_COLUMN_WIDTH = 60
_COLUMN_PADDING = 2
# "General" would show a long integer with an exponent, and turn edited text into a number.
_FORMATS = {
    str: "@",
    int: "0",
    float: "General",
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
}


def write_xlsx(spool: Spool, path: Path) -> None:
    """Write one sheet. Raise `LimitError` if it cannot hold the records whole."""
    columns, lengths = spool.columns, _checked_lengths(spool)
    date_columns = set(spool.date_columns)
    with path.open("wb") as file:
        book = Workbook(write_only=True)
        sheet = book.create_sheet(DEFAULT_TABLE)
        sheet.freeze_panes = "A2"
        for number, column in enumerate(columns, 1):
            width = min(lengths[column] + _COLUMN_PADDING, _MAX_COLUMN_WIDTH)
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.append([_cell(sheet, column, is_date=False) for column in columns])
        for record in spool:
            sheet.append([_cell(sheet, record.get(c), is_date=c in date_columns) for c in columns])
        book.save(file)


def _checked_lengths(spool: Spool) -> dict[str, int]:
    """Return each column's longest text. openpyxl would cut one that is too long, unreported."""
    if spool.count >= limits.WORKBOOK_ROWS or len(spool.columns) > limits.WORKBOOK_COLUMNS:
        raise LimitError(
            f"An Excel sheet holds {limits.WORKBOOK_ROWS - 1:,} records of "
            f"{limits.WORKBOOK_COLUMNS:,} fields at most. Choose another format."
        )
    lengths = dict.fromkeys(spool.columns, 0)
    for row, record in enumerate(chain([{name: name for name in lengths}], spool), 1):
        for name, value in record.items():
            length = len(escape_controls(as_text(value)).encode("utf-16-le")) // 2
            if length > limits.WORKBOOK_CELL_LENGTH:
                raise LimitError(
                    f"'{name[:_MAX_COLUMN_WIDTH]}' in row {row:,} has {length:,} characters, and "
                    f"an Excel cell holds {limits.WORKBOOK_CELL_LENGTH:,}. Choose another format."
                )
            lengths[name] = max(lengths[name], length)
    return lengths


def _cell(sheet: Any, value: object, *, is_date: bool) -> object:
    if value is None:
        return None
    stored = _number(value)
    if stored is None:
        text = as_text(value)
        stored = (is_date and _date(text)) or escape_controls(text)
    cell = WriteOnlyCell(sheet, stored)
    cell.number_format = _FORMATS[type(stored)]
    if isinstance(stored, str):
        cell.data_type = "s"  # openpyxl takes "=1+1" for a formula and "#N/A" for an error.
    return cell


def _number(value: object) -> object:
    """Return the value if it is a number that Excel can hold, else None."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if type(value) is int and abs(value) < 10**limits.WORKBOOK_DIGITS else None


def _date(text: str) -> date | None:
    """Return the date or time of an ISO text, if Excel can hold it exactly."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.tzinfo or moment.microsecond or moment < _FIRST_DATE:
        return None
    return {moment.isoformat(): moment, moment.date().isoformat(): moment.date()}.get(text)
