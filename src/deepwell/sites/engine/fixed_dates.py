"""Gives a query the days that its relative dates mean on the day when it begins."""

from collections.abc import Sequence
from datetime import date

from deepwell.fetching.client import Web
from deepwell.sites.engine.batch import current_form
from deepwell.sites.site import Site
from deepwell.sites.terms.relative_dates import has_relative_date, looks_relative, with_fixed_dates
from deepwell.sites.terms.syntax import Term, parse_query


def fixed_terms(site: Site, terms: Sequence[Term], web: Web, today: date) -> list[Term]:
    """Return the terms, and any presets that move too, with their relative dates written out.

    Only the form shows whether `today` is a date or a word, so a new site's form is read first.
    """
    if site.form:
        if any(has_relative_date(site.form, preset) for preset in parse_query(site.presets)):
            terms = [*terms, *site.prepared(terms)[len(terms) :]]
        return with_fixed_dates(site.form, terms, today)
    fixed, others = list(terms), [term for term in terms if not looks_relative(term)]
    for key in dict.fromkeys(term.key for term in terms if looks_relative(term)):
        if key and site.submit != "none" and any(looks_relative(t) for t in fixed if t.key == key):
            fixed = with_fixed_dates(current_form(site, key, others, web), fixed, today)
    return fixed
