"""What a run has seen for and against its answer, and the verdict that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from deepwell.sites.completeness.counts import Counts
from deepwell.sites.completeness.totals import ReportedTotal


@dataclass(frozen=True)
class Finding:
    """A sign that the answer is short or wrong."""

    topic: str
    """A later finding on the same topic replaces it."""
    message: str
    yields_to_total: bool = False
    """Whether it is void once the count matches the site's exact total."""


def early_end(message: str) -> Finding:
    """Return a finding that the list may have more records than were read."""
    return Finding("end", message, yields_to_total=True)


@dataclass(frozen=True)
class PageEvidence:
    """What one page adds to the evidence."""

    total: ReportedTotal
    records: int
    """How many of its records are new."""
    repeats: int = 0
    findings: tuple[Finding, ...] = ()
    suppressed_fields: tuple[str, ...] = ()
    """The fields that would give another column's values."""


@dataclass
class Evidence:
    """The evidence of a query's pages so far."""

    counts: Counts = field(default_factory=Counts)
    findings: dict[str, Finding] = field(default_factory=dict)
    suppressed_fields: list[str] = field(default_factory=list)

    def add_page(self, page: PageEvidence) -> None:
        self.counts.add_page(page.total, page.records, page.repeats)
        self.suppressed_fields = list(page.suppressed_fields) or self.suppressed_fields
        self.add(page.findings)

    def add(self, findings: Iterable[Finding]) -> None:
        self.findings |= {finding.topic: finding for finding in findings}

    @property
    def problems(self) -> list[str]:
        """The messages that hold however the list ends."""
        return [each.message for each in self.findings.values() if not each.yields_to_total]


@dataclass(frozen=True)
class Verdict:
    """What is wrong with a query that has run to its end."""

    suspect: list[str]
    missing: str | None
    """Why the count is short, if it is. Splitting the query may cure that."""

    @property
    def problems(self) -> list[str]:
        return [*self.suspect, *filter(None, [self.missing])]


def verdict(evidence: Evidence) -> Verdict:
    """Return the verdict on a list that has ended."""
    counts = evidence.counts
    doubts = [f.message for f in evidence.findings.values() if f.yields_to_total]
    suspect = [*evidence.problems, *([] if counts.confirmed else doubts), counts.doubt()]
    return Verdict(list(filter(None, suspect)), counts.missing_records())
