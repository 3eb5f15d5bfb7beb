"""Runs one query: gives its records, gathers the evidence, and settles what is left open."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

from deepwell.credentials import unmask, without_tokens
from deepwell.fetching.client import Web
from deepwell.records import Record, with_source
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import (
    CAP,
    MOVED,
    SHORT,
    Finding,
    condition_topic,
    shown,
)
from deepwell.sites.drivers.site_driver import SiteDriver
from deepwell.sites.engine.checks.cap import CapCheck
from deepwell.sites.engine.checks.later_pages import LaterPages
from deepwell.sites.engine.checks.rereading import first_page_again, read_again
from deepwell.sites.engine.checks.runner import ControlAnswer, Controls
from deepwell.sites.engine.journal import checkpoint_of, evidence_at, starts_with
from deepwell.sites.engine.loop import read_pages
from deepwell.sites.engine.start import QueryStart
from deepwell.sites.evidence.verdict import judge, may_have_moved
from deepwell.sites.identity.record_id import RecordKeys, RecordSet
from deepwell.sites.learning.learn_site import learn_site
from deepwell.sites.result_page import Checkpoint, Driver, End, ResultPage, Row
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term

Events = Generator[Row | Checkpoint, None, None]
"""Each page's rows, and then a checkpoint."""

_LONG_RUN_SECONDS = 30
# Enough to pick a word or an option that narrows the query.
_RECORDS_KEPT = 50


