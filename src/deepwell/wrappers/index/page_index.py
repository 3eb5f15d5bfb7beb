"""A page indexed for learning: each element's relatives, position and range of the text."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import log2

from deepwell.language import markup
from deepwell.language.matching import fold, name_words
from deepwell.pages import tables
from deepwell.pages.page import Page
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.scoring import Model
from deepwell.wrappers.filters import PLAIN_NAME
from deepwell.wrappers.lines import SHAPE_CLASS, lines_of

DISTANCE = Model("distance")
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
LONGEST_CAPTION = 40
_CLASSES_OF_A_PREFIX = 3
ITEM_TAGS = ("li", "tr", "article")
HIGHLIGHT_TAGS = frozenset({"b", "strong", "em", "mark", "i", "u", "wbr", "sup", "sub"})


class IndexedNode:
    """An element, with its position in the tree and in the page's text."""

    def __init__(self, element: Element, parent: "IndexedNode | None", index: "PageIndex") -> None:
        self.element = element
        self.page_index = index
        self.parent = parent
        self.tag = element.tag
        self.children: list[IndexedNode] = []
        self.order = self.last = len(index.nodes)
        """Its position in document order, and that of its last descendant."""
        self.start = self.end = 0
        """Its part of `PageIndex.text`."""
        self.depth: int = parent.depth + 1 if parent else 0
        self.child_index: int = len(parent.children) if parent else 0
        self.nth = 1
        """Its position among the siblings with its tag."""
        path = (parent.path_id if parent else -1, self.tag)
        self.path_id: int = index.paths.setdefault(path, len(index.paths))
        """Equal for the elements of a page with the same tags all the way from the root."""

    @cached_property
    def step(self) -> str:
        """The tag as a path can name it."""
        plain = self.element.namespace.value == "html" and PLAIN_NAME.fullmatch(self.tag)
        return self.tag if plain else "*"

    @cached_property
    def classes(self) -> list[str]:
        return (self.element.attr("class") or "").split()

    @cached_property
    def stable_classes(self) -> frozenset[str]:
        """The classes that say what it is, not which one it is or what state it is in."""
        return markup.stable_classes(c for c in self.classes if not c.startswith(SHAPE_CLASS))

    @cached_property
    def caption(self) -> str:
        """The short text right before the element."""
        previous = self.element.previous_sibling
        if isinstance(previous, Text) and previous.data.strip():
            return previous.data.strip()[-LONGEST_CAPTION:]
        before = self.sibling(-1)
        return before.text if before and before.text_length <= LONGEST_CAPTION else ""

    @cached_property
    def table_heading(self) -> "IndexedNode | None":
        """For a table, the row that names its columns."""
        row = tables.heading_row(self.element) if self.tag == "table" else None
        return None if row is None else self.page_index.node_of[row]

    @property
    def heading_row(self) -> "IndexedNode | None":
        """For a row, the row that names its table's columns."""
        table = self.parent.parent if self.tag == "tr" and self.parent else None
        return table.table_heading if table else None

    @property
    def has_own_text(self) -> bool:
        return self.text_length > sum(child.text_length for child in self.children)

    @cached_property
    def is_highlight(self) -> bool:
        """Whether its tag or class marks it as a word of the query."""
        is_marked = self.tag == "mark" or markup.HIGHLIGHT.match_last(*self.classes)
        return is_marked and self.tag not in BLOCK_TAGS and self.tag != "a" and self.node_count < 4

    @property
    def is_plain_emphasis(self) -> bool:
        """Whether it is a tag such as `<b>`, with no class but for its looks."""
        return self.tag in HIGHLIGHT_TAGS and all(map(markup.STYLE.fullmatch, self.classes))

    @property
    def same_path_nodes(self) -> "list[IndexedNode]":
        return self.page_index.by_path[self.path_id]

    @cached_property
    def text(self) -> str:
        return text_of(self.element)

    @cached_property
    def shown_text(self) -> str:
        """Its value as a reader sees it."""
        return self.page_index.page.shown_text.of(self.element)

    @cached_property
    def tag_counts(self) -> Counter[str]:
        return Counter(child.tag for child in self.children)

    @property
    def node_count(self) -> int:
        return self.last - self.order + 1

    @property
    def text_length(self) -> int:
        return self.end - self.start

    @property
    def siblings(self) -> "list[IndexedNode]":
        return self.parent.children if self.parent else [self]

    def sibling(self, shift: int) -> "IndexedNode | None":
        at = self.child_index + shift
        return self.siblings[at] if 0 <= at < len(self.siblings) else None

    def next_siblings(self, count: int) -> "list[IndexedNode]":
        return self.siblings[self.child_index + 1 : self.child_index + 1 + count]

    def subtree(self) -> "list[IndexedNode]":
        return self.page_index.nodes[self.order : self.last + 1]

    def ancestors_or_self(self) -> "Iterator[IndexedNode]":
        node: IndexedNode | None = self
        while node:
            yield node
            node = node.parent

    def contains(self, other: "IndexedNode") -> bool:
        return self.order <= other.order <= self.last and self.page_index is other.page_index

    def overlaps(self, other: "IndexedNode") -> bool:
        return self.contains(other) or other.contains(self)

    def distance(self, other: "IndexedNode") -> float:
        """Return a cost for two elements being in one record."""
        enclosing_size, gap = self.common_ancestor(other).node_count, abs(self.order - other.order)
        return DISTANCE.cost({"enclosing_size": log2(enclosing_size), "gap": log2(1 + gap)})

    def common_ancestor(self, other: "IndexedNode") -> "IndexedNode":
        return next(node for node in self.ancestors_or_self() if node.contains(other))

    def at_depth(self, depth: int) -> "IndexedNode":
        """Return the ancestor at a depth, or the node itself if it is no deeper."""
        return next(node for node in self.ancestors_or_self() if node.depth <= depth)

    def path_from(self, top: "IndexedNode") -> "list[IndexedNode]":
        """Return the elements from just below `top` down to this one."""
        return [node for node in self.ancestors_or_self() if node.depth > top.depth][::-1]

    def __repr__(self) -> str:
        shown = self.text if len(self.text) <= 50 else self.text[:50] + "…"
        return f"<{self.tag}> '{shown}'"


