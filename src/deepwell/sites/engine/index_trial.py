"""Decides from the first pages of a few sections what an index is to the list beside it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from deepwell.sites.evidence.tally import Tally
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import Index, ResultPage

# So many pages of one kind end a trial.
_MOST_ALIKE = 3
# One section may well repeat the records of another.
_FEWEST_CONTAINED = 2
# A short list may have the archive's latest records by chance.
_FEWEST_SHARED_ROWS = 5

Verdict = Literal["divides", "filters", "foreign", "unclear"]
_Outcome = Literal["new", "same", "contained", "none", "other"]
"""How a section's first page compares with what has been read."""


@dataclass(frozen=True)
class IndexedList:
    """A list that has been read, and whose page has an index."""

    first: ResultPage
    tally: Tally

    def may_be_excerpt_of(self, section: ResultPage) -> bool:
        """Return whether it has no way on and no total, and a section has a next page."""
        return self.may_be_excerpt and any(not step.is_trial for step in section.control_steps)

    @property
    def may_be_excerpt(self) -> bool:
        """Return whether it may be only the latest records, with no way on."""
        return self.tally.pages == 1 and not self.tally.confirmed


class IndexTrial:
    """What the sections of one index have shown. `known_urls` are those of the indexes so far."""

    def __init__(
        self, index: Index, parent: IndexedList, seen: Seen, known_urls: Collection[str | None]
    ) -> None:
        self._index, self._parent, self._seen, self._known_urls = index, parent, seen, known_urls
        self._outcomes: Counter[_Outcome] = Counter()
        self._ids: list[RecordId] = []
        """Of the rows that the sections have shown."""
        self._is_selection = False
        """Whether the list skips records of a section, as a category does of a whole site."""

    def add(self, page: ResultPage | None) -> None:
        """Count a section's first page. It is None if that fails or answers another query."""
        self._outcomes[self._compare(page)] += 1
        if page:
            self._ids += page.ids
            were_read = map(self._seen.has_like, page.ids)
            self._is_selection |= any(later and not one for one, later in pairwise(were_read))

    @property
    def is_over(self) -> bool:
        """Return whether further sections would not change the verdict."""
        outcomes = self._outcomes
        if outcomes["new"] and (self._index.stays_with_list or self._is_selection):
            return True
        misses = outcomes["new"] + (0 if self._is_page_a_section else outcomes["other"])
        is_filter = outcomes["contained"] >= _FEWEST_CONTAINED and not outcomes["new"]
        return is_filter or max(misses, outcomes["same"]) >= _MOST_ALIKE

    @property
    def verdict(self) -> Verdict:
        outcomes = self._outcomes
        if outcomes["new"]:
            return "divides" if self._index.stays_with_list else self._verdict_by_rows()
        if outcomes["contained"] >= _FEWEST_CONTAINED:
            return "filters"
        # If the page is one of the sections, those that could not be read must be reported.
        return "divides" if self._is_page_a_section and outcomes["other"] else "foreign"

    def _verdict_by_rows(self) -> Verdict:
        """Judge an index that has further records, at addresses that may leave the list behind."""
        index, first = self._index, self._parent.first
        if self._is_selection:
            return "unclear" if index.is_marked else "foreign"
        if index.is_marked:
            return "divides"
        if not all(own in self._ids for own in first.ids):
            return "unclear" if index.has_other_years else "foreign"
        is_start = self._parent.may_be_excerpt or self._outcomes["same"]
        return "divides" if is_start and len(first.rows) >= _FEWEST_SHARED_ROWS else "unclear"

    @property
    def _is_page_a_section(self) -> bool:
        return self._index.is_marked or self._outcomes["same"] > 0

    def _compare(self, page: ResultPage | None) -> _Outcome:
        if not page:
            return "other"
        if not page.rows:
            return self._outcome_of_empty(page)
        first = self._parent.first
        if self._parent.may_be_excerpt_of(page):
            return "new"
        if page.ids == first.ids and page.total.total == first.total.total:
            return "same"
        return "contained" if all(map(self._seen.has_like, page.ids)) else "new"

    def _outcome_of_empty(self, page: ResultPage) -> _Outcome:
        if page.empty.has_other_list:
            return "other"
        for step in page.section_steps:
            is_inner = step.index and step.index.name != self._index.name
            if is_inner and step.url and step.url not in self._known_urls:
                return "new"  # It has an index of its own, as a year has of its months.
        return "none" if page.empty.says_none or page.has_index(self._index) else "other"
