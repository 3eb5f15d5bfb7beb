"""Makes rows of the objects in JSON replies."""

from collections.abc import Sequence
from typing import Any

from deepwell.language import queries
from deepwell.language.matching import match_key, name_words
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.identity.record_id import id_of_object
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of, value_at
from deepwell.sites.routes.model import Row


def raw_record(item: Any) -> Record:
    """Return an object as a record. Keys that start with `_` are deepwell's, so `_id` is `id_`."""
    if isinstance(item, list):
        return {f"column_{at}": value for at, value in enumerate(item, 1)}
    members = item if isinstance(item, dict) else {"value": item}
    record: Record = {}
    for key, value in members.items():
        name = key if key[:1] not in ("_", "") else f"{key.lstrip('_') or 'key'}_"
        while name != key and (name in members or name in record):
            name += "_"
        record[name] = value
    return record


def flat_records(items: Sequence[Any]) -> list[Record]:
    """Return objects with a text for each value under its own name, to test conditions on."""
    flat = [{name_of(at): v for at, v in reversed(leaves(item).items())} for item in items]
    names = dict.fromkeys(name for record in flat for name in record)
    return [{n: None if one.get(n) is None else as_text(one[n]) for n in names} for one in flat]


def object_rows(
    items: Sequence[Any], texts: Sequence[Record], records: Sequence[Record], *, has_words: bool
) -> list[Row]:
    """Return a row for each of `records`. `texts` has them untyped, and `items` as they came."""
    place = _place_of_id(items[0]) if items else None
    rows = []
    for index, (item, text, record) in enumerate(zip(items, texts, records, strict=True)):
        record_id = id_of_object(item, record, place and value_at(item, place))
        rows.append(Row(record, record_id, index, text, line_of(text) if has_words else ""))
    return rows


def _place_of_id(item: Any) -> str | None:
    """Return the place of the outermost member that is named like an id."""
    named = [
        at
        for at in leaves(item)
        if queries.IDENTIFIER_FIELD.fullmatch("_".join(name_words(name_of(at))))
    ]
    return min(named, key=lambda at: at.count("/"), default=None)


def line_of(record: Record) -> str:
    """Return a record's texts, without its links, as one match key."""
    values = (each for v in record.values() for each in (v if isinstance(v, list) else [v]))
    return match_key(" ".join(v for v in values if isinstance(v, str) and not is_url(v)))
