"""The features that say that a control leads to the next page."""

import re
from collections.abc import Sequence

from deepwell.language import paging
from deepwell.pages.tree import Element, Node
from deepwell.scoring import Features, Model
from deepwell.sites.routes.paging.clickables import Clickable, is_bare

NEXT_LINKS = Model("next_links")
LEAST_SCORE = 4
"""What a control must score to be taken for the next page."""
MOST_LABEL_WORDS = 5
# How far up from the records a control may stand and still be about them.
_LEVELS_FROM_RECORDS = 4


def next_score(control: Clickable, records: Sequence[Node]) -> float:
    """Return how strongly a control says "next page"."""
    return -NEXT_LINKS.cost(next_features(control, records))


def next_features(control: Clickable, records: Sequence[Node]) -> Features:
    """Return a control's features, or none if it does not lead forward."""
    text = re.sub(r"[\W_]+", " ", control.label).strip()
    symbols = re.sub(r"[\w\s\[\]().]", "", control.label)
    said = f"{text} {control.hint}"
    rel = "next" in (control.element.attr("rel") or "").lower().split()
    label = _worded(text)
    if not label and (paging.LAST.search(said) or (paging.PREVIOUS.search(said) and not rel)):
        return {}
    label = label if text else _wordless(control, symbols, records)
    # In right-to-left text the arrow beside "next" points left, so the word outranks it.
    points_back = any(c in paging.BACK_ARROWS for c in symbols) and not paging.NEXT.search(text)
    backward = points_back or paging.NAMED_BACK.search(control.names)
    named = bool(paging.NAMED_NEXT.search(control.names)) and not backward
    if not (label or rel or named) or paging.ELSEWHERE.search(said):
        return {}
    return {
        **({label: 1} if label else {}),
        "rel_next": rel,
        "named_next_beside_label" if label else "named_next_alone": named,
        "address_looks_paged": control.looks_paged,
        "in_pager": control.context == "pager",
        "in_other_widget": control.context == "other",
        "neither_link_nor_button": is_bare(control),
    }


def _worded(text: str) -> str:
    """Return the feature for the words of a label, if they have one."""
    if paging.NEXT.search(text) and len(text.split()) <= MOST_LABEL_WORDS:
        # "Next" and "Next 20 results" are paging; "Next generation" is a title.
        rest = re.sub(r"\d+|" + paging.NEXT.pattern, "", text).strip()
        return "says_next" if not rest or paging.PAGE_NOUNS.search(rest) else "says_next_and_more"
    return "says_older" if paging.OLDER.search(text) else ""


def _wordless(control: Clickable, symbols: str, records: Sequence[Node]) -> str:
    """Return the feature for a control's tooltip or arrow, if it has one."""
    if paging.NEXT.search(control.hint):
        return "tooltip_says_next"
    if len(symbols) == 1 and symbols in paging.ARROWS:
        return "arrow_after_list" if follows(control.element, records) else "arrow"
    return "double_arrow" if symbols in paging.DOUBLE_ARROWS else ""


def follows(element: Element, records: Sequence[Node]) -> bool:
    """Return whether the element stands close after the last record."""
    if not records:
        return False
    lineage = {element, *element.ancestors}
    near = [records[-1], *records[-1].ancestors][: _LEVELS_FROM_RECORDS + 1]
    return any(not lineage.isdisjoint(node.next_siblings) for node in near)
