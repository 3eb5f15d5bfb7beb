"""SQLite tables. A column of text has no declared type, so `007` stays text."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count, starmap
from pathlib import Path

from deepwell.errors import FileError, LimitError, UsageError, suggest
from deepwell.language.regex import regex
from deepwell.output.provenance import ORIGIN_KEYS, Provenance
from deepwell.output.spool import ColumnType, Spool
from deepwell.output.text import as_text
from deepwell.pages.page import now
from deepwell.records import Record

_GONE_AT = "_gone_at"
# The digests of the queries that find a row, with spaces between them. Null if none is known.
_FOUND_BY = "_found_by"
# SQLite stores a table's statement as written, and appends any column that is added later.
_END_OF_COLUMNS = " /* written by deepwell */"
_NUMBERED_COLUMN = regex(r"(.*):\d+", re.S)
_DECLARED_TYPES: dict[ColumnType | None, str] = {
    "integer": "INTEGER",
    "long integer": "INTEGER",
    "number": "REAL",
    "date": "DATE",
    "time": "DATETIME",
    "UTC time": "DATETIME",
}
# In a column with any of those types, SQLite stores a text of this shape as a number.
_NUMERIC_TEXT = regex(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
_CLEAR_NUMBER = regex(r"-?(?:0|[1-9]\d{0,12})(?:\.\d\d?)?")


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


def _folded(name: str) -> bytes:
    """Return a name as SQLite compares it, which ignores the case of ASCII letters only."""
    return name.encode().lower()


def _field_names(columns: list[str]) -> list[str]:
    """Return each column's field: `title:1` beside `Title` holds `title`."""
    folded = set(map(_folded, columns))
    return [
        found[1]
        if (found := _NUMBERED_COLUMN.fullmatch(column))
        and _folded(found[1]) in folded
        and found[1] not in columns
        else column
        for column in columns
    ]


def _column_names(fields: list[str], existing: list[str]) -> list[str]:
    """Return each field's column. Of fields that differ only in case, the later are numbered."""
    known = dict(zip(_field_names(existing), existing, strict=True))
    columns = {field: known[field] for field in fields if field in known}
    taken = set(map(_folded, columns.values()))
    reserved = set(map(_folded, [*fields, *existing]))
    for field in fields:
        if field not in columns:
            numbered = (f"{field}:{number}" for number in count(1))
            free = (name for name in numbered if _folded(name) not in reserved | taken)
            columns[field] = next(free) if _folded(field) in taken else field
            taken.add(_folded(columns[field]))
    return [columns[field] for field in fields]


def _declared_types(database: sqlite3.Connection, table: str) -> dict[str, str]:
    return dict(database.execute("select name, type from pragma_table_info(?)", [table]))


def _types_to_declare(spool: Spool, columns: Mapping[str, str]) -> dict[str, str]:
    """Return each column's type, or an empty text if it is to have none. `columns` is by field."""
    types = spool.column_types()
    return {column: _DECLARED_TYPES.get(types.get(field), "") for field, column in columns.items()}


def _definition(column: str, declared_type: str) -> str:
    return f"{_quoted(column)} {declared_type}".rstrip()


def _create_statement(table: str, types: Mapping[str, str], end: str = _END_OF_COLUMNS) -> str:
    definitions = ", ".join(starmap(_definition, types.items()))
    return f"CREATE TABLE {_quoted(table)} ({definitions}{end})"


def _insert_statement(table: str, columns: list[str]) -> str:
    placeholders = ", ".join("?" * len(columns))
    return f"insert into {_quoted(table)} ({_quoted(*columns)}) values ({placeholders})"


def _rows(spool: Spool, fields: list[str]) -> Iterator[list[object]]:
    return ([_cell(record.get(field)) for field in fields] for record in spool)


def _key_of(database: sqlite3.Connection, table: str) -> list[str]:
    """Return the columns by which the table is updated, or none."""
    listing = database.execute('select name from pragma_index_list(?) where "unique"', [table])
    for (index,) in listing.fetchall():
        if " by " in index:
            rows = database.execute("select name from pragma_index_info(?)", [index])
            return [name for (name,) in rows]
    return []


