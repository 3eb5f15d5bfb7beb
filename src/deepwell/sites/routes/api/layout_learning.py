"""Learns how a page writes its objects, from objects beside the records that it drew for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from deepwell.language.matching import name_words
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.routes.api.formats import (
    LABEL,
    LIST,
    SAME,
    formats_for,
    is_blank,
    samples_like,
    written,
)
from deepwell.sites.routes.api.layout import (
    UnknownValueError,
    blanks_of,
    field_value,
    kinds_in,
    slot,
    slots_of,
    unshown_kinds,
)
from deepwell.sites.routes.api.model import FieldFormat, Layout
from deepwell.sites.routes.api.pointers import (
    EACH,
    as_text,
    leaves,
    name_of,
    nodes,
    value_at,
    with_value,
)

Pair = tuple[Any, Record]
"""An object, and the record that was drawn for it."""
_Case = tuple[Any, Any]
"""An object, and one field's value."""
_Slot = tuple[str, str]

_MOST_POINTERS = 400
_LONGEST_TEMPLATE = 300
_MOST_LABELS = 40


def learn_layout(pairs: Sequence[Pair]) -> Layout | None:
    """Return a layout that gives each record from its object, or None if some field has none."""
    items, fields = [item for item, _ in pairs], {}
    slots = _slots(items)
    for name in pairs[0][1]:
        cases = [(item, _plain(record[name])) for item, record in pairs]
        if not (field := _field(name, cases, slots)):
            return None
        fields[name] = field
    used = [one for field in fields.values() for one in slots_of(field.text)]
    if not used:
        return None
    watched = [slot(*one) for one in (*used, *_unvaried(items, fields))]
    return _with_kinds(Layout(fields=fields, shown=dict.fromkeys(watched, ())), items)


def _plain(value: Any) -> Any:
    """Return a repeated field's value as a text, unless it has several."""
    return next(iter(value), None) if isinstance(value, list) and len(value) < 2 else value


def _slots(items: Sequence[Any]) -> list[_Slot]:
    """Return each place in the objects with each format that may apply, the plainest first."""
    examples: dict[str, Any] = {}
    for item in items:
        for pointer, value in nodes(item):
            inner = leaves(value[0]) if isinstance(value, list) and value and pointer else {}
            for each in inner:
                examples.setdefault(f"{pointer}/{EACH}{each}", [None])
            if not isinstance(value, dict | list) and not examples.get(pointer):
                examples[pointer] = value
    usable = [one for one in examples if not re.search(r"[|{}]", one)][:_MOST_POINTERS]
    formats = ((at, enumerate(formats_for(examples[at]))) for at in usable)
    ranked = (
        (EACH not in at, rank, at.count("/"), at, f) for at, own in formats for rank, f in own
    )
    return [one[-2:] for one in sorted(ranked)]


def _field(name: str, cases: list[_Case], slots: list[_Slot]) -> FieldFormat | None:
    if any(isinstance(value, list) for _, value in cases):
        lists = (FieldFormat(text=f"${{{slot(*one)}}}") for one in slots if one[1] == LIST)
        return next((field for field in lists if all(_gives(field, case) for case in cases)), None)
    filled = [case for case in cases if case[1] is not None]
    if not filled:
        return FieldFormat()
    # A text that stands for a blank value, such as a dash, would hide the template of the rest.
    whole = [case for case in filled if not any(map(is_blank, leaves(case[0]).values()))]
    texts = [value for _, value in filled]
    unique = [case for case in filled if texts.count(case[1]) == 1]
    for some in filled, whole, unique, [case for case in filled if re.search(r"\w", case[1])]:
        template = some and _template(some, slots)
        if template and (slots_of(template) or some is filled):
            field: FieldFormat | None = FieldFormat(text=template)
            for case in cases:
                field = field and _extended(field, case)
            if field and all(_gives(field, case) for case in cases):
                return field
    return _labelled(name, cases, slots)


def _gives(field: FieldFormat, case: _Case) -> bool:
    with suppress(UnknownValueError):
        return bool(_plain(field_value(field, case[0])) == _plain(case[1]))
    return False


def _template(cases: Sequence[_Case], slots: Sequence[_Slot]) -> str | None:
    """Return a run of values and shared signs that spells each case's text."""
    texts = [text for _, text in cases]
    if not all(isinstance(text, str) and "${" not in text for text in texts):
        return None
    pieces: dict[tuple[str, ...], _Slot] = {}
    for pointer, format_ in slots:
        found: list[str] = []
        for item, text in cases:
            if not (piece := written(value_at(item, pointer), format_)) or piece not in text:
                break
            found.append(piece)
        else:
            pieces.setdefault(tuple(found), (pointer, format_))
    longest_first = sorted(pieces, key=lambda found: -sum(map(len, found)))

    def is_word(found: tuple[str, ...], starts: tuple[int, ...]) -> bool:
        """Return whether a value varies, or else stands by itself, as a chance match does not."""
        text, start, end = texts[0], starts[0], starts[0] + len(found[0])
        around = text[max(start - 1, 0) : start] + text[end : end + 1]
        return len(set(found)) > 1 or not any(map(str.isalnum, around))

    @cache
    def rest(starts: tuple[int, ...], depth: int) -> str | None:
        signs = {text[start : start + 1] for text, start in zip(texts, starts, strict=True)}
        if signs == {""} or depth > _LONGEST_TEMPLATE:
            return "" if signs == {""} else None
        for found in longest_first:
            if all(map(str.startswith, texts, found, starts)) and is_word(found, starts):
                later = tuple(at + len(piece) for at, piece in zip(starts, found, strict=True))
                if (after := rest(later, depth + 1)) is not None:
                    return f"${{{slot(*pieces[found])}}}{after}"
        after = rest(tuple(at + 1 for at in starts), depth + 1) if len(signs) == 1 else None
        return None if after is None else signs.pop() + after

    return rest((0,) * len(texts), 0)


