"""Recognises links and buttons that change something, so that none is pressed."""

import re
from urllib.parse import parse_qsl, urlsplit

from deepwell.language import actions
from deepwell.language.regex import regex

_ACTION_SUFFIX = regex(r"(?:_selected|_all|_item)?(?:\.\w+)?$", re.I)


def is_unsafe_label(label: str) -> bool:
    """Return whether a control's text has an unsafe verb, or says that it submits something."""
    return actions.UNSAFE.search(label) or bool(re.search(r"(?i)\bsubmit\b", label))


def is_unsafe_url(url: str, page_url: str | None) -> bool:
    """Return whether a whole path segment, parameter name or action is an unsafe verb.

    A record titled "remove-graffiti" is therefore still a page. Words that the address of the
    current page has too, as in `/buy/houses?page=2`, do not count.
    """
    words = _words(url) - _words(page_url or "")
    return any(actions.UNSAFE.fullmatch(_ACTION_SUFFIX.sub("", word)) for word in words)


def _words(url: str) -> set[str]:
    address = urlsplit(url)
    pairs = parse_qsl(address.query, keep_blank_values=True)
    named = (value if actions.COMMAND_PARAMETER.fullmatch(name) else name for name, value in pairs)
    return {*address.path.split("/"), *named}
