"""Finds the lists on a page: sets of sibling elements, or runs of them, that look alike."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.wrappers.learning.likeness import (
    Outline,
    end_pieces,
    is_caption,
    is_header,
    outline,
    overlap,
    same_kind,
)
from deepwell.wrappers.learning.places import HIGHLIGHT_TAGS
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.learning.tables import CELL_TAGS, heading_row, rows_of

_NEVER_RECORDS = UNSEEN_TAGS | {
    "option",
    "optgroup",
    "html",
    "body",
    "th",
    "thead",
    "label",
    "button",
}
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_GRID_ROLES = ("grid", "treegrid", "table")
_LONGEST_HEADING = 30
_LONGEST_RUN = 12
_MOST_CLUSTERS = 12


@dataclass
class Listing:
    """A candidate for the main list."""

    spans: list[list[Spot]]
    heading: Spot | None = None
    """The row that names a table's columns."""
    outsiders: frozenset[Spot] = frozenset()
    """What stands among the records and is none."""

    @cached_property
    def starts(self) -> list[Spot]:
        return [span[0] for span in self.spans]

    @property
    def flows(self) -> bool:
        """Whether the bare text that follows a record's elements is part of it."""
        return len(self.spans[0]) > 1 or self.starts[0].tag not in BLOCK_TAGS

    def text_of(self, span: list[Spot]) -> str:
        """A record's text, folded."""
        after = span[-1].sibling(1)
        end = after.start if after else (span[-1].parent or span[-1]).end
        return span[0].sheet.text[span[0].start : end if self.flows else span[-1].end]

    @cached_property
    def sample(self) -> list[list[Spot]]:
        return self.spans[:: len(self.spans) // 40 + 1]


def _clusters(spots: list[Spot]) -> list[list[Spot]]:
    """Groups elements of one tag by their classes and their parts."""
    groups: list[tuple[Outline, list[Spot]]] = []
    for spot in spots:
        shape = outline(spot)
        fits = [
            (overlap(shape, model) + 0.25 * _kinship(spot, group[0]), group)
            for model, group in groups[-_MOST_CLUSTERS:]
            if (spot.tag != "tr" or len(spot.children) == len(group[0].children))
            and (not (is_caption(spot) or is_caption(group[0])) or spot.text == group[0].text)
        ]
        fit, group = max(fits, key=lambda found: found[0], default=(0.0, []))
        if fit >= 0.6:
            group.append(spot)
        else:
            groups.append((shape, [spot]))
    return [group for _, group in groups]


def _kinship(one: Spot, other: Spot) -> float:
    if one.kind == other.kind:
        return 1.0 if one.kind or one.tag in ("li", "tr", "article", "dt") else 0.3
    return 0.5 if one.kind & other.kind else -0.3


def _runs(group: list[Spot]) -> list[list[Spot]] | None:
    """Records that start at these elements and take in the like siblings between them."""
    siblings = group[0].siblings
    spans = [siblings[a.rank : b.rank] for a, b in pairwise(group)]
    usual, count = Counter(len(span) for span in spans).most_common(1)[0]
    if usual < 2 or max(map(len, spans)) > _LONGEST_RUN or count < 0.5 * len(spans):
        return None
    parts = [[(spot.tag, spot.kind) for spot in span[1:] if spot.length] for span in spans]
    if any(len(tags) > 2 and len(set(tags)) == 1 and tags[0][0] != "dd" for tags in parts):
        return None  # Headings, each with a list under it.
    last = group[-1].rank
    return [*spans, siblings[last : last + usual]]


def _alternates(group: list[Spot]) -> bool:
    """Whether the elements come in pairs: one make, then another."""
    if len(group) < 6 or len(group) % 2:
        return False
    makes = [
        [spot.tag for spot in item.subtree()[:12] if spot.tag not in HIGHLIGHT_TAGS]
        for item in group[:40]
    ]
    return makes[0] != makes[1] and all(make == makes[at % 2] for at, make in enumerate(makes))


def _heads(spot: Spot, rows: list[Spot]) -> bool:
    """A first row of plain cells names the columns if it alone has no link and no figure."""
    if is_header(spot, rows[0]):
        return True
    if spot.tag != "tr" or spot.rank or any(c.length > _LONGEST_HEADING for c in spot.children):
        return False
    is_as_wide = len(spot.children) == len(rows[0].children) > 1
    return (
        is_as_wide and not any(_signs_of_data(spot)) and all(all(_signs_of_data(r)) for r in rows)
    )


def _signs_of_data(row: Spot) -> tuple[bool, bool]:
    return bool(row.element.select_one("a[href]")), any(map(str.isdigit, row.text))


def _readings_of(group: list[Spot]) -> Iterator[Listing]:
    """Like elements as records, and as the starts of longer ones."""
    header = group[0].sibling(-1)
    if len(group) > 1 and _heads(group[0], group[1:]):
        header, group = group[0], group[1:]
    if header and _heads(header, group) and len(header.children) == len(group[0].children) > 1:
        yield Listing([[spot] for spot in group], header)
        return
    ends = end_pieces(group)
    group = [spot for spot in group if spot not in ends]
    if _alternates(group):
        group = group[::2]
    yield Listing([[spot] for spot in group])
    if len(group) > 1 and (spans := _runs(group)):
        yield Listing(spans)


def _table_rows(table: Spot) -> Listing | None:
    rows = [row for row in rows_of(table) if row.parent and row.parent.tag == "tbody"]
    heading = heading_row(table)
    if not heading:
        return None
    width = len(heading.children)
    rows = [
        row
        for row in rows
        if row.index > heading.index
        and row.length
        and row.text != heading.text
        and (len(row.children) == width or 2 * len(row.children) > width + 2)
    ]
    return Listing([[row] for row in rows], heading) if rows else None


def cells_of(row: Spot) -> list[Spot]:
    """A row's cells. In an ARIA grid they may stand deeper than its children."""
    if row.tag == "tr" or _role(row) != "row":
        return row.children
    return [spot for spot in row.subtree() if _role(spot) in _CELL_ROLES] or row.children


def _role(spot: Spot) -> str | None:
    return spot.element.attr("role")


def _grid_rows(grid: Spot) -> Listing | None:
    """The rows of what says that it is a table, though it is not made of table tags."""
    rows = [(s, cells_of(s)) for s in grid.subtree() if _role(s) == "row" and s.length]
    heads = [row for row, cells in rows if "columnheader" in map(_role, cells)]
    heading = max(heads, key=lambda row: len(cells_of(row)), default=None)
    if not heading or heading.tag == "tr":
        return None
    width = len(cells_of(heading))
    spans = [[row] for row, cells in rows if row not in heads and len(cells) == width > 1]
    return Listing(spans, heading) if spans else None


def _joined(listings: list[Listing]) -> Iterator[Listing]:
    """One list may be spread over the rows of a grid or the groups of a page."""
    families: dict[object, list[Listing]] = defaultdict(list)
    for listing in listings:
        first = listing.starts[0]
        setting = tuple(spot.kind for spot in list(first.lineage())[1:3])
        heading = listing.heading.text if listing.heading else None
        families[first.path, setting, len(listing.spans[0]), heading].append(listing)
    for family in families.values():
        model = max(family, key=lambda listing: len(listing.spans))
        first = model.starts[0]
        shape = outline(first)
        kin = [
            one
            for one in family
            if one is model
            or (
                one.starts[0].parent is not first.parent
                and (first.tag in BLOCK_TAGS or first.size > 2 or len(one.spans) > 1)
                and same_kind(one.starts[0], first)
                and overlap(outline(one.starts[0]), shape) >= 0.7
                and first.depth - first.meet(one.starts[0]).depth <= 4
            )
        ]
        if len(kin) > 1:
            spans = sorted((span for one in kin for span in one.spans), key=lambda s: s[0].index)
            yield Listing(spans, model.heading)


def find_listings(sheet: Sheet) -> list[Listing]:
    """Every list, even of one item."""
    found: list[Listing] = []
    headed: set[Spot | None] = set()
    for parent in sheet.spots:
        is_grid = parent.tag != "table" and _role(parent) in _GRID_ROLES
        table = _grid_rows(parent) if is_grid else parent.tag == "table" and _table_rows(parent)
        if table:
            found.append(table)
            headed.update(row.parent for row in table.starts)
        if not parent.length or parent in headed or parent.tag in ("head", "select", "svg"):
            continue
        by_tag: dict[str, list[Spot]] = defaultdict(list)
        for child in parent.children:
            if child.length and child.tag not in _NEVER_RECORDS:
                by_tag[child.tag].append(child)
        for tag, spots in by_tag.items():
            if tag in CELL_TAGS:
                spots = [spot for spot in spots if spot.size > 3]
            for group in _clusters(spots) if len(spots) > 1 else [spots] * len(spots):
                found += _readings_of(group)
    # A run could start at any of its parts. Only the first part gives whole records.
    runs: dict[object, Listing] = {}
    for one in sorted(found, key=lambda listing: listing.starts[0].index):
        length = len(one.spans[0])
        runs.setdefault(
            (one.starts[0].parent, len(one.spans), length) if length > 1 else id(one), one
        )
    found = list(runs.values())
    return found + list(_joined(found))
