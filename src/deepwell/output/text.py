"""JSON Lines, JSON and CSV, each written as its records arrive."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from deepwell.records import Record
from deepwell.spreadsheets.escaping import escape_formula

# Valid inside JSON strings, but some readers split lines at them.
_LINE_SEPARATORS = "\x85\u2028\u2029"
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def as_json(value: object) -> str:
    text = _encode(value)
    if not text.isascii():
        for separator in _LINE_SEPARATORS:
            if separator in text:
                text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


def as_text(value: object) -> str:
    """Return a value for a cell: text as it is, null as nothing, and anything else as JSON."""
    return value if isinstance(value, str) else "" if value is None else as_json(value)


def write_json(records: Iterable[Record], stream: TextIO) -> None:
    stream.write("[")
    for number, record in enumerate(records):
        stream.write(("," if number else "") + "\n" + as_json(record))
    stream.write("\n]\n")


def write_csv(records: Iterable[Record], stream: TextIO, columns: list[str]) -> None:
    writer = csv.writer(stream)
    if columns:
        writer.writerow(map(escape_formula, columns))
    for record in records:
        writer.writerow(escape_formula(as_text(record.get(column))) for column in columns)
