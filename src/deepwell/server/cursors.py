"""Cursors: a position in a query's records, with a check that the same record is still there."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from deepwell.credentials import without_tokens
from deepwell.digests import digest
from deepwell.errors import UsageError
from deepwell.language.ages import has_age
from deepwell.records import Record, fields_of

_CURSOR = re.compile(r"(\d{1,9})-([0-9a-f]{16})-([0-9a-f]{16})")


class Cursor(NamedTuple):
    """The number of records already sent, and digests of the query and of its next record."""

    start: int
    query: str
    record: str

    @classmethod
    def parse(cls, text: str, query: str) -> Self:
        match = _CURSOR.fullmatch(text)
        if not match or match[2] != query:
            raise UsageError("The cursor is not from this query. Send the same conditions with it.")
        return cls(int(match[1]), query, match[3])

    def __str__(self) -> str:
        return "-".join(map(str, self))


def _values(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    else:
        yield value


def record_digest(record: Record) -> str:
    """Return a digest of a record without its ages and tokens, which change while it does not."""
    values = _values(without_tokens(fields_of(record)))
    return digest([None if isinstance(one, str) and has_age(one) else one for one in values])
