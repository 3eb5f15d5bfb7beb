"""Asks the sites of a combination at the same time, and gives their records site by site."""

import threading
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from deepwell import clock
from deepwell.digests import digest
from deepwell.errors import SiteError, UsageError
from deepwell.fetching.client import Web
from deepwell.forms.model import Form
from deepwell.inference.columns import TypeHints
from deepwell.records import SITE_KEY, AskedQuery, Record
from deepwell.sites.combined.conditions import combined_conditions
from deepwell.sites.combined.gates import Gates
from deepwell.sites.combined.model import Combination
from deepwell.sites.combined.plan import plans, under_shared_keys
from deepwell.sites.combined.site_run import SiteRun
from deepwell.sites.engine.asked_query import asked_query
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.job_findings import Doubt, doubts, findings_of
from deepwell.sites.engine.results import QueryJob, Results
from deepwell.sites.engine.site_queries import JobQuery
from deepwell.sites.engine.type_hints import type_hints
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.verdict import Finding, problems
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.binding import UnknownKeyError
from deepwell.sites.terms.syntax import Term

_SECONDS_TO_STOP = 2


class CombinedResults(Results):
    """The records of many sites. `sites` says how each one's run went.

    In a batch, all sites are asked one query before any is asked the next.
    """

    def __init__(
        self,
        combination: Combination,
        job: QueryJob,
        web: Web | None = None,
        journal: Path | None = None,
        *,
        resume: bool = False,
    ) -> None:
        super().__init__(job, web)
        self.combination = combination
        self.sites = [
            SiteRun(
                plan,
                job.options,
                journal and Path(f"{journal}.{number}"),
                resume=resume,
                is_batch=job.is_many,
            )
            for number, plan in enumerate(plans(combination, job.terms), 1)
        ]
        self.queries = len(self.sites)
        self._table_columns = [SITE_KEY, *combination.table_columns()]
        self._terms: Sequence[Term] = job.terms
        """Those of the latest query that the sites were asked."""
        self._refusal: list[Finding] = []
        """Why no site could be asked the latest query, if so."""

    @property
    def conditions(self) -> list[ActiveCondition]:
        return combined_conditions(self.combination, self._terms, self.sites)

    def _fields(self) -> list[str]:
        return self._table_columns

    @property
    def may_add_columns(self) -> bool:
        has_guess = any(run.plan.site.detail_plan.is_guessed for run in self.sites)
        return super().may_add_columns or has_guess

    def _date_fields(self) -> list[str]:
        typed = ((run.plan, run.plan.site.wrapper) for run in self.sites)
        names = (plan.columns[name] for plan, own in typed if own for name in own.date_fields)
        return list(dict.fromkeys(names))

    def _type_hints(self, name: str | None) -> TypeHints:
        plan = next((run.plan for run in self.sites if run.name == name), None)
        own = type_hints(plan.site).renamed(plan.columns) if plan else TypeHints()
        return replace(own, kept=[*own.kept, *self.site.key])

    @property
    def asked(self) -> list[AskedQuery]:
        if not self.job.is_many:
            return [asked_query(run.plan.site, self.job.terms, run.name) for run in self.sites]
        return [self._asked_of_all(query) for query in self._begun]

    def _asked_of_all(self, query: JobQuery) -> AskedQuery:
        """Return a batch's query. With other sites in the combination, it is another query."""
        sites = self.combination.members.values()
        parts = [asked_query(site, query.terms, query.label, self.job.each) for site in sites]
        name = digest(sorted(part.digest for part in parts))
        return replace(parts[0], digest=name, is_moving=any(part.is_moving for part in parts))

    @property
    def problems(self) -> list[str]:
        of_sites = (problem for run in self._given for problem in run.problems)
        return [*problems(self._findings), *of_sites]

    def findings(self) -> list[Finding]:
        of_sites = (
            replace(finding, message=f"{run.name}: {finding.message}")
            for run in self._given
            for finding in run.findings
        )
        return [*self._findings, *of_sites]

    @property
    def _given(self) -> list[SiteRun]:
        """The sites whose records have been given, in whole or in part."""
        return self.sites if self.job.is_many else self.sites[: self.queries_done + 1]

    @property
    def can_resume(self) -> bool:
        if self.job.is_many:
            is_open = not self.complete
        else:
            is_open = any(not (run.has_ended or run.plan.refusal) for run in self.sites)
        return is_open and any(run.log and run.log.has_work for run in self.sites)

    def forget_progress(self) -> None:
        for run in self.sites:
            if run.log:
                run.log.discard()

    def _run(self, web: Web) -> Generator[Record, None, None]:
        if self.job.is_many:
            yield from super()._run(web)
            return
        yield from self._of_all_sites(web)
        self._check_answered()
        self.total = self.count if not self.problems else None

    def _ask(self, query: JobQuery, web: Web) -> Generator[Record, None, None]:
        try:
            planned = plans(self.combination, query.terms)
        except UnknownKeyError:
            raise
        except UsageError as error:
            self._refusal = findings_of(Sign.REFUSED, str(error))
            self._findings.add(self._refusal, query.label)
            return
        self._terms, self._refusal = query.terms, []
        for run, plan in zip(self.sites, planned, strict=True):
            run.prepare(plan, query.label)
        yield from self._of_all_sites(web)

    def _doubts(self) -> list[Doubt]:
        return doubts(self._refusal, self.site) or [
            doubt
            for run in self.sites
            for doubt in doubts(run.latest_findings, run.plan.site, f"{run.name}: ")
        ]

    def _has_unconfirmed_answers(self) -> bool:
        return any(run.queries.empty_answers.unconfirmed for run in self.sites)

    def _confirm_empty_answers(self, web: Web) -> list[Doubt]:
        return [
            doubt
            for run in self.sites
            for doubt in doubts(run.confirm_empty_answers(web), run.plan.site, f"{run.name}: ")
        ]

    def _check_answered(self) -> None:
        if self.problems and not any(run.has_ended or run.count for run in self.sites):
            raise SiteError("No site answered.\n" + "\n".join(self.problems))

    def _current_form(self, term: Term, web: Web) -> tuple[Form | None, Term]:
        return self.combination.form(), next(under_shared_keys(self.combination, [term]))

    def _form_for_columns(self, terms: list[Term], web: Web) -> tuple[Form | None, list[Term]]:
        return self.combination.form(), list(under_shared_keys(self.combination, terms))

    def _source_of_no_match(self, *, was_asked: bool) -> Record:
        return {"_source": None}

    def _of_all_sites(self, web: Web) -> Iterator[Record]:
        """Yield the records of every site's plan."""
        blank = dict.fromkeys(self._site_columns())
        buffers, gates = [RecordBuffer() for _ in self.sites], Gates(web)
        streams = (clock.running_on(web.clock, gates.records(run)) for run in self.sites)
        threads = [
            threading.Thread(target=buffer.fill, args=[records], daemon=True)
            for records, buffer in zip(streams, buffers, strict=True)
        ]
        try:
            for thread in threads:
                thread.start()
            yield from (blank | record for record in self._site_by_site(buffers))
        finally:
            for run in self.sites:
                run.stop.set()
            deadline = time.monotonic() + _SECONDS_TO_STOP
            for thread, buffer in zip(threads, buffers, strict=True):
                thread.join(max(deadline - time.monotonic(), 0))
                buffer.close()

    def _site_by_site(self, buffers: Sequence[RecordBuffer]) -> Iterator[Record]:
        """Yield each site's records. If interrupted, first give all that the sites have read."""
        given = [0 for _ in buffers]
        try:
            for number, buffer in enumerate(buffers):
                self.on_progress(self)
                for record in buffer:
                    given[number] += 1
                    yield record
                if not self.job.is_many:
                    self.queries_done += 1
        except KeyboardInterrupt:
            for run in self.sites:
                run.stop.set()
            # Reaching a limit would end the run as if it had not been interrupted.
            if self.job.options.limit is None:
                for buffer, count in zip(buffers, given, strict=True):
                    yield from buffer.stored(count)
            raise
