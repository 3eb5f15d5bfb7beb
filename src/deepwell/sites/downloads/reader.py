"""Gives each record the documents that its row and its pages link to."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass

from deepwell.credentials import redact
from deepwell.digests import job_digest
from deepwell.records import Record
from deepwell.sites.details.reader import Detail
from deepwell.sites.downloads.addresses import lasting_address
from deepwell.sites.downloads.fetcher import RecordFetcher, distinct
from deepwell.sites.downloads.finding import (
    ListLinks,
    addresses_on,
    anchors_on,
    landmark_addresses,
    page_links,
    scripted_documents,
    value_links,
)
from deepwell.sites.downloads.folder import KeptFile
from deepwell.sites.downloads.keys import record_key
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.downloads.links import Anchor, DocumentLink
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.window import Window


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
        if not self._downloads.wants(row.record | detail.fields):
            return RecordFiles([], [])
        row_values = list(_texts_in(row.record))
        values = {*row_values, *_texts_in(detail.fields)}
        links, anchors = self._links(row, page, detail, values)
        problems = [
            f'"{anchor.label}" on {redact(anchor.page_url)} has no address, and only a script '
            "opens it. Fetch it in a browser."
            for anchor in scripted_documents(anchors)
        ]
        files: dict[KeptFile, Record] = {}
        if links:
            if not detail.pages:  # Else the session has the newer cookies of those pages.
                self._window.share_cookies()
            session = self._window.session
            record = record_key(session.url, row_values)
            fetcher = RecordFetcher(self._downloads, session, record, values, detail.pages)
            owner = record, self._number_among_equals(record, links)
            for link, kept in fetcher.fetch_all(links, owner):
                files.setdefault(kept, {"url": redact(link.request.url), **asdict(kept)})
            problems += fetcher.problems
        facts = [Observation(Sign.DOCUMENT_MISSING, problem) for problem in problems]
        return RecordFiles(list(files.values()), facts)

    def _number_among_equals(self, record: str, links: Sequence[DocumentLink]) -> int:
        """Return which this is of the records that neither values nor addresses tell apart."""
        whole = job_digest([record, *(link.anchor.address for link in links)])[:16]
        self._equal_records[whole] += 1
        return self._equal_records[whole]

    def _links(
        self, row: Row, page: ResultPage, detail: Detail, values: Collection[str]
    ) -> tuple[list[DocumentLink], list[Anchor]]:
        """Return the links that are worth a request, and all the anchors that they are among."""
        if not isinstance(page.capture, HtmlCapture):
            return value_links(row.record, page.url or self._window.session.url), []
        listed = page.capture.listed
        views = [document.view for document in detail.pages]
        if row.id.source == "own page":
            before = page.submission.before
            views, in_row, row_anchors = views or [listed.view], [], []
            frame = addresses_on(before) if before else set()
        else:
            if not self._list or self._list.listed is not listed:
                self._list = ListLinks(listed)
            in_row, row_anchors = self._list.of_row(row.index), self._list.rows[row.index]
            frame = self._list.frame
        shared = set(map(lasting_address, detail.shared_links)) or landmark_addresses(views)
        opened = {lasting_address(document.url or "") for document in detail.pages}
        links = [link for link in in_row if link.anchor.address not in opened]
        links += page_links(views, frame | shared, values)
        return distinct(links), [*row_anchors, *anchors_on(views)]


def _texts_in(value: object) -> Iterator[str]:
    """Yield every value in a record, however deep, as a text."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(member)
    elif value is not None:
        yield str(value)
