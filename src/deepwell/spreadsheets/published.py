"""The table in a file that someone else has made, and that the user cannot correct."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from deepwell import limits
from deepwell.errors import FileError, LimitError
from deepwell.language import documents, messages, value_types
from deepwell.language.regex import regex
from deepwell.spreadsheets.delimited import csv_rows
from deepwell.spreadsheets.header import MOST_TITLE_ROWS, extent
from deepwell.spreadsheets.merged_cells import fill_merged_cells
from deepwell.spreadsheets.sheets import Line, Sheet, is_workbook

# Excel keeps the zeros of a CSV cell that is written as ="007".
_AS_TEXT = regex(r'="([^"]*)"')
_DIGIT = regex(r"\d")
_YEAR = regex(r"\D*(?:19|20)\d\d(?:\D+\d\d?)?")
_FEWEST_WORDS_OF_A_SENTENCE = 5
_ROWS_COMPARED = 200
_FEWEST_ROWS_OF_A_PATTERN = 5
_LONGEST_QUOTE = 80


@dataclass
class PublishedTable:
    """The rows of a CSV file or of a workbook. Each is as wide as `headings`."""

    headings: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    """If its rows are from several sheets, the name of each row's own."""
    notes: list[str] = field(default_factory=list)
    """The lines above and below the rows."""
    doubts: list[str] = field(default_factory=list)
    """Why the rows may not be all or right. Each goes on from "The file …"."""


def read_published(data: bytes, origin: str) -> PublishedTable:
    """Return a file's largest table, with the rows of all sheets that have its headings."""
    sheets = _sheets(data, origin)
    _check_size(sheets, origin)
    tables = {sheet.name: _table(sheet, origin) for sheet in sheets if sheet.rows}
    if not tables:
        return PublishedTable()
    main = max(tables.values(), key=lambda table: (len(table.rows) + 1) * len(table.headings))
    alike = {name: table for name, table in tables.items() if table.headings == main.headings}
    whole = _joined(alike) if len(alike) > 1 else main
    for name, table in tables.items():
        if name not in alike and table.rows and len(table.headings) > 1:
            whole.doubts.append(f"also has the sheet '{name}', whose other columns were not read")
    return whole


def _sheets(data: bytes, origin: str) -> list[Sheet]:
    if not is_workbook(data, origin):
        return [Sheet("", csv_rows(data, origin, has_columns=True), [])]
    from deepwell.spreadsheets.workbook import workbook_sheets

    return workbook_sheets(data, origin, iso_dates=True)


def _check_size(sheets: Sequence[Sheet], origin: str) -> None:
    rows = sum(len(sheet.rows) for sheet in sheets)
    width = max((len(cells) for sheet in sheets for _, cells in sheet.rows), default=0)
    if rows > limits.TABLE_ROWS or rows * width > limits.TABLE_CELLS:
        raise LimitError(
            f"{origin} has over {limits.TABLE_ROWS:,} rows or {limits.TABLE_CELLS:,} cells, the "
            "limit for a file. Ask for it in parts."
        )


def _joined(tables: dict[str, PublishedTable]) -> PublishedTable:
    whole = PublishedTable()
    for name, table in tables.items():
        if not set(map(tuple, whole.rows)).isdisjoint(map(tuple, table.rows)):
            whole.doubts.append(f"has rows in the sheet '{name}' that an earlier sheet has too")
        whole.headings = table.headings
        whole.rows += table.rows
        whole.sheets += [name] * len(table.rows)
        whole.doubts += table.doubts
    return whole


def _table(sheet: Sheet, origin: str) -> PublishedTable:
    start = _header_index(sheet.rows)
    header = sheet.rows[start][1]
    table = PublishedTable(notes=[_text(cells) for _, cells in sheet.rows[:start]])
    body = [line for line in sheet.rows[start + 1 :] if line[1] != header]
    if len(header) > 1:
        body = _without_notes(body, len(header), table, is_csv=not sheet.name)
    for number, cells in body:
        if extent(cells) > len(header):
            raise FileError(
                f"Line {number} of {origin} has more values than there are headings, so it is "
                "unclear which is which. Correct that line in a copy, and extract that."
            )
        cells.extend([""] * (len(header) - len(cells)))
    fill_merged_cells(header, body, sheet.merged, origin)
    used = [at for at, name in enumerate(header) if name or any(cells[at] for _, cells in body)]
    table.headings = [header[at] for at in used]
    table.rows = [[_plain(cells[at]) for at in used] for _, cells in body]
    _check_headings(table)
    return table


