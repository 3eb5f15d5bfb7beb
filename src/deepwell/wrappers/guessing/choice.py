"""Chooses the main list. Results are many, rich and varied; menus, facets and footers are not."""

import re
from collections.abc import Sequence
from statistics import mean, median

from deepwell.wrappers.guessing.lists import Listing, find_listings
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.likeness import outline, overlap
from deepwell.wrappers.learning.sheet import Sheet, Spot, key_of, words_of

_FURNITURE_TAGS = frozenset({"nav", "footer", "header", "aside", "dialog", "select"})
_FURNITURE_ROLES = frozenset(
    "navigation menu menubar contentinfo banner complementary tablist dialog".split()  # noqa: SIM905
)
_FURNITURE_WORDS = frozenset(
    "nav navbar navigation menu menus submenu megamenu dropdown footer header masthead sidebar "  # noqa: SIM905
    "aside facet facets filter filters refine refinements breadcrumb breadcrumbs pagination pager "
    "paginator paging toolbar tabs ad ads advert adverts advertisement sponsored promo banner "
    "related recommended recommendations popular trending social share cookie modal popup toc "
    "suggestions tips help".split()
)
_RESULT_WORDS = frozenset("result results hit hits serp listing listings searchresults".split())  # noqa: SIM905
_HIDDEN = re.compile(r"display\s*:\s*none")
_NOTHING_FOUND = re.compile(
    r"(?<!\d)(?:no|0|zero)(?:search|matching)?(?:results?|match(?:es)?|hits|records|rows|items|"
    r"documents|products|entries)|(?:didnot|didn't)(?:match|return|find)any|nothing(?:was)?found|"
    r"nothingmatched|(?:couldnot|couldn't)findany"
)
_ENOUGH = 9.0
_MOST_JUDGED = 60


def _names(spot: Spot) -> set[str]:
    return set(words_of(" ".join([*spot.classes, spot.element.attr("id") or ""])))


def _is_furniture(spot: Spot) -> bool:
    role = spot.element.attr("role")
    return (
        spot.tag in _FURNITURE_TAGS
        or role in _FURNITURE_ROLES
        or bool(_names(spot) & _FURNITURE_WORDS)
    )


def _is_hidden(spot: Spot) -> bool:
    style = spot.element.attr("style") or ""
    return spot.element.attr("hidden") is not None or bool(_HIDDEN.search(style))


def _setting(start: Spot) -> tuple[float, bool]:
    """What the ancestors say: a factor, and whether they name the list as results."""
    factor, named, in_content = 1.0, False, False
    whole = len(start.sheet.text)
    for height, spot in enumerate(start.lineage()):
        if spot.tag in ("body", "html"):
            break
        says_results = bool(_names(spot) & _RESULT_WORDS)
        if _is_hidden(spot):
            factor = min(factor, 0.3)
        # "with-sidebar" on a wrapper of the whole page says nothing about what is in it.
        if _is_furniture(spot) and not in_content and not (says_results and height <= 1):
            wraps_page = (
                spot.tag not in _FURNITURE_TAGS and height > 2 and spot.length > 0.6 * whole
            )
            factor = min(factor, 1 if wraps_page else 0.15)
        named |= says_results and height <= 3 and factor == 1
        in_content |= spot.tag == "main" or spot.element.attr("role") == "main"
    return factor, named


def _text(span: list[Spot]) -> str:
    last = span[-1].sibling(1)
    end = last.start if last and len(span) > 1 else span[-1].end
    return span[0].sheet.text[span[0].start : end]


def _parts(span: list[Spot]) -> list[Spot]:
    """The elements of a record that hold text of their own."""
    return [
        inner
        for spot in span
        for inner in spot.sheet.spots[spot.index : min(spot.last + 1, spot.index + 400)]
        if inner.length > sum(child.length for child in inner.children)
    ]


def _is_link(spot: Spot) -> bool:
    return spot.tag == "a" and spot.element.attr("href") is not None


def _bulk(listing: Listing) -> float:
    """Grows with the number of records faster than with their length."""
    length = median(min(len(_text(span)), 300) for span in listing.sample)
    return float(min(len(listing.spans), 60) ** 0.85 * length**0.6)


