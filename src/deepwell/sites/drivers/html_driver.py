"""The driver for sites that answer in HTML, by plain HTTP where it can and else in the browser."""

import logging
from dataclasses import replace

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request
from deepwell.language.matching import match_key
from deepwell.records import Record
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.completeness.evidence import Finding, PageEvidence, early_end
from deepwell.sites.details import Details
from deepwell.sites.drivers.first_page import FirstPage
from deepwell.sites.drivers.html import PageRecords, as_text, read
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.page_evidence import EvidenceReader
from deepwell.sites.drivers.paginator import Paginator, TurnedPage
from deepwell.sites.drivers.submission import Submission
from deepwell.sites.drivers.submit import submit
from deepwell.sites.identities import identities
from deepwell.sites.learn_site import Trace, learn_site
from deepwell.sites.paging.next_request import next_request
from deepwell.sites.repair.drift import detail_drift, drift, shifted
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.result_page import Checkpoint, End, ResultPage, Row
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


class HtmlDriver:
    """A `Driver` that reads records from HTML pages with a wrapper.

    `check_replay` finds out whether plain HTTP could send the form next time. With
    `keep_browser`, pages stay as the browser draws them even if they seem not to need it.
    """

    def __init__(
        self, site: Site, web: Web, *, check_replay: bool = False, keep_browser: bool = False
    ) -> None:
        self.trace = Trace()
        self.navigator = Navigator(site.open_session(web), web)
        self.submission = Submission()
        self._saved = site
        self._check_replay = check_replay
        self._keep_browser = keep_browser
        self._asked: tuple[str, ...] = ()
        self._details: Details | None = None

    @property
    def site(self) -> Site:
        return learn_site(self._saved, self.trace)

    @property
    def holds_tab(self) -> bool:
        return self.navigator.tab is not None

    def close(self) -> None:
        self.navigator.close()

    def submit(self, terms: tuple[Term, ...]) -> ResultPage | End:
        site, navigator = self._saved, self.navigator
        self._asked = tuple(map(str, terms))
        sent = submit(site, site.with_presets(terms), navigator, check_replay=self._check_replay)
        self.submission, self.trace = sent, sent.trace
        words = [term.value for term in terms if match_key(term.value) and not term.operator]
        finder = FirstPage(navigator, sent.before, words, site.wrapper, site.key)
        first, self.trace.wrapper = finder.find()
        if not first.records:
            return End()
        if navigator.tab and not self._keep_browser:
            first = self._without_browser(first)
        self.start_at(first, self.site)
        return self._result_page(Counts())

    def resume(self, checkpoint: Checkpoint) -> bool:
        if not checkpoint.url:
            return False
        navigator, site = Navigator(self.navigator.session, self.navigator.web), self._saved
        try:
            navigator.send(Request(checkpoint.url))
        except DeepwellError:
            return False
        page = read(navigator.view, site.wrapper, site.key)
        if [each.digest for each in page.fingerprints] != checkpoint.marks:
            return False
        self.navigator = navigator
        self.start_at(page, site)
        return True

    def start_at(self, page: PageRecords, site: Site) -> None:
        """Make a page the current one, and read on from it with this site's wrapper."""
        self._paginator = Paginator(site, self.navigator, page)
        self._reader = EvidenceReader(self.submission.before)
        self._current = TurnedPage(page, list(range(len(page.records))))
        self._wrapper = site.wrapper
        if site.wrapper and site.detail:
            self._details = Details(self.navigator, site.wrapper, site.detail, site.follow)

    def next(self, counts: Counts) -> ResultPage | End:
        turned = self._paginator.next(counts)
        doubts = tuple(map(early_end, filter(None, [self._paginator.take_doubt()])))
        if not turned:
            return End(doubts)
        self._current = turned
        self.trace.more_pages = True
        if turned.new:
            self.trace.paging = "browser" if self.navigator.tab else "http"
        return self._result_page(counts, doubts)

    def details(self, index: int) -> Record:
        current = self._current
        return self._details.fields(current.page, current.new[index]) if self._details else {}

    def detail_findings(self) -> list[Finding]:
        details, profile = self._details, self._saved.profile
        if not details:
            return []
        changes = []
        if not self.trace.more_pages:
            self.trace.details = list(details.first)
            if profile and self._asked == profile.query:
                changes = [Finding(text, text) for text in detail_drift(profile, details.first)]
        return [*changes, *([Finding("details", details.problem)] if details.problem else [])]

    def _without_browser(self, drawn: PageRecords) -> PageRecords:
        """Return the page to go on from, and leave the browser if scripts play no part in it."""
        site = self.site
        plain = self.submission.served_page(drawn, site)
        self.trace.served_as_drawn = bool(plain)
        if not plain or not self.submission.served:
            log.info("Staying in the browser, since scripts draw the records.")
            return drawn
        step, drawn_step = (
            Paginator(site, self.navigator, page).next_control(Counts()) for page in (plain, drawn)
        )
        if not (step and drawn_step and step.url == drawn_step.url):
            log.info("Staying in the browser, since the served page has no way to a next one.")
            return drawn
        if not next_request(step, plain.view):
            log.info("Staying in the browser, since a script turns the pages.")
            return drawn
        log.info("Going on by plain HTTP, since the served page has the same records and pager.")
        self.navigator.set_response(self.submission.served)
        return plain

    def _result_page(self, counts: Counts, doubts: tuple[Finding, ...] = ()) -> ResultPage:
        turned = self._current
        page, new, shown = turned.page, turned.new, len(turned.page.records)
        overlaps = not turned.appends and shown < counts.records + len(new)
        repeats = shown - len(new) if overlaps else 0
        evidence = self._reader.read(page, self._wrapper, counts.pages + 1, len(new), repeats)
        evidence = replace(evidence, findings=(*doubts, *evidence.findings))
        if not counts.pages:
            evidence = self._with_profile(page, evidence)
        known = identities(page, new, counts.records) if self._saved.split else [[]] * len(new)
        rows = [Row(page.records[at], identity) for at, identity in zip(new, known, strict=True)]
        source = page.view.page
        url = source.url if turned.linked else None
        return ResultPage(rows, page.fingerprints, evidence, source.fetched_at, url)

    def _with_profile(self, first: PageRecords, evidence: PageEvidence) -> PageEvidence:
        """Return the evidence with the first page's drift from the saved profile, or profile it."""
        wrapper, saved = self._wrapper, self._saved.profile
        if wrapper and (plain := as_text(wrapper)) is not wrapper:
            first = read(first.view, plain)
        if not saved:
            self.trace.profile = profile_of(first, self._asked)
            return evidence
        is_probe = self._asked == saved.query
        if not (changes := drift(saved, first, is_probe=is_probe)):
            return evidence
        if moved := shifted(saved, first, is_probe=is_probe):
            changes.append(f"These shifted fields are left empty: {', '.join(moved)}.")
        changes.append("If the site has changed, run `deepwell repair`.")
        findings = (*evidence.findings, *(Finding(text, text) for text in changes))
        return replace(evidence, findings=findings, suppressed_fields=tuple(moved))
