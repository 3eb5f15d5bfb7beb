"""Tells the links and buttons that change something from those that only show more."""

import re
from urllib.parse import parse_qsl, urlsplit

_VERBS = (
    r"log[-_ ]?(?:out|off)|sign[-_ ]?(?:out|off)|delete|destroy|remove|unsubscribe|purchase|buy"
    r"|buy[-_ ]?now|checkout|add[-_ ]?to[-_ ]?(?:cart|basket|bag)|place[-_ ]?order|retire"
    r"|abmelden|löschen|kaufen|supprimer|déconnexion|acheter|eliminar|borrar|comprar|удалить|выйти"
)
_IN_LABEL = re.compile(rf"\b(?:{_VERBS}|pay|payment|save|submit|confirm)\b", re.I)
# A whole path segment or action name, so that a record titled "remove-graffiti" is still a page.
_IN_ADDRESS = re.compile(rf"(?:{_VERBS})(?:_selected|_all|_item)?(?:\.\w+)?", re.I)
_ACTION_PARAMETER = re.compile(r"\W*(?:action|do|op|cmd|task|act|mode|command)", re.I)


def is_unsafe_label(label: str) -> bool:
    return bool(_IN_LABEL.search(label))


def is_unsafe_url(url: str) -> bool:
    address = urlsplit(url)
    words = address.path.split("/")
    for name, value in parse_qsl(address.query, keep_blank_values=True):
        words.append(value if _ACTION_PARAMETER.fullmatch(name) else name)
    return any(_IN_ADDRESS.fullmatch(word) for word in words)
