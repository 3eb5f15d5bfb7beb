"""The rows of an Excel workbook, as text."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import range_boundaries
from openpyxl.xml.constants import SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from deepwell import limits
from deepwell.errors import DeepwellError, FileError, LimitError
from deepwell.spreadsheets.cell_formats import format_date, format_number, format_time, iso_date
from deepwell.spreadsheets.escaping import unescape_controls
from deepwell.spreadsheets.merged_cells import MergedRange
from deepwell.spreadsheets.sheets import Line, Sheet

logger = logging.getLogger(__name__)


def workbook_sheets(
    data: bytes, path: Path | str, *, iso_dates: bool, only: str | None = None
) -> list[Sheet]:
    """Return the visible sheets that are not empty.

    With `only`, return just the sheet of that name if there is one, else the active or the first.
    Cells are as Excel shows them, except that `iso_dates` gives dates in ISO 8601.
    """
    try:
        _check_expansion(data, path)
        # openpyxl warns of each feature that it would drop on saving.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            visible = [each for each in book.worksheets if each.sheet_state == "visible"]
            if only is None:
                return list(_filled_sheets(visible, data, path, iso_dates))
            named = [each for each in book.worksheets if each.title == only]
            likeliest = named or sorted(visible, key=lambda each: each is not book.active)
            return list(islice(_filled_sheets(likeliest, data, path, iso_dates), 1))
    except DeepwellError:
        raise
    except (
        Exception
    ) as error:  # openpyxl passes on whatever a damaged part makes its parsers raise.
        raise FileError(
            f"{path} is not a whole Excel workbook. Save it again as .xlsx or CSV."
        ) from error


def _filled_sheets(
    sheets: list[Any], data: bytes, path: Path | str, iso_dates: bool
) -> Iterator[Sheet]:
    for sheet in sheets:
        rows, has_blanks = _sheet_rows(sheet, path, iso_dates)
        if has_blanks:
            _check_formulas(sheet, data, path)
        if rows:
            logger.info("Read the sheet '%s' of %s", sheet.title, path)
            yield Sheet(sheet.title, rows, _merged_ranges(sheet))


def _check_expansion(data: bytes, path: Path | str) -> None:
    # zipfile never reads past a member's stated size.
    with ZipFile(BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > max(limits.WORKBOOK_FREE_BYTES, limits.WORKBOOK_EXPANSION * len(data)):
        raise LimitError(f"{path} unpacks to {size // 2**20:,} MB, too much. Save it as CSV.")


def _cells(sheet: Any, path: Path | str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """Yield each row's number and cells."""
    sheet.reset_dimensions()  # Some programs state too small a range.
    count = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        count += len(cells)
        if number > limits.WORKBOOK_ROWS or count > limits.WORKBOOK_CELLS:
            raise LimitError(f"{path} has too many rows or cells. Save it as CSV.")
        yield number, cells


def _sheet_rows(sheet: Any, path: Path | str, iso_dates: bool) -> tuple[list[Line], bool]:
    """Return the rows that hold a value, and whether any stored cell has none."""
    rows, has_blanks = [], False
    for number, cells in _cells(sheet, path):
        has_blanks = has_blanks or any(map(_is_blank, cells))
        texts = ["" if cell is EMPTY_CELL else _text(cell, iso_dates).strip() for cell in cells]
        if any(texts):
            rows.append((number, texts))
    return rows, has_blanks


def _merged_ranges(sheet: Any) -> list[MergedRange]:
    # openpyxl lists them only for a sheet that it has loaded whole, with no limit on its cells.
    ranges = []
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag == f"{{{SHEET_MAIN_NS}}}mergeCell":
                name = element.get("ref")
                # An end that is missing, as in `A:A`, raises as any other damage does.
                ranges.append(MergedRange(name, *map(int, range_boundaries(name))))
            element.clear()
    return ranges


def _is_blank(cell: Any) -> bool:
    # A formula whose result is the empty text has another type.
    return cell is not EMPTY_CELL and cell.value is None and cell.data_type == "n"


def _check_formulas(sheet: Any, data: bytes, path: Path | str) -> None:
    """Raise if a formula has no stored result, since it would be read as an empty cell."""
    with closing(load_workbook(BytesIO(data), read_only=True)) as book:
        pairs = zip(_cells(sheet, path), _cells(book[sheet.title], path), strict=True)
        for (_, results), (_, formulas) in pairs:
            for result, formula in zip(results, formulas, strict=True):
                if formula.data_type == "f" and _is_blank(result):
                    raise FileError(
                        f"{path}: the formula in {formula.coordinate} was never calculated. "
                        "Open the file in a spreadsheet program and save it."
                    )


def _text(cell: Any, iso_dates: bool) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return format_number(value, cell.number_format)
        case datetime():
            return (iso_date if iso_dates else format_date)(value, cell.number_format)
        case time() | timedelta():
            return format_time(value, cell.number_format)
    return unescape_controls(str(value))
