"""The sheet to look up, from a file, a data frame or a list, and which columns fill which keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import count
from math import isfinite
from pathlib import Path
from typing import Any

from deepwell.errors import UsageError, suggest
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.sites.engine.batch import read_query_sheet
from deepwell.sites.terms.cells import cell_text
from deepwell.sites.terms.rows import cell_terms, is_blank, table_of_frame
from deepwell.sites.terms.syntax import Term, as_mapping, is_collection
from deepwell.spreadsheets.header import heading_key

ColumnMap = Mapping[str, str] | str | Iterable[str]
"""Headings with their keys: a mapping, or texts such as `Last Name=last_name`."""

# A heading may have an equals sign, and a key may end in one, as `price>=` does.
_PAIR = regex(r"(?s)(?P<heading>.*)=(?P<key>.+)")


@dataclass(frozen=True)
class LookupSheet:
    """A table whose cells are JSON values, and whose headings all differ."""

    headings: list[str]
    rows: list[list[Any]]
    places: list[int]
    """The position of each mapped column among the headings."""
    terms: list[Term]
    """For each mapped column, its key and operator."""
    date_columns: list[str]
    """The headings of the columns that held dates, which are now ISO texts."""


def read_lookup_sheet(
    source: str | Path | Iterable[Any], column_map: ColumnMap, shared: Sequence[Term] = ()
) -> LookupSheet:
    """Return a file's or a table's rows. `shared` are the terms that every row asks too."""
    pairs = _pairs(column_map)
    rows: Sequence[Sequence[object]]
    if isinstance(source, str | Path):
        header, rows = read_query_sheet(Path(source), [heading for heading, _ in pairs])
    else:
        header, rows = _table(source, [heading for heading, _ in pairs])
    kept = [index for index, heading in enumerate(header) if heading]
    header = [header[index] for index in kept]
    names = _distinct(header)
    return LookupSheet(
        names,
        [[_json_value(cells[index]) for index in kept] for cells in rows],
        [_index_of(heading, header) for heading, _ in pairs],
        _key_terms([key for _, key in pairs], shared),
        [name for name, index in zip(names, kept, strict=True) if _has_dates(rows, index)],
    )


def _pairs(column_map: ColumnMap) -> list[tuple[str, str]]:
    """Return each heading with its key. A heading alone is its own key."""
    if isinstance(column_map, Mapping):
        return [(str(heading), key) for heading, key in column_map.items()]
    pairs = []
    for text in [column_map] if isinstance(column_map, str) else column_map:
        match = _PAIR.fullmatch(text)
        heading, key = (match["heading"], match["key"]) if match else (text, text)
        if not (heading.strip() and key.strip()) or (not match and "=" in text):
            raise UsageError(f"--map takes COLUMN=KEY, such as 'Last Name=name'; not '{text}'.")
        pairs.append((heading.strip(), key.strip()))
    return pairs


def _key_terms(keys: Sequence[str], shared: Sequence[Term]) -> list[Term]:
    """Return a term with no value for each key. Raise `UsageError` if one would be set twice."""
    terms = [replace(cell_terms(key, "")[0], verbatim=False) for key in keys]
    taken = [(match_key(term.key or ""), term.operator) for term in [*shared, *terms]]
    for term in terms:
        if term.key and taken.count((match_key(term.key), term.operator)) > 1:
            raise UsageError(
                f"--map: '{term.key}' is set twice. Give it one column and no other value. "
                f"For the ends of a range, map to {term.key}:gte and {term.key}:lte."
            )
    return terms


def _table(source: Iterable[Any], headings: list[str]) -> tuple[list[str], list[Sequence[object]]]:
    """Return the header and rows of a data frame or of mappings. An empty list has `headings`."""
    frame: Any = source
    index_names = getattr(getattr(frame, "index", None), "names", ())
    if any(name is not None and name not in getattr(frame, "columns", ()) for name in index_names):
        frame = frame.reset_index(allow_duplicates=True)  # A named index is the user's data.
    if table := table_of_frame(frame):
        return [str(heading) for heading in table[0]], table[1]
    records = [as_mapping(row) for row in source]
    if None in records:
        raise UsageError("With `map`, `queries` is a file, a data frame or a list of mappings.")
    header = list(dict.fromkeys(name for record in records for name in record or ()))
    rows: list[Sequence[object]] = [[(row or {}).get(name) for name in header] for row in records]
    return [str(heading) for heading in header] if rows else headings, rows


def _index_of(heading: str, header: Sequence[str]) -> int:
    """Return the index of the column with this heading, or else with its words."""
    indexes = [index for index, name in enumerate(header) if name == heading] or [
        index for index, name in enumerate(header) if heading_key(name) == heading_key(heading)
    ]
    if not indexes:
        hint = suggest(heading, header, "columns")
        raise UsageError(f"--map: the sheet has no column '{heading}'. {hint}")
    if len(indexes) > 1:
        raise UsageError(f"--map: the sheet has {len(indexes)} columns '{heading}'. Rename one.")
    return indexes[0]


def _distinct(header: Sequence[str]) -> list[str]:
    """Return the headings with a number after each repeat, as in `Phone_2`."""
    names: list[str] = []
    for heading in header:
        numbered = (f"{heading}_{number}" for number in count(2))
        free = (name for name in numbered if name not in header and name not in names)
        names.append(next(free) if heading in names else heading)
    return names


def _has_dates(rows: Sequence[Sequence[object]], index: int) -> bool:
    return any(isinstance(cells[index], date) and not is_blank(cells[index]) for cells in rows)


def _json_value(cell: Any) -> object:
    """Return a cell as a record holds it: null if it is missing, and a date as its ISO text."""
    if isinstance(cell, str):
        return cell
    if is_blank(cell):
        return None
    if isinstance(cell, Mapping):
        return {str(name): _json_value(value) for name, value in cell.items()}
    if is_collection(cell):
        return [_json_value(value) for value in cell]
    if isinstance(cell, int) or (isinstance(cell, float) and isfinite(cell)):
        return cell
    if isinstance(cell, datetime):
        return cell_text(cell).replace(" ", "T")
    if getattr(getattr(cell, "dtype", None), "kind", None) in ("b", "i", "u"):
        return cell.item()
    return cell_text(cell)
