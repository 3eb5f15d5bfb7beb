"""Compares texts and names by their words, whatever the case, accents and punctuation."""

import unicodedata
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from deepwell.language.regex import regex

# What people's editors and keyboards change when they copy text.
_LOOK_ALIKES = str.maketrans("‘’´“”„–—−‐", "'''\"\"\"----", "\u00ad\u200b\u200e\u200f\ufeff")
_CAMEL_HUMP = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)")
_WORD = regex(r"[^\W_]+")
_PUNCTUATION = regex(r"[!-/:-@\[-`{-~]")
_ACCENT = regex("[\u0300-\u036f]")
_UNSPACED_SCRIPT = regex("[\u0e00-\u0e7f\u2e80-\uffff]")
_CONTROL_PREFIXES = frozenset(
    {"txt", "tb", "tbx", "ddl", "cb", "cbx", "chk", "chkb", "cbo", "sel", "lst", "rb", "rbl"}
    | {"ctl", "input", "textbox", "checkbox"}
)


def fold(text: str) -> str:
    """Return the text without case, and without the differences that copying it makes."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES)).casefold()


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", fold(text))))


def words_in(text: str) -> tuple[str, ...]:
    """Return the text's words, folded and without accents."""
    return tuple(_WORD.findall(_unaccented(text)))


words_of = lru_cache(maxsize=8192)(words_in)
"""The same with a cache, for short texts."""


def match_key(text: str) -> str:
    """Return the text folded, without accents or punctuation: `Don't Care` gives `don t care`.

    Unlike `words_of`, it keeps symbols such as `€` and `★`.
    """
    return " ".join(_PUNCTUATION.sub(" ", _unaccented(text)).split())


def name_words(name: str) -> list[str]:
    """Return the words of an identifier: `txtCaseNo_2` gives case, no, 2."""
    words = words_of(_CAMEL_HUMP.sub(" ", name))
    return [word for word in words if word not in _CONTROL_PREFIXES] or list(words)


def split_identifiers(*names: str) -> str:
    """Return the words of all the identifiers as one text."""
    return " ".join(word for name in names for word in name_words(name))


def common_prefix(names: list[str]) -> str:
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in agreed)


def similarity(a: str, b: str) -> float:
    """Return how alike two texts or names are spelled, from 0 to 1."""
    first, second = "".join(name_words(a)), "".join(name_words(b))
    return SequenceMatcher(None, first, second).ratio() if first and second else 0


class _FoldedEntries(NamedTuple):
    """The entries of a word list, by how they match."""

    words: set[str]
    stems: tuple[str, ...]
    substrings: list[str]


class WordList:
    """A word list. `stem*` matches any ending, and `two_words` is a phrase."""

    def __init__(self, entries: str) -> None:
        self._entries = entries
        self._cached_search = lru_cache(maxsize=2048)(self._search)
        self._cached_fullmatch = lru_cache(maxsize=2048)(self._fullmatch)

    @cached_property
    def _folded(self) -> _FoldedEntries:
        """The entries by kind. They are folded on first use, since a run needs few lists."""
        words, stems, substrings = set(), [], []
        for entry in self._entries.split():
            folded, is_stem = " ".join(words_of(entry)), entry.endswith("*")
            if _UNSPACED_SCRIPT.match(folded):
                substrings.append(folded)
            elif " " in folded:
                substrings.append(f" {folded}" if is_stem else f" {folded} ")
            elif is_stem:
                stems.append(folded)
            else:
                words.add(folded)
        return _FoldedEntries(words, tuple(stems), substrings)

    def _search(self, text: str) -> bool:
        words = words_of(text)
        padded = f" {' '.join(words)} "
        return any(map(self.has, words)) or any(one in padded for one in self._folded.substrings)

    def has(self, word: str) -> bool:
        """Return whether one folded word is in the list."""
        words, stems, substrings = self._folded
        return word in words or word.startswith(stems) or word in substrings

    def search(self, *texts: str) -> bool:
        """Return whether an entry occurs in any of the texts."""
        return any(map(self._cached_search, texts))

    def fullmatch(self, text: str) -> bool:
        """Return whether the text has words, and all are in the list."""
        return self._cached_fullmatch(text)

    def _fullmatch(self, text: str) -> bool:
        words = words_of(text)
        whole_phrase = f" {' '.join(words)} " in self._folded.substrings
        return whole_phrase or (bool(words) and all(map(self.has, words)))

    def match(self, text: str) -> bool:
        """Return whether the text's first word is in the list."""
        return any(map(self.has, words_of(text)[:1]))
