"""Finds the control that leads to the next results, or that there is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urldefrag, urlsplit

from deepwell.language import paging
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.paging.clickables import Clickable, is_bare, pressables
from deepwell.sites.paging.continuations import counts_on, follows_counter, moves_on, shows_all
from deepwell.sites.paging.page_numbers import menu_option, numberings

_ENOUGH_EVIDENCE = 4
_MOST_LABEL_WORDS = 5
# How far up from the records a "show more" may stand and still be about them.
_LEVELS_FROM_RECORDS = 4


@dataclass(frozen=True)
class Step:
    element: Element
    url: str | None
    """Where it leads, if it is a plain link."""
    adds: bool = False
    """Whether it adds to the list, as "load more" does, and does not replace it."""
    promised: bool = False
    """Whether page numbers show that there is a further page."""
    tentative: bool = False
    """Whether it may well bring nothing new."""


def next_step(
    view: VisiblePage,
    records: Sequence[Node] = (),
    position: int | None = None,
    label: str | None = None,
    given: int = 0,
) -> Step | None:
    """`records` are the nodes of the page's results, and `position` its number, where known.

    `given` counts the records up to the end of this page. With a `label`, only the control of that
    text or tooltip is taken.
    """
    controls = [
        c
        for c in pressables(view, set(records))
        if c.element.tag == "link" or view.shows(c.element)
    ]
    if label:
        picked = (c for c in controls if label.casefold() in (c.label, c.hint) and _usable(c))
        return next((Step(control.element, control.url) for control in picked), None)
    rows = sorted(numberings(controls, position), key=lambda row: not row.is_sure)
    rows = [row for row in rows if not row.following or _usable(row.following)]
    if rows and rows[0].is_sure and (following := rows[0].following):
        # Beside numbers, an arrow may skip ten pages.
        return Step(following.element, following.url, promised=True)
    ranked = [(found, c) for c in controls if (found := _evidence(c, records)) and _usable(c)]
    on_last_page = bool(rows) and rows[0].is_sure
    needed = _ENOUGH_EVIDENCE + 2 * on_last_page
    evidence, best = max(ranked, key=lambda pair: pair[0], default=(0, None))
    if best and evidence >= needed:
        return Step(best.element, best.url)
    if on_last_page:
        return None
    if following := next((row.following for row in rows if row.following), None):
        return Step(following.element, following.url)
    if position and (option := menu_option(view, position)):
        return Step(option, None, promised=True)
    for control in reversed(controls):
        if _offers_more(control, records) and _usable(control):
            return Step(control.element, control.url, adds=True)
    return _continuation([c for c in controls if _usable(c)], position, given) if position else None


def next_elsewhere(view: VisiblePage, records: Sequence[Node]) -> str | None:
    """The address of a next page on another site, where a query does not go."""
    here = view.page.url or ""
    for control in pressables(view, set(records)):
        url = control.url
        is_twin = url and not same_site(url, here) and urlsplit(url).path == urlsplit(here).path
        if is_twin and _evidence(control, records) >= _ENOUGH_EVIDENCE:
            return url
    return None


def _continuation(controls: list[Clickable], position: int, given: int) -> Step | None:
    for control in controls:
        if counts_on(control, position) or follows_counter(control, position):
            return Step(control.element, control.url)
    for control in controls:
        if moves_on(control, given):
            return Step(control.element, control.url, tentative=True)
    whole = (control for control in controls if position == 1 and shows_all(control))
    return next((Step(c.element, c.url, adds=True, tentative=True) for c in whole), None)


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


def _evidence(control: Clickable, records: Sequence[Node]) -> float:
    """How strongly a control says "next page"."""
    label, hint = control.label, control.hint
    text = re.sub(r"[\W_]+", " ", label).strip()
    symbols = re.sub(r"[\w\s\[\]().]", "", label)
    said = f"{text} {hint}"
    rel = "next" in (control.element.attr("rel") or "").lower().split()
    if paging.NEXT.search(text) and len(text.split()) <= _MOST_LABEL_WORDS:
        # "Next" and "Next 20 results" are paging; "Next generation" is a title.
        rest = re.sub(r"\d+|" + paging.NEXT.pattern, "", text).strip()
        evidence = 5.0 if not rest or paging.PAGE_NOUNS.search(rest) else 2.5
    elif paging.OLDER.search(text):
        evidence = 2.5
    elif paging.LAST.search(said) or (paging.PREVIOUS.search(said) and not rel):
        return 0
    elif not text and paging.NEXT.search(hint):
        evidence = 4.5
    elif not text and len(symbols) == 1 and symbols in paging.ARROWS:
        evidence = 4 if _follows(control.element, records) else 3
    elif not text and symbols in paging.DOUBLE_ARROWS:
        evidence = 2.5
    else:
        evidence = 0
    # In right-to-left text the arrow beside "next" points left, so the word outranks it.
    points_back = any(c in paging.BACK_ARROWS for c in symbols) and not paging.NEXT.search(text)
    backward = points_back or paging.NAMED_BACK.search(control.names)
    named = paging.NAMED_NEXT.search(control.names) and not backward
    evidence += 3 * rel + (0 if not named else 1.5 if evidence else 2.5)
    if not evidence or paging.ELSEWHERE.search(said):
        return 0
    evidence += 2 * control.looks_paged - 5 * (control.setting == "other") - is_bare(control)
    return evidence + (control.setting == "pager")


def _offers_more(control: Clickable, records: Sequence[Node]) -> bool:
    said = control.label or control.hint
    worded = paging.MORE.search(said) and len(said.split()) <= _MOST_LABEL_WORDS
    if not (worded or paging.NAMED_MORE.search(control.names)) or paging.ELSEWHERE.search(said):
        return False
    if control.setting == "other" or control.element.closest("aside, header, body > footer"):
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
