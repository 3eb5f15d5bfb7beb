"""Walks one query's results to the last page."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass

from deepwell import limits, wrappers
from deepwell.errors import BrowserError, LimitError, SiteError
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.completeness.page_status import classify_page
from deepwell.sites.completeness.totals import own_lines, read_stated
from deepwell.sites.completeness.truncation import truncation_sign
from deepwell.sites.drivers.first_page import LATE_RESULTS_SECONDS
from deepwell.sites.drivers.html import PageRecords, read
from deepwell.sites.drivers.navigator import Navigator, plain_request
from deepwell.sites.paging.next_step import NextPage, next_elsewhere, next_step
from deepwell.sites.paging.overlap import Deduplicator
from deepwell.sites.site import Site

_UNPROMISED_SECONDS = 0.8
_MOST_IDLE_PAGES = 3
_PLACED = re.compile(r"translate|(?<![\w-])top:")


@dataclass(frozen=True)
class Turn:
    """A page, and which of its records are new."""

    extracted: PageRecords
    new: list[int]
    appends: bool = False
    linked: bool = False
    """Whether its URL alone leads back to it."""


def _looks_full(count: int) -> bool:
    """Whether a site might have chosen this as its page size."""
    return count > 0 and any(count % factor == 0 for factor in (5, 6, 8))


class Walk:
    def __init__(
        self, site: Site, navigator: Navigator, before: VisiblePage | None, tally: Counts
    ) -> None:
        self._site = site
        self._navigator = navigator
        self._furniture = before.all_lines if before else frozenset()
        self._earlier = before.page if before else None
        self._overlap = Deduplicator()
        self._idle_pages = 0
        self._page_ends_at = 0
        self._scrolls_within_pages = 0
        self._first: PageRecords | None = None
        self.is_turning = False
        self.tally = tally
        self.paging = site.paging
        self.doubt: str | None = None
        """Why the end may not be the end. A matching total overrules it."""

    def step_from(self, extracted: PageRecords) -> NextPage | None:
        position = max(self.tally.pages - self._scrolls_within_pages, 1)
        given = self.tally.records or len(extracted.records)
        return next_step(extracted.view, extracted.nodes, position, self._site.next_label, given)

    def turns(self, first: PageRecords, *, resumed: bool = False) -> Iterator[Turn]:
        """Each page from this one on. A page that was `resumed` has been given already."""
        turn: Turn | None = Turn(first, list(range(len(first.records))))
        while turn:
            self._overlap.accept(turn.extracted.fingerprints, appends=turn.appends)
            if not resumed:
                self._count(turn)
                yield turn
            resumed = False
            if self.tally.pages >= limits.PAGES_A_QUERY:
                raise LimitError(f"Stopped at {limits.PAGES_A_QUERY:,} pages. Narrow the query.")
            self.is_turning = True
            turn = self._next(turn.extracted)
            self.is_turning = False

    def _count(self, turn: Turn) -> None:
        extracted, tally = turn.extracted, self.tally
        lines = own_lines(extracted.view, extracted.nodes)
        shown = len(extracted.records)
        stated = read_stated(lines, shown, self._furniture)
        # A list that is shown before any query has its true total on the form's page too.
        if not stated.totals and (unasked := read_stated(lines, shown, spans_only=True)).totals:
            stated = unasked
        tally.note(stated)
        self._page_ends_at = stated.last or 0
        self._look_for_skipped(extracted)
        if sign := truncation_sign(
            extracted.view.page, set(lines) - self._furniture, self._earlier
        ):
            self.doubt = f"Page {tally.pages + 1} {sign}, so records may be missing. Run it again."
        self._earlier = extracted.view.page
        tally.pages += 1
        tally.records += len(turn.new)
        if not turn.appends and shown < tally.records:
            tally.repeats += shown - len(turn.new)

    def _look_for_skipped(self, extracted: PageRecords) -> None:
        """With no total to check, look for rows that the wrapper passed over."""
        first = self._first = self._first or extracted
        wrapper = self._site.wrapper
        if not wrapper or self.tally.stated.totals or not extracted.records:
            return
        # What the wrapper leaves out of the first page is meant, if it was taught on a list.
        has_seen_a_list = len(wrapper.examples) != 1
        if has_seen_a_list and len(extracted.records) >= len(first.records):
            return
        meant = len(wrapper.skipped(first.view.page)) if has_seen_a_list else 1
        if (extra := len(wrapper.skipped(extracted.view.page))) > meant:
            self.doubt = (
                f"Page {self.tally.pages + 1} has {extra} rows that look like records but that "
                "the wrapper does not take. Teach it that page in the studio."
            )

    def _next(self, extracted: PageRecords) -> Turn | None:
        step = self.step_from(extracted)
        if step and step.tentative and self.tally.confirmed:
            return None
        if step and not step.appends and self._has_undrawn_rows(extracted):
            if turn := self._scroll(expected=False):
                self._scrolls_within_pages += 1
                return turn
            step = self.step_from(extracted := self._read())
        if step and (turn := self._take(step, extracted)):
            return turn
        if step and not step.appends:
            return None
        if not step and (url := next_elsewhere(extracted.view, extracted.nodes)):
            self.doubt = f"The next page is on another site, so it was not read: {url}"
        if not self._navigator.tab and not self._may_scroll(extracted):
            return None
        return self._scroll(expected=self.tally.expects_more)

    def _has_undrawn_rows(self, extracted: PageRecords) -> bool:
        """A grid may have pages, and draw only the rows of a page that are in view."""
        if not self._navigator.tab or not extracted.spans:
            return False
        row = extracted.spans[-1][0]
        placed = isinstance(row, Element) and _PLACED.search(row.attr("style") or "")
        return bool(placed) or self.tally.records < self._page_ends_at

    def _take(self, step: NextPage, extracted: PageRecords) -> Turn | None:
        navigator = self._navigator
        request = None if navigator.tab else plain_request(step, extracted.view)
        if request:
            navigator.send(request, extracted.view.page.url)
            turn = self._turn(step.appends, linked=request.method == "GET")
        else:
            if not navigator.tab:
                navigator.open_tab()
                extracted = self._read()
                self._overlap.accept(extracted.fingerprints, appends=True)
                step = self.step_from(extracted) or step
                if step.element.closest("html") != extracted.view.page.document.root:
                    return None
            navigator.click(step.element)
            turn = self._await(step.appends, expected=step.certain or self.tally.expects_more)
        if turn.new:
            self.paging, self._idle_pages = "browser" if navigator.tab else "http", 0
            return turn
        return self._at_dead_end(step, turn, extracted)

    def _at_dead_end(self, step: NextPage, turn: Turn, previous: PageRecords) -> Turn | None:
        """A step brought nothing new: the end, a fault, or a page to pass over."""
        extracted, page = turn.extracted, self.tally.pages + 1
        if fault := self._navigator.fault():
            raise fault
        # Many sites offer a next page whether or not there is one. A short page shows the end.
        size = len(self._first.records) if self._first else 0
        was_full = len(previous.records) == size and (page > 2 or _looks_full(size))
        if not extracted.records:
            return self._at_empty_page(turn, previous, expected=step.certain, was_full=was_full)
        if self._overlap.is_last(extracted.fingerprints):
            if step.certain or (page == 2 and was_full and step.url and not step.tentative):
                self.doubt = f"The link to page {page} shows page {page - 1} again."
        elif self._overlap.is_repeat(extracted.fingerprints):
            self.doubt = f"The link to page {page} leads back to an earlier page."
        elif self._idle_pages < _MOST_IDLE_PAGES:
            self._idle_pages += 1
            return turn
        else:
            self.doubt = f"From page {page - _MOST_IDLE_PAGES} on, the pages only repeat records."
        return None

    def _at_empty_page(
        self, turn: Turn, previous: PageRecords, *, expected: bool, was_full: bool
    ) -> Turn | None:
        view, page = turn.extracted.view, self.tally.pages + 1
        status = classify_page(view, previous.view)
        past_the_end = view.page.status == 404 and not (expected or was_full)
        if status and status.kind != "empty" and not past_the_end:
            raise SiteError(f"Page {page} is missing. {status.message}")
        if not status and wrappers.guess(view.page, unlike=previous.view.page):
            self.doubt = f"Page {page} has no records that the wrapper fits."
            return None
        # A site that filters after it has cut its pages may leave one empty.
        goes_on = not status and (was_full or self._idle_pages) and self.step_from(turn.extracted)
        if goes_on and self._idle_pages < _MOST_IDLE_PAGES:
            self._idle_pages += 1
            return turn
        news = [line for line in view.all_lines - previous.view.all_lines if len(line.split()) > 3]
        if expected or (was_full and not status and (news or not view.all_lines)):
            said = f' It says: "{min(news)[:200]}"' if news else ""
            self.doubt = f"Page {page} has no records.{said}"
        return None

    def _may_scroll(self, extracted: PageRecords) -> bool:
        """Whether to look in the browser for more than the served page has."""
        count, profile = len(extracted.records), self._site.profile
        untried = self.paging == "unseen" and (not profile or count > profile.page_size)
        wanted = (
            self.tally.expects_more or self.paging == "browser" or (untried and _looks_full(count))
        )
        if (
            wanted
            and extracted.view.has_scripts
            and self.paging != "http"
            and not self.tally.confirmed
        ):
            try:
                self._navigator.open_tab()
            except BrowserError as error:
                self.doubt = f"Scripts may load more results, but: {error}"
        return self._navigator.tab is not None

    def _scroll(self, *, expected: bool) -> Turn | None:
        navigator = self._navigator
        for to_end in (False, True):
            extracted = self._read()
            if new := self._overlap.new(extracted.fingerprints, appends=True):
                return Turn(extracted, new, appends=True)
            if not extracted.view.has_scripts or not extracted.records:
                return None
            navigator.scroll(extracted.spans[-1][0], to_end=to_end)
            turn = self._await(True, expected=expected) if to_end else self._turn(True)
            if turn.new:
                if to_end and len(turn.new) == len(turn.extracted.fingerprints):
                    self.doubt = "The list jumped as it scrolled, and may have skipped records."
                self.paging = "browser"
                return turn
            if fault := navigator.fault():
                self.doubt = f"Scrolling asked for more, but: {fault}"
        return None

    def _await(self, appends: bool, *, expected: bool) -> Turn:
        deadline = time.monotonic() + (LATE_RESULTS_SECONDS if expected else _UNPROMISED_SECONDS)
        while not (turn := self._turn(appends)).new and time.monotonic() < deadline:
            self._navigator.wait()
        return turn

    def _read(self) -> PageRecords:
        return read(self._navigator.view, self._site.wrapper, self._site.key)

    def _turn(self, appends: bool, *, linked: bool = False) -> Turn:
        extracted = self._read()
        new = self._overlap.new(extracted.fingerprints, appends=appends)
        if (
            not appends
            and 0 < len(new) < len(extracted.fingerprints)
            and self._are_equals(extracted)
        ):
            new = list(range(len(extracted.fingerprints)))
        return Turn(extracted, new, appends, linked)

    def _are_equals(self, extracted: PageRecords) -> bool:
        """Whether records that seem to repeat are others that equal them, as the count shows."""
        if any(
            fingerprint.identifies for fingerprint in extracted.fingerprints
        ) or self._overlap.grows(extracted.fingerprints):
            return False
        stated = read_stated(extracted.view.lines(set(extracted.nodes)), len(extracted.records))
        steady = stated.total is not None and stated.total == self.tally.stated.total
        return steady and stated.first in (None, self.tally.records + 1)
