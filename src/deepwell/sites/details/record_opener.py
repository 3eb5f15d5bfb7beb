"""Opens all the pages of one record: its first page and its tabs."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from deepwell import limits
from deepwell.errors import NotHtmlError
from deepwell.pages.text import text_of
from deepwell.pages.urls import address_parts
from deepwell.sites.details.checking import OpenedPage
from deepwell.sites.details.listing import ListedRow
from deepwell.sites.details.loading import MISSES
from deepwell.sites.details.patience import LoginPageError, PageWanted, PatientLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.row_opener import RowOpener
from deepwell.sites.details.tabs import TabControl, TabFinder
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document

log = logging.getLogger(__name__)

# A tab that has brought nothing of its record so many times, and never more, is not opened again.
_FRUITLESS_TRIES = 2


@dataclass
class OpenedRecord:
    """The pages of one record. It has none if its row leads nowhere."""

    row: ListedRow
    pages: dict[str, OpenedPage] = field(default_factory=dict)
    """By label, the first page first."""
    misses: list[str] = field(default_factory=list)
    """Why each of its other pages could not be had."""
    finder: TabFinder = field(default_factory=lambda: TabFinder((), ()))
    tabs: dict[str, TabControl] = field(default_factory=dict)
    """By label, the tabs that its pages offer, whether they were opened or not."""

    def later_page(self, label: str, document: Document) -> OpenedPage:
        """Return a document as a page that the first one leads to."""
        first, found = self.pages[FIRST_PAGE], self.row.recognise(document)
        tabs = list(self.finder.unopened(document.view))
        has_buttons = any(not tab.control.url for tab in tabs) and not found.is_another
        found = replace(found, has_own_tabs=has_buttons or any(tab.names_record for tab in tabs))
        return OpenedPage(label, document, found, first.row, (*first.others, first.document.view))


class RecordOpener:
    """Opens each record's pages. `wants_tab` says of a label whether that tab is to be read."""

    def __init__(
        self,
        learner: SiteLearner,
        first_pages: RowOpener,
        patient: PatientLoader,
        wants_tab: Callable[[str], bool],
    ) -> None:
        self._learner, self._first_pages = learner, first_pages
        self._patient, self._wants_tab = patient, wants_tab
        self._useless: Counter[str] = Counter()
        self._useful: set[str] = set()

    def open(self, row: ListedRow) -> OpenedRecord:
        record = OpenedRecord(row)
        try:
            if first := self._first_pages.open(row):
                record.pages[FIRST_PAGE] = first
                record.finder = _tab_finder(row, first)
                self._open_tabs(record)
        except MISSES as miss:
            record.misses.append(str(miss))
        finally:
            self._patient.loader.close()
        return record

    def _open_tabs(self, record: OpenedRecord) -> None:
        """Open the wanted tabs of the first page, and those that the tabs have in turn."""
        pending = deque(record.pages.values())
        while pending:
            origin = pending.popleft()
            for tab in _new_tabs(record, origin):
                if len(record.tabs) > limits.TABS_PER_RECORD:
                    record.misses.append(f"it has over {limits.TABS_PER_RECORD} tabs, the limit.")
                    return
                if self._is_wanted(tab.label) and (opened := self._open_tab(tab, origin, record)):
                    record.pages[tab.label] = opened
                    self._useful.add(tab.label)
                    pending.append(opened)

    def _is_wanted(self, label: str) -> bool:
        is_useless = self._useless[label] >= _FRUITLESS_TRIES and label not in self._useful
        repeats = label in self._learner.site.detail_plan.repeating_tabs
        return self._wants_tab(label) and not is_useless and not repeats

    def _open_tab(
        self, tab: TabControl, origin: OpenedPage, record: OpenedRecord
    ) -> OpenedPage | None:
        """Return a tab's page, or None if it has failed or adds nothing to the record."""
        load = partial(self._patient.loader.follow, tab.control, origin.document)
        try:
            opened = self._patient.load(PageWanted(load, partial(record.later_page, tab.label)))
        except (LoginPageError, NotHtmlError):
            if tab.label in self._useful:
                raise
            log.info("Leaving the tab '%s', which is a file or needs a login.", tab.label)
            self._useless[tab.label] += 1
            return None
        except MISSES as miss:
            record.misses.append(f"its tab '{tab.label}': {miss}")
            return None
        if self._is_site_menu(tab, opened):
            self._useless[tab.label] += 1
            return None
        text = text_of(opened.page.document)
        if any(text == text_of(known.page.document) for known in record.pages.values()):
            self._note_repeat(tab, opened)
            return None
        return opened

    def _is_site_menu(self, tab: TabControl, opened: OpenedPage) -> bool:
        """Return whether neither a tab's address nor any of its pages has named a record."""
        is_anonymous = tab.control.url is not None and not tab.names_record
        return is_anonymous and not self._patient.checker.has_seen(opened.label)

    def _note_repeat(self, tab: TabControl, opened: OpenedPage) -> None:
        # Any other tab may only be empty for this record, and so fall back to the first page.
        is_local = not opened.document.exchanges
        if not (tab.may_be_default or is_local):
            return
        self._useless[tab.label] += 1
        if not self._is_wanted(tab.label):
            known = self._learner.site.detail_plan.repeating_tabs
            self._learner.see_detail_plan(repeating_tabs=(*known, tab.label))


def _new_tabs(record: OpenedRecord, origin: OpenedPage) -> Iterator[TabControl]:
    """Yield the tabs of a page that the record's earlier pages lack, and note them in it."""
    for found in list(record.finder.unopened(origin.document.view)):
        known = {
            record.pages[FIRST_PAGE].page.url,
            *(one.control.url for one in record.tabs.values()),
        }
        is_known = found.control.url is not None and found.control.url in known
        # A tab's own page has many links that only change how it is shown.
        if is_known or (origin.label != FIRST_PAGE and not found.is_marked):
            continue
        namesake = record.tabs.get(found.label)
        is_sub_tab = namesake is not None and not _is_same_tab(found, namesake, origin)
        label = f"{origin.label} {found.label}".strip() if is_sub_tab else found.label
        if label not in record.tabs:
            record.tabs[label] = replace(found, label=label)
            yield record.tabs[label]


def _is_same_tab(tab: TabControl, namesake: TabControl, origin: OpenedPage) -> bool:
    """Return whether two tabs with one label are one, and not sub-tabs of two other tabs."""
    is_beside_origin = origin.label in namesake.strip_labels
    return is_beside_origin or not tab.control.url


def _tab_finder(row: ListedRow, first: OpenedPage) -> TabFinder:
    """Return a finder that knows which addresses are this record's, and which are not."""
    others = [near.url for near in row.nearby if near.url]
    addresses = [first.page.url or "", row.url or ""]
    parts = {part for url in addresses for part in address_parts(url)}
    if others:
        identifiers = parts - set.intersection(*map(address_parts, others))
    else:
        identifiers = {part for part in parts if any(map(str.isdigit, part))}
    if row.listing.is_own_page:
        identifiers = set()
    return TabFinder(identifiers, row.listing.menu | set(others))
