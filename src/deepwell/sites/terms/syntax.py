"""The query syntax: `word`, `key=value`, `key:operator=value`, `key=low..high`, `key==as typed`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from deepwell.errors import UsageError
from deepwell.language.regex import regex

Query = str | Mapping[str, object] | Iterable["str | Term"]

# An operator such as >= or != has an equals sign of its own.
_TERM = regex(r"(?P<key>[^=]*?)(?::(?P<operator>[<>!]?=(?==)|[^=:]*))?=(?P<value>.*)", re.S)
# Text copied from a page or a spreadsheet brings no-break and zero-width spaces with it.
_PLAIN_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ", "\u200b\u2060\ufeff")


@dataclass(frozen=True)
class Term:
    """One word or condition of a query."""

    key: str | None
    """None for a bare word."""
    value: str
    operator: str | None = None
    verbatim: bool = False
    """Whether the value goes to the site as typed, not read as a range, a list or a date."""
    date_format: str | None = field(default=None, repr=False, compare=False)
    """How to write a date into a box that shows no format."""

    def __str__(self) -> str:
        if self == Term(None, self.value) and "=" not in self.value:
            return self.value
        reads_as_operator = (self.key or "").endswith(("<", ">", "!")) or ":" in (self.key or "")
        operator = f":{self.operator or ''}" if self.operator or reads_as_operator else ""
        if self.verbatim and operator in (":", ":<", ":>", ":!"):
            operator += " "  # Or it would join the equals sign.
        return f"{self.key or ''}{operator}={'=' * self.verbatim}{self.value}"


def parse_term(text: str) -> Term:
    if not text.isprintable() and re.search(r"[\x00\ud800-\udfff]", text):
        raise UsageError(f"{text!r} is not valid text. Check your terminal's encoding.")
    match = _TERM.fullmatch(text)
    if not match:
        return Term(None, _plain(text))
    key, operator, value = match["key"], match["operator"], match["value"]
    key = _plain(key).strip(" :")
    if operator is None and key.endswith(("<", ">", "!")):
        key, operator = key[:-1].strip(" :"), f"{key[-1]}="
    verbatim = value.startswith("=")
    value = value[1:] if verbatim else _plain(value)
    return Term(key or None, value, (operator or "").strip() or None, verbatim)


def _plain(text: str) -> str:
    """Return the text as a keyboard would type it, with plain spaces and composed accents."""
    return unicodedata.normalize("NFC", text.translate(_PLAIN_SPACES))


def parse_query(query: Query | None) -> tuple[Term, ...]:
    """Return the terms of one string, a list of them, or a mapping such as {"price:gt": 10}."""
    if query is None:
        return ()
    if isinstance(query, Mapping):
        query = [f"{key}={_typed(value)}" for key, each in query.items() for value in _each(each)]
    terms = [query] if isinstance(query, str) else query
    return tuple(term if isinstance(term, Term) else parse_term(term) for term in terms)


def _each(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _typed(value: object) -> str:
    text = "" if value is None else str(value)
    return f"={text}" if text.startswith("=") else text
