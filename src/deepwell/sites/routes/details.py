"""Follows a record's link, and merges in the fields of the page behind it."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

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
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.reading.page_status import classify_page
from deepwell.sites.routes.reading.records import PageRecords, without_types
from deepwell.sites.routes.row_click import RowClick, opener_of
from deepwell.sites.routes.safety import is_unsafe_label, is_unsafe_url
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.wrappers import Wrapper

DETAIL_SAMPLES = 3
"""How many records' detail fields a site's profile keeps."""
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


@dataclass(frozen=True)
class Detail:
    """What a record's own page adds to it."""

    fields: Record
    """All null if the page is missing."""
    facts: Sequence[Observation]
    texts: Record
    """The same under their own names and without their types, for the first few records."""


@dataclass(frozen=True)
class _Opened:
    """A record's page, and the page before if that only changed in place."""

    page: Page
    before: Page | None = None


class DetailReader:
    """Reads the detail pages of a list's records. `window` shows the list, if it is open."""

    def __init__(self, site: Site, window: Window) -> None:
        assert site.wrapper and site.detail
        self._window = window
        self._site = site
        self._detail = site.detail
        self._follow = site.follow
        self._names = merged_names(site.wrapper, site.detail)
        self._count = self._unlinked = 0
        self._has_opened = False

    def read(self, document: Document, listed: PageRecords, index: int) -> Detail:
        """Return the details of a page's record. That page may be the record's own already."""
        self._count += 1
        blank: Record = dict.fromkeys(self._names.values())
        is_own_page = listed.ids[index].source == "own page"
        try:
            opened = (
                _Opened(listed.view.page) if is_own_page else self._open(document, listed, index)
            )
            if not opened:
                self._unlinked += 1
                return Detail(blank, [Observation(Sign.DETAIL_UNLINKED)], {})
            found, problems = self._fields(opened, self._detail)
        except (_DetailMissingError, DisallowedError, NotHtmlError) as miss:
            return Detail(blank, [Observation(Sign.DETAIL_MISSING, str(miss))], {})
        facts = [Observation(Sign.UNCONVERTED_VALUE, problem) for problem in problems[:1]]
        is_sample = self._count <= DETAIL_SAMPLES
        return Detail(
            {new: found.get(old) for old, new in self._names.items()},
            [Observation(Sign.DETAIL_OPENED), *facts],
            self._fields(opened, without_types(self._detail))[0] if is_sample else {},
        )

    def _open(self, document: Document, listed: PageRecords, index: int) -> _Opened | None:
        if url := link_of(listed, index, self._follow):
            return self._fetch(Request(url), listed)
        opener = self._opener(listed, index)
        if opener and (request := postback_request(opener, listed.view)):
            return self._fetch(request, listed)
        if not opener or (self._unlinked >= _FRUITLESS_CLICKS and not self._has_opened):
            return None
        if self._window.is_open:
            return self._click(self._window, listed, index)
        with closing(self._window.another()) as window:
            window.open(document.served)
            return self._click(window, listed, index)

    def _opener(self, page: PageRecords, index: int) -> Element | None:
        return opener_of(
            page, page.field_nodes[index][self._follow] if self._follow else page.spans[index]
        )

    def _click(self, window: Window, listed: PageRecords, index: int) -> _Opened | None:
        click, before = RowClick(window, self._site), window.view.page
        shown, wanted = click.listed.ids, listed.ids[index]
        if wanted not in shown:
            raise _DetailMissingError("its row is no longer on the page.")
        at = index if shown[index : index + 1] == [wanted] else shown.index(wanted)
        if not (opener := self._opener(click.listed, at)):
            return None
        if request := click.press(opener):
            window.share_cookies()
            return None if is_unsafe_url(request.url, before.url) else self._fetch(request, listed)
        after = window.view.page
        click.go_back()
        if self._detail.read(after).records == self._detail.read(before).records:
            return None
        self._has_opened = True
        return _Opened(after, before)

    def _fetch(self, request: Request, listed: PageRecords) -> _Opened:
        self._has_opened = True
        self._window.share_cookies()
        document = Document.fetch(self._window.session, request, listed.view.page.url)
        page = document.view.page
        fits = page.status < 400 and bool(self._detail.extract(page))
        # A login page has a heading too, so a field that fits proves nothing after a redirect.
        is_suspect = not fits or page.url != request.url
        status = classify_page(document.view, listed.view) if is_suspect else None
        if status and (status.kind in ("login", "blocked") or page.status >= 500):
            raise SiteError(f"A detail page is missing. {status.message}")
        if page.status >= 400:
            raise _DetailMissingError(status_message(request.url, page.status))
        if not fits and document.view.has_scripts:
            with suppress(BrowserError), closing(self._window.another()) as window:
                window.open(document.served)
                page = window.view.page
        return _Opened(page)

    def _fields(self, opened: _Opened, wrapper: Wrapper) -> tuple[Record, list[str]]:
        """Return a page's fields, and the values that do not fit their types."""
        found = wrapper.read(opened.page)
        # The rows that were opened earlier may still be open.
        earlier = wrapper.read(opened.before).records if opened.before else []
        records = [record for record in found.records if record not in earlier]
        if not records:
            raise _DetailMissingError(f"the detail wrapper finds nothing at {opened.page.url}.")
        if len(records) == 1:
            return records[0], found.problems
        return {name: [record[name] for record in records] for name in self._names}, found.problems
