"""The pages that are compared, with what the site's other pages show."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from deepwell.language.value_types import value_key
from deepwell.wrappers.comparison.caption_candidates import tag_path
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.record_pages.layout import CaptionedPage, PageContent

Found = TypeVar("Found")
OtherTexts = Mapping[str, Collection[str]]
"""For a path of tags, the texts of the elements that other pages have there."""


def texts_by_path(contents: Sequence[PageContent]) -> OtherTexts:
    texts: dict[str, set[str]] = {}
    for content in contents:
        page_text = content.index.text
        for nodes in content.index.by_path.values():
            own = texts.setdefault(tag_path(nodes[0]), set())
            own.update(page_text[node.start : node.end] for node in nodes)
    return texts


class Samples:
    """Pages of different records."""

    def __init__(
        self, pages: Sequence[CaptionedPage], elsewhere: OtherTexts | None, tab: str
    ) -> None:
        self.tab = tab
        """The label of the tab that the pages are, if they are one."""
        self.pages = pages
        self.units = [Unit([page.content.body]) for page in pages]
        self.known = {
            page.content.index: page.content.known for page in pages if page.content.known
        }
        self.elsewhere = elsewhere
        """The texts of the site's other pages, or None if no such page was seen."""
        self._page_of = {page.content.index: page for page in pages}

    def is_elsewhere(self, node: IndexedNode, value: str = "") -> bool:
        """Return whether another page has the same element, or the same around it and a value."""
        text, wanted = node.page_index.text, value_key(value)
        holders = (one for one in node.ancestors_or_self() if wanted in text[node.start : one.end])
        around = next(holders, node)
        return text[around.start : around.end] in self._texts_at(around)

    def starts_elsewhere(self, node: IndexedNode, start: str) -> bool:
        """Return whether another page has an element in the same place that starts with a text."""
        return any(text.startswith(value_key(start)) for text in self._texts_at(node))

    def _texts_at(self, node: IndexedNode) -> Collection[str]:
        return (self.elsewhere or {}).get(tag_path(node), ())

    def known_column(self, nodes: Sequence[IndexedNode]) -> str | None:
        """Return the known column that has the text of each of some elements."""
        names = [self._known_names(node) for node in nodes if node.page_index in self.known]
        return next((name for name in chain(*names) if all(name in own for own in names)), None)

    def _known_names(self, node: IndexedNode) -> list[str]:
        """Return the names under which an element's text is already known of its record."""
        text, known = value_key(node.shown_text), self.known.get(node.page_index, {})
        return [
            name
            for name, value in known.items()
            if isinstance(value, str) and value_key(value) == text
        ]

    def names_its_record(self, row: IndexedNode) -> bool:
        """Return whether a row has the page's heading, or most of the values that are known."""
        cells = [cell for cell in row.children if cell.text_length]
        headings = {node.text for node in row.page_index.nodes if node.tag == "h1"}
        known = sum(bool(self._known_names(cell)) for cell in cells)
        return known > 1 or any(cell.text in headings for cell in cells)

    def section_name(self, node: IndexedNode) -> str:
        title = self._page_of[node.page_index].section_of(node)
        return title.text if title else ""

    def section_rule(self, node: IndexedNode) -> StoredFilter | None:
        title = self._page_of[node.page_index].section_of(node)
        return title.rule if title else None


def in_all_units(by_unit: Mapping[int, Sequence[Found]]) -> list[Found]:
    return list(chain.from_iterable(by_unit.values()))


class Unit(NamedTuple):
    """The sibling elements of one record: a page's body, or an item of a group inside it."""

    nodes: Sequence[IndexedNode]

    def contains(self, node: IndexedNode) -> bool:
        first, last = self.nodes[0], self.nodes[-1]
        return node.page_index is first.page_index and first.order <= node.order <= last.last

    def all_nodes(self) -> list[IndexedNode]:
        first, last = self.nodes[0], self.nodes[-1]
        return first.page_index.nodes[first.order : last.last + 1]
