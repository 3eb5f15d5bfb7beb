"""Controls whose words say little, but whose request plainly asks for more of this list."""

import re
from urllib.parse import parse_qsl, urlsplit

from deepwell.pages.addresses import absolute
from deepwell.sites.paging import words
from deepwell.sites.paging.controls import Pressable

Pairs = set[tuple[str, str]]


def _request(control: Pressable) -> tuple[str, Pairs] | None:
    """The path and parameters of a link, or of a button whose form has only hidden fields."""
    if control.url:
        parts = urlsplit(control.url)
        return parts.path, set(parse_qsl(parts.query))
    form = control.element.closest("form") if control.element.matches("button, input") else None
    if not form or len(form.select("button, select, textarea, input:not([type=hidden i])")) > 1:
        return None
    action = absolute(control.view.page.base_url, form.attr("action") or "") or ""
    fields = ((each.attr("name"), each.attr("value")) for each in form.select("input"))
    return urlsplit(action).path, {(name, value) for name, value in fields if name and value}


def _change(control: Pressable) -> tuple[Pairs, Pairs] | None:
    """What it adds to the list's address and what it drops, if it leads to the same list."""
    here, request = urlsplit(control.view.page.url or ""), _request(control)
    if not request or not here.path or request[0] != here.path:
        return None
    ours = set(parse_qsl(here.query))
    return request[1] - ours, ours - request[1]


def counts_on(control: Pressable, position: int) -> bool:
    """Whether it asks for the next page by its number."""
    added, _ = _change(control) or (set(), set())
    paged = [value for name, value in added if words.PAGE_PARAMETER.fullmatch(name)]
    # After a POST the address has no parameters, so all of a form's fields seem new.
    return paged == [str(position + 1)] and (len(added) == 1 or not control.url)


def skips(control: Pressable, given: int) -> bool:
    """Whether it asks for the same list from the record after those given."""
    added, dropped = _change(control) or (set(), set())
    if len(added) != 1 or control.label.strip("[]() ").isdecimal() or given < 5:
        return False
    ((name, value),) = added
    # A facet's id or a page size may be the same number, but then its label says so.
    is_wordless = not any(map(str.isalpha, control.label + control.hint))
    is_named = words.OFFSET_PARAMETER.search(name) or is_wordless
    is_offset = bool(is_named) and value in (str(given), str(given + 1))
    return is_offset and all(other == name for other, _ in dropped)


def shows_all(control: Pressable) -> bool:
    """Whether it offers the whole list. "Show all" may also drop the query, so it must keep it."""
    if not words.ALL.fullmatch(re.sub(r"[\W_]+", " ", control.label).strip()):
        return False
    change = _change(control)
    is_asked = bool(urlsplit(control.view.page.url or "").query)
    return bool(change and change[0] and not change[1] and is_asked and control.setting != "other")
