"""Reads a table from a CSV file or an Excel workbook, and finds its header row."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from deepwell.errors import FileError
from deepwell.files import read_bytes
from deepwell.spreadsheets.header import header_index, repeats_header, with_all_named
from deepwell.spreadsheets.merged_cells import MergedRange, fill_merged_cells
from deepwell.spreadsheets.sheets import Line, is_workbook


def read_sheet(
    path: Path, *, sheet: str | None = None, iso_dates: bool = True, headings: Sequence[str] = ()
) -> tuple[list[str], list[Line]]:
    """Return the header, and the non-empty rows below it with their line numbers.

    `sheet` names a workbook's sheet, and `iso_dates` gives its dates in ISO 8601. If `headings`
    are given, they show which sheet and row hold the header. Its other columns then need no names,
    and a copy of it further down is no row.
    """
    rows, merged = _rows(path, sheet, iso_dates, headings)
    start = header_index([cells for _, cells in rows], headings)
    header, body = rows[start][1] if rows else [], rows[start + 1 :]
    if headings:
        body = [line for line in body if not repeats_header(line[1], header)]
        header = with_all_named(header, [cells for _, cells in body])
    for line, cells in body:
        if any(cell and not name for name, cell in zip_longest(header, cells)):
            raise FileError(
                f"{path}: line {line} has a value in a column with no name. Name the column, "
                "or put quotes around a value that holds the separator."
            )
    width = len(header)
    body = [(line, (cells + [""] * width)[:width]) for line, cells in body]
    fill_merged_cells(header, body, merged, path)
    return header, body


def read_rows(path: Path, *, sheet: str | None = None) -> Iterator[dict[str, str]]:
    """Yield each row by its headings. Raise if two columns share one."""
    header, rows = read_sheet(path, sheet=sheet)
    if repeated := next((name for name in header if name and header.count(name) > 1), None):
        raise FileError(f"{path} has two columns named '{repeated}'. Rename one.")
    for _, cells in rows:
        yield {name: cell for name, cell in zip(header, cells, strict=True) if name}


def _rows(
    path: Path, sheet: str | None, iso_dates: bool, headings: Sequence[str]
) -> tuple[list[Line], list[MergedRange]]:
    data = read_bytes(path, is_limited=False)
    if is_workbook(data, path) or path.suffix.lower() == ".xlsx":
        from deepwell.spreadsheets.workbook import chosen_sheet

        found = chosen_sheet(data, path, iso_dates=iso_dates, name=sheet, headings=headings)
        return (found.rows, found.merged) if found else ([], [])
    from deepwell.spreadsheets.delimited import csv_rows, one_column_rows

    rows = csv_rows(data, path)
    cells = [line[1] for line in rows]
    # Below a lone heading, `Smith, John` is one value.
    is_list = headings and rows and len(cells[header_index(cells, headings)]) == 1
    return one_column_rows(data) if is_list else rows, []
