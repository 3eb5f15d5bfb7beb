"""What a driver yields: result pages as values, with no DOM."""

from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from deepwell.records import Record
from deepwell.sites.completeness.evidence import PageEvidence
from deepwell.sites.completeness.findings import Finding
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.identity.record_id import Fingerprint, RecordKeys
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.terms.syntax import Term
from deepwell.wrappers import Wrapper


@dataclass(frozen=True, slots=True)
class Row:
    """A record, with what identifies it in the results of another query."""

    record: Record
    identity: list[str]
    """Digests, if the query is one of the parts of a split."""


@dataclass(frozen=True)
class ResultPage:
    """One page of results, or one step of a list that grows."""

    rows: list[Row]
    """The records that no earlier page of its section had."""
    keys: list[RecordKeys]
    """Of each row."""
    fingerprints: list[Fingerprint]
    """Of all the records that it shows."""
    evidence: PageEvidence
    url: str | None
    fetched_at: str | None
    is_linked: bool = False
    """Whether its address alone leads back to it."""
    carries_query: bool = True
    """Whether the request for it had the query's values, or a token that may stand for them."""


@dataclass(frozen=True)
class End:
    """The end of a list, with what shows it or speaks against it."""

    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Opening:
    """What else the first page of an answer shows, with or without records."""

    has_next: bool = False
    has_sections: bool = False
    needs_session: bool = False
    """Whether the site may keep the query in its session, where another would replace it."""
    is_unchanged: bool = False
    """Whether its list is the one that the form's page showed."""
    unsent: frozenset[str] = frozenset()
    """The keys of the conditions that no request was seen to carry."""
    unasked_total: int = 0
    """The total that the form's page states for the same list."""
    appearance: str | None = None
    """If it has no records and does not say why, a digest of what it shows."""
    is_bare: bool = False
    """Whether it then shows no more than the frame of a list."""
    is_data: bool = False
    """Whether the answer is JSON or a replayed reply, for which no wrapper is guessed."""


@dataclass(frozen=True)
class ListSample:
    """A full list of the site, and the wrapper that was guessed from it."""

    wrapper: Wrapper
    unread_markup: tuple[str, ...] | None
    keys: list[RecordKeys]
    is_results: bool
    """Whether it is known to be a list of results, and not some other list of the form's page."""


class Checkpoint(BaseModel):
    """Where a query stands after a page. The field names are keys of the resume file."""

    url: str | None = None
    marks: list[str] = []
    """Digests of the records at `url`. If the page no longer has them, the query starts again."""
    tally: Counts = Counts()
    findings: list[Finding] = []
    problems: list[str] = []
    """Contrary findings, as version 0.1.0 wrote them."""
    not_shown: list[str] = []
    withheld: list[str] = []
    """The fields that are left empty."""
    parts: list[list[str]] | None = None
    """Of a split query, the parts that are left."""
    uncovered: list[str] = []
    """Of a split query, records of the parts that were divided, which no smaller part has had."""


class PageTurner(Protocol):
    """Turns the pages of one query."""

    opening: Opening

    def next(self, counts: Counts) -> ResultPage | End:
        """Return the page after the current one. `counts` covers its section so far."""


class Driver(PageTurner, Protocol):
    """Submits one query to a site, and turns its pages."""

    trace: Trace

    @property
    def holds_tab(self) -> bool:
        """Return whether a browser tab is open."""

    def submit(self, terms: tuple[Term, ...]) -> ResultPage | End:
        """Return the first page, or the end if it has no records."""

    def reread(self, sample: ListSample | None) -> ResultPage | End:
        """Return the first page as a sample's wrapper reads it, or with None as its own guess."""

    def shortcut(self, first: ResultPage | End) -> ResultPage | End:
        """Return the first page again, by a quicker route for the rest if there is one."""

    def unasked_list(self) -> ListSample | None:
        """Return the list that the form's page showed, if it had a full one."""

    def related_words(self) -> list[str]:
        """Return words of the first page's results, those likeliest to match others first."""

    def resume(self, checkpoint: Checkpoint) -> bool:
        """Go on to a checkpoint's page. Return False if it no longer has the same records."""

    def details(self, index: int) -> Record:
        """Return the fields on the detail page of a row of the current page."""

    def detail_findings(self) -> list[Finding]:
        """Return what is wrong with the detail pages that have been read."""

    def close(self) -> None:
        """Close the browser tab, if there is one."""
