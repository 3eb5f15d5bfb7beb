"""Joins the steps of a form into one, and tells which terms are for which step."""

from collections.abc import Sequence
from itertools import count

from deepwell.forms.model import Choice, Condition, Form
from deepwell.language.matching import similarity
from deepwell.shares import NEARLY_ALL
from deepwell.sites.terms.binding import candidates, keys_of
from deepwell.sites.terms.syntax import Term


def with_step(form: Form, later: Form, conditions: Sequence[Condition], step: int) -> Form:
    """Return a form with these conditions of a later one, each in place of any with its key.

    Control ids count from 0 on each page, so the later form's are moved past the others.
    """
    offset = 1 + max((control.id for control in form.controls), default=0)
    keys = {condition.key for condition in conditions}
    controls = [
        control.model_copy(update={"id": control.id + offset, "step": step})
        for control in later.controls
    ]
    kept = [condition for condition in form.conditions if condition.key not in keys]
    added = [_moved(condition, offset) for condition in conditions]
    update = {"conditions": (*kept, *added), "controls": (*form.controls, *controls)}
    return form.model_copy(update=update)


def with_later_steps(first: Form, saved: Form) -> Form:
    """Return a new first step, followed by the later steps of a saved form."""
    for step in range(1, saved.last_step + 1):
        controls = tuple(control for control in saved.controls if control.step == step)
        conditions = [it for it in saved.conditions if saved.step_of(it) == step]
        first = with_step(first, saved.model_copy(update={"controls": controls}), conditions, step)
    return first


def _moved(condition: Condition, offset: int) -> Condition:
    """Return a later step's condition with other control ids."""

    def moved(choices: Sequence[Choice]) -> tuple[Choice, ...]:
        return tuple(it.model_copy(update={"control_id": it.control_id + offset}) for it in choices)

    domain = condition.domain
    parts = tuple(
        it.model_copy(update={"control_id": it.control_id + offset, "options": moved(it.options)})
        for it in domain.parts
    )
    # Other values in the steps before may bring other options.
    own = {"options": moved(domain.options), "parts": parts, "partial": domain.kind == "enum"}
    update = {
        "domain": domain.model_copy(update=own),
        "operators": moved(condition.operators),
        "scopes": moved(condition.scopes),
        "switch": moved([condition.switch])[0] if condition.switch else None,
        "alternatives": (),
        "submit": None,
    }
    return condition.model_copy(update=update)


def with_free_keys(later: Form, new: Sequence[Condition], taken: Sequence[str]) -> Form:
    """Return a later form with a number after each new key that an earlier step has."""
    keys = {}
    for condition in new:
        if condition.key in taken:
            numbered = (f"{condition.key}_{number}" for number in count(2))
            keys[condition.key] = next(key for key in numbered if key not in taken)
    return later.with_keys(keys)


def step_of_term(form: Form | None, term: Term) -> int | None:
    """Return the step that takes a term, or None if the form lacks its key."""
    found = candidates(form, term.key) if form else []
    return form.step_of(found[0][0]) if form and found else None


def skips_a_step(form: Form | None, terms: Sequence[Term]) -> bool:
    """Return whether a form has several steps, and the terms leave one of them out."""
    if not form or not form.last_step:
        return False
    return not {step_of_term(form, term) for term in terms} >= set(range(form.last_step + 1))


def unset_keys(form: Form, terms: Sequence[Term]) -> list[str]:
    """Return the form's keys that no term sets."""
    asked = {condition.key for term in terms for condition, _ in candidates(form, term.key)[:1]}
    return [key for key in keys_of(form) if key not in asked]


def is_misspelled(term: Term, form: Form, terms: Sequence[Term]) -> bool:
    """Return whether a term's key is nearly one of the form's that the query does not set."""
    return any(similarity(term.key or "", key) > NEARLY_ALL for key in unset_keys(form, terms))
