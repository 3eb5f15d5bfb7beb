"""The files that Save may replace without asking, for as long as nobody else changes them."""

import os
from pathlib import Path
from typing import NamedTuple

from deepwell.digests import digest


class FileContents(NamedTuple):
    """What kind of work a file holds."""

    is_site: bool = False
    form: int | None = None
    """The index of the site's form among those of the page."""


def _digest_of(path: Path) -> str | None:
    try:
        return digest(path.read_bytes()) if path.is_file() else None
    except OSError:
        return None


class OwnFiles:
    """The files that were opened, named with -o or saved, as they were at that time."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str | None, FileContents | None]] = {}

    def __contains__(self, path: Path) -> bool:
        return os.path.realpath(path) in self._known

    def note(self, path: Path, contents: FileContents | None = None) -> None:
        self._known[os.path.realpath(path)] = _digest_of(path), contents

    def contents(self, path: Path) -> FileContents | None:
        """Return what a file held when it was noted, if that is known."""
        return self._known.get(os.path.realpath(path), (None, None))[1]

    def is_unchanged(self, path: Path) -> bool:
        return path in self and self._known[os.path.realpath(path)][0] == _digest_of(path)
