"""A saved site's parameters and records, as JSON Schema."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from deepwell.forms.model import Choice, Condition, Form
from deepwell.language import queries
from deepwell.records import SITE_KEY, SOURCE_KEYS
from deepwell.sites.combined.model import Combination
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import can_be_cleared, default_of
from deepwell.sites.terms.binding import scope_key, takes_range
from deepwell.sites.terms.choices import is_prompt, lasting_label, means_any
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.syntax import parse_query
from deepwell.wrappers.patterns import Field

Schema = dict[str, Any]

MAX_LIMIT = 10_000
RESERVED_NAMES = ("limit", "cursor", "format", "token")
_CONDITIONS = (
    "All that narrows the records, the form's own defaults too. "
    "One that holds for one of several sites has that site's name before it."
)
FILES_SCHEMA: Schema = {
    "type": "array",
    "description": "The record's documents. `path` is from the server's --download folder.",
    "items": {
        "type": "object",
        "properties": {name: {"type": "string"} for name in ("url", "path", "sha256")},
    },
}


@dataclass(frozen=True)
class EndpointParameter:
    """A parameter of an endpoint. It sets the value, or the operator, of the query key `key`."""

    key: str
    schema: Schema
    is_operator: bool = False


def parameters_of(site: Site | Combination) -> dict[str, EndpointParameter]:
    """Return a site's parameters by name: one for each condition, scope and operator list."""
    if isinstance(site, Combination):
        shared = parameters_of(_stand_in(site)).items()
        return {name: _with_site_defaults(parameter, site) for name, parameter in shared}
    found: dict[str, EndpointParameter] = {}
    if not site.form:
        return found
    for condition in site.form.conditions:
        scopes = [scope for scope in condition.scopes if not is_prompt(scope) and scope_key(scope)]
        needs_scope = any(scope.selected and is_prompt(scope) for scope in condition.scopes)
        captions = {} if needs_scope else {condition.key: condition.attribute or condition.key}
        saved = (term.value for term in parse_query(site.presets) if term.key == condition.key)
        preset = ",".join(saved) or default_of(site.form, condition)
        held = next((scope_key(scope) for scope in scopes if scope.selected), condition.key)
        for key, caption in (captions | {scope_key(s): s.label for s in scopes}).items():
            name = f"form_{key}" if key in RESERVED_NAMES else key
            own_preset = preset if key == held else ""
            schema = _value_schema(site.form, condition, caption, own_preset)
            found.setdefault(name, EndpointParameter(key, schema))
            if condition.operators:
                schema = _operator_schema(condition.operators, name)
                found.setdefault(f"{name}_op", EndpointParameter(key, schema, is_operator=True))
    return found


def _stand_in(sites: Combination) -> Site:
    """Return one site with the shared form. A range takes dates if it does on any of the sites."""
    form, conditions = sites.form(), []
    for condition in form.conditions:
        shared, domain = sites.conditions[condition.key], condition.domain
        members = sites.members.items()
        is_dated = any(_has_dates(site.form, shared.own_keys(name)) for name, site in members)
        if domain.kind == "range" and is_dated:
            domain = domain.model_copy(update={"kind": "date"})
        conditions.append(condition.model_copy(update={"domain": domain}))
    return sites.as_site().but(form=form.model_copy(update={"conditions": tuple(conditions)}))


def _has_dates(form: Form | None, keys: Sequence[str]) -> bool:
    return form is not None and any(holds_dates(form, c) for c in form.conditions if c.key in keys)


def _with_site_defaults(parameter: EndpointParameter, sites: Combination) -> EndpointParameter:
    """Return a shared parameter that tells what each site preselects for it."""
    shared, defaults = sites.conditions[parameter.key], {}
    for name, site in sites.members.items():
        keys = shared.own_keys(name)
        schemas = [own.schema for own in parameters_of(site).values() if own.key in keys]
        if values := [_as_text(schema["default"]) for schema in schemas if "default" in schema]:
            defaults[name] = ", ".join(values)
    if not defaults:
        return parameter
    schema = deepcopy(parameter.schema)
    values_schema = schema.get("items", schema)
    if "enum" in values_schema:
        values_schema["enum"].append("")
    listed = "; ".join(f"{name} preselects '{value}'" for name, value in defaults.items())
    schema["description"] += f" {listed}. An empty value clears that."
    return replace(parameter, schema=schema | {"x-site-defaults": defaults})


def _as_text(default: object) -> str:
    if isinstance(default, list):
        return ", ".join(default)
    if isinstance(default, bool):
        return "yes" if default else "no"
    return str(default)


def _value_schema(form: Form, condition: Condition, caption: str, preset: str) -> Schema:
    domain, clearable = condition.domain, can_be_cleared(form, condition)
    hint = _hint(form, condition)
    notes = [f"{caption.rstrip('.:')}.", hint]
    if preset:
        clearing = "; an empty value clears it" if clearable else ""
        notes.append(f"The site's default is '{preset}'{clearing}.")
    schema: Schema = {"type": "boolean" if domain.kind == "flag" else "string"}
    offered = (o for o in domain.options if o.value or not means_any(o))
    options = [label for o in offered if (label := lasting_label(o, domain.options) or o.value)]
    # A list that depends on another has no options until that one is set.
    if domain.kind == "enum" and options and not domain.partial:
        schema["enum"] = list(dict.fromkeys(options))
        if preset and clearable:
            schema["enum"].append("")
    if domain.multiple:
        schema = {"type": "array", "items": schema}
    if hint:
        schema["x-hint"] = hint
    if preset:
        schema["default"] = _default(condition, preset)
    return schema | {"description": " ".join(filter(None, notes))}


