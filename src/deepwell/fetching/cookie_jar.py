"""Stores and sends cookies by RFC 6265, sections 5.2 to 5.4.

`http.cookiejar` follows older rules: it renames `localhost`, and knows no public suffixes.
"""

import re
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from deepwell.fetching.cookies import Cookie
from deepwell.fetching.messages import http_date
from deepwell.pages.urls import host_of, is_public_suffix, site_of_host

_LONGEST_LIFE_SECONDS = 400 * 24 * 3600
_PAST = 1


class CookieJar:
    """The cookies of one session."""

    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies = {(one.name, one.domain, one.path): one for one in cookies}

    @property
    def cookies(self) -> list[Cookie]:
        return [cookie for cookie in list(self._cookies.values()) if not cookie.has_expired]

    def header(self, url: str) -> str:
        """Return the Cookie header for a request, which is empty if no cookie applies."""
        parts, host = urlsplit(url), host_of(url)
        # Browsers trust loopback as they do HTTPS.
        is_secure = parts.scheme == "https" or host in ("localhost", "127.0.0.1", "::1")
        found = (
            one
            for one in self.cookies
            if one.matches_domain(host) and _matches_path(one.path, parts.path or "/")
            if is_secure or not one.secure
        )
        ordered = sorted(found, key=lambda one: -len(one.path))
        return "; ".join(f"{one.name}={one.value}" if one.name else one.value for one in ordered)

    def store(self, url: str, set_cookie: str) -> None:
        """Take in one Set-Cookie header of the response from a URL."""
        pair, *rest = set_cookie.split(";")
        name, value = pair.split("=", 1) if "=" in pair else ("", pair)
        parts = (part.partition("=") for part in rest)
        attributes = {key.strip().lower(): text.strip() for key, _, text in parts}
        path = attributes.get("path", "")
        if domain := _domain(attributes.get("domain", "").removeprefix(".").lower(), host_of(url)):
            cookie = Cookie.model_construct(  # Validation would refuse bytes that are not UTF-8.
                name=name.strip(" \t"),
                value=value.strip(" \t"),
                domain=domain,
                path=path if path[:1] == "/" else urlsplit(url).path.rpartition("/")[0] or "/",
                expires=_expiry(attributes),
                secure="secure" in attributes,
                httpOnly="httponly" in attributes,
            )
            self._cookies[cookie.name, cookie.domain, cookie.path] = cookie


def _matches_path(scope: str, path: str) -> bool:
    return path == scope or path.startswith(scope if scope.endswith("/") else f"{scope}/")


def _domain(wanted: str, host: str) -> str | None:
    """Return a cookie's domain, or None if the host may not set it."""
    if not wanted:
        return host
    if wanted == host:
        return host if "." not in host or not host.strip("0123456789.") else f".{host}"
    is_parent = host.endswith(f".{wanted}") and site_of_host(host) == site_of_host(wanted)
    return f".{wanted}" if is_parent and not is_public_suffix(wanted) else None


def _expiry(attributes: dict[str, str]) -> float:
    now = time.time()
    if re.fullmatch(r"-?\d{1,18}", age := attributes.get("max-age", ""), re.A):
        return now + min(int(age), _LONGEST_LIFE_SECONDS) if int(age) > 0 else _PAST
    if (date := http_date(attributes.get("expires", ""))) is not None:
        return min(max(date, _PAST), now + _LONGEST_LIFE_SECONDS)
    return -1
