"""Finds a count on a page by its shape alone, in any language. It may or may not be the total."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.language import counting
from deepwell.language.regex import regex

NUMBER = regex(counting.WHOLE_NUMBER)
_PHRASE_END = regex(r"[|·•«»‹›;]|[,.] (?!\d)")
# One number, which is no part of a code such as "f-12" or "12b".
_COUNTING_PHRASE = regex(rf"\D*(?<![a-z-]){counting.WHOLE_NUMBER}(?![a-z-])\D*")
_YEAR = regex(r"(?:19|20)\d\d")
_MOST_WORDS = 5


@dataclass(frozen=True)
class BareCount:
    """A number, and the words around it."""

    number: int
    wording: str


def bare_count(lines: Sequence[str], shown: int) -> BareCount | None:
    """Return the one count that could be the total of a list which shows so many rows, or None.

    That is the third number beside the range of the rows, as in "11-20 (254)", or else the number
    of a short phrase such as "254 firms".
    """
    beside_ranges = [count for line in lines if (count := _beside_range(line, shown))]
    counts = beside_ranges or [count for line in lines for count in _in_phrases(line, shown)]
    larger = [count for count in counts if count.number > shown]
    possible = larger or [count for count in counts if count.number == shown]
    is_unique = len({count.number for count in possible}) == 1
    return possible[0] if is_unique else None


def _beside_range(line: str, shown: int) -> BareCount | None:
    numbers = list(map(number_in, NUMBER.findall(line)))
    if len(numbers) != 3 or shown < 2:
        return None
    for first, last, total in (numbers, [*numbers[1:], numbers[0]]):
        if last - first + 1 == shown and total >= last:
            return BareCount(total, wording_of(line))
    return None


def _in_phrases(line: str, shown: int) -> Iterator[BareCount]:
    if rest := counting.REST.fullmatch(line):
        yield BareCount(number_in(rest[1]) + shown, wording_of(line))
        return
    for phrase in _PHRASE_END.split(line):
        match = _COUNTING_PHRASE.fullmatch(phrase)
        if not match or _YEAR.fullmatch(match[1]) or counting.OTHER_THINGS.search(phrase):
            continue
        words = re.findall(r"[^\W\d]+", phrase)
        if 0 < len(words) <= _MOST_WORDS and not counting.NOT_A_TOTAL_AFTER.search(phrase):
            yield BareCount(number_in(match[1]), wording_of(phrase))


def number_in(digits: str) -> int:
    """Return a whole number that is written with or without separators."""
    return int(re.sub(r"\D", "", digits))


def wording_of(text: str) -> str:
    """Return a text's letters, without the "s" by which a plural differs."""
    return re.sub(r"[\d\W]+|s\b", "", text)
