"""Writes each exchange of a run to an archive as it ends."""

import io
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import httpx2
from tzlocal import get_localzone_name

from deepwell.errors import DeepwellError, FileError, UsageError
from deepwell.fetching.archive.base import Archive, Attempt, BodyReader, Surroundings
from deepwell.fetching.archive.message_scrubber import MessageScrubber
from deepwell.fetching.archive.warc_file import (
    ArchiveReader,
    ArchiveWriter,
    Entry,
    ExchangeNotes,
    RunEnded,
    RunResumed,
    StoredExchange,
    StoredPage,
    new_capture,
)
from deepwell.fetching.compression import BodyError, decoded_blocks, in_decoding_order
from deepwell.fetching.messages import Capture, Response
from deepwell.fetching.transport import NetworkError, codings_of
from deepwell.files import check_writable, replacing
from deepwell.pages.page import Page
from deepwell.records import Record

_BYTES_IN_MEMORY = 2**20


class Recording(Archive):
    """The archive of a live run.

    With `resume`, an existing one is added to, if its run was cut off or `has_resume_file`.
    `searched` are the values of the query, which are not to be taken for tokens.
    """

    def __init__(
        self,
        path: Path,
        searched: Collection[str] = (),
        *,
        resume: bool = False,
        has_resume_file: bool = False,
    ) -> None:
        _check_path(path, must_exist=resume and has_resume_file)
        earlier = ArchiveReader(path) if resume and path.exists() else None
        self._kept_bytes = earlier.resumable_bytes() if earlier else 0
        is_resumed = earlier and (has_resume_file or not earlier.end)
        if path.exists() and not is_resumed:
            raise UsageError(
                f"{path} exists, and an archive is never overwritten. Give another name, or "
                "delete it."
            )
        super().__init__(path, earlier.surroundings if earlier else _surroundings())
        self._plan = earlier.plan if earlier else {}
        self._scrubber = MessageScrubber(searched)
        self._files = ExitStack()
        self._writer: ArchiveWriter | None = None
        self._is_closed = False
        self._has_late_secret = False
        """Whether a secret was only recognised when earlier records may have had it."""
        self._failure: FileError | None = None

    def begin(self, plan: dict[str, Any]) -> dict[str, Any]:
        if self._plan and self._plan["terms"] != plan["terms"]:
            raise UsageError(f"{self.path} is the archive of another query. Give another name.")
        self._plan = plan
        return plan

    def pass_record(self, record: Record) -> Record:
        return super().pass_record(self._scrubber.links(record))

    def exchange(self, attempt: Attempt) -> Response:
        notes = ExchangeNotes(
            attempt.session, attempt.is_asset, had_cookies=bool(attempt.request.header("cookie"))
        )
        with ExitStack() as files:
            body = _CopyingReader(attempt.read, files)
            try:
                response = attempt.send(body.read)
            except DeepwellError as error:
                was_sent = not isinstance(error, NetworkError) or error.sent
                kind = type(error).__name__
                notes = replace(notes, error=kind, message=str(error), was_sent=was_sent)
                self._add(StoredExchange(attempt.request, None, new_capture(), notes), io.BytesIO())
                raise
            capture = new_capture()
            notes = replace(notes, states_its_end=response.states_its_end)
            self._add(StoredExchange(attempt.request, response, capture, notes), body.decoded())
        return replace(response, capture=capture)

    def keep_page(self, page: Page, origin: Capture, wrapper: str | None) -> None:
        body, charset = page.body, page.charset
        if isinstance(body, str):
            body, charset = body.encode(errors="replace"), "utf-8"
        content_type = f"text/html; charset={charset}" if charset else "text/html"
        stored = StoredPage(page.url or page.source, content_type, origin, wrapper)
        self._add(stored, io.BytesIO(body))

    def _add(self, entry: Entry, body: IO[bytes]) -> None:
        with self._lock:
            if self._is_closed:  # A page's stream or beacon has outlived the run.
                return
            if isinstance(entry, StoredExchange):
                entry = self._learned_from(entry, body)
            try:
                self._writer = self._writer or self._open()
                self._write(self._writer, entry, body)
            except OSError as error:
                self._failure = FileError(f"Cannot write {self.path}: {error.strerror}.")
                raise self._failure from error

    def _learned_from(self, exchange: StoredExchange, body: IO[bytes]) -> StoredExchange:
        """Note the exchange's secrets, and return it with the notes that follow from them."""
        scrubber, request, response = self._scrubber, exchange.request, exchange.response
        known = scrubber.count
        notes = replace(exchange.notes, credentials=scrubber.learn_from_user(request))
        scrubber.learn_from_request(request)
        if self._writer and scrubber.count > known:
            self._has_late_secret = True
        if response:
            notes = replace(notes, set_cookies=scrubber.cookies_set(response))
            scrubber.learn_from_response(response, body)
        return replace(exchange, notes=notes)

    def _write(self, writer: ArchiveWriter, entry: Entry, body: IO[bytes]) -> None:
        """Write an entry without the secrets that have been noted."""
        scrubber = self._scrubber
        match entry:
            case RunResumed():
                writer.add_resumed()
            case RunEnded():
                writer.add_end(entry)
            case StoredPage():
                wrapper = entry.wrapper and scrubber.text(entry.wrapper)
                page = replace(entry, url=scrubber.url(entry.url), wrapper=wrapper)
                writer.add_page(page, scrubber.body(page.content_type, body))
            case StoredExchange(request, response, capture, notes):
                request = scrubber.request(request)
                notes = replace(notes, message=scrubber.text(notes.message))
                if response:
                    body = scrubber.body(response.header("content-type"), body)
                    response = scrubber.response(response)
                writer.add_exchange(StoredExchange(request, response, capture, notes), body)

    def _open(self) -> ArchiveWriter:
        file = self._files.enter_context(self.path.open("r+b" if self._kept_bytes else "xb"))
        writer = ArchiveWriter(file, self.path.name)
        if self._kept_bytes:
            file.seek(self._kept_bytes)
            file.truncate()
            writer.add_resumed()
        else:
            writer.add_start(self.surroundings, self._scrubber.links(self._plan))
        return writer

    def end(self) -> None:
        if self._failure:
            raise self._failure
        self._add(RunEnded(self._records_checksum), io.BytesIO())
        self._is_closed = True

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            with suppress(OSError):  # Each record was flushed, and `end` reports a failure.
                self._files.close()
            if self._has_late_secret and not self._failure:
                self._has_late_secret = False
                self._scrub_again()

    def _scrub_again(self) -> None:
        """Replace the file by one in which the earlier records lack the later secrets too."""
        reader = ArchiveReader(self.path)
        with replacing(self.path) as temporary, temporary.open("wb") as file:
            writer = ArchiveWriter(file, self.path.name)
            writer.add_start(reader.surroundings, self._scrubber.links(reader.plan))
            for _, entry, stream in reader.entries():
                with SpooledTemporaryFile(_BYTES_IN_MEMORY) as body:
                    shutil.copyfileobj(stream, body)
                    self._write(writer, entry, body)