def _labelled(name: str, cases: list[_Case], slots: list[_Slot]) -> FieldFormat | None:
    """Return the field as a table of the codes of one value. Each code must come several times."""
    tables: list[tuple[bool, int, int, FieldFormat]] = []
    for pointer in (pointer for pointer, format_ in slots if not format_):
        labels = {as_text(value_at(item, pointer)): value for item, value in cases}
        field = FieldFormat(text=f"${{{slot(pointer, LABEL)}}}", labels=labels)
        if 2 * len(labels) <= len(cases) and all(_gives(field, case) for case in cases):
            is_named = not set(name_words(name)).isdisjoint(name_words(name_of(pointer)))
            tables.append((not is_named, len(labels), len(tables), field))
    return min(tables)[-1] if tables else None


def _extended(field: FieldFormat, case: _Case) -> FieldFormat | None:
    """Return the field with a label or a text for blanks added, if that makes it give a case."""
    if _gives(field, case):
        return field
    item, value = case[0], _plain(case[1])
    for pointer, format_ in slots_of(field.text):
        code = as_text(value_at(item, pointer))
        if format_ == LABEL and code not in field.labels and len(field.labels) < _MOST_LABELS:
            return field.model_copy(update={"labels": field.labels | {code: value}})
    if not (blanks := blanks_of(field, item)) or blanks in field.blank:
        return None
    template = value and _template([(item, value)], slots_of(field.text))
    if value and not template:
        return None
    return field.model_copy(update={"blank": field.blank | {blanks: template}})


def _unvaried(items: Sequence[Any], fields: dict[str, FieldFormat]) -> Iterator[_Slot]:
    """Yield the values that were the same in every object, and that may yet change a record.

    A flag may hide a row. A word that every record had may be the label of one code.
    """
    templates = [field.text or "" for field in fields.values()]
    used = {pointer for template in templates for pointer, _ in slots_of(template)}
    words = (re.sub(r"\$\{.*?\}", "", text) for text in templates if not is_url(text))
    has_words = "" in templates or any(re.search(r"\w", text) for text in words)
    for pointer, value in list(leaves(items[0]).items())[:_MOST_POINTERS]:
        is_constant = all(value_at(item, pointer) == value for item in items)
        if is_constant and (has_words or pointer in used or isinstance(value, bool)):
            yield pointer, SAME


def _with_kinds(layout: Layout, items: Sequence[Any]) -> Layout:
    shown = defaultdict(set, {each: set(kinds) for each, kinds in layout.shown.items()})
    for item in items:
        for each, kind in kinds_in(layout, item):
            shown[each].add(kind)
    kept = {
        each: tuple(sorted(kinds))
        for each, kinds in shown.items()
        if not (each.endswith(f"|{SAME}") and len(kinds) > 1)
    }
    return layout.model_copy(update={"shown": kept})


class LayoutLearner:
    """Keeps a layout in step with what its page is seen to draw."""

    def __init__(self, layout: Layout, pairs: Sequence[Pair] = ()) -> None:
        self.layout = layout
        self._pairs = list(pairs)

    def add(self, item: Any, record: Record) -> bool:
        """Take in one more object and its record. Return False if no layout gives them all."""
        old = self.layout.fields
        agreeing = sum(_gives(field, (item, record[name])) for name, field in old.items())
        if 2 * agreeing < len(old) > 1:
            return False  # The page has drawn another object here.
        fields = {name: _extended(field, (item, record[name])) for name, field in old.items()}
        if all(fields.values()):
            layout: Layout | None = _with_kinds(
                self.layout.model_copy(update={"fields": fields}), [item]
            )
        else:
            layout = learn_layout([*self._pairs, (item, record)]) if self._pairs else None
        if layout:
            self.layout = layout
            self._pairs.append((item, record))
        return layout is not None

    def novel(self, items: Sequence[Any]) -> list[Any]:
        """Return enough of the objects to have each kind of value that has not been drawn."""
        seen: set[tuple[str, str]] = set()
        found = []
        for item in items:
            if kinds := unshown_kinds(self.layout, item) - seen:
                seen |= kinds
                found.append(item)
        return found

    def made_up(self, items: Sequence[Any], codes: Sequence[Sequence[Any]]) -> list[Any]:
        """Return objects with the kinds of value that these lack, those with a blank last.

        `codes` has the ids of each condition's options, which a table of labels may be for.
        """
        changes = []
        for each in (one for one in self.layout.shown if f"/{EACH}" not in one):
            pointer, _, format_ = each.partition("|")
            values = [value_at(item, pointer) for item in items]
            samples = samples_like(next(filter(None, values), values[0]), format_)
            for ids in codes if format_ == LABEL else ():
                if set(map(as_text, values)) <= set(map(as_text, ids)):
                    typed = (
                        int(v) if type(values[0]) is int and as_text(v).isdecimal() else v
                        for v in ids
                    )
                    samples += list(typed)[:_MOST_LABELS]
            changes += [(pointer, sample) for sample in samples]
        changes.sort(key=lambda change: change[1] is None)
        objects: list[Any] = []
        for pointer, sample in changes:
            changed = with_value(items[len(objects) % len(items)], pointer, sample)
            objects = self.novel([*objects, changed])
        return objects
