"""Finds and changes the parameters of the URLs in a text, and leaves all else as it was written."""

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


def with_values_replaced(text: str, is_chosen: ParameterTest, replace: Callable[[str], str]) -> str:
    """Return the text with a new value in each chosen parameter. `replace` gets the decoded one."""

    def changed(parameter: re.Match[str]) -> str:
        name, value = parameter.groups()
        if not is_chosen(unquote(name), unquote(value)):
            return parameter[0]
        separator = "&" if parameter[0].endswith("&") else ""
        return f"{name}={replace(unquote(value))}{separator}"

    return _PARAMETER.sub(changed, text)


def without_user(text: str, count: int = 0) -> str:
    """Return the text without the `user@` in its first `count` URLs, or by default in all."""
    return _USER.sub("", text, count=count) if "@" in text else text
