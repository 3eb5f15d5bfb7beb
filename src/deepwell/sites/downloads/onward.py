"""Finds the documents that a page leads on to, where a link gave that page in place of a file."""

from collections.abc import Collection, Iterator
from urllib.parse import parse_qsl, urlsplit

from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.downloads.addresses import ids_in, last_segment, lasting_address
from deepwell.sites.downloads.commands import has_verb, is_command
from deepwell.sites.downloads.file_types import is_document_name
from deepwell.sites.downloads.finding import (
    addresses_on,
    anchors_on,
    landmark_addresses,
    page_links,
)
from deepwell.sites.downloads.links import EMBEDDED, Anchor, DocumentLink
from deepwell.sites.routes.safety import may_be_command

_REFRESH_TARGET = regex(r"""(?i)[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""")
_SCRIPT_TARGET = regex(r"""location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*['"]([^'"]+)['"]""")
# A shorter number is in many addresses by chance.
_SHORTEST_ID = 3


def viewed_document(view: VisiblePage, url: str, source: Anchor, *, is_bare: bool) -> str | None:
    """Return the address of the one document that a viewer shows, or None if the page is none.

    `url` gave the page, for the link `source`. If the page `is_bare`, it has little text of its
    own, so what it embeds or goes on to is what it is for.
    """
    safe = [
        anchor
        for anchor in anchors_on([view])
        if anchor.url and not (is_command(anchor) or has_verb(anchor))
    ]
    found = [*_in_query(url), *_of_same_name(safe, url, source)]
    if is_bare:
        found += [*_embedded(safe, url), *_redirects(view, url, source)]
    asked = {lasting_address(url), lasting_address(view.page.url or "")}
    return next((one for one in found if one and lasting_address(one) not in asked), None)


def _in_query(url: str) -> Iterator[str | None]:
    """Yield the file of an address such as `viewer.html?file=/papers/a.pdf`."""
    for _, value in parse_qsl(urlsplit(url).query):
        if "/" in value and is_document_name(value):
            yield resolve_url(url, value)


def _of_same_name(anchors: Collection[Anchor], url: str, source: Anchor) -> Iterator[str | None]:
    names = {*filter(is_document_name, [last_segment(url)]), source.label} - {""}
    for anchor in anchors:
        if anchor.promises_document and last_segment(anchor.address) in names:
            yield anchor.url


def _embedded(anchors: Collection[Anchor], url: str) -> Iterator[str | None]:
    for anchor in anchors:
        is_its_own = anchor.promises_document or _share_an_id(anchor.address, url)
        if anchor.element.matches(EMBEDDED) and is_its_own:
            yield anchor.url


def _redirects(view: VisiblePage, url: str, source: Anchor) -> Iterator[str]:
    """Yield the files to which a page sends the browser by itself."""
    site_scripts = {script.text for script in source.view.page.document.select("script")}
    for element in view.page.document.select("meta[http-equiv=refresh i], script"):
        is_script = element.tag == "script"
        if is_script:
            match = None if element.text in site_scripts else _SCRIPT_TARGET.search(element.text)
        else:
            match = _REFRESH_TARGET.search(element.attr("content") or "")
        target = resolve_url(view.page.base_url, match[1]) if match else None
        if not target:
            continue
        # A script may go there only when something is pressed.
        is_same_thing = not is_script and _share_an_id(target, url)
        is_file = is_document_name(last_segment(target))
        if is_file or (is_same_thing and not may_be_command(element, target, url)):
            yield target


def listed_documents(
    view: VisiblePage, source: Anchor, values: Collection[str], *, shows_record: bool
) -> list[DocumentLink]:
    """Return the links to documents on the page that `source` gave, apart from the site's own.

    The page must show the record or the link's title, or else a link must have the id of `source`,
    since an error page may offer a guide. `values` are the texts of the record's fields.
    """
    frame = addresses_on(source.view) | landmark_addresses([view])
    links = [
        link
        for link in page_links([view], frame, values)
        if link.rank != "possible" and link.anchor.address not in frame
    ]
    has_title = bool(source.label) and not (source.is_labelled_document or source.says_open)
    if shows_record or (has_title and source.label in text_of(view.page.document)):
        return links
    return [link for link in links if _share_an_id(link.anchor.address, source.address)]


def _share_an_id(url: str, other: str) -> bool:
    return any(len(shared) >= _SHORTEST_ID for shared in ids_in(url) & ids_in(other))
