"""Filters a site's records on a column, for a condition that its form cannot ask."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from deepwell.errors import UsageError
from deepwell.language.matching import match_key
from deepwell.language.registers import option_meaning
from deepwell.sites.terms.choices import operator_family
from deepwell.sites.terms.constraint import Constraint, Options, TextRange, Verdicts
from deepwell.sites.terms.ends import END_OF_OPERATOR, ends_of, has_dots
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import Value
from deepwell.sites.terms.value_parsing import parse_range, parse_text
from deepwell.values.periods import looks_like_date


@dataclass(frozen=True)
class ColumnFilter:
    """The constraints that one column's cells must all meet."""

    column: str
    constraints: tuple[Constraint, ...]

    def __str__(self) -> str:
        return " ".join(map(str, self.constraints))

    def verdicts(self, cells: Collection[str]) -> dict[str, bool | None]:
        """Return whether each distinct value of the column passes, or None if that is unclear."""
        texts = [cell for cell in cells if match_key(cell)]
        columns = [constraint.test_column(texts) for constraint in self.constraints]
        found: dict[str, bool | None] = dict.fromkeys(cells, False)
        for text, *own in zip(texts, *columns, strict=True):
            found[text] = _all_met(own)
        return found


def filter_by_terms(column: str, terms: Sequence[Term]) -> ColumnFilter:
    """Return the filter for words, numbers or dates. Raise `UsageError` for another operator."""
    given = (term for term in terms if term.value)
    return ColumnFilter(column, tuple(Constraint(column, (t,), _parse(t)) for t in given))


def filter_by_options(
    column: str, terms: Sequence[Term], wanted: Sequence[str], known: Sequence[str] | None
) -> ColumnFilter:
    """Return the filter for some labels. If `known` ones are given, any other is unclear."""
    passing = frozenset(map(match_key, wanted))
    listed = frozenset(map(match_key, known or ()))
    value = Options((), passing, listed, fails_unlisted=known is None, meaning=option_meaning)
    return ColumnFilter(column, (Constraint(column, tuple(terms), value),))


def _parse(term: Term) -> Value:
    operator = operator_family(term.operator or "")
    if term.operator and not operator:
        raise UsageError(
            f"A column cannot be filtered by '{term.operator}'. Use eq, ne, gt or the like."
        )
    looks_like_range = has_dots(term.value) or looks_like_date(term.value)
    is_range = looks_like_range and operator in (None, "eq") and not term.verbatim
    if not is_range and operator not in END_OF_OPERATOR:
        return parse_text(term.value, operator)
    ends, key = ends_of([term]), term.key or ""
    value = parse_range(ends, key)
    # What is no number may still be a date in words.
    return parse_range(ends, key, is_dated=True) if isinstance(value, TextRange) else value


def _all_met(verdicts: Verdicts) -> bool | None:
    if False in verdicts:
        return False
    return None if None in verdicts else True
