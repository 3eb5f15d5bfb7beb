"""What a condition can ask for, and whether the text of a cell meets it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from deepwell.forms.model import Choice
from deepwell.language.matching import match_key
from deepwell.sites.terms.choices import label_key
from deepwell.sites.terms.ends import Ends
from deepwell.values.numbers import cell_number, number_in_label, plain_number
from deepwell.values.periods import looks_like_year
from deepwell.values.shown_dates import day_in

# A longer cell is a sentence, which may mention some other date.
_LONGEST_DATE = 40


class Notation(NamedTuple):
    """A way in which a site may write its numbers and its dates."""

    decimal_mark: str
    date_order: str


# No value is both a number and a date, so two notations cover the four combinations.
NOTATIONS = (Notation(".", "MDY"), Notation(",", "DMY"))


@dataclass(frozen=True)
class Words:
    """A text to search for."""

    text: str
    operator: str | None = None
    """`eq`, `starts` or `ends`. With any other, a cell must contain each word."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(match_key(self.text).split())

    def test(self, cell: str, notation: Notation) -> bool | None:
        cell_key, wanted = match_key(cell), match_key(self.text)
        if self.operator == "starts":
            return cell_key.startswith(wanted)
        if self.operator == "ends":
            return cell_key.endswith(wanted)
        if self.operator != "contains" and (number := plain_number(self.text)) is not None:
            readings = {mark: cell_number(cell, mark) for mark, _ in NOTATIONS}
            if set(readings.values()) != {None}:
                shown = readings[notation.decimal_mark]
                return None if shown is None else shown == number
            # The words around a cell's one number must not let 100 pass for "1100 kg".
            if self.operator is None and (labelled := number_in_label(cell)) is not None:
                return labelled == number
        if self.operator == "eq":
            return cell_key == wanted
        return all(word in cell_key for word in wanted.split())


@dataclass(frozen=True)
class OtherThan:
    """A text that a record must not have."""

    text: str

    def test(self, cell: str, notation: Notation) -> bool | None:
        is_equal = Words(self.text, "eq").test(cell, notation)
        return None if is_equal is None else not is_equal


@dataclass(frozen=True)
class Options:
    """Some options of a list."""

    chosen: tuple[Choice, ...]
    passing: frozenset[str]
    """The match keys of the texts that stand for a chosen option."""
    listed: frozenset[str] = field(repr=False)
    """The match keys of the texts that fail, unless they are among those that pass."""
    fails_unlisted: bool = False
    """Whether any other text fails too. Otherwise it may be another word for one that passes."""
    meaning: Callable[[str], str] | None = field(default=None, repr=False)
    """Gives the same key to synonyms, where the options are those of another site."""

    def has(self, option: Choice) -> bool:
        return label_key(option) in self.passing

    def test(self, cell: str, notation: Notation) -> bool | None:
        key = match_key(cell)
        if key in self.passing or key in self.listed:
            return key in self.passing
        parts = {key, *map(match_key, re.split(r"[,;/|]", cell))}
        if not parts.isdisjoint(self.passing):
            return True
        if self.meaning:
            meanings = set(map(self.meaning, parts))
            if not meanings.isdisjoint(map(self.meaning, self.passing)):
                return True
            if not meanings.isdisjoint(map(self.meaning, self.listed)):
                return False
        return False if self.fails_unlisted else None


@dataclass(frozen=True)
class NumberRange:
    """The numbers between two ends. An open end is None."""

    low: Decimal | None
    high: Decimal | None
    ends: Ends

    def test(self, cell: str, notation: Notation) -> bool | None:
        number = cell_number(cell, notation.decimal_mark)
        if number is None and all(map(looks_like_year, self.ends.texts)):
            day = day_of_cell(cell, notation)
            number = Decimal(day.year) if day else None
        return None if number is None else self.contains(number)

    def contains(self, number: Decimal) -> bool:
        if number == self.low and self.ends.excludes_low:
            return False
        if number == self.high and self.ends.excludes_high:
            return False
        is_too_low = self.low is not None and number < self.low
        is_too_high = self.high is not None and number > self.high
        return not (is_too_low or is_too_high)


@dataclass(frozen=True)
class DateRange:
    """The days from `low` to `high`, both included. An open end is None."""

    low: date | None
    high: date | None
    ends: Ends

    def test(self, cell: str, notation: Notation) -> bool | None:
        day = day_of_cell(cell, notation)
        return None if day is None else self.contains(day)

    def contains(self, day: date) -> bool:
        return (self.low or day) <= day <= (self.high or day)


@dataclass(frozen=True)
class TextRange:
    """A range whose ends are neither numbers nor dates, so that only the site knows its order."""

    ends: Ends

    def test(self, cell: str, notation: Notation) -> None:
        return None


@dataclass(frozen=True)
class Flag:
    """A checkbox. No cell shows it."""

    is_on: bool

    def test(self, cell: str, notation: Notation) -> None:
        return None


@dataclass(frozen=True)
class Cleared:
    """No value, in place of the form's default."""

    def test(self, cell: str, notation: Notation) -> bool:
        return True


Range = NumberRange | DateRange | TextRange
Value = Words | OtherThan | Options | Range | Flag | Cleared


def day_of_cell(cell: str, notation: Notation) -> date | None:
    return day_in(cell, notation.date_order) if len(cell) <= _LONGEST_DATE else None
