"""Gives each term of a query the condition that will carry it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Choice, Condition, Form
from deepwell.language.matching import match_key
from deepwell.sites.terms.choices import is_prompt, operator_family
from deepwell.sites.terms.syntax import Term


class UnknownKeyError(UsageError):
    """The form has no such condition."""


@dataclass
class Binding:
    """A condition, and the terms that set it."""

    key: str
    """The condition's own key, whichever of its names the user typed."""
    scope: Choice | None = None
    terms: list[Term] = field(default_factory=list)


def scope_key(scope: Choice) -> str:
    return match_key(scope.label or scope.value).replace(" ", "_")


def keys_of(form: Form) -> list[str]:
    """Return every key that the form takes, those of scopes too."""
    scopes = (s for condition in form.conditions for s in condition.scopes if not is_prompt(s))
    keys = [*(condition.key for condition in form.conditions), *map(scope_key, scopes)]
    return [key for key in dict.fromkeys(keys) if key]


def candidates(form: Form, key: str | None) -> list[tuple[Condition, Choice | None]]:
    """Return the conditions that a key names: by key, scope, caption, and last by HTML name."""
    conditions = form.conditions
    if key is None:
        boxes = [c for c in conditions if c.domain.kind == "text" and c.role == "filter"]
        keyword = [c for c in conditions if c.role == "keyword"]
        return [(c, None) for c in keyword or (boxes if len(boxes) == 1 else [])]
    word = match_key(key)
    scoped: list[tuple[Condition, Choice | None]] = [
        (condition, scope)
        for condition in conditions
        for scope in condition.scopes
        if word and word in (match_key(scope.label), match_key(scope.value))
    ]
    own = [c for c in conditions if c.key == key] or [
        c for c in conditions if match_key(c.key) == word
    ]
    if own and not any(condition in own for condition, _ in scoped):
        return [(own[0], None)]
    named = [c for c in conditions if word and match_key(c.attribute or "") == word]
    named = named or [c for c in conditions if key in c.domain.controls]
    named = named or [c for c in conditions if word and word in map(match_key, c.domain.controls)]
    if len(named) > 1 and not scoped:
        keys = ", ".join(condition.key for condition in named)
        raise UsageError(f"'{key}' names several conditions. Use one of their keys: {keys}.")
    return scoped or [(condition, None) for condition in named]


def bind(form: Form, terms: Sequence[Term]) -> list[Binding]:
    """Return bindings in the form's order, so that a select is set before its dependents."""
    bindings: dict[str, Binding] = {}
    for term in terms:
        found = candidates(form, term.key)
        if not found:
            raise _unknown(form, term)
        # A scope that several rows offer takes the first free row.
        condition, scope = next((c for c in found if c[0].key not in bindings), found[0])
        if not scope and any(s.selected and is_prompt(s) for s in condition.scopes) and term.value:
            scopes = [scope_key(s) for s in condition.scopes if not is_prompt(s)]
            raise UsageError(
                f"Say where to look for '{term.value}', as in {scopes[0]}={term.value}. "
                + suggest("", scopes, "keys")
            )
        binding = bindings.setdefault(condition.key, Binding(condition.key, scope))
        if binding.scope != scope:
            raise UsageError(
                f"The form has no free box for '{term}': it cannot be asked together with "
                f"'{binding.terms[0]}'. Ask for one, and filter the records afterwards."
            )
        binding.terms.append(_with_operator(term, condition))
    return [bindings[c.key] for c in form.conditions if c.key in bindings]


def _with_operator(term: Term, condition: Condition) -> Term:
    """Return the term with a usual operator, if the form's starts as "- choose -"."""
    unset = any(o.selected and not o.value and is_prompt(o) for o in condition.operators)
    if term.operator or not term.value or not unset:
        return term
    offered = {operator_family(o.label) or operator_family(o.value): o for o in condition.operators}
    usual = offered.get("contains") or offered.get("eq")
    return replace(term, operator=usual.label) if usual else term


