"""The facts about one query, folded into a summary that does not grow with its pages."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from deepwell.sites.evidence.facts import (
    Fact,
    Judged,
    Observation,
    PageRead,
    RecordsAdded,
    Recounted,
    SectionOpened,
    SectionsFound,
    Sign,
    SuspectPage,
)
from deepwell.sites.evidence.tally import ReportedTotal, Tally
from deepwell.sites.evidence.verdict import MOST_REASONS_SHOWN, Finding

FIRST_SECTION = ""
"""The name of the section that the first page is in. Most lists have no other."""


@dataclass
class Observed:
    """The first observation of its sign and key in a section, and how many there were."""

    first: Observation
    section: str
    count: int = 1


@dataclass
class Evidence:
    """All that is known about an answer. Facts are added, and none is ever taken out.

    The field names are keys of the resume file.
    """

    observed: list[Observed] = field(default_factory=list)
    tallies: dict[str, Tally] = field(default_factory=lambda: {FIRST_SECTION: Tally()})
    """By section."""
    section: str = FIRST_SECTION
    sections_found: SectionsFound | None = None
    given: int = 0
    """How many different records all the sections and readings gave."""
    unmet: list[str] = field(default_factory=list)
    """The keys of the conditions that some row does not visibly meet."""
    suspects: dict[str, SuspectPage] = field(default_factory=dict)
    """For each condition, the first page that may have dropped it."""
    judged: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> Self:
        evidence = cls()
        evidence.add(*facts)
        return evidence

    def add(self, *facts: Fact) -> None:
        for fact in facts:
            match fact:
                case Observation():
                    self._add_observation(fact)
                case PageRead():
                    self._add_page(fact)
                case SectionsFound():
                    self.sections_found = fact
                case SectionOpened():
                    self._open_section(fact.label)
                case SuspectPage():
                    self.suspects.setdefault(fact.key, fact)
                case Recounted():
                    self.tallies[self.section] = replace(fact.tally)
                case RecordsAdded():
                    self.given += fact.count
                case Judged():
                    self._add_finding(fact.finding)

    def _add_observation(self, observation: Observation) -> None:
        for known in self.find(observation.sign, key=observation.key):
            if known.section == self.section:
                known.count += 1
                return
        self.observed.append(Observed(observation, self.section))

    def _add_page(self, page: PageRead) -> None:
        self.tally.add_page(page.total, page.records, page.repeats, appends=page.appends)
        self.given += page.given
        self.unmet += [key for key in page.unmet if key not in self.unmet]

    def _open_section(self, label: str) -> None:
        # The links of several groups may all say "More".
        is_taken = label in self.tallies
        self.section = f"{label} {len(self.tallies)}" if is_taken else label
        self.tallies[self.section] = Tally()

    def _add_finding(self, finding: Finding) -> None:
        """Keep a part's finding. Of those in favour of a claim, the first few are enough."""
        in_favour = [
            known
            for known in self.judged
            if known.status == "shown" and known.claim == finding.claim
        ]
        if finding.status != "shown" or (
            len(in_favour) < MOST_REASONS_SHOWN and finding not in in_favour
        ):
            self.judged.append(finding)

    def find(self, *signs: Sign, key: str | None = None) -> list[Observed]:
        """Return the observations with any of these signs, and with this key if one is given."""
        return [
            known
            for known in self.observed
            if known.first.sign in signs and key in (None, known.first.key)
        ]

    def has(self, *signs: Sign, key: str | None = None) -> bool:
        return bool(self.find(*signs, key=key))

    @property
    def tally(self) -> Tally:
        """Return the tally of the current section."""
        return self.tallies[self.section]

    def left_out_rows(self, section: str) -> Observed | None:
        """Return the rows that the wrapper leaves out, if the section's total counts just those."""
        tally = self.tallies[section]
        for rows in self.find(Sign.ROW_REJECTED, Sign.ROW_LEFT_OUT):
            if rows.section == section and tally.records + rows.count == tally.stated.exact:
                return rows
        return None

    @property
    def has_records(self) -> bool:
        return bool(self.given) or any(tally.records for tally in self.tallies.values())

    @property
    def conditions(self) -> dict[str, str]:
        """Return each condition as the user gave it, by key."""
        return {sent.first.key: sent.first.detail for sent in self.find(Sign.SENT)}

    @property
    def shifted_fields(self) -> list[str]:
        """Return the fields that would give another column's values."""
        return [shifted.first.key for shifted in self.find(Sign.FIELD_SHIFTED)]

    @property
    def has_overview(self) -> bool:
        return bool(self.sections_found and self.sections_found.is_overview)

    @property
    def sum_of_sections(self) -> int | None:
        return self.sections_found.total if self.sections_found else None

    @property
    def whole_sections(self) -> dict[str, Tally]:
        """Return the tally of each section that should be whole by itself."""
        if not self.has_overview:
            return self.tallies
        return {name: tally for name, tally in self.tallies.items() if name != FIRST_SECTION}

    @property
    def cap_candidate(self) -> Tally:
        """Return the count that a cap may limit: of all sections if round, else of the largest."""
        overall = Tally(records=self.given, stated=ReportedTotal((self.given,)))
        if len(self.tallies) > 1 and not self.has_overview and overall.may_be_cap:
            return overall
        sections = self.whole_sections.values()
        return max(sections, key=lambda tally: tally.records, default=self.tally)

    @property
    def matches_total(self) -> bool:
        """Return whether the records number exactly what the site states for all of them."""
        if self.sum_of_sections:
            return self.given == self.sum_of_sections
        if len(self.tallies) == 1:
            return self.tally.confirmed
        # A total that only one section states is that section's own.
        return all(self.given in tally.stated.totals for tally in self.tallies.values())

    @property
    def may_have_moved(self) -> bool:
        """Return whether a record could have slipped between two pages with no count to show it."""
        if self.matches_total:
            return False
        # A list may have shrunk to one page while its second was asked for.
        has_turned = self.has(Sign.EMPTY_AFTER_LAST)
        return any(
            (tally.pages > 1 or has_turned)
            and not (tally.matches_a_count or tally.is_short or tally.has_moved)
            for tally in self.whole_sections.values()
        )
