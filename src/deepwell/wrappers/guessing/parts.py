"""Makes a column of each part of a column whose texts share a template."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from statistics import mode

from deepwell.language import forms
from deepwell.language.columns import KINDS, column_name
from deepwell.language.text_parts import STRAY_SIGN
from deepwell.shares import NEARLY_ALL, SOME
from deepwell.wrappers.comparison.text_template import TextTemplate, find_template
from deepwell.wrappers.guessing.columns import Column, TextPart
from deepwell.wrappers.values.templates import TEXT, TextSlot, is_free_text, slots_of

_MOST_WITH_DOUBTFUL_PARTS = 8
"""Where the markup gives more columns, the texts in them are likely single values."""


def with_parts(columns: Sequence[Column], records: int) -> list[Column]:
    """Return the columns, with each one that has a template replaced or followed by its parts."""
    found = list(columns)
    for column in columns:
        if column not in found or not _may_be_divided(column, records):
            continue
        at = found.index(column)
        texts = list(filter(None, column.lines.values()))
        if template := find_template(texts, is_title=column.role == "title"):
            parts, replaced = _divided(column, template, found)
            if column not in parts or len(found) + len(parts) - 1 <= _MOST_WITH_DOUBTFUL_PARTS:
                found[at : at + 1] = parts
                found = [other for other in found if other not in replaced]
        elif _has_stray_signs(column):
            found[at] = replace(column, part=TextPart(column, "{text}", 0, has_element=True))
    return found


def _may_be_divided(column: Column, records: int) -> bool:
    """Return whether enough records have one text in a column, and it is no phone number."""
    texts = [text for text in column.texts.values() if text]
    if column.repeated or column.stays_whole or column.occurrences[0].read == "link":
        return False
    return len(texts) >= SOME * records and not KINDS["phone"].fullmatch(texts[0])


def _has_stray_signs(column: Column) -> bool:
    """Return whether each text starts or ends with the separator from its neighbour."""
    is_named = column.heading or column.opening
    return not is_named and all(map(STRAY_SIGN.search, column.texts.values()))


def _divided(
    whole: Column, template: TextTemplate, others: Sequence[Column]
) -> tuple[list[Column], list[Column]]:
    """Return the columns that stand for a whole, and those of the others that they replace."""
    slots = slots_of(template.text)
    parts = [
        Column(whole.cells, part=TextPart(whole, template.text, number))
        for number in range(len(slots))
    ]
    if _has_moved_values(parts):
        return [whole], []
    elements = {part: found for part in parts if (found := _element_column(part, others))}
    main = _main_part(whole, parts, slots)
    is_named = bool(whole.heading or whole.role)
    # Lines of plain words may be an address or a poem. Only under a heading do they divide a cell.
    is_plain = not whole.heading and all(map(is_free_text, slots))
    if not template.is_certain or is_plain or (is_named and not main):
        return [whole, *(part for part in parts if part not in elements)], []
    # An element that holds just a part names it, but only the template keeps all the text.
    columns = {part: part for part in parts}
    columns |= {part: _named_by(element, part) for part, element in elements.items()}
    if main and is_named:
        columns[main].heading, columns[main].role = whole.heading, whole.role
    return list(columns.values()), list(elements.values())


def _has_moved_values(parts: Sequence[Column]) -> bool:
    """Return whether a text lacks a part, and has a value of that part's kind in another's place.

    A template knows a price or an email address only by its place, so a missing line moves it.
    """
    kinds = [
        {start: _kind_of(text) for start, text in part.texts.items() if text}
        for part in parts
        if part.part and is_free_text(part.part.slot)
    ]
    for one, other in permutations(filter(None, kinds), 2):
        own_kind, other_kind = mode(one.values()), mode(other.values())
        if own_kind != other_kind and other_kind in map(one.get, one.keys() - other.keys()):
            return True
    return False


def _kind_of(text: str) -> str:
    return next((kind for kind, pattern in KINDS.items() if pattern.fullmatch(text)), "")


def _named_by(element: Column, part: Column) -> Column:
    """Return a column with the values of a part, and the cells of the element that holds it."""
    assert part.part
    return replace(element, part=part.part._replace(has_element=True), nested=False)


def _main_part(whole: Column, parts: Sequence[Column], slots: Sequence[TextSlot]) -> Column | None:
    """Return the part that takes the heading or the role of the whole, if one can."""
    heading = column_name(whole.heading)
    kinds = {
        part: slot.kind
        for part, slot in zip(parts, slots, strict=True)
        if column_name(slot.caption) in ("", heading)
    }
    first = next(iter(kinds), None)
    if not whole.heading:
        return next((part for part, kind in kinds.items() if kind == TEXT), None)
    if forms.DATE.match(whole.heading):
        return next((part for part, kind in kinds.items() if kind == "date"), first)
    return first


def _element_column(part: Column, others: Sequence[Column]) -> Column | None:
    """Return the column of an element inside the whole that has the same values as a part."""
    texts = {start: text for start, text in part.texts.items() if text}
    for other in others:
        same = sum(
            other.texts[start].strip("()[],;·| ") == text.strip("()[]")
            and part.cells[start][0].node.contains(cells[0].node)
            for start, text in texts.items()
            if (cells := other.cells.get(start))
        )
        if same and same >= NEARLY_ALL * len(texts) and not other.repeated:
            return other
    return None
