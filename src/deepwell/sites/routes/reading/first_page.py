"""Waits for the answer to a submitted form, and reads its records or why it has none."""

import time
from dataclasses import dataclass, field
from itertools import chain

from deepwell import wrappers
from deepwell.errors import BrowserError
from deepwell.language import messages
from deepwell.language.matching import fold, match_key
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.completeness.findings import END, Finding, contradicted, shown, unproven
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.page_evidence import agreements
from deepwell.sites.identity.record_id import RecordSet, keys_of_records
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.echo import narrower_dates, other_words
from deepwell.sites.routes.reading.empty_page import appearance, is_bare
from deepwell.sites.routes.reading.page_status import PageStatus, classify_page
from deepwell.sites.routes.reading.record_page import RecordPage
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.routes.reading.totals import own_lines, read_stated
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.constraint import DateRange
from deepwell.wrappers import Wrapper

LATE_RESULTS_SECONDS = 8
_ANSWERED_PAGE_SECONDS = 1.5
_BUSY_PAGE_SECONDS = 45
_BUSY = (
    "[aria-busy=true], [role=progressbar], [class*=spinner i], [class*=loading i], "
    "[http-equiv=refresh i]"
)
_LONGEST_NOTICE = 200


@dataclass
class FirstPage:
    """The page that a query led to."""

    page: PageRecords
    wrapper: Wrapper | None
    findings: list[Finding] = field(default_factory=list)
    is_unchanged: bool = False
    unasked_total: int = 0
    appearance: str | None = None
    is_bare: bool = False
    is_record_page: bool = False


