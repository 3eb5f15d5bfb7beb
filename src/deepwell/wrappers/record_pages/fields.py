"""Proposes a field for each caption, inner table, group and uncaptioned value of record pages."""

from collections.abc import Iterator, Sequence

from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.record_pages.captioned_fields import by_caption, captioned_field
from deepwell.wrappers.record_pages.group_fields import group_field
from deepwell.wrappers.record_pages.groups import ItemGroup, find_groups
from deepwell.wrappers.record_pages.own_captions import own_captions
from deepwell.wrappers.record_pages.own_texts import is_own_text
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.repeats import ShownValues
from deepwell.wrappers.record_pages.samples import Samples
from deepwell.wrappers.record_pages.table_fields import table_fields
from deepwell.wrappers.record_pages.text_blocks import TextBlocks, text_slots
from deepwell.wrappers.record_pages.uncaptioned_fields import uncaptioned_fields


def propose_fields(samples: Samples) -> list[ProposedField]:
    """Return the fields that some pages show: captions, tables, groups and then other texts."""
    groups = find_groups(samples)
    values = [
        value
        for page in samples.pages
        for value in page.values
        if value.text and not any(group.is_value_of(value) for group in groups)
    ]
    proposals = [*_captioned(values, groups, samples), *table_fields(samples)]
    blocks = TextBlocks(samples.pages, values)
    proposals += filter(None, (group_field(group, values, blocks, samples) for group in groups))
    items = {node for group in groups for node in group.nodes}
    rest = TextBlocks(samples.pages, values, items)
    return [*proposals, *_uncaptioned(rest, proposals, samples)]


def _captioned(
    values: Sequence[CaptionedValue], groups: Sequence[ItemGroup], samples: Samples
) -> Iterator[ProposedField]:
    """Yield a field for each of the record's own captions, apart from those in groups."""
    outside = [
        value
        for value in values
        if not any(group.contains(value.caption.holder) for group in groups)
    ]
    for caption in own_captions(list(by_caption(samples.units, outside, samples)), samples):
        if field := captioned_field(caption, samples.units, samples):
            yield field


def _uncaptioned(
    blocks: TextBlocks, others: Sequence[ProposedField], samples: Samples
) -> Iterator[ProposedField]:
    """Yield a field for each place whose texts are the record's own, and in no other field."""
    slots = [slot for slot in text_slots(samples.units, blocks) if is_own_text(slot, samples)]
    shown = ShownValues(others, samples)
    taken = {proposal.names[0] for proposal in others}
    for proposal in uncaptioned_fields(shown.new_slots(slots), samples.units, samples):
        if column := samples.known_column(proposal.nodes):
            proposal.names = [column]
            if column not in taken:
                yield proposal
        elif not shown.imply(proposal):
            proposal.names = _unlike_known(proposal.names, samples)
            yield proposal


def _unlike_known(names: Sequence[str], samples: Samples) -> list[str]:
    """Return names that no known column has, since that column holds another value."""
    known = {name for record in samples.known.values() for name in record}
    free = [name for name in names if name not in known]
    return free or ["heading" if names[0] == "title" else f"full_{names[0]}"]
