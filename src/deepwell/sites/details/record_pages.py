"""Opens all the pages of one record: its first page and its tabs."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from deepwell import limits
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details.listing import ListedRow
from deepwell.sites.details.loading import PageLoader
from deepwell.sites.details.opening import MISSES, RowOpener
from deepwell.sites.details.patience import OpenedPage, PageWanted, PatientLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.tabs import TabControl, TabFinder, address_parts
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document

# A tab that has only repeated the first page for so many records is not opened again.
_REPEATS = 2


@dataclass
class OpenedRecord:
    """The pages of one record. It has none if its row leads nowhere."""

    row: ListedRow
    pages: dict[str, OpenedPage] = field(default_factory=dict)
    """By label, the first page first."""
    misses: list[str] = field(default_factory=list)
    """Why each of its other pages could not be had."""
    further: dict[str, list[Document]] = field(default_factory=dict)
    """By label, the further pages of the tables on a page."""
    finder: TabFinder = field(default_factory=lambda: TabFinder((), ()))


class RecordOpener:
    """Opens each record's pages. `wants_tab` says of a label whether that tab is to be read."""

    def __init__(
        self,
        learner: SiteLearner,
        rows: RowOpener,
        loader: PageLoader,
        patient: PatientLoader,
        wants_tab: Callable[[str], bool],
    ) -> None:
        self._learner, self._rows, self._wants_tab = learner, rows, wants_tab
        self._loader, self._patient = loader, patient
        self._repeats: Counter[str] = Counter()
        self._has_content: set[str] = set()
        """The labels of the tabs that have differed from a record's first page."""

    def open(self, row: ListedRow) -> OpenedRecord:
        record = OpenedRecord(row)
        try:
            if first := self._rows.open(row):
                record.pages[FIRST_PAGE] = first
                record.finder = TabFinder(_identifiers(row, first), row.listing.menu)
                self._open_tabs(record)
        except MISSES as miss:
            record.misses.append(str(miss))
        finally:
            self._loader.close()
        return record

    def _open_tabs(self, record: OpenedRecord) -> None:
        """Open the wanted tabs of the first page, and those that the tabs have in turn."""
        seen = {FIRST_PAGE, *self._learner.site.detail_plan.repeating_tabs}
        pending = deque(record.pages.values())
        while pending:
            origin = pending.popleft()
            tabs = list(record.finder.unopened(origin.document.view))
            for tab in tabs:
                if tab.label in seen or not self._wants_tab(tab.label):
                    continue
                seen.add(tab.label)
                if len(seen) > limits.TABS_PER_RECORD:
                    record.misses.append(f"it has over {limits.TABS_PER_RECORD} tabs, the limit.")
                    return
                if opened := self._open_tab(tab, origin, record):
                    record.pages[tab.label] = opened
                    pending.append(opened)

    def _open_tab(
        self, tab: TabControl, origin: OpenedPage, record: OpenedRecord
    ) -> OpenedPage | None:
        """Return a tab's page, or None if it has failed or is one that was read already."""
        load = partial(self._loader.follow, tab.control, origin.document)

        def recognises(view: VisiblePage) -> bool:
            return record.row.share_shown(view) > 0 or _links_back(view, record)

        try:
            wanted = PageWanted(tab.label, load, recognises, record.row.listing.frame)
            opened = self._patient.load(wanted)
        except MISSES as miss:
            record.misses.append(f"its tab '{tab.label}': {miss}")
            return None
        text = text_of(opened.page.document)
        if all(text != text_of(known.page.document) for known in record.pages.values()):
            self._has_content.add(tab.label)
            return opened
        # Any other tab may only be empty for this record, and so fall back to the first.
        if tab.is_first or not opened.document.exchanges:
            self._note_repeat(tab.label)
        return None

    def _note_repeat(self, label: str) -> None:
        self._repeats[label] += 1
        if self._repeats[label] >= _REPEATS and label not in self._has_content:
            known = self._learner.site.detail_plan.repeating_tabs
            self._learner.see_detail_plan(repeating_tabs=(*known, label))


def _identifiers(row: ListedRow, first: OpenedPage) -> set[str]:
    """Return the parts of a record's address that tell it from the other records.

    Return none if it has no address of its own.
    """
    listing = row.listing
    others = {listing.document.url or ""}
    for index in (row.index - 1, row.index + 1):
        if 0 <= index < len(listing.listed.records):
            others |= {link.url for link in listing.links.of(index)}
    own = address_parts(first.page.url or "")
    if len(others) == 1:
        own = {part for part in own if any(map(str.isdigit, part))}
    return own - {part for url in others for part in address_parts(url)}


def _links_back(view: VisiblePage, record: OpenedRecord) -> bool:
    """Return whether a page offers tabs of this record, as an error page does not."""
    return next(record.finder.unopened(view), None) is not None
