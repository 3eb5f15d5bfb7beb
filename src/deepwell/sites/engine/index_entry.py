"""Finds the list behind a first page that shows an index, and few records or none."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell.errors import FetchError, SiteError
from deepwell.sites.engine.routing import Routes
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.tally import Tally
from deepwell.sites.routes.model import Position, ResultPage, SectionStep
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.routes.reading.opening import OpeningReader
from deepwell.sites.routes.reading.records import read

log = logging.getLogger(__name__)

_FULL_LIST = 5
_MOST_SAMPLES = 3
_MOST_BLANK_PAGES = 3
_MOST_LEVELS = 3


def first_with_records(routes: Routes, first: ResultPage) -> ResultPage:
    """Return the first section that has records, in place of a page that has only an index."""
    if first.rows or not _index_steps(routes, first):
        return first
    search = _SectionSearch(routes, first)
    for page, rest in search.sections() if routes.site.wrapper else ():
        if page.rows:
            log.info("The first page has no records, so the list starts at %s.", page.url)
            return _as_first(search.reader.as_list(page), rest, search.opened)
    return first


def fuller_section(routes: Routes, first: ResultPage) -> ResultPage | None:
    """Return a section to guess the wrapper from, if the first page has too few records for it.

    If no section will do, return the first page if it has a list, and else None.
    """
    is_weak = not first.rows or first.shows(Sign.MAY_BE_MENU)
    if routes.site.wrapper or not _index_steps(routes, first) or not (is_weak or _is_short(first)):
        return None
    search, samples = _SectionSearch(routes, first), list[ResultPage]()
    for page, _ in search.sections():
        if page.rows and not page.shows(Sign.OWN_PAGE) and (is_weak or _reads(page, first)):
            samples.append(page)
        elif page.rows:
            break
        if len(samples) >= _MOST_SAMPLES or (samples and len(samples[-1].rows) >= _FULL_LIST):
            break
    return max(samples, key=lambda page: len(page.rows), default=None if is_weak else first)


class _SectionSearch:
    """Opens the sections of a page's indexes in turn, and those of their own indexes."""

    def __init__(self, routes: Routes, first: ResultPage) -> None:
        self._routes, self._latest = routes, first
        self._says_none = first.shows(Sign.NO_RESULTS)
        self.reader = OpeningReader(routes.site, routes.options, routes.session.has_login)
        self._pending = [(step, 1) for step in _index_steps(routes, first)]
        self.opened = {first.url}

    def sections(self) -> Iterator[tuple[ResultPage, list[SectionStep]]]:
        """Yield each section's first page, with the sections that are left."""
        blank = 0
        while self._pending and blank < _MOST_BLANK_PAGES:
            step, level = self._pending.pop(0)
            page = self._open(step)
            if page is None:
                return
            yield page, [step for step, _ in self._pending]
            inner = [] if page.rows or level >= _MOST_LEVELS else self._inner_steps(page, step)
            self._pending[:0] = [(step, level + 1) for step in inner]
            says_none = page.empty.says_none or page.shows(Sign.NO_RESULTS)
            if not (page.rows or inner or says_none or (step.index and page.has_index(step.index))):
                blank += 1

    def _open(self, step: SectionStep) -> ResultPage | None:
        """Return a section's page, or None if it fails or has a list that cannot be read.

        Raise in place of None if the first page would then pass for an answer with no results.
        """
        try:
            page = self._latest = self._routes.follow(step, Position(self._latest, Tally()))
            self.opened.add(step.url)
            if not self._routes.site.wrapper:
                return self.reader.read_again(page, None)
        except (FetchError, SiteError) as error:
            if self._says_none and not step.is_odd:
                raise
            log.info("The section '%s' fails: %s", step.label, error)
            return None
        if not page.empty.has_other_list:
            return page
        if self._says_none and not step.is_odd:
            raise SiteError(
                f"The page under '{step.label}' has a list that the wrapper does not fit. Teach it "
                "that page in `deepwell studio`."
            )
        return None

    def _inner_steps(self, page: ResultPage, outer: SectionStep) -> list[SectionStep]:
        known = {step.index.name for step, _ in [(outer, 0), *self._pending] if step.index}
        steps = (step for step in page.section_steps if step.url not in self.opened)
        return [step for step in steps if step.index and step.index.name not in known]


def _index_steps(routes: Routes, page: ResultPage) -> list[SectionStep]:
    """Return the steps of the indexes that may have the records which a page lacks."""
    # An index that is not marked may be a filter, and a control query is meant to find nothing.
    needs_mark = (page.rows or routes.options.is_control) and page.submission.constraints
    return [
        step
        for step in page.section_steps
        if step.index and step.index.name not in routes.site.facts.filter_indexes
        if (step.index.is_marked if needs_mark else step.index.is_of_list)
    ]


def _is_short(page: ResultPage) -> bool:
    return len(page.rows) < _FULL_LIST and not page.shows(Sign.OWN_PAGE)


def _reads(sample: ResultPage, first: ResultPage) -> bool:
    """Return whether a section's wrapper finds records on the first page too."""
    wrapper = capture_of(sample).reader.site.wrapper
    return bool(read(capture_of(first).document.view, wrapper).records)


def _as_first(page: ResultPage, rest: Sequence[SectionStep], opened: set[str | None]) -> ResultPage:
    """Return a section's page with the way to all the others, which are known to be sections."""
    left = [
        replace(step, index=replace(step.index, is_marked=True, stays_with_list=True))
        for step in rest
        if step.index
    ]
    urls = opened | {step.url for step in left}
    own = [step for step in page.steps if not (isinstance(step, SectionStep) and step.url in urls)]
    return replace(page, steps=[*left, *own])
