"""Ties a page of results to the archived response that its records came from."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from deepwell.fetching.archive.base import Archive
from deepwell.fetching.messages import Capture, Response
from deepwell.pages.page import Page, time_stamp
from deepwell.sites.routes.api.json_answer import JsonCapture
from deepwell.sites.routes.api.replayed_list import ReplyCapture
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.files.data_file import DataFile
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture

# No encoding or format changes such a word.
_WORD = re.compile(r"[A-Za-z0-9]{3,}")
_MOST_WORDS = 200


def with_origin(page: ResultPage) -> tuple[ResultPage, Capture | None]:
    """Return the page with the time of the response that holds its rows, and that capture."""
    origin = _origin_of(page)
    return replace(page, fetched_at=time_stamp(origin.time)) if origin else page, origin


def keep_page(page: ResultPage, origin: Capture, archive: Archive) -> None:
    """Add a page to the archive, for `extract`. Rows that are no page of their own are a table."""
    source = page.capture
    if not isinstance(source, HtmlCapture) or page.appends:
        archive.keep_page(_as_table(page), origin, None)
        return
    # One row repeats nothing, so no list can be guessed from it.
    wrapper = source.reader.site.wrapper if len(page.rows) == 1 else None
    one_line = json.dumps(wrapper.to_data()) if wrapper else None
    archive.keep_page(source.document.view.page, origin, one_line)


def _as_table(page: ResultPage) -> Page:
    columns = list(dict.fromkeys(name for row in page.rows for name in row.record))
    lines = [_table_row("th", columns)]
    lines += (_table_row("td", [row.record.get(name) for name in columns]) for row in page.rows)
    return Page(f"<!doctype html><table>{''.join(lines)}</table>", url=page.url)


def _table_row(tag: str, values: Sequence[object]) -> str:
    texts = ("" if value is None else escape(str(value)) for value in values)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>\n"


def _origin_of(page: ResultPage) -> Capture | None:
    """Return the capture of the response that holds a page's records."""
    source = page.capture
    if isinstance(source, ReplyCapture):
        return source.reply.response.capture
    if isinstance(source, DataFile):
        return source.response.capture
    assert isinstance(source, HtmlCapture | JsonCapture)
    return _capture_with_words(source.document, _words_of(page))


def _words_of(page: ResultPage) -> list[bytes]:
    """Return some words of the records, but of no link, whose host is in any response."""
    texts = (str(value) for row in page.rows for value in row.record.values() if value)
    words = (word for text in texts if "://" not in text for word in _WORD.findall(text))
    return [word.encode() for word in dict.fromkeys(words)][:_MOST_WORDS]


def _capture_with_words(document: Document, words: Sequence[bytes]) -> Capture | None:
    """Return the capture of the latest response that has most of the words.

    A page may draw its list from data that it loaded before the action that brought this view.
    """
    own = [exchange.response for exchange in document.exchanges]
    earlier = [*(exchange.response for exchange in document.history), *document.cache.values()]
    found, capture = _most_words(own, words)
    if capture and found * 2 >= len(words):
        return capture
    return _most_words([*own, *earlier], words)[1]


def _most_words(
    responses: Sequence[Response | None], words: Sequence[bytes]
) -> tuple[int, Capture | None]:
    """Return the most words that one response has, and the latest capture with that many."""
    scored = [
        (sum(word in response.body for word in words), response.capture)
        for response in responses
        if response and response.capture
    ]
    return max(scored, key=lambda pair: (pair[0], pair[1].time), default=(0, None))
