"""Turns the files of a watch into the sites that it asks."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from deepwell.digests import digest
from deepwell.errors import DeepwellError, UsageError
from deepwell.fetching.client import Web
from deepwell.pages.urls import is_url
from deepwell.sites.combined.model import Combination
from deepwell.sites.combined.plan import SitePlan, plans
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.engine.site_queries import label_of
from deepwell.sites.query import query, site_or_combination
from deepwell.sites.settings import SiteSettings
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.watching.options import WatchOptions


@dataclass(frozen=True)
class WatchedSite:
    """A site file, or one site of a combined file."""

    file: Path
    member: str
    """Its name in the combined file, if it is in one."""
    plan: SitePlan
    batch: dict[str, SitePlan]
    """By label, the queries that are asked in place of `plan`, if there are several."""
    key: tuple[str, ...]
    given_terms: str
    """The terms that the watch was given, in place of the file's own query."""

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """Return the columns that its file has rules for."""
        names = [*self.plan.site.field_names, *detail_fields(self.plan.site)]
        return tuple(self.plan.columns.get(name, name) for name in names)

    @property
    def signature(self) -> str:
        """Return a digest of what it asks and reads, by which a moved file is recognised."""
        site = self.plan.site
        asked = [str(term) for term in (*self.plan.terms, *site.presets, *site.clicks)]
        return digest(
            [site.url, sorted(asked), self.given_terms, site.field_names, site.has_details]
        )


def unique_files(files: Sequence[str | Path]) -> dict[Path, str]:
    """Return each file once with its name. Files with one name get as many folders as it takes."""
    if url := next((file for file in files if is_url(str(file))), None):
        raise UsageError(f"A watch runs saved sites. First: deepwell query {url} --save SITE.json")
    paths = {Path(file).resolve(): Path(file) for file in files}
    names: dict[Path, str] = {}
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        ends = {path: "/".join(path.parts[-depth:]).removesuffix(".json") for path in paths}
        counts = Counter(ends.values())
        names = {path: end for path, end in ends.items() if counts[end] == 1} | names
    return {given: names.get(path, str(given)) for path, given in paths.items()}


def input_files(files: Sequence[str | Path]) -> list[str | Path]:
    """Return the files, and the site files of those that are combined files."""
    found = list(files)
    for file in files:
        with suppress(DeepwellError):  # The watch reports it.
            loaded = site_or_combination(file)
            found += [] if isinstance(loaded, Site) else loaded.files()
    return found


def sites_in(file: Path, name: str, options: WatchOptions, web: Web) -> list[WatchedSite]:
    """Return the site of a site file, or each site of a combined file."""
    loaded, terms = site_or_combination(file), list(options.terms)
    settings = SiteSettings(accept_unproven=options.accept_unproven)
    given = label_of(sorted(map(str, terms)))
    batch = _batch(loaded, options, web)
    if isinstance(loaded, Site):
        site = replace(settings, key=options.key).applied_to(loaded, web)
        plan = SitePlan(name, site, {}, terms if terms or batch else list(parse_query(site.query)))
        queries = {label: replace(plan, terms=own) for label, own in batch.items()}
        return [WatchedSite(file, "", plan, queries, site.key, given)]
    members = {name: settings.applied_to(site) for name, site in loaded.members.items()}
    combination = loaded.with_members(members)
    rows = {label: _plans_of_row(combination, own) for label, own in batch.items()}
    return [
        WatchedSite(
            file=file,
            member=plan.name,
            plan=plan,
            batch={label: row[at] for label, row in rows.items()},
            key=options.key or tuple(plan.columns.get(name, name) for name in plan.site.key),
            given_terms=given,
        )
        for at, plan in enumerate(plans(combination, terms))
    ]


def _batch(target: Site | Combination, options: WatchOptions, web: Web) -> dict[str, list[Term]]:
    """Return the terms of each query of a batch by its label, or nothing if there is no batch."""
    if options.queries is None and not options.each:
        return {}
    results = query(target, options.terms, queries=options.queries, each=options.each, web=web)
    if not (queries := results.terms_of_queries(web)):
        raise UsageError("The batch has no queries. Give it a row for each.")
    return {label_of(terms): terms for terms in queries}


def _plans_of_row(combination: Combination, terms: Sequence[Term]) -> list[SitePlan]:
    """Return each site's plan. A row that no site can be asked does not stop the other rows."""
    try:
        return plans(combination, terms)
    except UsageError as error:
        return [replace(plan, refusal=str(error)) for plan in plans(combination, ())]
