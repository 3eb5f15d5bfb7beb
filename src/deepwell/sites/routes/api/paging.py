"""Learns how a site's requests turn pages, and gives the values for each page's request."""

import re
from typing import Any

from deepwell.language import replies as names
from deepwell.language.regex import regex
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.api.edits import PLACEHOLDER, diff, difference, templated_edits
from deepwell.sites.routes.api.model import Edit, Edits, Paging
from deepwell.sites.routes.api.pointers import as_text, keys_of, leaves, name_of, value_at
from deepwell.sites.routes.api.replies import LAST, Reply
from deepwell.sites.routes.api.request_tree import Tree

CURSOR, SIZE = "cursor", "size"
_COUNTER = regex(r"(page|offset)\+(\d+)( as text)?")
_INLINE_NUMBER = regex(r"(\w+)\s*[:=]\s*(\d+)\b")


def learn_paging(
    first: Tree, second: Tree, second_url: str, reply: Reply, count: int
) -> Paging | None:
    """Return the paging that explains each change in the second page's request, or None.

    `reply` is the first page's, and has `count` records.
    """
    values, edits = reply.outer_values(), []
    for edit in diff(first | {"headers": {}}, second | {"headers": {}}):
        old = value_at(first, edit.at)
        # A link to the next page may leave out the blank values, which other queries fill.
        if edit.op == "remove" and old in ("", None, []):
            continue
        if not (explained := _explained(edit, old, values, count)):
            break
        edits.append(explained)
    else:
        cursors = {cursor for _, cursor in edits if cursor}
        templates = tuple(template for template, _ in edits)
        if len(cursors) < 2 and PLACEHOLDER.search(repr(templates)):
            return Paging(edits=templates, cursor=next(iter(cursors), None))
    links = (at for at, v in values.items() if isinstance(v, str) and v and "?" in v)
    link = next(
        (at for at in links if resolve_url(reply.response.url, values[at]) == second_url), None
    )
    return Paging(cursor=link) if link and first["method"] == "GET" else None


def _explained(
    edit: Edit, old: Any, values: dict[str, Any], count: int
) -> tuple[Edit, str | None] | None:
    """Return an edit as a template with the place of its cursor, or None if unexplained."""
    new = edit.value
    if edit.op == "remove" or isinstance(new, bool | None):
        return edit, None
    if edit.op == "replace":
        old, new = difference(as_text(new), edit.old)[1], difference(edit.old, as_text(new))[1]
    elif isinstance(old, str) and isinstance(new, str) and not new.isdecimal() and " " in old:
        old, new = difference(new, old)[1], difference(old, new)[1]
    number = next(iter(re.findall(r"^\D{0,20}\b(\d{1,9})\b\D{0,3}$", as_text(new))), None)
    start = next(iter(re.findall(r"\d{1,9}", as_text(old))), None)
    counter = None
    if number and not isinstance(new, dict | list):
        for name, step in ("page", 1), ("offset", count):
            if int(number) - step in ((int(start),) if start else (0, 1)):
                counter = f"{name}+{int(number) - step}"
                break
    is_plain = counter and (counter.startswith("page") or names.OFFSET.fullmatch(name_of(edit.at)))
    sources = [at for at in values if at.startswith(LAST) or names.CURSOR.fullmatch(at)]
    others = [at for at, value in values.items() if isinstance(value, str) and len(value) > 3]
    for at in () if is_plain else (*sorted(sources, key=lambda at: at.startswith(LAST)), *others):
        variables = _both_types(CURSOR, values[at]) if values[at] not in ("", None, True) else {}
        if (template := templated_edits([edit], variables)[0]) != edit and _is_all(template):
            return template, at
    if not counter or not number:
        return None
    return templated_edits([edit], _both_types(counter, int(number)))[0], None


def _is_all(template: Edit) -> bool:
    """Return whether a cursor is the whole of what changed, apart from names and signs."""
    rest = "" if template.op == "replace" else PLACEHOLDER.sub("", as_text(template.value))
    return not any(map(str.isdigit, rest))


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
    paging: Paging, page: int, offset: int, size: int, cursor: Any
) -> dict[str, Any]:
    """Return the values for the page that follows `page` pages and `offset` records."""
    variables = _both_types(SIZE, size) | _both_types(CURSOR, cursor)
    for kind, start, _ in _COUNTER.findall(repr(paging.edits)):
        variables |= _both_types(
            f"{kind}+{start}", int(start) + (page if kind == "page" else offset)
        )
    return variables
