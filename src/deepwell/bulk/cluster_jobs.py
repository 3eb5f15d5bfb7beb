"""Divides `extract`, `forms` and batches of queries into tasks for a cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from deepwell.bulk import cluster
from deepwell.bulk.cluster import ClusterTask, OutputFolder
from deepwell.bulk.jobs import ExtractJob, FormsJob, PageJob, run_each
from deepwell.bulk.local_jobs import Pages, expand_archives, prepare_extraction
from deepwell.bulk.sources import PageSource, WarcRange, list_sources
from deepwell.digests import job_digest
from deepwell.errors import DeepwellError, UsageError
from deepwell.fetching.client import PageLike, Web, using
from deepwell.forms import like_forms
from deepwell.forms.report import forms_json
from deepwell.output.locking import locked
from deepwell.output.spool import ColumnType
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.combined.plan import SitePlan
from deepwell.sites.combined.results import CombinedResults
from deepwell.sites.combined.site_run import SiteRun
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.journal import Journal
from deepwell.sites.engine.results import QueryJob, Results
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term
from deepwell.wrappers import Wrapper
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.wrapper import WrapperLike

_PAGES_PER_PART = 1000
_FORM_PAGES_PER_PART = 100
_SOURCE_COLUMNS: dict[str, ColumnType] = {"_source": "text", "_fetched_at": "text"}
_FORMS_COLUMNS: dict[str, ColumnType] = {"source": "text", "forms": "text"}
_COLUMN_TYPES: dict[str, ColumnType] = {"integer": "integer", "number": "number", "price": "number"}

Progress = Callable[[int], object] | None


def _page_records(
    job: PageJob, items: Sequence[PageSource | WarcRange], cwd: Path, web: Web, problems: list[str]
) -> Iterator[Record]:
    """Run a job on a worker, resolving relative paths against the client's directory `cwd`."""

    def load_file(source: PageSource) -> PageSource:
        if not isinstance(source, str) or is_url(source):
            return source
        try:
            return replace(web.load(cwd / source), source=source)
        except DeepwellError as error:
            return error

    is_forms = isinstance(job, FormsJob)
    for outcome in run_each(job, map(load_file, expand_archives(items)), web):
        problems += outcome.problems
        for record in outcome.records:
            yield forms_json(record["source"], record["forms"]) if is_forms else record


class _QueryTask:
    """One query of a batch. A resume file in the folder lets it go on if it is run again."""

    def __init__(self, job: QueryJob, folder: Path, number: int) -> None:
        self.site = job.site
        """With what the query has learned, once it has run."""
        self._job = job
        self._resume_file = folder / f"_part-{number:07}.resume"

    def __call__(self, web: Web, problems: list[str]) -> Iterator[Record]:
        # A worker may still be at this query for a command that was killed.
        with locked(self._resume_file):
            journal = Journal(self._resume_file, self._resume_file.name, resume=True)
            results = Results(self._job, web, journal)
            try:
                yield from results
            except DeepwellError as error:
                problems += results.problems or [str(error)]
            else:
                results.forget_progress()
            self.site = results.site


def _column_types(wrapper: Wrapper | None) -> dict[str, ColumnType]:
    return {field.name: _column_type(field) for field in (wrapper.fields if wrapper else ())}


def _column_type(field: Field) -> ColumnType:
    if not field.repeated:
        return _COLUMN_TYPES.get(field.type, "text")
    # Lists of numbers or of records are stored as JSON text.
    return "text" if field.type in _COLUMN_TYPES or field.fields else "texts"


def _inputs(pages: Sequence[PageLike]) -> Iterator[tuple[str, os.stat_result | None]]:
    """Yield each input's name, and its status if it is a file."""
    for item in list_sources(pages):
        name = item.path if isinstance(item, WarcRange) else str(item)
        yield name, Path(name).stat() if not is_url(name) and Path(name).is_file() else None


def _page_tasks(client: Any, job: PageJob, pages: list[PageLike]) -> Iterator[ClusterTask]:
    from deepwell.bulk.warc import split_archive

    size = _PAGES_PER_PART if isinstance(job, ExtractJob) else _FORM_PAGES_PER_PART
    cwd = Path.cwd()
    for _, items in groupby(list_sources(pages), lambda item: isinstance(item, WarcRange)):
        while group := list(islice(items, size)):
            paths = [str(cwd / item.path) for item in group if isinstance(item, WarcRange)]
            if not paths:
                yield partial(_page_records, job, group, cwd)
                continue
            for ranges in client.map(split_archive, paths, size=size, pure=False):
                yield from (partial(_page_records, job, [each], cwd) for each in ranges.result())


def _run_pages(
    job: PageJob, pages: list[PageLike], scheduler: str, output: OutputFolder, progress: Progress
) -> None:
    with cluster.connected(scheduler) as client:
        # An added or changed file would shift the parts.
        sizes = ((name, file and file.st_size) for name, file in _inputs(pages))
        cluster.open_manifest(
            output.folder,
            job_digest(chain([to_json(job)], sizes)),
            is_live=any(isinstance(page, str) and is_url(page) for page in pages),
            file_times=job_digest(file and file.st_mtime_ns for _, file in _inputs(pages)),
        )
        cluster.run_tasks(client, enumerate(_page_tasks(client, job, pages)), output, progress)


