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
from deepwell.sites.routes.api.json_answer import JsonCapture
from deepwell.sites.routes.api.objects import flat_records, object_rows, raw_record
from deepwell.sites.routes.api.replayed_list import Rehearsal, ReplayedList, ReplyCapture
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
            return _json_page(page.submission, JsonCapture(capture, step.place))
        if isinstance(step, JsonLink) and isinstance(capture, JsonCapture):
            document = Document.fetch(self._session, Request(step.url), page.url)
            raise_for_status(document.view.page)
            received = capture.received + len(capture.items)
            return _json_page(page.submission, JsonCapture(document, capture.place, received))
        raise RouteUnavailableError("the site's API cannot take this step.")


def _json_page(submission: Submission, capture: JsonCapture) -> ResultPage:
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
    if not items and not capture.received:
        if capture.total.total or promises_more(capture.body):
            raise SiteError(
                "The site's reply says that there are records, but has none. Try again later."
            )
        return replace(
            page, facts=[Observation(Sign.NO_RESULTS, "the site's reply has no records")]
        )
    url = capture.next_url() if items or promises_more(capture.body) else None
    if url and same_site(url, document.url or ""):
        promise: Promise = "certain" if promises_more(capture.body) else "offered"
        return replace(page, steps=[JsonLink(url=url, promise=promise)])
    if url or (items and capture.has_more):
        return replace(page, facts=[Observation(Sign.NO_WAY_TO_MORE)])
    return page
