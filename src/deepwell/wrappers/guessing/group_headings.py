"""Finds the headings that stand over groups of a region's records."""

from itertools import groupby

from deepwell.language import markup
from deepwell.language.columns import DATE
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.regions import DataRegion, is_bold_line
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.index.tree_similarity import same_class
from deepwell.wrappers.learning.occurrences import Occurrence

_LONGEST_GROUP_HEADING = 120
_HEADING_TAGS = HEADING_TAGS | {"summary", "legend", "dt"}

Headings = dict[IndexedNode, IndexedNode]
"""The heading of each group, by the start of its first record."""


def _as_heading(node: IndexedNode, region: DataRegion) -> IndexedNode | None:
    """Return the element with a group heading's text, if `node` is such a heading."""
    if not 0 < node.text_length <= _LONGEST_GROUP_HEADING or node in region.headings:
        return None
    if node.tag == "tr":
        return _only_filled_cell(node)
    named = markup.GROUP_HEADING.match_last(*node.classes) or is_bold_line(node)
    beside = node.parent is region.starts[0].parent or DATE.search(node.text)
    return node if node.tag in _HEADING_TAGS or (named and beside) else None


def _only_filled_cell(row: IndexedNode) -> IndexedNode | None:
    """Return a row's only cell with text, or None if it has several."""
    filled = [cell for cell in row.children if cell.text_length]
    return filled[0] if len(filled) == 1 else None


def _last_heading(nodes: list[IndexedNode], region: DataRegion) -> IndexedNode | None:
    return next(filter(None, (_as_heading(node, region) for node in reversed(nodes))), None)


def group_column(region: DataRegion) -> Column | None:
    """Return the column of group headings, or None unless every record has one."""
    headings = _opening_texts(region) or _marked_headings(region)
    if not headings:
        return None
    column, current = Column(), headings[region.starts[0]]
    for start in region.starts:
        current = headings.get(start, current)
        column.cells[start] = [Occurrence(current)]
    return column


def _opening_texts(region: DataRegion) -> Headings:
    """Return the text before each group's first record, if all those texts stand alike.

    Such are the day in a calendar's cell, and the date in a row whose next cell has the records.
    """
    firsts = (next(group) for _, group in groupby(region.starts, key=lambda start: start.parent))
    found = {start: start.page_index.element_at(start.start - 1) for start in firsts}
    is_varied = len({text.text for text in found.values()}) > 1
    share_rows = all(text.common_ancestor(start).tag == "tr" for start, text in found.items())
    are_alike = len({text.path_id for text in found.values()}) == 1
    are_apart = all(text.last < start.order for start, text in found.items())
    in_cells = region.is_calendar or (is_varied and share_rows)
    return found if in_cells and are_alike and are_apart else {}


def _marked_headings(region: DataRegion) -> Headings:
    """Return the headings that are marked as such."""
    first, nodes = region.starts[0], region.starts[0].page_index.nodes
    ends = [span[-1].last + 1 for span in region.spans]
    gaps = zip(ends, region.starts[1:], strict=False)
    later = {start: _last_heading(nodes[end : start.order], region) for end, start in gaps}
    if model := next(filter(None, later.values()), None):
        before = (s for s in nodes[first.order :: -1] if s.last < first.order)
        headings = filter(None, (_as_heading(node, region) for node in before))
        current = next((one for one in headings if same_class(one, model)), None)
    else:
        # This page has one group. Only between a table's heading row and its body is that plain.
        top = region.headings[-1].last + 1 if region.headings else first.order
        current = _last_heading(nodes[top : first.order], region)
    if not current:
        return {}
    return {first: current} | {start: heading for start, heading in later.items() if heading}
