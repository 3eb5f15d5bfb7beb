"""Opens connections: directly or by proxy, with TLS checked, and as lenient as a browser."""

import os
import re
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from deepwell.errors import FetchError
from deepwell.fetching.tls import context_with, default_context
from deepwell.language.regex import regex
from deepwell.pages.urls import host_and_port

READ_SECONDS = 60
TIMEOUTS = httpx2.Timeout(READ_SECONDS, connect=15).as_dict()
deadline: ContextVar[float | None] = ContextVar("deadline", default=None)
"""When the response that this thread reads must have ended, by `time.monotonic`."""

_LONGEST_HEAD = 256 * 1024
_END_OF_HEAD = regex(rb"\n\r?\n")
_HEADER = regex(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\x00]*)")


class Connections:
    """A pool for each proxy, and for each host whose certificate chain was completed."""

    def __init__(self, backend: httpx2.BaseTransport | None) -> None:
        self._backend = backend
        self._pools: dict[tuple[object, ...], httpx2.BaseTransport] = {}
        self.issuers: dict[str, tuple[bytes, ...]] = {}
        """By host, the verified certificates that its server leaves out."""
        self._lock = threading.Lock()

    def pool(self, url: str, *, is_loopback: bool, verify: bool = True) -> httpx2.BaseTransport:
        proxy = None if is_loopback or self._backend else _proxy_for(url)
        issuers = self.issuers.get(host_and_port(url), ())
        trusted = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        with self._lock:
            if (key := (proxy, issuers, verify)) not in self._pools:
                try:
                    context = context_with(issuers) if issuers else default_context(*trusted)
                    backend = self._backend or httpx2.HTTPTransport(verify and context, proxy=proxy)
                except (OSError, ValueError, httpx2.InvalidURL) as error:
                    message = f"The proxy or certificate setting cannot be used: {error}"
                    raise FetchError(message) from error
                self._pools[key] = backend
            return self._pools[key]

    def close(self) -> None:
        pools, self._pools = self._pools, {}
        for pool in pools.values():
            pool.close()


def _proxy_for(url: str) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(urlsplit(url).scheme) or proxies.get("all")
    if not proxy or proxy_bypass(host_and_port(url)):
        return None
    # Desktops write socks:// for version 5.
    return re.sub("^socks:", "socks5:", proxy) if "://" in proxy else f"http://{proxy}"


class LenientStream:
    """Takes over a connection's reads, to mend response heads and to keep the deadline.

    The HTTP parser refuses header lines that browsers skip or trim, and it has no overall limit.
    """

    def __init__(self, stream: Any) -> None:
        self._read: Callable[[int, float | None], bytes] = stream.read
        self._write: Callable[[bytes, float | None], None] = stream.write
        self._awaits_head = False
        stream.read, stream.write = self.read, self.write

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._awaits_head |= b" HTTP/1.1\r\n" in buffer
        self._write(buffer, timeout)

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data = more = self._timed_read(max_bytes, timeout)
        if not self._awaits_head:
            return data
        while more and len(data) < _LONGEST_HEAD and not _END_OF_HEAD.search(data.lstrip()):
            data += (more := self._timed_read(max_bytes, timeout))
        self._awaits_head = False
        end = _END_OF_HEAD.search(data := data.lstrip(b"\r\n "))
        return _mended(data[: end.start()]) + data[end.end() :] if end else data

    def _timed_read(self, max_bytes: int, timeout: float | None) -> bytes:
        if (end := deadline.get()) is None:
            return self._read(max_bytes, timeout)
        if (left := end - time.monotonic()) <= 0:
            raise httpx2.ReadTimeout("The deadline has passed.")
        return self._read(max_bytes, min(timeout or left, left))


def _mended(head: bytes) -> bytes:
    """Return a response head without the lines and the framing that a browser would ignore."""
    status, *lines = re.split(rb"\r*\n", re.sub(rb"\r?\n[ \t]+", b" ", head.rstrip(b"\r")))
    fields = [
        (m[1], b" ".join(m[2].split(b"\r")).strip()) for m in map(_HEADER.fullmatch, lines) if m
    ]
    is_chunked = any(
        n.lower() == b"transfer-encoding" and b"chunked" in v.lower() for n, v in fields
    )
    kept = [b"Transfer-Encoding: chunked"] * is_chunked
    for name, value in fields:
        is_bad_length = name.lower() == b"content-length" and (
            is_chunked or not value[:1].isdigit()
        )
        if name.lower() != b"transfer-encoding" and not is_bad_length:
            kept.append(b"%s: %s" % (name, re.sub(rb"[\x0b\x0c]", b" ", value)))
    return b"\r\n".join([b" ".join(status.split()), *kept, b"", b""])
