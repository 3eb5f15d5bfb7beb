"""Scores a data region. Results are many and varied; menus, facets and footers are not."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, log
from statistics import fmean, median
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from deepwell.language import markup
from deepwell.language.value_types import has_digit, value_key, value_type
from deepwell.scoring import Features, Model
from deepwell.shares import HALF, MAJORITY, MOST, NEARLY_ALL, SOME
from deepwell.wrappers.guessing.outlines import outline_of, usual_outline
from deepwell.wrappers.guessing.page_areas import ancestor_context, discount
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.site_context import SiteContext
from deepwell.wrappers.index.page_index import (
    HEADING_TAGS,
    ITEM_TAGS,
    LONGEST_CAPTION,
    IndexedNode,
)
from deepwell.wrappers.index.tree_similarity import dice, is_caption, label_of, structure_signature

REGIONS = Model("regions")
MIN_SCORE = 9.0
_MOST_COUNTED = 60
_LONGEST_COUNTED = 300
_MOST_KINDS = 6
_CROWDED = 1.8
_NEARLY_0 = 1e-6
_MOST_PARTS = 400
_MOST_OPENING = 6
_MOST_LINES = 12
_LONG_LIST = 8
_LONGEST_MENU_ITEM = 35
_SHORTEST_TITLE = 22
_CONTROL_TAGS = frozenset({"input", "select", "textarea"})


def _passing(score: float) -> float:
    """Return a score raised to just above `MIN_SCORE`, so that low scores keep their order."""
    return max(score, MIN_SCORE + 0.01 * score)


def _is_link(node: IndexedNode) -> bool:
    return node.tag == "a" and node.element.attr("href") is not None


def _is_linked_item(node: IndexedNode) -> bool:
    return node.tag == "li" and outline_of([node]).starts_with_link


def _text_holders(nodes: list[IndexedNode]) -> list[IndexedNode]:
    """Return the elements with text of their own. A search highlight's text is its parent's."""
    held = (one for one in nodes if one.has_own_text)
    return list(dict.fromkeys((one.is_highlight and one.parent) or one for one in held))


def _usual_length(region: DataRegion) -> float:
    return median(min(len(region.text_of(span)), _LONGEST_COUNTED) for span in region.sample)


def size_score(region: DataRegion) -> float:
    """Return the part of a region's score that is quick to find."""
    factors = {
        "records": min(len(region.spans), _MOST_COUNTED),
        "text_length": _usual_length(region),
    }
    return -REGIONS.cost({name: log(max(value, _NEARLY_0)) for name, value in factors.items()})


def is_item(region: DataRegion, words: Sequence[str]) -> bool:
    """Return whether a region's first record is one by its markup, or by what it shows."""
    node = region.starts[0]
    named = markup.ITEM.match_last(*node.stable_classes)
    return named or node.tag in (*ITEM_TAGS, "dt", "details") or _surrounds_hit(node, words)


def _surrounds_hit(node: IndexedNode, words: Sequence[str]) -> bool:
    """Return whether a block holds a link with a word of the query, and other text."""
    parts = [child for child in node.children if child.text_length]
    if node.tag not in ("div", "section", "p") or len(parts) < 2 or node.node_count > _MOST_PARTS:
        return False
    for link in filter(_is_link, node.subtree()):
        # A link that passes the word on is another search, not a result.
        passed_on = value_key(unquote_plus((link.element.attr("href") or "").partition("?")[2]))
        if any(word in value_key(link.text) and word not in passed_on for word in words):
            return any(one.contains(link) and one.text_length == link.text_length for one in parts)
    return False


def _caption_of(line: IndexedNode) -> str:
    """Return the term or the caption, outside any link, that starts an element."""
    opening = [one for one in line.subtree()[:_MOST_OPENING] if one.start == line.start]
    if any(_is_link(one) or one.tag in HEADING_TAGS for one in opening):
        return ""
    if term := next((one for one in opening if one.tag in ("dt", "th")), None):
        return term.text if term.text_length <= LONGEST_CAPTION else ""
    caption, colon, _ = line.page_index.text[line.start : line.end][:LONGEST_CAPTION].partition(":")
    return caption if colon and caption.isalpha() else ""


