"""Recognises a record's own page, with which some sites answer a single match."""

from collections.abc import Sequence
from urllib.parse import unquote_plus, urlsplit

from deepwell.language import messages
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.sites.completeness.totals import read_stated
from deepwell.sites.drivers.html import PageRecords
from deepwell.sites.paging.next_step import next_step


def redirected_to_detail_page(extracted: PageRecords, words: Sequence[str]) -> str | None:
    """Return a message if the page is headed by the query's words and lists nothing of them."""
    view, nodes, words = extracted.view, extracted.nodes, [match_key(word) for word in words]
    headings = view.page.document.select("h1, h2")[:2]
    title = match_key(" ".join(map(text_of, headings)))
    asked = match_key(unquote_plus(urlsplit(view.page.url or "").query))
    if not words or messages.ABOUT_SEARCHING.search(title) or any(word in asked for word in words):
        return None
    texts = [match_key(" ".join(map(text_of, span))) for span in extracted.spans]
    if (
        not all(word in title for word in words)
        or 2 * sum(any(word in text for word in words) for text in texts) > len(texts)
        or any(not set(nodes).isdisjoint([each, *each.ancestors]) for each in headings)
        or read_stated(view.lines(set(nodes)), len(texts)).totals
        or next_step(view, nodes)
    ):
        return None
    return (
        f"The site answered with one record's own page, not a list: {view.page.url}. "
        "Read it with `deepwell extract` and a wrapper for such pages."
    )
