"""Recognises the labels of an index: letters, years and months."""

import re
from dataclasses import dataclass
from typing import Literal

from deepwell import clock
from deepwell.language.regex import regex
from deepwell.values import months

IndexKind = Literal["letter", "year", "month"]

YEAR = regex(r"(?<![\d.,/-])((?:1[5-9]|20)\d\d)(?: ?[-–/] ?\d\d(?:\d\d)?)?(?![\d,/-]|\.\d)")
_LETTER = regex(r"[^\W\d_]|[^\W\d_]{1,2} ?[-–/] ?[^\W\d_]{1,2}|0 ?[-–] ?9|#")
_LETTER_AFTER_WORDS = regex(r"((?:[^\W\d_]{2,} ){1,3})([^\W\d_])")
_TWO_SHORT_YEARS = regex(r"(\d\d)/(\d\d)")
_COUNTED = regex(r"(.*?)\s*[(\[]?(\d[\d,.]*)[)\]]?|(\d[\d,.]*) (.+)")
_COUNT_IN_BRACKETS = regex(r"(.+?)\s*[(\[](\d[\d,.]*)[)\]]")
_MONTH_IN_FIGURES = regex(r"\d\d?[-/.]\d{4}|\d{4} ?年 ?\d\d? ?月")
_SEPARATORS = " |·•,[]()‹›«»<>←→"
_MOST_WORDS_BESIDE_A_YEAR = 4
# A calendar offers the next month or year for ever.
_YEARS_AHEAD = 5


@dataclass(frozen=True)
class IndexLabel:
    """What a link of an index says."""

    kind: IndexKind
    name: str
    """Without its count and the signs around it."""
    wording: str = ""
    """The words beside a year or a letter, which the other links of its index have too."""
    year: str | None = None
    count: int | None = None


def index_label(text: str, *, may_be_month: bool = True) -> IndexLabel | None:
    """Return the letter, year or month that a short text stands for, or None.

    The names of months take time to load, so a lone word is looked up only if it `may_be_month`.
    """
    counted = _COUNT_IN_BRACKETS.fullmatch(text)
    name = (counted[1] if counted else text).strip(_SEPARATORS)
    count = _number(counted[2]) if counted else None
    if _LETTER.fullmatch(name):
        return IndexLabel("letter", name, count=count)
    if worded := _LETTER_AFTER_WORDS.fullmatch(name):
        return IndexLabel("letter", worded[2], worded[1], count=count)
    if (pair := _TWO_SHORT_YEARS.fullmatch(name)) and (int(pair[1]) + 1) % 100 == int(pair[2]):
        return IndexLabel("year", name, count=count)
    if _MONTH_IN_FIGURES.fullmatch(name):
        return IndexLabel("month", name, "", re.findall(r"\d{4}", name)[0], count)
    match = YEAR.search(name)
    year, rest = (match[1], name.replace(match[0], " ")) if match else (None, name)
    words = re.findall(r"\w+", rest)
    if year and int(year) > clock.today().year + _YEARS_AHEAD:
        return None
    if len(words) == 1 and (year or may_be_month) and months.month_in(words[0]):
        return IndexLabel("month", name, "", year, count)
    if year and len(words) == 1 and words[0].isdecimal() and name.startswith(year):
        return IndexLabel("year", year, "", year, int(words[0]))  # A count in a badge.
    if year and len(words) <= _MOST_WORDS_BESIDE_A_YEAR and not re.search(r"\d", rest):
        return IndexLabel("year", name, " ".join(words), year, count)
    return None


def is_index_text(text: str) -> bool:
    """Return whether a text is only one label of an index, or a row of them."""
    text = text.casefold()
    words = [word for word in text.split() if word.strip(_SEPARATORS)]
    label = index_label(text)
    return all(map(index_label, words)) or (label is not None and not label.wording)


def split_count(label: str) -> tuple[str, int | None]:
    """Return a label's name and count: `active (21)` and `21 active` give `active` and 21."""
    if known := index_label(label, may_be_month=False):
        return known.name, known.count
    match = _COUNTED.fullmatch(label)
    name, digits = (match[1] or match[4], match[2] or match[3]) if match else (None, "")
    return (name, _number(digits)) if name and any(map(str.isalpha, name)) else (label, None)


def _number(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))
