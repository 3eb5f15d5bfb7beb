"""Removes the user's secrets from whatever deepwell gives out.

Each session adds the secrets of its address and its login here. The list belongs to the process,
because an exception, a log record or a file does not know which session its text came from.
"""

import hashlib
import logging
import re
import threading
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Any, TypeVar, cast
from urllib.parse import quote

from deepwell.credentials.parameters import with_values_replaced, without_parameters, without_user
from deepwell.credentials.randomness import is_opaque
from deepwell.credentials.recognition import is_token

T = TypeVar("T")

REDACTED = "REDACTED"
# A job may open a million addresses, each with its own key. Those least lately used are forgotten.
_MAX_SECRETS = 1000
_MIN_DISTINCTIVE_LENGTH = 12
_ALPHANUMERIC_RUN = re.compile(r"[A-Za-z0-9]+")


class Secret:
    """One secret value, and how to find it in a text, encoded or not."""

    def __init__(self, value: str) -> None:
        self.value = value
        self.is_distinctive = len(value) >= _MIN_DISTINCTIVE_LENGTH or is_opaque(value)
        """Whether it cannot occur by chance. A short password may also be an ordinary word."""
        self.longest_run = max(_ALPHANUMERIC_RUN.findall(value), key=len, default="")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("".join(map(_character_pattern, self.value)))

    @cached_property
    def placeholder(self) -> str:
        return placeholder_for(self.value)

    def occurs_in(self, text: str) -> bool:
        return self.longest_run in text and bool(self.pattern.search(text))

    def removed_from(self, text: str) -> str:
        text = without_parameters(text, self._is_parameter)
        return self.pattern.sub(REDACTED, text) if self.is_distinctive else text

    def masked_in(self, text: str) -> str:
        if self.is_distinctive:
            return self.pattern.sub(self.placeholder, text)
        return with_values_replaced(text, self._is_parameter, lambda _: self.placeholder)

    def _is_parameter(self, name: str, value: str) -> bool:
        is_same = bool(self.pattern.fullmatch(value))
        return is_same and (self.is_distinctive or is_token(name, value))


def placeholder_for(value: str) -> str:
    """Return a text that stands for a secret, and differs from that of any other."""
    return f"{REDACTED}-{hashlib.sha256(_encoded(value)).hexdigest()[:16]}"


def is_placeholder(value: str) -> bool:
    return value.startswith(f"{REDACTED}-")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _character_pattern(character: str) -> str:
    """Return a pattern for a character as it is, or as a URL, JSON or HTML escapes it."""
    if _ALPHANUMERIC_RUN.match(character):
        return character
    code = ord(character)
    ways = [
        "".join(f"%(?:25)*{byte:02x}" for byte in _encoded(character)),
        rf"\\u{code:04x}|&#0*{code};|&#x0*{code:x};",
        r"\\?/" if character == "/" else re.escape(character),
    ]
    if character in "+ ":  # A query string writes a space as a plus.
        ways.append("[+ ]|%(?:25)*2[0b]")
    return f"(?i:{'|'.join(ways)})"


_secrets: dict[str, Secret] = {}
_lock = threading.Lock()


def remember_secrets(values: Iterable[str]) -> None:
    """Have these values removed from all later records, files and messages."""
    with _lock:
        for value in values:
            known = _secrets.pop(value, None)  # It moves to the end, as the latest in use.
            _secrets[value] = known or Secret(value)
            _redact_log_records()
        while len(_secrets) > _MAX_SECRETS:
            del _secrets[next(iter(_secrets))]


def known_secrets() -> list[str]:
    """Return the remembered values, for a worker process to remember too."""
    with _lock:
        return list(_secrets)


def redact(data: T) -> T:
    """Return a text or JSON-like data without the user's secrets.

    A URL loses the parameter that holds one. Anywhere else, it is replaced by `REDACTED`.
    """
    return _with_secrets_changed(data, Secret.removed_from)


def holds_secret(data: object) -> bool:
    """Return whether a text or JSON-like data has one of the user's secrets in it."""
    return redact(data) != data


def without_tokens(data: T) -> T:
    """Return the data redacted, and without the session ids and tokens that a site puts in URLs.

    This is for messages and stored samples. A record's links keep the site's tokens, since they
    may not open without them.
    """
    return with_texts_changed(redact(data), _without_site_tokens)


def mask(data: T) -> T:
    """Return the data with a placeholder for each secret, which `unmask` can undo."""
    return _with_secrets_changed(data, Secret.masked_in)


def unmask(url: str) -> str:
    """Return a masked URL with the secrets put back, as far as this process knows them."""
    for secret in _longest_first():
        url = url.replace(secret.placeholder, quote(_encoded(secret.value), safe=""))
    return url


def _without_site_tokens(text: str) -> str:
    return without_parameters(without_user(text), is_token)


def _longest_first() -> list[Secret]:
    """Return the secrets in an order in which none is taken out of a longer one."""
    with _lock:
        return sorted(_secrets.values(), key=lambda secret: -len(secret.value))


def _with_secrets_changed(data: T, change: Callable[[Secret, str], str]) -> T:
    if not _secrets:
        return data
    secrets = _longest_first()

    def changed(text: str) -> str:
        for secret in secrets:
            if secret.occurs_in(text):
                text = change(secret, text)
        return text

    return with_texts_changed(data, changed)


def with_texts_changed(data: T, change: Callable[[str], str]) -> T:
    """Return a copy of JSON-like data with each text changed, in keys too."""

    def copied(part: Any) -> Any:
        if isinstance(part, str):
            return change(part)
        if isinstance(part, dict):
            return {copied(key): copied(value) for key, value in part.items()}
        if isinstance(part, list):
            return [copied(item) for item in part]
        if isinstance(part, tuple):
            return tuple(copied(item) for item in part)
        return part

    return cast(T, copied(data))


@cache
def _redact_log_records() -> None:
    """Redact deepwell's log records as they are made, since a filter would miss child loggers."""
    make_record = logging.getLogRecordFactory()

    def make_redacted_record(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if str(record.name).startswith("deepwell."):
            record.msg, record.args = without_tokens(record.getMessage()), ()
        return record

    logging.setLogRecordFactory(make_redacted_record)
