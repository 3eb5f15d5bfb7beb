"""Cookies and stored logins, in the shape of Playwright's storage state."""

import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platformdirs.unix import Unix
from pydantic import BaseModel, Field

from deepwell.credentials import StartAddress
from deepwell.errors import FileError
from deepwell.files import read_bytes
from deepwell.pages.urls import host_and_port, same_site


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

    def for_site(self, url: str) -> "StorageState":
        """Return this site's unexpired state. An exported file often holds every site's."""
        live = (cookie for cookie in self.cookies if not cookie.has_expired)
        return StorageState(
            cookies=[one for one in live if same_site(f"//{one.domain.lstrip('.')}", url)],
            origins=[one for one in self.origins if same_site(str(one.get("origin")), url)],
            addresses=self.addresses,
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
                json.dump(
                    self.model_dump(exclude=None if self.addresses else {"addresses"}),
                    file,
                    indent=1,
                )
        except OSError as error:
            raise FileError(f"Cannot write {path}: {error.strerror}. Choose another.") from error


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
    for raw in text.splitlines():
        line = raw.strip().removeprefix("#HttpOnly_")
        if line and not line.startswith("#"):
            columns = line.split("\t" if "\t" in line else None, 6)
            domain, subdomains, path, secure, expires, name, *value = columns
            yield Cookie(
                name=name,
                value="".join(value),
                domain="." * (subdomains.upper() == "TRUE") + domain.lstrip("."),
                path=path,
                expires=float(expires or 0) or -1,
                secure=secure.upper() == "TRUE",
            )
