"""Sends HTTP requests: connection pooling, rate limiting, retries, and size and time limits."""

import logging
import os
import ssl
import threading
import time
from contextlib import closing
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any
from urllib.request import getproxies

import httpx2

from deepwell import limits
from deepwell.errors import FetchError, FetchTimeoutError
from deepwell.fetching.address_guard import AddressGuard, Resolver
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.rate_limit import RateLimiter
from deepwell.fetching.robots import RobotsCache
from deepwell.pages.page import too_large
from deepwell.pages.urls import host_and_port

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 15
_READ_SECONDS = 60
_BACKOFF_SECONDS = (0.5, 1, 2, 4)
_NOT_PROCESSED = (429, 503)
_TRANSIENT_ERRORS = (500, 502, 504)
# These describe the encoded body, and a `Response` holds the decoded one.
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class NetworkError(FetchError):
    """A connection failed, perhaps only for a moment. `sent` says if the request may have left."""

    def __init__(self, message: str, *, sent: bool) -> None:
        super().__init__(message)
        self.sent = sent


class Transport:
    """The connections, rate limiter and robots.txt cache that the sessions of a `Web` share."""

    def __init__(
        self, backend: httpx2.BaseTransport | None, resolver: Resolver, rate_limiter: RateLimiter
    ) -> None:
        self.resolver = resolver
        self.robots = RobotsCache()
        self._backend = backend
        self._rate_limiter = rate_limiter
        self._reached_hosts: set[str] = set()
        self._client: httpx2.Client | None = None
        self._lock = threading.Lock()

    def send(
        self,
        request: Request,
        cookies: httpx2.Cookies | None,
        guard: AddressGuard,
        *,
        interval: float,
        retry: bool,
    ) -> Response:
        """Return the response to a request sent at least `interval` after the host's last one."""
        host = host_and_port(request.url)
        # A POST that may have been processed is never sent again.
        idempotent = request.method in ("GET", "HEAD")
        retried_statuses = _NOT_PROCESSED + (_TRANSIENT_ERRORS if idempotent else ())
        backoffs = iter(_BACKOFF_SECONDS if retry else ())
        # Created before the rate limiter is asked, or the first requests would leave together.
        with self._lock:
            client = self._client = self._client or _new_client(self._backend)
        while True:
            while wait := self._rate_limiter.take(host, interval):
                time.sleep(wait)
            backoff = next(backoffs, None)
            try:
                response = _send_once(client, request, cookies, guard)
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

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()


def uses_proxy() -> bool:
    return bool(getproxies().keys() & {"http", "https", "all"})


@cache
def _ssl_context(*_settings: str | None) -> ssl.SSLContext:
    """Return a cached context, since loading certificates takes longer than a small query."""
    return httpx2.create_ssl_context()


def _new_client(backend: httpx2.BaseTransport | None) -> httpx2.Client:
    timeout = httpx2.Timeout(_READ_SECONDS, connect=_CONNECT_SECONDS)
    try:
        context = _ssl_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        return httpx2.Client(transport=backend, timeout=timeout, verify=context)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        raise FetchError(f"The proxy or certificate setting cannot be used: {error}") from error


def _send_once(
    client: httpx2.Client, request: Request, cookies: httpx2.Cookies | None, guard: AddressGuard
) -> Response:
    host = host_and_port(request.url)

    def trace(event: str, info: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete" and not uses_proxy():
            guard.check_peer(request.url, info["return_value"].get_extra_info("server_addr")[0])

    try:
        outgoing = httpx2.Request(
            request.method,
            request.url,
            content=request.body or None,
            headers=[*request.headers, ("Accept-Encoding", "gzip, deflate")],
            extensions={"timeout": client.timeout.as_dict(), "trace": trace},
        )
        if cookies is not None:
            cookies.set_cookie_header(outgoing)
        with closing(client.send(outgoing, stream=True)) as response:
            body = _read_body(response)
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
        if _is_certificate_error(error):
            raise FetchError(
                f"The TLS certificate of {host} is not valid ({error}). If a private authority "
                "signed it, point SSL_CERT_FILE to that authority's certificate."
            ) from error
        message = f"Cannot reach {host} ({error}). Check the address and your connection."
        raise NetworkError(message, sent=False) from error
    except httpx2.TimeoutException as error:
        raise FetchTimeoutError(
            f"{host} was silent for {_READ_SECONDS} s. Try again later."
        ) from error
    except httpx2.RequestError as error:
        message = f"The connection to {host} broke ({error}). Try again later."
        raise NetworkError(message, sent=True) from error
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise FetchError(f"Cannot ask for {request.url[:200]}: {error}.") from error
    if cookies is not None:
        cookies.extract_cookies(response)
    headers = tuple(
        pair for pair in response.headers.multi_items() if pair[0] not in _FRAMING_HEADERS
    )
    return Response(request.url, response.status_code, headers, body)


def _read_body(response: httpx2.Response) -> bytes:
    deadline = time.monotonic() + limits.REQUEST_SECONDS
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limits.PAGE_BYTES:
            raise too_large(response.url)
        if time.monotonic() > deadline:
            raise FetchTimeoutError(
                f"{response.url} took more than {limits.REQUEST_SECONDS} s. Try again later."
            )
    return bytes(body)


def _is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _retry_after(response: Response) -> float:
    value = (response.header("retry-after") or "").strip()
    date = parsedate_tz(value)
    seconds = float(value) if value.isdecimal() else mktime_tz(date) - time.time() if date else 0
    if seconds > limits.RETRY_AFTER_SECONDS:
        raise FetchError(
            f"{host_and_port(response.url)} answered HTTP {response.status} and asks for a "
            f"pause of {seconds / 60:.0f} minutes. Try again then."
        )
    return seconds
