"""Finds and removes the parameters of the URLs in a text, and leaves all else as it was written."""

import re
from collections.abc import Callable
from urllib.parse import unquote

ParameterTest = Callable[[str, str], bool]
"""Takes a parameter's name and value, both percent-decoded."""

_PARAMETER = re.compile(r"(?<=[?&;#])([\w.%$\[\]-]+)=([^&#?\s'\"]*)&?")
_SPARE_SEPARATORS = re.compile(r"[?&;#]+(?=$|['\"])|[?&;]+(?=[#?])")
_WORD = re.compile(r"\S+")
_USER = re.compile(r"(?<=://)[^/?#@\s]+@")


def parameters_in(url: str) -> list[tuple[str, str]]:
    """Return the decoded names and values in a URL's query, path parameters and fragment."""
    return [(unquote(name), unquote(value)) for name, value in _PARAMETER.findall(url)]


def without_parameters(text: str, is_unwanted: ParameterTest) -> str:
    """Return the text with the unwanted parameters taken out of its URLs."""

    def kept(parameter: re.Match[str]) -> str:
        return "" if is_unwanted(unquote(parameter[1]), unquote(parameter[2])) else parameter[0]

    def shortened(word: re.Match[str]) -> str:
        shorter = _PARAMETER.sub(kept, word[0])
        return shorter if shorter == word[0] else _SPARE_SEPARATORS.sub("", shorter)

    return _WORD.sub(shortened, text) if "=" in text else text


def without_user(text: str, count: int = 0) -> str:
    """Return the text without the `user@` in its first `count` URLs, or by default in all."""
    return _USER.sub("", text, count=count) if "@" in text else text
