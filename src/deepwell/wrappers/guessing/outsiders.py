"""What stands in a list and is no record: its heading, adverts, a sum or a pager."""

import re

from deepwell.wrappers.guessing.lists import Listing
from deepwell.wrappers.learning.sheet import Spot, words_of

_ADVERT_WORDS = frozenset({"ad", "advert", "advertisement", "sponsored", "promoted"})
_SUM = re.compile(r"(?:(?:grand|sub-?|page)?totals?|sum|summe|gesamt|totale|итого|合计|合計):?")


def without_outsiders(listing: Listing) -> Listing:
    adverts = [start for start in listing.starts if _is_advert(start)]
    outsiders = set(adverts if 3 * len(adverts) <= len(listing.spans) else ())
    last = listing.spans[-1][-1]
    foot = last.siblings[-1]
    is_wide = foot is not last and len(foot.children) == 1 < len(last.children)
    if foot.tag == "tr" and (is_wide or (len(listing.spans) > 1 and _is_sum(foot))):
        outsiders.add(foot)
    outsiders.update(filter(None, [listing.heading]))
    spans = [span for span in listing.spans if span[0] not in outsiders]
    return Listing(spans, listing.heading, frozenset(outsiders))


def _is_advert(spot: Spot) -> bool:
    names = (set(words_of(name)) for name in spot.classes)
    return any(words & _ADVERT_WORDS and words.isdisjoint(("no", "not", "non")) for words in names)


def _is_sum(row: Spot) -> bool:
    """A word such as "Total", and otherwise figures. A firm of that name would have more words."""
    caption, *rest = [cell.text for cell in row.children if cell.length] or [""]
    figures = bool(rest) and all(sum(map(str.isalpha, text)) <= 3 for text in rest)
    return (
        figures
        and bool(_SUM.fullmatch(caption.casefold()))
        and not row.element.select_one("a[href]")
    )
