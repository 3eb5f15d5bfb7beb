"""Ranks a page's data regions. A comparison with other pages comes before any score."""

from collections.abc import Collection
from math import exp

from deepwell.language.messages import says_no_results
from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element
from deepwell.wrappers.guessing.joins import joined_regions
from deepwell.wrappers.guessing.line_regions import line_regions
from deepwell.wrappers.guessing.month_grid import calendar_events
from deepwell.wrappers.guessing.non_lists import is_no_list
from deepwell.wrappers.guessing.page_areas import ancestor_context, discount
from deepwell.wrappers.guessing.region_features import (
    REGIONS,
    RegionFeatures,
    is_item,
    size_features,
)
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.rivals import (
    answers_query,
    are_groups_of,
    are_parts_of,
    not_ruled_out,
)
from deepwell.wrappers.guessing.sibling_regions import find_regions, is_source_code
from deepwell.wrappers.guessing.site_context import SiteContext
from deepwell.wrappers.guessing.support import is_evident
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.lines import lines_of

_MIN_SCORE = 9.0
# A score that is raised to the minimum keeps this share of itself, and so its rank.
_KEPT_SHARE = 0.01
_MOST_SCORED = 120
_FINALISTS = 8
_MOST_LINES = 20_000
_LONGEST_MESSAGE = 150
# A page that says it found nothing needs a far higher score to have a list.
_MIN_SCORE_DESPITE_MESSAGE = 5 * _MIN_SCORE


def ranked_regions(
    index: PageIndex, site: SiteContext, hidden: Collection[Element] = ()
) -> list[tuple[RegionFeatures, float]]:
    """Return the regions that could be results with their scores, best first."""
    least = _MIN_SCORE_DESPITE_MESSAGE if _says_nothing_found(index) else _MIN_SCORE
    scores = {}
    for region in _most_promising(_all_regions(index, site), site):
        candidate = RegionFeatures(region, site)
        if not candidate.most_match and _is_hidden(region, index, hidden):
            continue
        if (score := _score(candidate)) >= (_MIN_SCORE if region.heading else least):
            scores[candidate] = score
    best = sorted(not_ruled_out(scores), key=lambda candidate: -scores[candidate])[:_FINALISTS]
    # A short list that answers the query outweighs a long one that has nothing of it.
    is_answered = any(map(answers_query, best))
    for one in best:
        scores[one] *= discount(
            groups_or_parts=any(are_groups_of(one, r) or are_parts_of(one, r) for r in best),
            lacks_query_words=is_answered and not one.matching,
        )
    best.sort(key=lambda candidate: -scores[candidate])
    return [(candidate, scores[candidate]) for candidate in best]


def _score(candidate: RegionFeatures) -> float:
    """Return a score, which is at least `_MIN_SCORE` if these could be the results."""
    if is_no_list(candidate):
        return 0
    score = exp(-REGIONS.cost(candidate.features))
    if is_evident(candidate):
        return max(score, _MIN_SCORE + _KEPT_SHARE * score)
    if len(candidate.texts) > 2 or candidate.region.heading:
        return score
    # Many parts of a page resemble one or two records.
    is_pair = len(candidate.texts) == 2 and candidate.linked == 1 and not candidate.is_thin
    return score * discount(unmarked_pair=1) if is_pair and candidate.is_in_content else 0


def _all_regions(index: PageIndex, site: SiteContext) -> list[DataRegion]:
    """Return the regions of the page's tree and of its lines."""
    regions = find_regions(index)
    regions += joined_regions(regions, site)
    events = calendar_events(index)
    if lines := _index_of_lines(index):
        code = [DataRegion([[node]]) for node in index.nodes if is_source_code(node)]
        regions += (one for one in line_regions(lines) if not any(map(one.overlaps, code)))
        events = events or calendar_events(lines, is_of_lines=True)
    if not events:
        return regions
    # A calendar's weeks and days, and the parts of its events, are no records.
    return [events, *(region for region in regions if not region.overlaps(events))]


def _index_of_lines(index: PageIndex) -> PageIndex | None:
    """Return the index of a page's nested lines, or None if it has no breaks, or too many."""
    document = index.page.document
    breaks = len(document.select("br")) + sum(
        pre.text.count("\n") for pre in document.select("pre")
    )
    if not 0 < breaks <= _MOST_LINES:
        return None
    return PageIndex(lines_of(index.page, nested=True).page)


def _most_promising(regions: list[DataRegion], site: SiteContext) -> list[DataRegion]:
    """Return the largest regions, and the lone records that are marked as such."""
    several = [one for one in regions if len(one.spans) > 1]
    several.sort(key=lambda one: (not one.is_table_or_calendar, REGIONS.cost(size_features(one))))
    lone = [one for one in regions if len(one.spans) == 1]
    lone = [one for one in lone if one.is_table_or_calendar or is_item(one, site.words)]
    lone.sort(key=lambda one: (not one.heading, -one.starts[0].text_length))
    return several[:_MOST_SCORED] + lone[:_MOST_SCORED]


def _is_hidden(region: DataRegion, index: PageIndex, hidden: Collection[Element]) -> bool:
    """Return whether a browser shows none of a region's records."""
    if not hidden:
        return False
    origins = lines_of(index.page, nested=True).origins if region.is_of_lines else {}
    return all(
        any(
            origins.get(node.element, node.element) in hidden
            for node in span[0].ancestors_or_self()
        )
        for span in region.sample
    )


def _says_nothing_found(index: PageIndex) -> bool:
    blocks = (node for node in index.nodes if node.tag in BLOCK_TAGS)
    messages = (node for node in blocks if 0 < node.text_length <= _LONGEST_MESSAGE)
    saying_so = (node for node in messages if says_no_results(node.text))
    return any(ancestor_context(node).weight == 1 for node in saying_so)
