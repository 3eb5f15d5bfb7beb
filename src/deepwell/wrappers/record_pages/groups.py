"""Finds the groups of like items inside a record, such as its parties, comments or documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

from deepwell.language import markup
from deepwell.language.value_types import has_digit
from deepwell.pages.tree import Text
from deepwell.shares import MAJORITY
from deepwell.wrappers.comparison.caption_candidates import CaptionCandidate, tag_path
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.extraction import spans_of
from deepwell.wrappers.filters import ALWAYS, Not, StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Records
from deepwell.wrappers.record_pages.controls import has_documents
from deepwell.wrappers.record_pages.layout import CaptionedPage
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.samples import Samples, Unit
from deepwell.wrappers.record_pages.text_blocks import TextBlocks, place_of
from deepwell.wrappers.xpath import quoted_text

_MOST_SECTIONS_ALIKE = 3
_MOST_ITEMS_STUDIED = 20
_DEEPEST_CAPTION = 12
_HEADING_CELL = "[role=columnheader]"
_NO_HEADING = Not(none=(StoredFilter(down="*", attribute="role", value="columnheader"),))
_FEWEST_SPARE_LETTERS = 4


class ItemGroup:
    """The rule for a group's items, and the items of all pages."""

    def __init__(self, records: Records, items_by_page: Sequence[Sequence[Unit]]) -> None:
        self.records = records
        self.items = [item for items in items_by_page for item in items[:_MOST_ITEMS_STUDIED]]
        """The first items of each page."""
        self.nodes = {node for items in items_by_page for one in items for node in one.all_nodes()}
        self._around = {one for item in self.items for one in item.nodes[0].ancestors_or_self()}

    def contains(self, node: IndexedNode) -> bool:
        return node in self.nodes

    def overlaps(self, node: IndexedNode) -> bool:
        return node in self.nodes or node in self._around

    def is_value_of(self, value: CaptionedValue) -> bool:
        """Return whether items are a caption's value, so that the caption only names the group."""
        return any(map(self.overlaps, value.elements)) and not self.contains(value.caption.holder)


def find_groups(samples: Samples) -> list[ItemGroup]:
    """Return the groups of some pages. No two of them overlap."""
    groups: list[ItemGroup] = []
    for find in (_captioned_starts, _plain_starts):
        for page in samples.pages:
            for start, pattern in find(page, samples):
                is_new = not any(group.overlaps(start) for group in groups)
                if is_new and (group := _group_of(pattern, start, samples)):
                    groups.append(group)
    return groups


def _item_starts(nodes: Sequence[IndexedNode]) -> list[IndexedNode]:
    """Return the siblings that each hold one of some nodes, or none if there are no such."""
    container = reduce(IndexedNode.common_ancestor, nodes)
    starts = [node.at_depth(container.depth + 1) for node in nodes]
    return [] if container in starts or len(set(starts)) < len(starts) else starts


def _captioned_starts(
    page: CaptionedPage, samples: Samples
) -> Iterator[tuple[IndexedNode, Records]]:
    """Yield the first item of each group whose items repeat a caption, and the rule for them."""
    found: dict[object, list[CaptionedValue]] = {}
    for value in page.values:
        found.setdefault((value.caption.slot, value.caption.text), []).append(value)
    for repeats in sorted(found.values(), key=len, reverse=True):
        starts = _item_starts([value.caption.holder for value in repeats])
        if len(starts) < 2 or _are_sections(repeats[:_MOST_ITEMS_STUDIED], samples):
            continue
        if repeats[0].caption.holder.depth - starts[0].depth > _DEEPEST_CAPTION:
            continue
        between = starts[0].siblings[starts[0].child_index + 1 : starts[1].child_index]
        if not any(node.text_length for node in between):
            between = []
        if _has_more_than(repeats[0], Unit([starts[0], *between]), page):
            where = _rule_for_holding(starts[0], repeats[0].caption)
            yield starts[0], Records(tag=starts[0].step, where=where, siblings=len(between))


def _has_more_than(value: CaptionedValue, item: Unit, page: CaptionedPage) -> bool:
    """Return whether an item is more than one of a caption's several values."""
    counts = Counter(one.caption.text for one in page.values)
    own = {one.caption.text for one in page.values if item.contains(one.caption.holder)}
    repeated = sum(counts[text] > 1 for text in own)
    if repeated > 1:
        return repeated >= MAJORITY * len(own)
    letters = len("".join((value.caption.text + value.text).split()))
    return len(item.nodes) == 1 and item.nodes[0].text_length - letters >= _FEWEST_SPARE_LETTERS


def _are_sections(repeats: list[CaptionedValue], samples: Samples) -> bool:
    """Return whether each repeat stands under a title of its own that other records have too."""
    titles = [samples.section_name(value.caption.holder) for value in repeats]
    if len(set(titles)) < len(titles):
        return False
    if len(samples.pages) == 1:
        return len(titles) <= _MOST_SECTIONS_ALIKE
    pages_with: Counter[str] = Counter()
    for page in samples.pages:
        own = (value for value in page.values if value.caption.text == repeats[0].caption.text)
        pages_with.update(
            {
                samples.section_name(value.caption.holder)
                for value in islice(own, _MOST_ITEMS_STUDIED)
            }
        )
    return any(pages_with[title] > 1 for title in titles)


