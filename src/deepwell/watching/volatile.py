"""Takes out of a record what changes from visit to visit: ages, ranks and tokens in links.

A part is a field, or a piece of a field's link: `rank`, `link?search` or `documents.url/4`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from deepwell.language.ages import without_ages
from deepwell.language.regex import regex
from deepwell.records import Record, fields_of
from deepwell.sites.downloads.addresses import lasting_address, masked_address
from deepwell.sites.identity.record_id import is_link, link_without_list_parameters
from deepwell.values.identifiers import RANK, counts_rows

SAMPLE = 200
"""So many records show which parts are volatile."""
_FEWEST_LINKS = 2
_PIECE = regex(r"[/?&;#]+(?:(?P<name>[^/?&;#=]+)=(?P<value>[^&;#]*)|(?P<segment>[^/?&;#]+))")

RecordPair = tuple[Record, Record]
"""One record, as an earlier run and a later one saw it."""


@dataclass(frozen=True)
class _PartValue:
    """The value of a part in one record."""

    text: str
    rest: str = ""
    """The link that it stands in, without it."""
    is_copied: bool = False
    """Whether the link has it from the address of the list."""


@dataclass
class _PartHistory:
    """The earlier and the later value of one part, in records that are otherwise the same."""

    pairs: list[tuple[_PartValue, _PartValue]] = field(default_factory=list)

    @property
    def changes(self) -> list[tuple[_PartValue, _PartValue]]:
        return [(old, new) for old, new in self.pairs if old.text != new.text]

    def is_copied(self) -> bool:
        """Return whether it changed only where it repeats the list's address, as a page number."""
        return bool(self.changes) and all(a.is_copied or b.is_copied for a, b in self.changes)

    def is_token(self, *, is_parameter: bool) -> bool:
        """Return whether it changed in every link, and is not what the links point to."""
        if len(self.changes) < max(len(self.pairs), _FEWEST_LINKS):
            return False
        values = [new for _, new in self.pairs]
        is_code = all(masked_address(value.text) != value.text for value in values)
        if not is_parameter:
            return is_code and len({value.text for value in values}) == 1
        return is_code or len({value.rest for value in values}) >= _FEWEST_LINKS


def volatile_parts(
    pairs: Sequence[RecordPair], listed: Sequence[Record], earlier: frozenset[str]
) -> frozenset[str]:
    """Return the parts whose changes are no news: ranks, tokens and copied parameters.

    Each of the `pairs` is an old and a new record with the same text. `listed` is today's list.
    A part that was volatile in the `earlier` run stays so if too few pairs have it to tell.
    """
    histories = _histories(pairs)
    counting = _counting_parts(listed)
    found = {part for part in earlier if len(histories[part].pairs) < _FEWEST_LINKS}
    for part, history in histories.items():
        is_rank = part in counting and (part in earlier or bool(history.changes))
        is_in_link = any(new.rest for _, new in history.pairs)
        is_token = is_in_link and history.is_token(is_parameter="?" in part)
        if is_rank or is_token or history.is_copied():
            found.add(part)
    return frozenset(found)


def lasting(record: Record, volatile: Collection[str], prefix: str = "") -> Record:
    """Return a record without its ages, the tokens in its links, and its volatile parts."""
    return {
        name: _lasting_value(value, prefix + name, volatile)
        for name, value in record.items()
        if prefix + name not in volatile
    }


def text_of_row(row: Record) -> str:
    """Return a text that stays the same whichever of a row's parts turn out to be volatile."""
    kept = {n: v for n, v in row.items() if not (_has_link(v) or RANK.fullmatch(str(v)))}
    return repr(lasting(kept, ()))


def _has_link(value: object) -> bool:
    return any(is_link(leaf) for _, leaf in _leaves(value, ""))


def _lasting_value(value: object, path: str, volatile: Collection[str]) -> object:
    if isinstance(value, dict):
        return lasting(value, volatile, f"{path}.")
    if isinstance(value, list):
        return [_lasting_value(item, path, volatile) for item in value]
    if is_link(value):
        link = _without_tokens(value)
        for part, piece in reversed(list(_pieces(link, path))) if volatile else ():
            if part in volatile:
                link = _without_piece(link, piece)
        return link
    return _without_ages(value) if isinstance(value, str) else value


@lru_cache(maxsize=4096)
def _without_ages(text: str) -> str:
    return without_ages(text)


def _without_tokens(link: str) -> str:
    # A fragment may be the route to a record, so it is kept.
    return "#".join(map(lasting_address, link.split("#")))


def _without_piece(link: str, piece: re.Match[str]) -> str:
    return link[: piece.start()] + link[piece.end() :]


def _pieces(link: str, path: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each segment and parameter of a link, with its name as a part."""
    for at, piece in enumerate(_PIECE.finditer(link)):
        yield f"{path}?{piece['name']}" if piece["name"] else f"{path}/{at}", piece


def _leaves(value: object, path: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _leaves(member, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, path)
    else:
        yield path, value


def _parts(record: Record) -> dict[str, list[_PartValue]]:
    """Return the values of each part of a record. A part of an inner table has several."""
    parts = defaultdict(list)
    for path, value in _leaves(fields_of(record), ""):
        if not is_link(value):
            parts[path].append(_PartValue(str(value)))
            continue
        link = _without_tokens(value)
        own = dict(_pieces(link_without_list_parameters(link, record.get("_page")), path))
        for part, piece in _pieces(link, path):
            text, rest = piece["segment"] or piece["value"], _without_piece(link, piece)
            parts[part].append(_PartValue(text, rest, bool(piece["name"]) and part not in own))
    return parts


def _histories(pairs: Sequence[RecordPair]) -> defaultdict[str, _PartHistory]:
    histories: defaultdict[str, _PartHistory] = defaultdict(_PartHistory)
    for old, new in pairs:
        earlier = _parts(old)
        for part, values in _parts(new).items():
            if len(earlier.get(part, ())) == len(values):
                histories[part].pairs += zip(earlier[part], values, strict=True)
    return histories


def _counting_parts(listed: Sequence[Record]) -> set[str]:
    """Return the parts that number the records of a list."""
    rows = [_parts(record) for record in listed[:SAMPLE]]
    return {
        part
        for part in (rows[0] if rows else ())
        if counts_rows([row[part][0].text if part in row else None for row in rows])
    }
