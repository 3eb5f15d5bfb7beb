"""What recording and replaying have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepwell.clock import Clock
from deepwell.errors import FetchError
from deepwell.fetching.messages import Capture, Request, Response
from deepwell.pages.page import Page
from deepwell.records import Record

if TYPE_CHECKING:
    import httpx2

BodyReader = Callable[["httpx2.Response"], bytes]
"""Takes a response's body as it arrives, and returns what is to be the `Response`'s body."""


class NotArchivedError(FetchError):
    """A replay needs a request that its archive lacks."""


class NotArchivedReportError(NotArchivedError):
    """That request seems only to report something, such as the page's timings, to the site."""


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

    path: Path
    surroundings: Surroundings
    clock: Clock | None = None
    """In a replay, gives the time of the archived run."""
    lacking: NotArchivedError | None = None
    """In a replay, the error for the first request that the archive did not have."""

    @abstractmethod
    def exchange(self, attempt: Attempt) -> Response:
        """Return the response, with its `capture`, or raise why there is none."""

    @abstractmethod
    def settle_plan(self, plan: dict[str, Any]) -> dict[str, Any]:
        """Return the plan that the archived run began with. A recording keeps the given one."""

    @abstractmethod
    def end(self) -> None:
        """Note that the run came to its end. Raise if a failure that it got over still counts."""

    def keep_page(self, page: Page, origin: Capture) -> None:  # noqa: B027
        """Keep a page of results as it was read, with the response that its rows came from."""

    def scrubbed_record(self, record: Record) -> Record:
        """Return a record with the same placeholders in its links as the archive has."""
        return record

    def close(self) -> None:  # noqa: B027
        """Finish the file."""
