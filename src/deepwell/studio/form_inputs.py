"""Converts between the inputs of the Ask step and the terms of a query."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from deepwell import clock
from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import (
    Binding,
    bind,
    condition_of,
    is_builder_row,
    scope_key,
    takes_range,
)
from deepwell.sites.terms.choices import (
    is_prompt,
    lasting_word,
    means_any,
    operator_family,
    pick_operator,
)
from deepwell.sites.terms.control_values import choose, control_values
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import INCLUSIVE_OPERATORS, ends_of, has_dots
from deepwell.sites.terms.relative_dates import with_fixed_dates
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.sites.terms.typed_values import Flag, Options
from deepwell.sites.terms.value_parsing import parse_value


class ConditionInput(BaseModel):
    """What the inputs of one condition hold. A range is one value, `low..high`."""

    values: list[str] = []
    operator: str = ""
    scope: str = ""
    as_typed: bool = False
    """Whether the site is to get the text as it stands."""
    more: list["ConditionInput"] = []
    """For a row of a query builder, the rows that are added after it."""


class FormInputs(BaseModel):
    """What the Ask step holds for one form."""

    answers: list[ConditionInput] = []
    """One for each condition, in the form's order."""
    others: list[str] = []
    """Terms that no condition's inputs can hold, written as in a command."""


def operator_name(choice: Choice, choices: Sequence[Choice]) -> str:
    """Return the word for an operator in a term, where `=` and `:` have their own meaning."""
    return choice.value if re.search("[=:]", choice.label) else lasting_word(choice, choices)


def default_input(form: Form, condition: Condition) -> ConditionInput:
    """Return what a condition's inputs hold on the untouched page."""
    options, operators = condition.domain.options, condition.operators
    if condition.domain.kind == "enum":
        values = [lasting_word(o, options) for o in options if o.selected and not means_any(o)]
    else:
        values = [value] if (value := default_of(form, condition)) else []
    return ConditionInput(
        values=values,
        operator=next((operator_name(o, operators) for o in operators if o.selected), ""),
        scope=next((scope_key(s) for s in condition.scopes if s.selected and not is_prompt(s)), ""),
    )


def terms_by_condition(site: Site, answers: Sequence[ConditionInput]) -> list[list[Term]]:
    """Return each condition's terms. It has none if it holds what the site asks by itself."""
    assert site.form
    form, found = site.form, []
    defaults = inputs_for(form, parse_query(site.presets)).answers
    for condition, entry, default in zip(form.conditions, answers, defaults, strict=False):
        terms = _changed_terms(form, condition, entry, default)
        for row in entry.more:
            terms += _changed_terms(form, condition, row, ConditionInput())
        found.append(terms)
    return found


def _changed_terms(
    form: Form, condition: Condition, entry: ConditionInput, default: ConditionInput
) -> list[Term]:
    """Return the terms that turn a condition from `default` into `entry`, if the two differ."""
    terms = _terms_of(form, condition, entry)
    if terms == _terms_of(form, condition, default):
        return []
    is_unticked = condition.domain.kind == "flag" and entry.values == ["no"]
    is_blank = is_unticked or not any(term.value or term.operator for term in terms)
    if is_blank and not default.values:
        return []
    is_other_filter = (entry.scope, entry.operator) != (default.scope, default.operator)
    if is_builder_row(condition) and default.values and is_other_filter:
        # By itself, the term would get a new row and leave the site's own as it is.
        removal = Term(default.scope or condition.key, "")
        return [removal] if is_blank else [removal, *terms]
    return terms


def _terms_of(form: Form, condition: Condition, entry: ConditionInput) -> list[Term]:
    """Return a term for each value of the inputs, or one empty term if they have none."""
    operator = entry.operator if entry.operator != default_input(form, condition).operator else ""
    is_one_text = condition.domain.kind == "text" and operator_family(operator) != "between"
    is_plain_box = is_one_text and not holds_dates(form, condition)
    terms = []
    values = [value for value in entry.values if value.strip()]
    for value in values or [""]:
        # In a plain box, "=" and ".." are the user's text, and not the syntax of a term.
        has_syntax = is_plain_box and (value.startswith("=") or has_dots(value))
        as_typed = bool(value) and (entry.as_typed or has_syntax)
        terms.append(Term(entry.scope or condition.key, value, operator or None, as_typed))
    return terms


