"""The Ask step: a form's conditions as inputs, and what was typed in them as a query."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Domain, Form, Kind
from deepwell.language.matching import match_key
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind, keys_of, scope_key, with_keys_of
from deepwell.sites.terms.choices import is_prompt, means_any
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.studio.preview import SeenForm

Role = Literal["filter", "keyword", "sort", "page_size"]


class Answer(BaseModel):
    """What a condition's inputs hold. A range is one value, `low..high`."""

    values: list[str] = []
    operator: str = ""
    scope: str = ""


def _name(choice: Choice, among: Sequence[Choice]) -> str:
    """The label, if it can stand in a term and names this choice alone; else the value."""
    twins = [other for other in among if match_key(other.label) == match_key(choice.label)]
    return choice.label if match_key(choice.label) and len(twins) == 1 else choice.value


def _operator(choice: Choice, among: Sequence[Choice]) -> str:
    name = _name(choice, among)
    return choice.value if re.search("[=:]", name) else name


def _default(form: Form, condition: Condition) -> Answer:
    options, operators = condition.domain.options, condition.operators
    if condition.domain.kind == "enum":
        values = [_name(o, options) for o in options if o.selected and not means_any(o)]
    else:
        values = [value] if (value := default_of(form, condition)) else []
    return Answer(
        values=values,
        operator=next((_operator(o, operators) for o in operators if o.selected), ""),
        scope=next((scope_key(s) for s in condition.scopes if s.selected and not is_prompt(s)), ""),
    )


def terms_of(form: Form, answers: Sequence[Answer]) -> list[Term]:
    """A term for each condition that is not as the site had it."""
    terms = []
    for condition, answer in zip(form.conditions, answers, strict=False):
        default = _default(form, condition)
        if answer == default:
            continue
        operator = answer.operator if answer.operator != default.operator else ""
        if not (answer.values or default.values or operator):
            continue
        for value in answer.values or [""]:
            as_typed = condition.domain.kind == "text" and bool(re.search(r"^=|\.\.", value))
            terms.append(Term(answer.scope or condition.key, value, operator or None, as_typed))
    return terms


def _offered(word: str, choices: Sequence[Choice], names: Sequence[str]) -> str:
    """The input's name for a choice that a term may give by its label or its value."""
    pairs = zip(choices, names, strict=True)
    spelled = (n for c, n in pairs if word.casefold() in (c.label.casefold(), c.value.casefold()))
    return next(spelled, word)


def _answers(form: Form, terms: Sequence[Term]) -> list[Answer]:
    try:
        bound = {binding.key: binding for binding in bind(form, terms)}
    except UsageError:  # A site file's query no longer fits; running it has said why.
        bound = {}
    answers = []
    for condition in form.conditions:
        answer, operators = _default(form, condition), condition.operators
        if binding := bound.get(condition.key):
            options = condition.domain.options if condition.domain.kind == "enum" else ()
            names = [_name(option, options) for option in options]
            answer.values = [_offered(t.value, options, names) for t in binding.terms if t.value]
            answer.scope = scope_key(binding.scope) if binding.scope else answer.scope
            if word := binding.terms[0].operator:
                names = [_operator(operator, operators) for operator in operators]
                answer.operator = _offered(word, operators, names)
        answers.append(answer)
    return answers


def form_state(seen: SeenForm, terms: Sequence[Term]) -> dict[str, Any]:
    form, conditions = seen.form, []
    answers = _answers(form, terms)
    for at, condition in enumerate(form.conditions):
        domain, operators = condition.domain, condition.operators
        hints = (form.control(part.control_id).hint for part in domain.parts)
        options = [o for o in domain.options if not means_any(o)]
        conditions.append(
            {
                "key": condition.key,
                "caption": condition.attribute or "",
                "role": condition.role,
                "kind": domain.kind,
                "kinds": _kinds_for(domain),
                "multiple": domain.multiple,
                "hint": next(filter(None, hints), ""),
                "options": [[_name(o, domain.options), o.label or o.value] for o in options],
                "operators": [[_operator(o, operators), o.label or o.value] for o in operators],
                "scopes": [[scope_key(s), s.label] for s in condition.scopes if not is_prompt(s)],
                "answer": answers[at].model_dump(),
                "boxes": seen.boxes[at] if seen.boxes else [],
            }
        )
    return {"conditions": conditions, "pictured": bool(seen.picture)}


def _kinds_for(domain: Domain) -> list[Kind]:
    """The kinds that a condition's controls can carry. A list or a checkbox has no other."""
    if not domain.parts or any(part.unit for part in domain.parts):
        return [domain.kind]
    plain: Kind = "range" if any(part.end for part in domain.parts) else "text"
    return list(dict.fromkeys([plain, "date", domain.kind]))


def corrected(seen: SeenForm, at: int, key: str, caption: str, role: Role, kind: Kind) -> SeenForm:
    conditions = list(seen.form.conditions)
    if kind not in _kinds_for(conditions[at].domain):
        raise UsageError(f"This condition's controls cannot take a {kind}. Choose another kind.")
    key = "_".join(re.findall(r"\w+", key.lower()))
    if not key or (key != conditions[at].key and key in keys_of(seen.form)):
        raise UsageError(f"The name '{key}' is taken or empty. Choose another.")
    if role == "keyword":
        conditions = [
            c.model_copy(update={"role": "filter"}) if c.role == role else c for c in conditions
        ]
    domain = conditions[at].domain.model_copy(update={"kind": kind})
    changes = {"key": key, "attribute": caption.strip() or None, "role": role, "domain": domain}
    conditions[at] = conditions[at].model_copy(update=changes)
    return replace(seen, form=seen.form.model_copy(update={"conditions": tuple(conditions)}))


def with_saved(saved: Form, forms: Sequence[SeenForm]) -> list[SeenForm]:
    """A site file's form first, with the picture of its twin on today's page."""
    wanted = [condition.domain.controls for condition in saved.conditions]
    for seen in forms:
        if [condition.domain.controls for condition in seen.form.conditions] == wanted:
            twin = replace(seen, form=with_keys_of(saved, seen.form))
            return [twin, *(other for other in forms if other is not seen)]
    return [SeenForm(saved), *forms]


def under_keys(site: Site, before: Form, now: Form) -> Site:
    """The site with a form whose keys were changed after its query ran."""
    pairs = zip(before.conditions, now.conditions, strict=True)
    keys: Mapping[str | None, str] = {old.key: new.key for old, new in pairs}

    def terms(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(str(replace(t, key=keys.get(t.key, t.key))) for t in parse_query(texts))

    return site.but(
        form=now,
        query=terms(site.query),
        presets=terms(site.presets),
        split=tuple(keys.get(key, key) for key in site.split),
        http_keys=site.http_keys and tuple(keys.get(key, key) for key in site.http_keys),
    )
