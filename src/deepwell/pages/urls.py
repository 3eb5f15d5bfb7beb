"""Resolving, comparing and validating URLs."""

import re
from urllib.parse import urljoin, urlsplit

from deepwell.errors import UsageError

_TOKEN_PARAMETER = re.compile(
    r"(?<=[?&;])(?:[\w.-]*(?:token|sess|csrf|xsrf|nonce|secret|signature|api_?key)[\w.-]*|sid|sig|auth)=[^&#?]*&?",
    re.I,
)


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def host_and_port(url: str) -> str:
    """Return `host:port`, or only the host for the default HTTP and HTTPS ports."""
    port = urlsplit(url).port
    return host_of(url) + ("" if port in (None, 80, 443) else f":{port}")


def check_start_url(url: str) -> str:
    """Return a URL that the user gave, or raise `UsageError` if it cannot be used."""
    if not resolve_url("", url):
        raise UsageError(f"{url!r} is not a web address. Write it as https://host/path.")
    if urlsplit(url).password is not None:
        raise UsageError(
            "A password in the URL would be copied into every record. Use `deepwell login`."
        )
    return url


def without_tokens(value: object) -> object:
    """Return JSON-like data with session ids and one-time tokens removed from its URLs."""
    if isinstance(value, dict):
        return {key: without_tokens(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_tokens(each) for each in value]
    return _TOKEN_PARAMETER.sub("", value) if isinstance(value, str) and " " not in value else value


def same_site(url: str, other: str) -> bool:
    """Return whether two URLs share a host, or one's host is a subdomain of the other's."""
    a, b = (host_of(each).removeprefix("www.") for each in (url, other))
    return a == b or a.endswith(f".{b}") or b.endswith(f".{a}")


def resolve_url(base: str, link: str) -> str | None:
    """Return a link's absolute HTTP URL, or None for a script, a file or a malformed link."""
    try:
        url = urljoin(base, link.strip())
        return url if urlsplit(url).scheme in ("http", "https") and host_and_port(url) else None
    except ValueError:
        return None


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))
