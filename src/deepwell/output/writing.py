"""Writes records to stdout or to files. An incomplete run never replaces a named file."""

import glob
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, islice, permutations
from pathlib import Path
from typing import Any, TextIO

from deepwell.errors import DeepwellError, FileError, IncompleteError, LimitError, UsageError
from deepwell.files import as_paths, check_no_overwrite, is_device, replacing
from deepwell.output.formats import DEFAULT_TABLE, Format, format_of
from deepwell.output.locking import locked
from deepwell.output.provenance import Provenance
from deepwell.output.spool import Spool, spooled
from deepwell.output.text import as_json, write_csv, write_json
from deepwell.records import AskedQuery, Record, full_key, keyed

# Without it, Excel reads a CSV file in the system's legacy encoding.
_BYTE_ORDER_MARK = "\ufeff"
_MAX_PARTIAL_NAMES = 9


@dataclass(frozen=True)
class _OutputFile:
    """A file to write, and how."""

    path: Path
    format: Format
    key: Sequence[str]
    table: str
    is_device: bool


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

    @property
    def may_add_columns(self) -> bool:
        """Whether `columns` may not be all of them until the last record."""
        return bool(getattr(self.records, "may_add_columns", False))

    @property
    def date_columns(self) -> list[str]:
        """The columns that are typed as dates, where the records say so."""
        return list(getattr(self.records, "date_columns", ()))

    @property
    def asked(self) -> list[AskedQuery]:
        """The queries behind the records, where they come with them."""
        return list(getattr(self.records, "asked", ()))

    def is_whole(self, count: int) -> bool:
        """Return False for a query's results that were limited, closed or partly read before."""
        results: Any = self.records
        if not hasattr(results, "limited"):
            return True
        return bool(results.complete and not results.limited and results.count == count)


def partial_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.partial{path.suffix}")


def resume_path(paths: Sequence[Path]) -> Path | None:
    """Return the one resume file of a run's outputs, or None if they are all devices or pipes.

    It is beside the first output, unless another already has one.
    """
    candidates = [path.with_name(f"{path.name}.resume") for path in paths if not is_device(path)]
    for candidate in candidates:
        # A combined query numbers its resume files.
        if any(candidate.parent.glob(f"{glob.escape(candidate.name)}*")):
            return candidate
    return candidates[0] if candidates else None


def write(
    records: Iterable[Record],
    path: str | Path | Sequence[str | Path] | None = None,
    *,
    format: str | None = None,
    key: Sequence[str] = (),
    table: str = DEFAULT_TABLE,
) -> None:
    """Write records to a file, to each of several files, or to stdout.

    If `records` raises or a file cannot take them, they go to NAME.partial.EXT, and the error has
    a note that says so. With a `key`, a SQLite table is updated in place.
    """
    source = _RecordStream(records)
    if paths := as_paths(path):
        outputs = [
            _OutputFile(path, format_of(path, format), key, table, is_device(path))
            for path in paths
        ]
        _check_apart(paths)
        with locked(*paths):
            _to_files(source, outputs)
    else:
        default = Format.TABLE if sys.stdout.isatty() else Format.JSONL
        _to_stdout(source, format_of(Path(), format or default))
    if source.failure:
        raise source.failure


def _check_apart(paths: list[Path]) -> None:
    """Raise `UsageError` if an output is another output, or its partial file."""
    for path, other in permutations(paths, 2):
        check_no_overwrite([path, partial_path(path)], other)


def _to_stdout(source: _RecordStream, format: Format) -> None:
    if format in (Format.XLSX, Format.PARQUET, Format.SQLITE):
        raise UsageError(f"{format} needs a file: add -o FILE.")
    rest = iter(source)
    first = list(islice(rest, 1))
    if source.failure and not first:
        return
    records = chain(first, rest)
    if format == Format.CSV and _starts_a_file(sys.stdout):
        sys.stdout.write(_BYTE_ORDER_MARK)
    if format == Format.CSV and (source.may_add_columns or not source.columns):
        with spooled(records) as spool:
            spool.expect(dict.fromkeys(source.columns))
            _write_text(spool, sys.stdout, format, spool.columns)
    else:
        _write_text(records, sys.stdout, format, source.columns)
    sys.stdout.flush()