def inputs_of(site: Site) -> FormInputs:
    """Return the inputs that hold a site's own query and its presets."""
    assert site.form
    terms = parse_query(site.query)
    asked = {binding.key for binding in bind(site.form, _bindable(site.form, terms))}
    presets = [term for term in parse_query(site.presets) if term.key not in asked]
    return inputs_for(site.form, [*terms, *presets])


def inputs_for(form: Form, terms: Sequence[Term]) -> FormInputs:
    """Return the inputs that ask what the terms ask. No term is left out."""
    bindable = _bindable(form, terms)
    others = [term for term in terms if term not in bindable]
    answers = {condition.key: default_input(form, condition) for condition in form.conditions}
    for binding in bind(form, bindable):
        condition = condition_of(form, binding.key)
        assert condition
        entry = _input_for(form, condition, binding)
        shown_terms = _terms_of(form, condition, entry)
        if _effect(form, shown_terms) != _effect(form, binding.terms):
            others += binding.terms
        elif binding.needs_row:
            answers[condition.key].more.append(entry)
        else:
            answers[condition.key] = entry
    return FormInputs(answers=list(answers.values()), others=list(map(str, others)))


def _bindable(form: Form, terms: Sequence[Term]) -> list[Term]:
    """Return the terms that the form has a free condition for."""
    found: list[Term] = []
    for term in terms:
        with suppress(UsageError):
            bind(form, [*found, term])
            found.append(term)
    return found


def _effect(form: Form, terms: Sequence[Term]) -> object:
    """Return a value that is equal for two spellings of one condition's terms.

    It is what the controls would hold. If the form cannot tell that, it is the terms' values.
    """
    try:
        binding = bind(form, with_fixed_dates(form, terms, clock.today()))[0]
        condition = condition_of(form, binding.key)
        assert condition
        preselected = [c for c in (*condition.operators, *condition.scopes) if c.selected]
        boxes = (form.control(part.control_id) for part in condition.domain.parts)
        untouched = choose(form, preselected) | {box.id: box.value for box in boxes}
        return untouched | control_values(form, condition, binding)
    except UsageError:
        return [(term.value, term.operator, term.verbatim) for term in terms]


def _input_for(form: Form, condition: Condition, binding: Binding) -> ConditionInput:
    """Return the inputs that come nearest to a binding. They may not hold all of it."""
    entry, first = default_input(form, condition), binding.terms[0]
    entry.values = [term.value for term in binding.terms if term.value]
    entry.as_typed = first.verbatim
    entry.scope = scope_key(binding.scope) if binding.scope else entry.scope
    with suppress(UsageError):  # The check of the inputs says why.
        entry.values = _shown_values(form, condition, binding) or entry.values
    if first.operator:
        with suppress(UsageError):  # It may name the end of a range, which the values show.
            chosen = pick_operator(first.operator, condition.operators, condition.key)
            entry.operator = operator_name(chosen, condition.operators)
    return entry


def _shown_values(form: Form, condition: Condition, binding: Binding) -> list[str]:
    """Return a binding's values as its inputs spell them, or none if they stand as typed."""
    terms = binding.terms
    if all(term.key is None for term in terms):
        return [" ".join(term.value for term in terms)]
    is_one_end = operator_family(terms[0].operator or "") in INCLUSIVE_OPERATORS
    if takes_range(form, condition):
        return [str(ends_of(terms))] if is_one_end or len(terms) > 1 else []
    value = parse_value(form, condition, binding)
    if isinstance(value, Flag):
        return ["yes" if value.is_on else "no"]
    chosen = value.chosen if isinstance(value, Options) else ()
    return [lasting_word(option, condition.domain.options) for option in chosen]
