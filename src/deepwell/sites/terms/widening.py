"""Moves the ends of a range of days outward, for a site that leaves out the days at its ends."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from deepwell import clock
from deepwell.forms.model import Form
from deepwell.sites.terms.binding import Binding, condition_of, takes_range
from deepwell.sites.terms.choices import operator_family
from deepwell.sites.terms.ends import Ends, ends_in, has_dots
from deepwell.sites.terms.range_ends import RangeEnds
from deepwell.sites.terms.syntax import Term
from deepwell.values.periods import read_period

DAY = timedelta(days=1)


def gives_range(form: Form, binding: Binding) -> bool:
    """Return whether a binding sets the ends of a range, and not one box with an operator."""
    condition = condition_of(form, binding.key)
    has_ends = condition is not None and takes_range(form, condition)
    return has_ends or any(has_dots(term.value) for term in binding.terms)


def as_sent(
    terms: Sequence[Term], is_offered: Callable[[date], bool] = lambda day: True
) -> list[Term]:
    """Return the terms with the ends that the site must be sent to give all of their days.

    An end is left open if the form does not offer the day beyond it.
    """
    return [_widened(term, is_offered) for term in terms]


def is_sent_past_today(term: Term) -> bool:
    """Return whether a term is sent with a later end than its own, which may be in the future."""
    known, high = term.range_ends, _ends(term).high
    if known and known.last == "excluded" and known.past_today != "last day" and high:
        with suppress(ValueError):
            return read_period(high).last >= clock.today()
    return False


def _ends(term: Term) -> Ends:
    """Return the ends that a term includes. With another operator, the site's meaning holds."""
    operator = operator_family(term.operator or "")
    is_inclusive = not term.operator or operator in ("gte", "lte", "between")
    return ends_in(term.value, operator) if is_inclusive and not term.verbatim else Ends()


def _widened(term: Term, is_offered: Callable[[date], bool]) -> Term:
    known, ends = term.range_ends, _ends(term)
    if not known:
        return term
    low, high = ends.low, ends.high
    # A text that is no date is refused where the term is parsed.
    with suppress(ValueError, OverflowError):
        if low and known.first == "excluded":
            before = read_period(low).first - DAY
            low = str(before) if is_offered(before) else ""
        if high and known.last == "excluded":
            high = _after(high, known, is_offered)
    if (low, high) == (ends.low, ends.high):
        return replace(term, range_ends=None)
    value = (low or high or "") if None in (low, high) else str(Ends(low, high))
    return replace(term, value=value, range_ends=None)


def _after(high: str, known: RangeEnds, is_offered: Callable[[date], bool]) -> str:
    after = read_period(high).last + DAY
    if after > clock.today() and known.past_today != "day after":
        return "" if known.past_today == "open end" else high
    return str(after) if is_offered(after) else ""
