"""Gives the many spellings of digits, dashes and separators one form."""

import unicodedata

from deepwell.language.regex import regex

_FULL_WIDTH = regex("[\uff01-\uff5e\uffe0-\uffe6]")
_DIGIT = regex(r"\d")
_SEPARATORS = str.maketrans(
    "‐‑‒–—―−﹣➖’ʼ٫٬", "---------''.'", "\u00ad\u061c\u200b\u200e\u200f\u202a\u202b\u202c\ufeff"
)


def plain_figures(text: str) -> str:
    """Return the text with ASCII digits, dashes and spaces. Unlike NFKC, it keeps `²` and `½`."""
    if not text.isascii():
        text = _FULL_WIDTH.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)
        text = _DIGIT.sub(lambda digit: str(int(digit[0])), text).translate(_SEPARATORS)
    return " ".join(text.split())
