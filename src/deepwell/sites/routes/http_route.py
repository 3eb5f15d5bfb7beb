"""The route that sends a saved form, and follows links and buttons, by plain HTTP."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request, raise_for_status
from deepwell.fetching.session import Session
from deepwell.forms.model import Form
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import (
    DrawStep,
    NextStep,
    Position,
    ResizeStep,
    ResultPage,
    ReturnStep,
    RouteUnavailableError,
    ScrollStep,
    SectionStep,
    Step,
)
from deepwell.sites.routes.paging.larger_page import LargerPage, larger_page, with_parameter
from deepwell.sites.routes.paging.next_request import next_request, postback_request
from deepwell.sites.routes.paging.sections import find_control
from deepwell.sites.routes.reading.first_page import FirstPageReader
from deepwell.sites.routes.reading.list_reader import (
    HtmlCapture,
    ListReader,
    Place,
    capture_of,
    control_of,
)
from deepwell.sites.routes.reading.opening import OpeningReader
from deepwell.sites.routes.reading.page_status import raise_for_block
from deepwell.sites.routes.submitting.http_form import HttpForm, NeedsBrowserError
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind, by_part, candidates, condition_of, with_submit_button
from deepwell.sites.terms.constraint import constraints
from deepwell.sites.terms.control_values import ControlValues, control_values
from deepwell.sites.terms.page_size import size_term
from deepwell.sites.terms.syntax import Term, parse_query

log = logging.getLogger(__name__)

_REFRESH = "meta[http-equiv=refresh i]"


class HttpFormRoute:
    """A `Route` for what plain HTTP was shown to send as the browser does."""

    def __init__(self, site: Site, session: Session, options: RunOptions) -> None:
        self._site = site
        self._session = session
        self._options = options

    def close(self) -> None:
        """Do nothing, since it has no tab."""

    def start(self, terms: Sequence[Term]) -> ResultPage:
        submission, document = self._submit(self._site.prepared(terms))
        submission = replace(submission, terms=tuple(map(str, terms)))
        opening = OpeningReader(self._site, self._options, self._session.has_login)
        if data_page := opening.data_page(submission, document):
            return data_page
        reader = FirstPageReader(self._site, submission, document)
        first = reader.read(self._site.wrapper)
        page = opening.page(submission, document, first)
        waits = reader.patience(first, is_guess=not self._site.wrapper, is_patient=True)
        if waits and document.view.has_scripts and not reader.seems_empty(first):
            return replace(page, handover=DrawStep())
        return page

    def _submit(self, terms: Sequence[Term]) -> tuple[Submission, Document]:
        site = self._site
        if site.submit == "none" and site.paging == "http" and not site.clicks:
            log.info("Reading the address by plain HTTP, since it is the result page itself.")
            address = Request(self._session.address.url)
            return Submission("none"), Document.fetch_answer(self._session, address)
        part = site.form and site.submit == "http" and _part_for_http(site, site.form, terms)
        if not site.form or not part:
            raise RouteUnavailableError("plain HTTP is not known to send this query.")
        # The form is fetched anew for its one-time fields, and because a site ignores a parameter
        # that it has renamed, and would answer with everything.
        kept = self._options.search_page
        before = VisiblePage(kept) if kept else self._search_page().view
        try:
            markup = HttpForm(part, raise_for_status(before.page))
        except NeedsBrowserError:
            raise_for_block(before)
            raise
        form = _current_part(markup, part, terms)
        bindings = bind(form, terms)
        values: ControlValues = {}
        for binding in bindings:
            condition = condition_of(form, binding.key)
            assert condition
            values |= control_values(form, condition, binding)
        request = markup.request(values, with_submit_button(form, bindings).submit)
        log.info("Sending the saved form by plain HTTP, which was shown to agree with the browser.")
        submission = Submission(
            "http",
            form=site.form.with_part(form),
            constraints=constraints(bindings, form),
            conditions=conditions_in_force(form, bindings) + markup.new_defaults(),
            before=before,
            form_page=before.page,
            requests=[request],
        )
        return submission, Document.fetch_answer(self._session, request, before.page.url)

    def _search_page(self) -> Document:
        return Document.fetch(self._session, Request(self._session.address.url))

    def current_form(self, key: str) -> Form | None:
        """Return the form that has `key` as it is today, or None if that takes the browser."""
        site = self._site
        if not site.form or site.submit != "http" or site.http_keys is not None:
            return None
        main = site.form.only_part(0)
        with suppress(NeedsBrowserError):
            if candidates(main, key):
                return HttpForm(main, self._search_page().view.page).current(main.conditions)
        return None

    def follow(self, step: Step, position: Position) -> ResultPage:
        capture = position.page.capture
        if isinstance(capture, HtmlCapture) and not capture.document.is_live:
            if isinstance(step, NextStep) and not isinstance(step, ScrollStep):
                return self._next(step, position, capture)
            if isinstance(step, SectionStep):
                return self._section(step, position, capture)
            if isinstance(step, ResizeStep):
                return self._resized(position.page, capture)
        if isinstance(capture, HtmlCapture) and isinstance(step, ReturnStep):
            return self._return(step, position, capture)
        raise RouteUnavailableError("plain HTTP cannot take this step.")

    def _fetch(self, request: Request | None, capture: HtmlCapture) -> Document:
        if not request:
            raise RouteUnavailableError("a script works the control.")
        return Document.fetch(self._session, request, capture.document.url)

    def _next(self, step: NextStep, position: Position, capture: HtmlCapture) -> ResultPage:
        control = control_of(step, capture.controls)
        assert control
        document = self._fetch(next_request(control, capture.document.view), capture)
        page = capture.reader.next_page(document, step, position)
        return replace(page, handover=_draw_step(capture_of(page), step, position))

    def _section(self, step: SectionStep, position: Position, capture: HtmlCapture) -> ResultPage:
        view = capture.document.view
        request = Request(step.url) if step.url else None
        if not request and (control := find_control(view, step)):
            request = postback_request(control.element, view)
        return capture.reader.section_page(self._fetch(request, capture), step, position)

    def _return(self, step: ReturnStep, position: Position, capture: HtmlCapture) -> ResultPage:
        try:
            document = self._fetch(Request(step.url), capture)
        except DeepwellError as error:
            raise RouteUnavailableError(str(error)) from error
        tally = position.tally
        before = tally.records + tally.repeats - tally.last_page_size
        records = capture.reader.records(document, before)
        return capture.reader.page(document, records, Place(tally.pages, before, tally.records))

    def _resized(self, small: ResultPage, capture: HtmlCapture) -> ResultPage:
        """Return the first page in the largest size that the site offers."""
        site, url, count = capture.reader.site, capture.document.url or "", len(small.rows)
        form = small.submission.form
        if form and size_term(form, site.prepared(parse_query(small.submission.terms))):
            raise RouteUnavailableError("the query sets the size of a page.")
        requests = [*small.submission.requests, *capture.document.requests]
        sent = next((request for request in reversed(requests) if request.url == url), Request(url))
        offer = larger_page(capture.document.view, capture.listed.nodes, count, form, sent)
        if not offer or offer.name in dict(parse_qsl(urlsplit(site.url).query)):
            raise RouteUnavailableError("the site offers no larger page.")
        try:
            large = self._first_page_again(offer.request, small, capture)
            if not _is_enlarged(small, large, offer.size):
                return self._with_usual_size(offer, sent, small, capture)
        except DeepwellError as error:
            raise RouteUnavailableError(str(error)) from error
        log.info("Reading pages of %d records, the most that the site offers.", offer.size)
        return large

    def _with_usual_size(
        self, offer: LargerPage, sent: Request, small: ResultPage, capture: HtmlCapture
    ) -> ResultPage:
        """Undo a trial of a larger page, whose size the site may keep in its session.

        If the site stays at the larger size, return the first page in that size, since the later
        pages will have it too. Otherwise raise `RouteUnavailableError`.
        """
        if self._session.storage_state.cookies:
            self._fetch(with_parameter(offer.request, offer.name, str(len(small.rows))), capture)
            again = self._first_page_again(sent, small, capture)
            if len(again.rows) > len(small.rows):
                return again
        raise RouteUnavailableError("the larger page is not the same list.")

    def _first_page_again(
        self, request: Request, first: ResultPage, capture: HtmlCapture
    ) -> ResultPage:
        """Return the reply to a request, read so that it can take the place of the first page."""
        document = self._fetch(request, capture)
        records = capture.reader.records(document)
        reader = ListReader(capture.reader.site, first.submission, records)
        page = reader.page(document, records, Place(records=len(records.records)))
        return replace(page, facts=[*first.facts, *page.facts], opening=first.opening)


def _part_for_http(site: Site, form: Form, terms: Sequence[Term]) -> Form | None:
    """Return the one part of the interface that takes the terms, if plain HTTP can send it."""
    (number, bindings), *others = by_part(form, bind(form, terms)).items()
    part = form.only_part(number)
    if others or any(binding.needs_row for binding in bindings):
        return None
    if site.http_keys is None:
        return part if not number and with_submit_button(part, bindings) is part else None
    return part if {binding.key for binding in bindings} <= set(site.http_keys) else None


def _current_part(markup: HttpForm, saved: Form, terms: Sequence[Term]) -> Form:
    """Return a part of the form as its markup has it today. Raise if an asked key is gone."""
    asked = [condition_of(saved, binding.key) for binding in bind(saved, terms)]
    form = markup.current(list(filter(None, asked)))
    for condition in filter(None, asked):
        if not condition_of(form, condition.key):
            raise NeedsBrowserError(f"The form no longer has '{condition.key}'.")
    return form


def _draw_step(capture: HtmlCapture, step: NextStep, position: Position) -> DrawStep | None:
    """Return a step to the browser, if scripts may change a later page."""
    page, scripts, number = capture.listed, capture.reader.scripts, capture.place.number
    is_waiting = not page.records and page.view.page.document.select_one(_REFRESH)
    if is_waiting or scripts.is_new(page):
        fact = Observation(Sign.SCRIPTS_UNCHECKED, number=number)
        return DrawStep(after=(step, position), if_undrawn=fact)
    return DrawStep(after=(step, position)) if scripts.is_untried(page, number) else None


def _is_enlarged(small: ResultPage, large: ResultPage, size: int) -> bool:
    """Return whether a page starts with the same records, and is as long as it should be."""
    count, total = len(large.rows), small.total.exact
    start = [row.record for row in large.rows[: len(small.rows)]]
    if start != [row.record for row in small.rows] or large.total.total != small.total.total:
        return False
    if count <= len(small.rows):
        return False
    if total:
        return count == min(total, size) and (bool(large.control_steps) or count == total)
    return count == size or (count < size and not large.control_steps)
