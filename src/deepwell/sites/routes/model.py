"""What every route gives and takes: pages of results as values, and the steps between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, Protocol

from deepwell.errors import BrowserError, DeepwellError, SiteError
from deepwell.fetching.messages import Request
from deepwell.records import Record
from deepwell.sites.evidence.agreement import Agreement, agreement
from deepwell.sites.evidence.facts import Fact, Observation, Sign
from deepwell.sites.evidence.tally import ReportedTotal, Tally
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.terms.page_size import is_usual_page_size
from deepwell.sites.terms.syntax import Term

RouteName = Literal["api", "http", "browser"]
"""A page that is data and no web page, such as a CSV file, has the route `api`."""
Promise = Literal["certain", "offered", "none"]
"""Whether the site says that a step leads to more records, only offers the step, or neither."""


class RouteUnavailableError(SiteError):
    """A route cannot take this query or this step, though another may."""

    def without_browser(self, error: BrowserError) -> DeepwellError:
        """Return the error to report if the browser, which would take over, cannot start."""
        return error


@dataclass(frozen=True, kw_only=True)
class Step:
    """A way from one page to another."""

    is_optional: ClassVar[bool] = False
    """Whether the list can do without it if no route can take it."""


@dataclass(frozen=True, kw_only=True)
class NextStep(Step):
    """Leads to the next records of the same list."""

    promise: Promise = "offered"
    appends: bool = False
    """Whether it adds to the list, as "load more" does, and does not replace it."""
    control_kind: str = ""
    """On a site's own page, the `kind` of the control to press."""
    is_trial: bool = False
    """Whether the page that it brings must show that it is the list's next."""
    is_unmarked: bool = False
    """Whether its link looks just like one to another list, which would pass that trial too."""


@dataclass(frozen=True, kw_only=True)
class ScrollStep(NextStep):
    """Scrolls down a list that may load or draw more rows."""

    is_optional: ClassVar[bool] = True
    promise: Promise = "none"
    appends: bool = True
    stays_on_page: bool = False
    """Whether it only brings the rest of this page into view, in a grid that has a pager too."""


@dataclass(frozen=True)
class Index:
    """A row of links, one for each letter, year or month."""

    name: str
    """Its kind and the shape of its addresses, which are the same on each page that has it."""
    is_marked: bool
    """Whether the page is marked as one of its sections, and its links carry the query."""
    stays_with_list: bool
    """Whether its addresses show that it is of the page's own list, and not of the whole site."""
    has_other_years: bool = False
    """Whether it names years, and no row of the page is of one of them."""
    total: int | None = None
    """The sum of its counts, if each link has one."""

    @property
    def is_of_list(self) -> bool:
        """Return whether its marks or its addresses tie it to the page's list."""
        return self.is_marked or self.stays_with_list


@dataclass(frozen=True, kw_only=True)
class SectionStep(Step):
    """Opens a tab, letter, year or group of the results."""

    is_optional: ClassVar[bool] = True
    label: str
    url: str | None
    count: int | None = None
    must_have_records: bool = False
    index: Index | None = None
    """If it is a link of an index, a trial must show that this divides the list."""
    is_odd: bool = False
    """Whether it only stands in an index, as "Earlier" does, and so may be any other page."""


@dataclass(frozen=True, kw_only=True)
class ResizeStep(Step):
    """Asks for the first page again, in the largest size that the site offers."""

    is_optional: ClassVar[bool] = True


@dataclass(frozen=True, kw_only=True)
class ReturnStep(Step):
    """Goes straight to the page at which an earlier run stopped."""

    is_optional: ClassVar[bool] = True
    url: str


@dataclass(frozen=True, kw_only=True)
class DrawStep(Step):
    """Shows in the browser a page that came by plain HTTP, since its scripts may change it."""

    is_optional: ClassVar[bool] = True
    after: "tuple[NextStep, Position] | None" = None
    """The step that led to the page, and where that was taken. None for a first page."""
    if_undrawn: Observation | None = None
    """What is to be noted if there is no browser."""


@dataclass(frozen=True, kw_only=True)
class JsonStep(Step):
    """Reads a page that shows JSON as the reply of an API."""


@dataclass(frozen=True, slots=True)
class Row:
    """A record on a page."""

    record: Record
    id: RecordId
    index: int = 0
    """Its place on the page."""
    cells: Record | None = None
    """The values that conditions are tested on, if those are not the record's own."""
    text: str = ""
    """All that it shows, as a match key. It is empty unless the query has words to look for."""
    is_unmarked: bool = False
    """Whether it heads its page with no badge, class or box that the rows below it lack."""

    @property
    def tested_values(self) -> Record:
        """Return the values that conditions are tested on."""
        return self.cells or self.record


@dataclass(frozen=True)
class Opening:
    """What else the first page of an answer shows, with or without records."""

    needs_session: bool = False
    """Whether the site may keep the query in its session, where another would replace it."""
    is_unchanged: bool = False
    """Whether the results are the list that the form's page already showed."""
    unsent: frozenset[str] = frozenset()
    """The keys of the conditions that no request was seen to carry."""
    unasked_total: int = 0
    """The total that the form's page states for the same list."""
    appearance: str | None = None
    """If it has no records and does not say why, a digest of what it shows."""
    is_bare: bool = False
    """Whether it then shows no more than the frame of a list."""
    message: str = ""
    """What it then says."""
    error: DeepwellError | None = None
    """What is to be raised unless a page that looks like an error is shown to mean "no results"."""

    @property
    def said(self) -> str:
        """Return the message of a page with no records, as an error would give it."""
        return str(self.error) if self.error else self.message


