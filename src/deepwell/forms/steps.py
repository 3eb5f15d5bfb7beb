"""Reads a form that a search has led to, and decides whether it may be sent as a further step.

That a search led to it is a sign that it searches too. An order or a report may begin with the same
search for an address, so its button and the page's headings must also say nothing of a change.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.forms.analysis import Analysis
from deepwell.forms.buttons import button_label, is_unsafe, says_search
from deepwell.forms.conditions import controls_of
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Condition, Form, Identity
from deepwell.forms.purpose import classify, heading_of
from deepwell.forms.tokens import ButtonToken, TokenizedForm
from deepwell.language import actions, forms, steps
from deepwell.language.matching import split_identifiers

log = logging.getLogger(__name__)

_MAIN_HEADINGS = """[...document.querySelectorAll("h1")]
  .filter((heading) => heading.checkVisibility()).map((heading) => heading.innerText)"""


def _is_empty_list(form: Form, condition: Condition) -> bool:
    """Return whether a condition is a native list that has no more than a prompt."""
    control, options = form.control(condition.control_ids[0]), condition.domain.options
    is_native = control.type.startswith("select") and not control.widget
    has_option = len(options) > 1 or any(it.value not in ("", "0", "-1") for it in options)
    return condition.domain.kind == "enum" and is_native and not has_option


def offered(form: Form) -> list[Condition]:
    """Return the conditions that are in view, and can be set now."""
    return [
        condition
        for condition in form.conditions
        if not form.control(condition.control_ids[0]).hidden and not _is_empty_list(form, condition)
    ]


def comes_later(form: Form, condition: Condition) -> bool:
    """Return whether a page has a condition's control, but fills or shows it in a later step."""
    ids, node = [control.id for control in form.controls], condition.control_ids[0]
    button = None if form.submit is None else form.control(form.submit)
    if _is_empty_list(form, condition):
        follows_button = button is not None and ids.index(button.id) < ids.index(node)
        return follows_button or not condition.depends_on
    return form.control(node).hidden and bool(button and steps.leads_on(button.label or ""))


class StepExplorer(Explorer):
    """Reads a page that a search has led to. `earlier` are the conditions of the pages before."""

    def __init__(self, tab: LiveTab, earlier: Collection[Identity]) -> None:
        super().__init__(tab)
        self._earlier = earlier

    def new_conditions(self, form: Form) -> list[Condition]:
        """Return the conditions that a form offers, and that no page before has offered."""
        return [it for it in offered(form) if it.identity not in self._earlier]

    def _read(self) -> list[Analysis]:
        headings = self.page.tab.evaluate(_MAIN_HEADINGS)
        return [self._as_step(analysis, headings) for analysis in super()._read()]

    def _as_step(self, analysis: Analysis, headings: Sequence[str]) -> Analysis:
        """Return a form with the purpose and button that it has as a step, if it is a new one."""
        form, tokenized = analysis.form, analysis.tokenized
        new = [analysis.values[condition.key] for condition in self.new_conditions(form)]
        if not new:
            return analysis
        values = list(analysis.values.values())
        # A button that comes before the new conditions is that of an earlier step.
        button = _button_after(tokenized, max(value.first.order for value in new))
        others = set(tokenized.buttons) - {button} if button else set()
        own = replace(tokenized, tokens=[it for it in tokenized.tokens if it not in others])
        purpose, reason = classify(own, values, button, follows_search=True)
        texts = [tokenized.page_title, *headings, heading_of(tokenized, new)]
        if purpose == "search" and (objection := _objection(tokenized, button, texts)):
            purpose, reason = "action", objection
        log.info("As a further step, the form has the purpose '%s': %s.", purpose, reason)
        submit = button if purpose == "search" else None
        update = {
            "purpose": purpose,
            "conditions": tuple(it.model_copy(update={"submit": None}) for it in form.conditions),
            "controls": controls_of(tokenized, values, submit),
            "submit": submit.node if submit else None,
        }
        return replace(analysis, form=form.model_copy(update=update))


def _button_after(form: TokenizedForm, order: int) -> ButtonToken | None:
    """Return the first button in view after a token that does not lead back or open something."""
    for button in form.buttons:
        label = button_label(button)
        if button.order < order or not button.shown or button.opens_popup or button.type == "reset":
            continue
        is_aside = actions.NON_SUBMIT.search(label) or steps.GOES_BACK.fullmatch(label)
        is_plain_link = button.type == "link" and not (says_search(button) or steps.leads_on(label))
        if not is_aside and not is_plain_link:
            return button
    return None


def _objection(form: TokenizedForm, button: ButtonToken | None, headings: list[str]) -> str | None:
    """Return why a form that seems to search may change something all the same, or None."""
    if button:
        label = button_label(button)
        if is_unsafe(button) or steps.AGREES.search(label) or _names_transaction(label):
            return "its button may change something"
        if says_search(button):
            return None
        is_plain_get = (button.method or form.method) == "get" and not form.is_scripted
        if not (is_plain_get or _only_leads_on(label)):
            return "its button is not known to only lead on"
    address = split_identifiers(form.markup, form.action.partition("?")[0].rpartition("/")[2])
    if any(map(_names_transaction, [address, *headings])):
        return "its address or a heading names a transaction"
    return None


def _only_leads_on(label: str) -> bool:
    kinds = (steps.CHOOSES, actions.SHOWS, actions.OPENS_RECORD)
    if steps.leads_on(label) or steps.SUBMITS.fullmatch(label):
        return True
    return any(words.search(label) for words in kinds)


def _names_transaction(text: str) -> bool:
    """Return True for "Book a slot" and "Find and book a slot", but not for "Find a book"."""
    kinds = (steps.ORDERS, actions.TRANSACTS, actions.UNSAFE, actions.SIDE_EFFECT)
    runs = groupby(text.split(), key=lambda word: word == "&" or forms.AND.fullmatch(word))
    clauses = (" ".join(words) for _, words in runs)
    return any(
        words.search(clause)
        for clause in clauses
        if not actions.mentions_search(clause)
        for words in kinds
    )
