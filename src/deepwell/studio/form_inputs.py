"""Converts between a form's conditions, the inputs of the Ask step, and query terms."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Domain, Form, Kind, Role
from deepwell.language.matching import match_key
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind, keys_of, scope_key, with_keys_of
from deepwell.sites.terms.choices import is_prompt, means_any
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.studio.preview import FormPreview


class ConditionInput(BaseModel):
    """What the inputs of one condition hold. A range is one value, `low..high`."""

    values: list[str] = []
    operator: str = ""
    scope: str = ""


def _choice_name(choice: Choice, choices: Sequence[Choice]) -> str:
    """Return the choice's label if that is unique and usable in a term, else its value."""
    same_label = [other for other in choices if match_key(other.label) == match_key(choice.label)]
    return choice.label if match_key(choice.label) and len(same_label) == 1 else choice.value


def _operator_name(choice: Choice, choices: Sequence[Choice]) -> str:
    return choice.value if re.search("[=:]", choice.label) else _choice_name(choice, choices)


def _default_input(form: Form, condition: Condition) -> ConditionInput:
    options, operators = condition.domain.options, condition.operators
    if condition.domain.kind == "enum":
        values = [_choice_name(o, options) for o in options if o.selected and not means_any(o)]
    else:
        values = [value] if (value := default_of(form, condition)) else []
    return ConditionInput(
        values=values,
        operator=next((_operator_name(o, operators) for o in operators if o.selected), ""),
        scope=next((scope_key(s) for s in condition.scopes if s.selected and not is_prompt(s)), ""),
    )


def terms_of(form: Form, inputs: Sequence[ConditionInput]) -> list[Term]:
    """Return terms for the conditions whose inputs differ from the site's defaults."""
    terms = []
    for condition, entry in zip(form.conditions, inputs, strict=False):
        default = _default_input(form, condition)
        if entry == default:
            continue
        operator = entry.operator if entry.operator != default.operator else ""
        if not (entry.values or default.values or operator):
            continue
        for value in entry.values or [""]:
            as_typed = condition.domain.kind == "text" and bool(re.search(r"^=|\.\.", value))
            terms.append(Term(entry.scope or condition.key, value, operator or None, as_typed))
    return terms


def _input_value(word: str, choices: Sequence[Choice], name: Callable[..., str]) -> str:
    """Return the `name` of the choice that a term gives by its label or value, else the word."""
    matches = (c for c in choices if word.casefold() in (c.label.casefold(), c.value.casefold()))
    return next((name(choice, choices) for choice in matches), word)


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
            entry.values = [_input_value(word, options, _choice_name) for word in words]
            entry.scope = scope_key(binding.scope) if binding.scope else entry.scope
            if word := binding.terms[0].operator:
                entry.operator = _input_value(word, condition.operators, _operator_name)
        inputs.append(entry)
    return inputs


def form_state(seen: FormPreview, terms: Sequence[Term]) -> dict[str, Any]:
    """Return a form's conditions as JSON, with their inputs filled in from the terms."""
    form, conditions = seen.form, []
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
                "kinds": _possible_kinds(domain),
                "multiple": domain.multiple,
                "hint": next(filter(None, hints), ""),
                "options": [[_choice_name(o, domain.options), o.label or o.value] for o in options],
                "operators": operators,
                "scopes": [[scope_key(s), s.label] for s in condition.scopes if not is_prompt(s)],
                "answer": inputs[index].model_dump(),
                "boxes": seen.boxes[index] if seen.boxes else [],
            }
        )
    return {"conditions": conditions, "pictured": bool(seen.picture)}


def _possible_kinds(domain: Domain) -> list[Kind]:
    """Return the kinds that a condition's controls can take. A select or checkbox has one."""
    if domain.kind == "enum" or not domain.parts or any(part.unit for part in domain.parts):
        return [domain.kind]
    basic: Kind = "range" if any(part.end for part in domain.parts) else "text"
    return list(dict.fromkeys([basic, "date", domain.kind]))


def corrected(
    seen: FormPreview, index: int, key: str, caption: str, role: Role, kind: Kind
) -> FormPreview:
    """Return the form with one condition's key, caption, role and kind replaced."""
    conditions = list(seen.form.conditions)
    if kind not in _possible_kinds(conditions[index].domain):
        raise UsageError(f"This condition's controls cannot take a {kind}. Choose another kind.")
    key = "_".join(re.findall(r"\w+", key.lower()))
    if not key or (key != conditions[index].key and key in keys_of(seen.form)):
        raise UsageError(f"The name '{key}' is taken or empty. Choose another.")
    if role == "keyword":
        conditions = [
            c.model_copy(update={"role": "filter"}) if c.role == role else c for c in conditions
        ]
    domain = conditions[index].domain.model_copy(update={"kind": kind})
    changes = {"key": key, "attribute": caption.strip() or None, "role": role, "domain": domain}
    conditions[index] = conditions[index].model_copy(update=changes)
    return replace(seen, form=seen.form.model_copy(update={"conditions": tuple(conditions)}))


def with_saved_form(saved: Form, forms: Sequence[FormPreview]) -> list[FormPreview]:
    """Return the forms with a site file's form first, in place of its match on the live page."""
    wanted = [condition.domain.controls for condition in saved.conditions]
    for seen in forms:
        if [condition.domain.controls for condition in seen.form.conditions] == wanted:
            matched = replace(seen, form=with_keys_of(saved, seen.form))
            return [matched, *(other for other in forms if other is not seen)]
    return [FormPreview(saved), *forms]


def with_renamed_keys(site: Site, before: Form, after: Form) -> Site:
    """Return the site with its form replaced, and the renamed keys applied to its query."""
    pairs = zip(before.conditions, after.conditions, strict=True)
    keys: Mapping[str | None, str] = {old.key: new.key for old, new in pairs}

    def terms(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(str(replace(t, key=keys.get(t.key, t.key))) for t in parse_query(texts))

    return site.but(
        form=after,
        query=terms(site.query),
        presets=terms(site.presets),
        split=tuple(keys.get(key, key) for key in site.split),
        http_keys=site.http_keys and tuple(keys.get(key, key) for key in site.http_keys),
    )
