"""Reads the queries of a batch from the rows of a sheet, a data frame or a list."""

from collections.abc import Iterable, Mapping
from typing import Any

from deepwell.errors import UsageError
from deepwell.records import SOURCE_KEYS
from deepwell.sites.terms.cells import is_missing
from deepwell.sites.terms.syntax import Query, Term, as_mapping, is_collection, parse_query

_KEYWORD_COLUMN = "words"
# So that one run's records can be the next one's queries.
_IGNORED_COLUMNS = (*SOURCE_KEYS, "_query")


def parse_table(rows: Iterable[Mapping[Any, object]]) -> list[list[Term]]:
    """Return the terms of each row that has any. A heading is a key, or `words`."""
    queries = (table_row_terms(row.items()) for row in rows)
    return [terms for terms in queries if terms]


def table_row_terms(cells: Iterable[tuple[object, object]]) -> list[Term]:
    """Return the terms for one row's pairs of heading and cell. An empty cell sets nothing."""
    terms: list[Term] = []
    for heading, cell in cells:
        if heading in _IGNORED_COLUMNS or _is_blank(cell):
            continue
        if isinstance(cell, str) and not cell.strip():
            continue
        key = "" if str(heading).lower() == _KEYWORD_COLUMN else str(heading)
        terms += parse_query({key: cell})
    return terms


def parse_rows(queries: Iterable[Query]) -> list[list[Term]]:
    """Return the terms of each query in a list or a data frame. Blank rows are passed over."""
    records = _records_of_frame(queries)
    if records is not None:
        return parse_table(records)
    if isinstance(queries, Mapping):
        raise UsageError("`queries` takes a list of queries. Give one query as the conditions.")
    rows = []
    for query in queries:
        if cells := as_mapping(query):
            filled = {key: cell for key, cell in cells.items() if not _is_blank(cell)}
            if filled:
                rows.append(list(parse_query(filled)))
        elif not _is_blank_row(query):
            rows.append(list(parse_query(query)))
    return rows


def _is_blank_row(row: object) -> bool:
    """Return True if a row has only blank cells. An empty list is the query for everything."""
    if isinstance(row, list | tuple) and row:
        return all(map(_is_blank, row))
    return _is_blank(row)


def _is_blank(cell: object) -> bool:
    return cell is None or (not is_collection(cell) and is_missing(cell))


def _records_of_frame(frame: Any) -> list[dict[Any, object]] | None:
    """Return the rows of a pandas, Polars or Arrow table, or None for anything else."""
    if not hasattr(frame, "columns"):
        return None
    for method in ("to_dicts", "to_pylist"):
        if hasattr(type(frame), method):
            return list(getattr(frame, method)())
    if hasattr(frame, "to_dict"):
        return list(frame.to_dict("records"))
    raise UsageError("`queries` cannot read this kind of table. Give a list of mappings.")
