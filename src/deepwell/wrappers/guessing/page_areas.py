"""Tells a page's content from its menus, sidebars, footers and hidden parts, by their markup."""

from math import exp
from typing import NamedTuple

from deepwell.language import markup
from deepwell.pages.hidden import is_hidden_by_markup
from deepwell.scoring import Model
from deepwell.shares import MAJORITY
from deepwell.wrappers.index.page_index import IndexedNode

PENALTIES = Model("region_penalties")
_BOILERPLATE_TAGS = frozenset({"nav", "footer", "header", "aside", "dialog", "select"})
_BOILERPLATE_ROLES = frozenset(
    "navigation menu menubar contentinfo banner complementary tablist dialog".split()  # noqa: SIM905
)


class AncestorContext(NamedTuple):
    """What the elements around a row say of it."""

    weight: float
    """1 in the page's content, and less in boilerplate or hidden markup."""
    says_results: bool
    """Whether the class or id of one of the nearest names a list of results."""


def discount(**features: float) -> float:
    """Return the factor by which these penalties lower a score. It is 1 for none."""
    return exp(-PENALTIES.cost(features))


def ancestor_context(start: IndexedNode) -> AncestorContext:
    """Return what a row's own markup and that of its ancestors say of it."""
    weight, is_named = 1.0, False
    whole = len(start.page_index.text)
    for height, node in enumerate(start.ancestors_or_self()):
        if node.tag in ("body", "html"):
            break
        names, role = [*node.classes, node.element.attr("id") or ""], node.element.attr("role")
        says_results = markup.RESULT_LIST.search(*names)
        by_tag = node.tag in _BOILERPLATE_TAGS
        by_name = node.tag != "article" and markup.BOILERPLATE.search(*names)
        is_boilerplate = by_tag or by_name or role in _BOILERPLATE_ROLES
        if is_hidden_by_markup(node.element):
            weight = min(weight, discount(hidden=1))
        # "with-sidebar" on a container of the whole page says nothing about what is in it.
        if is_boilerplate and not (says_results and height <= 1):
            wraps_page = not by_tag and height > 2 and node.text_length > MAJORITY * whole
            weight = min(weight, discount(in_boilerplate=not wraps_page))
        is_named |= says_results and height <= 3
    return AncestorContext(weight, is_named)
