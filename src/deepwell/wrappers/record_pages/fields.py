"""Proposes a field for each caption, inner table, group and uncaptioned value of record pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from deepwell.language.columns import column_name
from deepwell.language.markup import class_name
from deepwell.language.value_types import value_key
from deepwell.pages.links import link_target
from deepwell.pages.page import Page
from deepwell.shares import SOME
from deepwell.wrappers.comparison.caption_candidates import Mark
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.record_pages.captioned_fields import UnitValues, by_caption, captioned_field
from deepwell.wrappers.record_pages.controls import followed_links, has_documents
from deepwell.wrappers.record_pages.frame import is_aside, lists_other_records
from deepwell.wrappers.record_pages.groups import ItemGroup, find_groups, is_heading_row
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.own_values import is_form_or_menu, is_own_text, own_captions
from deepwell.wrappers.record_pages.proposal import ProposedField, named_fields
from deepwell.wrappers.record_pages.samples import Samples, Unit
from deepwell.wrappers.record_pages.table_fields import table_fields
from deepwell.wrappers.record_pages.text_blocks import TextBlocks, TextSlot, text_slots
from deepwell.wrappers.record_pages.uncaptioned_fields import uncaptioned_fields


def propose_fields(samples: Samples) -> list[ProposedField]:
    units = [Unit([page.content.body]) for page in samples.pages]
    groups = find_groups(samples)
    values = [value for page in samples.pages for value in page.values if value.text]
    values = [value for value in values if not any(group.is_value_of(value) for group in groups)]
    own = [v for v in values if not any(group.contains(v.caption.holder) for group in groups)]
    captions = own_captions(list(by_caption(units, own, samples)), samples)
    proposals = [field for one in captions if (field := captioned_field(one, units, samples))]
    proposals += table_fields(samples)
    blocks = TextBlocks(samples.pages, values)
    proposals += filter(None, (_group_field(group, values, blocks, samples) for group in groups))
    items = {node for group in groups for node in group.nodes}
    slots = text_slots(units, TextBlocks(samples.pages, values, items))
    shown = [_values_read(proposals, page.content.page) for page in samples.pages]
    slots = list(_without_repeats([one for one in slots if is_own_text(one, samples)], shown))
    taken = {proposal.names[0] for proposal in proposals}
    for proposal in uncaptioned_fields(slots, units, samples):
        if name := samples.known_column(proposal.nodes):
            proposal.names = [name]
        else:
            proposal.names = _unlike_known(proposal.names, samples)
        if name not in taken:
            proposals.append(proposal)
    return proposals


def _values_read(proposals: Sequence[ProposedField], page: Page) -> set[str]:
    fields = [one.field.model_copy(update={"name": str(at)}) for at, one in enumerate(proposals)]
    records = read_page(None, fields, page, with_nodes=False).records
    values = (value for record in records for value in record.values())
    return {value_key(value) for value in values if isinstance(value, str)}


def _without_repeats(slots: Sequence[TextSlot], shown: Sequence[set[str]]) -> Iterator[TextSlot]:
    """Yield the slots that say something new. `shown` has each unit's values so far."""
    for slot in sorted(slots, key=lambda slot: next(iter(slot.values()))[0].tag != "h1"):
        texts = {at: {value_key(node.shown_text) for node in own} for at, own in slot.items()}
        if not all(own <= shown[at] for at, own in texts.items()):
            yield slot
        for at, own in texts.items():
            shown[at].update(own)


def _unlike_known(names: Sequence[str], samples: Samples) -> list[str]:
    """Return names that no known column has, since that column holds another value."""
    known = {name for record in samples.known.values() for name in record}
    free = [name for name in names if name not in known]
    return free or ["heading" if names[0] == "title" else f"full_{names[0]}"]


def _group_field(
    group: ItemGroup, values: Sequence[CaptionedValue], blocks: TextBlocks, samples: Samples
) -> ProposedField | None:
    items = group.items
    nodes = [node for item in items for node in item.nodes]
    if _is_sites_own(items, samples) or is_aside(nodes[0]) or lists_other_records(nodes):
        return None
    own = [value for value in values if any(one.contains(value.caption.holder) for one in items)]
    captions = (one for one in by_caption(items, own, samples) if _is_member(one.values, items))
    members = [field for one in captions if (field := captioned_field(one, items, samples))]
    headings = _column_headings(items[0].nodes[0])
    slots = [slot for slot in text_slots(items, blocks) if _varies_by_item(slot, items) or headings]
    members += uncaptioned_fields(slots, items, samples, are_items=True, headings=headings)
    if link := _link_member(items, samples):
        members.append(link)
    if not members:
        return None
    fields = tuple(named_fields(members))
    names = [column_name(samples.section_name(nodes[0])), column_name(samples.tab)]
    if has_documents(nodes):
        names.append("documents")
    for node in list(nodes[0].ancestors_or_self())[1:3]:
        names.append(class_name(node.element.attr("id") or "", *node.classes))
    nested = Field(name="items", records=group.records, fields=fields)
    return ProposedField(nested, [*filter(None, names), f"{fields[0].name}_list"], nodes)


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
    return 2 * sum(counts[texts] == len(pages) for _, texts in shown) > len(shown)


def _is_member(values: UnitValues, items: Sequence[Unit]) -> bool:
    """Return whether a caption is one of a group's, and not the start of a few items' texts."""
    is_clear = next(iter(values.values()))[0].caption.mark == Mark.CLEAR
    return (is_clear or len(values) > SOME * len(items)) and not is_form_or_menu(values)


def _varies_by_item(slot: TextSlot, items: Sequence[Unit]) -> bool:
    return len({node.text for node in chain(*slot.values())}) > 1 or len(items) == 1


def _link_member(items: Sequence[Unit], samples: Samples) -> ProposedField | None:
    """Return the member for each item's first link, if these lead to different places."""
    links: list[IndexedNode] = []
    for item in items:
        links += followed_links(item.nodes)[:1]
    if len({link_target(link.element) for link in links}) < len(items):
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
