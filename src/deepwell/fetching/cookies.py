"""Cookies and stored logins, in the shape of Playwright's storage state."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from http import cookiejar
from pathlib import Path
from typing import Any

from platformdirs.unix import Unix
from pydantic import BaseModel, Field

from deepwell.errors import FileError
from deepwell.files import read_bytes
from deepwell.pages.urls import host_and_port, host_of


class Cookie(BaseModel):
    """A cookie, with Playwright's field names."""

    name: str
    value: str
    domain: str
    """With a leading dot, subdomains get the cookie too."""
    path: str = "/"
    expires: float = -1
    secure: bool = False
    httpOnly: bool = False

    def matches_domain(self, host: str) -> bool:
        domain = self.domain.lower()
        return host == domain.lstrip(".") or (domain.startswith(".") and host.endswith(domain))


class StorageState(BaseModel):
    """A login: cookies, and each origin's local storage."""

    cookies: list[Cookie] = Field(default=[], repr=False)
    origins: list[dict[str, Any]] = Field(default=[], repr=False)

    def for_site(self, url: str) -> "StorageState":
        """Return this site's unexpired state. An exported file often holds every site's."""
        return StorageState(
            cookies=[
                cookie
                for cookie in self.cookies
                if cookie.matches_domain(host_of(url)) and not 0 < cookie.expires < time.time()
            ],
            origins=[o for o in self.origins if host_of(str(o.get("origin"))) == host_of(url)],
        )

    @classmethod
    def load(cls, path: str | Path) -> "StorageState":
        """Read a Playwright storage state or a Netscape cookies.txt."""
        text = read_bytes(Path(path)).decode("utf-8-sig", errors="replace")
        try:
            if text.lstrip().startswith("{"):
                return cls.model_validate_json(text)
            return cls(cookies=list(_netscape_cookies(text)))
        except ValueError:
            # The cause is left out, since it would quote the secret.
            raise FileError(
                f"{path} is neither a Playwright storage state nor a cookies.txt with seven "
                "columns. Export it again, or run `deepwell login URL`."
            ) from None

    def save(self, path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                json.dump(self.model_dump(), file, indent=1)
        except OSError as error:
            raise FileError(f"Cannot write {path}: {error.strerror}. Choose another.") from error


def stored_session_path(url: str) -> Path:
    """Return the file in which `deepwell login` stores this site's session."""
    name = re.sub(r"[^\w.-]", "_", host_and_port(url))
    # The manual gives the XDG location for every platform.
    return Unix("deepwell").user_config_path / "sessions" / f"{name}.json"


def _netscape_cookies(text: str) -> Iterator[Cookie]:
    # http.cookiejar's reader insists on a header line that many exporters leave out.
    for raw in text.splitlines():
        line = raw.strip().removeprefix("#HttpOnly_")
        if line and not line.startswith("#"):
            domain, subdomains, path, secure, expires, name, *value = line.split(maxsplit=6)
            yield Cookie(
                name=name,
                value="".join(value),
                domain="." * (subdomains.upper() == "TRUE") + domain.lstrip("."),
                path=path,
                expires=float(expires) or -1,
                secure=secure.upper() == "TRUE",
            )


def to_jar(cookies: Iterable[Cookie]) -> cookiejar.CookieJar:
    """Return a jar that, like a browser, does not send host-only cookies to subdomains."""
    strict = cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
    jar = cookiejar.CookieJar(cookiejar.DefaultCookiePolicy(strict_ns_domain=strict))
    for cookie in cookies:
        has_subdomains = cookie.domain.startswith(".")
        # The jar knows a host with no dot, such as localhost, as HOST.local (RFC 2965).
        domain = cookie.domain if "." in cookie.domain[1:] else f"{cookie.domain}.local"
        expires = int(cookie.expires) if cookie.expires > 0 else None
        jar.set_cookie(
            cookiejar.Cookie(
                0, cookie.name, cookie.value, None, False, domain, has_subdomains, has_subdomains,
                cookie.path, True, cookie.secure, expires, expires is None, None, None, {},
            )
        )  # fmt: skip
    return jar


def from_jar(jar: cookiejar.CookieJar, host: str) -> list[Cookie]:
    return [
        Cookie(
            name=cookie.name,
            value=cookie.value or "",
            domain=host if cookie.domain.lstrip(".") == f"{host}.local" else cookie.domain,
            path=cookie.path,
            expires=cookie.expires or -1,
            secure=cookie.secure,
        )
        for cookie in jar
    ]
