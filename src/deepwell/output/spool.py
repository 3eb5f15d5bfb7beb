"""Buffers records on disk until their columns, and whether the run is complete, are known."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Literal, TextIO

from deepwell.errors import FileError
from deepwell.output.text import as_json
from deepwell.records import Record

ColumnType = Literal["integer", "long integer", "number", "texts", "text"]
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


class Spool:
    """Records in a temporary JSON Lines file, with the types seen in each column."""

    def __init__(self, file: TextIO, records: Iterable[Record]) -> None:
        self._file = file
        self._types: dict[str, set[ColumnType]] = {}
        self.count = 0
        for record in records:
            file.write(as_json(record) + "\n")
            self.count += 1
            for name, value in record.items():
                if (types := self._types.get(name)) is None:
                    types = self._types[name] = set()
                if value is not None:
                    types.add("text" if type(value) is str else type_of(value))

    def expect(self, types: Mapping[str, ColumnType | None]) -> None:
        """Add columns to write even if no record has them, with their types where known."""
        for column, column_type in types.items():
            self._types.setdefault(column, set()).update([column_type] if column_type else [])

    @property
    def columns(self) -> list[str]:
        return sorted(self._types, key=lambda name: name.startswith("_"))

    def column_type(self, column: str) -> ColumnType:
        """Return the narrowest type that holds every value of the column."""
        types = self._types[column]
        if types == {"integer", "number"}:
            return "number"
        if types == {"integer", "long integer"}:
            return "long integer"
        return next(iter(types)) if len(types) == 1 else "text"

    def copy_lines(self, stream: TextIO) -> None:
        """Write the records as JSON Lines, without parsing them again."""
        self._file.seek(0)
        shutil.copyfileobj(self._file, stream)

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(0)
        # One call to the decoder for many lines is several times as fast as one for each.
        while lines := self._file.readlines(_BATCH_CHARACTERS):
            yield from json.loads(f"[{','.join(lines)}]")


@contextmanager
def spooled(records: Iterable[Record]) -> Iterator[Spool]:
    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as file:
        try:
            spool = Spool(file, records)
        except OSError as error:
            raise FileError(f"Cannot keep the records: {error.strerror}.") from error
        yield spool
