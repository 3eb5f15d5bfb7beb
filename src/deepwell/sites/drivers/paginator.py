"""Turns the pages of an HTML result list, by its controls or by scrolling."""

import logging
import time
from dataclasses import dataclass, field

from deepwell import wrappers
from deepwell.errors import BrowserError, SiteError
from deepwell.language.regex import regex
from deepwell.pages.tree import Element
from deepwell.sites.completeness.findings import (
    EMPTY_PAGE,
    MOVED,
    Finding,
    early_end,
    shown,
    unless_total_matches,
    unproven,
)
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.evidence.tally import Counts, Repeats
from deepwell.sites.identity.record_id import are_numbered
from deepwell.sites.identity.repeats import Deduplicator
from deepwell.sites.routes.paging.next_request import next_request
from deepwell.sites.routes.paging.next_step import (
    NextPage,
    is_usual_page_size,
    next_elsewhere,
    next_step,
)
from deepwell.sites.routes.reading.first_page import LATE_RESULTS_SECONDS
from deepwell.sites.routes.reading.page_status import classify_page
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.routes.reading.script_check import ScriptCheck
from deepwell.sites.routes.reading.totals import read_stated
from deepwell.sites.site import Site

log = logging.getLogger(__name__)

_UNEXPECTED_RESULTS_SECONDS = 0.8
_MOST_PAGES_WITHOUT_NEW_RECORDS = 3
# Reading a list takes time in step with its length, so a long one grows by this share in between.
_GROWTH_PER_READING = 1 / 8
_REFRESH = "meta[http-equiv=refresh i]"
_POSITIONED = regex(r"translate|(?<![\w-])top:")


@dataclass(frozen=True)
class TurnedPage:
    """A page, and the indexes of its records that are new."""

    page: PageRecords
    new: list[int]
    appends: bool = False
    """Whether it still shows the earlier records."""
    linked: bool = False
    """Whether its URL alone leads back to it."""
    repeats: Repeats = field(default_factory=Repeats)


