"""Sends records to stdout or a file. A run that is not whole never takes a file's name."""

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
from deepwell.output.text import write_csv, write_json, write_jsonl
from deepwell.records import Record, keyed

DEFAULT_TABLE = "records"


class _Run:
    """Ends quietly where its source fails, so that what came before is still written whole."""

    def __init__(self, source: Iterable[Record]) -> None:
        self._source = source
        self.failure: BaseException | None = None

    def __iter__(self) -> Iterator[Record]:
        try:
            yield from self._source
        except (DeepwellError, KeyboardInterrupt) as failure:
            self.failure = failure

    @property
    def columns(self) -> list[str]:
        """A query's results know theirs, even with no records."""
        return list(getattr(self._source, "columns", ()))

    @property
    def limited(self) -> bool:
        return bool(getattr(self._source, "limited", False))


def partial_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.partial{path.suffix}")


def resume_path(path: Path) -> Path | None:
    """None for a device or a pipe, which has no folder of its own to keep one in."""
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
    run = _Run(records)
    if path is None:
        default = Format.TABLE if sys.stdout.isatty() else Format.JSONL
        _to_stdout(run, format_of(Path(), format or default))
    else:
        _to_file(run, Path(path), format_of(Path(path), format), key, table)
    if run.failure:
        raise run.failure


def _to_stdout(run: _Run, format: Format) -> None:
    if format in (Format.PARQUET, Format.SQLITE):
        raise UsageError(f"{format} needs a file: add -o FILE.")
    rest = iter(run)
    first = list(islice(rest, 1))
    if run.failure and not first:
        return
    records = chain(first, rest)
    if format == Format.CSV and not run.columns:
        with spooled(records) as spool:
            _write_text(spool, sys.stdout, format, spool.columns)
    else:
        _write_text(records, sys.stdout, format, run.columns)
    sys.stdout.flush()


def _to_file(run: _Run, path: Path, format: Format, key: Sequence[str], table: str) -> None:
    check_writable(path)
    if format == Format.PARQUET:
        import_module("deepwell.output.parquet")  # A missing extra is told before the work.
    with spooled(run) as spool:
        spool.expect(dict.fromkeys(run.columns))
        if not run.failure and format == Format.SQLITE:
            try:
                _store(spool, path, table, key, whole=not run.limited)
            except DeepwellError as failure:
                run.failure = IncompleteError([str(failure)])
            else:
                return
        if run.failure and not spool.count:
            return
        aside = run.failure and (path.is_file() or not path.exists())
        target = partial_path(path) if aside else path
        with replacing(target) as scratch:
            _write_file(spool, scratch, format, table)
        if run.failure:
            run.failure.add_note(f"The {spool.count:,} records that were read are in {target}.")


def _store(spool: Spool, path: Path, table: str, key: Sequence[str], *, whole: bool) -> None:
    if not key:
        return sqlite.replace_table(spool, path, table)
    for _ in keyed(spool, key, "this run"):
        pass  # A key that repeats or is missing would merge different records.
    return sqlite.update_table(spool, path, table, key, whole=whole)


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
    else:
        writers = {Format.JSON: write_json, Format.JSONL: write_jsonl, Format.TABLE: write_table}
        writers[format](records, stream)
