"""Finds where the tokens in a request came from, and takes them from there again."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from deepwell.clock import now
from deepwell.credentials import holds_secret, is_token, without_tokens
from deepwell.fetching.cookies import StorageState
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.language.regex import regex
from deepwell.sites.routes.api.edits import templated
from deepwell.sites.routes.api.model import Api, NotShownError, TokenSource
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of, value_at, with_value
from deepwell.sites.routes.api.replies import json_in
from deepwell.sites.routes.api.request_tree import Tree

if TYPE_CHECKING:
    from deepwell.fetching.browser.traffic import Exchange

_VALUE = r"[\w+/=.~:-]+"
_RANDOM = regex(r"(?=[^\s]*\d)(?=[^\s]*[a-zA-Z])[\w+/=.~-]{16,}")
_SECRET_HEADERS = ("authorization", "x-auth", "x-authorization")
_LONGEST_CONTEXT = 24
# A number this close to the clock is a time stamp, sent to get past caches.
_CLOCK_SECONDS = 3600
_LONGEST_TIME_STAMP = 19
_CLOCK_UNITS = {"now|ms": 1000, "now|s": 1}


def clock() -> dict[str, Any]:
    """Return the present time as a variable in each form that a script may send it."""
    stamps = {name: int(now().timestamp() * unit) for name, unit in _CLOCK_UNITS.items()}
    return stamps | {f"{name} as text": str(value) for name, value in stamps.items()}


class TokenFinder:
    """Puts placeholders for the tokens and time stamps in a page's requests."""

    def __init__(
        self, exchanges: "Sequence[Exchange]", scripts: Sequence[Response], state: StorageState
    ) -> None:
        self.tokens: dict[str, TokenSource] = {}
        self.has_unknown_source = False
        self.values: dict[str, str] = {}
        """The value that each of `tokens` had in the requests."""
        self._exchanges, self._scripts, self._state = exchanges, scripts, state

    def find(self, tree: Tree, own_words: Sequence[str]) -> None:
        """Look up the source of each value in a request that may be a token."""
        for pointer, value in leaves(tree).items():
            if not isinstance(value, str) or pointer in ("/origin", "/headers/origin"):
                continue
            name = name_of(pointer)
            is_secret = is_token(name, value) or name in _SECRET_HEADERS or holds_secret(value)
            # A secret may follow a word such as "Bearer".
            text = value.rpartition(" ")[2] if is_secret else value
            if not text or text in own_words or not (is_secret or _RANDOM.fullmatch(text)):
                continue
            if source := next(self._sources(text, is_secret), None):
                variable = "token " + re.sub(r"\W+", "_", name)
                self.tokens[variable] = source
                self.values[variable] = text
            elif is_secret:
                self.has_unknown_source = True

    def abstracted(self, tree: Tree) -> Tree:
        """Return the request with placeholders for the tokens found so far, and for the time."""
        if self.values:
            tree = templated(tree, self.values)
        for pointer, value in leaves(tree).items():
            if variable := _clock_variable(value):
                tree = with_value(tree, pointer, f"${{{variable}}}")
        return tree

    def _sources(self, value: str, is_secret: bool) -> Iterator[TokenSource]:
        """Yield the places that have the value, the most dependable first."""
        yield from self._element_sources(value)
        # Storage comes before replies, which may only repeat the key that they were sent.
        yield from self._stored_sources(value)
        yield from self._reply_sources(value)
        yield from self._text_sources(value, is_secret)

    def _element_sources(self, value: str) -> Iterator[TokenSource]:
        for page in self._pages()[:1]:
            for name, content in _elements(page):
                if content == value:
                    yield TokenSource(source="element", name=name)

    def _stored_sources(self, value: str) -> Iterator[TokenSource]:
        for cookie in self._state.cookies:
            if unquote(cookie.value) == value:
                yield self._cookie_source(cookie.name)
        for name, stored in self._state.stored_texts().items():
            if stored == value:
                yield TokenSource(source="storage", name=name)

    def _reply_sources(self, value: str) -> Iterator[TokenSource]:
        for place, reply in self._replies():
            for pointer, leaf in leaves(json_in(reply.body)).items():
                if leaf == value:
                    yield TokenSource(source="reply", name=pointer, **place)

    def _text_sources(self, value: str, is_secret: bool) -> Iterator[TokenSource]:
        for page in self._pages()[:1]:
            if before := _text_before(value, page):
                yield TokenSource(source="text", name=before, url=None)
        # Any other random text in a script is a constant, such as the hash of a stored query.
        for script in self._scripts if is_secret else ():
            if before := _text_before(value, script):
                yield TokenSource(source="text", name=before, url=without_tokens(script.url))

    def _cookie_source(self, name: str) -> TokenSource:
        """Return a cookie's source, with the request that sets it if no page does."""
        if not any(_sets_cookie(page, name) for page in self._pages()):
            for place, reply in self._replies():
                if _sets_cookie(reply, name):
                    return TokenSource(source="cookie", name=name, **place)
        return TokenSource(source="cookie", name=name)

    def _pages(self) -> list[Response]:
        navigations = (exchange for exchange in self._exchanges if exchange.navigation)
        return [exchange.response for exchange in navigations if exchange.response]

    def _replies(self) -> Iterator[tuple[dict[str, Any], Response]]:
        """Yield the replies to scripts' requests that can be stored, each after its request."""
        for exchange in self._exchanges:
            if exchange.navigation or not exchange.response:
                continue
            if place := _place_of(exchange.request):
                yield place, exchange.response


