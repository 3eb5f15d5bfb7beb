"""Reads the queries of a batch from the rows of a sheet, a data frame or a list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from deepwell.errors import UsageError
from deepwell.records import CAPTURE_KEY, QUERY_KEY, SOURCE_KEYS
from deepwell.sites.terms.cells import is_missing
from deepwell.sites.terms.syntax import Query, Term, as_mapping, is_collection, parse_query

_KEYWORD_COLUMN = "words"
# So that one run's records can be the next one's queries.
_IGNORED_COLUMNS = (*SOURCE_KEYS, CAPTURE_KEY, QUERY_KEY)


def table_row_terms(cells: Iterable[tuple[object, object]]) -> list[Term]:
    """Return the terms for one row's pairs of heading and cell. An empty cell sets nothing."""
    terms: list[Term] = []
    for heading, cell in cells:
        if heading in _IGNORED_COLUMNS or is_blank(cell):
            continue
        if isinstance(cell, str) and not cell.strip():
            continue
        terms += cell_terms(str(heading), cell)
    return terms


def cell_terms(key: str, cell: object) -> tuple[Term, ...]:
    """Return the terms that give a cell to a key, such as `price:gt`, or `words`."""
    return parse_query({"" if key.lower() == _KEYWORD_COLUMN else key: cell})


def parse_rows(queries: Iterable[Query]) -> list[list[Term]]:
    """Return the terms of each query in a list or a data frame. Blank rows are passed over."""
    if table := table_of_frame(queries):
        header, lines = table
        found = (table_row_terms(zip(header, cells, strict=True)) for cells in lines)
        return [terms for terms in found if terms]
    if isinstance(queries, Mapping):
        raise UsageError("`queries` takes a list of queries. Give one query as the conditions.")
    rows = []
    for query in queries:
        if cells := as_mapping(query):
            filled = {key: cell for key, cell in cells.items() if not is_blank(cell)}
            if filled:
                rows.append(list(parse_query(filled)))
        elif not _is_blank_row(query):
            rows.append(list(parse_query(query)))
    return rows


def _is_blank_row(row: object) -> bool:
    """Return True if a row has only blank cells. An empty list is the query for everything."""
    if isinstance(row, list | tuple) and row:
        return all(map(is_blank, row))
    return is_blank(row)


def is_blank(cell: object) -> bool:
    return cell is None or (not is_collection(cell) and is_missing(cell))


def table_of_frame(frame: Any) -> tuple[list[Any], list[Sequence[object]]] | None:
    """Return the headings and rows of a pandas, Polars or Arrow table, and else None."""
    if not hasattr(frame, "columns"):
        return None
    if hasattr(type(frame), "iter_rows"):
        return list(frame.columns), list(frame.iter_rows())
    if hasattr(type(frame), "to_pylist"):
        columns = (column.to_pylist() for column in frame.columns)
        return frame.column_names, list(zip(*columns, strict=True))
    if hasattr(type(frame), "itertuples"):
        return list(frame.columns), list(frame.itertuples(index=False, name=None))
    raise UsageError("`queries` cannot read this kind of table. Give a list of mappings.")
