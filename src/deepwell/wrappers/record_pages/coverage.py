"""Tells quickly whether a page is a record's, and whether it shows anything new."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from deepwell.language import messages
from deepwell.language.matching import fold
from deepwell.pages.page import Page
from deepwell.shares import HALF, SOME
from deepwell.wrappers.record_pages.layout import CaptionedPage, PageContent, SiteTemplate

_MOST_REMEMBERED = 5000
_LONGEST_NOTICE = 600
_FIRST_ERROR_STATUS = 400


class Coverage:
    """What the pages so far have shown. It holds no page, so it can go to another process."""

    def __init__(self, contents: Sequence[PageContent]) -> None:
        self.template = SiteTemplate(contents)
        pages = list(map(self.template.read, contents))
        counts = Counter(text for page in pages for text in _captions(page))
        self._usual = {text for text, count in counts.items() if count > HALF * len(pages)}
        shown = Counter(pair for page in pages for pair in _pairs(page))
        self._constant = {
            caption: value for (caption, value), count in shown.items() if count == len(pages)
        }
        self._seen: frozenset[Hashable] = frozenset()

    def is_record(self, page: CaptionedPage) -> bool:
        """Return whether a page is like most samples, as an error or a login page is not."""
        if page.content.page.status >= _FIRST_ERROR_STATUS:
            return False
        own = self._usual - set(self._constant) or self._usual
        if own and len(own & _captions(page)) < SOME * len(own):
            return False
        return len(own - set(self._constant)) > 1 or not _is_notice(page)

    def has_news(self, page: CaptionedPage) -> bool:
        """Return whether a page has a caption, a table or a column that no earlier one had."""
        is_full = len(self._seen) > _MOST_REMEMBERED
        return not is_full and not self._seen.issuperset(self._features(page))

    def lacks(self, page: Page) -> bool:
        """Return whether a page is a record's, and shows something new."""
        read = self.template.read(PageContent(page))
        return self.has_news(read) and self.is_record(read)

    def add(self, page: CaptionedPage) -> None:
        self._seen = self._seen.union(self._features(page))

    def _features(self, page: CaptionedPage) -> Iterator[Hashable]:
        counts = Counter(value.caption.text for value in page.values)
        for value in page.values:
            text = value.caption.text
            is_usual = text in self._constant and self._constant[text] == value.text
            if is_usual or value.anchor.text_length or value.text:
                yield value.sources[0], counts[text] > 1, is_usual
        for table in page.layout.tables:
            if table.rows:
                title = page.section_of(table.heading) if len(page.layout.tables) > 1 else None
                links = table.node.element.select("td a[href]")
                yield table.headings, len(table.rows) > 1, bool(links), title and title.text


def _captions(page: CaptionedPage) -> set[str]:
    return {value.caption.text for value in page.values}


def _pairs(page: CaptionedPage) -> set[tuple[str, str]]:
    return {(value.caption.text, value.text) for value in page.values}


def _is_notice(page: CaptionedPage) -> bool:
    """Return whether a page asks for a password, or briefly says that something failed."""
    content = page.content
    if any(table.rows for table in page.layout.tables):
        return False
    if any(node.element.attr("type") == "password" for node in content.index.nodes):
        return not page.values
    text = fold(content.body.text)
    for part in content.frame:
        text = text.replace(fold(part.text), "", 1)
    signs = messages.FAILED, messages.BLOCKED, messages.SIGNED_OUT
    return len(text) < _LONGEST_NOTICE and any(sign.search(text) for sign in signs)
