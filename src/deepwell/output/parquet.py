"""Parquet files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from deepwell.errors import FileError, missing_extra
from deepwell.output.spool import ColumnType, Spool, type_of
from deepwell.output.text import as_text
from deepwell.records import Record

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError as error:
    raise missing_extra("Parquet", "parquet") from error

_ROWS_PER_GROUP = 5000
_ARROW_TYPES: dict[ColumnType, pa.DataType] = {
    "integer": pa.int64(),
    "long integer": pa.int64(),
    "number": pa.float64(),
    "date": pa.date32(),
    "time": pa.timestamp("us"),
    "UTC time": pa.timestamp("us", "UTC"),
    "texts": pa.list_(pa.string()),
    "text": pa.string(),
}
_CONVERTERS: dict[ColumnType, Callable[[Any], object]] = {
    "date": date.fromisoformat,
    "time": datetime.fromisoformat,
    "UTC time": datetime.fromisoformat,
    "text": as_text,
}


def write_parquet(spool: Spool, path: Path) -> None:
    types = {column: kind or "text" for column, kind in spool.column_types().items()}
    schema = pa.schema([(column, _ARROW_TYPES[kind]) for column, kind in types.items()])
    records = iter(spool)
    with pq.ParquetWriter(path, schema) as writer:
        while rows := list(islice(records, _ROWS_PER_GROUP)):
            columns = {column: [row.get(column) for row in rows] for column in types}
            for column, values in columns.items():
                if convert := _CONVERTERS.get(types[column]):
                    columns[column] = [None if v is None else convert(v) for v in values]
            writer.write_table(pa.table(columns, schema=schema))


def read_parquet(path: Path) -> Iterator[Record]:
    """Yield the records, with dates as the ISO texts that they are in every other format."""
    with _opened(path) as file:
        for batch in file.iter_batches():
            for row in batch.to_pylist():
                yield {name: _plain(value) for name, value in row.items()}


def _plain(value: object) -> object:
    if not isinstance(value, date):
        return value
    return value.isoformat().removesuffix("T00:00:00")


def column_types(path: Path) -> dict[str, ColumnType]:
    """Return the columns of a file that `write_parquet` wrote, in order, with their types."""
    with _opened(path) as file:
        return {column.name: _column_type(file, column) for column in file.schema_arrow}


def _column_type(file: pq.ParquetFile, column: pa.Field) -> ColumnType:
    if column.type != pa.int64():
        kinds = (kind for kind, arrow_type in _ARROW_TYPES.items() if arrow_type == column.type)
        return next(kinds, "text")
    import pyarrow.compute as pc  # It is slow to import, and only a cluster job needs it.

    values = file.read([column.name]).column(column.name)
    extremes = pc.min_max(values).as_py().values()
    return "long integer" if "long integer" in map(type_of, extremes) else "integer"


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except pa.ArrowException as error:
        raise FileError(f"{path} is not a whole Parquet file: {error}") from error
