"""Names a new field after what stands around its first value."""

from collections.abc import Collection

from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.names import name_columns
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.learning.tables import heading_row_of

_LONGEST_CAPTION = 40
_ATTRIBUTE_ROLES = {"href": "link", "src": "image"}


def numbered(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    others = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(one for one in (name, *others) if one not in taken)


def name_of(place: Place) -> str:
    spot = place.spot
    close = [one for one in spot.lineage() if one.length == spot.length]
    if place.attribute:
        column = Column({spot: [place]}, role=_ATTRIBUTE_ROLES.get(place.attribute, ""))
        column.heading = "" if column.role else place.attribute
    else:
        is_title = any(one.tag in ("h1", "h2", "h3", "h4") for one in close)
        heading = next(filter(None, map(_heading, close)), "")
        column = Column({spot.sheet.spots[0]: [place]}, heading, "title" if is_title else "")
    return name_columns([column])[0]


def _heading(spot: Spot) -> str:
    """The heading of a cell's column, or the term that stands before a value."""
    row = heading_row_of(spot.parent) if spot.parent else None
    if row and spot.parent and row is not spot.parent:
        pairs = zip(spot.parent.children, row.children, strict=False)
        return next((heading.text for cell, heading in pairs if cell is spot), "")
    before = spot.sibling(-1)
    is_term = before and before.tag in ("dt", "th", "label") and before.length <= _LONGEST_CAPTION
    return before.text if before and is_term else ""
