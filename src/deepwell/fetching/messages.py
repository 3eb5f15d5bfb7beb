"""HTTP requests and responses as values."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import mktime_tz, parsedate_tz
from html import escape
from http.client import responses
from string import punctuation
from urllib.parse import quote

from deepwell.errors import FetchError, NotHtmlError
from deepwell.pages.page import Page, charset_of, now

Headers = tuple[tuple[str, str], ...]

READ_BY_QUERY = "`deepwell query URL` gives its rows."

_NOT_PAGES = ("application/pdf", "application/json", "application/zip", "image/", "text/csv")
_NEXT_STEPS = {
    401: "The site wants a login: run `deepwell login URL`.",
    403: "The site refuses this request. If it needs a login, run `deepwell login URL`.",
    404: "Check the address.",
    429: "The site wants fewer requests: try again later with a lower --rate.",
}


class _Message:
    """The header lookup that requests and responses share."""

    headers: Headers

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name), None)


@dataclass(frozen=True)
class Request(_Message):
    """An HTTP request."""

    url: str
    method: str = "GET"
    body: bytes = b""
    headers: Headers = ()


@dataclass(frozen=True)
class Capture:
    """The record of an exchange in an archive."""

    record_id: str
    """Its WARC-Record-ID."""
    time: datetime


@dataclass(frozen=True)
class Response(_Message):
    """An HTTP response, with its body decompressed."""

    url: str
    status: int
    headers: Headers = ()
    body: bytes = field(default=b"", repr=False)
    states_its_end: bool = True
    """False if the body ran until the connection closed, so that a cut would not be noticed."""
    capture: Capture | None = field(default=None, compare=False)

    @property
    def is_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308) and self.header("location") is not None

    @property
    def location(self) -> str:
        """The target of a redirect. Its bytes are percent-encoded as they are, as browsers do."""
        return quote(self.header("location") or "", safe=punctuation, errors="surrogateescape")

    def shown_page(self, source: str) -> Page:
        """Return the page, or for JSON the `<pre>` that a browser shows it in."""
        if "json" not in (self.header("content-type") or "").partition(";")[0]:
            return self.page(source)
        markup = f"<pre>{escape(self.body.decode(errors='replace'))}</pre>"
        return Page(markup, source, self.url, fetched_at=now(), status=self.status)

    def page(self, source: str) -> Page:
        content_type = self.header("content-type") or ""
        if self.status < 400 and content_type.lower().startswith(_NOT_PAGES):
            advice = READ_BY_QUERY if "csv" in content_type else "Give a page's URL."
            raise NotHtmlError(f"{self.url} is {content_type}, not a web page. {advice}")
        return Page(
            self.body, source, self.url, charset_of(content_type), now(), status=self.status
        )


def http_date(text: str) -> float | None:
    """Return a header's date in seconds since 1970, or None if it cannot be read."""
    with suppress(OverflowError, ValueError):
        if date := parsedate_tz(text):
            return float(mktime_tz(date))
    return None


def status_message(url: str | None, status: int) -> str:
    next_step = _NEXT_STEPS.get(status, "Try again later.")
    return f"{url} answered HTTP {status} {responses.get(status, 'error')}. {next_step}"


def raise_for_status(page: Page) -> Page:
    """Return the page, or raise `FetchError` if its status is an HTTP error."""
    if page.status >= 400:
        raise FetchError(status_message(page.url, page.status))
    return page
