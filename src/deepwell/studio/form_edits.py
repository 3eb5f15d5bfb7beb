"""Corrections to a form's conditions, and the settings of a site that belong to its form."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from deepwell.errors import UsageError
from deepwell.forms.model import Domain, Form, Kind, Role
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import bind, control_names, keys_of
from deepwell.sites.terms.form_steps import with_later_steps
from deepwell.sites.terms.saved_forms import name_overlap, with_keys_of
from deepwell.sites.terms.syntax import Term, parse_query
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
    first = saved.first_step()
    for seen in sorted(forms, key=lambda seen: _likeness(first, seen.form), reverse=True):
        live = with_keys_of(first, seen.form)
        if {c.key for c in first.conditions} <= {c.key for c in live.conditions}:
            matched = replace(seen, form=with_later_steps(live, saved))
            return [matched, *(other for other in forms if other is not seen)]
    return [FormPreview(saved), *forms]


def _likeness(saved: Form, live: Form) -> tuple[int, int]:
    return name_overlap(saved, control_names(live))


def with_form(site: Site, form: Form) -> Site:
    """Return a saved site with its form as the page has it now, which may have more conditions."""
    assert site.form
    keys = tuple(condition.key for condition in site.form.conditions)
    sends_all = site.submit == "http" and site.http_keys is None
    has_more = len(form.conditions) > len(keys)
    return site.but(form=form, http_keys=keys if sends_all and has_more else site.http_keys)


def with_renamed_keys(site: Site, before: Form, after: Form) -> Site:
    """Return the site with its form replaced by a corrected one, and its query still the same."""
    new_keys = {tuple(condition.control_ids): condition.key for condition in after.conditions}
    keys = {c.key: new_keys.get(tuple(c.control_ids), c.key) for c in before.conditions}

    def terms(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(str(_renamed(term, before, after, keys)) for term in parse_query(texts))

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


def _renamed(term: Term, before: Form, after: Form, keys: Mapping[str, str]) -> Term:
    """Return a term under its condition's new key, if a correction has taken its own name away."""
    try:
        (binding,) = bind(before, [term])
    except UsageError:
        return term
    key = keys.get(binding.key, binding.key)
    with suppress(UsageError):
        is_still_named = bind(after, [term])[0].key == key
        if is_still_named and (term.key != binding.key or key == binding.key):
            return term
    # Its name may have said which end of a range it is for, as `year_from` does.
    return term if binding.scope else replace(binding.terms[0], key=key)
