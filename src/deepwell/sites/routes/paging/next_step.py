"""Ranks the controls that may lead to the next results. The page that each brings decides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urldefrag, urlsplit

from deepwell.language import counting, paging
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, clickables, is_bare
from deepwell.sites.routes.paging.continuations import (
    asks_for_next_page,
    follows_counter,
    may_continue,
    request_changes,
    shows_all,
)
from deepwell.sites.routes.paging.next_features import (
    LEAST_SCORE,
    MOST_LABEL_WORDS,
    follows,
    next_features,
    next_score,
)
from deepwell.sites.routes.paging.page_box import button_of, next_offset, offset_box, page_box
from deepwell.sites.routes.paging.page_numbers import menu_option, page_number_rows
from deepwell.sites.routes.paging.row_actions import acts_on_rows

_LONGEST_PAGER_TEXT = 120
_MOST_CANDIDATES = 3
# Page numbers that show the last page outweigh a "next" by this much.
_LAST_PAGE_MARGIN = 2


@dataclass(frozen=True)
class NextPage:
    """A control that may lead to the next results."""

    element: Element
    url: str | None
    """Where it leads, if it is a plain link."""
    reason: str
    appends: bool = False
    """Whether it adds to the list, as "load more" does, and does not replace it."""
    certain: bool = False
    """Whether page numbers show that there is a further page."""
    tentative: bool = False
    """Whether nothing says that it turns the page, so that it may well bring nothing new."""
    is_unmarked: bool = False
    """Whether not even a name or its place in a pager tells it from a filter's link."""
    typed: str | None = None
    """If it is a box, the number to put in."""
    button: Element | None = None
    """The button of such a box."""

    @property
    def kind(self) -> str:
        """Return what this control has in common with the same one on the list's other pages."""
        if self.url:
            address = urlsplit(self.url)
            form = f"{address.path} {sorted(name for name, _ in parse_qsl(address.query))}"
        else:
            form = f"{self.element.tag} {text_of(self.element)} {self.element.attr('class')}"
        return re.sub(r"\d+", "", f"{self.reason}: {form}")

    def __str__(self) -> str:
        return f"<{self.element.tag}> {text_of(self.element)!r} may lead on, as {self.reason}"


def next_step(
    view: VisiblePage,
    records: Sequence[Node] = (),
    position: int | None = None,
    label: str | None = None,
    given: int = 0,
) -> NextPage | None:
    """Return the likeliest of `next_controls`, or None."""
    return next(_candidates(view, records, position, label, given), None)


def next_controls(
    view: VisiblePage, records: Sequence[Node], position: int, label: str | None, given: int
) -> list[NextPage]:
    """Return the safe controls that may lead on from a page, the likeliest first.

    `records` are the nodes of the page's results, and `position` its number. `given` counts the
    records up to the end of this page. With a `label`, only the control of that text or tooltip is
    taken.
    """
    return list(_candidates(view, records, position, label, given))


def distinct(controls: Sequence[NextPage]) -> list[NextPage]:
    """Return the first few controls, without those that do the same as an earlier one."""
    kept: list[NextPage] = []
    for control in controls:
        if not any(_do_the_same(control, earlier) for earlier in kept):
            kept.append(control)
    return kept[:_MOST_CANDIDATES]


def _do_the_same(one: NextPage, other: NextPage) -> bool:
    if one.url and other.url:
        first, second = urlsplit(one.url), urlsplit(other.url)
        is_same_query = sorted(parse_qsl(first.query)) == sorted(parse_qsl(second.query))
        return first.path == second.path and is_same_query
    return one.element == other.element or one.kind == other.kind


def objection_to(
    pressed: NextPage, view: VisiblePage, records: Sequence[Node], position: int
) -> str | None:
    """Return what shows that the page which a control has brought is not number `position`."""
    controls = _shown_controls(view, records)
    rows = page_number_rows(controls, None)
    if any(row.is_sure and row.counts_pages and row.current > position for row in rows):
        return "it skips a page"
    label = text_of(pressed.element).casefold()
    # A pager's link moves on with the page, where that of a tab or a filter stays.
    same = (c for c in controls if pressed.url and c.url == pressed.url and c.label == label)
    if any(not control.looks_paged for control in same):
        return "it has the same link again"
    return None


