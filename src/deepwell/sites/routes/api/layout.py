"""Writes an object as the record that its page would show."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from deepwell.language.regex import regex
from deepwell.pages.text import collapse_whitespace
from deepwell.records import Record
from deepwell.sites.routes.api.formats import LABEL, LIST, is_blank, kinds_of, written
from deepwell.sites.routes.api.model import FieldFormat, Layout
from deepwell.sites.routes.api.pointers import as_text, value_at

_SLOT = regex(r"\$\{([^{}]*)\}")


class UnknownValueError(ValueError):
    """A field has no text for a value."""


def slot(pointer: str, format_: str) -> str:
    return f"{pointer}|{format_}" if format_ else pointer


@lru_cache(maxsize=1024)
def slots_of(template: str | None) -> tuple[tuple[str, str], ...]:
    """Return the pointer and the format of each value in a template."""
    return tuple(each.partition("|")[::2] for each in _SLOT.findall(template or ""))


def blanks_of(field: FieldFormat, item: Any) -> str:
    """Return which of a field's values are blank in an object, as a key of `FieldFormat.blank`."""
    values = {pointer: value_at(item, pointer) for pointer, _ in slots_of(field.text)}
    return " ".join(f"{at}={json.dumps(value)}" for at, value in values.items() if is_blank(value))


def field_value(field: FieldFormat, item: Any) -> Any:
    """Return a field's text, list or None for an object."""
    template = field.blank.get(blanks_of(field, item), field.text) if field.blank else field.text
    for pointer, format_ in slots_of(template)[:1]:
        value = value_at(item, pointer)
        if format_ == LIST and isinstance(value, list | None):
            return list(filter(None, (written(each, "") for each in value or ())))
        if format_ == LABEL and as_text(value) in field.labels:
            return field.labels[as_text(value)]

    def text(match: re.Match[str]) -> str:
        pointer, _, format_ = match[1].partition("|")
        value = value_at(item, pointer)
        if (found := written(value, format_)) is None and (value is not None or format_ == LABEL):
            raise UnknownValueError(pointer)
        return found or ""

    return collapse_whitespace(_SLOT.sub(text, template or "")) or None


def record_of(layout: Layout, item: Any) -> Record:
    return {name: field_value(field, item) for name, field in layout.fields.items()}


def kinds_in(layout: Layout, item: Any) -> Iterator[tuple[str, str]]:
    """Yield each kind of value that an object has, after the slot that has it."""
    for each in layout.shown:
        pointer, _, format_ = each.partition("|")
        yield from ((each, kind) for kind in kinds_of(value_at(item, pointer), format_))


def unshown_kinds(layout: Layout, item: Any) -> set[tuple[str, str]]:
    """Return the kinds of value in an object that its page has not been seen to draw."""
    return {(each, kind) for each, kind in kinds_in(layout, item) if kind not in layout.shown[each]}
