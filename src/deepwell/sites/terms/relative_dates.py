"""Writes out the relative dates of a query, so that `received=-30d..` is one range for a run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language import forms
from deepwell.sites.terms.binding import Binding, bind, condition_of, takes_range
from deepwell.sites.terms.choices import has_choice
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import END_OF_OPERATOR, Ends, ends_in, has_dots
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.value_parsing import caption_of, operator_in_caption, operator_in_force
from deepwell.values.numbers import plain_number
from deepwell.values.periods import looks_like_year
from deepwell.values.relative_dates import is_relative, relative_day

_DAY, _MONTH, _YEAR = "{0}", "{0.year:04}-{0.month:02}", "{0.year:04}"


def looks_relative(term: Term) -> bool:
    """Return whether a term has a relative date, if its condition is one of dates."""
    return bool(term.key) and not term.verbatim and any(map(is_relative, ends_in(term.value).texts))


def has_relative_date(form: Form | None, term: Term) -> bool:
    """Return whether a term has a relative date, and the form takes it as one."""
    found = _condition_set_by(form, term) if form and looks_relative(term) else None
    return bool(form and found and _asks_for_date(form, *found))


def may_move(form: Form | None, term: Term) -> bool:
    """Return whether a term has a relative date. If the form lacks its key, its looks decide."""
    is_known = form is not None and _condition_set_by(form, term) is not None
    return has_relative_date(form, term) if is_known else looks_relative(term)


def with_fixed_dates(form: Form | None, terms: Sequence[Term], today: date) -> list[Term]:
    """Return the terms with their relative dates written as exactly as the form takes them."""
    return [
        _fixed(form, term, today) if form and has_relative_date(form, term) else term
        for term in terms
    ]


def with_days(term: Term, today: date, template: str = _DAY) -> Term:
    """Return a term with a day in place of each relative date."""

    def written(text: str | None) -> str:
        if not (text and is_relative(text)):
            return text or ""
        try:
            return template.format(relative_day(text, today))
        except ValueError as reason:
            raise UsageError(f"{term.key}={text} {reason}") from None

    if not looks_relative(term):
        return term
    ends = ends_in(term.value)
    low, high = written(ends.low), written(ends.high)
    return replace(term, value=str(Ends(low, high)) if has_dots(term.value) else low)


def _condition_set_by(form: Form, term: Term) -> tuple[Condition, Binding] | None:
    """Return the condition that a term sets. If there is none, the query will say so."""
    with suppress(UsageError):
        (binding,) = bind(form, [term])
        if condition := condition_of(form, binding.key):
            return condition, binding
    return None


def _asks_for_date(form: Form, condition: Condition, binding: Binding) -> bool:
    """Return whether `today` or `-3m` is a date here, and no option, word or number."""
    (term,), domain = binding.terms, condition.domain
    offered = [option for part in domain.parts for option in part.options]
    is_option = any(
        has_choice(text, offered) for text in ends_in(term.value).texts if is_relative(text)
    )
    if domain.kind in ("enum", "flag") or is_option:
        return False
    caption = caption_of(condition, binding)
    if holds_dates(form, condition) or forms.DATE.search(caption):
        return True
    # A plain box shows nothing of what it takes. As a bound, `-3m` is a date unless it is a size.
    comparison = operator_in_force(condition, term) or operator_in_caption(caption)
    is_bound = takes_range(form, condition) or comparison in ("between", *END_OF_OPERATOR)
    return is_bound and not _takes_numbers(form, condition, term, caption)


def _takes_numbers(form: Form, condition: Condition, term: Term, caption: str) -> bool:
    boxes = [form.control(part.control_id) for part in condition.domain.parts]
    if any(box.type in ("number", "range") or box.widget == "slider" for box in boxes):
        return True
    numbers = (text for text in ends_in(term.value).texts if plain_number(text) is not None)
    return not all(map(looks_like_year, numbers)) or bool(forms.QUANTITY.search(caption))


def _fixed(form: Form, term: Term, today: date) -> Term:
    """Return the term with days, or with their months or years if the form takes only those."""
    target = _condition_set_by(form, term)
    assert target
    for template in (_DAY, _MONTH, _YEAR):
        with suppress(UsageError):
            written = with_days(term, today, template)
            control_values(form, target[0], bind(form, [written])[0])
            return written
    return with_days(term, today)
