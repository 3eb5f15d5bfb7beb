"""Parquet files."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from deepwell.errors import FileError, missing_extra
from deepwell.output.spool import Spool
from deepwell.output.text import as_text
from deepwell.records import Record

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError as error:
    raise missing_extra("Parquet", "parquet") from error

_ROWS_PER_GROUP = 5000
_ARROW_TYPES = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "texts": pa.list_(pa.string()),
    "text": pa.string(),
}


def write_parquet(spool: Spool, path: Path) -> None:
    types = {column: spool.column_type(column) for column in spool.columns}
    schema = pa.schema([(column, _ARROW_TYPES[kind]) for column, kind in types.items()])
    records = iter(spool)
    with pq.ParquetWriter(path, schema) as writer:
        while rows := list(islice(records, _ROWS_PER_GROUP)):
            columns = {column: [row.get(column) for row in rows] for column in types}
            for column, values in columns.items():
                if types[column] == "text":
                    columns[column] = [None if v is None else as_text(v) for v in values]
            writer.write_table(pa.table(columns, schema=schema))


def read_parquet(path: Path) -> Iterator[Record]:
    try:
        for batch in pq.ParquetFile(path).iter_batches():
            yield from batch.to_pylist()
    except pa.ArrowException as error:
        raise FileError(f"{path} is not a whole Parquet file: {error}") from error