class PageIndex:
    """A page's elements in document order, and its text as one searchable string."""

    def __init__(self, page: Page, *, by_lines: bool = False) -> None:
        self.real_page = page
        self.lines = lines_of(page) if by_lines else None
        self.page = self.lines.page if self.lines else page
        self.nodes: list[IndexedNode] = []
        self.paths: dict[tuple[int, str], int] = {}
        self.edges: list[int] = []
        """Where each text node starts in `text`."""
        self._text_parents: list[IndexedNode] = []
        """The element around each of those text nodes."""
        self.gaps: set[int] = {0}
        """The offsets in `text` where a space or a tag stood."""
        self.text = self._index()
        """The page's visible text, folded and without spaces."""
        self.node_of: dict[Node, IndexedNode] = {node.element: node for node in self.nodes}

    def _index(self) -> str:
        words: list[str] = []
        offset = 0
        open_nodes: list[tuple[IndexedNode | None, Iterator[Node], dict[str, int]]] = [
            (None, iter(self.page.document.children), {})
        ]
        while open_nodes:
            parent, children, counts = open_nodes[-1]
            child = next(children, None)
            if child is None:
                open_nodes.pop()
                if parent:
                    parent.last, parent.end = len(self.nodes) - 1, offset
            elif isinstance(child, Element):
                node = IndexedNode(child, parent, self)
                node.start = offset
                node.nth = counts[node.tag] = counts.get(node.tag, 0) + 1
                self.nodes.append(node)
                if parent:
                    parent.children.append(node)
                open_nodes.append((node, iter(child.children), {}))
            elif isinstance(child, Text) and parent and not child.data.isspace():
                if parent.tag in UNSEEN_TAGS and parent.tag != "title":
                    continue
                self.edges.append(offset)
                self._text_parents.append(parent)
                for word in fold(child.data).split():
                    words.append(word)
                    offset += len(word)
                    self.gaps.add(offset)
        return "".join(words)

    def element_at(self, offset: int) -> IndexedNode:
        """Return the innermost element around an offset in `text`."""
        return self._text_parents[bisect_right(self.edges, offset) - 1]

    @cached_property
    def class_prefixes(self) -> frozenset[str]:
        """The words that start many classes, as a style library's or a component's name does."""
        names = map(name_words, {name for node in self.nodes for name in node.classes})
        counts = Counter(words[0] for words in names if len(words) > 1)
        return frozenset(word for word, count in counts.items() if count >= _CLASSES_OF_A_PREFIX)

    @cached_property
    def by_path(self) -> dict[int, list[IndexedNode]]:
        groups = defaultdict(list)
        for node in self.nodes:
            groups[node.path_id].append(node)
        return groups


def common_step(nodes: Iterable[IndexedNode]) -> str:
    """Return the tag that all the nodes have, or `*`."""
    steps = {node.step for node in nodes}
    return steps.pop() if len(steps) == 1 else "*"