def _check_headings(table: PublishedTable) -> None:
    """Note a doubt unless the first row, and it alone, names the columns."""
    first, rows = table.headings, table.rows[:_ROWS_COMPARED]
    if _is_a_record(first, rows):
        table.doubts.append(f'starts with "{_quote(first)}", which may be a record and no heading')
        table.headings, table.rows = [""] * len(first), [first, *table.rows]
    elif not _are_headings(first):
        table.doubts.append(f'starts with "{_quote(first)}", which does not name its columns')
    elif len(rows) > _FEWEST_ROWS_OF_A_PATTERN and _lacks_figures(rows[0], rows[1:]):
        table.doubts.append(f'has "{_quote(rows[0])}" below its headings, which may be no record')


def _header_index(rows: Sequence[Line]) -> int:
    """Return the place of the first row that is no title, nor a line such as `Date:,1 May`."""
    extents = Counter(extent(cells) for _, cells in rows[: MOST_TITLE_ROWS + _ROWS_COMPARED])
    del extents[1]
    usual = max(extents, key=lambda width: (extents[width], width), default=1)
    top = list(islice(rows, MOST_TITLE_ROWS))
    for at, (_, cells) in enumerate(top):
        filled = _filled(cells)
        if extent(cells) >= usual and (filled > 1 or usual <= 2):
            return at
        is_title = filled == 1 or 2 * filled <= usual or cells[0].endswith(":")
        if not is_title and not _is_set_apart(top[at:], usual):
            return at
    return 0


def _is_set_apart(rows: Sequence[Line], usual: int) -> bool:
    """Return whether an empty line stands right above the first row of the usual width."""
    gaps = (below[0] - above[0] for above, below in pairwise(rows) if extent(below[1]) >= usual)
    return next(gaps, 1) > 1


def _without_notes(
    body: list[Line], width: int, table: PublishedTable, *, is_csv: bool
) -> list[Line]:
    """Return the rows that are records. The others are added to the table's notes and doubts."""
    end = len(body)
    while end and _filled(body[end - 1][1]) == 1:
        end -= 1
    while end < len(body) and not _starts_notes(body, end):
        end += 1
    records, others = body[:end], body[end:]
    # Most writers of CSV give each row all its cells, the empty ones too.
    if is_csv and sum(len(cells) >= width for _, cells in body) * 2 >= len(records):
        others += [line for line in records if len(line[1]) == 1]
        records = [line for line in records if len(line[1]) > 1]
        if [line for line in records if len(line[1]) < width] == records[-1:]:
            others += records[-1:]
            records = records[:-1]
    records = _without_sums(records, table)
    for number, cells in others:
        table.notes.append(text := _text(cells))
        if not documents.FOOTNOTE.match(text) or messages.FAILED.search(text.casefold()):
            table.doubts.append(f'has "{_quote(cells)}" in line {number}, which is no whole row')
    return records


def _without_sums(records: list[Line], table: PublishedTable) -> list[Line]:
    """Return the rows without a last one of sums. One that has words may be a firm named Total."""
    if not records:
        return records
    label, *values = filter(None, records[-1][1])
    if not value_types.TOTAL.fullmatch(label.casefold()):
        return records
    if all(map(_DIGIT.search, values)):
        return records[:-1]
    table.doubts.append(f'ends with "{_quote(records[-1][1])}", which may be a sum and no record')
    return records


def _starts_notes(body: Sequence[Line], at: int) -> bool:
    """Return whether a row with one value is a sentence, or stands below an empty line."""
    number, cells = body[at]
    return _is_sentence(_text(cells)) or (at > 0 and number - body[at - 1][0] > 1)


def _is_a_record(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Return whether a first row has figures in the same places and patterns as the others."""
    columns = zip(first, zip(*rows, strict=True), strict=False)
    return any(
        _shape(cell) in set(map(_shape, column))
        for cell, column in columns
        if _DIGIT.search(cell) and not _YEAR.fullmatch(cell)
    )


def _lacks_figures(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Return whether a row has only words, such as units, where all the others have figures."""
    columns = zip(first, zip(*rows, strict=True), strict=True)
    cells = [cell for cell, column in columns if all(map(_DIGIT.search, column))]
    return any(cells) and not any(map(_DIGIT.search, cells))


def _are_headings(cells: Sequence[str]) -> bool:
    """Return whether each column but the first has a name, and a lone one is no message."""
    if len(cells) == 1:
        return not _is_sentence(cells[0]) and not re.search(r"[:.!]", cells[0])
    return all(cells[1:])


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _plain(cell: str) -> str:
    found = _AS_TEXT.fullmatch(cell) if cell.startswith("=") else None
    return found[1] if found else cell


def _is_sentence(text: str) -> bool:
    return len(text.split()) >= _FEWEST_WORDS_OF_A_SENTENCE


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _text(cells: Sequence[str]) -> str:
    return " ".join(filter(None, cells))


def _quote(cells: Sequence[str]) -> str:
    return ", ".join(filter(None, cells))[:_LONGEST_QUOTE]
