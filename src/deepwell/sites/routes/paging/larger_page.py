"""Finds the request for the largest page of results that a site offers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote_plus, urlsplit

from deepwell.fetching.messages import Request
from deepwell.forms.model import Form
from deepwell.pages.tree import Node
from deepwell.pages.urls import resolve_url, same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import clickables
from deepwell.sites.routes.submitting.html_form import option_label, option_value
from deepwell.sites.terms.page_size import is_usual_page_size, largest_option, size_in


@dataclass(frozen=True)
class LargerPage:
    """A request for a query's first page with `size` records. `name` is the size's parameter."""

    size: int
    name: str
    request: Request


def larger_page(
    view: VisiblePage, records: Collection[Node], count: int, form: Form | None, sent: Request
) -> LargerPage | None:
    """Return the largest page that a menu or a row of links offers, if it has over `count`.

    `sent` is the request that gave the page.
    """
    offers = [*_in_links(view, records), *_in_menus(view, count, sent), *_in_form(form, sent)]
    own = (one for one in offers if one.size > count and same_site(one.request.url, sent.url))
    return max(own, key=lambda one: one.size, default=None)


def with_parameter(request: Request, name: str, value: str) -> Request:
    """Return the request with one parameter set. The others keep their bytes."""
    pair = f"{quote_plus(name)}={quote_plus(value)}"

    def changed(text: str) -> str:
        kept = (one for one in text.split("&") if one and name not in dict(parse_qsl(one, True)))
        return "&".join([*kept, pair])

    if "urlencoded" in (request.header("content-type") or ""):
        return replace(request, body=changed(request.body.decode("latin-1")).encode("latin-1"))
    url = urlsplit(request.url)
    return replace(request, url=url._replace(query=changed(url.query), fragment="").geturl())


def _in_form(form: Form | None, sent: Request) -> Iterator[LargerPage]:
    if form and (found := largest_option(form)) and (name := found[1].control):
        yield LargerPage(found[0], name, with_parameter(sent, name, found[1].value))


def _in_menus(view: VisiblePage, count: int, sent: Request) -> Iterator[LargerPage]:
    for menu in view.page.document.select("select"):
        sizes = {size_in(option_label(one)): option_value(one) for one in menu.select("option")}
        if count not in sizes or not all(is_usual_page_size(size) for size in sizes if size):
            continue
        size = max(filter(None, sizes))
        if "=" in sizes[size] and (url := resolve_url(sent.url, sizes[size])):
            yield from (LargerPage(size, name, Request(url)) for name in _names_of(size, url)[:1])
        elif name := menu.attr("name"):
            yield LargerPage(size, name, with_parameter(sent, name, sizes[size]))


def _in_links(view: VisiblePage, records: Collection[Node]) -> Iterator[LargerPage]:
    rows: dict[str, list[LargerPage]] = defaultdict(list)
    for link in clickables(view, records):
        if link.url and re.match(r"\d", link.label) and (size := size_in(link.label)):
            for name in _names_of(size, link.url):
                rows[name].append(LargerPage(size, name, Request(link.url.partition("#")[0])))
    # The links to pages 2, 3 and 4 are a row of the same shape.
    for row in rows.values():
        yield from row if all(is_usual_page_size(one.size) for one in row) else ()


def _names_of(size: int, url: str) -> list[str]:
    return [name for name, value in parse_qsl(urlsplit(url).query) if value == str(size)]
