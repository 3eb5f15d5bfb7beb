"""Finds signs that a page with records was cut short."""

import re
from collections.abc import Iterable

from deepwell.language import messages
from deepwell.language.regex import regex
from deepwell.pages.page import Page

_PAGE_END = regex(r"</(?:html|body)", re.I)
_ITEM_END = regex(r"</(?:tr|li)>", re.I)
_ITEM_OR_LIST_END = regex(r"<(?:tr|li)\b|</(?:table|ul|ol)\b", re.I)


def how_cut_short(page: Page, lines: Iterable[str], earlier: Page | None) -> str | None:
    """Return how the page shows that it was cut short, or None.

    `lines` are those outside its records. `earlier` shows how the site ends its pages.
    """
    if crash := min(filter(messages.CRASH.search, lines), default=None):
        return f'says "{crash[:200]}"'
    if page.scripted or not _is_cut(page):
        return None
    # With no other page to go by, one that closes its rows would also close its list.
    own = _markup(page)
    closes_tags = "<body" in own.lower() and _ITEM_END.search(own)
    ends_pages = _PAGE_END.search(_markup(earlier)) if earlier else closes_tags
    return "ends in the middle of its list" if ends_pages else None


def _markup(page: Page) -> str:
    return page.body if isinstance(page.body, str) else page.body.decode("latin-1")


def _is_cut(page: Page) -> bool:
    markup = _markup(page)
    if _PAGE_END.search(markup):
        return False
    tags = _ITEM_OR_LIST_END.findall(markup)
    return bool(tags) and not tags[-1].startswith("</")
