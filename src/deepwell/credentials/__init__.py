"""Recognises secrets, and keeps them out of records, files and messages."""

from deepwell.credentials.recognition import is_login_secret, is_token
from deepwell.credentials.redaction import (
    holds_secret,
    known_secrets,
    mask,
    redact,
    remember_secrets,
    unmask,
    without_tokens,
)
from deepwell.credentials.start_address import StartAddress

__all__ = [
    "StartAddress",
    "holds_secret",
    "is_login_secret",
    "is_token",
    "known_secrets",
    "mask",
    "redact",
    "remember_secrets",
    "unmask",
    "without_tokens",
]