def _rule_for_holding(start: IndexedNode, caption: CaptionCandidate) -> StoredFilter:
    """Return the rule for an element that is or holds a caption."""
    down = "/".join(node.step for node in caption.holder.path_from(start))
    if not isinstance(caption.node, Text):
        return StoredFilter(down=down, text=quoted_text(caption.node))
    if quoted_text(caption.holder.element).startswith(caption.text):
        return StoredFilter(down=down, starts_with=caption.text)
    return StoredFilter(down=down)


def _plain_starts(page: CaptionedPage, samples: Samples) -> Iterator[tuple[IndexedNode, Records]]:
    """Yield the first item of each group whose items have like parts, or each have a document."""
    values = [value for value in page.values if not value.caption.is_title]
    parts: dict[IndexedNode | None, list[list[IndexedNode]]] = {}
    for nodes in _like_texts(page, values):
        list_items = [one for one in nodes[0].ancestors_or_self() if one.tag == "li"]
        if starts := _item_starts(nodes) or list_items[:1]:
            parts.setdefault(starts[0].parent, []).append(starts)
    for found in parts.values():
        starts = [start for start in max(found, key=len) if not is_heading_row(start)]
        if starts and _are_items(starts, found, page) and not _have_captions(starts[0], values):
            has_roles = any(one.element.select_one(_HEADING_CELL) for one in starts[0].siblings)
            yield starts[0], Records(tag=starts[0].step, where=_NO_HEADING if has_roles else ALWAYS)


def _like_texts(page: CaptionedPage, values: Sequence[CaptionedValue]) -> list[list[IndexedNode]]:
    """Return a page's texts outside some values, grouped by their place in the markup."""
    places: dict[object, list[IndexedNode]] = {}
    for node in TextBlocks([page], values).within(page.content.body):
        places.setdefault(place_of(node), []).append(node)
    # The cells of a grid may differ only in their position.
    for nodes in [own for own in places.values() if not _item_starts(own)]:
        for node in nodes:
            places.setdefault((place_of(node), node.child_index), []).append(node)
    return list(places.values())


def _have_captions(item: IndexedNode, values: Sequence[CaptionedValue]) -> bool:
    """Return whether an element, or a sibling like it, holds a captioned value."""
    alike = {one for one in item.siblings if (one.tag, one.classes) == (item.tag, item.classes)}
    return any(value.anchor.at_depth(item.depth) in alike for value in values)


def is_heading_row(node: IndexedNode) -> bool:
    """Return whether an element is the row of headings of a grid that is no `<table>`."""
    is_marked = markup.COLUMN_HEADINGS.match_last(*node.classes) or node.element.select_one(
        _HEADING_CELL
    )
    return bool(is_marked) and node.node_count > 2 and not has_digit(node.text)


def _are_items(
    starts: Sequence[IndexedNode], parts: Sequence[Sequence[IndexedNode]], page: CaptionedPage
) -> bool:
    """Return whether siblings are items. `parts` has, for each kind of text, those that hold it."""
    if all(has_documents([start]) for start in starts):
        return True
    shared_parts = sum(len(set(part) & set(starts)) > 1 for part in parts)
    titles = [caption.holder for caption in page.captions if caption.is_title]
    are_sections = any(start.contains(title) for start in starts for title in titles)
    return shared_parts > 1 and not are_sections


def _group_of(pattern: Records, example: IndexedNode, samples: Samples) -> ItemGroup | None:
    """Return the items that a pattern selects at the same place in the markup as an example."""
    found = selected(pattern, [page.content.body for page in samples.pages])
    content = {node for page in samples.pages for node in page.content.nodes}
    wanted = [node for node in found if node in content and _is_like(node, example, samples)]
    if example not in wanted:
        return None
    wanted.sort(key=lambda node: node is not example)
    if not (records := narrowed(pattern, wanted, found - set(wanted), samples.section_rule)):
        return None
    return ItemGroup(records, [_items(records, page) for page in samples.pages])


def _items(records: Records, page: CaptionedPage) -> list[Unit]:
    node_of = page.content.index.node_of
    spans = spans_of(records, page.content.page)
    return [Unit([node_of[element] for element in span]) for span in spans]


def _is_like(node: IndexedNode, example: IndexedNode, samples: Samples) -> bool:
    if not (node.parent and example.parent) or tag_path(node) != tag_path(example):
        return False
    if is_heading_row(node):
        return False
    if example.stable_classes and node.stable_classes.isdisjoint(example.stable_classes):
        return False
    if node.page_index is example.page_index:
        return node.parent is example.parent
    firsts = (next(one for one in own.siblings if one.tag == own.tag) for own in (node, example))
    has_its_title = len(set(map(samples.section_name, firsts))) == 1
    return has_its_title and place_of(node.parent) == place_of(example.parent)
