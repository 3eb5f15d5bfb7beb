"""The address that a link leads to, which may stand only in its script."""

import re
from urllib.parse import unquote

from deepwell.language.columns import (
    DOCUMENT_EXTENSION,
    DOCUMENT_LABEL,
    DOCUMENT_URL,
    DOCUMENT_WORDS,
    OPENS_ADDRESS,
)
from deepwell.language.regex import regex
from deepwell.pages.tree import Element

LINK_ATTRIBUTES = ("href", "onclick", "data-href")
_LINKS = ", ".join(f"[{name}]" for name in LINK_ATTRIBUTES)
_LONGEST_LABEL = 24
_SCRIPT_SCHEME = "javascript:"
_LONGEST_SCRIPT = 2000
_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_LITERAL = regex(rf"{_STRING}|\d+")
# The name that is called or assigned to, and a whole argument that is made of literals alone.
_ARGUMENT = regex(
    rf"(?<![\w$.])(?P<name>[\w$.]+)\s*(?:=|\((?:\s*[\w.]+\s*,)*)\s*"
    rf"(?P<literals>{_STRING}(?:\s*\+\s*(?:{_STRING}|\d+))*+)(?=\s*(?:[,;)}}]|$|return\b))"
)
_ESCAPE = regex(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))")
_NAVIGATION = regex(r"(?:\w+\.)*location(?:\.(?:href|assign|replace))?|window\.open")
_ADDRESS = regex(r"(?:https?://|\.{0,2}/|\?\w+=).+|[\w/-][\w./ -]*\.[a-zA-Z]\w{1,4}(?:[?#].*)?")


def link_target(element: Element) -> str:
    """Return the address that a click on an element leads to, unresolved, or "" if none is known.

    It is the `href`. If that is missing, `#` or a script, it is the address that the script or
    the `onclick` opens, or else the `data-href`. No script is run, so an address that a script
    computes is not known.
    """
    href = (element.attr("href") or "").strip()
    is_script = href.lower().startswith(_SCRIPT_SCHEME)
    if href and not is_script and not href.startswith("#"):
        return href
    scripts = [element.attr("onclick") or ""]
    if is_script:
        scripts.append(unquote(href[len(_SCRIPT_SCHEME) :]))
    for script in scripts:
        if address := _opened_address(script[:_LONGEST_SCRIPT]):
            return address
    if address := (element.attr("data-href") or "").strip():
        return address
    return "" if is_script or href == "#" else href


def first_link_in(element: Element) -> str:
    """Return the address of the first link that an element is or holds, or "" if it has none."""
    return next(filter(None, map(link_target, (element, *element.select(_LINKS)))), "")


def document_target(element: Element) -> str:
    """Return a link's address if that, its text or its icon says that it is a document, or ""."""
    target = link_target(element)
    if not target or target.lower().startswith(("#", "data:", "mailto:")):
        return ""
    if DOCUMENT_URL.search(target) or element.attr("download") is not None:
        return target
    labels = [element.text.strip(), *(icon.attr("alt") or "" for icon in element.select("img"))]
    short = [label for label in labels if len(label) < _LONGEST_LABEL]
    is_labelled = any(map(DOCUMENT_LABEL.search, short)) or any(
        map(DOCUMENT_WORDS.fullmatch, short)
    )
    return target if is_labelled else ""


def _opened_address(script: str) -> str:
    """Return the first address that a script goes to, or hands to a function that opens it."""
    if "confirm(" in script:
        return ""  # What asks first changes something.
    for match in _ARGUMENT.finditer(script):
        name = match["name"]
        text = "".join(map(_literal_value, _LITERAL.findall(match["literals"]))).strip()
        if not text or text.lower().startswith(("#", "about:", _SCRIPT_SCHEME)):
            continue
        if _NAVIGATION.fullmatch(name):
            return text
        is_opened = OPENS_ADDRESS.search(name) or DOCUMENT_EXTENSION.search(text)
        if is_opened and _ADDRESS.fullmatch(text):
            return text
    return ""


def _literal_value(literal: str) -> str:
    """Return the text of a number or a string literal of JavaScript."""
    return literal if literal.isdigit() else _ESCAPE.sub(_unescaped, literal[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    if not code:
        return escape[3]
    # Half of a surrogate pair cannot be written to a file.
    return chr(int(code, 16)).encode(errors="replace").decode()
