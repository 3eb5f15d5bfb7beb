"""The HTML tree. Only this module parses with turbohtml."""

import turbohtml
from turbohtml import Comment, Document, Element, Node, Text, XPath

__all__ = ["Comment", "Document", "Element", "Node", "Text", "XPath", "parse"]

_DEEP_ELEMENTS = XPath(f"count({'/*' * 500}//*)")


def parse(markup: str | bytes, *, charset: str | None = None, scripting: bool = False) -> Document:
    """Return the tree that Chromium builds from the same markup."""
    try:
        document = turbohtml.parse(
            markup, encoding=charset, detect_encoding=True, scripting=scripting, positions=False
        )
    except LookupError:
        # WHATWG encoding sniffing: a transport label that names no encoding is ignored.
        return parse(markup, scripting=scripting)
    # Template contents are not in Chromium's tree, but turbohtml's XPath would enter them.
    for template in document.select("template"):
        template.clear()
    return document


def count_deep_elements(document: Document) -> int:
    """Return how many elements are over 500 levels deep, near where the parser stops nesting."""
    count = _DEEP_ELEMENTS(document)
    return int(count) if isinstance(count, float) else 0


def encoding_named(label: str) -> str | None:
    """Return an encoding's WHATWG name (`latin1` is `windows-1252`), or None if unknown."""
    try:
        return turbohtml.parse(b"", encoding=label).encoding
    except LookupError:
        return None
