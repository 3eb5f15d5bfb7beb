"""SQLite tables. Columns have no declared type, so `007` stays text."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from deepwell.errors import FileError, suggest
from deepwell.output.spool import Spool
from deepwell.output.text import as_text
from deepwell.pages.page import now
from deepwell.records import Record

_GONE_AT = "_gone_at"


def _quoted(*names: str) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def _cell(value: object) -> object:
    fits = isinstance(value, float) or (type(value) is int and abs(value) < 2**63)
    return value if value is None or fits else as_text(value)


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            database.execute("begin")
            yield database
            database.execute("commit")
    except sqlite3.Error as error:
        raise FileError(f"SQLite cannot use {path}: {error}. It is unchanged.") from error


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("select name from pragma_table_info(?)", [table])]


def _insert(
    database: sqlite3.Connection, table: str, columns: list[str], spool: Spool, clause: str = ""
) -> None:
    placeholders = ", ".join("?" * len(columns))
    statement = f"insert into {_quoted(table)} ({_quoted(*columns)}) values ({placeholders})"
    rows = ([_cell(record.get(column)) for column in columns] for record in spool)
    database.executemany(f"{statement} {clause}", rows)


def replace_table(spool: Spool, path: Path, table: str) -> None:
    """Replace the table. The database's other tables stay."""
    columns = spool.columns or ["_source"]
    with _transaction(path) as database:
        database.execute(f"drop table if exists {_quoted(table)}")
        database.execute(f"create table {_quoted(table)} ({_quoted(*columns)})")
        _insert(database, table, columns, spool)


def update_table(
    spool: Spool, path: Path, table: str, key: Sequence[str], *, complete: bool
) -> None:
    """Insert or update by key. After a complete run, rows that it lacked get a `_gone_at`."""
    columns = list(dict.fromkeys([*spool.columns, *key, _GONE_AT]))
    name, keys = _quoted(table), _quoted(*key)
    with _transaction(path) as database:
        database.execute(f"create table if not exists {name} ({_quoted(*columns)})")
        existing = {column.lower() for column in _columns(database, table)}
        for column in columns:
            if column.lower() not in existing:
                database.execute(f"alter table {name} add column {_quoted(column)}")
        index = _quoted(f"{table} by {' '.join(key)}")
        database.execute(f"create unique index if not exists {index} on {name} ({keys})")
        if complete:
            database.execute(f"update {name} set {_GONE_AT} = ? where {_GONE_AT} is null", [now()])
        updates = ", ".join(f"{_quoted(column)} = excluded.{_quoted(column)}" for column in columns)
        _insert(database, table, columns, spool, f"on conflict ({keys}) do update set {updates}")


def read_table(path: Path, table: str) -> Iterator[Record]:
    """Yield the table's rows, except those with a `_gone_at`."""
    with _transaction(path) as database:
        listing = database.execute("select name from sqlite_master where type = 'table'")
        tables = [name for (name,) in listing]
        if table not in tables and len(tables) != 1:
            raise FileError(f"{path} has no table '{table}'. {suggest(table, tables, 'tables')}")
        table = table if table in tables else tables[0]
        columns = _columns(database, table)
        for row in database.execute(f"select * from {_quoted(table)}"):
            record = dict(zip(columns, row, strict=True))
            if not record.pop(_GONE_AT, None):
                yield record
