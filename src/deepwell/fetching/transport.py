"""Sends HTTP requests: connection pooling, rate limiting, retries, and size and time limits."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any

import httpx2

from deepwell import limits
from deepwell.errors import FetchError, FetchTimeoutError
from deepwell.fetching import tls
from deepwell.fetching.address_guard import AddressGuard, Resolver
from deepwell.fetching.archive.base import Archive, Attempt, BodyReader
from deepwell.fetching.compression import DECODERS, BodyError, codings_in, decompress
from deepwell.fetching.connections import (
    READ_SECONDS,
    TIMEOUTS,
    Connections,
    LenientStream,
    deadline,
)
from deepwell.fetching.messages import Headers, Request, Response, http_date
from deepwell.fetching.rate_limit import RateLimiter
from deepwell.fetching.robots import RobotsCache
from deepwell.pages.page import too_large
from deepwell.pages.urls import host_and_port

logger = logging.getLogger(__name__)

_BACKOFF_SECONDS = (0.5, 1, 2, 4)
_NOT_PROCESSED = (429, 503)
_TRANSIENT_ERRORS = (500, 502, 504)
# These describe the encoded body, and a `Response` holds the decoded one.
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
_ENCODINGS = "gzip, deflate, br, zstd"


class NetworkError(FetchError):
    """A connection failed, perhaps only for a moment. `sent` says if the request may have left."""

    def __init__(self, message: str, *, sent: bool) -> None:
        super().__init__(message)
        self.sent = sent


class _UnknownIssuerError(FetchError):
    """The server's certificate does not lead to a trusted authority, perhaps for a missing link."""


class _HandshakeEndedError(Exception):
    """Ends a connection that was only made to see the server's certificate, its one argument."""


class Transport:
    """The connections, rate limiter and robots.txt cache that the sessions of a `Web` share."""

    def __init__(
        self,
        backend: httpx2.BaseTransport | None,
        resolver: Resolver,
        rate_limiter: RateLimiter,
        archive: Archive | None = None,
    ) -> None:
        self._archive = archive
        self.resolver = resolver
        self.robots = RobotsCache()
        self._connections = Connections(backend)
        self._rate_limiter = rate_limiter
        self._reached_hosts: set[str] = set()

    def send(
        self,
        request: Request,
        guard: AddressGuard,
        *,
        interval: float,
        is_asset: bool,
        session: str = "",
        read: BodyReader | None = None,
    ) -> Response:
        """Return the response to a request sent at least `interval` after the host's last one.

        An asset is not retried. `session` names the session, for the archive.
        """
        host = host_and_port(request.url)
        # A POST that may have been processed is never sent again.
        idempotent = request.method in ("GET", "HEAD")
        retried_statuses = _NOT_PROCESSED + (_TRANSIENT_ERRORS if idempotent else ())
        backoffs = iter(() if is_asset else _BACKOFF_SECONDS)
        # Created before the rate limiter is asked, or the first requests would leave together.
        self._connections.pool(request.url, is_loopback=guard.is_loopback(request.url))
        send = partial(self._send_to_site, request, guard)
        attempt = Attempt(request, session, is_asset, read or read_body, send)
        while True:
            while wait := self._rate_limiter.take(host, interval):
                time.sleep(wait)
            backoff = next(backoffs, None)
            try:
                response = self._archive.exchange(attempt) if self._archive else send(attempt.read)
            except NetworkError as error:
                # A host that has never answered is more likely mistyped than briefly down.
                may_retry = idempotent if error.sent else host in self._reached_hosts
                if backoff is None or not may_retry:
                    raise
                cause = "the connection failed"
            else:
                self._reached_hosts.add(host)
                if backoff is None or response.status not in retried_statuses:
                    return response
                backoff, cause = max(backoff, _retry_after(response)), f"HTTP {response.status}"
            logger.info("Retrying a request to %s in %.1f s: %s", host, backoff, cause)
            self._rate_limiter.hold(host, backoff)

    def _send_to_site(self, request: Request, guard: AddressGuard, read: BodyReader) -> Response:
        """Send a request once, after looking up any certificates that its server leaves out."""
        url, host = request.url, host_and_port(request.url)
        pool_for = partial(self._connections.pool, url, is_loopback=guard.is_loopback(url))
        try:
            return _send_once(pool_for(), request, guard, read)
        except _UnknownIssuerError:
            if host in self._connections.issuers:
                raise
        logger.info("Looking up the issuer of the certificate of %s.", host)
        leaf = _certificate_of(url, pool_for(verify=False), guard)
        self._connections.issuers[host] = tls.missing_issuers(leaf, partial(self._download, guard))
        return _send_once(pool_for(), request, guard, read)

    def _download(self, guard: AddressGuard, url: str) -> bytes:
        with suppress(FetchError):
            guard.check(url)
            return self.send(Request(url), guard, interval=0, is_asset=True).body
        return b""

    def close(self) -> None:
        self._connections.close()


