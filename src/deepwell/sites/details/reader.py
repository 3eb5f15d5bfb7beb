"""Gives each row of the list the values on its record's pages."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.sites.details.columns import detail_fields, sample_key
from deepwell.sites.details.guessed import GuessedDetails
from deepwell.sites.details.inner_pages import InnerPager, read_values
from deepwell.sites.details.listing import ListedRow, Listing, linked_addresses
from deepwell.sites.details.loading import DetailMissingError, PageLoader
from deepwell.sites.details.opening import MISSES, RowOpener
from deepwell.sites.details.patience import PatientLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.record_pages import OpenedRecord, RecordOpener
from deepwell.sites.details.taught import TaughtDetails
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.records import without_types
from deepwell.sites.routes.window import Window
from deepwell.wrappers import Wrapper

DETAIL_SAMPLES = 3
"""How many records are opened before the first is given, and are kept in a site's profile."""
SAMPLES_OF_A_NEW_GUESS = 6


@dataclass(frozen=True)
class Detail:
    """What a record's own pages add to it."""

    fields: Record
    """All null if they are missing."""
    facts: Sequence[Observation]
    texts: Record
    """The values as a profile keeps them: under their own names and without their types."""
    pages: Sequence[Document] = ()
    frame: frozenset[str] = frozenset()
    """The addresses that the pages of every sampled record link to."""


