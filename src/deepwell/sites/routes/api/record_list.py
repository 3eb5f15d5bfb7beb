"""Finds which list of a JSON answer has the records: the one that changes with the query."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request
from deepwell.fetching.session import Session
from deepwell.language import replies as names
from deepwell.language.matching import match_key
from deepwell.sites.routes.api.json_answer import json_shown, lists_in
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of, value_at
from deepwell.sites.routes.document import Document
from deepwell.sites.terms.contrasts import nonsense_like

log = logging.getLogger(__name__)


class Contrast:
    """The answers to a search with a nonsense word and with none. Each is fetched if needed.

    `values` are those that the form sent. With no form, the address's own are tried.
    """

    def __init__(self, session: Session, document: Document, values: Sequence[str]) -> None:
        self._session, self._referrer = session, document.url
        pages = [exchange.request for exchange in document.exchanges if exchange.navigation]
        self._request = pages[-1] if pages else Request(document.url or "")
        sent = [value for _, value in self._pairs()]
        body = match_key(str(json_shown(document.view.page)))
        words = [v for v in values if any(v in one for one in sent)] or [
            value for value in sent if re.fullmatch(r"[^\W\d][\w ]{2,}", value)
        ]
        self.word = max(words, key=lambda v: body.count(match_key(v)), default="")
        self.nonsense = nonsense_like(self.word) or ""

    @cached_property
    def for_nonsense(self) -> Any:
        return self._answer(self.nonsense) if self.nonsense else None

    @cached_property
    def for_all(self) -> Any:
        return self._answer("") if self.word else None

    def _pairs(self) -> list[tuple[str, str]]:
        request = self._request
        is_form = "urlencoded" in (request.header("content-type") or "")
        text = request.body.decode(errors="replace") if is_form else urlsplit(request.url).query
        return parse_qsl(text, keep_blank_values=True)

    def _answer(self, word: str) -> Any:
        """Return the JSON for the same search with another word, or None if that fails."""
        request = self._request
        pairs = urlencode([(name, value.replace(self.word, word)) for name, value in self._pairs()])
        if request.method == "GET":
            request = Request(urlsplit(request.url)._replace(query=pairs).geturl())
        elif self.word in unquote_plus(request.body.decode(errors="replace")):
            kind = ("Content-Type", "application/x-www-form-urlencoded")
            request = replace(request, body=pairs.encode(), headers=(kind,))
        else:
            return None
        log.info("Control query '%s', to see what in the answer changes with the query.", word)
        try:
            page = Document.fetch(self._session, request, self._referrer).view.page
        except DeepwellError:
            return None
        return json_shown(page) if page.status < 400 else None


def record_lists(body: Any, contrast: Contrast) -> list[str]:
    """Return the places that may have the records, the likeliest first. One is a sure choice."""
    lists = lists_in(body)
    places = _likeliest_lists(body, contrast)
    if places[1:] or not (items := lists[places[0]]):
        return places
    # An answer with no records may still have a list, of suggestions or of its columns.
    empty = [at for at in lists if not lists[at]]
    if empty and not _is_named_list(places[0]) and not value_at(contrast.for_all, places[0]):
        filled = [at for at in empty if value_at(contrast.for_all, at)]
        return filled or [*places, *filter(_is_named_list, empty)]
    if not _has_word(items, contrast.word) and value_at(contrast.for_nonsense, places[0]) == items:
        for_all = lists_in(contrast.for_all)
        return [at for at in for_all if for_all[at] and at not in lists] or places
    return places


def _is_named_list(place: str) -> bool:
    return bool(names.LIST.fullmatch(name_of(place)))


def _has_word(items: Sequence[Any], word: str) -> bool:
    """Return whether most of these objects have a word."""
    key = match_key(word)
    texts = (" ".join(map(as_text, leaves(item).values())) for item in items)
    return bool(key) and 2 * sum(key in match_key(text) for text in texts) > len(items)


def _likeliest_lists(body: Any, contrast: Contrast) -> list[str]:
    """Return the answer's lists that pass the most telling tests, the largest first."""
    lists = lists_in(body)
    counts = {value for value in leaves(body).values() if type(value) is int}

    def changes(at: str) -> bool:
        """Return whether a list is another one for a nonsense word, or else for no word."""
        if (none := contrast.for_nonsense) is None:
            return False
        other = value_at(none, at)
        if other:
            # A list may repeat the query, or offer near matches for any word.
            return other != lists[at] and contrast.nonsense not in str(other) and bool(lists[at])
        if lists[at]:
            return True
        is_like_nonsense = all(bool(lists[one]) == bool(value_at(none, one)) for one in lists)
        return is_like_nonsense and bool(value_at(contrast.for_all, at))

    def has_word(at: str) -> bool:
        return _has_word(lists[at], contrast.word)

    places = list(lists)
    # An empty list, such as one of notes, is not the records beside a list that answers the query.
    filled = [at for at in places if lists[at]]
    if not filled or (len(filled) == 1 and len(lists[filled[0]]) > 1 and has_word(filled[0])):
        return (filled or places)[:1]
    tests: list[Callable[[str], bool]] = [
        changes,
        has_word,
        lambda at: len(lists[at]) > 1 and len(lists[at]) in counts,
        _is_named_list,
    ]
    for test in tests:
        if len(places) > 1:
            places = list(filter(test, places)) or places
    return sorted(places, key=lambda at: -len(leaves(lists[at])))
