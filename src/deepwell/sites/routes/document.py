"""A page of a site with the requests that brought it, by plain HTTP or in the browser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from deepwell.fetching.browser.traffic import Exchange, data_file_among
from deepwell.fetching.data_files import is_data_file
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.pages.page import Page, now
from deepwell.pages.visible import VisiblePage


@dataclass(frozen=True)
class Document:
    """A page as it was at one moment."""

    view: VisiblePage
    exchanges: Sequence[Exchange] = ()
    """Those of the action that brought it."""
    served: Response | None = None
    """The page as the server sent it, if that action loaded one."""
    is_live: bool = False
    """Whether a browser drew it."""
    broken_streams: Sequence[str] = ()
    history: Sequence[Exchange] = ()
    """In the browser, the tab's first exchanges."""
    cache: Mapping[str, Response] = field(default_factory=dict)
    """In the browser, the scripts and styles that the tab has loaded, by address."""

    @classmethod
    def fetch(cls, session: Session, request: Request, referrer: str | None = None) -> Self:
        """Return the page that a request brings by plain HTTP."""
        return cls.of(request, session.send(request, referrer), session.url)

    @classmethod
    def fetch_answer(cls, session: Session, request: Request, referrer: str | None = None) -> Self:
        """Return the page that a request brings, or a blank one with the `data_file` it brings."""
        response = session.send(request, referrer)
        if is_data_file(response):
            return cls.of_file(request, response, session.url)
        return cls.of(request, response, session.url)

    @classmethod
    def of_file(cls, request: Request, file: Response, source: str) -> Self:
        view = VisiblePage(Page("", source, file.url, fetched_at=now()))
        return cls(view, (Exchange(request, file, navigation=True),))

    @classmethod
    def of(cls, request: Request, response: Response, source: str) -> Self:
        view = VisiblePage(response.shown_page(source))
        if request.method == "GET":  # A redirect may drop the query that the link had.
            request = Request(response.url)
        return cls(view, (Exchange(request, response, navigation=True),), response)

    @property
    def route(self) -> Literal["http", "browser"]:
        return "browser" if self.is_live else "http"

    @property
    def url(self) -> str | None:
        return self.view.page.url

    @property
    def requests(self) -> list[Request]:
        """Return the answered requests that brought it."""
        return [exchange.request for exchange in self.exchanges if exchange.response]

    @property
    def replies(self) -> list[Response]:
        """Return the answers to the requests that its scripts made."""
        data = (exchange for exchange in self.exchanges if not exchange.navigation)
        return [exchange.response for exchange in data if exchange.response]

    @property
    def data_file(self) -> Response | None:
        """Return the CSV file or workbook that came in place of a page, or None."""
        return data_file_among(self.exchanges)

    def as_served(self) -> "Document | None":
        """Return the page as it was before any script ran, or None if that is not known."""
        if not self.served:
            return None
        if not self.is_live:
            return self
        view = VisiblePage(self.served.shown_page(self.view.page.source))
        return Document(view, self.exchanges, self.served)
