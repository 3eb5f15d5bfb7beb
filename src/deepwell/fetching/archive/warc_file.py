"""Writes and reads an archive: WARC 1.1 (ISO 28500), through warcio.

The file has a `warcinfo` record, a `metadata` record with the run's plan, and for each exchange a
`request` record and then a `response` record, or a `metadata` record if it failed. What HTTP has
no place for is JSON in the named field `Deepwell-Exchange`, which other readers ignore.
Each page of results is also a `conversion` record, which refers to the response with its rows.
A `metadata` record marks where the run was resumed, and where it came to its end.
"""

import gzip
import io
import json
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import partial
from http.client import responses
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit, urlunsplit

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from deepwell.errors import FileError
from deepwell.fetching.archive.base import Surroundings
from deepwell.fetching.messages import Capture, Headers, Request, Response
from deepwell.version import __version__

FORMAT_VERSION = 1
NOTES_FIELD = "Deepwell-Exchange"
PAGE_FIELD = "Deepwell-Page"
WRAPPER_FIELD = "Deepwell-Wrapper"
_CHECKSUM_FIELD = "Deepwell-Records"
_PLAN_URI = "urn:deepwell:plan"
_RESUMED_URI = "urn:deepwell:resumed"
_END_URI = "urn:deepwell:end"
_SPECIFICATION = "https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/"
_ADDED_HEADERS = ("host", "content-length")
_RECORD_START = re.compile(rb"\x1f\x8b\x08\0{5}|WARC/1\.1\r\n")
_RECORDS_OF_EXCHANGE = 2
# warcio raises AttributeError, among others, when a header is truncated.
PARSE_ERRORS = (
    ArchiveLoadFailed,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    AttributeError,
)


@dataclass(frozen=True)
class ExchangeNotes:
    """What a replay needs to know of an exchange besides its two messages."""

    session: str
    is_asset: bool = False
    had_cookies: bool = False
    """Whether the request had any, so that the answer may depend on earlier requests."""
    set_cookies: list[str] = field(default_factory=list)
    """The cookies that the response sets, with placeholders for their values."""
    states_its_end: bool = True
    credentials: list[str] = field(default_factory=list)
    """The placeholders of those of the user's own secrets that were first in use here."""
    error: str = ""
    """If the request failed, the name of the exception's class."""
    message: str = ""
    was_sent: bool = True


@dataclass(frozen=True)
class StoredExchange:
    """A request, and its response without the body. A request that failed has none."""

    request: Request
    response: Response | None
    capture: Capture
    notes: ExchangeNotes


@dataclass(frozen=True)
class StoredPage:
    """A page of results as it was read, without its markup."""

    url: str
    content_type: str
    origin: Capture
    wrapper: str | None
    """If no wrapper could be guessed from the page alone, the run's, as one line of JSON."""


@dataclass(frozen=True)
class RunResumed:
    """Marks where a run went on after it had been stopped."""


@dataclass(frozen=True)
class RunEnded:
    """Marks that a run was neither stopped nor ended by an error."""

    records_checksum: int


Entry = StoredExchange | StoredPage | RunResumed | RunEnded


def new_capture() -> Capture:
    return Capture(f"<urn:uuid:{uuid.uuid4()}>", datetime.now(UTC))


class _HeadAsReceived(StatusAndHeaders):  # type: ignore[misc]
    """An HTTP head whose bytes are kept. warcio would percent-encode those that are not ASCII."""

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        self.headers_buff = (self.to_str() + "\r\n").encode(errors="surrogateescape")


