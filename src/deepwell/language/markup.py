"""Words in class names and ids that say what an element is for."""

import re
from collections.abc import Iterable
from functools import lru_cache

from deepwell.language.matching import name_words
from deepwell.language.regex import regex

_words_of = lru_cache(maxsize=8192)(name_words)
_GENERATED = regex(r"^(css|sc|jsx|svelte|emotion)-|\d[a-zA-Z]+\d|\d{3}|[A-Z]\w?[A-Z]\w?[A-Z][a-z]")


class NameWords:
    """A word list for identifiers such as `searchResult-title`."""

    def __init__(self, words: str) -> None:
        self.words = frozenset(words.split())

    def search(self, *names: str) -> bool:
        """Return whether any name has one of the words."""
        return any(not self.words.isdisjoint(_words_of(name)) for name in names)

    def match_last(self, *names: str) -> bool:
        """Return whether any name ends in one: `search-result` does, `result-list` does not."""
        return any(not self.words.isdisjoint(_words_of(name)[-1:]) for name in names)

    def fullmatch(self, name: str) -> bool:
        """Return whether the name has no other words."""
        return self.words.issuperset(_words_of(name))


RESULT_LIST = NameWords("result results hit hits serp listing listings searchresults")
# One record, in order of falling certainty. Menus have items too.
RESULT = NameWords("result hit card")
ITEM = NameWords("result hit card item")
RECORD = NameWords("result hit card item record product entry")
TITLE = NameWords("title name headline")
COLUMN_HEADINGS = NameWords("head header headers heading headings thead labels")
GROUP_HEADING = NameWords("heading header group")
SURE_HIGHLIGHT = NameWords("highlight highlighted hl hilite searchword searchmatch searchterm")
# These may also name a record or a field.
HIGHLIGHT = NameWords(" ".join([*SURE_HIGHLIGHT.words, "match hit term keyword"]))
# These three are searched for in a whole `class` attribute.
SCREEN_READER = regex(
    r"(?<![a-z])(?<!not-)(sr[-_]?only|visually[-_]?hidden|screen[-_]?reader|off[-_]?screen"
    r"|(show-)?for-sr|assistive[-_]?text|element-invisible|a11y[-_]?(only|hidden|text))",
    re.I,
)
SMALL_SCREEN = regex(
    r"(?<!\S)(d-(sm|md|lg)-none(?!.*d-(md|lg|xl)-(?!none))|(sm|md|lg):hidden(?!.*(md|lg|xl):)"
    r"|hidden-(md|lg)(-up)?|visible-(xs|sm)(-[\w-]+)?(?!.*visible-(md|lg))|show-for-small-only"
    r"|\S*((mobile|phone)[-_]only|only[-_]mobile|hid(e|den)[-_](on[-_])?desktop))(?!\S)"
)
# Fonts that draw a word such as "check_circle" as a picture.
ICON_FONT = regex(r"(?<!\S)material-(icons|symbols)")
BOILERPLATE = NameWords(
    "nav navbar navigation menu menus submenu megamenu dropdown footer header masthead sidebar "
    "aside facet facets filter filters refine refinements breadcrumb breadcrumbs pagination pager "
    "paginator paging toolbar tabs ad ads advert adverts advertisement sponsored promo banner "
    "related recommended recommendations popular trending social share cookie modal popup toc "
    "suggestions tips help"
)
STATE = NameWords(
    "odd even alt first last active selected current hover focus open closed loaded lazy "
    "highlight highlighted visited js no is has with without new featured"
)
STYLE = NameWords(
    "clearfix clear cf left right pull float fl fr flex grid hidden visible block inline bold "
    "small large xs sm md lg xl center nowrap ng mb mt ml mr px py pt pb bg border"
)
LAYOUT = NameWords(
    "table container row col column wrapper wrap content inner outer section media box"
)
# Too general to name a field.
GENERIC = NameWords(
    "search result results hit hits item items list row col column cell field card content "
    "container "
    "wrapper wrap inner outer text txt value link box block entry body main btn js info "
    "key input label badge muted span div tag pill chip meta data extra basic button anchor "
    "href align start end disabled truncate ellipsis font weight size bold light dark primary "
    "grey gray tooltipped "
    "secondary default subtle typography root header footer line caption element slot tooltip "
    "icon none router markdown static print color colour"
)
# These name a field even where many classes start with them.
FIELD = NameWords("price date title name author rating review reviews address status location")
CAPTION = NameWords("label key term caption lbl")
TAG = NameWords("tag tags")
BADGE = NameWords("badge label tag pill chip lozenge")
# The colour of a badge or row follows its value.
VARIANT = NameWords(
    "green red yellow orange blue grey gray purple teal amber success danger warning error"
)
_STRIPE = regex(r"(?:row|line)?(?:odd|even|alt|alternate|alternating|stripe|zebra)(?:row|line)?")
_SELECTION = NameWords("active selected hover focus focused visited")
_ADVERT = NameWords("ad advert advertisement sponsored promoted")
_NEGATION = NameWords("no not non")


def is_advert(name: str) -> bool:
    """Return whether a name marks an advert: `top-ad` does, `not-sponsored` does not."""
    return _ADVERT.search(name) and not _NEGATION.search(name)


def _is_stripe(name: str) -> bool:
    return any(map(_STRIPE.fullmatch, _words_of(name)))


@lru_cache(maxsize=8192)
def is_transient(name: str) -> bool:
    """Return whether a name is that of a stripe, a selection, a colour or a highlight."""
    kinds = _SELECTION, SURE_HIGHLIGHT, VARIANT
    return _is_stripe(name) or any(kind.match_last(name) for kind in kinds)


def is_generated(name: str) -> bool:
    """Return whether a build tool made the name, so that it may change with any release."""
    return bool(_GENERATED.search(name))


@lru_cache(maxsize=8192)
def _is_stable(name: str) -> bool:
    is_state = STATE.search(name) or VARIANT.match_last(name) or _is_stripe(name)
    return not (is_state or re.search(r"\d", name))


def stable_classes(classes: Iterable[str]) -> frozenset[str]:
    """Return the classes that say what an element is, without those for its number or state."""
    return frozenset(filter(_is_stable, classes))


def class_words(name: str) -> list[str]:
    """Return the words of a class or id, or none if it only says how an element looks."""
    if is_generated(name) or STYLE.search(name) or STATE.search(name) or is_transient(name):
        return []
    return list(_words_of(name.rpartition("__")[2].partition("--")[0]))


def name_from_words(words: Iterable[str]) -> str:
    """Return a field's name from the last two words of a class that are not too general."""
    telling = [
        word
        for word in words
        if word.isalpha() and word not in GENERIC.words and (len(word) > 2 or word == "id")
    ]
    return "_".join(telling[-2:])


def class_name(*names: str) -> str:
    """Return a field's name from the first class or id that says what an element holds."""
    for name in names:
        if found := name_from_words(word for word in class_words(name) if word not in LAYOUT.words):
            return found
    return ""
