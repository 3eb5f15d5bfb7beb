"""The conditions in force in a combined query: the shared ones, and each site's own."""

from collections.abc import Sequence
from contextlib import suppress

from deepwell.errors import UsageError
from deepwell.sites.combined.model import Combination
from deepwell.sites.combined.site_run import SiteRun
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition, conditions_in_force, narrows
from deepwell.sites.terms.binding import bind, candidates
from deepwell.sites.terms.syntax import Term


def combined_conditions(
    combination: Combination, terms: Sequence[Term], runs: Sequence[SiteRun]
) -> list[ActiveCondition]:
    """Return the user's terms that narrow the search, and then each site's presets and defaults."""
    form, asked = combination.form(), []
    for term in terms:
        named = candidates(form, term.key)
        if narrows(named[0][0], term) if named else term.value:
            asked.append(ActiveCondition(str(term), default=False))
    own = [
        ActiveCondition(text, default=True, site=run.name)
        for run in runs
        if not run.plan.refusal
        for text in _unasked(run)
    ]
    return asked + own


def _unasked(run: SiteRun) -> list[str]:
    """Return what narrows one site unasked. Until it has answered, its saved form tells."""
    site, terms = run.plan.site, run.plan.terms
    expected = _by_saved_form(site, terms)
    without_presets = _by_saved_form(site.but(presets=()), terms)
    presets = [one for one in expected if not one.default and one not in without_presets]
    in_force = run.queries.conditions if run.count or run.has_ended else expected
    return [one.text for one in presets] + [one.text for one in in_force if one.default]


def _by_saved_form(site: Site, terms: Sequence[Term]) -> list[ActiveCondition]:
    with suppress(UsageError):  # The site's run reports it.
        if site.form:
            return conditions_in_force(site.form, bind(site.form, site.prepared(terms)))
    return []
