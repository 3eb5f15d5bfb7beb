"""What was added, changed and removed between two runs."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from deepwell.errors import FileError
from deepwell.output.comparison import changed_values, comparable
from deepwell.output.formats import DEFAULT_TABLE, Format, format_of
from deepwell.output.pairing import Pairing
from deepwell.output.sqlite import read_table
from deepwell.records import BEFORE_KEY, CHANGE_KEY, Record, fields_of, full_key, keyed
from deepwell.spreadsheets import read_rows

CHANGE_KINDS = ("added", "changed", "removed")


def read_records(path: str | Path, *, table: str = DEFAULT_TABLE) -> list[Record]:
    """Return the records of a file in any of the output formats."""
    path = Path(path)
    format = format_of(path)
    try:
        path.stat()
        if format == Format.SQLITE:
            return list(read_table(path, table))
        if format == Format.PARQUET:
            from deepwell.output.parquet import read_parquet

            return list(read_parquet(path))
        if format in (Format.CSV, Format.XLSX):
            return list(read_rows(path, sheet=table))
        text = path.read_text(encoding="utf-8-sig")
        lines = [text] if text.lstrip().startswith("[") else text.split("\n")
        parsed = [json.loads(line) for line in lines if line.strip()]
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not whole {format} in UTF-8: {error}.") from error
    records = parsed[0] if parsed and isinstance(parsed[0], list) else parsed
    if not all(isinstance(record, dict) for record in records):
        raise FileError(f"{path} holds values that are not records. Give a file of results.")
    return records


def diff(
    old: str | Path | Iterable[Record],
    new: str | Path | Iterable[Record],
    *,
    key: Sequence[str] = (),
    table: str = DEFAULT_TABLE,
    allow_empty: bool = False,
) -> Iterator[Record]:
    """Yield the records that differ, each with `_change`, and with `_before` if it was changed.

    Without a `key`, records are paired by a field that tells them apart, such as an id or a link.
    Failing that, a changed record is one removed and one added. A file of no bytes is refused
    unless `allow_empty`.
    """
    before, after = (
        [fields_of(record) for record in _side(side, table, allow_empty)] for side in (old, new)
    )
    before, after = _same_names(before, after, key)
    if key := full_key(key, next(iter(after or before), {})):
        before = list(dict(keyed(before, key, "the old file", comparable)).values())
        after = list(dict(keyed(after, key, "the new file", comparable)).values())
    pairing = Pairing(before, after)
    pairing.pair_equal()
    pairing.pair_by_identity(key)
    for at, record in enumerate(after):
        if at not in pairing.old_of:
            yield as_change("added", record)
        elif changed := changed_values(before[pairing.old_of[at]], record):
            yield as_change("changed", record, changed)
    for at in pairing.unpaired_old:
        yield as_change("removed", before[at])


def as_change(kind: str, record: Record, before: Record | None = None) -> Record:
    """Return a record with its `_change`, and with any old values under `_before`."""
    return {CHANGE_KEY: kind, **record} | ({BEFORE_KEY: before} if before else {})


def count_changes(changes: Iterable[Record]) -> dict[str, int]:
    """Return how many changes there are of each kind."""
    counts = Counter(change[CHANGE_KEY] for change in changes)
    return {kind: counts[kind] for kind in CHANGE_KINDS}


def _side(source: str | Path | Iterable[Record], table: str, allow_empty: bool) -> Iterable[Record]:
    if not isinstance(source, str | Path):
        return source
    records = read_records(source, table=table)
    if not (records or allow_empty or Path(source).stat().st_size):
        raise FileError(
            f"{source} is empty, as after a run that failed. Run it again, or add --allow-empty "
            "if it truly had no results."
        )
    return records


def _same_names(
    before: list[Record], after: list[Record], key: Sequence[str]
) -> tuple[list[Record], list[Record]]:
    """Return both sides with one spelling for a field whose heading differs only in case."""
    old, new = ({name for record in side for name in record} for side in (before, after))
    spellings = Counter(name.casefold() for name in old | new)
    later = {name.casefold(): name for name in new - old if spellings[name.casefold()] == 2}
    renamed: dict[str, str] = {}
    for name in old - new:
        if other := later.get(name.casefold()):
            renamed |= {name: other} if other in key else {other: name}
    if not renamed:
        return before, after
    before, after = (
        [{renamed.get(name, name): value for name, value in record.items()} for record in side]
        for side in (before, after)
    )
    return before, after
