"""Writes an object as the record that its page would show."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from deepwell.language.regex import regex
from deepwell.pages.text import collapse_whitespace
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.routes.api.formats import LABEL, LIST, is_blank, is_date_format, written
from deepwell.sites.routes.api.kinds import ABSENT, SAME, SIGNS, TYPE, kinds_of, members_of
from deepwell.sites.routes.api.model import FieldFormat, Layout
from deepwell.sites.routes.api.pointers import as_text, has_member, value_at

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


def formats_of(layout: Layout) -> dict[str, str]:
    """Return a format for each place that matters: `same` or `label` if it has that too."""
    slots = (each.partition("|")[::2] for each in layout.shown)
    ordered = sorted(slots, key=lambda one: (one[1] in (LABEL, SAME), is_date_format(one[1])))
    return {pointer: format_ for pointer, format_ in ordered if format_ != TYPE}


def kinds_in(layout: Layout, item: Any) -> Iterator[tuple[str, str]]:
    """Yield each kind of value that an object has, after the slot that has it."""
    for each in layout.shown:
        pointer, _, format_ = each.partition("|")
        value = value_at(item, pointer)
        if value is None and pointer and not has_member(item, pointer):
            yield each, ABSENT
        else:
            yield from ((each, kind) for kind in kinds_of(value, format_))


def new_members(layout: Layout, item: Any) -> list[str]:
    """Return the members that no drawn object had, beside those that the fields are written from.

    Further inside an object, names may come from the data.
    """
    known, holders = _places(tuple(layout.shown))
    found = (at for at, _ in members_of(item) if at not in known)
    return [at for at in found if at.count("/") < 2 or at.rpartition("/")[0] in holders]


@lru_cache(maxsize=64)
def _places(slots: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """Return the pointers of some slots, and those of the objects that hold a shown value."""
    parts = [each.partition("|") for each in slots]
    holders = {pointer.rpartition("/")[0] for pointer, _, format_ in parts if format_ != TYPE}
    return {pointer for pointer, _, _ in parts}, holders


def unshown_kinds(layout: Layout, item: Any) -> set[tuple[str, str]]:
    """Return the members and the kinds of value that an object's page has not been seen to draw."""
    kinds = {pair for pair in kinds_in(layout, item) if pair[1] not in layout.shown[pair[0]]}
    return kinds | {(pointer, "new") for pointer in new_members(layout, item)}


def has_dates(layout: Layout) -> bool:
    return any(map(is_date_format, formats_of(layout).values()))


def copies_values(layout: Layout, items: Sequence[Any]) -> bool:
    """Return whether a layout only puts signs around the values that these objects have.

    The layout of an older file is used with no trial only then, and only if no browser can start.
    """
    for field in layout.fields.values():
        slots, around = slots_of(field.text), _SLOT.sub("", field.text or "")
        if not slots or (re.search(r"\w", around) and not is_url(field.text or "")):
            return False
        if any(is_date_format(format_) or pointer[1:2].isdecimal() for pointer, format_ in slots):
            return False
    # An older file does not tell texts apart by their signs or their length.
    found = (pair for item in items for pair in kinds_in(layout, item))
    older = (pair for pair in found if pair[1] != SIGNS and not pair[1].startswith("length"))
    return all(kind in layout.shown[each] for each, kind in older)
