"""Converts the fields of records that were not read from a page."""

from collections.abc import Sequence
from typing import Any

from deepwell.records import Record
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.values.types import convert


def typed_value(value: Any, field: Field, base_url: str, problems: list[str]) -> Any:
    """Return a text, or a list of them, as a field's type. One that is unclear keeps its text."""
    if not isinstance(value, str):
        return value and [typed_value(text, field, base_url, problems) for text in value]
    try:
        return convert(value, field, base_url)
    except ValueError as reason:
        problems.append(f"{field.name} ({field.type}): '{value[:80]}' {reason}")
        return value


def typed_records(
    records: list[Record], fields: Sequence[Field], base_url: str
) -> tuple[list[Record], list[str]]:
    """Return records of text with their fields' types, and a message for each unclear value."""
    typed, problems = [field for field in fields if field.type != "text"], list[str]()
    converted = (
        one | {f.name: typed_value(one[f.name], f, base_url, problems) for f in typed}
        for one in records
    )
    return list(converted) if typed else records, problems
