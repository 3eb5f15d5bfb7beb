"""Learns how a page writes its objects, from objects beside the records that it drew for them."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache
from itertools import product
from typing import Any

from deepwell.language.matching import name_words
from deepwell.records import Record
from deepwell.sites.routes.api.formats import (
    LABEL,
    LIST,
    WITHOUT,
    decimal_places,
    formats_for,
    is_blank,
    written,
)
from deepwell.sites.routes.api.kinds import ABSENT, SAME, TYPE, members_of
from deepwell.sites.routes.api.layout import (
    UnknownValueError,
    blanks_of,
    field_value,
    kinds_in,
    new_members,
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
)
from deepwell.sites.routes.api.samples import is_dated

Pair = tuple[Any, Record]
"""An object, and the record that was drawn for it."""
_Case = tuple[Any, Any]
"""An object, and one field's value."""
_Slot = tuple[str, str]

_MOST_POINTERS = 400
_LONGEST_TEMPLATE = 300
_MOST_LABELS = 60
_PAIRS_WITH_MARKS = 3
_MOST_CODES_OF_A_CONSTANT = 3


def learn_layout(pairs: Sequence[Pair], codes: Collection[str] | None = None) -> Layout | None:
    """Return a layout that gives each record from its object, or None if some field has none.

    If `codes` are given, only those members may have a table of labels.
    """
    items, fields = [item for item, _ in pairs], {}
    slots = [*_slots(items), *_marked_slots(pairs)]
    for name in pairs[0][1]:
        cases = [(item, _plain(record[name])) for item, record in pairs]
        if not (field := _field(name, cases, slots) or _labelled(name, cases, slots, codes)):
            return None
        fields[name] = field
    if not (used := _used_slots(fields)):
        return None
    return _with_kinds(Layout(fields=fields, shown=dict.fromkeys(used, ())), items)


def _used_slots(fields: dict[str, FieldFormat]) -> list[str]:
    return [slot(*one) for field in fields.values() for one in slots_of(field.text)]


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


def _marked_slots(pairs: Sequence[Pair]) -> list[_Slot]:
    """Return the members that are a field's text with marks around the words that were found."""
    slots = []
    for item, record in pairs[:_PAIRS_WITH_MARKS]:
        texts = [text for text in record.values() if isinstance(text, str)]
        for (pointer, value), text in product(members_of(item), texts):
            if isinstance(value, str) and (marks := _marks(value, text)):
                slots.append((pointer, WITHOUT + " ".join(marks)))
    return list(dict.fromkeys(slots))


def _marks(value: str, text: str) -> list[str]:
    """Return the opening and the closing mark that a value has beside a text, if that is all."""
    if not len(text) < len(value) < _LONGEST_TEMPLATE:
        return []
    changes = SequenceMatcher(None, value, text, autojunk=False).get_opcodes()
    marks = list(dict.fromkeys(value[i:j] for tag, i, j, _, _ in changes if tag != "equal"))
    is_pair = len(marks) == 2 and all(re.fullmatch(r"[^\s|{}]{2,}", mark) for mark in marks)
    return marks if is_pair else []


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
    return None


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
            # Any small number is rounded to the same digit by some notation.
            is_chance = len(set(found)) == 1 < len(found) and decimal_places(format_) is not None
            if not is_chance or len({as_text(value_at(item, pointer)) for item, _ in cases}) == 1:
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


def _labelled(
    name: str, cases: list[_Case], slots: list[_Slot], codes: Collection[str] | None
) -> FieldFormat | None:
    """Return the field as a table of the codes of one value. Each code must come several times."""
    tables: list[tuple[bool, int, int, FieldFormat]] = []
    if any(isinstance(value, list) for _, value in cases):
        return None
    for pointer in (pointer for pointer, format_ in slots if not format_):
        # What a page makes of a date may change from one day to the next.
        if is_dated(value_at(cases[0][0], pointer)) or (codes is not None and pointer not in codes):
            continue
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


def _with_kinds(layout: Layout, items: Sequence[Any]) -> Layout:
    """Return the layout with the members and the kinds of value that some drawn objects have."""
    shown = {each: set(kinds) for each, kinds in layout.shown.items()}
    for item in items:
        for pointer in new_members(layout, item):
            # The objects that were drawn before did not have it.
            shown.setdefault(slot(pointer, TYPE), {ABSENT} if any(layout.shown.values()) else set())
    watching = layout.model_copy(update={"shown": shown})
    for item in items:
        for each, kind in kinds_in(watching, item):
            shown[each].add(kind)
    ordered = {each: tuple(sorted(shown[each])) for each in sorted(shown)}
    return layout.model_copy(update={"shown": ordered})


