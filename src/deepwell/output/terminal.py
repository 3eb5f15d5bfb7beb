"""Makes a site's text safe to print on a terminal."""

from deepwell.credentials import redact
from deepwell.language.regex import regex

_CONTROL_CHARACTERS = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return the text without secrets, and without control characters that drive a terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", redact(text))
