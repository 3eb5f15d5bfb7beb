"""Divides a text by a template such as `{code} • {text}`, and loses none of its words.

The text is first cut into pieces at every sign that could separate two values. Captions, dates,
times and codes then show where their slots start, and each slot runs on to the next one.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from deepwell.language.regex import regex
from deepwell.language.text_parts import (
    BAR,
    OPEN_END,
    POSTCODE,
    RUN_ON,
    SEPARATOR_RUN,
    STREET,
    TYPED_VALUE,
)
from deepwell.language.value_types import has_digit

TEXT = "text"
CAPTION = "caption"
_SLOT = regex(r"([^\w{}]*)([^{}]*)\{(text|date|time|code)\}")
_PIECES_OF_A_LINE = 20
_LONGEST_LINE = 200
"""A longer line is a paragraph of a written text."""
_BRACKETS = (("(", ")"), ("[", "]"))


class TextSlot(NamedTuple):
    """A place for a value in a template, with what stands before it."""

    separator: str
    caption: str
    kind: str
    """text, date, time or code."""

    def __str__(self) -> str:
        return f"{self.separator}{self.caption}{' ' if self.caption else ''}{{{self.kind}}}"


class TextPiece(NamedTuple):
    """A stretch of a text with no separator in it."""

    separator: str
    """The signs or the space before it."""
    text: str
    kind: str
    """That of a slot, or caption."""
    start: int


@lru_cache(maxsize=256)
def slots_of(template: str) -> tuple[TextSlot, ...]:
    """Return a template's slots. Raise ValueError if it has none, or a brace that is no slot's."""
    slots = tuple(TextSlot(m[1], m[2].strip(), m[3]) for m in _SLOT.finditer(template))
    if not slots or len(slots) != template.count("{"):
        raise ValueError("a template's slots are {text}, {date}, {time} and {code}")
    return slots


def pieces_of(text: str, captions: Collection[str] = ()) -> list[TextPiece]:
    """Return a text's pieces. No date, time, code or caption is cut, and each is a piece."""
    pieces = []
    position = end = 0
    for kind, start, stop in [*_whole_ranges(text, captions), ("", len(text), len(text))]:
        ranges = [(TEXT, *words) for words in _word_ranges(text, position, start)]
        if kind:
            ranges.append((kind, start, stop))
        for piece_kind, first, last in ranges:
            pieces.append(TextPiece(text[end:first], text[first:last], piece_kind, first))
            end = last
        position = stop
    return pieces


def _whole_ranges(text: str, captions: Collection[str]) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each caption, date, time and code."""
    position = 0
    longest_first = "|".join(map(re.escape, sorted(captions, key=len, reverse=True)))
    found = re.finditer(rf"(?<!\w)(?:{longest_first})(?:(?<=\W)|\b)", text) if captions else ()
    for start, end in [*(match.span() for match in found), (len(text), len(text))]:
        for match in TYPED_VALUE.finditer(text, position, start):
            yield match.lastgroup or TEXT, *match.span()
        if start < end:
            yield CAPTION, start, end
        position = end


def _word_ranges(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of words between the separators in a range."""
    gaps = [match.span() for match in SEPARATOR_RUN.finditer(text, start, end)]
    for gap_start, gap_end in [*gaps, (end, end)]:
        words = text[start:gap_start]
        if words.strip(" ."):
            yield start + len(words) - len(words.lstrip()), start + len(words.rstrip())
        start = gap_end


def starts_new_line(pieces: Sequence[TextPiece], at: int) -> bool:
    """Return whether a piece starts a line that does not continue a phrase or an address."""
    ending, is_break, _ = pieces[at].separator.partition("\n")
    if not is_break or not at:
        return False
    before = _lines(pieces[max(at - _PIECES_OF_A_LINE, 0) : at])[-1] + ending
    after = _lines(pieces[at : at + _PIECES_OF_A_LINE])[0]
    is_address = STREET.match(before) or POSTCODE.search(before) or POSTCODE.search(after)
    is_phrase = OPEN_END.search(before) or RUN_ON.match(after) or len(before) > _LONGEST_LINE
    return not (is_address or is_phrase)


def _lines(pieces: Sequence[TextPiece]) -> list[str]:
    """Return the lines that some pieces make."""
    rest = (piece.separator + piece.text for piece in pieces[1:])
    return "".join([pieces[0].text, *rest]).split("\n")


# Each part is a field of its own, and they all divide the same texts.
@lru_cache(maxsize=4096)
def divide(template: str, text: str) -> tuple[str, ...]:
    """Return the value of each slot, or "" for a slot that the text lacks.

    What fits no slot stays with the value before it, or else goes to the first `{text}`.
    """
    slots = slots_of(template)
    pieces = pieces_of(text, {slot.caption for slot in slots if slot.caption})
    starts = _slot_starts(slots, pieces)
    values = [""] * len(slots)
    ends = [*list(starts.values())[1:], len(pieces)]
    for (number, first), end in zip(starts.items(), ends, strict=True):
        own = pieces[first:end]
        if own and own[0].text == slots[number].caption:
            own = own[1:]
        values[number] = _text_between(text, own[0], own[-1]) if own else ""
    return tuple(values)