def _hint(form: Form, condition: Condition) -> str | None:
    """Return how to write a condition's value, unless that is plain."""
    kind = condition.domain.kind
    if kind == "flag":
        # Unticking "Include closed cases" does filter.
        is_ticked = default_of(form, condition)
        return "A checkbox." if is_ticked else "A checkbox. Unticked (false), it filters nothing."
    if kind == "enum":
        return None
    if not holds_dates(form, condition):
        return "LOW..HIGH; either end may be left out." if kind == "range" else None
    if any(part.end for part in condition.domain.parts):
        return "Dates, as 2024-01-01..2024-12-31; either end may be left out."
    if takes_range(form, condition):
        return "A date or a range, as 2024-01-01..2024-12-31."
    return "A date, as 2024-12-31."


def _default(condition: Condition, preset: str) -> object:
    """Return a preselected value as its schema's type, with each option under its label."""
    domain = condition.domain
    if domain.kind == "flag":
        return preset.lower() not in queries.NO
    known = {
        text: lasting_label(one, domain.options) or one.value
        for one in domain.options
        for text in (one.value, one.label)
    }
    words = [preset] if preset in known or not domain.multiple else preset.split(",")
    values = [known.get(word, word) for word in words]
    return values if domain.multiple else values[0]


def _operator_schema(operators: Sequence[Choice], name: str) -> Schema:
    words = [o.value if o.value.isalpha() and len(o.value) > 1 else o.label for o in operators]
    meanings = (
        f"{word} ({o.label})" if word != o.label else word
        for word, o in zip(words, operators, strict=True)
    )
    description = f"How {name} is matched: {', '.join(meanings)}."
    return {"type": "string", "enum": list(dict.fromkeys(words)), "description": description}


def input_schemas(
    parameters: dict[str, EndpointParameter], default_limit: int
) -> dict[str, Schema]:
    """Return the schema of each parameter, then those of `limit` and `cursor`."""
    return {name: parameter.schema for name, parameter in parameters.items()} | {
        "limit": {
            "type": "integer",
            "minimum": 1,
            "maximum": MAX_LIMIT,
            "description": f"The most records in this reply; {default_limit} unless given.",
        },
        "cursor": {
            "type": "string",
            "description": "The `next` of the reply before, for the same query.",
        },
    }


def _field_schema(field: Field, typed: bool) -> Schema:
    if field.fields:
        nested = {each.name: _field_schema(each, typed) for each in field.fields}
        return {"type": "array", "items": {"type": "object", "properties": nested}}
    # A value that does not convert keeps its text.
    number = {"integer": ["integer"], "number": ["number"], "price": ["number"]}.get(field.type, [])
    if typed and field.type == "text":
        single = {"type": ["number", "string", "null"]}
        return {"type": "array", "items": single} if field.repeated else single
    if field.repeated:
        return {"type": "array", "items": {"type": [*number, "string"]}}
    return {"type": [*number, "string", "null"]}


def record_schema(site: Site | Combination, *, typed: bool = False) -> Schema:
    """Return the schema of a record. With `typed`, any column of text may turn out as numbers."""
    if isinstance(site, Combination):
        # One site's column may be text, and another's a number or a list.
        own = {name: {"type": "string"} for name in (SITE_KEY, *SOURCE_KEYS)}
        return {"type": "object", "properties": {name: {} for name in site.table_columns()} | own}
    listed = site.wrapper.fields if site.wrapper else ()
    fields: dict[str, Schema] = {name: {} for name in site.field_names}
    fields |= {field.name: _field_schema(field, typed) for field in listed}
    for name, field in detail_fields(site).items():
        fields[name] = {"anyOf": [_field_schema(field, typed), {"type": ["array", "null"]}]}
    stamps = {name: {"type": "string"} for name in SOURCE_KEYS}
    return {"type": "object", "properties": fields | stamps}


def reply_schema(record: Schema) -> Schema:
    texts = {"type": "array", "items": {"type": "string"}}
    status = {"type": "string", "enum": ["shown", "unproven", "contradicted"]}
    proof = {"type": "object", "properties": {"status": status, "reasons": texts}}
    properties = {
        "records": {"type": "array", "items": record},
        "complete": {
            "type": "boolean",
            "description": "True when this reply ends the results, and none is missing or suspect.",
        },
        "next": {"type": ["string", "null"], "description": "The cursor for more records."},
        "total": {"type": ["integer", "null"], "description": "As the site states it."},
        "conditions": texts | {"description": _CONDITIONS},
        "problems": texts,
        "evidence": {
            "type": "object",
            "description": "Whether the query was asked, the list is whole and its rows were read.",
            "properties": dict.fromkeys(("asked", "whole", "read"), proof),
        },
    }
    return {"type": "object", "properties": properties, "required": list(properties)}