class Paginator:
    """Goes from a page of results to the following ones, and leaves out repeated records."""

    def __init__(
        self, site: Site, navigator: Navigator, first: PageRecords, *, is_untried: bool = False
    ) -> None:
        self._site = site
        self._navigator = navigator
        self._page = self._latest = first
        self._page_size = len(first.records)
        self._paging = site.paging
        self._counts = Counts()
        self._seen = Deduplicator()
        self._seen.accept(first.fingerprints)
        self._idle_pages = 0
        self._grows = False
        self._scrolls_within_pages = 0
        self._findings: list[Finding] = []
        self._scripts = ScriptCheck(first, is_untried=is_untried)
        self.scripts_change_values = False

    def next(self, counts: Counts) -> TurnedPage | None:
        """Return the next page, or None at the end. `counts` covers the pages so far."""
        self._counts = counts
        # Opening the rows' own pages leaves the browser with a newer copy of this one.
        if self._site.detail and self._navigator.tab:
            self._page = self._read()
        if turned := self._turn():
            self._page, self._grows = turned.page, self._seen.grows(turned.page.fingerprints)
            self._seen.accept(turned.page.fingerprints, appends=turned.appends)
        return turned

    def take_findings(self) -> list[Finding]:
        """Return why the latest turn may have missed records, and forget it."""
        findings, self._findings = self._findings, []
        return findings

    def next_control(self, counts: Counts) -> NextPage | None:
        """Return the control that leads on from the current page."""
        page, position = self._page, max(counts.pages - self._scrolls_within_pages, 1)
        given = counts.records or len(page.records)
        return next_step(page.view, page.nodes, position, self._site.next_label, given)

    def _turn(self) -> TurnedPage | None:
        counts = self._counts
        if self._page.is_last:
            return None
        step = self.next_control(counts)
        if step and step.tentative and counts.confirmed:
            return None
        if step and not step.appends and self._has_undrawn_rows():
            if turned := self._scroll(expected=False):
                self._scrolls_within_pages += 1
                return turned
            self._page = self._read()
            step = self.next_control(counts)
        log.info("After page %d: %s.", counts.pages, step or "no control leads to a next page")
        if turned := self._load_ahead(step):
            return turned
        if step and (turned := self._follow(step)):
            return turned
        if step and not step.appends:
            return None
        if not step and (url := next_elsewhere(self._page.view, self._page.nodes)):
            self._findings.append(
                early_end(f"The next page is on another site, so it was not read: {url}")
            )
        if not self._navigator.tab and not self._open_tab_to_scroll():
            return None
        return self._scroll(expected=counts.expects_more)

    def _has_undrawn_rows(self) -> bool:
        """Return whether the page is a grid that draws only the rows in view."""
        page = self._page
        if not self._navigator.tab or not page.spans:
            return False
        row = page.spans[-1][0]
        if isinstance(row, Element) and _POSITIONED.search(row.attr("style") or ""):
            return True
        stated = read_stated(page.view.lines(set(page.nodes)), len(page.records), spans_only=True)
        return self._counts.records < (stated.last or 0)

    def _load_ahead(self, step: NextPage | None) -> TurnedPage | None:
        """Return a long, growing list after several loads, or None if it is to take one."""
        page, navigator = self._page, self._navigator
        times = int(len(page.records) * _GROWTH_PER_READING / self._page_size)
        is_counted_by_page = self._counts.stated.pages or self._site.detail
        if times < 2 or not (self._grows and navigator.tab) or is_counted_by_page:
            return None
        holder = page.spans[-1][0].parent
        if not isinstance(holder, Element) or (step and (step.typed or not step.appends)):
            return None
        navigator.load_more(holder, step.element if step else None, times)
        if fault := navigator.take_error():
            self._findings.append(early_end(f"The list asked for more, but: {fault}"))
        turned = self._await(True, expected=False)
        # The controls that were found belong to the page as it was before.
        self._page, self._grows = turned.page, False
        return turned if turned.new else self._turn()

    def _follow(self, step: NextPage) -> TurnedPage | None:
        navigator = self._navigator
        if request := None if navigator.tab else next_request(step, self._page.view):
            navigator.send(request, self._page.view.page.url)
            self._draw_if_scripted()
            turned = self._take_in(step.appends, linked=request.method == "GET")
        else:
            if not navigator.tab:
                navigator.open_tab()
                self._page = self._read()
                self._seen.accept(self._page.fingerprints, appends=True)
                step = self.next_control(self._counts) or step
                if step.element.closest("html") != self._page.view.page.document.root:
                    return None
            if step.typed:
                navigator.enter(step.element, step.typed, step.button)
            else:
                navigator.click(step.element)
            turned = self._await(step.appends, expected=step.certain or self._counts.expects_more)
        if turned.new:
            self._paging, self._idle_pages = "browser" if navigator.tab else "http", 0
            return turned
        return turned if self._passes_over(step, turned.page) else None

    def _draw_if_scripted(self) -> None:
        """Show a served page in the browser if scripts may change it, and stay there if they do."""
        navigator, served = self._navigator, self._read()
        response = navigator.response
        is_waiting = not served.records and served.view.page.document.select_one(_REFRESH)
        is_needed = is_waiting or self._scripts.is_new(served)
        if not response or not (self._scripts.is_untried(served) or is_needed):
            return
        try:
            navigator.open_tab()
        except BrowserError as error:
            message = (
                f"Scripts may change the values on page {self._counts.pages + 1}, but: {error}"
            )
            self._findings += [unproven("read", "scripts", message)] * bool(is_needed)
            return
        if is_waiting:
            self._await(False, expected=True)
        elif self._read().records == served.records:
            self._scripts.accept(served)
            navigator.set_response(response)
        else:
            log.info("Going on in the browser, since scripts change this page's values.")
            self.scripts_change_values = True

    def _passes_over(self, step: NextPage, page: PageRecords) -> bool:
        """Return whether to go on past a page with nothing new, which otherwise ends the list."""
        number = self._counts.pages + 1
        if fault := self._navigator.take_error():
            raise fault
        # Many sites offer a next page whether or not there is one. A short page shows the end.
        size = self._page_size
        was_full = len(self._page.records) == size and (number > 2 or is_usual_page_size(size))
        if not page.records:
            return self._passes_over_empty(page, expected=step.certain, was_full=was_full)
        if self._seen.is_last(page.fingerprints):
            if step.certain or (number == 2 and was_full and step.url and not step.tentative):
                self._findings.append(
                    early_end(f"The link to page {number} shows page {number - 1} again.")
                )
        elif self._seen.is_repeat(page.fingerprints):
            self._findings.append(
                early_end(f"The link to page {number} leads back to an earlier page.")
            )
        elif self._may_idle():
            return True
        else:
            start = number - _MOST_PAGES_WITHOUT_NEW_RECORDS
            self._findings.append(
                early_end(f"From page {start} on, the pages only repeat records.")
            )
        return False

    def _passes_over_empty(self, page: PageRecords, *, expected: bool, was_full: bool) -> bool:
        view, previous, number = page.view, self._page.view, self._counts.pages + 1
        status = classify_page(view, previous)
        past_the_end = view.page.status == 404 and not (expected or was_full)
        if status and status.kind != "empty" and not past_the_end:
            raise SiteError(f"Page {number} is missing. {status.message}")
        if not status and wrappers.guess(view.page, unlike=previous.page):
            self._findings.append(early_end(f"Page {number} has no records that the wrapper fits."))
            return False
        # A site that filters after it has cut its pages may leave one empty.
        self._page = page
        may_go_on = not status and (was_full or self._idle_pages)
        if may_go_on and self.next_control(self._counts) and self._may_idle():
            return True
        if status and was_full and not expected:
            message = f'The link to page {number} leads to "{status.message}". Run it again.'
            self._findings.append(unless_total_matches(unproven("whole", MOVED, message)))
        news = [line for line in view.all_lines - previous.all_lines if len(line.split()) > 3]
        if expected or (was_full and not status and (news or not view.all_lines)):
            said = f' It says: "{min(news)[:200]}"' if news else ""
            self._findings.append(early_end(f"Page {number} has no records.{said}"))
        else:
            self._findings.append(shown("whole", EMPTY_PAGE, "the page after the last is empty"))
        return False

    def _may_idle(self) -> bool:
        self._idle_pages += 1
        return self._idle_pages <= _MOST_PAGES_WITHOUT_NEW_RECORDS

    def _open_tab_to_scroll(self) -> bool:
        """Open the browser if scripts may load more than was served. Return whether it is open."""
        count, profile, counts = len(self._page.records), self._site.profile, self._counts
        untried = self._paging == "unseen" and (not profile or count > profile.page_size)
        wanted = counts.expects_more or self._paging == "browser"
        wanted |= untried and is_usual_page_size(count)
        possible = self._page.view.has_scripts and self._paging != "http" and not counts.confirmed
        if wanted and possible:
            try:
                self._navigator.open_tab()
            except BrowserError as error:
                self._findings.append(early_end(f"Scripts may load more results, but: {error}"))
        return self._navigator.tab is not None

    def _scroll(self, *, expected: bool) -> TurnedPage | None:
        for to_end in (False, True):
            page = self._read()
            if new := self._seen.new(page.fingerprints, appends=True):
                return TurnedPage(page, new, appends=True)
            if not page.view.has_scripts or not page.records:
                return None
            self._navigator.scroll(page.spans[-1][0], to_end=to_end)
            turned = self._await(True, expected=expected) if to_end else self._take_in(True)
            if turned.new:
                log.info("Scrolling brought %d more records.", len(turned.new))
                if to_end and len(turned.new) == len(turned.page.records):
                    self._findings.append(
                        early_end("The list jumped as it scrolled, and may have skipped records.")
                    )
                self._paging = "browser"
                return turned
            if fault := self._navigator.take_error():
                self._findings.append(early_end(f"Scrolling asked for more, but: {fault}"))
        return None

    def _await(self, appends: bool, *, expected: bool) -> TurnedPage:
        patience = LATE_RESULTS_SECONDS if expected else _UNEXPECTED_RESULTS_SECONDS
        deadline = time.monotonic() + patience
        while not (turned := self._take_in(appends)).new and time.monotonic() < deadline:
            self._navigator.wait()
        return turned

    def _read(self) -> PageRecords:
        view = self._navigator.view
        if self._latest.view is not view:
            self._latest = read(view, self._site.wrapper, self._site.key)
        return self._latest

    def _take_in(self, appends: bool, *, linked: bool = False) -> TurnedPage:
        page, counts, seen = self._read(), self._counts, self._seen
        prints = page.fingerprints
        numbered = not appends and are_numbered(prints, counts.records + counts.repeats)
        new = seen.new(prints, appends=appends, numbered=numbered)
        if appends or seen.grows(prints):
            return TurnedPage(page, new, appends, linked)
        if new and seen.has_equal_elsewhere(prints):
            message = (
                f"Page {counts.pages + 1} has a row that an earlier page had, with no id to tell "
                "whether it is a second record or the order shifts. Sort by a unique field."
            )
            self._findings.append(unproven("whole", "equal rows", message))
        if 0 < len(new) < len(page.records) and self._repeats_are_equals(page):
            new = list(range(len(page.records)))
        return TurnedPage(page, new, appends, linked, seen.repeats(prints, new))

    def _repeats_are_equals(self, page: PageRecords) -> bool:
        """Return whether the total shows that seeming repeats are other, equal records."""
        prints = page.fingerprints
        if any(each.identifies for each in prints) or self._seen.grows(prints):
            return False
        stated = read_stated(page.view.lines(set(page.nodes)), len(page.records))
        steady = stated.total is not None and stated.total == self._counts.stated.total
        return steady and stated.first in (None, self._counts.records + 1)
