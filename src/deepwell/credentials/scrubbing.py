"""Finds the secrets in a run's requests and responses, and puts placeholders for them.

A secret has the same placeholder wherever it occurs. A page that holds a token's placeholder
therefore sends the placeholder back, and that request equals the scrubbed original.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from urllib.parse import unquote

from deepwell.credentials.named_values import NAME_WITH_HINT, NamedValue, named_values
from deepwell.credentials.randomness import LONG_CODE_LENGTH, is_opaque, is_random
from deepwell.credentials.recognition import is_address_secret, is_login_secret, is_token
from deepwell.credentials.redaction import REDACTED, Secret

_DIGITS = 16
PLACEHOLDER = re.compile(rf"{REDACTED}[0-9a-f]{{{_DIGITS}}}")
"""It has only letters and digits, so no encoding changes it."""
# A digest would let a weak password be guessed.
_PASSWORD_PLACEHOLDER = REDACTED + "0" * _DIGITS
_SHORTEST_SESSION_ID = 8
_FEW_SECRETS = 100
"""Searching a text for this many, one by one, is quicker than splitting it into words."""

_PASSWORD_NAME = re.compile(r"(password|passwd|passphrase|pwd)\W*$", re.I)
_SESSION_COOKIE = re.compile(r"(?!.*(user|name|mail)).*(sess|sid\b|auth(?!or)|login|visitor)", re.I)
_NONCE = "(?<!an)(?<!e)(?<!pro)nonce"  # Not the French annonce, énoncé or prononcé.
_NEVER_DATA = re.compile(
    rf"csrf|xsrf|{_NONCE}|passw|pwd|secret(?!ar)|sessid|jsessionid|jwt"
    r"|(access|refresh|auth|api|bearer|session|verification|authenticity)[_-]?(token|key)",
    re.I,
)
"""Names that only secrets have. Others, such as `token` or `sid`, may also be those of data."""
_SECRET_WITH_ANY_DIGITS = re.compile(rf"({_NONCE}|sessid|jsessionid|pwd)$", re.I)
_MOSTLY_DATA = ("key", "ticket")
_SWITCHES = ("true", "false", "on", "off", "yes", "no", "0", "1")
_UNNAMED_SECRETS = (
    re.compile(r"Bearer ([\w.~+/-]{16,}=*)"),
    re.compile(r"/\(S\((\w{16,})\)"),  # A session id in a path, as ASP.NET writes it.
)
_NOT_SHOWN = re.compile(r"<(script|style|textarea)\b.*?(</\1|\Z)|<[^<>]*>", re.I | re.S)
# An escape is matched first, so that its end is not taken for the start of a word.
_WORD = re.compile(r"%(?:25)*[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\\[nrt]|[A-Za-z0-9]+")


class Scrubber:
    """The secrets of one run, as far as they have been seen. It is not thread-safe.

    `searched` are the values of the query, which only a name such as `password` makes secret.
    """

    def __init__(self, searched: Collection[str] = ()) -> None:
        self._data_values = set(searched)
        """The values that the user searches for, or that a page shows as text."""
        self._column_names: set[str] = set()
        self._placeholders: dict[str, str] = {}
        self._by_word: dict[str, list[Secret]] = defaultdict(list)
        """The secrets that are replaced anywhere, by their longest run of letters and digits."""
        self._short: set[str] = set()
        """Those that may also be ordinary words. They are replaced only under a secret's name."""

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
                self._by_word[secret.longest_run].append(secret)
            else:
                self._short.add(value)
        return self._placeholders[value]

    def learn_from_request(self, text: str) -> None:
        """Note the secrets in a URL or in the body of a request."""
        for name, value, *_ in named_values(text):
            if self._is_secret(name, value):
                self.add(value, name)
        self._learn_unnamed(text)

    def learn_from_response(self, text: str) -> None:
        """Note the secrets in a page or in a reply of data."""
        generated = [found for found in named_values(text) if _looks_generated(found.value)]
        self._column_names |= _column_names(generated)
        suspects = [
            found
            for found in generated
            if _is_suspect_in_response(found) and self._is_secret(found.name, found.value)
        ]
        self._data_values |= _shown_as_text({found.value for found in suspects}, text)
        for name, value, *_ in suspects:
            if self._is_secret(name, value):
                self.add(value, name)
        self._learn_unnamed(text)

    def _learn_unnamed(self, text: str) -> None:
        for pattern in _UNNAMED_SECRETS:
            for value in filter(is_opaque, pattern.findall(text)):
                self.add(value)

    def learn_from_header(self, name: str, value: str) -> None:
        credential = value.rpartition(" ")[2]  # It may follow a word such as "Bearer".
        if name.lower().endswith("authorization") and credential:
            self.add(credential)
        elif NAME_WITH_HINT.search(name) and is_address_secret(name, credential):
            self.add(credential, name)
        else:
            self.learn_from_request(value)

    def cookie_placeholder(self, name: str, value: str, *, is_http_only: bool = False) -> str:
        """Return what stands for a cookie's value, which is noted if it is a secret."""
        decoded = unquote(value.strip('"'))
        if _is_secret_cookie(name, decoded, is_http_only=is_http_only):
            return self.add(decoded, name)
        return value if PLACEHOLDER.search(value) else _digested(decoded)

    def scrubbed(self, text: str) -> str:
        """Return the text with a placeholder for each secret that has been noted."""
        for secret in sorted(self._secrets_likely_in(text), key=lambda secret: -len(secret.value)):
            text = secret.pattern.sub(self._placeholders[secret.value], text)
        return self._without_short(text) if self._short else text

    def _secrets_likely_in(self, text: str) -> list[Secret]:
        """Return those whose longest word the text has. A site may give one on every page."""
        if len(self._by_word) <= _FEW_SECRETS:
            words = {word for word in self._by_word if word in text}
        else:
            words = self._by_word.keys() & _WORD.findall(text)
        return [secret for word in words for secret in self._by_word[word]]

    def scrubbed_header(self, name: str, value: str) -> str:
        if value in self._short and NAME_WITH_HINT.search(name):
            return self._placeholders[value]
        return self.scrubbed(value)

    def _without_short(self, text: str) -> str:
        """Return the text with a placeholder for each short secret that has a secret's name."""
        parts, position = [], 0
        in_order = sorted(named_values(text), key=lambda found: found.span)
        for name, value, (start, end), _ in in_order:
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
        if name in self._column_names or value in self._data_values:
            return False
        if name.lower() in _MOSTLY_DATA:
            return is_random(value)
        return is_token(name, value)


