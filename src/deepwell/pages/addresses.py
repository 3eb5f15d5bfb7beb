"""Which addresses a site may lead us to."""

import ipaddress
import re
import socket
from collections.abc import Callable
from functools import cached_property
from urllib.parse import urljoin, urlsplit

from deepwell.errors import RefusedError, UsageError

Resolver = Callable[[str], list[str]]
Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_TOKEN = re.compile(
    r"(?<=[?&;])(?:[\w.-]*(?:token|sess|csrf|xsrf|nonce|secret|signature|api_?key)[\w.-]*|sid|sig|auth)=[^&#?]*&?",
    re.I,
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def system_resolver(host: str) -> list[str]:
    try:
        return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        return []  # A proxy may still know the name; if not, the request says so.


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def place_of(url: str) -> str:
    """Host and port, the same for http and https on their usual ports."""
    port = urlsplit(url).port
    return host_of(url) + ("" if port in (None, 80, 443) else f":{port}")


def check_start(url: str) -> str:
    """The address that the user gave, if it can be used."""
    if not absolute("", url):
        raise UsageError(f"{url!r} is not a web address. Write it as https://host/path.")
    if urlsplit(url).password is not None:
        raise UsageError(
            "A password in the URL would be copied into every record. Use `deepwell login`."
        )
    return url


def without_tokens(value: object) -> object:
    """Remembered values, less the session ids and one-time tokens in their links."""
    if isinstance(value, dict):
        return {key: without_tokens(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_tokens(each) for each in value]
    return _TOKEN.sub("", value) if isinstance(value, str) and " " not in value else value


def same_site(url: str, other: str) -> bool:
    """Whether two URLs share a host, or one's host is under the other's."""
    a, b = (host_of(each).removeprefix("www.") for each in (url, other))
    return a == b or a.endswith(f".{b}") or b.endswith(f".{a}")


def absolute(base: str, link: str) -> str | None:
    """The web address that a link leads to, or None for a script, a file or a broken link."""
    try:
        url = urljoin(base, link.strip())
        return url if urlsplit(url).scheme in ("http", "https") and place_of(url) else None
    except ValueError:
        return None


def _parsed(address: str) -> Address:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed in _NAT64:
            return ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF)
        return parsed.ipv4_mapped or parsed
    return parsed


class Boundary:
    """The user chose the first address. A public one cannot lead to private ones."""

    def __init__(self, start: str, resolver: Resolver) -> None:
        self._start = start
        self._resolver = resolver
        self._known: dict[str, list[Address]] = {}

    def _addresses(self, url: str) -> list[Address]:
        host = host_of(url)
        if host not in self._known:
            self._known[host] = [_parsed(address) for address in self._resolver(host)]
        return self._known[host]

    @cached_property
    def _starts_private(self) -> bool:
        addresses = self._addresses(self._start)
        return bool(addresses) and not any(address.is_global for address in addresses)

    def is_loopback(self, url: str) -> bool:
        addresses = self._addresses(url)
        return bool(addresses) and all(address.is_loopback for address in addresses)

    def check(self, url: str) -> None:
        if not absolute("", url):
            raise RefusedError(f"The site leads to {url}, which is not a web address. Not opened.")
        for address in self._addresses(url):
            self.check_peer(url, str(address))

    def check_peer(self, url: str, peer: str) -> None:
        """Also called once connected, since a name may resolve anew to another address."""
        address = _parsed(peer)
        if address.is_global:
            return
        # Link-local addresses hold cloud credentials, so only the user may name one.
        named = host_of(url) == host_of(self._start)
        if not self._starts_private or (address.is_link_local and not named):
            raise RefusedError(
                f"{host_of(self._start)} leads to {url}, a private address ({address}). "
                "Not opened; if you trust it, give that address yourself."
            )
