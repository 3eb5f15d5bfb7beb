"""The conditions that a query runs under, the form's own defaults among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language import queries
from deepwell.language.matching import match_key
from deepwell.sites.terms.binding import (
    Binding,
    condition_of,
    hides_value,
    is_builder_row,
    scope_key,
)
from deepwell.sites.terms.choices import index_of, means_any, operator_family
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.ends import End, ends_in, ends_of
from deepwell.sites.terms.menus import is_menu
from deepwell.sites.terms.syntax import Term

_SIGN_OF_END: dict[End, str] = {"low": ">=", "high": "<="}


@dataclass(frozen=True)
class ActiveCondition:
    """A condition that a query runs under."""

    text: str
    """As a user would type it: `status=open`."""
    default: bool
    """Whether the form or the site's file set it, not the user."""
    site: str | None = None
    """In a combination, the one site that it holds for."""

    def __str__(self) -> str:
        return f"{self.site}: {self.text}" if self.site else self.text


def conditions_in_force(form: Form, bindings: Sequence[Binding]) -> list[ActiveCondition]:
    """Return the user's conditions, and then the form's own defaults.

    A term that narrows nothing, as `no` for a box that is unticked anyway, is left out.
    """
    asked, defaults = [], []
    for binding in bindings:
        if condition := condition_of(form, binding.key):
            terms = [term for term in binding.terms if narrows(condition, term)]
            asked += _asked(condition, replace(binding, terms=terms))
            defaults += _end_left_alone(form, condition, binding)
    for condition in (each for each in form.conditions if each.role != "page_size"):
        if all(b.key != condition.key for b in bindings) and (value := default_of(form, condition)):
            held = Binding(condition.key, terms=[Term(condition.key, value)])
            text = _asked(condition, held)[0].text if is_builder_row(condition) else None
            defaults.append(ActiveCondition(text or f"{condition.key}={value}", default=True))
    return asked + defaults


def narrows(condition: Condition, term: Term) -> bool:
    """Return False for a term that only clears its condition, or asks for any value."""
    domain = condition.domain
    if domain.kind == "flag":
        # Unticking what the form ticks may narrow the list, as with "Include closed cases".
        is_ticked = any(option.selected for option in domain.options)
        return is_ticked or term.value.strip().lower() not in queries.NO
    if not term.value:
        # "Is null" needs no value, but a comparison does.
        return bool(term.operator and not operator_family(term.operator))
    if domain.kind == "enum":
        named = index_of(domain.options).matches(term.value)
        return not (named and all(map(means_any, named)))
    return not any(part.end for part in domain.parts) or bool(ends_in(term.value).texts)


def _asked(condition: Condition, binding: Binding) -> list[ActiveCondition]:
    scope = binding.scope or next((s for s in condition.scopes if s.selected), None)
    key = (scope and scope_key(scope)) or condition.key
    preset = next((o for o in condition.operators if o.selected), None)
    preset_name = preset and (preset.label if match_key(preset.label) else preset.value)
    terms = []
    for term in binding.terms:
        operator = term.operator or (term.value and preset_name)
        terms.append(
            ActiveCondition(f"{key}{f':{operator}' if operator else ''}={term.value}", False)
        )
    return terms


def _end_left_alone(form: Form, condition: Condition, binding: Binding) -> list[ActiveCondition]:
    """Return the form's default for the end of a range that `price>=10` does not set."""
    if not any(part.end for part in condition.domain.parts):
        return []
    given, presets = ends_of(binding.terms), _preset_parts(form, condition)
    return [
        ActiveCondition(f"{condition.key}{sign}{presets[end]}", default=True)
        for end, sign in _SIGN_OF_END.items()
        if given.at(end) is None and presets.get(end) and not is_menu(condition, end)
    ]


def can_be_cleared(form: Form, condition: Condition) -> bool:
    """Return whether an empty value is accepted. A select may have no option that means all."""
    try:
        control_values(form, condition, Binding(condition.key, terms=[Term(condition.key, "")]))
    except UsageError:
        return False
    return True


def default_of(form: Form, condition: Condition) -> str:
    """Return the value that a condition has before anything is set, as a user would type it."""
    domain = condition.domain
    if condition.switch and not condition.switch.selected:
        return ""
    if hides_value(form, condition):
        return next((o.label for o in condition.operators if o.selected), "")
    if domain.kind == "flag":
        return "yes" if domain.options[0].selected else ""
    if domain.kind == "enum":
        return ",".join(
            o.label or o.value for o in domain.options if o.selected and not means_any(o)
        )
    presets = _preset_parts(form, condition).values()
    return "..".join(presets) if any(presets) else ""


def _preset_parts(form: Form, condition: Condition) -> dict[End | None, str]:
    """Return what the boxes and menus of each end hold. A single value has the end None."""
    pieces: dict[End | None, list[str]] = {}
    for part in condition.domain.parts:
        chosen = [o.label for o in part.options if o.selected and not means_any(o)]
        shown = chosen if part.options else [form.control(part.control_id).value]
        pieces.setdefault(part.end, []).extend(filter(None, shown))
    return {end: " ".join(texts) for end, texts in pieces.items()}
