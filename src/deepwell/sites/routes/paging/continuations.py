"""Recognises paging controls by the request that they make, where their words say little."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from deepwell.language import actions, paging
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.paging.clickables import Clickable
from deepwell.sites.routes.paging.next_features import follows
from deepwell.sites.terms.page_size import is_usual_page_size

_SMALLEST_PAGE = 5
_MOST_WORDS_FOR_NEXT = 2
_NO_CURSOR = regex(r"/.*|http.*|\d{4}(?:-\d\d){0,2}")
_NUMBER_OR_PARAMETER = regex(r"[\d?]")
_OPAQUE = regex(r"(?=.*[\d=])\S{6,}|\S{20,}")


@dataclass(frozen=True)
class Change:
    """A parameter, or a number in the path, that a control gives another value."""

    name: str
    old: str | None
    new: str
    is_in_path: bool = False


@dataclass(frozen=True)
class RequestChanges:
    """How a control's request differs from the address of its page."""

    control: Clickable
    changes: Sequence[Change]
    drops_a_parameter: bool


def request_changes(control: Clickable) -> RequestChanges | None:
    """Return what a control changes, or None if it leaves the list or a script works it."""
    href = control.element.attr("href")
    if href and not _NUMBER_OR_PARAMETER.search(href):
        return None
    here, request = urlsplit(control.view.page.url or ""), _request(control)
    if not request or not here.path:
        return None
    path, theirs = request
    in_path = _change_in_path(here.path, path) if path != here.path else None
    if path != here.path and not in_path:
        return None
    ours = parse_qsl(here.query)
    changes = [
        Change(name, dict(ours).get(name), new) for name, new in theirs if (name, new) not in ours
    ]
    if in_path:
        changes.append(in_path)
    dropped = dict(ours).keys() - dict(theirs).keys()
    return RequestChanges(control, changes, drops_a_parameter=bool(dropped))


def _request(control: Clickable) -> tuple[str, list[tuple[str, str]]] | None:
    """Return the path and parameters of a link, or of a button with only hidden fields."""
    if control.url:
        parts = urlsplit(control.url)
        return parts.path, parse_qsl(parts.query)
    form = control.element.closest("form") if control.element.matches("button, input") else None
    if not form or len(form.select("button, select, textarea, input:not([type=hidden i])")) > 1:
        return None
    action = resolve_url(control.view.page.base_url, form.attr("action") or "") or ""
    fields = ((field.attr("name"), field.attr("value")) for field in form.select("input"))
    return urlsplit(action).path, [(name, value) for name, value in fields if name and value]


def _change_in_path(here: str, there: str) -> Change | None:
    """Return the last number of a path, as in `/list/page/3/`, if the rest is the same list's."""
    numbered = r"(.*?)(\d+)(?:/|\.\w+)?"
    theirs, ours = re.fullmatch(numbered, there), re.fullmatch(numbered, here)
    if not theirs:
        return None
    name = re.split(r"[\W_]+", theirs[1].rstrip("/-_,"))[-1]
    if ours and ours[1] == theirs[1]:
        return Change(name, ours[2], theirs[2], is_in_path=True)
    stem = re.sub(r"/$|\.\w+$", "", here)
    extends = re.fullmatch(rf"{re.escape(stem)}[/_,-](?:[^\W\d]+[/_:-]?)?", theirs[1])
    return Change(name, None, theirs[2], is_in_path=True) if extends else None


def asks_for_next_page(request: RequestChanges, position: int) -> bool:
    """Return whether it sets a parameter that is named "page", or the like, to the next number."""
    pages = [change for change in request.changes if paging.PAGE_PARAMETER.fullmatch(change.name)]
    # After a POST the address has no parameters, so all of a form's fields seem new.
    is_all = len(request.changes) == 1 or not request.control.url
    return is_all and [change.new for change in pages] == [str(position + 1)]


