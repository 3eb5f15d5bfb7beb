"""Opens a site for the studio: its forms, and then a query's pages one at a time."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from deepwell import clock
from deepwell.errors import UsageError
from deepwell.fetching.browser.tab import Tab
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, raise_for_status
from deepwell.fetching.session import Session
from deepwell.forms.analysis import Analysis
from deepwell.forms.model import Condition, Form
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.parsing import Box
from deepwell.sites.engine.fixed_dates import fixed_terms
from deepwell.sites.engine.loop import ListLoop
from deepwell.sites.engine.routing import Routes
from deepwell.sites.evidence.facts import Observation, Recounted, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.tally import Repeats, Tally
from deepwell.sites.identity.repeats import PageHistory, is_longer_list
from deepwell.sites.identity.seen import Seen
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.paging.clickables import clickables
from deepwell.sites.routes.paging.next_step import NextPage, next_step
from deepwell.sites.routes.reading.list_reader import HtmlCapture, ListReader, Place, capture_of
from deepwell.sites.routes.reading.opening import OpeningReader
from deepwell.sites.routes.reading.page_facts import PageObserver
from deepwell.sites.routes.reading.records import read
from deepwell.sites.routes.submitting.form_finder import search_forms
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term
from deepwell.studio.background import StopButton
from deepwell.threads import started
from deepwell.wrappers import guess

_MARGIN, _NEAR_EDGE = 120, 260
_LEAST_WIDTH, _LEAST_HEIGHT, _LARGEST = 720, 600, 4000
_Outline = tuple[float, float, float, float]
"""Left, top, width and height in the picture of a form."""


@dataclass(frozen=True)
class FormPreview:
    """A search form, and a picture of the part of the page that it stands in."""

    form: Form
    picture: bytes = b""
    boxes: Mapping[tuple[int, ...], Sequence[_Outline]] = field(default_factory=dict)
    """By its controls' ids, the outline of a condition and then those of its operators."""

    def boxes_of(self, condition: Condition) -> Sequence[_Outline]:
        return self.boxes.get(tuple(condition.control_ids), ())


@dataclass(frozen=True)
class LandingPage:
    """What a site's address shows before any query."""

    forms: list[FormPreview]
    is_answer: bool
    """Whether its address holds a query that the page answers."""


def inspect_site(site: Site, web: Web) -> LandingPage:
    """Return the site's search forms, each with a screenshot."""
    with closing(Window(site.open_session(web), web, pictures=True)) as window:
        window.open()
        seen = [_pictured(analysis, window.tab) for analysis in search_forms(site, window)]
    forms = [preview.form for preview in seen]
    return LandingPage(seen, _is_answer(site.url, window.view, forms))


def _is_answer(url: str, view: VisiblePage, forms: Sequence[Form]) -> bool:
    """Return whether the page lists records, with a value of its address in a box or in most."""
    values = {value.casefold() for _, value in parse_qsl(urlsplit(url).query)}
    records = read(view, guess(view.page)).records if values else []
    boxes = (c for form in forms for c in form.controls if c.type in ("text", "search"))
    texts = [repr(list(record.values())).casefold() for record in records]
    return bool(records) and (
        any(box.value.casefold() in values for box in boxes)
        or any(2 * sum(v in text for text in texts) > len(texts) for v in values if len(v) > 2)
    )


def _pictured(analysis: Analysis, tab: Tab) -> FormPreview:
    own, modifiers = analysis.boxes, analysis.modifier_boxes
    placed = {
        tuple(condition.control_ids): [own[condition.key], *modifiers[condition.key]]
        for condition in analysis.form.conditions
        if condition.key in own
    }
    around = Box.around(chain(*placed.values())) if placed else Box(0, 0, 1000, 600)
    # Near the page's edge, a cut would only take half of a heading or a side bar.
    left, top = (int(at) - _MARGIN if at > _NEAR_EDGE else 0 for at in (around.left, around.top))
    right = min(max(int(around.right) + _MARGIN, left + _LEAST_WIDTH), left + _LARGEST)
    bottom = min(max(int(around.bottom) + _MARGIN, top + _LEAST_HEIGHT), top + _LARGEST)
    boxes = {
        ids: [(box.left - left, box.top - top, box.width, box.height) for box in outlines]
        for ids, outlines in placed.items()
    }
    return FormPreview(analysis.form, tab.screenshot((left, top, right, bottom)), boxes)


