"""Reads the other sections of a list, once its first has ended: tabs, groups and indexes."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from deepwell.errors import FetchError, SiteError
from deepwell.sites.engine.trials import keeps_query
from deepwell.sites.evidence.facts import Observation, SectionsFound, Sign
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.tally import Tally
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import Index, NextStep, ResultPage, SectionStep
from deepwell.sites.routes.paging.index_labels import split_count

log = logging.getLogger(__name__)

_MOST_LEVELS = 3
# So many pages that tell nothing new show that an index belongs to something else.
_MOST_MISSES = 3
# One section may well repeat the records of another.
_FEWEST_CONTAINED = 2
_FEWEST_SHARED_ROWS = 3

Outcome = Literal["new", "same", "contained", "none", "other"]
"""How a section's first page compares with what has been read."""


@dataclass(frozen=True)
class _List:
    """A list that has been read, and whose page has an index."""

    first: ResultPage
    tally: Tally

    @property
    def may_be_excerpt(self) -> bool:
        """Return whether it may be only the latest records, with no way on."""
        return self.tally.pages == 1 and not self.tally.confirmed


@dataclass
class _Walk:
    """The sections of one index."""

    index: Index
    steps: list[SectionStep] = field(default_factory=list)

    def add(self, step: SectionStep) -> None:
        """Add a section, unless one has its address."""
        if not any(step.url and step.url == known.url for known in self.steps):
            self.steps.append(step)

    def has_label(self, step: SectionStep) -> bool:
        return split_count(step.label)[0] in (split_count(known.label)[0] for known in self.steps)


