"""Buffers records on disk until their columns, and whether the run is complete, are known."""

import json
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from tempfile import TemporaryFile
from typing import Literal, TextIO

from deepwell.errors import FileError
from deepwell.output.text import as_json
from deepwell.records import Record, in_column_order

ColumnType = Literal[
    "integer", "long integer", "number", "date", "time", "UTC time", "texts", "text"
]
_BATCH_CHARACTERS = 2**16
_INT64 = range(-(2**63), 2**63)
# A double holds each of these exactly. An integer outside them is a long one.
_EXACT_IN_A_DOUBLE = range(-(2**53), 2**53 + 1)


def type_of(value: object) -> ColumnType:
    if type(value) is int and value in _INT64:
        return "integer" if value in _EXACT_IN_A_DOUBLE else "long integer"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "texts"
    return "number" if isinstance(value, float) else "text"


def _date_type(value: object) -> ColumnType:
    """Return the type of a value in a column of dates. One that would lose its zone is text."""
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        return "text"
    if not moment or value not in (moment.date().isoformat(), moment.isoformat()):
        return "text"
    if moment.tzinfo:
        return "UTC time" if moment.utcoffset() == timedelta() else "text"
    return "time" if value == moment.isoformat() else "date"


def _common_type(types: set[ColumnType]) -> ColumnType:
    if types == {"integer", "number"}:
        return "number"
    if types == {"integer", "long integer"}:
        return "long integer"
    if types == {"date", "time"}:
        return "time"
    return next(iter(types)) if len(types) == 1 else "text"


class Spool:
    """Records in a temporary JSON Lines file, with the types seen in each column."""

    def __init__(self, file: TextIO, records: Iterable[Record]) -> None:
        self._file = file
        self._types: dict[str, set[ColumnType]] = {}
        self.count = 0
        self.date_columns: Collection[str] = ()
        """The columns whose ISO texts are dates."""
        self._fewest_keys = sys.maxsize
        self._blank: Record | None = None
        for record in records:
            file.write(as_json(record) + "\n")
            self.count += 1
            self._fewest_keys = min(self._fewest_keys, len(record))
            for name, value in record.items():
                if (types := self._types.get(name)) is None:
                    types = self._types[name] = set()
                if value is not None:
                    types.add("text" if type(value) is str else type_of(value))

    def expect(self, types: Mapping[str, ColumnType | None]) -> None:
        """Add columns to write even if no record has them, with their types where known."""
        for column, column_type in types.items():
            self._types.setdefault(column, set()).update([column_type] if column_type else [])

    def fill_late_columns(self) -> None:
        """From now on, give every record all the columns, with null for those that it lacks."""
        if self._fewest_keys < len(self._types):
            self._blank = dict.fromkeys(in_column_order(self._types))

    @property
    def columns(self) -> list[str]:
        return sorted(self._types, key=lambda name: name.startswith("_"))

    def column_type(self, column: str) -> ColumnType:
        """Return the narrowest type that holds every value of the column."""
        return _common_type(self._types[column])

    def column_types(self) -> dict[str, ColumnType | None]:
        """Return the type of each column, with dates told from text. One with no value has None."""
        found = {
            name: self.column_type(name) if self._types[name] else None for name in self.columns
        }
        dates: dict[str, set[ColumnType]] = {
            name: set() for name in self.date_columns if found.get(name) == "text"
        }
        for record in self if dates else ():
            for name, types in dates.items():
                if (value := record.get(name)) is not None:
                    types.add(_date_type(value))
        return found | {name: _common_type(types) for name, types in dates.items()}

    def copy_lines(self, stream: TextIO) -> None:
        """Write the records as JSON Lines, if possible without parsing them again."""
        if self._blank:
            stream.writelines(as_json(record) + "\n" for record in self)
            return
        self._file.seek(0)
        shutil.copyfileobj(self._file, stream)

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(0)
        # One call to the decoder for many lines is several times as fast as one for each.
        while lines := self._file.readlines(_BATCH_CHARACTERS):
            records = json.loads(f"[{','.join(lines)}]")
            yield from (self._blank | record for record in records) if self._blank else records


@contextmanager
def spooled(records: Iterable[Record]) -> Iterator[Spool]:
    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as file:
        try:
            spool = Spool(file, records)
        except OSError as error:
            raise FileError(f"Cannot keep the records: {error.strerror}.") from error
        yield spool