class Preview:
    """One query's pages, fetched one at a time. It also shows a page with no records on it.

    With `scripts`, pages stay as the browser draws them, even if they seem not to need it.
    """

    def __init__(self, site: Site, terms: Sequence[Term], web: Web, *, scripts: bool) -> None:
        if scripts:
            site = site.but(submit="none" if site.submit == "none" else "browser", paging="browser")
        self.scripts = scripts
        self.views: list[VisiblePage] = []
        self.ended = False
        self.doubt: str | None = None
        """Why the first page has no records, or why the end may not be the end."""
        self._terms, self._web = tuple(fixed_terms(site, terms, web, clock.today())), web
        self._options = RunOptions(learns=True, keeps_browser=scripts)
        # The user teaches what the pages show, so the site's API is only kept for its file.
        self._api = site.api
        self._routes = Routes(site.but(profile=None, api=None), web, self._options)
        self._learner = SiteLearner(self._routes.site, web, tries_all_keys=True)
        self._first: ResultPage
        self._latest: ResultPage
        self._needs_restart = False
        self._turning: Future[tuple[VisiblePage | None, str | None]] | None = None

    @property
    def site(self) -> Site:
        """The site as learned so far. Its wrapper is the first guess, unless it had one."""
        # Its user sees what the wrapper takes, so it counts as taught.
        return self._learner.site.but(profile=None, unread_markup=None, api=self._api)

    @property
    def conditions(self) -> Sequence[ActiveCondition]:
        return self._first.submission.conditions

    @property
    def session(self) -> Session:
        return self._routes.session

    def close(self) -> None:
        self._routes.close()

    def start(self) -> None:
        """Submit the query."""
        self._first = self._latest = first = self._routes.start(self._terms)
        if not isinstance(first.capture, HtmlCapture):
            raise UsageError(
                "This search answers in JSON, which needs no teaching. Use `deepwell query`."
            )
        self._learner.see_submission(first.submission)
        self._learner.see_first(first)
        self.doubt = None
        if first.shows(Sign.NO_RESULTS):
            self.doubt = "The site has no results for this query."
        elif not first.rows:
            self.doubt = "No records were found on this page. If it has some, click their values."
        self.views = self.views or [first.capture.document.view]

    def next_control(self, view: VisiblePage, taught: Site) -> NextPage | None:
        """Return the control that would be pressed to leave a page."""
        position = self.views.index(view) + 1
        return next_step(view, read(view, taught.wrapper).nodes, position, taught.next_label)

    def count(self, taught: Site) -> Tally:
        """Return the total that the first page states, and the records on the pages so far."""
        first, *rest = [read(view, taught.wrapper, taught.key) for view in self.views]
        observer = PageObserver(taught.but(wrapper=None), self._first.submission, first)
        tally = Tally()
        tally.add_page(observer.observe(first, 1)[0], len(first.records), Repeats())
        for page in rest:
            if first.ids and is_longer_list(page.ids, first.ids):
                tally.add_page(tally.stated, len(page.ids) - tally.records, Repeats(), appends=True)
            else:
                tally.add_page(tally.stated, len(page.ids), Repeats())
        return tally

    def turn(self, taught: Site, stop_button: StopButton) -> None:
        """Add the next page to `views`, by the wrapper and the paging control taught so far.

        A request that was stopped goes on, and the next turn takes its page.
        """
        earlier = self._turning
        has_failed = earlier and earlier.done() and earlier.exception()
        if not earlier or has_failed or self._needs_restart:
            restart, self._needs_restart = self._needs_restart, False
            self._turning = started(partial(self._next_page, taught, earlier, restart=restart))
        assert self._turning
        view, self.doubt = stop_button.wait_for(self._turning)
        self._turning, self.ended = None, view is None
        self.views += [view] if view else []

    def _next_page(
        self, taught: Site, earlier: Future[Any] | None, *, restart: bool
    ) -> tuple[VisiblePage | None, str | None]:
        """Return the next page if there is one, and any doubt that this is the end."""
        wait([earlier] if earlier else [])
        if restart:
            self.close()
            self.start()
        evidence = Evidence.of([Recounted(self.count(taught))])
        here, history = self._as_taught(self._latest, taught, evidence.tally), PageHistory()
        history.add(here.ids)
        loop = ListLoop(self._routes, self._terms, Seen(), evidence)
        if page := next(loop.pages_after(here, history), None):
            self._latest = loop.latest
            self._learner.see_page(page)
            return capture_of(loop.latest).document.view, None
        evidence.add(Observation(Sign.ENDED))
        doubts = (finding.message for finding in judge(evidence) if finding.status != "shown")
        doubt = next(doubts, None)
        # A page that the wrapper does not fit is the one most worth teaching.
        if doubt and loop.dead_end and not loop.dead_end.rows:
            self._latest = loop.dead_end
            return capture_of(loop.dead_end).document.view, doubt
        return None, doubt

    def _as_taught(self, page: ResultPage, taught: Site, tally: Tally) -> ResultPage:
        """Return a page as it is read with the wrapper and the paging control taught so far."""
        document = capture_of(page).document
        records = read(document.view, taught.wrapper, taught.key)
        reader = ListReader(taught, page.submission, records)
        return reader.page(document, records, Place(tally.pages, records=tally.records))

    def rewind(self) -> None:
        """Forget all pages but the first, since another control is to turn them."""
        has_moved = self.ended or len(self.views) > 1 or self._turning is not None
        self._needs_restart = self._needs_restart or has_moved
        del self.views[1:]
        self.ended, self.doubt = False, None

    def follow(self, url: str, *, scripts: bool) -> VisiblePage:
        """Return a record's detail page."""
        document = Document.fetch(self.session, Request(url), self.views[0].page.url)
        raise_for_status(document.view.page)
        if not scripts:
            return document.view
        with closing(self._routes.window.another()) as window:
            window.open(document.served)
            return window.view

    def finished(self, taught: Site) -> Site:
        """Return the site as a query with this wrapper would have left it, ready to save."""
        taught = taught.but(form=taught.form and taught.form.without_typed_values())
        assert taught.wrapper
        if not read(self.views[0], taught.wrapper).records:
            return taught
        taught = taught.but(profile=None)
        options = replace(self._options, keeps_browser=False)
        first = OpeningReader(taught, options, self.session.has_login).as_list(self._first)
        learner = self._learner.for_site(taught)
        learner.see_first(first)
        if len(self.views) > 1 or (not self.ended and (first.has_next or first.control_steps)):
            learner.note_more_pages()
        return learner.site


def label_of_control(view: VisiblePage, node: Node) -> str:
    """Return the `Site.next_label` that makes the link or button around a node turn the page."""
    lineage = {node, *node.ancestors}
    near = [c for c in clickables(view, ()) if c.element in lineage or c.element.parent == node]
    label = next((c.label or c.hint for c in reversed(near)), "")
    if label.isdecimal():
        raise UsageError("A page number leads to one page only. Pick the link that says next.")
    if not label:
        raise UsageError("That is not a link or button with a text or tooltip. Pick another.")
    if not next_step(view, label=label):
        raise UsageError(
            f"'{label}' is disabled, leaves the site or may change data. Pick another."
        )
    return label
