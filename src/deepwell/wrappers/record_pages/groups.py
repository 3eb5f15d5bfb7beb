"""Finds the groups of like items inside a record, such as its parties, comments or documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from deepwell.pages.tree import Text
from deepwell.shares import MAJORITY
from deepwell.wrappers.comparison.caption_candidates import CaptionCandidate, tag_path
from deepwell.wrappers.comparison.captioned_values import CaptionedValue
from deepwell.wrappers.extraction import spans_of
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Records
from deepwell.wrappers.record_pages.controls import has_documents
from deepwell.wrappers.record_pages.layout import CaptionedPage
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.samples import Samples, Unit
from deepwell.wrappers.record_pages.text_blocks import TextBlocks, place_of
from deepwell.wrappers.xpath import quoted_text

_MOST_SECTIONS_ALIKE = 3
_FEWEST_SPARE_LETTERS = 4


class ItemGroup(NamedTuple):
    """The rule for a group's items, and the items of all pages."""

    records: Records
    items: list[Unit]

    def contains(self, node: IndexedNode) -> bool:
        return any(item.contains(node) for item in self.items)

    def is_value_of(self, value: CaptionedValue) -> bool:
        """Return whether items are a caption's value, so that the caption only names the group."""
        is_around = any(
            part.overlaps(item.nodes[0]) for part in value.elements for item in self.items
        )
        return is_around and not self.contains(value.caption.holder)


def find_groups(samples: Samples) -> list[ItemGroup]:
    groups: list[ItemGroup] = []
    for find in (_captioned_starts, _plain_starts):
        for page in samples.pages:
            for start, pattern in find(page, samples):
                is_new = not any(
                    start.overlaps(n) for g in groups for i in g.items for n in i.nodes
                )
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
        if len(starts) < 2 or _are_sections(repeats, samples):
            continue
        between = starts[0].siblings[starts[0].child_index + 1 : starts[1].child_index]
        if not any(node.text_length for node in between):
            between = []
        if _has_more_than(repeats[0], Unit([starts[0], *between]), page):
            where = _holds(starts[0], repeats[0].caption)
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
        pages_with.update({samples.section_name(value.caption.holder) for value in own})
    return any(pages_with[title] > 1 for title in titles)


def _holds(start: IndexedNode, caption: CaptionCandidate) -> StoredFilter:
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
    places: dict[object, list[IndexedNode]] = {}
    for node in TextBlocks([page], values).within(page.content.body):
        places.setdefault(place_of(node), []).append(node)
    parts: dict[IndexedNode | None, list[list[IndexedNode]]] = {}
    for nodes in places.values():
        starts = (
            _item_starts(nodes)
            or [one for one in nodes[0].ancestors_or_self() if one.tag == "li"][:1]
        )
        if starts:
            parts.setdefault(starts[0].parent, []).append(starts)
    for found in parts.values():
        starts = max(found, key=len)
        is_alike = len(starts) > 1 and sum(len(set(one) & set(starts)) > 1 for one in found) > 1
        is_list = (is_alike and not _has_titles(starts, page)) or all(
            has_documents([one]) for one in starts
        )
        if is_list and not any(starts[0].contains(value.anchor) for value in values):
            yield starts[0], Records(tag=starts[0].step)


def _has_titles(starts: Sequence[IndexedNode], page: CaptionedPage) -> bool:
    """Return whether like elements are sections of the page, which have captions for titles."""
    return any(
        one.is_title and start.contains(one.holder) for start in starts for one in page.captions
    )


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
    items = [
        Unit([page.content.index.node_of[element] for element in span])
        for page in samples.pages
        for span in spans_of(records, page.content.page)
    ]
    return ItemGroup(records, items)


def _is_like(node: IndexedNode, example: IndexedNode, samples: Samples) -> bool:
    if not (node.parent and example.parent) or tag_path(node) != tag_path(example):
        return False
    if example.stable_classes and node.stable_classes.isdisjoint(example.stable_classes):
        return False
    if node.page_index is example.page_index:
        return node.parent is example.parent
    firsts = (next(one for one in own.siblings if one.tag == own.tag) for own in (node, example))
    has_its_title = len(set(map(samples.section_name, firsts))) == 1
    return has_its_title and place_of(node.parent) == place_of(example.parent)
