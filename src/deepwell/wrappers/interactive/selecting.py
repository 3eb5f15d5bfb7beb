"""Simulates the clicks that make a field read just some elements."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.interactive.labels import element_of
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.values.text import nodes_read, substrings


class Correction(NamedTuple):
    """A click that adds a missing value, or rejects an unwanted one."""

    node: Node
    wanted: bool
    part: str | None = None


class TargetSelection:
    """The elements that a field should read, in the way that `source` reads."""

    def __init__(
        self, elements: Sequence[Element], source: Selector, attribute: str | None, index: PageIndex
    ) -> None:
        self.attribute = attribute = attribute or source.attribute
        self._index, self._cut = index, None if attribute else source.cut
        read = (nodes_read(e, "text" if attribute else source.read, source.until) for e in elements)
        firsts = (next((n for n in nodes if attribute or text_of(n)), None) for nodes in read)
        self._wanted = {element_of(node, index): node for node in firsts if node is not None}

    def correction(self, selection: Iterable[Node]) -> Correction | None:
        """Return the next click, given what the field now reads."""
        known = self._index.node_of
        got = {element_of(n, self._index): n for n in selection if n in known or n.parent in known}
        for indexed, node in got.items():
            if not _has_equivalent(self._wanted, indexed):
                return Correction(node, wanted=False)
        for indexed, node in self._wanted.items():
            if not _has_equivalent(got, indexed):
                parts = substrings(self._cut, text_of(node)) if self._cut else ()
                return Correction(node, wanted=True, part=next(iter(parts), None))
        return None


def _has_equivalent(nodes: Iterable[IndexedNode], node: IndexedNode) -> bool:
    """Return whether one of the nodes is in or around `node`, with the same text."""
    return any(one.text_length == node.text_length and one.overlaps(node) for one in nodes)
