"""Reads saved pages: HTML, gzipped HTML or MHTML."""

import email
import gzip
import sys
import zlib
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from deepwell import limits
from deepwell.errors import FileError
from deepwell.pages.page import Page, too_large

STANDARD_INPUT = "-"
# A read reserves all the memory that it may need, and a large block costs system calls.
_READ_BYTES = 2**16
_OTHER_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip or office file",
    b"bplist": "a Safari web archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"{\\rtf": "rich text",
    b"WARC/": "a WARC archive of many pages",
}


def read_file(path: str | Path) -> Page:
    source, file = str(path), Path(path)
    try:
        with _open(source, file) as stream:
            body = _read_to_limit(stream)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(
            f"Cannot read {path}: {cause}. Give a saved page, or a URL with https://."
        ) from error
    if len(body) > limits.PAGE_BYTES:
        raise too_large(source)
    if not body or body.isspace():
        raise FileError(f"{source} is empty. Save the page again.")
    for signature, kind in _OTHER_SIGNATURES.items():
        if body.startswith(signature):
            raise FileError(f"{source} is {kind}, not a web page. Save the page as HTML.")
    if file.suffix.lower() in (".mht", ".mhtml"):
        return _from_mhtml(body, source)
    return Page(body, source, path=None if source == STANDARD_INPUT else file)


def _open(source: str, file: Path) -> AbstractContextManager[IO[bytes] | gzip.GzipFile]:
    if source == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return gzip.GzipFile(source) if source.lower().endswith(".gz") else file.open("rb")


def _read_to_limit(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    """Return the stream's bytes, or the first of them if they are too many for a page."""
    blocks = iter(partial(stream.read, _READ_BYTES), b"")
    return b"".join(islice(blocks, limits.PAGE_BYTES // _READ_BYTES + 1))


def _from_mhtml(archive: bytes, source: str) -> Page:
    for part in email.message_from_bytes(archive).walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(body, bytes):
            return Page(body, source, part.get("content-location"), part.get_content_charset())
    raise FileError(f"{source} holds no web page. Save the page as HTML.")
