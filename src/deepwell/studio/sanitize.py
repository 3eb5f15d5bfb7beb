"""Removes scripts and other active content from a page, and proxies its assets.

The result is a list of nodes, since markup that is parsed again may give another tree than the
one that extraction sees. It must still be shown in a sandbox, under a content security policy.
"""

import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import tinycss2
from tinycss2.serializer import serialize_string_value

from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request
from deepwell.fetching.session import Session
from deepwell.pages.page import Page
from deepwell.pages.text import decode
from deepwell.pages.tree import Element, Node, Text
from deepwell.pages.urls import resolve_url

_DROPPED_TAGS = frozenset(
    "script noscript template title meta base noembed noframes source track param "  # noqa: SIM905
    "set animate animatemotion animatetransform".split()
)
_EMPTIED_TAGS = frozenset({"iframe", "frame", "embed", "fencedframe"})
_TAGS_SHOWN_AS_DIV = _EMPTIED_TAGS | {"object", "applet", "frameset"}
_ACTIVE_ATTR = re.compile(
    r"on.*|.*(?:href|action|srcset)|src|srcdoc|poster|background|ping|target|download|name|form"
    r"|autofocus|autoplay|contenteditable|popovertarget|command.*|integrity|crossorigin|is|inert"
    r"|disabled|tabindex|accesskey|usemap|attributionsrc|interestfor|.*:.*"
)
_ASSET_TYPE = re.compile(r"text/css|image/.*|font/.*|application/.*(?:font.*|octet-stream)")
_MAX_REDIRECTS = 3
_SAVED_PAGE_BASE = "http://saved.invalid/"


@dataclass(frozen=True)
class Asset:
    """A style sheet, image or font, and the session or the folder that it comes from."""

    url: str
    session: Session | None
    folder: Path | None


ProxyUrl = Callable[[Asset], str]
"""Returns the URL at which the studio serves an asset."""


class SanitizedPage:
    """The nodes of a page that are safe to show, numbered in document order."""

    def __init__(self, page: Page, session: Session | None, proxy_url: ProxyUrl) -> None:
        self.page = page
        folder = page.path.resolve().parent if page.path else None
        base = Asset(page.base_url if session else _SAVED_PAGE_BASE, session, folder)
        self._rewrite = partial(_rewrite_url, base, proxy_url)
        self.nodes: list[Node] = []
        pending: list[Node] = [n for n in page.document.children if isinstance(n, Element)]
        while pending:
            self.nodes.append(node := pending.pop())
            if isinstance(node, Element) and node.tag not in _EMPTIED_TAGS:
                pending += filter(_is_kept, reversed(node.children))
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    @cached_property
    def is_standards_mode(self) -> bool:
        """Whether the doctype keeps a browser out of quirks mode. The test is approximate."""
        doctype = next((n for n in self.page.document.children if hasattr(n, "name")), None)
        public = (getattr(doctype, "public_id", None) or "").lower()
        is_legacy = re.search(r"html [23]|html 4\.0 (?:tr|fr)", public) or (
            re.search(r"html 4\.01 (?:tr|fr)", public) and not getattr(doctype, "system_id", None)
        )
        return doctype is not None and not is_legacy

    def rows(self) -> list[tuple[object, ...]]:
        """Return each node as (parent, text) or (parent, tag, attributes, namespace)."""
        return [(self.numbers.get(n.parent or n, -1), *self._row(n)) for n in self.nodes]

    def _row(self, node: Node) -> tuple[object, ...]:
        if isinstance(node, Element):
            tag = "div" if node.tag in _TAGS_SHOWN_AS_DIV else node.tag
            return tag, self._attributes(node), node.namespace.value
        is_css = isinstance(node.parent, Element) and node.parent.tag == "style"
        return (_rewrite_css(node.text, self._rewrite) if is_css else node.text,)

    def _attributes(self, element: Element) -> dict[str, str]:
        tag, attr, rewrite = element.tag, element.attr, self._rewrite
        if tag == "link":
            media = attr("media") or ""
            return {"rel": "stylesheet", "href": rewrite(attr("href")), "media": media}
        kept = {n: attr(n) or "" for n in element.attrs if not _ACTIVE_ATTR.fullmatch(n.lower())}
        target = attr("href") or attr("xlink:href")
        if "style" in kept:
            kept["style"] = _rewrite_css(kept["style"], rewrite)
        if tag == "a" and target is not None:
            kept["href"] = "#"
        elif tag in ("image", "use") and target:
            kept["href"] = rewrite(target)
        elif tag in ("img", "input"):
            # Scripts would have moved a lazy-loaded image's URL into src.
            first = (attr("srcset") or "").split()[:1]
            kept["src"] = rewrite(attr("data-src") or attr("src") or "".join(first).rstrip(","))
            kept["loading"] = "lazy"
        kept |= {name: rewrite(attr(name)) for name in ("poster", "background") if attr(name)}
        return kept


