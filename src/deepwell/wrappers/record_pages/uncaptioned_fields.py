"""Makes fields of the texts that have no caption, and vary from unit to unit."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from deepwell.language import markup
from deepwell.language.columns import KINDS
from deepwell.language.matching import name_words
from deepwell.pages.text import BLOCK_TAGS
from deepwell.shares import HALF
from deepwell.wrappers.comparison.caption_candidates import tag_path
from deepwell.wrappers.filters import ALWAYS, CompoundFilter, StoredFilter
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.record_pages.controls import is_control_only
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.samples import Samples, Unit

_PROSE_TAGS = frozenset({"p", "br", "ul", "ol", "blockquote", "pre"})
_LEVELS_NAMED = 3

TextSlot = dict[int, list[IndexedNode]]
"""The elements at one place in the markup, by the number of their unit."""


class TextBlocks:
    """Divides what no caption or table has taken into texts that each read as one value."""

    def __init__(self, taken: Collection[IndexedNode], shared: Collection[IndexedNode]) -> None:
        """`shared` are elements of which some bare text is taken."""
        self._taken = taken
        self._around: set[IndexedNode] = set()
        for node in (*taken, *shared):
            for ancestor in node.ancestors_or_self():
                if ancestor in self._around:
                    break
                self._around.add(ancestor)

    def within(self, node: IndexedNode) -> Iterator[IndexedNode]:
        if not node.text_length or node in self._taken or _is_hidden_text(node):
            return
        if (node not in self._around and _is_one_text(node)) or (
            node.tag in HEADING_TAGS and node.has_own_text and node not in self._around
        ):
            yield node
        else:
            for child in node.children:
                yield from self.within(child)


def _is_hidden_text(node: IndexedNode) -> bool:
    is_word = node.tag not in BLOCK_TAGS or not node.children
    return is_word and node.page_index.page.shown_text.is_unseen(node.element)


def _is_one_text(node: IndexedNode) -> bool:
    filled = [child for child in node.children if child.text_length]
    if node.tag == "body":
        return False
    if node.tag in HEADING_TAGS or (node.tag in ("p", "pre") and node.has_own_text):
        return True
    if node.has_own_text:
        return all(child.tag not in BLOCK_TAGS or child.tag in _PROSE_TAGS for child in filled)
    is_prose = all(child.tag in _PROSE_TAGS and not child.classes for child in filled)
    return (
        is_prose
        and any(child.tag == "p" and child.has_own_text for child in filled)
        and bool(node.element.attrs)
    )


def text_slots(units: Sequence[Unit], blocks: TextBlocks) -> list[TextSlot]:
    slots: dict[object, TextSlot] = {}
    for number, unit in enumerate(units):
        for node in (block for top in unit.nodes for block in blocks.within(top)):
            slots.setdefault(slot_key(node), {}).setdefault(number, []).append(node)
    return list(slots.values())


def slot_key(node: IndexedNode) -> object:
    if node.tag == "h1":
        return "h1", node.stable_classes
    near = list(node.ancestors_or_self())[:_LEVELS_NAMED]
    marks = tuple(
        (one.stable_classes, _stable_id(one), one.element.attr("itemprop")) for one in near
    )
    cell = next((one.nth for one in near if one.tag == "td"), 0)
    return tag_path(node), marks, cell


def _stable_id(node: IndexedNode) -> str:
    return "".join(sign for sign in node.element.attr("id") or "" if not sign.isdigit())


def uncaptioned_field(
    slot: TextSlot, units: Sequence[Unit], samples: Samples
) -> ProposedField | None:
    """Return the field for a slot's texts, or None if no name or no rule suits them."""
    nodes = [node for own in slot.values() for node in own]
    repeated = any(len(own) > 1 for own in slot.values())
    names = _names(nodes, repeated)
    if not names or all(map(is_control_only, nodes)):
        return None
    is_unit = any(node in unit.nodes for unit in units for node in nodes)
    source = Selector(tag=nodes[0].step, where=_position(nodes), line_breaks=True, itself=is_unit)
    found = selected(source, [unit.nodes[0] for unit in units])
    others = {node for node in found - set(nodes) if any(unit.contains(node) for unit in units)}
    unwanted = {
        node for node in others if node.text_length and slot_key(node) != slot_key(nodes[0])
    }
    if not (own := narrowed(source, nodes, unwanted, samples.section_rule)):
        return None
    if (selected(own, nodes) & others) - {node for node in others if not node.text_length}:
        return None
    field = Field(name="value", sources=(own,), repeated=repeated)
    return ProposedField(field, names, nodes, is_captioned=False)


def _position(nodes: Sequence[IndexedNode]) -> CompoundFilter:
    """Return the rule for a cell's column, since a table with no headings has nothing else."""
    cell = nodes[0]
    return StoredFilter(up=f"td[{cell.nth}]") if cell.tag == "td" and cell.sibling(-1) else ALWAYS


def _names(nodes: Sequence[IndexedNode], repeated: bool) -> list[str]:
    first = nodes[0]
    close = [
        node
        for node in list(first.ancestors_or_self())[:_LEVELS_NAMED]
        if node.text_length == first.text_length or (repeated and node.tag in ("ul", "ol"))
    ]
    names = ["title"] if first.tag == "h1" else []
    names += ["_".join(name_words(node.element.attr("itemprop") or "")) for node in close]
    names += [markup.class_name(*node.classes, node.element.attr("id") or "") for node in close]
    if any(node.tag in HEADING_TAGS for node in close) and not repeated:
        names += ["title", "subtitle"]
    kinds = Counter(
        next((kind for kind, shape in KINDS.items() if shape.fullmatch(node.text[:200])), "")
        for node in nodes
    )
    kind, count = kinds.most_common(1)[0]
    if count > HALF * len(nodes):
        names.append(kind)
    return list(filter(None, names))
