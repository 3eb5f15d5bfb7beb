"""Checks the inputs of the Ask step as the engine will, before anything is sent to the site."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from deepwell import clock
from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition, conditions_in_force
from deepwell.sites.terms.binding import (
    Binding,
    bind,
    by_part,
    candidates,
    condition_of,
    unknown_key,
    with_submit_button,
)
from deepwell.sites.terms.control_values import checkable_bindings, control_values
from deepwell.sites.terms.dates import holds_dates, period_asked
from deepwell.sites.terms.ends import ends_in
from deepwell.sites.terms.form_steps import is_misspelled
from deepwell.sites.terms.relative_dates import with_fixed_dates
from deepwell.sites.terms.syntax import Term, parse_query, parse_term
from deepwell.studio.form_inputs import FormInputs, inputs_of, terms_by_condition


class InputError(UsageError):
    """One input of the Ask step cannot be asked."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True)
class CheckedQuery:
    """The query that a form's inputs stand for."""

    terms: list[Term]
    conditions: list[ActiveCondition]
    errors: dict[str, str]
    """Why an input cannot be asked, by its place: `answers.2` or `others.0`."""


def checked_query(site: Site, inputs: FormInputs) -> CheckedQuery:
    """Return the terms of the inputs that can be asked, and an error for each of the rest."""
    by_condition = terms_by_condition(site, inputs.answers)
    by_place = {f"answers.{index}": terms for index, terms in enumerate(by_condition)}
    for index, text in enumerate(inputs.others):
        if text.strip():
            by_place[f"others.{index}"] = [parse_term(text)]
    terms: list[Term] = []
    errors = {}
    for place, own in by_place.items():
        try:
            if own:
                _check(site, [*terms, *own])
                terms += own
        except UsageError as error:
            errors[place] = str(error)
    if not errors and inputs == inputs_of(site):
        # Untouched inputs keep the query's own spelling and order.
        terms = list(parse_query(site.query))
    return CheckedQuery(terms, _conditions(site, terms), errors)


def has_unseen_options(condition: Condition) -> bool:
    """Return whether a list may have options that the page has not shown."""
    domain = condition.domain
    is_open = domain.partial or bool(condition.depends_on) or not domain.options
    return domain.kind == "enum" and is_open


def has_box(condition: Condition) -> bool:
    """Return whether some of a condition's value is typed, and not chosen from a menu."""
    return any(not part.options for part in condition.domain.parts)


def _unknown_terms(form: Form, terms: Sequence[Term]) -> list[Term]:
    """Return the terms whose keys the form lacks. A later step of it may have them."""
    return [term for term in terms if not candidates(form, term.key)]


def _bindings(site: Site, terms: Sequence[Term]) -> list[Binding]:
    assert site.form
    unknown = _unknown_terms(site.form, terms)
    prepared = site.prepared([term for term in terms if term not in unknown])
    return bind(site.form, with_fixed_dates(site.form, prepared, clock.today()))


def _conditions(site: Site, terms: Sequence[Term]) -> list[ActiveCondition]:
    """Return the conditions that the query would run under, with the form's defaults last."""
    assert site.form
    later = [ActiveCondition(str(term), default=False) for term in _unknown_terms(site.form, terms)]
    in_force = conditions_in_force(site.form, _bindings(site, terms))
    return sorted([*in_force, *later], key=lambda condition: condition.default)


def _check(site: Site, terms: Sequence[Term]) -> None:
    """Raise `UsageError` for what the form is known not to take."""
    assert site.form
    form, bindings = site.form, _bindings(site, terms)
    for term in _unknown_terms(form, terms):
        if not bindings or is_misspelled(term, form, terms):
            raise unknown_key(form, term)
    for binding in bindings:
        condition = condition_of(form, binding.key)
        assert condition
        _check_dates(form, condition, binding)
    for condition, binding in checkable_bindings(form, bindings):
        if not has_unseen_options(condition):
            control_values(form, condition, binding)
    for part in by_part(form, bindings).values():
        with_submit_button(form, part)


def _check_dates(form: Form, condition: Condition, binding: Binding) -> None:
    """Raise for a date that cannot be read, with advice that the inputs can follow."""
    if not (has_box(condition) and holds_dates(form, condition)):
        return
    values = (term.value for term in binding.terms if not term.verbatim)
    for text in chain.from_iterable(ends_in(value).texts for value in values):
        try:
            period_asked(text, condition.key)
        except UsageError:
            raise UsageError(
                f"“{text}” is not a clear date for {condition.attribute or condition.key}. "
                "Write it as 2024-12-31, or tick “Send as typed”."
            ) from None
