"""Recognises the regions that repeat as records do, and are something else."""

from statistics import fmean, median
from urllib.parse import parse_qsl

from deepwell.language.value_types import has_digit, value_key, value_type
from deepwell.shares import HALF, MOST
from deepwell.wrappers.guessing.region_features import RegionFeatures
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import is_caption, label_of

_CONTROL_TAGS = frozenset({"input", "select", "textarea"})
_MORE_THAN_A_TICK_BOX = 1.5
_MOST_PROPERTIES = 12
_SHORTEST_TITLE = 22


def is_no_list(candidate: RegionFeatures) -> bool:
    """Return whether a region is no list of records, however high it would score."""
    if _is_form(candidate) or _is_other_searches(candidate) or _is_frame(candidate):
        return True
    if candidate.region.is_table_or_calendar:
        return False
    return (
        _is_properties(candidate)
        or _is_bare_menu(candidate)
        or _is_prose(candidate)
        or candidate.is_left_over
    )


def _is_form(candidate: RegionFeatures) -> bool:
    """Return whether the rows are a form's fields: they have controls, and few links."""
    controls = fmean(sum(one.tag in _CONTROL_TAGS for one in nodes) for nodes in candidate.inner)
    least = _MORE_THAN_A_TICK_BOX if candidate.region.heading or candidate.kinds > 3 else MOST
    return controls >= least and candidate.linked < HALF and not candidate.most_match


def _is_other_searches(candidate: RegionFeatures) -> bool:
    """Return whether its links search for other words, as "related searches" do."""
    asked = parse_qsl(candidate.address.query)
    boxes = [box for box in asked if any(w in value_key(box[1]) for w in candidate.site.words)]
    others = sum(
        any(query.get(name, value) != value for name, value in boxes)
        for query in candidate.own_queries
    )
    return others >= len(candidate.texts) and candidate.is_links_and_counts


def _is_frame(candidate: RegionFeatures) -> bool:
    """Return whether a lone record is the panel around a table of results, or its toolbar."""
    if len(candidate.inner) > 1:
        return False
    if heading := candidate.region.heading:
        return heading.tag != "tr" and candidate.is_unchanged
    return any(one.table_heading for one in candidate.inner[0])


def _is_properties(candidate: RegionFeatures) -> bool:
    """Return whether these are the captioned lines of one record, or of each of several."""
    lines = [span[0] for span in candidate.region.sample]
    captioned = {(line.parent, caption) for line in lines if (caption := _caption_of(line))}
    captions = {caption for _, caption in captioned}
    if candidate.most_match or not 1 < len(captions) <= _MOST_PROPERTIES:
        return False
    are_captioned = len(captioned) > HALF * len(lines)
    is_glossary = len(captions) == len(captioned) and _are_entries(candidate)
    return all(map(is_caption, lines)) or (are_captioned and not is_glossary)


def _are_entries(candidate: RegionFeatures) -> bool:
    """Return whether captioned rows are records: they have links, or values of one type."""
    types = {value_type(last.text) for parts in candidate.parts for last in parts[-1:]}
    # A table's rows of just a heading and a value are properties, even if all the values are words.
    are_pairs = candidate.region.starts[0].tag == "tr" and candidate.kinds <= 2
    return candidate.linked > HALF or (len(types) == 1 and not are_pairs)


def _caption_of(line: IndexedNode) -> str:
    """Return the term or the caption that starts an element, or "" if none does."""
    opening = [line, *line.page_index.element_at(line.start).path_from(line)]
    return next((one.text for one in opening if one.tag in ("dt", "th")), label_of(line))


def _is_bare_menu(candidate: RegionFeatures) -> bool:
    """Return whether the rows are links of a word or two, which do not look like records."""
    is_short = median(map(len, candidate.texts)) < _SHORTEST_TITLE
    numbered = sum(has_digit(link.text) for link in candidate.links)
    may_be_list = candidate.leads_to_one_section or numbered > MOST * len(candidate.links)
    return candidate.is_menu and is_short and not may_be_list


def _is_prose(candidate: RegionFeatures) -> bool:
    """Return whether the rows are paragraphs of plain text."""
    return candidate.kinds < 2 and candidate.linked < HALF and not candidate.has_data
