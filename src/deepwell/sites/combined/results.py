"""Asks the sites of a combination at the same time, and gives their records site by site."""

import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from deepwell.errors import DeepwellError, SiteError
from deepwell.fetching.client import Web
from deepwell.inference.columns import TypeHints
from deepwell.pages.urls import host_of, site_of_host
from deepwell.records import SITE_KEY, SOURCE_KEYS, AskedQuery, Record
from deepwell.sites.combined.conditions import combined_conditions
from deepwell.sites.combined.model import Combination
from deepwell.sites.combined.plan import plans
from deepwell.sites.combined.site_run import SiteRun
from deepwell.sites.engine.asked_query import asked_query
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.results import QueryJob, Results
from deepwell.sites.engine.type_hints import type_hints
from deepwell.sites.evidence.verdict import Finding

_MOST_SITES_AT_ONCE = 64
_MOST_BROWSER_TABS = 3
_SECONDS_TO_STOP = 2


class CombinedResults(Results):
    """The records of many sites. `sites` says how each one's run went."""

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
        terms = job.terms
        self.combination = combination
        self.sites = [
            SiteRun(plan, self.job.options, journal and Path(f"{journal}.{number}"), resume=resume)
            for number, plan in enumerate(plans(combination, terms), 1)
        ]
        self.queries = len(self.sites)
        self.conditions = combined_conditions(combination, terms, self.sites)

    @property
    def columns(self) -> list[str]:
        return [SITE_KEY, *self.combination.table_columns(), *self._files_column, *SOURCE_KEYS]

    @property
    def may_add_columns(self) -> bool:
        has_guess = any(run.plan.site.detail_plan.is_guessed for run in self.sites)
        return super().may_add_columns or has_guess

    def _date_fields(self) -> list[str]:
        typed = ((run.plan, run.plan.site.wrapper) for run in self.sites)
        names = (plan.columns[it] for plan, own in typed if own for it in own.date_fields)
        return list(dict.fromkeys(names))

    def _type_hints(self, name: str | None) -> TypeHints:
        plan = next(run.plan for run in self.sites if run.name == name)
        own = type_hints(plan.site).renamed(plan.columns)
        return replace(own, kept=[*own.kept, *self.site.key])

    @property
    def asked(self) -> list[AskedQuery]:
        return [asked_query(run.plan.site, self.job.terms, run.name) for run in self.sites]

    @property
    def problems(self) -> list[str]:
        return [problem for run in self._given for problem in run.problems]

    def findings(self) -> list[Finding]:
        return [
            replace(one, message=f"{run.name}: {one.message}")
            for run in self._given
            for one in run.findings
        ]

    @property
    def _given(self) -> list[SiteRun]:
        """The sites whose records have been given, in whole or in part."""
        return self.sites[: self.queries_done + 1]

    @property
    def can_resume(self) -> bool:
        is_open = any(not (run.has_ended or run.plan.refusal) for run in self.sites)
        return is_open and any(run.log and run.log.has_work for run in self.sites)

    def forget_progress(self) -> None:
        for run in self.sites:
            if run.log:
                run.log.discard()

    def _run(self, web: Web) -> Generator[Record, None, None]:
        blank, buffers = dict.fromkeys(self.columns), [RecordBuffer() for _ in self.sites]
        gates = _Gates(web)
        threads = [
            threading.Thread(target=buffer.fill, args=[gates.records(run)], daemon=True)
            for run, buffer in zip(self.sites, buffers, strict=True)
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
        if not any(run.has_ended or run.count for run in self.sites):
            raise SiteError("No site answered.\n" + "\n".join(self.problems))
        self.total = self.count if not self.problems else None

    def _update_conditions(self) -> None:
        self.conditions = combined_conditions(self.combination, self.job.terms, self.sites)

    def _site_by_site(self, buffers: Sequence[RecordBuffer]) -> Iterator[Record]:
        """Yield each site's records. If interrupted, first give all that the sites have read."""
        given = [0 for _ in buffers]
        try:
            for number, buffer in enumerate(buffers):
                self.on_progress(self)
                for record in buffer:
                    given[number] += 1
                    if given[number] == 1:
                        self._update_conditions()
                    yield record
                self._update_conditions()
                self.queries_done += 1
        except KeyboardInterrupt:
            for run in self.sites:
                run.stop.set()
            # Reaching a limit would end the run as if it had not been interrupted.
            if self.job.options.limit is None:
                for buffer, count in zip(buffers, given, strict=True):
                    yield from buffer.stored(count)
            raise


class _Gates:
    """Holds a site back while too many are running, or while another uses its login."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self._running = threading.Semaphore(_MOST_SITES_AT_ONCE)
        self._tabs = threading.Semaphore(web.max_browser_sessions or _MOST_BROWSER_TABS)
        self._logins: dict[str, threading.Lock] = {}

    def records(self, run: SiteRun) -> Iterator[Record]:
        site = run.plan.site
        gates: list[AbstractContextManager[object]] = [self._running]
        with suppress(DeepwellError):  # The run reports it.
            if site.open_session(self._web).has_login:
                gates.append(
                    self._logins.setdefault(site_of_host(host_of(site.url)), threading.Lock())
                )
        if "browser" in (site.submit, site.paging) and not site.usable_api():
            gates.append(self._tabs)
        with ExitStack() as held:
            for gate in gates:
                held.enter_context(gate)
            if not run.stop.is_set():
                yield from run.records(self._web)