def may_continue(
    request: RequestChanges, records: Sequence[Node], position: int, given: int
) -> bool:
    """Return whether its request may be that of the next page, whatever its words and names.

    That is so if a number in it counts on by one page or by the `given` rows, or if it only sets a
    cursor.
    """
    control, changes = request.control, request.changes
    if not _may_lead_on(control) or _drops_the_query(request) or _may_act(request):
        return False
    is_named = any(_is_named_continuation(change, given) for change in changes)
    if is_named and len(changes) == 1:
        return True
    # Only a name can show that a button is safe to press.
    if not control.url or not _stands_like_a_pager(request, records, given):
        return False
    if is_named or (len(changes) == 1 and _is_cursor(changes[0].new, control, records)):
        return True
    return any(_counts_on(change, position, given) for change in changes)


def _may_act(request: RequestChanges) -> bool:
    """Return whether a link's words, or the parameters that it sets, say that it does something."""
    parameters = (f"{change.name} {change.new}" for change in request.changes)
    return actions.may_act(request.control.label, request.control.hint, *parameters)


def _is_cursor(value: str, control: Clickable, records: Sequence[Node]) -> bool:
    """Return whether a value is a token in a pager's link, or one that the last record shows."""
    if not _OPAQUE.fullmatch(value) or _NO_CURSOR.fullmatch(value):
        return False
    is_arrow = bool(control.label) and control.label in paging.ARROWS
    return control.context == "pager" or is_arrow or any(value in row.text for row in records[-1:])


def _may_lead_on(control: Clickable) -> bool:
    said = f"{control.label} {control.hint}"
    points_back = paging.PREVIOUS.search(said) or any(sign in said for sign in paging.BACK_ARROWS)
    # A row of page numbers is read as a whole. Any other number is a day, a size or the like.
    is_number = control.label.strip("[]() ").isdecimal()
    is_apart = control.context == "other" or control.element.closest("th, thead")
    return not (points_back or is_number or is_apart)


def _drops_the_query(request: RequestChanges) -> bool:
    """Return whether a link keeps none of its page's parameters."""
    if not request.drops_a_parameter:
        return False
    control = request.control
    ours = set(parse_qsl(urlsplit(control.view.page.url or "").query))
    return ours.isdisjoint(parse_qsl(urlsplit(control.url or "").query))


def _is_named_continuation(change: Change, given: int) -> bool:
    """Return whether it moves on a parameter that is named as a page, an offset or a cursor."""
    if paging.PAGE_PARAMETER.fullmatch(change.name):
        old = change.old or "1"
        is_next = old.isdecimal() and change.new == str(int(old[:9]) + 1)
        # Some sites count their pages from 0.
        is_second = change.old is None and change.new == "1"
        return is_next or is_second
    if paging.OFFSET_PARAMETER.search(change.name) and _is_offset(change, given):
        return True
    is_cursor = paging.CURSOR_PARAMETER.fullmatch(change.name)
    return bool(is_cursor) and not _NO_CURSOR.fullmatch(change.new)


def _stands_like_a_pager(request: RequestChanges, records: Sequence[Node], given: int) -> bool:
    """Return whether a link is wordless, is in a pager, or is brief and after a full page."""
    control = request.control
    words = re.findall(r"[^\W\d]+", control.label or control.hint)
    if control.context == "pager" or not words:
        return True
    # A command has a longer label, or a path or further parameters of its own.
    is_plain = len(request.changes) == 1 and not request.changes[0].is_in_path
    is_short = len(words) <= _MOST_WORDS_FOR_NEXT
    return is_plain and is_short and follows(control.element, records) and is_usual_page_size(given)


def _counts_on(change: Change, position: int, given: int) -> bool:
    if change.new != str(position + 1):
        return _is_offset(change, given)
    # From `/town/1`, `/town/2` is more likely another list, unless this one fills a page.
    is_counter = change.old == str(position) and (position > 1 or is_usual_page_size(given))
    return change.old is None or is_counter


def _is_offset(change: Change, given: int) -> bool:
    return given >= _SMALLEST_PAGE and change.new in (str(given), str(given + 1))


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


def shows_all(request: RequestChanges) -> bool:
    """Return whether it offers the whole list. "Show all" must keep the query to count."""
    control = request.control
    if not paging.ALL.fullmatch(re.sub(r"[\W_]+", " ", control.label).strip()):
        return False
    if not request.changes or request.drops_a_parameter:
        return False
    only_adds = all(change.old is None for change in request.changes)
    is_asked = bool(urlsplit(control.view.page.url or "").query)
    return only_adds and is_asked and control.context != "other"
