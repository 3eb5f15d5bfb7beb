"""Finds the tabs of a record's page whose content is not on that page."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from urllib.parse import parse_qsl, urldefrag, urlsplit

from deepwell.language import actions, paging
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import address_parts, is_file_address, same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, clickables, names_of
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.safety import is_action_link, may_be_command
from deepwell.values.labels import without_count

_NAMED_TABS = regex(
    r"(?<![a-z])(?:(?:sub|nav)?tabs?(?:list|strip|bar|menu|nav)?|pills|subnav)(?![a-z])"
)
_NAMED_PANEL = regex(r"pane|content|body")
_NAMED_CURRENT = regex(r"(?<![a-z])(?<!no[nt]-)(?:active|current|selected)(?![a-z:])")
_TAB_MARKS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab]"
_CURRENT_MARKS = "[aria-current]:not([aria-current=false]), [aria-selected=true]"
_POP_UP_MENUS = "[role=menu], [class*=dropdown i]"
_TARGET_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "href")
# A badge's number. One of four digits is a year.
_BARE_COUNT = regex(r"(?<=\D)\s*(?<!\d)\d{1,3}$")
_MOST_WORDS_BESIDE_TABS = 8


@dataclass(frozen=True)
class TabControl:
    """The link or button of a tab."""

    label: str
    """Its words in lower case, without a count, and so the same for every record."""
    control: Clickable
    strip_labels: frozenset[str]
    """The labels of all the tabs beside it, and its own."""
    names_record: bool
    """Whether it is a link whose address has the record's id, and so is not the site's menu."""
    is_marked: bool
    """Whether the markup calls it a tab."""
    may_be_default: bool
    """Whether it is the first of a strip that marks no tab as the open one."""


class TabFinder:
    """Finds the tabs on the pages of one record.

    `identifiers` are the parts of an address that name this record. `elsewhere` are the addresses
    of the site's menus and of other records.
    """

    def __init__(self, identifiers: Collection[str], elsewhere: Collection[str]) -> None:
        self._identifiers, self._elsewhere = identifiers, elsewhere

    def unopened(self, view: VisiblePage) -> Iterator[TabControl]:
        """Yield the tabs that a page offers and does not hold, in page order."""
        for strip in _strips(view):
            own = [control for control in strip.controls if not self.leads_elsewhere(control)]
            named = [one for one in own if self.names_record(one) or not self._identifiers]
            if strip.is_marked:
                controls = own
            elif strip.switches_views(named):
                controls = [one for one in named if one.url and not _sends_a_command(one)]
            else:
                continue
            labels = frozenset(map(_label, strip.controls))
            for control in filter(strip.is_worth_opening, controls):
                yield TabControl(
                    _label(control),
                    control,
                    labels,
                    names_record=self.names_record(control),
                    is_marked=strip.is_marked,
                    may_be_default=control is strip.controls[0] and not strip.shows_current,
                )

    def leads_elsewhere(self, control: Clickable) -> bool:
        """Return whether a link is one of the site's menus, or leads to another record or site."""
        url = control.url
        if not url:
            return False
        return url in self._elsewhere or not same_site(url, control.view.page.url or "")

    def names_record(self, control: Clickable) -> bool:
        return bool(control.url and address_parts(control.url).intersection(self._identifiers))


@dataclass(frozen=True)
class _Strip:
    """An element that holds a row of controls."""

    holder: Element
    controls: list[Clickable]

    @cached_property
    def is_marked(self) -> bool:
        """Return whether the markup calls its controls tabs."""
        first = self.controls[0].element
        if self.holder.matches("[role=tablist]") or first.matches(_TAB_MARKS):
            return True
        # What stands in a tab's panel is not a tab, though the panel is named after one.
        holders = _wrappers_of(self.holder) if self._has_only_controls else []
        names = map(names_of, [*holders, _item_of(first), first])
        return any(_NAMED_TABS.search(name) and not _NAMED_PANEL.search(name) for name in names)

    @cached_property
    def _other_words(self) -> int:
        """Return how many words it has outside its controls, as the open tab may be."""
        inside = sum(_word_count(one) for one in self.holder.select("a, button"))
        return _word_count(self.holder) - inside

    @property
    def _has_only_controls(self) -> bool:
        return self._other_words <= _MOST_WORDS_BESIDE_TABS

    @cached_property
    def _current(self) -> list[Clickable]:
        """Return the tab that is open. A mark that several have, or a style, says nothing."""
        here = [control for control in self.controls if _is_link_to_here(control)]
        marked = [control for control in self.controls if _is_marked_current(control)]
        return [*here, *marked] if len(marked) == 1 else here

    @property
    def shows_current(self) -> bool:
        has_plain_item = self._other_words > 0 and not text_of(self.holder).count(":")
        return bool(self._current) or has_plain_item

    def switches_views(self, controls: Sequence[Clickable]) -> bool:
        """Return whether some of its unmarked links are views of one page, and not commands."""
        links = [control for control in controls if control.url]
        if len(links) < 2 or not self._has_only_controls or _are_breadcrumbs(links):
            return False
        if self.holder.closest(_POP_UP_MENUS):
            return False
        if self._current:
            return True
        is_menu = self.shows_current or self.holder.closest("nav") is not None
        return (is_menu or _differ_in_one_value(links)) and not any(map(_may_act, links))

    def is_worth_opening(self, control: Clickable) -> bool:
        """Return whether a tab is safe, and brings something that the page lacks."""
        label = _label(control)
        turns_record = paging.NEXT.search(label) or paging.PREVIOUS.search(label)
        if not label or turns_record or control in self._current or control.is_disabled:
            return False
        if _may_act(control) and not self._is_named_view(control):
            return False
        if control.url and not _is_link_to_here(control, ignoring_fragment=True):
            return not is_file_address(control.url)
        if self._has_own_panel(control):
            return False
        return bool(postback_request(control.element, control.view)) or control.view.has_scripts

    def _is_named_view(self, control: Clickable) -> bool:
        """Return whether only a tab's text has a verb, and a noun follows: "Change history"."""
        url = control.url
        is_plain = (
            url and control.is_safe and not is_action_link(control.element, url, _here(control))
        )
        return bool(is_plain) and actions.RECORD_PARTS.match(_label(control).rpartition(" ")[2])

    def _has_own_panel(self, control: Clickable) -> bool:
        """Return whether the page has a filled panel that this tab alone shows."""
        wanted = _panel_id(control)
        if not wanted or Counter(map(_panel_id, self.controls))[wanted] > 1:
            return False
        elements = control.view.page.document.select("[id]")
        return any(element.attr("id") == wanted and text_of(element) for element in elements)


