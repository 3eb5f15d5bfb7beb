"""`watch`, the entry point."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count
from pathlib import Path

from deepwell.errors import DeepwellError, FileError, IncompleteError, SiteError, UsageError
from deepwell.fetching.client import Web, using
from deepwell.files import check_no_overwrite
from deepwell.output.locking import locked
from deepwell.pages.page import now
from deepwell.records import Record
from deepwell.sites.options import check_limit
from deepwell.sites.query import as_names
from deepwell.sites.terms.rows import parse_rows
from deepwell.sites.terms.syntax import Query, parse_query
from deepwell.threads import started
from deepwell.watching.database import StateDatabase
from deepwell.watching.options import WatchOptions, parse_age
from deepwell.watching.outcome import SiteOutcome
from deepwell.watching.reading import SiteReader
from deepwell.watching.report import write_report
from deepwell.watching.site_watch import SiteWatch
from deepwell.watching.state import WatchState
from deepwell.watching.targets import WatchedSite, sites_in, unique_files


class ChangeList(list[Record]):
    """Changes, which tell a writer which of their texts are dates."""

    date_columns: Sequence[str] = ()


@dataclass
class WatchRun:
    """What one run of a watch has found."""

    started_at: str
    sites: list[SiteOutcome]
    changes: ChangeList
    """Site by site, each with `_change`, and with `_before` if it was changed."""

    @property
    def has_failed(self) -> bool:
        """Return whether no site could be read, and there are no changes to give."""
        return all(site.has_nothing for site in self.sites)

    def write_report(self, path: str | Path) -> None:
        """Write the changes, and how each site fared, as one HTML page."""
        write_report(self.sites, self.started_at, Path(path))


@contextmanager
def watch(
    sites: str | Path | Sequence[str | Path],
    conditions: Query | None = None,
    *,
    state: str | Path,
    recheck: str | timedelta | None = None,
    key: Sequence[str] = (),
    ignore: Sequence[str] = (),
    download: str | Path | None = None,
    queries: str | Path | Iterable[Query] | None = None,
    each: str | None = None,
    limit: int | None = None,
    typed: bool = False,
    accept_unproven: bool = False,
    progress: Callable[[int], None] = lambda _: None,
    web: Web | None = None,
) -> Iterator[WatchRun]:
    """Run the queries of site files or combined files, and yield what changed since the last run.

    The changes count as reported when the `with` block ends without an exception. Else the next
    run gives them again. After the block, `IncompleteError` says that a site failed or was not
    read whole, and `SiteError` that none was read. docs/commands/watch.md describes the options.
    """
    check_limit(limit)
    files = unique_files([sites] if isinstance(sites, str | Path) else sites)
    if not isinstance(queries, str | Path | None):
        queries = parse_rows(queries)  # They are read once, for all the sites.
    options = WatchOptions(
        terms=parse_query(conditions),
        queries=queries,
        each=each,
        key=as_names(key),
        ignore=as_names(ignore),
        recheck=parse_age(recheck),
        download=Path(download) if download else None,
        limit=limit,
        typed=typed,
        accept_unproven=accept_unproven,
    )
    check_no_overwrite(Path(state), *files)
    with using(web) as web, locked(Path(state)):
        watched, unloaded = _load(files, options, web)
        with closing(StateDatabase(Path(state))) as database:
            database.prepare()
            stored, counter = WatchState(database, now()), count(1)
            reader = SiteReader(web, lambda: progress(next(counter)))
            watches = _run_sites(watched, stored, reader, options)
            outcomes = [*(site.outcome for site in watches), *unloaded]
            run = WatchRun(stored.now, outcomes, _unreported_changes(watches, stored))
            yield run
            stored.mark_reported([site.id for site in watches if site.outcome.was_read])
    _raise_problems(run)


def _load(
    files: dict[Path, str], options: WatchOptions, web: Web
) -> tuple[list[WatchedSite], list[SiteOutcome]]:
    """Return the files' sites, and an outcome for each file that fails. Raise if none is valid."""
    if not files:
        raise UsageError("A watch needs a site file. Make one with: deepwell query URL --save")
    sites, failures = [], {}
    for file, name in files.items():
        try:
            sites += sites_in(file, name, options, web)
        except DeepwellError as error:
            failures[name] = error
    is_input_bad = all(isinstance(error, UsageError | FileError) for error in failures.values())
    if not sites and is_input_bad:
        raise next(iter(failures.values()))
    outcomes = [SiteOutcome(name, problems=[str(error)]) for name, error in failures.items()]
    return _with_unique_names(sites, files), outcomes


def _with_unique_names(sites: Sequence[WatchedSite], files: dict[Path, str]) -> list[WatchedSite]:
    """Return the sites, with its combined file's name before that of a member that shares one."""
    counts, named = Counter(site.plan.name for site in sites), list(sites)
    for at, site in enumerate(sites):
        if site.member and counts[site.member] > 1:
            name = f"{files[site.file]}/{site.member}"
            named[at] = replace(site, plan=replace(site.plan, name=name))
    return named


def _run_sites(
    sites: Sequence[WatchedSite], state: WatchState, reader: SiteReader, options: WatchOptions
) -> list[SiteWatch]:
    """Run all the sites at the same time, and return them when the last has ended."""
    watches = [
        SiteWatch(site, site_id, state, reader, options)
        for site, site_id in zip(sites, state.site_ids(sites), strict=True)
    ]
    try:
        for future in [started(site.run) for site in watches]:
            future.result()
    finally:
        reader.stop.set()
    return watches


def _unreported_changes(watches: Sequence[SiteWatch], state: WatchState) -> ChangeList:
    by_site = state.unreported_changes([site.id for site in watches])
    changes = ChangeList()
    for site in watches:
        own, dates = site.take_changes(by_site[site.id])
        changes += own
        changes.date_columns = [*changes.date_columns, *dates]
    return changes


def _raise_problems(run: WatchRun) -> None:
    problems = [f"{site.name}: {problem}" for site in run.sites for problem in site.problems]
    if run.has_failed:
        raise SiteError("No site could be read.\n" + "\n".join(problems))
    if problems:
        raise IncompleteError(problems)
