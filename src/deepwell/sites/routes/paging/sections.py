"""Finds the other sections of a list: tabs, letters, years, and groups with their own "more"."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from deepwell.language import forms, paging
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.model import SectionStep
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.paging.next_step import is_usable
from deepwell.sites.routes.paging.page_numbers import is_current

_COUNTED = regex(r"(.*?)\s*[(\[]?(\d[\d,.]*)[)\]]?|(\d[\d,.]*) (.+)")
_LETTER = regex(r"[^\W\d_](?: ?[-–] ?[^\W\d_])?|0 ?[-–] ?9|#")
_YEAR = regex(r"(?:1[89]|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?")
_TABS = "[role=tablist], [class*=tabs i], [id*=tabs i], [class*=tablist i], [class*=nav-pills]"
_TAB = "[role=tab], [role=tab] *"
_FEWEST_LETTERS = 2
_LEVELS_TO_A_ROW = 3
_LEVELS_FROM_THE_LIST = 6


@dataclass(frozen=True)
class Sections:
    """The sections of a list that its first page does not show."""

    others: Sequence[SectionStep] = ()
    is_overview: bool = False
    """Whether the page shows only the start of each."""
    total: int | None = None
    """The sum of their counts and the page's own, if each has one."""


def find_sections(
    view: VisiblePage,
    records: Sequence[Node],
    kept: Collection[tuple[str, str]],
    asked: Collection[str],
    total: int | None,
) -> Sections:
    """Return the sections that a first page leads to.

    A link must keep the `kept` parameters, or it is another query. So is a control whose current
    one is among the `asked` values, as match keys. `total` is what the page states.
    """
    controls = [c for c in clickables(view, set(records)) if view.shows(c.element) and c.label]
    if groups := [c for c in _more_links(controls, records) if _keeps(c, kept)]:
        sections = (SectionStep(label=c.label, url=c.url, must_have_records=True) for c in groups)
        return Sections(list(sections), is_overview=True)
    for holder, row in _rows(controls, records):
        current = _current(holder, row)
        labels = list(dict.fromkeys([*filter(None, [current]), *(c.label for c in row)]))
        names, counts = zip(*map(_split_count, labels), strict=True)
        has_all = any(map(_means_all, labels))
        their_total = sum(filter(None, counts)) if None not in counts and not has_all else None
        if current:
            is_partial = not _means_all(current) and match_key(names[0]) not in asked
            is_counted_off = _LETTER.fullmatch(names[0]) or _YEAR.fullmatch(names[0])
            if not is_counted_off and set(counts) == {None}:
                is_partial &= _may_be_partial(holder, row, total, None)
        else:
            is_partial = _may_be_partial(holder, row, total, their_total) and not has_all
            is_partial &= set(map(match_key, names)).isdisjoint(asked)
        others = (c for c in row if c.label != current and is_usable(c) and _keeps(c, kept))
        found = [
            SectionStep(label=c.label, url=c.url, count=_split_count(c.label)[1]) for c in others
        ]
        found = [each for each in found if each.count != 0 and not _means_all(each.label)]
        if is_partial and found and not (total and their_total and total >= their_total):
            return Sections(list(dict.fromkeys(found)), total=their_total)
    return Sections()


def _may_be_partial(
    holder: Element, row: Sequence[Clickable], total: int | None, their_total: int | None
) -> bool:
    """Return whether a row may hold parts of this list, where its marks and counts do not tell."""
    is_tabs = holder.matches(_TABS) or row[0].element.attr("role") == "tab"
    if is_tabs:
        # Tabs with no counts may lead to other kinds of things, or to other parts of the site.
        return their_total is not None or all(map(_stays_on_the_page, row))
    is_letters = len(row) > _FEWEST_LETTERS and _LETTER.fullmatch(row[0].label)
    return total is None and bool(is_letters or row[0].context == "pager")


def _stays_on_the_page(control: Clickable) -> bool:
    page, element = control.view.page, control.element
    form = element.closest("form") if element.attr("name") else None
    url = control.url or (form and resolve_url(page.base_url, form.attr("action") or ""))
    if not url:
        return element.matches(_TAB)
    return urlsplit(str(url)).path == urlsplit(page.url or "").path


def find_control(view: VisiblePage, section: SectionStep) -> Clickable | None:
    """Return the control of a section on a later page."""
    name = _split_count(section.label)[0]
    named = (c for c in clickables(view, ()) if _split_count(c.label)[0] == name)
    return next((c for c in named if view.shows(c.element) and c.is_safe), None)


def _split_count(label: str) -> tuple[str, int | None]:
    """Return a label's name and count: `active (21)` and `21 active` give `active` and 21."""
    match = (
        None if _YEAR.fullmatch(label) or _LETTER.fullmatch(label) else _COUNTED.fullmatch(label)
    )
    name, digits = (match[1] or match[4], match[2] or match[3]) if match else (None, "")
    is_name = name and (_YEAR.fullmatch(name) or any(map(str.isalpha, name)))
    return (name, int(re.sub(r"\D", "", digits))) if name and is_name else (label, None)


def _means_all(label: str) -> bool:
    return forms.ANY_OPTION.match(_split_count(label)[0])


