"""One page of a record, divided into its frame, inner tables, captions and their values."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from deepwell.language.value_types import value_key
from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.wrappers.comparison.caption_candidates import CaptionCandidate, find_candidates
from deepwell.wrappers.comparison.captioned_values import ValueFinder
from deepwell.wrappers.comparison.captions import CaptionEvidence
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.record_pages.frame import Frame
from deepwell.wrappers.record_pages.sections import SectionTitle, section_title
from deepwell.wrappers.record_pages.tables import (
    Headings,
    InnerTable,
    inner_table,
    plain_headings,
    stacked_values,
)


class PageContent:
    """A page's elements outside its frame."""

    def __init__(self, page: Page, known: Record | None = None) -> None:
        self.page = page
        self.known = {name: one for name, one in (known or {}).items() if not name.startswith("_")}
        """The values that are already known of its record."""
        self.index = PageIndex(page)
        nodes = self.index.nodes
        self.body = next((node for node in nodes[0].children if node.tag == "body"), nodes[0])
        self.frame: set[IndexedNode] = set()
        """The outermost elements of the frame."""
        self.nodes: list[IndexedNode] = []
        frame, at = Frame(self.body), self.body.order + 1
        while at <= self.body.last:
            node = nodes[at]
            if node.text_length and frame.includes(node):
                self.frame.add(node)
                at = node.last + 1
            else:
                self.nodes.append(node)
                at += 1
        self.tables = [node for node in self.nodes if node.tag == "table" and node.text_length]
        self.plain_headings = set(filter(None, map(plain_headings, self.tables)))
        self.layouts: dict[frozenset[Headings], PageLayout] = {}
        """Its layout for each choice of the plain headings that head a table."""


class PageLayout:
    """A page's inner tables and caption candidates."""

    def __init__(self, content: PageContent, recurring_headings: Collection[Headings]) -> None:
        self.content = content
        self.tables: list[InnerTable] = []
        self.stacked: list[CaptionedValue] = []
        self.left_out = set(content.frame)
        """The elements in which no caption is looked for."""
        taken_until = 0
        for node in content.tables:
            if node.order <= taken_until:
                continue
            if values := stacked_values(node):
                self.stacked += values
            elif table := inner_table(node, recurring_headings):
                self.tables.append(table)
            else:
                continue
            self.left_out.add(node)
            taken_until = node.last
        self.candidates = find_candidates(content.body, self.left_out.__contains__)


class CaptionedPage:
    """A page whose captions are known."""

    def __init__(self, layout: PageLayout, evidence: CaptionEvidence) -> None:
        self.layout = layout
        self.content = layout.content
        self._sections: dict[IndexedNode, SectionTitle | None] = {}
        self.captions: list[CaptionCandidate] = list(filter(evidence.is_caption, layout.candidates))
        self._value_headings = {
            one.holder for one in layout.candidates if one.is_title and evidence.is_value(one)
        }
        found = ValueFinder(self.captions, layout.left_out.__contains__).values()
        self.values = sorted([*found, *layout.stacked], key=lambda one: one.caption.holder.order)

    @cached_property
    def _titles(self) -> set[IndexedNode]:
        """The captions in slots that own no value, which head sections unless they are labels."""
        owners = {value.caption for value in self.values}
        slots = {caption.slot for caption in owners}
        return {
            caption.holder
            for caption in self.captions
            if caption.is_whole_element
            and caption.slot not in slots
            and all(one.tag != "label" for one in caption.holder.subtree())
        }

    def section_of(self, node: IndexedNode) -> SectionTitle | None:
        if node not in self._sections:
            self._sections[node] = section_title(node, self._titles, self._value_headings)
        return self._sections[node]


class SiteTemplate:
    """What a site's record pages have in common. It holds no page, so it is small."""

    def __init__(self, contents: Sequence[PageContent]) -> None:
        tops = Counter(top for one in contents for top in one.plain_headings)
        self._headings = {top for top, count in tops.items() if count > 1}
        values = (value for content in contents for value in content.known.values())
        self._evidence = CaptionEvidence(
            [self._layout(content).candidates for content in contents],
            known={value_key(value) for value in values if isinstance(value, str)},
        )

    def read(self, content: PageContent) -> CaptionedPage:
        return CaptionedPage(self._layout(content), self._evidence)

    def _layout(self, content: PageContent) -> PageLayout:
        headings = frozenset(content.plain_headings & self._headings)
        if headings not in content.layouts:
            content.layouts[headings] = PageLayout(content, headings)
        return content.layouts[headings]
