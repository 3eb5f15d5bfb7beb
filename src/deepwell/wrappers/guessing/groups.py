"""Finds the headings under which a list's records are grouped."""

from deepwell.wrappers.guessing.lists import Listing
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.likeness import same_kind
from deepwell.wrappers.learning.sheet import Spot, words_of

_LONGEST = 120
_HEADING_WORDS = frozenset({"heading", "header", "group"})


def _as_heading(spot: Spot, listing: Listing) -> Spot | None:
    """The element that holds a heading's text, if this is one."""
    if not 0 < spot.length <= _LONGEST or spot is listing.heading:
        return None
    if spot.tag == "tr":
        filled = [cell for cell in spot.children if cell.length]
        wide = len(spot.children) < len(listing.starts[0].children)
        lone = filled[0] if wide and len(filled) == 1 and len(spot.children) <= 2 else None
        return lone and next((s for s in lone.subtree() if s.tag in HEADING_TAGS), lone)
    named = any(_HEADING_WORDS.intersection(words_of(name)[-1:]) for name in spot.classes)
    beside = spot.parent is listing.starts[0].parent
    return spot if spot.tag in HEADING_TAGS | {"summary", "legend"} or (named and beside) else None


def _last_heading(spots: list[Spot], listing: Listing) -> Spot | None:
    return next(filter(None, (_as_heading(spot, listing) for spot in reversed(spots))), None)


def group_headings(listing: Listing) -> dict[Spot, Spot]:
    """Each record's heading, by the record's start. Empty unless every record has one."""
    first, spots = listing.starts[0], listing.starts[0].sheet.spots
    ends = [span[-1].last + 1 for span in listing.spans]
    gaps = zip(ends, listing.starts[1:], strict=False)
    later = {start: _last_heading(spots[end : start.index], listing) for end, start in gaps}
    if model := next(filter(None, later.values()), None):
        before = (s for s in reversed(spots[: first.index]) if s.last < first.index and s.length)
        current = next((spot for spot in before if same_kind(spot, model)), None)
    else:
        # This page has one group. Only between a table's heading row and its body is that plain.
        top = listing.heading.last + 1 if listing.heading else first.index
        current = _last_heading(spots[top : first.index], listing)
    found = {}
    for start in listing.starts if current else ():
        if current := later.get(start) or current:
            found[start] = current
    return found