def _shown_controls(view: VisiblePage, records: Sequence[Node]) -> list[Clickable]:
    controls = clickables(view, set(records))
    return [c for c in controls if c.element.tag == "link" or view.shows(c.element)]


def _candidates(
    view: VisiblePage, records: Sequence[Node], position: int | None, label: str | None, given: int
) -> Iterator[NextPage]:
    controls = _shown_controls(view, records)
    if label:
        picked = [c for c in controls if label.casefold() in (c.label, c.hint) and is_usable(c)]
        yield from (NextPage(c.element, c.url, "the site file says") for c in picked[:1])
        return
    controls = [control for control in controls if not acts_on_rows(control, records)]
    rows = sorted(page_number_rows(controls, position), key=lambda row: not row.is_sure)
    rows = [row for row in rows if not row.following or is_usable(row.following)]
    following = next((row.following for row in rows if row.following), None)
    has_pager = bool(rows) and rows[0].is_sure
    if has_pager and not rows[0].following:
        yield from _saying_next(controls, records, LEAST_SCORE + _LAST_PAGE_MARGIN)
        return
    # Beside numbers, an arrow may skip ten pages.
    if following and has_pager:
        yield NextPage(following.element, following.url, "the next page number", certain=True)
    yield from _saying_next(controls, records, LEAST_SCORE, is_first_choice=not has_pager)
    if following and not has_pager:
        yield NextPage(following.element, following.url, "the next of a row of numbers")
    if position:
        yield from _by_position(view, controls, records, position, given)
    for control in reversed(controls):
        if _offers_more(control, records) and is_usable(control):
            yield NextPage(control.element, control.url, "it offers more records", appends=True)
            break
    if position:
        yield from _by_request(controls, records, position, given)


def _saying_next(
    controls: Sequence[Clickable],
    records: Sequence[Node],
    least_score: float,
    *,
    is_first_choice: bool = True,
) -> Iterator[NextPage]:
    """Yield the controls whose words or signs say "next", the clearest first."""
    scores = {c: next_score(c, records) for c in controls if next_features(c, records)}
    ranked = sorted(scores, key=lambda control: -scores[control])
    for control in ranked:
        if scores[control] < least_score or not is_usable(control):
            continue
        # Beside any other way on, "»" leads to the last page.
        if is_first_choice or "double_arrow" not in next_features(control, records):
            yield NextPage(control.element, control.url, "it says next")
        is_first_choice = False


def _by_position(
    view: VisiblePage,
    controls: Sequence[Clickable],
    records: Sequence[Node],
    position: int,
    given: int,
) -> Iterator[NextPage]:
    """Yield the pagers that have no word for "next": a menu, bare arrows and a box."""
    if option := menu_option(view, position):
        yield NextPage(option, None, "the next in a menu of pages", certain=True)
    if arrow := _next_arrow(controls, records):
        yield arrow
    if box := _next_in_box(view, position, len(records), given):
        yield box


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


def _next_in_box(view: VisiblePage, position: int, shown: int, given: int) -> NextPage | None:
    box, last = page_box(view, position) or (None, None)
    typed = position + 1
    if not box and given and (box := offset_box(view)):
        typed = next_offset(box, shown, given)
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


def _by_request(
    controls: Sequence[Clickable], records: Sequence[Node], position: int, given: int
) -> Iterator[NextPage]:
    """Yield the controls whose requests look like that of a next page."""
    requests = [request for request in map(request_changes, controls) if request]
    numbered = [request.control for request in requests if asks_for_next_page(request, position)]
    counted = [control for control in controls if follows_counter(control, position)]
    for control in filter(is_usable, [*numbered, *counted]):
        yield NextPage(control.element, control.url, "it asks for the next page number")
    continuing = [r.control for r in requests if may_continue(r, records, position, given)]
    continuing.sort(key=lambda control: not control.looks_paged)
    for control in filter(is_usable, continuing):
        reason, is_unmarked = "its address counts on", not control.looks_paged
        yield NextPage(
            control.element, control.url, reason, tentative=True, is_unmarked=is_unmarked
        )
    showing_all = [request.control for request in requests if position == 1 and shows_all(request)]
    for control in filter(is_usable, showing_all):
        reason = "it shows all records"
        yield NextPage(control.element, control.url, reason, appends=True, tentative=True)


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
