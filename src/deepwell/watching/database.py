"""Opens the state file of a watch, and refuses any other file."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from deepwell.errors import FileError

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"dwel")
_SECONDS_TO_WAIT_FOR_A_READER = 30
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


class StateFileError(FileError):
    """The state cannot be used, so that no site of the watch can go on."""


class StateDatabase:
    """One connection, on which the threads of a watch take turns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        with self._explaining_errors():
            self._connection = sqlite3.connect(
                path, _SECONDS_TO_WAIT_FOR_A_READER, isolation_level=None, check_same_thread=False
            )

    def prepare(self) -> None:
        """Give a new file its tables. Raise unless it is then a sound state file."""
        with self._explaining_errors():
            if self._value("pragma application_id") != _APPLICATION_ID:
                self._create()
            elif self._value("pragma user_version") != VERSION:
                raise StateFileError(
                    f"{self.path} is of a newer version. Upgrade deepwell to open it."
                )
            elif self._value("pragma quick_check(1)") != "ok":
                raise self._damaged("its pages do not fit together")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield the connection. Nothing of the block is stored unless all of it is."""
        with self._lock, self._explaining_errors(), self._connection:
            self._connection.execute("begin immediate")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _value(self, statement: str) -> object:
        return self._connection.execute(statement).fetchone()[0]

    def _create(self) -> None:
        if self._value("select count(*) from sqlite_master"):
            raise self._foreign()
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        marks = f"pragma application_id = {_APPLICATION_ID}; pragma user_version = {VERSION};"
        self._connection.executescript(f"begin immediate; {schema} {marks} commit;")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (json.JSONDecodeError, ValidationError) as error:
            raise self._damaged("a stored value cannot be read") from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", None)
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from error
            if code in _DAMAGE_CODES:
                raise self._damaged(str(error)) from error
            raise StateFileError(
                f"SQLite cannot use {self.path}: {error}. No change is lost."
            ) from error

    def _foreign(self) -> StateFileError:
        return StateFileError(
            f"{self.path} is not the state of a watch. Give --state another file."
        )

    def _damaged(self, reason: str) -> StateFileError:
        return StateFileError(
            f"{self.path} is damaged: {reason}. Restore it from a copy, or give --state a new file."
        )
