"""Aligns the parts of a list's records into columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import mean, median

from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.wrappers.guessing.lists import Listing
from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.likeness import is_heading
from deepwell.wrappers.learning.places import HIGHLIGHT_TAGS, Place, bare_runs
from deepwell.wrappers.learning.sheet import Spot, words_of

_MOST_COLUMNS = 24
_MOST_OF_A_KIND = 4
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


@dataclass
class Column:
    cells: dict[Spot, list[Place]] = field(default_factory=dict)
    """By the start of each record that has the column."""
    heading: str = ""
    role: str = ""
    """title, link, image or group, where the column plays that part."""
    repeated: bool = False

    @property
    def places(self) -> list[Place]:
        return [places[0] for places in self.cells.values()]

    @cached_property
    def texts(self) -> dict[Spot, str]:
        return {start: places[0].text for start, places in self.cells.items()}

    def echoes(self, other: "Column") -> bool:
        """Whether another column says all that this one does."""
        return len(set(self.texts.values())) > 1 and self.texts.items() <= other.texts.items()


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


def _routes(listing: Listing) -> dict[Spot, tuple[object, ...]]:
    """For each element, a key that its counterparts in the other records share."""
    routes: dict[Spot, tuple[object, ...]] = {}
    level = []
    for span in listing.sample:
        for at, spot in enumerate(span):
            routes[spot] = (spot.tag, sum(s.tag == spot.tag for s in span[:at]))
            level += spot.children
    while level:
        groups = defaultdict(list)
        for spot in level:
            groups[routes[spot.parent or spot], spot.tag].append(spot)
        for (route, tag), spots in groups.items():
            common = Counter(name for spot in spots for name in spot.kind)
            crowded = len({spot.parent for spot in spots}) < len(spots)
            parents = len({spot.parent for spot in spots})
            seen: Counter[object] = Counter()
            for spot in spots:
                # Classes tell apart the siblings of one tag; an only child needs none.
                names = [n for n in spot.classes if n in spot.kind and common[n] < len(spots)]
                usual = [n for n in names if common[n] >= 0.5 * parents]
                caption = caption_of(spot)
                label = caption if caption.endswith(":") else (usual or names or [""])[0]
                key = spot.rank if tag == "td" else label if crowded else ""
                routes[spot] = (route, tag, key, seen[spot.parent, key])
                seen[spot.parent, key] += 1
        level = [child for spot in level for child in spot.children]
    return routes


def _text_columns(listing: Listing, routes: dict[Spot, tuple[object, ...]]) -> list[Column]:
    found: dict[tuple[object, str], Column] = defaultdict(Column)
    for span in listing.sample:
        places = [place for spot in span for place in _pieces(spot)]
        if listing.flows and span[0].parent:
            places += bare_runs(span[0].parent, span)
        for place in places:
            if _WORD.search(place.text) and not _is_surplus(routes[place.spot]):
                found[routes[place.spot], place.read].cells.setdefault(span[0], [place])
    # An element that is one text in most records is one text in the others too.
    holders = defaultdict(list)
    for span in listing.sample:
        for spot in (inner for outer in span for inner in outer.subtree() if inner.length):
            holders[routes[spot]].append((span[0], spot))
    for (route, read), column in found.items():
        if read == "text":
            column.cells = {start: [Place(spot)] for start, spot in holders[route]}
    columns = sorted(found.values(), key=lambda column: column.places[0].read != "text")
    distinct = [one for at, one in enumerate(columns) if not any(map(one.echoes, columns[:at]))]
    return sorted(distinct, key=_offset)


def _offset(column: Column) -> float:
    """How far into its record a column stands."""
    return median(
        (place.spot.last + 0.5 if place.read == "after" else place.spot.index) - start.index
        for start, (place,) in column.cells.items()
    )


def _is_surplus(route: tuple[object, ...]) -> bool:
    while len(route) == 4:
        if isinstance(route[3], int) and route[3] >= 2 * _MOST_OF_A_KIND and route[1] != "td":
            return True
        route = route[0]  # type: ignore[assignment]
    return False


def _worth(column: Column, records: int) -> float:
    texts = [place.text for place in column.places]
    if all(text.endswith(":") for text in texts):
        return 0
    varied = len(set(texts)) > 1 or records < 3
    rare = (len(texts) < 2 and records > 3) or len(texts) < 0.1 * records
    return 0 if rare else len(texts) / records * (1 if varied else 0.5)


def _attribute_columns(
    listing: Listing, routes: dict[Spot, tuple[object, ...]], tag: str, attribute: str
) -> list[Column]:
    found: dict[object, Column] = defaultdict(Column)
    for span in listing.sample:
        for spot in (inner for outer in span for inner in outer.subtree() if inner.tag == tag):
            target = (spot.element.attr(attribute) or "").strip()
            if target not in ("", "#") and not target.lower().startswith(
                ("javascript:", "data:", "mailto:")
            ):
                found[routes[spot]].cells[span[0]] = [Place(spot, "attribute", attribute)]
    return [column for column in found.values() if 2 * len(column.cells) >= len(listing.sample)]


def _variety(column: Column) -> int:
    return len({place.text for place in column.places})


def _prominence(column: Column) -> float:
    """How likely a column of texts or links is to be the records' title."""
    spots = [place.spot for place in column.places]
    around = [s for spot in spots[:1] for s in [*list(spot.lineage())[:3], *spot.children[:1]]]
    headed = any(s.tag in HEADING_TAGS for s in around)
    named = any({"title", "name", "headline"} & set(words_of(n)) for s in around for n in s.classes)
    length = mean(min(spot.length, 40) for spot in spots) / 40
    return _variety(column) * (1 + headed + 0.7 * named + length)


