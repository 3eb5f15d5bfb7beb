"""The web pages in a WARC file (ISO 28500), read as a stream."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from deepwell import limits
from deepwell.bulk.sources import PageSource, WarcRange
from deepwell.errors import FetchError, FileError, missing_extra
from deepwell.fetching.messages import status_message
from deepwell.pages.page import Page, charset_of, too_large

try:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed
except ImportError as error:
    raise missing_extra("Reading WARC", "scale") from error

# warcio raises AttributeError, among others, when a header is truncated.
_PARSE_ERRORS = (
    ArchiveLoadFailed,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    AttributeError,
)


class _CheckedStream:
    """A stream that reports truncation, which warcio takes for the end of the file."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile) -> None:
        self._read = file.read1 if isinstance(file, gzip.GzipFile) else file.read
        self.tail = b""

    def read(self, size: int = -1) -> bytes:
        try:
            data = self._read(size)
        except EOFError as error:
            raise ValueError("it is cut short") from error
        self.tail = (self.tail + data[-4:])[-4:]
        return data


def _pages(stream: _CheckedStream, path: str) -> Iterator[PageSource]:
    records = ArchiveIterator(stream)
    for record in records:
        if _is_page(record):
            yield _page(record, path)
        records.read_to_end()
        if getattr(record.raw_stream, "limit", 1):
            raise ValueError("it is cut short")
    if records.err_count or stream.tail != b"\r\n\r\n" or records.offset < records.fh.tell():
        raise ValueError("it is damaged or cut short")


def read_range(warc_range: WarcRange) -> Iterator[PageSource]:
    """Yield the range's pages, then an error if the file is damaged."""
    path = warc_range.path
    try:
        with Path(path).open("rb") as file:
            file.seek(warc_range.offset)
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            stream = _CheckedStream(gzip.GzipFile(fileobj=file) if zipped else file)
            yield from islice(_pages(stream, path), warc_range.count)
    except _PARSE_ERRORS as error:
        cause = " ".join(str(error).split())[:200]
        yield FileError(f"{path} is not a whole WARC file, so pages may be missing: {cause}.")
    except OSError as error:
        yield FileError(f"Cannot read {path}: {error.strerror}. Check the path.")


def split_archive(path: str, size: int) -> list[WarcRange]:
    """Return ranges of `size` pages. The last is open-ended, so reading it reports any damage."""
    starts = [0]
    with suppress(OSError, *_PARSE_ERRORS), Path(path).open("rb") as file:
        records = ArchiveIterator(file)
        for number, _ in enumerate(filter(_is_page, records)):
            if number and not number % size:
                starts.append(records.get_record_offset())
    return [*(WarcRange(path, start, size) for start in starts[:-1]), WarcRange(path, starts[-1])]


def _content_type(record: Any) -> str:
    headers = record.http_headers or record.rec_headers
    return str(headers.get_header("content-type", "text/html"))


def _status(record: Any) -> int:
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    return int(code) if code.isdecimal() else 0


def _is_page(record: Any) -> bool:
    """Return whether the record is HTML or a server error. Redirects and 404s are skipped."""
    is_html = (
        record.rec_type in ("response", "resource") and "html" in _content_type(record).lower()
    )
    return is_html and (_status(record) in (200, 429) or _status(record) >= 500)


def _page(record: Any, path: str) -> PageSource:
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
