"""Tells a value that a machine generated from a word, a slug or a reference number."""

import re
from base64 import b64decode
from contextlib import suppress

_MIN_SCRAMBLED_LENGTH = 8
LONG_CODE_LENGTH = 16
_MIN_RANDOM_LENGTH = 20
_MIN_RANDOM_SEGMENT_LENGTH = 10
_MAX_READABLE_SHARE = 0.7
_MIN_VOWEL_SHARE = 0.25

_SEGMENT = re.compile(r"[A-Za-z0-9]+")
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]{1,19}|[A-Z]{1,15}|[0-9]{1,15}")
_READABLE_RUN = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[0-9]{4,}")
_VOWEL = re.compile(r"[aeiouy]", re.I)
_HEXADECIMAL = re.compile(r"[0-9a-f]+")
_KEY_CHARACTERS = re.compile(r"[\w+/=.~:|-]+", re.A)
# RFC 7519: three parts, of which the first is a JSON object in base64.
_WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")


def is_opaque(value: str) -> bool:
    """Return True for `ab12cd34` or a UUID, and False for `Smith`, `PROJ-1234` or `2023-24`."""
    code = _code_in(value)
    if len(code) < _MIN_SCRAMBLED_LENGTH:
        return False
    if _HEXADECIMAL.fullmatch(code) or _is_scrambled(code):
        return True
    is_camel_case = code.isalpha() and not code.islower() and not code.isupper()
    return len(code) >= LONG_CODE_LENGTH and not is_camel_case


def is_random(value: str) -> bool:
    """Return True for a long run of random letters and digits, or a JSON Web Token.

    Hexadecimal and UUIDs give False, because most ids are written so. So does text in base64,
    which is how cursors and saved filters are written.
    """
    if _WEB_TOKEN.fullmatch(value):
        return True
    code = _code_in(value)
    if len(code) < _MIN_RANDOM_LENGTH or not _KEY_CHARACTERS.fullmatch(value):
        return False
    if _HEXADECIMAL.fullmatch(code.lower()) or _is_encoded_text(value):
        return False
    segments = _SEGMENT.findall(value)
    return any(len(part) >= _MIN_RANDOM_SEGMENT_LENGTH and _is_scrambled(part) for part in segments)


def _code_in(value: str) -> str:
    """Return the value without its words, numbers and punctuation: `a1b2` for `doc-7-a1b2`."""
    if "://" in value or len(value.split()) > 1:
        return ""
    segments = _SEGMENT.findall(value)
    return "".join(segment for segment in segments if not _WORD_OR_NUMBER.fullmatch(segment))


def _is_scrambled(code: str) -> bool:
    """Return whether too little of the code consists of numbers and pronounceable words."""
    readable = 0
    for run in _READABLE_RUN.findall(code):
        if run.isdecimal() or len(_VOWEL.findall(run)) >= _MIN_VOWEL_SHARE * len(run):
            readable += len(run)
    return readable <= _MAX_READABLE_SHARE * len(code)


def _is_encoded_text(value: str) -> bool:
    with suppress(ValueError):
        return b64decode(f"{value}==", altchars=b"-_").decode("ascii").isprintable()
    return False
