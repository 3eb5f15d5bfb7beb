"""Ranks a page's data regions. A comparison with other pages comes before any score."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from deepwell.language.messages import says_no_results
from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element
from deepwell.shares import MOST
from deepwell.wrappers.guessing.joins import joined_regions
from deepwell.wrappers.guessing.line_regions import line_regions
from deepwell.wrappers.guessing.month_grid import events_in, month_grids
from deepwell.wrappers.guessing.region_features import (
    MIN_SCORE,
    RegionFeatures,
    ancestor_context,
    discount,
    is_item,
    size_of,
)
from deepwell.wrappers.guessing.regions import DataRegion, find_regions
from deepwell.wrappers.guessing.site_context import SiteContext
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.lines import lines_of

_MOST_SCORED = 120
_FINALISTS = 8
_LONGEST_MESSAGE = 150
# A page that says it found nothing needs a far higher score to have a list.
_MIN_SCORE_DESPITE_MESSAGE = 5 * MIN_SCORE


def ranked_regions(
    index: PageIndex, site: SiteContext, hidden: Collection[Element] = ()
) -> list[tuple[RegionFeatures, float]]:
    """Return the regions that could be results with their scores, best first."""
    least = _MIN_SCORE_DESPITE_MESSAGE if _says_nothing_found(index) else MIN_SCORE
    scores = {}
    for region in _most_promising(_all_regions(index), site):
        candidate = RegionFeatures(region, site)
        if candidate.few_match and _is_hidden(region, index, hidden):
            continue
        if (score := candidate.score()) >= (MIN_SCORE if region.heading else least):
            scores[candidate] = score
    left = [candidate for candidate in scores if not _is_ruled_out(candidate, scores)]
    # Rows that share headings, or are all filings, are one list however uneven they are.
    unions = [one.region for one in left if one.region.heading or one.filed > MOST]
    parts = {id(part) for union in unions for part in union.parts}
    left = [candidate for candidate in left if id(candidate.region) not in parts]
    best = sorted(left, key=lambda candidate: -scores[candidate])[:_FINALISTS]
    # A short list that answers the query outweighs a long one that has nothing of it.
    is_answered = any(candidate.answers for candidate in best)
    for candidate in best:
        scores[candidate] *= discount(
            groups_or_parts=any(candidate.groups(b) or candidate.is_part_of(b) for b in best),
            lacks_query_words=is_answered and not candidate.matching,
        )
    best.sort(key=lambda candidate: -scores[candidate])
    return [(candidate, scores[candidate]) for candidate in best]


def _all_regions(index: PageIndex) -> list[DataRegion]:
    """Return the regions of the page's tree and of its lines."""
    regions = find_regions(index)
    regions += joined_regions(regions)
    views = [index]
    if index.page.document.select_one("br, pre"):
        views.append(lines := PageIndex(lines_of(index.page, nested=True).page))
        regions += line_regions(lines)
    for view in views:
        for days in month_grids(view):
            if events := events_in(days):
                events = replace(events, is_of_lines=view is not index)
                return [events, *_outside(events, regions)]
    return regions


def _outside(events: DataRegion, regions: list[DataRegion]) -> Iterator[DataRegion]:
    """Yield the regions that have nothing of a calendar: not its weeks, days or their parts."""
    return (region for region in regions if not region.overlaps(events))


def _most_promising(regions: list[DataRegion], site: SiteContext) -> list[DataRegion]:
    """Return the largest regions, and the lone records that are marked as such."""
    several = [one for one in regions if len(one.spans) > 1]
    several.sort(key=lambda one: (not one.is_plain_list, -size_of(one)))
    lone = [one for one in regions if len(one.spans) == 1]
    lone = [one for one in lone if one.is_plain_list or is_item(one, site.words)]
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


def _is_ruled_out(candidate: RegionFeatures, candidates: Collection[RegionFeatures]) -> bool:
    """Return whether other pages, or the rows of another region, show that this is no list."""
    if candidate.most_match:
        return False
    rivals = [rival for rival in candidates if not rival.region.overlaps(candidate.region)]
    if candidate.is_unchanged:
        return candidate.is_frame_of_site or any(rival.is_news for rival in rivals)
    if candidate.has_unchanged_table:
        return True
    return candidate.is_menu and not candidate.is_supported and any(r.has_data for r in rivals)


def _says_nothing_found(index: PageIndex) -> bool:
    blocks = (node for node in index.nodes if node.tag in BLOCK_TAGS and node.node_count <= 4)
    messages = (node for node in blocks if 0 < node.text_length <= _LONGEST_MESSAGE)
    return any(says_no_results(node.text) and ancestor_context(node)[0] == 1 for node in messages)