def _starts_a_file(stream: TextIO) -> bool:
    """Return whether a stream writes UTF-8 to an empty file. A pipe's reader expects no mark."""
    with suppress(OSError):
        stream.flush()
        status = os.fstat(stream.fileno())
        return stat.S_ISREG(status.st_mode) and not status.st_size and stream.encoding == "utf-8"
    return False


def _to_files(source: _RecordStream, outputs: list[_OutputFile]) -> None:
    """Write every output that can be written. Any failure is left in `source`."""
    for output in outputs:
        _check_output(output)
    with spooled(source) as spool:
        spool.expect(dict.fromkeys(source.columns))
        spool.date_columns = source.date_columns
        if source.may_add_columns:
            spool.fill_late_columns()
        unwritten = outputs if source.failure else _write_outputs(source, spool, outputs)
        if not source.failure or not spool.count:
            return
        for output in outputs:
            try:
                place = _keep_records(source, spool, output) if output in unwritten else output.path
            except DeepwellError as failure:
                # The other outputs may still take the records.
                if len(outputs) == 1:
                    raise
                source.failure.add_note(str(failure))
            else:
                note = f"The {spool.count:,} records that were read are in {place}."
                source.failure.add_note(note)


def _check_output(output: _OutputFile) -> None:
    """Raise before the work for what would stop the write."""
    from deepwell.output import sqlite

    if output.format == Format.PARQUET:
        import_module("deepwell.output.parquet")
    if output.format == Format.SQLITE and not output.key:
        sqlite.check_replaceable(output.path, output.table)


def _write_outputs(
    source: _RecordStream, spool: Spool, outputs: list[_OutputFile]
) -> list[_OutputFile]:
    """Write a whole run to each output, and return those that could not take it."""
    unwritten, problems = [], []
    for output in outputs:
        try:
            if output.format == Format.SQLITE:
                _write_database(source, spool, output)
            else:
                _write_file(spool, output.path, output.format, output.table)
        except DeepwellError as failure:
            if len(outputs) == 1 and output.is_device:
                raise
            unwritten.append(output)
            problems.append(str(failure))
    if problems:
        source.failure = IncompleteError(problems)
    return unwritten


def _keep_records(source: _RecordStream, spool: Spool, output: _OutputFile) -> Path:
    """Write the records without replacing the output, and return where they are."""
    if output.is_device:
        _write_file(spool, output.path, output.format, output.table)
        return output.path
    return _write_partial(spool, output.path, output.format, output.table)


def _write_partial(spool: Spool, path: Path, format: Format, table: str) -> Path:
    """Write the records beside the output, and return where. An earlier partial may be in use."""
    target, failures = partial_path(path), []
    for number in range(1, _MAX_PARTIAL_NAMES + 1):
        name = target.with_stem(f"{path.stem}.partial-{number}") if number > 1 else target
        try:
            _write_file(spool, name, format, table)
        except LimitError:
            return _write_partial(spool, path.with_suffix(".csv"), Format.CSV, table)
        except FileError as failure:
            failures.append(failure)
        else:
            return name
    raise failures[0]


def _write_database(source: _RecordStream, spool: Spool, output: _OutputFile) -> None:
    from deepwell.output import sqlite

    if not output.key:
        return sqlite.replace_table(spool, output.path, output.table)
    key = full_key(output.key, spool.columns)
    for _ in keyed(spool, key, "this run"):
        pass  # A key that repeats or is missing would merge different records.
    provenance, complete = Provenance(spool, source.asked), source.is_whole(spool.count)
    return sqlite.update_table(spool, output.path, output.table, key, provenance, complete=complete)


def _write_file(spool: Spool, path: Path, format: Format, table: str) -> None:
    with replacing(path) as temporary:
        if format == Format.SQLITE:
            from deepwell.output.sqlite import replace_table

            replace_table(spool, temporary, table)
        elif format == Format.PARQUET:
            from deepwell.output.parquet import write_parquet

            write_parquet(spool, temporary)
        elif format == Format.XLSX:
            from deepwell.output.xlsx import write_xlsx

            write_xlsx(spool, temporary)
        else:
            with temporary.open("w", encoding="utf-8", newline="") as stream:
                if format == Format.CSV and _starts_a_file(stream):
                    stream.write(_BYTE_ORDER_MARK)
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
    elif format == Format.JSON:
        write_json(records, stream)
    else:
        from deepwell.output.table import write_table

        write_table(records, stream)
