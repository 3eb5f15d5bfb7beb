"""Recognises links and buttons that change something, so that none is pressed.

There are three tests for a link, each stricter than the one before: `is_unsafe_link` for one that
the user has named, `is_action_link` for one whose text is a value, and `may_be_command` for one
whose text is the site's own.
"""

import re
from urllib.parse import parse_qsl, urlsplit

from deepwell.language import actions
from deepwell.language.matching import split_identifiers
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import has_route

VERBS = (actions.UNSAFE, actions.COMMANDS, actions.SIDE_EFFECT, actions.LOGS_IN)
_ACTION_SUFFIX = regex(r"(?:_selected|_all|_item)?(?:\.\w+)?$", re.I)
# Frameworks make such a link send a POST or a DELETE, or ask before they follow it.
_SCRIPTED_ACTION = (
    "[data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], [hx-post], "
    "[hx-put], [hx-delete], [onclick*='confirm(']"
)
_PROGRAM = regex(r"^[A-Za-z]+[a-z][A-Z][a-z]|\.(?:do|action|php|aspx?|jsp|cgi|cfm)$")
_TOOLTIPS = ("title", "aria-label", "alt", "data-original-title")
# A longer text is a title, which may have any verb.
_MOST_WORDS_OF_A_COMMAND = 4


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


def is_unsafe_link(link: Element, url: str, page_url: str | None) -> bool:
    """Return whether a link posts, asks for confirmation, or has an unsafe verb in its address."""
    return link.matches(_SCRIPTED_ACTION) or is_unsafe_url(url, page_url)


def is_action_link(link: Element, url: str, page_url: str | None) -> bool:
    """Return whether a link's markup or address shows that it acts, whatever its text is.

    This is the test for a link whose text is a value, such as a record's title.
    """
    if is_unsafe_link(link, url, page_url):
        return True
    words = verb_places(url) - verb_places(page_url or "")
    return any(map(_names_an_action, words))


def _names_an_action(part: str) -> bool:
    """Return whether a part of an address is a verb, or a name such as `deleteCase.do`."""
    if actions.SWITCHES.fullmatch(_ACTION_SUFFIX.sub("", part)):
        return True
    name = split_identifiers(part)
    has_verb = actions.UNSAFE.match(name) or actions.SWITCHES.match(name)
    return has_verb and bool(_PROGRAM.search(part)) and not actions.OPENS_RECORD.search(name)


def may_be_command(link: Element, url: str, page_url: str | None) -> bool:
    """Return whether a link's text, tooltip or address has any verb that may change something.

    This is the stricter test for a link whose text is the site's own, such as a tab or "View".
    """
    own_words = _words(url) - _words(page_url or "")
    short = [text for text in link_labels(link) if len(text.split()) <= _MOST_WORDS_OF_A_COMMAND]
    texts = [*short, *map(split_identifiers, own_words)]
    return is_action_link(link, url, page_url) or any(words.search(*texts) for words in VERBS)


def link_labels(link: Element) -> list[str]:
    """Return a link's text, and the tooltips of the link and of what it holds."""
    tooltips = (part.attr(name) for part in (link, *link.iter_elements()) for name in _TOOLTIPS)
    return list(filter(None, [text_of(link), *tooltips]))


def verb_places(url: str) -> set[str]:
    """Return an address's path segments, and the values of parameters such as `action`."""
    address = urlsplit(url)
    pairs = parse_qsl(address.query)
    commands = (value for name, value in pairs if actions.COMMAND_PARAMETER.fullmatch(name))
    route = address.fragment.split("/") if has_route(url) else ()
    return {*address.path.split("/"), *route, *commands}


def _words(url: str) -> set[str]:
    """Return an address's path segments, its commands and the names of its other parameters."""
    names = (name for name, _ in parse_qsl(urlsplit(url).query, keep_blank_values=True))
    return verb_places(url) | {n for n in names if not actions.COMMAND_PARAMETER.fullmatch(n)}