def _check_replaceable(database: sqlite3.Connection, path: Path, table: str) -> None:
    query = "select name, sql from sqlite_master where type = 'table' and name = ? collate nocase"
    if not (found := database.execute(query, [table]).fetchone()):
        return
    (name, statement), columns = found, _columns(database, table)
    if key := _key_of(database, table):
        fields = dict(zip(columns, _field_names(columns), strict=True))
        options = " ".join(f"--key {fields.get(column)}" for column in key)
        raise UsageError(
            f"The table '{name}' in {path} is kept by key, and this run would replace it. "
            f"Add {options} to update it, or give another --table."
        )
    # Version 0.1.0 wrote no comment, but always put its own `_` columns last.
    in_old_order = sorted(columns, key=lambda column: column.startswith("_"))
    unmarked = _create_statement(name, dict.fromkeys(in_old_order, ""), "")
    if statement not in (_create_statement(name, _declared_types(database, table)), unmarked):
        raise UsageError(
            f"The table '{name}' in {path} has columns of your own, and this run would replace it. "
            "Add --key FIELD to update it, or give another --table."
        )


def check_replaceable(path: Path, table: str) -> None:
    """Raise `UsageError` if the table is kept by key, or has columns that deepwell did not make."""
    if path.is_file():
        with _transaction(path) as database:
            _check_replaceable(database, path, table)


def replace_table(spool: Spool, path: Path, table: str) -> None:
    """Replace the table, unless `check_replaceable` objects. The database's other tables stay."""
    fields = spool.columns or ["_source"]
    columns = _column_names(fields, [])
    types = _types_to_declare(spool, dict(zip(fields, columns, strict=True)))
    with _transaction(path) as database:
        if len(columns) > (most := database.getlimit(sqlite3.SQLITE_LIMIT_COLUMN)):
            raise LimitError(f"A SQLite table holds {most:,} fields. Choose another format.")
        _check_replaceable(database, path, table)
        database.execute(f"drop table if exists {_quoted(table)}")
        database.execute(_create_statement(table, types))
        database.executemany(_insert_statement(table, columns), _rows(spool, fields))


def update_table(
    spool: Spool,
    path: Path,
    table: str,
    key: Sequence[str],
    provenance: Provenance,
    *,
    complete: bool,
) -> None:
    """Insert or update by key. After a complete run, rows that no query finds get a `_gone_at`."""
    fields = list(dict.fromkeys([*spool.columns, *key, _GONE_AT, _FOUND_BY]))
    with _transaction(path) as database:
        columns = dict(zip(fields, _column_names(fields, _columns(database, table)), strict=True))
        _check_texts_stay(database, table, spool, columns)
        types = _types_to_declare(spool, columns)
        _prepare_keyed_table(database, table, types, {field: columns[field] for field in key})
        _attribute_rows(database, table, provenance)
        if complete:
            _withdraw_queries(database, table, provenance.queries - provenance.moving)
        records = (record | {_FOUND_BY: provenance.found_by(record)} for record in spool)
        _store_by_key(database, table, columns, key, records)


def _check_texts_stay(
    database: sqlite3.Connection, table: str, spool: Spool, columns: Mapping[str, str]
) -> None:
    """Raise `FileError` if a column that an earlier run typed would turn `007` into 7."""
    query = "select 1 from sqlite_master where name = ? collate nocase and instr(sql, ?)"
    if not database.execute(query, [table, _END_OF_COLUMNS]).fetchone():
        return
    declared = _declared_types(database, table)
    fields = [
        field
        for field in spool.columns
        if declared.get(columns[field]) in _DECLARED_TYPES.values()
        and spool.column_type(field) == "text"
    ]
    for record in spool if fields else ():
        for field in fields:
            text = record.get(field)
            is_numeric = isinstance(text, str) and _NUMERIC_TEXT.fullmatch(text)
            if is_numeric and not _CLEAR_NUMBER.fullmatch(str(text)):
                raise FileError(
                    f"The column '{columns[field]}' of the table '{table}' is typed, so SQLite "
                    f"would store the text '{text}' as a number. Give another --table."
                )


