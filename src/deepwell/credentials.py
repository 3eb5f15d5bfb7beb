"""Finds the tokens in a URL, so that they stay out of files, records and messages."""

import re
from typing import NamedTuple, TypeVar, cast
from urllib.parse import unquote_plus, urlsplit

T = TypeVar("T")

_PARAMETER = re.compile(r"(?<=[?&;#])([\w.%-]+)=([^&#?\s'\"]*)&?")
_USER = re.compile(r"(?<=://)[^/?#@\s]+@")
_ALWAYS = re.compile(
    r"token|csrf|xsrf|nonce|secret|signature|passw|api[_-]?key|access[_-]?key", re.I
)
# A parliament has a "session", and a list a sort "key".
_IF_RANDOM = re.compile(r"(?<!as)sess|^(sid|sig|auth|authorization|jwt|key|ticket|pwd)$", re.I)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])[\w%+/=.~-]{8,}|[a-z\d]{20,}", re.I)
# These say where a page starts, and open nothing.
_CURSOR = re.compile(r"page|next|continu|cursor", re.I)


def is_token(name: str, value: str) -> bool:
    return bool(_ALWAYS.search(name) or (_IF_RANDOM.search(name) and _RANDOM.fullmatch(value)))


def _stripped(text: str, names: frozenset[str] | None = None) -> str:
    def kept(match: re.Match[str]) -> str:
        return "" if (match[1] in names if names else is_token(match[1], match[2])) else match[0]

    shorter = _PARAMETER.sub(kept, text) if "=" in text else text
    if shorter != text:
        shorter = re.sub(r"[?&;#]+(?=$|\s)|[?&;]+(?=[#?])", "", shorter)
    return shorter


def without_tokens(value: T) -> T:
    """Return a text or JSON-like data with session ids and tokens removed from its URLs."""
    if isinstance(value, dict):
        return cast(T, {key: without_tokens(each) for key, each in value.items()})
    if isinstance(value, list | tuple):
        return cast(T, [without_tokens(each) for each in value])
    if isinstance(value, str):
        return cast(T, _stripped(_USER.sub("", value) if "@" in value else value))
    return value


class StartAddress(NamedTuple):
    """An address that the user gave, with its credentials told apart."""

    url: str
    """What is asked for: the address with its tokens, but no user name."""
    public: str
    user: str
    tokens: dict[str, str]

    @classmethod
    def of(cls, address: str) -> "StartAddress":
        url = _USER.sub("", address, count=1) if urlsplit(address).username else address
        pairs = _PARAMETER.findall(url)
        tokens = {n: v for n, v in pairs if v and is_token(n, v) and not _CURSOR.search(n)}
        public = _stripped(url, frozenset(tokens)) if tokens else url
        return cls(url, public, urlsplit(address).username or "", tokens)

    @property
    def credential_names(self) -> tuple[str, ...]:
        return (*["user name"] * bool(self.user), *self.tokens)

    def redacted(self, value: T) -> T:
        """Return JSON-like data without these tokens, which a site may put in its links."""
        if not self.tokens:
            return value
        if isinstance(value, dict):
            return cast(T, {key: self.redacted(each) for key, each in value.items()})
        if isinstance(value, list):
            return cast(T, [self.redacted(each) for each in value])
        if not isinstance(value, str):
            return value
        secrets = set(map(unquote_plus, self.tokens.values()))
        names = frozenset(n for n, v in _PARAMETER.findall(value) if unquote_plus(v) in secrets)
        return cast(T, _stripped(value, names) if names else value)
