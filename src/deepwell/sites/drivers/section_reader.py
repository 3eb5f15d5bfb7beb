"""Opens the other sections of a list, one after another."""

import logging
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from deepwell.errors import SiteError
from deepwell.language import paging
from deepwell.language.matching import match_key
from deepwell.sites.completeness.findings import (
    Finding,
    contradicted,
    unless_total_matches,
    unproven,
)
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.page_evidence import agreements
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.routes.paging.next_request import next_request
from deepwell.sites.routes.paging.next_step import NextPage
from deepwell.sites.routes.paging.sections import Section, find_control, find_sections
from deepwell.sites.routes.reading.page_status import classify_page
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.routes.reading.totals import own_lines, read_stated
from deepwell.sites.routes.submitting.submission import carries
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import control_names

log = logging.getLogger(__name__)

_LOOKS_FOR_A_LATE_SECTION = 4
_BY_ITSELF = "To read them, query their address with --no-form."


class SectionReader:
    """Finds the sections on a query's first page, and gives the first page of each."""

    def __init__(self, site: Site, navigator: Navigator, first: PageRecords, trace: Trace) -> None:
        self._site = site
        self._navigator = navigator
        self._first = first
        self._trace = trace
        asked = {match_key(term.value) for each in trace.constraints for term in each.terms}
        kept = _query_parameters(first.view.page.url, trace)
        stated = read_stated(own_lines(first.view, first.nodes), len(first.records))
        self.sections = find_sections(first.view, first.nodes, kept, asked, stated.total)
        self._pending = list(self.sections.others)
        self._first_pages = [first.fingerprints]
        self.findings: list[Finding] = []
        if self._pending:
            log.info("The list has further sections: %s.", _labels(self._pending))

    def next(self) -> tuple[Section, PageRecords] | None:
        """Return the next section that has records, with its first page."""
        while self._pending:
            section = self._pending.pop(0)
            page = self._open(section)
            is_new = page and page.records and page.fingerprints not in self._first_pages
            if page and is_new and self._keeps_query(page):
                self._first_pages.append(page.fingerprints)
                return section, page
            topic, under = f"section {section.label}", f"The results under '{section.label}'"
            if not page or (section.count and page.records and not is_new):
                found = contradicted("whole", topic, f"{under} could not be opened. {_BY_ITSELF}")
                self.findings.append(unless_total_matches(found))
            elif is_new or (not page.records and (section.count or section.must_have_records)):
                message = f"{under} were not read, since they seem to be another list."
                found = unproven("whole", topic, f"{message} {_BY_ITSELF}")
                self.findings.append(unless_total_matches(found))
        return None

    def _keeps_query(self, page: PageRecords) -> bool:
        """Return whether a section's request has the query, or its rows answer no worse."""
        constraints = self._trace.constraints
        values = [value for each in constraints for value in each.sent]
        if not constraints or carries(self._navigator.requests(), values):
            return True
        ours, theirs = (agreements(each, constraints) for each in (self._first, page))
        visible = [key for key, each in ours.items() if each.is_mostly]
        return all(theirs[key].is_mostly for key in visible)

    def _open(self, section: Section) -> PageRecords | None:
        navigator, previous = self._navigator, self._navigator.view
        if section.url:
            navigator.goto(section.url)
        elif not self._press(section):
            return None
        page = read(navigator.view, self._site.wrapper, self._site.key)
        for _ in range(_LOOKS_FOR_A_LATE_SECTION if navigator.tab and section.count else 0):
            if not page.records or page.fingerprints in self._first_pages:
                navigator.wait()
                page = read(navigator.view, self._site.wrapper, self._site.key)
        status = None if page.records else classify_page(page.view, previous)
        if status and status.kind not in ("empty", "refused"):
            raise SiteError(f"The results under '{section.label}' are missing. {status.message}")
        return page

    def _press(self, section: Section) -> bool:
        navigator = self._navigator
        control = find_control(navigator.view, section)
        if control and not navigator.tab:
            step = NextPage(control.element, None, "another section")
            if request := next_request(step, navigator.view):
                navigator.send(request, navigator.view.page.url)
                return True
            navigator.open_tab()
            control = find_control(navigator.view, section)
        if control:
            navigator.click(control.element)
        return control is not None


def _query_parameters(url: str | None, trace: Trace) -> set[tuple[str, str]]:
    """Return the parameters of a result page's address that the user or the form set."""
    pairs = parse_qsl(urlsplit(url or "").query)
    if not trace.form:
        return {pair for pair in pairs if not paging.PAGE_PARAMETER.fullmatch(pair[0])}
    names, values = control_names(trace.form), {v for e in trace.constraints for v in e.sent}
    buttons = {control.name for control in trace.form.controls if control.label}
    return {pair for pair in pairs if pair[0] in names - buttons or pair[1] in values}


def _labels(sections: Sequence[Section]) -> str:
    return ", ".join(section.label for section in sections)
