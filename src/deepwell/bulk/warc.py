"""The web pages in a WARC file (ISO 28500), read as a stream."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from deepwell import limits
from deepwell.bulk.sources import Source, Stretch
from deepwell.errors import FetchError, FileError, missing_extra
from deepwell.fetching.messages import status_message
from deepwell.pages.page import Page, charset_of, too_large

try:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed
except ImportError as error:
    raise missing_extra("Reading WARC", "scale") from error

# warcio lets out AttributeError and others of its own making when a header is cut short.
_DAMAGE = (ArchiveLoadFailed, gzip.BadGzipFile, zlib.error, EOFError, ValueError, AttributeError)


class _Stream:
    """Decompressed bytes. warcio takes a file that is cut short for one that has ended."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile) -> None:
        self._file = file
        self.tail = b""

    def read(self, size: int = -1) -> bytes:
        try:
            data = (
                self._file.read1(size)
                if isinstance(self._file, gzip.GzipFile)
                else self._file.read(size)
            )
        except EOFError as error:
            raise ValueError("it is cut short") from error
        self.tail = (self.tail + data[-4:])[-4:]
        return data


def _pages(stream: _Stream, path: str) -> Iterator[Source]:
    records = ArchiveIterator(stream)
    for record in records:
        if _is_page(record):
            yield _page(record, path)
        records.read_to_end()
        if getattr(record.raw_stream, "limit", 1):
            raise ValueError("it is cut short")
    if records.err_count or stream.tail != b"\r\n\r\n" or records.offset < records.fh.tell():
        raise ValueError("it is damaged or cut short")


def read_stretch(stretch: Stretch) -> Iterator[Source]:
    path = stretch.path
    try:
        with Path(path).open("rb") as file:
            file.seek(stretch.offset)
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            stream = _Stream(gzip.GzipFile(fileobj=file) if zipped else file)
            yield from islice(_pages(stream, path), stretch.count)
    except _DAMAGE as error:
        cause = " ".join(str(error).split())[:200]
        yield FileError(f"{path} is not a whole WARC file, so pages may be missing: {cause}.")
    except OSError as error:
        yield FileError(f"Cannot read {path}: {error.strerror}. Check the path.")


def divide(path: str, size: int) -> list[Stretch]:
    """Stretches of `size` pages. The last is open, so it meets any damage that stopped this."""
    starts = [0]
    try:
        with Path(path).open("rb") as file:
            records = ArchiveIterator(file)
            for number, _ in enumerate(filter(_is_page, records)):
                if number and not number % size:
                    starts.append(records.get_record_offset())
    except (OSError, *_DAMAGE):
        pass
    return [*(Stretch(path, start, size) for start in starts[:-1]), Stretch(path, starts[-1])]


def _content_type(record: Any) -> str:
    headers = record.http_headers or record.rec_headers
    return str(headers.get_header("content-type", "text/html"))


def _status(record: Any) -> int:
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    return int(code) if code.isdecimal() else 0


def _is_page(record: Any) -> bool:
    """Redirects and dead links are part of any crawl. A server's failure is a lost page."""
    if (
        record.rec_type not in ("response", "resource")
        or "html" not in _content_type(record).lower()
    ):
        return False
    return _status(record) in (200, 429) or _status(record) >= 500


def _page(record: Any, path: str) -> Source:
    headers = record.rec_headers
    url = headers.get_header("WARC-Target-URI") or path
    if _status(record) != 200:
        return FetchError(f"In {path}, {status_message(url, _status(record))}")
    body = record.content_stream().read(limits.PAGE_BYTES + 1)
    if len(body) > limits.PAGE_BYTES:
        return too_large(url)
    record.raw_stream.read(limits.PAGE_BYTES)
    if headers.get_header("WARC-Truncated") or getattr(record.raw_stream, "limit", 0):
        return FileError(f"In {path}, {url} is cut short. Fetch it again.")
    return Page(body, url, url, charset_of(_content_type(record)), headers.get_header("WARC-Date"))
