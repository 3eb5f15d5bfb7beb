"""Counts hashed keys in a fixed amount of memory."""

import weakref
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3

MOST_KEYS_IN_MEMORY = 20_000


class KeyCounts:
    """How often each key was added. Older counts move to a temporary file."""

    def __init__(self) -> None:
        self._recent = Counter[int]()
        self._file: sqlite3.Connection | None = None

    def add(self, keys: Iterable[int]) -> None:
        self._recent.update(keys)
        if len(self._recent) > MOST_KEYS_IN_MEMORY:
            self._move_to_file()

    def __getitem__(self, key: int) -> int:
        if not self._file:
            return self._recent[key]
        stored = self._file.execute("SELECT count FROM counts WHERE key = ?", (key,)).fetchone()
        return self._recent[key] + (int(stored[0]) if stored else 0)

    def _move_to_file(self) -> None:
        self._file = self._file or self._new_file()
        with self._file:
            self._file.executemany(
                "INSERT INTO counts VALUES (?, ?) "
                "ON CONFLICT (key) DO UPDATE SET count = count + excluded.count",
                sorted(self._recent.items()),
            )
        self._recent.clear()

    def _new_file(self) -> "sqlite3.Connection":
        import sqlite3

        # SQLite deletes a database with no name when it is closed. A server's requests may read
        # one query's records on different threads, though never at the same time.
        file = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, file.close)
        file.execute("CREATE TABLE counts (key INTEGER PRIMARY KEY, count INTEGER)")
        return file
