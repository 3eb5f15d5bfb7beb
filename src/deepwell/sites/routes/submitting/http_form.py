"""Fills a known form in a page that came by plain HTTP."""

from collections import Counter
from collections.abc import Sequence

from deepwell.errors import BrowserError, DeepwellError, UsageError
from deepwell.fetching.messages import Request
from deepwell.forms.model import Choice, Condition, Control, Form
from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.sites.routes.model import RouteUnavailableError
from deepwell.sites.routes.submitting.form_request import form_request
from deepwell.sites.routes.submitting.html_form import (
    Changes,
    HtmlForm,
    forms_of,
    is_disabled,
    option_label,
    option_value,
    selected_options,
    type_of,
)
from deepwell.sites.routes.submitting.submission import FormChangedError
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.binding import control_names
from deepwell.sites.terms.control_values import ControlValues
from deepwell.sites.terms.dates import WrittenDate
from deepwell.sites.terms.saved_forms import name_overlap

_BY_VALUE = ("radio", "checkbox", "submit")


class NeedsBrowserError(RouteUnavailableError):
    """The page's markup alone does not hold the form as it was seen."""

    def without_browser(self, error: BrowserError) -> DeepwellError:
        return FormChangedError(str(self))


class HttpForm:
    """A form that was read in the browser, matched with its markup as served now."""

    def __init__(self, form: Form, page: Page) -> None:
        def similarity(html: HtmlForm) -> tuple[int, int]:
            shown = (control for control in html.controls if type_of(control) != "hidden")
            return name_overlap(form, {name for c in shown if (name := c.attr("name"))})

        html = max(forms_of(page), key=similarity, default=None)
        if not html or not similarity(html)[0]:
            raise NeedsBrowserError(f"{page.url} no longer has the saved form.")
        self._html = html
        self._form = form
        self._elements = _match(form.controls, html)

    def new_defaults(self) -> list[ActiveCondition]:
        """Return the values that the form's new controls will send, which may narrow the search."""
        known = control_names(self._form)
        return [
            ActiveCondition(f"{name}={value}", default=True)
            for name, value, kind in self._html.entries({}, None)
            if value and kind != "hidden" and name not in known
        ]

    def current(self, conditions: Sequence[Condition]) -> Form:
        """Return the form with today's defaults, and today's options for these conditions."""
        controls = tuple(self._control(control) for control in self._form.controls)
        names = {control.attr("name") for control in self._html.controls}
        renewed = tuple(
            self._condition(condition, condition in conditions)
            for condition in self._form.conditions
            if not condition.domain.controls or not names.isdisjoint(condition.domain.controls)
        )
        return self._form.model_copy(update={"controls": controls, "conditions": renewed})

    def _control(self, control: Control) -> Control:
        element = self._elements.get(control.id)
        if not element or element.tag != "input":
            return control
        value = element.attr("value", control.value if control.type in _BY_VALUE else "")
        return control if value == control.value else control.model_copy(update={"value": value})

    def _condition(self, condition: Condition, asked: bool) -> Condition:
        domain = condition.domain
        if not domain.options and not asked:
            return condition
        parts = tuple(
            p.model_copy(update={"options": self._choices(p.options)}) for p in domain.parts
        )
        update = {"options": self._choices(domain.options), "parts": parts}
        return condition.model_copy(
            update={
                "domain": domain.model_copy(update=update),
                "operators": self._choices(condition.operators),
                "scopes": self._choices(condition.scopes),
            }
        )

    def _choices(self, saved: Sequence[Choice]) -> tuple[Choice, ...]:
        choices: list[Choice] = []
        for choice in {choice.control_id: choice for choice in saved}.values():
            element = self._elements.get(choice.control_id)
            if not element:
                choices += [old for old in saved if old.control_id == choice.control_id]
            elif element.tag != "select":
                choices.append(choice.model_copy(update={"selected": element.checked}))
            else:
                selected = selected_options(element)
                choices += [
                    Choice(
                        label=option_label(option),
                        control=choice.control,
                        value=option_value(option),
                        control_id=choice.control_id,
                        selected=option in selected,
                    )
                    for option in element.iter_elements("option")
                    if not is_disabled(option)
                ]
        return tuple(choices)

    def request(self, values: ControlValues, button: int | None) -> Request:
        changes: dict[Element, str | bool | tuple[str, ...]] = {}
        for control_id, value in values.items():
            element = self._element(control_id)
            control = self._form.control(control_id)
            is_span = isinstance(value, WrittenDate) and len(value.days) > 1
            if is_span or control.widget in ("list", "segments", "slider", "link"):
                raise NeedsBrowserError(f"A script sets '{control.name or control.type}'.")
            longest = element.attr("maxlength") or ""
            if isinstance(value, str) and longest.isdecimal() and len(value) > int(longest):
                raise too_long(value, int(longest))
            changes[element] = tuple(c.value for c in value) if isinstance(value, tuple) else value
        submitter = None if button is None else self._element(button)
        self._check_sent(changes, submitter)
        return form_request(self._html, changes, submitter)

    def _check_sent(self, changes: Changes, submitter: Element | None) -> None:
        """Raise unless the request will carry each value, as it would not for a lost option."""
        sent = {(name, value) for name, value, _ in self._html.entries(changes, submitter)}
        for element, change in changes.items():
            name = element.attr("name")
            for value in _values_meant(element, change):
                if name and (name, value) not in sent:
                    raise NeedsBrowserError(f"The form's markup would not send {name}={value}.")

    def _element(self, control_id: int) -> Element:
        element = self._elements.get(control_id)
        if not element or is_disabled(element):
            control = self._form.control(control_id)
            name = control.name or control.label or control.type
            raise NeedsBrowserError(f"The form at {self._html.page.url} no longer has '{name}'.")
        return element


def _values_meant(element: Element, change: str | bool | tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(change, bool):
        value = element.attr("value")
        return ("on" if value is None else value,) if change else ()
    return (change,) if isinstance(change, str) else change


def too_long(text: str, longest: int) -> UsageError:
    return UsageError(f"The box takes {longest} characters, and '{text}' has more. Shorten it.")


def _match(controls: Sequence[Control], html: HtmlForm) -> dict[int, Element]:
    """Return each control's element. Controls have no lasting id, so name, value and order tell."""

    def identity(name: str | None, kind: str, value: str | None) -> tuple[object, ...]:
        if kind in ("radio", "checkbox"):
            return name, kind, "on" if value is None else value
        if kind in ("submit", "image", "button", "reset"):
            return name, "button", (value or "") if name and kind != "image" else ""
        return name, "select" if kind.startswith("select") else "box"

    pools: dict[tuple[object, ...], list[Element]] = {}
    for element in html.controls:
        if type_of(element) != "hidden":
            key = identity(element.attr("name") or None, type_of(element), element.attr("value"))
            pools.setdefault(key, []).append(element)
    used: Counter[tuple[object, ...]] = Counter()
    matched = {}
    for control in controls:
        key = identity(control.name, control.type, control.value)
        if used[key] < len(pools.get(key, ())):
            matched[control.id] = pools[key][used[key]]
            used[key] += 1
    return matched
