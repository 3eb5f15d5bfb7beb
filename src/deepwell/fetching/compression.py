"""Decompresses an HTTP body, from a site or from an archive, and finds out if it is whole.

httpx2's own decoders take a deflate or Brotli stream that is cut short for a whole one.
"""

import io
import sys
import zlib
from collections.abc import Iterator, Sequence
from typing import IO

import brotli  # type: ignore[import-untyped]

from deepwell import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC = b"\x1f\x8b"
CUT_SHORT = "is cut short"
_MAX_CODINGS = 5
# Deflate expands about a thousandfold at most, so a block decodes to a few MiB.
_BLOCK_BYTES = 4096
_DECODED_BLOCK_BYTES = 2**20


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
    for coding in in_decoding_order(codings):
        content = bytearray()
        for block in decoded_blocks(io.BytesIO(body), coding):
            content += block
            if len(content) > limits.PAGE_BYTES:
                return bytes(content)
        body = bytes(content)
    return body


def in_decoding_order(codings: Sequence[str]) -> Sequence[str]:
    """Return the codings from the last applied to the first. Raise `BodyError` for too many."""
    if len(codings) > _MAX_CODINGS:
        raise BodyError(f"is compressed more than {_MAX_CODINGS} times")
    return codings[::-1]


def decoded_blocks(stream: IO[bytes], coding: str) -> Iterator[bytes]:
    """Yield the content in blocks of a few MiB at most. Raise `BodyError` if it is not whole."""
    try:
        yield from DECODERS[coding](stream)
    except EOFError as error:
        raise BodyError(CUT_SHORT) from error
    except (KeyError, zlib.error, brotli.error, zstd.ZstdError) as error:
        raise BodyError(f"does not decode as {coding}") from error


def _inflate(stream: IO[bytes], window_bits: int) -> Iterator[bytes]:
    """Yield the content of one deflate stream, and leave `stream` just after its end."""
    decoder = zlib.decompressobj(window_bits)
    while not decoder.eof:
        block = stream.read(_BLOCK_BYTES)
        if not block:
            raise EOFError
        yield decoder.decompress(block)
    stream.seek(-len(decoder.unused_data), io.SEEK_CUR)


def _peek(stream: IO[bytes], size: int) -> bytes:
    following = stream.read(size)
    stream.seek(-len(following), io.SEEK_CUR)
    return following


def _gzip(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each member's content (RFC 1952, 2.2). Other bytes after the last one are ignored."""
    while True:
        yield from _inflate(stream, zlib.MAX_WBITS | 16)
        following = _peek(stream, len(GZIP_MAGIC))
        if not following or not GZIP_MAGIC.startswith(following):
            return


def _deflate(stream: IO[bytes]) -> Iterator[bytes]:
    # Browsers also take the stream without the header of RFC 1950.
    start = _peek(stream, 2)
    has_header = len(start) == 2 and start[0] & 15 == 8 and int.from_bytes(start) % 31 == 0
    return _inflate(stream, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


def _brotli(stream: IO[bytes]) -> Iterator[bytes]:
    decoder = brotli.Decompressor()
    while not decoder.is_finished():
        block = stream.read(_BLOCK_BYTES) if decoder.can_accept_more_data() else b""
        content = decoder.process(block, output_buffer_limit=_DECODED_BLOCK_BYTES)
        if not (block or content or decoder.is_finished()):
            raise EOFError
        yield content


def _zstd(stream: IO[bytes]) -> Iterator[bytes]:
    with zstd.ZstdFile(stream) as file:
        while content := file.read(_DECODED_BLOCK_BYTES):
            yield content


DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
