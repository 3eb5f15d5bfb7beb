"""Similarity of elements, by their tags, classes and subtrees."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from deepwell.language import markup
from deepwell.pages.tables import CELL_TAGS
from deepwell.wrappers.index.page_index import (
    HEADING_TAGS,
    HIGHLIGHT_TAGS,
    LONGEST_CAPTION,
    IndexedNode,
)

_LARGEST_SIGNATURE = 400
_MOST_COMPARED = 40
SIMILAR = 0.6
"""The Dice coefficient from which two subtrees count as built alike."""
TERM_TAGS = ("dt", "th", "label")

Signature = frozenset[tuple[object, ...]]


def same_class(one: IndexedNode, other: IndexedNode) -> bool:
    """Return whether two elements have one tag, and either share a class or have none."""
    a, b = one.stable_classes, other.stable_classes
    return one.tag == other.tag and (a == b or not a.isdisjoint(b))


def same_context(one: IndexedNode, other: IndexedNode) -> bool:
    """Return whether two elements' ancestors match in tag and class, up to their common one."""
    if one.path_id != other.path_id:
        return False
    for a, b in zip(one.ancestors_or_self(), other.ancestors_or_self(), strict=True):
        if a is b:
            break
        if a is not one and not same_class(a, b):
            return False
    return True


def is_bare_link(item: IndexedNode) -> bool:
    """Return whether an element holds a link and nothing else, as the items of a menu do."""
    return item.node_count == 2 and item.children[0].tag == "a" and not item.has_own_text


def is_caption(node: IndexedNode) -> bool:
    return 0 < node.text_length <= LONGEST_CAPTION and node.text.endswith(":")


def is_term(node: IndexedNode) -> bool:
    """Return whether an element is marked up as the caption of what follows it."""
    is_marked = node.tag in TERM_TAGS or markup.CAPTION.match_last(*node.classes)
    is_badge = "badge" in node.classes or any(map(markup.VARIANT.match_last, node.classes))
    return is_marked and not is_badge and 0 < node.text_length <= LONGEST_CAPTION


def label_of(node: IndexedNode) -> str:
    """Return the caption that starts an element, or the `<dt>` before it."""
    before = node.sibling(-1)
    if before and before.tag == "dt" and node.tag == "dd":
        return before.text
    opening = takewhile(lambda inner: inner.start == node.start, node.subtree()[:_MOST_COMPARED])
    return next((inner.text for inner in opening if is_caption(inner)), "")


def is_header(node: IndexedNode, item: IndexedNode) -> bool:
    """Return whether a sibling of a list's items names their columns, by its class or role."""
    is_earlier_sibling = node.parent is item.parent and node.order < item.order
    if not is_earlier_sibling or node.text_length > 200:
        return False
    named = markup.COLUMN_HEADINGS.search(*node.stable_classes - item.stable_classes)
    return named or any(child.element.attr("role") == "columnheader" for child in node.children)


def counterparts(
    node: IndexedNode, root: IndexedNode, other: IndexedNode, *, strict: bool = True
) -> list[IndexedNode]:
    """Return the elements whose path from `other` is that of `node` from `root`."""
    found = [other] if other.tag == root.tag else []
    for step in node.path_from(root):
        found = [
            child
            for match in found
            for child in match.children
            if (same_class(step, child) if strict else step.tag == child.tag)
            and (step.tag not in CELL_TAGS or step.child_index == child.child_index)
        ]
    if strict and is_caption(node):
        return [match for match in found if match.text == node.text]
    if strict and node.caption.endswith(":"):
        return [match for match in found if match.caption == node.caption]
    return found


def has_same_structure(
    other: IndexedNode, root: IndexedNode, nodes: Iterable[IndexedNode], *, strict: bool = True
) -> bool:
    """Return whether `other` has the class of `root`, and a counterpart of each node."""
    is_same_class = same_class(root, other) or not strict
    return is_same_class and all(counterparts(node, root, other, strict=strict) for node in nodes)


def structure_signature(node: IndexedNode) -> Signature:
    """Return the set of tags, classes and parent-child pairs in a subtree."""
    parts: set[tuple[object, ...]] = {(name,) for name in node.stable_classes}
    parts.add((node.tag, bool(node.text_length)))
    end = min(node.last + 1, node.order + _LARGEST_SIGNATURE)
    for inner in node.page_index.nodes[node.order + 1 : end]:
        if inner.is_highlight:
            continue
        if inner.parent and (inner.tag not in HIGHLIGHT_TAGS or inner.parent is node):
            parts.add((inner.parent.tag, inner.tag, inner.depth - node.depth))
            parts.update((inner.tag, name) for name in inner.stable_classes)
    return frozenset(parts)


def dice(one: Signature, other: Signature) -> float:
    """Return the Dice coefficient of two signatures, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other))


def non_record_ends(items: Sequence[IndexedNode]) -> list[IndexedNode]:
    """Return a list's first and last item if they are unlike the rest, as a "Next" link is."""
    middle = items[1:-1][:_MOST_COMPARED]
    if len(middle) < 3 or items[0].stable_classes or items[0].tag in ("li", "tr", "dt", "article"):
        return []
    usual = frozenset.intersection(*map(structure_signature, middle))
    least = min(node.text_length for node in middle)
    short = [node for node in (items[0], items[-1]) if 2 * node.text_length < least]
    return [node for node in short if usual - structure_signature(node)]


def is_heading(node: IndexedNode, top: IndexedNode) -> bool:
    """Return whether an element is, or is in, a heading below `top`."""
    tags = HEADING_TAGS | {"th", "caption", "legend", "summary"}
    return any(inner.tag in tags for inner in [*node.path_from(top), node])


def opens_row_or_cell(node: IndexedNode, later: IndexedNode) -> bool:
    """Return whether an element is first in the row or cell that it shares with a later one."""
    top = node.common_ancestor(later)
    return top.tag in ("tr", "td") and node.start == top.start and node.last < later.order
