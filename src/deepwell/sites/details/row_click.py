"""Opens the detail page of a record that has no plain link, and gets its list back."""

import re
from collections.abc import Sequence

from deepwell.errors import SiteError
from deepwell.fetching.messages import Request
from deepwell.language import actions, paging
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site

_SCRIPTED = "a, button, input[type=submit i], input[type=image i], [role=link], [role=button]"
_LATE_LIST_SECONDS = 4


def opener_of(page: PageRecords, nodes: Sequence[Node]) -> Element | None:
    """Return the link or button of a row that may show its record, or else its first text.

    A button, or a link whose text is in every row, counts only if it says "View" or the like. Any
    other may change the record.
    """
    elements = list(filter(None, (node.closest("*") for node in nodes)))
    around = filter(None, (element.closest(_SCRIPTED) for element in elements))
    within = (found for element in elements for found in element.select(_SCRIPTED))
    for element in [*around, *within]:
        control = Clickable(element, (text_of(element) or element.attr("value") or ""), page.view)
        said = f"{control.label} {control.hint}"
        is_link = element.matches("a, [role=link]") and control.label and not control.url
        is_link = is_link and not _is_in_every_row(control.label, page)
        is_safe = control.is_safe and not actions.CHANGES.fullmatch(said)
        if is_safe and (is_link or actions.OPENS_RECORD.match(said)):
            return element
    leaves = (leaf for element in elements for leaf in (element, *element.iter_elements()))
    plain = (leaf for leaf in leaves if not leaf.closest(f"{_SCRIPTED}, label") and text_of(leaf))
    first = next((leaf for leaf in plain if not leaf.select_one("*")), None)
    return first if page.view.has_scripts else None


def _is_in_every_row(label: str, page: PageRecords) -> bool:
    """Return whether a link's text is no value of its row, and so may be a command."""
    if len(page.texts) == 1:
        return actions.COMMANDS.match(label)
    return all(match_key(label) in text for text in page.texts)


def back_control(
    view: VisiblePage, words: re.Pattern[str] = paging.BACK_TO_LIST
) -> Clickable | None:
    """Return the control that leads from a record's page back to the list, by its `words`."""
    for control in clickables(view, ()):
        says_back = any(words.fullmatch(match_key(text)) for text in (control.label, control.hint))
        if says_back and view.shows(control.element) and control.is_safe:
            return control
    return None


class RowClick:
    """A click on a row of the list in a window. No other page is let into its tab."""

    def __init__(self, window: Window, site: Site) -> None:
        self._window, self._site = window, site
        self._url = window.tab.url
        self.listed = self._read()

    def _read(self) -> PageRecords:
        return read(self._window.view, self._site.wrapper, self._site.key)

    def press(self, element: Element) -> Request | None:
        """Return the request for the page that the click leads to, or None if it stays here."""
        with self._window.tab.staying():
            return self._window.click(element).navigation

    def rows_in_view(self) -> list[Node]:
        """Return the nodes of the list's rows that the page still has."""
        now = self._read()
        spans = zip(now.ids, now.spans, strict=True)
        return [node for own, span in spans if own in self.listed.ids for node in span]

    def go_back(self) -> None:
        """Bring back the list as it was. Raise if the site has lost it."""
        window, tab = self._window, self._window.tab
        if tab.url != self._url:
            tab.evaluate_navigating("history.back()")
        else:
            tab.press("Escape")
        tab.settle()
        window.look()
        back = back_control(window.view) or back_control(window.view, paging.CLOSE)
        if back and not self._is_back():
            window.click(back.element)
        if not window.until(self._is_back, _LATE_LIST_SECONDS):
            raise SiteError(
                "The site forgets its list once a record has been opened. Leave out --detail, or "
                "ask for one record at a time with --queries."
            )

    def _is_back(self) -> bool:
        # An opened row may stay open among the others.
        return set(self._read().ids).issuperset(self.listed.ids)
