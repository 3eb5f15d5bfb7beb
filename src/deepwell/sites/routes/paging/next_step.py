"""Finds the control that leads to the next results, or that there is none."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urldefrag, urlsplit

from deepwell.language import counting, paging
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, clickables, is_bare
from deepwell.sites.routes.paging.continuations import (
    advances_offset,
    follows_counter,
    increments_page_parameter,
    shows_all,
)
from deepwell.sites.routes.paging.next_features import (
    LEAST_SCORE,
    MOST_LABEL_WORDS,
    follows,
    next_features,
    next_score,
)
from deepwell.sites.routes.paging.page_box import button_of, offset_box, page_box
from deepwell.sites.routes.paging.page_numbers import menu_option, page_number_rows
from deepwell.sites.routes.paging.row_actions import acts_on_rows

_LONGEST_PAGER_TEXT = 120


@dataclass(frozen=True)
class NextPage:
    """The control that leads to the next results."""

    element: Element
    url: str | None
    """Where it leads, if it is a plain link."""
    reason: str
    appends: bool = False
    """Whether it adds to the list, as "load more" does, and does not replace it."""
    certain: bool = False
    """Whether page numbers show that there is a further page."""
    tentative: bool = False
    """Whether it may well bring nothing new."""
    typed: str | None = None
    """If it is a box, the number to put in."""
    button: Element | None = None
    """The button of such a box."""

    def __str__(self) -> str:
        return f"<{self.element.tag}> {text_of(self.element)!r} leads on, as {self.reason}"


def next_step(
    view: VisiblePage,
    records: Sequence[Node] = (),
    position: int | None = None,
    label: str | None = None,
    given: int = 0,
) -> NextPage | None:
    """Return the control that leads on from a page, or None.

    `records` are the nodes of the page's results, and `position` its number, where known. `given`
    counts the records up to the end of this page. With a `label`, only the control of that text
    or tooltip is taken.
    """
    controls = [
        control
        for control in clickables(view, set(records))
        if control.element.tag == "link" or view.shows(control.element)
    ]
    if label:
        picked = (c for c in controls if label.casefold() in (c.label, c.hint) and is_usable(c))
        return next(
            (NextPage(control.element, control.url, "the site file says") for control in picked),
            None,
        )
    controls = [control for control in controls if not acts_on_rows(control, records)]
    rows = sorted(page_number_rows(controls, position), key=lambda row: not row.is_sure)
    rows = [row for row in rows if not row.following or is_usable(row.following)]
    if rows and rows[0].is_sure and (following := rows[0].following):
        # Beside numbers, an arrow may skip ten pages.
        return NextPage(following.element, following.url, "the next page number", certain=True)
    ranked = [
        (next_score(c, records), c) for c in controls if next_features(c, records) and is_usable(c)
    ]
    on_last_page = bool(rows) and rows[0].is_sure
    needed = LEAST_SCORE + 2 * on_last_page
    score, best = max(ranked, key=lambda pair: pair[0], default=(0, None))
    if best and score >= needed:
        return NextPage(best.element, best.url, f"it scores {score:.1f} for saying next")
    if on_last_page:
        return None
    if following := next((row.following for row in rows if row.following), None):
        return NextPage(following.element, following.url, "the next of a row of numbers")
    if position and (option := menu_option(view, position)):
        return NextPage(option, None, "the next in a menu of pages", certain=True)
    if position and (step := _next_arrow(controls, records) or _next_in_box(view, position, given)):
        return step
    for control in reversed(controls):
        if _offers_more(control, records) and is_usable(control):
            return NextPage(control.element, control.url, "it offers more records", appends=True)
    return (
        _continuation([c for c in controls if is_usable(c)], position, given) if position else None
    )


def next_elsewhere(view: VisiblePage, records: Sequence[Node]) -> str | None:
    """Return the address of a next page on another site, where a query does not go."""
    here = view.page.url or ""
    for control in clickables(view, set(records)):
        url = control.url
        is_twin = url and not same_site(url, here) and urlsplit(url).path == urlsplit(here).path
        if is_twin and next_score(control, records) >= LEAST_SCORE:
            return url
    return None


def _next_arrow(controls: Sequence[Clickable], records: Sequence[Node]) -> NextPage | None:
    """Return the forward one of two or four wordless buttons, near a text like "1-10 of 37"."""
    groups: dict[Node | None, list[Clickable]] = {}
    for control in controls:
        if not control.label and not control.hint and control.context != "other":
            parent = control.element.parent
            is_wrapped = parent is not None and len(parent.select("a, button")) == 1
            groups.setdefault(parent.parent if parent and is_wrapped else parent, []).append(
                control
            )
    for holder, group in groups.items():
        if not holder or len(group) not in (2, 4):
            continue
        forward = group[len(group) // 2]
        near = (text_of(node).casefold() for node in (holder, holder.parent) if node)
        counters = (text for text in near if len(text) <= _LONGEST_PAGER_TEXT)
        is_counted = any(counting.SPAN_OF.search(t) or counting.PAGE_OF.search(t) for t in counters)
        is_pager = is_counted or (forward.context == "pager" and follows(forward.element, records))
        if is_pager and is_usable(forward) and not paging.NAMED_BACK.search(forward.names):
            return NextPage(forward.element, forward.url, "the forward arrow of a pager")
    return None


def _next_in_box(view: VisiblePage, position: int, given: int) -> NextPage | None:
    box, last = page_box(view, position) or (None, None)
    typed = position + 1 if box else given + 1
    box = box or (offset_box(view) if given else None)
    if not box or (last and position >= last):
        return None
    button = button_of(box)
    if (
        button
        and not Clickable(button, text_of(button) or button.attr("value") or "", view).is_safe
    ):
        return None
    return NextPage(
        box,
        None,
        "the box that says where to go on",
        certain=bool(last),
        tentative=not last,
        typed=str(typed),
        button=button,
    )


def _continuation(controls: list[Clickable], position: int, given: int) -> NextPage | None:
    for control in controls:
        if increments_page_parameter(control, position) or follows_counter(control, position):
            return NextPage(control.element, control.url, "it asks for the next page number")
    for control in controls:
        if advances_offset(control, given):
            return NextPage(control.element, control.url, "it moves the offset on", tentative=True)
    for control in controls if position == 1 else ():
        if shows_all(control):
            reason = "it shows all records"
            return NextPage(control.element, control.url, reason, appends=True, tentative=True)
    return None


def is_usable(control: Clickable) -> bool:
    """Return whether a control can be pressed, is safe to press, and stays on the site."""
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


def _offers_more(control: Clickable, records: Sequence[Node]) -> bool:
    said = control.label or control.hint
    worded = paging.MORE.search(said) and len(said.split()) <= MOST_LABEL_WORDS
    if not (worded or paging.NAMED_MORE.search(control.names)) or paging.ELSEWHERE.search(said):
        return False
    apart = "aside, header" if paging.CLEARLY_MORE.search(said) else "aside, header, body > footer"
    if control.context == "other" or control.element.closest(apart):
        return False
    if control.url and control.view.page.url:
        same_path = urlsplit(control.url).path == urlsplit(control.view.page.url).path
        return control.looks_paged or (same_path and follows(control.element, records))
    return bool(paging.CLEARLY_MORE.search(f"{said} {control.names}")) or follows(
        control.element, records
    )
