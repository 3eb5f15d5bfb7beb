"""Runs one query: gives its records, gathers the facts, and tests what they leave open."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from deepwell.credentials import without_tokens
from deepwell.fetching.client import Web
from deepwell.records import CAPTURE_KEY, FILES_KEY, Record, fields_of, with_source
from deepwell.sites.details.reader import DETAIL_SAMPLES, Detail, DetailReader
from deepwell.sites.details.taught import unfound_tabs
from deepwell.sites.downloads.reader import DocumentReader
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.cap import CapCheck
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.later_pages import LaterPagesCheck, suspicions
from deepwell.sites.engine.checks.list_end import by_covering_queries, by_longer_page, by_same_pager
from deepwell.sites.engine.checks.movement import compare_first_page, read_again
from deepwell.sites.engine.checks.total import TotalCheck
from deepwell.sites.engine.journal import Checkpoint
from deepwell.sites.engine.resuming import resume_answer
from deepwell.sites.engine.start import QueryStart
from deepwell.sites.evidence.facts import Fact, Observation, RecordsAdded, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import FIRST_SECTION, Evidence
from deepwell.sites.evidence.verdict import Finding, Topic, has_doubt
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.recall import pages_outcome, reading_note
from deepwell.sites.repair.drift import detail_drift
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term

Events = Generator[Row | Checkpoint, None, None]
"""Each page's rows, and then a checkpoint."""

_LONG_RUN_SECONDS = 30
# Enough to pick a word or an option that narrows the query.
_RECORDS_KEPT = 50
_IGNORED_CONDITION = (
    Sign.SAME_AS_BEFORE,
    Sign.SAME_FOR_NONSENSE,
    Sign.SAME_WITHOUT_AND_COLUMN_DISAGREES,
    Sign.SAME_FOR_ANY_VALUE,
)


