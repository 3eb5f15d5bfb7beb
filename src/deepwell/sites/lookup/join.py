"""Gives each row of a sheet once for each of its matches, or once to say that it has none."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple

from deepwell.inference.columns import TypeHints
from deepwell.records import (
    CAPTURE_KEY,
    FILES_KEY,
    QUERY_KEY,
    SITE_KEY,
    SOURCE_KEYS,
    UNITS_KEY,
    Record,
)
from deepwell.sites.details.columns import free_name
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.job_findings import Doubt
from deepwell.sites.lookup.row_terms import RowQueries, RowTerms
from deepwell.sites.lookup.sheet import LookupSheet

Match = Literal["found", "none", "refused"]
"""`refused` is any row with no answer: one that was not asked, failed or is unproven too."""

_MATCH_KEY, _REASON_KEY = "_match", "_reason"
_LAST_KEYS = (FILES_KEY, UNITS_KEY, *SOURCE_KEYS, CAPTURE_KEY, QUERY_KEY)
_OWN_KEYS = (SITE_KEY, _MATCH_KEY, _REASON_KEY, *_LAST_KEYS)
_SITE_PREFIX = "site"


class RowAsker(NamedTuple):
    """How rows are looked up in a site or a combination."""

    matches: Callable[[RowTerms, list[Doubt]], Generator[Record, None, None]]
    """Yields a row's matches, and adds what speaks against them to the list."""
    no_match: Callable[[RowTerms], Record]
    """Returns the keys of our own that the latest row has even with no match."""
    columns: Callable[[], list[str]]
    """Returns the keys of every record, or none until the site's fields are known."""


class _RowAnswer(NamedTuple):
    """The answer to a row's query."""

    match: Match
    reason: str | None
    place: range
    """Where its matches are stored, or else the one record that stands for none."""


class Lookup:
    """Joins a sheet's rows and their matches.

    The sheet's columns keep their names. A site's field with one of them becomes `site_NAME`.
    """

    def __init__(self, sheet: LookupSheet) -> None:
        self.sheet = sheet
        self.counts: Counter[str] = Counter()
        """How many rows have been given with each `_match`."""
        self._columns = [
            free_name(f"sheet{name}", sheet.headings, "sheet") if name in _OWN_KEYS else name
            for name in sheet.headings
        ]
        self._names: dict[str, str] = {}
        """The column of each of the site's fields."""
        self._sheet_key: Sequence[str] = ()

    def take_key(self, key: Sequence[str]) -> tuple[str, ...]:
        """Keep those of a key's columns that are the sheet's. Return the site's, by their names."""
        self._sheet_key = [name for name in key if name in self._columns]
        fields = {f"{_SITE_PREFIX}_{name}": name for name in self._columns}
        return tuple(fields.get(name, name) for name in key if name not in self._columns)

    def key(self, site_key: Sequence[str]) -> list[str]:
        """Return the key of a row with its match. By default, a row is known by all its cells."""
        if not (site_key or self._sheet_key):
            return []
        return [*(self._sheet_key or self._columns), *map(self._column_of, site_key)]

    def columns(self, site_columns: Sequence[str]) -> list[str]:
        fields = [self._column_of(name) for name in site_columns if name not in _LAST_KEYS]
        own = [name for name in site_columns if name in _LAST_KEYS]
        return [*self._columns, *fields, _MATCH_KEY, _REASON_KEY, *own]

    def date_columns(self, site_dates: Iterable[str]) -> list[str]:
        return [*self.sheet.date_columns, *map(self._column_of, site_dates)]

    def type_hints(self, site_hints: TypeHints) -> TypeHints:
        """Return the hints by which the sheet's own columns stay as they were written."""
        hints = site_hints.renamed(self._names)
        return replace(hints, kept=[*hints.kept, *self._columns])

    def _column_of(self, field: str) -> str:
        if field not in self._names:
            taken = [*self._columns, *self._names.values()]
            self._names[field] = free_name(field, taken, _SITE_PREFIX)
        return self._names[field]

    def records(
        self, queries: RowQueries, asker: RowAsker, limit: int | None
    ) -> Generator[Record, None, None]:
        """Yield the rows in their order, with the matches of their `queries`."""
        waiting: list[tuple[list[object], _RowAnswer]] = []
        with (
            closing(RecordBuffer()) as stored,
            closing(_answers(queries, asker, stored, limit)) as answers,
        ):
            for number, answer in enumerate(answers, 1):
                waiting.append((self.sheet.rows[number - 1], answer))
                columns = asker.columns()
                # Rows with no match wait until the site's columns are known, since they get them.
                if columns or answer.match == "found" or number in (limit, len(self.sheet.rows)):
                    for cells, own in waiting:
                        yield from self._joined(cells, own, stored.at(own.place), columns)
                    waiting = []

    def _joined(
        self, cells: list[object], answer: _RowAnswer, records: Iterable[Record], columns: list[str]
    ) -> Iterator[Record]:
        self.counts[answer.match] += 1
        row = dict.fromkeys(columns) | dict(zip(self._columns, cells, strict=True))
        outcome = {_MATCH_KEY: answer.match, _REASON_KEY: answer.reason}
        for record in records:
            yield row | {self._column_of(name): value for name, value in record.items()} | outcome


def _answers(
    queries: RowQueries, asker: RowAsker, stored: RecordBuffer, limit: int | None
) -> Generator[_RowAnswer, None, None]:
    """Yield the answer to each query. Equal ones are asked once, and an empty one never."""
    known: dict[RowTerms, _RowAnswer] = {}
    no_value = f"The row has nothing to look up in {' or '.join(queries.needed)}."
    for terms in queries.terms:
        if not terms:
            yield _RowAnswer("refused", no_value, stored.extend([asker.no_match(terms)]))
            continue
        if terms in known:
            yield known[terms]
            continue
        doubts: list[Doubt] = []
        # The query stays open until its rows are given, so that it can be tested at the limit.
        with closing(asker.matches(terms, doubts)) as matches:
            place = stored.extend(islice(matches, limit))
            match = _match(doubts, has_records=bool(place))
            reason = " ".join(dict.fromkeys(doubt.message for doubt in doubts)) or None
            known[terms] = _RowAnswer(
                match, reason, place or stored.extend([asker.no_match(terms)])
            )
            yield known[terms]


def _match(doubts: Sequence[Doubt], *, has_records: bool) -> Match:
    if has_records:
        return "found"
    return "none" if all(doubt.is_accepted for doubt in doubts) else "refused"