def _codes_behind_constants(layout: Layout, items: Sequence[Any]) -> Iterator[str]:
    """Yield the members that have few values, if some field was the same in every record.

    It may be the label of those values, and no made-up value would hit on another code.
    """
    if any(not slots_of(field.text) for field in layout.fields.values()):
        for pointer, value in members_of(items[0]):
            count = len({repr(value_at(item, pointer)) for item in items})
            is_code = type(value) in (str, int) and not is_dated(value)
            if is_code and count <= min(_MOST_CODES_OF_A_CONSTANT, len(items) // 2):
                yield pointer


class LayoutLearner:
    """Keeps a layout in step with what its page is seen to draw.

    `pairs` are those that the layout was learned from. Without them it can only be extended.
    """

    def __init__(self, layout: Layout, pairs: Sequence[Pair] = ()) -> None:
        self.layout = layout
        self.real_items = [item for item, _ in pairs]
        """The site's own objects that were drawn."""
        self._pairs = list(pairs)
        self._may_relearn = bool(pairs)
        for pointer in _codes_behind_constants(layout, self.real_items) if pairs else ():
            self.watch_values(pointer)

    @classmethod
    def anew(cls, layout: Layout) -> "LayoutLearner":
        """Return a learner for a layout's fields, which takes nothing as drawn."""
        watched = (each for each in layout.shown if each.endswith(f"|{SAME}"))
        shown: dict[str, tuple[str, ...]] = dict.fromkeys(
            [*_used_slots(layout.fields), *watched], ()
        )
        return cls(Layout(fields=layout.fields, shown=shown))

    @property
    def items(self) -> list[Any]:
        """Return the different objects that were drawn, the made-up ones too."""
        return list({repr(item): item for item, _ in self._pairs}.values())

    def gives(self, item: Any, record: Record) -> bool:
        fields = self.layout.fields
        return all(_gives(field, (item, record[name])) for name, field in fields.items())

    def add(self, pairs: Sequence[Pair], codes: Collection[str] | None = None) -> bool:
        """Take in more objects and their records, or return False if no layout gives them all.

        For made-up objects, `codes` are the members that may get a new table of labels.
        """
        layout = self._extended(pairs) or self._relearned(pairs, codes)
        if layout:
            self.layout = layout
            self._pairs += pairs
            if codes is None:
                self.real_items += [item for item, _ in pairs]
        return layout is not None

    def _extended(self, pairs: Sequence[Pair]) -> Layout | None:
        fields = dict(self.layout.fields)
        for item, record in pairs:
            wrong = [name for name in fields if not _gives(fields[name], (item, record[name]))]
            if len(wrong) > max(len(fields) / 2, 1):
                return None  # The page has drawn another object here.
            for name in wrong:
                if not (field := _extended(fields[name], (item, record[name]))):
                    return None
                fields[name] = field
        items = [item for item, _ in pairs]
        return _with_kinds(self.layout.model_copy(update={"fields": fields}), items)

    def _relearned(self, pairs: Sequence[Pair], codes: Collection[str] | None) -> Layout | None:
        if not self._may_relearn:
            return None
        old, known = self.layout, [*self._pairs, *pairs]
        if codes is not None:
            slots = (each.partition("|") for each in old.shown)
            codes = [*codes, *(pointer for pointer, _, format_ in slots if format_ == LABEL)]
        if not (layout := learn_layout(known, codes)):
            return None
        watched = {each: () for each in old.shown if each.endswith(f"|{SAME}")}
        layout = old.model_copy(update={"fields": layout.fields, "shown": layout.shown | watched})
        return _with_kinds(layout, [item for item, _ in known])

    def watch_values(self, pointer: str) -> None:
        """Trust a member from now on only with the values that it has been drawn with."""
        shown = self.layout.shown | {slot(pointer, SAME): ()}
        self.layout = _with_kinds(self.layout.model_copy(update={"shown": shown}), self.items)

    def mark_tried(self) -> None:
        self.layout = self.layout.model_copy(update={"is_tried": True})

    def novel(self, items: Sequence[Any]) -> list[Any]:
        """Return enough of the objects to have each kind of value that has not been drawn."""
        seen: set[tuple[str, str]] = set()
        found = []
        for item in items:
            if kinds := unshown_kinds(self.layout, item) - seen:
                seen |= kinds
                found.append(item)
        return found
