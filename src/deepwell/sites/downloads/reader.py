"""Gives each record the documents that its row and its pages link to."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass

from deepwell.credentials import redact
from deepwell.digests import job_digest
from deepwell.fetching.messages import Request
from deepwell.records import Record
from deepwell.sites.details.reader import Detail
from deepwell.sites.downloads.addresses import lasting_address
from deepwell.sites.downloads.commands import has_verb
from deepwell.sites.downloads.fetcher import RecordFetcher
from deepwell.sites.downloads.finding import (
    ListLinks,
    addresses_on,
    landmark_addresses,
    page_links,
    value_links,
)
from deepwell.sites.downloads.folder import KeptFile
from deepwell.sites.downloads.keys import keys_of, record_key
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.downloads.links import DocumentLink
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.window import Window

_RANKS = ("certain", "likely", "possible")


@dataclass(frozen=True)
class RecordFiles:
    """A record's documents."""

    files: list[Record]
    """The value of its `_files`."""
    facts: list[Observation]


class DocumentReader:
    """Keeps the documents of a list's records. `window` shows the list, if it is open."""

    def __init__(self, downloads: Downloads, window: Window) -> None:
        self._downloads, self._window = downloads, window
        self._list: ListLinks | None = None
        self._equal_records: Counter[str] = Counter()

    def read(self, row: Row, page: ResultPage, detail: Detail | None) -> RecordFiles:
        """Return the documents of a row, and of its record's own pages."""
        detail = detail or Detail({}, (), {})
        row_values = list(_texts_in(row.record))
        values = {*row_values, *_texts_in(detail.fields)}
        links = self._links(row, page, detail, values)
        if not links:
            return RecordFiles([], [])
        if not detail.pages:  # Else the session has the newer cookies of those pages.
            self._window.share_cookies()
        record = record_key(self._window.session.url, row_values)
        keys = list(keys_of((record, self._number_among_equals(record, links)), links))
        fetcher = RecordFetcher(self._downloads, self._window.session, record, values, detail.pages)
        # Opening a page may change which record the site's session holds, so pages come last.
        order = sorted(range(len(links)), key=lambda at: _urgency(links[at]))
        found = {at: fetcher.get(links[at], keys[at]) for at in order}
        files: dict[KeptFile, Record] = {}
        for at, link in enumerate(links):
            if kept := found[at]:
                files.setdefault(kept, {"url": redact(link.request.url), **asdict(kept)})
        facts = [Observation(Sign.DOCUMENT_MISSING, problem) for problem in fetcher.problems]
        return RecordFiles(list(files.values()), facts)

    def _number_among_equals(self, record: str, links: Sequence[DocumentLink]) -> int:
        """Return which this is of the records that neither values nor addresses tell apart."""
        whole = job_digest([record, *(link.anchor.address for link in links)])[:16]
        self._equal_records[whole] += 1
        return self._equal_records[whole]

    def _links(
        self, row: Row, page: ResultPage, detail: Detail, values: Collection[str]
    ) -> list[DocumentLink]:
        if not isinstance(page.capture, HtmlCapture):
            return value_links(row.record, page.url or self._window.session.url)
        listed = page.capture.listed
        views = [document.view for document in detail.pages]
        if row.id.source == "own page":
            before = page.submission.before
            views, in_row = views or [listed.view], []
            frame = addresses_on(before) if before else set()
        else:
            if not self._list or self._list.listed is not listed:
                self._list = ListLinks(listed)
            in_row, frame = self._list.of_row(row.index), self._list.frame
        frame = frame | (
            set(map(lasting_address, detail.shared_links)) or landmark_addresses(views)
        )
        opened = {lasting_address(document.url or "") for document in detail.pages}
        links = [link for link in in_row if link.anchor.address not in opened]
        return _distinct([*links, *page_links(views, frame, values)])


def _urgency(link: DocumentLink) -> tuple[int, bool]:
    """Return a sort key. A link with a verb waits for others to show what its kind is."""
    return _RANKS.index(link.rank), has_verb(link.anchor)


def _distinct(links: Sequence[DocumentLink]) -> list[DocumentLink]:
    """Return the most promising link for each request, in page order."""
    best: dict[Request, DocumentLink] = {}
    for link in links:
        known = best.get(link.request)
        if not known or _urgency(link) < _urgency(known):
            best[link.request] = link
    return list(best.values())


def _texts_in(value: object) -> Iterator[str]:
    """Yield every value in a record, however deep, as a text."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(member)
    elif value is not None:
        yield str(value)