def _merit(listing: Listing, unlike: Sheet | None, words: Sequence[str]) -> float:
    sample, count = listing.sample, len(listing.spans)
    texts = [_text(span) for span in sample]
    parts = [_parts(span) for span in sample]
    inner = [[s for spot in span for s in spot.subtree()[:400]] for span in sample]
    linked = mean(any(map(_is_link, spots)) for spots in inner)
    titled = mean(any(s.tag in HEADING_TAGS for s in spots) for spots in inner)
    pictured = mean(any(s.tag == "img" for s in spots) for spots in inner)
    link_text = sum(s.length for spots in inner for s in spots if _is_link(s))
    kinds = median(len({(s.path, s.kind, s.rank * (s.tag == "td")) for s in one}) for one in parts)
    crowding = median(len(one) for one in parts) / max(kinds, 1)
    shapes = [outline(span[0]) for span in sample]
    evenness = mean(overlap(shape, shapes[len(shapes) // 2]) for shape in shapes)
    setting, named = _setting(listing.starts[len(listing.starts) // 2])
    found = mean(any(word in text for word in words) for text in texts) if words else 0
    stale = mean(text in unlike.text for text in texts) if unlike else 0

    merit = _bulk(listing) * setting * evenness * min(kinds, 6) ** 0.6
    merit *= (len(set(texts)) / len(texts)) * (1 + 0.3 * titled + 0.15 * pictured + 0.8 * found)
    merit *= (1.7 if named else 1) * (1 - 0.5 * stale)
    if listing.heading:
        controls = mean(sum(s.tag in ("input", "select") for s in spots) for spots in inner)
        if controls >= 1.5 and linked < 0.5:
            return 0  # A form laid out as a table.
        return max(1.5 * merit, _ENOUGH * (setting == 1))
    merit *= (0.35 + 0.65 * linked) / max(1, crowding / 1.8)
    only_links = link_text > 0.85 * sum(map(len, texts)) and kinds < 3
    if only_links or kinds < 2:
        merit *= 0.5
    if _is_form_or_properties(sample, inner):
        merit *= 0.15
    plain = named or found > 0.6
    if count < 3:
        item = listing.starts[0].tag in ("li", "article", "tr", "dt") or _is_named_item(
            listing.starts[0]
        )
        if linked == 1 and setting == 1 and item and plain and stale < 1:
            return max(0.5 * merit, _ENOUGH + 0.01 * merit)
        return merit * (0.4 if count == 2 and linked == 1 and kinds > 1 and stale < 1 else 0)
    if plain and setting == 1 and stale < 1:
        return max(merit, _ENOUGH + 0.1 * merit) if linked > 0.5 else merit
    brief = median(map(len, texts)) < 22 and kinds < 3 and pictured < 0.5
    prose = linked < 0.5 and kinds < 2
    doubtful = setting < 0.2 or brief or prose or (stale == 1 and bool(words))
    return (
        min(merit, 0.9 * _ENOUGH)
        if doubtful and not (setting < 0.2 and merit > 4 * _ENOUGH)
        else merit
    )


def _is_named_item(spot: Spot) -> bool:
    return any(
        words_of(name)[-1:] in (["result"], ["hit"], ["item"], ["card"]) for name in spot.kind
    )


def _is_form_or_properties(sample: list[list[Spot]], inner: list[list[Spot]]) -> bool:
    """Rows of controls, or of captions and values, describe one thing."""
    controls = mean(
        any(s.tag in ("select", "textarea", "input", "label") for s in spots)
        and len(spots) < 14 + 10 * any(s.tag == "select" for s in spots)
        and not any(map(_is_link, spots))
        for spots in inner
    )
    captioned = mean(
        bool(parts := _parts(span))
        and (parts[0].text.endswith(":") or parts[0].tag == "th")
        and len(parts) <= 3
        for span in sample
    )
    return controls > 0.5 or captioned > 0.5


def ranked_listings(
    sheet: Sheet, unlike: Sheet | None = None, words: Sequence[str] = ()
) -> list[tuple[float, Listing]]:
    """The lists that could be results, the likeliest first."""
    keys = [key for word in words for part in word.split() if len(key := key_of(part)) > 1]
    listings = find_listings(sheet)
    several = sorted((one for one in listings if len(one.spans) > 1), key=_bulk, reverse=True)
    lone = [
        one
        for one in listings
        if len(one.spans) == 1
        and (one.heading or one.starts[0].tag in ("li", "article") or _is_named_item(one.starts[0]))
    ]
    judged = [
        (_merit(one, unlike, keys), one)
        for one in several[: 3 * _MOST_JUDGED] + lone[:_MOST_JUDGED]
    ]
    # A page that says it found nothing needs a far plainer list to be believed otherwise.
    enough = _ENOUGH * (5 if _says_nothing_found(sheet) else 1)
    kept = [(merit, one) for merit, one in judged if merit >= (_ENOUGH if one.heading else enough)]
    return sorted(kept, key=lambda found: -found[0])


def _says_nothing_found(sheet: Sheet) -> bool:
    for match in _NOTHING_FOUND.finditer(sheet.text):
        holder = sheet.holder_at(match.start())
        if match.start() in sheet.gaps and not any(map(_is_hidden, holder.lineage())):
            return True
    return False
