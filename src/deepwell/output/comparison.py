"""Compares records by their values, whatever format they were kept in."""

import json
import unicodedata

from deepwell.language.regex import regex
from deepwell.output.text import as_text
from deepwell.records import Record
from deepwell.spreadsheets.escaping import unescape_formula

_WHOLE_FLOAT = regex(r"(-?(?:0|[1-9]\d*))\.0")


def changed_values(old: Record, new: Record) -> Record:
    """Return the old value of each field in which two records differ."""
    return {name: old.get(name) for name in old | new if _differ(old.get(name), new.get(name))}


def content_of(record: Record) -> str:
    """Return a text that two records share if they differ in no field."""
    cells = ((name, comparable(value)) for name, value in record.items())
    return repr(sorted(cell for cell in cells if cell[1]))


def comparable(value: object) -> str:
    """Return a value as text that is the same in every format: `7.0` is `7` in a workbook."""
    text = unicodedata.normalize("NFC", unescape_formula(as_text(value)))
    if text.startswith("[{") or text == "[]":
        return _comparable_table(text)
    text = text.strip().replace("\r\n", "\n").replace("\u00a0", " ")
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def _comparable_table(text: str) -> str:
    """Return an inner table without its nulls, which come and go with other records' columns."""
    try:
        rows = json.loads(text, object_hook=_without_nulls)
    except (ValueError, RecursionError):
        return text
    return json.dumps(rows, ensure_ascii=False, sort_keys=True) if rows else ""


def _without_nulls(members: Record) -> Record:
    return {name: value for name, value in members.items() if value not in (None, [])}


def _differ(old: object, new: object) -> bool:
    is_same_text = isinstance(old, str) and old == new
    return not is_same_text and comparable(old) != comparable(new)
