"""Finds the values whose names hint at a secret, in URLs, forms, JSON, scripts and markup."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Literal, NamedTuple
from urllib.parse import unquote

_HINT = "token|secret|passw|passphrase|pwd|csrf|xsrf|nonce|sess|sid|sig|jwt|auth|key|ticket"
NAME_WITH_HINT = re.compile(_HINT, re.I)
_LONGEST_NAME = 60

# These are matched in lower case. A search for the hint is much quicker than one for a whole name.
_PAIR = re.compile(
    rf"""(?:{_HINT})(?P<name_end>[\w\]%-]{{0,30}}?)(?:
        (?:\\?["']|&quot;)? \s{{0,20}} [=:] \s{{0,20}} (?P<quote>\\?["']|&quot;)
            (?P<quoted>[^"'<>\n]{{1,4096}}?) (?P=quote)          # JSON, a script or an attribute
        | = (?P<parameter>[^\s"'&;<>\#?\\]+)                     # A URL or a form
        | %3d (?P<nested>(?:[\w.~-]|%25\w\w)+)                   # A URL within a parameter
        | "\r\n\r\n (?P<part>[^\r\n]+)                           # A multipart form
    )""",
    re.X,
)
_VALUE_GROUPS = ("quoted", "parameter", "nested", "part")
_NAME = re.compile(r"[\w.$%\[\]-]*\Z")
_PARAMETER_NAME = re.compile(r"(\A|[?&#]|&amp;|&#0?38;|;(?=\w*sess))[\w.$%\[\]-]+\Z", re.I)
_NESTED_NAME = re.compile(r"(?<=[?&#])[\w.$\[\]-]+\Z")
_FIELD = re.compile(r"<(?:input|meta)\s[^<>]*>")
_FIELD_NAME = re.compile(r"""\s(?:name|id|type)\s*=\s*["']?([^"'\s>]+)""")
_FIELD_VALUE = re.compile(r"""\s(?:value|content)\s*=\s*["']?([^"'\s>]+)""")
_SCRIPT_ESCAPE = re.compile(r"\\u00([0-9a-fA-F]{2})|\\(/)")


class NamedValue(NamedTuple):
    """A value and its name, both decoded."""

    name: str
    value: str
    span: tuple[int, int]
    """Where the value is written in the text."""
    place: Literal["member", "parameter", "field"]
    """A member of JSON or a script, a parameter of a URL or a request, or a field of a page."""


def named_values(text: str) -> Iterator[NamedValue]:
    """Yield each value whose name has a word such as `token` or `key`. Not all are secrets."""
    lower = text.encode("ascii", errors="replace").decode().lower()  # Of the same length.
    yield from _pairs(text, lower)
    yield from _fields(text, lower)


def _pairs(text: str, lower: str) -> Iterator[NamedValue]:
    """Yield the values that follow their names, as in `token=a1` or `"token": "a1"`."""
    for match in _PAIR.finditer(lower):
        lead = text[max(match.start() - _LONGEST_NAME, 0) : match.end("name_end")]
        span = match.span(next(group for group in _VALUE_GROUPS if match[group]))
        written = text[slice(*span)]
        name = unquote(_NAME.findall(lead)[0])
        if match["quoted"]:
            yield NamedValue(name, _unescaped(written), span, "member")
        elif match["part"]:
            yield NamedValue(name, _unescaped(written), span, "parameter")
        elif match["parameter"] and _PARAMETER_NAME.search(lead):
            yield NamedValue(name, unquote(written), span, "parameter")
        elif match["nested"] and (inner := _NESTED_NAME.search(name)):
            yield NamedValue(inner[0], unquote(unquote(written)), span, "parameter")


def _fields(text: str, lower: str) -> Iterator[NamedValue]:
    """Yield the values of `input` and `meta` elements, named by their `name`, `id` or `type`."""
    for field in _FIELD.finditer(lower):
        names = (text[slice(*name.span(1))] for name in _FIELD_NAME.finditer(lower, *field.span()))
        hinted = next(filter(NAME_WITH_HINT.search, names), None)
        if hinted and (value := _FIELD_VALUE.search(lower, *field.span())):
            span = value.span(1)
            yield NamedValue(hinted, unescape(text[slice(*span)]), span, "field")


def _unescaped(written: str) -> str:
    """Return a quoted value without the escapes of JSON and HTML."""
    return unescape(_SCRIPT_ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), written))
