"""Reads a reply: its objects or its piece of HTML, its total, and its way to the next page."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any
from urllib.parse import unquote_plus

import webencodings

from deepwell.fetching.messages import Request, Response
from deepwell.language import replies as names
from deepwell.language.regex import regex
from deepwell.pages.page import Page, charset_of
from deepwell.sites.routes.api.pointers import as_text, keys_of, leaves, value_at, with_value

BODY, HEADERS, LAST, ATTRIBUTES = "/body", "/headers", "/last", "/attributes"
_NEXT_LINK = regex(r"<([^>]*)>[^,]*rel=\"?next", re.I)
# Some servers start JSON with this, so that no other site can run it as a script.
_GUARD = regex(rb"\A\s*(\)\]\}',?|for\s*\(;;\);|while\s*\(1\);)")


def json_in(body: bytes | str, *, keeps_digits: bool = False) -> Any:
    """Return the object or the list that a body holds, or None.

    With `keeps_digits`, a decimal that a float cannot hold stays the text that it was sent as.
    """
    source = _GUARD.sub(b"", body, 1) if isinstance(body, bytes) else body
    try:
        found = json.loads(source, parse_float=_exact_number if keeps_digits else float)
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return found if isinstance(found, dict | list) else None


def _exact_number(text: str) -> float | str:
    number = float(text)
    # Some servers write a float with 17 digits, where fewer would give the same one.
    is_exact = Decimal(text) in (Decimal(repr(number)), Decimal(f"{number:.17g}"))
    return number if is_exact else text


def header_values(response: Response) -> dict[str, str]:
    """Return a response's headers by name, with the next link and the total that they may hold."""
    headers = dict(response.headers)
    headers.pop("set-cookie", None)
    if link := _NEXT_LINK.search(headers.get("link", "")):
        headers["link next"] = link[1]
    headers["content-range total"] = headers.get("content-range", "").partition("/")[2]
    return headers


@dataclass(frozen=True)
class Reply:
    """A response, as the tree that an API's pointers name places in.

    `/body` is its JSON or its text, and `/headers` its headers. `/last` is its last object, and
    `/attributes/NAME` the last value of an attribute in its HTML.
    """

    response: Response
    records: str
    """Where its records are."""
    request: Request | None = None

    @cached_property
    def body(self) -> Any:
        found = json_in(self.response.body)
        if found is not None:
            return found
        charset = charset_of(self.response.header("content-type") or "") or "utf-8"
        return webencodings.decode(self.response.body, webencodings.lookup(charset) or "utf-8")[0]

    @cached_property
    def items(self) -> Any:
        """Its list of objects or its HTML, or whatever else stands in their place."""
        return value_at({"body": self.body}, self.records)

    @property
    def exact_items(self) -> Any:
        """Its list of objects, with all the digits of their numbers."""
        return value_at({"body": json_in(self.response.body, keeps_digits=True)}, self.records)

    def has_records(self, *, is_html: bool) -> bool:
        """Return whether a list, or else a text, stands in the place of its records."""
        return isinstance(self.items, str if is_html else list)

    def was_sent(self, text: str) -> bool:
        """Return whether its request has a text as a whole word."""
        request = self.request or Request(self.response.url)
        sent = unquote_plus(f"{request.url} {request.body.decode(errors='replace')}")
        return bool(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", sent, re.I))

    @cached_property
    def tree(self) -> dict[str, Any]:
        tree = {"body": self.body, "headers": header_values(self.response)}
        if isinstance(self.items, list):
            return tree | {"last": next(reversed(self.items), None)}
        return tree | {"attributes": _attributes(self.items) if isinstance(self.items, str) else {}}

    def outer_values(self) -> dict[str, Any]:
        """Return the values outside its records, by pointer."""
        return leaves(self.tree, self.records)

    def count_at(self, pointer: str) -> int | None:
        text = as_text(value_at(self.tree, pointer))
        return int(text) if re.fullmatch(r"\d{1,12}", text, re.A) else None

    def with_items(self, items: list[Any]) -> Response:
        """Return the response with other objects."""
        body = with_value({"body": self.body}, self.records, items)["body"]
        return Response(self.response.url, 200, self.response.headers, json.dumps(body).encode())


def _attributes(html: str) -> dict[str, str]:
    """Return the values that a script may read from a piece of HTML, by element and name."""
    found = {}
    for element in Page(f"<table>{html}").document.iter_elements():
        label = element.attr("rel") or element.attr("name") or element.attr("id") or ""
        label = label or (element.attr("class") or "").partition(" ")[0]
        for name in element.attrs:
            if name in ("href", "value") or "-" in name:
                found[f"{element.tag} {label} {name}"] = element.attr(name) or ""
    return found


def names_total(pointer: str) -> bool:
    """Return whether a place is named like a count of all records, as `/hits/total/value` is."""
    keys = keys_of(pointer)
    return bool(keys and names.TOTAL.fullmatch(keys[-1 - (keys[-1] == "value" and len(keys) > 1)]))
