"""Learns the rule that selects a region's records, and leaves out what only stands among them."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.language import markup
from deepwell.language.matching import fold
from deepwell.language.value_types import TOTAL
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.fields import spread
from deepwell.wrappers.guessing.outlines import outline_of, sections_linked
from deepwell.wrappers.guessing.regions import DataRegion, is_copy
from deepwell.wrappers.guessing.sibling_regions import is_prose_beside
from deepwell.wrappers.guessing.stable_filters import StableRecordFilters
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import is_bare_link
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.learning.patterns import learn_records
from deepwell.wrappers.learning.pseudo_labels import label_candidates
from deepwell.wrappers.patterns import Records

_MOST_CORRECTIONS = 3
_MOST_ADVERTS = 1 / 3

log = logging.getLogger(__name__)


def record_rule(region: DataRegion, columns: Sequence[Column], cache: FilterCache) -> Records:
    """Return the rule for a region's records. Nodes on which it goes wrong become examples."""
    index, starts = region.starts[0].page_index, set(region.starts)
    chosen = spread([span[0] for span in region.sample])
    refused = {node for span in region.spans for node in span[1:]} | region.non_records
    records = _learned_records(region, chosen, refused, columns, cache)
    for _ in range(_MOST_CORRECTIONS):
        selected = [span[0] for span in Segmentation(records, [index]).spans]
        # Only rules that quote this page's rows would find more starts of longer records.
        lost = starts.difference(selected) if len(region.spans[0]) == 1 else set()
        missed = sorted(lost, key=lambda node: node.order)
        unlike = [node for node in selected if node not in starts and _is_unlike(node, region)]
        if not (missed or unlike):
            break
        chosen, refused = chosen + spread(missed), refused.union(spread(unlike))
        try:
            records = _learned_records(region, chosen, refused, columns, cache)
        except LearningError:
            break
    return records


def _is_unlike(node: IndexedNode, region: DataRegion) -> bool:
    """Return whether an element that a rule selects besides a region's records is no record."""
    if region.is_of_lines or is_prose_beside(node, region.starts[0]):
        return True
    if region.heading and node.heading_row:
        return node.heading_row.text not in {t.headings[0].text for t in region.parts_or_self}
    if node.parent in {start.parent for start in region.starts}:
        return False
    if is_bare_link(node):  # It is a menu's item, unless it leads where the records do.
        return sections_linked([node]).isdisjoint(region.sections)
    return not outline_of([node]).link and all(outline_of(span[:1]).link for span in region.sample)


def _learned_records(
    region: DataRegion,
    chosen: Sequence[IndexedNode],
    refused: set[IndexedNode],
    columns: Sequence[Column],
    cache: FilterCache,
) -> Records:
    examples = {}
    for start in chosen:
        cells = (one.node for column in columns for one in column.cells.get(start, ()))
        examples[start] = list(dict.fromkeys(filter(start.contains, cells)))
    candidates = label_candidates(examples, [region.starts[0].page_index])
    candidates.likely = (candidates.likely | set(region.starts)) - refused
    candidates.refused |= refused
    candidates.siblings = max(map(len, region.spans)) - 1
    try:
        return learn_records(candidates, StableRecordFilters(region, columns))
    except LearningError:
        log.info("Only their place tells the list of %s from its neighbours", region)
        return learn_records(candidates, cache)


def _adverts(region: DataRegion) -> list[IndexedNode]:
    """Return the rows that are marked as adverts, unless adverts are what the site lists."""
    marked = [start for start in region.starts if any(map(markup.is_advert, start.classes))]
    return marked if len(marked) <= _MOST_ADVERTS * len(region.spans) else []


def without_non_records(region: DataRegion) -> DataRegion:
    """Return the region with its heading, adverts, totals and pager as `non_records`."""
    non_records = {*region.headings, *region.non_records, *_copies(region), *_adverts(region)}
    foot = region.spans[-1][-1].siblings[-1]
    if (len(region.spans) > 1 and _is_total(foot)) or _is_pager(foot, region):
        non_records.add(foot)
    spans = [span for span in region.spans if span[0] not in non_records]
    return replace(region, spans=spans, non_records=frozenset(non_records))


def _copies(region: DataRegion) -> list[IndexedNode]:
    """Return the rows of other tables that repeat the region's."""
    first = region.starts[0]
    bodies = [
        one for one in first.page_index.nodes if one.tag == "tbody" and not one.contains(first)
    ]
    tables = ([row for row in body.children if row.text_length] for body in bodies)
    return [row for rows in tables if is_copy(rows, region.starts) for row in rows]


def _is_pager(foot: IndexedNode, region: DataRegion) -> bool:
    """Return whether the element after a list is a few links, far shorter than any record."""
    if foot.order <= region.spans[-1][-1].order or foot.stable_classes:
        return False
    linked = sum(one.text_length for one in foot.subtree() if one.tag == "a")
    least = min(len(region.text_of(span)) for span in region.sample)
    return 0 < linked == foot.text_length < least / 2


def _is_total(row: IndexedNode) -> bool:
    """Return whether a row has a word such as "Total", and otherwise only figures."""
    caption, *rest = [cell.text for cell in row.children if cell.text_length] or [""]
    figures = all(sum(map(str.isalpha, text)) <= 3 for text in rest)
    return (
        figures and bool(TOTAL.fullmatch(fold(caption))) and not row.element.select_one("a[href]")
    )
