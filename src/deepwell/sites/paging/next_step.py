"""Finds the control that leads to the next results, or that there is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urldefrag, urlsplit

from deepwell.language import paging
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.paging.clickables import Clickable, clickables, is_bare
from deepwell.sites.paging.continuations import (
    advances_offset,
    follows_counter,
    increments_page_parameter,
    shows_all,
)
from deepwell.sites.paging.page_numbers import menu_option, page_number_rows

_LEAST_SCORE = 4
_MOST_LABEL_WORDS = 5
# How far up from the records a "show more" may stand and still be about them.
_LEVELS_FROM_RECORDS = 4


@dataclass(frozen=True)
class NextPage:
    element: Element
    url: str | None
    """Where it leads, if it is a plain link."""
    appends: bool = False
    """Whether it adds to the list, as "load more" does, and does not replace it."""
    certain: bool = False
    """Whether page numbers show that there is a further page."""
    tentative: bool = False
    """Whether it may well bring nothing new."""


def next_step(
    view: VisiblePage,
    records: Sequence[Node] = (),
    position: int | None = None,
    label: str | None = None,
    given: int = 0,
) -> NextPage | None:
    """`records` are the nodes of the page's results, and `position` its number, where known.

    `given` counts the records up to the end of this page. With a `label`, only the control of that
    text or tooltip is taken.
    """
    controls = [
        c
        for c in clickables(view, set(records))
        if c.element.tag == "link" or view.shows(c.element)
    ]
    if label:
        picked = (c for c in controls if label.casefold() in (c.label, c.hint) and _usable(c))
        return next((NextPage(control.element, control.url) for control in picked), None)
    rows = sorted(page_number_rows(controls, position), key=lambda row: not row.is_sure)
    rows = [row for row in rows if not row.following or _usable(row.following)]
    if rows and rows[0].is_sure and (following := rows[0].following):
        # Beside numbers, an arrow may skip ten pages.
        return NextPage(following.element, following.url, certain=True)
    ranked = [(found, c) for c in controls if (found := _next_score(c, records)) and _usable(c)]
    on_last_page = bool(rows) and rows[0].is_sure
    needed = _LEAST_SCORE + 2 * on_last_page
    score, best = max(ranked, key=lambda pair: pair[0], default=(0, None))
    if best and score >= needed:
        return NextPage(best.element, best.url)
    if on_last_page:
        return None
    if following := next((row.following for row in rows if row.following), None):
        return NextPage(following.element, following.url)
    if position and (option := menu_option(view, position)):
        return NextPage(option, None, certain=True)
    for control in reversed(controls):
        if _offers_more(control, records) and _usable(control):
            return NextPage(control.element, control.url, appends=True)
    return _continuation([c for c in controls if _usable(c)], position, given) if position else None


def next_elsewhere(view: VisiblePage, records: Sequence[Node]) -> str | None:
    """The address of a next page on another site, where a query does not go."""
    here = view.page.url or ""
    for control in clickables(view, set(records)):
        url = control.url
        is_twin = url and not same_site(url, here) and urlsplit(url).path == urlsplit(here).path
        if is_twin and _next_score(control, records) >= _LEAST_SCORE:
            return url
    return None


def _continuation(controls: list[Clickable], position: int, given: int) -> NextPage | None:
    for control in controls:
        if increments_page_parameter(control, position) or follows_counter(control, position):
            return NextPage(control.element, control.url)
    for control in controls:
        if advances_offset(control, given):
            return NextPage(control.element, control.url, tentative=True)
    whole = (control for control in controls if position == 1 and shows_all(control))
    return next((NextPage(c.element, c.url, appends=True, tentative=True) for c in whole), None)


def _usable(control: Clickable) -> bool:
    page, url = control.view.page, control.url
    if control.is_disabled or not control.is_safe or (is_bare(control) and not page.scripted):
        return False
    if url and page.url:
        here = urldefrag(url).url == urldefrag(page.url).url
        # Scripts act on a link to the page itself, and a POST's page has its form's address.
        return same_site(url, page.url) and (
            not here or page.scripted or bool(control.element.attr("onclick"))
        )
    return True


def _next_score(control: Clickable, records: Sequence[Node]) -> float:
    """How strongly a control says "next page"."""
    label, hint = control.label, control.hint
    text = re.sub(r"[\W_]+", " ", label).strip()
    symbols = re.sub(r"[\w\s\[\]().]", "", label)
    said = f"{text} {hint}"
    rel = "next" in (control.element.attr("rel") or "").lower().split()
    if paging.NEXT.search(text) and len(text.split()) <= _MOST_LABEL_WORDS:
        # "Next" and "Next 20 results" are paging; "Next generation" is a title.
        rest = re.sub(r"\d+|" + paging.NEXT.pattern, "", text).strip()
        score = 5.0 if not rest or paging.PAGE_NOUNS.search(rest) else 2.5
    elif paging.OLDER.search(text):
        score = 2.5
    elif paging.LAST.search(said) or (paging.PREVIOUS.search(said) and not rel):
        return 0
    elif not text and paging.NEXT.search(hint):
        score = 4.5
    elif not text and len(symbols) == 1 and symbols in paging.ARROWS:
        score = 4 if _follows(control.element, records) else 3
    elif not text and symbols in paging.DOUBLE_ARROWS:
        score = 2.5
    else:
        score = 0
    # In right-to-left text the arrow beside "next" points left, so the word outranks it.
    points_back = any(c in paging.BACK_ARROWS for c in symbols) and not paging.NEXT.search(text)
    backward = points_back or paging.NAMED_BACK.search(control.names)
    named = paging.NAMED_NEXT.search(control.names) and not backward
    score += 3 * rel + (0 if not named else 1.5 if score else 2.5)
    if not score or paging.ELSEWHERE.search(said):
        return 0
    score += 2 * control.looks_paged - 5 * (control.context == "other") - is_bare(control)
    return score + (control.context == "pager")


def _offers_more(control: Clickable, records: Sequence[Node]) -> bool:
    said = control.label or control.hint
    worded = paging.MORE.search(said) and len(said.split()) <= _MOST_LABEL_WORDS
    if not (worded or paging.NAMED_MORE.search(control.names)) or paging.ELSEWHERE.search(said):
        return False
    if control.context == "other" or control.element.closest("aside, header, body > footer"):
        return False
    if control.url and control.view.page.url:
        same_path = urlsplit(control.url).path == urlsplit(control.view.page.url).path
        return control.looks_paged or (same_path and _follows(control.element, records))
    return bool(paging.CLEARLY_MORE.search(f"{said} {control.names}")) or _follows(
        control.element, records
    )


def _follows(element: Element, records: Sequence[Node]) -> bool:
    """Whether the element stands close after the last record."""
    if not records:
        return False
    lineage = {element, *element.ancestors}
    near = [records[-1], *records[-1].ancestors][: _LEVELS_FROM_RECORDS + 1]
    return any(not lineage.isdisjoint(node.next_siblings) for node in near)
