"""Learns how a site's requests turn pages, and gives the values for each page's request."""

import re
from collections.abc import Sequence
from typing import Any

from deepwell.language import replies as names
from deepwell.language.regex import regex
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.api.edits import PLACEHOLDER, diff, difference, templated_edits
from deepwell.sites.routes.api.model import Edit, Edits, Paging
from deepwell.sites.routes.api.pointers import as_text, keys_of, leaves, name_of, nodes, value_at
from deepwell.sites.routes.api.replies import LAST, Reply
from deepwell.sites.routes.api.request_tree import Tree

CURSOR, SIZE = "cursor", "size"
_COUNTER = regex(r"(page|offset)\+(\d+)( as text)?")
_INLINE_NUMBER = regex(r"(\w+)\s*[:=]\s*(\d+)\b")
_LONE_NUMBER = regex(r"^\D{0,20}\b(\d{1,9})\b\D{0,3}$")
_SHORTEST_TOKEN = 4


def learn_paging(
    first: Tree, second: Tree, second_url: str, reply: Reply, count: int
) -> Paging | None:
    """Return the paging that explains each change in the second page's request, or None.

    `reply` is the first page's, and has `count` records.
    """
    cursor, templates = _Cursor(reply), []
    for edit in diff(first | {"headers": {}}, second | {"headers": {}}):
        old = value_at(first, edit.at)
        # A link to the next page may leave out the blank values, which other queries fill.
        if edit.op == "remove" and old in ("", None, []):
            continue
        if not (template := _explained(edit, old, cursor, count)):
            break
        templates.append(template)
    else:
        if PLACEHOLDER.search(repr(templates)):
            places = cursor.places
            return Paging(
                edits=tuple(templates), cursor=next(iter(places), None), parts=tuple(places[1:])
            )
    values = reply.outer_values()
    links = (at for at, v in values.items() if isinstance(v, str) and v and "?" in v)
    link = next(
        (at for at in links if resolve_url(reply.response.url, values[at]) == second_url), None
    )
    return Paging(cursor=link) if link and first["method"] == "GET" else None


def _explained(edit: Edit, old: Any, cursor: "_Cursor", count: int) -> Edit | None:
    """Return an edit as a template over a counter or the cursor, or None if neither gives it."""
    new = edit.value
    if edit.op == "remove" or isinstance(new, bool | None):
        return edit
    if edit.op == "replace":
        old, new = difference(as_text(new), edit.old)[1], difference(edit.old, as_text(new))[1]
    elif isinstance(old, str) and isinstance(new, str) and not new.isdecimal() and " " in old:
        old, new = difference(new, old)[1], difference(old, new)[1]
    if not (counter := _counter(old, new, count)):
        return cursor.template(edit)
    name, number = counter
    # The last object's id may equal the offset by chance, and then only the name tells them apart.
    may_be_cursor = name.startswith("offset") and not names.OFFSET.fullmatch(name_of(edit.at))
    if may_be_cursor and (template := cursor.template(edit)):
        return template
    return templated_edits([edit], _both_types(name, number))[0]


def _counter(old: Any, new: Any, count: int) -> tuple[str, int] | None:
    """Return a variable such as `page+1` and its value, if a number rose by 1 or by `count`."""
    number = _LONE_NUMBER.search(as_text(new))
    if not number or isinstance(new, dict | list):
        return None
    first = re.search(r"\d{1,9}", as_text(old))
    starts = (int(first[0]),) if first else (0, 1)
    for name, step in ("page", 1), ("offset", count):
        if (start := int(number[1]) - step) in starts:
            return f"{name}+{start}", int(number[1])
    return None


class _Cursor:
    """Finds the places in a reply whose values the request for the next page has."""

    def __init__(self, reply: Reply) -> None:
        self.places: list[str] = []
        self._reply = reply
        values = {
            at: value
            for at, value in nodes(reply.tree, "", reply.records)
            if value not in ("", None, [], {}) and not isinstance(value, bool)
            if at.startswith(f"{LAST}/") or names.CURSOR.fullmatch(at) or _may_be_token(value)
        }

        def rank(at: str) -> tuple[bool, bool, bool, int]:
            is_last, value = at.startswith(LAST), values[at]
            is_other = not is_last and not names.CURSOR.fullmatch(at)
            return not isinstance(value, dict | list), is_other, is_last, -len(as_text(value))

        self._values = {at: values[at] for at in sorted(values, key=rank)}

    def template(self, edit: Edit) -> Edit | None:
        """Return an edit with a placeholder for each part of the cursor, or None if it has none."""
        template, places = edit, list(self.places)
        for at, value in self._values.items():
            name = _part_name(places.index(at) if at in places else len(places))
            changed = templated_edits([template], _both_types(name, value))[0]
            if changed != template and self._is_ambiguous(at):
                return None
            if changed != template and at not in places:
                places.append(at)
            template = changed
        # Beside names and signs, nothing of what changed may be left as a constant.
        rest = "" if template.op == "replace" else PLACEHOLDER.sub("", as_text(template.value))
        if template == edit or any(map(str.isdigit, rest)):
            return None
        self.places = places
        return template

    def _is_ambiguous(self, at: str) -> bool:
        """Return whether a member of the last object equals another one only by chance."""
        if not at.startswith(LAST):
            return False
        members = [
            other.removeprefix(LAST)
            for other, value in self._values.items()
            if other.startswith(LAST) and as_text(value) == as_text(self._values[at])
        ]
        return any(
            len({as_text(value_at(item, member)) for member in members}) > 1
            for item in self._reply.items
        )


def _may_be_token(value: Any) -> bool:
    return isinstance(value, str) and len(value) >= _SHORTEST_TOKEN


def _part_name(index: int) -> str:
    return f"{CURSOR} {index + 1}" if index else CURSOR


def _both_types(name: str, value: Any) -> dict[str, Any]:
    return {name: value, f"{name} as text": as_text(value)}


def size_edits(request: Tree, count: int) -> Edits:
    """Return the edits that ask for `${size}` records, where this request asks for `count`."""
    found: list[Edit] = []
    for at, value in leaves(request, "/headers").items():
        if as_text(value) == str(count) and names.SIZE.fullmatch(keys_of(at)[-1]):
            found += templated_edits([Edit(at=at, value=value)], _both_types(SIZE, count))
        for inline in _INLINE_NUMBER.finditer(value) if isinstance(value, str) else ():
            if inline[2] == str(count) and names.SIZE.fullmatch(inline[1]):
                text = inline[0].removesuffix(inline[2]) + f"${{{SIZE}}}"
                found.append(Edit(at=at, op="replace", old=inline[0], value=text))
    return tuple(found)


def page_variables(
    paging: Paging, page: int, offset: int, size: int, cursor: Sequence[Any]
) -> dict[str, Any]:
    """Return the values for the page that follows `page` pages and `offset` records."""
    variables = _both_types(SIZE, size)
    for index, part in enumerate(cursor):
        variables |= _both_types(_part_name(index), part)
    for kind, start, _ in _COUNTER.findall(repr(paging.edits)):
        variables |= _both_types(
            f"{kind}+{start}", int(start) + (page if kind == "page" else offset)
        )
    return variables
