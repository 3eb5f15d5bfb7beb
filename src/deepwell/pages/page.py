"""A page as a value."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.message import Message
from functools import cached_property
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from deepwell import limits
from deepwell.errors import LimitError, UsageError
from deepwell.pages.shown_text import ShownText
from deepwell.pages.tables import repeat_spanning_cells, split_wide_headings
from deepwell.pages.tree import Document, count_deep_elements, encoding_named, parse
from deepwell.pages.urls import with_encoded_query

_MAX_BYTES_PER_TAG = 200
_LINK_ATTRIBUTES = ("href", "src", "action", "formaction")
_WITH_QUERY = ",".join(f"[{name}*='?']" for name in _LINK_ATTRIBUTES)
_DERIVED = ("document", "shown_text")


@dataclass(frozen=True)
class Page:
    """The markup of one page, and where it came from."""

    body: str | bytes = field(repr=False)
    source: str = "<html>"
    """The URL or path as the user gave it."""
    url: str | None = None
    """The address that answered, after redirects. None for a file."""
    charset: str | None = None
    """The charset of the HTTP header, if it named one. For a snapshot, the document's."""
    fetched_at: str | None = None
    scripted: bool = False
    """Whether this is a browser's snapshot, taken after the page's scripts ran."""
    path: Path | None = None
    status: int = 200

    def __getstate__(self) -> dict[str, object]:
        """Pickle the markup without the tree, which the receiving process builds again."""
        return {name: value for name, value in vars(self).items() if name not in _DERIVED}

    @cached_property
    def document(self) -> Document:
        if len(self.body) > limits.PAGE_BYTES:
            raise too_large(self.source)
        # Counting tags bounds the tree's memory before it is built.
        tags = _count_tags(self.body)
        if tags > 2 * limits.ELEMENTS:
            raise LimitError(
                f"{self.source} has over {limits.ELEMENTS:,} elements, the limit for a page. "
                "Split it into smaller pages."
            )
        document = parse(self.body, charset=self.charset, scripting=self.scripted)
        if tags > limits.NESTING and count_deep_elements(document) > limits.NESTING:
            raise LimitError(
                f"{self.source} nests over {limits.NESTING:,} elements, the limit for a page. "
                "Check that it is whole HTML."
            )
        encoding = document.encoding if isinstance(self.body, bytes) else self.charset
        _encode_queries(document, encoding or "UTF-8")
        repeat_spanning_cells(document)
        split_wide_headings(document)
        return document

    @cached_property
    def shown_text(self) -> ShownText:
        return ShownText(self.document)

    def truncated(self, tags: int) -> "Page":
        """Return the page cut to about this many tags, or the page itself if it has no more."""
        body = self.body
        size = min(len(body) * tags // max(_count_tags(body), 1), _MAX_BYTES_PER_TAG * tags)
        charset = self.document.encoding if isinstance(body, bytes) and size < len(body) else None
        return self if size >= len(body) else replace(self, body=body[:size], charset=charset)

    @cached_property
    def base_url(self) -> str:
        """The URL that relative links resolve against; empty if there is none."""
        return self.document.base_url(self.url or "")


def _encode_queries(document: Document, label: str) -> None:
    """Write each link's query as a browser sends it, so that no later step needs the encoding."""
    encoding = "UTF-8" if label.upper() == "UTF-8" else encoding_named(label) or "UTF-8"
    if encoding.startswith(("UTF-", "replacement")):
        return
    for element in document.select(_WITH_QUERY):
        for name in _LINK_ATTRIBUTES:
            if "?" in (link := element.attr(name) or "") and not link.isascii():
                element.attrs[name] = with_encoded_query(link, encoding)


def _count_tags(body: str | bytes) -> int:
    return body.count("<") if isinstance(body, str) else body.count(b"<")


def too_large(source: object) -> LimitError:
    return LimitError(
        f"{source} is larger than {limits.PAGE_BYTES >> 20} MiB, the limit for a page. "
        "Use pages with fewer results."
    )


def now() -> str:
    return time_stamp(datetime.now(UTC))


def time_stamp(moment: datetime) -> str:
    """Return a time as a record gives it, such as `2024-05-01T09:30:00Z`."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def charset_of(content_type: str) -> str | None:
    message = Message()
    message["content-type"] = content_type
    return message.get_content_charset()


def as_page(thing: Any) -> Page:
    """Return a `Page` from markup, a Scrapy, httpx or requests response, or a Playwright page.

    They are recognised by duck typing, so none of those libraries is imported.
    """
    if isinstance(thing, Page):
        return thing
    if isinstance(thing, bytes) or (isinstance(thing, str) and "<" in thing):
        return Page(thing)
    url, content = str(getattr(thing, "url", "")), getattr(thing, "content", None)
    if iscoroutinefunction(content):
        raise UsageError("For an async page, give Page(await page.content(), url=page.url).")
    if callable(content):
        return Page(content(), url, url, scripted=True)
    if isinstance(content, bytes):
        return Page(content, url, url, charset_of(thing.headers.get("content-type", "")))
    if isinstance(getattr(thing, "body", None), bytes):
        return Page(thing.text, url, url)
    raise UsageError(
        f"{thing!r:.80} is not a page. For a path or a URL, use deepwell.extract(source, wrapper)."
    )
