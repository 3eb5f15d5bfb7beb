"""Measures a data region. Results are many and varied; menus, facets and footers are not."""

from collections.abc import Sequence
from functools import cached_property
from math import log
from statistics import fmean, median
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from deepwell.language import markup
from deepwell.language.value_types import value_key
from deepwell.pages.links import link_target
from deepwell.scoring import Features, Model
from deepwell.shares import MAJORITY, MOST, NEARLY_ALL
from deepwell.wrappers.guessing.outlines import is_link, outline_of
from deepwell.wrappers.guessing.page_areas import ancestor_context
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.site_context import SiteContext
from deepwell.wrappers.index.page_index import ITEM_TAGS, IndexedNode
from deepwell.wrappers.index.tree_similarity import dice, structure_signature

REGIONS = Model("regions")
_MOST_COUNTED = 60
_LONGEST_COUNTED = 300
_MOST_KINDS = 6
_CROWDED = 1.8
_NEARLY_0 = 1e-6
_MOST_PARTS = 400
_LONGEST_READ = 400
_LONGEST_MENU_ITEM = 35


def _text_holders(nodes: list[IndexedNode]) -> list[IndexedNode]:
    """Return the elements with text of their own, other than search highlights."""
    return [one for one in nodes if one.has_own_text and not one.is_highlight]


def _kinds_of_text(span: list[IndexedNode], parts: list[IndexedNode], text: str) -> int:
    """Return how many different kinds of text a record has."""
    places = {one: one.child_index for one in parts if one.tag in ("td", "div") or one in span}
    kinds = {(one.path_id, one.stable_classes, places.get(one)) for one in parts}
    bare = any(sign.isalpha() for sign in text[sum(node.text_length for node in span) :])
    return len(kinds) + bare


def _letters(text: str) -> int:
    """Return how many letters the start of a text has."""
    return sum(map(str.isalpha, text[:_LONGEST_READ]))


def _logarithms(factors: Features) -> Features:
    return {name: log(max(value, _NEARLY_0)) for name, value in factors.items()}


def _usual_length(region: DataRegion) -> float:
    return median(min(len(region.text_of(span)), _LONGEST_COUNTED) for span in region.sample)


def size_features(region: DataRegion) -> Features:
    """Return the features that are quick to find."""
    records = min(len(region.spans), _MOST_COUNTED)
    return _logarithms({"records": records, "text_length": _usual_length(region)})


def is_item(region: DataRegion, words: Sequence[str]) -> bool:
    """Return whether a region's first record is one by its markup, or by what it shows."""
    node = region.starts[0]
    named = markup.ITEM.match_last(*node.stable_classes)
    return named or node.tag in (*ITEM_TAGS, "dt", "details") or _surrounds_hit(node, words)


def _surrounds_hit(node: IndexedNode, words: Sequence[str]) -> bool:
    """Return whether one of an element's several parts is a link with a word of the query."""
    parts = {(child.start, child.end) for child in node.children}
    links = filter(is_link, node.subtree()[:_MOST_PARTS])
    titles = (link for link in links if (link.start, link.end) in parts)
    return len(parts) > 1 and any(_is_hit(title, word) for title in titles for word in words)


def _is_hit(link: IndexedNode, word: str) -> bool:
    """Return whether a link shows a word. One that also passes it on is another search."""
    passed_on = value_key(unquote_plus(link_target(link.element).partition("?")[2]))
    return word in value_key(link.text) and word not in passed_on


