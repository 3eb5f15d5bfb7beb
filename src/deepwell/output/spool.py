"""Holds records on disk until their columns, and whether the run was whole, are known."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Literal, TextIO

from deepwell.errors import FileError
from deepwell.output.text import as_json
from deepwell.records import Record

Kind = Literal["integer", "number", "texts", "text"]
_INT64 = range(-(2**63), 2**63)


def _kind(value: object) -> Kind:
    if type(value) is int and value in _INT64:
        return "integer"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "texts"
    return "number" if isinstance(value, float) else "text"


class Spool:
    def __init__(self, file: TextIO, records: Iterable[Record]) -> None:
        self._file = file
        self._kinds: dict[str, set[Kind]] = {}
        self.count = 0
        for record in records:
            file.write(as_json(record) + "\n")
            self.count += 1
            for name, value in record.items():
                kinds = self._kinds.setdefault(name, set())
                if value is not None:
                    kinds.add(_kind(value))

    def expect(self, kinds: Mapping[str, Kind | None]) -> None:
        """Columns to write even when no record has them, and their kinds where known."""
        for column, kind in kinds.items():
            self._kinds.setdefault(column, set()).update([kind] if kind else [])

    @property
    def columns(self) -> list[str]:
        return sorted(self._kinds, key=lambda name: name.startswith("_"))

    def kind(self, column: str) -> Kind:
        """The narrowest kind that holds every value of the column."""
        kinds = self._kinds[column]
        if kinds == {"integer", "number"}:
            return "number"
        return next(iter(kinds)) if len(kinds) == 1 else "text"

    def copy_lines(self, stream: TextIO) -> None:
        """The spool is JSON Lines already."""
        self._file.seek(0)
        shutil.copyfileobj(self._file, stream)

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(0)
        return map(json.loads, self._file)


@contextmanager
def spooled(records: Iterable[Record]) -> Iterator[Spool]:
    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as file:
        try:
            spool = Spool(file, records)
        except OSError as error:
            raise FileError(f"Cannot keep the records: {error.strerror}.") from error
        yield spool
