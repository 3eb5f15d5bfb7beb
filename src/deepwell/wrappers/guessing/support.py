"""Tells whether anything but its repeating shows that a region is the page's list."""

from math import log

from deepwell.scoring import Features, Model
from deepwell.shares import HALF
from deepwell.wrappers.guessing.region_features import RegionFeatures, is_item

SUPPORT = Model("region_support")
_MOST_COUNTED = 20


def is_evident(candidate: RegionFeatures) -> bool:
    """Return whether the rows are plainly results, so that they need no high score."""
    if not candidate.is_in_content:
        return False
    if candidate.region.is_table_or_calendar:
        return True
    if candidate.is_unchanged or candidate.is_menu:
        return False
    if len(candidate.texts) < 3 and not is_item(candidate.region, candidate.site.words):
        return False
    if candidate.linked <= HALF:
        return candidate.has_appeared and candidate.most_match
    # A bare link is no result just because it is new, nor one alone because it is to a document.
    is_new = candidate.has_appeared and candidate.kinds > 1
    are_filings = candidate.filed == 1 and (candidate.kinds > 1 or len(candidate.texts) > 1)
    return is_new or are_filings or candidate.most_match or candidate.context.says_results


def is_supported(candidate: RegionFeatures) -> bool:
    """Return whether the rows can be given with no warning that they may be a menu."""
    return is_evident(candidate) or SUPPORT.cost(_support_features(candidate)) < 0


def _support_features(candidate: RegionFeatures) -> Features:
    """Return the signs for and against a list. Those for it must outweigh the constant `doubt`."""
    return {
        "doubt": 1,
        "outside_boilerplate": log(candidate.context.weight),
        "records": log(min(len(candidate.texts), _MOST_COUNTED)),
        "share_of_page": candidate.share_of_page,
        "query_words": candidate.matching,
        "has_headings": candidate.region.is_table_or_calendar,
        "named_results": candidate.context.says_results,
        "appeared": candidate.has_appeared,
        "figures": candidate.figured,
        "has_data": candidate.has_data,
        "one_section": candidate.leads_to_one_section,
        "menu": candidate.is_menu,
    }
