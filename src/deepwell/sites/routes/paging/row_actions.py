"""Tells a "Next" that goes on with an order or an application from one that turns the page."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from deepwell.language import paging
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.paging.clickables import Clickable

_CHOICES = "input:is([type=checkbox i], [type=radio i], [type=number i])"
_TICKED = f"{_CHOICES}[checked]:not([disabled])"


def acts_on_rows(control: Clickable, records: Sequence[Node]) -> bool:
    """Return whether a control may be the next step of an order or the like, and not a pager.

    That is so if the rows can be chosen or its form is sent elsewhere, unless it is marked as a
    pager.
    """
    element, page = control.element, control.view.page
    if not paging.NEXT.search(f"{control.label} {control.hint}") or control.looks_paged:
        return False
    form = element.closest("form") if element.matches("button, input") else None
    target = element.attr("formaction") or (form and form.attr("action")) or control.url or ""
    path = urlsplit(resolve_url(page.base_url, target) or "").path if target else None
    goes_elsewhere = bool(page.url and path and path != urlsplit(page.url).path)
    fields = [element, *(form.select("input[type=hidden i]") if form else ())]
    names = (field.attr("name") or "" for field in fields)
    if any(paging.PAGE_PARAMETER.fullmatch(n) or paging.OFFSET_PARAMETER.search(n) for n in names):
        return goes_elsewhere and any(row.select_one(_TICKED) for row in records[:1])
    if any(row.select_one(_TICKED) for row in records):
        return goes_elsewhere or not control.url
    can_choose = any(row.select_one(_CHOICES) for row in records[:1])
    posts = (
        bool(form)
        and (element.attr("formmethod") or (form and form.attr("method")) or "").lower() == "post"
    )
    has_twin = bool(element.parent) and paging.PREVIOUS.search(_texts_beside(element))
    if goes_elsewhere:
        return can_choose or posts
    return can_choose and posts and not (has_twin or paging.PAGE_NOUNS.search(control.label))


def _texts_beside(element: Element) -> str:
    parent = element.parent
    values = (each.attr("value") or "" for each in parent.select("input")) if parent else ()
    return " ".join([text_of(parent)[:200] if parent else "", *values]).casefold()
