"""Reads the other sections of a list, once its first has ended: tabs, groups and indexes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from deepwell.errors import FetchError, SiteError
from deepwell.sites.engine.index_trial import IndexedList, IndexTrial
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

    `follow` gives a section's first page, and `read` all its pages. `filtered` has, for each index
    that is known only to filter, the length of the longest list that it was seen to filter.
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
        yield from self._indexes(IndexedList(first, self._evidence.tally))
        for step in first.section_steps:
            if not step.index:
                yield from self._section(step, self._open(step))
        self._note_overview()

    def _indexes(self, parent: IndexedList) -> Iterator[ResultPage]:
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
        for step in page.section_steps:
            if not step.index or step.url in self._known_urls:
                continue
            if not (walk := self._open_walks.get(step.index.name)):
                walks.setdefault(step.index.name, _Walk(step.index)).add(step)
            elif page.rows and not walk.has_label(step):
                walk.add(step)
        self._known_urls.update(step.url for step in page.section_steps if step.url)
        self._known_urls.add(page.url or "")
        return list(walks.values())

    def _section(
        self, step: SectionStep, page: ResultPage | None, parent: IndexedList | None = None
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
            yield from self._indexes(IndexedList(page, tally))

    def _is_unread(self, page: ResultPage, parent: IndexedList | None) -> bool:
        """Return whether a page starts another list, or the whole of which one was an excerpt."""
        goes_on = bool(parent and parent.may_be_excerpt_of(page))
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

    def _divides(self, walk: _Walk, parent: IndexedList) -> bool:
        """Open an index's sections from both ends, until they show if it has further records."""
        index = walk.index
        if not parent.first.rows:
            return index.is_of_list
        if parent.tally.records < self._filtered.get(index.name, 0):
            return False
        trial = IndexTrial(index, parent, self._seen, self._known_urls)
        steps = [step for step in walk.steps if not step.is_odd] or walk.steps
        for step in _from_both_ends(steps):
            page = self._try(step)
            is_other_query = page and page.rows and not keeps_query(page, self._first)
            trial.add(None if is_other_query else page)
            if trial.is_over:
                break
        if trial.verdict == "filters":
            log.info("The links such as '%s' only filter the list.", steps[0].label)
            self._note_filter(index, parent)
        elif trial.verdict == "unclear":
            self._evidence.add(Observation(Sign.INDEX_UNCLEAR, steps[0].url or "", steps[0].label))
        return trial.verdict == "divides"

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

    def _note_filter(self, index: Index, parent: IndexedList) -> None:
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


def _from_both_ends(steps: Sequence[SectionStep]) -> list[SectionStep]:
    return list(dict.fromkeys(chain.from_iterable(zip(steps, reversed(steps), strict=True))))


def _leads_on(page: ResultPage | None) -> bool:
    return page is not None and any(isinstance(step, NextStep) for step in page.steps)