class ArchiveWriter:
    """Adds records to an open file. It is not thread-safe."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self._warc = WARCWriter(file, gzip=not name.endswith(".warc"), warc_version="1.1")

    def add_start(self, surroundings: Surroundings, plan: dict[str, Any]) -> None:
        fields = {
            "software": f"deepwell {__version__}",
            "format": "WARC File Format 1.1",
            "conformsTo": _SPECIFICATION,
            "description": "One run. Bodies are decompressed, and secrets have placeholders.",
            "deepwell-format": FORMAT_VERSION,
            "started": surroundings.started.isoformat(),
            "time-zone": surroundings.zone,
            "seed": surroundings.seed,
        }
        content = json.dumps(plan).encode()
        self._add(
            self._warc.create_warcinfo_record(self._name, fields),
            self._warc.create_warc_record(
                _PLAN_URI, "metadata", io.BytesIO(content), len(content), "application/json"
            ),
        )

    def add_exchange(self, exchange: StoredExchange, body: IO[bytes]) -> None:
        request, response, capture = exchange.request, exchange.response, exchange.capture
        date = _date_field(capture)
        parts = urlsplit(request.url)
        target = urlunsplit(("", "", parts.path or "/", parts.query, ""))
        asked = self._record(
            "request",
            request.url,
            date | {"WARC-Concurrent-To": capture.record_id},
            (f"{request.method} {target} HTTP/1.1", (("Host", parts.netloc), *request.headers)),
            io.BytesIO(request.body),
        )
        notes = json.dumps(asdict(exchange.notes))
        fields = date | {"WARC-Record-ID": capture.record_id, NOTES_FIELD: notes}
        if response:
            status = f"HTTP/1.1 {response.status} {responses.get(response.status, 'Unknown')}"
            answer = self._record("response", request.url, fields, (status, response.headers), body)
        else:
            reason = io.BytesIO(f"error: {' '.join(exchange.notes.message.split())}\r\n".encode())
            answer = self._record("metadata", request.url, fields, None, reason)
        self._add(asked, answer)

    def add_page(self, page: StoredPage, body: IO[bytes]) -> None:
        fields = _date_field(page.origin) | {
            "WARC-Refers-To": page.origin.record_id,
            "Content-Type": page.content_type,
            PAGE_FIELD: "results",
        }
        if page.wrapper:
            fields[WRAPPER_FIELD] = page.wrapper
        self._add(self._record("conversion", page.url, fields, None, body))

    def add_resumed(self) -> None:
        self._add(self._record("metadata", _RESUMED_URI, {}, None, io.BytesIO(b"run: resumed\r\n")))

    def add_end(self, end: RunEnded) -> None:
        fields = {_CHECKSUM_FIELD: str(end.records_checksum)}
        self._add(self._record("metadata", _END_URI, fields, None, io.BytesIO(b"run: end\r\n")))

    def _record(
        self,
        kind: str,
        url: str,
        fields: dict[str, str],
        head: tuple[str, Headers] | None,
        body: IO[bytes],
    ) -> Any:
        length = body.seek(0, io.SEEK_END)
        body.seek(0)
        http = None
        if head:
            framing = [("Content-Length", str(length))] if length or kind == "response" else []
            http = _HeadAsReceived(head[0], [*head[1], *framing])
        return self._warc.create_warc_record(
            url, kind, body, length, warc_headers_dict=fields, http_headers=http
        )

    def _add(self, *records: Any) -> None:
        """Write all of the records or, if interrupted, none."""
        start = self._file.tell()
        try:
            for record in records:
                self._warc.write_record(record)
        except BaseException:
            self._file.seek(start)
            self._file.truncate()
            raise


def _date_field(capture: Capture) -> dict[str, str]:
    return {"WARC-Date": f"{capture.time:%Y-%m-%dT%H:%M:%S.%fZ}"}


class DamagedArchiveError(FileError):
    """An archive is cut short, or has been changed."""


class ArchiveReader:
    """Reads an archive's start at once, and its exchanges when they are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.end: RunEnded | None = None
        """The run's end, if it came to one. It is known once the entries have been read."""
        self._whole_bytes = 0
        """How much of the file has been read and found whole."""
        try:
            with self._records(0) as records:
                lines = next(records).raw_stream.read(io.DEFAULT_BUFFER_SIZE).decode().splitlines()
                info = dict(line.split(": ", 1) for line in lines)
                if int(info["deepwell-format"]) > FORMAT_VERSION:
                    raise FileError(f"{path} is of a newer version. Upgrade deepwell to open it.")
                started = datetime.fromisoformat(info["started"])
                self.surroundings = Surroundings(started, info["time-zone"], info["seed"])
                self.plan: dict[str, Any] = json.loads(next(records).raw_stream.read())
                _finish_record(records)
                self._start = records.offset
        except (StopIteration, KeyError, *PARSE_ERRORS):
            raise FileError(
                f"{path} is not the archive of a run. Make one with: deepwell query ... --archive"
            ) from None

    @contextmanager
    def _records(self, offset: int) -> Iterator[Any]:
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise FileError(f"Cannot read {self.path}: {error.strerror}. Check the path.") from None
        with file:
            file.seek(offset)
            yield ArchiveIterator(file, no_record_parse=True, check_digests=True)

    def entries(self) -> Iterator[tuple[int, Entry, IO[bytes]]]:
        """Yield each entry with its offset, and its body, which is open until the next."""
        self._whole_bytes = self._start
        try:
            with self._records(self._start) as records:
                while found := _next_entry(records):
                    yield self._whole_bytes, *found
                    _finish_record(records)
                    self.end = found[0] if isinstance(found[0], RunEnded) else None
                    self._whole_bytes = records.offset
            if self._whole_bytes != self.path.stat().st_size:
                raise EOFError
        except (StopIteration, TypeError, IndexError, *PARSE_ERRORS):
            raise DamagedArchiveError(
                f"{self.path} is damaged or cut short after {self._whole_bytes:,} bytes. Get a "
                "whole copy. `deepwell extract` reads the pages before that point."
            ) from None

    def resumable_bytes(self) -> int:
        """Return the file's length without a last exchange that a kill has cut short."""
        try:
            for _ in self.entries():
                pass
        except DamagedArchiveError:
            # If more records follow than one exchange has, the damage is not at the end.
            with self.path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
                starts = sum(1 for _ in _RECORD_START.finditer(data, self._whole_bytes))
            if starts > _RECORDS_OF_EXCHANGE:
                raise
        return self._whole_bytes

    @contextmanager
    def exchange_at(self, offset: int) -> Iterator[tuple[StoredExchange, IO[bytes]]]:
        """Yield the exchange that `entries` gave at this offset, and its body."""
        with self._records(offset) as records:
            yield _exchange(next(records), records)


