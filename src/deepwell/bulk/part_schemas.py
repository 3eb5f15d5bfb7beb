"""Gives a folder's Parquet parts one schema, since readers apply the first part's to all."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from deepwell.files import replacing
from deepwell.output.parquet import column_types, read_parquet, write_parquet
from deepwell.output.spool import ColumnType, spooled


def common_schema(parts: Sequence[Path]) -> tuple[dict[str, ColumnType], list[Path]]:
    """Return the columns and types that hold every part's values, and the parts that differ."""
    by_schema: dict[tuple[tuple[str, ColumnType], ...], list[Path]] = {}
    for part in parts:
        by_schema.setdefault(tuple(column_types(part).items()), []).append(part)
    with spooled([]) as spool:
        for schema in by_schema:
            spool.expect(dict(schema))
        common = {column: spool.column_type(column) for column in spool.columns}
    by_schema.pop(tuple(common.items()), None)
    return common, [part for others in by_schema.values() for part in others]


def rewrite_part(part: Path, schema: Mapping[str, ColumnType]) -> None:
    with spooled(dict.fromkeys(schema) | record for record in read_parquet(part)) as spool:
        spool.expect(schema)
        with replacing(part) as scratch:
            write_parquet(spool, scratch)
