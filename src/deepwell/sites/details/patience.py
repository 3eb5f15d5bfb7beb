"""Loads one of a record's pages: in the browser if it needs that, and again if it seems wrong."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from deepwell import clock
from deepwell.errors import BrowserError, SiteError
from deepwell.fetching.messages import status_message
from deepwell.language.matching import words_in
from deepwell.pages.text import text_of
from deepwell.sites.details.checking import OpenedPage, PageChecker
from deepwell.sites.details.loading import DetailMissingError, PageLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
# So many pages of each kind are also drawn in the browser, to see what their scripts add.
_PAGES_DRAWN = 2


class LoginPageError(SiteError):
    """The site shows a login page in place of a record's."""


@dataclass(frozen=True)
class PageWanted:
    """How to get one of a record's pages."""

    load: Callable[[], Document]
    describe: Callable[[Document], OpenedPage]
    """Returns the page with what it shows of the record."""
    before_retry: Callable[[Document], None] = lambda _: None


class PatientLoader:
    """Loads a record's pages. What it returns may still be wrong, which `checker` tells."""

    def __init__(self, learner: SiteLearner, loader: PageLoader) -> None:
        self.loader = loader
        self.checker = PageChecker(learner)
        self._learner = learner
        self._drawn: Counter[str] = Counter()

    def load(self, wanted: PageWanted) -> OpenedPage:
        """Return the page. Raise for an HTTP error, a login page or a block."""
        first = self._load_once(wanted)
        if not self._is_doubtful(first):
            return first
        log.info("Asking again for %s, which is not like a record's page.", first.page.url)
        wanted.before_retry(first.document)
        if not clock.is_replayed():
            time.sleep(RETRY_SECONDS)
        again = self._load_once(wanted)
        if again.notice == first.notice:
            self.checker.note_repeat(again)
        return again

    def _load_once(self, wanted: PageWanted) -> OpenedPage:
        opened = wanted.describe(wanted.load())
        if opened.page.status < 400 and opened.document.view.has_scripts:
            opened = self._drawn_if_needed(opened, wanted)
        self._raise_for_refusal(opened)
        self.checker.note(opened)
        return opened

    def _is_doubtful(self, opened: OpenedPage) -> bool:
        site = self._learner.site
        is_taught = opened.label == FIRST_PAGE and not site.detail_plan.is_guessed
        if is_taught and site.detail and not site.detail.extract(opened.page):
            return True
        return self.checker.is_doubtful(opened)

    def _raise_for_refusal(self, opened: OpenedPage) -> None:
        code = opened.page.status
        if code < 400 and self.checker.is_identified(opened):
            return
        status = opened.status
        if status and status.kind == "login":
            raise LoginPageError(f"A detail page is missing. {status.message}")
        # A page may have a CAPTCHA of its own, for comments.
        is_blocked = (
            status and status.kind == "blocked" and (code >= 400 or self._is_doubtful(opened))
        )
        if status and (is_blocked or code >= 500):
            raise SiteError(f"A detail page is missing. {status.message}")
        if code >= 400:
            raise DetailMissingError(status_message(opened.page.url, code))

    def _drawn_if_needed(self, served: OpenedPage, wanted: PageWanted) -> OpenedPage:
        """Return the page as the browser draws it if scripts add to it, or else as served."""
        plan, label = self._learner.site.detail_plan, served.label
        if served.document.is_live:
            return served
        if plan.drawn.get(label):
            return wanted.describe(self.loader.draw(served.document))
        is_untested = plan.is_guessed and label not in plan.drawn
        if is_untested or self._is_doubtful(served):
            with suppress(BrowserError):
                drawn = wanted.describe(self.loader.draw(served.document))
                adds_text = _adds_text(drawn, served)
                if is_untested and not self.checker.fault(drawn):
                    self._note_drawing(label, adds_text=adds_text)
                return drawn if adds_text else served
        return served

    def _note_drawing(self, label: str, *, adds_text: bool) -> None:
        self._drawn[label] += 1
        if adds_text or self._drawn[label] >= _PAGES_DRAWN:
            name = "a record's page" if label == FIRST_PAGE else f"the page '{label}'"
            log.info("Scripts add %s to %s.", "text" if adds_text else "nothing", name)
            drawn = self._learner.site.detail_plan.drawn
            self._learner.see_detail_plan(drawn=drawn | {label: adds_text})


def _adds_text(drawn: OpenedPage, served: OpenedPage) -> bool:
    """Return whether a drawn page has a word that neither its markup nor an earlier page has."""
    others = [served.page, *(view.page for view in served.others)]
    known = {word for page in others for word in words_in(text_of(page.document))}
    return not known.issuperset(words_in(text_of(drawn.page.document)))