class DetailReader:
    """Reads the pages of a list's records. `window` shows the list, if it is open."""

    def __init__(self, learner: SiteLearner, window: Window, limit: int | None = None) -> None:
        self._learner, self._limit = learner, limit
        self._is_guessed = learner.site.detail_plan.is_guessed
        self._wrappers = GuessedDetails(learner) if self._is_guessed else TaughtDetails(learner)
        self._loader = loader = PageLoader(window)
        self._patient = patient = PatientLoader(learner, loader, self._looks_whole)
        self._rows = RowOpener(learner, window, loader, patient)
        self._opener = RecordOpener(learner, self._rows, loader, patient, self._wrappers.wants_tab)
        self._pager = InnerPager(loader)
        self._has_learned = False
        self._frame: frozenset[str] = frozenset()
        self._usual: dict[str, set[int]] = {}
        """By label, the places of the wrapper's fields that such pages have always filled."""

    def read(self, page: ResultPage) -> Iterator[Detail]:
        """Yield the details of each of a page's rows, and then lead the site back to its list."""
        if not page.rows:
            return
        listing = Listing(page, is_strict=self._is_guessed)
        rows = deque(ListedRow(listing, row.index) for row in page.rows)
        while rows and not self._has_learned:
            count = min(self._sample_size(), len(rows))
            yield from self._read_samples([rows.popleft() for _ in range(count)])
        for row in rows:
            yield self._detail(self._opener.open(row))
        if page.control_steps or page.sections:
            self._rows.lead_back()

    def _sample_size(self) -> int:
        if self._is_guessed and not self._learner.site.detail:
            return SAMPLES_OF_A_NEW_GUESS
        return min(DETAIL_SAMPLES, self._limit or DETAIL_SAMPLES)

    def _read_samples(self, rows: Sequence[ListedRow]) -> Iterator[Detail]:
        """Open several records, learn from them, and only then yield their details."""
        records = [self._opener.open(row) for row in rows]
        for record in records:
            self._drop_wrong_pages(record)
        samples = [record for record in records if record.pages]
        facts = self._wrappers.learn(samples)
        self._has_learned = bool(samples)
        self._frame = _shared_addresses(samples)
        self._note_usual_values(samples)
        for record in records:
            # Only now can a page that lacks the usual values be told from the others.
            is_odd = not all(self._looks_whole(key, one.page) for key, one in record.pages.items())
            yield self._detail(self._opener.open(record.row) if is_odd else record, facts)
            facts = []

    def _drop_wrong_pages(self, record: OpenedRecord) -> None:
        for label, opened in list(record.pages.items()):
            try:
                self._patient.check(label, opened, record.row.listing.frame)
            except DetailMissingError as miss:
                record.misses.append(str(miss))
                del record.pages[label]
        if FIRST_PAGE not in record.pages:
            record.pages.clear()

    def _detail(self, record: OpenedRecord, earlier_facts: Sequence[Observation] = ()) -> Detail:
        self._drop_wrong_pages(record)
        facts, documents = list(earlier_facts), []
        labels_read: set[str] = set()

        def read(wrapper: Wrapper, label: str) -> Record:
            opened = record.pages[label]
            values = read_values(wrapper, opened.page, opened.before)
            try:
                record.further[label] = self._pager.read_on(values, wrapper, opened, record.finder)
            except MISSES as miss:
                record.misses.append(str(miss))
            facts.extend(Observation(Sign.UNCONVERTED_VALUE, one) for one in values.problems[:1])
            if values.fields:
                labels_read.add(label)
            return values.fields

        try:
            fields = self._wrappers.fields(record, read)
        finally:
            self._loader.close()
        for label, opened in record.pages.items():
            documents += [opened.document, *record.further.get(label, ())]
            self._usual.setdefault(label, set()).intersection_update(
                self._filled(label, opened.page)
            )
        if record.pages and not self._has_values(labels_read):
            url = record.pages[FIRST_PAGE].page.url
            record.misses.append(f"the detail wrapper finds nothing at {url}.")
        if not labels_read:
            fields = dict.fromkeys(detail_fields(self._learner.site))
        return Detail(
            fields, [*facts, _outcome(record)], self._texts(record), documents, self._frame
        )

    def _has_values(self, labels_read: set[str]) -> bool:
        return bool(labels_read) if self._is_guessed else FIRST_PAGE in labels_read

    def _texts(self, record: OpenedRecord) -> Record:
        site = self._learner.site
        texts: Record = {}
        tabs = () if self._is_guessed else site.detail_plan.tabs
        parts = [(FIRST_PAGE, site.detail), *((tab.label, tab.wrapper) for tab in tabs)]
        for number, (label, wrapper) in enumerate(parts):
            if wrapper and label in record.pages:
                opened = record.pages[label]
                values = read_values(without_types(wrapper), opened.page, opened.before).fields
                texts |= {sample_key(number, name): value for name, value in values.items()}
        return texts

    def _filled(self, label: str, page: Page) -> set[int]:
        """Return the places of the fields that have a value on a page."""
        site = self._learner.site
        tabs = (tab.wrapper for tab in site.detail_plan.tabs if tab.label == label)
        wrapper = site.detail if label == FIRST_PAGE else next(tabs, None)
        records = wrapper.extract(page) if wrapper else []
        return {at for one in records for at, value in enumerate(one.values()) if value}

    def _note_usual_values(self, samples: Sequence[OpenedRecord]) -> None:
        for label in {label for sample in samples for label in sample.pages}:
            pages = [sample.pages[label].page for sample in samples if label in sample.pages]
            counts = Counter(at for page in pages for at in self._filled(label, page))
            self._usual[label] = {
                at for at, count in counts.items() if count >= max(len(pages) - 1, 1)
            }

    def _looks_whole(self, label: str, page: Page) -> bool:
        """Return whether a page has at least half of the values that its kind usually has."""
        filled, usual = self._filled(label, page), self._usual.get(label, set())
        if not filled and label == FIRST_PAGE and not self._is_guessed:
            return False
        return 2 * len(filled & usual) >= len(usual)


def _outcome(record: OpenedRecord) -> Observation:
    if record.misses:
        return Observation(Sign.DETAIL_MISSING, record.misses[0])
    return Observation(Sign.DETAIL_OPENED if record.pages else Sign.DETAIL_UNLINKED)


def _shared_addresses(samples: Sequence[OpenedRecord]) -> frozenset[str]:
    """Return the addresses that each of several records links to on one of its pages."""
    if len(samples) < 2:
        return frozenset()
    return frozenset.intersection(*map(_addresses, samples))


def _addresses(record: OpenedRecord) -> frozenset[str]:
    pages = (opened.page for opened in record.pages.values())
    return frozenset(
        url for page in pages for url in linked_addresses(page.document, page.base_url)
    )
