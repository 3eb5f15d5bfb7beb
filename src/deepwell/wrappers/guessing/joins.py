"""Joins the regions that are one list, split over grid rows, groups or tables."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from deepwell.pages.text import BLOCK_TAGS
from deepwell.wrappers.guessing.outlines import outline_of, usual_outline
from deepwell.wrappers.guessing.page_areas import ancestor_context
from deepwell.wrappers.guessing.region_features import RegionFeatures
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
_MOST_UNIONS = 6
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
        if first.tag in ("li", "p", "tr") and (outline := usual_outline(region.outlines)).is_filing:
            by_outline[first.tag, first.stable_classes, length, outline].append(region)
    for alike in by_markup.values():
        yield from _unions(alike, _is_built_alike)
    for alike in by_outline.values():
        yield from _unions(alike, _is_near)
    yield from _unions(tables, partial(_is_same_list, site))


def _unions(regions: list[DataRegion], belongs: Test) -> Iterator[DataRegion]:
    """Yield the longest region with those that belong to it, and so on for those that are left."""
    left = sorted(regions, key=lambda region: -len(region.spans))
    for _ in range(_MOST_UNIONS):
        if len(left) < 2:
            return
        model, others = left[0], left[1:]
        parts, left = [model], []
        for region in others:
            if not belongs(region, model):
                left.append(region)
            elif not is_copy(region.starts, model.starts):
                parts.append(region)
        if len(parts) > 1 and (union := _union(model, parts)):
            yield union


def _union(model: DataRegion, parts: list[DataRegion]) -> DataRegion | None:
    """Return the records of all the parts in the page's order, or None if one holds another."""
    spans = sorted((span for part in parts for span in part.spans), key=lambda span: span[0].order)
    if any(earlier[0].contains(later[0]) for earlier, later in pairwise(spans)):
        return None
    non_records = frozenset().union(*(part.non_records for part in parts))
    in_order = tuple(sorted(parts, key=lambda part: part.starts[0].order))
    return replace(model, spans=spans, non_records=non_records, parts=in_order)


def _levels_apart(row: IndexedNode, other: IndexedNode) -> int:
    return max(row.depth, other.depth) - row.common_ancestor(other).depth


def _is_built_alike(region: DataRegion, model: DataRegion) -> bool:
    row, first = region.starts[0], model.starts[0]
    if row.parent is first.parent or not same_class(row, first):
        return False
    if not first.stable_classes and not _link_alike(region, model):
        return False
    if not (first.tag in BLOCK_TAGS or first.node_count > 2 or len(region.spans) > 1):
        return False
    if not model.heading and _levels_apart(row, first) > _FARTHEST_BY_MARKUP:
        return False
    shape, models = structure_signature(row), model.starts[:_MOST_COMPARED]
    return any(dice(shape, structure_signature(start)) >= SIMILAR for start in models)


def _link_alike(region: DataRegion, model: DataRegion) -> bool:
    """Return whether two regions have links alike, so that neither is a menu beside a list."""
    is_bare = [all(map(is_bare_link, one.starts[:_MOST_COMPARED])) for one in (region, model)]
    if all(is_bare):
        return not region.sections.keys().isdisjoint(model.sections)
    if any(is_bare) and len(region.spans) > 1:
        return False
    return bool(region.sections) == bool(model.sections)


def _is_near(region: DataRegion, model: DataRegion) -> bool:
    """Return whether two regions stand close together, and not one alone in a sidebar."""
    row, first = region.starts[0], model.starts[0]
    is_same_area = ancestor_context(row).weight == ancestor_context(first).weight
    return is_same_area and _levels_apart(row, first) <= _FARTHEST_BY_OUTLINE


def _is_same_list(site: SiteContext, table: DataRegion, model: DataRegion) -> bool:
    """Return whether two tables have the same headings, or are alike and both answer the query."""
    if table.headings[0].text == model.headings[0].text:
        return True
    is_alike = _shares_headings(table, model) or (
        _is_near(table, model) and _has_like_rows(table, model)
    )
    return is_alike and (
        RegionFeatures(table, site).is_left_over == RegionFeatures(model, site).is_left_over
    )


def _has_like_rows(table: DataRegion, model: DataRegion) -> bool:
    """Return whether both tables list dated documents, or their columns show the same kinds."""
    usual = (usual_outline(one.outlines) for one in (table, model))
    if all(outline.date and outline.document for outline in usual):
        return True
    ours, theirs = ([outline_of([cell]) for cell in t.starts[0].children] for t in (table, model))
    return ours == theirs and any(cell.date or cell.document for cell in ours)


def _shares_headings(table: DataRegion, model: DataRegion) -> bool:
    """Return whether two tables have several columns in common, and at least half of one's."""
    headings = table.headings[0], model.headings[0]
    columns = matching_columns(*headings)
    shared = sum(bool(headings[0].children[at].text_length) for at in columns)
    fewest = min(sum(bool(cell.text_length) for cell in row.children) for row in headings)
    return shared > 1 and 2 * shared >= fewest
