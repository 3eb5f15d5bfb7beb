"""Matches each part of a record with its counterparts in the other records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.wrappers.guessing.lists import Listing
from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.places import HIGHLIGHT_TAGS, Place, bare_runs
from deepwell.wrappers.learning.sheet import Spot, words_of

_HIGHLIGHT_WORDS = frozenset(
    {
        "highlight",
        "highlighted",
        "match",
        "hl",
        "hit",
        "term",
        "keyword",
        "searchword",
        "searchmatch",
    }
)
_SKIPPED = UNSEEN_TAGS | {"select", "svg", "textarea"}
_WORD = re.compile(r"\w")


class Route(NamedTuple):
    """The way to an element from its record's start. Counterparts share one."""

    above: "Route | None"
    tag: str
    label: str | int
    turn: int
    repeats: bool = False
    """Whether a record may have any number of these, as it may of tags or authors."""


Routes = dict[Spot, Route]


def _is_highlight(spot: Spot) -> bool:
    marked = any(_HIGHLIGHT_WORDS.intersection(words_of(name)) for name in spot.classes)
    plain = spot.tag in HIGHLIGHT_TAGS and not spot.classes and not spot.text.endswith(":")
    return spot.tag not in BLOCK_TAGS and spot.tag != "a" and (marked or plain) and spot.size < 4


def _has_own_text(spot: Spot) -> bool:
    own = spot.length > sum(child.length for child in spot.children)
    return own and bool(_WORD.search(Place(spot, "own").text))


def _pieces(spot: Spot) -> Iterator[Place]:
    """The separate texts in an element. A sentence with links or highlights in it is one."""
    pending = [spot]
    while pending:
        spot = pending.pop()
        if not spot.length or spot.tag in _SKIPPED:
            continue
        inner = [child for child in spot.children if child.length and not _is_highlight(child)]
        own = _has_own_text(spot)
        if not inner or (own and not any(child.tag in BLOCK_TAGS for child in spot.children)):
            yield Place(spot)
        elif own or len(inner) < sum(bool(child.length) for child in spot.children):
            yield from bare_runs(spot)
            inner = [c for c in spot.children if c.length and (not own or c in inner)]
        pending += reversed(inner)


def texts_in(span: list[Spot], listing: Listing) -> list[Place]:
    places = [place for spot in span for place in _pieces(spot)]
    if listing.flows and span[0].parent:
        places += bare_runs(span[0].parent, span)
    return [place for place in places if _WORD.search(place.text)]


def _labels(spots: list[Spot]) -> list[str | int]:
    """What tells apart the siblings of one tag: their column, caption or class."""
    parents = len({spot.parent for spot in spots})
    if spots[0].tag == "td":
        return [spot.rank for spot in spots]
    if parents == len(spots):
        return [""] * len(spots)
    common = Counter(name for spot in spots for name in spot.kind)
    labels: list[str | int] = []
    for spot in spots:
        names = [name for name in spot.classes if 0 < common[name] < len(spots)]
        usual = [name for name in names if 2 * common[name] >= parents]
        caption = caption_of(spot)
        labels.append(caption if caption.endswith(":") else (usual or names or [""])[0])
    return labels


def _come_in_any_number(spots: list[Spot]) -> bool:
    counts = Counter(spot.parent for spot in spots if spot.length).values()
    if len(set(counts)) < 2 or max(counts) < 3:
        return False
    brief = all(spot.length < 80 and spot.size < 8 for spot in spots)
    return brief and (spots[0].tag in ("a", "li") or bool(spots[0].kind))


def align(listing: Listing) -> Routes:
    routes: Routes = {}
    level: list[Spot] = []
    for span in listing.sample:
        for at, spot in enumerate(span):
            routes[spot] = Route(None, spot.tag, "", sum(s.tag == spot.tag for s in span[:at]))
            level += spot.children
    while level:
        groups = defaultdict(list)
        for spot in level:
            groups[routes[spot.parent or spot], spot.tag].append(spot)
        for (above, tag), spots in groups.items():
            labelled = defaultdict(list)
            for spot, label in zip(spots, _labels(spots), strict=True):
                labelled[label].append(spot)
            for label, alike in labelled.items():
                repeats = _come_in_any_number(alike)
                turns: Counter[Spot | None] = Counter()
                for spot in alike:
                    turn = 0 if repeats else turns[spot.parent]
                    routes[spot] = Route(above, tag, label, turn, repeats or above.repeats)
                    turns[spot.parent] += 1
        level = [child for spot in level for child in spot.children]
    return routes
