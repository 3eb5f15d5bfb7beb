"""`extract` and `survey_forms`: a job over many pages on this machine, as a stream."""

import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice

from deepwell import wrappers
from deepwell.bulk.jobs import (
    ExtractJob,
    FormsJob,
    PageJob,
    PageOutcome,
    guessed_job,
    run_each,
)
from deepwell.bulk.sources import (
    PageSource,
    PageWithWrapper,
    WarcRange,
    list_sources,
    names_data_file,
    readable_pages,
)
from deepwell.errors import DeepwellError, IncompleteError, UsageError
from deepwell.fetching.client import PageLike, Web, using
from deepwell.pages.page import Page
from deepwell.pages.saved import STANDARD_INPUT
from deepwell.pages.urls import is_url
from deepwell.records import Record, TypedRecords
from deepwell.wrappers.wrapper import Wrapper, WrapperLike, wrapper_of

logger = logging.getLogger(__name__)

Pages = PageLike | Iterable[PageLike]
Progress = Callable[[int, Sequence[str]], object]
"""Called with the number of pages done, and the problems of the last one."""

MAX_PROBLEMS = 100
_MAX_PAGES_TO_GUESS_FROM = 20
_PAGES_COMPARED = 2
_USE_SINGLE = (
    "Each page seems to show one record, and only a list inside it was read. Use --single for the "
    "whole records, or keep that list's wrapper with `deepwell learn --guess`."
)
# Pages in a chunk. A job of up to two chunks is done sooner than a process starts.
_EXTRACT_CHUNK, _FORMS_CHUNK = 50, 5


def extract(
    pages: Pages,
    wrapper: WrapperLike | None = None,
    *,
    single: bool = False,
    jobs: int | None = 1,
    scripts: bool = False,
    typed: bool = False,
    key: Sequence[str] = (),
    progress: Progress | None = None,
    web: Web | None = None,
) -> TypedRecords:
    """Return the records of pages, folders, globs and WARC files, in order.

    `jobs` is a number of processes; None is one a core. A bad page does not stop the rest:
    `IncompleteError` names it after the last record. With `typed`, columns are given the types
    that their values show, except for those in `key`. With `single`, each page is one record,
    whose fields are guessed by comparing the pages and added to those of any `wrapper`.
    """
    given = wrapper_of(wrapper) if wrapper else None

    def records() -> Generator[Record, None, None]:
        with using(web) as client:
            read = _single_outcomes if single else _list_outcomes
            yield from _records(read(given, pages, scripts, jobs, client), progress)

    found = records()
    date_columns = given.date_fields if given else []
    if typed:
        from deepwell.inference.columns import TypeHints
        from deepwell.inference.stream import with_inferred_types

        hints = TypeHints([*key, *(given.typed_fields if given else ())])
        found = with_inferred_types(found, lambda _: hints, date_columns)
    stream = TypedRecords(found, date_columns)
    stream.may_add_columns = single
    return stream


def _list_outcomes(
    wrapper: Wrapper | None, pages: Pages, scripts: bool, jobs: int | None, web: Web
) -> Iterator[PageOutcome]:
    job, sources = prepare_extraction(wrapper, pages, scripts, web)
    problems = [_USE_SINGLE] if job.wrapper and _are_record_pages(job.compared) else []
    for outcome in _outcomes(job, sources, jobs, _EXTRACT_CHUNK, web):
        outcome.problems[:0] = problems
        yield outcome
        problems = []


def _are_record_pages(sources: Sequence[PageSource]) -> bool:
    if len(pages := readable_pages(sources)) < 2:
        return False
    from deepwell.wrappers.record_pages.marked_values import are_record_pages

    return are_record_pages(pages)


def _single_outcomes(
    wrapper: Wrapper | None, pages: Pages, scripts: bool, jobs: int | None, web: Web
) -> Iterator[PageOutcome]:
    from deepwell.bulk.record_pages import RecordPages

    sources = expand_archives(list_sources(pages))
    first = [
        _loaded(source, scripts, web) for source in islice(sources, wrappers.RecordGuess.SAMPLES)
    ]
    run = RecordPages(first, wrapper, scripts)
    return run.completed(_outcomes(run.job, chain(first, sources), jobs, _EXTRACT_CHUNK, web))