def _group_column(listing: Listing) -> Column | None:
    """The headings that stand between the records of one list."""
    column, headings = Column(role="group"), set()
    members = {spot for span in listing.spans for spot in span}
    parents = dict.fromkeys(start.parent for start in listing.starts)
    for parent in filter(None, parents):
        current = _heading_above(parent) if len(parents) > 1 else None
        for child in parent.children:
            if child in members and current:
                headings.add(current)
                column.cells[child] = [Place(current)]
            elif child not in members and child is not listing.heading:
                current = _as_heading(child) or current
    column.cells = {start: column.cells[start] for start in listing.starts if start in column.cells}
    plain = len(headings) > 1 or listing.heading is not None
    return column if plain and len(column.cells) == len(listing.starts) else None


def _as_heading(spot: Spot) -> Spot | None:
    filled = [child for child in spot.children if child.length]
    if not 0 < spot.length <= 120:
        return None
    if spot.tag == "tr":
        return filled[0] if len(filled) == 1 and len(spot.children) <= 2 else None
    inner = next((s for s in spot.subtree() if s.length == spot.length and is_heading(s, s)), None)
    named = any({"heading", "header", "group"} & set(words_of(name)) for name in spot.classes)
    return inner or (spot if named else None)


def _heading_above(parent: Spot) -> Spot | None:
    for spot in list(parent.lineage())[:2]:
        before = spot.sibling(-1)
        if (
            before
            and before.tag != spot.tag
            and before.tag != "thead"
            and (found := _as_heading(before))
        ):
            return found
    return None


def _table_columns(listing: Listing, heading: Spot) -> list[Column]:
    rows = [span[0] for span in listing.sample]
    rows = [row for row in rows if len(row.children) == len(heading.children)] or rows
    columns = []
    for head in heading.children:
        cells = {
            row: [Place(row.children[head.rank])] for row in rows if head.rank < len(row.children)
        }
        if cells and (head.length or any(places[0].spot.length for places in cells.values())):
            columns.append(Column(cells, head.text))
    return columns


def find_columns(listing: Listing) -> list[Column]:
    routes = _routes(listing)
    links = _attribute_columns(listing, routes, "a", "href")
    link = max(links, key=_prominence, default=None)
    if listing.heading:
        columns = _table_columns(listing, listing.heading)
    else:
        worth = [(_worth(one, len(listing.sample)), one) for one in _text_columns(listing, routes)]
        least = sorted((value for value, _ in worth), reverse=True)[:_MOST_COLUMNS]
        columns = [one for value, one in worth if value and value >= least[-1]][:_MOST_COLUMNS]
        _mark_title(columns, link)
    images = _attribute_columns(listing, routes, "img", "src")
    image = max(
        (one for one in images if 2 * _variety(one) > len(one.cells)), key=_variety, default=None
    )
    for role, column in ("group", _group_column(listing)), ("link", link), ("image", image):
        if column:
            column.role = role
            columns.append(column)
    return columns


def _mark_title(columns: list[Column], link: Column | None) -> None:
    def is_title(column: Column) -> bool:
        start, (place, *_) = next(iter(column.cells.items()))
        anchor = link.cells[start][0].spot if link and start in link.cells else None
        return is_heading(place.spot, start) or bool(anchor and anchor.holds(place.spot))

    if title := max(filter(is_title, columns), key=_prominence, default=None):
        title.role = "title"
