"""Tells a document from a page, an error or a viewer that the site sent in its place."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import IO
from urllib.parse import parse_qsl, urlsplit

from deepwell import limits
from deepwell.fetching.messages import Response, status_message
from deepwell.language.regex import regex
from deepwell.pages.page import Page, charset_of
from deepwell.pages.text import text_of
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.downloads.addresses import last_segment, lasting_address
from deepwell.sites.downloads.commands import has_verb, is_command
from deepwell.sites.downloads.file_types import (
    DOCUMENT_EXTENSIONS,
    HTML_EXTENSIONS,
    HTML_STAND_INS,
    HTML_TYPES,
    TEXT_EXTENSIONS,
    has_signature,
    is_document_name,
    needs_signature,
    right_extension,
)
from deepwell.sites.downloads.finding import anchors_in
from deepwell.sites.downloads.links import EMBEDDED, DocumentLink
from deepwell.sites.downloads.names import stated_name, suggested_name
from deepwell.sites.routes.reading.page_status import classify_page

_START_BYTES = 1024
# The start of an HTML page, after WHATWG MIME Sniffing, 7.1.
_MARKUP = regex(
    rb"(?is)(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+"
    rb"<(?:!doctype html|html|head|body|script|meta|title|div|h1|p|br|form)[\s/>]"
)
_DATA_TYPE = regex(r"(?:application|text)/(?:(?:atom\+|rss\+)?xml|(?:\w+\+)?json|javascript|css)")
_DIGITS = regex(r"\w*\d\w*")
_REFRESH_TARGET = regex(r"""(?i)[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""")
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
        is_markup = bool(_MARKUP.match(self._start))
        is_text = is_markup or not self._start or self._is_text_type
        if not is_text:
            return True
        is_binary = self.extension in DOCUMENT_EXTENSIONS and self.extension not in HTML_STAND_INS
        if needs_signature(self.extension) or (is_markup and is_binary):
            return False
        disposition = (self._response.header("content-disposition") or "").lower()
        if stated_name(self._response) or disposition.startswith("attachment"):
            return True
        if not self._start or self._media_type in HTML_TYPES:
            return False
        if is_markup:  # A site sends an uploaded page under another type, so that it does not run.
            return bool(self._media_type) and self._named_extension in HTML_EXTENSIONS
        return self._is_text_document()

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
        asked = {lasting_address(self._url), lasting_address(self._response.url)}
        return next((url for url in self._offered() if lasting_address(url) not in asked), None)

    def _offered(self) -> Iterator[str]:
        view = self._view
        for _, value in parse_qsl(urlsplit(self._url).query):
            if "/" in value and is_document_name(value):
                yield from filter(None, [resolve_url(self._url, value)])
        anchors = anchors_in([view.page.document], view)
        safe = [
            anchor
            for anchor in anchors
            if anchor.url and not (is_command(anchor) or has_verb(anchor))
        ]
        files = [anchor for anchor in safe if anchor.is_declared or anchor.speaks_of_document]
        names = {*filter(is_document_name, [last_segment(self._url)]), self._link.anchor.label}
        found = [anchor for anchor in files if last_segment(anchor.address) in names - {""}]
        if self._link.rank != "possible" and len(self._notice) <= _LONGEST_MESSAGE:
            found += (anchor for anchor in files if anchor.element.matches(EMBEDDED))
        yield from filter(None, (anchor.url for anchor in found))
        for refresh in view.page.document.select("meta[http-equiv=refresh i]"):
            target = _REFRESH_TARGET.search(refresh.attr("content") or "")
            if target and is_document_name(last_segment(target[1])):
                yield from filter(None, [resolve_url(view.page.base_url, target[1])])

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
            return PageInstead(problem, shows_record=True, may_pass=self._link.rank != "possible")
        is_short = len(self._notice) <= _LONGEST_MESSAGE
        if status and status.kind in ("blocked", "failed", "alert") and is_short:
            return PageInstead(f"{url} gives no document. {status.message}", is_failure=True)
        # An error page may give a time or a number of its own.
        notice = _DIGITS.sub("", self._notice)
        return PageInstead(problem, notice=notice if len(notice) >= _SHORTEST_NOTICE else "")

    def _shows(self, values: Collection[str]) -> bool:
        # A site may send a refused download back to its record's page.
        if self._response.url != self._url:
            return False
        text = text_of(self._view.page.document)
        shown = [value for value in values if len(value) >= _SHORTEST_VALUE and value in text]
        return len(shown) >= _VALUES_OF_A_RECORD