def _prepare_keyed_table(
    database: sqlite3.Connection, table: str, types: Mapping[str, str], key: Mapping[str, str]
) -> None:
    """Create what is missing of the table, its columns and its index. `key` is by field."""
    if not _columns(database, table):
        database.execute(_create_statement(table, types))
    existing = set(map(_folded, _columns(database, table)))
    for column, declared_type in types.items():
        if _folded(column) not in existing:
            definition = _definition(column, declared_type)
            database.execute(f"alter table {_quoted(table)} add column {definition}")
    index = _quoted(f"{table} by {' '.join(key)}")
    keys = _quoted(*key.values())
    database.execute(f"create unique index if not exists {index} on {_quoted(table)} ({keys})")


def _attribute_rows(database: sqlite3.Connection, table: str, provenance: Provenance) -> None:
    """Name the query of each live row that has none, if the row shows it to be one of this run."""
    existing = _columns(database, table)
    origin = [column for column in ORIGIN_KEYS if column in existing]

    def found_earlier_by(*cells: object) -> str | None:
        return provenance.found_earlier_by(dict(zip(origin, cells, strict=True)))

    database.create_function("found_earlier_by", len(origin), found_earlier_by)
    database.execute(
        f"update {_quoted(table)} set {_FOUND_BY} = found_earlier_by({_quoted(*origin)}) "
        f"where {_FOUND_BY} is null and {_GONE_AT} is null"
    )


def _withdraw_queries(database: sqlite3.Connection, table: str, queries: set[str]) -> None:
    """Take these queries off every row, and mark the rows that are left with none as gone."""

    def other_queries(found_by: str) -> str:
        return " ".join(query for query in found_by.split() if query not in queries)

    database.create_function("other_queries", 1, other_queries)
    update = f"update {_quoted(table)} set"
    database.execute(f"{update} {_FOUND_BY} = other_queries({_FOUND_BY}) where {_FOUND_BY} != ''")
    database.execute(f"{update} {_GONE_AT} = ?, {_FOUND_BY} = null where {_FOUND_BY} = ''", [now()])


def _store_by_key(
    database: sqlite3.Connection,
    table: str,
    columns: dict[str, str],
    key: Sequence[str],
    records: Iterable[Record],
) -> None:
    """Insert or update each record's row, which is then live and keeps its other queries."""
    database.create_function("all_queries", 2, _all_queries)
    settings = {field: f"{_quoted(column)} = ?" for field, column in columns.items()}
    settings[_FOUND_BY] = f"{_FOUND_BY} = all_queries({_FOUND_BY}, ?)"
    # An upsert would not do: to a unique index, no null equals another.
    same_key = " and ".join(f"{_quoted(columns[field])} is ?" for field in key)
    update = f"update {_quoted(table)} set {', '.join(settings.values())} where {same_key}"
    insert = _insert_statement(table, list(columns.values()))
    for record in records:
        row = [_cell(record.get(field)) for field in columns]
        key_cells = [_cell(record.get(field)) for field in key]
        if not database.execute(update, [*row, *key_cells]).rowcount:
            database.execute(insert, row)


def _all_queries(stored: str | None, new: str | None) -> str | None:
    queries = {*(stored or "").split(), *(new or "").split()}
    return " ".join(sorted(queries)) or None


def read_table(path: Path, table: str) -> Iterator[Record]:
    """Yield the table's rows, except those with a `_gone_at`."""
    with _transaction(path) as database:
        listing = database.execute("select name from sqlite_master where type = 'table'")
        tables = [name for (name,) in listing]
        if table not in tables and len(tables) != 1:
            raise FileError(f"{path} has no table '{table}'. {suggest(table, tables, 'tables')}")
        table = table if table in tables else tables[0]
        fields = _field_names(_columns(database, table))
        for row in database.execute(f"select * from {_quoted(table)}"):
            record = dict(zip(fields, row, strict=True))
            record.pop(_FOUND_BY, None)
            if not record.pop(_GONE_AT, None):
                yield record
