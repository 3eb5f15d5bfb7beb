"""The requests that a tab has made since some moment, and what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from deepwell.errors import DeepwellError
from deepwell.fetching.data_files import is_data_file
from deepwell.fetching.messages import Request, Response

DATA_TYPES = ("Document", "XHR", "Fetch")
"""The browser's types of resource that are pages or data."""


@dataclass(frozen=True)
class Exchange:
    """A request for a page or data, and its response."""

    request: Request
    response: Response | None
    """None if the request was not sent."""
    navigation: bool
    error: DeepwellError | None = None
    """Why it has no response, if it failed or was forbidden."""


def data_file_among(exchanges: Sequence[Exchange]) -> Response | None:
    """Return the CSV file or workbook that the last request for a page brought, or None."""
    pages = [each.response for each in exchanges if each.navigation and each.response]
    return pages[-1] if pages and is_data_file(pages[-1]) else None


@dataclass(eq=False)
class Traffic:
    """What a tab has requested since an action began. It grows for as long as it is kept."""

    most_exchanges: int | None = None
    """If given, exchanges past this number are not kept."""
    exchanges: list[Exchange] = field(default_factory=list)
    errors: list[DeepwellError] = field(default_factory=list)
    broken_streams: list[str] = field(default_factory=list)
    """Why each event stream or WebSocket did not open."""

    def add(self, exchange: Exchange) -> None:
        if self.most_exchanges is None or len(self.exchanges) < self.most_exchanges:
            self.exchanges.append(exchange)

    @property
    def requests(self) -> list[Request]:
        """Return the requests that were answered."""
        return [exchange.request for exchange in self.exchanges if exchange.response]

    @property
    def navigation(self) -> Request | None:
        """Return the first request for a page, whether or not it was sent."""
        pages = (exchange.request for exchange in self.exchanges if exchange.navigation)
        return next(pages, None)

    @property
    def error(self) -> DeepwellError | None:
        """Return why the first failed request failed, or None."""
        return next(iter(self.errors), None)

    def page_at(self, url: str) -> Response | None:
        """Return the latest page that came from an address, as the server sent it."""
        for exchange in reversed(self.exchanges):
            response = exchange.response
            if exchange.navigation and response and response.url == url.partition("#")[0]:
                return response
        return None
