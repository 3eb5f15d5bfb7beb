"""Resolving, comparing and validating URLs."""

import re
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from deepwell.errors import UsageError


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


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


@lru_cache(maxsize=1024)
def site_of_host(host: str) -> str:
    """Return a host's registrable domain: `example.co.uk` for `api.example.co.uk`."""
    is_address = ":" in host or host.rpartition(".")[2].isdecimal()
    return (not is_address and _public_suffixes().privatesuffix(host)) or host


def is_public_suffix(domain: str) -> bool:
    return not _public_suffixes().privatesuffix(domain)


def same_site(url: str, other: str) -> bool:
    """Return whether two URLs have one registrable domain, which makes one site to a browser."""
    a, b = (host_of(each).removeprefix("www.") for each in (url, other))
    # The list of suffixes is slow to load, and few pairs need it.
    may_be_same = a.split(".")[-2:] == b.split(".")[-2:]
    return a == b or (may_be_same and site_of_host(a) == site_of_host(b))


def with_encoded_query(link: str, encoding: str) -> str:
    """Return a link with its query percent-encoded in a document's encoding (WHATWG URL, 1.3)."""
    import webencodings

    codec = webencodings.lookup(encoding).codec_info

    def encoded(match: re.Match[str]) -> str:
        return quote(codec.encode(match[0], "xmlcharrefreplace")[0], safe="")

    address, mark, fragment = link.partition("#")
    path, question, query = address.partition("?")
    if urlsplit(path.partition("/")[0]).scheme not in ("", "http", "https"):
        return link
    return path + question + re.sub(r"[^\x00-\x7f]+", encoded, query) + mark + fragment


def resolve_url(base: str, link: str) -> str | None:
    """Return a link's absolute HTTP URL, or None for a script, a file or a malformed link."""
    try:
        url = urljoin(base, link.strip())
        return url if urlsplit(url).scheme in ("http", "https") and host_and_port(url) else None
    except ValueError:
        return None


def address_parts(url: str) -> set[str]:
    """Return the segments, names, values and `name=value` pairs of an address and its route."""
    address = urlsplit(url)
    route = address.fragment if has_route(url) else ""
    text = unquote(f"{address.path}?{address.query}/{route}")
    return {*re.findall(r"[^/?&=;.!]+", text), *re.findall(r"[^/?&;]+=[^/?&;]+", text)}


def has_route(link: str) -> bool:
    """Return whether a link ends in `#/…` or `#!…`, by which a page's scripts choose its view."""
    return link.partition("#")[2].startswith(("/", "!"))


def is_file_address(url: str) -> bool:
    """Return whether an address ends in the extension of a PDF file or a picture."""
    from mimetypes import guess_type

    kind = guess_type(urlsplit(url).path)[0] or ""
    return kind == "application/pdf" or kind.startswith("image/")


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))
