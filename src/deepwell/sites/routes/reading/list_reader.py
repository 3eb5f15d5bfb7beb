"""Turns the documents of one list into result pages, whichever route has brought them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deepwell import wrappers
from deepwell.errors import SiteError
from deepwell.language.regex import regex
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.tally import ReportedTotal, Tally
from deepwell.sites.identity.repeats import gained, is_longer_list
from deepwell.sites.routes.api.pointers import nodes
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import (
    EmptyPage,
    NextStep,
    Position,
    Promise,
    ResultPage,
    Row,
    ScrollStep,
    SectionStep,
)
from deepwell.sites.routes.paging.index_labels import is_index_text
from deepwell.sites.routes.paging.indexes import find_indexes
from deepwell.sites.routes.paging.next_step import (
    NextPage,
    distinct,
    next_controls,
    next_elsewhere,
    objection_to,
)
from deepwell.sites.routes.paging.query_links import QueryLinks
from deepwell.sites.routes.reading.columns import has_same_columns
from deepwell.sites.routes.reading.empty_page import MOST_NEW_TEXT_OF_AN_EMPTY_PAGE
from deepwell.sites.routes.reading.envelope import (
    json_replies,
    promises_more,
    raise_for_failed_reply,
)
from deepwell.sites.routes.reading.first_page import row_saying_none
from deepwell.sites.routes.reading.page_facts import PageObserver
from deepwell.sites.routes.reading.page_status import classify_page
from deepwell.sites.routes.reading.pinned import copies_of_pinned, unmarked_head
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.routes.reading.script_check import ScriptCheck
from deepwell.sites.routes.reading.totals import read_stated
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site

log = logging.getLogger(__name__)

_POSITIONED = regex(r"translate|(?<![\w-])top:")
_FEWEST_WORDS_OF_A_MESSAGE = 4
_MOST_LINES_OF_A_MESSAGE = 3
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Place:
    """Where a page stands in its list, as its pager would count."""

    number: int = 1
    before: int = 0
    """How many rows the earlier pages had, if this one does not show them."""
    records: int = 0
    """How many records there are up to its end."""
    pager_kind: str = ""
    """The `kind` of the control that led on from the list's first page."""
    is_drawn_in_parts: bool = False
    """Whether scrolling has brought further rows of some page of the list."""


@dataclass(frozen=True)
class HtmlCapture:
    """What a result page was read from."""

    document: Document
    listed: PageRecords
    reader: "ListReader"
    place: Place
    controls: Sequence[NextPage] = ()
    """Those that may lead on, the likeliest first."""
    served_as_drawn: bool | None = None
    """Whether it had the same records before its scripts ran. None if that was not tried."""
    drawn: Document | None = None
    """The page as the browser drew it, where that was compared."""

    @property
    def control(self) -> NextPage | None:
        return self.controls[0] if self.controls else None


