"""Records as a table for a person to read, with one line for each."""

import time
from collections.abc import Iterable, Iterator
from string import punctuation
from typing import TextIO
from urllib.parse import quote

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from deepwell.language.regex import regex
from deepwell.output.table_layout import GAP, ColumnSize, column_widths
from deepwell.output.terminal import printable
from deepwell.output.text import as_text
from deepwell.records import (
    BEFORE_KEY,
    CAPTURE_KEY,
    CHANGE_KEY,
    FILES_KEY,
    SOURCE_KEYS,
    Record,
    in_column_order,
)

_MOST_ROWS_HELD = 200
_MOST_SECONDS_HELD = 3
_ADDRESS = regex(r"https?://\S+")
_NUMERIC = regex(r"[\d\s.,:/+TZ-]{1,32}")
"""A number, a date or a time, which would mislead if it were cut."""
_ELLIPSIS = "…"
_CHANGE_STYLES = {"added": "green", "changed": "yellow", "removed": "red"}


def write_table(records: Iterable[Record], stream: TextIO) -> None:
    """Write the records. On a terminal they are cut to its width, and elsewhere they are whole."""
    table = _Table(stream)
    for rows in _batches(records):
        table.print_rows(rows)
    table.print_omissions()


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Yield enough records at a time to size the columns, without keeping a slow run waiting."""
    rows: list[Record] = []
    started = time.monotonic()
    for record in records:
        if not rows:
            started = time.monotonic()
        rows.append(record)
        if len(rows) == _MOST_ROWS_HELD or time.monotonic() - started > _MOST_SECONDS_HELD:
            yield rows
            rows = []
    if rows:
        yield rows


class _Table:
    """Prints rows as they come. It repeats its headings when the columns have changed."""

    def __init__(self, stream: TextIO) -> None:
        self._console = Console(file=stream, highlight=False, soft_wrap=True)
        self._room = self._console.width if stream.isatty() else None
        self._columns: dict[str, ColumnSize] = {}
        self._widths: dict[str, int] = {}
        self._left_out: dict[str, None] = {}
        self._has_cut = False

    def print_rows(self, rows: list[Record]) -> None:
        texts = [_texts(row) for row in rows]
        for row in texts:
            self._measure(row)
        columns = [self._columns[name] for name in in_column_order(self._columns)]
        widths = column_widths(columns, self._room)
        self._left_out |= {
            column.name: None
            for column in columns
            if column.value_width and column.name not in widths
        }
        lines = self._headings(widths) if widths != self._widths else []
        self._widths = widths
        for record, row in zip(rows, texts, strict=True):
            lines += [self._line(row), *_changes(record)]
        self._console.print(Text("\n").join(lines))

    def print_omissions(self) -> None:
        omissions = []
        if self._has_cut:
            omissions.append("Long values are cut.")
        if self._left_out:
            omissions.append(f"No room for {', '.join(map(_one_line, self._left_out))}.")
        if omissions:
            advice = "For all of it, use -o FILE or --format csv."
            self._console.print(Text(" ".join([*omissions, advice]), "dim"), soft_wrap=False)

    def _measure(self, row: dict[str, str]) -> None:
        for name, text in row.items():
            if name not in self._columns:
                self._columns[name] = ColumnSize(name, cell_len(_one_line(name)))
            if text:
                column = self._columns[name]
                column.value_width = max(column.value_width, cell_len(text))
                column.has_only_addresses &= _is_address(text)
                column.is_numeric &= bool(_NUMERIC.fullmatch(text))

    def _headings(self, widths: dict[str, int]) -> list[Text]:
        names = [_fitted(Text(_one_line(name), "bold"), width) for name, width in widths.items()]
        rules = [Text("─" * width, "dim") for width in widths.values()]
        space = [Text()] if self._widths else []
        return [*space, _joined(names), _joined(rules)]

    def _line(self, row: dict[str, str]) -> Text:
        fields = (name for name in self._widths if not name.startswith("_"))
        first_field = next(fields, None)
        cells = []
        for name, width in self._widths.items():
            text = row.get(name, "")
            self._has_cut |= cell_len(text) > width
            cell = _cell(name, text, width)
            # The column with the record's address may have no room, so its first field links too.
            address = row.get("link", "") if name == first_field and not _is_address(text) else text
            if _is_address(address):
                cell.stylize(Style(link=quote(address, safe=punctuation, errors="replace")))
            cells.append(_fitted(cell, width))
        return _joined(cells)


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def _cell(name: str, text: str, width: int) -> Text:
    if name == CHANGE_KEY:
        return Text(text, _CHANGE_STYLES.get(text, ""))
    if not _is_address(text) or len(text) <= width:
        return Text(text)
    return Text(_end_of_address(text, width))


def _end_of_address(address: str, width: int) -> str:
    """Return the last whole parts of the path that fit, since addresses differ at their ends."""
    end = address[1 - width :]
    first_slash = max(end.rstrip("/").find("/"), 0)
    return _ELLIPSIS + end[first_slash:]


def _fitted(text: Text, width: int) -> Text:
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def _joined(cells: list[Text]) -> Text:
    line = Text(" " * GAP).join(cells)
    line.rstrip()
    return line


def _texts(record: Record) -> dict[str, str]:
    """Return the text of each of a record's cells."""
    hidden = (*SOURCE_KEYS, CAPTURE_KEY)
    values = {name: value for name, value in record.items() if name not in hidden}
    if isinstance(record.get(BEFORE_KEY), dict):
        del values[BEFORE_KEY]
    if files := values.get(FILES_KEY):
        values[FILES_KEY] = [file.get("path") for file in files]
    return {name: _one_line(value) for name, value in values.items()}


def _changes(record: Record) -> Iterator[Text]:
    """Yield a line with the old and the new value of each field that has changed. None is cut."""
    before = record.get(BEFORE_KEY)
    for name, value in before.items() if isinstance(before, dict) else ():
        old, new = _one_line(value) or "(empty)", _one_line(record.get(name)) or "(empty)"
        yield Text.assemble(
            (f"    {_one_line(name)}: ", "dim"), (old, "red"), " → ", (new, "green")
        )


def _one_line(value: object) -> str:
    return printable(" ".join(_shown(value).split()))


def _shown(value: object) -> str:
    """Return a list with commas between its items, and an inner table with bars between rows."""
    if isinstance(value, dict):
        members = (pair for pair in value.items() if pair[1] is not None)
        return "; ".join(f"{name}: {_shown(member)}" for name, member in members)
    if isinstance(value, list):
        is_table = any(isinstance(item, dict) for item in value)
        return (" | " if is_table else ", ").join(map(_shown, value))
    return as_text(value)
