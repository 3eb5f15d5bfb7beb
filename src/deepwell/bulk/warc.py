"""The web pages in a WARC file (ISO 28500), read as a stream."""

import gzip
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator

from deepwell import limits
from deepwell.bulk.http_body import decode_body
from deepwell.bulk.sources import PageSource, PageWithWrapper, WarcRange
from deepwell.errors import FetchError, FileError
from deepwell.fetching.archive.warc_file import NOTES_FIELD, PAGE_FIELD, PARSE_ERRORS, WRAPPER_FIELD
from deepwell.fetching.compression import CUT_SHORT, GZIP_MAGIC, BodyError
from deepwell.fetching.messages import status_message
from deepwell.pages.page import Page, charset_of, too_large
from deepwell.wrappers.wrapper import Wrapper

_CAPTURES = ("response", "resource")
# The site has no such page, so none is missing from the archive.
_NO_SUCH_PAGE = (404, 410)
_PART_HEADERS = ("WARC-Truncated", "WARC-Segment-Number")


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


def _pages(stream: _CheckedStream, warc_range: WarcRange) -> Iterator[PageSource]:
    records, count = ArchiveIterator(stream), 0
    for record in records:
        count += _is_page(record)
        if warc_range.count is not None and count > warc_range.count:
            return
        if source := _source(record, warc_range.path):
            yield source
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
            zipped = file.peek(2).startswith(GZIP_MAGIC)
            stream = _CheckedStream(gzip.GzipFile(fileobj=file) if zipped else file)
            yield from _pages(stream, warc_range)
    except PARSE_ERRORS as error:
        cause = " ".join(str(error).split())[:200]
        yield FileError(f"{path} is not a whole WARC file, so pages may be missing: {cause}.")
    except OSError as error:
        yield FileError(f"Cannot read {path}: {error.strerror}. Check the path.")


def split_archive(path: str, size: int) -> list[WarcRange]:
    """Return ranges of `size` pages. The last is open-ended, so reading it reports any damage."""
    starts = [0]
    with suppress(OSError, *PARSE_ERRORS), Path(path).open("rb") as file:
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


def _is_failure(status: int) -> bool:
    return status >= 400 and status not in _NO_SUCH_PAGE


def _is_capture(record: Any) -> bool:
    """Return whether a record may be a page. In a run's archive, only its pages of results are."""
    if record.rec_headers.get_header(NOTES_FIELD):
        return False
    return record.rec_type in _CAPTURES or bool(record.rec_headers.get_header(PAGE_FIELD))


def _is_page(record: Any) -> bool:
    """Return whether the record is an HTML page or error page, which a range counts."""
    is_html = _is_capture(record) and "html" in _content_type(record).lower()
    return is_html and (_status(record) == 200 or _is_failure(_status(record)))


def _source(record: Any, path: str) -> PageSource | None:
    """Return the record's page, or why it is missing, or None if it never was a page."""
    if not _is_capture(record) and record.rec_type != "revisit":
        return None
    url = record.rec_headers.get_header("WARC-Target-URI") or path
    status, content_type = _status(record), _content_type(record).lower()
    if _is_failure(status):
        return FetchError(f"In {path}, {status_message(url, status)}")
    # With no HTTP headers, nothing says that it was not a page.
    has_no_headers = content_type.startswith("application/http")
    is_skipped = status == 204 or (status >= 300 and status != 304)
    if is_skipped or not ("html" in content_type or has_no_headers):
        return None
    if record.rec_type == "revisit" or status == 304:
        return FileError(
            f"In {path}, {url} is a revisit, which has no body. "
            "Extract it from the earlier capture, or crawl without deduplication."
        )
    try:
        if has_no_headers or status < 200:
            raise BodyError("has no HTTP response")
        return _page(record, url)
    except BodyError as reason:
        return FileError(f"In {path}, {url} {reason}. Fetch it again.")


def _page(record: Any, url: str) -> PageSource:
    headers, http_headers = record.rec_headers, record.http_headers
    body = record.raw_stream.read(limits.PAGE_BYTES + 1)
    if len(body) > limits.PAGE_BYTES:
        return too_large(url)
    is_part = _status(record) == 206 or any(map(headers.get_header, _PART_HEADERS))
    if getattr(record.raw_stream, "limit", 0) or is_part:
        raise BodyError(CUT_SHORT)
    if http_headers:
        body = decode_body(body, lambda name: http_headers.get_header(name, ""))
    if len(body) > limits.PAGE_BYTES:
        return too_large(url)
    charset, time = charset_of(_content_type(record)), headers.get_header("WARC-Date")
    if wrapper := headers.get_header(WRAPPER_FIELD):
        return PageWithWrapper(
            body, url, url, charset, time, wrapper=Wrapper.model_validate_json(wrapper)
        )
    return Page(body, url, url, charset, time)
