"""Finds the rows of a list's page in the list's export, which may write their values otherwise."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.pages.urls import address_parts, is_url
from deepwell.records import Record
from deepwell.shares import HALF
from deepwell.sites.evidence.agreement import cell_of
from deepwell.sites.routes.files.data_file import DataFile
from deepwell.values.numbers import cell_number
from deepwell.values.shown_dates import dates_in

Readings = Callable[[str], set[Hashable]]
"""Gives all that a text may mean. Two texts agree if they share a reading."""

_LONGEST_FIGURE = 40
_SMALL_NUMBER = regex(r"\W*\d{1,4}\W*")


@dataclass(frozen=True)
class _Pairing:
    """A field of the list, and a column of the export that has each of its values."""

    field: str
    column: str
    places: list[set[int]]
    """For each row of the page, the export's rows that have its value."""


class ExportIndex:
    """An export's rows, by the values of each column."""

    def __init__(self, file: DataFile) -> None:
        self.file = file
        self._indexes: dict[tuple[str, Readings], dict[Hashable, list[int]]] = {}

    def places_of(self, records: Sequence[Record], *, is_whole_list: bool) -> list[int] | None:
        """Return the export's row for each record, or None unless all are found beyond doubt.

        If the export `is_whole_list` and no more, any of several like rows will do.
        """
        for readings in (_as_text, _as_value):
            pairings = self._pairings(records, readings)
            groups = [_consistent_with(anchor, pairings) for anchor in pairings]
            group = max(groups, key=_strength, default=[])
            if group and _tells_apart(group, records):
                places = self._assigned(group, records, is_whole_list)
                if places is not None:
                    return places
        return None

    def _pairings(self, records: Sequence[Record], readings: Readings) -> list[_Pairing]:
        pairings = []
        for field in records[0]:
            texts = [cell_of(record, field) for record in records]
            if not any(texts):
                continue
            meanings = list(map(readings, texts))
            for column in self.file.columns:
                index = self._index(column, readings)
                if all(any(one in index for one in own) for own in meanings):
                    places = [{at for one in own for at in index.get(one, ())} for own in meanings]
                    pairings.append(_Pairing(field, column, places))
        return pairings

    def _index(self, column: str, readings: Readings) -> dict[Hashable, list[int]]:
        if (column, readings) not in self._indexes:
            by_text: dict[str, list[int]] = defaultdict(list)
            for at, record in enumerate(self.file.records):
                by_text[record[column] or ""].append(at)
            index = self._indexes[column, readings] = {}
            for text, places in by_text.items():
                for meaning in readings(text):
                    index.setdefault(meaning, []).extend(places)
        return self._indexes[column, readings]

    def _assigned(
        self, group: Sequence[_Pairing], records: Sequence[Record], is_whole_list: bool
    ) -> list[int] | None:
        """Return a different row for each record, or None if one could be another record's."""
        exported, candidates = self.file.records, _candidates(group)
        if not is_whole_list:
            if not self._identifies(group, records):
                return None
            if any(exported[at] != exported[min(own)] for own in candidates for at in own):
                return None
        taken: dict[int, None] = {}
        for own in candidates:
            if not (free := own - taken.keys()):
                return None
            taken[min(free)] = None
        return list(taken)

    def _identifies(self, group: Sequence[_Pairing], records: Sequence[Record]) -> bool:
        """Return whether the pairings have a column of ids, or else all that the rows show."""
        if set(_shown_fields(records)) <= {pairing.field for pairing in group}:
            return True
        exported = self.file.records
        columns = ({record[pairing.column] for record in exported} for pairing in group)
        return any(len(values) == len(exported) for values in columns)


def _as_text(text: str) -> set[Hashable]:
    """Return a text without its case and signs. A link stands for any id in it too."""
    if is_url(text):
        return {text, *(match_key(part) for part in address_parts(text) if re.search(r"\d", part))}
    return {match_key(text)}


def _as_value(text: str) -> set[Hashable]:
    """Return a text's own readings, and the day or the number that it is in each notation."""
    found = _as_text(text)
    if len(text) <= _LONGEST_FIGURE and re.search(r"\d", text):
        days = [day for readings in dates_in(text)[:1] for day in readings.values()]
        found.update(days or _numbers_in(text))
    return found


def _numbers_in(text: str) -> Iterator[Hashable]:
    numbers = (cell_number(text.strip("$€£¥ "), mark) for mark in ".,")
    return (number for number in numbers if number is not None)


def _candidates(group: Sequence[_Pairing]) -> list[set[int]]:
    """Return for each record the export's rows that agree with it in all the pairings."""
    return [set.intersection(*own) for own in zip(*(one.places for one in group), strict=True)]


def _consistent_with(anchor: _Pairing, pairings: Sequence[_Pairing]) -> list[_Pairing]:
    """Return a pairing, and as many others as leave each record some row of the export."""
    group = [anchor]
    for other in pairings:
        is_new = all(other.field != own.field for own in group)
        if is_new and all(_candidates([*group, other])):
            group.append(other)
    return group


def _strength(group: Sequence[_Pairing]) -> tuple[int, int]:
    return len(group), -sum(map(len, _candidates(group)))


def _tells_apart(group: Sequence[_Pairing], records: Sequence[Record]) -> bool:
    """Return whether the paired values differ between most records, and are no chance match."""
    fields = [pairing.field for pairing in group]
    # Any table with serial numbers has the same small ones.
    if len(fields) == 1 and all(_is_small_number(cell_of(one, *fields)) for one in records):
        return False
    return _distinct(records, fields) > HALF * _distinct(records, _shown_fields(records))


def _is_small_number(text: str) -> bool:
    """Return whether a text is a number of a few digits, or a link, which may have one."""
    return is_url(text) or bool(_SMALL_NUMBER.fullmatch(text))


def _shown_fields(records: Sequence[Record]) -> list[str]:
    """Return the fields that have some value, and no link."""
    texts = {field: [cell_of(record, field) for record in records] for field in records[0]}
    return [field for field, own in texts.items() if any(own) and not any(map(is_url, own))]


def _distinct(records: Sequence[Record], fields: Sequence[str]) -> int:
    return len({tuple(cell_of(record, field) for field in fields) for record in records})
