"""Tells quickly whether a page is a record's, and whether it shows anything new."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from deepwell.language import messages
from deepwell.language.matching import fold
from deepwell.pages.page import Page
from deepwell.shares import HALF, SOME
from deepwell.wrappers.comparison.caption_candidates import Mark, Slot, tag_path
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.record_pages.layout import CaptionedPage, PageContent, SiteTemplate
from deepwell.wrappers.record_pages.text_blocks import TextBlocks, place_of, stands_alone

_MOST_REMEMBERED = 5000
_FEWEST_OF_ANOTHER_KIND = 6
"""The captions that a record needs if it has few of the usual ones."""
_MOST_CAPTIONS_OF_A_NOTICE = 3
_LONGEST_NOTICE = 600
_FIRST_ERROR_STATUS = 400
_MOST_FRUITLESS = 3


class _Feature(NamedTuple):
    """Something that a page shows, and its slot if what is new there may well give no field."""

    what: Hashable
    doubtful_slot: Slot | None = None


class Coverage:
    """What the pages so far have shown. It holds no page, so it can go to another process."""

    def __init__(self, contents: Sequence[PageContent]) -> None:
        self.template = SiteTemplate(contents)
        pages = list(map(self.template.read, contents))
        counts = Counter(text for page in pages for text in _captions(page))
        self._usual = {text for text, count in counts.items() if count > HALF * len(pages)}
        """The captions that most samples have."""
        shown = Counter(pair for page in pages for pair in _pairs(page))
        self._constant = {
            caption: value for (caption, value), count in shown.items() if count == len(pages)
        }
        """The value of each caption that has the same on all samples."""
        frames = list(map(_frame_paths, pages))
        self._frame = set.intersection(*frames) if frames else set()
        self._caption_slots = {
            value.caption.slot
            for page in pages
            for value in page.values
            if value.caption.text in self._usual and len(self._usual) > 1
        }
        texts = Counter(
            text for page in pages for text in {one.text for one in _uncaptioned_texts(page)}
        )
        self._recurring_texts = {text for text, count in texts.items() if count > 1}
        self._fruitless: Counter[Slot | None] = Counter()
        self._seen = frozenset(feature for page in pages for feature in self._features(page))

    def is_record(self, page: CaptionedPage) -> bool:
        """Return whether a page is like most samples, as an error or a login page is not."""
        if page.content.page.status >= _FIRST_ERROR_STATUS:
            return False
        shown, varying = _captions(page), self._usual - set(self._constant)
        usual = varying or self._usual
        if usual and len(usual & shown) < SOME * len(usual):
            return len(shown) >= _FEWEST_OF_ANOTHER_KIND
        if varying or len(shown) > _MOST_CAPTIONS_OF_A_NOTICE:
            return True
        if any(table.rows for table in page.layout.tables):
            return True
        # With no caption to go by, a record's page is known by its tabs and menus.
        return (len(usual) > 1 or self._frame <= _frame_paths(page)) and not _is_notice(page)

    def read(self, page: Page) -> CaptionedPage:
        return self.template.read(PageContent(page))

    def has_news(self, page: CaptionedPage) -> bool:
        """Return whether a page has a caption, table, column or text that no earlier one had."""
        return bool(self._news(page))

    def add(self, page: CaptionedPage, *, gave_fields: bool) -> None:
        """Remember a page's news. A slot whose news keeps giving no field holds values."""
        news = self._news(page)
        if len(self._seen) < _MOST_REMEMBERED:
            self._seen = self._seen.union(news)
        if not gave_fields:
            slots = {feature.doubtful_slot for feature in news} - {None}
            self._fruitless = self._fruitless + Counter(slots)

    def new_texts(self, page: CaptionedPage) -> set[IndexedNode]:
        """Return a page's uncaptioned texts of a kind that no earlier page had."""
        return {node for node in _uncaptioned_texts(page) if self._is_new(self._text_feature(node))}

    def _news(self, page: CaptionedPage) -> list[_Feature]:
        return list(filter(self._is_new, self._features(page)))

    def _is_new(self, feature: _Feature) -> bool:
        is_given_up = self._fruitless[feature.doubtful_slot] >= _MOST_FRUITLESS
        return feature not in self._seen and not is_given_up

    def _features(self, page: CaptionedPage) -> Iterator[_Feature]:
        yield from self._caption_features(page)
        yield from _table_features(page)
        yield from map(self._text_feature, _uncaptioned_texts(page))

    def _caption_features(self, page: CaptionedPage) -> Iterator[_Feature]:
        counts = Counter(value.caption.text for value in page.values)
        for value in page.values:
            caption = value.caption
            is_constant = self._constant.get(caption.text) == value.text
            if is_constant or value.elements or value.text:
                is_repeated = counts[caption.text] > 1
                is_sure = caption.mark == Mark.CLEAR or caption.slot in self._caption_slots
                slot = None if is_sure and not is_repeated else caption.slot
                yield _Feature((value.sources[0], is_repeated, is_constant, bool(value.text)), slot)

    def _text_feature(self, node: IndexedNode) -> _Feature:
        """Return a text's place and kind, and whether several samples have that very text."""
        what = place_of(node), stands_alone(node), node.text in self._recurring_texts
        return _Feature(what, Slot(tag_path(node), node.stable_classes))


def _table_features(page: CaptionedPage) -> Iterator[_Feature]:
    tables = page.layout.tables
    for table in tables:
        if table.rows:
            title = page.section_of(table.heading) if len(tables) > 1 else None
            cells = (cell for row in table.rows for cell in row.children if cell.children)
            linked = frozenset(one.child_index for one in cells if one.element.select_one("a"))
            yield _Feature((table.headings, len(table.rows) > 1, linked, title and title.text))


def _uncaptioned_texts(page: CaptionedPage) -> list[IndexedNode]:
    values = [value for value in page.values if value.text]
    return list(TextBlocks([page], values).within(page.content.body))


def _captions(page: CaptionedPage) -> set[str]:
    return {value.caption.text for value in page.values}


def _pairs(page: CaptionedPage) -> set[tuple[str, str]]:
    return {(value.caption.text, value.text) for value in page.values}


def _frame_paths(page: CaptionedPage) -> set[str]:
    return set(map(tag_path, page.content.frame))


def _is_notice(page: CaptionedPage) -> bool:
    """Return whether a page asks for a password, or briefly says that something failed."""
    content = page.content
    if any(node.element.attr("type") == "password" for node in content.index.nodes):
        return not page.values
    text = fold(content.body.text)
    for part in content.frame:
        text = text.replace(fold(part.text), "", 1)
    signs = messages.FAILED, messages.BLOCKED, messages.SIGNED_OUT
    return len(text) < _LONGEST_NOTICE and any(sign.search(text) for sign in signs)