class ListReader:
    """Reads the pages of one submission with the site's wrapper.

    With `tries_scripts`, the first few pages that come by plain HTTP are drawn in the browser too.
    """

    def __init__(
        self, site: Site, submission: Submission, first: PageRecords, *, tries_scripts: bool = False
    ) -> None:
        self.site = site
        self.submission = submission
        self.scripts = ScriptCheck(first, is_untried=tries_scripts)
        self._observer = PageObserver(site, submission, first)
        self._first = self._latest = first

    def records(self, document: Document, before: int = 0) -> PageRecords:
        """Return a document's records. The browser asks for those of one view several times."""
        if self._latest.view is not document.view:
            site, non_results = self.site, self._first.non_results
            self._latest = read(document.view, site.wrapper, site.key, before, non_results)
        return self._latest

    def controls(self, page: PageRecords, place: Place) -> list[NextPage]:
        """Return the controls that may lead on. The one that has done so before comes first."""
        if page.is_last:
            return []
        label = self.site.next_label
        found = next_controls(page.view, page.nodes, place.number, label, place.records)
        is_certain = any(control.certain for control in found)
        found.sort(key=lambda control: control.kind != place.pager_kind)
        if is_certain:
            found[0] = replace(found[0], certain=True)
        return distinct(found)

    def page(self, document: Document, page: PageRecords, place: Place) -> ResultPage:
        """Return the result page for a document and its records."""
        controls = self.controls(page, place)
        control = controls[0] if controls else None
        log.info("After page %d: %s.", place.number, control or "no control leads to a next page")
        served = document.as_served() if place.number == 1 else None
        total, facts = self._observer.observe(
            page, place.number, served.view.page if served else None
        )
        if not control and (url := next_elsewhere(page.view, page.nodes)):
            facts.append(Observation(Sign.NEXT_ELSEWHERE, url))
        for cause in document.broken_streams[-1:]:
            facts.append(Observation(Sign.LOADING_FAILED, f"a stream did not open. {cause}"))
        return ResultPage(
            document.route,
            self.submission,
            HtmlCapture(document, page, self, place, controls),
            rows=self.rows(page),
            steps=_steps(document, page, place, controls, total),
            facts=facts,
            total=total,
            url=document.url,
            fetched_at=document.view.page.fetched_at,
            requests=document.requests,
        )

    def rows(self, page: PageRecords) -> list[Row]:
        texts = page.texts if self.submission.words else [""] * len(page.records)
        copies = copies_of_pinned(page, self._first)
        unmarked = unmarked_head(page)
        return [
            Row(record, page.ids[index], index, text=texts[index], is_unmarked=index in unmarked)
            for index, record in enumerate(page.records)
            if index not in copies
        ]

    def next_page(self, document: Document, step: NextStep, position: Position) -> ResultPage:
        """Return the page that a step has led to. Raise if it is a login or an error."""
        previous, tally = capture_of(position.page), position.tally
        page = self.records(document, rows_before(step, tally))
        if row_saying_none(page):
            page = PageRecords(page.view)
        is_same_number = isinstance(step, ScrollStep) and step.stays_on_page
        place = Place(
            previous.place.number if is_same_number else previous.place.number + 1,
            rows_before(step, tally),
            tally.records + len(gained(page.ids, previous.listed.ids)),
            previous.place.pager_kind or step.control_kind,
            previous.place.is_drawn_in_parts or is_same_number,
        )
        result = self.page(document, page, place)
        if step.is_trial and (pressed := control_of(step, previous.controls)):
            objection = objection_to(pressed, page.view, page.nodes, place.number)
            result = replace(result, objection=objection)
        if not page.records:
            return replace(result, total=ReportedTotal(), empty=_empty(document, step, position))
        if step.appends or is_longer_list(page.ids, previous.listed.ids):
            return result
        return replace(result, is_linked=_is_linked(document))

    def section_page(self, document: Document, step: SectionStep, position: Position) -> ResultPage:
        """Return the first page of a section. Raise if it is a login or an error."""
        page = self.records(document)
        is_other_list = not has_same_columns(page, self._first)
        if is_other_list or row_saying_none(page):
            page = PageRecords(page.view)
        previous = capture_of(position.page).document.view
        # The page before may have been empty too, and said the same.
        before = previous if position.page.rows else self.submission.before
        status = None if page.records else classify_page(page.view, before)
        if status and status.kind not in ("empty", "refused", "alert"):
            raise SiteError(f"The results under '{step.label}' are missing. {status.message}")
        result = self.page(document, page, Place(records=len(page.records)))
        if step.index:
            result = replace(result, steps=[*result.steps, *self.index_steps(page)])
        if not page.records:
            known = [previous, self._first.view]
            has_list = is_other_list or (not status and _has_content(page.view, known))
            empty = EmptyPage(says_none=bool(status) and not has_list, has_other_list=has_list)
            return replace(result, empty=empty)
        if step.count and not result.total.totals:
            return replace(result, total=replace(result.total, totals=(step.count,)))
        return result

    def index_steps(self, page: PageRecords) -> list[SectionStep]:
        """Return the steps for the links of a page's indexes."""
        query = QueryLinks.of(page.view.page.url, self.submission, self.site.url)
        return find_indexes(page.view, page.nodes, query, None)


def _has_content(view: VisiblePage, known: Sequence[VisiblePage]) -> bool:
    """Return whether a page has more text of its own than a heading, a message and an index."""
    lines = view.all_lines.difference(*(other.all_lines for other in known))
    own = [line for line in lines if not is_index_text(line)]
    is_long = sum(map(len, own)) > MOST_NEW_TEXT_OF_AN_EMPTY_PAGE
    return is_long or len(own) > _MOST_LINES_OF_A_MESSAGE


def capture_of(page: ResultPage) -> HtmlCapture:
    assert isinstance(page.capture, HtmlCapture)
    return page.capture


