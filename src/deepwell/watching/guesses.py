"""Keeps a site's guessed wrappers from run to run, since a new guess may name other fields."""

import json

from deepwell.credentials import redact
from deepwell.digests import digest
from deepwell.sites.site import Site

_RULES = {"wrapper", "unread_markup", "detail", "detail_plan"}


def guesses_of(site: Site, saved: Site) -> str:
    """Return as JSON the rules of a site that differ from those of its `saved` file."""
    names = {name for name in _RULES if getattr(site, name) != getattr(saved, name)}
    rules = redact(site.model_dump(mode="json", include=names))
    return json.dumps({"grown_from": _digest_of_rules(saved), "rules": rules})


def with_guesses(saved: Site, guesses: str | None) -> Site:
    """Return a saved site with its stored guesses, unless its own rules were edited since."""
    stored = json.loads(guesses or "{}")
    if stored.get("grown_from") != _digest_of_rules(saved):
        return saved
    guessed = Site.model_validate({"url": saved.url, **stored["rules"]})
    return saved.but(**{name: getattr(guessed, name) for name in stored["rules"]})


def _digest_of_rules(site: Site) -> str:
    return digest(site.model_dump_json(include=_RULES, exclude_defaults=True))