class SectionWalk:
    """Opens the sections of one list, and has those read that belong to it.

    `follow` gives a section's first page, and `read` all its pages. `filtered` has the longest list
    that each index is known only to filter.
    """

    def __init__(
        self,
        follow: Callable[[SectionStep], ResultPage | None],
        read: Callable[[str, ResultPage], Iterator[ResultPage]],
        seen: Seen,
        evidence: Evidence,
        filtered: dict[str, int],
    ) -> None:
        self._follow, self._read, self._seen, self._evidence = follow, read, seen, evidence
        self._filtered = dict(filtered)
        self._openings: list[list[RecordId]] = []
        self._known_urls: set[str | None] = set()
        self._open_walks: dict[str, _Walk] = {}
        self._tried: dict[SectionStep, ResultPage | None] = {}
        """The pages of a trial that need not be opened again."""
        self._first: ResultPage

    def pages(self, first: ResultPage) -> Iterator[ResultPage]:
        self._first, self._openings = first, [first.ids]
        yield from self._indexes(_List(first, self._evidence.tally))
        for step in first.sections:
            if not step.index:
                yield from self._section(step, self._open(step))
        self._note_overview()

    def _indexes(self, parent: _List) -> Iterator[ResultPage]:
        """Yield the pages of each new index on a list's page that turns out to divide it."""
        walks = self._new_walks(parent.first)
        for walk in walks if len(self._open_walks) < _MOST_LEVELS else ():
            if not self._divides(walk, parent):
                continue
            log.info("The list goes on under: %s.", [step.label for step in walk.steps])
            if walk.index.total and parent.first is self._first:
                self._evidence.add(SectionsFound(is_overview=False, total=walk.index.total))
            self._open_walks[walk.index.name] = walk
            for step in walk.steps:  # Their pages may add to these.
                if step in self._tried:
                    page = self._tried.pop(step)
                else:
                    page = self._try(step) if step.is_odd else self._open(step)
                yield from self._section(step, page, parent)
            del self._open_walks[walk.index.name]

    def _new_walks(self, page: ResultPage) -> list[_Walk]:
        """Return a page's own indexes. One that is being read gains the labels that it lacked."""
        walks: dict[str, _Walk] = {}
        for step in page.sections:
            if not step.index or step.url in self._known_urls:
                continue
            if not (walk := self._open_walks.get(step.index.name)):
                walks.setdefault(step.index.name, _Walk(step.index)).add(step)
            elif page.rows and not walk.has_label(step):
                walk.add(step)
        self._known_urls.update(step.url for step in page.sections if step.url)
        self._known_urls.add(page.url or "")
        return list(walks.values())

    def _section(
        self, step: SectionStep, page: ResultPage | None, parent: _List | None = None
    ) -> Iterator[ResultPage]:
        tally = Tally()
        if page and page.rows and self._is_unread(page, parent) and keeps_query(page, self._first):
            self._openings.append(page.ids)
            yield from self._read(step.label, page)
            tally = self._evidence.tally
        elif sign := self._why_unread(step, page):
            self._evidence.add(Observation(sign, key=step.label))
            return
        if page and step.index and (tally.pages or not page.rows):
            yield from self._indexes(_List(page, tally))

    def _is_unread(self, page: ResultPage, parent: _List | None) -> bool:
        """Return whether a page starts another list, or the whole of which one was an excerpt."""
        goes_on = bool(parent and parent.may_be_excerpt and _has_next_page(page))
        return page.ids not in self._openings or (goes_on and self._openings.count(page.ids) == 1)

    def _why_unread(self, step: SectionStep, page: ResultPage | None) -> Sign | None:
        """Return why a section that is passed over may have records, or None if it has none."""
        if step.is_odd:
            return None
        if not page:
            return Sign.SECTION_UNOPENED
        if not page.rows:
            has_list = step.index is not None and page.empty.has_other_list
            has_records = step.count or step.must_have_records or has_list
            return Sign.SECTION_IS_OTHER_LIST if has_records else None
        if page.ids in self._openings:
            return Sign.SECTION_UNOPENED if step.count and not step.index else None
        return Sign.SECTION_IS_OTHER_LIST

    def _divides(self, walk: _Walk, parent: _List) -> bool:
        """Open an index's sections from both ends, until they show if it has further records."""
        index = walk.index
        if not parent.first.rows:
            return index.is_related
        if parent.tally.records < self._filtered.get(index.name, 0):
            return False
        outcomes: Counter[Outcome] = Counter()
        is_own, is_related = index.is_own, index.is_related
        labelled = [step for step in walk.steps if not step.is_odd]
        for step in _from_both_ends(labelled or walk.steps):
            page = self._try(step)
            outcome = self._compare(page, index, parent)
            outcomes[outcome] += 1
            if page and outcome != "other" and _starts_alike(page, parent.first):
                is_own, is_related = is_own or outcome == "same", True
            if outcomes["new"] and is_related:
                return True
            if outcomes["contained"] >= _FEWEST_CONTAINED:
                log.info("The links such as '%s' only filter the list.", step.label)
                self._note_filter(index, parent)
                return False
            misses = outcomes["new"] + (0 if is_own else outcomes["other"])
            if max(misses, outcomes["same"]) >= _MOST_MISSES:
                return False
        # If the page is one of the sections, those that could not be read must be reported.
        return is_own and outcomes["other"] > 0

    def _open(self, step: SectionStep) -> ResultPage | None:
        # To go on from an earlier page, the browser or the site's session must be on it again.
        self._tried = {at: page for at, page in self._tried.items() if not _leads_on(page)}
        return self._follow(step)

    def _try(self, step: SectionStep) -> ResultPage | None:
        """Return a section's first page, or None if that fails."""
        try:
            page = self._open(step)
        except (FetchError, SiteError) as error:
            log.info("Tried '%s', which fails: %s", step.label, error)
            return None
        self._tried[step] = page
        return page

    def _compare(self, page: ResultPage | None, index: Index, parent: _List) -> Outcome:
        if not page or (page.rows and not keeps_query(page, self._first)):
            return "other"
        if not page.rows:
            return _outcome_of_empty(page, index, self._known_urls)
        if parent.may_be_excerpt and _has_next_page(page):
            return "new"
        if page.ids == parent.first.ids and page.total.total == parent.first.total.total:
            return "same"
        return "contained" if all(map(self._seen.has_like, page.ids)) else "new"

    def _note_filter(self, index: Index, parent: _List) -> None:
        self._filtered[index.name] = count = parent.tally.records
        if parent.first is self._first and parent.tally.confirmed:
            self._evidence.add(Observation(Sign.INDEX_FILTERS, key=index.name, number=count))

    def _note_overview(self) -> None:
        """Note that the first page was only an excerpt, if the sections make up its total."""
        evidence = self._evidence
        first, *others = evidence.tallies.values()
        total = first.stated.exact
        places = sum(tally.records for tally in others)
        if first.is_short and total == evidence.given <= places:
            evidence.add(SectionsFound(is_overview=True, total=total))


def _outcome_of_empty(page: ResultPage, index: Index, known_urls: set[str | None]) -> Outcome:
    if page.empty.has_other_list:
        return "other"
    links = [(step.index.name, step.url) for step in page.sections if step.index]
    if any(name != index.name and url and url not in known_urls for name, url in links):
        return "new"  # It has an index of its own, as a year has of its months.
    return "none" if page.empty.says_none or page.has_index(index) else "other"


def _from_both_ends(steps: Sequence[SectionStep]) -> list[SectionStep]:
    return list(dict.fromkeys(chain.from_iterable(zip(steps, reversed(steps), strict=True))))


def _has_next_page(page: ResultPage) -> bool:
    return any(not step.is_trial for step in page.control_steps)


def _leads_on(page: ResultPage | None) -> bool:
    return page is not None and any(isinstance(step, NextStep) for step in page.steps)


def _starts_alike(page: ResultPage, other: ResultPage) -> bool:
    """Return whether two pages are the same, or have the same first few records."""
    size = min(len(page.rows), len(other.rows))
    has_enough = size >= _FEWEST_SHARED_ROWS and page.ids[:size] == other.ids[:size]
    return has_enough or page.ids == other.ids