def _slot_starts(slots: Sequence[TextSlot], pieces: Sequence[TextPiece]) -> dict[int, int]:
    """Return the number of each slot's first piece, by slot, in order and from piece 0."""
    starts = _marked_starts(slots, pieces)
    by_signs = _starts_by_signs(slots, pieces)
    if by_signs and starts.items() <= by_signs.items():
        return by_signs
    if 0 not in starts.values():
        first_marked = min(starts, default=len(slots))
        free = (number for number in range(first_marked) if is_free_text(slots[number]))
        starts[next(free, 0)] = 0
    for number, slot in enumerate(slots):
        if is_free_text(slot) and number > min(starts) and number not in starts:
            start = _free_text_start(slots, number, pieces, starts)
            if start is not None:
                starts[number] = start
    return dict(sorted(starts.items()))


def _starts_by_signs(slots: Sequence[TextSlot], pieces: Sequence[TextPiece]) -> dict[int, int]:
    """Return each slot's first piece if the text has just the template's bars and brackets.

    A date or a code of an unknown shape, such as "Today" or "5512", then keeps its place.
    """
    signs = {at: _sign(piece.separator) for at, piece in enumerate(pieces) if at}
    starts = [0, *filter(signs.get, signs)]
    if not pieces or [signs[at] for at in starts[1:]] != [_sign(s.separator) for s in slots[1:]]:
        return {}
    has_bars = any(map(BAR.match, signs.values()))
    for slot, at in zip(slots, starts, strict=True):
        # A name may end in brackets of its own, so they hold no date or code without a digit.
        if slot.caption or not (slot.kind == TEXT or has_bars or has_digit(pieces[at].text)):
            return {}
    return dict(enumerate(starts))


def _sign(separator: str) -> str:
    """Return the bar or the opening bracket in a separator, or ""."""
    if bar := BAR.search(separator):
        return bar[0]
    return "(" if "(" in separator else ""


def _free_text_start(
    slots: Sequence[TextSlot], number: int, pieces: Sequence[TextPiece], starts: dict[int, int]
) -> int | None:
    """Return the first piece of a `{text}` between the slots that have their `starts`, if any."""
    earlier = max(other for other in starts if other < number)
    first = starts[earlier] + (2 if slots[earlier].caption else 1)
    end = min((start for other, start in starts.items() if other > number), default=len(pieces))
    if first < end and pieces[first - 1].kind == slots[earlier].kind != TEXT:
        return first  # A date, a time or a code is one piece.
    if "\n" in slots[number].separator:
        return next((at for at in range(first, end) if starts_new_line(pieces, at)), None)
    sign = slots[number].separator.strip()[-1:]
    places = [at for at in range(first, end) if sign in pieces[at].separator]
    if earlier != number - 1 or not places:
        return None
    # A name may have brackets of its own before those that end the text.
    return places[-1] if sign in ("(", "[") else places[0]


def is_free_text(slot: TextSlot) -> bool:
    """Return whether a slot is known only by its place."""
    return slot.kind == TEXT and not slot.caption


def _marked_starts(slots: Sequence[TextSlot], pieces: Sequence[TextPiece]) -> dict[int, int]:
    """Return the first piece of each slot that its caption or its kind of value shows."""
    starts, position = {}, 0
    for number, slot in enumerate(slots):
        places = range(position, len(pieces)) if number else range(min(1, len(pieces)))
        found = next((at for at in places if _starts_slot(slots, number, pieces, at)), None)
        if found is not None:
            starts[number] = found
            position = found + (2 if slot.caption else 1)
    return starts


def _starts_slot(
    slots: Sequence[TextSlot], number: int, pieces: Sequence[TextPiece], at: int
) -> bool:
    """Return whether a piece is a slot's caption, or a value of its kind and not in a phrase."""
    slot, piece = slots[number], pieces[at]
    if slot.caption:
        return piece.text == slot.caption
    if slot.kind == TEXT or piece.kind != slot.kind:
        return False
    # A mere space may stand before or after it only if the template has one there.
    expected = [other.separator for other in slots[number : number + 2]] + [""]
    found = [other.separator for other in pieces[at : at + 2]]
    return all(one != " " or other == " " for one, other in zip(found, expected, strict=False))


def _text_between(text: str, first: TextPiece, last: TextPiece) -> str:
    """Return the text from one piece to another, with both halves of a pair of brackets."""
    start, end = first.start, last.start + len(last.text)
    for opening, closing in _BRACKETS:
        value = text[start:end]
        if value.rfind(opening) > value.rfind(closing) and text[end:].startswith(closing):
            end += 1
        if opening not in value.partition(closing)[0] and closing in value:
            start -= int(text[:start].endswith(opening))
    return text[start:end]
