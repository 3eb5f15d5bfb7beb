"""Finds the condition that an option such as --each names, and the terms for its options."""

from collections.abc import Sequence

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind, condition_of, takes_range
from deepwell.sites.terms.choices import means_any, option_word
from deepwell.sites.terms.constraint import is_filter
from deepwell.sites.terms.syntax import Term


def named_condition(form: Form | None, key: str, option: str) -> Condition:
    if not form:
        raise UsageError(f"{option} needs a search form, and this page is read without one.")
    condition = condition_of(form, bind(form, [Term(key, "")])[0].key)
    assert condition
    return condition


def last_step_filters(form: Form) -> list[Condition]:
    """Return the conditions that choose among the records. Those of earlier steps lead to them."""
    return [c for c in form.conditions if is_filter(c) and form.step_of(c) == form.last_step]


def option_terms(condition: Condition) -> list[Term]:
    """Return a term for each option but "any"."""
    if condition.domain.kind == "flag":
        return [Term(condition.key, "yes"), Term(condition.key, "no")]
    options = condition.domain.options
    if not options:
        raise UsageError(f"'{condition.key}' has no list of options to go through.")
    return [
        Term(condition.key, option_word(option, options))
        for option in options
        if not means_any(option)
    ]


def check_divides(form: Form, condition: Condition, terms: Sequence[Term]) -> None:
    """Raise `UsageError` unless narrower values of a condition can together ask the same."""
    key, kind = condition.key, condition.domain.kind
    is_set = any(binding.key == key for binding in bind(form, terms))
    if not is_set and (preset := default_of(form, condition)):
        raise UsageError(
            f"The form presets {key}={preset}. To split on it, give it a value "
            f"yourself, or clear it with {key}="
        )
    if kind not in ("enum", "text") and not takes_range(form, condition):
        raise UsageError(
            f"--split takes a range, a list of options or a box for names; '{key}' is none of them."
        )
    # A later step's menu has the options that this very query was offered.
    is_partial = condition.domain.partial and not form.last_step
    if kind == "enum" and (is_partial or not option_terms(condition)):
        raise UsageError(f"The form does not list all the options of '{key}'. Name another key.")
