"""Decides which texts are their record's own, and which are the site's, by comparing the pages."""

from collections import Counter
from collections.abc import Iterator, Sequence

from deepwell.language.columns import COUNTER, DATE
from deepwell.language.regex import regex
from deepwell.language.value_types import value_key
from deepwell.shares import HALF, NEARLY_ALL, SOME
from deepwell.wrappers.comparison.caption_candidates import Mark, box_in, is_in_window_title
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.record_pages.captioned_fields import NamedValues, UnitValues
from deepwell.wrappers.record_pages.controls import entry_form, is_control_only, linked_share
from deepwell.wrappers.record_pages.frame import is_aside, is_trail, lists_other_records
from deepwell.wrappers.record_pages.samples import Samples, in_all_units
from deepwell.wrappers.record_pages.text_blocks import TextSlot, stands_alone

_NUMBER = regex(r"\d+")
_SHORTEST_DESCRIPTION = 100
_LONGEST_CONSTANT = 60


def own_captions(captions: Sequence[NamedValues], samples: Samples) -> Iterator[NamedValues]:
    """Yield the captions whose values vary, and those that stand among such."""
    captions = [one for one in captions if not is_form_or_menu(one.values)]
    varying = [
        value for one in captions if _varies(one.values) for value in in_all_units(one.values)
    ]
    for one in captions:
        first = in_all_units(one.values)[0]
        if _is_in_form_beside(first.anchor, varying):
            if _varies(one.values) and not all(
                map(_is_shown_outside_form, in_all_units(one.values))
            ):
                yield one
        elif _varies(one.values):
            yield one
        elif len(one.values) == 1 and len(samples.pages) > 1:
            if _is_rare_field(first, varying, samples):
                yield one
        elif _is_constant_field(first, varying, samples):
            yield one


def _is_clear(value: CaptionedValue) -> bool:
    return value.caption.is_explicit and not value.caption.is_title


def _varies(values: UnitValues) -> bool:
    return len({tuple(value.text for value in own) for own in values.values()}) > 1


def is_form_or_menu(values: UnitValues) -> bool:
    """Return whether a caption is that of a box to fill in, of buttons or of links to elsewhere."""
    every = in_all_units(values)
    boxes = (box for value in every for node in value.nodes if (box := box_in(node)))
    is_editable = any(
        box.attr("readonly") is None and box.attr("disabled") is None for box in boxes
    )
    if is_editable and not _varies(values):
        return True
    if all(map(_is_controls, every)) or all(is_trail(value.elements) for value in every):
        return True
    if _is_clear(every[0]):
        return False
    if is_aside(every[0].anchor) or all(lists_other_records(one.elements) for one in every):
        return True
    # A menu may gain or lose an entry from page to page.
    lines = Counter(line for value in every for line in set(value.text.split("\n")))
    recurring = sum(count > 1 for count in lines.values())
    is_steady = len(lines) > 2 and recurring > HALF * len(lines)
    return is_steady and linked_share(every[0].elements) > HALF


def _is_in_form_beside(node: IndexedNode, varying: Sequence[CaptionedValue]) -> bool:
    """Return whether an element is in a form to write in, and the record is shown outside it."""
    if (form := entry_form(node)) is None:
        return False
    near = [one.anchor for one in varying if one.anchor.page_index is node.page_index]
    outside = [anchor for anchor in near if not form.contains(anchor)]
    return bool(outside) and len(outside) >= SOME * len(near)


def _is_shown_outside_form(value: CaptionedValue) -> bool:
    index = value.anchor.page_index
    form = entry_form(value.anchor) or value.anchor
    boxes = (box.attr("value") or "" for box in index.page.document.select("input[readonly]"))
    outside = [index.text[: form.start], index.text[form.end :], *map(value_key, boxes)]
    return any(value_key(value.text) in text for text in outside)


def _is_controls(value: CaptionedValue) -> bool:
    parts = [node for node in value.elements if node.text_length]
    is_whole = sum(node.text_length for node in parts) >= len("".join(value.text.split()))
    return is_whole and all(map(is_control_only, parts))


def _stands_among(value: CaptionedValue, varying: Sequence[CaptionedValue]) -> bool:
    """Return whether a value has varying ones before and after it."""
    index, order = value.anchor.page_index, value.caption.holder.order
    orders = [one.caption.holder.order for one in varying if one.anchor.page_index is index]
    return bool(orders) and min(orders) < order < max(orders)


