"""Compares the candidates for a page's list with each other."""

from collections.abc import Collection
from statistics import fmean

from deepwell.shares import MAJORITY, MOST, SOME
from deepwell.wrappers.guessing.region_features import RegionFeatures
from deepwell.wrappers.guessing.regions import is_bold_line
from deepwell.wrappers.guessing.support import is_supported

_GROUPED_SHARE = 0.75
_GROUPED_SHARE_OF_DOCUMENTS = 0.9


def not_ruled_out(candidates: Collection[RegionFeatures]) -> list[RegionFeatures]:
    """Return the candidates that neither other pages nor other candidates show to be no list."""
    in_content = [one for one in candidates if one.is_in_content]
    left = [one for one in candidates if not _is_ruled_out(one, in_content)]
    # Rows with headings, dates or documents are one list however uneven they are.
    rows = {one: set(one.region.extents) for one in left}
    wholes = [rows[one] for one in left if one.has_data]
    return [one for one in left if not any(rows[one] < whole for whole in wholes)]


def _is_ruled_out(candidate: RegionFeatures, rivals: list[RegionFeatures]) -> bool:
    elsewhere = [one for one in rivals if not one.region.overlaps(candidate.region)]
    if candidate.is_unchanged and not candidate.most_match:
        # A search page may show the whole list, but no list stands on a site's every page.
        is_minor = candidate.is_menu or candidate.share_of_page < SOME
        if (candidate.site.others and is_minor) or any(map(_is_new_list, elsewhere)):
            return True
    is_doubtful = candidate.is_menu and not is_supported(candidate)
    return is_doubtful and any(one.has_data and one.figured > MOST for one in elsewhere)


def _is_new_list(candidate: RegionFeatures) -> bool:
    """Return whether it differs from the compared pages, and is no facet or filter in force."""
    is_filter = bool(candidate.own_queries) and len(candidate.texts) < 3
    return not (candidate.is_unchanged or candidate.is_menu or is_filter)


def answers_query(candidate: RegionFeatures) -> bool:
    """Return whether each record has a word of the query, and is not a filter that is in force."""
    all_match = candidate.matching == 1 and candidate.is_in_content
    return all_match and candidate.kinds > 1 and not candidate.own_queries


def are_groups_of(outer: RegionFeatures, inner: RegionFeatures) -> bool:
    """Return whether one's rows hold little but the other's records, under a heading at most."""
    groups, records = outer.region, inner.region
    are_titled = _are_titled_documents(inner)
    if len(records.spans) <= len(groups.spans) or (inner.kinds < 2 and not are_titled):
        return False
    if are_parts_of(inner, outer) or set(groups.extents) <= set(records.extents):
        return False
    held = groups.lengths_held(records).total()
    nodes = [node for span in groups.spans for node in span]
    if are_titled:
        # The text that opens a group becomes its documents' `group`. Any other text would be lost.
        openings = sum(outer.index.element_at(one.start).text_length for one in groups.starts)
        whole = sum(node.text_length for node in nodes) - openings
        return held >= _GROUPED_SHARE_OF_DOCUMENTS * whole
    return held >= _GROUPED_SHARE * sum(n.text_length for n in nodes if not is_bold_line(n))


def _are_titled_documents(candidate: RegionFeatures) -> bool:
    """Return whether the rows are documents whose titles differ, unlike "Agenda" and "Minutes"."""
    titles = {link.text for link in candidate.links}
    with_documents = fmean(outline.document for outline in candidate.region.outlines)
    return with_documents > MOST and len(titles) > MAJORITY * len(candidate.texts)


def are_parts_of(inner: RegionFeatures, outer: RegionFeatures) -> bool:
    """Return whether one's rows are only parts of the other's records.

    Each record has one such part, or one with its link and others without.
    """
    parts, records = len(inner.region.spans), len(outer.region.spans)
    if not 1 < records == len(outer.region.lengths_held(inner.region)):
        return False
    if parts == records:
        return sum(map(len, inner.texts)) < sum(map(len, outer.texts))
    return round(inner.linked * parts / records) <= 1 and outer.linked > MOST > inner.linked
