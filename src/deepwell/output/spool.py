"""Holds records on disk until their columns, and whether the run was whole, are known."""

import json
from collections.abc import Iterable, Iterator
from typing import Literal, TextIO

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
            file.write(json.dumps(record) + "\n")
            self.count += 1
            for name, value in record.items():
                kinds = self._kinds.setdefault(name, set())
                if value is not None:
                    kinds.add(_kind(value))

    def expect(self, columns: Iterable[str]) -> None:
        """Columns to write even when no record has them."""
        for column in columns:
            self._kinds.setdefault(column, set())

    @property
    def columns(self) -> list[str]:
        return sorted(self._kinds, key=lambda name: name.startswith("_"))

    def kind(self, column: str) -> Kind:
        """The narrowest kind that holds every value of the column."""
        kinds = self._kinds[column]
        if kinds == {"integer", "number"}:
            return "number"
        return next(iter(kinds)) if len(kinds) == 1 else "text"

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(0)
        return map(json.loads, self._file)
