"""Plays the user who clicks until a field reads just some elements."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.lessons.marks import holder
from deepwell.wrappers.patterns import Source
from deepwell.wrappers.reading import apply_cut, nodes_read


class Correction(NamedTuple):
    node: Node
    wanted: bool
    part: str | None = None


class Aim:
    """The elements that a field should read, in the way that `source` reads."""

    def __init__(
        self, elements: Sequence[Element], source: Source, attribute: str | None, sheet: Sheet
    ) -> None:
        self.attribute = attribute = attribute or source.attribute
        self._sheet, self._cut = sheet, None if attribute else source.cut
        read = (nodes_read(e, "text" if attribute else source.read, source.until) for e in elements)
        firsts = (next((n for n in nodes if attribute or text_of(n)), None) for nodes in read)
        self._wanted = {holder(node, sheet): node for node in firsts if node is not None}

    def correction(self, selection: Iterable[Node]) -> Correction | None:
        """The next click, given what the field now reads."""
        spot_of = self._sheet.spot_of
        got = {holder(n, self._sheet): n for n in selection if n in spot_of or n.parent in spot_of}
        for spot, node in got.items():
            if not _has_like(self._wanted, spot):
                return Correction(node, wanted=False)
        for spot, node in self._wanted.items():
            if not _has_like(got, spot):
                parts = apply_cut(self._cut, text_of(node)) if self._cut else ()
                return Correction(node, wanted=True, part=next(iter(parts), None))
        return None


def _has_like(spots: Iterable[Spot], spot: Spot) -> bool:
    """An element and one inside it with all of its text are the same to a reader."""
    return any(one.length == spot.length and (one.holds(spot) or spot.holds(one)) for one in spots)
