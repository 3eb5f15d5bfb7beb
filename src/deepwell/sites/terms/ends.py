"""Reads the ends of a range from `low..high`, and from operators such as `gte`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from deepwell.errors import UsageError
from deepwell.sites.terms.choices import operator_family
from deepwell.sites.terms.syntax import Term

End = Literal["low", "high"]
END_OF_OPERATOR: dict[str | None, End] = {"gt": "low", "gte": "low", "lt": "high", "lte": "high"}
INCLUSIVE_OPERATORS = ("gte", "lte")
_DOTS = ".."


@dataclass(frozen=True)
class Ends:
    """The ends of a range as they were typed. An open end is empty, and one not given is None."""

    low: str | None = None
    high: str | None = None
    excludes_low: bool = False
    excludes_high: bool = False

    def __str__(self) -> str:
        return f"{self.low or ''}{_DOTS}{self.high or ''}"

    def at(self, end: End) -> str | None:
        return self.low if end == "low" else self.high

    @property
    def texts(self) -> list[str]:
        """Return the ends that are not open."""
        return [text for text in (self.low, self.high) if text]


def has_dots(text: str) -> bool:
    return _DOTS in text


def ends_in(text: str, operator: str | None = None) -> Ends:
    """Return the ends of one value. Without dots or a comparing `operator`, it is both ends."""
    if operator in ("gt", "gte"):
        return Ends(low=text.strip(), excludes_low=operator == "gt")
    if operator in ("lt", "lte"):
        return Ends(high=text.strip(), excludes_high=operator == "lt")
    low, dots, high = text.partition(_DOTS)
    return Ends(low.strip(), high.strip() if dots else low.strip())


def ends_of(terms: Sequence[Term]) -> Ends:
    """Return the ends that one condition's terms set. Raise `UsageError` if one is set twice."""
    ends = Ends()
    for term in dict.fromkeys(terms):
        given = ends_in(term.value, operator_family(term.operator or ""))
        if given.low is not None:
            if ends.low is not None:
                raise one_value_only(terms)
            ends = replace(ends, low=given.low, excludes_low=given.excludes_low)
        if given.high is not None:
            if ends.high is not None:
                raise one_value_only(terms)
            ends = replace(ends, high=given.high, excludes_high=given.excludes_high)
    return ends


def one_value_only(terms: Sequence[Term]) -> UsageError:
    return UsageError(
        f"The form takes one value for '{terms[0].key}', so it cannot ask "
        f"{' '.join(map(str, terms))}. Run a query for each, or list them in a --queries file."
    )
