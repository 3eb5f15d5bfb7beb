"""`query`, the entry point."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from deepwell import clock
from deepwell.digests import job_digest
from deepwell.errors import UsageError
from deepwell.fetching.client import Web
from deepwell.pages.urls import is_url
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.engine.batch import read_queries
from deepwell.sites.engine.journal import Journal
from deepwell.sites.engine.results import QueryJob, Results
from deepwell.sites.options import RunOptions, check_limit
from deepwell.sites.settings import SiteSettings
from deepwell.sites.site import CombinedFileError, Site, address_fields
from deepwell.sites.terms.rows import parse_rows
from deepwell.sites.terms.syntax import Query, Term, parse_query
from deepwell.wrappers.wrapper import WrapperLike

if TYPE_CHECKING:
    from deepwell.sites.combined.model import Combination
    from deepwell.sites.lookup.join import Lookup
    from deepwell.sites.lookup.sheet import ColumnMap

SiteLike = Site | str | Path


def site_of(target: SiteLike) -> Site:
    """Return the site for a URL or a site file."""
    if isinstance(target, Site):
        return target
    if isinstance(target, str) and is_url(target):
        return Site.model_construct(**address_fields(target))
    if Path(target).suffix.lower() != ".json" and not Path(target).is_file():
        raise UsageError(
            f"'{target}' is neither a site file nor a URL. A URL starts with https://."
        )
    return Site.load(target)


def site_or_combination(target: "SiteLike | Combination") -> "Site | Combination":
    """Return the site for a URL or a site file, or the combination for a combined file."""
    if not isinstance(target, Site | str | Path):
        return target
    try:
        return site_of(target)
    except CombinedFileError:
        from deepwell.sites.combined.model import Combination

        return Combination.load(str(target))


def query(
    target: "SiteLike | Combination",
    conditions: Query | None = None,
    *,
    wrapper: WrapperLike | None = None,
    detail: WrapperLike | Sequence[WrapperLike] | None = None,
    follow: str | None = None,
    download: str | Path | None = None,
    clicks: Sequence[str] = (),
    use_form: bool = True,
    key: Sequence[str] = (),
    split: Sequence[str] | Literal[False] = (),
    queries: str | Path | Iterable[Query] | None = None,
    map: "ColumnMap | None" = None,
    each: str | None = None,
    limit: int | None = None,
    raw: bool = False,
    typed: bool = False,
    accept_unproven: bool = False,
    journal: str | Path | None = None,
    resume: bool = False,
    learns: bool = True,
    archive: str | Path | None = None,
    replay: str | Path | None = None,
    web: Web | None = None,
) -> Results:
    """Ask a site's search form, and get every matching record.

    `target` is the search page's URL, a saved site or a combination. `conditions` is a term such as
    "title=beacon", a list of terms, or a mapping; given None, a saved site runs its own query.
    docs/python.md describes the options.
    """
    site = site_or_combination(target)
    check_limit(limit)
    terms = parse_query(conditions)
    lookup = _lookup(queries, map, terms) if map else None
    settings = SiteSettings(
        wrapper=wrapper,
        detail=detail,
        follow=follow,
        clicks=as_names(clicks),
        use_form=use_form,
        key=lookup.split_key(as_names(key)) if lookup else as_names(key),
        split=False if split is False else as_names(split or ()),
        accept_unproven=accept_unproven,
    )
    is_archived = bool(archive or replay)
    # An archive has to hold every document, whatever the folder has already.
    downloads = None if download is None else Downloads(download, refetches=is_archived)
    rows = None if lookup else _rows(queries)
    resume_file = Path(journal) if journal else None
    options = RunOptions(
        limit, raw, learns, typed=typed, downloads=downloads, is_archived=is_archived
    )
    if is_archived:
        from deepwell.sites.archiving import as_archived, cells_as_terms, open_archive

        batch = cells_as_terms(lookup.sheet) if lookup else rows
        searched = {term.value for term in chain(terms, *(batch or ()))}
        kept = open_archive(archive, replay, searched, resume_file, resume=resume)
        web = (web or Web()).with_archive(kept)
        start = as_archived(kept, site, terms, (batch, each), learns=learns, wrapper=wrapper)
        site = start.target
        options = replace(options, learns=start.learns, archived_columns=start.columns)
    if not isinstance(site, Site):
        from deepwell.sites.combined.results import CombinedResults

        job = QueryJob(site.as_site().but(key=settings.key), terms, rows, each, options, lookup)
        combination = _with_settings(site, settings, job)
        with clock.using(web.clock if web else None):
            return CombinedResults(combination, job, web, resume_file, resume=resume)
    job = QueryJob(settings.applied_to(site, web), terms, rows, each, options, lookup)
    job = _for_site(job, has_conditions=conditions is not None)
    return Results(job, web, _journal(resume_file, job, resume=resume) if resume_file else None)


def _rows(queries: str | Path | Iterable[Query] | None) -> list[list[Term]] | None:
    if isinstance(queries, str | Path):
        return read_queries(queries)
    return None if queries is None else parse_rows(queries)


def _lookup(
    queries: str | Path | Iterable[Query] | None, column_map: "ColumnMap", terms: Sequence[Term]
) -> "Lookup":
    from deepwell.sites.lookup.join import Lookup
    from deepwell.sites.lookup.sheet import read_lookup_sheet

    if queries is None:
        raise UsageError("--map names the columns of a sheet. Add --queries FILE.")
    return Lookup(read_lookup_sheet(queries, column_map, terms))


def _for_site(job: QueryJob, *, has_conditions: bool) -> QueryJob:
    """Return the job with the site's own query if it has none. A new one becomes the site's."""
    site = job.site
    if job.options.raw and site.has_details:
        raise UsageError("--raw gives the objects of the list alone. Leave out --detail.")
    if job.is_many:
        return job
    terms = job.terms if has_conditions else parse_query(site.query)
    asked = tuple(map(str, terms))
    return replace(job, terms=terms, site=site if asked == site.query else site.but(query=asked))


def _with_settings(
    combination: "Combination", settings: SiteSettings, job: QueryJob
) -> "Combination":
    """Return the combination with the settings in each site. Raise if one is for a single site."""
    if refused := ["raw"] if job.options.raw else settings.for_one_site():
        raise UsageError(f"--{refused[0]} is for one site. Use it with that site's own file.")
    # The key names shared columns, which are not the sites' own fields.
    own = replace(settings, key=())
    members = combination.members.items()
    return combination.with_members({name: own.applied_to(site) for name, site in members})


def _journal(path: Path, job: QueryJob, *, resume: bool) -> Journal:
    site, options = job.site, job.options
    # A slower rate is a likely change before resuming, and alters no record.
    settings = {"rate": None, "ignore_robots": False, "accept_unproven": False}
    whole_address = {"url": site.address, "credentials": ()} if site.address else {}
    plan = site.but(**settings, **whole_address).to_data()

    def name(rows: object) -> str:
        essence = (plan, job.terms, rows, job.each, options.limit)
        return job_digest([essence, *options.names_of_extras])

    # A sheet's queries are not known until its site's form is.
    whole = name("sheet" if job.lookup else job.rows)
    return Journal(path, whole, resume=resume, batch=name(bool(job.lookup) or job.rows is not None))


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
