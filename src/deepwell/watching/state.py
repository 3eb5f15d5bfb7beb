"""Reads and writes what a watch knows. A change is stored with its version, and reported later."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache

from deepwell.output.diff import as_change
from deepwell.output.text import as_json
from deepwell.records import Record
from deepwell.sites.site import Site
from deepwell.watching.database import StateDatabase
from deepwell.watching.guesses import with_guesses
from deepwell.watching.model import (
    Absence,
    KnownList,
    KnownRecord,
    ListUpdate,
    RecordUpdate,
    SentQuery,
)
from deepwell.watching.site_ids import site_ids
from deepwell.watching.targets import WatchedSite

_LISTED_RECORDS = """
    select records.id, version_id, record, link, description, pages_read_at
    from records
    join versions on versions.id = version_id
    join queries on queries.id = query_id
    where list_id = ? and status = 'listed' order by records.id"""
_UNREPORTED_CHANGES = """
    select site_id, changes.id, change, record, before
    from changes
    join versions on versions.id = changes.version_id
    join records on records.id = record_id
    join lists on lists.id = list_id
    where reported_at is null order by changes.id"""


class WatchState:
    """The state as one run uses it. All that the run stores gets the time `now`."""

    def __init__(self, database: StateDatabase, now: str) -> None:
        self._database, self.now = database, now
        self._given_changes: list[int] = []

    def site_ids(self, sites: Sequence[WatchedSite]) -> list[int]:
        with self._database.transaction() as database:
            return site_ids(database, sites, self._database.path.resolve().parent)

    def last_reported(self, site_id: int) -> str | None:
        """Return when the last run began that read a site and was reported, if any has."""
        with self._database.transaction() as database:
            row = database.execute("select reported_at from sites where id = ?", [site_id])
            return row.fetchone()[0] or None

    def site_with_guesses(self, site_id: int, saved: Site) -> Site:
        """Return a saved site with the wrappers that earlier runs have guessed for it."""
        with self._database.transaction() as database:
            row = database.execute("select guesses from sites where id = ?", [site_id])
            return with_guesses(saved, row.fetchone()[0])

    def known(self, site_id: int, label: str) -> KnownList:
        """Return the records that a query listed when it last ran."""
        with self._database.transaction() as database:
            statement = "select id, volatile from lists where site_id = ? and label = ?"
            row = database.execute(statement, [site_id, label]).fetchone()
            if not row:
                return KnownList()
            list_id, volatile = row
            rows, query_of = database.execute(_LISTED_RECORDS, [list_id]), cache(_sent_query)
            records = [
                KnownRecord(id, version, json.loads(record), link, query_of(query), read_at)
                for id, version, record, link, query, read_at in rows
            ]
            return KnownList(records, frozenset(json.loads(volatile)))

    def store(self, site_id: int, label: str, update: ListUpdate, guesses: str) -> None:
        """Store a query's records, its changes and the site's guesses, in one transaction."""
        with self._database.transaction() as database:
            database.execute("update sites set guesses = ? where id = ?", [guesses, site_id])
            writer = _ListWriter(database, site_id, label, update, self.now)
            for listed in update.listed:
                writer.store_listed(listed)
            for known in update.missing:
                if absence := update.absences.get(known.id):
                    writer.store_absence(known, absence)

    def unreported_changes(self, ids: Sequence[int]) -> dict[int, list[Record]]:
        """Return by site what no run has reported yet, the oldest first."""
        changes: dict[int, list[Record]] = {site_id: [] for site_id in ids}
        with self._database.transaction() as database:
            for site_id, id, kind, record, before in database.execute(_UNREPORTED_CHANGES):
                if site_id in changes:
                    change = as_change(kind, json.loads(record), json.loads(before or "{}"))
                    changes[site_id].append(change)
                    self._given_changes.append(id)
        return changes

    def mark_reported(self, read_sites: Sequence[int]) -> None:
        """Note that the changes have been written, and that these sites were read."""
        with self._database.transaction() as database:
            for table, ids in (("changes", self._given_changes), ("sites", read_sites)):
                statement = f"update {table} set reported_at = ? where id = ?"
                database.executemany(statement, ((self.now, id) for id in ids))


class _ListWriter:
    """Writes one `ListUpdate`, within a transaction."""

    def __init__(
        self, database: sqlite3.Connection, site_id: int, label: str, update: ListUpdate, now: str
    ) -> None:
        self._execute, self._now = database.execute, now
        (self._list_id,) = self._execute(
            "insert into lists (site_id, label, volatile) values (?1, ?2, ?3) "
            "on conflict (site_id, label) do update set volatile = ?3 returning id",
            [site_id, label, as_json(sorted(update.volatile))],
        ).fetchone()
        (self._query_id,) = self._execute(
            "insert into queries (description) values (?1) "
            "on conflict (description) do update set description = ?1 returning id",
            [as_json(asdict(update.query))],
        ).fetchone()

    def store_listed(self, listed: RecordUpdate) -> None:
        """Store a record. One that is new or changed gets a new version, and a change."""
        known, seen = listed.known, listed.seen
        record_id = known.id if known else self._returned_record(listed) or self._new_record(listed)
        record = _stored(seen.record)
        if known and not listed.before:
            version_id: int | None = known.version
            statement = "update versions set record = ?, last_seen = ? where id = ?"
            self._execute(statement, [record, self._now, version_id])
        else:
            version_id = self._execute(
                "insert into versions (record_id, record, first_seen, last_seen) "
                "values (?, ?, ?, ?)",
                [record_id, record, self._now, self._now],
            ).lastrowid
            self._add_change(version_id, "changed" if known else "added", listed.before)
        self._execute(
            "update records set status = 'listed', key = coalesce(?, key), version_id = ?, "
            "query_id = ?, link = ?, pages_read_at = ? where id = ?",
            [listed.key, version_id, self._query_id, seen.link, self._read_at(listed), record_id],
        )

    def store_absence(self, known: KnownRecord, absence: Absence) -> None:
        self._execute("update records set status = ? where id = ?", [absence, known.id])
        if absence == "removed":
            self._add_change(known.version, "removed", {})

    def _read_at(self, listed: RecordUpdate) -> str | None:
        """Return when a record's own pages were read, or None if they must be opened again."""
        if listed.seen.pages == "recalled" and listed.known:
            return listed.known.pages_read_at
        return self._now if listed.seen.pages == "read" else None

    def _returned_record(self, listed: RecordUpdate) -> int | None:
        """Return the id of a record with the same key that the list once had."""
        row = self._execute(
            "select id from records where list_id = ? and status in ('removed', 'left') "
            "and key = ?",
            [self._list_id, listed.key],
        ).fetchone()
        return int(row[0]) if row else None

    def _new_record(self, listed: RecordUpdate) -> int | None:
        return self._execute(
            "insert into records (list_id, key, status, query_id, link) "
            "values (?, ?, 'listed', ?, '')",
            [self._list_id, listed.key, self._query_id],
        ).lastrowid

    def _add_change(self, version_id: int | None, kind: str, before: Record) -> None:
        self._execute(
            "insert into changes (version_id, change, before, found_at) values (?, ?, ?, ?)",
            [version_id, kind, _stored(before) if before else None, self._now],
        )


def _stored(record: Record) -> str:
    """Return a record as JSON that SQLite can hold. A site's script may write half a character."""
    return as_json(record).encode(errors="backslashreplace").decode()


def _sent_query(description: str) -> SentQuery:
    parts = json.loads(description)
    return SentQuery(parts.pop("url"), **{name: tuple(values) for name, values in parts.items()})
