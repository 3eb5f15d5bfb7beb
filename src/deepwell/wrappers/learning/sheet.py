"""A page indexed for learning: each element's relatives, position and share of the text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from deepwell.language.matching import fold
from deepwell.pages.page import Page
from deepwell.pages.text import UNSEEN_TAGS, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.lines import SHAPE_CLASS, lines_of
from deepwell.wrappers.rules import PLAIN_NAME

_STATE_WORDS = frozenset(
    "odd even alt first last active selected current hover focus open closed loaded lazy "  # noqa: SIM905
    "highlight highlighted visited js no is has with without new featured".split()
)
_DIGITS = re.compile(r"\d")


def key_of(text: str) -> str:
    """What two spellings of one value have in common."""
    return "".join(fold(text).split())


def words_of(name: str) -> list[str]:
    """`resultTitle-main` as result, title, main."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_a_state(name: str) -> bool:
    return not _STATE_WORDS.isdisjoint(words_of(name))


class Spot:
    """An element in its sheet."""

    def __init__(self, element: Element, parent: "Spot | None", sheet: "Sheet") -> None:
        self.element = element
        self.sheet = sheet
        self.parent = parent
        self.tag = element.tag
        self.children: list[Spot] = []
        self.index = self.last = len(sheet.spots)
        """Its place in page order, and that of its last descendant."""
        self.start = self.end = 0
        """Its part of `Sheet.text`."""
        self.depth: int = parent.depth + 1 if parent else 0
        self.rank: int = len(parent.children) if parent else 0
        self.nth = 1
        """Its position among the siblings with its tag."""
        route = (parent.path if parent else -1, self.tag)
        self.path: int = sheet.paths.setdefault(route, len(sheet.paths))
        """Equal for the elements of a sheet with the same tags all the way from the root."""

    @cached_property
    def step(self) -> str:
        """The tag as a path can name it."""
        plain = self.element.namespace.value == "html" and PLAIN_NAME.fullmatch(self.tag)
        return self.tag if plain else "*"

    @cached_property
    def classes(self) -> list[str]:
        return (self.element.attr("class") or "").split()

    @cached_property
    def kind(self) -> frozenset[str]:
        """The classes that say what it is, not which one it is or what state it is in."""
        return frozenset(
            name
            for name in self.classes
            if not (_DIGITS.search(name) or names_a_state(name) or name.startswith(SHAPE_CLASS))
        )

    @cached_property
    def text(self) -> str:
        return text_of(self.element)

    @cached_property
    def tag_counts(self) -> Counter[str]:
        return Counter(child.tag for child in self.children)

    @property
    def size(self) -> int:
        return self.last - self.index + 1

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def siblings(self) -> "list[Spot]":
        return self.parent.children if self.parent else [self]

    def sibling(self, shift: int) -> "Spot | None":
        rank = self.rank + shift
        return self.siblings[rank] if 0 <= rank < len(self.siblings) else None

    def subtree(self) -> "list[Spot]":
        return self.sheet.spots[self.index : self.last + 1]

    def lineage(self) -> "Iterator[Spot]":
        """Itself, then its ancestors."""
        spot: Spot | None = self
        while spot:
            yield spot
            spot = spot.parent

    def holds(self, other: "Spot") -> bool:
        return self.index <= other.index <= self.last and self.sheet is other.sheet

    def meet(self, other: "Spot") -> "Spot":
        """The lowest element that holds both."""
        return next(spot for spot in self.lineage() if spot.holds(other))

    def at_depth(self, depth: int) -> "Spot":
        return next(spot for spot in self.lineage() if spot.depth <= depth)

    def route(self, top: "Spot") -> "list[Spot]":
        """The elements from just below `top` down to this one."""
        return [spot for spot in self.lineage() if spot.depth > top.depth][::-1]

    def __repr__(self) -> str:
        shown = self.text if len(self.text) <= 50 else self.text[:50] + "…"
        return f"<{self.tag}> '{shown}'"


class Sheet:
    def __init__(self, page: Page, *, by_lines: bool = False) -> None:
        self.real_page = page
        self.lines = lines_of(page) if by_lines else None
        self.page = self.lines.page if self.lines else page
        self.spots: list[Spot] = []
        self.paths: dict[tuple[int, str], int] = {}
        self.edges: list[int] = []
        """Where each text node starts in `text`."""
        self._holders: list[Spot] = []
        """The element around each of those text nodes."""
        self.gaps: set[int] = {0}
        """The places in `text` where a space or a tag stood."""
        self.text = self._index()
        """The page's visible text, folded and without spaces."""
        self.spot_of: dict[Node, Spot] = {spot.element: spot for spot in self.spots}

    def _index(self) -> str:
        words: list[str] = []
        offset = 0
        open_spots: list[tuple[Spot | None, Iterator[Node], dict[str, int]]] = [
            (None, iter(self.page.document.children), {})
        ]
        while open_spots:
            parent, children, counts = open_spots[-1]
            node = next(children, None)
            if node is None:
                open_spots.pop()
                if parent:
                    parent.last, parent.end = len(self.spots) - 1, offset
            elif isinstance(node, Element):
                spot = Spot(node, parent, self)
                spot.start = offset
                spot.nth = counts[spot.tag] = counts.get(spot.tag, 0) + 1
                self.spots.append(spot)
                if parent:
                    parent.children.append(spot)
                open_spots.append((spot, iter(node.children), {}))
            elif isinstance(node, Text) and parent and not node.data.isspace():
                if parent.tag in UNSEEN_TAGS and parent.tag != "title":
                    continue
                self.edges.append(offset)
                self._holders.append(parent)
                for word in fold(node.data).split():
                    words.append(word)
                    offset += len(word)
                    self.gaps.add(offset)
        return "".join(words)

    def holder_at(self, offset: int) -> Spot:
        """The element right around a place in `text`."""
        return self._holders[bisect_right(self.edges, offset) - 1]

    @cached_property
    def by_path(self) -> dict[int, list[Spot]]:
        groups: dict[int, list[Spot]] = {}
        for spot in self.spots:
            groups.setdefault(spot.path, []).append(spot)
        return groups
