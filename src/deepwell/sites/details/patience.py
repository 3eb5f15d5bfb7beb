"""Loads one of a record's pages until it is that record's, and says when it is not."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from deepwell.errors import BrowserError, SiteError
from deepwell.fetching.messages import status_message
from deepwell.language.matching import words_in
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details.loading import DetailMissingError, PageLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.reading.page_status import classify_page

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
# After so many pages of a kind that never showed whose they are, the site's pages just do not.
_UNRECOGNISED_PAGES = 2
# So many pages of each kind are also drawn in the browser, to see what their scripts add.
_PAGES_DRAWN = 2


@dataclass(frozen=True)
class OpenedPage:
    """One of a record's pages."""

    document: Document
    is_recognised: bool = True
    """Whether it shows that it is about the record."""
    before: Page | None = None
    """If a click only changed the list's page, that page as it was."""

    @property
    def page(self) -> Page:
        return self.document.view.page


@dataclass(frozen=True)
class PageWanted:
    """How to get one of a record's pages, and how to know it."""

    label: str
    load: Callable[[], Document]
    recognises: Callable[[VisiblePage], bool]
    frame: VisiblePage | None
    """Another page of the site, whose text says nothing about this one."""


class PatientLoader:
    """Loads a record's pages, and asks again for one that is not like the others of its kind.

    `looks_whole` says whether the page with a label has the values that such pages usually have.
    """

    def __init__(
        self, learner: SiteLearner, loader: PageLoader, looks_whole: Callable[[str, Page], bool]
    ) -> None:
        self._learner, self._loader, self._looks_whole = learner, loader, looks_whole
        self._recognised: set[str] = set()
        """The labels of the pages that have shown their record at least once."""
        self._unrecognised: Counter[str] = Counter()
        self._drawn: Counter[str] = Counter()

    def load(
        self, wanted: PageWanted, before_retry: Callable[[Document], None] | None = None
    ) -> OpenedPage:
        """Return the page. It may still be another one, which `check` tells later."""
        opened = self._load_once(wanted)
        if self._is_as_expected(wanted.label, opened):
            return opened
        log.info("Asking again for %s, which is not like a record's page.", opened.page.url)
        if before_retry:
            before_retry(opened.document)
        time.sleep(RETRY_SECONDS)
        opened = self._load_once(wanted)
        if not opened.is_recognised:
            self._unrecognised[wanted.label] += 1
        return opened

    def _load_once(self, wanted: PageWanted) -> OpenedPage:
        """Return the page, drawn in the browser if it needs that. Raise for an error page."""
        document = wanted.load()
        if document.view.page.status >= 400:
            self._raise_for_status(document.view, wanted.frame)
        opened = OpenedPage(document, wanted.recognises(document.view))
        if document.view.has_scripts and not document.is_live:
            opened = self._drawn_if_needed(wanted, opened)
        if opened.is_recognised:
            self._recognised.add(wanted.label)
        elif (status := classify_page(opened.document.view, wanted.frame)) is not None:
            is_expected = self._is_as_expected(wanted.label, opened)
            if status.kind == "login" or (status.kind == "blocked" and not is_expected):
                raise SiteError(f"A detail page is missing. {status.message}")
        return opened

    def check(self, label: str, opened: OpenedPage, frame: VisiblePage | None) -> None:
        """Raise if a page is not the record's, as far as all pages so far tell."""
        if not opened.is_recognised and label in self._recognised:
            raise DetailMissingError(
                f"{opened.page.url} does not show the record, though it was asked for twice."
            )
        if not self._looks_whole(label, opened.page):
            status = classify_page(opened.document.view, frame)
            if status and status.kind == "failed":
                raise DetailMissingError(f"{opened.page.url}: {status.message}")

    def _is_as_expected(self, label: str, opened: OpenedPage) -> bool:
        never_shows = (
            label not in self._recognised and self._unrecognised[label] >= _UNRECOGNISED_PAGES
        )
        return (opened.is_recognised or never_shows) and self._looks_whole(label, opened.page)

    def _raise_for_status(self, view: VisiblePage, frame: VisiblePage | None) -> None:
        status = classify_page(view, frame)
        if status and (status.kind in ("login", "blocked") or view.page.status >= 500):
            raise SiteError(f"A detail page is missing. {status.message}")
        raise DetailMissingError(status_message(view.page.url, view.page.status))

    def _drawn_if_needed(self, wanted: PageWanted, served: OpenedPage) -> OpenedPage:
        """Return the page as the browser draws it if scripts add to it, or else as served."""
        plan, label = self._learner.site.detail_plan, wanted.label
        if plan.drawn.get(label):
            return self._draw(wanted, served)
        is_untested = plan.is_guessed and label not in plan.drawn
        if is_untested or not self._is_as_expected(label, served):
            with suppress(BrowserError):
                drawn = self._draw(wanted, served)
                adds_text = _adds_text(drawn.document.view, served.page, wanted.frame)
                if is_untested and drawn.is_recognised:
                    self._note_drawing(label, adds_text=adds_text)
                return drawn if adds_text else served
        return served

    def _draw(self, wanted: PageWanted, served: OpenedPage) -> OpenedPage:
        document = self._loader.draw(served.document)
        return OpenedPage(document, wanted.recognises(document.view))

    def _note_drawing(self, label: str, *, adds_text: bool) -> None:
        self._drawn[label] += 1
        if adds_text or self._drawn[label] >= _PAGES_DRAWN:
            name = "a record's page" if label == FIRST_PAGE else f"the tab '{label}'"
            log.info("Scripts add %s to %s.", "text" if adds_text else "nothing", name)
            drawn = self._learner.site.detail_plan.drawn
            self._learner.see_detail_plan(drawn=drawn | {label: adds_text})


def _adds_text(drawn: VisiblePage, served: Page, frame: VisiblePage | None) -> bool:
    """Return whether a drawn page shows a word that neither its markup nor the frame has."""
    others = [served, frame.page] if frame else [served]
    known = {word for page in others for word in words_in(text_of(page.document))}
    shown = words_in(text_of(drawn.page.document))
    return not known.issuperset(shown)
