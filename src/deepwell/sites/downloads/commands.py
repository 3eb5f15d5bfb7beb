"""Tells a link that changes something from one to a document, whose name may have any verb."""

from urllib.parse import urlsplit

from deepwell.language import actions, documents
from deepwell.language.matching import split_identifiers
from deepwell.pages.text import text_of
from deepwell.sites.downloads.addresses import last_segment
from deepwell.sites.downloads.file_types import is_document_name, split_extension
from deepwell.sites.downloads.links import Anchor
from deepwell.sites.routes.safety import VERBS, is_action_link, may_be_command, verb_places


def is_command(anchor: Anchor) -> bool:
    """Return whether a link's markup, its address or its whole text shows that it acts."""
    url = _telling_address(anchor)
    file_name = last_segment(anchor.url or "")
    texts = (label.replace(file_name, "") for label in anchor.labels)
    if anchor.element.attr("download") is None and any(map(actions.UNSAFE.fullmatch, texts)):
        return True
    if is_action_link(anchor.element, url, anchor.page_url):
        return True
    if anchor.has_extension:
        return False
    if not anchor.url and _has_verb(split_identifiers(anchor.identifier)):
        return True
    own_parts = _parts(url) - _parts(anchor.page_url)
    return any(verbs.fullmatch(part) for verbs in VERBS for part in own_parts)


def has_verb(anchor: Anchor) -> bool:
    """Return whether a link's words may be a command, though they may be a title too."""
    if anchor.is_declared:
        return False
    if is_document_name(anchor.label):
        is_name_shown = anchor.label == text_of(anchor.element)
        return actions.UNSAFE.search(*anchor.labels) if is_name_shown else _has_verb(anchor.label)
    url = _telling_address(anchor)
    return _has_verb(*anchor.captions) or may_be_command(anchor.element, url, anchor.page_url)


def _telling_address(anchor: Anchor) -> str:
    """Return a link's address without the names of its file and folders, which are no verbs.

    `/upload/vote.pdf` gives `//`. A word names a folder only if the rest of the path speaks of a
    document, as in `/archive/download/7` but not in `/documents/archive/7`.
    """
    assert anchor.request
    address = urlsplit(anchor.request.url)
    *folders, last = address.path.split("/")
    for at, folder in enumerate(folders):
        rest = split_identifiers(*folders[at + 1 :], last)
        if anchor.has_extension or documents.DOCUMENT.search(rest):
            folders[at] = documents.FOLDER_NAME.sub("", folder)
    path = "/".join([*folders, "" if anchor.has_extension else last])
    return address._replace(path=path).geturl()


def _has_verb(*texts: str) -> bool:
    return any(verbs.search(*texts) for verbs in VERBS)


def _parts(url: str) -> set[str]:
    return {split_extension(part)[0] for part in verb_places(url)}
