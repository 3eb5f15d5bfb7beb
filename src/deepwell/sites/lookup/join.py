"""Gives each row of a sheet once for each of its matches, or once to say that it has none."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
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
# After so many rows with no match, a query that had matches is repeated.
_MOST_UNCONFIRMED_ROWS = 20


class RowAsker(NamedTuple):
    """How rows are looked up in a site or a combination."""

    matches: Callable[[RowTerms, list[Doubt]], Generator[Record, None, None]]
    """Yields a row's matches, and adds what speaks against them to the list."""
    no_match: Callable[[RowTerms], Record]
    """Returns the keys of our own that the latest row has even with no match."""
    columns: Callable[[], list[str]]
    """Returns the keys of every record, or none until the site's fields are known."""

    has_unconfirmed_answers: Callable[[], bool]
    """Returns whether a site has had no results since it last showed that it finds any."""
    confirm_empty_answers: Callable[[], list[Doubt]]
    """Tests those sites, and returns what speaks against their empty answers."""


@dataclass
class _RowAnswer:
    """The answer to a query, which all the rows that ask it share."""

    place: range
    """Where its matches are stored, or else the one record that stands for none."""
    has_matches: bool
    doubts: list[Doubt]
    is_final: bool = False
    """Whether nothing that the site does later can add to its doubts."""

    @property
    def match(self) -> Match:
        if self.has_matches:
            return "found"
        return "none" if all(doubt.is_accepted for doubt in self.doubts) else "refused"

    @property
    def reason(self) -> str | None:
        return " ".join(dict.fromkeys(doubt.message for doubt in self.doubts)) or None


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

    def split_key(self, key: Sequence[str]) -> tuple[str, ...]:
        """Remember the sheet's columns in a key. Return the others, as the site names them."""
        self._sheet_key = [name for name in key if name in self._columns]
        fields = {f"{_SITE_PREFIX}_{name}": name for name in self._columns}
        return tuple(fields.get(name, name) for name in key if name not in self._columns)

    def key(self, site_key: Sequence[str]) -> list[str]:
        """Return the key of a row with its match. By default, a row is known by all its cells."""
        if not (site_key or self._sheet_key):
            return []
        return [*(self._sheet_key or self._columns), *map(self._column_of, site_key)]

    def columns(self, site_columns: Sequence[str]) -> list[str]:
        """Return the sheet's columns, then the site's fields, then deepwell's own keys."""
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
                is_last = number in (limit, len(self.sheet.rows))
                if is_last or not _must_wait(answer, len(waiting), asker):
                    _make_final([own for _, own in waiting], asker.confirm_empty_answers())
                    columns = asker.columns()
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


def _must_wait(latest: _RowAnswer, rows_waiting: int, asker: RowAsker) -> bool:
    """Return whether rows are held back until a site's columns are known, or it is seen to work."""
    if not latest.has_matches and not asker.columns():
        return True
    return asker.has_unconfirmed_answers() and rows_waiting < _MOST_UNCONFIRMED_ROWS


def _make_final(answers: Iterable[_RowAnswer], last_doubts: list[Doubt]) -> None:
    for answer in answers:
        if not answer.is_final:
            answer.doubts += last_doubts
            answer.is_final = True


def _answers(
    queries: RowQueries, asker: RowAsker, stored: RecordBuffer, limit: int | None
) -> Generator[_RowAnswer, None, None]:
    """Yield the answer to each query. Equal ones are asked once, and an empty one never."""
    known: dict[RowTerms, _RowAnswer] = {}
    no_value = f"The row has nothing to look up in {' or '.join(queries.required_columns)}."
    for terms in queries.terms:
        if not terms:
            place = stored.extend([asker.no_match(terms)])
            doubt = Doubt(no_value, is_accepted=False)
            yield _RowAnswer(place, has_matches=False, doubts=[doubt], is_final=True)
        elif terms in known:
            yield known[terms]
        else:
            doubts: list[Doubt] = []
            # The query stays open until its rows are given, so that it can be tested at the limit.
            with closing(asker.matches(terms, doubts)) as matches:
                found = stored.extend(islice(matches, limit))
                place = found or stored.extend([asker.no_match(terms)])
                known[terms] = _RowAnswer(place, has_matches=bool(found), doubts=doubts)
                yield known[terms]
