"""Example records, as people give them: in Python, JSON, a spreadsheet or on the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deepwell.errors import FileError, UsageError
from deepwell.files import check_size, read_bytes, read_json
from deepwell.language.value_types import value_key
from deepwell.pages.page import Page
from deepwell.pages.text import collapse_whitespace
from deepwell.pages.urls import is_url
from deepwell.spreadsheets import read_sheet

_PAGE_COLUMNS = ("page", "_source")
_DEEPEST = 4
_SHAPE = '[{"page": "1.html", "records": [{"title": "Dune"}]}]'


@dataclass(frozen=True)
class Example:
    """Some of a page's records. None says that a record lacks a field; a list is all its values."""

    page: Page | str | Path
    records: Sequence[Mapping[str, Any]]


def clean_record(record: object, place: str, depth: int = 0) -> dict[str, Any]:
    """Return a record of texts, without `_` keys. Raise ValueError naming any bad part."""
    if not isinstance(record, Mapping):
        raise ValueError(f"{place} is not an object of fields")
    if depth > _DEEPEST:
        raise ValueError(f"{place} is nested more than {_DEEPEST} records deep")
    clean: dict[str, Any] = {}
    for key, value in record.items():
        name, here = str(key).strip(), f"{place}.{key}"
        if not name:
            raise ValueError(f"{place} has a field with no name")
        if name.startswith("_"):
            continue
        items = [value] if isinstance(value, Mapping) else value
        if not isinstance(items, list | tuple):
            clean[name] = _clean_text(value, here)
        elif any(isinstance(item, Mapping) for item in items):
            clean[name] = [
                clean_record(x, f"{here}[{at}]", depth + 1) for at, x in enumerate(items)
            ]
        else:
            clean[name] = [text for item in items if (text := _clean_text(item, here))]
    if not any(clean.values()):
        raise ValueError(f"{place} has no value, so it cannot be found on the page")
    return clean


def _clean_text(value: object, place: str) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        raise ValueError(f"{place} is not text; write it in quotes, as the page shows it")
    return collapse_whitespace(str(value)) if value is not None and value_key(str(value)) else None


def read_examples(path: str | Path, page: Page | str | Path | None = None) -> list[Example]:
    """Return the examples in a JSON, CSV or Excel file. `page` is for records that name none."""
    path = Path(path)
    is_json = path.suffix.lower() == ".json" or read_bytes(path).lstrip()[:1] in (b"[", b"{")
    try:
        entries = _json_entries(path) if is_json else _sheet_entries(path)
    except ValueError as error:
        raise FileError(f"{path}: {error}.") from error
    examples = []
    for source, records in entries:
        if source:
            examples.append(Example(source if is_url(source) else path.parent / source, records))
        elif page:
            examples.append(Example(page, records))
        else:
            raise FileError(f"{path} does not say which page it describes. Add a page, or --page.")
    return examples


def _json_entries(path: Path) -> list[tuple[str, list[dict[str, Any]]]]:
    data = read_json(path)
    check_size(data)
    entries = []
    for at, entry in enumerate(data if isinstance(data, list) else [data]):
        if not isinstance(entry, dict) or not isinstance(entry.get("records"), list):
            raise ValueError(f"[{at}] has no list of records. An examples file looks like {_SHAPE}")
        if not isinstance(source := entry.get("page", ""), str):
            raise ValueError(f"[{at}].page is not a URL or a path")
        records = [clean_record(r, f"[{at}].records[{n}]") for n, r in enumerate(entry["records"])]
        entries.append((source.strip(), records))
    return entries


def _sheet_entries(path: Path) -> list[tuple[str, list[dict[str, Any]]]]:
    names, rows = read_sheet(path, iso_dates=False)
    if not rows:
        raise ValueError("it needs a row of field names, then a row for each example record")
    header = [name.lower() if name.lower() in _PAGE_COLUMNS else name for name in names]
    pages: dict[str, list[dict[str, Any]]] = {}
    source = ""
    for line, cells in rows:
        record: dict[str, Any] = {}
        for name, cell in zip(header, cells, strict=True):
            if header.count(name) > 1 and name:
                record.setdefault(name, []).append(cell)
            elif name:
                record[name] = cell
        named = [record.pop(column, "") for column in _PAGE_COLUMNS]
        source = next(filter(None, named), source)
        pages.setdefault(str(source), []).append(clean_record(record, f"line {line}"))
    return list(pages.items())


def parse_pairs(pairs: Sequence[str]) -> list[dict[str, Any]]:
    """Return records from `title=Dune year=1965 title=Emma year=`. `tags[]=sf` adds to a list."""
    records: list[dict[str, Any]] = [{}]
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise UsageError(f"'{pair}' is not an example. Write field=value, such as title=Dune.")
        is_list, name = name.endswith("[]"), name.removesuffix("[]")
        if is_list and isinstance(values := records[-1].setdefault(name, []), list):
            values.append(value)
            continue
        if name in records[-1]:
            records.append({})
        records[-1][name] = [value] if is_list else value
    return records
