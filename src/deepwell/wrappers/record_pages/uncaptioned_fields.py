"""Makes fields of the texts that have no caption, and gives them plain names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from deepwell.language import markup
from deepwell.language.columns import KINDS, column_name
from deepwell.language.matching import name_words
from deepwell.shares import HALF
from deepwell.wrappers.comparison.caption_candidates import is_in_window_title
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.record_pages.controls import is_control_only, linked_share
from deepwell.wrappers.record_pages.narrowing import narrowed
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.samples import Samples, Unit, in_all_units
from deepwell.wrappers.record_pages.text_blocks import LONGEST_SHAPED, TextSlot, stands_alone

_LEVELS_NAMED = 3
_GENERAL_NAMES = ("details", "note", "remark")
_PROMINENT_TAGS = HEADING_TAGS | {"b", "strong", "big"}


def uncaptioned_fields(
    slots: Sequence[TextSlot],
    units: Sequence[Unit],
    samples: Samples,
    *,
    are_items: bool = False,
    headings: Sequence[str] = (),
) -> Iterator[ProposedField]:
    """Yield a field for each slot that a rule can read. Only a few get a name that says nothing."""
    slots = [slot for slot in slots if not all(map(is_control_only, in_all_units(slot)))]
    title = max((slot for slot in slots if any(_title_signs(slot))), key=_title_signs, default=None)
    general = list(_GENERAL_NAMES)
    for slot in slots:
        nodes = in_all_units(slot)
        repeated = len(nodes) > len(slot)
        names = _names(nodes, repeated)
        if heading := _heading_over(slot, units, headings):
            names = [heading]
        elif slot is title:
            names = ["title", *names, "heading"]
        elif are_items and not names and linked_share(nodes) == 1:
            names = ["name"]
        if not names and not (general and (are_items or _is_worth_a_field(slot, title, units))):
            continue
        if names and (links := _listed_links(nodes, names[0])):
            nodes, repeated = links, True
        if source := _source(nodes, units, samples):
            field = Field(name="value", sources=(source,), repeated=repeated)
            yield ProposedField(field, names or [general.pop(0)], nodes, is_captioned=False)


def _is_worth_a_field(slot: TextSlot, title: TextSlot | None, units: Sequence[Unit]) -> bool:
    """Return whether texts that suggest no name are prose or on most pages, after the title."""
    nodes = in_all_units(slot)
    is_usual = len(slot) > HALF * len(units) and len(nodes) == len(slot)
    return (is_usual or all(map(stands_alone, nodes))) and _follows(slot, title)


def _heading_over(slot: TextSlot, units: Sequence[Unit], headings: Sequence[str]) -> str:
    """Return the heading of the cell that a slot's texts are in. `headings` has one a cell."""
    number, nodes = next(iter(slot.items()))
    column = nodes[0].at_depth(units[number].nodes[0].depth + 1).child_index
    return headings[column] if column < len(headings) else ""


def _follows(slot: TextSlot, title: TextSlot | None) -> bool:
    """Return whether texts come after the records' titles, as a trail of links does not."""
    if not title:
        return True
    return all(own[0].order > title[at][0].order for at, own in slot.items() if at in title)


def _source(nodes: list[IndexedNode], units: Sequence[Unit], samples: Samples) -> Selector | None:
    is_unit = any(node in unit.nodes for unit in units for node in nodes)
    source = Selector(tag=nodes[0].step, line_breaks=True, itself=is_unit)
    inside = (node for unit in units for node in unit.all_nodes())
    unwanted = {node for node in inside if node.tag == nodes[0].tag and node.text_length}
    unwanted.difference_update(nodes)
    if not is_unit:
        unwanted.difference_update(node for unit in units for node in unit.nodes)
    return narrowed(source, nodes, unwanted, samples.section_rule, by_position=True)


def _with_same_text(node: IndexedNode) -> list[IndexedNode]:
    """Return the elements in and closely around an element that have just its text."""
    inner = reversed(node.subtree()[1:])
    close = *inner, *islice(node.ancestors_or_self(), _LEVELS_NAMED)
    return [one for one in close if one.text_length == node.text_length]


def _listed_links(nodes: Sequence[IndexedNode], name: str) -> list[IndexedNode]:
    """Return the links of elements that are lists of links, such as a record's tags."""
    links = [one for node in nodes for one in node.subtree() if one.tag == "a" and one.text_length]
    is_list = len(links) > len(nodes) or (name.endswith("s") and not name.endswith(("ss", "us")))
    return links if is_list and linked_share(nodes) == 1 else []


class _TitleSigns(NamedTuple):
    """The signs that a slot has the records' titles, the surest first."""

    is_in_window_title: bool = False
    is_h1: bool = False
    marks: int = 0
    """How many of its tag and its class are those of a title."""


def _title_signs(slot: TextSlot) -> _TitleSigns:
    nodes = in_all_units(slot)
    if len(nodes) > len(slot):
        return _TitleSigns()
    close = _with_same_text(nodes[0])
    classes = [name for node in close for name in node.classes]
    is_named = markup.TITLE.search(*classes)
    marks = sum([is_named, any(node.tag in _PROMINENT_TAGS for node in close)])
    in_window_title = marks > 0 and all(map(is_in_window_title, nodes))
    is_other_field = markup.FIELD.search(*classes) and not is_named
    return _TitleSigns(in_window_title, nodes[0].tag == "h1", 0 if is_other_field else marks)


def _names(nodes: Sequence[IndexedNode], repeated: bool) -> list[str]:
    """Return the names that some elements' microdata, classes and shapes suggest."""
    first = nodes[0]
    close = _with_same_text(first)
    if repeated:
        close = list(islice(first.ancestors_or_self(), _LEVELS_NAMED))[::-1]
    names = ["_".join(name_words(node.element.attr("itemprop") or "")) for node in close]
    classes = [markup.class_name(*node.classes, node.element.attr("id") or "") for node in close]
    names += [name for name in classes if markup.FIELD.search(name) and name != "title"]
    if any(node.tag in HEADING_TAGS for node in close) and not repeated:
        names.append("subtitle")
    kinds = Counter(map(_kind_of, nodes))
    kind, count = kinds.most_common(1)[0]
    kind = kind if count > HALF * len(nodes) else ""
    names += [kind, *classes] if kind == "description" else [*classes, kind]
    return [column_name(name) for name in names if name and name != "title"]


def _kind_of(node: IndexedNode) -> str:
    return next(
        (kind for kind, shape in KINDS.items() if shape.fullmatch(node.text[:LONGEST_SHAPED])), ""
    )
