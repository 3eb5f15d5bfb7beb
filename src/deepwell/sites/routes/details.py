"""Follows a record's link, and merges in the fields of the page behind it."""

from collections.abc import Sequence
from contextlib import closing, suppress

from deepwell.errors import (
    BrowserError,
    DisallowedError,
    NotHtmlError,
    SiteError,
    UsageError,
    suggest,
)
from deepwell.fetching.messages import Request, status_message
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url
from deepwell.records import Record
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.reading.page_status import classify_page
from deepwell.sites.routes.reading.records import PageRecords, as_text
from deepwell.sites.routes.row_click import RowClick, opener_of
from deepwell.sites.routes.safety import is_unsafe_label, is_unsafe_url
from deepwell.sites.site import Site
from deepwell.wrappers import Wrapper

_REMEMBERED = 3
# After so many clicks that open nothing, the rows are taken to have no pages.
_FRUITLESS_CLICKS = 3


class _DetailMissingError(SiteError):
    """One record's detail page is of no use, though the others may be."""


def merged_names(listed: Wrapper, detail: Wrapper) -> dict[str, str]:
    """Return each detail field's name in a record: `detail_NAME` if the list has it too."""
    taken = set(listed.field_names)
    return {name: f"detail_{name}" if name in taken else name for name in detail.field_names}


def link_of(extracted: PageRecords, index: int, follow: str | None) -> str | None:
    """Return the address in the `follow` field or the link around it, else the first link."""
    record, base = extracted.records[index], extracted.view.page.base_url
    if follow and follow not in record:
        raise UsageError(
            f"There is no field '{follow}' to follow. {suggest(follow, record, 'fields')}"
        )
    value = record[follow] if follow else None
    if isinstance(value, str) and (url := resolve_url("", value)):
        return None if is_unsafe_url(url, base) else url
    nodes = extracted.field_nodes[index][follow] if follow else extracted.spans[index]
    for link in _links(nodes):
        href = (link.attr("href") or "").strip()
        url = resolve_url(base, href) if not href.startswith("#") else None
        label = text_of(link)
        acts = link.attr("data-method") or (len(label.split()) <= 2 and is_unsafe_label(label))
        if url and not acts and not is_unsafe_url(url, base):
            return url
    return None


def _links(nodes: Sequence[Node]) -> list[Element]:
    around = (node.closest("a[href]") for node in nodes)
    return [*filter(None, around), *(link for node in nodes for link in node.select("a[href]"))]


class Details:
    """Reads records' detail pages, and counts those that are missing."""

    def __init__(self, navigator: Navigator, site: Site) -> None:
        assert site.wrapper and site.detail
        self._navigator = navigator
        self._site = site
        self._detail = site.detail
        self._follow = site.follow
        self._names = merged_names(site.wrapper, site.detail)
        self._linked = self._unlinked = self._missed = 0
        self._first_miss = ""
        self._unconverted: str | None = None
        self.first: list[Record] = []
        """The first records' detail fields, as text, for the site's profile."""

    def fields(self, extracted: PageRecords, index: int) -> Record:
        """Return a record's detail fields, all null if its page is missing."""
        found: Record = {}
        remembered: Record = {}
        try:
            if opened := self._open(extracted, index):
                found = self._fields(*opened, self._detail)
                if len(self.first) < _REMEMBERED:
                    remembered = self._fields(*opened, as_text(self._detail))
            self._unlinked += not opened
        except (_DetailMissingError, DisallowedError, NotHtmlError) as miss:
            self._missed += 1
            self._first_miss = self._first_miss or str(miss)
        if len(self.first) < _REMEMBERED:
            self.first.append(remembered)
        return {new: found.get(old) for old, new in self._names.items()}

    @property
    def problem(self) -> str | None:
        if self._missed:
            return (
                f"{self._missed:,} records lack their detail fields. The first: {self._first_miss}"
            )
        if self._unlinked and not self._linked:
            return "No record has a link to follow. Name the field that has one with --follow."
        return self._unconverted and f"A value kept its text: {self._unconverted}."

    def _open(self, extracted: PageRecords, index: int) -> tuple[Page, Page | None] | None:
        """Return a record's page, and the page before if that only changed in place."""
        if url := link_of(extracted, index, self._follow):
            return self._fetch(Request(url), extracted), None
        opener = self._opener(extracted, index)
        if opener and (request := postback_request(opener, extracted.view)):
            return self._fetch(request, extracted), None
        if not opener or (self._unlinked >= _FRUITLESS_CLICKS and not self._linked):
            return None
        if self._navigator.tab:
            return self._click(self._navigator, extracted, index)
        with closing(self._navigator.branch()) as navigator:
            navigator.response = self._navigator.response
            navigator.open_tab()
            return self._click(navigator, extracted, index)

    def _opener(self, page: PageRecords, index: int) -> Element | None:
        return opener_of(
            page, page.field_nodes[index][self._follow] if self._follow else page.spans[index]
        )

    def _click(
        self, navigator: Navigator, extracted: PageRecords, index: int
    ) -> tuple[Page, Page | None] | None:
        click, before = RowClick(navigator, self._site), navigator.view.page
        digests = [each.digest for each in click.listed.fingerprints]
        wanted = extracted.fingerprints[index].digest
        if wanted not in digests:
            raise _DetailMissingError("its row is no longer on the page.")
        at = index if digests[index : index + 1] == [wanted] else digests.index(wanted)
        if not (opener := self._opener(click.listed, at)):
            return None
        if request := click.press(opener):
            if is_unsafe_url(request.url, before.url):
                return None
            return self._fetch(request, extracted), None
        after = navigator.view.page
        click.go_back()
        if self._detail.read(after).records == self._detail.read(before).records:
            return None
        self._linked += 1
        return after, before

    def _fetch(self, request: Request, extracted: PageRecords) -> Page:
        self._linked += 1
        url = request.url
        with closing(self._navigator.branch()) as navigator:
            navigator.send(request, extracted.view.page.url)
            page = navigator.view.page
            fits = page.status < 400 and bool(self._detail.extract(page))
            # A login page has a heading too, so a field that fits proves nothing after a redirect.
            status = (
                classify_page(navigator.view, extracted.view)
                if not fits or page.url != url
                else None
            )
            if status and (status.kind in ("login", "blocked") or page.status >= 500):
                raise SiteError(f"A detail page is missing. {status.message}")
            if page.status >= 400:
                raise _DetailMissingError(status_message(url, page.status))
            if not fits and navigator.view.has_scripts:
                with suppress(BrowserError):
                    navigator.open_tab()
            return navigator.view.page

    def _fields(self, page: Page, before: Page | None, wrapper: Wrapper) -> Record:
        found = wrapper.read(page)
        # The rows that were opened earlier may still be open.
        earlier = wrapper.read(before).records if before else []
        records = [record for record in found.records if record not in earlier]
        if not records:
            raise _DetailMissingError(f"the detail wrapper finds nothing at {page.url}.")
        self._unconverted = self._unconverted or next(iter(found.problems), None)
        if len(records) == 1:
            return records[0]
        return {name: [record[name] for record in records] for name in self._names}
