"""What the rest of a page says about a list: whether it is furniture, hidden, or the results."""

import re
from collections.abc import Collection

from deepwell.language.messages import says_no_results
from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element
from deepwell.wrappers.learning.sheet import Sheet, Spot, words_of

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
_LONGEST_MESSAGE = 150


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


def is_within(spot: Spot, elements: Collection[Element]) -> bool:
    return bool(elements) and any(outer.element in elements for outer in spot.lineage())


def setting_of(start: Spot) -> tuple[float, bool]:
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


def says_nothing_found(sheet: Sheet) -> bool:
    messages = (
        spot
        for spot in sheet.spots
        if spot.tag in BLOCK_TAGS and 0 < spot.length <= _LONGEST_MESSAGE and spot.size <= 4
    )
    return any(says_no_results(spot.text) and setting_of(spot)[0] == 1 for spot in messages)