def _strips(view: VisiblePage) -> list[_Strip]:
    """Return the page's controls, grouped by the element that holds each with others like it."""
    controls = {control.element: control for control in clickables(view, ())}
    for element in view.page.document.select(_TAB_MARKS):
        if element not in controls and not element.select_one("a, button"):
            controls[element] = Clickable(element, text_of(element).casefold(), view)
    groups: dict[Element, list[Clickable]] = {}
    for element, control in controls.items():
        holder = _item_of(element).parent
        if element.tag != "link" and isinstance(holder, Element):
            groups.setdefault(holder, []).append(control)
    return [_Strip(holder, group) for holder, group in groups.items()]


def _item_of(element: Element) -> Element:
    """Return the largest element that holds a control and no other text, such as its `<li>`."""
    if not text_of(element):
        return element
    wrappers = _wrappers_of(element)
    return next((one for one in wrappers if one.tag == "li"), wrappers[-1])


def _wrappers_of(element: Element) -> list[Element]:
    """Return an element, and the ancestors that have no text besides its own."""
    found = [element]
    while isinstance(parent := found[-1].parent, Element) and parent.tag != "body":
        if _has_other_text(parent, found[-1]):
            break
        found.append(parent)
    return found


def _has_other_text(parent: Element, child: Node) -> bool:
    return any(node.text.strip() for node in parent.children if node != child)


def _word_count(element: Element) -> int:
    return sum(any(map(str.isalpha, word)) for word in text_of(element).split())


def _label(control: Clickable) -> str:
    return _BARE_COUNT.sub("", without_count(control.label or control.hint)).strip()


def _differ_in_one_value(links: Sequence[Clickable]) -> bool:
    """Return whether links lead to one path, and only one parameter tells them apart."""
    addresses = [urlsplit(link.url or "") for link in links]
    pairs = [set(parse_qsl(address.query)) for address in addresses]
    names = {name for name, _ in set.union(*pairs) - set.intersection(*pairs)}
    # A record's id is all that differs between the links to related records.
    values = {value for _, value in set.union(*pairs) - set.intersection(*pairs)}
    is_word = all(any(map(str.isalpha, value)) or len(value) == 1 for value in values)
    has_one_path = len({address.path for address in addresses}) == 1
    return has_one_path and len(names) == 1 and is_word


def _are_breadcrumbs(links: Sequence[Clickable]) -> bool:
    """Return whether links lead step by step down the path of this page."""
    paths = [urlsplit(link.url or "").path.rstrip("/") for link in links]
    descends = all(later.startswith(f"{earlier}/") for earlier, later in pairwise(paths))
    return descends and urlsplit(_here(links[0])).path.startswith(paths[-1])


def _here(control: Clickable) -> str:
    return urldefrag(control.view.page.url or "").url


def _is_link_to_here(control: Clickable, *, ignoring_fragment: bool = False) -> bool:
    url = control.url or ""
    return (urldefrag(url).url if ignoring_fragment else url) == _here(control)


def _is_marked_current(control: Clickable) -> bool:
    parts = (control.element, _item_of(control.element))
    return any(one.matches(_CURRENT_MARKS) or _NAMED_CURRENT.search(names_of(one)) for one in parts)


def _sends_a_command(control: Clickable) -> bool:
    """Return whether a link has a parameter such as `action`, which this page's address lacks."""
    added = address_parts(control.url or "") - address_parts(_here(control))
    return any(map(actions.COMMAND_PARAMETER.fullmatch, added))


def _may_act(control: Clickable) -> bool:
    page_url = control.view.page.url
    url = control.url or page_url or ""
    return not control.is_safe or may_be_command(control.element, url, page_url)


def _panel_id(control: Clickable) -> str:
    for name in _TARGET_ATTRIBUTES:
        value = control.element.attr(name) or ""
        if target := value.partition("#")[2] if name == "href" else value.lstrip("#"):
            return target
    return ""
