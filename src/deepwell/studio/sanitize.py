"""A page with all that could act taken out, node for node the tree that extraction sees.

It is a list of nodes and not markup, since markup that is parsed twice may not give the same tree.
Whoever shows it still owes it a sandbox and a content security policy.
"""

import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request
from deepwell.fetching.session import Session
from deepwell.pages.page import Page
from deepwell.pages.text import decode
from deepwell.pages.tree import Element, Node, Text
from deepwell.pages.urls import resolve_url

_DROPPED = frozenset(
    "script noscript template title meta base noembed noframes source track param "  # noqa: SIM905
    "set animate animatemotion animatetransform".split()
)
_EMPTIED = frozenset({"iframe", "frame", "embed", "fencedframe"})
_AS_DIV = _EMPTIED | {"object", "applet", "frameset"}
_ACTING = re.compile(
    r"on.*|.*(?:href|action|srcset)|src|srcdoc|poster|background|ping|target|download|name|form"
    r"|autofocus|autoplay|contenteditable|popovertarget|command.*|integrity|crossorigin|is|inert"
    r"|disabled|tabindex|accesskey|usemap|attributionsrc|interestfor|.*:.*"
)
_CSS_LINK = re.compile(
    r"""(@import\s*)(?:"([^"\n]*)"|'([^'\n]*)')"""
    r"""|url\(\s*+(?:"([^"\n]*)"|'([^'\n]*)'|([^"'()\s]*+))\s*\)""",
    re.I,
)
_PART_TYPES = re.compile(r"text/css|image/.*|font/.*|application/.*(?:font.*|octet-stream)")
_SAVED_FOLDER = "http://saved.invalid/"


@dataclass(frozen=True)
class Part:
    """A style sheet, picture or font that a page names."""

    url: str
    session: Session | None
    folder: Path | None


Namer = Callable[[Part], str]
"""Gives the address at which the viewer will serve a part."""


class InertPage:
    def __init__(self, page: Page, session: Session | None, name_part: Namer) -> None:
        self.page = page
        folder = page.path.resolve().parent if page.path else None
        self._home = Part(page.base_url if session else _SAVED_FOLDER, session, folder)
        self._name_part = name_part
        self.nodes: list[Node] = []
        pending: list[Node] = [*filter(_is_element, page.document.children)]
        while pending:
            self.nodes.append(node := pending.pop())
            if isinstance(node, Element) and node.tag not in _EMPTIED:
                pending += filter(_is_kept, reversed(node.children))
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    @cached_property
    def is_standard(self) -> bool:
        """Whether its doctype keeps a browser out of quirks mode, near enough."""
        doctype = next(
            (node for node in self.page.document.children if hasattr(node, "name")), None
        )
        public = (getattr(doctype, "public_id", None) or "").lower()
        old = re.search(r"html [23]|html 4\.0 (?:tr|fr)", public) or (
            re.search(r"html 4\.01 (?:tr|fr)", public) and not getattr(doctype, "system_id", None)
        )
        return doctype is not None and not old

    def rows(self) -> list[tuple[object, ...]]:
        """In page order: (parent, text), or (parent, tag, attributes, namespace)."""
        return [
            (self.numbers.get(node.parent or node, -1), *self._row(node)) for node in self.nodes
        ]

    def _row(self, node: Node) -> tuple[object, ...]:
        if isinstance(node, Element):
            tag = "div" if node.tag in _AS_DIV else node.tag
            return tag, self._attributes(node), node.namespace.value
        is_css = isinstance(node.parent, Element) and node.parent.tag == "style"
        return (_relinked(node.text, self._home, self._name_part) if is_css else node.text,)

    def _attributes(self, element: Element) -> dict[str, str]:
        def link(address: str | None) -> str:
            return _link(address or "", self._home, self._name_part)

        tag, attr = element.tag, element.attr
        if tag == "link":
            return {"rel": "stylesheet", "href": link(attr("href")), "media": attr("media") or ""}
        kept = {n: attr(n) or "" for n in element.attrs if not _ACTING.fullmatch(n.lower())}
        target = attr("href") or attr("xlink:href")
        if "style" in kept:
            kept["style"] = _relinked(kept["style"], self._home, self._name_part)
        if tag == "a" and target is not None:
            kept["href"] = "#"
        elif tag in ("image", "use") and target:
            kept["href"] = link(target)
        elif tag in ("img", "input"):
            # Scripts would have moved a lazy picture's address into src.
            first = (attr("srcset") or "").split()[:1]
            kept["src"] = link(attr("data-src") or attr("src") or "".join(first).rstrip(","))
            kept["loading"] = "lazy"
        kept |= {name: link(attr(name)) for name in ("poster", "background") if attr(name)}
        return kept


def _is_element(node: Node) -> bool:
    return isinstance(node, Element)


def _is_kept(node: Node) -> bool:
    if not isinstance(node, Element):
        return isinstance(node, Text)
    if node.tag == "link":
        return (node.attr("rel") or "").lower().split() == ["stylesheet"]
    return node.tag.lower() not in _DROPPED


def _link(address: str, home: Part, name_part: Namer) -> str:
    address = address.strip()
    if address.startswith(("#", "data:")):
        return address
    url = resolve_url(home.url, address) if address else None
    if not url or not (home.session or (home.folder and url.startswith(_SAVED_FOLDER))):
        return "data:,"
    url, mark, fragment = url.partition("#")
    return name_part(Part(url, home.session, home.folder)) + mark + re.sub(r"[^\w-]", "", fragment)


def _relinked(css: str, home: Part, name_part: Namer) -> str:
    def relink(match: re.Match[str]) -> str:
        address = next(filter(None, match.groups()[1:]), "")
        link = _link(address, home, name_part)
        return match[0] if link == address else f'{match[1] or ""}url("{link}")'

    return _CSS_LINK.sub(relink, css)


def fetch_part(part: Part, name_part: Namer) -> tuple[str, bytes] | None:
    """A part's type and bytes, through its page's visit or from its folder. None if it has none."""
    kind = mimetypes.guess_type(urlsplit(part.url).path)[0] or ""
    try:
        if part.session:
            reply = part.session.exchange(Request(part.url), robots=False, asset=True)
            for _ in range(3):
                if reply.redirects:
                    moved = Request(urljoin(reply.url, reply.header("location")))
                    reply = part.session.exchange(moved, robots=False, asset=True)
            if reply.status != 200:
                return None
            stated = (reply.header("content-type") or "").partition(";")[0].strip().lower()
            kind = stated if _PART_TYPES.fullmatch(stated) else kind
            body, part = reply.body, Part(reply.url, part.session, None)
        else:
            assert part.folder
            path = (part.folder / unquote(urlsplit(part.url).path).lstrip("/")).resolve()
            if not (path.is_relative_to(part.folder) and path.is_file()):
                return None
            body = path.read_bytes() if kind.startswith(("text/css", "image/", "font/")) else b""
    except (DeepwellError, OSError, ValueError):
        return None
    if kind == "text/css":
        return kind, _relinked(decode(body), part, name_part).encode()
    return (kind, body) if body and _PART_TYPES.fullmatch(kind) else None
