"""Fingerprints of records, without the parts that depend on where and when they were seen."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeGuard
from urllib.parse import unquote_plus

from deepwell.digests import digest
from deepwell.language import queries
from deepwell.pages.tree import Node
from deepwell.pages.urls import is_url
from deepwell.records import Record


@dataclass(frozen=True)
class Fingerprint:
    """What tells one record of a list from another."""

    digest: str
    identifies: bool
    """Whether it covers an id or a link, so that an equal one means the same record."""
    link: str | None
    text: str


def parameters(url: str | None) -> list[str]:
    """Return each `name=value` of an address."""
    query = (url or "").partition("#")[0].partition("?")[2]
    return [pair for pair in re.split("[&;]", unquote_plus(query)) if pair.partition("=")[2]]


def own_part(link: str, carried: Collection[str]) -> str:
    """Return a record's link without the parameters that it copies from the list's address."""
    if "=" not in link:
        return link
    path, _, query = link.partition("?")
    pairs = (unquote_plus(pair) for pair in re.split("[&;]", query))
    own = (pair for pair in pairs if pair not in carried and not _leads_back(pair, carried))
    return "?".join(filter(None, [path, "&".join(filter(None, own))]))


def _leads_back(pair: str, carried: Collection[str]) -> bool:
    """Return whether a value is the list's address, as in `back=/list?q=mill&page=2`."""
    return any(part in carried for part in re.split("[?&]", pair.partition("=")[2]))


def fingerprint_of(
    record: Record, nodes: Sequence[Node], key: Sequence[str], carried: Collection[str]
) -> Fingerprint:
    # A wrapper may take few fields, so the rest of the row is what tells equal records apart.
    link = next(filter(None, (node.select_one("a[href]:not([href^='#'])") for node in nodes)), None)
    href = own_part(link.attr("href") or "", carried) if link else None
    text = "".join("".join(node.text for node in nodes).split())
    identifies = href or any(
        value and queries.IDENTIFIER_FIELD.fullmatch(name) for name, value in record.items()
    )
    values = [own_part(v, carried) if is_link(v) else v for v in record.values()]
    return Fingerprint(digest([values, href, text]), bool(identifies or key), href, digest(text))


def is_link(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and is_url(value)
