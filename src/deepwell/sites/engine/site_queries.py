"""Asks one site a job's queries in turn, each with what the earlier ones have learned of it."""

import logging
import shlex
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from deepwell.digests import digest
from deepwell.errors import DeepwellError, FetchError, QueryRejectedError, SiteError, UsageError
from deepwell.fetching.client import Web
from deepwell.pages.page import Page
from deepwell.records import FILES_KEY, Record
from deepwell.sites.downloads.folder import KeptFile
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.form_page import can_test_form_page, reusable_form_page
from deepwell.sites.engine.empty_answers import EmptyAnswers
from deepwell.sites.engine.job_findings import findings_of
from deepwell.sites.engine.journal import Checkpoint, Journal, QueryName, QueryProgress
from deepwell.sites.engine.split import SplitRun
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.verdict import Finding, problems
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import Row
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.binding import UnknownKeyError
from deepwell.sites.terms.syntax import Term, parse_query

log = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 3
# A shorter batch would save fewer requests than the test costs.
_QUERIES_BEFORE_FORM_TEST = 5
_GIVEN_UP = "the site had stopped answering. Try again later."


@dataclass(frozen=True)
class JobQuery:
    """One query of a job."""

    terms: Sequence[Term]
    number: int = 0
    label: str | None = None
    """In a batch, its terms as a user would type them."""


def label_of(terms: Sequence[object]) -> str:
    """Return terms as a user would type them in a shell."""
    return shlex.join(map(str, terms))


