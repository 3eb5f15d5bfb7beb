"""Reads a row of page numbers: which is the current page, and which control follows it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urldefrag

from deepwell.language import paging
from deepwell.pages.tree import Element, Text
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, is_bare, names_of

_SMALLEST_YEAR = 1800
_MOST_PAGER_TEXTS = 1500
_MOST_PAGER_PROSE = 300


@dataclass(frozen=True)
class PageNumberRow:
    """A row of page numbers."""

    current: int
    following: Clickable | None
    """None on the last page."""
    is_sure: bool
    """Whether it is plainly a pager, and plainly shows its current page."""
    counts_pages: bool
    """Whether its numbers are those of pages, and not ranges of rows such as "21-40"."""


def page_number(label: str) -> tuple[int, int] | None:
    """Return the first and last number that a label stands for."""
    match = paging.PAGE_LABEL.fullmatch(label)
    if not match or re.search(r"[$€£%+★]", label):
        return None
    first = int(match[1].replace(",", ""))
    return first, int(match[2] or first)


def page_number_rows(
    controls: Sequence[Clickable], position: int | None
) -> Iterator[PageNumberRow]:
    """Yield each row of numbers on the page. `position` stands in where none is marked current."""
    numbered = [control for control in controls if page_number(control.label)]
    done: set[Element] = set()
    for control in numbered:
        if control.element in done or control.context == "other":
            continue
        holder = _holder(control.element)
        row = [c for c in numbered if holder and holder in islice(c.element.ancestors, 5)]
        done.update(c.element for c in row)
        if holder and (number_row := _read_row(holder, row, controls, position)):
            yield number_row


def _holder(element: Element) -> Element | None:
    """Return the nearest ancestor that holds another page number."""
    for ancestor in islice(element.ancestors, 4):
        if not isinstance(ancestor, Element):
            break
        texts = list(islice(ancestor.stripped_strings, _MOST_PAGER_TEXTS))
        if sum(len(text) for text in texts if not page_number(text)) > _MOST_PAGER_PROSE:
            break
        texts += [box.attr("value") or "" for box in ancestor.select("input:not([type=hidden])")]
        if sum(bool(page_number(text.casefold())) for text in texts) > 1:
            return ancestor
    return element.parent if isinstance(element.parent, Element) else None


def _read_row(
    holder: Element, row: list[Clickable], controls: Sequence[Clickable], position: int | None
) -> PageNumberRow | None:
    spans = {control: span for control in row if (span := page_number(control.label))}
    if holder.select_one("th, caption") and 28 <= len(_plain_numbers(holder, [])) <= 31:
        return None  # A calendar.
    stated = [spans[control] for control in row if _has_aria_current(control.element)]
    marked = stated or [spans[control] for control in row if is_current(control)]
    if not marked or len(marked) > 2:
        pressed = [control for control in row if not is_bare(control)]
        firsts = {spans[control][0] for control in pressed}
        lasts = {spans[control][1] for control in pressed}
        marked = [
            span
            for span in _plain_numbers(holder, pressed)
            if span[0] not in firsts and (span[1] + 1 in firsts or span[0] - 1 in lasts)
        ]
        # "Page 4 of 9" may stand beside the row, and 9 is not the current page.
        marked.sort(key=lambda span: span[1] + 1 not in firsts)
    paged = any(control.looks_paged for control in row)
    if not marked and not (paged and position):
        return None
    current = marked[0][1] if marked else position or 1
    are_single = all(first == last for first, last in spans.values())
    if position and are_single and current - position >= _SMALLEST_YEAR - 1:
        return None  # Years, which may each have pages of their own.
    live = [c for c in row if not c.is_disabled and (c.view.page.scripted or not is_bare(c))]
    following = next((control for control in live if spans[control][0] == current + 1), None)
    if not following and any(first > current for first, _ in spans.values()):
        return None
    following = following or _ellipsis_after(row[-1], holder, controls)
    return PageNumberRow(
        current, following, is_sure=paged and bool(marked), counts_pages=are_single
    )


def _has_aria_current(element: Element) -> bool:
    return element.closest("[aria-current]:not([aria-current=false])") is not None


def is_current(control: Clickable) -> bool:
    """Return whether a control is marked as the current one, or leads to this very page."""
    element, url = control.element, control.view.page.url
    if _has_aria_current(element):
        return True
    parent = element.parent
    names = names_of(element)
    if isinstance(parent, Element) and parent.text.strip() == element.text.strip():
        names += f" {names_of(parent)}"
    here = bool(url and control.url and urldefrag(control.url).url == urldefrag(url).url)
    return here or bool(paging.NAMED_CURRENT.search(names)) or element.attr("disabled") is not None


def _plain_numbers(holder: Element, pressed: list[Clickable]) -> list[tuple[int, int]]:
    elements = {control.element for control in pressed}
    texts = (
        node.data.strip().casefold()
        for node in holder.descendants
        if isinstance(node, Text)
        and elements.isdisjoint(islice(node.ancestors, 3))
        and not node.closest("select")
    )
    pieces = (piece for text in texts for piece in (text, text.rpartition(":")[2].strip()))
    return list(dict.fromkeys(span for piece in pieces if (span := page_number(piece))))


def _ellipsis_after(
    last: Clickable, holder: Element, controls: Sequence[Clickable]
) -> Clickable | None:
    """Return the dots in `9 10 ...`, which lead to page 11."""
    for control in controls[controls.index(last) + 1 :][:2]:
        dots = control.label in ("...", "…") and not is_bare(control) and not control.is_disabled
        if dots and holder in control.element.ancestors:
            return control
    return None


def menu_option(view: VisiblePage, position: int) -> Element | None:
    """Return the option after the current page, in a select of page numbers."""
    for menu in view.page.document.iter_elements("select"):
        options = list(menu.iter_elements("option"))
        spans = [
            page_number(option.text.strip().casefold().partition(" of ")[0]) for option in options
        ]
        counts_up = spans == [(number, number) for number in range(1, len(options) + 1)]
        around = menu.parent.text.replace(menu.text, " ")[:80] if menu.parent else ""
        named = f"{names_of(menu)} {menu.attr('aria-label')} {around}".casefold()
        is_pages = paging.NAMED_PAGE.search(named) and not paging.NAMED_PAGE_SIZE.search(named)
        if counts_up and is_pages and position < len(options) and view.shows(menu):
            return options[position]
    return None
