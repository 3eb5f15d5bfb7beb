"""Fingerprints of records, without the parts that depend on where and when they were seen."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeGuard
from urllib.parse import unquote_plus

from deepwell.digests import digest
from deepwell.language import queries
from deepwell.language.ages import is_age
from deepwell.language.regex import regex
from deepwell.pages.tree import Node
from deepwell.pages.urls import is_url
from deepwell.records import Record

_MOST_KEYS = 20_000
_RANK = regex(r"[#(]?(\d{1,7})[.)]?")
_CODE = regex(r"(?=\S*\d)(?!\d+[-/.]\d+[-/.]\d+$)(?:\S*[^\W\d]\S*|\d+(?:[-/]\d+)+|\d{5,})")
_FEWEST_CODES = 4


@dataclass(frozen=True)
class Fingerprint:
    """What tells one record of a list from another."""

    digest: str
    identifies: bool
    """Whether it covers an id or a link, so that an equal one means the same record."""
    link: str | None
    text: str
    rank: int | None = field(default=None, compare=False)
    """The number that its row starts with, which may only count the rows."""
    unranked: int = field(default=0, compare=False)
    """A hash of its link and of its text after that number."""


class RecordKeys(NamedTuple):
    """Hashes by which a record is known in another reading of the site."""

    texts: tuple[int, ...]
    """Of its text, and also without its number if the rows are numbered."""
    parts: tuple[int, ...]
    """Of its link alone and its text alone, where no other record of the page has the same. A
    snippet changes with the query, and a link may change with the session."""


class RecordSet:
    """The keys of records. Past a limit it takes no more, so that memory stays bounded."""

    def __init__(self, keys: Iterable[RecordKeys] = (), *, bounded: bool = True) -> None:
        self._texts: set[int] = set()
        self._parts: set[int] = set()
        self._bounded = bounded
        self.is_full = False
        """Whether there are records that it does not have."""
        self.update(keys)

    def update(self, keys: Iterable[RecordKeys]) -> None:
        self.is_full |= self._bounded and len(self._texts) >= _MOST_KEYS
        for each in () if self.is_full else keys:
            self._texts.update(each.texts)
            self._parts.update(each.parts)

    def has_equal(self, keys: RecordKeys) -> bool:
        """Return whether it has a record with the same text."""
        return not self._texts.isdisjoint(keys.texts)

    def has_like(self, keys: RecordKeys) -> bool:
        """Return whether it has a record that is equal, or has the same link or the same text."""
        return self.has_equal(keys) or not self._parts.isdisjoint(keys.parts)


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


def fingerprints_of(
    records: Sequence[Record], spans: Sequence[Sequence[Node]], key: Sequence[str], url: str | None
) -> list[Fingerprint]:
    """Return the fingerprint of each of a page's records."""
    carried = set(parameters(url))
    names = [name for name in records[0] if _holds_ids(name, records)] if records else []
    found = []
    for record, nodes in zip(records, spans, strict=True):
        # A wrapper may take few fields, so the rest of the row is what tells equal records apart.
        links = (node.select_one("a[href]:not([href^='#'])") for node in nodes)
        link = next(filter(None, links), None)
        href = own_part(link.attr("href") or "", carried) if link else None
        text = "".join("".join(node.text for node in nodes).split())
        first = _RANK.fullmatch(next(iter(nodes[0].stripped_strings), "")) if nodes else None
        values = [own_part(v, carried) if is_link(v) else v for v in record.values()]
        found.append(
            Fingerprint(
                digest([values, href, text]),
                bool(href or key or any(record[name] for name in names)),
                href,
                digest(text),
                int(first[1]) if first else None,
                hash((href, text[len(first[0]) :] if first else text)),
            )
        )
    return found


def _holds_ids(name: str, records: Sequence[Record]) -> bool:
    """Return whether a field is named like an id, or holds codes that all differ."""
    if queries.IDENTIFIER_FIELD.fullmatch(name):
        return True
    values = [record[name] for record in records]
    are_codes = all(isinstance(value, str) and _CODE.fullmatch(value) for value in values)
    return are_codes and len(set(values)) == len(values) >= _FEWEST_CODES


def are_numbered(fingerprints: Sequence[Fingerprint], before: int) -> bool:
    """Return whether the rows start with their positions in a list, after `before` others."""
    return all(each.rank == at for at, each in enumerate(fingerprints, before + 1))


def keys_of_records(
    fingerprints: Sequence[Fingerprint], records: Sequence[Record], before: int
) -> list[RecordKeys]:
    """Return the keys of a page's records, which follow `before` others."""
    links = [each.link for each in fingerprints]
    are_own = None not in links and len(set(links)) == len(links)
    texts_differ = len({each.text for each in fingerprints}) == len(fingerprints)
    numbered = are_numbered(fingerprints, before)
    keys = []
    for each, record in zip(fingerprints, records, strict=True):
        own = (each.link, each.text) if each.identifies else each.digest
        texts = [hash(own), *[each.unranked] * (numbered and each.identifies)]
        if not are_own and any(map(is_age, record.values())):
            texts.append(hash(repr([value for value in record.values() if not is_age(value)])))
        parts = (hash(each.link),) * are_own + (hash(each.text),) * texts_differ
        keys.append(RecordKeys(tuple(texts), parts))
    return keys


def is_link(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and is_url(value)