class QueryRun:
    """One query, from its terms to its last record.

    `is_part` leaves the question of a cap to the split that it is a part of.
    """

    def __init__(
        self,
        site: Site,
        terms: Sequence[Term],
        web: Web,
        *,
        check_replay: bool = False,
        is_part: bool = False,
        limit: int | None = None,
    ) -> None:
        self.terms = tuple(terms)
        self.evidence = Evidence()
        self.driver: Driver = SiteDriver(site, web, learns=check_replay, limit=limit)
        self.controls = Controls(lambda: self.site, site.facts, web)
        self._site, self._web = site, web
        self._is_part, self._limit = is_part, limit
        self._has_submitted = False
        self._pages: Iterator[ResultPage] | None = None
        self._first: ResultPage | None = None
        self._later: LaterPages | None = None
        self._is_abandoned = False
        self._latest: deque[Record] = deque(maxlen=_RECORDS_KEPT)
        self._given = RecordSet()

    @property
    def site(self) -> Site:
        """Return the site with all that the query has learned of it so far."""
        return learn_site(self._site, self.driver.trace, self.controls.facts)

    @property
    def conditions(self) -> list[ActiveCondition]:
        return self.driver.trace.conditions

    def findings(self, *, ended: bool = True) -> list[Finding]:
        """Return the findings that stand. Unless the list has `ended`, its end is not judged."""
        return judge(self.evidence, ended=ended and not self._is_abandoned)

    def close(self) -> None:
        self.driver.close()

    def resume(self, checkpoint: Checkpoint, given: Iterable[Row]) -> bool:
        """Go on after a checkpoint. Return False if the pages read so far have changed."""
        if not checkpoint.url:
            return False
        first = self._start()
        checkpoint = checkpoint.model_copy(update={"url": unmask(checkpoint.url)})
        total = isinstance(first, ResultPage) and first.evidence.total.total
        is_same = isinstance(first, ResultPage) and starts_with(given, first.rows)
        if is_same and total == checkpoint.tally.stated.total and self.driver.resume(checkpoint):
            started, self.evidence = self.evidence, evidence_at(checkpoint)
            self.evidence.conditions = started.conditions
            self.evidence.add(started.findings.values())
            self._pages, self._given.is_full = read_pages(self.driver, None, self.evidence), True
            return True
        self._pages = read_pages(self.driver, first, self.evidence)
        return False

    def events(self) -> Events:
        with closing(self):
            if not (pages := self._pages):
                first = self._start()
                pages = read_pages(self.driver, first, self.evidence)
            started = time.monotonic()
            # A list that the site gives for any query is not worth reading on.
            topics = map(condition_topic, self.evidence.conditions)
            self._is_abandoned = any(map(self.evidence.is_contradicted, topics))
            yield from self._give(self.driver, islice(pages, 1) if self._is_abandoned else pages)
        if self._first and self._later and not self._is_abandoned:
            self._later.settle(self.evidence, ended=True)
            yield from self._settle_movement(self._first, time.monotonic() - started)
            self._settle_cap()

    def _start(self) -> ResultPage | End:
        start = QueryStart(self.controls, self.terms, self._new_driver)
        first = start.first_page()
        if all(each.status != "contradicted" for each in start.findings.values()) or self._site.raw:
            first = self.driver.shortcut(first)
        self.evidence.conditions = {each.key: str(each) for each in self.driver.trace.constraints}
        self.evidence.add(start.findings.values())
        if isinstance(first, ResultPage):
            self._first, self._later = (
                first,
                LaterPages(self.controls, self.terms, self.driver, first),
            )
            self._given = RecordSet(bounded=not self.driver.opening.has_sections)
        return first

    def _new_driver(self) -> Driver:
        if self._has_submitted:
            self.driver.close()
            self._site = self.site.but(profile=self._site.profile)
            self.driver = SiteDriver(self._site, self._web, limit=self._limit)
        self._has_submitted = True
        return self.driver

    def _give(self, driver: Driver, pages: Iterable[ResultPage], *, again: bool = False) -> Events:
        """Yield each page's rows and a checkpoint, less those of earlier sections and readings."""
        evidence, section = self.evidence, None
        pending: list[RecordKeys] = []
        for page in pages:
            if page.evidence.section != section:
                self._given.update(pending)
                pending, section = [], page.evidence.section
            is_unique = not (again or driver.opening.has_sections)
            blanks = dict.fromkeys(evidence.suppressed_fields)
            cited = {"_page": without_tokens(page.url)}
            if self._later and not again:
                self._later.watch(page, evidence.counts.pages)
            for index, (row, keys) in enumerate(zip(page.rows, page.keys, strict=True)):
                if is_unique or not self._given.has_equal(keys):
                    evidence.distinct += 1
                    self._latest.append(row.record)
                    fields = row.record | driver.details(index) | blanks
                    record = with_source(fields, self._site.url, page.fetched_at) | cited
                    yield Row(record, row.identity)
            # Equal records within one section are all kept, so its keys count only after it.
            (self._given.update if is_unique else pending.extend)(page.keys)
            evidence.add(driver.detail_findings())
            digests = [fingerprint.digest for fingerprint in page.fingerprints]
            url = page.url if page.is_linked and is_unique else None
            yield checkpoint_of(evidence, url=url, marks=digests)
        self._given.update(pending)

    def settle_conditions(self, *, may_go_on: bool = False) -> None:
        """Send control queries for the conditions that the pages so far have left open.

        If the run `may_go_on`, none is sent while the site's session holds its search.
        """
        if self._later and not (may_go_on and self.driver.opening.needs_session):
            self._later.settle(self.evidence, ended=False)

    def _settle_movement(self, first: ResultPage, seconds: float) -> Events:
        """Check that the list held still, and yield the records that slipped if it did not."""
        evidence, counts = self.evidence, self.evidence.counts
        # A count that is short because the list lapsed is mended in the same way.
        if self._is_contradicted(MOVED, *[SHORT] * (MOVED in evidence.findings)):
            return
        # In a long run, one record may go and another come while the total stays the same.
        is_steady = counts.pages > 1 and counts.confirmed and counts.records == counts.latest_total
        is_open = may_have_moved(evidence) or (is_steady and seconds >= _LONG_RUN_SECONDS)
        if is_open and MOVED not in evidence.findings:
            evidence.add(filter(None, [first_page_again(self.controls, self.terms, first)]))
        has_moved = any(each.topic == MOVED and each.status != "shown" for each in self.findings())
        if has_moved and not (self._given.is_full or evidence.earlier_sections):
            yield from read_again(self.controls, self.terms, evidence, self._give_again)

    def _give_again(self, answer: ControlAnswer) -> Events:
        return self._give(answer.driver, answer.pages(), again=True)

    def _settle_cap(self) -> None:
        evidence, controls, counts = self.evidence, self.controls, self.evidence.cap_candidate
        if self._is_contradicted():
            return
        if self._is_part:
            evidence.add([shown("whole", CAP, "each part is below the site's cap")])
        elif counts.may_be_cap:
            constraints, words = self.driver.trace.constraints, self.driver.related_words()
            check = CapCheck(controls, counts, self._given, spans_sections=not counts.pages)
            found = check.settle(self.terms, constraints, words, self._latest)
            evidence.add(filter(None, [found]))
        controls.remember_count(evidence.counts.records, filtered=bool(evidence.conditions))

    def _is_contradicted(self, *but_for: str) -> bool:
        """Return whether anything but these topics shows the list to be wrong or short."""
        standing = (each for each in self.findings() if each.claim != "read")
        return any(each.status == "contradicted" and each.topic not in but_for for each in standing)
