"""Settles the type of each column of one site's records, those of lists and inner tables too."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from deepwell.inference.dates import DateColumn
from deepwell.inference.numbers import NumberColumn
from deepwell.language import typed_columns
from deepwell.language.matching import name_words
from deepwell.language.typed_columns import PLACEHOLDER
from deepwell.records import UNITS_KEY, Record

Converter = Callable[[str], object]


@dataclass(frozen=True)
class TypeHints:
    """What is known of a site's columns, apart from their values."""

    kept: Collection[str] = ()
    """The columns to leave as they are. One of an inner table is named `table.column`."""
    date_order: str | None = None
    """The order in which the site's form takes a date, such as `DMY`."""

    def renamed(self, names: Mapping[str, str]) -> "TypeHints":
        """Return the hints for records whose columns have been given other names."""
        paths = (path.partition(".") for path in self.kept)
        kept = [names.get(name, name) + dot + inner for name, dot, inner in paths]
        return TypeHints(kept, self.date_order)


@dataclass
class ColumnTypes:
    """The columns that have been given a type."""

    converters: dict[str, Converter] = field(default_factory=dict)
    dates: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)

    def apply(self, record: Record) -> Record:
        """Return the record with its typed values, and with the units that they have lost."""
        typed = self._members(record, "")
        if self.units:
            typed[UNITS_KEY] = dict(self.units)
        return typed

    def _members(self, members: Mapping[str, Any], prefix: str) -> Record:
        return {name: self._value(value, prefix + name) for name, value in members.items()}

    def _value(self, value: object, path: str) -> object:
        if isinstance(value, str):
            if not (convert := self.converters.get(path)):
                return value
            return None if PLACEHOLDER.fullmatch(value) else convert(value)
        if isinstance(value, list):
            return [self._value(item, path) for item in value]
        return self._members(value, f"{path}.") if isinstance(value, dict) else value


class ColumnSurvey:
    """The types that each column may still have. It does not grow with the records."""

    def __init__(self) -> None:
        self._candidates: dict[str, list[DateColumn | NumberColumn]] = {}

    def add(self, members: Mapping[str, Any], prefix: str = "") -> None:
        for name, value in members.items():
            if not name.startswith("_"):
                self._add_value(value, prefix + name)

    def _add_value(self, value: object, path: str) -> None:
        candidates = self._candidates.get(path)
        if isinstance(value, str):
            if candidates != [] and not PLACEHOLDER.fullmatch(value):
                candidates = candidates or [DateColumn(), NumberColumn()]
                self._candidates[path] = [column for column in candidates if column.add(value)]
        elif isinstance(value, list):
            for item in value:
                self._add_value(item, path)
        elif isinstance(value, dict):
            self.add(value, f"{path}.")
        elif value is not None:
            self._candidates[path] = []

    def settle(self, hints: TypeHints) -> ColumnTypes:
        """Return the type of each column whose values can be read in just one way."""
        columns = {
            path: candidates[0]
            for path, candidates in self._candidates.items()
            if candidates and path not in hints.kept and not _is_named_as_code(path, candidates[0])
        }
        order = hints.date_order
        dates = [column for column in columns.values() if isinstance(column, DateColumn)]
        if order and not all(column.allows(order) for column in dates):
            order = None  # The site shows its dates in another order than it takes them.
        types = ColumnTypes()
        for path, column in columns.items():
            convert: Converter | None
            if isinstance(column, DateColumn):
                if convert := column.converter(order):
                    types.dates.append(path)
            elif (convert := column.converter()) and column.unit:
                types.units[path] = column.unit
            if convert:
                types.converters[path] = convert
        return types


def _is_named_as_code(path: str, column: DateColumn | NumberColumn) -> bool:
    """Return True for `case_no`, and False for `no_of_units` and the dates of `reference_date`."""
    words = [word for word in name_words(path.rpartition(".")[2] or path) if not word.isdecimal()]
    if isinstance(column, DateColumn):
        words = words[-1:]
    elif column.unit or typed_columns.COUNT_NAME.search(" ".join(words)):
        return False
    return typed_columns.CODE_NAMES.search(*words) or any(
        word.endswith(typed_columns.CODE_ENDINGS) for word in words
    )