@dataclass(frozen=True)
class EmptyPage:
    """What a later page with no records shows."""

    message: str = ""
    """Its new text, if it has any."""
    says_none: bool = False
    is_blank: bool = False
    has_other_list: bool = False
    """Whether it has a list that the wrapper does not fit."""


@dataclass(frozen=True)
class ResultPage:
    """One page of results, or one view of a list that grows. An empty page is a page too."""

    route: RouteName
    submission: Submission
    capture: object
    """The page or reply that it was read from: for routes and learners, never for the judge."""
    rows: Sequence[Row] = ()
    steps: Sequence[Step] = ()
    """The ways on, the likeliest first."""
    facts: Sequence[Fact] = ()
    total: ReportedTotal = field(default_factory=ReportedTotal)
    handover: DrawStep | JsonStep | None = None
    """A step by which another route gives this same page better."""
    opening: Opening = field(default_factory=Opening)
    empty: EmptyPage = field(default_factory=EmptyPage)
    url: str | None = None
    fetched_at: str | None = None
    requests: Sequence[Request] = ()
    """Those that brought it, if the site and not deepwell chose them."""
    is_linked: bool = False
    """Whether its address alone leads back to it."""
    objection: str | None = None
    """After a trial step, why its pager shows that it is not the next page, or None."""
    number: int = 1
    """Its place in its section. The loop sets this, and `section` and `appends`."""
    section: str = ""
    appends: bool = False

    @property
    def ids(self) -> list[RecordId]:
        return [row.id for row in self.rows]

    @property
    def cells(self) -> list[Record]:
        """Return each row's values that conditions are tested on."""
        return [row.tested_values for row in self.rows]

    @property
    def has_next(self) -> bool:
        """Return whether it has a control that says that it leads to more records."""
        return bool(self.sections) or any(not step.is_trial for step in self.control_steps)

    @property
    def control_steps(self) -> list[NextStep]:
        """Return the steps that press a control which may turn the page."""
        steps = (step for step in self.steps if isinstance(step, NextStep))
        return [step for step in steps if not isinstance(step, ScrollStep)]

    def shows(self, sign: Sign) -> bool:
        return any(isinstance(fact, Observation) and fact.sign is sign for fact in self.facts)

    @property
    def section_steps(self) -> list[SectionStep]:
        return [step for step in self.steps if isinstance(step, SectionStep)]

    @property
    def sections(self) -> list[SectionStep]:
        """Return the steps to other sections, less the indexes that seem to be another list's."""
        return [
            step
            for step in self.section_steps
            if not step.index or step.index.is_of_list or step.index.has_other_years
        ]

    def has_index(self, index: Index) -> bool:
        return any(step.index and step.index.name == index.name for step in self.section_steps)

    @cached_property
    def agreement(self) -> dict[str, Agreement]:
        """Return how its rows agree with each condition, by key."""
        records, texts = self.cells, [row.text for row in self.rows]
        constraints = self.submission.constraints
        return {constraint.key: agreement(constraint, records, texts) for constraint in constraints}


@dataclass(frozen=True)
class Position:
    """Where the reading of a list stands."""

    page: ResultPage
    """The latest page, with all its rows."""
    tally: Tally
    """Of its section so far."""
    page_size: int | None = None
    """How many records the site's full pages are known to have."""

    @property
    def is_after_full_page(self) -> bool:
        """Return whether the latest page was full, so that it does not show the list's end."""
        tally = self.tally
        if tally.pages > 1:
            return tally.ends_full
        if self.page_size:
            return tally.records >= self.page_size
        return is_usual_page_size(tally.records)

    @property
    def may_be_after_full_page(self) -> bool:
        """Return True also for a first page of any length, if the site's page size is not known."""
        is_unknown = self.tally.pages == 1 and self.tally.records > 1 and not self.page_size
        return is_unknown or self.is_after_full_page

    @property
    def may_go_on(self) -> bool:
        """Return whether nothing has shown that the list ends here."""
        tally = self.tally
        if tally.confirmed:
            return False
        if tally.stated.pages:
            # What scrolling has brought is a part of the page, as the site counts them.
            return tally.replaced_pages + 1 < tally.stated.pages
        is_promised = any(step.promise == "certain" for step in self.page.control_steps)
        return is_promised or tally.expects_more or self.may_be_after_full_page

    def expects_rows(self, step: NextStep) -> bool:
        """Return whether a step should lead to records. Some sites offer one on any page."""
        return step.promise == "certain" or (step.promise == "offered" and self.is_after_full_page)


class Route(Protocol):
    """One way to get the pages of a query. Both methods may raise `RouteUnavailableError`."""

    def start(self, terms: Sequence[Term]) -> ResultPage:
        """Submit a query, and return its first page."""

    def follow(self, step: Step, position: Position) -> ResultPage:
        """Return the page that a step leads to."""

    def close(self) -> None:
        """Close any browser tab. The route may still be used afterwards."""
