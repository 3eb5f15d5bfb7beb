"""Finds the secrets in a run's requests and responses, and puts placeholders for them.

A secret has the same placeholder wherever it occurs. A page that holds a token's placeholder
therefore sends the placeholder back, and that request equals the scrubbed original.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from html import unescape
from typing import Literal, NamedTuple
from urllib.parse import unquote

from deepwell.credentials.randomness import is_opaque, is_random
from deepwell.credentials.recognition import is_address_secret, is_login_secret, is_token
from deepwell.credentials.redaction import REDACTED, Secret

_DIGITS = 16
PLACEHOLDER = re.compile(rf"{REDACTED}[0-9a-f]{{{_DIGITS}}}")
"""It has only letters and digits, so no encoding changes it."""
# A digest would let a weak password be guessed.
_PASSWORD_PLACEHOLDER = REDACTED + "0" * _DIGITS
_LONGEST_NAME = 60
_SHORTEST_SESSION_ID = 8
_FEW_SECRETS = 100
"""Searching a text for this many, one by one, is quicker than splitting it into runs."""

_HINT = "token|secret|passw|passphrase|pwd|csrf|xsrf|nonce|sess|sid|sig|jwt|auth|key|ticket"
_NAME_WITH_HINT = re.compile(_HINT, re.I)
_PASSWORD_NAME = re.compile(r"(password|passwd|passphrase|pwd)\W*$", re.I)
_SESSION_COOKIE = re.compile(r"(?!.*(user|name|mail)).*(sess|sid\b|auth(?!or)|login|visitor)", re.I)
_NONCE = "(?<!an)(?<!e)(?<!pro)nonce"  # Not the French annonce, énoncé or prononcé.
_NEVER_DATA = re.compile(
    rf"csrf|xsrf|{_NONCE}|passw|pwd|secret(?!ar)|sessid|jsessionid|jwt"
    r"|(access|refresh|auth|api|bearer|session|verification|authenticity)[_-]?(token|key)",
    re.I,
)
"""Other names, such as `token` or `sid`, may also be those of a column of a list."""
_SECRET_WITH_ANY_DIGITS = re.compile(rf"({_NONCE}|sessid|jsessionid|pwd)$", re.I)
_MOSTLY_DATA = ("key", "ticket")
_SWITCHES = ("true", "false", "on", "off", "yes", "no", "0", "1")

# These are matched in lower case, from the hint in the name on.
_NAMED_VALUE = re.compile(
    rf"""(?:{_HINT})(?P<name_end>[\w\]%-]{{0,30}})(?:
        (?:\\?["']|&quot;)? \s? [=:] \s? (?P<quote>\\?["']|&quot;)
            (?P<quoted>[^"'<>\n]{{1,4096}}?) (?P=quote)          # JSON, a script or an attribute
        | = (?P<parameter>[^\s"'&;<>\#?\\]+)                     # A URL or a form
        | "\r\n\r\n (?P<part>[^\r\n]+)                           # A multipart form
    )""",
    re.X,
)
_NAME_START = re.compile(r"[\w.$%\[\]-]*\Z")
_PARAMETER_START = re.compile(r"(\A|[?&#]|&amp;|&#0?38;|;(?=\w*sess))[\w.$%\[\]-]+\Z", re.I)
_FIELD = re.compile(r"<(?:input|meta)\s[^<>]*>")
_FIELD_NAME = re.compile(r"""\s(?:name|id)=["']?([^"'\s>]+)""")
_FIELD_VALUE = re.compile(r"""\s(?:value|content)=["']?([^"'\s>]+)""")
_SCRIPT_ESCAPE = re.compile(r"\\u00([0-9a-fA-F]{2})|\\(/)")
# An escape is matched first, so that its end is not taken for the start of a run.
_RUN = re.compile(r"%(?:25)*[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\\[nrt]|[A-Za-z0-9]+")


class _NamedValue(NamedTuple):
    """A value that a text gives a name to, decoded, and where it is written."""

    name: str
    value: str
    span: tuple[int, int]
    place: Literal["member", "parameter", "field"]
    """A member of JSON or a script, a parameter of a URL or a request, or a field of a page."""


class Scrubber:
    """The secrets of one run, as far as they have been seen. It is not thread-safe.

    `data` are values that the user searches for, which only a name such as `password` makes secret.
    """

    def __init__(self, data: Collection[str] = ()) -> None:
        self._data = frozenset(data)
        self._placeholders: dict[str, str] = {}
        self._by_run: dict[str, list[Secret]] = defaultdict(list)
        """The secrets that are replaced anywhere, by their longest run of letters and digits."""
        self._short: set[str] = set()
        """Those that may also be ordinary words. They are replaced only under a secret's name."""
        self._columns: set[str] = set()

    def __len__(self) -> int:
        return len(self._placeholders)

    def add(self, value: str, name: str = "") -> str:
        """Take a value for a secret from now on, and return its placeholder."""
        if PLACEHOLDER.search(value):
            return value
        if value.startswith("eyJ") and value.count(".") == 2 and not value.endswith("."):
            # A page may read a JSON Web Token's claims. Without its signature it opens nothing.
            claims, _, signature = value.rpartition(".")
            return f"{claims}.{self.add(signature)}"
        if value not in self._placeholders:
            secret = Secret(value)
            is_weak = _PASSWORD_NAME.search(name) if name else not secret.is_distinctive
            self._placeholders[value] = _PASSWORD_PLACEHOLDER if is_weak else _digested(value)
            if secret.is_distinctive and secret.longest_run:
                self._by_run[secret.longest_run].append(secret)
            else:
                self._short.add(value)
        return self._placeholders[value]

    def learn_from_request(self, text: str) -> None:
        """Note the secrets in a URL or in the body of a request."""
        for name, value, *_ in _named_values(text):
            if self._is_secret(name, value):
                self.add(value, name)

    def learn_from_response(self, text: str) -> None:
        """Note the secrets in a page or in a reply of data."""
        by_name: dict[str, list[_NamedValue]] = defaultdict(list)
        for found in _named_values(text):
            if _looks_generated(found.value):
                by_name[found.name].append(found)
        for name, occurrences in by_name.items():
            if _is_column(name, occurrences):
                self._columns.add(name)
            for value in {found.value for found in occurrences if _may_be_given_token(found)}:
                if self._is_secret(name, value):
                    self.add(value, name)

    def learn_from_header(self, name: str, value: str) -> None:
        credential = value.rpartition(" ")[2]  # It may follow a word such as "Bearer".
        if name.lower().endswith("authorization") and credential:
            self.add(credential)
        elif _NAME_WITH_HINT.search(name) and is_address_secret(name, credential):
            self.add(credential, name)
        else:
            self.learn_from_request(value)

    def cookie_placeholder(self, name: str, value: str) -> str:
        """Return what stands for a cookie's value, which is noted if it is a secret."""
        decoded = unquote(value.strip('"'))
        is_session = _SESSION_COOKIE.match(name) and len(decoded) >= _SHORTEST_SESSION_ID
        if is_login_secret(name, decoded) or (is_session and _looks_generated(decoded)):
            return self.add(decoded, name)
        return value if PLACEHOLDER.search(value) else _digested(decoded)

    def scrubbed(self, text: str) -> str:
        """Return the text with a placeholder for each secret that has been noted."""
        present = [secret for run in self._runs_in(text) for secret in self._by_run[run]]
        for secret in sorted(present, key=lambda secret: -len(secret.value)):
            text = secret.pattern.sub(self._placeholders[secret.value], text)
        return self._without_short(text) if self._short else text

    def _runs_in(self, text: str) -> set[str]:
        """Return the secrets' runs that a text has. A site may give a new token on every page."""
        if len(self._by_run) <= _FEW_SECRETS:
            return {run for run in self._by_run if run in text}
        return {match[0] for match in _RUN.finditer(text) if match[0] in self._by_run}

    def scrubbed_header(self, name: str, value: str) -> str:
        if value in self._short and _NAME_WITH_HINT.search(name):
            return self._placeholders[value]
        return self.scrubbed(value)

    def _without_short(self, text: str) -> str:
        parts, position = [], 0
        for name, value, (start, end), _ in sorted(
            _named_values(text), key=lambda found: found.span
        ):
            if value in self._short and start >= position and self._is_secret(name, value):
                parts += [text[position:start], self._placeholders[value]]
                position = end
        return "".join([*parts, text[position:]])

    def _is_secret(self, name: str, value: str) -> bool:
        if "://" in value or value.lower() in _SWITCHES:
            return False
        if _NEVER_DATA.search(name):
            has_digits = _SECRET_WITH_ANY_DIGITS.search(name) and _looks_generated(value)
            return is_token(name, value) or bool(has_digits)
        if name in self._columns or value in self._data:
            return False
        if name.lower() in _MOSTLY_DATA:
            return is_random(value)
        return is_token(name, value)


def _is_column(name: str, occurrences: list[_NamedValue]) -> bool:
    """Return whether a response has a name for each of its records. A token has one value."""
    values = {found.value for found in occurrences}
    places = Counter(found.place for found in occurrences)
    # Some sites give each form of a page a token of its own.
    if _NEVER_DATA.search(name) or (places["field"] and "token" in name.lower()):
        return False
    return max(len(values), places["member"]) > 1


def _may_be_given_token(found: _NamedValue) -> bool:
    """Return False for a value such as a record's `session`, which only a request can give away."""
    name = found.name.lower()
    if found.place == "member":
        return "token" in name or bool(_NEVER_DATA.search(name))
    return name not in _MOSTLY_DATA


def _digested(value: str) -> str:
    return REDACTED + hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()[:_DIGITS]


def _looks_generated(value: str) -> bool:
    """Return False for a caption or a name in a script, such as `X-CSRF-Token`."""
    return " " not in value and (is_opaque(value) or any(map(str.isdigit, value)))


def _named_values(text: str) -> Iterator[_NamedValue]:
    """Yield the values whose names have a hint of a secret, in URLs, forms, JSON and markup."""
    lower = text.encode("ascii", errors="replace").decode().lower()  # Of the same length.
    for match in _NAMED_VALUE.finditer(lower):
        lead = text[max(match.start() - _LONGEST_NAME, 0) : match.end("name_end")]
        if match["parameter"] and not _PARAMETER_START.search(lead):
            continue
        name = _NAME_START.search(lead)
        span = match.span(next(group for group in ("quoted", "parameter", "part") if match[group]))
        written = text[slice(*span)]
        value = unquote(written) if match["parameter"] else _unescaped(written)
        decoded = unquote(name[0]) if name else ""
        yield _NamedValue(decoded, value, span, "member" if match["quoted"] else "parameter")
    for field in _FIELD.finditer(lower):
        named, given = (part.search(lower, *field.span()) for part in (_FIELD_NAME, _FIELD_VALUE))
        if named and given and _NAME_WITH_HINT.search(named[1]):
            span = given.span(1)
            value = unescape(text[slice(*span)])
            yield _NamedValue(text[slice(*named.span(1))], value, span, "field")


def _unescaped(written: str) -> str:
    """Return a quoted value without the escapes of JSON and HTML."""
    return unescape(_SCRIPT_ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), written))
