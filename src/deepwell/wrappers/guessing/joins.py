"""Joins the regions that are one list, split over grid rows, groups or tables."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from deepwell.pages.text import BLOCK_TAGS
from deepwell.wrappers.guessing.outlines import outline_of, usual_outline
from deepwell.wrappers.guessing.regions import DataRegion, is_copy, matching_columns
from deepwell.wrappers.guessing.site_context import SiteContext
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import (
    SIMILAR,
    dice,
    is_bare_link,
    same_class,
    structure_signature,
)

_MOST_COMPARED = 12
_FARTHEST_BY_MARKUP = 4
_FARTHEST_BY_OUTLINE = 6
"""How many levels above its rows the parts of a list may meet."""

Test = Callable[[DataRegion, DataRegion], bool]


def joined_regions(regions: list[DataRegion], site: SiteContext) -> Iterator[DataRegion]:
    """Yield the unions of regions that are built alike, show alike rows, or share headings."""
    by_markup: dict[Hashable, list[DataRegion]] = defaultdict(list)
    by_outline: dict[Hashable, list[DataRegion]] = defaultdict(list)
    tables = []
    for region in regions:
        first, length = region.starts[0], len(region.spans[0])
        if first.tag == "tr" and len(region.headings) == 1:
            tables.append(region)
            continue
        context = tuple(node.stable_classes for node in islice(first.ancestors_or_self(), 1, 3))
        heading = region.heading.text if region.heading else None
        by_markup[first.path_id, context, length, heading].append(region)
        is_row = first.tag in ("li", "p", "tr") and length == 1 and not heading
        if is_row and (outline := usual_outline(region.outlines)).is_filing:
            by_outline[first.tag, first.stable_classes, outline].append(region)
    for alike in by_markup.values():
        yield from _union(_without_menus(alike), _is_built_alike)
    for alike in by_outline.values():
        yield from _union(alike, _is_near)
    is_same_list = partial(_is_same_list, site)
    while tables:
        model = max(tables, key=lambda table: len(table.spans))
        related = {id(table): table for table in tables if is_same_list(table, model)}
        tables = [table for table in tables if id(table) not in related]
        yield from _union(list(related.values()), is_same_list)


def _union(regions: list[DataRegion], belongs: Test) -> Iterator[DataRegion]:
    """Yield the longest region with those that belong to it, if any do."""
    model = max(regions, key=lambda region: len(region.spans))
    parts = [
        region
        for region in regions
        if region is model or (belongs(region, model) and not is_copy(region.starts, model.starts))
    ]
    spans = sorted((span for part in parts for span in part.spans), key=lambda span: span[0].order)
    are_nested = any(earlier[0].contains(later[0]) for earlier, later in pairwise(spans))
    if len(parts) > 1 and not are_nested:
        non_records = frozenset().union(*(part.non_records for part in parts))
        yield replace(model, spans=spans, non_records=non_records, parts=tuple(parts))


def _without_menus(regions: list[DataRegion]) -> list[DataRegion]:
    """Leave out the lists of bare links, if they are built like the groups of a fuller list."""

    def is_menu(region: DataRegion) -> bool:
        items = [span[0] for span in region.sample]
        return len(items) > 1 and not items[0].classes and all(map(is_bare_link, items))

    fuller = [region for region in regions if not is_menu(region)]
    return fuller if any(len(region.spans) > 1 for region in fuller) else regions


def _levels_apart(row: IndexedNode, other: IndexedNode) -> int:
    return max(row.depth, other.depth) - row.common_ancestor(other).depth


def _is_built_alike(region: DataRegion, model: DataRegion) -> bool:
    row, first = region.starts[0], model.starts[0]
    if row.parent is first.parent or not same_class(row, first):
        return False
    if not first.stable_classes and _has_links(region) != _has_links(model):
        return False
    if not (first.tag in BLOCK_TAGS or first.node_count > 2 or len(region.spans) > 1):
        return False
    if not model.heading and _levels_apart(row, first) > _FARTHEST_BY_MARKUP:
        return False
    shape, models = structure_signature(row), model.starts[:_MOST_COMPARED]
    return any(dice(shape, structure_signature(start)) >= SIMILAR for start in models)


def _has_links(region: DataRegion) -> bool:
    return any(outline.link for outline in region.outlines)


def _is_near(region: DataRegion, model: DataRegion) -> bool:
    return _levels_apart(region.starts[0], model.starts[0]) <= _FARTHEST_BY_OUTLINE


def _is_same_list(site: SiteContext, table: DataRegion, model: DataRegion) -> bool:
    """Return whether two tables have the same headings, or are alike and both answer the query."""
    if table.headings[0].text == model.headings[0].text:
        return True
    is_alike = _shares_headings(table, model) or (
        _is_near(table, model) and _has_like_cells(table, model)
    )
    return is_alike and site.is_left_over(table) == site.is_left_over(model)


def _has_like_cells(table: DataRegion, model: DataRegion) -> bool:
    """Return whether two tables' first rows show the same kinds of thing, and not just words."""
    ours, theirs = ([outline_of([cell]) for cell in t.starts[0].children] for t in (table, model))
    return ours == theirs and len(ours) > 2 and any(cell.date or cell.document for cell in ours)


def _shares_headings(table: DataRegion, model: DataRegion) -> bool:
    """Return whether two tables have several columns in common, and at least half of one's."""
    headings = table.headings[0], model.headings[0]
    columns = matching_columns(*headings)
    shared = sum(bool(headings[0].children[at].text_length) for at in columns)
    fewest = min(sum(bool(cell.text_length) for cell in row.children) for row in headings)
    return shared > 1 and 2 * shared >= fewest
