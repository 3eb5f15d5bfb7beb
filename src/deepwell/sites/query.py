"""`query`, the entry point."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from deepwell.digests import job_digest
from deepwell.errors import UsageError
from deepwell.fetching.client import Web
from deepwell.pages.urls import is_url
from deepwell.sites.details.plan import DetailPlan, RecordTab
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.engine.batch import read_queries
from deepwell.sites.engine.journal import Journal
from deepwell.sites.engine.results import QueryJob, Results
from deepwell.sites.options import RunOptions
from deepwell.sites.site import CombinedFileError, Site, address_fields
from deepwell.sites.terms.rows import parse_rows
from deepwell.sites.terms.syntax import Query, parse_query
from deepwell.wrappers.wrapper import Wrapper, WrapperLike, wrapper_of

if TYPE_CHECKING:
    from deepwell.sites.combined.model import Combination

SiteLike = Site | str | Path
AUTO = "auto"
"""In place of a detail wrapper, this asks for a guess."""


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
    each: str | None = None,
    limit: int | None = None,
    raw: bool = False,
    typed: bool = False,
    accept_unproven: bool = False,
    journal: str | Path | None = None,
    resume: bool = False,
    learns: bool = True,
    web: Web | None = None,
) -> Results:
    """Ask a site's search form, and get every matching record.

    `target` is the search page's URL, a saved site or a combination. `conditions` is a term such as
    "title=beacon", a list of terms, or a mapping; given None, a saved site runs its own query.
    docs/python.md describes the options.
    """
    site = site_or_combination(target)
    if limit is not None and limit < 1:
        raise UsageError(f"The limit is a number of records, 1 or more; not {limit}.")
    if not isinstance(site, Site):
        from deepwell.sites.combined.results import CombinedResults

        own: dict[str, object] = {
            "wrapper": wrapper,
            "detail with a wrapper": detail and _detail_options(detail) != [AUTO],
            "follow": follow,
            "click": clicks,
            "raw": raw,
        }
        own |= {
            "no-form": not use_form,
            "split": split,
            "queries": queries is not None,
            "each": each,
        }
        _refuse_for_combination(own)
        site = site.accepting_unproven() if accept_unproven else site
        if detail:
            members = site.members.items()
            site = site.with_members({name: _with_details(one, AUTO) for name, one in members})
        if split is False:
            members = site.members.items()
            site = site.with_members({name: one.but(no_split=True) for name, one in members})
        path = Path(journal) if journal else None
        return CombinedResults(
            site,
            parse_query(conditions),
            web,
            key=_names(key),
            limit=limit,
            typed=typed,
            download=download,
            journal=path,
            resume=resume,
        )
    if wrapper:
        site = site.but(wrapper=wrapper_of(wrapper), profile=None, unread_markup=None)
    if detail:
        site = _with_details(site, detail)
    given = {
        "follow": follow,
        "clicks": _names(clicks),
        "key": _names(key),
        "split": _names(split or ()),
        "submit": None if use_form else "none",
        "accept_unproven": accept_unproven,
        "rate": web and web.rate,
        "ignore_robots": web and web.ignore_robots,
    }
    site = site.but(**{name: value for name, value in given.items() if value})
    if split or split is False:
        site = site.but(no_split=not split)
    if site.follow and not site.has_details:
        raise UsageError("--follow names the link for --detail. Add --detail auto, or a wrapper.")
    if raw and site.has_details:
        raise UsageError("--raw gives the objects of the list alone. Leave out --detail.")
    terms = parse_query(conditions)
    rows = None
    if isinstance(queries, str | Path):
        rows = read_queries(queries)
    elif queries is not None:
        rows = parse_rows(queries)
    if conditions is None and rows is None and not each:
        terms = parse_query(site.query)
    asked = tuple(map(str, terms))
    if rows is None and not each and asked != site.query:
        site = site.but(query=asked)
    downloads = None if download is None else Downloads(download)
    options = RunOptions(limit, raw, learns, typed=typed, downloads=downloads)
    job = QueryJob(site, terms, rows, each, options)
    return Results(job, web, _journal(Path(journal), job, resume=resume) if journal else None)


def _refuse_for_combination(options: dict[str, object]) -> None:
    """Raise if one of these options, which only a single site takes, has been given."""
    for option, value in options.items():
        if value:
            raise UsageError(f"--{option} is for one site. Use it with that site's own file.")


def _with_details(site: Site, detail: WrapperLike | Sequence[WrapperLike]) -> Site:
    """Return the site that reads each record's pages with these wrappers, or with a guess."""
    given = _detail_options(detail)
    if given == [AUTO] and site.detail_plan.is_guessed:
        return site
    if given == [AUTO]:
        first, plan = None, DetailPlan(is_guessed=True)
    elif AUTO in given:
        raise UsageError(
            "--detail auto reads every tab by itself. Give it alone, or only wrappers."
        )
    else:
        first, *others = map(wrapper_of, given)
        plan = DetailPlan(tabs=tuple(RecordTab(wrapper=other) for other in others))
    profile = site.profile
    if profile and profile.details and first != site.detail:
        profile = profile.model_copy(update={"details": ()})
    return site.but(detail=first, detail_plan=plan, profile=profile)


def _detail_options(detail: WrapperLike | Sequence[WrapperLike]) -> list[WrapperLike]:
    return [detail] if isinstance(detail, Wrapper | str | Path) else list(detail)


def _journal(path: Path, job: QueryJob, *, resume: bool) -> Journal:
    site, options = job.site, job.options
    # A slower rate is a likely change before resuming, and alters no record.
    settings = {"rate": None, "ignore_robots": False, "accept_unproven": False}
    whole_address = {"url": site.address, "credentials": ()} if site.address else {}
    plan = site.but(**settings, **whole_address).to_data()

    def name(rows: object) -> str:
        essence = (plan, job.terms, rows, job.each, options.limit)
        return job_digest([essence, *options.names_of_extras])

    return Journal(path, name(job.rows), resume=resume, batch=name(job.rows is not None))


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
