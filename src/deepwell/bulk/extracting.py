"""`extract` and `survey_forms`: one job over many pages, as a stream."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice

from deepwell.bulk.jobs import Extract, Job, Outcome, ReadForms, place_of_list, run_each
from deepwell.bulk.processes import cores, run_in_processes
from deepwell.bulk.sources import Source, listed, opened
from deepwell.errors import DeepwellError, IncompleteError, UsageError
from deepwell.fetching.client import PageLike, Web, using
from deepwell.pages.saved import STANDARD_INPUT
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.query import WrapperLike, wrapper_of
from deepwell.wrappers import guess

Pages = PageLike | Iterable[PageLike]
Progress = Callable[[int, Sequence[str]], object]
"""Gets the number of pages done, and the problems of the last one."""

MOST_PROBLEMS_KEPT = 100
_PAGES_TRIED_FOR_A_GUESS = 20
# Pages in a chunk. A job of up to two chunks is done sooner than a process starts.
_EXTRACT_CHUNK, _FORMS_CHUNK = 50, 5


def extract(
    pages: Pages,
    wrapper: WrapperLike | None = None,
    *,
    jobs: int | None = 1,
    scripts: bool = False,
    progress: Progress | None = None,
    web: Web | None = None,
) -> Iterator[Record]:
    """The records of pages, folders, globs and WARC files, in order.

    `jobs` is a number of processes; None is one a core. A bad page does not stop the rest:
    `IncompleteError` names it after the last record.
    """
    with using(web) as web:
        job, sources = extraction(wrapper, opened(listed(pages)), scripts, web)
        yield from _records(_outcomes(job, sources, jobs, _EXTRACT_CHUNK, web), progress)


def survey_forms(
    pages: Pages,
    *,
    like: Sequence[PageLike] = (),
    explain: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
    web: Web | None = None,
) -> Iterator[Record]:
    """For each page, as `extract` finds them, its `source` and its list of `forms`."""
    from deepwell.forms.reader import like_forms

    with using(web) as web:
        job = ReadForms(tuple(like_forms(like, web)), explain)
        yield from _records(
            _outcomes(job, opened(listed(pages)), jobs, _FORMS_CHUNK, web), progress
        )


def extraction(
    wrapper: WrapperLike | None, sources: Iterator[Source], scripts: bool, web: Web
) -> tuple[Extract, Iterator[Source]]:
    """The job, with a wrapper guessed from the first page that has a list if none is given."""
    if wrapper:
        return Extract(wrapper_of(wrapper), scripts), sources
    loaded: list[Source] = []
    for source in islice(sources, _PAGES_TRIED_FOR_A_GUESS):
        try:
            page = (
                source if isinstance(source, DeepwellError) else web.load(source, scripts=scripts)
            )
        except DeepwellError as error:
            page = error
        loaded.append(page)
        with suppress(DeepwellError, RecursionError):  # The job meets it again, and reports it.
            if not isinstance(page, DeepwellError) and (guessed := guess(page)):
                job = Extract(guessed, scripts, place_of_list(guessed.read(page)))
                return job, chain(loaded, sources)
    return Extract(None, scripts), chain(loaded, sources)


def _outcomes(
    job: Job, sources: Iterator[Source], jobs: int | None, chunk: int, web: Web
) -> Iterator[Outcome]:
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs is a number of processes, 1 or more; not {jobs}.")
    workers = jobs or cores()
    first = list(islice(sources, 2 * chunk + 1)) if workers > 1 else []
    everything = chain(first, sources)
    if len(first) <= 2 * chunk:
        yield from run_each(job, everything, web)
        return
    for ours, group in groupby(everything, _stays_here):
        run = iter(group)
        yield from run_each(job, run, web) if ours else run_in_processes(job, run, workers, chunk)


def _stays_here(source: Source) -> bool:
    """A URL needs this process's rate limit and login, and standard input is ours alone."""
    return isinstance(source, str) and (is_url(source) or source == STANDARD_INPUT)


def _records(outcomes: Iterable[Outcome], progress: Progress | None) -> Iterator[Record]:
    problems: list[str] = []
    failure, read, unlisted = None, 0, 0
    for done, outcome in enumerate(outcomes, 1):
        failure, read = failure or outcome.failure, read + (not outcome.failure)
        if len(problems) < MOST_PROBLEMS_KEPT:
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
