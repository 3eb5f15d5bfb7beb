"""Writes records to stdout or a file. An incomplete run never replaces the named file."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from deepwell.errors import DeepwellError, IncompleteError, UsageError
from deepwell.files import check_writable, replacing
from deepwell.output import sqlite
from deepwell.output.formats import Format, format_of
from deepwell.output.spool import Spool, spooled
from deepwell.output.terminal import write_table
from deepwell.output.text import as_json, write_csv, write_json
from deepwell.records import Record, keyed

DEFAULT_TABLE = "records"


class _RecordStream:
    """Stores an error from the records and stops, so that earlier ones can still be written."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = records
        self.failure: BaseException | None = None

    def __iter__(self) -> Iterator[Record]:
        try:
            yield from self.records
        except (DeepwellError, KeyboardInterrupt) as failure:
            self.failure = failure

    @property
    def columns(self) -> list[str]:
        """The columns of a query's results, which are known even with no records."""
        return list(getattr(self.records, "columns", ()))


def partial_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.partial{path.suffix}")


def resume_path(path: Path) -> Path | None:
    """Return the resume file beside the output, or None if that is a device or a pipe."""
    return path.with_name(f"{path.name}.resume") if path.is_file() or not path.exists() else None


def write(
    records: Iterable[Record],
    path: str | Path | None = None,
    *,
    format: str | None = None,
    key: Sequence[str] = (),
    table: str = DEFAULT_TABLE,
) -> None:
    """Write records to a file, or to stdout.

    If `records` raises, what it gave goes to NAME.partial.EXT, and the error is raised again with
    a note that says so. With a `key`, a SQLite table is updated in place.
    """
    source = _RecordStream(records)
    if path is None:
        default = Format.TABLE if sys.stdout.isatty() else Format.JSONL
        _to_stdout(source, format_of(Path(), format or default))
    else:
        _to_file(source, Path(path), format_of(Path(path), format), key, table)
    if source.failure:
        raise source.failure


def _to_stdout(source: _RecordStream, format: Format) -> None:
    if format in (Format.PARQUET, Format.SQLITE):
        raise UsageError(f"{format} needs a file: add -o FILE.")
    rest = iter(source)
    first = list(islice(rest, 1))
    if source.failure and not first:
        return
    records = chain(first, rest)
    if format == Format.CSV and not source.columns:
        with spooled(records) as spool:
            _write_text(spool, sys.stdout, format, spool.columns)
    else:
        _write_text(records, sys.stdout, format, source.columns)
    sys.stdout.flush()


def _to_file(
    source: _RecordStream, path: Path, format: Format, key: Sequence[str], table: str
) -> None:
    check_writable(path)
    if format == Format.PARQUET:
        import_module("deepwell.output.parquet")  # Reports a missing extra before the work.
    with spooled(source) as spool:
        spool.expect(dict.fromkeys(source.columns))
        if not source.failure and format == Format.SQLITE:
            try:
                limited = getattr(source.records, "limited", False)
                _write_database(spool, path, table, key, complete=not limited)
            except DeepwellError as failure:
                source.failure = IncompleteError([str(failure)])
            else:
                return
        if source.failure and not spool.count:
            return
        is_partial = source.failure and (path.is_file() or not path.exists())
        target = partial_path(path) if is_partial else path
        with replacing(target) as temporary:
            _write_file(spool, temporary, format, table)
        if source.failure:
            source.failure.add_note(f"The {spool.count:,} records that were read are in {target}.")


def _write_database(
    spool: Spool, path: Path, table: str, key: Sequence[str], *, complete: bool
) -> None:
    if not key:
        return sqlite.replace_table(spool, path, table)
    for _ in keyed(spool, key, "this run"):
        pass  # A key that repeats or is missing would merge different records.
    return sqlite.update_table(spool, path, table, key, complete=complete)


def _write_file(spool: Spool, path: Path, format: Format, table: str) -> None:
    if format == Format.SQLITE:
        sqlite.replace_table(spool, path, table)
    elif format == Format.PARQUET:
        from deepwell.output.parquet import write_parquet

        write_parquet(spool, path)
    else:
        with path.open("w", encoding="utf-8", newline="") as stream:
            if format == Format.JSONL:
                spool.copy_lines(stream)
            else:
                _write_text(spool, stream, format, spool.columns)


def _write_text(
    records: Iterable[Record], stream: TextIO, format: Format, columns: list[str]
) -> None:
    if format == Format.CSV:
        write_csv(records, stream, columns)
    elif format == Format.JSONL:
        stream.writelines(as_json(record) + "\n" for record in records)
    else:
        (write_json if format == Format.JSON else write_table)(records, stream)
