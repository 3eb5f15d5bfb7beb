"""Fills and submits a form in the live browser."""

import json
import logging
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from deepwell.errors import SiteError, UsageError, suggest
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.browser.snapshot import script
from deepwell.forms import read_tab
from deepwell.forms.model import CONTROL_REGISTRY, Condition, Form
from deepwell.language import queries
from deepwell.language.matching import match_key
from deepwell.sites.drivers.http_form import too_long
from deepwell.sites.terms.binding import (
    Binding,
    condition_of,
    control_names,
    name_overlap,
    with_keys_of,
)
from deepwell.sites.terms.control_values import ControlValue, ControlValues, control_values

log = logging.getLogger(__name__)


@cache
def _actions() -> str:
    source = files("deepwell.sites.drivers").joinpath("controls.js").read_text(encoding="utf-8")
    return f"Object.assign({source}, {{press: {script('press.js')}}})"


def find_again(tab: LiveTab, known: Form, *, same_page: bool = False) -> Form | None:
    """Return the form as the page has it now, under the keys that it had."""
    names, keys = control_names(known), {condition.key for condition in known.conditions}

    def similarity(form: Form) -> tuple[int, int, bool]:
        shared, others = name_overlap(known, control_names(form))
        shared = shared if names else len({c.key for c in form.conditions} & keys)
        return shared, others, form.purpose == "search"

    found = max(read_tab(tab), key=similarity, default=None)
    return (
        with_keys_of(known, found, same_page=same_page) if found and similarity(found)[0] else None
    )


class Filler:
    """Sets the controls of one form in a tab, and submits it."""

    def __init__(self, tab: LiveTab, form: Form) -> None:
        self._tab = tab
        self.form = form
        """As last read: setting one control may change the others."""
        self._last_box: int | None = None
        self._picked: set[int] = set()

    def _do(self, action: str, control_id: int, argument: object = None) -> Any:
        # Both arguments go in as JSON, so the user's text stays text.
        call = f"{_actions()}.{action}(control, {json.dumps(argument)})"
        # A page that a script has loaded meanwhile has no registry yet.
        return self._tab.evaluate_navigating(
            f"((control) => control && {call})({CONTROL_REGISTRY}?.[{control_id}])"
        )

    def fill(self, bindings: Sequence[Binding]) -> ControlValues:
        """Set every binding, check that none undid another, and return the values."""
        for _ in range(2):
            for binding in bindings:
                self._set(binding)
            undone = [binding for binding in bindings if not self._holds(binding)]
            if not undone:
                return {k: v for b in bindings for k, v in self._values(b).items()}
        raise SiteError(
            f"The form does not keep {undone[0].terms[0]}: its scripts change the value. "
            "Try it in a browser to see what it accepts."
        )

    def _condition(self, binding: Binding) -> Condition:
        if condition := condition_of(self.form, binding.key):
            return condition
        raise UsageError(f"With the other conditions set, the form no longer has '{binding.key}'.")

    def _values(self, binding: Binding) -> ControlValues:
        condition = self._condition(binding)
        scope = binding.scope and next(
            (s for s in condition.scopes if s.value == binding.scope.value), binding.scope
        )
        return control_values(self.form, condition, Binding(binding.key, scope, binding.terms))

    def _set(self, binding: Binding) -> None:
        condition = self._condition(binding)
        for control_id, value in self._values(binding).items():
            if self.put(control_id, value, condition) == "disabled":
                raise UsageError(
                    f"The form has '{binding.key}' switched off. Set the condition it depends on."
                )
        self._tab.settle()
        if form := find_again(self._tab, self.form, same_page=True):
            self.form = form

    def put(
        self, control_id: int, value: ControlValue, condition: Condition | None = None
    ) -> object:
        """Set one control. Without a condition, no suggestions are looked for."""
        if isinstance(value, bool):
            return self._do("check", control_id, value)
        if isinstance(value, tuple):
            outcome = self._do("select", control_id, [choice.value for choice in value])
            if outcome == "open" and condition and value:
                self._take_suggestion(control_id, value[0].label, condition)
            return outcome
        outcome = self._do("prepare", control_id, value)
        if isinstance(outcome, int):
            raise too_long(value, outcome)
        if outcome == "type":
            self._tab.type(value)
            if condition:
                self._take_suggestion(control_id, value, condition)
            self._do("leave", control_id)
        return outcome

    def _take_suggestion(self, control_id: int, text: str, condition: Condition) -> None:
        self._tab.settle()
        offer = self._do("suggestions", control_id)
        if not offer:
            return
        labels, word = offer["labels"], match_key(text)
        control = self.form.control(control_id)
        # A keyword box's suggestions are other searches, unless a hidden field needs one.
        is_keyword = condition.role == "keyword"
        required = offer["namesake"] or (
            not is_keyword and (offer["neighbour"] or (control.suggests and not control.name))
        )
        if not labels or not (required or (control.suggests and not is_keyword)):
            return
        exact = [n for n, label in enumerate(labels) if match_key(label) == word]
        partial = [n for n, label in enumerate(labels) if f" {word} " in f" {match_key(label)} "]
        begun = [n for n, label in enumerate(labels) if match_key(label).startswith(word)]
        matches = exact[:1] or ((partial or begun) if required else [])
        if len(matches) == 1:
            self._do("pick", control_id, matches[0])
            self._picked.add(control_id)
        elif matches or (required and control.suggests):
            raise UsageError(
                f"'{condition.key}' takes one of its suggestions, and '{text}' is not just one. "
                + suggest(text, labels, "suggestions")
            )

    def _holds(self, binding: Binding) -> bool:
        for control_id, value in self._values(binding).items():
            held = self._do("read", control_id)
            if isinstance(value, tuple):
                kept = not isinstance(held, list) or set(held) == {c.value for c in value}
            elif isinstance(value, str) and isinstance(held, str):
                # An input mask may add punctuation, and a suggestion replaces the text.
                kept = control_id in self._picked or _letters(value) in _letters(held)
                self._last_box = control_id
            else:
                kept = held in (value, None)
            if not kept:
                return False
        return True

    def submit(self, *, has_results: bool = False) -> None:
        """Press the search button, or Enter. `has_results` says that typing has brought some."""
        form, tab = self.form, self._tab
        boxes = [c.id for c in form.controls if c.type in ("text", "search")]
        box = next(
            iter([self._last_box] if self._last_box is not None else boxes), form.controls[0].id
        )
        if form.submit is not None:
            button = form.control(form.submit)
            log.info("Pressing the form's search button, %r.", button.label or button.name)
            self._do("press", form.submit)
            return tab.settle()
        log.info("Pressing Enter, since the form has no search button.")
        asked, drawn = len(tab.network.log), tab.snapshot().page.body
        if self._do("enter", box) == "press":
            tab.press("Enter")
        tab.settle()
        was_sent = any(each.response for each in tab.network.log[asked:])
        if not was_sent and tab.snapshot().page.body == drawn:
            self._do("send", box, {"buttonWords": queries.SEARCH_BUTTON, "hasResults": has_results})
            tab.settle()
        return None

    def complaint(self) -> str | None:
        """Return why the browser's own validation would stop the form, or None."""
        found = self._do("complaint", self.form.controls[0].id)
        if not found:
            return None
        name, message = found
        keys = [c.key for c in self.form.conditions if name in c.domain.controls]
        return f"The form refuses '{next(iter(keys), name)}': {message}"


def _letters(text: str) -> str:
    return re.sub(r"\W", "", match_key(text))