def _keeps(control: Clickable, kept: Collection[tuple[str, str]]) -> bool:
    """Return whether a control stays with the same query."""
    if not control.url:
        return True
    here, there = urlsplit(control.view.page.url or ""), urlsplit(control.url)
    folder = here.path.rstrip("/").rpartition("/")[0]
    is_beside = there.path == here.path or there.path.startswith(f"{here.path.rstrip('/')}/")
    is_beside |= bool(kept or folder) and there.path.rstrip("/").rpartition("/")[0] == folder
    return is_beside and set(kept) <= set(parse_qsl(there.query))


def _more_links(controls: Sequence[Clickable], records: Sequence[Node]) -> list[Clickable]:
    """Return the links that each offer the rest of one group, if the records are in several."""
    parents = list(dict.fromkeys(node.parent for node in records))
    if len(parents) < 2:
        return []
    lineages = [{parent, *parent.ancestors} for parent in parents if parent]
    shared = set.intersection(*lineages)
    own = set.union(*lineages) - shared
    offers = [c for c in controls if paging.REST_OF_A_GROUP.search(c.label) and is_usable(c)]
    offers = [c for c in offers if c.url and not paging.ELSEWHERE.search(c.label)]

    def follows_a_group(element: Element) -> bool:
        near = [element, *islice(element.ancestors, _LEVELS_TO_A_ROW)]
        before = (
            next((n for n in e.previous_siblings if isinstance(n, Element)), None) for e in near
        )
        return not own.isdisjoint([*element.ancestors, *before])

    found = {c.url: c for c in offers if follows_a_group(c.element) and not _is_next_page(c)}
    return list(found.values())


def _is_next_page(control: Clickable) -> bool:
    ours = set(parse_qsl(urlsplit(control.view.page.url or "").query))
    added = set(parse_qsl(urlsplit(control.url or "").query)) - ours
    return all(paging.PAGE_PARAMETER.fullmatch(name) for name, _ in added) and bool(added)


def _rows(
    controls: Sequence[Clickable], records: Sequence[Node]
) -> Iterator[tuple[Element, list[Clickable]]]:
    """Yield each row of letters, of years or of tabs, with the element that holds it."""
    near = set(islice(records[0].ancestors, _LEVELS_FROM_THE_LIST)) if records else set()
    for pattern in (_LETTER, _YEAR):
        alike = [c for c in controls if pattern.fullmatch(_split_count(c.label)[0])]
        holder = _holder(alike[0].element, pattern) if alike else None
        if holder and (pattern is _LETTER or alike[0].context != "other"):
            yield holder, [c for c in alike if holder in c.element.ancestors]
    tabs: dict[Element, list[Clickable]] = {}
    for control in controls:
        if (holder := _tab_list(control)) and not near.isdisjoint(holder.ancestors):
            tabs.setdefault(holder, []).append(control)
    for holder, row in tabs.items():
        labels = [_split_count(control.label)[0] for control in row]
        if not any(words.search(*labels) for words in (forms.RANKING, forms.SORT, forms.VIEWS)):
            yield holder, row


def _holder(element: Element, pattern: re.Pattern[str]) -> Element | None:
    """Return the nearest ancestor with several texts of this kind."""
    for outer in islice(element.ancestors, _LEVELS_TO_A_ROW):
        labels = (_split_count(text.casefold())[0] for text in outer.stripped_strings)
        if (
            isinstance(outer, Element)
            and sum(map(bool, map(pattern.fullmatch, labels))) >= _FEWEST_LETTERS
        ):
            return outer
    return None


def _tab_list(control: Clickable) -> Element | None:
    """Return the element that holds a control, if it is marked as a tab or counts its records."""
    element = control.element
    outers = [e for e in islice(element.ancestors, _LEVELS_TO_A_ROW) if isinstance(e, Element)]
    if control.context or element.closest("header, footer, aside"):
        return None
    if marked := next((outer for outer in outers if outer.matches(_TABS)), None):
        return marked
    if element.attr("role") == "tab" or (
        control.url and _split_count(control.label)[1] is not None
    ):
        return next(
            (
                e
                for e in outers
                if len(list(e.stripped_strings)) > len(list(element.stripped_strings))
            ),
            None,
        )
    return None


def _current(holder: Element, row: Sequence[Clickable]) -> str | None:
    """Return the label of the one that is open: marked as such, or the only one that is no link."""
    marked = [c.label for c in row if is_current(c) or c.element.attr("aria-selected") == "true"]
    if marked:
        return marked[0] if len(set(marked)) == 1 else None
    controls = {control.element for control in row}
    plain = [
        text_of(element).casefold()
        for element in holder.select("b, strong, span, em, li")
        if controls.isdisjoint([*element.ancestors, *element.iter_elements()])
        and element not in controls
        if element.matches("b, strong") or paging.NAMED_CURRENT.search(element.attr("class") or "")
    ]
    labels = list(dict.fromkeys(filter(None, plain)))
    if not labels:
        # The open one may be bare text, where letters with no records are bare text too.
        texts = {text.casefold().strip(" |·,") for text in holder.stripped_strings}
        labels = [
            t for t in texts - {c.label for c in row} if _LETTER.fullmatch(t) or _YEAR.fullmatch(t)
        ]
    is_alike = len(labels) == 1 and _is_alike(labels[0], row[0].label)
    return labels[0] if is_alike else None


def _is_alike(a: str, b: str) -> bool:
    (first, first_count), (second, second_count) = _split_count(a), _split_count(b)
    kinds = [[bool(kind.fullmatch(name)) for kind in (_LETTER, _YEAR)] for name in (first, second)]
    return kinds[0] == kinds[1] and (first_count is None) == (second_count is None)
