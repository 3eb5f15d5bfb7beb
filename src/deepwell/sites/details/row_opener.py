"""Opens the page of a list's row: by the right link, by a postback or by a click."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from deepwell.fetching.messages import Request
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import has_route
from deepwell.pages.visible import VisiblePage
from deepwell.shares import HALF
from deepwell.sites.details.checking import OpenedPage
from deepwell.sites.details.held_record import HeldRecord
from deepwell.sites.details.links import RowLink
from deepwell.sites.details.listing import ListedRow
from deepwell.sites.details.loading import MISSES, DetailMissingError
from deepwell.sites.details.new_part import new_part
from deepwell.sites.details.patience import PageWanted, PatientLoader
from deepwell.sites.details.recognition import Recognition
from deepwell.sites.details.row_click import RowClick, opener_of
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.safety import is_unsafe_url
from deepwell.sites.routes.window import Window

log = logging.getLogger(__name__)

# After so many clicks that open nothing, the rows are taken to have no pages.
_FRUITLESS_CLICKS = 3
_MOST_LINKS_TRIED = 3
_CERTAIN = Recognition(share=1, share_of_all=1)


class RowOpener:
    """Opens the first page of each row. `window` shows the list, if it is open."""

    def __init__(self, learner: SiteLearner, window: Window, patient: PatientLoader) -> None:
        self._learner, self._window, self._patient = learner, window, patient
        self.held_record = HeldRecord(patient.loader)
        self._fruitless_clicks = 0
        self._has_opened = False

    def open(self, row: ListedRow) -> OpenedPage | None:
        """Return a row's page, or None if the row leads to none."""
        if row.listing.is_own_page:
            return row.first_page(row.listing.document, _CERTAIN)
        opened = self._by_link(row) or self._without_link(row)
        if opened:
            self._has_opened = True
        elif not self._has_opened and (
            url := row.listing.links.address_with_unknown_words(row.index)
        ):
            raise DetailMissingError(
                f"nothing shows that its link is safe to follow: {url}. If it is, name its field "
                "with --follow."
            )
        return opened

    def _by_link(self, row: ListedRow) -> OpenedPage | None:
        site, links = self._learner.site, row.listing.links
        if site.follow:
            url = links.in_field(row.index, site.follow)
            return self._load(Request(url), row) if url else None
        chosen = site.detail_plan.link
        candidates = links.of(row.index, chosen)
        if candidates and candidates[0].column == chosen:
            return self._load(Request(candidates[0].url), row)
        if chosen:
            # This row is unlike the others. A link to its category is not worth a try.
            candidates = [link for link in candidates if not links.is_shared(link.url)]
        if candidates:
            return self._best_of(candidates[:_MOST_LINKS_TRIED], row)
        if left_out := links.address_in_column(row.index, chosen):
            raise DetailMissingError(f"its link may act, or leads to another site: {left_out}")
        return None

    def _best_of(self, links: Sequence[RowLink], row: ListedRow) -> OpenedPage:
        """Return the linked page that is most like the row's. The first such choice is kept."""
        tried: list[tuple[OpenedPage, RowLink]] = []
        misses = []
        for link in links:
            try:
                opened = self._load(Request(link.url), row)
            except MISSES as miss:
                misses.append(miss)
                continue
            tried.append((opened, link))
            if self._is_surely_own(opened):
                break
        if not tried:
            raise misses[0]
        opened, link = max(tried, key=lambda pair: self._likeness(pair[0]))
        if any(self._likeness(opened)) and _is_usual_row(row, links[0]):
            self._keep(link)
        return opened

    def _keep(self, link: RowLink) -> None:
        if not self._learner.site.detail_plan.link:
            log.info("The link in '%s' leads to the page that shows its row.", link.column)
            self._learner.see_detail_plan(link=link.column)

    def _likeness(self, opened: OpenedPage) -> tuple[float, float]:
        """Return the shares that a page has of a taught wrapper's fields and of its row."""
        site, found = self._learner.site, opened.recognition
        taught = None if site.detail_plan.is_guessed else site.detail
        values = next(iter(taught.extract(opened.page)), {}).values() if taught else ()
        filled = sum(map(bool, values)) / len(values) if values else 0
        return filled, 0 if found.is_another else found.share

    def _is_surely_own(self, opened: OpenedPage) -> bool:
        """Return whether a page is so like its row's that no further link needs a try."""
        filled, shown = self._likeness(opened)
        return (
            shown == 1 if self._learner.site.detail_plan.is_guessed else filled > HALF and shown > 0
        )

    def _load(self, request: Request, row: ListedRow) -> OpenedPage:
        list_url = row.listing.document.url
        wanted = PageWanted(partial(self._patient.loader.fetch, request, list_url), row.first_page)
        self.held_record.before_next()
        opened = self._patient.load(replace(wanted, before_retry=self.held_record.after_wrong_page))
        is_at_list_address = urlsplit(request.url).path == urlsplit(list_url or "").path
        is_state = request.method != "GET" or (is_at_list_address and not has_route(request.url))
        self.held_record.note(opened.document, is_state=is_state)
        return opened

    def _without_link(self, row: ListedRow) -> OpenedPage | None:
        listed = row.listing.listed
        opener = self._opener(listed, row.index)
        if opener and (request := postback_request(opener, listed.view)):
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
        opener = self._opener(click.listed, _place_among(click.listed, row))
        if not opener:
            return None
        if request := click.press(opener):
            window.share_cookies()
            return None if is_unsafe_url(request.url, before.page.url) else self._load(request, row)
        after, rows = window.document(), click.rows_in_view()
        click.go_back()
        return self._shown_in_place(row, after, rows, before)

    def _shown_in_place(
        self, row: ListedRow, after: Document, rows: Sequence[Node], before: VisiblePage
    ) -> OpenedPage | None:
        """Return the dialog, panel or view that a click has brought, or None if it brought none."""
        site = self._learner.site
        if site.detail_plan.is_guessed:
            part = new_part(after.view, rows, before)
            return (
                row.first_page(replace(after, view=VisiblePage(part)), _CERTAIN) if part else None
            )
        assert site.detail
        if site.detail.extract(after.view.page) == site.detail.extract(before.page):
            return None
        return replace(row.first_page(after, _CERTAIN), before=before.page)


def _is_usual_row(row: ListedRow, likeliest: RowLink) -> bool:
    """Return whether most rows near it have the same likeliest link."""
    firsts = [row.listing.links.of(near.index)[:1] for near in row.nearby]
    return sum(link.column == likeliest.column for first in firsts for link in first) >= HALF * len(
        firsts
    )


def _place_among(shown: PageRecords, row: ListedRow) -> int:
    """Return the index of a row among those that the browser shows now."""
    wanted = row.listing.listed.ids[row.index]
    if wanted not in shown.ids:
        raise DetailMissingError("its row is no longer on the page.")
    is_in_place = shown.ids[row.index : row.index + 1] == [wanted]
    return row.index if is_in_place else shown.ids.index(wanted)
