"""Finds where a value stands: as an element, bare text, part of a text or an attribute."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.pages.tree import Text
from deepwell.wrappers.learning.sheet import Sheet, Spot, key_of
from deepwell.wrappers.patterns import ANY_BLOCK, NEW_LINE, Reading
from deepwell.wrappers.reading import URL_ATTRIBUTES, absolute, read_text

HIGHLIGHT_TAGS = frozenset({"b", "strong", "em", "mark", "i", "u", "wbr", "sup", "sub"})
_LINE_ENDS = (ANY_BLOCK, "br")
_ZERO_FRACTION = re.compile(r"[.,]0{1,2}(?![\d.])")
_PART_COST = 3.0
_MOST_OCCURRENCES = 5000
_NEAREST = 8
_LONGEST_HOST = 3000
_ASIDE_COSTS = {"head": 2, "nav": 2, "footer": 1, "noscript": 2, "select": 7}
_VALUE_ATTRIBUTES = frozenset({"href", "src", "content", "datetime", "title", "alt", "value"})


class Place(NamedTuple):
    """A way to read a value from an element."""

    spot: Spot
    read: Reading = "text"
    attribute: str | None = None
    until: tuple[str, ...] = ()
    whole: bool = True
    """False when the value is only a part of the text read."""
    cost: float = 0.0
    offset: int = -1
    """Where the value starts in the sheet's text, if it is a stretch of it."""

    @property
    def text(self) -> str:
        return self.text_at(self.spot)

    def text_at(self, spot: Spot) -> str:
        """What the same reading gives on another element."""
        if self.read == "text" and spot.tag != "title":
            return spot.text
        base_url = spot.sheet.page.base_url
        return read_text(spot.element, self.read, self.attribute, self.until, base_url)


def same_text_chain(spot: Spot) -> list[Spot]:
    """An element, and those around it that hold no other text."""
    chain = [spot]
    while (parent := chain[-1].parent) and parent.length == spot.length and parent.tag != "body":
        chain.append(parent)
    return chain


def _runs(host: Spot, start: int, end: int) -> Iterator[Place]:
    """The readings of bare text in `host` that cover its text from `start` to `end`."""
    children = host.children
    first = bisect_right(children, start, key=lambda child: child.end)
    last = max(first, bisect_left(children, end, key=lambda child: child.start))
    inside = {child.tag for child in children[first:last]}
    lines = {"br"} - inside | (set() if inside & BLOCK_TAGS - {"br"} else {ANY_BLOCK})
    before = children[first - 1] if first else None
    after = children[last] if last < len(children) else None

    def until(neighbour: Spot | None, touches: bool) -> tuple[str, ...]:
        tag = neighbour.tag if neighbour else "br"
        implied = tag in BLOCK_TAGS and ANY_BLOCK in lines
        passes = tag in inside or implied or (tag in HIGHLIGHT_TAGS and not touches)
        return tuple(sorted(lines if passes else lines | {tag}))

    forwards = until(after, bool(after and after.start == end))
    if before:
        yield Place(before, "after", until=forwards, cost=0.6)
    elif after:
        yield Place(host, "lead", until=forwards, cost=0.5)
    if after:
        yield Place(
            after, "before", until=until(before, bool(before and before.end == start)), cost=1.1
        )


def _keeps_lines(spot: Spot) -> bool:
    return any(outer.tag == "pre" for outer in spot.lineage())


def _has_break(spot: Spot) -> bool:
    inner = spot.subtree()[1:]
    return any(one.tag in BLOCK_TAGS and spot.start < one.start < spot.end for one in inner)


def has_highlight(spot: Spot) -> bool:
    """Whether a word in the midst of an element's text is marked out."""
    inner = (one for one in spot.children if one.tag in HIGHLIGHT_TAGS and one.length)
    return any(spot.start < one.start and one.end < spot.end for one in inner)


def bare_runs(host: Spot, among: Sequence[Spot] | None = None) -> Iterator[Place]:
    """The stretches of bare text in an element, or after some of its children."""
    children = host.children if among is None else among
    parts = [child for child in children if child.tag not in HIGHLIGHT_TAGS or child.classes]
    parts += [child for child in children if child not in parts and child.text.endswith(":")]
    until = {"br", ANY_BLOCK} | {c.step for c in parts if c.length and c.tag not in BLOCK_TAGS}
    stops = tuple(sorted(until - {"*"})) + (NEW_LINE,) * _keeps_lines(host)
    found = [Place(host, "lead", until=stops)] * (among is None)
    found += [Place(child, "after", until=stops) for child in parts or children[:1]]
    return (place for place in found if place.text)


