"""Reads and sets a scripted select or combobox."""

import re
from collections.abc import Sequence
from typing import TypedDict

from deepwell.forms.model import Choice
from deepwell.forms.widgets.page import NotSetError, WidgetPage
from deepwell.language import forms, messages
from deepwell.language.matching import match_key
from deepwell.values.labels import without_count

_SEPARATOR = re.compile(r"[,:;] ")
_TICKS_ALL = re.compile(r"\W*(de|un)?select all\W*", re.I)
# A list that loads more as it is scrolled is followed so far, and then counts as partial.
_MOST_LOADS = 4


class Option(TypedDict):
    """An option as its list draws it."""

    label: str
    value: str
    checked: bool
    isMarked: bool


def option_key(label: str) -> str:
    return match_key(without_count(label)) or label


class ScriptedList:
    """One list of a page."""

    def __init__(self, page: WidgetPage, node: int) -> None:
        self._page = page
        self._node = node

    def options(self) -> list[Option]:
        """Return the options of the open list, from all along it."""
        page = self._page
        for _ in range(_MOST_LOADS):
            started = page.tab.requests_started
            found: list[Option] = page.call("readOptions", self._node) or []
            page.wait(self._node)
            if page.tab.requests_started == started:
                break
        else:
            page.call("note", self._node, {"isPartial": True})
        found = [each for each in found if not _TICKS_ALL.fullmatch(each["label"])]
        return [each for each in found if len(found) > 1 or not _is_notice(each["label"])]

    def search(self, text: str, *, key_by_key: bool = False) -> bool:
        """Type into the list's search box, or empty it. Return False if it has none."""
        page = self._page
        held = page.call("focusSearch", self._node)
        if text and held is not None:
            page.tab.type(text, key_by_key=key_by_key)
            page.settle()
        elif held:
            # In an empty box, this key would remove a chosen value.
            page.tab.press("Backspace")
            page.wait(self._node)
        return held is not None

    def shown(self) -> list[str]:
        return self._page.call("shownIn", self._node) or []

    def choose(self, wanted: Sequence[Choice], offered: Sequence[Choice]) -> None:
        """Make these the chosen options, and none of the others that are `offered`."""
        chosen = [each for each in offered if each.selected and each.value]
        before, held = self.shown(), {option_key(each.label) for each in chosen}
        new = [each for each in wanted if option_key(each.label) not in held]
        for each in new:
            if not self._click(each):
                self._page.close(self._node)
                raise NotSetError(f"its list no longer offers '{each.label}'")
        if new:
            self._finish()
        kept = {option_key(each.label) for each in wanted}
        for each in (each for each in chosen if option_key(each.label) not in kept):
            # A list of one value has replaced it already.
            if self._shows(each, self.shown()) or (self.shown() == before and not new):
                self._remove(each)
        if new and not self._holds(wanted, before):
            takes_one = len(wanted) > 1 and self._shows(new[-1], self.shown())
            raise NotSetError("it takes one value" if takes_one else "it does not show the choice")
        shown = self.shown()
        for each in (each for each in offered if option_key(each.label) not in kept):
            is_part = any(option_key(each.label) in option_key(other.label) for other in wanted)
            if self._shows(each, shown) and not (is_part or self._shows(each, before)):
                raise NotSetError(f"it has also taken '{each.label}'")

    def _click(self, choice: Choice) -> bool:
        page, node = self._page, self._node
        if not page.is_open(node):
            page.open(node)
        option = page.call("findOption", node, choice.label)
        label = without_count(choice.label)
        for text in dict.fromkeys([label, choice.value, label.partition(" ")[0]]):
            if option is None and self.search(text):
                option = page.call("findOption", node, choice.label)
        if option is not None:
            page.click(option)
            page.wait(node)
        return option is not None

    def _finish(self) -> None:
        self._page.confirm(self._node)
        self._page.close(self._node)

    def _remove(self, choice: Choice) -> None:
        page, node, before = self._page, self._node, self.shown()
        # A cross may be drawn only under the pointer.
        if point := page.call("aimAtField", node):
            page.tab.move_to(*point)
            page.wait(node)
        page.call("watch", node)
        is_tag = self._shows(choice, before)
        if is_tag and (cross := page.call("crossOf", node, without_count(choice.label))):
            page.click(cross)
        else:
            self._click(choice)
        self._finish()
        if self._shows(choice, self.shown()) and page.call("focusSearch", node) is not None:
            page.tab.press("Backspace")
            self._finish()
        if self._shows(choice, self.shown()):
            raise NotSetError(f"'{choice.label}' stays chosen")

    @staticmethod
    def _shows(choice: Choice, texts: Sequence[str]) -> bool:
        pieces = {option_key(piece) for text in texts for piece in (text, *_SEPARATOR.split(text))}
        return not pieces.isdisjoint({option_key(choice.label), option_key(choice.value)})

    def _holds(self, wanted: Sequence[Choice], before: list[str]) -> bool:
        """Return whether the field, the texts around it or the list itself shows each choice."""
        page, node, shown = self._page, self._node, self.shown()
        if not all(self._shows(each, shown) for each in wanted):
            page.settle()
            shown = self.shown()
        text = f" {match_key(' '.join(shown))} "
        around = page.call("shownAround", node) or []
        missing = [
            each
            for each in wanted
            if not self._shows(each, [*shown, *around])
            and not (shown != before and f" {option_key(each.label)} " in text)
        ]
        # "2 selected", or "Texas +1".
        counts = {str(len(wanted)), str(len(missing))} & set(text.split())
        has_rest = len(missing) < len(wanted) and f"+{len(missing)}" in "".join(around).replace(
            " ", ""
        )
        is_shortened = (
            len(wanted) == 1 and text.strip() and text in f" {match_key(wanted[0].label)} "
        )
        if not missing or has_rest or (shown != before and (counts or is_shortened)):
            return True
        if len(missing) < len(wanted) or not page.open(node):
            return False
        marked = {option_key(each["label"]) for each in self.options() if each["isMarked"]}
        page.close(node)
        return all(option_key(each.label) in marked for each in wanted)


def _is_notice(text: str) -> bool:
    """Return whether a list's only row says that it is empty, or asks for typing."""
    is_status = messages.BUSY.match(text) or forms.EMPTY_LIST.match(text)
    return bool(is_status or forms.PROMPT.match(text) or messages.says_no_results(text.casefold()))