class SiteQueries:
    """Runs queries on a site, or takes their records from the resume file.

    In a batch, a query that is refused or fails does not stop the others. Its findings say so.
    """

    def __init__(
        self, site: Site, journal: Journal | None, on_page: Callable[[], None] = lambda: None
    ) -> None:
        self.site = ((journal and journal.site) or site).but(address=site.address)
        """The site with all that has been learned of it."""
        self.conditions: list[ActiveCondition] = []
        self.running: SplitRun | None = None
        self.first_source: Record = {}
        """When and where the latest query's first page was read, if this run has read it."""
        self.error: DeepwellError | None = None
        """What ended the latest query of a batch, if anything did."""
        self.failure: DeepwellError | None = None
        """The batch's latest error that was no refusal."""
        self.empty_answers = EmptyAnswers()
        self._saved, self._journal, self._on_page = site, journal, on_page
        self._findings: list[Finding] = []
        self._answered: Sequence[Term] = parse_query(site.query)
        """The latest query that the site is known to have answered."""
        self._failures_in_a_row = 0
        self._is_given_up = False
        self._queries_sent = 0
        self._has_seen_records = False
        self._form_page: Page | None = None
        """The search page, once it is shown that a query needs no new visit to it."""
        self._has_tested_form_page = False

    def findings(self) -> list[Finding]:
        """Return the findings on the query that is running, or else on the latest."""
        return self.running.findings() if self.running else self._findings

    def settle_conditions(self, *, may_go_on: bool) -> None:
        """Send any control query that the running query's records call for, without reading on."""
        if self.running:
            self.running.settle_conditions(may_go_on=may_go_on)

    def records(
        self, query: JobQuery, web: Web, options: RunOptions
    ) -> Generator[Record, None, None]:
        """Yield a query's records. Afterwards, `findings` and `error` say how it went."""
        self.running, self.error, self._findings = None, None, []
        self.first_source = {}
        journal, name = self._journal, digest(query.label)
        key = journal.name_of(query.number, name) if journal else name
        earlier = self._usable_progress(key, options)
        if earlier and earlier.findings is not None:
            yield from self._noted(self._stored(earlier, options), query)
            self._findings, self._answered = earlier.findings, query.terms
        elif self._has_stopped_answering(web, options):
            self.error, self._findings = self.failure, findings_of(Sign.NOT_ASKED, _GIVEN_UP)
        else:
            with closing(self._fetched(query, key, earlier, web, options)) as records:
                has_records = yield from self._noted(records, query)
            if not has_records and not self.error:
                self._note_empty(key)

    def _noted(self, records: Iterator[Record], query: JobQuery) -> Generator[Record, None, bool]:
        """Yield a query's records, and return whether there were any."""
        has_records = False
        for record in records:
            has_records = True
            self.empty_answers.note_records(query.terms)
            yield record
        return has_records

    def _note_empty(self, key: QueryName) -> None:
        if doubt := self.empty_answers.note_empty(key):
            self._note_done(key, [*self._findings, *doubt])

    def confirm_empty_answers(self, web: Web, options: RunOptions) -> list[Finding]:
        """Return what speaks against the latest empty answers. A resumed run asks those again."""
        names = self.empty_answers.unconfirmed
        findings = self.empty_answers.confirm(self._controls(web, options)) if names else []
        if findings and self._journal:
            for name in names:
                self._journal.done(name, findings)
        return findings

    def _controls(self, web: Web, options: RunOptions) -> ControlQueries:
        return ControlQueries(SiteLearner(self.site, web), web, options)

    def _usable_progress(self, key: QueryName, options: RunOptions) -> QueryProgress | None:
        """Return what an earlier run left of a query, unless it has to be asked anew."""
        earlier = self._journal.progress(key) if self._journal else None
        if not earlier or self._lacks_documents(earlier, options):
            return None
        has_failed = problems(earlier.findings or (), accept_unproven=self.site.accept_unproven)
        return None if has_failed else earlier

    def _has_stopped_answering(self, web: Web, options: RunOptions) -> bool:
        """Return True once several queries in a row have failed, and one that worked fails too."""
        if self._failures_in_a_row == _MOST_FAILURES_IN_A_ROW:
            self._failures_in_a_row = 0
            controls = self._controls(web, options)
            with controls.ask(self._answered, "if the site still answers") as result:
                self._is_given_up = result.outcome == "failed"
        return self._is_given_up

    def _fetched(
        self,
        query: JobQuery,
        key: QueryName,
        earlier: QueryProgress | None,
        web: Web,
        options: RunOptions,
    ) -> Generator[Record, None, None]:
        # A profile is held against later runs, not against this run's other queries.
        site = self.site if earlier else self.site.but(profile=self._saved.profile)
        learns = options.learns and not self._has_seen_records
        options = replace(options, learns=learns, search_page=self._form_page)
        self._queries_sent += 1
        run = self.running = SplitRun(site, query.terms, web, options)
        try:
            yield from self._resumed(run, key, earlier, options)
            yield from self._follow(run, key)
        except (UsageError, SiteError, FetchError) as error:
            if query.label is None or isinstance(error, UnknownKeyError):
                raise
            self.error = error
        finally:
            self._adopt(run)
            run.close()
        self.running = None
        self._note_end(query, key, run.findings())
        self._test_form_page(run, query, web, options)

    def _test_form_page(
        self, run: SplitRun, query: JobQuery, web: Web, options: RunOptions
    ) -> None:
        """Find out once in a long batch whether each query can do with one request less."""
        is_due = self._queries_sent >= _QUERIES_BEFORE_FORM_TEST and not self._has_tested_form_page
        if is_due and run.first and can_test_form_page(run.first):
            self._has_tested_form_page = True
            self._form_page = reusable_form_page(run.first, query.terms, self.site, web, options)

    def _note_end(self, query: JobQuery, key: QueryName, findings: list[Finding]) -> None:
        error = self.error
        if isinstance(error, UsageError | QueryRejectedError):
            findings = [*findings_of(Sign.REFUSED, str(error)), *findings]
        elif error:
            # It is not marked as done, so that a resumed run goes on after its last page.
            self._findings = [*findings_of(Sign.FAILED, str(error)), *findings]
            self.failure = error
            self._failures_in_a_row += 1
            return
        else:
            self._answered, self._failures_in_a_row = query.terms, 0
        self._note_done(key, findings)

    def _note_done(self, key: QueryName, findings: list[Finding]) -> None:
        self._findings = findings
        if self._journal:
            self._journal.done(key, findings)

    def _stored_pages(self, progress: QueryProgress, options: RunOptions) -> Iterator[list[Row]]:
        assert self._journal
        wrapper = None if options.raw else self.site.wrapper
        return self._journal.pages(progress, wrapper.field_names if wrapper else ())

    def _stored(self, progress: QueryProgress, options: RunOptions) -> Iterator[Record]:
        return (row.record for rows in self._stored_pages(progress, options) for row in rows)

    def _lacks_documents(self, progress: QueryProgress, options: RunOptions) -> bool:
        """Return whether a document of the stored records was missed, or has left the folder."""
        downloads, checkpoint = options.downloads, progress.checkpoint
        if not downloads:
            return False
        if checkpoint and checkpoint.evidence.has(Sign.DOCUMENT_MISSING):
            return True
        listed = (file for record in self._stored(progress, options) for file in record[FILES_KEY])
        return not all(downloads.folder.holds(KeptFile(f["path"], f["sha256"])) for f in listed)

    def _resumed(
        self, run: SplitRun, key: QueryName, earlier: QueryProgress | None, options: RunOptions
    ) -> Iterator[Record]:
        """Yield the records that an earlier run gave, if this one can go on after them."""
        if not self._journal:
            return
        if (
            earlier
            and earlier.checkpoint
            and run.resume(earlier.checkpoint, self._stored_pages(earlier, options))
        ):
            self._journal.begin(key, is_resumed=True)
            yield from self._stored(earlier, options)
            return
        if earlier:
            log.info("Starting the query again, since its pages cannot be shown to be unchanged.")
        self._journal.begin(key, is_resumed=False)

    def _adopt(self, run: SplitRun) -> None:
        self.conditions = run.conditions or self.conditions
        self.first_source = run.first_source
        self.site = run.site.but(profile=run.site.profile or self.site.profile)

    def _follow(self, run: SplitRun, key: QueryName) -> Iterator[Record]:
        """Yield a run's records, and store each page in the journal."""
        rows: list[Row] = []
        with closing(run.events()) as events:
            for event in events:
                if not rows or isinstance(event, Checkpoint):
                    self._adopt(run)
                    self._on_page()
                if isinstance(event, Row):
                    self._has_seen_records = True
                    rows.append(event)
                    yield event.record
                    continue
                if self._journal:
                    self._journal.add_page(key, self.site, rows, event)
                rows = []
