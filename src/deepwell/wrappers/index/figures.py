"""The figures of a text: how its digits stand among other signs, whatever the digits are.

`17-196` and `2023-5` both have the figure `9-9`. A reference or a date keeps its figures from
record to record, even where the markup around it was edited by hand.
"""

from collections.abc import Sequence

from deepwell.language.regex import regex
from deepwell.language.value_types import value_type
from deepwell.wrappers.xpath import figure_text

ANY_DIGIT = "9"
_LONGEST_TEXT = 200
# Two digits with a little between them. A match ends before its second digit, which may start one.
_BETWEEN_DIGITS = regex(r"9[^9]{1,3}(?=9)")
_AFTER_SIGN = regex(r"[^\W\d][-/]9")


def figures_of(text: str) -> set[str]:
    """Return a text's figures, without `ANY_DIGIT`, which nearly every one has."""
    signs = figure_text(text[:_LONGEST_TEXT])
    between = {found + ANY_DIGIT for found in _BETWEEN_DIGITS.findall(signs)}
    return between | set(_AFTER_SIGN.findall(signs))


def shared_figures(texts: Sequence[str]) -> set[str]:
    """Return the figures that all the texts have, or else `ANY_DIGIT` if they are all numbers."""
    if texts and (shared := set.intersection(*map(figures_of, texts))):
        return shared
    are_numbers = texts and all(value_type(text) == "figures" for text in texts)
    return {ANY_DIGIT} if are_numbers else set()
