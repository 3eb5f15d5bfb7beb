"""The records of a job of one or many queries, and whether they are all there."""

import logging
import shlex
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from deepwell.digests import digest
from deepwell.errors import DeepwellError, IncompleteError, QueryRejectedError, UsageError
from deepwell.fetching.client import Web, using
from deepwell.inference.columns import TypeHints
from deepwell.inference.stream import with_inferred_types
from deepwell.records import FILES_KEY, AskedQuery, Record
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.downloads.folder import KeptFile
from deepwell.sites.engine.asked_query import asked_query
from deepwell.sites.engine.batch import each_option
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.journal import Checkpoint, Journal, QueryName, QueryProgress
from deepwell.sites.engine.split import SplitRun
from deepwell.sites.engine.type_hints import type_hints
from deepwell.sites.evidence.facts import Judged, Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding, Verdict, problems
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import Row
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.binding import UnknownKeyError
from deepwell.sites.terms.syntax import Term

if TYPE_CHECKING:
    from deepwell.sites.engine.splitting.progress import SplitProgress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QueryJob:
    """One or many queries on a site."""

    site: Site
    terms: tuple[Term, ...]
    """What every query asks."""
    rows: Sequence[Sequence[Term]] | None = None
    each: str | None = None
    options: RunOptions = field(default_factory=RunOptions)

    @property
    def is_many(self) -> bool:
        return self.rows is not None or self.each is not None

    def queries(self, site: Site, web: Web) -> list[list[Term]]:
        """Return the terms of each query."""
        queries = [[*self.terms, *row] for row in ([()] if self.rows is None else self.rows)]
        if not self.each:
            return queries
        options = each_option(site, self.each, self.terms, web)
        return [[*terms, option] for terms in queries for option in options]


