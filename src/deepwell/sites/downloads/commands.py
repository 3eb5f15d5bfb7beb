"""Tells a link that changes something from one to a document, whose name may have any verb."""

from urllib.parse import parse_qsl, urlsplit

from deepwell.language import actions
from deepwell.language.matching import split_identifiers
from deepwell.pages.text import text_of
from deepwell.sites.downloads.addresses import last_segment
from deepwell.sites.downloads.file_types import is_document_name, split_extension
from deepwell.sites.downloads.links import Anchor
from deepwell.sites.routes.safety import is_action_link, may_be_command

_VERBS = (actions.UNSAFE, actions.COMMANDS, actions.SIDE_EFFECT, actions.LOGS_IN)


def is_command(anchor: Anchor) -> bool:
    """Return whether a link's markup, its address or its whole text shows that it acts."""
    assert anchor.request
    url = anchor.request.url
    texts = (label.replace(last_segment(url), "") for label in anchor.labels)
    if anchor.element.attr("download") is None and any(map(actions.UNSAFE.fullmatch, texts)):
        return True
    if anchor.has_extension:
        # A file may have any name, such as `vote.pdf`.
        address = urlsplit(url)
        folder = address._replace(path=address.path.rpartition("/")[0]).geturl()
        return is_action_link(anchor.element, folder, anchor.page_url)
    if not anchor.url and _has_verb(split_identifiers(anchor.identifier)):
        return True
    own_parts = _parts(url) - _parts(anchor.page_url)
    is_verb = any(verbs.fullmatch(part) for verbs in _VERBS for part in own_parts)
    return is_verb or is_action_link(anchor.element, url, anchor.page_url)


def has_verb(anchor: Anchor) -> bool:
    """Return whether a link's words may be a command, though they may be a title too."""
    assert anchor.request
    if anchor.is_declared:
        return False
    if is_document_name(anchor.label):
        is_name_shown = anchor.label == text_of(anchor.element)
        return actions.UNSAFE.search(*anchor.labels) if is_name_shown else _has_verb(anchor.label)
    url = anchor.request.url
    return _has_verb(*anchor.captions) or may_be_command(anchor.element, url, anchor.page_url)


def _has_verb(*texts: str) -> bool:
    return any(verbs.search(*texts) for verbs in _VERBS)


def _parts(url: str) -> set[str]:
    """Return an address's path segments, and the values of parameters such as `action`."""
    address = urlsplit(url)
    segments = (split_extension(segment)[0] for segment in address.path.split("/"))
    pairs = parse_qsl(address.query)
    commands = (value for name, value in pairs if actions.COMMAND_PARAMETER.fullmatch(name))
    return {*segments, *commands}
