"""Chooses the main list. Results are many, rich and varied; menus, facets and footers are not."""

from collections.abc import Callable, Collection, Sequence
from statistics import fmean, median
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from deepwell.pages.tree import Element
from deepwell.wrappers.guessing.lists import Listing, find_listings
from deepwell.wrappers.guessing.setting import is_within, says_nothing_found, setting_of
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.likeness import is_caption, outline, overlap
from deepwell.wrappers.learning.sheet import Sheet, Spot, key_of, words_of

_ENOUGH = 9.0
_MOST_JUDGED = 120
_MOST_PARTS = 400
_FINALISTS = 8
_ITEM_WORDS = frozenset({"result", "hit", "item", "card"})
_CONTROL_TAGS = frozenset({"input", "select", "textarea"})


def _is_link(spot: Spot) -> bool:
    return spot.tag == "a" and spot.element.attr("href") is not None


def _is_titled_link(spot: Spot) -> bool:
    return _is_link(spot) and any(map(str.isalpha, spot.text))


def _bulk(listing: Listing) -> float:
    """Grows with the number of records faster than with their length."""
    length = median(min(len(listing.text_of(span)), 300) for span in listing.sample)
    return float(min(len(listing.spans), 60) ** 0.85 * length**0.6)


def _is_item(spot: Spot) -> bool:
    named = any(_ITEM_WORDS.intersection(words_of(name)[-1:]) for name in spot.kind)
    return named or spot.tag in ("li", "article", "tr", "dt", "details")


def _surrounds_hit(spot: Spot, words: Sequence[str]) -> bool:
    """Whether it is the smallest block that has a link with a word of the query, and more."""
    parts = [child for child in spot.children if child.length]
    if spot.tag not in ("div", "section", "p") or len(parts) < 2 or spot.size > _MOST_PARTS:
        return False
    for link in filter(_is_link, spot.subtree()):
        # A link that passes the word on is another search, not a result.
        passed_on = key_of(unquote_plus((link.element.attr("href") or "").partition("?")[2]))
        if any(word in key_of(link.text) and word not in passed_on for word in words):
            return any(part.holds(link) and part.length == link.length for part in parts)
    return False


