"""Decides whether a named value is a secret.

The value and its origin decide. A name only sets how random the value has to look, and is read as
words, so `secretary` says nothing.
"""

import re

from deepwell.credentials.randomness import LONG_CODE_LENGTH, is_opaque, is_random

_MIN_DIGEST_LENGTH = 32
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Too short to guard anything, or a proper name.
_HARMLESS_VALUE = re.compile(r".{0,5}|[A-Z][a-z]+")
_DIGEST = re.compile(rf"[0-9a-f]{{{_MIN_DIGEST_LENGTH},}}", re.I)

# These are searched for in a name's words, joined by spaces.
_PASSWORD_NAME = re.compile(r"(password|passwd|passphrase)$")
_TOKEN_NAME = re.compile(r"(token|secret|(api|access|auth|secret) ?key)$|csrf|xsrf")
_SESSION_NAME = re.compile(
    r"(sess|session|signature|nonce)( ?(id|key))?$|\b(token|secret)\b(?! id$)"
    r"|^(sid|sig|auth|authorization|jwt|key|ticket|pwd)$"
)
_KEY_NAME = re.compile(
    r"(key|auth|credentials?|(app|client) ?id)$|\b(code|jwt|pass|sid|sig|ticket|authorization)$"
)
_CURSOR_NAME = re.compile(
    r"(page|paging|pagination|next|prev|previous|continuation|continue|cursor|skip|scroll"
    r"|resumption|start|after|before|marker|offset)( ?(token|key|mark))?$"
)
_DATA_NAME = re.compile(r"(ids?|slug)$|^(q|query|search|term|keywords?)$")
_DATA_KEY_NAME = re.compile(
    r"(dataset|collection|document|item|record|row|partition|category|list) ?(key|code)$"
)


def is_token(name: str, value: str) -> bool:
    """Return whether a value that a site gave out is a session id or a token."""
    words = _words_of(name)
    if not value or _CURSOR_NAME.search(words):
        return False
    if _PASSWORD_NAME.search(words):
        return True
    if _TOKEN_NAME.search(words):
        return not _HARMLESS_VALUE.fullmatch(value)
    return bool(_SESSION_NAME.search(words)) and is_opaque(value)


def is_address_secret(name: str, value: str) -> bool:
    """Return whether a parameter of an address that the user gave is a secret.

    A random value is one under any name, unless the name says that it is an id or a cursor.
    """
    words = _words_of(name)
    if is_token(name, value):
        return True
    if _CURSOR_NAME.search(words) or _DATA_KEY_NAME.search(words):
        return False
    if _KEY_NAME.search(words):
        return len(value) >= LONG_CODE_LENGTH and is_opaque(value)
    return not _DATA_NAME.search(words) and is_random(value)


def is_login_secret(name: str, value: str) -> bool:
    """Return whether a value in a login's cookies or local storage is a secret.

    Here, unlike in an address, a long hexadecimal value is more often a key than an id.
    """
    if is_address_secret(name, value):
        return True
    return bool(_DIGEST.fullmatch(value)) and not _DATA_NAME.search(_words_of(name))


def _words_of(name: str) -> str:
    """Return `x auth key` for `X-Auth-Key` or `xAuthKey`."""
    return " ".join(_NAME_WORD.findall(name)).lower()
