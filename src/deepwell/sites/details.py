"""Follows a record's link, and merges in the fields of the page behind it."""

from collections.abc import Sequence
from contextlib import closing, suppress

from deepwell.errors import BrowserError, NotAPage, RefusedError, SiteError, UsageError, suggest
from deepwell.pages.addresses import absolute
from deepwell.pages.messages import Request, status_message
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.visit import Visit
from deepwell.records import Record
from deepwell.sites.checking.verdict import diagnose
from deepwell.sites.paging.cursor import Cursor
from deepwell.sites.reading import Reading
from deepwell.sites.safety import address_acts, label_acts
from deepwell.wrappers import Wrapper

_GONE = (404, 410)


def merged_names(listed: Wrapper, detail: Wrapper) -> dict[str, str]:
    """A detail field whose name the list has too becomes `detail_NAME`."""
    taken = set(listed.field_names)
    return {name: f"detail_{name}" if name in taken else name for name in detail.field_names}


def link_of(reading: Reading, index: int, follow: str | None) -> str | None:
    """The address in the `follow` field, or the link around it; by default, the first link."""
    record, base = reading.records[index], reading.view.page.base_url
    if follow and follow not in record:
        raise UsageError(
            f"There is no field '{follow}' to follow. {suggest(follow, record, 'fields')}"
        )
    value = record[follow] if follow else None
    if isinstance(value, str) and (url := absolute("", value)):
        return None if address_acts(url) else url
    nodes = reading.field_nodes[index][follow] if follow else reading.spans[index]
    for link in _links(nodes):
        href = (link.attr("href") or "").strip()
        url = absolute(base, href) if not href.startswith("#") else None
        label = text_of(link)
        acts = link.attr("data-method") or (len(label.split()) <= 2 and label_acts(label))
        if url and not acts and not address_acts(url):
            return url
    return None


def _links(nodes: Sequence[Node]) -> list[Element]:
    around = (node.closest("a[href]") for node in nodes)
    return [*filter(None, around), *(link for node in nodes for link in node.select("a[href]"))]


class Details:
    def __init__(self, visit: Visit, listed: Wrapper, detail: Wrapper, follow: str | None) -> None:
        self._visit = visit
        self._detail = detail
        self._follow = follow
        self._names = merged_names(listed, detail)
        self._linked = self._unlinked = self._missed = 0
        self._first_miss = ""

    def merged(self, reading: Reading, index: int) -> Record:
        url = link_of(reading, index, self._follow)
        self._linked += bool(url)
        self._unlinked += not url
        found = self._fetch(url, reading) if url else {}
        if isinstance(found, str):
            self._missed += 1
            self._first_miss, found = self._first_miss or found, {}
        return reading.records[index] | {new: found.get(old) for old, new in self._names.items()}

    @property
    def problem(self) -> str | None:
        if self._missed:
            return (
                f"{self._missed:,} records lack their detail fields. The first: {self._first_miss}"
            )
        if self._unlinked and not self._linked:
            return "No record has a link to follow. Name the field that has one with --follow."
        return None

    def _fetch(self, url: str, reading: Reading) -> Record | str:
        """The page's fields, or why it has none."""
        with closing(Cursor(self._visit)) as cursor:
            try:
                cursor.send(Request(url), reading.view.page.url)
            except (RefusedError, NotAPage) as error:
                return str(error)
            if (status := cursor.view.page.status) in _GONE:
                return status_message(url, status)
            records = self._detail.read(cursor.view.page)
            verdict = diagnose(cursor.view, reading.view)
            # A login page has a heading too, so a field that fits proves nothing after a redirect.
            doubtful = not records.records or status >= 400 or cursor.view.page.url != url
            if verdict and doubtful and (verdict.kind in ("login", "blocked") or status >= 500):
                raise SiteError(f"A detail page is missing. {verdict.message}")
            if status >= 400:
                return status_message(url, status)
            if not records.records and cursor.view.has_scripts:
                with suppress(BrowserError):
                    cursor.open_tab()
                    records = self._detail.read(cursor.view.page)
        if records.problems or not records.records:
            return next(iter(records.problems), f"the detail wrapper finds nothing at {url}.")
        if len(records.records) == 1:
            return records.records[0]
        return {name: [record[name] for record in records.records] for name in self._names}
