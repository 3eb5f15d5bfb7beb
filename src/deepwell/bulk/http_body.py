"""Undoes the chunking and compression of a stored HTTP body, and finds out if it is whole."""

import io
import re
import sys
import zlib
from collections.abc import Callable

import brotli  # type: ignore[import-untyped]

from deepwell import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_CHUNK_END = re.compile(rb"\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
GZIP_MAGIC = b"\x1f\x8b"
CUT_SHORT = "is cut short"


class BodyError(Exception):
    """A body is not whole. The message says how, and follows the URL in a sentence."""


def decode_body(body: bytes, header: Callable[[str], str]) -> bytes:
    """Return the content, or its start if it is over the page limit.

    `header` returns a header's value, or an empty text. A body that is not whole raises
    `BodyError`.
    """
    transfer = _codings(header("transfer-encoding"))
    length = header("content-length").strip()
    if "chunked" in transfer:
        body = _unchunked(body)
    elif re.fullmatch("[0-9]{1,20}", length) and len(body) < int(length):
        raise BodyError(CUT_SHORT)
    for coding in reversed(_codings(header("content-encoding")) + transfer):
        if coding in ("chunked", "identity") or len(body) > limits.PAGE_BYTES:
            continue
        try:
            body = _DECODERS[coding](body)
        except (KeyError, EOFError, zlib.error, brotli.error, zstd.ZstdError) as error:
            # Some crawlers store the decoded body under the headers that it came with.
            if not _MARKUP.match(body):
                damaged = f"does not decode as {coding}"
                raise BodyError(CUT_SHORT if isinstance(error, EOFError) else damaged) from error
    return body


def _codings(header: str) -> list[str]:
    return header.lower().replace(",", " ").split()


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


def _inflate(body: bytes, window_bits: int) -> bytes:
    content = bytearray()
    while True:
        decoder = zlib.decompressobj(window_bits)
        content += decoder.decompress(body, limits.PAGE_BYTES + 1 - len(content))
        if len(content) > limits.PAGE_BYTES:
            return bytes(content)
        if not decoder.eof:
            raise EOFError
        body = decoder.unused_data
        if not body.startswith(GZIP_MAGIC):
            return bytes(content)


def _gzip(body: bytes) -> bytes:
    return _inflate(body, zlib.MAX_WBITS | 16)


def _deflate(body: bytes) -> bytes:
    # Browsers also take the stream without the header of RFC 1950.
    has_header = len(body) > 1 and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _inflate(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


def _brotli(body: bytes) -> bytes:
    decoder = brotli.Decompressor()
    content: bytes = decoder.process(body, output_buffer_limit=limits.PAGE_BYTES + 1)
    if len(content) <= limits.PAGE_BYTES and not decoder.is_finished():
        raise EOFError
    return content


def _zstd(body: bytes) -> bytes:
    with zstd.ZstdFile(io.BytesIO(body)) as file:
        return file.read(limits.PAGE_BYTES + 1)


# httpx2's decoders take a deflate or Brotli stream that is cut short for a whole one.
_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
