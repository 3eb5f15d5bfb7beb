"""Picks words from a page of results that may match other records too."""

import re
from collections import Counter
from collections.abc import Sequence

from deepwell.language import forms, messages
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.reading.totals import read_stated

_WORD = regex(r"(?<![\w/.@-])[^\W\d_]{3,}(?![\w/@:-])")
_FRAME = "nav, header, footer, label, button"
_MOST_WORDS = 2
_SHORTEST_WORD_OF_A_SITE = 5
_WORDS_NEAR_A_HIT = 25
_RECORDS_SAMPLED = 30


def related_words(page: PageRecords, before: VisiblePage | None, asked: Sequence[str]) -> list[str]:
    """Return a few words that stand near the `asked` ones, common nouns before names."""
    rows = zip(page.spans[:_RECORDS_SAMPLED], page.texts, strict=False)
    hits = [span for span, text in rows if any(word in text for word in asked)]
    hits = hits or [[link] for link in _links_with(page.view, asked)]
    nodes = [node for span in hits for node in span] or [page.view.page.document]
    text = " ".join(map(text_of, nodes))
    for line in () if hits else page.view.all_lines:
        if read_stated([line], 0).totals:
            text = text.replace(line, " ")
    words = _WORD.findall(text)
    known = set(match_key(text_of(before.page.document)).split()) if before else set()
    places = [at for at, word in enumerate(words) if match_key(word) in asked] or [0]

    def distance(at: int) -> int:
        return min(abs(at - place) for place in places)

    near = [at for at in range(len(words)) if distance(at) <= _WORDS_NEAR_A_HIT]
    # In several records, a word that many have is the likeliest to be in others too.
    counts = Counter(words) if len(hits) > 1 else Counter[str]()
    near.sort(
        key=lambda at: (
            not words[at].islower(),
            len(words[at]) < 4,
            -counts[words[at]],
            distance(at),
        )
    )
    usable = _usable([words[at] for at in near], asked)
    usable.sort(key=lambda word: not hits and match_key(word) in known)
    return list(dict.fromkeys([*_other_parts_of_names(text, asked)[:1], *usable]))[:_MOST_WORDS]


def _other_parts_of_names(text: str, asked: Sequence[str]) -> list[str]:
    """Return "river" for the name "river-mill", if the site has found it by "mill"."""
    names = [name.lower().split("-") for name in re.findall(r"\w+(?:-\w+)+", text)]
    found = [parts for parts in names if any(match_key(part) in asked for part in parts)]
    parts = [part for parts in found for part in parts if match_key(part) not in asked]
    return sorted(set(filter(_WORD.fullmatch, parts)), key=lambda part: (-len(part), part))


def _links_with(view: VisiblePage, asked: Sequence[str]) -> list[Node]:
    """Return the links that show an asked word among others, as the title of a lone hit does."""
    links = filter(view.shows, view.page.document.select("a[href]"))
    words = {link: set(match_key(text_of(link)).split()) for link in links}
    return [link for link, own in words.items() if own & set(asked) and own - set(asked)]


def words_of_site(view: VisiblePage) -> list[str]:
    """Return words of a page's own content, the commonest first. A search may well find them."""
    document = view.page.document
    links = [link for link in document.select("a") if view.shows(link) and not link.closest(_FRAME)]
    texts = [*view.lines(set(document.select(_FRAME))), *map(text_of, links)]
    words = _WORD.findall(" ".join(texts).lower())
    counts = Counter(word for word in words if len(word) >= _SHORTEST_WORD_OF_A_SITE)
    return _usable([word for word, _ in counts.most_common()], ())


def _usable(words: Sequence[str], asked: Sequence[str]) -> list[str]:
    """Return the words in lower case, without those that were asked or are about searching."""
    by_key = {match_key(word): word.lower() for word in words}
    return [
        word for key, word in by_key.items() if key not in asked and not _is_about_the_page(key)
    ]


def _is_about_the_page(word: str) -> bool:
    lists = (
        forms.FILLER,
        forms.LOGIC,
        forms.COMPARING,
        forms.RESULTS,
        forms.RESULT_COUNT,
        forms.UNITS,
        forms.FIELDS,
    )
    return bool(messages.ABOUT_SEARCHING.search(word)) or any(each.has(word) for each in lists)
