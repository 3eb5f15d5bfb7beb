"""`check`: runs a saved site's probe query, and says what has changed."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Literal

from pydantic import BaseModel, Field

from deepwell.errors import DeepwellError, FileError, UsageError
from deepwell.fetching.client import Web, using
from deepwell.forms.model import Form
from deepwell.sites.engine.journal import Checkpoint
from deepwell.sites.engine.run import QueryRun
from deepwell.sites.evidence.verdict import problems
from deepwell.sites.options import RunOptions
from deepwell.sites.query import SiteLike, site_or_combination
from deepwell.sites.repair.profile import Profile
from deepwell.sites.routes.submitting.submission import FormChangedError
from deepwell.sites.site import Site, SiteFacts
from deepwell.sites.terms.active_conditions import ActiveCondition, default_of
from deepwell.sites.terms.binding import condition_of
from deepwell.sites.terms.syntax import parse_query

# The second page shows that paging still works. More would only load the site.
_PAGES = 2
_SITES_AT_ONCE = 3


class Report(BaseModel):
    """The outcome of `check`."""

    url: str
    status: Literal["ok", "changed", "failed"]
    """`failed` means that the site could not be asked, so nothing is known."""
    records: int = 0
    changes: list[str] = []
    error: str | None = None
    sites: "dict[str, Report] | None" = Field(default=None, exclude_if=lambda sites: not sites)
    """For a combination, each site's own report."""


def profile_in(site: Site) -> Profile:
    if not site.profile:
        raise FileError(
            "This site was saved from a query with no results, so there is nothing to compare "
            "with. Save it again from a query that has some."
        )
    return site.profile


def probe(
    site: Site, terms: Sequence[str], web: Web, *, learns: bool = False
) -> tuple[QueryRun, list[str]]:
    """Run a query for two pages. Return the run, and all that looks wrong."""
    # What control queries once showed is tested anew, apart from how dates are written.
    facts = SiteFacts(date_formats=site.facts.date_formats)
    # The pages are what is checked. A site's API goes back to them by itself.
    site = site.but(facts=facts, api=None)
    run = QueryRun(site, parse_query(terms), web, RunOptions(limit=1, learns=learns))
    with closing(run.events()) as events:
        list(islice((event for event in events if isinstance(event, Checkpoint)), _PAGES))
    has_records = run.evidence.has_records
    changes = problems(run.findings(), accept_unproven=has_records)
    if not changes and not has_records:
        changes = ["The probe query had results and now has none."]
    return run, changes


def check(site: SiteLike, *, web: Web | None = None) -> Report:
    """Run a saved site's probe query, and return what has changed."""
    saved = site_or_combination(site)
    if not isinstance(saved, Site):
        return _check_all(saved.members, web)
    profile = profile_in(saved)
    with using(web) as web:
        try:
            run, changes = probe(saved, profile.query, web)
        except (FormChangedError, UsageError) as error:
            return Report(url=saved.url, status="changed", changes=[str(error)])
        except DeepwellError as error:
            return Report(url=saved.url, status="failed", error=str(error))
    if saved.form and run.answer and (form := run.answer.first.submission.form):
        changes = [*form_changes(saved.form, form, run.conditions), *changes]
    tally = run.evidence.tally
    ends_early = tally.pages == 1 and tally.records >= profile.page_size and not tally.confirmed
    if ends_early and profile.more_pages and not changes:
        changes.append("The probe query had several pages, and now no way to a second is found.")
    status: Literal["ok", "changed"] = "changed" if changes else "ok"
    return Report(url=saved.url, status=status, records=tally.records, changes=changes)


def _check_all(sites: dict[str, Site], given: Web | None) -> Report:
    with using(given) as web, ThreadPoolExecutor(_SITES_AT_ONCE) as pool:
        reports = dict(zip(sites, pool.map(partial(check, web=web), sites.values()), strict=True))
    changes = [f"{name}: {one}" for name, report in reports.items() for one in report.changes]
    errors = [f"{name}: {report.error}" for name, report in reports.items() if report.error]
    return Report(
        url=next(iter(reports.values())).url,
        status="changed" if changes else "failed" if errors else "ok",
        records=sum(report.records for report in reports.values()),
        changes=changes,
        error="\n".join(errors) or None,
        sites=reports,
    )


def form_changes(old: Form, new: Form, in_force: Sequence[ActiveCondition]) -> list[str]:
    """Return the changes that would alter a query. A new option or an empty box does not."""
    changes = []
    for was in old.conditions:
        now = condition_of(new, was.key)
        if not now:
            changes.append(f"The condition '{was.key}' is gone.")
        elif now.domain.kind != was.domain.kind:
            changes.append(
                f"The condition '{was.key}' was {was.domain.kind} and is now {now.domain.kind}."
            )
        elif was.domain.options and (before := default_of(old, was)) != (
            after := default_of(new, now)
        ):
            changes.append(f"The default of '{was.key}' was '{before}' and is now '{after}'.")
    for each in in_force:
        if each.default and not condition_of(old, each.text.partition("=")[0]):
            changes.append(f"A new condition is preset: {each.text}.")
    return changes
