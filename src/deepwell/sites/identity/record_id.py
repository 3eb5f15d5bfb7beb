"""The identity of a record: digests of it without what depends on where and when it was seen."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, TypeGuard
from urllib.parse import unquote_plus

from deepwell.digests import digest
from deepwell.language.ages import is_age
from deepwell.pages.tree import Node
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.values.identifiers import FEWEST_CODES, RANK, holds_ids

Source = Literal["list", "object", "own page", "values"]
"""What a record was read from: a row of a list, a JSON object, its own page, or its values."""


@dataclass(frozen=True)
class RecordId:
    """Digests that tell one record from another. Ids are equal if their rows look exactly alike.

    The resume file stores the fields by name.
    """

    digest: str
    """Of its values, its link and its text."""
    source: Source = field(compare=False)
    keys: tuple[str, ...] = field(compare=False)
    """A record from the same kind of source that shares one of these is the same record. A number
    that counts the rows may be a rank or an id, so such a row has one with it and one without."""
    portable_keys: tuple[str, ...] = field(compare=False)
    """The same for a record from another kind of source: its values, and its own address."""
    identifies: bool = field(default=False, compare=False)
    """Whether it covers an id or a link, so that an equal row on a later page is a repeat."""
    text: str = field(default="", compare=False)
    """Of its row's text."""
    link: str = field(default="", compare=False)
    """Of its row's first link; `link_path` is of that link without its query string."""
    link_path: str = field(default="", compare=False)
    heading: str = field(default="", compare=False)
    """Of the values that its row does not show itself, such as its group's heading."""
    aspects: tuple[str, ...] = field(default=(), compare=False)
    """Its link alone and its text alone, where no other row of the page has the same. A snippet
    changes with the query, and a link may change with the session."""
    address: str = field(default="", compare=False)
    """Of its first value that is a link, if each row of the page has another."""


def id_of_values(record: Record) -> RecordId:
    """Return the id of a record of which only the values are known."""
    values = _values_key(record, _ages_in(record))
    return RecordId(values, "values", (values,), (values,), text=values)


def id_of_own_page(record: Record, url: str) -> RecordId:
    """Return the id of a record that was read from its own page."""
    values = _values_key(record, _ages_in(record))
    address = digest(own_part(url, ()))
    return RecordId(values, "own page", (values,), (values, address), True, values)


def id_of_object(item: object, record: Record, identifier: object) -> RecordId:
    """Return the id of a record that was written from a JSON object, whose own id may be None."""
    values = _values_key(record, _ages_in(record))
    # An object may have a score or a rank, which another query changes.
    key = digest([values, identifier])
    return RecordId(digest(item), "object", (key,), (values,), identifier is not None, values)


def ids_of_rows(
    records: Sequence[Record],
    spans: Sequence[Sequence[Node]],
    key: Sequence[str],
    url: str | None,
    before: int = 0,
) -> list[RecordId]:
    """Return the id of each row of a page, which follows `before` other rows of its list."""
    carried = set(_parameters(url))
    rows = [_Row(record, span, carried) for record, span in zip(records, spans, strict=True)]
    id_fields = [name for name in records[0] if holds_ids(name, records)] if records else []
    places = list(enumerate(rows, before + 1))
    is_numbered = all(row.rank == place for place, row in places)
    counters = set.intersection(*(row.counters(place) for place, row in places)) if rows else set()
    links_differ = len({row.link for row in rows} - {None}) == len(rows)
    texts_differ = len({row.text for row in rows}) == len(rows)
    addresses = [str(row.addresses[0]) for row in rows if row.addresses]
    addresses_differ = len(set(addresses)) == len(rows) >= FEWEST_CODES
    ids = []
    for row, record in zip(rows, records, strict=True):
        identifies = bool(row.link or key or any(record[name] for name in id_fields))
        text, link = digest(row.text), digest(row.link) if row.link else ""
        keys = [row.key(identifies)]
        if counters:
            keys.append(row.key(identifies, counters=counters))
        if is_numbered:
            keys.append(row.key(identifies, without_rank=True, counters=counters))
        if texts_differ and any(record[name] for name in id_fields):
            # Its links may carry the number of the search that found it.
            keys.append(
                digest([row.text_without_rank if is_numbered else row.lasting_text, row.heading])
            )
        aspects = [link] if links_differ else []
        if texts_differ:
            aspects.append(text)
        record_id = RecordId(
            digest=digest([row.values, row.link, row.text]),
            source="list",
            keys=tuple(keys),
            portable_keys=(_values_key(record, row.ages), *map(digest, row.addresses[:1])),
            identifies=identifies,
            text=text,
            link=link,
            link_path=digest(row.link.partition("?")[0]) if row.link else "",
            heading=digest(row.heading) if row.heading else "",
            aspects=tuple(aspects),
            address=digest(row.addresses[0]) if addresses_differ else "",
        )
        ids.append(record_id)
    return ids


