"""Tells a record's own page from an error page, the list or another record's page."""

from collections import Counter
from collections.abc import Iterator, Sequence

from deepwell.language.matching import words_in, words_of
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.urls import is_url
from deepwell.records import Record

_ROWS_EACH_SIDE = 5
# A record's page may name the one before and the one after it.
_NEIGHBOURS_NAMED = 2
# A list cuts long texts, so only their start is looked for.
_WORDS_COMPARED = 6
_ELLIPSES = ("…", "...")


def share_shown(page: Page, rows: Sequence[Record], index: int) -> float:
    """Return the share of a row's values that a page shows, or 0 if it is not about that row.

    That is decided by the values that no nearby row has too.
    """
    text, start = _text(page), max(index - _ROWS_EACH_SIDE, 0)
    nearby = [_phrases(row) for row in rows[start : index + _ROWS_EACH_SIDE + 1]]
    counts = Counter(phrase for phrases in nearby for phrase in phrases)
    distinct = [{phrase for phrase in phrases if counts[phrase] == 1} for phrases in nearby]
    own = distinct.pop(index - start)
    others = [_share(phrases, text) for phrases in distinct if phrases]
    if own and not _stands_out(_share(own, text), others):
        return 0
    return _share(nearby[index - start], text)


def _stands_out(own: float, others: Sequence[float]) -> bool:
    """Return False for the shares of a page that is about another row, or lists them all."""
    is_list = len(others) > _NEIGHBOURS_NAMED and min(others) >= own
    is_another = max(others, default=0) > 2 * own
    return own > 0 and not is_list and not is_another


def _share(phrases: set[str], text: str) -> float:
    return sum(phrase in text for phrase in phrases) / len(phrases) if phrases else 0


def _text(page: Page) -> str:
    """Return a page's words, with its title and what its boxes hold."""
    document = page.document
    boxes = document.select("input[value]:not([type=hidden i])")
    texts = [
        text_of(document),
        *(title.text for title in document.select("title")),
        *(box.attr("value") or "" for box in boxes),
    ]
    return f" {' '.join(words_in(' '.join(texts)))} "


def _phrases(record: Record) -> set[str]:
    """Return the first words of each of a record's texts, with a space at each end."""
    phrases = set()
    for text in _texts(record):
        words = words_of(text)[:-1] if text.endswith(_ELLIPSES) else words_of(text)
        if words:
            phrases.add(f" {' '.join(words[:_WORDS_COMPARED])} ")
    return phrases


def _texts(record: Record) -> Iterator[str]:
    for value in record.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str | int) and not is_url(str(item)):
                yield str(item)
