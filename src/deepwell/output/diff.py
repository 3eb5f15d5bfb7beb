"""What was added, changed and removed between two runs."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from deepwell.errors import FileError
from deepwell.output.formats import Format, format_of
from deepwell.output.sqlite import read_table
from deepwell.output.text import spreadsheet_cell
from deepwell.output.writing import DEFAULT_TABLE
from deepwell.records import Record, fields_of, keyed
from deepwell.spreadsheets import read_rows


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
        if format == Format.CSV:
            return list(read_rows(path))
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
) -> Iterator[Record]:
    """Yield the records that differ, each with `_change`, and with `_before` if it was changed.

    Without a `key`, a field named `id` is used if it tells the records apart. Failing that, a
    changed record is one removed and one added.
    """
    before, after = (
        [fields_of(r) for r in (read_records(s, table=table) if isinstance(s, str | Path) else s)]
        for s in (old, new)
    )
    if not key and all(_has_unique_ids(side) for side in (before, after)):
        key = ["id"]
    earlier = dict(keyed(before, key, "the old file") if key else _by_content(before))
    later = dict(keyed(after, key, "the new file") if key else _by_content(after))
    for identity, record in later.items():
        previous = earlier.pop(identity, None)
        if previous is None:
            yield {"_change": "added", **record}
        elif changed := {
            name: previous.get(name)
            for name in previous | record
            if _comparable(previous.get(name)) != _comparable(record.get(name))
        }:
            yield {"_change": "changed", **record, "_before": changed}
    for record in earlier.values():
        yield {"_change": "removed", **record}


def _comparable(value: object) -> str:
    """Return a value as CSV holds it, so that files of different formats can be compared."""
    return spreadsheet_cell(
        int(value) if isinstance(value, float) and value.is_integer() else value
    )


def _has_unique_ids(records: list[Record]) -> bool:
    return len({_comparable(record.get("id")) for record in records} - {""}) == len(records)


def _by_content(records: list[Record]) -> Iterator[tuple[tuple[str, ...], Record]]:
    copies: Counter[str] = Counter()
    for record in records:
        cells = ((name, _comparable(value)) for name, value in record.items())
        content = repr(sorted(cell for cell in cells if cell[1]))
        copies[content] += 1
        yield (content, str(copies[content])), record