class _Row:
    """The text and links of one row. `carried` are the parameters of the list's address."""

    def __init__(self, record: Record, span: Sequence[Node], carried: Collection[str]) -> None:
        self.values = [own_part(v, carried) if is_link(v) else v for v in record.values()]
        self.addresses = [value for value in self.values if is_link(value)]
        # A wrapper may take few fields, so the rest of the row is what tells equal records apart.
        self.text = _unspaced("".join(node.text for node in span))
        anchors = (node.select_one("a[href]:not([href^='#'])") for node in span)
        anchor = next(filter(None, anchors), None)
        self.link = own_part(anchor.attr("href") or "", carried) if anchor else None
        rank = RANK.fullmatch(next(iter(span[0].stripped_strings), "")) if span else None
        self.rank = int(rank[1]) if rank else None
        self._rank_text = rank[0] if rank else ""
        self.lasting_text, self.heading = self.text, ""
        self.ages = _ages_in(record)
        for value in self.values:
            if not isinstance(value, str) or value in self.addresses:
                continue
            if value in self.ages:
                self.lasting_text = self.lasting_text.replace(_unspaced(value), "")
            elif _unspaced(value) not in self.text:
                self.heading += f"{value}\n"

    @property
    def text_without_rank(self) -> str:
        return self.lasting_text.removeprefix(self._rank_text)

    def counters(self, place: int) -> set[str]:
        """Return the parameters of its links that hold its position, counted from 0 or 1."""
        pairs = (pair.partition("=") for pair in _parameters(self.link))
        return {name for name, _, value in pairs if value in (str(place), str(place - 1))}

    def key(
        self, identifies: bool, *, without_rank: bool = False, counters: Collection[str] = ()
    ) -> str:
        text = self.text_without_rank if without_rank else self.lasting_text
        links = [self.link or "", *self.addresses]
        if counters:
            links = [_without_parameters(link, counters) for link in links]
        return digest([text, links, "" if identifies else self.heading])


def _ages_in(record: Record) -> list[object]:
    return [value for value in record.values() if is_age(value)]


def _values_key(record: Record, ages: Collection[object]) -> str:
    return digest([value for value in record.values() if value not in ages])


def _unspaced(text: str) -> str:
    return "".join(text.split())


def is_link(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and is_url(value)


def _parameters(url: str | None) -> list[str]:
    """Return each `name=value` of an address."""
    query = (url or "").partition("#")[0].partition("?")[2]
    return [pair for pair in re.split("[&;]", unquote_plus(query)) if pair.partition("=")[2]]


def _without_parameters(link: str, names: Collection[str]) -> str:
    return own_part(link, [pair for pair in _parameters(link) if pair.partition("=")[0] in names])


def own_part(link: str, carried: Collection[str]) -> str:
    """Return a record's link without the parameters that it copies from the list's address."""
    if "=" not in link:
        return link
    path, _, query = link.partition("?")
    pairs = (unquote_plus(pair) for pair in re.split("[&;]", query))
    own = (pair for pair in pairs if not _is_copied(pair, carried))
    return "?".join(filter(None, [path, "&".join(filter(None, own))]))


def link_without_list_parameters(link: str, list_url: str | None) -> str:
    """Return `own_part` of a link on the page with this address."""
    return own_part(link, _parameters(list_url))


def _is_copied(pair: str, carried: Collection[str]) -> bool:
    """Return whether a parameter is one of the list's, or has its address or the words it asks.

    Examples are `back=/list?q=mill&page=2` and `highlight=mill`.
    """
    value = pair.partition("=")[2]
    if pair in carried or any(part in carried for part in re.split("[?&]", value)):
        return True
    words = _words(value)
    is_words = bool(words) and all(word.isalpha() for word in words)
    return is_words and any(words <= _words(other.partition("=")[2]) for other in carried)


@lru_cache(maxsize=256)
def _words(value: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", value.casefold()))
