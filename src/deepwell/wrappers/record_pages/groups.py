"""Finds the groups inside a record whose items repeat the same captions, such as its parties."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from deepwell.pages.tree import Text
from deepwell.wrappers.comparison.caption_candidates import CaptionCandidate, tag_path
from deepwell.wrappers.comparison.captioned_values import CaptionedValue
from deepwell.wrappers.extraction import spans_of
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Records
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.samples import Samples, Unit
from deepwell.wrappers.xpath import quoted_text


class ItemGroup(NamedTuple):
    """The rule for a group's items, and the items of all pages."""

    records: Records
    items: list[Unit]

    def contains(self, node: IndexedNode) -> bool:
        return any(item.contains(node) for item in self.items)


def captioned_groups(samples: Samples) -> list[ItemGroup]:
    groups: list[ItemGroup] = []
    for page in samples.pages:
        for repeats in _repeated_captions(page.values):
            if any(group.contains(repeats[0].caption.holder) for group in groups):
                continue
            if not _are_sections(repeats, samples) and (
                group := _group(repeats, page.values, samples)
            ):
                groups.append(group)
    return groups


def _repeated_captions(values: Sequence[CaptionedValue]) -> Iterator[list[CaptionedValue]]:
    """Yield the values of each caption that a page has several times, the commonest first."""
    found: dict[object, list[CaptionedValue]] = {}
    for value in values:
        found.setdefault((value.caption.slot, value.caption.text), []).append(value)
    yield from sorted((own for own in found.values() if len(own) > 1), key=len, reverse=True)


def _are_sections(repeats: list[CaptionedValue], samples: Samples) -> bool:
    """Return whether each repeat stands under a title of its own that other records have too."""
    titles = [samples.section_name(value.caption.holder) for value in repeats]
    if len(set(titles)) < len(titles):
        return False
    if len(samples.pages) == 1:
        return len(titles) <= _MOST_SECTIONS_ALIKE
    caption = repeats[0].caption.text
    pages_with = Counter(
        title
        for page in samples.pages
        for title in {
            samples.section_name(value.caption.holder)
            for value in page.values
            if value.caption.text == caption
        }
    )
    return any(pages_with[title] > 1 for title in titles)


_MOST_SECTIONS_ALIKE = 3


def _group(
    repeats: list[CaptionedValue], values: Sequence[CaptionedValue], samples: Samples
) -> ItemGroup | None:
    holders = [value.caption.holder for value in repeats]
    container = reduce(IndexedNode.common_ancestor, holders)
    starts = [holder.at_depth(container.depth + 1) for holder in holders]
    if container in starts or len(set(starts)) < len(starts):
        return None
    between = container.children[starts[0].child_index + 1 : starts[1].child_index]
    runs_on = any(node.text_length for node in between)
    first = Unit([starts[0], *between])
    own = {value.caption.text for value in values if first.contains(value.caption.holder)}
    later = {
        value.caption.text for value in values if value.caption.holder.order >= starts[1].order
    }
    spare = starts[0].text_length - len(
        "".join((repeats[0].caption.text + repeats[0].text).split())
    )
    if len(own & later) < 2 and (runs_on or spare < _FEWEST_SPARE_LETTERS):
        return None  # One caption with several values.
    where = _holds(starts[0], repeats[0].caption)
    pattern = Records(tag=starts[0].step, where=where, siblings=len(between) if runs_on else 0)
    return group_of(pattern, starts[0], samples)


_FEWEST_SPARE_LETTERS = 4


def _holds(start: IndexedNode, caption: CaptionCandidate) -> StoredFilter:
    """Return the rule for an element that is or holds a caption."""
    down = "/".join(node.step for node in caption.holder.path_from(start))
    if not isinstance(caption.node, Text):
        return StoredFilter(down=down, text=quoted_text(caption.node))
    if quoted_text(caption.holder.element).startswith(caption.text):
        return StoredFilter(down=down, starts_with=caption.text)
    return StoredFilter(down=down)


def group_of(pattern: Records, example: IndexedNode, samples: Samples) -> ItemGroup | None:
    """Return the items that a pattern selects at the same place in the markup as an example."""
    found = selected(pattern, [page.content.body for page in samples.pages])
    content = {node for page in samples.pages for node in page.content.nodes}
    path = tag_path(example)
    wanted = [node for node in found if node in content and tag_path(node) == path]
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
