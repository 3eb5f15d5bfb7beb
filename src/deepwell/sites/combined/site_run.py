"""Runs one site's part of a combined query, or of each query of a batch."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from deepwell.digests import job_digest
from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.records import SITE_KEY, Record
from deepwell.sites.combined.plan import SitePlan
from deepwell.sites.details.columns import free_name
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.job_findings import JobFindings, findings_of
from deepwell.sites.engine.journal import Journal
from deepwell.sites.engine.site_queries import JobQuery, SiteQueries, label_of
from deepwell.sites.evidence.agreement import cell_of
from deepwell.sites.evidence.facts import Sign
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
        is_batch: bool = False,
    ) -> None:
        self.plan, self.name = plan, plan.name
        self.count = 0
        self.has_ended = False
        """Whether the site has answered a query to its end."""
        self.stop = threading.Event()
        self.latest_findings: list[Finding] = []
        """Those on the latest query."""
        self._shared, self._is_batch = options or RunOptions(), is_batch
        self._label: str | None = None
        self._findings = JobFindings()
        self._lists: dict[str | None, tuple[range, list[Finding]]] = {}
        """By query, the lists that were read to be filtered, with their place in `_stored`."""
        self._stored: RecordBuffer | None = None
        self.log = Journal(journal, self._job_name(), resume=resume) if journal else None
        self.queries = SiteQueries(plan.site, self.log)

    def _job_name(self) -> str:
        plan, options = self.plan, self._options()
        essence = [plan.site.url, plan.site.rules_digest(), plan.terms, options.limit]
        if options.downloads:  # The filters decide which stored records have their documents.
            essence += map(str, plan.filters)
        if self._is_batch:
            essence.append("batch")
        return job_digest([*essence, *options.names_of_extras])

    def _options(self) -> RunOptions:
        shared = self._shared
        return replace(
            shared,
            limit=None if self.plan.filters else shared.limit,
            learns=False,
            downloads=shared.downloads
            and Downloads(
                shared.downloads.folder.path, self._may_pass, refetches=shared.is_archived
            ),
        )

    def prepare(self, plan: SitePlan, label: str | None) -> None:
        """Take the plan for a batch's next query, whose findings are to be named by `label`."""
        self.plan, self._label, self.latest_findings = plan, label, []
        self.stop.clear()

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings)

    @property
    def problems(self) -> list[str]:
        own = problems(self.findings, accept_unproven=self.plan.site.accept_unproven)
        return [f"{self.name}: {problem}" for problem in own]

    def summary(self) -> str:
        """Return one line: the count, any filter, and why the list is whole or is not."""
        if self.plan.refusal and not self.has_ended:
            return f"{self.name}: not asked: {self.plan.refusal}"
        head = ", ".join(
            [f"{self.name}: {self.count:,} record{'s' * (self.count != 1)}", *self._notes()]
        )
        if faults := problems(self.findings):
            return f"{head}: {faults[0]}"
        if self._is_batch:
            return f"{head}."
        reasons = Verdict.of(self.findings).whole.reasons if self.has_ended else []
        return f"{head}: {reasons[0] if reasons else 'not read to its end'}."

    def _notes(self) -> Iterator[str]:
        for test in self.plan.filters:
            yield f"filtered on its column '{test.column}'" + (
                "" if self._is_batch else f" for {test}"
            )
        if defaults := [own.text for own in self.queries.conditions if own.default]:
            yield f"with its defaults {' '.join(defaults)}"

    def records(self, web: Web) -> Iterator[Record]:
        """Yield the records of the plan. A failure is not raised, but noted in `findings`."""
        plan = self.plan
        if plan.refusal:
            self._note(findings_of(Sign.NOT_ASKED, plan.refusal))
            return
        for record in self._filtered(web) if plan.filters else self._fetched(web):
            self.count += 1
            yield {SITE_KEY: plan.name} | {self._column(k): v for k, v in record.items()}

    def confirm_empty_answers(self, web: Web) -> list[Finding]:
        """Return what speaks against the site's latest empty answers."""
        findings = self.queries.confirm_empty_answers(web, self._options())
        self._findings.add(findings)
        if findings:
            self._lists.clear()  # An empty one may be false.
        return findings

    def _note(self, findings: list[Finding]) -> None:
        self.latest_findings += findings
        self._findings.add(findings, self._label)

    def _column(self, name: str) -> str:
        """Return a field's shared name. A newly guessed field takes no other's column."""
        columns = self.plan.columns
        return columns[name] if name in columns else free_name(name, columns.values())

    def _query(self) -> JobQuery:
        """Return the site's own query. Rows of a batch that differ only in a filter share one."""
        plan = self.plan
        filters = plan.filters if self._shared.downloads else []
        return JobQuery(
            plan.terms, label=label_of([*plan.terms, *filters]) if self._is_batch else None
        )

    def _fetched(self, web: Web) -> Iterator[Record]:
        queries, options = self.queries, self._options()
        try:
            with closing(queries.records(self._query(), web, options)) as records:
                for count, record in enumerate(records, 1):
                    if self.stop.is_set():
                        return
                    yield record
                    if count == options.limit:
                        queries.settle_conditions(may_go_on=False)
                        break
        except DeepwellError as error:
            self._note_end(error, [*queries.findings(), *findings_of(Sign.FAILED, str(error))])
        else:
            self._note_end(queries.error, queries.findings())

    def _note_end(self, error: DeepwellError | None, findings: list[Finding]) -> None:
        if isinstance(error, NoSuchOptionError) and self.plan.may_lack_option:
            error, findings = None, findings_of(Sign.NO_SUCH_OPTION)
        elif isinstance(error, NoSuchOptionError):
            findings = findings_of(Sign.REFUSED, str(error))
        self.has_ended = self.has_ended or not error
        self._note(findings)

    def _may_pass(self, record: Record) -> bool:
        """Return False if a record's own cells fail a filter, before its whole column is known."""
        cells = ((test, cell_of(record, test.column)) for test in self.plan.filters)
        return all(test.verdicts([cell])[cell] is not False for test, cell in cells)

    def _whole_list(self, web: Web, stored: RecordBuffer) -> range:
        """Return where the site's own query's records are stored. A batch reads them only once."""
        name = self._query().label
        if name in self._lists:
            place, findings = self._lists[name]
            self._note(findings)
            return place
        place = stored.extend(self._fetched(web))
        if not self.queries.error:
            self._lists[name] = place, list(self.latest_findings)
        return place

    def _filtered(self, web: Web) -> Iterator[Record]:
        stored = self._stored = self._stored or RecordBuffer()
        # How a column writes its numbers or dates shows only in the whole of it.
        place = self._whole_list(web, stored)
        tests = [
            (test, test.verdicts({cell_of(row, test.column) for row in stored.at(place)}))
            for test in self.plan.filters
        ]
        unclear: dict[str, str] = {}
        for record in stored.at(place):
            cells = [(test, cell_of(record, test.column), found) for test, found in tests]
            verdicts = [found[cell] for _, cell, found in cells]
            if all(verdicts):
                if self._shared.downloads and not self._may_pass(record):
                    self._note(findings_of(Sign.DOCUMENT_MISSING, _PASSED_LATE))
                yield record
            elif False not in verdicts:
                test, cell, _ = cells[verdicts.index(None)]
                unclear.setdefault(str(test), cell[:80])
        for test_text, cell in unclear.items():
            self._note(findings_of(Sign.UNCLEAR_CELL, cell, test_text))
