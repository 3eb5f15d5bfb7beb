"""Reads the text of a selected element, and cuts substrings from it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol
from urllib.parse import urljoin

from deepwell.language.columns import FILE_SIZE
from deepwell.language.markup import SURE_HIGHLIGHT
from deepwell.language.matching import words_of
from deepwell.pages.links import document_target, first_link_in, link_target
from deepwell.pages.page import Page
from deepwell.pages.shown_text import ShownText, may_be_cut
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS, collapse_whitespace, joined_text
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.patterns import ANY_BLOCK, NEW_LINE, Delimiter, ReadMode, Selector, Substring
from deepwell.wrappers.values.templates import divide
from deepwell.wrappers.xpath import select

URL_ATTRIBUTES = frozenset({"href", "src", "poster", "data-src", "data-href", "data-original"})
_DASHES = "-–—"
_SHAPE_PARTS = {"9": r"(?<!\d)\d++(?:[.,]\d++){0,8}+", "a": r"(?<![^\W\d_])[^\W\d_]++"}


def nodes_read(element: Element, read: ReadMode, until: Sequence[str]) -> Sequence[Node]:
    """Return the nodes whose text a reading takes."""
    if read in ("text", "attribute", "link", "document"):
        return (element,)
    if read == "own":
        return [child for child in element.children if isinstance(child, Text)]
    backwards = read == "before"
    if read == "lead":
        node = next(iter(element.children), None)
    else:
        node = element.previous_sibling if backwards else element.next_sibling
    run = []
    while node is not None and not (isinstance(node, Element) and _ends_run(node, until)):
        run.append(node)
        if NEW_LINE in until and "\n" in node.text:
            break
        node = node.previous_sibling if backwards else node.next_sibling
    return run[::-1] if backwards else run


def _ends_run(element: Element, until: Sequence[str]) -> bool:
    if (tag := element.tag) in BLOCK_TAGS:
        return tag in until or (tag != "br" and ANY_BLOCK in until)
    # A search highlight may have the tag of the next field, but is part of this one.
    return tag in until and not SURE_HIGHLIGHT.match_last(*(element.attr("class") or "").split())


class Reading(Protocol):
    """How to read an element: a stored selector, or an occurrence of an example."""

    @property
    def read(self) -> ReadMode: ...
    @property
    def attribute(self) -> str | None: ...
    @property
    def until(self) -> tuple[str, ...]: ...
    @property
    def verbatim(self) -> bool: ...
    @property
    def line_breaks(self) -> bool: ...


def read_text(element: Element, how: Reading, page: Page, shown: ShownText | None = None) -> str:
    """Return an element's text or attribute. Its `href` is wherever a click on it leads.

    `shown` reads the text in place of the page's own reader.
    """
    shown = shown or page.shown_text
    if how.read == "document":
        return absolute_link(document_target(element), page.base_url)
    if how.read == "link":
        return absolute_link(first_link_in(element), page.base_url) or shown.of(element)
    if how.attribute:
        value = element.attr(how.attribute) or ""
        if how.attribute == "href" and not how.verbatim:
            value = link_target(element)
        value = collapse_whitespace(value)
        return absolute_link(value, page.base_url) if how.attribute in URL_ATTRIBUTES else value
    nodes = nodes_read(element, how.read, how.until)
    if how.read == "own":
        return collapse_whitespace(" ".join(node.text for node in nodes))
    if NEW_LINE in how.until:
        lines = "".join(node.text for node in nodes).split("\n")
        return collapse_whitespace(lines[-1 if how.read == "before" else 0])
    if element.tag == "title":
        return collapse_whitespace(element.text)
    if how.verbatim and how.line_breaks:
        lines = "".join(node.text for node in nodes).split("\n")
        return "\n".join(filter(None, map(collapse_whitespace, lines)))
    if how.verbatim:
        return joined_text(nodes)
    if how.read == "text":
        return shown.of(element, line_breaks=how.line_breaks)
    return shown.of_run(nodes, line_breaks=how.line_breaks)


def read_all(source: Selector, elements: Sequence[Element], page: Page) -> list[str]:
    """Return the text that a source reads from each element, before any cut."""
    if source.without or source.label is not None:
        omitted = (one for pattern in source.without for one in select(pattern, page.document))
        shown = page.shown_text.without(omitted)
        return [
            _text_beyond(source.label, one, shown) or read_text(one, source, page, shown)
            for one in elements
        ]
    is_plain = source.read == "text" and not (source.verbatim and source.line_breaks)
    if not is_plain or source.tag == "*" or source.tag in UNSEEN_TAGS or not elements:
        return [read_text(one, source, page) for one in elements]
    texts = page.shown_text.plain_texts(elements)
    if all(texts) and not may_be_cut("".join(texts)):
        return texts
    return [
        text if text and not may_be_cut(text) else read_text(one, source, page)
        for one, text in zip(elements, texts, strict=True)
    ]


def _text_beyond(label: str | None, element: Element, shown: ShownText) -> str:
    """Return an element's text if it says more than a link's label and a file's size, or ""."""
    if label is None:
        return ""
    text = shown.of(element)
    return "" if set(words_of(FILE_SIZE.sub("", text))) <= set(words_of(label)) else text


def absolute_link(link: str, base_url: str) -> str:
    """Return a link of any scheme resolved against the base, or unchanged if that fails."""
    try:
        return urljoin(base_url, link) if link and base_url else link
    except ValueError:
        return link


@lru_cache(maxsize=256)
def shape_pattern(shape: str) -> re.Pattern[str]:
    """Return a regex for the pieces of text that have a shape, such as `9/9/9`."""
    # Possessive runs that start only at a run's edge cannot backtrack, whatever the file says.
    return re.compile("".join(_SHAPE_PARTS.get(sign) or re.escape(sign) for sign in shape))


def _around(text: str, delimiter: Delimiter) -> tuple[str, str] | None:
    mark, nth = delimiter.text, delimiter.nth
    if mark not in text and any(dash in mark for dash in _DASHES):
        # A word processor changes some hyphens of a list to dashes, and not others.
        variants = (re.sub(f"[{_DASHES}]", dash, mark) for dash in _DASHES)
        mark = next((one for one in variants if one in text), mark)
    parts = text.split(mark, nth) if nth > 0 else text.rsplit(mark, -nth)
    if not nth or len(parts) <= abs(nth):
        return None
    return (mark.join(parts[:-1]), parts[-1]) if nth > 0 else (parts[0], mark.join(parts[1:]))


def _pieces(cut: Substring, text: str) -> Sequence[str]:
    if cut.template:
        return divide(cut.template, text.strip())
    return shape_pattern(cut.shape or "").findall(text)


def substrings(cut: Substring | None, text: str) -> list[str]:
    """Return a text's values. An absent `after` gives none, and an absent `before` the rest."""
    if cut is None:
        return [text] if text else []
    if cut.after:
        sides = _around(text, cut.after)
        text = sides[1] if sides else ""
    if cut.before and (sides := _around(text, cut.before)):
        text = sides[0]
    if cut.template or cut.shape:
        pieces = _pieces(cut, text)
        text = pieces[cut.nth - (cut.nth > 0)] if 0 < abs(cut.nth) <= len(pieces) else ""
    values = text.split(cut.split) if cut.split else [text]
    return [value.strip() for value in values if value.strip()]