class RegionFeatures:
    """The features of a data region.

    `linked`, `dated`, `filed` and `matching` are the shares of its records that have a link, a
    date, a numbered document and a word of the query. `share_seen` is the share that the compared
    pages have too, and `kinds` is how many kinds of text a record usually has.
    """

    def __init__(self, region: DataRegion, site: SiteContext) -> None:
        self.region, self.site = region, site
        self.words = words = site.words
        sample = region.sample
        self.texts = [region.text_of(span) for span in sample]
        self.inner = [[s for node in span for s in node.subtree()[:_MOST_PARTS]] for span in sample]
        self.parts = [_text_holders(nodes) for nodes in self.inner]
        self.links = [node for nodes in self.inner for node in nodes if _is_link(node)]
        self.index = region.starts[0].page_index
        self.linked = fmean(any(map(_is_link, nodes)) for nodes in self.inner)
        self.dated = fmean(region.is_calendar or outline.date for outline in region.outlines)
        self.filed = fmean(outline.is_filing for outline in region.outlines)
        self.kinds = median(map(self._kinds, sample, self.parts, self.texts))
        self.context_weight, self.is_named_results = ancestor_context(
            region.starts[len(region.starts) // 2]
        )
        self.matching = fmean(any(word in text for word in words) for text in self.texts)
        self.few_match, self.most_match = self.matching < MAJORITY, self.matching > MAJORITY
        self.share_seen = site.share_seen(region)
        if self.matching == 1 and site.was_longer(region):
            self.share_seen = 0
        self.are_items = is_item(region, words)
        self.was_asked, self.was_compared = bool(words), bool(site.pages)

    @staticmethod
    def _kinds(span: list[IndexedNode], parts: list[IndexedNode], text: str) -> int:
        """Return how many different kinds of text a record has."""
        cells = {node: node.child_index for node in parts if node.tag == "td" or node in span}
        blocks = {n: n.child_index for n in parts if n.tag == "div" and n.parent in span}
        bare = any(sign.isalpha() for sign in text[sum(node.text_length for node in span) :])
        kinds = {(s.path_id, s.stable_classes, cells.get(s), blocks.get(s, 0)) for s in parts}
        return len(kinds) + bare

    def _is_links_and_counts(self) -> bool:
        """Return whether nearly all of the records' letters are in links, as a facet's are."""

        def letters(text: str) -> int:
            return sum(map(str.isalpha, text[:400]))

        links = (self.index.text[link.start : link.end] for link in self.links)
        total = sum(map(letters, self.texts))
        return self.kinds < 3 and sum(map(letters, links)) > NEARLY_ALL * total

    def own_queries(self) -> list[dict[str, str]]:
        """Return the parameters of each link that leads back to the page's own path."""
        here = urlsplit(self.index.page.url or "").path
        urls = ((link.element.attr("href") or "").partition("?") for link in self.links)
        return [dict(parse_qsl(query)) for path, _, query in urls if query and path in ("", here)]

    def _is_other_searches(self) -> bool:
        """Return whether its links search for other words, as "related searches" do."""
        asked = parse_qsl(urlsplit(self.index.page.url or "").query)
        boxes = [box for box in asked if any(word in value_key(box[1]) for word in self.words)]
        others = sum(
            any(query.get(name, value) != value for name, value in boxes)
            for query in self.own_queries()
        )
        return others >= len(self.texts) and self._is_links_and_counts()

    def _is_form(self) -> bool:
        """Return whether the rows are a form's fields: they have controls, and few links."""
        controls = fmean(sum(s.tag in _CONTROL_TAGS for s in nodes) for nodes in self.inner)
        if self.region.heading:
            unrelated = self.few_match or self.share_seen > 0
            return controls >= 1.5 and self.linked < HALF and unrelated
        return controls >= MOST and self.linked < HALF and self.kinds < 4

    def _is_frame(self) -> bool:
        """Return whether a lone record is the panel around a table of results, or its toolbar."""
        if len(self.inner) > 1:
            return False
        if not self.region.heading:
            return any(one.table_heading for one in self.inner[0])
        has_box = any(one.tag in _CONTROL_TAGS for one in self.inner[0])
        return has_box and self.region.heading.tag != "tr" and self.share_seen == 1

    def is_properties(self) -> bool:
        """Return whether each row has another caption, as in a table of properties."""
        firsts = [parts[0] for parts in self.parts if 0 < len(parts) <= 3]
        # Terms may be a glossary's results, but not if none has what was asked for.
        tags = ("th", "dt") if self.was_asked and not self.matching else ("th",)
        captions = [node.text for node in firsts if is_caption(node) or node.tag in tags]
        return 2 * len(captions) > len(self.parts) and len(set(captions)) > 1

    def _is_lines_of_a_record(self) -> bool:
        """Return whether these are the captioned lines of one record, or of each of several."""
        region = self.region
        if region.heading or len(region.spans) < 2:
            return False
        lines = region.starts[:_MOST_PARTS]
        parents = len({line.parent for line in lines})
        captions = [_caption_of(line) or (label_of(line) if parents > 1 else "") for line in lines]
        distinct = set(captions) - {""}
        if len(distinct) < 2 or 2 * sum(map(bool, captions)) <= len(captions):
            return False
        if parents > 1:
            placed = [(line.parent, one) for line, one in zip(lines, captions, strict=True) if one]
            return len(set(placed)) == len(placed) and len(distinct) <= len(lines) / parents + 1
        # Terms may be a glossary's results, but those are alike, and each answers the query.
        types = {value_type(parts[-1].text) for parts in self.parts if parts}
        differ = len(types) > 1 or self.linked > 0 or self.matching > 0
        return differ and len(lines) <= _MOST_LINES and self.linked <= HALF and self.few_match

    @cached_property
    def is_thin(self) -> bool:
        """Whether each record is little more than a link."""
        return self.kinds < 2 or (self._is_links_and_counts() and self.filed <= MOST)

    @cached_property
    def share_of_page(self) -> float:
        """The share of the page's text that the records hold."""
        return sum(end - start for start, end in self.region.extents) / len(self.index.text)

    @cached_property
    def is_menu(self) -> bool:
        """Whether the records are links with no date or document: short, or a tree of links."""
        outlines = self.region.outlines
        has_data = fmean(outline.date or outline.document for outline in outlines) >= HALF
        if self.region.is_table_or_calendar or has_data or self.linked <= MOST:
            return False
        above = sum(map(_is_linked_item, self.region.starts[0].ancestors_or_self()))
        is_tree = above > 1 or (above == 1 and any(map(_is_linked_item, self.inner[0][1:])))
        if is_tree and not usual_outline(outlines).figures:
            return True
        return self.is_thin and _usual_length(self.region) <= _LONGEST_MENU_ITEM

    @cached_property
    def is_unchanged(self) -> bool:
        """Whether the compared pages have this very list. A menu may differ in an item or two."""
        is_seen = self.share_seen > MOST if self.is_menu else self.share_seen == 1
        return is_seen and not self.site.was_longer(self.region)

    @property
    def is_supported(self) -> bool:
        """Whether anything but its repeating shows that this is the page's list."""
        if self.region.is_table_or_calendar or self.most_match or self.is_named_results:
            return True
        if self.was_compared and not self.share_seen and not self.is_menu:
            return True
        if self.is_menu:
            return self._is_list_of_links()
        has_figures = fmean(outline.figures for outline in self.region.outlines) > MOST
        is_full = len(self.texts) >= _LONG_LIST or (self.kinds > 2 and self.are_items)
        return self.share_of_page > SOME or (self.context_weight == 1 and (has_figures or is_full))

    @property
    def _share_a_section(self) -> bool:
        """Whether most records link to one part of the site. A menu leads all over it."""
        counts = (count for name, count in self.region.sections.items() if name)
        return max(counts, default=0) > MOST * len(self.texts)

    def _is_list_of_links(self) -> bool:
        """Return whether bare links are the page's own, numbered, or most of what it shows."""
        if self.context_weight < 1 or self.is_unchanged or not self.is_thin:
            return False
        are_numbered = sum(has_digit(link.text) for link in self.links) > MOST * len(self.links)
        fills = self.share_of_page > HALF and self._share_a_section and not self.own_queries()
        return bool(self.site.others) or (len(self.texts) >= _LONG_LIST and (fills or are_numbered))

    @cached_property
    def features(self) -> Features:
        """The terms of the score's logarithm. A share counts as the logarithm of a factor."""
        region = self.region
        shapes = [structure_signature(span[0]) for span in region.sample]
        evenness = fmean(dice(shape, shapes[len(shapes) // 2]) for shape in shapes)
        crowding = median(map(len, self.parts)) / max(self.kinds, 1)
        factors = {
            "records": min(len(region.spans), _MOST_COUNTED),
            "text_length": _usual_length(region),
            "outside_boilerplate": self.context_weight,
            "evenness": evenness,
            "kinds_of_text": min(self.kinds, _MOST_KINDS),
            "dates": 1 + self.dated,
            "filings": 1 + self.filed,
            "query_words": 1 + self.matching,
        }
        flags = {"has_headings": region.is_table_or_calendar}
        if not region.is_table_or_calendar:
            # A date marks a record as well as a link does.
            links = (1 + 2 * max(self.linked, self.dated)) / 3
            factors |= {"links": links, "crowding": max(1, crowding / _CROWDED)}
            is_thin = self.is_thin and (self.linked > 0 or self.dated < 1)
            flags |= {"thin": is_thin, "properties": self.is_properties()}
        return {**{name: log(max(value, _NEARLY_0)) for name, value in factors.items()}, **flags}

    def _needs_no_links(self) -> bool:
        """Return whether rows with no links answer the query, or are most of the page."""
        if self.linked or self.is_properties():
            return False
        answers = self.was_compared and not self.share_seen and self.most_match
        fills = len(self.texts) > 2 and self.share_of_page > HALF
        return fills or (answers and (len(self.texts) > 2 or self.are_items))

    def score(self) -> float:
        """Return a score, which is at least `MIN_SCORE` if these could be the results."""
        if (
            self._is_form()
            or self._is_other_searches()
            or self._is_lines_of_a_record()
            or self._is_frame()
        ):
            return 0
        score = exp(-REGIONS.cost(self.features))
        if self.region.is_table_or_calendar:
            return max(score, MIN_SCORE) if self.context_weight == 1 else score
        if self._is_new_content and not self.is_thin and self._needs_no_links():
            return _passing(score)
        return self._score_of_few(score) if len(self.texts) < 3 else self._score_of_many(score)

    @property
    def _is_new_content(self) -> bool:
        """Whether the records are outside boilerplate, and not all on the compared pages."""
        return self.context_weight == 1 and self.share_seen < 1

    @property
    def _is_evident(self) -> bool:
        """Whether a name, the query's words or their documents mark the records as results."""
        is_lone_link = len(self.texts) == 1 and self.is_thin
        are_filings = self.filed == 1 and not self.was_asked and not is_lone_link
        return self._is_new_content and (self.is_named_results or self.most_match or are_filings)

    def _score_of_few(self, score: float) -> float:
        """Return the score of one or two records, which many parts of a page resemble."""
        is_full = self._is_new_content and not self.is_thin
        appeared = is_full and self.was_compared and not self.share_seen
        if (self._is_evident or appeared) and self.linked == 1 and self.are_items:
            return _passing(score)
        is_pair = is_full and len(self.texts) == 2 and self.linked == 1
        return score * discount(unmarked_pair=1) if is_pair else 0

    def _score_of_many(self, score: float) -> float:
        """Return the score of three or more records: 0 for a menu, prose, or an old list."""
        is_short = median(map(len, self.texts)) < _SHORTEST_TITLE
        is_bare_menu = self.is_menu and self.is_thin and is_short
        if self._is_evident and (self.most_match or not is_bare_menu):
            return _passing(score) if self.linked > HALF else score
        may_be_list = self._is_list_of_links() or (self._share_a_section and not self.own_queries())
        if is_bare_menu and (self.was_asked or not may_be_list):
            return 0
        is_prose = self.linked < HALF and self.kinds < 2 and self.dated < 1
        is_old = self.share_seen > MOST and self.was_asked and self.few_match
        return 0 if is_prose or is_old else score
