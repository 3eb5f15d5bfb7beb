"""Sorts the values of objects into kinds. A page is expected to draw all of one kind alike."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from deepwell.digests import digest
from deepwell.language.regex import regex
from deepwell.sites.routes.api.formats import (
    LABEL,
    as_decimal,
    decimal_places,
    is_blank,
    is_date_format,
    is_iso_date,
    written,
)
from deepwell.sites.routes.api.pointers import as_text, step

SAME, TYPE = "same", "type"
"""In place of a format: a member of which each value is a kind, and one that no field shows."""
ABSENT, SIGNS = "absent", "signs"
"""Two kinds: a member that an object lacks, and a text that is not `PLAIN_TEXT`."""
PLAIN_TEXT = regex(r"[A-Za-z0-9_./:-]+")
SHORT_TEXT = 31
"""Texts up to this length are one kind. After that, each doubling is another."""
_USUAL_DIGITS = 10
_MOST_DECIMALS = 8
_DEEPEST_MEMBER = 4


def members_of(item: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Yield an object's values by pointer, those of its inner objects too. A list is one value."""
    if isinstance(item, dict) and item and pointer.count("/") < _DEEPEST_MEMBER:
        for key, value in item.items():
            if not {"|", "{", "}"} & set(key):
                yield from members_of(value, step(pointer, key))
    elif isinstance(item, list) and not pointer:
        for index, value in enumerate(item):
            yield from members_of(value, step(pointer, index))
    else:
        yield pointer, item


def kinds_of(value: Any, format_: str) -> set[str]:
    """Return what about a value could make a page write it otherwise than it wrote others."""
    if format_ == SAME:
        return {f"value {digest(value)}"}
    if format_ == LABEL or isinstance(value, bool) or is_blank(value):
        return {json.dumps(value)}
    if isinstance(value, dict):
        return {"object"}
    if isinstance(value, list):
        return {"several" if value[1:] and format_ != TYPE else "one"}
    if is_iso_date(value) or (is_date_format(format_) and written(value, format_)):
        return {"time" if ":" in str(value) and format_ != TYPE else "date"}
    if format_ == TYPE:
        return {"text" if isinstance(value, str) else "number"}
    number = as_decimal(value)
    if number is not None and (decimal_places(format_) is not None or not isinstance(value, str)):
        return _number_kinds(number, format_)
    return _text_kinds(value) if isinstance(value, str) else {f"value {digest(value)}"}


def _text_kinds(text: str) -> set[str]:
    kinds = {"text"}
    if not PLAIN_TEXT.fullmatch(text):
        kinds.add(SIGNS)
    if written(text, "html") != written(text, ""):
        kinds.add("markup")
    # A page that shows a text whole shows a shorter one whole too.
    doublings = range(SHORT_TEXT.bit_length(), len(text).bit_length())
    return kinds | {f"length {2**bits}" for bits in doublings}


def _number_kinds(number: Decimal, format_: str) -> set[str]:
    fraction = as_text(float(number)).partition(".")[2]
    places = decimal_places(format_)
    # Scripts differ in how they round a half.
    is_tie = bool(places) and len(fraction) - 1 == places and fraction[-1] == "5"
    kinds = {
        "number": True,
        "negative": number < 0,
        "fraction": bool(fraction),
        "tiny": "e" in as_text(float(number)),
        f"half {digest(number)}": is_tie,
    }
    # A page that shows two decimals may round a third, or show it too.
    decimals = {f"decimal {n}" for n in range(3, min(len(fraction), _MOST_DECIMALS) + 1)}
    lengths = {f"digits {n + 1}" for n in range(_USUAL_DIGITS, number.adjusted() + 1)}
    return decimals | lengths | {kind for kind, applies in kinds.items() if applies}