class FirstPageReader:
    """Reads the navigator's page as the answer to a submission."""

    def __init__(self, navigator: Navigator, submission: Submission, site: Site) -> None:
        self._navigator = navigator
        self._submission = submission
        self._site = site
        self._before = submission.before
        self._known = self._before.all_lines if self._before else frozenset()
        self._constraints = submission.trace.constraints
        self._was_live = navigator.tab is not None
        self.words = [w for each in self._constraints for w in each.words]
        """What was searched for, as match keys."""

    def wait(self, wrapper: Wrapper | None, *, patient: bool = True) -> FirstPage:
        """Return the page once it shows its answer, or once waiting for that has been given up."""
        started = time.monotonic()
        while True:
            first = self.read(wrapper)
            patience = self._patience(first, wrapper, patient)
            # On a page taken over from plain HTTP, a failed request may be no part of the answer.
            is_relevant = patience and (self._was_live or not first.is_bare)
            if is_relevant and (error := self._navigator.take_error()):
                raise error
            if time.monotonic() - started >= patience or not self._look_again(first):
                return first

    def read(self, wrapper: Wrapper | None) -> FirstPage:
        """Return the page as it is now. With no wrapper, one is guessed."""
        view, key = self._navigator.view, self._site.key
        used = wrapper or self._guess(view)
        first = FirstPage(read(view, used, key), used)
        self._compare_with_before(first)
        is_old = not wrapper and first.is_unchanged and self.words
        if (
            is_old
            and not self._mentions_words(first.page)
            and not next_step(view, first.page.nodes)
        ):
            first.page = PageRecords(view)
        status = self._status(first.page, is_guess=not wrapper)
        if status and status.kind != "empty":
            raise status.error
        # With the old list still in view, the message may be that of a list of suggestions.
        if status and not (first.is_unchanged and self._submission.unsent(self._navigator)):
            found = shown("whole", END, "the site says that there are none")
            return FirstPage(PageRecords(view), wrapper, [found], unasked_total=first.unasked_total)
        if not self._answers(first.page):
            own_page = RecordPage(view, self._before, self.words)
            if record := own_page.read(wrapper):
                found = shown("whole", END, "the site went straight to the record's own page")
                return FirstPage(record, wrapper, [found], is_record_page=True)
            if own_page.seems_one:
                message = (
                    f"The site answered with one record's own page, not a list: {view.page.url}. "
                    "Read it with `deepwell extract` and a wrapper for such pages."
                )
                return FirstPage(PageRecords(view), wrapper, [contradicted("read", END, message)])
        if first.page.records:
            first.findings = self._substitution(first.page)
            return first
        return self._unexplained(view, wrapper, is_unchanged=first.is_unchanged)

    def _patience(self, first: FirstPage, wrapper: Wrapper | None, patient: bool) -> float:
        """Return how long to wait for more than this. It is 0 if the page is the answer."""
        page, view = first.page, first.page.view
        if any(finding.status == "shown" for finding in first.findings):
            return 0
        is_sent = not self._submission.unsent(self._navigator)
        if page.records:
            if not self._navigator.tab or not self._constraints:
                return 0
            is_busy = self._became_busy(view) and not self._answers(page)
            is_stale = first.is_unchanged and not (is_sent and self._answers(page))
            if is_stale and is_sent and not is_busy:
                return _ANSWERED_PAGE_SECONDS
            return LATE_RESULTS_SECONDS * (is_busy or is_stale)
        if self._became_busy(view):
            return _BUSY_PAGE_SECONDS
        # What a guess could not read, a fuller list's wrapper may. That takes time of its own.
        is_there = not wrapper and self._shows_words(view)
        is_empty = first.is_bare or first.appearance == self._site.facts.empty_page
        is_late = patient and not (is_there or is_empty)
        return LATE_RESULTS_SECONDS if is_late else _ANSWERED_PAGE_SECONDS

    def _look_again(self, first: FirstPage) -> bool:
        """Look at the page again, in the browser. Return False if no script can change it."""
        if not first.page.view.has_scripts:
            return False
        if self._navigator.tab:
            self._navigator.wait()
            return True
        try:
            is_known = first.is_bare or first.appearance == self._site.facts.empty_page
            return not is_known and bool(self._navigator.open_tab())
        except BrowserError:
            return False

    def _compare_with_before(self, first: FirstPage) -> None:
        page = first.page
        if not self._before or not self._constraints or not first.wrapper:
            return
        old = read(self._before, first.wrapper, self._site.key)
        if not old.records:
            return
        totals = [
            read_stated(own_lines(each.view, each.nodes), len(each.records)) for each in (old, page)
        ]
        counts = [total.total or total.hint for total in totals]
        if totals[0].wording == totals[1].wording and not totals[0].rough:
            first.unasked_total = totals[0].total or 0
        known = RecordSet(keys_of_records(old.fingerprints, old.records, 0))
        keys = keys_of_records(page.fingerprints, page.records, 0)
        is_same = len(keys) == len(old.records) and all(map(known.has_equal, keys))
        first.is_unchanged = is_same and counts[0] == counts[1]

    def _guess(self, view: VisiblePage) -> Wrapper | None:
        before = self._before.page if self._before else None
        typed = [t.value for each in self._constraints for t in each.terms if not t.operator]
        return wrappers.guess(
            view.page, unlike=before, words=typed, hidden=view.hidden_by_css or ()
        )

    def _became_busy(self, view: VisiblePage) -> bool:
        return bool(self._before and _is_busy(view) and not _is_busy(self._before))

    def _answers(self, page: PageRecords) -> bool:
        """Return whether most of a page's records visibly meet some condition."""
        found = agreements(page, self._constraints).values() if page.records else ()
        return any(each.is_mostly for each in found) and not any(each.contrary for each in found)

    def _mentions_words(self, page: PageRecords) -> bool:
        values = [value for each in self._constraints for value in each.mentions]
        return any(value in text for text in page.texts for value in values)

    def _shows_words(self, view: VisiblePage) -> bool:
        places = view.page.document.select("a, td, li, h2, h3, h4, h5")
        text = match_key(" ".join(place.text for place in places))
        return any(word in text for word in self.words)

    def _notices(self, page: PageRecords) -> list[str]:
        lines = page.view.lines(set(page.nodes))
        return [fold(n) for n in lines if n not in self._known and len(n) <= _LONGEST_NOTICE]

    def _status(self, page: PageRecords, *, is_guess: bool) -> PageStatus | None:
        view = page.view
        if len(page.records) == 1:
            # A table may say "No records found" in a row of its own.
            text = " ".join(text_of(node) for node in page.nodes)
            if len(text) < 100 and messages.NO_RESULTS.match(text.casefold()):
                return PageStatus("empty", text)
        if not page.records:
            status = classify_page(view, self._before)
            # "No images found" may be about one tab of a page that has results.
            is_other = status and status.kind == "empty" and self._has_results(view, is_guess)
            return None if is_other else status
        if self._answers(page) or (is_guess and self._mentions_words(page)):
            return None
        notices = self._notices(page)
        none = next(filter(messages.says_no_results, notices), None)
        offers = (messages.SUGGESTIONS.search(n) or messages.SUBSTITUTED.search(n) for n in notices)
        if none and self._constraints and not self._mentions_words(page) and any(offers):
            return PageStatus("empty", none)
        # A guess finds some list on most pages, so the page's own word comes first.
        is_counted = read_stated(view.lines(set(page.nodes)), len(page.records)).total
        if not is_guess or is_counted or next_step(view, page.nodes):
            return None
        status = classify_page(view, self._before, skipping=set(page.nodes))
        return status if status and status.kind not in ("failed", "too broad") else None

    def _has_results(self, view: VisiblePage, is_guess: bool) -> bool:
        stated = read_stated(view.lines(), 0, self._known)
        if stated.totals:
            return 0 not in stated.totals
        listed = None if is_guess else read(view, self._guess(view))
        return bool(listed and len(listed.records) > 2 and self._mentions_words(listed))

    def _substitution(self, page: PageRecords) -> list[Finding]:
        """Return a finding if the page says that its rows answer another query, or none."""
        is_shown = all(each.is_complete for each in agreements(page, self._constraints).values())
        has_dates = any(isinstance(each.value, DateRange) for each in self._constraints)
        if is_shown and not has_dates:
            return []
        notices = self._notices(page)
        others = () if is_shown else other_words(notices, self.words)
        if notice := next(chain(others, narrower_dates(notices, self._constraints)), None):
            message = f'The site answered another query: "{notice}". Change the query to match.'
            return [contradicted("asked", "echo", message)]
        none = None if is_shown else next(filter(messages.says_no_results, notices), None)
        if none and not (self._mentions_words(page) or read_stated(notices, 1).total):
            message = f'The page says "{none}", so its rows may be suggestions. Look at it.'
            return [unproven("asked", "echo", message)]
        return []

    def _unexplained(
        self, view: VisiblePage, wrapper: Wrapper | None, *, is_unchanged: bool
    ) -> FirstPage:
        """Return a page that has no records and no message that there are none."""
        first, stated = (
            FirstPage(PageRecords(view), wrapper),
            read_stated(view.lines(), 0, self._known),
        )
        guessed = read(view, self._guess(view)) if wrapper else None
        listed = len(guessed.records) if guessed and self._mentions_words(guessed) else 0
        missing = f"No list of results was found at {view.page.url}"
        teach = "Open it in `deepwell studio` to teach the page."
        if stated.total == 0 or (stated.total is None and stated.hint == 0):
            finding = shown("whole", END, "the site counts none")
        elif wrapper and (stated.total or listed):
            finding = contradicted(
                "read",
                END,
                f"The page has {stated.total or listed} results but the wrapper finds none: it no "
                "longer fits. Run `deepwell repair` on a site file, or teach it in the studio.",
            )
        elif stated.total:
            finding = contradicted("read", END, f"{missing}, though it states some. {teach}")
        elif is_unchanged and self._submission.unsent(self._navigator):
            message = "The page did not change when the form was sent. Try the query in a browser."
            finding = contradicted("asked", END, message)
        else:
            finding = unproven(
                "whole", END, f"{missing}, nor a message that there are none. {teach}"
            )
            if not self._became_busy(view):
                first.appearance = appearance(view, self._before, self.words)
                first.is_bare = is_bare(view, self._before, self.words) and not (
                    guessed and guessed.records
                )
        first.findings = [finding]
        return first


def _is_busy(view: VisiblePage) -> bool:
    marked = view.page.document.select(_BUSY)
    return any(element.tag == "meta" or view.shows(element) for element in marked) or any(
        len(line) < 40 and messages.BUSY.match(line) for line in view.all_lines
    )
