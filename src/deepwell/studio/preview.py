"""Opens a site for the studio: its forms, and then a query's pages one at a time."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from deepwell.errors import UsageError
from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.browser.tab import Tab
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, raise_for_status
from deepwell.fetching.session import Session
from deepwell.forms.analysis import Analysis
from deepwell.forms.model import Form
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.parsing import Box
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.drivers.html_driver import HtmlDriver
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.page_evidence import EvidenceReader
from deepwell.sites.engine.loop import read_pages
from deepwell.sites.evidence.tally import Counts, Repeats
from deepwell.sites.learning.learn_site import Trace, learn_site
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.result_page import End
from deepwell.sites.routes.paging.clickables import clickables
from deepwell.sites.routes.paging.next_step import NextPage, next_step
from deepwell.sites.routes.reading.records import as_text, read
from deepwell.sites.routes.submitting.form_finder import search_forms
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term
from deepwell.studio.background import StopButton, started
from deepwell.wrappers import guess

_MARGIN, _NEAR_EDGE = 120, 260
_LEAST_WIDTH, _LEAST_HEIGHT, _LARGEST = 720, 600, 4000


@dataclass(frozen=True)
class FormPreview:
    """A search form, and a picture of the part of the page that it stands in."""

    form: Form
    picture: bytes = b""
    boxes: Sequence[Sequence[tuple[float, float, float, float]]] = ()
    """For each condition, then its operators: left, top, width and height in the picture."""


@dataclass(frozen=True)
class LandingPage:
    """What a site's address shows before any query."""

    forms: list[FormPreview]
    is_answer: bool
    """Whether its address holds a query that the page answers."""


def inspect_site(site: Site, web: Web) -> LandingPage:
    """Return the site's search forms, each with a screenshot."""
    session = site.open_session(web)
    navigator = Navigator(session, web)
    with web.browser.live(NetworkLog(session, pictures=True)) as tab:
        navigator.tab = tab
        tab.goto(navigator.session.address.url)
        navigator.snapshot()
        seen = [_pictured(each, tab) for each in search_forms(site, navigator)]
    forms = [each.form for each in seen]
    return LandingPage(seen, _is_answer(site.url, navigator.view, forms))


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
    keys = (condition.key for condition in analysis.form.conditions)
    placed = [[own[key], *modifiers[key]] if key in own else [] for key in keys]
    around = Box.around(box for boxes in placed for box in boxes) if own else Box(0, 0, 1000, 600)
    # Near the page's edge, a cut would only take half of a heading or a side bar.
    left, top = (int(at) - _MARGIN if at > _NEAR_EDGE else 0 for at in (around.left, around.top))
    right = min(max(int(around.right) + _MARGIN, left + _LEAST_WIDTH), left + _LARGEST)
    bottom = min(max(int(around.bottom) + _MARGIN, top + _LEAST_HEIGHT), top + _LARGEST)
    boxes = [[(b.left - left, b.top - top, b.width, b.height) for b in each] for each in placed]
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
        self._terms = tuple(terms)
        self._driver = HtmlDriver(
            site.but(profile=None), web, check_replay=True, keep_browser=scripts
        )
        self._needs_restart = False
        self._turning: Future[tuple[VisiblePage | None, str | None]] | None = None

    @property
    def site(self) -> Site:
        """The site as learned so far. Its wrapper is the first guess, unless it had one."""
        # Its user sees what the wrapper takes, so it counts as taught.
        return self._driver.site.but(profile=None, unread_markup=None)

    @property
    def conditions(self) -> list[ActiveCondition]:
        return self._driver.trace.conditions

    @property
    def session(self) -> Session:
        return self._driver.navigator.session

    def close(self) -> None:
        self._driver.close()

    def start(self) -> None:
        """Submit the query."""
        first, self.doubt = self._driver.submit(self._terms), None
        if isinstance(first, End) and all(each.status == "shown" for each in first.findings):
            self.doubt = "The site has no results for this query."
        elif isinstance(first, End):
            self.doubt = "No records were found on this page. If it has some, click their values."
        self.views = self.views or [self._driver.navigator.view]

    def next_control(self, view: VisiblePage, taught: Site) -> NextPage | None:
        """Return the control that would be pressed to leave a page."""
        position = self.views.index(view) + 1
        return next_step(view, read(view, taught.wrapper).nodes, position, taught.next_label)

    def count(self, taught: Site) -> Counts:
        """Return the total that the first page states, and the records on the pages so far."""
        first, *rest = [read(view, taught.wrapper, taught.key) for view in self.views]
        shown, counts = len(first.records), Counts()
        reader = EvidenceReader(taught.but(wrapper=None), self._driver.submission)
        counts.add_page(reader.read(first, 1)[0], shown, Repeats())
        counts.pages = len(self.views)
        for page in rest:
            has_grown = shown and page.fingerprints[:shown] == first.fingerprints
            counts.records = len(page.records) + (0 if has_grown else counts.records)
        return counts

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
        driver, navigator = self._driver, self._driver.navigator
        wait([earlier] if earlier else [])
        if restart:
            navigator.close()
            self.start()
        here = navigator.view
        driver.start_at(read(here, taught.wrapper, taught.key), taught)
        evidence = Evidence(self.count(taught))
        try:
            page = next(read_pages(driver, None, evidence), None)
        except BaseException:
            navigator.view = navigator.view if navigator.tab else here
            raise
        doubt = next((f.message for f in evidence.findings.values() if f.yields_to_total), None)
        # A page that the wrapper does not fit is the one most worth teaching.
        unfit = doubt and not read(navigator.view, taught.wrapper).records
        return navigator.view if page or (unfit and navigator.view is not here) else None, doubt

    def rewind(self) -> None:
        """Forget all pages but the first, since another control is to turn them."""
        has_moved = self.ended or len(self.views) > 1 or self._turning is not None
        self._needs_restart = self._needs_restart or has_moved
        del self.views[1:]
        self.ended, self.doubt = False, None

    def follow(self, url: str, *, scripts: bool) -> VisiblePage:
        """Return a record's detail page."""
        with closing(self._driver.navigator.branch()) as navigator:
            navigator.send(Request(url), self.views[0].page.url)
            raise_for_status(navigator.view.page)
            if scripts:
                navigator.open_tab()
            return navigator.view

    def finished(self, taught: Site) -> Site:
        """Return the site as a query with this wrapper would have left it, ready to save."""
        taught = taught.but(form=taught.form and taught.form.without_typed_values())
        assert taught.wrapper
        view, untyped = self.views[0], taught.but(wrapper=as_text(taught.wrapper))
        first = read(view, untyped.wrapper)
        if not first.records:
            return taught
        more = len(self.views) > 1 or (not self.ended and bool(self.next_control(view, taught)))
        trace = Trace(profile=profile_of(first, taught.query), more_pages=more)
        if view.page.scripted:
            seen = self._driver.trace
            trace.served_as_drawn = bool(self._driver.submission.served_page(first, untyped))
            trace.replays, trace.http_keys = seen.replays, seen.http_keys
            if trace.served_as_drawn and trace.replays:
                taught = taught.but(paging="unseen")
        return learn_site(taught.but(profile=None), trace)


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
