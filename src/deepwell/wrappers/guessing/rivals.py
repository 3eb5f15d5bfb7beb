"""Compares the candidates for a page's list with each other."""

from collections.abc import Collection
from statistics import fmean

from deepwell.language.columns import KINDS
from deepwell.shares import MAJORITY, MOST, SOME
from deepwell.wrappers.guessing.region_features import RegionFeatures
from deepwell.wrappers.guessing.regions import is_bold_line
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode

_GROUPED_SHARE = 0.75


def not_ruled_out(candidates: Collection[RegionFeatures]) -> list[RegionFeatures]:
    """Return the candidates that neither other pages nor other candidates show to be no list."""
    new_lists = list(filter(_is_new_list, candidates))
    with_data = list(filter(_has_data, candidates))
    left = [one for one in candidates if not _is_ruled_out(one, new_lists, with_data)]
    # Rows that share headings, or are all filings, are one list however uneven they are.
    rows = {one: set(one.region.extents) for one in left}
    in_content = (one for one in left if one.context_weight == 1)
    wholes = [rows[one] for one in in_content if one.region.heading or one.filed > MOST]
    return [one for one in left if not any(rows[one] < whole for whole in wholes)]


def _is_ruled_out(
    candidate: RegionFeatures, new_lists: list[RegionFeatures], with_data: list[RegionFeatures]
) -> bool:
    def is_elsewhere(rival: RegionFeatures) -> bool:
        return not rival.region.overlaps(candidate.region)

    if candidate.most_match:
        return False
    if candidate.is_unchanged:
        # A search page may show the whole list, but no list stands on a site's every page.
        is_minor = candidate.is_menu or candidate.share_of_page < SOME
        if (candidate.site.others and is_minor) or any(map(is_elsewhere, new_lists)):
            return True
    return candidate.is_menu and not candidate.is_supported and any(map(is_elsewhere, with_data))


def _is_new_list(candidate: RegionFeatures) -> bool:
    """Return whether it differs from the compared pages, and is no facet or filter in force."""
    if candidate.is_unchanged or candidate.context_weight < 1:
        return False
    if candidate.region.is_table_or_calendar:
        return True
    if candidate.own_queries() and (candidate.is_menu or len(candidate.texts) < 3):
        return False
    return candidate.most_match or not candidate.is_menu


def _has_data(candidate: RegionFeatures) -> bool:
    """Return whether the rows are in the page's content, and have dates, documents or columns."""
    region = candidate.region
    if region.heading:
        share = fmean(outline.figures for outline in region.outlines)
    else:
        share = fmean(outline.date or outline.document for outline in region.outlines)
    return candidate.context_weight == 1 and (region.is_calendar or share > MAJORITY)


def answers_query(candidate: RegionFeatures) -> bool:
    """Return whether each record has a word of the query, and is not a filter that is in force."""
    all_match = candidate.matching == candidate.context_weight == 1
    return all_match and candidate.kinds > 1 and not candidate.own_queries()


def are_groups_of(outer: RegionFeatures, inner: RegionFeatures) -> bool:
    """Return whether one's rows are only the groups, or grid rows, of the other's records."""
    groups, records = outer.region, inner.region
    if len(records.spans) <= len(groups.spans) or inner.is_properties():
        return False
    are_filings = inner.filed > MOST and _has_own_titles(inner)
    if inner.kinds < 2 and not (are_filings and len(groups.spans) == 1):
        return False
    if are_parts_of(inner, outer) or set(groups.extents) <= set(records.extents):
        return False
    held = groups.lengths_held(records)
    # A menu may be built like the groups, and hold none of the records.
    holders = [groups.spans[at] for at in held] if inner.filed > MOST else groups.spans
    parts = (node for span in holders for node in span if node.tag not in HEADING_TAGS)
    whole = sum(node.text_length for node in parts if not is_bold_line(node))
    if are_filings:
        whole -= sum(map(_length_of_opening_date, holders))
    return 2 * len(holders) > len(groups.spans) and held.total() >= _GROUPED_SHARE * whole


def _has_own_titles(candidate: RegionFeatures) -> bool:
    """Return whether the links mostly differ, as "Agenda" and "Minutes" of meetings do not."""
    titles = {link.text for link in candidate.links}
    return len(titles) > MAJORITY * len(candidate.texts) and len(titles) > 2


def _length_of_opening_date(span: list[IndexedNode]) -> int:
    """Return the length of the date that a group starts with, in an element of its own."""
    first = span[0].page_index.element_at(span[0].start)
    return first.text_length if KINDS["date"].fullmatch(first.text) else 0


def are_parts_of(inner: RegionFeatures, outer: RegionFeatures) -> bool:
    """Return whether one's rows are only parts of the other's records.

    Each record has one such part, or one with its link and others without.
    """
    parts, records = inner.region.extents, outer.region.extents
    if len(parts) > len(records) > 1:
        links_each = round(inner.linked * len(parts) / len(records))
        if links_each > 1 or not outer.linked > MOST > inner.linked:
            return False
        return len(outer.region.lengths_held(inner.region)) == len(records)
    is_smaller = sum(map(len, inner.texts)) < sum(map(len, outer.texts))
    if not (is_smaller and len(parts) == len(records) > 1):
        return False
    pairs = zip(parts, records, strict=True)
    return all(start <= part[0] < end for part, (start, end) in pairs)
