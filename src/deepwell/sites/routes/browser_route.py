"""The route that fills the form and turns the pages in the browser. It takes any query."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from deepwell.activity import announce
from deepwell.errors import BrowserError, DeepwellError, NotHtmlError, UsageError
from deepwell.pages.tree import Element
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.identity.repeats import gained, is_longer_list, is_same_page
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import (
    DrawStep,
    NextStep,
    Position,
    ResultPage,
    RouteUnavailableError,
    ScrollStep,
    SectionStep,
    Step,
)
from deepwell.sites.routes.paging.sections import find_control
from deepwell.sites.routes.reading.envelope import raise_for_failed_reply
from deepwell.sites.routes.reading.first_page import LATE_RESULTS_SECONDS
from deepwell.sites.routes.reading.list_reader import (
    HtmlCapture,
    capture_of,
    control_of,
    rows_before,
)
from deepwell.sites.routes.reading.opening import OpeningReader
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.submitting.submission import FormChangedError, Submission
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.form_steps import skips_a_step
from deepwell.sites.terms.page_size import is_usual_page_size
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_UNEXPECTED_RESULTS_SECONDS = 0.8
_LATE_SECTION_SECONDS = 2.5
# Reading a list takes time in step with its length, so a long one grows by this share in between.
_GROWTH_PER_READING = 1 / 8


class BrowserRoute:
    """A `Route` that works the page as a person would. It also takes over a page from HTTP."""

    def __init__(self, site: Site, window: Window, options: RunOptions) -> None:
        self._site = site
        self._window = window
        self._options = options
        self._grows = False
        """Whether the latest step made the list longer, and did not replace it."""

    def close(self) -> None:
        self._window.close()

    def start(self, terms: Sequence[Term]) -> ResultPage:
        from deepwell.sites.routes.submitting.browser_form import submit_in_browser

        site, window, options = self._site, self._window, self._options
        if options.is_control and skips_a_step(site.form, terms):
            raise UsageError("The site gives no list unless each step of its form is sent.")
        self._announce("Opening the page in the browser")
        try:
            window.open()
        except NotHtmlError:
            return self._file_at_address(terms)
        self._announce("Reading the form, and filling it in")
        submission = submit_in_browser(
            site, terms, window, surveys=options.learns, is_control=options.is_control
        )
        self._announce("Finding the results")
        return self._first_page(submission, was_live=True)

    def _announce(self, activity: str) -> None:
        # A control query has said what it is for, which tells more.
        if not self._options.is_control:
            announce(activity)

    def _file_at_address(self, terms: Sequence[Term]) -> ResultPage:
        """Return the page for the file that the site's address has turned out to give."""
        site, window = self._site, self._window
        if site.form:
            raise FormChangedError(f"{site.url} now gives a file, and not the saved form.")
        if terms:
            raise UsageError(f"{site.url} is a file with no form, so it cannot ask '{terms[0]}'.")
        last = window.history.exchanges[-1]
        assert last.response
        document = Document.of_file(last.request, last.response, site.url)
        opening = OpeningReader(site, self._options, window.session.has_login)
        return opening.file_page(Submission("none"), document, last.response)

    def _first_page(self, submission: Submission, *, was_live: bool) -> ResultPage:
        """Return the page once it shows its answer, or once waiting for that has been given up."""
        from deepwell.sites.routes.submitting.interim_page import InterimPage

        site, window, started = self._site, self._window, time.monotonic()
        opening = OpeningReader(site, self._options, window.session.has_login)
        while not (page := opening.data_page(submission, document := window.document())):
            shown = InterimPage(site, submission, window)
            if shown.error:
                shown.raise_if_unfinished()
                raise shown.error
            reader, first = shown.reader, shown.first
            assert first
            is_patient = self._options.is_patient
            patience = reader.patience(first, is_guess=not site.wrapper, is_patient=is_patient)
            # On a page taken over from plain HTTP, a failed request may be no part of the answer.
            is_served_whole = first.opening.is_bare or first.shows(Sign.WRAPPER_UNFIT)
            if patience and window.traffic.error and (was_live or not is_served_whole):
                raise window.traffic.error
            if time.monotonic() - started >= patience or not document.view.has_scripts:
                shown.raise_if_unfinished()
                page = opening.page(submission, document, first)
                break
            window.pause()
        window.share_cookies()
        return page

    def follow(self, step: Step, position: Position) -> ResultPage:
        capture = position.page.capture
        if isinstance(capture, HtmlCapture):
            if isinstance(step, DrawStep):
                return self._draw(step, position.page, capture)
            if isinstance(step, ScrollStep):
                return self._scroll(step, position, capture)
            if isinstance(step, NextStep):
                return self._next(step, position, capture)
            if isinstance(step, SectionStep):
                return self._section(step, position, capture)
        raise RouteUnavailableError("the browser cannot take this step.")

    def _show(self, capture: HtmlCapture) -> PageRecords:
        """Have the window on a page, and return its records as they are now."""
        if not self._window.is_open:
            self._window.open(capture.document.served)
        return capture.reader.records(self._window.document(), capture.place.before)

    def _draw(self, step: DrawStep, served: ResultPage, capture: HtmlCapture) -> ResultPage:
        """Return a page that came by plain HTTP as its scripts leave it."""
        self._window.close()
        drawn = self._show(capture)
        if not step.after:
            return self._first_page(served.submission, was_live=False)
        if not served.rows:
            self._await_rows(*step.after, seconds=LATE_RESULTS_SECONDS)
        elif drawn.records == capture.listed.records:
            capture.reader.scripts.accept(capture.listed)
            self._window.share_cookies()
            return replace(served, handover=None)
        page = capture.reader.next_page(self._window.document(), *step.after)
        if not served.rows:
            return page
        log.info("Going on in the browser, since scripts change this page's values.")
        return replace(page, capture=replace(capture_of(page), served_as_drawn=False))

    def _next(self, step: NextStep, position: Position, capture: HtmlCapture) -> ResultPage:
        window, page = self._window, self._show(capture)
        if step.is_trial and (not page.ids or _has_gained(page, capture.listed)):
            return self._next_from_elsewhere(step, position, capture)
        # Only an element of the latest view can be pressed.
        is_current = page is capture.listed
        controls = capture.controls if is_current else capture.reader.controls(page, capture.place)
        control = control_of(step, controls)
        if not control:
            return self._arrival(step, position)
        is_button = step.appends and not control.typed
        if is_button and (longer := self._load_ahead(step, position, page, control.element)):
            return longer
        if control.typed:
            window.enter(control.element, control.typed, control.button)
        else:
            window.click(control.element)
        is_expected = step.promise == "certain" or position.tally.expects_more
        seconds = LATE_RESULTS_SECONDS if is_expected else _UNEXPECTED_RESULTS_SECONDS
        if not self._await_rows(step, position, seconds=seconds, shown=page):
            self._raise_for_failure(position)
        elif capture.place.is_drawn_in_parts and not step.appends:
            # The new page may stay scrolled to the pager, with its first rows undrawn.
            window.scroll_to_top()
        return self._arrival(step, position)

    def _next_from_elsewhere(
        self, step: NextStep, position: Position, capture: HtmlCapture
    ) -> ResultPage:
        """Open a link of a page that the window has left, since an earlier control led astray."""
        control = control_of(step, capture.controls)
        if not control or not control.url:
            raise RouteUnavailableError("the page with the control is gone.")
        self._window.goto(control.url)
        self._await_rows(step, position, seconds=_UNEXPECTED_RESULTS_SECONDS)
        return self._arrival(step, position)

    def _raise_for_failure(self, position: Position) -> None:
        """Raise if a request of the latest action failed, or its reply says so."""
        if error := self._window.traffic.error:
            raise error
        raise_for_failed_reply(self._window.document().replies, position.tally.pages + 1)

    def _scroll(self, step: ScrollStep, position: Position, capture: HtmlCapture) -> ResultPage:
        if not capture.document.is_live and not self._may_load_more(position, capture):
            raise RouteUnavailableError("nothing suggests that scripts load more results.")
        try:
            page = self._show(capture)
        except BrowserError as error:
            return _with_failure(position.page, f"scripts may load them. {error}")
        # What scripts have drawn in the meantime needs no scrolling.
        if not page.records or _has_gained(page, capture.listed):
            return self._arrival(step, position)
        only_scrolls = all(control.tentative for control in capture.controls)
        if only_scrolls and (longer := self._load_ahead(step, position, page, None)):
            return longer
        # A grid that draws only the rows in view must not be scrolled past any.
        if nearer := self._scroll_once(step, position, to_end=False):
            return nearer
        return self._scroll_once(step, position, to_end=True) or self._arrival(step, position)

    def _scroll_once(
        self, step: ScrollStep, position: Position, *, to_end: bool
    ) -> ResultPage | None:
        """Scroll by a window's height or to the end. Return None if that changes nothing."""
        shown = self._show(capture_of(position.page))
        if not shown.records:
            return None
        self._window.scroll(shown.spans[-1][0], to_end=to_end)
        is_expected = position.tally.expects_more and not step.stays_on_page
        patience = LATE_RESULTS_SECONDS if is_expected else _UNEXPECTED_RESULTS_SECONDS
        if self._await_rows(step, position, seconds=patience if to_end else 0):
            return self._scrolled(step, position, has_jumped=to_end)
        try:
            self._raise_for_failure(position)
        except DeepwellError as error:
            return _with_failure(self._arrival(step, position), str(error))
        return None

    def _scrolled(self, step: ScrollStep, position: Position, *, has_jumped: bool) -> ResultPage:
        page = self._arrival(step, position)
        count = len(gained(page.ids, position.page.ids))
        log.info("Scrolling brought %d more records.", count)
        if has_jumped and count == len(page.rows):
            return replace(page, facts=[*page.facts, Observation(Sign.SCROLL_JUMPED)])
        return page

    def _may_load_more(self, position: Position, capture: HtmlCapture) -> bool:
        """Return whether a page that came by plain HTTP is worth a browser, to scroll it."""
        tally, site = position.tally, capture.reader.site
        if tally.confirmed or tally.pages > 1 or site.paging == "http":
            return False
        if tally.expects_more or site.paging == "browser":
            return True
        is_longest = not site.profile or tally.records > site.profile.page_size
        return is_longest and is_usual_page_size(tally.records)

    def _load_ahead(
        self, step: NextStep, position: Position, page: PageRecords, button: Element | None
    ) -> ResultPage | None:
        """Return a long, growing list after several loads, or None if it is to take one."""
        tally = position.tally
        times = int(len(page.records) * _GROWTH_PER_READING / max(tally.page_size, 1))
        if times < 2 or not self._grows or tally.stated.pages or self._site.has_details:
            return None
        holder = page.spans[-1][0].parent
        if not isinstance(holder, Element):
            return None
        traffic = self._window.load_more(holder, button, times)
        if not self._await_rows(step, position, seconds=_UNEXPECTED_RESULTS_SECONDS):
            self._grows = False
            return self.follow(step, position)
        longer = self._arrival(step, position)
        return _with_failure(longer, str(traffic.error)) if traffic.error else longer

    def _await_rows(
        self,
        step: NextStep,
        position: Position,
        *,
        seconds: float,
        shown: PageRecords | None = None,
    ) -> bool:
        """Wait for rows that the latest page lacked. Return whether they came."""
        capture, before = capture_of(position.page), rows_before(step, position.tally)

        def has_new_rows() -> bool:
            page = capture.reader.records(self._window.document(), before)
            if step.appends or capture.place.is_drawn_in_parts:
                return _has_gained(page, capture.listed)
            return bool(page.ids) and not is_same_page(page.ids, (shown or capture.listed).ids)

        return self._window.until(has_new_rows, seconds)

    def _arrival(self, step: NextStep, position: Position) -> ResultPage:
        """Return the page that the window shows after a step."""
        reader = capture_of(position.page).reader
        page = reader.next_page(self._window.document(), step, position)
        self._grows = is_longer_list(page.ids, position.page.ids)
        return page

    def _section(self, step: SectionStep, position: Position, capture: HtmlCapture) -> ResultPage:
        window, shown = self._window, self._show(capture)
        if step.url:
            window.goto(step.url)
        elif control := find_control(window.view, step):
            window.click(control.element)
        else:
            raise RouteUnavailableError("the section's control is gone.")

        def has_other_rows() -> bool:
            ids = capture.reader.records(window.document()).ids
            return bool(ids) and ids != shown.ids

        window.until(has_other_rows, _LATE_SECTION_SECONDS if step.count else 0)
        return capture.reader.section_page(window.document(), step, position)


def _has_gained(page: PageRecords, earlier: PageRecords) -> bool:
    return bool(gained(page.ids, earlier.ids))


def _with_failure(page: ResultPage, cause: str) -> ResultPage:
    return replace(page, facts=[*page.facts, Observation(Sign.LOADING_FAILED, cause)])