def _finish_record(records: Any) -> None:
    """Read the rest of a record. Raise if it is not whole, which warcio does not."""
    records.read_to_end()
    record, decompressor = records.record, records.reader.decompressor
    if record.raw_stream.limit or (decompressor and not decompressor.eof):
        raise EOFError
    # The payload's digest is checked only if warcio parses the head. The block's covers both.
    if any(problem.startswith("block digest") for problem in record.digest_checker.problems):
        raise ValueError


def _next_entry(records: Any) -> tuple[Entry, IO[bytes]] | None:
    """Return the next entry and its body, or None at the end of the file."""
    record = next(records, None)
    if not record:
        return None
    if record.rec_type == "request":
        return _exchange(record, records)
    value = partial(_field, record)
    if value("WARC-Target-URI") == _RESUMED_URI:
        return RunResumed(), record.raw_stream
    if value("WARC-Target-URI") == _END_URI:
        return RunEnded(int(value(_CHECKSUM_FIELD))), record.raw_stream
    origin = Capture(value("WARC-Refers-To"), datetime.fromisoformat(value("WARC-Date")))
    wrapper = record.rec_headers.get_header(WRAPPER_FIELD)
    page = StoredPage(value("WARC-Target-URI"), value("Content-Type"), origin, wrapper)
    return page, record.raw_stream


def _exchange(asked: Any, records: Any) -> tuple[StoredExchange, IO[bytes]]:
    """Return the exchange of a request record and of the record after it, and its body."""
    url = _field(asked, "WARC-Target-URI")
    request_line, headers = _read_head(asked.raw_stream)
    request = Request(url, request_line.split()[0], asked.raw_stream.read(), headers)
    _finish_record(records)
    answer = next(records)
    time = datetime.fromisoformat(_field(answer, "WARC-Date"))
    capture = Capture(_field(answer, "WARC-Record-ID"), time)
    notes = ExchangeNotes(**json.loads(_field(answer, NOTES_FIELD)))
    response = None
    if answer.rec_type == "response":
        status_line, headers = _read_head(answer.raw_stream)
        response = Response(url, int(status_line.split()[1]), headers)
    return StoredExchange(request, response, capture, notes), answer.raw_stream


def _field(record: Any, name: str) -> str:
    """Return a field of a record's head. Raise if it is missing, since no digest covers those."""
    value: str | None = record.rec_headers.get_header(name)
    if value is None:
        raise ValueError
    return value


def _read_head(stream: IO[bytes]) -> tuple[str, Headers]:
    """Return a message's first line, and its headers without those that the writer added."""
    lines = []
    while line := stream.readline().rstrip(b"\r\n"):
        lines.append(line.decode(errors="surrogateescape"))
    pairs = (line.partition(": ") for line in lines[1:])
    return lines[0], tuple((k, v) for k, _, v in pairs if k.lower() not in _ADDED_HEADERS)
