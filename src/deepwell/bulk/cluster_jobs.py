"""Cuts `extract`, `forms` and batches of queries into parts for a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from deepwell.bulk.cluster import Part, SchedulerPacer, Target, claim, connected, keep, run_parts
from deepwell.bulk.extracting import Pages, extraction
from deepwell.bulk.jobs import Extract, Job, ReadForms, run_each
from deepwell.bulk.sources import Source, Stretch, listed, opened
from deepwell.errors import DeepwellError, UsageError
from deepwell.fetching.client import PageLike, Web, using
from deepwell.forms import forms_json
from deepwell.output.spool import Kind
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.details import merged_names
from deepwell.sites.query import WrapperLike
from deepwell.sites.results import QueryJob, Results
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term
from deepwell.wrappers import Wrapper

PAGES_A_PART = 1000
_FORM_PAGES_A_PART = 100
_STAMPS: dict[str, Kind] = {"_source": "text", "_fetched_at": "text"}
_KINDS: dict[str, Kind] = {"integer": "integer", "number": "number", "price": "number"}

Progress = Callable[[int], object]


@dataclass(frozen=True)
class _PagesPart:
    job: Job
    items: Sequence[Source | Stretch]
    home: Path
    """The folder that relative paths start from, which a worker does not share."""

    def records(self, web: Web, problems: list[str]) -> Iterator[Record]:
        for outcome in run_each(self.job, map(self._loaded(web), opened(self.items)), web):
            problems += outcome.problems
            for record in outcome.records:
                is_forms = isinstance(self.job, ReadForms)
                yield forms_json(record["source"], record["forms"]) if is_forms else record

    def _loaded(self, web: Web) -> Callable[[Source], Source]:
        def load(source: Source) -> Source:
            if not isinstance(source, str) or is_url(source):
                return source
            try:
                return replace(web.load(self.home / source), source=source)
            except DeepwellError as error:
                return error

        return load


@dataclass(frozen=True)
class _QueryPart:
    job: QueryJob

    def records(self, web: Web, problems: list[str]) -> Iterator[Record]:
        return _guarded(Results(self.job, web), problems)


def _guarded(results: Results, problems: list[str]) -> Iterator[Record]:
    try:
        yield from results
    except DeepwellError as error:
        problems += results.problems or [str(error)]


def _kinds(wrapper: Wrapper | None) -> dict[str, Kind]:
    fields = wrapper.fields if wrapper else ()
    listed_texts = (f.name for f in fields if f.repeated and f.type not in _KINDS and not f.fields)
    plain: dict[str, Kind] = {
        f.name: "text" if f.repeated else _KINDS.get(f.type, "text") for f in fields
    }
    return plain | dict.fromkeys(listed_texts, "texts")


def _digest(things: Iterable[object]) -> str:
    digest = sha256()
    for thing in things:
        digest.update(repr(thing).encode(errors="replace"))
    return digest.hexdigest()


def _identities(pages: Sequence[PageLike]) -> Iterator[object]:
    """A file that was added or changed would shift the parts, so it makes another job."""
    for item in listed(pages):
        path = Path(item.path if isinstance(item, Stretch) else str(item))
        yield item, path.stat().st_size if not is_url(str(item)) and path.is_file() else None


def _page_parts(client: Any, job: Job, pages: Sequence[PageLike], size: int) -> Iterator[Part]:
    from deepwell.bulk.warc import divide

    home = Path.cwd()
    for are_archives, items in groupby(listed(pages), lambda item: isinstance(item, Stretch)):
        while group := list(islice(items, size)):
            if not are_archives:
                yield _PagesPart(job, group, home)
                continue
            paths = [str(home / item.path) for item in group if isinstance(item, Stretch)]
            for stretches in client.map(divide, paths, size=size, pure=False):
                yield from (_PagesPart(job, [stretch], home) for stretch in stretches.result())


def _run_pages(
    job: Job,
    pages: Sequence[PageLike],
    scheduler: str,
    target: Target,
    progress: Progress | None,
) -> None:
    size = PAGES_A_PART if isinstance(job, Extract) else _FORM_PAGES_A_PART
    with connected(scheduler) as client:
        claim(target.folder, _digest([job, _digest(_identities(pages))]))
        run_parts(client, enumerate(_page_parts(client, job, pages, size)), target, progress)


def _as_list(pages: Pages) -> list[PageLike]:
    return [pages] if isinstance(pages, PageLike) else list(pages)


def extract_on_cluster(
    pages: Pages,
    wrapper: WrapperLike | None,
    folder: str | Path,
    scheduler: str,
    *,
    scripts: bool = False,
    progress: Progress | None = None,
    web: Web | None = None,
) -> None:
    """`extract`, into a folder of Parquet files that the workers can write too."""
    named = _as_list(pages)
    with using(web) as web:
        job, _ = extraction(wrapper, opened(listed(named)), scripts, web)
        target = Target(Path(folder).absolute(), _kinds(job.wrapper) | _STAMPS, web.settings)
    _run_pages(job, named, scheduler, target, progress)


def forms_on_cluster(
    pages: Pages,
    folder: str | Path,
    scheduler: str,
    *,
    like: Sequence[PageLike] = (),
    progress: Progress | None = None,
    web: Web | None = None,
) -> None:
    """A row a page: its `source`, and its `forms` as JSON."""
    from deepwell.forms.reader import like_forms

    with using(web) as web:
        job = ReadForms(tuple(like_forms(like, web)))
        target = Target(Path(folder).absolute(), {"source": "text", "forms": "text"}, web.settings)
    _run_pages(job, _as_list(pages), scheduler, target, progress)


def query_on_cluster(
    results: Results, folder: str | Path, scheduler: str, *, progress: Progress | None = None
) -> Site:
    """Runs a batch that `query` has set up and nobody has read from, a part a query."""
    job, folder = results.job, Path(folder).absolute()
    if job.limit:
        raise UsageError("--limit counts records in order, which a cluster does not keep. Drop it.")
    settings = results.web.settings if results.web else {}
    with connected(scheduler) as client, Web(**settings, pacer=SchedulerPacer(client)) as web:
        queries = job.queries(job.site, web)
        name = _digest([job.site.but(rate=None).to_data(), queries])
        kept = claim(folder, name)
        site = Site.model_validate(kept["site"]) if "site" in kept else job.site

        def part(terms: Sequence[Term]) -> QueryJob:
            return QueryJob(
                site.but(profile=job.site.profile), (), [terms], learns=not site.wrapper
            )

        # Until a query has records there is no wrapper, and all parts must share one.
        pending, problems = list(enumerate(queries)), list[str]()
        while pending and not site.wrapper:
            number, terms = pending.pop(0)
            first, own = Results(part(terms), web), list[str]()
            records = list(_guarded(first, own))
            site = first.site
            problems += _query_target(folder, site, settings).write(number, records, own)
            keep(folder, name, site=site.to_data())
        parts = ((number, _QueryPart(part(terms))) for number, terms in pending)
        run_parts(client, parts, _query_target(folder, site, settings), progress, problems)
    return site


def _query_target(folder: Path, site: Site, settings: dict[str, Any]) -> Target:
    kinds = _kinds(site.wrapper)
    if site.wrapper and site.detail:
        names = merged_names(site.wrapper, site.detail)
        kinds |= {names[name]: kind for name, kind in _kinds(site.detail).items()}
    return Target(folder, kinds | _STAMPS | {"_query": "text"}, settings)
