"""Decides which of a record page's texts are fields, and which are the site's frame."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from deepwell.language.columns import column_name
from deepwell.language.markup import class_name
from deepwell.language.value_types import value_key
from deepwell.pages.tree import Element
from deepwell.shares import HALF
from deepwell.wrappers.comparison.caption_candidates import Mark, box_in
from deepwell.wrappers.comparison.captioned_values import CaptionedValue
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.record_pages.captioned_fields import UnitValues, by_caption, captioned_field
from deepwell.wrappers.record_pages.controls import is_control_only
from deepwell.wrappers.record_pages.groups import ItemGroup, captioned_groups
from deepwell.wrappers.record_pages.proposal import ProposedField, named_fields
from deepwell.wrappers.record_pages.samples import Samples, Unit
from deepwell.wrappers.record_pages.table_fields import table_fields
from deepwell.wrappers.record_pages.uncaptioned_fields import (
    TextBlocks,
    TextSlot,
    text_slots,
    uncaptioned_field,
)


def propose_fields(samples: Samples) -> list[ProposedField]:
    """Return a field for each caption, inner table, group and uncaptioned value of the pages."""
    units = [Unit([page.content.body]) for page in samples.pages]
    groups = captioned_groups(samples)
    values = [value for page in samples.pages for value in page.values if value.text]
    own = [v for v in values if not any(group.contains(v.caption.holder) for group in groups)]
    proposals = [
        captioned_field(names, found, units, samples)
        for names, found in _record_captions(list(by_caption(units, own, samples)), samples)
    ]
    proposals += table_fields(samples)
    blocks = _text_blocks(samples, [])
    proposals += [_group_field(group, values, blocks, samples) for group in groups]
    shown = [{value_key(v.text) for v in page.values} for page in samples.pages]
    for slot in text_slots(units, _text_blocks(samples, groups)):
        if _is_own_text(slot, samples) and not _repeats(slot, shown):
            proposal = uncaptioned_field(slot, units, samples)
            if proposal and _take_known_name(proposal, slot, proposals, samples):
                proposals.append(proposal)
                for number, nodes in slot.items():
                    shown[number].update(value_key(node.text) for node in nodes)
    return [proposal for proposal in proposals if proposal]


NamedValues = tuple[list[str], UnitValues]


def _record_captions(captions: list[NamedValues], samples: Samples) -> Iterator[NamedValues]:
    """Yield the captions whose values vary, and those that stand among such."""
    captions = [one for one in captions if not _is_form_or_command(one[1])]
    varying = [
        value
        for _, values in captions
        if _varies(values, samples)
        for value in chain.from_iterable(values.values())
    ]
    for names, values in captions:
        first = next(iter(values.values()))[0]
        if first in varying or _is_constant_field(first, varying, samples):
            yield names, values


def _varies(values: UnitValues, samples: Samples) -> bool:
    texts = {tuple(value.text for value in own) for own in values.values()}
    return len(texts) > 1 or len(values) < len(samples.pages)


def _is_form_or_command(values: UnitValues) -> bool:
    """Return whether a caption is that of a box to fill in, or of buttons."""
    every = list(chain.from_iterable(values.values()))
    boxes = [box for value in every for node in value.nodes if (box := box_in(node))]
    is_editable = any(
        box.attr("readonly") is None and box.attr("disabled") is None for box in boxes
    )
    if is_editable and len({value.text for value in every}) == 1:
        return True
    return all(is_control_only(value.anchor) for value in every if len(value.nodes) == 1) and all(
        len(value.nodes) == 1 and value.nodes[0] == value.anchor.element for value in every
    )


def _is_constant_field(
    value: CaptionedValue, varying: Sequence[CaptionedValue], samples: Samples
) -> bool:
    """Return whether a value that is the same on all samples belongs to their records."""
    caption = value.caption
    if caption.is_title and len(samples.pages) > 1:
        return False
    near = [one for one in varying if one.anchor.page_index is value.anchor.page_index]
    if any(one.caption.slot == caption.slot for one in near):
        return True
    if samples.is_elsewhere(caption.holder, value.text):
        return False
    if not varying:
        return True
    orders = [one.caption.holder.order for one in near]
    is_between = bool(orders) and min(orders) < caption.holder.order < max(orders)
    return caption.mark == Mark.CLEAR and (is_between or samples.elsewhere is not None)


def _text_blocks(samples: Samples, groups: Sequence[ItemGroup]) -> TextBlocks:
    taken = {node for group in groups for item in group.items for node in item.nodes}
    shared: set[IndexedNode] = set()
    for page in samples.pages:
        node_of = page.content.index.node_of
        taken |= page.layout.left_out
        parts = [caption.node for caption in page.captions]
        parts += [node for value in page.values for node in value.nodes]
        for part in parts:
            if isinstance(part, Element):
                taken.add(node_of[part])
            elif part.parent is not None:
                shared.add(node_of[part.parent])
    return TextBlocks(taken, shared)


def _group_field(
    group: ItemGroup, values: Sequence[CaptionedValue], blocks: TextBlocks, samples: Samples
) -> ProposedField | None:
    items = group.items
    texts = [" ".join(node.text for node in item.nodes) for item in items]
    if len(samples.pages) > 1 and min(Counter(texts).values()) >= len(samples.pages):
        return None
    own = [value for value in values if group.contains(value.caption.holder)]
    members = [
        captioned_field(names, found, items, samples)
        for names, found in by_caption(items, own, samples)
        if not _is_form_or_command(found)
    ]
    for slot in text_slots(items, blocks):
        if len({node.text for nodes in slot.values() for node in nodes}) > 1:
            members.append(uncaptioned_field(slot, items, samples))
    if not (fields := named_fields([member for member in members if member])):
        return None
    start = items[0].nodes[0]
    names = [column_name(samples.section_name(start))]
    for node in list(start.ancestors_or_self())[1:3]:
        names.append(class_name(*node.classes, node.element.attr("id") or ""))
    field = Field(name="items", records=group.records, fields=tuple(fields))
    names = [*filter(None, names), f"{fields[0].name}_list"]
    return ProposedField(field, names, [item.nodes[0] for item in items])


def _is_own_text(slot: TextSlot, samples: Samples) -> bool:
    """Return whether a slot's texts are their records' own, and not the site's."""
    nodes = [node for own in slot.values() for node in own]
    if len(samples.pages) == 1:
        is_title = nodes[0].tag == "h1"
        is_compared = samples.elsewhere is not None
        return (is_title or is_compared) and not any(map(samples.is_elsewhere, nodes))
    counts = Counter(text for own in slot.values() for text in {node.text for node in own})
    constant = sum(counts[node.text] == len(slot) for node in nodes)
    return len(slot) > 1 and constant < HALF * len(nodes)


def _repeats(slot: TextSlot, shown: Sequence[set[str]]) -> bool:
    return all(value_key(node.text) in shown[at] for at, own in slot.items() for node in own)


def _take_known_name(
    proposal: ProposedField,
    slot: TextSlot,
    others: Sequence[ProposedField | None],
    samples: Samples,
) -> bool:
    """Name a value after the known column that it repeats. Return whether that name is free."""
    columns = [samples.known_columns(node) for own in slot.values() for node in own]
    name = next((name for name in columns[0] if all(name in own for own in columns)), None)
    if name is None:
        # A column of the list must not get another value under its name.
        known = {name for record in samples.known.values() for name in record}
        free = [name for name in proposal.names if name not in known]
        proposal.names = free or [
            "heading" if proposal.names[0] == "title" else f"full_{proposal.names[0]}"
        ]
        return True
    proposal.names = [name]
    return not any(other and other.names[0] == name for other in others)
