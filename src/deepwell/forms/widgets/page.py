"""The mouse, the keyboard and this package's scripts on one live page."""

import json
from functools import cache
from typing import Any

from deepwell.errors import UsageError
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.browser.snapshot import script
from deepwell.forms.model import CONTROL_REGISTRY
from deepwell.forms.tokens import SHARED_SCRIPTS, script_text
from deepwell.language import actions

_SCRIPTS = ("pointer", "popups", "native", "lists", "calendars", "sliders", "openers")
_ACTIONS = "window[Symbol.for('deepwell.actions')]"
_NOT_INSTALLED = "deepwell: not installed"


class NotSetError(UsageError):
    """A widget did not take a value, or did not show it afterwards."""


@cache
def _installer() -> str:
    body = script_text(*SHARED_SCRIPTS, *(f"widgets/{name}" for name in _SCRIPTS))
    return (
        f"(() => {{ const actions = {_ACTIONS} = {{}}, press = {script('press.js')};\n{body} }})()"
    )


class WidgetPage:
    """A tab's page. A `node` is an element's index in CONTROL_REGISTRY."""

    def __init__(self, tab: LiveTab) -> None:
        self.tab = tab
        self._requests_seen = 0

    def call(self, action: str, node: int | None, *arguments: object) -> Any:
        """Return what a script's action gives, or None if another page has been loaded."""
        element = "document" if node is None else f"{CONTROL_REGISTRY}?.[{node}]"
        # The arguments go in as JSON, so the user's text stays text.
        run = (
            f"((node) => node && {_ACTIONS}.{action}(node, ...{json.dumps(arguments)}))({element})"
        )
        result = self.tab.evaluate_navigating(f"{_ACTIONS} ? {run} : '{_NOT_INSTALLED}'")
        if result == _NOT_INSTALLED:
            return self.tab.evaluate_navigating(f"({_installer()}, {run})")
        return result

    @property
    def document(self) -> str | None:
        """Return a name that changes when another page is loaded, and with it every `node`."""
        name: str | None = self.tab.evaluate_navigating(f"{CONTROL_REGISTRY}?.documentId")
        return name

    def is_gone(self, node: int) -> bool:
        return self.call("isGone", node) is not False

    def click(self, node: int, aim: str = "aim") -> None:
        """Click with the mouse, or send the same events if something covers the element."""
        if point := self.call(aim, node):
            self.tab.click_at(*point)
        else:
            self.call("press", node)

    def wait(self, node: int) -> None:
        """Wait for the page to be drawn, and for the answers to any requests that it has made."""
        self.call("drawn", node)
        if self.tab.is_loading or self.tab.requests_started != self._requests_seen:
            self.settle()

    def settle(self) -> None:
        self.tab.settle()
        self._requests_seen = self.tab.requests_started

    def open(self, node: int, *, by_icon: bool = True) -> bool:
        """Press a control's field, or else its icon. Return whether a popup has opened."""
        self.call("watch", node)
        self._requests_seen = self.tab.requests_started
        self.click(node, "aimAtField")
        if self._opens(node):
            return True
        if not by_icon or (icon := self.call("iconOf", node)) is None:
            return False
        self.click(icon)
        return self._opens(node)

    def _opens(self, node: int) -> bool:
        if not self.call("opens", node) and self.tab.is_busy():
            self.settle()
        self.wait(node)
        return self.is_open(node)

    def is_open(self, node: int) -> bool:
        return bool(self.call("isOpen", node))

    def confirm_button(self, node: int) -> int | None:
        """Return the OK or Apply button of a control's open popup, if it has one."""
        buttons = self.call("buttonsIn", node) or ()
        return next(
            (button for button, label in buttons if actions.CONFIRMS.fullmatch(label)), None
        )

    def confirm(self, node: int) -> None:
        self.wait(node)
        if (button := self.confirm_button(node)) is not None:
            self.click(button)
            self.wait(node)

    def close(self, node: int) -> None:
        """Close a control's popup, by the means least likely to undo anything."""
        if self.is_open(node) and (point := self.call("aimBeside", node)):
            self.tab.click_at(*point)
            self.call("closes", node)
        if self.is_open(node):
            self.tab.press("Escape")
            self.call("closes", node)
        if self.is_open(node):
            self.call("pressOutside", node)
            self.call("closes", node)
        if self.is_open(node):
            self.click(node, "aimAtField")
            self.call("closes", node)
