"""Records as a table for a person to read."""

from collections.abc import Iterable
from itertools import islice
from typing import TextIO

from deepwell.credentials import redact
from deepwell.language.regex import regex
from deepwell.output.text import as_text
from deepwell.records import SOURCE_KEYS, Record, in_column_order

_ROWS_PER_TABLE = 200
_MIN_COLUMN_WIDTH = 9
_CONTROL_CHARACTERS = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return the text without secrets, and without control characters that drive a terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", redact(text))


def write_table(records: Iterable[Record], stream: TextIO) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(file=stream, markup=False, highlight=False, emoji=False)
    remaining = iter(records)
    names: dict[str, None] = {}
    while rows := list(islice(remaining, _ROWS_PER_TABLE)):
        names |= dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in in_column_order(names) if name not in SOURCE_KEYS]
        fitting = max(1, console.width // _MIN_COLUMN_WIDTH)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in columns[:fitting]:
            table.add_column(printable(column), overflow="fold")
        for row in rows:
            table.add_row(*(printable(_cell(row, name)) for name in columns[:fitting]))
        console.print(table)
        if left_out := columns[fitting:]:
            console.print(printable(f"No room for {', '.join(left_out)}: use --format csv."))


def _cell(record: Record, name: str) -> str:
    value = record.get(name)
    if name == "_files" and value:
        return "\n".join(as_text(file.get("path")) for file in value)
    return _shown(value)


def _shown(value: object) -> str:
    """Return a list with commas between its items, and an inner table with a line for each row."""
    if isinstance(value, dict):
        members = (pair for pair in value.items() if pair[1] is not None)
        return "; ".join(f"{name}: {_shown(member)}" for name, member in members)
    if isinstance(value, list):
        is_table = any(isinstance(item, dict) for item in value)
        return ("\n" if is_table else ", ").join(map(_shown, value))
    return as_text(value)
