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
from deepwell.sites.completeness.page_status import classify_page
from deepwell.sites.drivers.html import PageRecords, as_text
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.safety import is_unsafe_label, is_unsafe_url
from deepwell.wrappers import Wrapper

_REMEMBERED = 3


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

    def __init__(
        self, navigator: Navigator, listed: Wrapper, detail: Wrapper, follow: str | None
    ) -> None:
        self._navigator = navigator
        self._detail = detail
        self._follow = follow
        self._names = merged_names(listed, detail)
        self._linked = self._unlinked = self._missed = 0
        self._first_miss = ""
        self._unconverted: str | None = None
        self.first: list[Record] = []
        """The first records' detail fields, as text, for the site's profile."""

    def fields(self, extracted: PageRecords, index: int) -> Record:
        """Return a record's detail fields, all null if its page is missing."""
        url = link_of(extracted, index, self._follow)
        self._linked += bool(url)
        self._unlinked += not url
        found: Record = {}
        remembered: Record = {}
        try:
            if url:
                page = self._fetch(url, extracted)
                found = self._fields(page, self._detail)
                if len(self.first) < _REMEMBERED:
                    remembered = self._fields(page, as_text(self._detail))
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

    def _fetch(self, url: str, extracted: PageRecords) -> Page:
        with closing(self._navigator.branch()) as navigator:
            navigator.send(Request(url), extracted.view.page.url)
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

    def _fields(self, page: Page, wrapper: Wrapper) -> Record:
        found = wrapper.read(page)
        if not found.records:
            raise _DetailMissingError(f"the detail wrapper finds nothing at {page.url}.")
        self._unconverted = self._unconverted or next(iter(found.problems), None)
        if len(found.records) == 1:
            return found.records[0]
        return {name: [record[name] for record in found.records] for name in self._names}
