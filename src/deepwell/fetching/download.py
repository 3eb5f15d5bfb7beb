"""Writes a response's body to a file as it arrives, so that its size costs no memory."""

import shutil
import time
from collections.abc import Iterable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import httpx2

from deepwell import limits
from deepwell.errors import LimitError
from deepwell.fetching.compression import decoded_blocks, in_decoding_order
from deepwell.fetching.connections import deadline
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.fetching.transport import codings_of, read_body


def download(
    session: Session, request: Request, referrer: str | None, file: IO[bytes], scratch: Path
) -> Response:
    """Return the response after any redirects. With status 200, its body is in `file` instead.

    A compressed body is held in the folder `scratch` while it is decoded. Raise `LimitError` if
    the body is over the limit for a document.
    """
    return session.send(request, referrer, read=partial(_read_into, file, scratch))


def _read_into(file: IO[bytes], scratch: Path, response: httpx2.Response) -> bytes:
    if response.status_code != HTTPStatus.OK:
        return read_body(response)
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limits.DOCUMENT_BYTES:
        raise _too_large(response)
    deadline.set(time.monotonic() + limits.DOCUMENT_SECONDS)
    assert isinstance(response.stream, httpx2.SyncByteStream)
    _replace_content(file, response.stream, response)
    for coding in in_decoding_order(codings_of(response)):
        with TemporaryFile(dir=scratch) as encoded:
            shutil.copyfileobj(file, encoded)
            encoded.seek(0)
            _replace_content(file, decoded_blocks(encoded, coding), response)
    return b""


def _replace_content(file: IO[bytes], blocks: Iterable[bytes], response: httpx2.Response) -> None:
    """Write the blocks over what the file holds, as from an earlier attempt, and rewind it."""
    file.seek(0)
    file.truncate()
    for block in blocks:
        if file.tell() + len(block) > limits.DOCUMENT_BYTES:
            raise _too_large(response)
        file.write(block)
    file.seek(0)


def _too_large(response: httpx2.Response) -> LimitError:
    return LimitError(
        f"{response.url} is larger than {limits.DOCUMENT_BYTES >> 20:,} MiB, the limit for a "
        "document. Fetch it in a browser."
    )
