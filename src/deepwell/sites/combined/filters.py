"""Filters a site's records on a column, for a condition that its form cannot ask."""

import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass

from deepwell.errors import UsageError
from deepwell.language.matching import match_key
from deepwell.language.registers import option_meaning
from deepwell.sites.evidence.agreement import readings_of
from deepwell.sites.terms import dates
from deepwell.sites.terms.choices import operator_family
from deepwell.sites.terms.syntax import Term

_TEXT_TESTS: dict[str | None, Callable[[str, str], bool]] = {
    "contains": lambda cell, text: all(word in cell for word in text.split()),
    "eq": operator.eq,
    "ne": operator.ne,
    "starts": str.startswith,
    "ends": str.endswith,
}
_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}

Bound = tuple[str, float]


@dataclass(frozen=True)
class ColumnFilter:
    """A test on one column. `options` are the labels that pass, if the terms name options."""

    column: str
    terms: tuple[Term, ...]
    options: tuple[str, ...] = ()
    known_options: tuple[str, ...] = ()
    """If given, any other value may be another word for one that passes."""

    def __post_init__(self) -> None:
        for term in self.terms:
            if operator_family(term.operator or "eq") is None:
                raise UsageError(
                    f"A column cannot be filtered by '{term.operator}'. Use eq, ne, gt or the like."
                )
            _bounds(term)

    def __str__(self) -> str:
        return " ".join(map(str, self.terms))

    def verdicts(self, cells: Collection[str]) -> dict[str, bool | None]:
        """Return whether each distinct value of the column passes, or None if that is unclear."""
        texts = [cell for cell in cells if match_key(cell)]
        each = (
            [self._by_options(texts)] if self.options else [_tested(t, texts) for t in self.terms]
        )
        found = (
            False if False in own else None if None in own else True
            for own in zip(*each, strict=True)
        )
        return dict.fromkeys(cells, False) | dict(zip(texts, found, strict=True))

    def _by_options(self, cells: list[str]) -> list[bool | None]:
        wanted, known = (set(map(match_key, it)) for it in (self.options, self.known_options))
        meanings, others = set(map(option_meaning, wanted)), set(map(option_meaning, known))

        def verdict(cell: str) -> bool | None:
            if (key := match_key(cell)) in wanted | known:
                return key in wanted
            parts = {option_meaning(part) for part in (cell, *cell.replace(";", ",").split(","))}
            return True if parts & meanings else False if not known or parts & others else None

        return list(map(verdict, cells))


def _bounds(term: Term) -> tuple[bool, list[Bound]]:
    """Return whether a term is about dates, and its comparisons. A term about text has none."""
    family, (low, dots, high) = operator_family(term.operator or ""), term.value.partition("..")
    if term.verbatim:
        return False, []
    ends = [(family, term.value)] if family in _COMPARISONS else [("gte", low), ("lte", high)]
    if not dots and family not in _COMPARISONS:
        ends = [("gte", low), ("lte", low)] * (
            dates.looks_like_date(low) and family in (None, "eq")
        )
    ends = [(test, text.strip()) for test, text in ends if text.strip()]
    try:
        return False, [(test, float(text)) for test, text in ends]
    except ValueError:
        return True, _days(ends, term.key or "")


def _days(ends: list[tuple[str, str]], key: str) -> list[Bound]:
    spans = ((test, dates.read_date(text, key)) for test, text in ends)
    return [(test, span[test in ("gt", "lte")].toordinal()) for test, span in spans]


def _tested(term: Term, cells: list[str]) -> list[bool | None]:
    is_date, bounds = _bounds(term)
    if not bounds:
        test = _TEXT_TESTS[operator_family(term.operator or "contains")]
        return [test(match_key(cell), match_key(term.value)) for cell in cells]
    readings = readings_of(cells, are_dates=is_date)
    is_unread = not any(value is not None for values in readings for value in values)
    if is_unread and not is_date and all(1000 <= limit < 3000 for _, limit in bounds):
        # These bounds are years, and the column may have whole dates.
        bounds = _days([(test, str(int(limit))) for test, limit in bounds], "")
        readings = readings_of(cells, are_dates=True)

    def verdict(values: tuple[float | None, ...]) -> bool | None:
        """Return what all the notations that fit the column agree on."""
        found = {
            None if it is None else all(_COMPARISONS[t](it, b) for t, b in bounds) for it in values
        }
        return found.pop() if len(found) == 1 else None

    return list(map(verdict, zip(*readings, strict=True)))