def _check_path(path: Path, *, must_exist: bool) -> None:
    if not path.name.endswith((".warc.gz", ".warc")):
        raise UsageError(f"An archive's name ends in .warc.gz, as in {path.stem or 'run'}.warc.gz.")
    check_writable(path)
    if must_exist and not path.exists():
        raise UsageError(
            f"The run that is to be resumed was not kept in {path}. Give the archive that it "
            "began with, or start again without --resume."
        )


def _surroundings() -> Surroundings:
    try:
        zone = get_localzone_name() or ""
    except (LookupError, ValueError):  # TZ is a rule, or the system's settings disagree.
        zone = ""
    return Surroundings(datetime.now(UTC).astimezone(), zone, secrets.token_hex(16))


class _CopyingReader(httpx2.SyncByteStream):
    """Has another reader take a body, and keeps a copy in temporary files that `files` closes."""

    def __init__(self, read: BodyReader, files: ExitStack) -> None:
        self._read, self._files = read, files
        self._copy = self._new_file()
        self._stream = httpx2.SyncByteStream()
        self._codings: list[str] = []

    def _new_file(self) -> IO[bytes]:
        return self._files.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY))

    def read(self, response: httpx2.Response) -> bytes:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        self._stream, self._codings = response.stream, codings_of(response)
        response.stream = self
        return self._read(response)

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            self._copy.write(chunk)
            yield chunk

    def close(self) -> None:
        self._stream.close()

    def decoded(self) -> IO[bytes]:
        """Return a file with the body, decompressed."""
        body = self._copy
        for coding in in_decoding_order(self._codings) if body.tell() else ():
            body.seek(0)
            encoded, body = body, self._new_file()
            # The reader has refused a damaged body, unless it is a stream that was left open.
            with suppress(BodyError):
                for block in decoded_blocks(encoded, coding):
                    body.write(block)
        return body