def _column_names(values: list[NamedValue]) -> set[str]:
    """Return the names that a response has for each of its records. A token has one value."""
    distinct = Counter(name for name, _ in {(found.name, found.value) for found in values})
    members = Counter(found.name for found in values if found.place == "member")
    repeated = {name for name, count in (distinct | members).items() if count > 1}
    # Some sites give each form of a page a token of its own.
    fields = {found.name for found in values if found.place == "field"}
    return repeated - {name for name in fields if "token" in name.lower()}


def _shown_as_text(values: set[str], response: str) -> set[str]:
    """Return the values that stand as words in a page's text, as a record's id does."""
    return values.intersection(_NOT_SHOWN.sub(" ", response).split()) if values else set()


def _is_suspect_in_response(found: NamedValue) -> bool:
    """Return False for a value such as a record's `session`, which is a secret only if sent."""
    name = found.name.lower()
    if found.place == "member":
        return "token" in name or bool(_NEVER_DATA.search(name))
    return name not in _MOSTLY_DATA


def _is_secret_cookie(name: str, value: str, *, is_http_only: bool) -> bool:
    """Return whether a cookie's value is to be taken out of the pages and addresses too."""
    if is_http_only and len(value) >= LONG_CODE_LENGTH and is_opaque(value):
        return True
    is_session = _SESSION_COOKIE.match(name) and len(value) >= _SHORTEST_SESSION_ID
    return is_login_secret(name, value) or bool(is_session and _looks_generated(value))


def _digested(value: str) -> str:
    return REDACTED + hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()[:_DIGITS]


def _looks_generated(value: str) -> bool:
    """Return False for a caption or a name in a script, such as `X-CSRF-Token`."""
    return " " not in value and (is_opaque(value) or any(map(str.isdigit, value)))
