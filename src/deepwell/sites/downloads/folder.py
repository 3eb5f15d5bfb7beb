"""The folder of documents, and its index of which link gave which file."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from deepwell.errors import FileError
from deepwell.sites.downloads.names import file_name

VERSION = 1
INDEX_NAME = ".deepwell-files.sqlite"
_UNFINISHED_NAME = ".deepwell-unfinished"
_LOCK_SECONDS = 600
_TABLES = (
    "CREATE TABLE files (path TEXT PRIMARY KEY, sha256 TEXT NOT NULL)",
    "CREATE TABLE links (key TEXT PRIMARY KEY, path TEXT NOT NULL REFERENCES files)",
)
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class KeptFile:
    """A file in the folder."""

    path: str
    """From the folder."""
    sha256: str


class DocumentFolder:
    """A folder that any number of threads and runs may fill at once. It is made if it is missing.

    The index's write lock is held while a file gets its name. With `refetches`, the links that
    other runs have fetched count as unknown.
    """

    def __init__(self, path: str | Path, *, refetches: bool = False) -> None:
        self.refetches = refetches
        self._own_keys: set[str] = set()
        self.path = Path(path).absolute()
        if self.path.exists() and not self.path.is_dir():
            raise FileError(f"{path} is a file. Give --download a folder.")
        with self._reporting_errors():
            self.path.mkdir(parents=True, exist_ok=True)
        with self._index(writes=True):
            self._unfinished.unlink(missing_ok=True)

    @property
    def _unfinished(self) -> Path:
        return self.path / _UNFINISHED_NAME

    def find(self, keys: Iterable[str]) -> KeptFile | None:
        """Return the file that a link with one of these keys gave, if it is still as it was."""
        if self.refetches:
            keys = [key for key in keys if key in self._own_keys]
        return self.find_of_any_run(keys)

    def find_of_any_run(self, keys: Iterable[str]) -> KeptFile | None:
        query = "SELECT path, sha256 FROM links JOIN files USING (path) WHERE key = ?"
        with self._index(writes=False) as index:
            rows = [row for key in keys for row in index.execute(query, [key])]
        return next(filter(self.holds, (KeptFile(*row) for row in rows)), None)

    def holds(self, kept: KeptFile) -> bool:
        """Return whether a file is in the folder, with the content that it was kept with."""
        path = self.path / kept.path
        if path.name != kept.path or path.is_symlink() or not path.is_file():
            return False
        with self._reporting_errors(), path.open("rb") as file:
            return _sha256(file) == kept.sha256

    @contextmanager
    def scratch_file(self) -> Iterator[IO[bytes]]:
        """Yield a file with no name, of which nothing is left even if the process is killed."""
        with self._reporting_errors(), TemporaryFile(dir=self.path) as file:
            yield file

    def keep(self, content: IO[bytes], stem: str, extension: str) -> KeptFile:
        """Give the content a file in the folder, unless one of that name has it already."""
        sha256 = _sha256(content)
        with self._index(writes=True) as index:
            kept = self._place(index, KeptFile(file_name(stem, extension, sha256), sha256))
            if not self.holds(kept):
                self._write(content, self.path / kept.path)
            index.execute("REPLACE INTO files VALUES (?, ?)", [kept.path, sha256])
        return kept

    def remember(self, keys: Sequence[str], kept: KeptFile) -> None:
        """Note that a link with any of these keys gives this file."""
        if self.refetches:
            self._own_keys.update(keys)
        with self._index(writes=True) as index:
            index.executemany("REPLACE INTO links VALUES (?, ?)", [(k, kept.path) for k in keys])

    def _place(self, index: sqlite3.Connection, wanted: KeptFile) -> KeptFile:
        """Return the first numbered name that is free, or that has the same content."""
        path = Path(wanted.path)
        for name in _numbered(path.stem, path.suffix):
            kept = KeptFile(name, wanted.sha256)
            known = index.execute("SELECT sha256 FROM files WHERE path = ?", [name]).fetchone()
            if known and known[0] != wanted.sha256:
                continue
            if self.holds(kept) or not os.path.lexists(self.path / name):
                break
            if known:
                self._set_aside(self.path / name)
                break
        return kept

    def _set_aside(self, changed: Path) -> None:
        """Rename a file that has changed since it was kept. It may hold the user's notes."""
        others = map(changed.with_name, _numbered(f"{changed.stem}-changed", changed.suffix))
        changed.rename(next(path for path in others if not os.path.lexists(path)))

    def _write(self, content: IO[bytes], path: Path) -> None:
        self._unfinished.unlink(missing_ok=True)
        try:
            with self._unfinished.open("xb") as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            self._unfinished.rename(path)
        finally:
            self._unfinished.unlink(missing_ok=True)

    @contextmanager
    def _index(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        """Yield the index in a transaction."""
        path = self.path / INDEX_NAME
        if path.is_symlink():
            raise FileError(f"{path} is a link to another file. Delete it.")
        with (
            self._reporting_errors(),
            closing(sqlite3.connect(path, _LOCK_SECONDS, isolation_level=None)) as index,
        ):
            index.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            _prepare(index, path)
            yield index
            index.commit()

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or error
            raise FileError(
                f"Cannot keep documents in {self.path}: {cause}. Check the folder and its disk."
            ) from error
        except sqlite3.DatabaseError as error:
            raise FileError(
                f"{self.path / INDEX_NAME} is damaged. Delete it, and the documents are fetched "
                "again."
            ) from error


def _prepare(index: sqlite3.Connection, path: Path) -> None:
    """Make the tables of a new index, and refuse one of a later version."""
    (version,) = index.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise FileError(f"{path} was written by a newer deepwell. Upgrade to use that folder.")
    if not version:
        for table in _TABLES:
            index.execute(table)
        index.execute(f"PRAGMA user_version = {VERSION}")


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    yield f"{stem}{suffix}"
    yield from (f"{stem}-{number}{suffix}" for number in count(2))


def _sha256(file: IO[bytes]) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(_BLOCK_BYTES):
        digest.update(block)
    return digest.hexdigest()
