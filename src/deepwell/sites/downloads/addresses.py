"""Takes a link's address apart: what lasts, what varies from link to link, and what it says."""

import re
from collections import Counter
from urllib.parse import parse_qsl, unquote, urlsplit

from deepwell.credentials import without_tokens
from deepwell.credentials.parameters import without_parameters
from deepwell.credentials.randomness import is_opaque
from deepwell.language import documents
from deepwell.language.regex import regex
from deepwell.sites.downloads.file_types import (
    HTML_EXTENSIONS,
    is_document_name,
    is_script_name,
    split_extension,
)

# A session without cookies, as a path segment: `/(S(lit3py55t21z5v55vlm25s55))/`.
_SESSION_SEGMENT = regex(r"/\((?:[A-Z]\([\w-]+\))+\)(?=/)")
_EXPIRY_NAME = regex(r"(?i)expir(?:es|y|ation)$")
_PART = regex(r"[^/?&=;]+")
_TIMESTAMP = regex(r"\d{10,}")
_WORD = regex(r"[^\W\d]{1,20}")
_NUMBER = regex(r"\d+")
_NUMBERED_WORD = regex(r"[^\W\d]*-?\d+(?:\.[a-z]+)?")
_DIGITS_OF_A_POSITION = 1
_ANY = "*"


def lasting_address(url: str) -> str:
    """Return an address without its fragment, its session id, its tokens and their expiry."""
    address = _SESSION_SEGMENT.sub("", without_tokens(url.partition("#")[0]))
    return without_parameters(address, lambda name, _: bool(_EXPIRY_NAME.search(name)))


def masked_address(url: str) -> str:
    """Return the lasting address without the codes and times that may be ids or tokens."""

    def masked(part: re.Match[str]) -> str:
        return _ANY if is_opaque(unquote(part[0])) or _TIMESTAMP.fullmatch(part[0]) else part[0]

    return _PART.sub(masked, lasting_address(url))


def last_segment(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2].partition(";")[0])


def ids_in(url: str) -> Counter[str]:
    """Return the numbers and codes in an address's path and query."""
    address = urlsplit(lasting_address(url))
    parts = map(unquote, _PART.findall(f"{address.path}?{address.query}"))
    return Counter(
        found for part in parts for found in ([part] if is_opaque(part) else _NUMBER.findall(part))
    )


def is_positional(url: str) -> bool:
    """Return whether an address may mean another file for each open record, as `/file?n=0` does."""
    ids = list(ids_in(url).elements())
    is_small = len(ids) == 1 and len(ids[0]) <= _DIGITS_OF_A_POSITION
    return is_small and ids[0] in urlsplit(url).query and not is_document_name(url)


def shape_of(url: str) -> str:
    """Return an address without its ids and names: `host/case/*?n=*&tab=files`."""
    address = urlsplit(lasting_address(url))
    segments = [_segment_shape(segment) for segment in address.path.strip("/").split("/")]
    # With no id in the address, its end is a name, as in `/people/ann`.
    has_id = bool(address.query) or any(_ANY in segment for segment in segments)
    if len(segments) > 1 and not has_id and not documents.DOCUMENT.fullmatch(segments[-1]):
        segments[-1] = _ANY
    pairs = parse_qsl(address.query, keep_blank_values=True)
    query = sorted(
        f"{_segment_shape(name)}={value if _WORD.fullmatch(value) else _ANY}"
        for name, value in pairs
    )
    return f"{address.netloc}/{'/'.join(segments)}?{'&'.join(query)}"


def _segment_shape(segment: str) -> str:
    if is_opaque(segment):
        return _ANY
    extension = split_extension(segment)[1]
    is_page = is_script_name(segment) or extension in HTML_EXTENSIONS
    if extension and not is_page and not _NUMBERED_WORD.fullmatch(segment):
        return _ANY
    if _NUMBERED_WORD.fullmatch(segment):
        return _NUMBER.sub(_ANY, segment)
    return _ANY if _NUMBER.search(segment) else segment
