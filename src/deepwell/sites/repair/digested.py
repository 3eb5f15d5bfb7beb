"""Keeps sample values as digests, and finds their text again on a page that still shows it.

`$9.50` is stored as `$«price 3 5f0c1d2e3a4b5c6d 7e8f»`: its kind, the length and the digest of its
letters and digits, and a short digest of its exact spelling. The signs around it stay as they are.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeVar, cast

from deepwell.credentials import without_tokens
from deepwell.digests import digest
from deepwell.language.ages import is_age
from deepwell.language.regex import regex
from deepwell.language.value_types import value_key
from deepwell.pages.page import Page
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS, collapse_whitespace
from deepwell.pages.tree import Element, Text
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.wrappers.values.text import URL_ATTRIBUTES, absolute_link

T = TypeVar("T")

_DIGESTED = regex(r"([\W_]*)«(\w+) (\d+) ([0-9a-f]{16}) ([0-9a-f]{4})»([\W_]*)")
_SIGNS_AROUND = regex(r"([\W_]{0,8}).*?([\W_]{0,8})", re.S)
_WORD = regex(r"\d+|[\u2e80-\ud7ff]|[^\W\d_\u2e80-\ud7ff]+")
_DATES = r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d? \w{3,9}\.?,? \d{4}|\w{3,9}\.? \d\d?\w{0,2},? \d{4}"
_KINDS = (
    ("link", re.compile(r"(?:https?:/)?/\S*")),
    ("date", re.compile(rf"(?:{_DATES})\b.{{0,16}}")),
    ("price", re.compile(r"\D{0,4}[$€£¥₹] ?\d[\d., ]*|\d[\d., ]*[$€£¥₹]")),
    ("number", re.compile(r"[-+(#]?\d[\d.,: ]*[%)]?")),
)


def kind_of(value: object) -> str:
    """Return `link`, `date`, `price`, `number`, `text`, `record` or `empty`."""
    if isinstance(value, list):
        return kind_of(value[0]) if value else "empty"
    if not isinstance(value, str):
        return "empty" if value is None else "record" if isinstance(value, dict) else "number"
    if stored := _DIGESTED.fullmatch(value):
        return stored[2]
    kinds = (kind for kind, shape in _KINDS if shape.fullmatch(value))
    return "date" if is_age(value) else next(kinds, "text")


def letters(value: object) -> str:
    """Return a value's letters and digits, by which it is compared. A link loses its host."""
    if isinstance(value, list | dict):
        return "".join(map(letters, value.values() if isinstance(value, dict) else value))
    return "" if value is None else _letters(str(value))


@lru_cache(maxsize=2000)
def _letters(text: str) -> str:
    return folded(re.sub(r"^\w+://[^/]*", "", without_tokens(text)) if is_url(text) else text)


def folded(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def is_digested(value: object) -> bool:
    return isinstance(value, str) and bool(_DIGESTED.fullmatch(value))


def stored_letters(value: str) -> str:
    """Return the digest of a stored value's letters, which its other spellings share."""
    stored = _DIGESTED.fullmatch(value)
    return stored[4] if stored else digest(letters(value))


def _mapped(value: Any, function: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(each, function) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_mapped(each, function) for each in value)
    return function(value) if isinstance(value, str) else value


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def _spelling(text: str) -> str:
    return digest(value_key(without_tokens(text)))[:4]


def _digested(text: str) -> str:
    if not (key := letters(text)) or is_age(text) or is_digested(text):
        return text
    before, after = cast(re.Match[str], _SIGNS_AROUND.fullmatch(text)).groups()
    if (kind := kind_of(text)) == "link":
        before = after = ""
    return f"{before}«{kind} {len(key)} {digest(key)} {_spelling(text)}»{after}"


def digested(value: T) -> T:
    """Return JSON-like data with a digest in place of each text."""
    return cast(T, _mapped(value, _digested))


def recovered(samples: Sequence[Record], page: Page, read: Iterable[Record] = ()) -> list[Record]:
    """Return the samples with the text of each value that the page has. The rest stay digests.

    `read` are records from that page, among whose values the search is quickest.
    """
    stored = {m[0]: m for m in map(_DIGESTED.fullmatch, _texts(list(samples))) if m}
    known = {_digested(text): text for text in _texts(list(read))} if stored else {}
    if missing := [match for text, match in stored.items() if text not in known]:
        found = _phrases(page, {int(one[3]) for one in missing}, {one[4] for one in missing})
        wholes = defaultdict(list)
        for text in _whole_values(page):
            wholes[digest(letters(text))].append(text)
        for one in missing:
            options = [one[1] + phrase + one[6] for phrase in found[one[4]]]
            is_link = one[2] == "link"
            others = [text for text in wholes[one[4]] if is_link == (kind_of(text) == "link")]
            options = others if is_link else options + others
            exact = (text for text in (*options, *wholes[one[4]]) if _spelling(text) == one[5])
            known[one[0]] = next(exact, options[0] if options else one[0])
    return cast(list[Record], _mapped(list(samples), lambda text: known.get(text, text)))


def _whole_values(page: Page) -> Iterable[str]:
    """Yield each attribute's value, and each text that is an address."""
    for element in page.document.iter_elements():
        first = next(iter(element.children), None)
        if isinstance(first, Text) and first.data.lstrip().startswith(("http", "/")):
            yield collapse_whitespace(element.text)
        for name in element.attrs:
            if name not in ("class", "style") and (value := element.attr(name)):
                value = collapse_whitespace(value)
                yield absolute_link(value, page.base_url) if name in URL_ATTRIBUTES else value


def _phrases(page: Page, lengths: set[int], wanted: set[str]) -> dict[str, list[str]]:
    """Return, by digest, each run of the page's words that is one of the wanted values."""
    pieces = []
    for node in page.document.descendants:
        if isinstance(node, Element):
            pieces.append(" " * (node.tag in BLOCK_TAGS))
        elif isinstance(node, Text) and getattr(node.parent, "tag", "") not in UNSEEN_TAGS:
            pieces += (node.data, "\0")  # A tag may stand between two values.
    text = "".join(pieces)
    words = list(_WORD.finditer(text))
    keys = [folded(word[0]) for word in words]
    offsets, joined = [0, *accumulate(map(len, keys))], "".join(keys)
    ending_at = dict(zip(offsets[1:], words, strict=True))
    found = defaultdict(list)
    for word, start in zip(words, offsets, strict=False):
        for end in ending_at.keys() & {start + length for length in lengths}:
            if (key := digest(joined[start:end])) in wanted:
                phrase = text[word.start() : ending_at[end].end()].replace("\0", "")
                found[key].append(collapse_whitespace(phrase))
    return found
