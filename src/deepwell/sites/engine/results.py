"""The records of a job of one or many queries, and whether they are all there."""

import logging
import shlex
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Self

from deepwell.errors import DeepwellError, IncompleteError, QueryRejectedError, UsageError
from deepwell.fetching.client import Web, using
from deepwell.records import AskedQuery, Record
from deepwell.sites.completeness.findings import END, Finding, contradicted
from deepwell.sites.engine.asked_query import asked_query
from deepwell.sites.engine.batch import each_option
from deepwell.sites.engine.journal import CheckpointLog, QueryProgress
from deepwell.sites.engine.run import QueryRun
from deepwell.sites.engine.split import SplitRun
from deepwell.sites.evidence.verdict import Verdict, problems
from deepwell.sites.result_page import Checkpoint, Row
from deepwell.sites.routes.details import merged_names
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.binding import UnknownKeyError
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QueryJob:
    """One or many queries on a site."""

    site: Site
    terms: tuple[Term, ...]
    """What every query asks."""
    rows: Sequence[Sequence[Term]] | None = None
    each: str | None = None
    limit: int | None = None
    learns: bool = True
    """Whether to find out if the site can do without the browser next time."""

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
        self, job: QueryJob, web: Web | None = None, journal: CheckpointLog | None = None
    ) -> None:
        self.site = ((journal and journal.site) or job.site).but(
            address=job.site.address, raw=job.site.raw
        )
        """What has been learned of the site so far, ready to save."""
        self.conditions: list[ActiveCondition] = []
        self.total: int | None = None
        """As the site states it, for a single query."""
        self.count = 0
        self.queries = 1
        self.queries_done = 0
        self._begun: list[tuple[Sequence[Term], str | None]] = []
        self.complete = False
        self.limited = False
        """Whether the caller's limit ended the run."""
        self.on_progress: Callable[[Results], None] = lambda _: None
        self._ended = False
        self._findings: list[Finding] = []
        self._running: QueryRun | SplitRun | None = None
        self.job = job
        self.web = web
        self._log = journal
        self._records = self._guarded(web)

    @property
    def columns(self) -> list[str]:
        """Return the keys of every record, or none until a wrapper is known."""
        wrapper, detail = self.site.wrapper, self.site.detail
        if not wrapper or self.site.raw:
            return []
        merged = merged_names(wrapper, detail).values() if detail else ()
        own = ["_query"] if self.job.is_many else []
        return [*wrapper.field_names, *merged, "_source", "_fetched_at", "_page", *own]

    @property
    def date_columns(self) -> list[str]:
        """Return the keys whose fields are typed as dates."""
        wrapper, detail = self.site.wrapper, self.site.detail
        if not wrapper or self.site.raw:
            return []
        merged = [merged_names(wrapper, detail)[n] for n in detail.date_fields] if detail else []
        return [*wrapper.date_fields, *merged]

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
        """Return the evidence so far, a finding at a time."""
        return [*self._findings, *(self._running.findings(ended=False) if self._running else ())]

    def settle_conditions(self) -> None:
        """Send any control query that the records so far call for, without reading on."""
        if self._running:
            self._running.settle_conditions(may_go_on=not self.limited)

    @property
    def holds_tab(self) -> bool:
        """Return whether a browser tab stays open between two records."""
        return bool(
            self._running
            and (isinstance(self._running, SplitRun) or self._running.driver.holds_tab)
        )

    @property
    def can_resume(self) -> bool:
        return bool(self._log and self._log.has_work and not self._ended)

    def forget_progress(self) -> None:
        """Remove the resume file, once the records are safely stored."""
        if self._log:
            self._log.discard()

    def __next__(self) -> Record:
        return next(self._records)

    def all(self) -> list[Record]:
        """Return every record. If they are short or suspect, the error's `records` has them."""
        records: list[Record] = []
        try:
            records.extend(self)
        except IncompleteError as error:
            error.records = records
            raise
        return records

    def close(self) -> None:
        self._records.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _guarded(self, given: Web | None) -> Generator[Record, None, None]:
        try:
            with using(given) as web, closing(self._run(web)) as records:
                for record in records:
                    self.count += 1
                    yield record
                    if self.count == self.job.limit:
                        self.limited = True
                        self.settle_conditions()
                        break
        except DeepwellError as error:
            self._findings.append(contradicted("whole", END, str(error)))
            if not self.count:
                raise
            raise IncompleteError(self.problems) from error
        self._ended = True
        if self.problems:
            raise IncompleteError(self.problems)
        self.complete = True

    def _run(self, web: Web) -> Generator[Record, None, None]:
        job = self.job
        queries = job.queries(self.site, web)
        self.queries = len(queries)
        for number, terms in enumerate(queries):
            name = shlex.join(map(str, terms))
            self._begun.append((terms, name if job.is_many else None))
            for record in self._query(number, terms, web, f"{name}: " * job.is_many):
                yield record | {"_query": name} if job.is_many else record
            self.queries_done += 1
            self.on_progress(self)

    def _query(self, number: int, terms: Sequence[Term], web: Web, prefix: str) -> Iterator[Record]:
        journal, job = self._log, self.job
        earlier = journal.queries.get(number) if journal else None
        if journal and earlier and earlier.findings is not None:
            yield from _stored(journal, earlier)
            self._keep(earlier.findings)
            return
        # A profile is held against later runs, not against this run's other queries.
        site = self.site if earlier else self.site.but(profile=job.site.profile)
        run = self._running = (
            SplitRun(site, terms, web)
            if site.split
            else QueryRun(site, terms, web, check_replay=job.learns and not number, limit=job.limit)
        )
        try:
            if journal and earlier:
                yield from _resumed(run, journal, earlier, number)
            yield from self._follow(run, number)
            findings = run.findings()
        except (UsageError, QueryRejectedError) as error:
            # One query's own fault does not stop the others.
            if not job.is_many or isinstance(error, UnknownKeyError):
                raise
            findings = [contradicted("asked", END, str(error))]
        finally:
            self._adopt(run)
            run.close()
        self._running = None
        findings = [
            each.model_copy(update={"message": prefix * (each.status != "shown") + each.message})
            for each in findings
        ]
        self._keep(findings)
        if journal:
            journal.done(number, findings)

    def _keep(self, findings: list[Finding]) -> None:
        """Add a query's findings. Of those in its favour, a batch keeps one for each claim."""
        known = {each.claim for each in self._findings if each.status == "shown"}
        self._findings += [f for f in findings if f.status != "shown" or f.claim not in known]

    def _adopt(self, run: QueryRun | SplitRun) -> None:
        self.conditions = run.conditions
        learned = run.site
        self.site = learned.but(profile=learned.profile or self.site.profile)

    def _follow(self, run: QueryRun | SplitRun, number: int) -> Iterator[Record]:
        page: list[Row] = []
        with closing(run.events()) as events:
            for event in events:
                if not page or isinstance(event, Checkpoint):
                    self._adopt(run)
                if not page:
                    self.total = None if self.job.is_many else run.evidence.counts.stated.total
                    self.on_progress(self)
                if isinstance(event, Row):
                    page.append(event)
                    yield event.record
                    continue
                if self._log:
                    self._log.page(number, self.site, page, event)
                page = []
                self.on_progress(self)


def _resumed(
    run: QueryRun | SplitRun, journal: CheckpointLog, earlier: QueryProgress, number: int
) -> Iterator[Record]:
    assert earlier.checkpoint
    if isinstance(run, SplitRun):
        run.resume(earlier.checkpoint, journal.replay(earlier))
    elif not run.resume(earlier.checkpoint, journal.replay(earlier)):
        log.info("Starting the query again, since its pages cannot be shown to be unchanged.")
        journal.restart(number)
        return
    yield from _stored(journal, earlier)


def _stored(journal: CheckpointLog, progress: QueryProgress) -> Iterator[Record]:
    # Version 0.1.0 did not keep a record's page.
    return (row.record | {"_page": row.record.get("_page")} for row in journal.replay(progress))