def _has_varying_slot(value: CaptionedValue, varying: Sequence[CaptionedValue]) -> bool:
    return any(one.caption.slot == value.caption.slot for one in varying)


def _is_rare_field(
    value: CaptionedValue, varying: Sequence[CaptionedValue], samples: Samples
) -> bool:
    """Return whether a caption that only one of several pages has belongs to its record."""
    if samples.is_elsewhere(value.caption.holder, value.text):
        return False
    start = value_key(value.caption.text)
    near = (one for one in varying if one.anchor.page_index is value.anchor.page_index)
    if value.caption.mark != Mark.CLEAR and any(
        value_key(one.text).startswith(start) for one in near
    ):
        return False  # It is the record's title once more.
    is_menu = linked_share(value.elements) > HALF
    return _is_clear(value) or _has_varying_slot(value, varying) or not is_menu


def _is_constant_field(
    value: CaptionedValue, varying: Sequence[CaptionedValue], samples: Samples
) -> bool:
    """Return whether a value that is the same wherever it was seen belongs to the records."""
    is_alike, is_among = _has_varying_slot(value, varying), _stands_among(value, varying)
    if value.caption.is_title and len(samples.pages) > 1:
        is_short = len(value.text) <= _LONGEST_CONSTANT and not linked_share(value.elements)
        return is_alike and is_short and (is_among or samples.elsewhere is not None)
    if is_alike and is_among:
        return True
    if samples.is_elsewhere(value.caption.holder, value.text):
        return False
    is_links = linked_share(value.elements) == 1
    if is_links and samples.starts_elsewhere(value.caption.holder, value.caption.text):
        return False
    if is_alike:
        return True
    if len(samples.pages) == 1:
        return _is_clear(value) or not is_links
    is_unrivalled = not varying and value.caption.holder.tag in ("th", "td", "dt", "label")
    is_shown_own = samples.elsewhere is not None and (_is_clear(value) or not varying)
    return is_shown_own or (_is_clear(value) and (is_among or is_unrivalled))


def is_own_text(slot: TextSlot, samples: Samples) -> bool:
    """Return whether a slot's uncaptioned texts are values of their records."""
    nodes = in_all_units(slot)
    first = nodes[0]
    if is_aside(first) or all(map(samples.is_elsewhere, nodes)):
        return False
    if is_trail(next(iter(slot.values()))):
        return False
    if len(slot) == 1:
        return _is_own_lone_text(nodes, samples)
    if first.tag != "h1" and all(map(_is_counter, nodes)) and _differ_in_numbers(nodes):
        return False
    is_linked = linked_share(nodes) > NEARLY_ALL
    if is_linked and first.tag != "h1" and lists_other_records(nodes):
        return False
    if len(slot) <= HALF * len(samples.pages) and _has_rare_value(nodes):
        return True
    # A text on nearly all pages is the site's, and so is a link that two lists of links share.
    pages_with = Counter(text for own in slot.values() for text in {node.text for node in own})
    is_list_of_links = is_linked and len(nodes) > len(slot)
    fewest_pages = 2 if is_list_of_links else max(2, NEARLY_ALL * len(slot))
    return sum(pages_with[node.text] >= fewest_pages for node in nodes) < HALF * len(nodes)


def _is_own_lone_text(nodes: Sequence[IndexedNode], samples: Samples) -> bool:
    """Return whether texts at a place that only one page has are values of its record."""
    first = nodes[0]
    if len(samples.pages) > 1:
        return _has_rare_value(nodes)
    is_title = first.tag == "h1" or (first.tag in HEADING_TAGS and is_in_window_title(first))
    if is_title or samples.known_column(nodes):
        return True
    is_long = first.text_length >= _SHORTEST_DESCRIPTION and not linked_share(nodes)
    return is_long and samples.elsewhere is not None


def _has_rare_value(nodes: Sequence[IndexedNode]) -> bool:
    """Return whether texts that most pages lack are values, and no form's instructions."""
    form = entry_form(nodes[0])
    if form and form.text_length < HALF * len(form.page_index.text):
        return False
    return any(map(stands_alone, nodes))


def _is_counter(node: IndexedNode) -> bool:
    return bool(COUNTER.search(node.text)) and not DATE.search(node.text)


def _differ_in_numbers(nodes: Sequence[IndexedNode]) -> bool:
    return len({_NUMBER.sub("", node.text) for node in nodes}) <= max(1, HALF * len(nodes))
