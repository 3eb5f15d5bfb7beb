"""Opens the detail page of a record that has no plain link, and gets its list back."""

from collections.abc import Sequence

from deepwell.errors import SiteError
from deepwell.fetching.messages import Request
from deepwell.language import actions, paging
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.site import Site

_SCRIPTED = "a, button, input[type=submit i], input[type=image i], [role=link], [role=button]"
_LOOKS_AT_A_LATE_LIST = 6


def opener_of(page: PageRecords, nodes: Sequence[Node]) -> Element | None:
    """Return the link or button of a row that may show its record, or else its first text.

    A button counts only if it says "View" or the like, since any other may change the record.
    """
    elements = list(filter(None, (node.closest("*") for node in nodes)))
    around = filter(None, (each.closest(_SCRIPTED) for each in elements))
    for element in (*around, *(found for each in elements for found in each.select(_SCRIPTED))):
        control = Clickable(element, (text_of(element) or element.attr("value") or ""), page.view)
        said = f"{control.label} {control.hint}"
        is_link = element.matches("a, [role=link]") and control.label and not control.url
        is_safe = control.is_safe and not actions.CHANGES.fullmatch(said)
        if is_safe and (is_link or actions.OPENS_RECORD.match(said)):
            return element
    leaves = (leaf for each in elements for leaf in (each, *each.iter_elements()))
    plain = (leaf for leaf in leaves if not leaf.closest(f"{_SCRIPTED}, label") and text_of(leaf))
    first = next((leaf for leaf in plain if not leaf.select_one("*")), None)
    return first if page.view.has_scripts else None


class RowClick:
    """A click on a row of the list in a navigator's tab. No other page is let into the tab."""

    def __init__(self, navigator: Navigator, site: Site) -> None:
        assert navigator.tab
        self._navigator, self._tab, self._site = navigator, navigator.tab, site
        self._url = self._tab.url
        self.listed = self._read()

    def _read(self) -> PageRecords:
        return read(self._navigator.view, self._site.wrapper, self._site.key)

    def press(self, element: Element) -> Request | None:
        """Return the request for the page that the click leads to, or None if it stays here."""
        self._tab.network.stays = True
        try:
            self._navigator.click(element)
        finally:
            self._tab.network.stays = False
        return next((each.request for each in self._tab.network.log if each.navigation), None)

    def go_back(self) -> None:
        """Bring back the list as it was. Raise if the site has lost it."""
        navigator, tab = self._navigator, self._tab
        if tab.url != self._url:
            tab.evaluate_navigating("history.back()")
        else:
            tab.press("Escape")
        tab.settle()
        navigator.snapshot()
        if not self._is_back() and (back := self._back_button()):
            navigator.click(back)
        for _ in range(_LOOKS_AT_A_LATE_LIST):
            if self._is_back():
                return
            navigator.wait()
        raise SiteError(
            "The site forgets its list once a record has been opened. Leave out --detail, or "
            "ask for one record at a time with --queries."
        )

    def _is_back(self) -> bool:
        # An opened row may stay open among the others.
        now = {each.digest for each in self._read().fingerprints}
        return now.issuperset(each.digest for each in self.listed.fingerprints)

    def _back_button(self) -> Element | None:
        view = self._navigator.view
        shown = (each for each in clickables(view, ()) if view.shows(each.element) and each.is_safe)
        back = (each for each in shown if paging.BACK_TO_LIST.search(f"{each.label} {each.hint}"))
        return next((each.element for each in back), None)
