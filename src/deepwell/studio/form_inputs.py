"""Converts between a form's conditions, the inputs of the Ask step, and query terms."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import can_be_cleared, default_of
from deepwell.sites.terms.binding import bind, scope_key, takes_range
from deepwell.sites.terms.choices import (
    is_prompt,
    lasting_word,
    means_any,
    operator_family,
)
from deepwell.sites.terms.dates import holds_dates, period_asked
from deepwell.sites.terms.ends import INCLUSIVE_OPERATORS, ends_in, ends_of, has_dots
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.studio.form_edits import possible_kinds
from deepwell.studio.preview import FormPreview


class ConditionInput(BaseModel):
    """What the inputs of one condition hold. A range is one value, `low..high`."""

    values: list[str] = []
    operator: str = ""
    scope: str = ""
    as_typed: bool = False
    """Whether a date box is to get its text as it stands."""


def _operator_name(choice: Choice, choices: Sequence[Choice]) -> str:
    return choice.value if re.search("[=:]", choice.label) else lasting_word(choice, choices)


def _default_input(form: Form, condition: Condition) -> ConditionInput:
    options, operators = condition.domain.options, condition.operators
    if condition.domain.kind == "enum":
        values = [lasting_word(o, options) for o in options if o.selected and not means_any(o)]
    else:
        values = [value] if (value := default_of(form, condition)) else []
    return ConditionInput(
        values=values,
        operator=next((_operator_name(o, operators) for o in operators if o.selected), ""),
        scope=next((scope_key(s) for s in condition.scopes if s.selected and not is_prompt(s)), ""),
    )


def terms_of(site: Site, inputs: Sequence[ConditionInput]) -> list[Term]:
    """Return terms for the conditions whose inputs differ from what the site asks by itself."""
    assert site.form
    terms, defaults = [], _inputs_for(site.form, parse_query(site.presets))
    for condition, entry, default in zip(site.form.conditions, inputs, defaults, strict=False):
        values = [value for value in entry.values if value.strip()]
        if condition.domain.kind == "flag" and values == ["no"] and not default.values:
            values = []
        own = _default_input(site.form, condition).operator
        operator = entry.operator if entry.operator != own else ""
        if entry == default or not (values or default.values or operator):
            continue
        for value in values or [""]:
            is_dated = bool(value) and holds_dates(site.form, condition)
            has_syntax = condition.domain.kind == "text" and (
                value.startswith("=") or has_dots(value)
            )
            as_typed = entry.as_typed if is_dated else has_syntax
            if is_dated and not as_typed:
                _check_dates(condition, value)
            terms.append(Term(entry.scope or condition.key, value, operator or None, as_typed))
    return terms


def _has_box(condition: Condition) -> bool:
    return any(not part.options for part in condition.domain.parts)


def _check_dates(condition: Condition, value: str) -> None:
    """Raise for a date that cannot be read, with advice that the inputs can follow."""
    for text in ends_in(value).texts if _has_box(condition) else ():
        try:
            period_asked(text, condition.key)
        except UsageError:
            raise UsageError(
                f"“{text}” is not a clear date for {condition.attribute or condition.key}. "
                "Write it as 2024-12-31, or tick “Send as typed”."
            ) from None


def _input_value(word: str, choices: Sequence[Choice], name: Callable[..., str]) -> str:
    """Return the `name` of the choice that a term gives by its label or value, else the word."""
    matches = (c for c in choices if word.casefold() in (c.label.casefold(), c.value.casefold()))
    return next((name(choice, choices) for choice in matches), word)


def _is_one_end(terms: Sequence[Term]) -> bool:
    return operator_family(terms[0].operator or "") in INCLUSIVE_OPERATORS


def _inputs_for(form: Form, terms: Sequence[Term]) -> list[ConditionInput]:
    try:
        bound = {binding.key: binding for binding in bind(form, terms)}
    except UsageError:  # A site file's query no longer fits; running it has said why.
        bound = {}
    inputs = []
    for condition in form.conditions:
        entry = _default_input(form, condition)
        if binding := bound.get(condition.key):
            options = condition.domain.options if condition.domain.kind == "enum" else ()
            words = (term.value for term in binding.terms if term.value)
            entry.values = [_input_value(word, options, lasting_word) for word in words]
            if takes_range(form, condition) and (
                len(entry.values) > 1 or _is_one_end(binding.terms)
            ):
                with suppress(UsageError):  # Running the query has said why.
                    entry.values = [str(ends_of(binding.terms))]
            entry.as_typed = holds_dates(form, condition) and binding.terms[0].verbatim
            entry.scope = scope_key(binding.scope) if binding.scope else entry.scope
            if (word := binding.terms[0].operator) and condition.operators:
                entry.operator = _input_value(word, condition.operators, _operator_name)
        inputs.append(entry)
    return inputs


def _widget_state(form: Form, condition: Condition) -> dict[str, bool]:
    """Return what a condition's controls can be asked, beyond its kind."""
    domain = condition.domain
    widgets = {form.control(one).widget for one in condition.control_ids[:1]}
    has_ends = any(part.end for part in domain.parts)
    return {
        "dated": domain.kind != "enum" and holds_dates(form, condition),
        "has_box": _has_box(condition),
        "has_ends": has_ends,
        "may_span": takes_range(form, condition) and not has_ends and not condition.operators,
        "may_repeat": bool(widgets & {"list", "link"}),
        "has_more": domain.partial or bool(condition.depends_on) or not domain.options,
        "clearable": can_be_cleared(form, condition),
    }


def form_state(seen: FormPreview, site: Site) -> dict[str, Any]:
    """Return a form's conditions as JSON, with the site's query and presets in their inputs."""
    form, conditions = seen.form, []
    try:
        terms = site.prepared(parse_query(site.query))
    except UsageError:
        terms = []
    inputs = _inputs_for(form, terms)
    for index, condition in enumerate(form.conditions):
        domain, choices = condition.domain, condition.operators
        operators = [[_operator_name(o, choices), o.label or o.value] for o in choices]
        hints = (form.control(part.control_id).hint for part in domain.parts)
        options = [o for o in domain.options if not means_any(o)]
        conditions.append(
            {
                "key": condition.key,
                "caption": condition.attribute or "",
                "role": condition.role,
                "kind": domain.kind,
                "kinds": possible_kinds(domain),
                "multiple": domain.multiple,
                **_widget_state(form, condition),
                "hint": next(filter(None, hints), ""),
                "options": [[lasting_word(o, domain.options), o.label or o.value] for o in options],
                "operators": operators,
                "scopes": [[scope_key(s), s.label] for s in condition.scopes if not is_prompt(s)],
                "answer": inputs[index].model_dump(),
                "boxes": seen.boxes[index] if seen.boxes else [],
            }
        )
    return {"conditions": conditions, "pictured": bool(seen.picture)}