def _as_list(pages: Pages) -> list[PageLike]:
    return [pages] if isinstance(pages, PageLike) else list(pages)


def extract_on_cluster(
    pages: Pages,
    wrapper: WrapperLike | None,
    folder: str | Path,
    scheduler: str,
    *,
    scripts: bool = False,
    progress: Progress = None,
    web: Web | None = None,
) -> None:
    """Run `extract` on a cluster, into a folder of Parquet files that the workers share."""
    named = _as_list(pages)
    with using(web) as web:
        job, _ = prepare_extraction(wrapper, named, scripts, web)
    types = _column_types(job.wrapper) | _SOURCE_COLUMNS
    output = OutputFolder(Path(folder).absolute(), types, web.settings)
    _run_pages(job, named, scheduler, output, progress)


def forms_on_cluster(
    pages: Pages,
    folder: str | Path,
    scheduler: str,
    *,
    like: Sequence[PageLike] = (),
    progress: Progress = None,
    web: Web | None = None,
) -> None:
    """Write a row for each page on a cluster: its `source`, and its `forms` as JSON."""
    with using(web) as web:
        job = FormsJob(tuple(like_forms(like, web)))
    output = OutputFolder(Path(folder).absolute(), _FORMS_COLUMNS, web.settings)
    _run_pages(job, _as_list(pages), scheduler, output, progress)


def query_on_cluster(
    results: Results, folder: str | Path, scheduler: str, *, progress: Progress = None
) -> Site:
    """Run an unread batch from `query` on a cluster, a part a query or a site. Return the site."""
    job, folder = results.job, Path(folder).absolute()
    if job.options.limit:
        raise UsageError("--limit counts records in order, which a cluster does not keep. Drop it.")
    if job.options.typed:
        raise UsageError("--typed needs whole columns, which no worker of a cluster has. Drop it.")
    if job.options.downloads:
        raise UsageError("--download fills one folder, which a cluster does not share. Drop it.")
    if job.options.is_archived:
        raise UsageError("An archive is of a run on one machine. Leave out --scheduler.")
    if job.lookup:
        raise UsageError("--map keeps a sheet's order, which a cluster does not. Drop one of them.")
    if job.is_many and isinstance(results, CombinedResults):
        raise UsageError("--scheduler runs a batch on one site. Use it with that site's own file.")
    settings = results.web.settings if results.web else {}
    if isinstance(results, CombinedResults):
        _sites_on_cluster(
            results, OutputFolder(folder, _shared_columns(results), settings), scheduler, progress
        )
        return job.site
    with cluster.connected(scheduler) as client, cluster.shared_web(client, settings) as web:
        queries = results.terms_of_queries(web)
        name = job_digest([job.site.but(rate=None, accept_unproven=False).to_data(), queries])
        manifest = cluster.open_manifest(folder, name, is_live=True)
        site = Site.model_validate(manifest["site"]) if "site" in manifest else job.site

        def job_for(terms: Sequence[Term]) -> QueryJob:
            profiled = site.but(profile=job.site.profile, accept_unproven=job.site.accept_unproven)
            return QueryJob(
                profiled, (), [terms], options=replace(job.options, learns=not site.field_names)
            )

        # Until a query has records there is no wrapper, and all parts must share one.
        pending, problems = list(enumerate(queries)), list[str]()
        while pending and not site.field_names:
            number, terms = pending.pop(0)
            first, first_problems = _QueryTask(job_for(terms), folder, number), list[str]()
            records = RecordBuffer()
            records.fill(first(web, first_problems))
            site = first.site
            problems += _query_folder(folder, site, settings).write(number, records, first_problems)
            cluster.write_manifest(folder, name, site=site.to_data())
        tasks = ((number, _QueryTask(job_for(terms), folder, number)) for number, terms in pending)
        cluster.run_tasks(client, tasks, _query_folder(folder, site, settings), progress, problems)
    return site


def _site_records(plan: SitePlan, web: Web, problems: list[str]) -> Iterator[Record]:
    run = SiteRun(plan)
    yield from run.records(web)
    problems += run.problems


def _shared_columns(results: CombinedResults) -> dict[str, ColumnType]:
    texts: dict[str, ColumnType] = dict.fromkeys(results.columns, "text")
    return texts | {
        run.plan.columns[name]: kind
        for run in reversed(results.sites)
        for name, kind in _column_types(run.plan.site.wrapper).items()
    }


def _sites_on_cluster(
    results: CombinedResults, output: OutputFolder, scheduler: str, progress: Progress
) -> None:
    plans = [run.plan for run in results.sites]
    name = job_digest(
        [(one.name, one.site.url, one.terms, one.filters, one.columns) for one in plans]
    )
    with cluster.connected(scheduler) as client:
        cluster.open_manifest(output.folder, name, is_live=True)
        tasks = enumerate(partial(_site_records, plan) for plan in plans)
        cluster.run_tasks(client, tasks, output, progress)


def _query_folder(folder: Path, site: Site, settings: dict[str, Any]) -> OutputFolder:
    column_types = _column_types(site.wrapper)
    column_types |= {name: _column_type(field) for name, field in detail_fields(site).items()}
    own: dict[str, ColumnType] = {"_page": "text", "_query": "text"}
    return OutputFolder(folder, column_types | _SOURCE_COLUMNS | own, settings)
