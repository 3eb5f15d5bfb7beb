"""Finds where the tokens in a request came from, and takes them from there again."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from deepwell.credentials import holds_secret, is_token, without_tokens
from deepwell.fetching.cookies import StorageState
from deepwell.fetching.messages import Request, Response
from deepwell.fetching.session import Session
from deepwell.language.regex import regex
from deepwell.pages.urls import same_site
from deepwell.sites.routes.api.edits import templated
from deepwell.sites.routes.api.model import Api, NotShownError, TokenSource
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of, value_at, with_value
from deepwell.sites.routes.api.replies import json_in
from deepwell.sites.routes.api.request_tree import Tree

if TYPE_CHECKING:
    from deepwell.fetching.browser.network_log import Exchange

_VALUE = r"[\w+/=.~:-]+"
_RANDOM = regex(r"(?=[^\s]*\d)(?=[^\s]*[a-zA-Z])[\w+/=.~-]{16,}")
_SECRET_HEADERS = ("authorization", "x-auth", "x-authorization")
_LONGEST_CONTEXT = 24
# A number this close to the clock is a time stamp, sent to get past caches.
_CLOCK_SECONDS = 3600
_CLOCK_UNITS = {"now|ms": 1000, "now|s": 1}


def clock() -> dict[str, Any]:
    now = {name: int(time.time() * unit) for name, unit in _CLOCK_UNITS.items()}
    return now | {f"{name} as text": str(value) for name, value in now.items()}


class TokenFinder:
    """Puts placeholders for the tokens and time stamps in a page's requests."""

    def __init__(
        self, exchanges: "Sequence[Exchange]", scripts: Sequence[Response], state: StorageState
    ) -> None:
        self.tokens: dict[str, TokenSource] = {}
        self.has_unknown_source = False
        self._values: dict[str, str] = {}
        self._exchanges, self._scripts, self._state = exchanges, scripts, state

    @property
    def values(self) -> dict[str, str]:
        return self._values

    def find(self, tree: Tree, own_words: Sequence[str]) -> None:
        """Look up the source of each value in a request that may be a token."""
        for pointer, value in leaves(tree).items():
            name, text = name_of(pointer), as_text(value)
            is_secret = is_token(name, text) or name in _SECRET_HEADERS or holds_secret(text)
            if not isinstance(value, str) or pointer in ("/origin", "/headers/origin"):
                continue
            secret = value.rpartition(" ")[2] if is_secret else value
            if secret and secret not in own_words and (is_secret or _RANDOM.fullmatch(secret)):
                if token := next(self._sources(secret, is_secret), None):
                    name = re.sub(r"\W+", "_", name)
                    self.tokens[f"token {name}"], self._values[f"token {name}"] = token, secret
                else:
                    self.has_unknown_source |= is_secret

    def abstracted(self, tree: Tree) -> Tree:
        tree = templated(tree, self._values) if self._values else tree
        for pointer, value in leaves(tree).items():
            for name, unit in _CLOCK_UNITS.items() if as_text(value).isdecimal() else ():
                if (
                    len(as_text(value)) < 20
                    and abs(int(value) // unit - time.time()) < _CLOCK_SECONDS
                ):
                    suffix = " as text" * isinstance(value, str)
                    tree = with_value(tree, pointer, f"${{{name}{suffix}}}")
        return tree

    def _sources(self, value: str, is_secret: bool) -> Iterator[TokenSource]:
        cookies = (one for one in self._state.cookies if value == unquote(one.value))
        pages = [e.response for e in self._exchanges if e.navigation and e.response]
        for page in pages[:1]:
            yield from (
                TokenSource(source="element", name=n) for n, v in _elements(page) if v == value
            )
        replies = [
            (place, each.response)
            for each in self._exchanges
            if not each.navigation and each.response and (place := _place_of(each.request))
        ]
        for name in (one.name for one in cookies):
            setters = (place for place, reply in replies if _sets_cookie(reply, name))
            is_from_page = any(_sets_cookie(page, name) for page in pages)
            yield TokenSource(
                source="cookie", name=name, **({} if is_from_page else next(setters, {}))
            )
        # Storage comes before replies, which may only repeat the key that they were sent.
        for name, stored in self._state.stored_texts().items():
            if stored == value:
                yield TokenSource(source="storage", name=name)
        for place, reply in replies:
            for pointer in (at for at, one in leaves(json_in(reply.body)).items() if one == value):
                yield TokenSource(source="reply", name=pointer, **place)
        # Any other random text in a script is a constant, such as the hash of a stored query.
        for response in (*pages[:1], *(self._scripts if is_secret else ())):
            text = response.body.decode(errors="replace")
            if (at := text.find(value)) > 0:
                before = _RANDOM.split(text[max(at - _LONGEST_CONTEXT, 0) : at])[-1]
                if _after(text, before) == value:
                    script = None if response in pages else without_tokens(response.url)
                    yield TokenSource(source="text", name=before, url=script)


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
    for one in response.page(response.url).document.select("meta[content], input[value]"):
        if name := one.attr("name") or one.attr("id"):
            yield name, one.attr("content") or one.attr("value") or ""


def _after(text: str, before: str) -> str | None:
    match = re.search(re.escape(before) + f"({_VALUE})", text) if before else None
    return match and match[1]


def fresh_tokens(api: Api, session: Session) -> dict[str, str]:
    """Return today's value of each of an API's tokens."""

    @cache
    def fetched(url: str | None, method: str, body: str) -> Response:
        headers = (("Content-Type", "application/json"),) * bool(body)
        request = Request(url or session.address.url, method, body.encode(), headers)
        return session.send(
            request, url and session.url, robots=same_site(request.url, session.url)
        )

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
