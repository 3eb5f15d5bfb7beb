"""Blocks requests from a public site to private addresses."""

import ipaddress
import socket
from collections.abc import Callable
from functools import cached_property

from deepwell.errors import DisallowedError
from deepwell.pages.urls import host_of, resolve_url

Resolver = Callable[[str], list[str]]
Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def system_resolver(host: str) -> list[str]:
    try:
        return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        return []  # A proxy may still know the name; if not, the request says so.


def _parse_address(address: str) -> Address:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed in _NAT64:
            return ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF)
        return parsed.ipv4_mapped or parsed
    return parsed


class AddressGuard:
    """Allows private addresses only if the start URL, which the user chose, is private."""

    def __init__(self, start: str, resolver: Resolver) -> None:
        self._start = start
        self._resolver = resolver
        self._cache: dict[str, list[Address]] = {}

    def _addresses(self, url: str) -> list[Address]:
        host = host_of(url)
        if host not in self._cache:
            self._cache[host] = [_parse_address(address) for address in self._resolver(host)]
        return self._cache[host]

    @cached_property
    def _starts_private(self) -> bool:
        addresses = self._addresses(self._start)
        return bool(addresses) and not any(address.is_global for address in addresses)

    def is_loopback(self, url: str) -> bool:
        addresses = self._addresses(url)
        return bool(addresses) and all(address.is_loopback for address in addresses)

    def check(self, url: str) -> None:
        if not resolve_url("", url):
            raise DisallowedError(
                f"The site leads to {url}, which is not a web address. Not opened."
            )
        for address in self._addresses(url):
            self.check_peer(url, str(address))

    def check_peer(self, url: str, peer: str) -> None:
        """Check one IP address. Called again once connected, in case of DNS rebinding."""
        address = _parse_address(peer)
        if address.is_global:
            return
        # Link-local addresses hold cloud credentials, so only the user may name one.
        is_start_host = host_of(url) == host_of(self._start)
        if not self._starts_private or (address.is_link_local and not is_start_host):
            raise DisallowedError(
                f"{host_of(self._start)} leads to {url}, a private address ({address}). "
                "Not opened; if you trust it, give that address yourself."
            )