def survey_forms(
    pages: Pages,
    *,
    like: Sequence[PageLike] = (),
    explain: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
    web: Web | None = None,
) -> Iterator[Record]:
    """Yield each page's `source` and its list of `forms`. Pages are named as for `extract`."""
    from deepwell.forms import like_forms

    with using(web) as web:
        job = FormsJob(tuple(like_forms(like, web)), explain)
        sources = expand_archives(list_sources(pages))
        yield from _records(_outcomes(job, sources, jobs, _FORMS_CHUNK, web), progress)


def prepare_extraction(
    wrapper: WrapperLike | None, pages: Pages, scripts: bool, web: Web
) -> tuple[ExtractJob, Iterator[PageSource]]:
    """Return the job and its sources. With no wrapper, guess one from the first list found."""
    sources = expand_archives(list_sources(pages))
    if wrapper:
        return ExtractJob(wrapper_of(wrapper), scripts), sources
    loaded: list[PageSource] = []
    upcoming = (one if _is_data_file(one) else _loaded(one, scripts, web) for one in sources)
    for at in range(_MAX_PAGES_TO_GUESS_FROM):
        # The page to guess from, and the next ones to compare it with.
        needed = at + 1 + _PAGES_COMPARED
        loaded += islice(upcoming, needed - len(loaded))
        page = loaded[at] if at < len(loaded) else None
        if not isinstance(page, Page) or isinstance(page, PageWithWrapper):
            continue
        others = [other for other in loaded if isinstance(other, Page) and other is not page]
        with suppress(DeepwellError, RecursionError):  # The job reports it later.
            if job := guessed_job(page, others[-_PAGES_COMPARED:], scripts):
                logger.info("Guessed the wrapper from %s, the first page with a list", page.source)
                return job, chain(loaded, sources)
    pages_read = tuple(page for page in loaded if isinstance(page, Page))
    return ExtractJob(None, scripts, compared=pages_read[:_PAGES_COMPARED]), chain(loaded, sources)


def _is_data_file(source: PageSource) -> bool:
    return isinstance(source, str) and names_data_file(source)


def _loaded(source: PageSource, scripts: bool, web: Web) -> PageSource:
    """Return the page that a name stands for, or the error of loading it."""
    try:
        return web.load(source, scripts=scripts) if isinstance(source, str) else source
    except DeepwellError as error:
        return error


def expand_archives(items: Iterable[PageSource | WarcRange]) -> Iterator[PageSource]:
    """Yield the sources, with each WARC range replaced by its pages."""
    for item in items:
        if isinstance(item, WarcRange):
            from deepwell.bulk.warc import read_range

            yield from read_range(item)
        else:
            yield item


def _outcomes(
    job: PageJob, sources: Iterator[PageSource], jobs: int | None, chunk: int, web: Web
) -> Iterator[PageOutcome]:
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs is a number of processes, 1 or more; not {jobs}.")
    workers = jobs or _core_count()
    first = list(islice(sources, 2 * chunk + 1)) if workers > 1 else []
    for is_local, group in groupby(chain(first, sources), _needs_this_process):
        if is_local or len(first) <= 2 * chunk:
            yield from run_each(job, group, web)
        else:
            from deepwell.bulk.processes import run_in_processes

            yield from run_in_processes(job, group, workers, chunk)


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _needs_this_process(source: PageSource) -> bool:
    """Return whether the source is stdin, or a URL, which needs this rate limit and login."""
    return isinstance(source, str) and (is_url(source) or source == STANDARD_INPUT)


def _records(outcomes: Iterable[PageOutcome], progress: Progress | None) -> Iterator[Record]:
    problems: list[str] = []
    failure, read, unlisted = None, 0, 0
    for done, outcome in enumerate(outcomes, 1):
        failure, read = failure or outcome.failure, read + (not outcome.failure)
        if len(problems) < MAX_PROBLEMS:
            problems += outcome.problems
        else:
            unlisted += len(outcome.problems)
        yield from outcome.records
        if progress:
            progress(done, outcome.problems)
    if failure and not read:
        failure.__notes__ = problems[1:]
        raise failure
    if problems:
        raise IncompleteError(problems + [f"And {unlisted:,} more."] * bool(unlisted))
