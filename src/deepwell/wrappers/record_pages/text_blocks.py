"""Divides what no caption or table has taken into texts that each read as one value."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import islice, takewhile

from deepwell.language import markup
from deepwell.language.columns import KINDS
from deepwell.language.regex import regex
from deepwell.pages.text import BLOCK_TAGS
from deepwell.shares import HALF
from deepwell.wrappers.comparison.caption_candidates import PROSE_TAGS, tag_path
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.record_pages.controls import linked_share
from deepwell.wrappers.record_pages.layout import CaptionedPage
from deepwell.wrappers.record_pages.samples import Unit

_LEVELS_COMPARED = 3
_PARAGRAPH_TAGS = ("p", "pre", "blockquote")
_CODE = regex(r"\d[a-zA-Z]+\d")
_VALUE = markup.NameWords(" ".join([*markup.FIELD.words, "description summary abstract subtitle"]))
LONGEST_SHAPED = 200
"""How much of a text is enough to tell its kind."""

TextSlot = dict[int, list[IndexedNode]]
"""The elements at one place in the markup, by the number of their unit."""


class TextBlocks:
    """The texts of some pages, apart from their frames, tables and some captioned values."""

    def __init__(
        self,
        pages: Sequence[CaptionedPage],
        values: Sequence[CaptionedValue],
        taken: Collection[IndexedNode] = (),
    ) -> None:
        self._taken = {*taken, *(node for page in pages for node in page.layout.left_out)}
        # A caption with an empty value is no value itself.
        self._taken.update(
            caption.holder
            for page in pages
            for caption in page.captions
            if caption.is_whole_element and not caption.is_title
        )
        shared = set()
        for value in values:
            node_of = value.anchor.page_index.node_of
            for part in (value.caption.node, *value.nodes):
                if part in node_of:
                    self._taken.add(node_of[part])
                elif part.parent in node_of:
                    shared.add(node_of[part.parent])
        self._around: set[IndexedNode] = set()
        for node in (*self._taken, *shared):
            for ancestor in node.ancestors_or_self():
                if ancestor in self._around:
                    break
                self._around.add(ancestor)

    def within(self, node: IndexedNode) -> Iterator[IndexedNode]:
        if not node.text_length or node in self._taken or _is_hidden_word(node):
            return
        if node not in self._around and _is_one_text(node):
            yield node
        else:
            for child in node.children:
                yield from self.within(child)


def _is_hidden_word(node: IndexedNode) -> bool:
    """Return whether an element is hidden, and no panel that a click may show."""
    is_word = node.tag not in BLOCK_TAGS or not node.children
    return is_word and node.page_index.page.shown_text.is_unseen(node.element)


def _is_one_text(node: IndexedNode) -> bool:
    filled = [child for child in node.children if child.text_length]
    if node.tag in HEADING_TAGS or (node.tag in ("p", "pre") and node.has_own_text):
        return True
    if node.tag == "body":
        return False
    if node.has_own_text:
        return all(child.tag not in BLOCK_TAGS or child.tag in PROSE_TAGS for child in filled)
    is_inline = not any(one.tag in BLOCK_TAGS for one in node.subtree()[1:])
    if is_inline and (
        len(filled) == 1
        or (len({(one.tag, *one.classes) for one in filled}) == 1 and filled[0].tag == "a")
    ):
        return True
    is_prose = all(child.tag in PROSE_TAGS and not child.classes for child in filled)
    has_paragraph = any(child.tag == "p" and child.has_own_text for child in filled)
    return is_prose and has_paragraph


def text_slots(units: Sequence[Unit], blocks: TextBlocks) -> list[TextSlot]:
    """Return the units' texts, grouped by their place in the markup."""
    slots: dict[object, TextSlot] = {}
    for number, unit in enumerate(units):
        for node in (block for top in unit.nodes for block in blocks.within(top)):
            slots.setdefault(place_of(node), {}).setdefault(number, []).append(node)
    return [part for slot in slots.values() for part in _by_position(slot)]


def _by_position(slot: TextSlot) -> list[TextSlot]:
    """Part a slot that has equally many texts in each unit, since each then has its own meaning."""
    counts = set(map(len, slot.values()))
    if len(counts) > 1 or len(slot) == 1:
        return [slot]
    return [{unit: [own[at]] for unit, own in slot.items()} for at in range(counts.pop())]


def _is_named_value(node: IndexedNode) -> bool:
    """Return whether microdata or a class says that an element holds a value, such as a price."""
    close = takewhile(lambda one: one.text_length == node.text_length, node.ancestors_or_self())
    return any(
        one.element.attr("itemprop") or _VALUE.search(*one.classes, one.element.attr("id") or "")
        for one in close
    )


def stands_alone(node: IndexedNode) -> bool:
    """Return whether a text may be a value even if no other page has one in its place."""
    is_paragraph = any(one.tag in _PARAGRAPH_TAGS and one.has_own_text for one in node.subtree())
    is_prose = (
        is_paragraph or KINDS["description"].fullmatch(node.text[:LONGEST_SHAPED]) is not None
    )
    return (is_prose or _is_named_value(node)) and linked_share([node]) < HALF


def place_of(node: IndexedNode) -> Hashable:
    """Return a key that is equal for the elements that one line of a template makes."""
    if node.tag == "h1":
        return "h1", node.stable_classes
    near = list(islice(node.ancestors_or_self(), _LEVELS_COMPARED))
    marks = [(one.stable_classes, _id_stem(one), one.element.attr("itemprop")) for one in near]
    column = next((one.nth for one in near if one.tag == "td"), 0)
    return tag_path(node), tuple(marks), column


def _id_stem(node: IndexedNode) -> str:
    """Return an element's id without its numbers, or "" if it is a code or its record's own."""
    identifier = node.element.attr("id") or ""
    if _CODE.search(identifier) or identifier in (node.page_index.page.url or "").split("/"):
        return ""
    return "".join(sign for sign in identifier if not sign.isdigit())
