"""The driver for sites that answer in HTML, by plain HTTP where it can and else in the browser."""

import logging
from dataclasses import replace
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from deepwell import wrappers
from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request
from deepwell.language.regex import regex
from deepwell.records import Record
from deepwell.sites.completeness.evidence import PageEvidence
from deepwell.sites.completeness.findings import Finding, contradicted, unless_total_matches
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.page_evidence import EvidenceReader, agreements
from deepwell.sites.drivers.paginator import Paginator, TurnedPage
from deepwell.sites.drivers.section_reader import SectionReader
from deepwell.sites.drivers.submit import submit
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.identities import identities
from deepwell.sites.identity.record_id import keys_of_records
from deepwell.sites.learning.learn_site import Trace, learn_site
from deepwell.sites.repair.digested import digested
from deepwell.sites.repair.drift import detail_drift, drift, shifted
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.result_page import Checkpoint, End, ListSample, Opening, ResultPage, Row
from deepwell.sites.routes.details import Details
from deepwell.sites.routes.paging.larger_page import larger_page, with_parameter
from deepwell.sites.routes.paging.next_request import next_request
from deepwell.sites.routes.paging.next_step import NextPage, next_step
from deepwell.sites.routes.paging.sections import Section, Sections
from deepwell.sites.routes.reading.first_page import FirstPage, FirstPageReader
from deepwell.sites.routes.reading.records import PageRecords, as_text, read
from deepwell.sites.routes.reading.related_words import related_words
from deepwell.sites.routes.reading.totals import ReportedTotal, own_lines, read_stated
from deepwell.sites.routes.reading.unread import common_unread_markup
from deepwell.sites.routes.submitting.submission import Submission, carries
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_FEWEST_UNASKED_RECORDS = 5
# A search's id, a cursor or a view state, any of which may stand for the query.
_TOKEN = regex(r"(?<![\w-])(?=[\w-]*\d)[\w-]{8,}|[\w+/-]{20,}")


