"""A page as a value."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from deepwell.errors import FileError
from deepwell.pages.tree import Document, parse


@dataclass(frozen=True)
class Page:
    """The markup of one page, and where it came from."""

    body: str | bytes = field(repr=False)
    source: str = "<html>"
    """The URL or path as the user gave it."""
    url: str | None = None
    """The address that answered, after redirects. None for a file."""
    charset: str | None = None
    """The charset of the HTTP header, if it named one."""
    fetched_at: str | None = None
    scripted: bool = False
    """Whether this is a browser's snapshot, taken after the page's scripts ran."""
    path: Path | None = None
    status: int = 200

    @cached_property
    def document(self) -> Document:
        return parse(self.body, charset=self.charset, scripting=self.scripted)

    @cached_property
    def base_url(self) -> str:
        """What relative links resolve against; empty when the page does not know."""
        return self.document.base_url(self.url or "")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def read_file(path: str | Path) -> Page:
    try:
        return Page(Path(path).read_bytes(), source=str(path), path=Path(path))
    except OSError as error:
        raise FileError(
            f"Cannot read {path}: {error.strerror}. Give a saved page, or a URL with https://."
        ) from error
