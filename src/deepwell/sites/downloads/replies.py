"""Tells a document from a page, an error or a viewer that the site sent in its place."""

from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import IO

from deepwell import limits
from deepwell.fetching.messages import Response, status_message
from deepwell.language.regex import regex
from deepwell.pages.page import Page, charset_of
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.downloads.addresses import last_segment
from deepwell.sites.downloads.file_types import (
    BINARY_EXTENSIONS,
    DOCUMENT_EXTENSIONS,
    HTML_EXTENSIONS,
    HTML_TYPES,
    PDF_SIGNATURE,
    TEXT_EXTENSIONS,
    has_signature,
    right_extension,
    split_extension,
)
from deepwell.sites.downloads.links import DocumentLink
from deepwell.sites.downloads.names import stated_name, suggested_name
from deepwell.sites.downloads.onward import listed_documents, viewed_document
from deepwell.sites.routes.reading.page_status import classify_page

_START_BYTES = 1024
# The start of an HTML page, after WHATWG MIME Sniffing, 7.1.
_MARKUP = regex(
    rb"(?is)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+"
    rb"<(?:!doctype html|html|head|body|script|meta|title|div|h1|p|br|form)[\s/>]"
)
# The bytes that no text has, after the same standard, section 3.
_BINARY = regex(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_RICH_TEXT = b"{\\rtf"
_DATA_TYPE = regex(r"(?:application|text)/(?:(?:atom\+|rss\+)?xml|(?:\w+\+)?json|javascript|css)")
_DIGITS = regex(r"\w*\d\w*")
# A missing file stays missing, and the client has retried the faults of a server.
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)
_LONGEST_MESSAGE = 300
_SHORTEST_VALUE = 4
_VALUES_OF_A_RECORD = 2
# Less is what a page says while its scripts draw it.
_SHORTEST_NOTICE = 12


@dataclass(frozen=True)
class PageInstead:
    """What a link gave that is no document."""

    problem: str
    """What is to be said if it should have been one."""
    is_failure: bool = False
    """Whether it is plainly a login page or an error."""
    shows_record: bool = False
    """Whether it is an ordinary page about the link's record."""
    may_pass: bool = True
    """Whether asking once more may give a document."""
    is_too_large: bool = False
    notice: str = ""
    """Its words, without those of the page that has the link."""
    listed: Sequence[DocumentLink] = ()
    """Its own links to documents, if it is a list of the record's or the page of one."""


