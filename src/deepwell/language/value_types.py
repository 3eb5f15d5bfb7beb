"""The shapes of values: numbers, prices, dates, addresses and words."""

import re

from deepwell.language.matching import fold
from deepwell.language.regex import regex

TOTAL = regex(r"(?:(?:grand|sub-?|page)?totals?|sum|summe|gesamt|totale|итого|合计|合計):?")
SHAPE_PIECE = regex(r"(\d+(?:[.,]\d+)*)|[^\W\d_]+")
# Names for a field that nothing else names, with the values that suggest them.
_EMAIL = regex(r"[^\s@]+@[^\s@.]+\.\S+")


def value_key(text: str) -> str:
    """Return the text folded and without spaces, so that two copies of a value compare equal."""
    return "".join(fold(text).split())


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_code(text: str) -> bool:
    """Return whether a text has braces, and its lines mostly end as those of code or JSON do."""
    ends = [line.rstrip()[-1] for line in text[:20_000].splitlines() if line.strip()]
    return "{" in text and 2 * sum(end in "{}[];," for end in ends) >= len(ends)


def shape_of(text: str) -> str:
    """Return the text with each number as `9` and each word as `a`: `12 May 2020` is `9 a 9`."""
    return SHAPE_PIECE.sub(lambda piece: "9" if piece[1] else "a", text)


def word_shape(text: str) -> str:
    """Return the text's shape, with any run of words as a single `a`."""
    return re.sub(r"a(?:[ '.-]+a)+", "a", shape_of(text))


def value_type(text: str) -> str:
    """Return a coarse type: address, signs, mail, figures or words."""
    if "://" in text or text.startswith("/"):
        return "address"
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if not digits + letters:
        return "signs"
    return "mail" if _EMAIL.fullmatch(text) else "figures" if 3 * digits >= letters else "words"
