"""Loads a record's pages by plain HTTP, and in a tab of their own where they need scripts."""

from deepwell.errors import DisallowedError, NotHtmlError, SiteError
from deepwell.fetching.messages import Request
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import has_route
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.clickables import Clickable
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.window import Window


class DetailMissingError(SiteError):
    """One record's page is of no use, though those of the others may be."""


MISSES = (DetailMissingError, DisallowedError, NotHtmlError)
"""The errors that concern one record's page alone."""


class PageLoader:
    """Loads pages in the session of the list, whose window it leaves as it is."""

    def __init__(self, list_window: Window) -> None:
        self._list_window = list_window
        self._window: Window | None = None

    def fetch(self, request: Request, referrer: str | None) -> Document:
        """Return a page as the server sends it, or as the browser draws it if it has a route."""
        if has_route(request.url):
            window = self._own_window()
            window.open(url=request.url)
            return window.document()
        self._list_window.share_cookies()
        return Document.fetch(self._list_window.session, request, referrer)

    def draw(self, document: Document) -> Document:
        """Return a page as its scripts leave it."""
        if has_route(document.url or ""):
            return self.fetch(Request(document.url or ""), None)
        if not document.served:
            raise DetailMissingError("it has tabs that load inside a dialog, which are not read.")
        window = self._own_window()
        window.open(document.served)
        return window.document()

    def _own_window(self) -> Window:
        self._window = self._window or self._list_window.another()
        return self._window

    def follow(self, control: Clickable, origin: Document) -> Document:
        """Return the page that a link, a postback or else a click on a control leads to."""
        request = (
            Request(control.url) if control.url else postback_request(control.element, origin.view)
        )
        if request:
            return _only_html(self.fetch(request, origin.url))
        element = self._drawn_twin(control.element)
        if not element:
            self.draw(origin)
            element = self._drawn_twin(control.element)
        if not (self._window and element):
            raise DetailMissingError(f"'{control.label}' at {origin.url} could not be pressed.")
        self._window.click(element)
        return self._window.document()

    def _drawn_twin(self, element: Element) -> Element | None:
        """Return the element that the tab shows in place of this one, if it has one."""
        if not self._window:
            return None
        view, look = self._window.view, _look(element)
        twins = (one for one in view.page.document.iter_elements(element.tag) if view.shows(one))
        return next((one for one in twins if _look(one) == look), None)

    def close(self) -> None:
        """Close the browser's tab, so that the next record starts afresh."""
        if self._window:
            self._window.close()
            self._window = None


def _only_html(document: Document) -> Document:
    """Return a web page. Raise for a feed or a text file, which is another format of the record."""
    kind = (document.served and document.served.header("content-type")) or "html"
    if "html" not in kind.lower() and document.view.page.status < 400:
        raise NotHtmlError(f"{document.url} is {kind}, not a web page.")
    return document


def _look(element: Element) -> tuple[str | None, ...]:
    names = ("role", "href", "aria-label", "title", "value")
    return text_of(element), *map(element.attr, names)
