"""Finds the other sections of a list: tabs, indexes, and groups with their own "more"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from deepwell.language import forms, paging
from deepwell.language.matching import match_key
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.model import SectionStep
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.paging.index_labels import index_label, split_count
from deepwell.sites.routes.paging.indexes import find_indexes
from deepwell.sites.routes.paging.marks import marked_label, means_all
from deepwell.sites.routes.paging.next_step import is_usable
from deepwell.sites.routes.paging.query_links import QueryLinks

_TABS = "[role=tablist], [class*=tabs i], [id*=tabs i], [class*=tablist i], [class*=nav-pills]"
_TAB = "[role=tab], [role=tab] *"
_LEVELS_TO_A_ROW = 3
_LEVELS_FROM_THE_LIST = 6


@dataclass(frozen=True)
class Sections:
    """The sections of a list that its first page does not show."""

    others: Sequence[SectionStep] = ()
    is_overview: bool = False
    """Whether the page shows only the start of each."""
    total: int | None = None
    """The sum of the tabs' counts, if each has one."""

    @property
    def are_certain(self) -> bool:
        """Return whether some need no trial to show that they are parts of the list."""
        return any(not step.index for step in self.others)


def find_sections(
    view: VisiblePage, records: Sequence[Node], query: QueryLinks, total: int | None
) -> Sections:
    """Return the sections that a first page leads to. `total` is what the page states."""
    controls = [c for c in clickables(view, set(records)) if view.shows(c.element) and c.label]
    if groups := [c for c in _more_links(controls, records) if query.is_kept_by(c.url)]:
        sections = (SectionStep(label=c.label, url=c.url, must_have_records=True) for c in groups)
        return Sections(list(sections), is_overview=True)
    found = (_tabs(holder, row, query, total) for holder, row in _tab_rows(controls, records))
    tabs = next((tabs for tabs in found if tabs.others), Sections())
    return replace(tabs, others=[*find_indexes(view, records, query, total), *tabs.others])


def _tabs(
    holder: Element, row: Sequence[Clickable], query: QueryLinks, total: int | None
) -> Sections:
    """Return the other tabs of a row, if the open one is only a part of the query's list."""
    current = _current(holder, row)
    labels = list(dict.fromkeys([*filter(None, [current]), *(c.label for c in row)]))
    names, counts = zip(*map(split_count, labels), strict=True)
    their_total = None if None in counts else sum(filter(None, counts))
    if any(map(means_all, labels)):
        their_total = None
    may_be_open = names[:1] if current else names
    if any(means_all(name) or match_key(name) in query.asked for name in may_be_open):
        return Sections()
    is_counted = current and set(counts) != {None}
    if not (is_counted or _may_be_partial(holder, row, their_total)):
        return Sections()
    if total and their_total and total >= their_total:
        return Sections()
    others = (c for c in row if c.label != current and is_usable(c) and query.is_kept_by(c.url))
    found = (SectionStep(label=c.label, url=c.url, count=split_count(c.label)[1]) for c in others)
    steps = [step for step in found if step.count != 0 and not means_all(step.label)]
    return Sections(list(dict.fromkeys(steps)), total=their_total)


def _current(holder: Element, row: Sequence[Clickable]) -> str | None:
    """Return the label of the open tab. A marked text must be counted if the tabs are."""
    label = marked_label(holder, row)
    if not label or any(control.label == label for control in row):
        return label
    is_alike = (split_count(label)[1] is None) == (split_count(row[0].label)[1] is None)
    return label if is_alike else None


def _may_be_partial(holder: Element, row: Sequence[Clickable], their_total: int | None) -> bool:
    """Return whether a row may hold parts of this list, where its marks and counts do not tell."""
    is_tabs = holder.matches(_TABS) or row[0].element.attr("role") == "tab"
    # Tabs with no counts may lead to other kinds of things, or to other parts of the site.
    return is_tabs and (their_total is not None or all(map(_stays_on_the_page, row)))


def _stays_on_the_page(control: Clickable) -> bool:
    page, element = control.view.page, control.element
    form = element.closest("form") if element.attr("name") else None
    url = control.url or (form and resolve_url(page.base_url, form.attr("action") or ""))
    if not url:
        return element.matches(_TAB)
    return urlsplit(str(url)).path == urlsplit(page.url or "").path


def find_control(view: VisiblePage, section: SectionStep) -> Clickable | None:
    """Return the control of a section on a later page."""
    name = split_count(section.label)[0]
    named = (c for c in clickables(view, ()) if split_count(c.label)[0] == name)
    return next((c for c in named if view.shows(c.element) and c.is_safe), None)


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


def _tab_rows(
    controls: Sequence[Clickable], records: Sequence[Node]
) -> Iterator[tuple[Element, list[Clickable]]]:
    """Yield each row of tabs that is no index, with the element that holds it."""
    near = set(islice(records[0].ancestors, _LEVELS_FROM_THE_LIST)) if records else set()
    tabs: dict[Element, list[Clickable]] = {}
    for control in controls:
        if (holder := _tab_list(control)) and not near.isdisjoint(holder.ancestors):
            tabs.setdefault(holder, []).append(control)
    for holder, row in tabs.items():
        labels = [split_count(control.label)[0] for control in row]
        arranges = any(words.search(*labels) for words in (forms.RANKING, forms.SORT, forms.VIEWS))
        is_index = all(index_label(label) or means_all(label) for label in labels)
        if not (arranges or is_index):
            yield holder, row


def _tab_list(control: Clickable) -> Element | None:
    """Return the element that holds a control, if it is marked as a tab or counts its records."""
    element = control.element
    outers = [e for e in islice(element.ancestors, _LEVELS_TO_A_ROW) if isinstance(e, Element)]
    if control.context or element.closest("header, footer, aside"):
        return None
    if marked := next((outer for outer in outers if outer.matches(_TABS)), None):
        return marked
    if element.attr("role") == "tab" or (control.url and split_count(control.label)[1] is not None):
        return next(
            (
                e
                for e in outers
                if len(list(e.stripped_strings)) > len(list(element.stripped_strings))
            ),
            None,
        )
    return None
