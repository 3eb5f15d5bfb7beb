"""Gives each row of the list the values on its record's pages."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.records import Record
from deepwell.sites.details.columns import detail_fields, detail_wrappers, sample_key
from deepwell.sites.details.guessed import GuessedDetails
from deepwell.sites.details.inner_pages import InnerPager, WholePage, read_values
from deepwell.sites.details.listing import ListedRow, Listing, linked_addresses
from deepwell.sites.details.loading import MISSES, PageLoader
from deepwell.sites.details.patience import PatientLoader
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.record_opener import OpenedRecord, RecordOpener
from deepwell.sites.details.row_opener import RowOpener
from deepwell.sites.details.taught import TaughtDetails
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.records import without_types
from deepwell.sites.routes.window import Window

DETAIL_SAMPLES = 3
"""How many records are opened before the first is given, and are kept in a site's profile."""
_SAMPLES_OF_A_NEW_GUESS = 6
_TABS_GONE = "The records' pages no longer have their tabs. Run `deepwell repair`."


@dataclass(frozen=True)
class Detail:
    """What a record's own pages add to it."""

    fields: Record
    """All null if they are missing."""
    facts: Sequence[Observation]
    texts: Record
    """The values as a profile keeps them: under their own names and without their types.

    Empty after the first `DETAIL_SAMPLES` records.
    """
    pages: Sequence[Document] = ()
    shared_links: frozenset[str] = frozenset()
    """The addresses that the pages of every sampled record link to."""


