"""Reads the search interface of a live page, and presses what may bring more of it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.forms.analysis import Analysis, analyse
from deepwell.forms.interface import join
from deepwell.forms.model import Condition, Form
from deepwell.forms.tokens import tokenizer_script
from deepwell.forms.widgets.filter_menus import FilterMenus, candidate_menus
from deepwell.forms.widgets.lists import ScriptedList
from deepwell.forms.widgets.openers import Opener, openers, press
from deepwell.forms.widgets.page import WidgetPage
from deepwell.forms.widgets.probing import probe
from deepwell.language.forms import core_words

log = logging.getLogger(__name__)

_MOST_PROBES = 60
_MOST_OPENERS = 30
_MOST_MENU_ITEMS = 30


class Explorer:
    """One tab's forms. No click of its own is allowed to load another page."""

    def __init__(self, tab: LiveTab, like: Sequence[Form] = ()) -> None:
        self.page = WidgetPage(tab)
        self.has_added_controls = False
        self.latest_forms: list[Form] = []
        """The page's forms as they were last read."""
        self._like = like
        self._panels: dict[str, list[Analysis]] = {}
        self._panel: Opener | None = None
        """The opener of the panel that is open now."""
        self._tried: set[tuple[str | None, int]] = set()
        self._menus = FilterMenus(self.page)

    def analyses(self) -> list[Analysis]:
        """Return the page's forms with the panels seen so far, or those of the open panel."""
        panels = [] if self._panel else [it for each in self._panels.values() for it in each]
        found = join(self._read(), panels)
        if menus := self._menus.known():
            found = [_without(analysis, menus) for analysis in found]
        self.latest_forms = [analysis.form for analysis in found]
        return found

    def _read(self) -> list[Analysis]:
        """Return each of the page's forms by itself."""
        return analyse(self.page.tab.evaluate(tokenizer_script()), self._like)

    def forms(self) -> list[Form]:
        return [analysis.form for analysis in self.analyses()]

    def survey(self) -> list[Analysis]:
        """Return the page's forms once every widget and panel has been opened."""
        for _ in self.steps(None):
            pass
        return self.analyses()

    def steps(self, keys: Sequence[str] | None) -> Iterator[None]:
        """Yield each time that more has been found. What is named like the `keys` comes first.

        Of a menu of filters, only those keys are added, or with None all of them.
        """
        words = {word for key in keys or () for word in core_words(key)}
        if self._add_native_filters(keys):
            yield
        for _ in range(_MOST_OPENERS):
            untried = [it for it in openers(self.page) if self._is_untried(it.node, note=False)]
            named = [it for it in untried if words.intersection(core_words(it.description))]
            if not (named or any(it.says_filter for it in untried)) and self._probe_all():
                yield
            if not untried:
                return
            opener = (named or sorted(untried, key=lambda it: not it.says_filter))[0]
            if self._is_untried(opener.node) and self._try(opener, keys):
                self._add_native_filters(keys)
                yield

    def open_panel(self, name: str) -> bool:
        """Open the panel of a condition. Return False if the page has no such button."""
        opener = next((it for it in openers(self.page) if it.name == name), None)
        if not opener or press(self.page, opener)[0] != "panel":
            return False
        self._enter(opener)
        return True

    def close_panel(self) -> None:
        if opener := self._panel:
            self._panel = None
            self.page.call("leavePanel", opener.node)
            self.page.close(opener.node)

    def add_row(self) -> bool:
        """Press a button such as "Add filter". Return whether it has brought controls."""
        adder = next((it for it in openers(self.page) if it.adds_filter), None)
        with self.page.tab.staying():
            return bool(adder and press(self.page, adder)[0] == "controls")

    def may_have_more(self) -> bool:
        """Return whether the page has a button or a menu that may bring further controls."""
        return bool(openers(self.page) or self._menus.known() or candidate_menus(self.forms()))

    def _is_untried(self, node: int, *, note: bool = True) -> bool:
        place = self.page.document, node
        is_new = place not in self._tried
        if note:
            self._tried.add(place)
        return is_new

    def _probe_all(self) -> bool:
        """Press each control that may be a widget. Return whether there was any."""
        nodes = [
            control.id
            for form in self.forms()
            if form.purpose == "search"
            for condition in form.conditions
            if not condition.opener
            for control in map(form.control, condition.control_ids)
            if control.widget == "unknown" and not control.hidden
            if condition.role != "keyword" or (control.suggests and not control.name)
        ]
        untried = [node for node in nodes if self._is_untried(node)][:_MOST_PROBES]
        for node in untried:
            probe(self.page, node)
        return bool(untried)

    def _add_native_filters(self, keys: Sequence[str] | None) -> bool:
        has_added = self._menus.add(self.forms(), keys)
        self.has_added_controls |= has_added
        return has_added

    def _try(self, opener: Opener, keys: Sequence[str] | None) -> bool:
        """Press an opener, and take in what it brings. Return whether that may be of use."""
        page, node = self.page, opener.node
        with page.tab.staying(only_reads=opener.is_guess):
            brought, _ = press(page, opener)
            log.info("Pressing %r brings: %s.", opener.name, brought)
            if brought in ("calendar", "list"):
                self._note_widget(opener, brought)
            elif brought == "menu":
                self._add_filters(opener, keys)
            elif brought == "panel" and not self._panel:
                self._read_panel(opener, keys)
            page.close(node)
        self.has_added_controls |= brought in ("menu", "controls")
        return brought != "nothing" or opener.ends_options

    def _note_widget(self, opener: Opener, opens: str) -> None:
        """Leave it for the tokenizer that an opener is a list or a date box."""
        facts: dict[str, object] = {"opens": opens, "caption": opener.column}
        if opens == "list":
            facts["options"] = ScriptedList(self.page, opener.node).options()
            if not facts["options"]:
                facts["isPartial"] = True
        self.page.call("note", opener.node, facts)

    def _enter(self, opener: Opener) -> None:
        self._panel = opener
        # A date box that takes the focus opens its calendar at once.
        if point := self.page.call("enterPanel", opener.node):
            self.page.tab.click_at(*point)
            self.page.settle()
        filters = [c for form in self.forms() for c in form.conditions if c.role != "page_size"]
        if opener.caption and len(filters) == 1:
            self.page.call("note", filters[0].control_ids[0], {"caption": opener.caption})

    def _read_panel(self, opener: Opener, keys: Sequence[str] | None) -> None:
        self._enter(opener)
        for _ in () if self._has(keys) else self.steps(keys):
            if self._has(keys):
                break
        self._panels[opener.name] = [_behind(opener, it) for it in self.analyses()]
        self.close_panel()

    def _has(self, keys: Sequence[str] | None) -> bool:
        found = {core_words(it.key) for form in self.forms() for it in form.conditions}
        return bool(keys) and found.issuperset(map(core_words, keys or ()))

    def _add_filters(self, opener: Opener, keys: Sequence[str] | None) -> None:
        """Pick items of an open "Add filter" menu, and name the controls that each brings."""
        page, wanted = self.page, set(map(core_words, keys or ()))
        labels = [it["label"] for it in ScriptedList(page, opener.node).options()]
        for label in labels[:_MOST_MENU_ITEMS]:
            if keys is not None and core_words(label) not in wanted:
                continue
            if not page.is_open(opener.node):
                press(page, opener)
            if (item := page.call("findOption", opener.node, label)) is not None:
                brought, controls = press(page, opener, item)
                if brought == "controls" and controls:
                    page.call("note", controls[-1], {"caption": label})
                page.close(opener.node)


def _without(analysis: Analysis, menus: Sequence[Condition]) -> Analysis:
    """Return a form without the conditions of these menus."""
    nodes, form = [menu.control_ids for menu in menus], analysis.form
    kept = tuple(it for it in form.conditions if it.control_ids not in nodes)
    values = {it.key: analysis.values[it.key] for it in kept if it.key in analysis.values}
    return replace(analysis, form=form.model_copy(update={"conditions": kept}), values=values)


def _behind(opener: Opener, analysis: Analysis) -> Analysis:
    """Return a panel's form with each condition marked as being behind this opener."""
    form = analysis.form
    conditions = tuple(
        it.model_copy(
            update={"opener": opener.name, "role": "filter" if opener.caption else it.role}
        )
        for it in form.conditions
    )
    return replace(analysis, form=form.model_copy(update={"conditions": conditions}))
