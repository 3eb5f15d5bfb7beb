"""Corrections to a form's conditions, and the settings of a site that belong to its form."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from deepwell.errors import UsageError
from deepwell.forms.model import Domain, Form, Kind, Role
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import keys_of
from deepwell.sites.terms.saved_forms import with_keys_of
from deepwell.sites.terms.syntax import parse_query
from deepwell.studio.preview import FormPreview

FORM_SETTINGS = (
    "form",
    "query",
    "presets",
    "split",
    "submit",
    "http_keys",
    "paging",
    "facts",
    "api",
)


def without_form(site: Site) -> Site:
    """Return the site as a page of results, without all that was known of its form."""
    defaults = {name: Site.model_fields[name].default for name in FORM_SETTINGS}
    return site.but(**defaults | {"submit": "none"})


def possible_kinds(domain: Domain) -> list[Kind]:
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
    if kind not in possible_kinds(conditions[index].domain):
        raise UsageError(f"This condition's controls cannot take a {kind}. Choose another kind.")
    key = "_".join(re.findall(r"\w+", key.lower()))
    if not key or (key != conditions[index].key and key in keys_of(seen.form)):
        raise UsageError(f"The name '{key}' is taken or empty. Choose another.")
    if role == "keyword":
        conditions = [
            c.model_copy(update={"role": "filter"}) if c.role == role else c for c in conditions
        ]
    domain = conditions[index].domain.model_copy(update={"kind": kind})
    edited = conditions[index].with_caption(caption.strip())
    conditions[index] = edited.model_copy(update={"role": role, "domain": domain})
    form = seen.form.model_copy(update={"conditions": tuple(conditions)})
    return replace(seen, form=form.with_keys({edited.key: key}))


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

    facts = {
        "heeded": tuple(keys.get(key, key) for key in site.facts.heeded),
        "date_formats": {keys.get(k, k): v for k, v in site.facts.date_formats.items()},
        "range_ends": {keys.get(k, k): v for k, v in site.facts.range_ends.items()},
    }
    return site.but(
        # The API was tried under the old keys, and is learned again by the next query.
        api=site.api if all(old == new for old, new in keys.items()) else None,
        facts=site.facts.model_copy(update=facts),
        form=after,
        query=terms(site.query),
        presets=terms(site.presets),
        split=tuple(keys.get(key, key) for key in site.split),
        http_keys=site.http_keys and tuple(keys.get(key, key) for key in site.http_keys),
    )
