"""Runs one site's part of a combined query."""

import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from deepwell.digests import job_digest
from deepwell.errors import DeepwellError, IncompleteError
from deepwell.fetching.client import Web
from deepwell.records import SITE_KEY, Record
from deepwell.sites.combined.plan import SitePlan
from deepwell.sites.details.columns import free_name
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.journal import Journal
from deepwell.sites.engine.results import QueryJob, Results
from deepwell.sites.evidence.agreement import cell_of
from deepwell.sites.evidence.facts import Judged, Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding, Verdict, problems
from deepwell.sites.options import RunOptions
from deepwell.sites.terms.choices import NoSuchOptionError

_PASSED_LATE = (
    "a record's documents were skipped, since only its whole column showed that it passes the "
    "filter. Query this site by itself."
)


class SiteRun:
    """One site's records under the shared names, and how its run went."""

    def __init__(
        self,
        plan: SitePlan,
        options: RunOptions | None = None,
        journal: Path | None = None,
        *,
        resume: bool = False,
    ) -> None:
        self.plan, self.name = plan, plan.name
        self.count = 0
        self.has_ended = False
        self.stop = threading.Event()
        self.results: Results | None = None
        self._evidence = Evidence()
        shared = options or RunOptions()
        self._options = own = RunOptions(
            None if plan.filters else shared.limit,
            downloads=shared.downloads and Downloads(shared.downloads.folder.path, self._may_pass),
            page_count=shared.page_count,
        )
        essence = [plan.site.url, plan.site.rules_digest(), plan.terms, own.limit]
        if own.downloads:  # The filters decide which stored records have their documents.
            essence += map(str, plan.filters)
        name = job_digest([*essence, *own.names_of_extras])
        self.log = Journal(journal, name, resume=resume) if journal else None

    @property
    def findings(self) -> list[Finding]:
        return judge(self._evidence)

    @property
    def problems(self) -> list[str]:
        own = problems(self.findings, accept_unproven=self.plan.site.accept_unproven)
        return [f"{self.name}: {one}" for one in own]

    def summary(self) -> str:
        """Return one line: the count, any filter, and why the list is whole or is not."""
        if self.plan.refusal:
            return f"{self.name}: not asked: {self.plan.refusal}"
        notes = [f"filtered on its column '{it.column}' for {it}" for it in self.plan.filters]
        defaults = [it.text for it in self.results.conditions if it.default] if self.results else []
        notes += [f"with its defaults {' '.join(defaults)}"] * bool(defaults)
        head = ", ".join([f"{self.name}: {self.count:,} record{'s' * (self.count != 1)}", *notes])
        if faults := problems(self.findings):
            return f"{head}: {faults[0]}"
        reasons = Verdict.of(self.findings).whole.reasons if self.has_ended else []
        return f"{head}: {reasons[0] if reasons else 'not read to its end'}."

    def records(self, web: Web) -> Iterator[Record]:
        """Yield the records. A failure is not raised, but noted in `findings`."""
        plan = self.plan
        if plan.refusal:
            self._evidence.add(Observation(Sign.NOT_ASKED, plan.refusal))
            return
        for record in self._filtered(self._fetched(web)):
            self.count += 1
            yield {SITE_KEY: plan.name} | {self._column(k): v for k, v in record.items()}

    def _column(self, name: str) -> str:
        """Return a field's shared name. A newly guessed field takes no other's column."""
        columns = self.plan.columns
        return columns[name] if name in columns else free_name(name, columns.values())

    def _fetched(self, web: Web) -> Iterator[Record]:
        job = QueryJob(self.plan.site, tuple(self.plan.terms), options=self._options)
        with Results(job, web, self.log) as results:
            self.results = results
            try:
                for record in results:
                    if self.stop.is_set():
                        return
                    yield record
            except NoSuchOptionError as error:
                if self.plan.may_lack_option:
                    self._evidence.add(Observation(Sign.NO_SUCH_OPTION))
                    self.has_ended = True
                else:
                    self._evidence.add(Observation(Sign.REFUSED, str(error)))
                return
            except DeepwellError as error:
                self.has_ended = isinstance(error, IncompleteError) and not error.__cause__
            else:
                self.has_ended = True
            self._evidence.add(*map(Judged, results.findings()))

    def _may_pass(self, record: Record) -> bool:
        """Return False if a record's own cells fail a filter, before its whole column is known."""
        cells = ((it, cell_of(record, it.column)) for it in self.plan.filters)
        return all(it.verdicts([cell])[cell] is not False for it, cell in cells)

    def _filtered(self, records: Iterator[Record]) -> Iterator[Record]:
        if not self.plan.filters:
            yield from records
            return
        # How a column writes its numbers or dates shows only in the whole of it.
        with closing(RecordBuffer()) as spool:
            spool.fill(records)
            tests = [
                (it, it.verdicts({cell_of(row, it.column) for row in spool}))
                for it in self.plan.filters
            ]
            unclear: dict[str, str] = {}
            for record in spool:
                cells = [(it, cell_of(record, it.column), found) for it, found in tests]
                verdicts = [found[cell] for _, cell, found in cells]
                if all(verdicts):
                    if self._options.downloads and not self._may_pass(record):
                        self._evidence.add(Observation(Sign.DOCUMENT_MISSING, _PASSED_LATE))
                    yield record
                elif False not in verdicts:
                    test, cell, _ = cells[verdicts.index(None)]
                    unclear.setdefault(str(test), cell[:80])
        for test_text, cell in unclear.items():
            self._evidence.add(Observation(Sign.UNCLEAR_CELL, cell, test_text))
