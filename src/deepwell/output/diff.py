"""What was added, changed and removed between two runs."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from deepwell.errors import FileError
from deepwell.language.regex import regex
from deepwell.output.formats import DEFAULT_TABLE, Format, format_of
from deepwell.output.sqlite import read_table
from deepwell.output.text import as_text
from deepwell.records import SITE_KEY, Record, fields_of, full_key, keyed
from deepwell.spreadsheets import read_rows
from deepwell.spreadsheets.escaping import unescape_formula

_WHOLE_FLOAT = regex(r"(-?(?:0|[1-9]\d*))\.0")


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

    Without a `key`, a field named `id` is used if it tells the records apart. Failing that, a
    changed record is one removed and one added. A file of no bytes is refused unless `allow_empty`.
    """
    before, after = (
        [fields_of(record) for record in _side(each, table, allow_empty)] for each in (old, new)
    )
    before, after = _same_names(before, after, key)
    if not key and all(_has_unique_ids(side) for side in (before, after)):
        key = ["id"]
    key = full_key(key, next(iter(after or before), {}))
    earlier = dict(keyed(before, key, "the old file", _comparable) if key else _by_content(before))
    later = dict(keyed(after, key, "the new file", _comparable) if key else _by_content(after))
    for identity, record in later.items():
        previous = earlier.pop(identity, None)
        if previous is None:
            yield {"_change": "added", **record}
        elif changed := {
            name: previous.get(name)
            for name in previous | record
            if _differ(previous.get(name), record.get(name))
        }:
            yield {"_change": "changed", **record, "_before": changed}
    for record in earlier.values():
        yield {"_change": "removed", **record}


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


def _comparable(value: object) -> str:
    """Return a value as text that is the same in every format: `7.0` is `7` in a workbook."""
    text = unicodedata.normalize("NFC", unescape_formula(as_text(value)))
    if text.startswith("[{") or text == "[]":
        return _comparable_table(text)
    text = text.strip().replace("\r\n", "\n").replace("\u00a0", " ")
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def _comparable_table(text: str) -> str:
    """Return an inner table without its nulls, which come and go with other records' columns."""
    try:
        rows = json.loads(text, object_hook=_without_nulls)
    except (ValueError, RecursionError):
        return text
    return json.dumps(rows, ensure_ascii=False, sort_keys=True) if rows else ""


def _without_nulls(members: Record) -> Record:
    return {name: value for name, value in members.items() if value not in (None, [])}


def _differ(old: object, new: object) -> bool:
    is_same_text = isinstance(old, str) and old == new
    return not is_same_text and _comparable(old) != _comparable(new)


def _has_unique_ids(records: list[Record]) -> bool:
    ids = {(record.get(SITE_KEY), _comparable(record.get("id"))) for record in records}
    return len(ids) == len(records) and all(own for _, own in ids)


def _by_content(records: list[Record]) -> Iterator[tuple[tuple[str, ...], Record]]:
    copies: Counter[str] = Counter()
    for record in records:
        cells = ((name, _comparable(value)) for name, value in record.items())
        content = repr(sorted(cell for cell in cells if cell[1]))
        copies[content] += 1
        yield (content, str(copies[content])), record
