"""Names a query, so that a later run of it is known to be the same."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.digests import digest
from deepwell.records import AskedQuery
from deepwell.sites.site import Site
from deepwell.sites.terms.relative_dates import may_move
from deepwell.sites.terms.syntax import Term, parse_query


def asked_query(
    site: Site, terms: Sequence[Term], label: str | None, each: str | None = None
) -> AskedQuery:
    """Return a query's description for the writer. Keyed tables store its digest, so keep it fixed.

    With `each`, the last term is an option. All the options count as one query, so that the rows of
    an option that the site no longer offers are seen to be gone.
    """
    shared = terms[:-1] if each else terms
    lowered = [replace(term, key=term.key and term.key.lower()) for term in shared]
    ordered = sorted(lowered, key=lambda term: term.key or "")
    place = (site.url, site.submit == "none", site.clicks, site.presets)
    name = digest((place, [str(term) for term in ordered], each))
    is_moving = any(may_move(site.form, term) for term in [*terms, *parse_query(site.presets)])
    return AskedQuery(name, label, tuple(term.value for term in terms), is_moving)
