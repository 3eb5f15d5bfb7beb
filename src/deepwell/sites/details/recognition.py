"""Tells a record's own page from an error page, the list or another record's page."""

from collections.abc import Iterator, Sequence
from statistics import median

from deepwell.language.matching import words_in, words_of
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.urls import is_url
from deepwell.records import Record

_OTHER_ROWS = 5
# A list cuts long texts, so only their start is looked for.
_WORDS_COMPARED = 6
_ELLIPSES = ("…", "...")


def share_shown(page: Page, rows: Sequence[Record], index: int) -> float:
    """Return the share of a row's values that a page shows, or 0 if it is not about that row.

    It is not if it shows as much of most other rows, as the list does.
    """
    text = _text(page)
    own = _phrases(rows[index])
    nearby = rows[max(index - _OTHER_ROWS, 0) : index + _OTHER_ROWS + 1]
    others = [phrases for phrases in map(_phrases, nearby) if phrases != own]
    shown = {phrase for phrase in own if phrase in text}
    if not shown:
        return 0
    # Against each other row, only the values in which the two differ tell anything.
    leads = [_share(own - phrases, text) - _share(phrases - own, text) for phrases in others]
    return len(shown) / len(own) if not leads or median(leads) > 0 else 0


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
