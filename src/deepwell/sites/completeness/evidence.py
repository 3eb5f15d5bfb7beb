"""What a run has seen for and against its answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from deepwell.sites.completeness.findings import Finding, condition_topic, contradicted
from deepwell.sites.evidence.agreement import Agreement
from deepwell.sites.evidence.tally import Counts, Repeats
from deepwell.sites.routes.reading.totals import ReportedTotal


@dataclass(frozen=True)
class PageEvidence:
    """What one page adds to the evidence."""

    total: ReportedTotal
    records: int
    """How many of its records are new to its section."""
    repeats: Repeats = field(default_factory=Repeats)
    appends: bool = False
    agreement: Mapping[str, Agreement] = field(default_factory=dict)
    """How its rows agree with each condition, by key."""
    findings: tuple[Finding, ...] = ()
    suppressed_fields: tuple[str, ...] = ()
    """The fields that would give another column's values."""
    section: str = ""
    """The tab, letter, year or group that it belongs to. Empty for the one that came first."""
    is_overview: bool = False
    """Whether it only shows the start of groups that are read in full afterwards."""
    sum_of_sections: int | None = None
    """The sum of the counts that the page gives for its sections."""


@dataclass
class Evidence:
    """The evidence of a query's pages so far."""

    counts: Counts = field(default_factory=Counts)
    """Of the current section, which for most lists is the only one."""
    findings: dict[str, Finding] = field(default_factory=dict)
    suppressed_fields: list[str] = field(default_factory=list)
    conditions: dict[str, str] = field(default_factory=dict)
    """Each condition as the user gave it, by key."""
    not_shown: set[str] = field(default_factory=set)
    """The keys of the conditions that some row does not visibly meet."""
    earlier_sections: dict[str, Counts] = field(default_factory=dict)
    distinct: int = 0
    """How many different records all the sections gave."""
    section: str = ""
    has_overview: bool = False
    sum_of_sections: int | None = None

    def add_page(self, page: PageEvidence) -> None:
        if page.section != self.section:
            self._start_section(page.section)
        self.counts.add_page(page.total, page.records, page.repeats, appends=page.appends)
        self.has_overview |= page.is_overview
        self.sum_of_sections = self.sum_of_sections or page.sum_of_sections
        self.suppressed_fields = list(page.suppressed_fields) or self.suppressed_fields
        self.add(page.findings)
        for key, agreement in page.agreement.items():
            if not agreement.is_complete:
                self.not_shown.add(key)
            topic = condition_topic(key)
            if agreement.contrary and not self.is_contradicted(topic):
                column, value = agreement.contrary
                message = (
                    f"The query asks for {key}, but a record's '{column}' is '{value[:80]}'. The "
                    "site did not take that condition as meant: leave it out, and filter the "
                    "records afterwards."
                )
                self.add([contradicted("asked", topic, message)])

    def add(self, findings: Iterable[Finding]) -> None:
        self.findings |= {finding.topic: finding for finding in findings}

    def is_contradicted(self, topic: str) -> bool:
        return topic in self.findings and self.findings[topic].status == "contradicted"

    @property
    def sections(self) -> dict[str, Counts]:
        """Return the counts of each section that should be whole by itself."""
        counts = self.earlier_sections | {self.section: self.counts}
        return {name: each for name, each in counts.items() if name or not self.has_overview}

    @property
    def cap_candidate(self) -> Counts:
        """Return the count that a cap may limit: of all sections if round, else of the largest."""
        overall = Counts(records=self.distinct, stated=ReportedTotal((self.distinct,)))
        if self.earlier_sections and not self.has_overview and overall.may_be_cap:
            return overall
        return max(self.sections.values(), key=lambda each: each.records, default=self.counts)

    @property
    def matches_total(self) -> bool:
        """Return whether the records number exactly what the site states for all of them."""
        if not self.earlier_sections and not self.sum_of_sections:
            return self.counts.confirmed
        # A total that only one section states is that section's own.
        every = [*self.earlier_sections.values(), self.counts]
        is_stated = all(self.distinct in each.stated.totals for each in every)
        return self.distinct == self.sum_of_sections or (is_stated and not self.sum_of_sections)

    def _start_section(self, name: str) -> None:
        for finding in [each for each in self.findings.values() if each.yields_to_total]:
            del self.findings[finding.topic]
            if not self.counts.confirmed:
                self.add([finding.model_copy(update={"topic": f"{finding.topic} before {name}"})])
        self.earlier_sections[self.section] = self.counts
        self.section, self.counts = name, Counts()
