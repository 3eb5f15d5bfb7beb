"""The query syntax: `word`, `key=value`, `key:operator=value`, `key>low`, `key=low..high`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from deepwell.errors import UsageError
from deepwell.language.regex import regex
from deepwell.sites.terms.cells import cell_text, is_missing
from deepwell.sites.terms.range_ends import RangeEnds

Query = str | Mapping[str, object] | Iterable["str | Term"]

# An operator such as >= or != has an equals sign of its own.
_TERM = regex(r"(?P<key>[^=]*?)(?::(?P<operator>[<>!]?=(?==)|[^=:]*))?=(?P<value>.*)", re.S)
_COMPARISON = regex(r"\s*(?P<key>\w[^<>≤≥≠]*)(?P<sign><>|[<>≤≥≠])\s*(?P<value>\S.*)", re.S)
_COMPARISON_NAMES = {">": "gt", "<": "lt", "≥": "gte", "≤": "lte", "≠": "ne", "<>": "ne"}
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
    range_ends: RangeEnds | None = field(default=None, repr=False, compare=False)
    """How the site takes the ends of this range of days."""

    def __str__(self) -> str:
        reads_as_condition = "=" in self.value or _COMPARISON.fullmatch(self.value)
        if self == Term(None, self.value) and not reads_as_condition:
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
        return _word_or_comparison(_plain(text))
    key, operator, value = match["key"], match["operator"], match["value"]
    key = _plain(key).strip(" :")
    if operator is None and key.endswith(("<", ">", "!")):
        key, operator = key[:-1].strip(" :"), f"{key[-1]}="
    verbatim = value.startswith("=")
    value = value[1:] if verbatim else _plain(value)
    return Term(key or None, value, (operator or "").strip() or None, verbatim)


def _word_or_comparison(text: str) -> Term:
    match = _COMPARISON.fullmatch(text)
    if not match:
        return Term(None, text)
    return Term(match["key"].strip(" :"), match["value"].strip(), _COMPARISON_NAMES[match["sign"]])


def _plain(text: str) -> str:
    """Return the text as a keyboard would type it, with plain spaces and composed accents."""
    return unicodedata.normalize("NFC", text.translate(_PLAIN_SPACES))


def parse_query(query: Query | None) -> tuple[Term, ...]:
    """Return the terms of one string, a list of them, or a mapping such as {"price:gt": 10}.

    In a mapping, None clears a default. A data frame's missing value sets nothing.
    """
    if query is None:
        return ()
    mapping = as_mapping(query)
    if mapping is not None:
        return tuple(
            _keyed_term(str(key), value)
            for key, values in mapping.items()
            for value in _given_values(values)
        )
    return tuple(
        term if isinstance(term, Term) else parse_term(cell_text(term))
        for term in _given_values(query)
        if term is not None
    )


def as_mapping(query: Any) -> Mapping[Any, object] | None:
    """Return a mapping, a named tuple or a data frame's row as a mapping, and else None."""
    if hasattr(query, "_asdict"):
        return dict(query._asdict())
    return dict(query.items()) if hasattr(query, "items") else None


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _given_values(given: Any) -> list[object]:
    values = given if is_collection(given) else [given]
    return [value for value in values if not is_missing(value)]


def _keyed_term(key: str, value: object) -> Term:
    text = "" if value is None else cell_text(value)
    if text.startswith("="):
        text = f"={text}"
    if key.endswith(("<", ">")) and ":" not in key:
        # Joined to the equals sign, it would include the bound.
        key = f"{key[:-1]}:{_COMPARISON_NAMES[key[-1]]}"
    return parse_term(f"{key}={text}")
