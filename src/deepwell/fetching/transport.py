"""A single HTTP exchange, bounded in size and time."""

import os
import ssl
import time
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.request import getproxies

import httpx2

from deepwell import limits
from deepwell.errors import FetchError, FetchTimeoutError
from deepwell.fetching.messages import Request, Response
from deepwell.pages.page import too_large
from deepwell.pages.urls import host_and_port

_CONNECT_SECONDS = 15
_SILENT_SECONDS = 60
# These describe the bytes on the wire, and a Reply holds the decoded body.
_FRAMING = ("content-encoding", "content-length", "transfer-encoding")


class ConnectionLost(FetchError):
    """A fault that may pass."""

    def __init__(self, message: str, *, sent: bool) -> None:
        super().__init__(message)
        self.sent = sent


def uses_proxy() -> bool:
    return bool(getproxies().keys() & {"http", "https", "all"})


@cache
def _tls(*_settings: str | None) -> ssl.SSLContext:
    """Loading the authorities' certificates takes longer than a small query does."""
    return httpx2.create_ssl_context()


def new_client(transport: httpx2.BaseTransport | None) -> httpx2.Client:
    """A client that honours the proxy settings and checks TLS."""
    timeout = httpx2.Timeout(_SILENT_SECONDS, connect=_CONNECT_SECONDS)
    try:
        tls = _tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        return httpx2.Client(transport=transport, timeout=timeout, verify=tls)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        raise FetchError(f"The proxy or certificate setting cannot be used: {error}") from error


def exchange(
    client: httpx2.Client,
    request: Request,
    cookies: httpx2.Cookies | None,
    check_peer: Callable[[str], None],
) -> Response:
    """Send one request. Redirects are not followed, and nothing is tried again."""
    place = host_and_port(request.url)

    def trace(event: str, facts: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete" and not uses_proxy():
            check_peer(facts["return_value"].get_extra_info("server_addr")[0])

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
        response = client.send(outgoing, stream=True)
        try:
            body = _read(response)
        finally:
            response.close()
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
        if _is_certificate_fault(error):
            raise FetchError(
                f"The TLS certificate of {place} is not valid ({error}). If a private authority "
                "signed it, point SSL_CERT_FILE to that authority's certificate."
            ) from error
        message = f"Cannot reach {place} ({error}). Check the address and your connection."
        raise ConnectionLost(message, sent=False) from error
    except httpx2.TimeoutException as error:
        raise FetchTimeoutError(
            f"{place} was silent for {_SILENT_SECONDS} s. Try again later."
        ) from error
    except httpx2.RequestError as error:
        message = f"The connection to {place} broke ({error}). Try again later."
        raise ConnectionLost(message, sent=True) from error
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise FetchError(f"Cannot ask for {request.url[:200]}: {error}.") from error
    if cookies is not None:
        cookies.extract_cookies(response)
    headers = tuple(pair for pair in response.headers.multi_items() if pair[0] not in _FRAMING)
    return Response(request.url, response.status_code, headers, body)


def _read(response: httpx2.Response) -> bytes:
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


def _is_certificate_fault(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
