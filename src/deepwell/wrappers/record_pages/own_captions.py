"""Decides which captioned values are their record's own, and which are the site's."""

from collections import Counter
from collections.abc import Sequence

from deepwell.language.value_types import value_key
from deepwell.shares import HALF, SOME
from deepwell.wrappers.comparison.caption_candidates import Mark, box_in
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.record_pages.captioned_fields import NamedValues, UnitValues
from deepwell.wrappers.record_pages.controls import entry_form, is_control_only, linked_share
from deepwell.wrappers.record_pages.frame import is_aside, is_trail, lists_other_records
from deepwell.wrappers.record_pages.samples import Samples, in_all_units

_LONGEST_CONSTANT = 60


def own_captions(captions: Sequence[NamedValues], samples: Samples) -> list[NamedValues]:
    """Return the captions whose values vary, and those that stand among such."""
    captions = [one for one in captions if not is_form_or_menu(one.values, len(samples.pages))]
    varying = [
        value for one in captions if _varies(one.values) for value in in_all_units(one.values)
    ]
    return [one for one in captions if _is_own(one.values, varying, samples)]


def _is_own(values: UnitValues, varying: Sequence[CaptionedValue], samples: Samples) -> bool:
    every = in_all_units(values)
    if _is_in_form_beside(every[0].anchor, varying):
        is_repeat = all(map(_is_shown_outside_form, every))
        return _differs(values, len(samples.pages)) and not is_repeat
    if _varies(values):
        return True
    if len(values) == 1 and len(samples.pages) > 1:
        return _is_rare_field(every[0], varying, samples)
    return _is_constant_field(every[0], varying, samples)


def _is_clear(value: CaptionedValue) -> bool:
    return value.caption.is_explicit and not value.caption.is_title


def _varies(values: UnitValues) -> bool:
    return len({tuple(value.text for value in own) for own in values.values()}) > 1


def _differs(values: UnitValues, unit_count: int) -> bool:
    """Return whether a caption's values vary, or some units have none."""
    return _varies(values) or len(values) < unit_count


def is_form_or_menu(values: UnitValues, unit_count: int) -> bool:
    """Return whether a caption is that of a box to fill in, of buttons or of links to elsewhere."""
    every = in_all_units(values)
    boxes = (box for value in every for node in value.nodes if (box := box_in(node)))
    is_editable = any(
        box.attr("readonly") is None and box.attr("disabled") is None for box in boxes
    )
    if is_editable and not _differs(values, unit_count):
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
    """Return whether a value's words are also in the text or a read-only box outside its form."""
    index, key = value.anchor.page_index, value_key(value.text)
    form = entry_form(value.anchor) or value.anchor
    for start in index.gaps:
        is_outside = not form.start <= start < form.end
        if is_outside and index.text.startswith(key, start) and start + len(key) in index.gaps:
            return True
    boxes = (index.node_of[box] for box in index.page.document.select("input[readonly]"))
    return any(box.element.attr("value") == value.text for box in boxes if not form.contains(box))


def _is_controls(value: CaptionedValue) -> bool:
    """Return whether a value is nothing but buttons, and links such as "View"."""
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
        # A constant section is mostly the site's own prose.
        is_short = len(value.text) <= _LONGEST_CONSTANT and not linked_share(value.elements)
        return is_alike and is_short and (is_among or samples.elsewhere is not None)
    if is_alike and is_among:
        return True
    if samples.is_elsewhere(value.caption.holder, value.text):
        return False
    is_links = linked_share(value.elements) == 1
    if is_links and samples.starts_elsewhere(value.caption.holder, value.caption.text):
        return False
    # From here on, no other page is known to have it.
    if is_alike:
        return True
    if len(samples.pages) == 1:
        return _is_clear(value) or not is_links
    if samples.elsewhere is not None:
        return _is_clear(value) or not varying
    is_in_list_of_facts = value.caption.holder.tag in ("th", "td", "dt", "label")
    return _is_clear(value) and (is_among or (is_in_list_of_facts and not varying))