class RegionFeatures:
    """What a region's sample of records shows, and how it compares with the site's other pages.

    `linked`, `dated`, `figured`, `filed` and `matching` are the shares of the records that have a
    link, a date, figures, a numbered document and a word of the query. `kinds` is how many kinds
    of text a record usually has.
    """

    def __init__(self, region: DataRegion, site: SiteContext) -> None:
        self.region, self.site = region, site
        self.index = region.starts[0].page_index
        self.address = urlsplit(self.index.page.url or "")
        sample = region.sample
        self.texts = [region.text_of(span) for span in sample]
        self.inner = [[s for node in span for s in node.subtree()[:_MOST_PARTS]] for span in sample]
        self.parts = [_text_holders(nodes) for nodes in self.inner]
        self.links = [node for nodes in self.inner for node in filter(is_link, nodes)]
        self.linked = fmean(any(map(is_link, nodes)) for nodes in self.inner)
        self.dated = fmean(region.is_calendar or outline.date for outline in region.outlines)
        self.figured = max(self.dated, fmean(outline.figures for outline in region.outlines))
        self.filed = fmean(outline.is_filing for outline in region.outlines)
        self.matching = fmean(any(word in text for word in site.words) for text in self.texts)
        self.most_match = self.matching > MAJORITY
        self.kinds = median(map(_kinds_of_text, sample, self.parts, self.texts))
        self.context = ancestor_context(region.starts[len(region.starts) // 2])
        self.is_in_content = self.context.weight == 1

    @cached_property
    def features(self) -> Features:
        """The terms of the score's logarithm. A share counts as the logarithm of a factor."""
        shapes = [structure_signature(span[0]) for span in self.region.sample]
        factors = {
            "outside_boilerplate": self.context.weight,
            "evenness": fmean(dice(shape, shapes[len(shapes) // 2]) for shape in shapes),
            "kinds_of_text": min(self.kinds, _MOST_KINDS),
            "dates": 1 + self.dated,
            "filings": 1 + self.filed,
            "query_words": 1 + self.matching,
        }
        found = size_features(self.region) | _logarithms(factors)
        if self.region.is_table_or_calendar:
            return found | {"has_headings": 1}
        # A date marks a record as well as a link does.
        links = (1 + 2 * max(self.linked, self.dated)) / 3
        crowding = median(map(len, self.parts)) / max(self.kinds, 1)
        found |= _logarithms({"links": links, "crowding": max(1, crowding / _CROWDED)})
        return found | {"thin": self.is_thin and self.linked > 0}

    @cached_property
    def share_of_page(self) -> float:
        """The share of the page's text that the records hold."""
        return sum(end - start for start, end in self.region.extents) / len(self.index.text)

    @cached_property
    def share_seen(self) -> float:
        """The share of the records that the compared pages have too, or 0 in a narrowed list."""
        share = self.site.share_seen(self.region)
        return 0 if share and self.site.was_longer(self.region) else share

    @property
    def has_appeared(self) -> bool:
        """Whether there are pages to compare with, and they have none of the records."""
        return bool(self.site.pages) and not self.share_seen

    @property
    def is_unchanged(self) -> bool:
        """Whether the compared pages have this very list."""
        return self.share_seen == 1

    @property
    def is_left_over(self) -> bool:
        """Whether the records stood there before the query, and do not have its words."""
        return self.share_seen > MOST and bool(self.site.words) and not self.most_match

    @cached_property
    def is_links_and_counts(self) -> bool:
        """Whether nearly all of the records' letters are in links, as a facet's are."""
        linked = sum(_letters(self.index.text[link.start : link.end]) for link in self.links)
        return self.kinds < 3 and linked > NEARLY_ALL * sum(map(_letters, self.texts))

    @property
    def is_thin(self) -> bool:
        """Whether each record is little more than a link."""
        return self.kinds < 2 or (self.is_links_and_counts and self.filed <= MOST)

    @cached_property
    def has_data(self) -> bool:
        """Whether the records have columns, dates or documents."""
        share = fmean(outline.date or outline.document for outline in self.region.outlines)
        return self.region.is_table_or_calendar or share > MAJORITY

    @cached_property
    def is_menu(self) -> bool:
        """Whether the records are links with no data or word of the query: short, or a tree."""
        if self.has_data or self.most_match or self.linked <= MOST:
            return False
        is_short = self.is_thin and _usual_length(self.region) <= _LONGEST_MENU_ITEM
        return is_short or (self._is_tree() and self.figured <= MOST)

    def _is_tree(self) -> bool:
        """Return whether list items that start with a link nest in each other here."""
        nodes = {*self.region.starts[0].ancestors_or_self(), *self.inner[0]}
        items = [node for node in nodes if node.tag == "li" and outline_of([node]).starts_with_link]
        return len({item.depth for item in items}) > 1

    @cached_property
    def own_queries(self) -> list[dict[str, str]]:
        """The parameters of each link that leads back to the page's own path."""
        here = self.address.path
        urls = (link_target(link.element).partition("?") for link in self.links)
        return [dict(parse_qsl(query)) for path, _, query in urls if query and path in ("", here)]

    @property
    def leads_to_one_section(self) -> bool:
        """Whether most records link to one other part of the site. A menu leads all over it."""
        counts = (count for name, count in self.region.sections.items() if name)
        return max(counts, default=0) > MOST * len(self.texts) and not self.own_queries
