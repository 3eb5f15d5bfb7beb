"""A lesson's pages, and the mapping from their nodes to those that the learner sees."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

from deepwell.errors import UsageError
from deepwell.language.value_types import value_key
from deepwell.pages.page import Page
from deepwell.pages.tree import Node, Text
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.labels import FieldPath
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.lines import PRE_TAGS

T = TypeVar("T")

_MOST_CACHED = 256


class SessionPages:
    """The pages of a lesson, with their indexes and the filters found on them so far."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = list(pages)
        self.cache = FilterCache()
        self._indexes: dict[bool, list[PageIndex]] = {False: [], True: []}
        self._results: dict[Hashable, Any] = {}

    def cached(self, state: State, level: FieldPath, key: Hashable, compute: Callable[[], T]) -> T:
        """Return a result that depends on just the pages, the records down to a level and a key."""
        records = tuple(state.levels[level[:depth]].records for depth in range(len(level) + 1))
        key = tuple(self.indexes(state)), level, records, key
        result: T = self._results.pop(key) if key in self._results else compute()
        self._results[key] = result
        if len(self._results) > _MOST_CACHED:
            del self._results[next(iter(self._results))]
        return result

    def remove(self, page: Page) -> None:
        self.pages = [other for other in self.pages if other is not page]
        for by_lines, indexes in self._indexes.items():
            self._indexes[by_lines] = [index for index in indexes if index.real_page is not page]

    def indexes(self, state: State) -> list[PageIndex]:
        """Return the indexes of the pages' trees or of their lines, as the state asks."""
        indexes = self._indexes[state.lines]
        indexes += [PageIndex(page, by_lines=state.lines) for page in self.pages[len(indexes) :]]
        return indexes

    def segmentations(self, state: State, path: FieldPath) -> list[Segmentation]:
        """Return the known levels of records around a field, outermost first."""
        found: list[Segmentation] = []
        for depth in range(max(len(path), 1)):
            if not (level := state.levels.get(path[:depth])):
                break
            segment = partial(Segmentation, level.records, self.indexes(state), *found[-1:])
            found.append(self.cached(state, path[:depth], Segmentation, segment))
        return found

    def find(
        self, state: State, node: Node, part: str | None = None, offset: int | None = None
    ) -> tuple[Node, PageIndex]:
        """Return the learner's node for a page's node or a part of its text, and its index."""
        for index in self.indexes(state):
            if node in index.node_of or node.parent in index.node_of:
                return node, index
            if index.lines and index.real_page.document in node.ancestors:
                return _in_lines(node, part, offset, index), index
        raise UsageError("That node is on none of the lesson's pages. Call add_page first.")


def has_many_lines(node: Node) -> bool:
    """Return whether a node is preformatted text that only its line ends divide."""
    texts = [node] if isinstance(node, Text) else node.children
    is_long = any(isinstance(text, Text) and "\n" in text.data.strip() for text in texts)
    return is_long and node.closest(",".join(PRE_TAGS)) is not None


def _in_lines(node: Node, part: str | None, offset: int | None, index: PageIndex) -> Node:
    assert index.lines
    inside = {node, *node.descendants}
    copies = [copy for copy, origin in index.lines.origins.items() if origin in inside]
    if copies and index.lines.origins[copies[0]] is node and not isinstance(node, Text):
        return copies[0]
    texts = [copy for copy in copies if isinstance(copy, Text) and copy.data.strip()]
    if offset is not None and len({index.lines.origins[text] for text in texts}) == 1:
        texts = [text for text in texts if index.lines.offsets[text] <= offset][-1:] or texts
    lines = list(dict.fromkeys(line for text in texts if (line := text.closest("p"))))
    if part:
        whole = (text for text in texts if value_key(text.data) == value_key(part))
        holding = (copy for copy in (*texts, *lines) if value_key(part) in value_key(copy.text))
        if found := next(whole, None) or next(holding, None):
            return found
    if len(lines) != 1:
        raise UsageError("This page is read line by line. Pick some text within one line.")
    return texts[0] if len(texts) == 1 else lines[0]