def _clock_variable(value: object) -> str | None:
    """Return the variable of `clock` that a time stamp stands for, or None for another value."""
    text = as_text(value)
    if not text.isdecimal() or len(text) > _LONGEST_TIME_STAMP:
        return None
    for name, unit in _CLOCK_UNITS.items():
        if abs(int(text) // unit - now().timestamp()) < _CLOCK_SECONDS:
            return f"{name} as text" if isinstance(value, str) else name
    return None


def _text_before(value: str, response: Response) -> str | None:
    """Return the text that leads up to the value in a body, if `_after` finds the value by it."""
    text = response.body.decode(errors="replace")
    start = text.find(value)
    if start <= 0:
        return None
    before: str = _RANDOM.split(text[max(start - _LONGEST_CONTEXT, 0) : start])[-1]
    return before if _after(text, before) == value else None


def _place_of(request: Request) -> dict[str, Any] | None:
    """Return a token's `url`, `method` and `body`, or None if the request may hold a secret."""
    sent = json_in(request.body) if request.body else {}
    values = ((name_of(at), as_text(value)) for at, value in leaves(sent).items())
    if any(is_token(name, text) or _RANDOM.search(text) or "pass" in name for name, text in values):
        return None
    if request.method not in ("GET", "POST") or not isinstance(sent, dict):
        return None
    body = request.body.decode(errors="replace")
    return {"url": without_tokens(request.url), "method": request.method, "body": body}


def _sets_cookie(response: Response, name: str) -> bool:
    return any(k.lower() == "set-cookie" and v.startswith(f"{name}=") for k, v in response.headers)


def _elements(response: Response) -> Iterator[tuple[str, str]]:
    """Yield the name and the value of each of a page's meta elements and inputs."""
    for element in response.page(response.url).document.select("meta[content], input[value]"):
        if name := element.attr("name") or element.attr("id"):
            yield name, element.attr("content") or element.attr("value") or ""


def _after(text: str, before: str) -> str | None:
    match = re.search(re.escape(before) + f"({_VALUE})", text) if before else None
    return match and match[1]


def fresh_tokens(api: Api, session: Session) -> dict[str, str]:
    """Return today's value of each of an API's tokens."""

    @cache
    def fetched(url: str | None, method: str, body: str) -> Response:
        headers = (("Content-Type", "application/json"),) if body else ()
        request = Request(url or session.address.url, method, body.encode(), headers)
        return session.send(request, url and session.url)

    def value_of(token: TokenSource) -> Any:
        if token.source == "cookie":
            if token.url:
                fetched(token.url, token.method, token.body)
            cookies = session.storage_state.cookies
            return next((unquote(one.value) for one in cookies if one.name == token.name), None)
        if token.source == "storage":
            return session.storage_state.stored_texts().get(token.name)
        response = fetched(token.url, token.method, token.body)
        if token.source == "element":
            return next((v for name, v in _elements(response) if name == token.name), None)
        if token.source == "reply":
            return value_at(json_in(response.body), token.name)
        return _after(response.body.decode(errors="replace"), token.name)

    if api.opens_page:
        fetched(None, "GET", "")
    values = {name: value_of(token) for name, token in api.tokens.items()}
    for name, value in values.items():
        if not (isinstance(value, str) and value.isprintable() and value):
            raise NotShownError(f"The site no longer gives the {name} where it did.")
    return values