class DetailReader:
    """Reads the pages of a list's records. `window` shows the list, if it is open."""

    def __init__(self, learner: SiteLearner, window: Window, limit: int | None = None) -> None:
        self._learner, self._limit = learner, limit
        self._is_guessed = learner.site.detail_plan.is_guessed
        self._method = GuessedDetails(learner) if self._is_guessed else TaughtDetails(learner)
        self._patient = patient = PatientLoader(learner, PageLoader(window))
        self._first_pages = RowOpener(learner, window, patient)
        self._opener = RecordOpener(learner, self._first_pages, patient, self._method.wants_tab)
        self._pager = InnerPager(patient)
        self._has_learned = False
        self._given = 0
        self._shared_links: frozenset[str] = frozenset()

    def read(self, page: ResultPage) -> Iterator[Detail]:
        """Yield the details of each of a page's rows, and then lead the site back to its list."""
        if not page.rows:
            return
        listing = Listing(page, self._learner.site)
        rows = deque(ListedRow(listing, row.index) for row in page.rows)
        while rows and not self._has_learned:
            count = min(self._sample_size(), len(rows))
            yield from self._read_samples([rows.popleft() for _ in range(count)])
        for row in rows:
            yield self._detail(self._opened(row))
        if page.control_steps or page.section_steps:
            self._first_pages.held_record.close()

    def _sample_size(self) -> int:
        if self._is_guessed and not self._learner.site.detail:
            return _SAMPLES_OF_A_NEW_GUESS
        return min(DETAIL_SAMPLES, self._limit or DETAIL_SAMPLES)

    def _read_samples(self, rows: Sequence[ListedRow]) -> Iterator[Detail]:
        """Open several records, learn from them, and only then yield their details."""
        records = [self._opener.open(row) for row in rows]
        for record in records:
            self._drop_wrong_pages(record)
        samples = [record for record in records if record.pages]
        facts = [*self._method.learn(samples), *self._check_usual_tabs(samples)]
        self._has_learned = bool(samples)
        self._shared_links = _shared_addresses(samples)
        for record in records:
            # The site's session has moved on to other samples.
            is_stale = len(records) > 1 and self._needs_session(record)
            yield self._detail(self._opened(record.row) if is_stale else record, facts)
            facts = []

    def _opened(self, row: ListedRow) -> OpenedRecord:
        record = self._opener.open(row)
        self._drop_wrong_pages(record)
        return record

    def _needs_session(self, record: OpenedRecord) -> bool:
        """Return whether a table's next page is asked for with no word of whose table it is."""
        wholes = filter(None, self._first_readings(record))
        return any(self._pager.has_anonymous_step(whole, record) for whole in wholes)

    def _first_readings(self, record: OpenedRecord) -> list[WholePage | None]:
        """Return what each of `detail_wrappers` reads, or None where the record lacks its page."""
        return [
            WholePage(wrapper, record.pages[label]) if label in record.pages else None
            for label, wrapper in detail_wrappers(self._learner.site)
        ]

    def _drop_wrong_pages(self, record: OpenedRecord) -> None:
        for label, opened in list(record.pages.items()):
            if fault := self._patient.checker.fault(opened):
                record.misses.append(fault)
                del record.pages[label]
        if FIRST_PAGE not in record.pages:
            record.pages.clear()

    def _check_usual_tabs(self, samples: Sequence[OpenedRecord]) -> list[Observation]:
        """Return a fact if the samples have none of the usual tabs. Else learn those tabs."""
        plan = self._learner.site.detail_plan
        if plan.usual_tabs is None and len(samples) >= DETAIL_SAMPLES:
            labels = (tab.label for tab in plan.tabs if tab.label)
            usual = [label for label in labels if all(label in one.tabs for one in samples)]
            self._learner.see_detail_plan(usual_tabs=tuple(usual))
        offered = {label for sample in samples for label in sample.tabs}
        if samples and plan.usual_tabs and offered.isdisjoint(plan.usual_tabs):
            return [Observation(Sign.DRIFT, key=_TABS_GONE)]
        return []

    def _detail(self, record: OpenedRecord, earlier_facts: Sequence[Observation] = ()) -> Detail:
        self._method.fit_to(record)
        wholes = self._whole_pages(record)
        found = [whole.values.fields if whole else {} for whole in wholes]
        fields = self._method.columns(record.row.record, found)
        has_values = any(found) if self._is_guessed else bool(found[0])
        if record.pages and not has_values:
            url = record.pages[FIRST_PAGE].page.url
            record.misses.append(f"the detail wrapper finds nothing at {url}.")
        if not any(found):
            fields = dict.fromkeys(detail_fields(self._learner.site))
        problems = [problem for whole in wholes if whole for problem in whole.values.problems]
        facts = [Observation(Sign.UNCONVERTED_VALUE, problem) for problem in problems[:1]]
        self._given += 1
        return Detail(
            fields,
            [*earlier_facts, *facts, _outcome(record)],
            self._texts(record) if self._given <= DETAIL_SAMPLES else {},
            list(_documents(record, wholes)),
            self._shared_links,
        )

    def _whole_pages(self, record: OpenedRecord) -> list[WholePage | None]:
        """Return the first readings, with the rows of their tables' further pages."""
        wholes = self._first_readings(record)
        for whole in filter(None, wholes):
            try:
                self._pager.read_on(whole, record)
            except MISSES as miss:
                record.misses.append(str(miss))
            finally:
                self._patient.loader.close()
        return wholes

    def _texts(self, record: OpenedRecord) -> Record:
        wrappers = detail_wrappers(self._learner.site)
        texts: Record = {}
        # A guess makes its tabs' wrappers anew, and so needs no samples of them.
        for number, (label, wrapper) in enumerate(wrappers[:1] if self._is_guessed else wrappers):
            if label in record.pages:
                opened = record.pages[label]
                values = read_values(without_types(wrapper), opened.page, opened.before).fields
                texts |= {sample_key(number, name): value for name, value in values.items()}
        return texts


def _outcome(record: OpenedRecord) -> Observation:
    if record.misses:
        return Observation(Sign.DETAIL_MISSING, record.misses[0])
    return Observation(Sign.DETAIL_OPENED if record.pages else Sign.DETAIL_UNLINKED)


def _documents(record: OpenedRecord, wholes: Sequence[WholePage | None]) -> Iterator[Document]:
    """Yield each of a record's pages, and after it the further pages of its tables."""
    for opened in record.pages.values():
        yield opened.document
        for whole in wholes:
            if whole and whole.first is opened:
                yield from whole.further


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
