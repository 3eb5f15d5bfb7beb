"""What a driver yields: result pages as values, with no DOM."""

from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from deepwell.records import Record
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.completeness.evidence import Finding, PageEvidence
from deepwell.sites.fingerprints import Fingerprint
from deepwell.sites.learn_site import Trace
from deepwell.sites.terms.syntax import Term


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
    """The records that no earlier page had."""
    fingerprints: list[Fingerprint]
    """Of all the records that it shows."""
    evidence: PageEvidence
    fetched_at: str | None
    resume_url: str | None = None
    """Its address, if that alone leads back to it."""


@dataclass(frozen=True)
class End:
    """The end of a list, with any sign that it is not the true end."""

    findings: tuple[Finding, ...] = ()


class Checkpoint(BaseModel):
    """Where a query stands after a page. The field names are keys of the resume file."""

    url: str | None = None
    marks: list[str] = []
    """Digests of the records at `url`. If the page no longer has them, the query starts again."""
    tally: Counts = Counts()
    problems: list[str] = []
    withheld: list[str] = []
    """The fields that are left empty."""
    parts: list[list[str]] | None = None
    """Of a split query, the parts that are left."""


class Driver(Protocol):
    """Submits one query to a site, and turns its pages."""

    trace: Trace

    @property
    def holds_tab(self) -> bool:
        """Return whether a browser tab is open."""

    def submit(self, terms: tuple[Term, ...]) -> ResultPage | End:
        """Return the first page, or the end if the site has no results."""

    def resume(self, checkpoint: Checkpoint) -> bool:
        """Go back to a checkpoint's page. Return False if that cannot be done with certainty."""

    def next(self, counts: Counts) -> ResultPage | End:
        """Return the page after the current one. `counts` covers the pages so far."""

    def details(self, index: int) -> Record:
        """Return the fields on the detail page of a row of the current page."""

    def detail_findings(self) -> list[Finding]:
        """Return what is wrong with the detail pages that have been read."""

    def close(self) -> None:
        """Close the browser tab, if there is one."""
