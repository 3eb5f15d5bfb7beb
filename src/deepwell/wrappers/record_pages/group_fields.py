"""Makes a list of objects of each group of like items."""

from collections import Counter
from collections.abc import Sequence

from deepwell.language.columns import column_name
from deepwell.language.markup import class_name
from deepwell.shares import HALF, SOME
from deepwell.wrappers.comparison.caption_candidates import Mark
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.record_pages.captioned_fields import UnitValues, by_caption, captioned_field
from deepwell.wrappers.record_pages.controls import followed_links, has_documents, lead_apart
from deepwell.wrappers.record_pages.frame import is_aside, lists_other_records
from deepwell.wrappers.record_pages.groups import ItemGroup, is_heading_row
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.own_captions import is_form_or_menu
from deepwell.wrappers.record_pages.proposal import ProposedField, named_fields
from deepwell.wrappers.record_pages.samples import Samples, Unit, in_all_units
from deepwell.wrappers.record_pages.text_blocks import TextBlocks, TextSlot, text_slots
from deepwell.wrappers.record_pages.uncaptioned_fields import uncaptioned_fields


def group_field(
    group: ItemGroup, values: Sequence[CaptionedValue], blocks: TextBlocks, samples: Samples
) -> ProposedField | None:
    """Return the field for a group, or None if its items are not the record's own."""
    items = group.items
    nodes = [node for item in items for node in item.nodes]
    if _is_sites_own(items, samples) or is_aside(nodes[0]) or lists_other_records(nodes):
        return None
    if not (members := _members(items, values, blocks, samples)):
        return None
    fields = tuple(named_fields(members))
    nested = Field(name="items", records=group.records, fields=fields)
    return ProposedField(nested, [*_names(nodes, samples), f"{fields[0].name}_list"], nodes)


def _members(
    items: Sequence[Unit], values: Sequence[CaptionedValue], blocks: TextBlocks, samples: Samples
) -> list[ProposedField]:
    own = [value for value in values if any(one.contains(value.caption.holder) for one in items)]
    captions = (one for one in by_caption(items, own, samples) if _is_member(one.values, items))
    members = [field for one in captions if (field := captioned_field(one, items, samples))]
    headings = _column_headings(items[0].nodes[0])
    slots = [slot for slot in text_slots(items, blocks) if _varies_by_item(slot, items) or headings]
    members += uncaptioned_fields(slots, items, samples, are_items=True, headings=headings)
    if link := _link_member(items, samples):
        members.append(link)
    return members


def _names(nodes: Sequence[IndexedNode], samples: Samples) -> list[str]:
    """Return the names that would suit a group with these items, the best first."""
    names = [column_name(samples.section_name(nodes[0])), column_name(samples.tab)]
    if has_documents(nodes):
        names.append("documents")
    for node in list(nodes[0].ancestors_or_self())[1:3]:
        names.append(class_name(node.element.attr("id") or "", *node.classes))
    return list(filter(None, names))


def _column_headings(item: IndexedNode) -> list[str]:
    """Return the names in the row of headings over a grid's first item, if it has one."""
    above = item.sibling(-1) or (item.parent and item.parent.sibling(-1))
    if not above or not is_heading_row(above):
        return []
    row = next((one for one in above.subtree() if len(one.children) == len(item.children)), None)
    return [column_name(cell.text) for cell in row.children] if row else []


def _is_sites_own(items: Sequence[Unit], samples: Samples) -> bool:
    """Return whether most of a group's items are the same on each page that has the group."""
    pages = {item.nodes[0].page_index for item in items}
    if len(pages) == 1:
        return all(samples.is_elsewhere(item.nodes[0]) for item in items)
    shown = {(item.nodes[0].page_index, tuple(one.text for one in item.nodes)) for item in items}
    counts = Counter(texts for _, texts in shown)
    return sum(counts[texts] == len(pages) for _, texts in shown) > HALF * len(shown)


def _is_member(values: UnitValues, items: Sequence[Unit]) -> bool:
    """Return whether a caption is one of a group's, and not the start of a few items' texts."""
    is_clear = in_all_units(values)[0].caption.mark == Mark.CLEAR
    return (is_clear or len(values) > SOME * len(items)) and not is_form_or_menu(values, len(items))


def _varies_by_item(slot: TextSlot, items: Sequence[Unit]) -> bool:
    return len({node.text for node in in_all_units(slot)}) > 1 or len(items) == 1


def _link_member(items: Sequence[Unit], samples: Samples) -> ProposedField | None:
    """Return the member for each item's first link, if these lead to different places."""
    links: list[IndexedNode] = []
    for item in items:
        links += followed_links(item.nodes)[:1]
    if len(links) < len(items) or not lead_apart(links):
        return None
    source = Selector(
        tag="a", read="attribute", attribute="href", itself=links[0].tag == items[0].nodes[0].tag
    )
    found = selected(source, links)
    earlier = {
        node
        for item, link in zip(items, links, strict=True)
        for node in found
        if item.contains(node) and node.order < link.order
    }
    if not (own := narrowed(source, links, earlier, samples.section_rule)):
        return None
    return ProposedField(Field(name="url", sources=(own,)), ["url", "link"], links, False)