def control_of(step: NextStep, controls: Sequence[NextPage]) -> NextPage | None:
    """Return the control that a step presses. A page that was drawn anew may have changed it."""
    same = [control for control in controls if control.kind == step.control_kind]
    found = same if same or step.is_trial else controls
    return found[0] if found else None


def rows_before(step: NextStep, tally: Tally) -> int:
    """Return how many rows stand before the page that a step leads to."""
    return 0 if step.appends else tally.records + tally.repeats


def _is_linked(document: Document) -> bool:
    return not document.is_live and all(request.method == "GET" for request in document.requests)


def _steps(
    document: Document,
    page: PageRecords,
    place: Place,
    controls: Sequence[NextPage],
    total: ReportedTotal,
) -> Sequence[NextStep]:
    """Return the ways on from a page, in the order in which to try them."""
    is_counted = total.exact is not None and place.records in total.totals
    if page.is_last or (controls and controls[0].tentative and is_counted):
        return []
    steps = list(_control_steps(document, place, controls))
    scrolling = [ScrollStep()] if page.records and page.view.has_scripts else []
    if not steps or steps[0].is_trial:
        # A trial may lead the browser away from the page, and plain HTTP is quicker than a browser.
        return [*scrolling, *steps] if document.is_live else [*steps, *scrolling]
    if steps[0].appends:
        return [steps[0], *scrolling, *steps[1:]]
    if document.is_live and _has_undrawn_rows(document, page, place, total):
        return [ScrollStep(stays_on_page=True), *steps]
    return steps


def _control_steps(
    document: Document, place: Place, controls: Sequence[NextPage]
) -> Iterator[NextStep]:
    for rank, control in enumerate(controls):
        is_unsure = control.tentative and control.kind != place.pager_kind
        yield NextStep(
            promise="none" if rank else _promise(document, control),
            appends=control.appends,
            control_kind=control.kind,
            is_unmarked=control.is_unmarked,
            is_trial=rank > 0 or is_unsure,
        )


def _promise(document: Document, control: NextPage) -> Promise:
    if control.certain or any(map(promises_more, json_replies(document.replies[-1:]))):
        return "certain"
    return "none" if control.tentative else "offered"


def _has_undrawn_rows(
    document: Document, page: PageRecords, place: Place, total: ReportedTotal
) -> bool:
    """Return whether the page may be a grid that draws only the rows in view."""
    if not page.spans:
        return False
    shown = len(page.records)
    if place.is_drawn_in_parts:
        return True
    # If scrolling brings nothing on the first page, it is not worth the wait on the others.
    has_too_few = bool(total.pages and total.pages * shown < (total.number or 0))
    if place.number == 1 and (has_too_few or _most_objects(document) > shown):
        return True
    row = page.spans[-1][0]
    if isinstance(row, Element) and _POSITIONED.search(row.attr("style") or ""):
        return True
    stated = read_stated(page.view.lines(set(page.nodes)), len(page.records), spans_only=True)
    return place.records < (stated.last or 0)


def _most_objects(document: Document) -> int:
    """Return the length of the longest list of objects that the page's scripts have fetched."""
    values = (value for reply in json_replies(document.replies) for _, value in nodes(reply))
    lists = (value for value in values if isinstance(value, list) and value)
    return max((len(value) for value in lists if isinstance(value[0], dict)), default=0)


def _empty(document: Document, step: NextStep, position: Position) -> EmptyPage:
    """Return what a later page with no records shows. Raise if it is a login or an error."""
    view, previous = document.view, capture_of(position.page).document.view
    missing = f"Page {position.tally.pages + 1} is missing."
    status = classify_page(view, previous)
    past_the_end = view.page.status == 404 and not position.expects_rows(step)
    if status and status.kind != "empty" and not past_the_end:
        raise SiteError(f"{missing} {status.message}")
    raise_for_failed_reply(document.replies, position.tally.pages + 1)
    if status:
        return EmptyPage(status.message, says_none=True)
    news = view.all_lines - previous.all_lines
    sentences = [line for line in news if len(line.split()) >= _FEWEST_WORDS_OF_A_MESSAGE]
    return EmptyPage(
        min(sentences, default="")[:_LONGEST_QUOTE],
        is_blank=not view.all_lines,
        has_other_list=bool(wrappers.guess(view.page, unlike=previous.page)),
    )
