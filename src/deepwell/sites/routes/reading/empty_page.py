"""Describes a page that has no records and does not say why."""

import re
from collections.abc import Sequence

from deepwell.digests import digest
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage

# More new prose than this is no empty frame, but content that we failed to read.
MOST_NEW_TEXT_OF_AN_EMPTY_PAGE = 120
_LONGEST_QUOTE = 200
_LONGEST_PART_OF_A_WORD = 3
_CAPTIONS = "th, caption, label, legend, nav, footer"


def appearance(view: VisiblePage, before: VisiblePage | None, words: Sequence[str]) -> str:
    """Return a digest of what a page shows, apart from numbers and the query's own words."""
    return digest([sorted(new_texts(view, before, words)), len(_picture_links(view))])


def new_texts(view: VisiblePage, before: VisiblePage | None, words: Sequence[str]) -> set[str]:
    """Return the texts that a query has brought, without numbers and the query's own words."""
    asked = "".join(f"|{_echo_pattern(word)}" for word in sorted(words, key=len, reverse=True))
    return {re.sub(rf"\d+{asked}", "", match_key(text)) for text in _texts(view) - _texts(before)}


def _echo_pattern(word: str) -> str:
    """Return a pattern for a word of the query. A short one is also inside the site's own words."""
    is_short = len(word) <= _LONGEST_PART_OF_A_WORD and word.isascii()
    return rf"\b{re.escape(word)}\b" if is_short else re.escape(word)


def message_of(view: VisiblePage, before: VisiblePage | None) -> str:
    """Return the prose that a query has brought, to quote it. Of much, its start and its end."""
    known = before.all_lines if before else frozenset()
    captions = set(view.page.document.select(_CAPTIONS))
    lines = [line for line in view.lines(captions) if line not in known]
    message = " ".join(dict.fromkeys(line for line in lines if any(map(str.isalpha, line))))
    if len(message) <= _LONGEST_QUOTE:
        return message
    half = _LONGEST_QUOTE // 2
    return f"{message[:half]} … {message[-half:]}"


def _texts(view: VisiblePage | None) -> set[str]:
    links = filter(view.shows, view.page.document.select("a, button")) if view else ()
    return {*(view.all_lines if view else ()), *map(text_of, links)}


def is_bare(view: VisiblePage, before: VisiblePage | None, words: Sequence[str]) -> bool:
    """Return whether the page has changed, yet shows no more than the frame of an empty list."""
    if not before or text_of(view.page.document) == text_of(before.page.document):
        return False
    return not _has_content(view, before, words)


def _has_content(view: VisiblePage, before: VisiblePage, words: Sequence[str]) -> bool:
    document = view.page.document
    headings = set(document.select(f"h1, h2, {_CAPTIONS}"))
    new = [line for line in view.lines(headings) if line not in before.all_lines]
    old_links = {text_of(link) for link in before.page.document.select("a")}
    links = [text for link in document.select("a") if (text := text_of(link)) not in old_links]
    # A list that is filtered where it stands shows nothing new, only less.
    is_filtered = view.page.url == before.page.url and before.all_lines - view.all_lines
    kept = view.lines(headings) if is_filtered else []
    said = f" {match_key(' '.join([*new, *links, *kept]))} "
    echoed = any(
        match_key(word) in said
        if len(word) > _LONGEST_PART_OF_A_WORD
        else f" {match_key(word)} " in said
        for word in words
    )
    blank = not document.select_one("form, th, nav, h1, h2")
    pictures = _picture_links(view) - _picture_links(before)
    return (
        echoed or blank or len(pictures) > 1 or sum(map(len, new)) > MOST_NEW_TEXT_OF_AN_EMPTY_PAGE
    )


def _picture_links(view: VisiblePage) -> set[str | None]:
    links = view.page.document.select("a[href]:has(img)")
    return {link.attr("href") for link in links if not link.closest("th, nav, header, footer")}