def places_between(sheet: Sheet, start: int, end: int) -> list[Place]:
    """Every sensible way to read a stretch of the sheet's text."""
    first = sheet.holder_at(start)
    host = first.meet(sheet.holder_at(end - 1))
    chain = same_text_chain(host)
    # A wrapper may hold more in other records, but a highlight may hold less.
    plain = [spot for spot in chain if spot.tag not in HIGHLIGHT_TAGS or spot.classes]
    found = [
        Place(spot, cost=0.15 * plain.index(spot) if spot in plain else 0.1)
        for spot in chain
        if spot.tag == "title" or spot.tag not in UNSEEN_TAGS
    ]
    if host.length > end - start:
        found += _runs(host, start, end)
        if first is host and host.children and host.length < _LONGEST_HOST:
            found.append(Place(host, "own", cost=0.7))
    elif host.children:
        # Bare text in this record may have a marked-up neighbour in the next one.
        found += [run._replace(cost=run.cost + 0.3) for run in _runs(host, start, end)]
        found += [Place(host, "own", cost=0.8)] * (first is host)
    else:
        found += [Place(host, "own", cost=0.8), Place(host, "lead", until=_LINE_ENDS, cost=0.9)]
    if (outer := chain[-1].parent) and chain[-1].tag not in BLOCK_TAGS:
        found += [run._replace(cost=run.cost + 1) for run in _runs(outer, start, end)]
        found.append(Place(outer, cost=1))
    if _keeps_lines(host):
        lines = [one for one in found if one.until]
        found += [one._replace(until=(*one.until, NEW_LINE), cost=one.cost - 0.1) for one in lines]
    key, places = sheet.text[start:end], []
    aside = max(_ASIDE_COSTS.get(spot.tag, 0) for spot in host.lineage())
    for place in found:
        if place.read == "text" and place.spot.length > _LONGEST_HOST + len(key):
            continue
        text = key_of(place.text)
        if key in text:
            part = 0 if key == text else _PART_COST + 1 - len(key) / len(text)
            # A cut through several lines breaks when one of them is missing.
            crosses = part and place.read in ("text", "own") and _has_break(place.spot)
            cost = place.cost + aside + part + 1.5 * bool(crosses)
            places.append(place._replace(whole=not part, cost=cost, offset=start))
    return places


class Finder:
    """Looks values up on one sheet."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._edges = {*sheet.edges, len(sheet.text)}
        self._starts: dict[str, tuple[list[int], list[int]]] = {}
        self._places: dict[tuple[int, int], list[Place]] = {}

    def _is_boundary(self, at: int) -> bool:
        if at in self.sheet.gaps:
            return True
        left, right = self.sheet.text[at - 1], self.sheet.text[at]
        if left.isdigit() and _ZERO_FRACTION.match(self.sheet.text, at):
            return False  # A spreadsheet saves 9.00 as 9, which must not teach a cut.
        unspaced_script = max(left, right) >= "\u0e00"
        return unspaced_script or (not (left + right).isalpha() and not (left + right).isdigit())

    def _occurrences(self, key: str) -> tuple[list[int], list[int]]:
        """Where the key fills whole text nodes, and where it is whole words within them."""
        if key not in self._starts:
            whole: list[int] = []
            part: list[int] = []
            at = self.sheet.text.find(key) if key else -1
            while at >= 0 and len(whole) < _MOST_OCCURRENCES:
                if at in self._edges and at + len(key) in self._edges:
                    whole.append(at)
                elif self._is_boundary(at) and self._is_boundary(at + len(key)):
                    part.append(at)
                at = self.sheet.text.find(key, at + 1)
            self._starts[key] = whole, part
        return self._starts[key]

    @cached_property
    def _elsewhere(self) -> dict[str, list[Place]]:
        """The values that are no stretch of the text: attributes, and text around children."""
        found = defaultdict(list)
        for spot in self.sheet.spots:
            for name in spot.element.attrs:
                if name in _VALUE_ATTRIBUTES or name.startswith(("data-", "aria-label")):
                    cost = (
                        1.5 if name in ("href", "src") else 4.5 if name in _VALUE_ATTRIBUTES else 5
                    )
                    if key := key_of(spot.element.attr(name) or ""):
                        found[key].append(Place(spot, "attribute", name, cost=cost))
            if spot.children and spot.length > sum(child.length for child in spot.children):
                own = [node.data for node in spot.element.children if isinstance(node, Text)]
                if sum(not text.isspace() for text in own) > 1:
                    found[key_of("".join(own))].append(Place(spot, "own", cost=0.7))
        return found

    @cached_property
    def _links(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for places in self._elsewhere.values():
            for place in places:
                if place.attribute in URL_ATTRIBUTES:
                    link = (place.spot.element.attr(place.attribute) or "").strip()
                    found[key_of(absolute(link, self.sheet.page.base_url))].append(place)
        return found

    def _others(self, key: str) -> list[Place]:
        return (self._links if "://" in key else self._elsewhere).get(key) or (
            self._elsewhere.get(key, [])
        )

    def count(self, value: str) -> int:
        """In how many places a value stands, of the plainest kind that it has."""
        whole, part = self._occurrences(key_of(value))
        return len(whole or part or self._others(key_of(value)))

    def is_whole(self, value: str) -> bool:
        return bool(self._occurrences(key_of(value))[0])

    def places(self, value: str, near: Spot | None = None, most: int = _NEAREST) -> list[Place]:
        """The places of a value: the first few on the page, or those nearest an element."""
        key, offset = key_of(value), near.start if near else 0
        found = []
        for starts in self._occurrences(key):
            middle = bisect_left(starts, offset)
            for start in starts[max(0, middle - most // 2) : middle + most]:
                if (stretch := (start, start + len(key))) not in self._places:
                    self._places[stretch] = places_between(self.sheet, *stretch)
                found += self._places[stretch]
        index = near.index if near else 0
        found += sorted(self._others(key), key=lambda place: abs(place.spot.index - index))[:most]
        return list(dict.fromkeys(found))

    def closest_text(self, value: str) -> str | None:
        length = len(key_of(value))
        texts = {s.text for s in self.sheet.spots if length / 3 <= s.length <= 3 * length + 20}
        return next(iter(get_close_matches(value, sorted(texts), n=1, cutoff=0.4)), None)