class HtmlDriver:
    """A `Driver` that reads records from HTML pages with a wrapper.

    `check_replay` finds out whether plain HTTP could send the whole form next time. With
    `keep_browser`, pages stay as the browser draws them even if they seem not to need it.
    """

    def __init__(
        self,
        site: Site,
        web: Web,
        *,
        check_replay: bool = False,
        keep_browser: bool = False,
        is_control: bool = False,
        patient: bool = True,
    ) -> None:
        self.trace = Trace()
        self.opening = Opening()
        # A control query uses the place in the browser that its own query holds.
        self.navigator = Navigator(site.open_session(web), web, counted=not is_control)
        self.submission = Submission()
        self._saved = site
        self._check_replay = check_replay
        self._keep_browser = keep_browser
        self._patient = patient
        self._is_control = is_control
        self._asked: tuple[str, ...] = ()
        self._details: Details | None = None
        self._sections: SectionReader | None = None
        self._section: Section | None = None

    @property
    def site(self) -> Site:
        return learn_site(self._saved, self.trace)

    @property
    def holds_tab(self) -> bool:
        return self.navigator.tab is not None

    def close(self) -> None:
        self.navigator.close()

    def submit(self, terms: tuple[Term, ...]) -> ResultPage | End:
        self.send(terms)
        return self.first_page()

    def send(self, terms: tuple[Term, ...]) -> None:
        """Submit the form, and leave the navigator on the page that it leads to."""
        site, navigator = self._saved, self.navigator
        self._asked = tuple(map(str, terms))
        sent = submit(site, site.prepared(terms), navigator, check_replay=self._check_replay)
        self.submission, self.trace = sent, sent.trace

    def first_page(self) -> ResultPage | End:
        self._first_reader = FirstPageReader(self.navigator, self.submission, self._saved)
        return self._open(self._first_reader.wait(self._saved.wrapper, patient=self._patient))

    @property
    def page(self) -> PageRecords:
        """The current page."""
        return self._current.page

    def text_records(self) -> list[Record]:
        """Return the current page's new records, without their types."""
        wrapper, page = self.site.wrapper, self.page
        if wrapper and (plain := as_text(wrapper)) is not wrapper:
            page = read(page.view, plain)
        return [page.records[at] for at in self._current.new]

    def reread(self, sample: ListSample | None) -> ResultPage | End:
        first = self._first_reader.read(sample.wrapper if sample else None)
        return self._open(first, sample.unread_markup if sample else None)

    def unasked_list(self) -> ListSample | None:
        before, view = self.submission.before, self.navigator.view
        if not before:
            return None
        wrapper = wrappers.guess(before.page, hidden=before.hidden_by_css or ())
        page = read(before, wrapper)
        if not wrapper or len(page.records) < _FEWEST_UNASKED_RECORDS:
            return None
        paths = {
            (each.page.url or "").partition("?")[0].partition("#")[0] for each in (before, view)
        }
        keys = keys_of_records(page.fingerprints, page.records, 0)
        # A list that stays beside the results is some other list.
        is_replaced = len(paths) == 1 and read(view, wrapper).fingerprints != page.fingerprints
        stated = read_stated(own_lines(before, page.nodes), len(page.records))
        is_long = bool(stated.total or next_step(before, page.nodes))
        return ListSample(wrapper, common_unread_markup(page), keys, is_replaced and is_long)

    def related_words(self) -> list[str]:
        return related_words(self._first.page, self.submission.before, self._first_reader.words)

    def resume(self, checkpoint: Checkpoint) -> bool:
        navigator, site = self.navigator.branch(), self.site
        try:
            navigator.send(Request(checkpoint.url or ""), self.navigator.view.page.url)
        except DeepwellError:
            return False
        page = read(navigator.view, site.wrapper, site.key)
        if [each.digest for each in page.fingerprints] != checkpoint.marks:
            return False
        self.navigator.close()
        self.navigator, self.trace.more_pages = navigator, True
        self.start_at(page, site)
        return True

    def start_at(self, page: PageRecords, site: Site) -> None:
        """Make a page the current one, and read on from it with this site's wrapper."""
        # The query that first meets a site's paging has the browser at hand.
        is_untried = self.trace.submitted == "browser" and self._saved.paging == "unseen"
        self._paginator = Paginator(
            site, self.navigator, page, is_untried=is_untried and not self._is_control
        )
        self._reader = EvidenceReader(site, self.submission)
        self._current = TurnedPage(page, list(range(len(page.records))))
        if site.wrapper and site.detail:
            self._details = Details(self.navigator, site)

    def next(self, counts: Counts) -> ResultPage | End:
        paginator, sections = self._paginator, self._sections
        turned = None if self._is_overview and not self._pages_on() else paginator.next(counts)
        findings = paginator.take_findings()
        if paginator.scripts_change_values:
            self.trace.served_as_drawn = False
        if turned:
            self._current, self.trace.more_pages = turned, True
            if turned.new:
                self.trace.paging = "browser" if self.navigator.tab else "http"
            return self._result_page(counts, findings)
        if not sections or not (found := sections.next()):
            return End((*findings, *(sections.findings if sections else ())))
        self._section, page = found
        self._paginator = Paginator(self.site, self.navigator, page)
        self._current = TurnedPage(page, list(range(len(page.records))))
        # What spoke against the end of the last section is not about this one.
        prefix = f"before {self._section.label}"
        earlier = (each for each in findings if not (each.yields_to_total and counts.confirmed))
        firm = {"yields_to_total": False}
        kept = [
            each.model_copy(update={"topic": f"{each.topic} {prefix}", **firm}) for each in earlier
        ]
        return self._result_page(Counts(), kept)

    def with_larger_page(self, first: ResultPage) -> ResultPage:
        """Return the first page in the largest size that the site offers, and read on from it.

        It is taken only if it starts with the records of `first` and is as long as it should be.
        """
        site, small, stated = self.site, self.page, first.evidence.total
        count, url = len(small.records), small.view.page.url or ""
        requests = [*self.submission.requests, *self.navigator.requests()]
        sent = next((one for one in reversed(requests) if one.url == url), Request(url))
        offer = larger_page(small.view, small.nodes, count, site.form, sent)
        if not offer or offer.name in dict(parse_qsl(urlsplit(site.url).query)):
            return first
        navigator = self.navigator.branch()
        try:
            navigator.send(offer.request, url)
        except DeepwellError as error:
            log.info("Keeping the site's usual page size, since: %s", error)
            return first
        page = read(navigator.view, site.wrapper, site.key)
        total = self._reader.read(page, 1, None)[0]
        has_next = Paginator(site, navigator, page).next_control(Counts())
        size, exact = len(page.records), not stated.rough and stated.total
        is_whole = size == exact if exact and exact < offer.size else size == offer.size
        is_whole |= not (exact or has_next) and size < offer.size
        is_same = page.records[:count] == small.records and total.total == stated.total
        if not (is_whole and is_same and size > count and (has_next or size == (exact or size))):
            if size > count:  # The site may keep the size in its session.
                navigator.send(with_parameter(sent, offer.name, str(count)), url)
            return first
        log.info("Reading pages of %d records, the most that the site offers.", offer.size)
        self.navigator, self.trace.more_pages = navigator, True
        self.start_at(page, site)
        self.opening = replace(self.opening, has_next=bool(has_next))
        larger = self._result_page(Counts(), list(first.evidence.findings))
        blanks = first.evidence.suppressed_fields
        return replace(larger, evidence=replace(larger.evidence, suppressed_fields=blanks))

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
                changes = [_misread(text) for text in detail_drift(profile, details.first)]
        missing = [contradicted("read", "details", details.problem)] if details.problem else []
        return [*changes, *missing]

    @property
    def _is_overview(self) -> bool:
        return bool(self._sections and self._sections.sections.is_overview and not self._section)

    def _pages_on(self) -> bool:
        """Return whether an overview has pages of its own, apart from its groups' links."""
        step = self._paginator.next_control(Counts())
        return bool(step and not step.appends)

    def _open(self, first: FirstPage, unread: tuple[str, ...] | None = None) -> ResultPage | End:
        """Take a page as the query's first, and return it."""
        trace, page, self._first = self.trace, first.page, first
        trace.wrapper, trace.profile, trace.unread_markup = first.wrapper, None, unread
        if first.wrapper and unread is None and not self._saved.wrapper:
            trace.unread_markup = common_unread_markup(page)
        if first.wrapper and not self._saved.wrapper:
            examples = digested(first.wrapper.examples)  # Nobody chose these records.
            trace.wrapper = first.wrapper.model_copy(update={"examples": examples})
        self.opening = Opening(
            is_unchanged=first.is_unchanged,
            unsent=self.submission.unsent(self.navigator),
            unasked_total=first.unasked_total,
            appearance=first.appearance,
            is_bare=first.is_bare,
        )
        if not page.records:
            return End(tuple(first.findings))
        site, self._sections, step = self.site, None, None
        if not first.is_record_page:
            step = Paginator(site, self.navigator, page).next_control(Counts())
            if self.navigator.tab and not self._keep_browser:
                page = self._without_browser(page, step)
                if trace.unread_markup is not None and page is not first.page:
                    served = common_unread_markup(page)
                    trace.unread_markup = tuple(dict.fromkeys([*trace.unread_markup, *served]))
            self._sections = SectionReader(site, self.navigator, page, trace)
        self.start_at(page, self.site)
        sections = self._sections.sections if self._sections else Sections()
        links = [step.url] if step else [each.url for each in sections.others]
        self.opening = replace(
            self.opening,
            has_next=bool(step or sections.others),
            has_sections=bool(sections.others),
            needs_session=self._needs_session(links),
        )
        result = self._result_page(Counts(), first.findings)
        evidence = replace(
            result.evidence, is_overview=sections.is_overview, sum_of_sections=sections.total
        )
        return replace(
            result,
            evidence=evidence if first.is_record_page else self._with_profile(page, evidence),
        )

    def _needs_session(self, links: list[str | None]) -> bool:
        """Return whether another query could replace this one, given the links that lead on."""
        if links and all(url and carries([Request(url)], self._sent_values()) for url in links):
            return False
        # A login shares one session on the server with the control queries.
        may_go_on = bool(links) or self.navigator.view.has_scripts
        has_login = self.navigator.session.has_login
        return (self.submission.navigated and bool(links)) or (has_login and may_go_on)

    def _sent_values(self) -> list[str]:
        return [value for each in self.trace.constraints for value in each.sent]

    def _without_browser(self, drawn: PageRecords, drawn_step: NextPage | None) -> PageRecords:
        """Return the page to go on from, and leave the browser if scripts play no part in it."""
        site = self.site
        plain = None if self._broken_streams() else self.submission.served_page(drawn, site)
        self.trace.served_as_drawn = bool(plain)
        if not plain or not self.submission.served:
            log.info("Staying in the browser, since scripts draw the records.")
            return drawn
        step = Paginator(site, self.navigator, plain).next_control(Counts())
        if not (step and drawn_step and step.url == drawn_step.url):
            log.info("Staying in the browser, since the served page has no way to a next one.")
            return drawn
        if not next_request(step, plain.view):
            log.info("Staying in the browser, since a script turns the pages.")
            return drawn
        log.info("Going on by plain HTTP, since the served page has the same records and pager.")
        self.navigator.set_response(self.submission.served)
        return plain

    def _result_page(self, counts: Counts, findings: list[Finding]) -> ResultPage:
        turned, section, served = self._current, self._section, self.submission.served
        page, new, source = turned.page, turned.new, turned.page.view.page
        is_first = not counts.pages and not section
        markup = (
            served.shown_page(source.source) if served and is_first and source.scripted else None
        )
        total, own = self._reader.read(page, counts.pages + 1, markup)
        if self._first.is_record_page:
            total, own = ReportedTotal(), []
        elif section and section.count and not total.totals:
            total = replace(total, totals=(section.count,))
        evidence = PageEvidence(
            total,
            len(new),
            turned.repeats,
            turned.appends,
            agreements(page, self.trace.constraints, new if turned.appends else None),
            (*findings, *own, *self._broken_streams()),
            section=section.label if section else "",
        )
        known = identities(page, new, counts.records) if self._saved.split else [[]] * len(new)
        rows = [Row(page.records[at], identity) for at, identity in zip(new, known, strict=True)]
        before = 0 if turned.appends else counts.records + counts.repeats
        keys = keys_of_records(page.fingerprints, page.records, before)
        return ResultPage(
            rows,
            [keys[at] for at in new],
            page.fingerprints,
            evidence,
            source.url,
            source.fetched_at,
            turned.linked and not self.navigator.tab,
            is_first
            or all(a.is_complete for a in evidence.agreement.values())
            or self._carries_query(),
        )

    def _broken_streams(self) -> list[Finding]:
        tab = self.navigator.tab
        messages = tab.network.broken_streams[-1:] if tab else []
        text = "A stream that may bring rows did not open: {}"
        found = (contradicted("whole", "stream", text.format(each)) for each in messages)
        return list(map(unless_total_matches, found))

    def _carries_query(self) -> bool:
        """Return whether the latest requests had the query's values, or a token for them."""
        requests = self.navigator.requests()
        texts = (f"{each.url.split('/', 3)[-1]} {each.body[:2000]!r}" for each in requests)
        has_token = any(_TOKEN.search(unquote_plus(text)) for text in texts)
        return not requests or has_token or carries(requests, self._sent_values())

    def _with_profile(self, first: PageRecords, evidence: PageEvidence) -> PageEvidence:
        """Return the evidence with the first page's drift from the saved profile, or profile it."""
        wrapper, saved = self.site.wrapper, self._saved.profile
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
        findings = (*evidence.findings, *map(_misread, changes))
        return replace(evidence, findings=findings, suppressed_fields=tuple(moved))


def _misread(message: str) -> Finding:
    return contradicted("read", message, message)
