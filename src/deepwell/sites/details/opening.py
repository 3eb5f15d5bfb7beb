"""Opens the page of a list's row: by the right link, by a postback or by a click."""

import logging
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from deepwell.errors import DisallowedError, NotHtmlError
from deepwell.fetching.messages import Request
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details.links import RowLink
from deepwell.sites.details.listing import ListedRow
from deepwell.sites.details.loading import DetailMissingError, PageLoader
from deepwell.sites.details.new_part import new_part
from deepwell.sites.details.patience import OpenedPage, PageWanted, PatientLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.row_click import RowClick, back_control, opener_of
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.safety import is_unsafe_url
from deepwell.sites.routes.window import Window

log = logging.getLogger(__name__)

MISSES = (DetailMissingError, DisallowedError, NotHtmlError)
"""The errors that concern one record's page alone."""
# After so many clicks that open nothing, the rows are taken to have no pages.
_FRUITLESS_CLICKS = 3
_MOST_LINKS_TRIED = 3


class RowOpener:
    """Opens the first page of each row. `window` shows the list, if it is open."""

    def __init__(
        self, learner: SiteLearner, window: Window, loader: PageLoader, patient: PatientLoader
    ) -> None:
        self._learner, self._window = learner, window
        self._loader, self._patient = loader, patient
        self._fruitless_clicks = 0
        self._has_opened = False
        self._open_record: Document | None = None
        """The latest page, if the site may hold it open in its session."""
        self._holds_records_open = False
        """Whether the site has shown one record again when it was asked for the next."""

    def open(self, row: ListedRow) -> OpenedPage | None:
        """Return a row's page, or None if the row leads to none."""
        if row.listing.is_own_page:
            return OpenedPage(row.listing.document)
        if follow := self._learner.site.follow:
            url = row.listing.links.in_field(row.index, follow)
            opened = self._load(Request(url), row) if url else None
        else:
            opened = self._by_link(row)
        if not opened and (refused := row.listing.links.refused(row.index)):
            raise DetailMissingError(f"its link may change something, so it was left: {refused}")
        opened = opened or self._without_link(row)
        self._has_opened = self._has_opened or opened is not None
        return opened

    def lead_back(self) -> None:
        """Close the open record of a site that would otherwise not go on with its list."""
        if self._open_record:
            self._press_back(self._open_record)
            self._open_record = None

    def _lead_back_from(self, wrong_page: Document) -> None:
        """Lead the site back from a page that it gave in place of the wanted one."""
        earlier = self._open_record
        if earlier and earlier.view.all_lines == wrong_page.view.all_lines:
            self._holds_records_open = True
        self._press_back(wrong_page)

    def _press_back(self, document: Document) -> None:
        control = back_control(document.view)
        if control and (control.url or postback_request(control.element, document.view)):
            log.info("Leading the site back to its list by '%s'.", control.label)
            self._loader.follow(control, document)

    def _by_link(self, row: ListedRow) -> OpenedPage | None:
        links = row.listing.links.of(row.index)
        chosen = self._learner.site.detail_plan.link
        if not links:
            return None
        link = next((link for link in links if link.kind == chosen), None)
        if not link and len(links) > 1 and (opened := self._choose(links, row, keep=not chosen)):
            return opened
        return self._load(Request((link or links[0]).url), row)

    def _choose(self, links: Sequence[RowLink], row: ListedRow, *, keep: bool) -> OpenedPage | None:
        """Return the linked page that shows the most of the row, or None if none shows it."""
        best: tuple[float, RowLink, OpenedPage] | None = None
        for link in links[:_MOST_LINKS_TRIED]:
            with suppress(*MISSES):
                opened = self._patient.load(self._wanted(Request(link.url), row))
                share = row.share_shown(opened.document.view)
                if self._fits_taught_wrapper(opened):
                    share += 1
                if share > (best[0] if best else 0):
                    best = share, link, opened
                if share >= 1:
                    break
        if best and keep:
            log.info("The page behind '%s' shows the most of its row.", best[1].kind)
            self._learner.see_detail_plan(link=best[1].kind)
        return best[2] if best else None

    def _fits_taught_wrapper(self, opened: OpenedPage) -> bool:
        site = self._learner.site
        return bool(
            site.detail and not site.detail_plan.is_guessed and site.detail.extract(opened.page)
        )

    def _wanted(self, request: Request, row: ListedRow) -> PageWanted:
        load = partial(self._loader.fetch, request, row.listing.listed.view.page.url)
        return PageWanted(
            FIRST_PAGE, load, lambda view: row.share_shown(view) > 0, row.listing.frame
        )

    def _load(self, request: Request, row: ListedRow) -> OpenedPage:
        # A record that has no address of its own is a state of the visitor's session.
        path, list_path = urlsplit(request.url).path, urlsplit(row.listing.document.url or "").path
        is_state = request.method != "GET" or path == list_path
        if not is_state:
            return self._patient.load(self._wanted(request, row))
        if self._holds_records_open:
            self.lead_back()
        opened = self._patient.load(self._wanted(request, row), self._lead_back_from)
        self._open_record = opened.document
        return opened

    def _without_link(self, row: ListedRow) -> OpenedPage | None:
        opener = self._opener(row.listing.listed, row.index)
        if opener and (request := postback_request(opener, row.listing.listed.view)):
            return self._load(request, row)
        if not opener or (self._fruitless_clicks >= _FRUITLESS_CLICKS and not self._has_opened):
            return None
        if self._window.is_open:
            opened = self._click(self._window, row)
        else:
            with closing(self._window.another()) as window:
                window.open(row.listing.document.served)
                opened = self._click(window, row)
        if not opened:
            self._fruitless_clicks += 1
        return opened

    def _opener(self, listed: PageRecords, index: int) -> Element | None:
        follow = self._learner.site.follow
        return opener_of(
            listed, listed.field_nodes[index][follow] if follow else listed.spans[index]
        )

    def _click(self, window: Window, row: ListedRow) -> OpenedPage | None:
        click, before = RowClick(window, self._learner.site), window.view
        shown, wanted = click.listed.ids, row.listing.listed.ids[row.index]
        if wanted not in shown:
            raise DetailMissingError("its row is no longer on the page.")
        is_in_place = shown[row.index : row.index + 1] == [wanted]
        opener = self._opener(click.listed, row.index if is_in_place else shown.index(wanted))
        if not opener:
            return None
        if request := click.press(opener):
            window.share_cookies()
            return None if is_unsafe_url(request.url, before.page.url) else self._load(request, row)
        after, rows = window.document(), click.rows_in_view()
        click.go_back()
        return self._shown_in_place(after, rows, before)

    def _shown_in_place(
        self, after: Document, rows: Sequence[Node], before: VisiblePage
    ) -> OpenedPage | None:
        """Return the dialog, panel or view that a click has brought, or None if it brought none."""
        site = self._learner.site
        if site.detail_plan.is_guessed:
            part = new_part(after.view, rows, before)
            return OpenedPage(replace(after, view=VisiblePage(part))) if part else None
        assert site.detail
        is_same = site.detail.extract(after.view.page) == site.detail.extract(before.page)
        return None if is_same else OpenedPage(after, before=before.page)