def _unknown(form: Form, term: Term) -> UnknownKeyError:
    keys = keys_of(form)
    if term.key is None:
        return UnknownKeyError(
            f"The form has no keyword box for '{term.value}'. Write KEY={term.value}. "
            + suggest("", keys, "keys")
        )
    return UnknownKeyError(f"The form has no key '{term.key}'. {suggest(term.key, keys, 'keys')}")


def choose_form(forms: Sequence[Form], terms: Sequence[Term]) -> Form:
    """Return the first form that takes the most of the keys. `bind` names any that it lacks."""

    def fit(form: Form) -> int:
        try:
            return sum(bool(candidates(form, term.key)) for term in terms)
        except UsageError:
            return len(terms)

    return max(forms, key=fit)


def with_submit_button(form: Form, bindings: Sequence[Binding]) -> Form:
    """Return the form with the button that these conditions are searched by."""
    asked = {binding.key for binding in bindings}
    buttons = {c.submit: c.key for c in form.conditions if c.key in asked}
    if len(buttons) > 1:
        keys = " and ".join(f"'{key}'" for key in buttons.values())
        raise UsageError(f"{keys} belong to different searches on the page. Ask for one of them.")
    own = next(iter(buttons), None)
    return form if own is None else form.model_copy(update={"submit": own})


def condition_of(form: Form, key: str) -> Condition | None:
    return next((condition for condition in form.conditions if condition.key == key), None)


def control_names(form: Form) -> set[str]:
    return {control.name for control in form.controls if control.name}


def name_overlap(saved: Form, names: set[str]) -> tuple[int, int]:
    """Return a key that sorts a page's forms by how like a saved form their control names are."""
    known = control_names(saved)
    return len(names & known), -len(names - known)


def _counterparts(saved: Form, live: Form, same_page: bool) -> dict[str, Condition]:
    """Return for each key of the live form the saved condition with the same controls."""

    def sign(condition: Condition) -> object:
        if condition.domain.controls:
            return condition.domain.controls
        # A box with no name may lose its caption once it is typed in, but not its place.
        places = tuple(part.control_id for part in condition.domain.parts)
        return (same_page and places) or condition.attribute

    signs = [sign(condition) for condition in saved.conditions]
    old = {sign(c): c for c in saved.conditions if sign(c) and signs.count(sign(c)) == 1}
    return {c.key: old[sign(c)] for c in live.conditions if sign(c) in old}


def _has_own_names(condition: Condition, form: Form) -> bool:
    names = condition.domain.controls
    return bool(names) and sum(c.domain.controls == names for c in form.conditions) == 1


def with_keys_of(saved: Form, live: Form, *, same_page: bool = False) -> Form:
    """Return the live form under a site file's keys, which its user may have renamed."""
    counterparts = _counterparts(
        saved, live, same_page and len(saved.controls) == len(live.controls)
    )
    taken = {
        c.key for c in saved.conditions if c in counterparts.values() or _has_own_names(c, saved)
    }
    conditions = []
    for condition in live.conditions:
        if counterpart := counterparts.get(condition.key):
            names = {
                "key": counterpart.key,
                "attribute": counterpart.attribute,
                "role": counterpart.role,
            }
            domain = condition.domain
            # Its user may also have said whether these same boxes take a date.
            same_boxes = [p.end for p in domain.parts] == [p.end for p in counterpart.domain.parts]
            if domain.parts and same_boxes and "date" in (domain.kind, counterpart.domain.kind):
                domain = domain.model_copy(update={"kind": counterpart.domain.kind})
            conditions.append(condition.model_copy(update={**names, "domain": domain}))
        elif condition.key in taken:
            conditions.append(condition.model_copy(update={"key": f"{condition.key}_new"}))
        else:
            conditions.append(condition)
    return live.model_copy(update={"conditions": tuple(conditions)})
