"""`guess`: picks a page's main list, and gives a few of its records to the learner as examples."""

import logging
from collections.abc import Collection, Sequence

from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.fields import column_fields, spread
from deepwell.wrappers.guessing.region_features import ranked_regions
from deepwell.wrappers.guessing.regions import DataRegion, find_regions, without_non_records
from deepwell.wrappers.guessing.schema import find_columns
from deepwell.wrappers.guessing.stable_filters import (
    StableFilters,
    StableRecordFilters,
)
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.learning.patterns import learn_records
from deepwell.wrappers.learning.pseudo_labels import label_candidates
from deepwell.wrappers.patterns import Records
from deepwell.wrappers.sideways import Transposed, sideways_tables
from deepwell.wrappers.wrapper import Wrapper

_MOST_TRIED = 3
# The start of a huge list shows its shape, at a fraction of the memory.
_TAGS_STUDIED = 60_000

log = logging.getLogger(__name__)


def guess(
    page: Page,
    *,
    unlike: Page | None = None,
    words: Sequence[str] = (),
    hidden: Collection[Element] = (),
) -> Wrapper | None:
    """Return a wrapper for the page's main list, or None if it has none.

    `unlike` is the search page before the query, and `words` are what was searched for. Both
    are only evidence: what is on both pages is boilerplate, and results tend to hold the words.
    `hidden` are the elements that a browser does not show.
    """
    index = PageIndex(page.truncated(_TAGS_STUDIED))
    before = PageIndex(unlike.truncated(_TAGS_STUDIED)) if unlike else None
    ranked = ranked_regions(index, before, words, hidden)
    if upright := _sideways_wrapper(index, ranked[0][0] if ranked else None):
        log.info("Chose the columns of a sideways table")
        return upright
    for at, (region, score) in enumerate(ranked[:_MOST_TRIED]):
        if wrapper := _wrapper_for(region, index):
            rival = next((f"{one}, score {s:.1f}" for one, s in ranked[at + 1 :]), "none")
            log.info("Chose the list of %s, score %.1f; runner-up: %s", region, score, rival)
            return wrapper
        log.info("Passed over the list of %s, score %.1f: no rule reads it", region, score)
    log.info("Found no list: %d scored enough to be tried", len(ranked))
    return None


def _sideways_wrapper(index: PageIndex, best: DataRegion | None) -> Wrapper | None:
    """Return a wrapper for a sideways table, unless the page's best list is somewhere else."""
    tables = [index.node_of[table] for table in sideways_tables(index.page)]
    if not any(best is None or table.contains(best.starts[0]) for table in tables):
        return None
    upright = PageIndex(Transposed(index.page).page)
    regions = (region for region in find_regions(upright) if region.heading)
    largest = max(regions, key=lambda one: sum(n.text_length for n in one.starts), default=None)
    wrapper = _wrapper_for(largest, upright) if largest else None
    return wrapper and wrapper.model_copy(update={"sideways": True})


def _records(region: DataRegion, columns: Sequence[Column], cache: FilterCache) -> Records:
    examples = {}
    for start in spread([span[0] for span in region.sample]):
        cells = (one.node for column in columns for one in column.cells.get(start, ()))
        examples[start] = list(dict.fromkeys(filter(start.contains, cells)))
    candidates = label_candidates(examples, [region.starts[0].page_index])
    rest = {node for span in region.spans for node in span[1:]} | region.non_records
    candidates.likely = (candidates.likely | set(region.starts)) - rest
    candidates.refused |= rest
    candidates.siblings = max(map(len, region.spans)) - 1
    try:
        return learn_records(candidates, StableRecordFilters(region, columns))
    except LearningError:
        log.info("Only their place tells the list of %s from its neighbours", region)
        return learn_records(candidates, cache)


def _row_of_each(region: DataRegion, row: int) -> DataRegion:
    """Return the region whose records start at a later row of these records."""
    earlier = {node for span in region.spans for node in span[:row]}
    spans = [span[row:] for span in region.spans]
    return DataRegion(spans, region.headings, region.non_records | earlier)


def _wrapper_for(region: DataRegion, index: PageIndex) -> Wrapper | None:
    region = without_non_records(region)
    columns = find_columns(region)
    cache = StableFilters(region, columns)
    try:
        records = _records(region, columns, cache)
        middle = (_row_of_each(region, row) for row in range(1, len(region.headings) - 1))
        rows = [records.where] * (len(region.headings) > 1)
        rows += [_records(one, (), cache).where for one in middle]
    except LearningError:
        return None
    segments = Segmentation(records, [index])
    if rows and not set(region.starts) <= {span[0] for span in segments.spans}:
        return None  # A record whose first row is missed would become part of the one before.
    fields = column_fields(columns, region, rows, segments, cache)
    if not fields:
        return None
    wrapper = Wrapper(records=segments.records, fields=tuple(fields))
    return wrapper.model_copy(update={"examples": tuple(wrapper.extract(index.page)[:2])})
