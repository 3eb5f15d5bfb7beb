"""A query's terms for one condition, bound to the form and parsed into a typed value."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language import forms
from deepwell.language.matching import name_words
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import Binding, condition_of
from deepwell.sites.terms.choices import means_any
from deepwell.sites.terms.contrasts import contrast_of, with_ends
from deepwell.sites.terms.control_values import ControlValues, control_values, is_set
from deepwell.sites.terms.dates import date_format, takes_days
from deepwell.sites.terms.ends import END_OF_OPERATOR, INCLUSIVE_OPERATORS, Ends
from deepwell.sites.terms.range_ends import RangeEnds
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import (
    NOTATIONS,
    Cleared,
    DateRange,
    Flag,
    NumberRange,
    Options,
    OtherThan,
    TextRange,
    Value,
    Words,
)
from deepwell.sites.terms.value_parsing import (
    caption_of,
    operator_in_caption,
    operator_in_force,
    parse_value,
    takes_both_ends,
)

__all__ = [
    "Cleared",
    "Constraint",
    "DateRange",
    "Flag",
    "NumberRange",
    "Options",
    "OtherThan",
    "TextRange",
    "Verdicts",
    "Words",
    "column_words",
    "constraints",
    "is_filter",
]

Verdicts = list[bool | None]
"""For each cell, whether it meets a constraint. None where its text does not tell."""


@dataclass(frozen=True)
class Constraint:
    """One condition of a query."""

    key: str
    terms: tuple[Term, ...]
    value: Value | None = None
    """None if no state of the form that was seen could take the terms."""
    is_testable: bool = True
    """Whether a record's own text can show that it meets the value, or that it does not."""
    column: frozenset[str] = frozenset()
    """The words in the name of the column that it would be about."""
    sent: tuple[str, ...] = ()
    """The texts that a request should carry."""
    contrast: tuple[Term, ...] = ()
    """Terms for the same condition that this answer's records should not meet."""
    has_default: bool = False
    lacks_date_format: bool = False
    """Whether it is a date for a box that shows no format."""
    has_day_ends: bool = False
    """Whether it is a range whose first and last day the form takes, with no time of day."""
    step: int = 0
    """In a form of several steps, how many were sent before its own."""

    def __str__(self) -> str:
        return " ".join(map(str, self.terms))

    @property
    def range_ends(self) -> RangeEnds | None:
        """Return what was known of the site's ends of a range when it was sent."""
        return self.terms[0].range_ends if self.terms else None

    @property
    def words(self) -> tuple[str, ...]:
        """Return the match keys of the words of a text search, and else none."""
        return self.value.keys if isinstance(self.value, Words) else ()

    @property
    def mentions(self) -> tuple[str, ...]:
        """Return the match keys that a row would show: the words, or the chosen options."""
        if isinstance(self.value, Options) and self.is_testable:
            return tuple(sorted(self.value.passing))
        return self.words

    def test(self, cell: str) -> bool | None:
        """Return whether a cell meets it, or None if its text does not tell."""
        return self.test_column([cell])[0]

    def test_column(self, cells: Sequence[str]) -> Verdicts:
        """Test the cells of one column, which together may show how it writes its values."""
        by_cell = map(set, zip(*self.readings(cells), strict=True))
        return [verdicts.pop() if len(verdicts) == 1 else None for verdicts in by_cell]

    def readings(self, cells: Sequence[str]) -> list[Verdicts]:
        """Return a column's verdicts in each of the notations that read the most of its cells."""
        if self.value is None or not self.is_testable:
            return [[None for _ in cells]]
        readings: list[Verdicts] = []
        for notation in NOTATIONS:
            known = {cell: self.value.test(cell, notation) for cell in set(cells)}
            readings.append([known[cell] for cell in cells])
        fewest_unread = min(verdicts.count(None) for verdicts in readings)
        return [verdicts for verdicts in readings if verdicts.count(None) == fewest_unread]

    def without(self, terms: Sequence[Term]) -> list[Term]:
        """Return a query's terms less those of this condition."""
        own = {(term.key, term.value) for term in self.terms}
        return [term for term in terms if (term.key, term.value) not in own]

    def between(self, low: str, high: str) -> tuple[Term, ...]:
        """Return the terms of a range of numbers or dates with other ends. An open one stays so."""
        assert isinstance(self.value, NumberRange | DateRange)
        ends = self.value.ends
        if self.has_day_ends and ends.low and ends.high:  # One value, such as a month, is both.
            return (replace(self.terms[0], value=str(Ends(low, high)), operator=None),)
        return with_ends(self.terms, ends, low, high)


