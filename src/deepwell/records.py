"""A record: the fields of one result, plus keys of our own that start with `_`."""

from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from deepwell.credentials import redact
from deepwell.errors import FileError, UsageError, suggest

Record = dict[str, Any]
SOURCE_KEYS = ("_source", "_fetched_at", "_page")
"""The keys that say where and when a record was read."""
CAPTURE_KEY = "_capture"
"""In an archived run, the WARC-Record-ID of the response that a record was read from."""
FILES_KEY = "_files"
"""The list of a record's downloaded documents."""
SITE_KEY = "_site"
"""In a combined query, the name of a record's site. It is a part of any key."""
QUERY_KEY = "_query"
"""In a batch, the terms of the query that gave a record."""
CHANGE_KEY = "_change"
"""In a diff or a watch, whether a record was added, changed or removed."""
BEFORE_KEY = "_before"
"""In a changed record, the old value of each field that has changed."""
UNITS_KEY = "_units"
"""The currency or unit of each column whose texts were turned into numbers."""


@dataclass(frozen=True)
class AskedQuery:
    """One of the queries behind a run's records."""

    digest: str
    """The same in every run of this query."""
    label: str | None = None
    """The `_query` or `_site` of its records, if they have one."""
    values: tuple[str, ...] = ()
    """The values of its terms."""
    is_moving: bool = False
    """Whether it has a relative date, so that records leave its range without being gone."""


class TypedRecords(Iterator[Record]):
    """Records, read as they are asked for, that tell a writer which of their texts are dates."""

    def __init__(self, records: Generator[Record, None, None], date_columns: list[str]) -> None:
        self._records = records
        self.date_columns = date_columns
        self.asked: list[AskedQuery] = []
        self.may_add_columns = False
        """Whether a later record may have a column that the first has not."""

    def __next__(self) -> Record:
        return next(self._records)

    def close(self) -> None:
        self._records.close()


def with_source(fields: Record, source: str, fetched_at: str | None) -> Record:
    """Return the record to give out, with `_source`, and `_fetched_at` for a fetched page.

    Every record is made here, so this is where the user's secrets are removed from it.
    """
    record = redact({**fields, "_source": source})
    if fetched_at:
        record["_fetched_at"] = fetched_at
    return record


def fields_of(record: Record) -> Record:
    """Return a record without the keys that change from run to run."""
    return {k: v for k, v in record.items() if k == SITE_KEY or not k.startswith("_")}


def in_column_order(names: Iterable[str]) -> list[str]:
    """Return the names with the fields before our own keys, except those that lead, as `_site`."""
    names = list(names)
    leading = [
        name
        for name in takewhile(lambda name: name.startswith("_"), names)
        if name not in SOURCE_KEYS
    ]
    rest = (name for name in names if name not in leading)
    return [*leading, *sorted(rest, key=lambda name: name.startswith("_"))]


def full_key(key: Sequence[str], columns: Container[str]) -> Sequence[str]:
    """Return the key with `_site` before it if the records have one, since ids differ by site."""
    return (SITE_KEY, *key) if key and SITE_KEY in columns and SITE_KEY not in key else key


def keyed(
    records: Iterable[Record],
    key: Sequence[str],
    origin: str,
    as_text: Callable[[object], str] = str,
) -> Iterator[tuple[tuple[str, ...], Record]]:
    """Yield each record with its key values. Raise if one is empty or two records share one."""
    seen: dict[int, int] = {}
    for record in records:
        for name in key:
            if name not in record:
                raise UsageError(
                    f"--key: {origin} has no field '{name}'. {suggest(name, record, 'fields')}"
                )
        values = tuple("" if record[name] is None else as_text(record[name]) for name in key)
        content = hash(repr(fields_of(record)))
        if not any(value for name, value in zip(key, values, strict=True) if name != SITE_KEY):
            raise FileError(f"A record of {origin} has no {', '.join(key)}. Choose another --key.")
        if seen.setdefault(hash(values), content) != content:
            raise FileError(
                f"Two records of {origin} have the {', '.join(key)} '{', '.join(values)}'. "
                "Choose another --key, or repeat it to name several fields."
            )
        yield values, record
