"""Recognises paging controls by the request that they make, where their words say little."""

import re
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from deepwell.language import paging
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.paging.clickables import Clickable

_SMALLEST_PAGE = 5

_NO_CURSOR = regex(r"/.*|http.*|\d{4}(?:-\d\d){0,2}")

Pairs = set[tuple[str, str]]


def _request(control: Clickable) -> tuple[str, Pairs] | None:
    """Return the path and parameters of a link, or of a button with only hidden fields."""
    if control.url:
        parts = urlsplit(control.url)
        return parts.path, set(parse_qsl(parts.query))
    form = control.element.closest("form") if control.element.matches("button, input") else None
    if not form or len(form.select("button, select, textarea, input:not([type=hidden i])")) > 1:
        return None
    action = resolve_url(control.view.page.base_url, form.attr("action") or "") or ""
    fields = ((each.attr("name"), each.attr("value")) for each in form.select("input"))
    return urlsplit(action).path, {(name, value) for name, value in fields if name and value}


def _change(control: Clickable) -> tuple[Pairs, Pairs] | None:
    """Return the parameters that it adds and drops, if it leads to the same list."""
    here, request = urlsplit(control.view.page.url or ""), _request(control)
    if not request or not here.path or request[0] != here.path:
        return None
    ours = set(parse_qsl(here.query))
    return request[1] - ours, ours - request[1]


def increments_page_parameter(control: Clickable, position: int) -> bool:
    """Return whether it asks for the next page by its number."""
    added, _ = _change(control) or (set(), set())
    paged = [value for name, value in added if paging.PAGE_PARAMETER.fullmatch(name)]
    # After a POST the address has no parameters, so all of a form's fields seem new.
    return paged == [str(position + 1)] and (len(added) == 1 or not control.url)


def advances_offset(control: Clickable, given: int) -> bool:
    """Return whether it asks for the same list from a later offset, cursor or page."""
    added, dropped = _change(control) or (set(), set())
    said = f"{control.label} {control.hint}"
    if len(added) != 1 or control.label.strip("[]() ").isdecimal() or _points_back(said):
        return False
    ((name, value),) = added
    if control.context == "other" or any(other != name for other, _ in dropped):
        return False
    if paging.PAGE_PARAMETER.fullmatch(name):
        # Some sites count their pages from 0.
        return value.isdecimal() and str(int(value[:9]) - 1) == dict(dropped).get(name, "0")
    if value in (str(given), str(given + 1)) and given >= _SMALLEST_PAGE:
        # A facet's id may be the same number, but then it has a label.
        return bool(paging.OFFSET_PARAMETER.search(name)) or not any(map(str.isalpha, said))
    return bool(paging.CURSOR_PARAMETER.fullmatch(name)) and not _NO_CURSOR.fullmatch(value)


def _points_back(said: str) -> bool:
    return bool(paging.PREVIOUS.search(said)) or any(sign in said for sign in paging.BACK_ARROWS)


def follows_counter(control: Clickable, position: int) -> bool:
    """Return whether it is the second of two wordless buttons around "2 of 5"."""
    if control.label or control.hint or control.context == "other":
        return False
    before = list(islice(control.element.previous_siblings, 4))
    has_twin = any(isinstance(node, Element) and node.tag == control.element.tag for node in before)
    counter = paging.COUNTER.fullmatch(
        next(filter(None, (text_of(node).strip() for node in before)), "")
    )
    return bool(has_twin and counter and position == int(counter[1]) < int(counter[2]))


def shows_all(control: Clickable) -> bool:
    """Return whether it offers the whole list. "Show all" must keep the query to count."""
    if not paging.ALL.fullmatch(re.sub(r"[\W_]+", " ", control.label).strip()):
        return False
    change = _change(control)
    is_asked = bool(urlsplit(control.view.page.url or "").query)
    return bool(change and change[0] and not change[1] and is_asked and control.context != "other")
