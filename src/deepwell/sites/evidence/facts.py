"""What can be observed about an answer. A fact says what was seen. The judge weighs it."""

from dataclasses import dataclass
from enum import StrEnum, auto

from deepwell.sites.evidence.tally import Repeats, ReportedTotal, Tally
from deepwell.sites.evidence.verdict import Finding


class Sign(StrEnum):
    """The kinds of `Observation`. `rules.py` says what each means for the verdict."""

    # The course of a query.
    SUBMITTED = auto()
    SENT = auto()
    ENDED = auto()
    FAILED = auto()
    REFUSED = auto()
    NOT_ASKED = auto()

    # Whether the site answers the query.
    ROW_DISAGREES = auto()
    OTHER_QUERY = auto()
    MAY_BE_SUGGESTIONS = auto()
    ROW_FOR_ANY_WORD = auto()
    FORM_DID_NOTHING = auto()
    SAME_AS_BEFORE = auto()
    KNOWN_TO_HEED = auto()
    HEEDED = auto()
    NAMED_ON_PAGE = auto()
    SAME_FOR_NONSENSE = auto()
    MAY_BE_CACHED = auto()
    SAME_WITHOUT = auto()
    SAME_WITHOUT_AND_COLUMN_DISAGREES = auto()
    SAME_FOR_ANY_VALUE = auto()
    ROWS_FOR_NONSENSE = auto()
    UNTESTABLE = auto()
    UNKNOWN_DATE_FORMAT = auto()
    RANGE_END_UNTESTABLE = auto()
    LAST_DAY_UNREACHABLE = auto()
    DAY_AFTER_UNTESTABLE = auto()
    LATER_PAGE_HEEDS = auto()
    LATER_PAGE_DROPS = auto()
    LATER_PAGE_UNTESTABLE = auto()
    UNCLEAR_CELL = auto()

    # A first page that is no list of records.
    NO_RESULTS = auto()
    NO_SUCH_OPTION = auto()
    UNEXPLAINED_EMPTY = auto()
    OWN_PAGE = auto()
    OWN_PAGE_UNREAD = auto()
    WRAPPER_UNFIT = auto()
    LIST_NOT_FOUND = auto()

    # A step that brought no new record.
    EMPTY_AFTER_LAST = auto()
    EMPTY_AFTER_FULL = auto()
    NEXT_DOES_NOTHING = auto()
    GAP = auto()
    PAGE_MISSING = auto()
    PAGE_UNFIT = auto()
    SAME_PAGE = auto()
    EARLIER_PAGE = auto()
    ONLY_REPEATS = auto()
    END_CONFIRMED = auto()
    RECORDS_PAST_THE_END = auto()

    # Other ways to miss records.
    NEXT_ELSEWHERE = auto()
    UNMARKED_PAGER = auto()
    PAGER_CONFIRMED = auto()
    NO_WAY_TO_MORE = auto()
    ODD_REPLY = auto()
    ODD_FILE = auto()
    UNENDED_FILE = auto()
    LOADING_FAILED = auto()
    SCROLL_JUMPED = auto()
    CUT_SHORT = auto()
    SECTION_UNOPENED = auto()
    SECTION_IS_OTHER_LIST = auto()
    INDEX_FILTERS = auto()
    INDEX_UNCLEAR = auto()
    EQUAL_ROWS = auto()

    # Whether the list held still, and whether its count is a cap.
    FIRST_PAGE_SAME = auto()
    FIRST_PAGE_CHANGED = auto()
    READ_AGAIN = auto()
    ROUTE_CHANGED = auto()
    NO_CAP = auto()
    CAPPED = auto()
    CAP_UNTESTABLE = auto()

    # Whether the parts of a query are the whole of it.
    DIVIDED = auto()
    STILL_CAPPED = auto()
    PART_REFUSED = auto()
    RANGE_GIVEN_UP = auto()
    PARTS_UNTESTED = auto()
    PARTS_LACK = auto()
    PARTS_COVER = auto()

    # Whether the rows were read.
    UNREAD_ROWS = auto()
    ROW_LEFT_OUT = auto()
    ROW_REJECTED = auto()
    UNREAD_TEXT = auto()
    MAY_BE_MENU = auto()
    UNCONVERTED_VALUE = auto()
    DRIFT = auto()
    FIELD_SHIFTED = auto()
    SCRIPTS_UNCHECKED = auto()
    DETAIL_OPENED = auto()
    DETAIL_UNLINKED = auto()
    DETAIL_MISSING = auto()
    DOCUMENT_MISSING = auto()
    TAB_UNFOUND = auto()


@dataclass(frozen=True)
class Observation:
    """One thing that a page or a control query showed."""

    sign: Sign
    detail: str = ""
    """What the page said, or whatever else a message about it needs."""
    key: str = ""
    """The condition, field or section that it is about."""
    number: int = 0
    """The number of the page that it is about, or a count of records."""


@dataclass(frozen=True)
class PageRead:
    """A page was read."""

    total: ReportedTotal
    records: int
    """How many of its records are new to its section."""
    given: int
    """How many of those no other section or reading had."""
    repeats: Repeats
    appends: bool = False
    unmet: tuple[str, ...] = ()
    """The keys of the conditions that some row does not visibly meet."""


@dataclass(frozen=True)
class SectionsFound:
    """The first page shows that the list is divided into tabs, letters, years or groups."""

    is_overview: bool
    """Whether the page shows only the start of groups that are read in full afterwards."""
    total: int | None
    """The sum of the counts that it gives for its sections."""


@dataclass(frozen=True)
class SectionOpened:
    """The pages that follow belong to another section."""

    label: str


@dataclass(frozen=True)
class SuspectPage:
    """A later page meets a condition far less than the first, or its request lacks the query."""

    key: str
    number: int
    texts: tuple[str, ...]
    """Digests of its records' texts."""
    appends: bool
    carries_query: bool


@dataclass(frozen=True)
class Recounted:
    """The list was read anew or its total was tested, so this tally replaces the one so far."""

    tally: Tally


@dataclass(frozen=True)
class RecordsAdded:
    """A further reading of the list gave records that the first had missed."""

    count: int


@dataclass(frozen=True)
class Judged:
    """The judge has made a finding about a query that is a part of this job."""

    finding: Finding


Fact = (
    Observation
    | PageRead
    | SectionsFound
    | SectionOpened
    | SuspectPage
    | Recounted
    | RecordsAdded
    | Judged
)
