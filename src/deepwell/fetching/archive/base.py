"""What recording and replaying have in common."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepwell.clock import Clock
from deepwell.digests import digest
from deepwell.errors import FetchError
from deepwell.fetching.messages import Capture, Request, Response
from deepwell.pages.page import Page
from deepwell.records import Record, fields_of

if TYPE_CHECKING:
    import httpx2

BodyReader = Callable[["httpx2.Response"], bytes]
"""Takes a response's body as it arrives, and returns what is to be the `Response`'s body."""


class NotArchivedError(FetchError):
    """A replay needs a request that its archive lacks."""


class ExcusableMissError(NotArchivedError):
    """A page's script may go on without that request, which may depend on timing."""


@dataclass(frozen=True)
class Attempt:
    """One try at a request."""

    request: Request
    session: str
    """The same for all the requests that share cookies."""
    is_asset: bool
    read: BodyReader
    send: Callable[[BodyReader], Response]
    """Sends the request to the site, and has the given reader take the body."""


@dataclass(frozen=True)
class Surroundings:
    """All that a run depends on but its command and the site's answers."""

    started: datetime
    zone: str
    """The name of the time zone, such as Europe/Berlin."""
    seed: str
    """Of the random numbers that the site's scripts draw."""


class Archive(ABC):
    """A WARC file that a run's requests pass through."""

    def __init__(self, path: Path, surroundings: Surroundings, clock: Clock | None = None) -> None:
        self.path = path
        self.surroundings = surroundings
        self.clock = clock
        """In a replay, gives the time of the archived run."""
        self.lacking: NotArchivedError | None = None
        """In a replay, the error for the first request that the archive did not have."""
        self._lock = threading.Lock()
        self._records_checksum = 0
        """Of the records so far. It is a sum, since a combination's come in no fixed order."""

    @property
    def is_replay(self) -> bool:
        return self.clock is not None

    @abstractmethod
    def exchange(self, attempt: Attempt) -> Response:
        """Return the response, with its `capture`, or raise why there is none."""

    @abstractmethod
    def begin(self, plan: dict[str, Any]) -> dict[str, Any]:
        """Take this run's plan, and return the one to follow: in a replay, the archived run's.

        A plan has digests of the query's `terms` and `batch`, the `sites`, any `wrapper` that was
        given, and whether it `learns`.
        """

    @abstractmethod
    def end(self) -> None:
        """End a run that gave all its records. Raise if a write failed or a request is missing."""

    def keep_page(self, page: Page, origin: Capture, wrapper: str | None) -> None:  # noqa: B027
        """Keep a page of results as it was read, with its response and any wrapper's JSON."""

    def pass_record(self, record: Record) -> Record:
        """Count a record of the run, and return it with the archive's placeholders in its links."""
        with self._lock:
            self._records_checksum += int(digest(fields_of(record)), 16)
        return record

    def close(self) -> None:  # noqa: B027
        """Finish the file."""
