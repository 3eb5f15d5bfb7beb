"""Finds the template that a column's texts share: their constant captions and separators.

Each text proposes the template that it would have alone. The column has a template if nearly all
its texts propose the same slots, apart from captioned ones that some of them lack.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from deepwell.language.text_parts import BAR, DASH
from deepwell.shares import NEARLY_ALL, SOME
from deepwell.wrappers.values.templates import (
    CAPTION,
    TEXT,
    TextPiece,
    TextSlot,
    divide,
    pieces_of,
    starts_new_line,
)

_FEWEST_TO_COMPARE = 3
_MOST_CAPTION_WORDS = 4
_MOST_SLOTS = 8
_LONGEST_TEXT = 3000


class TextTemplate(NamedTuple):
    """The template of a column's texts."""

    text: str
    """As a wrapper stores it, such as `{code} • {text}`."""
    is_certain: bool
    """False if the parts might also be one value, as in a title with a dash or a date."""


class _Cuts(Enum):
    """Where a text is cut. Each cuts wherever those above it do."""

    TYPED = auto()
    """At captions, and at the signs beside a date, a time or a code."""
    LINES = auto()
    """At line breaks and bars."""
    DOUBTFUL = auto()
    """At dashes, at brackets that end a line, and at the space beside a date, a time or a code."""


def find_template(texts: Sequence[str], *, is_title: bool = False) -> TextTemplate | None:
    """Return the template that divides the texts, or None if each is one value."""
    texts = [text[:_LONGEST_TEXT] for text in texts]
    captions = _captions(texts)
    if is_title:
        captions = {caption for caption in captions if not _is_of_title(caption, texts)}
    divided = [pieces_of(text, captions) for text in texts]
    slots = _shared_slots(texts, divided, _Cuts.TYPED if is_title else _Cuts.LINES)
    if len(set(texts)) >= _FEWEST_TO_COMPARE:
        finer = _shared_slots(texts, divided, _Cuts.DOUBTFUL)
        if len(finer) > len(slots):
            return TextTemplate(_written(finer), is_certain=False)
    return TextTemplate(_written(slots), not _may_be_phrase(slots)) if slots else None


def _is_of_title(caption: str, texts: Sequence[str]) -> bool:
    """Return whether words and a colon may belong to titles, many of which can share them."""
    starts_line = any(f"\n{caption}" in text for text in texts)
    is_within_all = all(caption in text[1:] for text in texts)
    return ":" in caption and not (starts_line or is_within_all)


def _may_be_phrase(slots: Sequence[TextSlot]) -> bool:
    """Return whether the slots are just some words and a date on one line: "News, 3 May 2020"."""
    kinds = sorted(slot.kind for slot in slots if not slot.caption and "\n" not in slot.separator)
    return len(kinds) == len(slots) and kinds in (["date", TEXT], [TEXT, "time"])


def _written(slots: Sequence[TextSlot]) -> str:
    """Return the template that has these slots, with its brackets closed."""
    template = "".join(map(str, slots))
    return template + ")" * (template.count("(") - template.count(")"))


def _captions(texts: Sequence[str]) -> set[str]:
    """Return the words that recur before a colon, or that all texts have before a typed value."""
    is_compared = len(set(texts)) >= _FEWEST_TO_COMPARE
    by_text = [list(_caption_candidates(pieces_of(text), is_compared)) for text in texts]
    counts = Counter(words for found in by_text for words in set().union(*found))
    captions = set()
    for candidates in chain.from_iterable(by_text):
        most = counts[candidates[-1]]
        caption = next(words for words in candidates if counts[words] >= NEARLY_ALL * most)
        least = max(SOME * len(texts), 2) if caption.endswith(":") else NEARLY_ALL * len(texts)
        can_be_stored = "{" not in caption and "}" not in caption
        if counts[caption] >= min(least, len(texts)) and can_be_stored:
            captions.add(caption)
    return captions


def _caption_candidates(pieces: Sequence[TextPiece], is_compared: bool) -> Iterator[list[str]]:
    """Yield what a caption could be, longest first, for each place where one could end."""
    for piece, following in pairwise(pieces):
        if piece.kind != TEXT or not piece.text[0].isalpha():
            continue
        words = piece.text.split()
        has_colon = following.separator.startswith(":")
        if ":" in piece.separator:
            # In "Court: High Judge: Ames", only comparison shows where the second caption starts.
            counts = range(min(len(words) - 1, _MOST_CAPTION_WORDS), 0, -1)
            if has_colon and is_compared and counts:
                yield [" ".join(words[-count:]) + ":" for count in counts]
        elif has_colon and len(words) <= _MOST_CAPTION_WORDS:
            yield [f"{piece.text}:"]
        elif following.separator == " " and len(words) < _MOST_CAPTION_WORDS:
            # A word before a code may be part of a name, as in "Boeing 737-800".
            is_plain = is_compared or following.kind != "code" or piece.text.endswith(".")
            if is_plain:
                yield [piece.text]


