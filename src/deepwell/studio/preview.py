"""A site at a teacher's pace: its forms, then one page at a time, while the wrapper changes."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from deepwell.errors import IncompleteError, UsageError
from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.browser.tab import Tab
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request, checked
from deepwell.fetching.session import Session
from deepwell.forms import analyse_tab
from deepwell.forms.analysis import Analysis
from deepwell.forms.model import Form
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.parsing import Box
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.drivers.browser_form import search_forms
from deepwell.sites.drivers.first_page import FirstPage
from deepwell.sites.drivers.html import PageRecords, as_text, read
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.paginator import Walk
from deepwell.sites.drivers.submission import Submission, submit
from deepwell.sites.paging.clickables import clickables
from deepwell.sites.paging.next_step import NextPage, next_step
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.run import Search
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term
from deepwell.wrappers import guess

_MARGIN, _NEAR_EDGE = 120, 260
_LEAST_WIDTH, _LEAST_HEIGHT, _LARGEST = 720, 600, 4000


@dataclass(frozen=True)
class SeenForm:
    """A search form, and a picture of the part of the page that it stands in."""

    form: Form
    picture: bytes = b""
    boxes: Sequence[Sequence[tuple[float, float, float, float]]] = ()
    """For each condition, then its operators: left, top, width and height in the picture."""


@dataclass(frozen=True)
class LandingPage:
    """What a site's address shows before any query."""

    forms: list[SeenForm]
    is_answer: bool
    """Whether its address holds a query that the page answers."""


def inspect_site(site: Site, web: Web) -> LandingPage:
    session = site.open_session(web)
    navigator = Navigator(session)
    with web.browser.live(NetworkLog(session, pictures=True)) as tab:
        navigator.tab = tab
        tab.go(site.url)
        navigator.snapshot()
        forms = search_forms(site, navigator)
        seen = [_pictured(one, tab) for one in analyse_tab(tab) if one.form in forms]
    return LandingPage(seen, _is_answer(site.url, navigator.view, forms))


def _is_answer(url: str, view: VisiblePage, forms: Sequence[Form]) -> bool:
    """Whether the page lists records, and a value in its address is in a box or in most of them."""
    values = {value.casefold() for _, value in parse_qsl(urlsplit(url).query)}
    records = read(view, guess(view.page)).records if values else []
    boxes = (c for form in forms for c in form.controls if c.type in ("text", "search"))
    texts = [repr(list(record.values())).casefold() for record in records]
    return bool(records) and (
        any(box.value.casefold() in values for box in boxes)
        or any(2 * sum(v in text for text in texts) > len(texts) for v in values if len(v) > 2)
    )


def _pictured(analysis: Analysis, tab: Tab) -> SeenForm:
    own, modifiers = analysis.boxes, analysis.modifier_boxes
    keys = (condition.key for condition in analysis.form.conditions)
    placed = [[own[key], *modifiers[key]] if key in own else [] for key in keys]
    around = Box.around(box for boxes in placed for box in boxes) if own else Box(0, 0, 1000, 600)
    # Near the page's edge, a cut would only take half of a heading or a side bar.
    left, top = (int(at) - _MARGIN if at > _NEAR_EDGE else 0 for at in (around.left, around.top))
    right = min(max(int(around.right) + _MARGIN, left + _LEAST_WIDTH), left + _LARGEST)
    bottom = min(max(int(around.bottom) + _MARGIN, top + _LEAST_HEIGHT), top + _LARGEST)
    boxes = [[(b.left - left, b.top - top, b.width, b.height) for b in each] for each in placed]
    return SeenForm(analysis.form, tab.screenshot((left, top, right, bottom)), boxes)


