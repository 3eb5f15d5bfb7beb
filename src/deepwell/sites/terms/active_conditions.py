"""The conditions that a query runs under, the form's own defaults among them."""

from collections.abc import Sequence
from dataclasses import dataclass

from deepwell.forms.model import Condition, Form
from deepwell.language.matching import match_key
from deepwell.sites.terms.binding import Binding, scope_key
from deepwell.sites.terms.choices import means_any


@dataclass(frozen=True)
class ActiveCondition:
    """A condition that a query runs under."""

    text: str
    """As a user would type it: `status=open`."""
    default: bool
    """Whether the form set it, not the user."""


def conditions_in_force(form: Form, bindings: Sequence[Binding]) -> list[ActiveCondition]:
    """Return the user's conditions, and then the form's own defaults."""
    bound = {binding.key: binding for binding in bindings}
    asked, defaults = [], []
    for condition in form.conditions:
        if binding := bound.get(condition.key):
            asked += _asked(condition, binding)
        elif value := default_of(form, condition):
            defaults.append(ActiveCondition(f"{condition.key}={value}", default=True))
    return asked + defaults


def _asked(condition: Condition, binding: Binding) -> list[ActiveCondition]:
    scope = binding.scope or next((s for s in condition.scopes if s.selected), None)
    key = (scope and scope_key(scope)) or condition.key
    preset = next((o for o in condition.operators if o.selected), None)
    preset_name = preset and (preset.label if match_key(preset.label) else preset.value)
    terms = []
    for term in binding.terms:
        operator = term.operator or preset_name
        terms.append(
            ActiveCondition(f"{key}{f':{operator}' if operator else ''}={term.value}", False)
        )
    return terms


def default_of(form: Form, condition: Condition) -> str:
    """Return the value that a condition has before anything is set, as a user would type it."""
    domain = condition.domain
    if domain.kind == "flag":
        return "yes" if domain.options[0].selected else ""
    if domain.kind == "enum":
        return ",".join(
            o.label or o.value for o in domain.options if o.selected and not means_any(o)
        )
    ends: dict[str | None, list[str]] = {}
    for part in domain.parts:
        chosen = [o.label for o in part.options if o.selected and not means_any(o)]
        shown = chosen if part.options else [form.control(part.control_id).value]
        ends.setdefault(part.end, []).extend(filter(None, shown))
    return "..".join(" ".join(pieces) for pieces in ends.values()) if any(ends.values()) else ""
