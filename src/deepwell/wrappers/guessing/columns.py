"""Aligns the parts of a list's records into columns."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import mean, median

from deepwell.wrappers.guessing.alignment import Route, Routes, align, texts_in
from deepwell.wrappers.guessing.groups import group_headings
from deepwell.wrappers.guessing.lists import Listing, cells_of
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.likeness import is_heading
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.sheet import Spot, words_of

_MOST_COLUMNS = 24
_UNSHOWN_WORDS = frozenset({"sr", "hidden", "hide", "visuallyhidden", "tooltip"})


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


def _text_columns(listing: Listing, routes: Routes) -> list[Column]:
    found: dict[tuple[Route, str], Column] = defaultdict(Column)
    for span in listing.sample:
        for place in texts_in(span, listing):
            found[routes[place.spot], place.read].cells.setdefault(span[0], [place])
    # An element that is one text in some records is one text in the others too.
    holders: dict[Route, dict[Spot, list[Place]]] = defaultdict(dict)
    for span in listing.sample:
        for spot in (inner for outer in span for inner in outer.subtree() if inner.length):
            holders[routes[spot]].setdefault(span[0], []).append(Place(spot))
    for (route, read), column in found.items():
        if read == "text":
            column.cells, column.repeated = holders[route], route.repeats
    columns = [one for one in found.values() if _worth(one, len(listing.sample))]
    columns.sort(key=lambda one: -_worth(one, len(listing.sample)))
    columns = sorted(columns[: 2 * _MOST_COLUMNS], key=lambda one: one.places[0].read != "text")
    distinct = [one for at, one in enumerate(columns) if not any(map(one.echoes, columns[:at]))]
    distinct.sort(key=lambda one: -_worth(one, len(listing.sample)))
    return sorted(distinct[:_MOST_COLUMNS], key=_offset)


def _offset(column: Column) -> float:
    """How far into its record a column stands."""
    return median(
        (place.spot.last + 0.5 if place.read == "after" else place.spot.index) - start.index
        for start, (place, *_) in column.cells.items()
    )


def _is_control(spot: Spot) -> bool:
    return any(
        outer.tag in ("button", "label")
        or any(_UNSHOWN_WORDS.intersection(words_of(name)) for name in outer.classes)
        for outer in islice(spot.lineage(), 3)
    )


def _worth(column: Column, records: int) -> float:
    """0 for captions, buttons and strays. Text that never changes may be data, but rarely is."""
    texts = list(column.texts.values())
    rare = (len(texts) < 2 and records > 3) or len(texts) < 0.1 * records
    constant = len(set(texts)) == 1 and records > 2
    if rare or all(text.endswith(":") for text in texts):
        return 0
    if constant and _is_control(column.places[0].spot):
        return 0
    return len(texts) / records * (0.5 if constant else 1)


def _attribute_columns(listing: Listing, routes: Routes, tag: str, attribute: str) -> list[Column]:
    found: dict[object, Column] = defaultdict(Column)
    for span in listing.sample:
        for spot in (inner for outer in span for inner in outer.subtree() if inner.tag == tag):
            target = (spot.element.attr(attribute) or "").strip()
            if target not in ("", "#") and not target.lower().startswith(
                ("javascript:", "data:", "mailto:")
            ):
                found[routes[spot]].cells.setdefault(span[0], [Place(spot, "attribute", attribute)])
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
    headings = group_headings(listing)
    return Column({start: [Place(spot)] for start, spot in headings.items()}) if headings else None


def _table_columns(listing: Listing, heading: Spot) -> list[Column]:
    heads = cells_of(heading)
    rows = {span[0]: cells_of(span[0]) for span in listing.sample}
    rows = {row: own for row, own in rows.items() if len(own) == len(heads)} or rows
    columns = []
    for at, head in enumerate(heads):
        cells = {row: [Place(own[at])] for row, own in rows.items() if at < len(own)}
        if cells and (head.length or any(places[0].spot.length for places in cells.values())):
            columns.append(Column(cells, head.text))
    return columns


def find_columns(listing: Listing) -> list[Column]:
    routes = align(listing)
    links = _attribute_columns(listing, routes, "a", "href")
    link = max(links, key=_prominence, default=None)
    if listing.heading:
        columns = _table_columns(listing, listing.heading)
    else:
        columns = _text_columns(listing, routes)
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
