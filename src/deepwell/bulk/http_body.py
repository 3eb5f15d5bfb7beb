"""Undoes the chunking and compression of a stored HTTP body, and finds out if it is whole."""

import re
from collections.abc import Callable

from deepwell.fetching.compression import CUT_SHORT, BodyError, codings_in, decompress

_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_CHUNK_END = re.compile(rb"\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
_NOT_COMPRESSION = ("chunked", "identity")


def decode_body(body: bytes, header: Callable[[str], str]) -> bytes:
    """Return the content, or its start if it is over the page limit.

    `header` returns a header's value, or an empty text. A body that is not whole raises
    `BodyError`.
    """
    transfer = codings_in(header("transfer-encoding"))
    length = header("content-length").strip()
    if "chunked" in transfer:
        body = _unchunked(body)
    elif re.fullmatch("[0-9]{1,20}", length) and len(body) < int(length):
        raise BodyError(CUT_SHORT)
    codings = codings_in(header("content-encoding")) + transfer
    try:
        return decompress(body, [coding for coding in codings if coding not in _NOT_COMPRESSION])
    except BodyError:
        # Some crawlers store the decoded body under the headers that it came with.
        if _MARKUP.match(body):
            return body
        raise


def _unchunked(body: bytes) -> bytes:
    """Return the chunks joined (RFC 9112, 7.1), or the body itself if the crawler joined them."""
    if not _CHUNK_SIZE.match(body):
        return body
    content, at = bytearray(), 0
    while line := _CHUNK_SIZE.match(body, at):
        if not (size := int(line[1], 16)):
            return bytes(content)
        end = min(line.end() + size, len(body))
        if not (line_break := _CHUNK_END.match(body, end)):
            break
        content += body[line.end() : end]
        at = line_break.end()
    raise BodyError(f"{CUT_SHORT}, or its chunks are broken")
