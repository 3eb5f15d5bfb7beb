"""Finds the tabs of a record's page whose content is not on that page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl, unquote, urldefrag, urlsplit

from deepwell.language import actions
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, clickables, names_of
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.safety import may_be_command

_NAMED_TABS = regex(
    r"(?<![a-z])(?:(?:sub|nav)?tabs?(?:list|strip|bar|menu|nav)?|pills|subnav)(?![a-z])"
)
_NAMED_PANEL = regex(r"pane|content|body")
_NAMED_CURRENT = regex(r"(?<![a-z])(?<!not-)(?:active|current|selected)(?![a-z])")
_TAB_MARKS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab]"
_CURRENT_MARKS = "[aria-current]:not([aria-current=false]), [aria-selected=true]"
_TARGET_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "href")
_COUNT = regex(r"\s*[(\[]?\s*\d+\s*[)\]]?$")
_ADDRESS_PART = regex(r"[^/?&=;.]+")
# A strip may stand in one more element that has its name, as in <div class="tabs"><ul>.
_LEVELS_NAMED = 1
_MOST_LABEL_WORDS = 5


@dataclass(frozen=True)
class TabControl:
    """The link or button of a tab."""

    label: str
    """Its words in lower case, without a count, and so the same for every record."""
    control: Clickable
    is_first: bool
    """Whether it is the first of its strip, which a site shows by default."""


def address_parts(url: str) -> set[str]:
    """Return the segments, names and values in an address."""
    address = urlsplit(url)
    return set(_ADDRESS_PART.findall(unquote(f"{address.path}?{address.query}")))


class TabFinder:
    """Finds the tabs on the pages of one record.

    `identifiers` are the parts of the record's address that other records lack, if any are known.
    `menu` are the addresses that the list's page links to as well.
    """

    def __init__(self, identifiers: Collection[str], menu: Collection[str]) -> None:
        self._identifiers, self._menu = identifiers, menu

    def unopened(self, view: VisiblePage) -> Iterator[TabControl]:
        """Yield the tabs that a page offers and does not hold, in page order."""
        for strip, controls in _strips(view).items():
            own = [control for control in controls if self.is_about_record(control)]
            is_marked = _is_marked(strip, controls)
            if not (is_marked or _acts_as_tabs(strip, own)):
                continue
            for control in own:
                label = _COUNT.sub("", control.label or control.hint)
                is_wanted = label and not _is_current(control, strip) and not _may_act(control)
                if is_wanted and _leads_to_content(control, is_marked=is_marked):
                    yield TabControl(label, control, control is controls[0])

    def is_about_record(self, control: Clickable) -> bool:
        """Return False for a link that leads to another record, or to another part of the site."""
        url = control.url
        if not url:
            return True
        if url in self._menu or not same_site(url, control.view.page.url or ""):
            return False
        return not self._identifiers or not address_parts(url).isdisjoint(self._identifiers)


def _strips(view: VisiblePage) -> dict[Element, list[Clickable]]:
    """Return the page's controls by the element that holds each with others like it."""
    controls = {control.element: control for control in clickables(view, ())}
    for element in view.page.document.select(_TAB_MARKS):
        if element not in controls and not element.select_one("a, button"):
            controls[element] = Clickable(element, text_of(element).casefold(), view)
    strips: dict[Element, list[Clickable]] = {}
    for element, control in controls.items():
        is_short = len(control.label.split()) <= _MOST_LABEL_WORDS
        strip = _item_of(element).parent
        if is_short and element.tag != "link" and isinstance(strip, Element):
            strips.setdefault(strip, []).append(control)
    return strips


def _item_of(element: Element) -> Element:
    """Return the largest element that holds a control and no other text, such as its `<li>`."""
    text = text_of(element)
    while element.tag != "li" and isinstance(parent := element.parent, Element):
        if parent.tag == "body" or _has_other_text(parent, element) or not text:
            break
        element = parent
    return element


