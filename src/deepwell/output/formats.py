"""The names of the output formats."""

from enum import StrEnum
from pathlib import Path

from deepwell.errors import UsageError, suggest

DEFAULT_TABLE = "records"


class Format(StrEnum):
    """An output format, by its name on the command line."""

    TABLE = "table"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    PARQUET = "parquet"
    SQLITE = "sqlite"


_SUFFIXES = {
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".json": Format.JSON,
    ".csv": Format.CSV,
    ".xlsx": Format.XLSX,
    ".parquet": Format.PARQUET,
    ".sqlite": Format.SQLITE,
    ".sqlite3": Format.SQLITE,
    ".db": Format.SQLITE,
}


def format_of(path: Path, chosen: str | None = None) -> Format:
    """Return the chosen format, or else the one that the file's name implies."""
    if chosen:
        if chosen.lower() not in list(Format):
            raise UsageError(f"Unknown format '{chosen}'. {suggest(chosen, Format, 'formats')}")
        return Format(chosen.lower())
    suffix = path.suffix.lower()
    if suffix and suffix not in _SUFFIXES:
        raise UsageError(
            f"The name {path.name} does not say which format to use. End it in one of "
            f"{', '.join(_SUFFIXES)}, or give --format."
        )
    return _SUFFIXES.get(suffix, Format.JSONL)
