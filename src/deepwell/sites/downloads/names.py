"""Gives a document a name that is readable, and safe on Linux, macOS and Windows."""

import re
import unicodedata
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote

from deepwell.credentials import redact
from deepwell.fetching.messages import Response
from deepwell.sites.downloads.addresses import last_segment
from deepwell.sites.downloads.file_types import (
    HTML_EXTENSIONS,
    is_document_name,
    is_script_name,
    split_extension,
)

_LONGEST_STEM_BYTES = 100
_DIGEST_LENGTH = 8
_FALLBACK_STEM = "document"
_KEPT_PUNCTUATION = "_()"


def stated_name(response: Response) -> str:
    """Return the name in a response's Content-Disposition (RFC 6266), without its folders."""
    message = Message()
    message["content-disposition"] = _as_text(response.header("content-disposition") or "")
    parameters = message.get_params([], header="content-disposition")
    names = [value for key, value in parameters if key == "filename"]
    # `filename*` comes as a tuple, and goes before the plain name.
    encoded = [collapse_rfc2231_value(name) for name in names if isinstance(name, tuple)]
    plain = [unquote(name) for name in names if isinstance(name, str)]
    return re.split(r"[/\\]", next(iter([*encoded, *plain]), ""))[-1].strip()


def _as_text(header: str) -> str:
    """Return a header whose bytes are not UTF-8 as Windows-1252, as browsers read it."""
    raw = header.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def suggested_name(response: Response, url: str, label: str) -> tuple[str, str]:
    """Return a stem and an extension, or "", from the response, a link's address or its text."""
    stated = stated_name(response)
    if stated and (not is_script_name(stated) or stated != last_segment(response.url)):
        return split_extension(stated)
    for address in (url, response.url):
        stem, extension = split_extension(name := last_segment(address))
        is_program = is_script_name(name) or (extension in HTML_EXTENSIONS and "?" in address)
        if extension and not is_program:
            return stem, extension
    return split_extension(label) if is_document_name(label) else (label, "")


def file_name(stem: str, extension: str, sha256: str) -> str:
    """Return `site-plan-3fa2c1d9.pdf` for the stem `../site plan`.

    The digest keeps different files apart, whatever their case and the order in which they come.
    With it, and with no dot in the stem, no name is one that Windows reserves.
    """
    characters = unicodedata.normalize("NFC", redact(stem))
    words = "".join(character if _is_kept(character) else " " for character in characters).split()
    short = "-".join(words).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip("-")
    return f"{short or _FALLBACK_STEM}-{sha256[:_DIGEST_LENGTH]}.{extension}"


def _is_kept(character: str) -> bool:
    is_letter_mark_or_number = unicodedata.category(character)[0] in "LMN"
    return is_letter_mark_or_number or character in _KEPT_PUNCTUATION
