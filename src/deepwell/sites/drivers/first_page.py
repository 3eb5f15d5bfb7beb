"""Finds the results on the page that a query led to, or finds out why there are none."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from deepwell import wrappers
from deepwell.errors import BrowserError, IncompleteError
from deepwell.language import messages
from deepwell.language.matching import match_key
from deepwell.language.messages import NO_RESULTS
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.completeness.page_status import PageStatus, classify_page
from deepwell.sites.completeness.totals import read_stated
from deepwell.sites.drivers.detail_redirect import redirected_to_detail_page
from deepwell.sites.drivers.html import PageRecords, read
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.paging.next_step import next_step
from deepwell.wrappers import Wrapper

LATE_RESULTS_SECONDS = 8
_EMPTY_PAGE_SECONDS = 1.5
_BUSY_PAGE_SECONDS = 45
# More new prose than this is no empty frame, but content that we failed to read.
_MOST_NEW_TEXT_OF_AN_EMPTY_PAGE = 120
_BUSY = (
    "[aria-busy=true], [role=progressbar], [class*=spinner i], [class*=loading i], "
    "[http-equiv=refresh i]"
)


@dataclass
class FirstPage:
    """Waits for the answer to a submitted form, and reads it."""

    navigator: Navigator
    before: VisiblePage | None
    """The form's page. What both pages have is boilerplate."""
    words: Sequence[str]
    """What was searched for."""
    wrapper: Wrapper | None
    key: Sequence[str]

    def find(self) -> tuple[PageRecords, Wrapper | None]:
        """Return the records and the wrapper that gave them. No records is a true "no results"."""
        started, was_live = time.monotonic(), self.navigator.tab is not None
        while True:
            view = self.navigator.view
            wrapper = self.wrapper or self._guess(view)
            extracted = read(view, wrapper, self.key)
            if not self.wrapper and self._is_boilerplate(extracted, wrapper):
                extracted = PageRecords(view)
            status = self._status(extracted)
            waited = time.monotonic() - started
            if status and status.kind != "empty":
                raise status.error
            if status:
                return PageRecords(view), self.wrapper
            if extracted.records and not (
                self._awaits(extracted) and waited < LATE_RESULTS_SECONDS
            ):
                self._check_answered(extracted)
                return extracted, wrapper
            doubt = self._doubt(view)
            if fault := self.navigator.take_error():
                # In a page taken over from plain HTTP, the failed request may be no part of this.
                raise fault if was_live or not doubt else IncompleteError([doubt, str(fault)])
            patience = LATE_RESULTS_SECONDS if doubt else _EMPTY_PAGE_SECONDS
            patience = _BUSY_PAGE_SECONDS if self._became_busy(view) else patience
            if waited > patience or not view.has_scripts or not self._look_again(doubt):
                if doubt:
                    raise IncompleteError([doubt])
                return extracted, self.wrapper

    def _is_boilerplate(self, extracted: PageRecords, wrapper: Wrapper | None) -> bool:
        """Return whether a guessed list was on the form's page too, and lacks the query's words."""
        if not self.before or not self.words or self._mentions_words(extracted):
            return False
        same = read(self.before, wrapper, self.key).fingerprints == extracted.fingerprints
        return same and not next_step(extracted.view, extracted.nodes)

    def _check_answered(self, extracted: PageRecords) -> None:
        """Raise if the form did nothing, and left the list that was there before."""
        before = self.before
        is_silent = self.words and not self._mentions_words(extracted)
        if is_silent and before and before.lines() == extracted.view.lines():
            raise IncompleteError(["The page shows the same list as before the query was sent."])
        if not self.wrapper and (doubt := redirected_to_detail_page(extracted, self.words)):
            raise IncompleteError([doubt])

    def _guess(self, view: VisiblePage) -> Wrapper | None:
        before = self.before.page if self.before else None
        return wrappers.guess(
            view.page, unlike=before, words=self.words, hidden=view.hidden_by_css or ()
        )

    def _look_again(self, doubt: str | None) -> bool:
        if self.navigator.tab:
            self.navigator.wait()
            return True
        try:
            return bool(doubt and self.navigator.open_tab())
        except BrowserError:
            return False

    def _awaits(self, extracted: PageRecords) -> bool:
        """Return whether a live page may not show its answer yet."""
        live = self.navigator.tab is not None
        return live and self._became_busy(extracted.view) and not self._mentions_words(extracted)

    def _became_busy(self, view: VisiblePage) -> bool:
        return bool(self.before and _is_busy(view) and not _is_busy(self.before))

    def _mentions_words(self, extracted: PageRecords) -> bool:
        text = match_key(" ".join(text_of(node) for node in extracted.nodes))
        return any(match_key(word) in text for word in self.words)

    def _status(self, extracted: PageRecords) -> PageStatus | None:
        view = extracted.view
        if len(extracted.records) == 1:
            # A table may say "No records found" in a row of its own.
            text = " ".join(text_of(node) for node in extracted.nodes)
            if len(text) < 100 and NO_RESULTS.match(text.casefold()):
                return PageStatus("empty", text)
        if not extracted.records:
            status = classify_page(view, self.before)
            # "No images found" may be about one tab of a page that has results.
            return None if status and status.kind == "empty" and self._has_results(view) else status
        # A guess finds some list on most pages, so the page's own word comes first.
        if self.wrapper or self._mentions_words(extracted):
            return None
        if read_stated(view.lines(set(extracted.nodes)), len(extracted.records)).total:
            return None
        if next_step(view, extracted.nodes):
            return None
        status = classify_page(view, self.before, skipping=set(extracted.nodes))
        return status if status and status.kind not in ("failed", "too broad") else None

    def _has_results(self, view: VisiblePage) -> bool:
        known = self.before.all_lines if self.before else frozenset()
        stated = read_stated(view.lines(), 0, known)
        if stated.totals:
            return 0 not in stated.totals
        listed = read(view, self._guess(view)) if self.wrapper else None
        return bool(listed and len(listed.records) > 2 and self._mentions_words(listed))

    def _doubt(self, view: VisiblePage) -> str | None:
        """Return why a page with no records and no message may yet hold results, or None."""
        known = self.before.all_lines if self.before else frozenset()
        total = read_stated(view.lines(), 0, known).total
        if total == 0:
            return None
        if doubt := redirected_to_detail_page(PageRecords(view), self.words):
            return doubt
        listed = self.wrapper and (found := self._guess(view)) and len(found.extract(view.page))
        if self.wrapper and (total or listed):
            return (
                f"The page has {total or listed} results but the wrapper finds none: it no longer "
                "fits. Run `deepwell repair` on a site file, or teach it again in the studio."
            )
        if self.before and text_of(view.page.document) == text_of(self.before.page.document):
            return "The page did not change when the form was sent. Try the query in a browser."
        if (
            total
            or not self.before
            or self._became_busy(view)
            or self._has_content(view, self.before)
        ):
            return (
                f"No list of results was found at {view.page.url}, nor a message that there are "
                "none. Open it in `deepwell studio` to teach the page."
            )
        return None

    def _has_content(self, view: VisiblePage, before: VisiblePage) -> bool:
        """Return whether the page has more than the empty table that some sites show in silence."""
        document = view.page.document
        headings = set(document.select("th, h1, h2, caption, label, legend, nav, footer"))
        new = [line for line in view.lines(headings) if line not in before.all_lines]
        old_links = {text_of(link) for link in before.page.document.select("a")}
        links = [text for link in document.select("a") if (text := text_of(link)) not in old_links]
        # A list that is filtered where it stands shows nothing new, only less.
        is_filtered = view.page.url == before.page.url and before.all_lines - view.all_lines
        kept = view.lines(headings) if is_filtered else []
        said = f" {match_key(' '.join([*new, *links, *kept]))} "
        echoed = any(
            match_key(word) in said if len(word) > 3 else f" {match_key(word)} " in said
            for word in self.words
        )
        blank = not document.select_one("form, th, nav, h1, h2")
        pictures = _picture_links(view) - _picture_links(before)
        return (
            echoed
            or blank
            or len(pictures) > 1
            or sum(map(len, new)) > _MOST_NEW_TEXT_OF_AN_EMPTY_PAGE
        )


def _picture_links(view: VisiblePage) -> set[str | None]:
    links = view.page.document.select("a[href]:has(img)")
    return {link.attr("href") for link in links if not link.closest("th, nav, header, footer")}


def _is_busy(view: VisiblePage) -> bool:
    marked = view.page.document.select(_BUSY)
    return any(element.tag == "meta" or view.shows(element) for element in marked) or any(
        len(line) < 40 and messages.BUSY.match(line) for line in view.all_lines
    )
