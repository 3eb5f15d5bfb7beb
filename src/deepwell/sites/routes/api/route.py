"""The route that asks a site's own API, or that reads on from a search which answers in JSON."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deepwell.errors import SiteError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, raise_for_status
from deepwell.fetching.session import Session
from deepwell.pages.urls import same_site
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.api.json_answer import JsonCapture, json_shown
from deepwell.sites.routes.api.json_doubts import unexplained
from deepwell.sites.routes.api.objects import flat_records, object_rows, raw_record
from deepwell.sites.routes.api.pointers import value_at
from deepwell.sites.routes.api.record_list import Contrast, record_lists
from deepwell.sites.routes.api.replayed_list import MOST_GAPS, Rehearsal, ReplayedList, ReplyCapture
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import (
    JsonStep,
    NextStep,
    Position,
    Promise,
    ResultPage,
    RouteUnavailableError,
    Step,
)
from deepwell.sites.routes.reading.envelope import failure_in, promises_more
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class JsonLink(NextStep):
    """Leads to the next page of a JSON answer."""

    url: str
    contrast: Contrast
    is_given: bool
    """Whether the reply has this address, and not only a number to count on from."""


class ApiRoute:
    """A `Route` that needs no page. With a `rehearsal`, it takes a query over from the browser."""

    def __init__(
        self,
        site: Site,
        session: Session,
        web: Web,
        options: RunOptions,
        rehearsal: Rehearsal | None = None,
    ) -> None:
        self._site, self._session, self._web = site, session, web
        self._options, self._rehearsal = options, rehearsal

    def close(self) -> None:
        """Do nothing, since a tab that draws new values is closed at once."""

    def start(self, terms: Sequence[Term]) -> ResultPage:
        site, options = self._site, self._options
        if not (self._rehearsal or site.usable_api(raw=options.raw, must_be_probed=options.learns)):
            raise RouteUnavailableError("no API of the site is known to answer this query.")
        is_taught = site.unread_markup is None
        if options.downloads and is_taught and not (options.raw or self._rehearsal):
            raise RouteUnavailableError("a taught wrapper may leave out the links to documents.")
        replayed = ReplayedList(site, terms, self._session, self._web, options, self._rehearsal)
        page = replayed.first_page()
        log.info("Asking the site's own API, which was shown to agree with the browser.")
        return page

    def follow(self, step: Step, position: Position) -> ResultPage:
        page, capture = position.page, position.page.capture
        if isinstance(step, NextStep) and isinstance(capture, ReplyCapture):
            return capture.replayed.next_page(step, position)
        if isinstance(step, JsonStep) and isinstance(capture, Document):
            log.info("Reading the answer as JSON.")
            return self._first_json_page(page.submission, capture)
        if isinstance(step, JsonLink) and isinstance(capture, JsonCapture):
            return self._past_gaps(self._linked(page, step))
        raise RouteUnavailableError("the site's API cannot take this step.")

    def _first_json_page(self, submission: Submission, document: Document) -> ResultPage:
        contrast = Contrast(self._session, document, submission.sent_values)
        body = json_shown(document.view.page)
        place, *others = record_lists(body, contrast)
        capture = JsonCapture(document, place, omits_list=value_at(body, place) is None)
        page = self._past_gaps(_json_page(submission, capture, contrast))
        if not others:
            return page
        lists = f"lists at both {place} and {others[0]}"
        return replace(page, facts=[*page.facts, Observation(Sign.ODD_REPLY, lists)])

    def _linked(self, page: ResultPage, link: JsonLink) -> ResultPage:
        assert isinstance(page.capture, JsonCapture)
        document = Document.fetch(self._session, Request(link.url), page.url)
        raise_for_status(document.view.page)
        capture = JsonCapture(document, page.capture.place, page.capture.count)
        return _json_page(page.submission, capture, link.contrast)

    def _past_gaps(self, page: ResultPage) -> ResultPage:
        """Return a page, or the first after it that has records or no link to a further one."""
        for _ in range(MOST_GAPS):
            link = next(iter(page.steps), None)
            if page.rows or page.facts or not isinstance(link, JsonLink) or not link.is_given:
                return page
            if link.url == page.url:
                return replace(page, steps=())
            page = self._linked(page, link)
        raise SiteError(f"{MOST_GAPS} of the site's replies in a row have no records.")


def _json_page(submission: Submission, capture: JsonCapture, contrast: Contrast) -> ResultPage:
    items, document = capture.items, capture.document
    if not isinstance(items, list):
        raise SiteError(f"{document.url} is not a page of the same list. Try again later.")
    if failure := failure_in(capture.body):
        raise SiteError(f"The site's reply reports a fault: {failure} Try again later.")
    records = list(map(raw_record, items))
    page = ResultPage(
        "api",
        submission,
        capture,
        rows=object_rows(items, flat_records(items), records, has_words=bool(submission.words)),
        total=capture.total,
        url=document.url,
        fetched_at=document.view.page.fetched_at,
    )
    url = capture.next_url() if items or capture.has_more else capture.link
    is_inside = url and same_site(url, document.url or "")
    facts = []
    if member := unexplained(capture, contrast, is_last=not is_inside):
        facts.append(Observation(Sign.ODD_REPLY, str(member)))
    if not capture.count and (capture.total.total or (capture.has_more and not is_inside)):
        raise SiteError(
            "The site's reply says that there are records, but has none. Try again later."
        )
    # Some sites link to a next page for ever.
    has_ended = not items and capture.has_all
    if url and is_inside and not has_ended:
        promise: Promise = "certain" if promises_more(capture.body) else "offered"
        link = JsonLink(url=url, contrast=contrast, is_given=url == capture.link, promise=promise)
        return replace(page, facts=facts, steps=[link])
    if not capture.count:
        facts.append(Observation(Sign.NO_RESULTS, "the site's reply has no records"))
    elif (url and not has_ended) or (items and capture.has_more):
        facts.append(Observation(Sign.NO_WAY_TO_MORE))
    return replace(page, facts=facts)