class Preview(Search):
    """One query's pages. Unlike a `Search`, it also shows a page on which it finds no records.

    With `scripts`, pages stay as the browser draws them, even if they seem not to need it.
    """

    def __init__(self, site: Site, terms: Sequence[Term], web: Web, *, scripts: bool) -> None:
        if scripts:
            site = site.but(submit="none" if site.submit == "none" else "browser", paging="browser")
        super().__init__(site.but(profile=None), terms, web, check_replay=True)
        self.scripts = scripts
        self.views: list[VisiblePage] = []
        self.ended = False
        self.doubt: str | None = None
        """Why the first page has no records, or why the end may not be the end."""
        self._submission = Submission(site)
        self._is_astray = False

    @property
    def session(self) -> Session:
        return self._navigator.session

    def close(self) -> None:
        self._navigator.close()

    def start(self) -> None:
        """Submit the query. `site.wrapper` is then the first guess, unless it had one."""
        navigator, site = self._navigator, self.site
        self._submission = sent = submit(
            site, site.with_presets(self.terms), navigator, check_replay=True
        )
        self.site, self.conditions = sent.site, sent.conditions
        words = [term.value for term in self.terms if term.value and not term.operator]
        try:
            extracted, wrapper = FirstPage(
                navigator, sent.before, words, site.wrapper, site.key
            ).find()
        except IncompleteError:
            extracted, wrapper = PageRecords(navigator.view), site.wrapper
            self.doubt = "No records were found on this page. If it has some, click their values."
        else:
            self.doubt = None if extracted.records else "The site has no results for this query."
        self.site = self.site.but(wrapper=wrapper)
        if extracted.records and navigator.tab and not self.scripts:
            extracted = self._without_browser(sent, extracted)
        self.views = self.views or [extracted.view]

    def step_on(self, view: VisiblePage, taught: Site) -> NextPage | None:
        """The control that would be pressed to leave a page."""
        position = self.views.index(view) + 1
        return next_step(view, read(view, taught.wrapper).nodes, position, taught.next_label)

    def count(self, taught: Site) -> Counts:
        """The total that the first page states, and the records on the pages seen so far."""
        tally, extractions = Counts(), [read(v, taught.wrapper, taught.key) for v in self.views]
        next(Walk(taught, self._navigator, self._submission.before, tally).turns(extractions[0]))
        tally.pages = len(extractions)
        for extracted in extractions[1:]:
            first = extractions[0].fingerprints
            is_longer_list = bool(first) and extracted.fingerprints[: len(first)] == first
            tally.records = len(extracted.records) + (0 if is_longer_list else tally.records)
        return tally

    def turn(self, taught: Site) -> None:
        """Add the next page to `views`, by the wrapper and the paging control taught so far."""
        navigator = self._navigator
        if self._is_astray:
            navigator.close()
            self.start()
        self._is_astray, here = False, navigator.view
        walk = Walk(taught, navigator, self._submission.before, self.count(taught))
        try:
            turn = next(walk.turns(read(here, taught.wrapper, taught.key), resumed=True), None)
        except BaseException:
            navigator.view = navigator.view if navigator.tab else here
            raise
        self.doubt = walk.doubt
        # A page that the wrapper does not fit is the one most worth teaching.
        unfit = walk.doubt and not read(navigator.view, taught.wrapper).records
        if turn or (unfit and navigator.view is not here):
            self.views.append(navigator.view)
            self.site = self.site.but(paging=walk.paging)
        else:
            self.ended = True

    def rewind(self) -> None:
        """Forget all pages but the first, since another control is to turn them."""
        self._is_astray = self._is_astray or self.ended or len(self.views) > 1
        del self.views[1:]
        self.ended, self.doubt = False, None

    def follow(self, url: str, *, scripts: bool) -> VisiblePage:
        """A record's own page."""
        if tab := self._navigator.tab:
            self.session.adopt(tab.storage_state())
        with closing(Navigator(self.session)) as navigator:
            navigator.send(Request(url), self.views[0].page.url)
            checked(navigator.view.page)
            if scripts:
                navigator.open_tab()
            return navigator.view

    def finished(self, taught: Site) -> Site:
        """The site as a query with this wrapper would have left it, ready to save."""
        assert taught.wrapper
        view, sent, plain = self.views[0], self._submission, as_text(taught.wrapper)
        first = read(view, plain)
        if not first.records:
            return taught
        if view.page.scripted:
            served = sent.served and read(VisiblePage(sent.served.page(taught.url)), plain)
            if not served or served.records != first.records:
                taught = taught.but(paging="browser")
            elif sent.plain:
                taught = taught.but(submit="http", http_keys=sent.http_keys, paging="unseen")
        more = len(self.views) > 1 or (not self.ended and bool(self.step_on(view, taught)))
        profile = profile_of(first, taught.query).model_copy(update={"more_pages": more})
        return taught.but(profile=profile)


def label_of_control(view: VisiblePage, node: Node) -> str:
    """What `Site.next_label` must be for the link or button around a node to turn the page."""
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
