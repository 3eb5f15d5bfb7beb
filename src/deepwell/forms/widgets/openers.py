"""Chooses the buttons that may bring more of a search interface, and says what one has brought."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from deepwell.forms.widgets.page import WidgetPage
from deepwell.language import actions, forms
from deepwell.language.matching import split_identifiers, words_of

_MOST_OPENERS = 24
_LONGEST_LABEL_WORDS = 8

Brought = Literal["calendar", "list", "menu", "panel", "controls", "nothing"]


@dataclass(frozen=True)
class Opener:
    """A button that is no control of a form."""

    node: int
    label: str
    names: str
    """The classes and other attributes of the button and its icon."""
    column: str
    """The heading of the table column that it is in."""
    text_before: str
    """The text that may be its caption, if it is drawn as a drop-down."""
    is_drop_down: bool
    is_marked: bool
    """Whether its markup says that it opens something."""
    is_navigation: bool
    """Whether it is in the site's header, footer or navigation, or is a link to elsewhere."""
    is_alone: bool
    """Whether its parent holds no other button."""
    submits: bool
    ends_options: bool

    @property
    def name(self) -> str:
        """Return what it is found again by. A count of the filters in use is no part of that."""
        return " ".join(re.sub(r"[\d()]+", " ", f"{self.column} {self.label}").split()) or "filter"

    @property
    def description(self) -> str:
        """Return the words by which a user's key may name it."""
        return f"{self.text_before} {self.name}"

    @property
    def says_filter(self) -> bool:
        named = "" if self.label and not self.column else split_identifiers(self.names)
        return forms.MORE_FILTERS.search(self.label) or forms.FILTER.search(named)

    @property
    def adds_filter(self) -> bool:
        return actions.ADDS.match(self.label) and forms.FILTER_NOUNS.search(self.label)

    @property
    def caption(self) -> str:
        """Return the attribute that it filters by, or nothing if it opens filters in general."""
        is_general = self.says_filter and not forms.core_words(self.label)
        return self.column or ("" if is_general or self.adds_filter else self.label)

    @property
    def is_guess(self) -> bool:
        """Return whether only its look suggests a list, so that it may be a button that acts."""
        return self.is_drop_down and not (self.is_marked or self.says_filter or self.adds_filter)

    @property
    def is_promising(self) -> bool:
        label = self.label
        if len(words_of(label)) > _LONGEST_LABEL_WORDS or (self.submits and not self.is_marked):
            return False
        if self.adds_filter:
            return True
        if forms.NO_FILTER.search(label) or actions.may_act(label):
            return False
        if self.says_filter or (self.ends_options and forms.MORE.search(label)):
            return True
        # The bare arrows on both sides of a date would move it.
        is_date = forms.DATE.search(label, split_identifiers(self.names))
        is_date = is_date and (bool(label) or self.is_alone)
        may_open = self.is_marked or self.is_drop_down or is_date
        return may_open and not (self.is_navigation or self.column)


def openers(page: WidgetPage) -> list[Opener]:
    """Return the buttons that are safe to press and may bring controls, in page order."""
    found = (Opener(**each) for each in page.call("openers", None) or ())
    return [each for each in found if each.is_promising][:_MOST_OPENERS]


def _click(page: WidgetPage, opener: Opener, node: int) -> Any:
    """Click an element, and return the counts of what has come for the opener."""
    page.call("watch", opener.node)
    started = page.tab.requests_started
    page.click(node)
    found = page.call("brought", opener.node)
    if page.tab.requests_started != started:
        page.settle()
        found = page.call("brought", opener.node)
    return found


def press(page: WidgetPage, opener: Opener, node: int | None = None) -> tuple[Brought, list[int]]:
    """Press an opener, or a `node` of its menu. Return what came, and the boxes and lists in it."""
    found = _click(page, opener, opener.node if node is None else node)
    is_unopened = found and not (found["floats"] or found["others"] or found["checkables"])
    if opener.is_drop_down and is_unopened and (arrow := page.call("iconOf", opener.node)):
        found = _click(page, opener, arrow)
    if not found or found["is_navigation"]:
        return "nothing", []
    others = found["others"]
    buttons = (actions.CONFIRMS, actions.CLEARS)
    options = [it for it in found["options"] if not any(words.fullmatch(it) for words in buttons)]
    has_controls = bool(others or found["checkables"])
    if not found["floats"]:
        return "controls" if has_controls else "nothing", others
    # A column's icon cannot show a date, so the box beside its calendar is what is set.
    if (
        found["has_calendar"]
        and (opener.caption or not opener.says_filter)
        and not (opener.column and others)
    ):
        return "calendar", others
    if options and not opener.caption and not found["checkables"] and len(others) < 2:
        is_menu = opener.adds_filter or (opener.says_filter and not others)
        if is_menu or not has_controls:
            return "menu" if is_menu else "nothing", others
    has_options = found["checkables"] or len(options) > 1
    # An empty list still has its search box.
    has_options = has_options or (opener.is_drop_down and found["has_search"])
    is_single = opener.caption and len(others) < 2 and not found["has_lists"] and has_options
    is_list = is_single and found["checkables"] in (0, len(options), len(options) + 1)
    may_command = found["is_menu"] or (opener.is_drop_down and not opener.text_before)
    if is_list and not (may_command and any(map(actions.UNSAFE.search, options))):
        return "list", others
    return "panel" if has_controls else "nothing", others
