"""The rows of an Excel workbook, as text."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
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
from deepwell.spreadsheets.header import header_fit
from deepwell.spreadsheets.merged_cells import MergedRange
from deepwell.spreadsheets.sheets import Line, Sheet

logger = logging.getLogger(__name__)


class _SheetCells(NamedTuple):
    """A worksheet's cells as text, before its formulas are checked."""

    worksheet: Any
    rows: list[Line]
    has_blanks: bool


def workbook_sheets(data: bytes, path: Path | str, *, iso_dates: bool) -> list[Sheet]:
    """Return the visible sheets that are not empty.

    Cells are as Excel shows them, except that `iso_dates` gives dates in ISO 8601.
    """
    with _opened(data, path) as book:
        sheets = _read_cells(_visible_sheets(book), path, iso_dates)
        checked = (_checked(sheet, data, path) for sheet in sheets)
        return [sheet for sheet in checked if sheet.rows]


def chosen_sheet(
    data: bytes, path: Path, *, iso_dates: bool, name: str | None, headings: Sequence[str]
) -> Sheet | None:
    """Return the sheet with this name, else with these headings, else the active or the first.

    Empty sheets are passed over. Cells are as in `workbook_sheets`.
    """
    with _opened(data, path) as book:
        named = [sheet for sheet in book.worksheets if sheet.title == name]
        active_first = sorted(_visible_sheets(book), key=lambda sheet: sheet is not book.active)
        sheets = _read_cells(named or active_first, path, iso_dates)
        if headings:
            sheets = iter(_with_headings(list(sheets), headings, path))
        checked = (_checked(sheet, data, path) for sheet in sheets)
        return next((sheet for sheet in checked if sheet.rows), None)


@contextmanager
def _opened(data: bytes, path: Path | str) -> Iterator[Any]:
    """Yield the workbook. Any failure to read it becomes a `FileError`."""
    try:
        _check_expansion(data, path)
        # openpyxl warns of each feature that it would drop on saving.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            yield book
    except DeepwellError:
        raise
    # openpyxl passes on whatever a damaged part makes its parsers raise.
    except Exception as error:
        raise FileError(
            f"{path} is not a whole Excel workbook. Save it again as .xlsx or CSV."
        ) from error


def _visible_sheets(book: Any) -> list[Any]:
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _with_headings(
    sheets: list[_SheetCells], headings: Sequence[str], path: Path
) -> list[_SheetCells]:
    """Return the sheets whose header fits best. The first of `sheets` is the active one.

    Raise if several fit equally well, and the active one is not among them.
    """
    fits = [header_fit([cells for _, cells in sheet.rows], headings) for sheet in sheets]
    if not any(fit.headings_found for fit in fits):
        return sheets
    best = max(fits)
    tied = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == best]
    if len(tied) > 1:
        names = " and ".join(f"'{sheet.worksheet.title}'" for sheet in tied)
        cause = f"{path} has the mapped columns on the sheets {names}."
        if tied[0] is not sheets[0]:
            raise FileError(f"{cause} Select the one to look up, and save the workbook.")
        logger.warning("%s Only '%s', the active one, is read.", cause, tied[0].worksheet.title)
    return tied


def _checked(sheet: _SheetCells, data: bytes, path: Path | str) -> Sheet:
    """Return the sheet with its merged cells. Raise for a formula that has no result."""
    worksheet = sheet.worksheet
    if sheet.has_blanks:
        _check_formulas(worksheet, data, path)
    if sheet.rows:
        logger.info("Read the sheet '%s' of %s", worksheet.title, path)
    return Sheet(worksheet.title, sheet.rows, _merged_ranges(worksheet))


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


def _read_cells(sheets: list[Any], path: Path | str, iso_dates: bool) -> Iterator[_SheetCells]:
    return (_SheetCells(sheet, *_sheet_rows(sheet, path, iso_dates)) for sheet in sheets)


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
