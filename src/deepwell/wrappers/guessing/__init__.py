"""`guess`: picks a page's main list, and gives a few of its records to the learner as examples."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from deepwell.errors import LearningError, LimitError
from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.wrappers.guessing.fields import column_fields
from deepwell.wrappers.guessing.ranking import ranked_regions
from deepwell.wrappers.guessing.record_rule import record_rule, without_non_records
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.schema import find_columns
from deepwell.wrappers.guessing.sibling_regions import find_regions
from deepwell.wrappers.guessing.site_context import SiteContext, is_other_page_of_site
from deepwell.wrappers.guessing.stable_filters import StableFilters
from deepwell.wrappers.guessing.support import is_supported
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.row_spans import filled_rows, needs_row_spans
from deepwell.wrappers.sideways import Transposed, sideways_tables
from deepwell.wrappers.wrapper import Wrapper

_MOST_TRIED = 3
# The start of a huge list shows its shape, at a fraction of the memory.
_TAGS_STUDIED = 60_000

log = logging.getLogger(__name__)


class Guess(NamedTuple):
    """A wrapper for a page's main list."""

    wrapper: Wrapper
    is_supported: bool = True
    """False if the list may as well be a menu, or another part of every page."""


def guess(
    page: Page,
    *,
    unlike: Page | None = None,
    words: Sequence[str] = (),
    hidden: Collection[Element] = (),
) -> Wrapper | None:
    """Return a wrapper for the page's main list, or None if it has none.

    `unlike` is the search page before the query, and `words` are what was searched for. The list
    is what differs from that page, and tends to hold the words. `hidden` are the elements that a
    browser does not show.
    """
    found = best_guess(page, unlike=unlike, words=words, hidden=hidden)
    return found.wrapper if found else None


def best_guess(
    page: Page,
    *,
    unlike: Page | None = None,
    words: Sequence[str] = (),
    hidden: Collection[Element] = (),
    others: Sequence[Page] = (),
) -> Guess | None:
    """Return what `guess` does, and how sure it is. What all the `others` have too is no list."""
    if filled := filled_rows(page):
        page, hidden = filled.page, filled.copies(hidden)
    index = _index(page)
    of_site = [other for other in _readable(others) if is_other_page_of_site(other, index)]
    site = SiteContext(words, _index(unlike) if unlike else None, of_site)
    ranked = ranked_regions(index, site, hidden)
    if upright := _sideways_wrapper(index, ranked[0][0].region if ranked else None):
        log.info("Chose the columns of a sideways table")
        return Guess(upright)
    for at, (candidate, score) in enumerate(ranked[:_MOST_TRIED]):
        region = candidate.region
        if wrapper := _wrapper_for(region):
            rival = next((f"{one.region}, score {s:.1f}" for one, s in ranked[at + 1 :]), "none")
            log.info("Chose the list of %s, score %.1f; runner-up: %s", region, score, rival)
            wrapper = wrapper.model_copy(update={"row_spans": needs_row_spans(index.page)})
            return Guess(wrapper, is_supported(candidate))
        log.info("Passed over the list of %s, score %.1f: no rule reads it", region, score)
    log.info("Found no list: %d scored enough to be tried", len(ranked))
    return None


def _index(page: Page) -> PageIndex:
    return PageIndex(page.truncated(_TAGS_STUDIED))


def _readable(pages: Sequence[Page]) -> Iterator[PageIndex]:
    """Yield the indexes of the pages that are within the limits."""
    for page in pages:
        with suppress(LimitError):
            yield _index(page)


def _sideways_wrapper(index: PageIndex, best: DataRegion | None) -> Wrapper | None:
    """Return a wrapper for a sideways table, unless the page's best list is somewhere else."""
    tables = [index.node_of[table] for table in sideways_tables(index.page)]
    if not any(best is None or table.start <= best.starts[0].start < table.end for table in tables):
        return None
    upright = PageIndex(Transposed(index.page).page)
    regions = (region for region in find_regions(upright) if region.heading)
    largest = max(regions, key=lambda one: sum(n.text_length for n in one.starts), default=None)
    wrapper = _wrapper_for(largest) if largest else None
    return wrapper and wrapper.model_copy(update={"sideways": True})


def _row_of_each(region: DataRegion, row: int) -> DataRegion:
    """Return the region whose records start at a later row of these records."""
    earlier = {node for span in region.spans for node in span[:row]}
    spans = [span[row:] for span in region.spans]
    return DataRegion(spans, region.headings, region.non_records | earlier)


def _wrapper_for(region: DataRegion) -> Wrapper | None:
    index = region.starts[0].page_index
    region = without_non_records(region)
    columns = find_columns(region)
    cache = StableFilters(region, columns)
    try:
        records = record_rule(region, columns, cache)
        middle = (_row_of_each(region, row) for row in range(1, len(region.headings) - 1))
        rows = [records.where] * (len(region.headings) > 1)
        rows += [record_rule(one, (), cache).where for one in middle]
    except LearningError:
        return None
    segments = Segmentation(records, [index])
    if rows and not set(region.starts) <= {span[0] for span in segments.spans}:
        return None  # A record whose first row is missed would become part of the one before.
    fields = column_fields(columns, region, rows, segments, cache)
    if not fields:
        return None
    wrapper = Wrapper(records=segments.records, fields=tuple(fields))
    examples = tuple(wrapper.extract(index.page)[:2])
    return wrapper.model_copy(update={"examples": examples, "nested_lines": region.is_of_lines})
