"""Decides which uncaptioned texts are their record's own, and which are the site's."""

from collections import Counter
from collections.abc import Sequence

from deepwell.language.columns import COUNTER, DATE
from deepwell.language.regex import regex
from deepwell.shares import HALF, NEARLY_ALL
from deepwell.wrappers.comparison.caption_candidates import is_in_window_title
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.record_pages.controls import entry_form, linked_share
from deepwell.wrappers.record_pages.frame import is_aside, is_trail, lists_other_records
from deepwell.wrappers.record_pages.samples import Samples, in_all_units
from deepwell.wrappers.record_pages.text_blocks import TextSlot, stands_alone

_NUMBER = regex(r"\d+")
_SHORTEST_DESCRIPTION = 100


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