def _is_kept(node: Node) -> bool:
    if not isinstance(node, Element):
        return isinstance(node, Text)
    if node.tag == "link":
        return (node.attr("rel") or "").lower().split() == ["stylesheet"]
    return node.tag.lower() not in _DROPPED_TAGS


def _rewrite_url(base: Asset, proxy_url: ProxyUrl, address: str | None) -> str:
    address = (address or "").strip()
    if address.startswith(("#", "data:")):
        return address
    url = resolve_url(base.url, address) if address else None
    if not url or not (base.session or (base.folder and url.startswith(_SAVED_PAGE_BASE))):
        return "data:,"
    url, hash_sign, fragment = url.partition("#")
    return proxy_url(replace(base, url=url)) + hash_sign + re.sub(r"[^\w-]", "", fragment)


def _rewrite_css(css: str, rewrite_url: Callable[[str], str]) -> str:
    """Return CSS with its `url()` and `@import` addresses proxied, or "" if it is unreadable."""

    def rewrite(tokens: list[Any], *, expects_url: bool = False) -> None:
        for token in tokens:
            if token.type == "url" or (token.type == "string" and expects_url):
                url = f'"{serialize_string_value(rewrite_url(token.value))}"'
                token.representation = f"url({url})" if token.type == "url" else url
            elif token.type == "function":
                rewrite(token.arguments, expects_url=token.lower_name == "url")
            elif token.type.endswith("block"):
                rewrite(token.content)
            if token.type != "whitespace":
                expects_url = token.type == "at-keyword" and token.lower_value == "import"

    if not re.search(r"url\(|@import|\\", css, re.I):  # Most styles need no parse.
        return css
    try:
        rewrite(tokens := tinycss2.parse_component_value_list(css, skip_comments=True))
        return str(tinycss2.serialize(tokens))
    except (RecursionError, ValueError):  # Blocks nested too deep, or a number too long.
        return ""


def fetch_asset(asset: Asset, proxy_url: ProxyUrl) -> tuple[bytes, str] | None:
    """Return an asset's bytes and media type, or None if it is missing or of another type."""
    media_type = mimetypes.guess_type(urlsplit(asset.url).path)[0] or ""
    try:
        if asset.session:
            response = asset.session.exchange(Request(asset.url), robots=False, asset=True)
            for _ in range(_MAX_REDIRECTS):
                if response.is_redirect:
                    redirect = Request(urljoin(response.url, response.location))
                    response = asset.session.exchange(redirect, robots=False, asset=True)
            if response.status != 200:
                return None
            stated = (response.header("content-type") or "").partition(";")[0].strip().lower()
            media_type = stated if _ASSET_TYPE.fullmatch(stated) else media_type
            body, asset = response.body, Asset(response.url, asset.session, None)
        else:
            assert asset.folder
            path = (asset.folder / unquote(urlsplit(asset.url).path).lstrip("/")).resolve()
            if not (path.is_relative_to(asset.folder) and path.is_file()):
                return None
            is_asset = media_type.startswith(("text/css", "image/", "font/"))
            body = path.read_bytes() if is_asset else b""
    except (DeepwellError, OSError, ValueError):
        return None
    if media_type == "text/css":
        css = _rewrite_css(decode(body), partial(_rewrite_url, asset, proxy_url))
        return css.encode(errors="replace"), media_type
    return (body, media_type) if body and _ASSET_TYPE.fullmatch(media_type) else None
