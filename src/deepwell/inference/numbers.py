"""Decides whether a column holds numbers, and not codes that look like them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from deepwell.inference.conventions import Conventions
from deepwell.language import amounts
from deepwell.language.typed_columns import ORDINAL_ENDING, UNMISTAKABLE_CURRENCIES
from deepwell.values.figures import plain_figures
from deepwell.values.numbers import number_readings, read_number, split_unit

_MARKS = (".", ",")
# A value's pattern is its text with 1 for every digit but 0, so a column has few patterns.
_PATTERN_DIGITS = str.maketrans("23456789", "11111111")
_CACHED_VALUES = 4096
_GROUP_DIGITS = 3
_LONGEST_RUN = 9
"""More digits than these in a row, with no unit, are a code."""
_MOST_DIGITS = 15
"""A float holds no more."""
_SHORTEST_CODE = 5
"""Whole numbers that all have the same length, and at least this one, are codes."""
_SHORTEST_GROUPED_CODE = 8


@dataclass(frozen=True)
class _Pattern:
    """How a number is written."""

    figures: str
    unit: str
    marks: tuple[frozenset[str], ...]
    """The decimal marks that can read it, grouped by the value that they give."""

    @property
    def digits(self) -> int:
        return sum(map(str.isdigit, self.figures))

    def decimals(self, mark: str) -> str:
        return self.figures.partition(mark)[2]


class NumberColumn:
    """What the values of a column have shown of being numbers in one unit."""

    def __init__(self) -> None:
        self.unit = ""
        self._marks = Conventions(_MARKS)
        self._patterns: set[_Pattern] = set()

    def add(self, text: str) -> bool:
        """Take one more value. Return False if the column cannot be one of numbers."""
        pattern = _read_pattern(plain_figures(text).translate(_PATTERN_DIGITS))
        if not pattern or (self._patterns and pattern.unit != self.unit):
            return False
        if pattern not in self._patterns:
            self.unit = pattern.unit
            self._marks.narrow(pattern.marks)
            self._patterns.add(pattern)
        return bool(self._marks.possible)

    def converter(self) -> Callable[[str], int | float] | None:
        """Return the function that converts the values, or None if they are to stay text."""
        mark = self._marks.settled(self._likely_marks())
        if not mark or self._are_codes(mark):
            return None
        kind = "number" if amounts.UNIT_SIGN.fullmatch(self.unit) else "bare"
        has_decimals = any(pattern.decimals(mark) for pattern in self._patterns)
        number_type = float if has_decimals else int

        @lru_cache(_CACHED_VALUES)
        def convert(text: str) -> int | float:
            return number_type(text if text.isdecimal() else read_number(text, kind, mark))

        return convert

    def _likely_marks(self) -> list[frozenset[str]]:
        """Return the decimal mark that makes `1,234` whole, if the other values show that it is.

        `567` does, being just too short for a group. A mere `4` does not, since `3.125` and `4` may
        both be rates. Beside it `3.120` does, since a fraction would have lost that zero too.
        """
        figures = {pattern.figures for pattern in self._patterns}
        lengths = {len(text) for text in figures if text.isdecimal() and text != "0"}
        keeps_zero = any(text.endswith("0") and not text.isdecimal() for text in figures)
        is_shown = _GROUP_DIGITS in lengths or (keeps_zero and bool(lengths & {1, 2}))
        if not is_shown:
            return []
        return [frozenset(mark for mark in _MARKS if not any(mark in text for text in figures))]

    def _are_codes(self, mark: str) -> bool:
        is_plain = all(pattern.figures.isdecimal() for pattern in self._patterns)
        if self.unit:
            return is_plain and _may_begin_a_code(self.unit)
        decimals = {pattern.decimals(mark) for pattern in self._patterns} - {""}
        if decimals:
            # The versions `1.1` and `1.10` differ.
            shortest = min(map(len, decimals))
            return any(text.endswith("0") and len(text) > shortest for text in decimals)
        lengths = {pattern.digits for pattern in self._patterns}
        if len(lengths) > 1 or any("," in pattern.figures for pattern in self._patterns):
            return False
        return lengths.pop() >= (_SHORTEST_CODE if is_plain else _SHORTEST_GROUPED_CODE)


@lru_cache(_CACHED_VALUES)
def _read_pattern(text: str) -> _Pattern | None:
    """Return None unless the text is a number that loses nothing but its unit by conversion."""
    figures, unit = split_unit(text)
    if not figures or re.match(r"0\d", figures):
        return None
    is_measure = amounts.UNIT_SIGN.fullmatch(unit) and not ORDINAL_ENDING.fullmatch(unit)
    if not is_measure and not all(map(_is_currency, unit.split())):
        return None
    pattern = _Pattern(figures, unit, number_readings(text, "number" if is_measure else "bare"))
    # `+49 301 234` is a telephone number.
    is_run = figures.isdecimal() or (text.startswith("+") and " " in figures)
    longest = _LONGEST_RUN if is_run and not unit else _MOST_DIGITS
    return pattern if pattern.digits <= longest else None


def _is_currency(word: str) -> bool:
    return bool(amounts.CURRENCY.fullmatch(word)) or word in amounts.currency_codes()


def _may_begin_a_code(unit: str) -> bool:
    """Return whether a currency may be something else, as in `RM 101` and `TOP 10`."""
    is_in_capitals = unit.isalpha() and unit.isupper()
    return is_in_capitals and _is_currency(unit) and unit not in UNMISTAKABLE_CURRENCIES