def _tracer(url: str, guard: AddressGuard) -> Callable[[str, dict[str, Any]], None]:
    """Return the function that is told of each new connection, and checks and adapts it."""
    peers: list[str] = []

    def trace(event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            peers.append(info["host"])
        elif event.endswith(("connect_tcp.complete", "start_tls.complete")):
            LenientStream(stream := info["return_value"])
            # Any other peer is the user's proxy.
            if "connect_tcp" in event and peers[-1] == httpx2.URL(url).raw_host.decode():
                guard.check_peer(url, stream.get_extra_info("server_addr")[0])

    return trace


def _certificate_of(url: str, unverified: httpx2.BaseTransport, guard: AddressGuard) -> bytes:
    """Return a server's own certificate, from a connection on which nothing is then sent."""
    check = _tracer(url, guard)

    def trace(event: str, info: dict[str, Any]) -> None:
        check(event, info)
        if event.endswith("start_tls.complete"):
            with closing(info["return_value"]) as stream:
                raise _HandshakeEndedError(stream.get_extra_info("ssl_object").getpeercert(True))

    try:
        extensions = {"timeout": TIMEOUTS, "trace": trace}
        unverified.handle_request(httpx2.Request("HEAD", url, extensions=extensions)).close()
    except _HandshakeEndedError as ended:
        return bytes(ended.args[0])
    except httpx2.RequestError:
        pass
    return b""


def _send_once(
    pool: httpx2.BaseTransport, request: Request, guard: AddressGuard, read: BodyReader
) -> Response:
    host, start = host_and_port(request.url), time.monotonic()
    deadline.set(start + limits.REQUEST_SECONDS)
    try:
        headers = (*request.headers, ("Accept-Encoding", _ENCODINGS))
        outgoing = httpx2.Request(
            request.method,
            request.url,
            content=request.body or None,
            headers=[(k.encode(), v.encode(errors="surrogateescape")) for k, v in headers],
            extensions={"timeout": TIMEOUTS, "trace": _tracer(request.url, guard)},
        )
        with closing(pool.handle_request(outgoing)) as response:
            response.request = outgoing
            body = read(response)
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
        if not (cause := tls.certificate_error(error)):
            message = f"Cannot reach {host} ({error}). Check the address and your connection."
            raise NetworkError(message, sent=False) from error
        raise (_UnknownIssuerError if tls.lacks_issuer(cause) else FetchError)(
            f"The TLS certificate of {host} is not valid ({cause}). If you trust "
            "the authority that signed it, point SSL_CERT_FILE to that authority's certificate."
        ) from error
    except httpx2.TimeoutException as error:
        end = deadline.get() or start  # The reader of a download moves it.
        is_late = time.monotonic() >= end
        wait = f"took over {end - start:.4g}" if is_late else f"was silent for {READ_SECONDS}"
        raise FetchTimeoutError(f"{host} {wait} s. Try again later.") from error
    except httpx2.RequestError as error:
        message = f"The connection to {host} broke ({error}). Try again later."
        raise NetworkError(message, sent=True) from error
    except BodyError as error:
        raise NetworkError(f"{request.url} {error}. Try again later.", sent=True) from error
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise FetchError(f"Cannot ask for {request.url[:200]}: {error}.") from error
    finally:
        deadline.set(None)
    states_its_end = any(name in response.headers for name in _FRAMING_HEADERS)
    return Response(request.url, response.status_code, headers_of(response), body, states_its_end)


def headers_of(response: httpx2.Response) -> Headers:
    """Return a response's headers. Bytes that are not UTF-8 can be sent back as they came."""
    pairs = (
        (k.decode().lower(), v.decode(errors="surrogateescape")) for k, v in response.headers.raw
    )
    return tuple(pair for pair in pairs if pair[0] not in _FRAMING_HEADERS)


def read_body(response: httpx2.Response) -> bytes:
    """Return the decompressed body. Raise `BodyError` if it is damaged or cut short."""
    assert isinstance(response.stream, httpx2.SyncByteStream)
    received = bytearray()
    for chunk in response.stream:
        received += chunk
        if len(received) > limits.PAGE_BYTES:
            raise too_large(response.url)
    if not received and _may_be_empty(response):
        return b""
    body = decompress(bytes(received), codings_of(response))
    if len(body) > limits.PAGE_BYTES:
        raise too_large(response.url)
    return body


def codings_of(response: httpx2.Response) -> list[str]:
    """Return the compressions of a response's body, in the order in which they were applied."""
    # Servers also put other words in this header, such as a charset, and browsers ignore them.
    named = codings_in(response.headers.get("content-encoding", ""))
    return [coding for coding in named if coding in DECODERS]


def _may_be_empty(response: httpx2.Response) -> bool:
    """Return whether an empty body is whole, even under a Content-Encoding header."""
    return (
        response.status_code != 200
        or response.request.method == "HEAD"
        or response.headers.get("content-length") == "0"
    )


def _retry_after(response: Response) -> float:
    """Return the seconds that the site asks to wait, or 0 if it names none that can be read."""
    value = (response.header("retry-after") or "").strip()
    seconds = 0.0
    if value.isdecimal():
        seconds = float(value)
    elif (moment := http_date(value)) is not None:
        seconds = moment - (response.capture.time.timestamp() if response.capture else time.time())
    if seconds > limits.RETRY_AFTER_SECONDS:
        raise FetchError(
            f"{host_and_port(response.url)} answered HTTP {response.status} and asks for a "
            f"pause of {seconds / 60:.0f} minutes. Try again then."
        )
    return seconds
