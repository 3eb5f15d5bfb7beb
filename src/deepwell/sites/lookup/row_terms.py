"""Turns the mapped cells of each row into terms. A cell is a value, and never query syntax."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from deepwell.forms.model import Form
from deepwell.inference.dates import DateColumn
from deepwell.inference.numbers import NumberColumn
from deepwell.language import forms
from deepwell.sites.lookup.sheet import LookupSheet
from deepwell.sites.terms.binding import bind, candidates, condition_of, takes_range
from deepwell.sites.terms.cells import cell_text
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import END_OF_OPERATOR, has_dots
from deepwell.sites.terms.relative_dates import looks_relative
from deepwell.sites.terms.rows import cell_terms
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.value_parsing import caption_of, operator_in_caption, operator_in_force
from deepwell.values.periods import looks_like_date

ValueKind = Literal["text", "option", "quantity"]
"""What a condition takes. A quantity is a date or a number."""


def terms_of_rows(
    sheet: LookupSheet, form: Form | None, columns: Sequence[Term]
) -> list[tuple[Term, ...]]:
    """Return what each row asks. `columns` are the sheet's `terms`, under the form's keys."""
    by_column = [
        _terms_of_column([row[place] for row in sheet.rows], column, _value_kind(form, column))
        for place, column in zip(sheet.places, columns, strict=True)
    ]
    return [tuple(term for cell in row for term in cell) for row in zip(*by_column, strict=True)]


def _value_kind(form: Form | None, term: Term) -> ValueKind:
    if not (form and term.key and candidates(form, term.key)):
        return "text"
    (binding,) = bind(form, [term])
    condition = condition_of(form, binding.key)
    assert condition
    if condition.domain.kind in ("enum", "flag"):
        return "option"
    caption = caption_of(condition, binding)
    comparison = operator_in_force(condition, term) or operator_in_caption(caption)
    is_bound = takes_range(form, condition) or comparison in ("between", *END_OF_OPERATOR)
    is_date = holds_dates(form, condition) or forms.DATE.search(caption)
    return "quantity" if is_bound or is_date else "text"


def _terms_of_column(cells: Sequence[object], column: Term, kind: ValueKind) -> list[list[Term]]:
    values = [_values_in(cell, kind) for cell in cells]
    if kind == "quantity":
        plain = _in_plain_notation({text for texts in values for text in texts})
        return [
            [replace(column, value=plain.get(text, text)) for text in texts] for texts in values
        ]
    return [[_as_value(replace(column, value=text), kind) for text in texts] for texts in values]


def _values_in(cell: object, kind: ValueKind) -> list[str]:
    """Return a cell's value as typed on one line, or each item of a list.

    A text such as `-` or `*` is left out, since a site may take it to mean anything.
    """
    terms = () if cell is None else cell_terms("", cell)
    texts = (" ".join(term.value.split()) for term in terms)
    return [text for text in texts if (text if kind == "option" else any(map(str.isalnum, text)))]


def _as_value(term: Term, kind: ValueKind) -> Term:
    """Return the term, marked to be sent as typed if it might be read as a list, range or date."""
    text = term.value
    if kind == "option":
        is_syntax = "," in text
    else:
        is_syntax = has_dots(text) or looks_like_date(text) or looks_relative(term)
    return replace(term, verbatim=is_syntax or text.startswith("="))


def _in_plain_notation(texts: set[str]) -> Mapping[str, str]:
    """Return a column's dates in ISO 8601, or its numbers with a point, if it shows its notation.

    `03/04/2024` is in April if the column also has `13/04/2024`.
    """
    convert: Callable[[str], object] | None = None
    if readable := [text for text in texts if DateColumn().add(text)]:
        dates = DateColumn()
        convert = dates.converter(None) if all(map(dates.add, readable)) else None
    elif readable := [text for text in texts if NumberColumn().add(text)]:
        numbers = NumberColumn()
        convert = numbers.converter() if all(map(numbers.add, readable)) else None
    return {text: cell_text(convert(text)) for text in readable} if convert else {}
