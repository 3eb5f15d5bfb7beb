"""Takes cookies, tokens and passwords out of requests and responses."""

import io
import re
import threading
from collections.abc import Collection
from dataclasses import replace
from string import punctuation
from typing import IO, Any
from urllib.parse import quote

from deepwell import limits
from deepwell.credentials import known_secrets
from deepwell.credentials.redaction import with_texts_changed
from deepwell.credentials.scrubbing import PLACEHOLDER, Scrubber
from deepwell.fetching.cookie_jar import CookieJar
from deepwell.fetching.messages import Headers, Request, Response

_LEFT_OUT = ("cookie", "set-cookie", "authorization", "proxy-authorization")
_TEXT_TYPE = re.compile(r"^$|^text/|json|script|[/+]xml|urlencoded")
_CODE_TYPE = re.compile(r"script|css")
_SETTING = re.compile(r"[a-zA-Z_-]{0,5}|[0-9]{1,3}")
"""The value of a cookie that a script may need as it is, such as a language or a page size."""
# Each byte is one character, so that a body in any encoding comes back as it was.
_BYTES_AS_TEXT = "latin-1"


class MessageScrubber:
    """Notes the secrets in a run's messages, and returns the messages without them."""

    def __init__(self, searched: Collection[str]) -> None:
        self._scrubber = Scrubber(searched)
        self._lock = threading.Lock()
        self._user_secrets: set[str] = set()

    @property
    def count(self) -> int:
        """Return how many secrets have been noted."""
        return len(self._scrubber)

    def learn_from_user(self, request: Request) -> list[str]:
        """Note the secrets of the login and the address. Return the new ones' placeholders."""
        with self._lock:
            new = [secret for secret in known_secrets() if secret not in self._user_secrets]
            if new:  # Only the address says which of them are passwords.
                self._scrubber.learn_from_request(request.url)
            self._user_secrets.update(new)
            return PLACEHOLDER.findall(" ".join(self._scrubber.add(secret) for secret in new))

    def learn_from_request(self, request: Request) -> None:
        with self._lock:
            self._scrubber.learn_from_request(request.url)
            self._scrubber.learn_from_request(request.body.decode(_BYTES_AS_TEXT))
            self._learn_from_headers(request.headers)
            for cookie in (request.header("cookie") or "").split(";"):
                name, _, value = cookie.strip().partition("=")
                self._scrubber.cookie_placeholder(name, value)

    def learn_from_response(self, response: Response, body: IO[bytes]) -> None:
        # In a script's code, too much looks like a token. One that is sent is noted then.
        content_type = response.header("content-type")
        is_code = _CODE_TYPE.search(_media_type(content_type))
        text = None if is_code else _text_of(content_type, body)
        with self._lock:
            self._learn_from_headers(response.headers)
            self._scrubber.learn_from_response(text or "")

    def _learn_from_headers(self, headers: Headers) -> None:
        for name, value in headers:
            if not name.lower().endswith("cookie"):
                self._scrubber.learn_from_header(name, value)

    def cookies_set(self, response: Response) -> list[str]:
        """Return the response's Set-Cookie values, with placeholders and with no fixed dates."""
        set_cookies = (value for name, value in response.headers if name == "set-cookie")
        with self._lock:
            return [self._scrubbed_cookie(response.url, value) for value in set_cookies]

    def _scrubbed_cookie(self, url: str, set_cookie: str) -> str:
        """Return a Set-Cookie value that lasts for the session, or removes an expired cookie."""
        pair, *attributes = (part.strip() for part in set_cookie.split(";"))
        name, _, value = pair.partition("=") if "=" in pair else ("", "", pair)
        jar = CookieJar()
        jar.store(url, set_cookie)
        cookie = next(iter(jar.cookies), None)
        is_http_only = bool(cookie and cookie.httpOnly)
        if not _SETTING.fullmatch(value) or (value and is_http_only):
            value = self._scrubber.cookie_placeholder(name, value, is_http_only=is_http_only)
        kept = [part for part in attributes if not part.lower().startswith(("expires", "max-age"))]
        return "; ".join([f"{name}={value}", *kept, *([] if cookie else ["Max-Age=0"])])

    def text(self, text: str) -> str:
        with self._lock:
            return self._scrubber.scrubbed(text)

    def url(self, url: str) -> str:
        """Return an address scrubbed, and percent-encoded as a WARC header needs it."""
        return quote(self.text(url), safe=punctuation, errors="surrogateescape")

    def links(self, data: Any) -> Any:
        """Return JSON-like data with its addresses scrubbed, and its other texts as they are."""
        return with_texts_changed(data, lambda text: self.text(text) if "://" in text else text)

    def request(self, request: Request) -> Request:
        body = self.text(request.body.decode(_BYTES_AS_TEXT)).encode(_BYTES_AS_TEXT)
        return Request(self.url(request.url), request.method, body, self._headers(request.headers))

    def response(self, response: Response) -> Response:
        """Return the response without its body."""
        return replace(response, headers=self._headers(response.headers), body=b"")

    def body(self, content_type: str | None, body: IO[bytes]) -> IO[bytes]:
        """Return a text's body scrubbed, or else the same file."""
        text = _text_of(content_type, body)
        return body if text is None else io.BytesIO(self.text(text).encode(_BYTES_AS_TEXT))

    def _headers(self, headers: Headers) -> Headers:
        with self._lock:
            return tuple(
                (name, self._scrubber.scrubbed_header(name, value))
                for name, value in headers
                if name.lower() not in _LEFT_OUT
            )


def _media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def _text_of(content_type: str | None, body: IO[bytes]) -> str | None:
    """Return the body with a character for each byte, or None if it is no page or other text."""
    if not _TEXT_TYPE.search(_media_type(content_type)):
        return None
    if body.seek(0, io.SEEK_END) > limits.PAGE_BYTES:
        return None
    body.seek(0)
    return body.read().decode(_BYTES_AS_TEXT)