class _Profile:
    """What a list's records are like. Each figure is a share of them, or a usual count."""

    def __init__(self, listing: Listing, unlike: Sheet | None, words: Sequence[str]) -> None:
        self.listing, self.words = listing, words
        sample = listing.sample
        self.texts = [listing.text_of(span) for span in sample]
        self.inner = [[s for spot in span for s in spot.subtree()[:_MOST_PARTS]] for span in sample]
        self.parts = [
            [s for s in spots if s.length > sum(c.length for c in s.children)]
            for spots in self.inner
        ]
        self.linked = self._share_with(_is_link)
        self.pictured = self._share_with(lambda spot: spot.tag == "img")
        self.kinds = median(map(self._kinds, sample, self.parts, self.texts))
        self.setting, self.named = setting_of(listing.starts[len(listing.starts) // 2])
        self.matching = fmean(any(word in text for word in words) for text in self.texts)
        self.stale = fmean(text in unlike.text for text in self.texts) if unlike else 0
        self.was_asked, self.was_compared = bool(words), unlike is not None

    def _share_with(self, test: Callable[[Spot], bool]) -> float:
        return fmean(any(map(test, spots)) for spots in self.inner)

    @staticmethod
    def _kinds(span: list[Spot], parts: list[Spot], text: str) -> int:
        """How many different things a record says."""
        ranked = {spot: spot.rank for spot in parts if spot.tag == "td" or spot in span}
        bare = any(sign.isalpha() for sign in text[sum(spot.length for spot in span) :])
        makes = {
            (s.path, s.kind, ranked.get(s), s.parent in span and s.tag == "div" and s.rank)
            for s in parts
        }
        return len(makes) + bare

    def _is_links_and_counts(self) -> bool:
        def letters(text: str) -> int:
            return sum(map(str.isalpha, text[:400]))

        links = (
            s.sheet.text[s.start : s.end] for spots in self.inner for s in spots if _is_link(s)
        )
        return self.kinds < 3 and sum(map(letters, links)) > 0.85 * sum(map(letters, self.texts))

    def _are_items(self) -> bool:
        """Whether one or two elements are marked up as items, and hold no pager or filters."""
        links = [spot for spots in self.inner for spot in spots if _is_link(spot)]
        numbered = sum(spot.text.isdigit() for spot in links) > 2 * len(self.inner)
        crowded = median(map(len, self.parts)) > 3 * self.kinds
        start = self.listing.starts[0]
        return (
            (_is_item(start) or _surrounds_hit(start, self.words)) and not numbered and not crowded
        )

    def _own_queries(self) -> list[dict[str, str]]:
        """The parameters of each link that leads back to the page's own path."""
        here = urlsplit(self.listing.starts[0].sheet.page.url or "").path
        hrefs = (s.element.attr("href") or "" for spots in self.inner for s in spots if _is_link(s))
        addresses = (href.partition("?") for href in hrefs)
        return [
            dict(parse_qsl(query)) for path, _, query in addresses if query and path in ("", here)
        ]

    def _is_other_searches(self) -> bool:
        """Whether its links ask the same box for other words, as "related searches" do."""
        asked = parse_qsl(urlsplit(self.listing.starts[0].sheet.page.url or "").query)
        boxes = [
            (name, value) for name, value in asked if any(w in key_of(value) for w in self.words)
        ]
        others = sum(
            any(query.get(name, value) != value for name, value in boxes)
            for query in self._own_queries()
        )
        return others >= len(self.texts) and self._is_links_and_counts()

    @property
    def answers(self) -> bool:
        """Whether each record has a word of the query, and is not a filter that is in force."""
        return self.matching == self.setting == 1 and self.kinds > 1 and not self._own_queries()

    def _is_form(self) -> bool:
        controls = fmean(sum(s.tag in _CONTROL_TAGS for s in spots) for spots in self.inner)
        if self.listing.heading:
            return controls >= 1.5 and self.linked < 0.5 and (self.matching < 0.6 or self.stale > 0)
        return controls >= 0.7 and self.linked < 0.5 and self.kinds < 4

    def _is_properties(self) -> bool:
        """Rows that each have another caption describe one thing."""
        firsts = [parts[0] for parts in self.parts if 0 < len(parts) <= 3]
        # Terms may be a glossary's results, but not if none has what was asked for.
        tags = ("th", "dt") if self.was_asked and not self.matching else ("th",)
        captions = [spot.text for spot in firsts if is_caption(spot) or spot.tag in tags]
        return 2 * len(captions) > len(self.parts) and len(set(captions)) > 1

    def _richness(self) -> float:
        shapes = [outline(span[0]) for span in self.listing.sample]
        evenness = fmean(overlap(shape, shapes[len(shapes) // 2]) for shape in shapes)
        titled = self._share_with(lambda spot: spot.tag in HEADING_TAGS)
        merit = _bulk(self.listing) * self.setting * evenness * float(min(self.kinds, 6) ** 0.6)
        merit *= len(set(self.texts)) / len(self.texts)
        merit *= 1 + 0.3 * titled + 0.15 * self.pictured + 0.8 * self.matching
        return merit * (1.7 if self.named else 1) * (1 - 0.5 * self.stale)

    def _needs_no_links(self) -> bool:
        """A register's rows may link nowhere. They answer the query, or are most of the page."""
        if self.linked or self._is_properties():
            return False
        answers = self.was_compared and not self.stale and self.matching > 0.6
        length = sum(map(len, self.texts))
        fills = len(self.texts) > 2 and 2 * length > len(self.listing.starts[0].sheet.text)
        return fills or (answers and (len(self.texts) > 2 or self._are_items()))

    def merit(self) -> float:
        """At least `_ENOUGH` for a list that could be the results."""
        if self._is_form() or self._is_other_searches():
            return 0
        merit = self._richness()
        if self.listing.heading:
            return max(1.5 * merit, _ENOUGH * (self.setting == 1))
        crowding = median(map(len, self.parts)) / max(self.kinds, 1)
        merit *= (0.35 + 0.65 * self.linked) / max(1, crowding / 1.8)
        thin = self.kinds < 2 or self._is_links_and_counts()
        merit *= (0.5 if thin else 1) * (0.15 if self._is_properties() else 1)
        is_new = self.setting == 1 and self.stale < 1
        plain = is_new and (self.named or self.matching > 0.6)
        if is_new and not thin and self._needs_no_links():
            merit = max(merit, _ENOUGH + 0.01 * merit)
            if len(self.texts) < 3 and not self.linked:
                return merit
        if len(self.texts) < 3:
            arrived = is_new and self.was_compared and not self.stale and not thin
            if (plain or arrived) and self._share_with(_is_titled_link) == 1 and self._are_items():
                return max(0.5 * merit, _ENOUGH + 0.01 * merit)
            return 0.4 * merit * (len(self.texts) == 2 and self.linked == 1 and is_new and not thin)
        menu = thin and median(map(len, self.texts)) < 22 and self.pictured < 0.5
        if plain and (self.matching > 0.6 or not menu or self.listing.starts[0].tag == "li"):
            return max(merit, _ENOUGH + 0.1 * merit) if self.linked > 0.5 else merit
        prose = self.linked < 0.5 and self.kinds < 2
        aside = self.setting < 1 and self.matching < 0.6 and (thin or merit < 6 * _ENOUGH)
        doubtful = (
            menu or prose or aside or (self.stale > 0.7 and self.was_asked and self.matching < 0.6)
        )
        return min(merit, 0.9 * _ENOUGH) if doubtful else merit

    def groups(self, other: "_Profile") -> bool:
        """Whether these are only the groups, or grid rows, that another list's records stand in."""
        outer, inner = self.listing, other.listing
        if len(inner.spans) <= len(outer.spans) or other.kinds < 2 or other._is_properties():
            return False
        units = {spot for span in outer.spans for spot in span}
        held = [
            s for s in inner.spans if s[0] not in units and not units.isdisjoint(s[0].lineage())
        ]
        length = sum(spot.length for span in held for spot in span)
        return length >= 0.75 * sum(spot.length for spot in units)


def ranked_listings(
    sheet: Sheet, unlike: Sheet | None, words: Sequence[str], hidden: Collection[Element]
) -> list[Listing]:
    """The lists that could be results, the likeliest first."""
    keys = [key for word in words for part in word.split() if len(key := key_of(part)) > 1]
    listings = find_listings(sheet)
    several = sorted((one for one in listings if len(one.spans) > 1), key=_bulk, reverse=True)
    lone = [one for one in listings if len(one.spans) == 1]
    lone = [
        one
        for one in lone
        if one.heading or _is_item(one.starts[0]) or _surrounds_hit(one.starts[0], keys)
    ]
    lone.sort(key=lambda one: (not one.heading, -one.starts[0].length))
    # A page that says it found nothing needs a far plainer list to be believed otherwise.
    enough = _ENOUGH * (5 if says_nothing_found(sheet) else 1)
    merits = {}
    for listing in several[:_MOST_JUDGED] + lone[:_MOST_JUDGED]:
        profile = _Profile(listing, unlike, keys)
        if profile.matching < 0.6 and all(is_within(span[0], hidden) for span in listing.sample):
            continue
        if (merit := profile.merit()) >= (_ENOUGH if listing.heading else enough):
            merits[profile] = merit
    best = sorted(merits, key=lambda profile: -merits[profile])[:_FINALISTS]
    grouping = {one for one in best if any(map(one.groups, best))}
    # A short list that answers the query outweighs a long one that has nothing of it.
    doubt = 0.05 if any(one.answers for one in best) else 1
    for one in best:
        merits[one] *= (0.3 if one in grouping else 1) * (1 if one.matching else doubt)
    best.sort(key=lambda one: -merits[one])
    return [profile.listing for profile in best]
