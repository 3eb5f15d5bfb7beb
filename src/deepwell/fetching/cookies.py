"""Cookies and stored logins, in the shape of Playwright's storage state."""

import json
import math
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from platformdirs.unix import Unix
from pydantic import BaseModel, Field, field_validator

from deepwell.credentials import StartAddress, is_login_secret, is_token
from deepwell.errors import FileError
from deepwell.files import read_bytes
from deepwell.pages.urls import host_and_port, same_site

_NO_EXPIRY = -1
# The end of the year 9999, which is the latest date that Playwright takes.
_LATEST_EXPIRY = 253_402_300_799
_MAX_STORED_DEPTH = 6


class Cookie(BaseModel):
    """A cookie, with Playwright's field names."""

    name: str
    value: str
    domain: str
    """With a leading dot, subdomains get the cookie too."""
    path: str = "/"
    expires: float = _NO_EXPIRY
    """In seconds since 1970."""
    secure: bool = False
    httpOnly: bool = False

    @field_validator("expires")
    @classmethod
    def _in_seconds(cls, expires: float) -> float:
        """Return the expiry in seconds. Some exporters write milliseconds or microseconds."""
        if not 0 < expires < math.inf:
            return _NO_EXPIRY
        while expires > _LATEST_EXPIRY:
            expires /= 1000
        return expires

    @property
    def has_expired(self) -> bool:
        return 0 < self.expires < time.time()

    def matches_domain(self, host: str) -> bool:
        domain = self.domain.lower()
        return host == domain.lstrip(".") or (domain.startswith(".") and host.endswith(domain))


class StorageState(BaseModel):
    """A login: cookies, each origin's local storage, and the tokens in start addresses."""

    cookies: list[Cookie] = Field(default=[], repr=False)
    origins: list[dict[str, Any]] = Field(default=[], repr=False)
    addresses: dict[str, str] = Field(default={}, repr=False)
    """Each start address that has credentials, by the same address without them."""

    @field_validator("origins")
    @classmethod
    def _have_items(cls, origins: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for origin in origins:
            items = origin.get("localStorage", [])
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise ValueError("localStorage is not a list of objects")
        return origins

    def for_site(self, url: str, *, with_expired: bool = False) -> "StorageState":
        """Return this site's state. An exported file often holds every site's."""
        cookies = (cookie for cookie in self.cookies if with_expired or not cookie.has_expired)
        return StorageState(
            cookies=[one for one in cookies if same_site(f"//{one.domain.lstrip('.')}", url)],
            origins=[one for one in self.origins if same_site(str(one.get("origin")), url)],
            addresses=self.addresses,
        )

    def without_expiry(self) -> "StorageState":
        cookies = [cookie.model_copy(update={"expires": _NO_EXPIRY}) for cookie in self.cookies]
        return self.model_copy(update={"cookies": cookies})

    def whole_address(self, public: str) -> str | None:
        """Return the stored address, with its credentials, that has this public part."""
        by_public_part = {StartAddress.of(url).public: url for url in self.addresses.values()}
        return self.addresses.get(public) or by_public_part.get(public)

    def stored_texts(self) -> dict[str, str]:
        """Return the texts in local storage by name, and those in an item's JSON as `item/key`."""
        return dict(self._stored_pairs())

    def _stored_pairs(self) -> Iterator[tuple[str, str]]:
        for origin in self.origins:
            for item in origin.get("localStorage", ()):
                yield from _texts_in(str(item.get("name", "")), item.get("value", ""))

    def secrets(self) -> list[str]:
        """Return the values in the cookies and the local storage that are secrets."""
        named = list(self._stored_pairs())
        for cookie in self.cookies:
            named += _texts_in(cookie.name, unquote(cookie.value))
        values = ((name, text.removeprefix("Bearer ")) for name, text in named)
        return [value for name, value in values if _is_secret(name, value)]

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
                json.dump(
                    self.model_dump(exclude=None if self.addresses else {"addresses"}),
                    file,
                    indent=1,
                )
        except OSError as error:
            raise FileError(f"Cannot write {path}: {error.strerror}. Choose another.") from error


def _texts_in(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield a stored text with its name, and then each text in the JSON that it holds.

    A member of an object is named `name/key`, and an item of a list `name/[index]`.
    """
    if depth > _MAX_STORED_DEPTH:
        return
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _texts_in(f"{name}/{key}", member, depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts_in(f"{name}/[{index}]", item, depth + 1)
    elif isinstance(value, str):
        try:
            content = json.loads(value)
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, str):
            yield name, value
        yield from _texts_in(name, content, depth + 1)


def _is_secret(path: str, value: str) -> bool:
    """Return whether a text that `_texts_in` found at this path is a secret."""
    if value.startswith(("{", "[")):
        return False
    name = path.rpartition("/")[2]
    # A list mostly holds a page's data, such as the latest results, whose ids and keys are random.
    if "/[" in path:
        return name != "key" and is_token(name, value)
    return is_login_secret(name, value)


def stored_session_path(url: str) -> Path:
    """Return the file in which `deepwell login` stores this site's session."""
    name = re.sub(r"[^\w.-]", "_", host_and_port(url))
    # The manual gives the XDG location for every platform.
    return Unix("deepwell").user_config_path / "sessions" / f"{name}.json"


def stored_state(url: str) -> StorageState:
    """Return the session that is stored for a site, or an empty one."""
    path = stored_session_path(url)
    return StorageState.load(path) if path.is_file() else StorageState()


def store_address(address: str) -> Path:
    """Add a start address's credentials to its site's stored session, and return that file."""
    state, path = stored_state(address), stored_session_path(address)
    state.addresses[StartAddress.of(address).public] = address
    state.save(path)
    return path


def _netscape_cookies(text: str) -> Iterator[Cookie]:
    # http.cookiejar's reader insists on a header line that many exporters leave out.
    for raw in map(str.strip, text.splitlines()):
        line = raw.removeprefix("#HttpOnly_")
        if line and not line.startswith("#"):
            columns = line.split("\t" if "\t" in line else None, 6)
            domain, subdomains, path, secure, expires, name, *value = columns
            yield Cookie(
                name=name,
                value="".join(value),
                domain=("." if subdomains.upper() == "TRUE" else "") + domain.lstrip("."),
                path=path,
                expires=float(expires or 0),
                secure=secure.upper() == "TRUE",
                httpOnly=raw.startswith("#HttpOnly_"),
            )
