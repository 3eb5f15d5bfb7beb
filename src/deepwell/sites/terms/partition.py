"""Divides a query into narrower ones that together ask the same."""

from collections.abc import Sequence

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.records import Record
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import Binding, bind, condition_of, takes_range
from deepwell.sites.terms.choices import lasting_word, means_any, option_word
from deepwell.sites.terms.halving import halves
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import Options
from deepwell.sites.terms.value_parsing import parse_value


def named_condition(form: Form | None, key: str, option: str) -> Condition:
    if not form:
        raise UsageError(f"{option} needs a search form, and this page is read without one.")
    condition = condition_of(form, bind(form, [Term(key, "")])[0].key)
    assert condition
    return condition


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


def divide(
    form: Form | None, keys: Sequence[str], terms: Sequence[Term], samples: Sequence[Record]
) -> list[list[Term]]:
    """Return the parts by the first of the split `keys` that still divides the query, or none.

    `samples` are records of the query, which show where its values lie.
    """
    for key in keys:
        condition = named_condition(form, key, "--split")
        assert form
        own = [term for term in terms if bind(form, [term])[0].key == condition.key]
        pieces = _pieces(form, condition, own, samples)
        if len(pieces) > 1:
            others = [term for term in terms if term not in own]
            return [[*others, piece] for piece in pieces]
    return []


def _pieces(
    form: Form, condition: Condition, own: Sequence[Term], samples: Sequence[Record]
) -> list[Term]:
    key = condition.key
    if not own and (preset := default_of(form, condition)):
        raise UsageError(
            f"The form presets {key}={preset}. To split on it, give it a value "
            f"yourself, or clear it with {key}="
        )
    if not takes_range(form, condition) and condition.domain.kind != "enum":
        raise UsageError(f"--split takes a range or a list of options; '{key}' is neither.")
    value = parse_value(form, condition, bind(form, own)[0] if own else Binding(key))
    if condition.domain.kind != "enum":
        return [Term(key, str(ends)) for ends in halves(form, condition, value, samples)]
    if not isinstance(value, Options) or all(map(means_any, value.chosen)):
        return option_terms(condition)
    return [Term(key, lasting_word(option, condition.domain.options)) for option in value.chosen]