def _has_other_text(parent: Element, child: Node) -> bool:
    return any(node.text.strip() for node in parent.children if node != child)


def _is_marked(strip: Element, controls: Sequence[Clickable]) -> bool:
    """Return whether the markup calls a strip of controls tabs."""
    if strip.matches("[role=tablist]") or any(one.element.matches(_TAB_MARKS) for one in controls):
        return True
    around = islice(strip.ancestors, _LEVELS_NAMED)
    holders = [strip, *(node for node in around if isinstance(node, Element))]
    # What stands in a tab's panel is not a tab, though the panel is named after one.
    holders = [holder for holder in holders if _is_only_controls(holder)]
    items = [_item_of(controls[0].element), controls[0].element]
    names = map(names_of, [*holders, *items])
    return any(_NAMED_TABS.search(name) and not _NAMED_PANEL.search(name) for name in names)


def _is_only_controls(holder: Element) -> bool:
    """Return whether an element has no more text outside its controls than one tab's label."""
    inside = sum(len(text_of(one).split()) for one in holder.select("a, button"))
    words = [word for word in text_of(holder).split() if any(map(str.isalpha, word))]
    return len(words) - inside <= _MOST_LABEL_WORDS


def _acts_as_tabs(strip: Element, controls: Sequence[Clickable]) -> bool:
    """Return whether unmarked links are views of one page, and not a bar of commands."""
    links = [control for control in controls if control.url]
    if len(links) < 2 or any(map(_may_act, links)) or not _is_only_controls(strip):
        return False
    has_current = any(_is_current(link, strip) for link in links)
    return has_current or strip.closest("nav") is not None or _differ_in_one_value(links)


def _differ_in_one_value(links: Sequence[Clickable]) -> bool:
    """Return whether links lead to this page's path, and only one parameter tells them apart."""
    addresses = [urlsplit(link.url or "") for link in links]
    pairs = [set(parse_qsl(address.query)) for address in addresses]
    names = {name for name, _ in set.union(*pairs) - set.intersection(*pairs)}
    paths = {address.path for address in addresses}
    is_command = any(map(actions.COMMAND_PARAMETER.fullmatch, names))
    return len(names) == 1 and not is_command and paths == {urlsplit(_here(links[0])).path}


def _here(control: Clickable) -> str:
    return urldefrag(control.view.page.url or "").url


def _is_current(control: Clickable, strip: Element) -> bool:
    if control.url and urldefrag(control.url).url == _here(control) and not _panel_id(control):
        return True
    parts = [control.element, _item_of(control.element)]
    return any(
        part != strip and (part.matches(_CURRENT_MARKS) or _NAMED_CURRENT.search(names_of(part)))
        for part in parts
    )


def _may_act(control: Clickable) -> bool:
    page_url = control.view.page.url
    url = control.url or page_url or ""
    return not control.is_safe or may_be_command(control.element, url, page_url)


def _leads_to_content(control: Clickable, *, is_marked: bool) -> bool:
    """Return whether a tab brings something that is not in the page's markup already."""
    if control.is_disabled:
        return False
    panel = _panel(control)
    if panel and text_of(panel):
        return False
    if control.url and urldefrag(control.url).url != _here(control):
        return True
    if not is_marked:
        return False
    return bool(postback_request(control.element, control.view)) or control.view.has_scripts


def _panel_id(control: Clickable) -> str:
    for name in _TARGET_ATTRIBUTES:
        value = control.element.attr(name) or ""
        if target := value.partition("#")[2] if name == "href" else value.lstrip("#"):
            return target
    return ""


def _panel(control: Clickable) -> Element | None:
    """Return the element of this page that a tab shows."""
    if not (wanted := _panel_id(control)):
        return None
    elements = control.view.page.document.select("[id]")
    return next((element for element in elements if element.attr("id") == wanted), None)