def constraints(bindings: Sequence[Binding], *states: Form) -> list[Constraint]:
    """Return one for each binding that narrows the results.

    `states` are the form as it first stood and as it was filled. An option that depends on
    another condition is only in the later one.
    """
    given = (binding for binding in bindings if any(term.value for term in binding.terms))
    found = (_in_first_fitting_state(binding, states) for binding in given)
    return [constraint for constraint in found if constraint and _narrows(constraint)]


def is_filter(condition: Condition) -> bool:
    """Return whether a condition chooses records, and not their order, number or layout."""
    names = (condition.key, condition.attribute or "")
    kinds = (forms.SORT, forms.DIRECTION, forms.PAGE_SIZE, forms.GROUP_BY)
    arranges = any(words.search(*names) for words in kinds)
    lays_out = condition.domain.kind == "enum" and forms.LAYOUT.fullmatch(condition.key)
    return condition.role in ("filter", "keyword") and not (arranges or lays_out)


def column_words(name: str) -> frozenset[str]:
    """Return the words of a caption or a column's name that say what it is about."""
    return frozenset(word for word in name_words(name) if not forms.NO_COLUMN_NAME.has(word))


def _in_first_fitting_state(binding: Binding, states: Sequence[Form]) -> Constraint | None:
    found = [(form, c) for form in states if (c := condition_of(form, binding.key))]
    if found and not any(is_filter(condition) for _, condition in found):
        return None
    # A widget shows what kind of value it takes only once it has been opened.
    for form, condition in sorted(found, key=lambda pair: _is_unopened(*pair)):
        with suppress(UsageError):
            return _constraint(form, condition, binding)
    return Constraint(binding.key, tuple(binding.terms), is_testable=False)


def _is_unopened(form: Form, condition: Condition) -> bool:
    return any(form.control(part.control_id).widget == "unknown" for part in condition.domain.parts)


def _narrows(constraint: Constraint) -> bool:
    value = constraint.value
    if isinstance(value, Options):
        return not all(map(means_any, value.chosen))
    if isinstance(value, Flag):
        return value.is_on or constraint.has_default
    return not isinstance(value, Cleared)


def _constraint(form: Form, condition: Condition, binding: Binding) -> Constraint:
    value = parse_value(form, condition, binding)
    terms = tuple(term for term in binding.terms if term.value)
    is_testable = _is_testable(condition, binding, value)
    is_range = isinstance(value, DateRange) and takes_both_ends(form, condition, terms)
    return Constraint(
        binding.key,
        terms,
        value,
        is_testable=is_testable,
        column=column_words(caption_of(condition, binding)),
        sent=_sent(condition, value, control_values(form, condition, binding, value)),
        contrast=contrast_of(form, condition, terms, value),
        has_default=bool(default_of(form, condition)),
        lacks_date_format=isinstance(value, DateRange) and _lacks_date_format(form, condition),
        has_day_ends=is_range and is_testable and takes_days(form, condition),
    )


def _is_testable(condition: Condition, binding: Binding, value: Value) -> bool:
    """Return False where the site's operator, or the caption, gives the value another meaning."""
    operators = {operator_in_force(condition, term) for term in binding.terms}
    if isinstance(value, Options):
        # "At least 3 stars" and "is not Closed" are met by rows that show other options.
        is_bound = operator_in_caption(caption_of(condition, binding))
        has_operator = any(term.operator for term in binding.terms)
        return not (is_bound or has_operator or operators & {"ne", *END_OF_OPERATOR})
    if not isinstance(value, NumberRange | DateRange):
        return isinstance(value, Words)
    if any(part.end for part in condition.domain.parts):
        given = {operator_in_force(condition, term) for term in binding.terms if term.operator}
        return given <= {"between", *INCLUSIVE_OPERATORS}
    return operators <= {None, "eq", *END_OF_OPERATOR}


def _sent(condition: Condition, value: Value, values: ControlValues) -> tuple[str, ...]:
    typed = [text for text in values.values() if isinstance(text, str)]
    if isinstance(value, Options):
        chosen = list(value.chosen)
    else:
        domain = condition.domain
        offered = [*domain.options, *(option for part in domain.parts for option in part.options)]
        chosen = [option for option in offered if is_set(option, values)]
    return tuple(text for text in [*typed, *(option.value for option in chosen)] if text)


def _lacks_date_format(form: Form, condition: Condition) -> bool:
    parts = condition.domain.parts
    if any(part.unit or part.options for part in parts):
        return False
    boxes = [form.control(part.control_id) for part in parts]
    return not date_format(boxes[0], boxes)