def _shared_slots(
    texts: Sequence[str], divided: Sequence[Sequence[TextPiece]], cuts: _Cuts
) -> list[TextSlot]:
    """Return the fullest slots of the texts that nearly all agree, or none."""
    proposals = [_proposed_slots(pieces, cuts) for pieces in divided]
    outline, count = Counter(map(_outline, proposals)).most_common(1)[0]
    slots = max((slots for slots in proposals if _outline(slots) == outline), key=len)
    # The markup tells better whether a lone "Dune:" is a caption.
    is_divided = len(slots) > 1 or any(slot.caption for slot in slots if _is_required(slot))
    if count < NEARLY_ALL * len(texts) or not is_divided or len(slots) > _MOST_SLOTS:
        return []
    return [] if _cuts_one_value(slots, texts, cuts) else slots


def _cuts_one_value(slots: Sequence[TextSlot], texts: Sequence[str], cuts: _Cuts) -> bool:
    """Return whether the values that some slots would have show that they belong together."""
    template = _written(slots)
    columns = zip(*(divide(template, text) for text in texts), strict=True)
    uncaptioned = [
        (slot, set(values) - {""})
        for slot, values in zip(slots, columns, strict=True)
        if not slot.caption
    ]
    if any(_are_items(*one, *other) for one, other in combinations(uncaptioned, 2)):
        return True
    # Titles often end in the name of their site.
    has_constant = any(slot.kind == TEXT and len(values) == 1 for slot, values in uncaptioned)
    return cuts == _Cuts.DOUBTFUL and has_constant


def _is_required(slot: TextSlot) -> bool:
    return not slot.caption.endswith(":")


def _outline(slots: Sequence[TextSlot]) -> tuple[tuple[str, str], ...]:
    """Return what the slots of all texts must agree in: the required ones' captions and kinds."""
    return tuple((slot.caption, slot.kind) for slot in slots if _is_required(slot))


def _are_items(one: TextSlot, values: set[str], other: TextSlot, others: set[str]) -> bool:
    """Return whether two slots hold the items of one list, such as tags, names or joined cases."""
    if one.kind != other.kind:
        return False
    if one.kind == "code" and other.separator == "\n":
        return {" " in value for value in values} == {" " in value for value in others}
    return one.kind == TEXT and len(values & others) > SOME * min(len(values), len(others))


def _proposed_slots(pieces: Sequence[TextPiece], cuts: _Cuts) -> list[TextSlot]:
    """Return the slots that one text has."""
    slots: list[TextSlot] = []
    for at, piece in enumerate(pieces):
        kind = _kind_in_context(pieces, at, cuts)
        separator = piece.separator if slots else ""
        if kind == CAPTION:
            slots.append(TextSlot(separator, piece.text, TEXT))
        elif at and pieces[at - 1].kind == CAPTION:
            slots[-1] = slots[-1]._replace(kind=kind)
        elif not slots or {kind, slots[-1].kind} != {TEXT}:
            slots.append(TextSlot(separator, "", kind))
        elif separator := _separator_of_texts(pieces, at, cuts):
            slots.append(TextSlot(separator, "", TEXT))
    return slots


def _kind_in_context(pieces: Sequence[TextPiece], at: int, cuts: _Cuts) -> str:
    """Return a piece's kind. A date, a time or a code that is a word of a phrase is text."""
    if pieces[at].kind == CAPTION:
        return CAPTION
    pairs = pairwise(pieces[max(at - 1, 0) : at + 2])
    words_beside = sum(
        right.separator == " " and CAPTION not in (left.kind, right.kind) for left, right in pairs
    )
    allowed = 1 if cuts == _Cuts.DOUBTFUL else 0
    return TEXT if words_beside > allowed else pieces[at].kind


def _separator_of_texts(pieces: Sequence[TextPiece], at: int, cuts: _Cuts) -> str:
    """Return the separator before a piece of text, or "" if the text before it just goes on."""
    separator = pieces[at].separator
    if cuts == _Cuts.TYPED:
        return ""
    if "\n" in separator:
        return "\n" if starts_new_line(pieces, at) else ""
    if bar := BAR.search(separator):
        return f" {bar[0]} "
    if cuts != _Cuts.DOUBTFUL:
        return ""
    if dash := DASH.search(separator):
        return f" {dash[0].strip()} "
    ends_line = all("\n" in piece.separator for piece in pieces[at + 1 : at + 2])
    return " (" if separator.endswith("(") and ends_line else ""
