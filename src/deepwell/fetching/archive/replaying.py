"""Answers a run's requests from an archive, with no network."""

import io
import logging
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any
from zoneinfo import ZoneInfo

import httpx2

from deepwell.credentials import remember_secrets
from deepwell.errors import DeepwellError, FetchError, FetchTimeoutError, LimitError
from deepwell.fetching.archive.base import (
    Archive,
    Attempt,
    ExcusableMissError,
    NotArchivedError,
    Surroundings,
)
from deepwell.fetching.archive.index import ExchangeIndex
from deepwell.fetching.archive.matching import with_new_stamps
from deepwell.fetching.archive.message_scrubber import MessageScrubber
from deepwell.fetching.archive.warc_file import (
    ArchiveReader,
    ExchangeNotes,
    RunEnded,
    RunResumed,
    StoredExchange,
)
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.transport import NetworkError

log = logging.getLogger(__name__)

_BLOCK_BYTES = 2**16
_BODY_BYTES_SHOWN = 200
_ACKNOWLEDGEMENT_BYTES = 64
_ERRORS = {kind.__name__: kind for kind in (FetchTimeoutError, LimitError)}


class Replaying(Archive):
    """An archive that is read. Its clock is at the latest exchange that it has given."""

    def __init__(self, path: Path, searched: Collection[str] = ()) -> None:
        self._reader = ArchiveReader(path)
        super().__init__(path, self._reader.surroundings, self._time)
        self._zone = _zone_of(self.surroundings)
        self._now = self.surroundings.started
        self._index = ExchangeIndex(self._now)
        self._only_acknowledges: dict[str, bool] = {}
        """For each endpoint, whether all its replies are too short to hold data."""
        for offset, entry, body in self._reader.entries():
            if isinstance(entry, StoredExchange):
                self._index.add(offset, entry)
                self._note_reply(entry, body)
            elif isinstance(entry, RunResumed):
                self._index.forget_failures()
        self._scrubber = MessageScrubber(searched)
        self._is_same_query = True

    def _note_reply(self, exchange: StoredExchange, body: IO[bytes]) -> None:
        endpoint, response = _endpoint(exchange.request), exchange.response
        is_short = len(body.read(_ACKNOWLEDGEMENT_BYTES + 1)) <= _ACKNOWLEDGEMENT_BYTES
        acknowledges = is_short and response is not None and not response.is_redirect
        if self._only_acknowledges.get(endpoint, True):
            self._only_acknowledges[endpoint] = acknowledges

    def _time(self) -> datetime:
        return self._now.astimezone(self._zone)

    def begin(self, plan: dict[str, Any]) -> dict[str, Any]:
        self._is_same_query = all(
            plan[key] == self._reader.plan.get(key) for key in ("terms", "batch")
        )
        return self._reader.plan

    def exchange(self, attempt: Attempt) -> Response:
        request = attempt.request
        self._scrubber.learn_from_user(request)
        self._scrubber.learn_from_request(request)
        scrubbed = self._scrubber.request(request)
        with self._lock:
            offset = self._index.take(replace(attempt, request=scrubbed), self._now)
        if offset is None:
            raise self._note_missing(scrubbed)
        with self._reader.exchange_at(offset) as (exchange, body):
            self._now = max(self._now, exchange.capture.time)
            # Records lacked the user's secrets, so they now lack their placeholders.
            remember_secrets(exchange.notes.credentials)
            response = _response(attempt, exchange, body)
        self._scrubber.learn_from_response(response, io.BytesIO(response.body))
        return response

    def _note_missing(self, request: Request) -> NotArchivedError:
        """Return the error for a request that the archive lacks, and keep the first for `end`."""
        body = request.body[:_BODY_BYTES_SHOWN].decode(errors="replace")
        named = " ".join([request.method, request.url, *body.split()])
        message = (
            f"{self.path} has no answer to {named}. A replay never asks the site. Give the query "
            "and the options of the archived run."
        )
        log.info("%s", message)
        if self._is_same_query and self._only_acknowledges.get(_endpoint(request)):
            return ExcusableMissError(message)
        # `end` will show whether the request mattered, if it has records to compare with.
        can_compare = self._is_same_query and self._reader.end is not None
        error = ExcusableMissError(message) if can_compare else NotArchivedError(message)
        self.lacking = self.lacking or error
        return error

    def end(self) -> None:
        # What a page asks for may depend on timing. That is excused only if it changed nothing.
        has_same_records = self._reader.end == RunEnded(self._records_checksum)
        if self.lacking and not (self._is_same_query and has_same_records):
            raise self.lacking


def _endpoint(request: Request) -> str:
    return request.url.partition("?")[0]


def _zone_of(surroundings: Surroundings) -> tzinfo | None:
    try:
        return ZoneInfo(surroundings.zone)
    except (LookupError, ValueError):
        return surroundings.started.tzinfo


def _response(attempt: Attempt, exchange: StoredExchange, stream: IO[bytes]) -> Response:
    """Return the archived response, once the attempt's reader has taken its body."""
    request, head, notes = attempt.request, exchange.response, exchange.notes
    if not head:
        raise _failure(notes)
    if head.status == HTTPStatus.SWITCHING_PROTOCOLS:
        raise NotArchivedError(f"An archive does not hold the WebSocket at {request.url}.")
    headers = (*head.headers, *(("set-cookie", cookie) for cookie in notes.set_cookies))
    received = httpx2.Response(
        head.status,
        headers=[(k.encode(), v.encode(errors="surrogateescape")) for k, v in headers],
        stream=_StoredBody(stream),
        request=httpx2.Request(request.method, request.url),
    )
    body = attempt.read(received)
    if "javascript" in (head.header("content-type") or ""):
        body = with_new_stamps(body, exchange.request, request)
    return Response(request.url, head.status, headers, body, notes.states_its_end, exchange.capture)


def _failure(notes: ExchangeNotes) -> DeepwellError:
    if notes.error == NetworkError.__name__:
        return NetworkError(notes.message, sent=notes.was_sent)
    return _ERRORS.get(notes.error, FetchError)(notes.message)


class _StoredBody(httpx2.SyncByteStream):
    """A body that is read from the archive block by block."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[bytes]:
        return iter(partial(self._stream.read, _BLOCK_BYTES), b"")
