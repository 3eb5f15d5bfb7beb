"""Decompresses an HTTP body, from a site or from an archive, and finds out if it is whole.

httpx2's own decoders take a deflate or Brotli stream that is cut short for a whole one.
"""

import io
import sys
import zlib
from collections.abc import Sequence

import brotli  # type: ignore[import-untyped]

from deepwell import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC = b"\x1f\x8b"
CUT_SHORT = "is cut short"
_MAX_CODINGS = 5
# Deflate expands about a thousandfold at most, so a block cannot pass the page limit by much.
_BLOCK_BYTES = 4096


class BodyError(Exception):
    """A body is not whole. The message says how, and follows the URL in a sentence."""


def codings_in(header: str) -> list[str]:
    """Return the names in a Content-Encoding or Transfer-Encoding header."""
    return header.lower().replace(",", " ").split()


def decompress(body: bytes, codings: Sequence[str]) -> bytes:
    """Return the content, or more than the page limit of it if it is larger than that.

    `codings` are in the order in which they were applied. Raise `BodyError` if one is unknown, or
    if its stream is damaged or ends early.
    """
    if len(codings) > _MAX_CODINGS:
        raise BodyError(f"is compressed more than {_MAX_CODINGS} times")
    for coding in reversed(codings):
        if len(body) > limits.PAGE_BYTES:
            break
        try:
            body = DECODERS[coding](body)
        except EOFError as error:
            raise BodyError(CUT_SHORT) from error
        except (KeyError, zlib.error, brotli.error, zstd.ZstdError) as error:
            raise BodyError(f"does not decode as {coding}") from error
    return body


def _inflate(stream: io.BytesIO, window_bits: int) -> bytearray:
    """Return the content of one deflate stream, and leave `stream` just after its end."""
    content = bytearray()
    decoder = zlib.decompressobj(window_bits)
    while not decoder.eof and len(content) <= limits.PAGE_BYTES:
        block = stream.read(_BLOCK_BYTES)
        if not block:
            raise EOFError
        content += decoder.decompress(block)
    stream.seek(-len(decoder.unused_data), io.SEEK_CUR)
    return content


def _gzip(body: bytes) -> bytes:
    """Return the members joined (RFC 1952, 2.2). Other bytes after the last one are ignored."""
    stream = io.BytesIO(body)
    content = bytearray()
    while len(content) <= limits.PAGE_BYTES:
        content += _inflate(stream, zlib.MAX_WBITS | 16)
        following = body[stream.tell() : stream.tell() + len(GZIP_MAGIC)]
        if not following or not GZIP_MAGIC.startswith(following):
            break
    return bytes(content)


def _deflate(body: bytes) -> bytes:
    # Browsers also take the stream without the header of RFC 1950.
    has_header = len(body) > 1 and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
    return bytes(_inflate(io.BytesIO(body), zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS))


def _brotli(body: bytes) -> bytes:
    decoder = brotli.Decompressor()
    content: bytes = decoder.process(body, output_buffer_limit=limits.PAGE_BYTES + 1)
    if len(content) <= limits.PAGE_BYTES and not decoder.is_finished():
        raise EOFError
    return content


def _zstd(body: bytes) -> bytes:
    with zstd.ZstdFile(io.BytesIO(body)) as file:
        return file.read(limits.PAGE_BYTES + 1)


DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