class Results(Iterator[Record]):
    """Records, fetched as they are asked for. They can be gone through once.

    If they turn out short or suspect, `IncompleteError` follows the last of them.
    """

    def __init__(
        self, job: QueryJob, web: Web | None = None, journal: Journal | None = None
    ) -> None:
        self.site = ((journal and journal.site) or job.site).but(address=job.site.address)
        """What has been learned of the site so far, ready to save."""
        self.conditions: list[ActiveCondition] = []
        self.total: int | None = None
        """As the site states it, for a single query."""
        self.count = 0
        self.files = 0
        """How many documents the records so far list."""
        self.queries = 1
        self.queries_done = 0
        self.complete = False
        self.limited = False
        """Whether the caller's limit ended the run."""
        self.on_progress: Callable[[Results], None] = lambda _: None
        self.job = job
        self.web = web
        self._journal = journal
        self._begun: list[tuple[Sequence[Term], str | None]] = []
        self._evidence = Evidence()
        """The findings on the queries that have ended, and any failure of the job."""
        self._running: SplitRun | None = None
        self._has_ended = False
        """Whether every query has run to its end."""
        self._is_used_up = False
        self._inferred_dates: list[str] = []
        self._records = self._guarded(web)

    @property
    def columns(self) -> list[str]:
        """Return the keys of every record, or none until the site's fields are known."""
        if not self.site.field_names or self.job.options.raw:
            return []
        details = detail_fields(self.site)
        own = ["_query"] if self.job.is_many else []
        return [
            *self.site.field_names,
            *details,
            *self._files_column,
            "_source",
            "_fetched_at",
            "_page",
            *own,
        ]

    @property
    def _files_column(self) -> list[str]:
        return [FILES_KEY] if self.job.options.downloads else []

    @property
    def pages(self) -> int:
        """Return how many pages of lists and of records have been read."""
        return self.job.options.page_count.pages

    @property
    def may_add_columns(self) -> bool:
        """Return whether a record may have keys that `columns` did not list at the first."""
        return self.job.options.typed or self.site.detail_plan.is_guessed

    @property
    def date_columns(self) -> list[str]:
        """Return the keys whose values are dates, by their fields' types or by `typed`."""
        return [*self._date_fields(), *self._inferred_dates]

    def _date_fields(self) -> list[str]:
        wrapper = self.site.wrapper
        if not wrapper or self.job.options.raw:
            return []
        details = detail_fields(self.site).items()
        return [*wrapper.date_fields, *(name for name, field in details if field.type == "date")]

    @property
    def asked(self) -> list[AskedQuery]:
        """Return the queries begun so far. A keyed table keeps which of them found each row."""
        return [asked_query(self.site, terms, label, self.job.each) for terms, label in self._begun]

    @property
    def evidence(self) -> Verdict:
        """Return whether the query was asked, the list is whole and its rows were read, so far."""
        return Verdict.of(self.findings())

    @property
    def problems(self) -> list[str]:
        """Return what speaks against the records so far, and what is unproven."""
        return problems(self.findings(), accept_unproven=self.site.accept_unproven)

    def findings(self) -> list[Finding]:
        """Return the judge's findings so far."""
        return [*judge(self._evidence), *(self._running.findings() if self._running else ())]

    @property
    def split(self) -> "SplitProgress | None":
        """Return how far the present query has come, if it is being read in parts."""
        return self._running.progress if self._running else None

    def settle_conditions(self) -> None:
        """Send any control query that the records so far call for, without reading on."""
        if self._running:
            self._running.settle_conditions(may_go_on=not self.limited)

    @property
    def holds_tab(self) -> bool:
        """Return whether a browser tab stays open between two records."""
        return bool(self._running and self._running.holds_tab)

    @property
    def can_resume(self) -> bool:
        """Return whether the resume file would spare requests: to go on, or to mend a batch."""
        has_more = not self._has_ended or (self.job.is_many and not self.complete)
        return bool(self._journal and self._journal.has_work and has_more)

    def forget_progress(self) -> None:
        """Remove the resume file, once the records are safely stored."""
        if self._journal:
            self._journal.discard()

    def __iter__(self) -> Iterator[Record]:
        if self._is_used_up and self.count:
            raise UsageError(
                "These results have been read, and are not fetched twice. Keep them in a list "
                "with `records = results.all()`, or call `query` again."
            )
        return self._records

    def __next__(self) -> Record:
        return next(self._records)

    def all(self) -> list[Record]:
        """Return every record. If they are short or suspect, the error's `records` has them."""
        return list(self)

    def close(self) -> None:
        self._records.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _guarded(self, web: Web | None) -> Generator[Record, None, None]:
        """Yield the records, and raise after the last if they are not shown to be complete."""
        given = RecordBuffer()
        try:
            with closing(self._with_types(self._up_to_limit(web))) as records:
                for record in records:
                    given.append(record)
                    yield record
        except DeepwellError as error:
            self._evidence.add(Observation(Sign.FAILED, str(error)))
            if not self.count:
                raise
            raise IncompleteError(self.problems, given.stored()) from error
        finally:
            self._is_used_up = True
        self._has_ended = True
        if self.problems:
            raise IncompleteError(self.problems, given.stored())
        self.complete = True

    def _with_types(self, records: Generator[Record, None, None]) -> Generator[Record, None, None]:
        if not self.job.options.typed:
            return records
        return with_inferred_types(records, self._type_hints, self._inferred_dates)

    def _type_hints(self, name: str | None) -> TypeHints:
        """Return the hints for the records whose `_site` is `name`."""
        return type_hints(self.site)

    def _up_to_limit(self, given: Web | None) -> Generator[Record, None, None]:
        with using(given) as web, closing(self._run(web)) as records:
            for record in records:
                self.count += 1
                if self.job.options.downloads:
                    self.files += len(record[FILES_KEY])
                if self.job.options.downloads or self.site.has_details:
                    self.on_progress(self)
                yield record
                if self.count == self.job.options.limit:
                    self.limited = True
                    self.settle_conditions()
                    return

    def _run(self, web: Web) -> Generator[Record, None, None]:
        job = self.job
        queries = job.queries(self.site, web)
        self.queries = len(queries)
        for number, terms in enumerate(queries):
            label = shlex.join(map(str, terms)) if job.is_many else None
            self._begun.append((terms, label))
            with closing(self._query(number, terms, label, web)) as records:
                for record in records:
                    yield record if label is None else record | {"_query": label}
            self.queries_done += 1
            self.on_progress(self)

    def _query(
        self, number: int, terms: Sequence[Term], label: str | None, web: Web
    ) -> Generator[Record, None, None]:
        journal, name = self._journal, digest(label)
        key = journal.name_of(number, name) if journal else name
        earlier = journal.progress(key) if journal else None
        if earlier and self._lacks_documents(earlier):
            earlier = None
        if earlier and earlier.findings is not None:
            if not problems(earlier.findings, accept_unproven=self.site.accept_unproven):
                yield from self._stored(earlier)
                self._evidence.add(*map(Judged, earlier.findings))
                return
            earlier = None  # A query that failed is asked anew.
        run = self._running = self._new_run(
            terms, web, is_first=not number, is_resumed=bool(earlier)
        )
        try:
            yield from self._resumed(run, key, earlier)
            yield from self._follow(run, key)
        except (UsageError, QueryRejectedError) as error:
            # One query's own fault does not stop the others.
            if label is None or isinstance(error, UnknownKeyError):
                raise
            run.evidence.add(Observation(Sign.REFUSED, str(error)))
        finally:
            self._adopt(run)
            run.close()
        findings = [_labelled(finding, label) for finding in run.findings()]
        self._running = None
        self._evidence.add(*map(Judged, findings))
        if journal:
            journal.done(key, findings)

    def _new_run(
        self, terms: Sequence[Term], web: Web, *, is_first: bool, is_resumed: bool
    ) -> SplitRun:
        # A profile is held against later runs, not against this run's other queries.
        site = self.site if is_resumed else self.site.but(profile=self.job.site.profile)
        options = replace(self.job.options, learns=self.job.options.learns and is_first)
        return SplitRun(site, terms, web, options)

    def _stored_pages(self, progress: QueryProgress) -> Iterator[list[Row]]:
        assert self._journal
        wrapper = None if self.job.options.raw else self.site.wrapper
        return self._journal.pages(progress, wrapper.field_names if wrapper else ())

    def _stored(self, progress: QueryProgress) -> Iterator[Record]:
        return (row.record for rows in self._stored_pages(progress) for row in rows)

    def _lacks_documents(self, progress: QueryProgress) -> bool:
        """Return whether a document of the stored records was missed, or has left the folder."""
        downloads, checkpoint = self.job.options.downloads, progress.checkpoint
        if not downloads:
            return False
        if checkpoint and checkpoint.evidence.has(Sign.DOCUMENT_MISSING):
            return True
        listed = (file for record in self._stored(progress) for file in record[FILES_KEY])
        return not all(downloads.folder.holds(KeptFile(f["path"], f["sha256"])) for f in listed)

    def _resumed(
        self, run: SplitRun, key: QueryName, earlier: QueryProgress | None
    ) -> Iterator[Record]:
        """Yield the records that an earlier run gave, if this one can go on after them."""
        if not self._journal:
            return
        if (
            earlier
            and earlier.checkpoint
            and run.resume(earlier.checkpoint, self._stored_pages(earlier))
        ):
            self._journal.begin(key, is_resumed=True)
            yield from self._stored(earlier)
            return
        if earlier:
            log.info("Starting the query again, since its pages cannot be shown to be unchanged.")
        self._journal.begin(key, is_resumed=False)

    def _adopt(self, run: SplitRun) -> None:
        self.conditions = run.conditions or self.conditions
        self.site = run.site.but(profile=run.site.profile or self.site.profile)

    def _follow(self, run: SplitRun, key: QueryName) -> Iterator[Record]:
        """Yield a run's records, and store each page in the journal."""
        rows: list[Row] = []
        with closing(run.events()) as events:
            for event in events:
                if not rows or isinstance(event, Checkpoint):
                    self._adopt(run)
                    self.total = None if self.job.is_many else run.total
                    self.on_progress(self)
                if isinstance(event, Row):
                    rows.append(event)
                    yield event.record
                    continue
                if self._journal:
                    self._journal.add_page(key, self.site, rows, event)
                rows = []


def _labelled(finding: Finding, label: str | None) -> Finding:
    """Return a finding against one query of a batch with that query's terms before it."""
    if label is None or finding.status == "shown":
        return finding
    return replace(finding, message=f"{label}: {finding.message}")