class QueryRun:
    """One query, from its terms to its last record.

    `known` are facts that hold for it from the start. If it is a part of a `whole` query, the
    question of a cap is left to the split. A row is given only if it passes `keeps`.
    """

    def __init__(
        self,
        site: Site,
        terms: Sequence[Term],
        web: Web,
        options: RunOptions,
        known: Sequence[Fact] = (),
        *,
        whole: Sequence[Term] | None = None,
        keeps: Callable[[Row], bool] = lambda _: True,
    ) -> None:
        self.terms = tuple(terms)
        self.answer: Answer | None = None
        self.first_source: Record = {}
        """The keys of our own that say when and where the first page was read, even if empty."""
        self._saved, self._known, self._is_part = site, known, whole is not None
        self._options, self._keeps = options, keeps
        self._archive = web.archive
        self._first_read: str | None = None
        self._last_read: str | None = None
        """When the first page and the latest were fetched."""
        self._learner = SiteLearner(site, web, tries_all_keys=options.learns)
        self._controls = ControlQueries(self._learner, web, options)
        self._start = QueryStart(self._learner, self._controls, self.terms, web, options, whole)
        self._evidence_before_start = Evidence()
        self._latest: deque[Record] = deque(maxlen=_RECORDS_KEPT)
        self._detail_samples: list[Record] | None = []
        """The first records' detail fields. None once they have been used."""

    @property
    def site(self) -> Site:
        """Return the site with all that the query has learned of it so far."""
        return self._learner.site

    @property
    def evidence(self) -> Evidence:
        return self.answer.evidence if self.answer else self._evidence_before_start

    @property
    def conditions(self) -> list[ActiveCondition]:
        return list(self.answer.first.submission.conditions) if self.answer else []

    @property
    def holds_tab(self) -> bool:
        return bool(self.answer and self.answer.routes.window.is_open)

    def findings(self) -> list[Finding]:
        return judge(self.evidence)

    def close(self) -> None:
        if self.answer:
            self.answer.close()

    def start(self) -> Answer:
        """Send the query unless that has been done, and return its answer."""
        if not self.answer:
            self.answer = self._start.run()
            self.answer.evidence.add(*self._known)
        return self.answer

    def resume(self, checkpoint: Checkpoint, pages: Iterable[list[Row]]) -> bool:
        """Go on after a checkpoint. Return False if the `pages` read so far have changed."""
        if not checkpoint.url:
            return False
        if not resume_answer(self.start(), checkpoint, self._noting_latest(pages)):
            self._latest.clear()
            return False
        self._detail_samples = None
        return True

    def _noting_latest(self, pages: Iterable[list[Row]]) -> Iterator[list[Row]]:
        for rows in pages:
            self._latest.extend(fields_of(row.record) for row in rows)
            yield rows

    def events(self) -> Events:
        with closing(self):
            answer = self.start()
            for event in self._give(answer):
                yield event
                # A list that the site gives for any query is not worth reading on.
                if isinstance(event, Checkpoint) and answer.evidence.has(*_IGNORED_CONDITION):
                    return
        if answer.first.rows:
            answer.evidence.add(*unfound_tabs(self.site.detail_plan.tabs))
            self._remember_filters(answer)
            self._settle_total(answer)
            self._settle_pager(answer)
            LaterPagesCheck(self._controls, answer).run()
            yield from self._settle_movement(answer)
            self._settle_end(answer)
            self._settle_cap(answer)

    def _give(self, reading: Answer) -> Events:
        """Yield the rows of each page of a reading, and then a checkpoint."""
        evidence, is_again = self.evidence, reading is not self.answer
        reader, downloads = self._detail_reader(reading), self._options.downloads
        documents = DocumentReader(downloads, reading.routes.window) if downloads else None
        for page in reading.pages_until_failure() if is_again else reading.pages():
            if is_again:
                evidence.add(RecordsAdded(len(page.rows)))
            else:
                self._learner.see_page(page)
                evidence.add(*suspicions(page, reading.first))
            self._options.page_count.pages += 1
            page, source = self._with_source(page)
            self.first_source = self.first_source or {"_fetched_at": page.fetched_at} | source
            self._first_read, self._last_read = self._first_read or page.fetched_at, page.fetched_at
            self._latest.extend(row.record for row in page.rows)
            page = replace(page, rows=list(filter(self._keeps, page.rows)))
            for row, own in zip(page.rows, self._records(page, reader, documents), strict=True):
                record = own | source
                if self._archive:
                    record = self._archive.pass_record(record)
                yield replace(row, record=record)
            self._use_detail_samples()
            can_return = page.is_linked and not is_again and page.section == FIRST_SECTION
            marks = [own.digest for own in capture_of(page).listed.ids] if can_return else []
            yield Checkpoint(evidence, page.url if can_return else None, marks)

    def _with_source(self, page: ResultPage) -> tuple[ResultPage, Record]:
        """Return a page and its records' `_page` and `_capture`. Any archive keeps the page."""
        source: Record = {"_page": without_tokens(page.url)}
        if not self._archive:
            return page, source
        from deepwell.sites.engine.origin import keep_page, with_origin

        page, origin = with_origin(page)
        if origin and page.rows and not self._options.is_control:
            keep_page(page, origin, self._archive)
        return page, source | {CAPTURE_KEY: origin.record_id if origin else None}

    def _detail_reader(self, reading: Answer) -> DetailReader | None:
        if not (self.site.wrapper and self.site.has_details):
            return None
        return DetailReader(self._learner, reading.routes.window, self._options.limit)

    def _records(
        self, page: ResultPage, reader: DetailReader | None, documents: DocumentReader | None
    ) -> Iterator[Record]:
        """Yield the record of each row. A row that is recalled has none of its pages opened."""
        recall = self._options.recall
        recalled = recall(page) if recall and (reader or documents) else {}
        unknown = replace(page, rows=[row for row in page.rows if row.index not in recalled])
        details = reader.read(unknown) if reader else iter(())
        for row in page.rows:
            if row.index in recalled:
                yield self._recalled_record(row, page, recalled[row.index])
            else:
                yield self._record(row, page, next(details, None), documents)
        # After its last row, the reader leads the site back to its list.
        next(details, None)

    def _recalled_record(self, row: Row, page: ResultPage, earlier: Record) -> Record:
        self.evidence.add(Observation(Sign.DETAIL_OPENED))
        # The few records that are opened are no fair sample to compare with the profile's.
        self._detail_samples = None
        fields = row.record | earlier | reading_note(row, "recalled")
        return with_source(fields, self._saved.url, page.fetched_at)

    def _record(
        self, row: Row, page: ResultPage, detail: Detail | None, documents: DocumentReader | None
    ) -> Record:
        """Return a row's record as it is given out, with its details and the time of reading."""
        fields = row.record
        facts: list[Observation] = []
        if detail:
            facts += detail.facts
            self._options.page_count.pages += len(detail.pages)
            fields = fields | detail.fields
            if self._detail_samples is not None and len(self._detail_samples) < DETAIL_SAMPLES:
                self._detail_samples.append(detail.texts)
        fields = fields | dict.fromkeys(self.evidence.shifted_fields)
        if documents:
            kept = documents.read(row, page, detail)
            facts += kept.facts
            fields[FILES_KEY] = kept.files
        self.evidence.add(*facts)
        if self._options.recall:
            fields |= reading_note(row, pages_outcome(facts))
        return with_source(fields, self._saved.url, page.fetched_at)

    def _use_detail_samples(self) -> None:
        """Compare the first page's detail fields with the profile's, or have it keep them."""
        samples, self._detail_samples = self._detail_samples, None
        if not samples:
            return
        profile = self.site.profile
        if not profile or tuple(map(str, self.terms)) != profile.query:
            return
        changes = (
            () if self.site.detail_plan.is_uncorrected_guess else detail_drift(profile, samples)
        )
        self.evidence.add(*(Observation(Sign.DRIFT, key=change) for change in changes))
        self._learner.see_details(samples)

    def settle_conditions(self, *, may_go_on: bool = False) -> None:
        """Send control queries for the conditions that the pages so far have left open.

        If the run `may_go_on`, none is sent while the site's session holds its search.
        """
        answer = self.answer
        if answer and answer.first.rows and not (may_go_on and answer.first.opening.needs_session):
            LaterPagesCheck(self._controls, answer).run()

    def _remember_filters(self, answer: Answer) -> None:
        found = (observed.first for observed in answer.evidence.find(Sign.INDEX_FILTERS))
        if lengths := {fact.key: fact.number for fact in found}:
            self._controls.remember(filter_indexes=self.site.facts.filter_indexes | lengths)

    def _settle_total(self, answer: Answer) -> None:
        """Test a count on the page, if the verdict turns on whether it is the total."""
        if self._is_part or self._is_contradicted(but_for=("short", "end")):
            return
        has_doubts = any(finding.status != "shown" for finding in self.findings())
        if fact := TotalCheck(self._controls, answer).run(has_doubts=has_doubts):
            answer.evidence.add(fact)

    def _settle_pager(self, answer: Answer) -> None:
        """Test an unmarked link that has led to a second page, and no further."""
        evidence = answer.evidence
        is_settled = evidence.has(Sign.PAGER_CONFIRMED) or evidence.tally.confirmed
        if is_settled or not evidence.has(Sign.UNMARKED_PAGER) or self._is_contradicted():
            return
        self._controls.budget += 1
        if fact := by_same_pager(self._controls, answer):
            evidence.add(fact)

    def _settle_movement(self, answer: Answer) -> Events:
        """Check that the list held still, and yield the records that slipped if it did not."""
        evidence, tally = answer.evidence, answer.evidence.tally
        if has_doubt(self.findings(), "doubtful end") and (
            fact := by_longer_page(self._controls, answer)
        ):
            evidence.add(fact)
        # If a page came back empty in mid-run, the count is short. Read the list again then too.
        has_lapsed = has_doubt(self.findings(), "doubtful end")
        if self._is_contradicted(but_for=("moved", "short") if has_lapsed else ("moved",)):
            return
        # In a long run, one record may go and another come while the total stays the same.
        is_steady = tally.pages > 1 and tally.confirmed and tally.has_steady_total
        is_open = evidence.may_have_moved or (is_steady and self._is_long())
        if is_open and (sign := compare_first_page(self._controls, self.terms, answer.first)):
            evidence.add(Observation(sign))
        if len(evidence.tallies) == 1 and has_doubt(self.findings(), "moved", "doubtful end"):
            yield from read_again(self._controls, answer, self._give)

    def _is_long(self) -> bool:
        """Return whether its pages lie far apart, by their own times, which a replay has too."""
        if not (self._first_read and self._last_read):
            return False
        span = datetime.fromisoformat(self._last_read) - datetime.fromisoformat(self._first_read)
        return span.total_seconds() >= _LONG_RUN_SECONDS

    def _settle_end(self, answer: Answer) -> None:
        is_open = has_doubt(self.findings(), "doubtful end") and not self._is_contradicted()
        if is_open and (fact := by_covering_queries(self._controls, answer)):
            answer.evidence.add(fact)

    def _settle_cap(self, answer: Answer) -> None:
        evidence = answer.evidence
        if self._is_contradicted():
            return
        is_settled = self._is_part or evidence.has(Sign.NO_CAP)
        is_open = not is_settled and evidence.cap_candidate.may_be_cap
        if is_open and (fact := CapCheck(self._controls, answer, self._latest).run()):
            evidence.add(fact)
        self._controls.remember_count(evidence.tally.records, filtered=bool(evidence.conditions))

    def _is_contradicted(self, but_for: Sequence[Topic] = ()) -> bool:
        """Return whether anything but these topics shows the list to be wrong or short."""
        return any(
            found.status == "contradicted" and found.claim != "read" and found.topic not in but_for
            for found in self.findings()
        )
