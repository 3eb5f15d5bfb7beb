"""Keeps records in a temporary file, to be read again or by another thread."""

import json
import threading
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from tempfile import TemporaryFile

from deepwell.records import Record


class RecordBuffer:
    """One thread fills it while another reads it. It can be read again."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._changed = threading.Condition()
        self._written = 0
        self._is_done = False
        self._failure: Exception | None = None

    def append(self, record: Record) -> None:
        with self._changed:
            self._file.seek(self._written)
            self._written += self._file.write(json.dumps(record).encode() + b"\n")
            self._changed.notify()

    def extend(self, records: Iterable[Record]) -> range:
        """Store the records, and return their place for `at`. It is empty if there were none."""
        start = self._written
        for record in records:
            self.append(record)
        return range(start, self._written)

    def at(self, place: range) -> Iterator[Record]:
        """Yield the records that `extend` has stored in this place."""
        position = place.start
        while position < place.stop:
            line = self._line_at(position)
            position += len(line)
            yield json.loads(line)

    def fill(self, records: Iterable[Record]) -> None:
        """Store the records. What they raise is raised again to the reader, after the last."""
        try:
            for record in records:
                self.append(record)
        except Exception as failure:
            self._failure = failure
        finally:
            with self._changed:
                self._is_done = True
                self._changed.notify()

    def __iter__(self) -> Iterator[Record]:
        position = 0
        while line := self._line_at(position):
            position += len(line)
            yield json.loads(line)
        if self._failure:
            raise self._failure

    def stored(self, start: int = 0) -> Iterator[Record]:
        """Return the records that have come so far after the first `start`, without waiting."""
        with self._changed:
            self._is_done, self._failure = True, None
        return islice(self, start, None)

    def _line_at(self, position: int) -> bytes:
        """Return the line at this offset once it is written, or nothing if there is no more."""
        with self._changed:
            self._changed.wait_for(lambda: position < self._written or self._is_done)
            self._file.seek(position)
            return self._file.readline()

    def close(self) -> None:
        with self._changed:
            self._file.close()
