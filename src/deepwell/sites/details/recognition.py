"""Tells a record's own page from an error page, the list or another record's page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from deepwell.language.matching import words_in, words_of
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.urls import is_url
from deepwell.records import Record

# A record's page may name the one before and the one after it.
_NEIGHBOURS_NAMED = 2
# A list cuts long texts, so only their start is looked for.
_WORDS_COMPARED = 6
_LONGEST_COMMON_TEXT = 2
_ELLIPSES = ("…", "...")


@dataclass(frozen=True)
class Recognition:
    """How far a page is about a row."""

    share: float = 0
    """The share that it shows of the values that tell the row from those near it."""
    share_of_all: float = 0
    """The share that it shows of all the row's values. Both are 0 for a list of the rows."""
    is_another: bool = False
    """Whether it is rather about one of those rows."""
    has_own_tabs: bool = False
    """Whether it links to the tabs of the row's record."""


def recognise(page: Page, row: Record, nearby: Sequence[Record]) -> Recognition:
    """Return how far a page is about a row, and not about the `nearby` rows of its list."""
    text = _text(page)
    own, *others = _distinct_phrases([row, *nearby])
    share, share_of_all = _share(own or _phrases(row), text), _share(_phrases(row), text)
    headings = _padded(map(text_of, page.document.select("h1, h2, h3")))
    if _share(own, headings) > max((_share(other, headings) for other in others), default=0):
        return Recognition(share, share_of_all)
    shares = [_share(phrases, text) for phrases in others if phrases]
    if len(shares) > _NEIGHBOURS_NAMED and min(shares) >= share > 0:
        return Recognition()
    fits_another = any(_share(_phrases(other), text) > share_of_all for other in nearby)
    return Recognition(share, share_of_all, fits_another and max(shares, default=0) > 2 * share)


def _distinct_phrases(rows: Sequence[Record]) -> list[set[str]]:
    """Return the phrases of each row that no other has."""
    phrases = list(map(_phrases, rows))
    counts = Counter(phrase for own in phrases for phrase in own)
    distinct = [{phrase for phrase in own if counts[phrase] == 1} for own in phrases]
    # Any page may have a "3" or a "No", so these count only where a row has nothing else.
    return [
        {one for one in own if len(one.strip()) > _LONGEST_COMMON_TEXT} or own for own in distinct
    ]


def _share(phrases: set[str], text: str) -> float:
    return sum(phrase in text for phrase in phrases) / len(phrases) if phrases else 0


def _text(page: Page) -> str:
    """Return a page's words, with its title and what its boxes hold."""
    document = page.document
    titles = (title.text for title in document.select("title"))
    boxes = document.select("input[value]:not([type=hidden i])")
    return _padded([text_of(document), *titles, *(box.attr("value") or "" for box in boxes)])


def _padded(texts: Iterable[str]) -> str:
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
