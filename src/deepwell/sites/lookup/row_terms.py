"""Turns the mapped cells of each row into terms. A cell is a value, and never query syntax."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Literal, NamedTuple

from deepwell.forms.model import Form
from deepwell.inference.dates import DateColumn
from deepwell.inference.numbers import NumberColumn
from deepwell.language import forms
from deepwell.sites.lookup.sheet import LookupSheet
from deepwell.sites.terms.binding import bind, candidates, condition_of, takes_range
from deepwell.sites.terms.cells import cell_text
from deepwell.sites.terms.choices import operator_family, pick_operator
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import END_OF_OPERATOR, INCLUSIVE_OPERATORS, has_dots
from deepwell.sites.terms.partition import named_condition
from deepwell.sites.terms.relative_dates import looks_relative
from deepwell.sites.terms.rows import cell_terms
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.value_parsing import caption_of, operator_in_caption, operator_in_force
from deepwell.values.periods import looks_like_date

RowTerms = tuple[Term, ...]
ValueKind = Literal["text", "option", "quantity"]
"""What a condition takes. A quantity is a date or a number."""


def check_columns(form: Form, columns: Sequence[Term]) -> None:
    """Raise `UsageError` for a mapped key or operator that a site's form lacks."""
    for term in (term for term in columns if term.key):
        condition = named_condition(form, term.key or "", "--map")
        is_end = operator_family(term.operator or "") in INCLUSIVE_OPERATORS
        if term.operator and not (is_end and takes_range(form, condition)):
            pick_operator(term.operator, condition.operators, condition.key)


class RowQueries(NamedTuple):
    """What each row of a sheet asks."""

    terms: list[RowTerms]
    """The terms of each row. A row with none is not asked."""
    required_columns: list[str]
    """The headings of the columns of which a row must fill one."""


def row_queries(sheet: LookupSheet, form: Form | None, columns: Sequence[Term]) -> RowQueries:
    """Return what each row asks. `columns` are the sheet's `terms`, under the form's keys.

    If any column is for a text box, a row needs a text. Its town or date alone would match
    everyone else's records.
    """
    kinds = [_value_kind(form, column) for column in columns]
    by_column = [
        _terms_of_column([row[index] for row in sheet.rows], column, kind)
        for index, column, kind in zip(sheet.places, columns, kinds, strict=True)
    ]
    is_required = [kind == "text" or "text" not in kinds for kind in kinds]
    terms = [
        tuple(chain(*cells)) if any(compress(cells, is_required)) else ()
        for cells in zip(*by_column, strict=True)
    ]
    required = compress(sheet.places, is_required)
    return RowQueries(terms, [sheet.headings[index] for index in required])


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
    """Return the terms for each cell of a column."""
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
    """Return a column's days in ISO 8601, or its numbers with a point, if it shows its notation.

    `03/04/2024` is in April if the column also has `13/04/2024`.
    """
    days = [text for text in texts if DateColumn().add(text)]
    if days:
        return _iso_days(days)
    return _plain_numbers([text for text in texts if NumberColumn().add(text)])


def _iso_days(texts: list[str]) -> dict[str, str]:
    column = DateColumn()
    to_iso = column.converter(None) if all(map(column.add, texts)) else None
    # A form is asked by whole days.
    return {text: to_iso(text).partition("T")[0] for text in texts} if to_iso else {}


def _plain_numbers(texts: list[str]) -> dict[str, str]:
    column = NumberColumn()
    to_number = column.converter() if texts and all(map(column.add, texts)) else None
    return {text: cell_text(to_number(text)) for text in texts} if to_number else {}