class DocumentReply:
    """The reply to a link, or to the address that its viewer leads on to."""

    def __init__(self, link: DocumentLink, url: str, response: Response, body: IO[bytes]) -> None:
        self._link, self._url, self._response, self._body = link, url, response, body
        self._start = body.read(_START_BYTES).removeprefix(BOM_UTF8).lstrip()
        self._media_type = (response.header("content-type") or "").partition(";")[0].strip().lower()
        self.stem, self._named_extension = suggested_name(response, url, link.anchor.title)

    @property
    def extension(self) -> str:
        return right_extension(self._named_extension, self._media_type, self._start)

    @property
    def is_document(self) -> bool:
        if self._response.status != HTTPStatus.OK:
            return False
        if has_signature(self._start):
            return True
        if self._is_not_what_it_claims:
            return False
        is_markup = bool(_MARKUP.match(self._start))
        if self._start and not is_markup and not self._is_text_type:
            return True
        if self._is_sent_as_file:
            return True
        if not self._start or self._media_type in HTML_TYPES:
            return False
        if is_markup:  # A site sends an uploaded page under another type, so that it does not run.
            return bool(self._media_type) and self._named_extension in HTML_EXTENSIONS
        return self._is_text_document()

    @property
    def _is_not_what_it_claims(self) -> bool:
        """Return whether it is text or empty, though it or its link names a type that never is."""
        claimed = (self.extension, split_extension(last_segment(self._url))[1])
        if not any(extension in BINARY_EXTENSIONS for extension in claimed):
            return False
        # Some programs print a warning before the file, and readers pass over it.
        if PDF_SIGNATURE in self._start:
            return False
        is_page = bool(_MARKUP.match(self._start))
        return is_page or not (self._start.startswith(_RICH_TEXT) or _BINARY.search(self._start))

    @property
    def _is_sent_as_file(self) -> bool:
        """Return whether Content-Disposition makes a file of it. An inline page stays a page."""
        disposition = (self._response.header("content-disposition") or "").lower()
        is_inline_page = disposition.startswith("inline") and self.extension in HTML_EXTENSIONS
        is_named = bool(stated_name(self._response))
        return disposition.startswith("attachment") or (is_named and not is_inline_page)

    @property
    def _is_text_type(self) -> bool:
        is_data = bool(_DATA_TYPE.fullmatch(self._media_type))
        return is_data or self._media_type in (*HTML_TYPES, "text/plain")

    def _is_text_document(self) -> bool:
        """Return whether plain text or data with no name is a document, and no message or feed."""
        extension, is_short = self._named_extension, len(self._start) <= _LONGEST_MESSAGE
        if self._media_type != "text/plain":
            is_offered = self._link.anchor.element.attr("download") is not None
            return is_offered or (self._link.rank != "possible" and extension in ("json", "xml"))
        may_be_text = extension in TEXT_EXTENSIONS or extension not in DOCUMENT_EXTENSIONS
        return (bool(extension) and may_be_text) or not is_short

    @cached_property
    def _view(self) -> VisiblePage:
        response = self._response
        self._body.seek(0)
        is_streamed = response.status == HTTPStatus.OK
        body = self._body.read(limits.PAGE_BYTES) if is_streamed else response.body
        charset = charset_of(response.header("content-type") or "")
        return VisiblePage(Page(body, response.url, response.url, charset, status=response.status))

    @cached_property
    def _notice(self) -> str:
        known = self._link.anchor.view.all_lines
        return "\n".join(line for line in self._view.lines() if line not in known)

    def onward(self) -> str | None:
        """Return the document's own address, if this is a page that only shows or offers it."""
        if self._response.status != HTTPStatus.OK:
            return None
        is_bare = self._link.rank != "possible" and len(self._notice) <= _LONGEST_MESSAGE
        return viewed_document(self._view, self._url, self._link.anchor, is_bare=is_bare)

    def page_instead(self, values: Collection[str]) -> PageInstead:
        """Return what the reply is, if no document. `values` are those of the link's record."""
        response, url = self._response, self._url
        status = classify_page(self._view, self._link.anchor.view)
        if status and status.kind == "login":
            return PageInstead(f"{url} is refused. {status.message}", is_failure=True)
        if response.status != HTTPStatus.OK:
            may_pass = response.status in _REFUSALS
            return PageInstead(status_message(url, response.status), True, may_pass=may_pass)
        problem = f"{url} gives a page in place of a document. Open it in a browser."
        if self._shows(values):
            return PageInstead(
                problem,
                shows_record=True,
                may_pass=self._link.rank != "possible",
                listed=self._listed(values, shows_record=True),
            )
        is_short = len(self._notice) <= _LONGEST_MESSAGE
        if status and status.kind in ("blocked", "failed", "alert") and is_short:
            return PageInstead(f"{url} gives no document. {status.message}", is_failure=True)
        # An error page may give a time or a number of its own.
        notice = _DIGITS.sub("", self._notice)
        return PageInstead(
            problem,
            notice=notice if len(notice) >= _SHORTEST_NOTICE else "",
            listed=self._listed(values, shows_record=False),
        )

    def _listed(self, values: Collection[str], *, shows_record: bool) -> list[DocumentLink]:
        if self._link.rank != "likely" or self._response.url != self._url:
            return []
        return listed_documents(self._view, self._link.anchor, values, shows_record=shows_record)

    def _shows(self, values: Collection[str]) -> bool:
        # A site may send a refused download back to its record's page.
        if self._response.url != self._url:
            return False
        text = text_of(self._view.page.document)
        shown = [value for value in values if len(value) >= _SHORTEST_VALUE and value in text]
        return len(shown) >= _VALUES_OF_A_RECORD
