"""Makes terms for the same condition that the records of a right answer do not meet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from deepwell import clock
from deepwell.forms.model import Condition, Form
from deepwell.sites.terms.choices import means_any, option_word
from deepwell.sites.terms.dates import has_date_picker
from deepwell.sites.terms.ends import Ends, has_dots
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import (
    DateRange,
    Flag,
    NumberRange,
    Options,
    OtherThan,
    Value,
    Words,
)

# Their days are above 12, so that a site cannot take them for months.
FAR_PAST, FAR_FUTURE = "1901-01-13", "2099-12-28"
# A calendar is turned a month at a time, so it is not taken as far.
_YEARS_AHEAD, _YEARS_BACK = 5, 40
NONSENSE = "qzxjvkwq"
_HUGE = "9876543"
# Each digit goes far from itself, since a number may be a bound.
_OTHER_DIGITS = str.maketrans("0123456789", "7678912334")


def contrast_of(
    form: Form, condition: Condition, terms: Sequence[Term], value: Value
) -> tuple[Term, ...]:
    """Return the contrasting terms, or none if the value has no opposite."""
    if isinstance(value, NumberRange):
        far = _HUGE if value.ends.low else f"-{_HUGE}"
        return with_ends(terms, value.ends, far, far)
    if isinstance(value, DateRange):
        far = far_day(is_later=bool(value.low), is_picked=has_date_picker(form, condition))
        return with_ends(terms, value.ends, far, far)
    text = None
    if isinstance(value, Flag):
        text = "no" if value.is_on else "yes"
    elif isinstance(value, Options):
        text = _other_option(condition, value)
    elif isinstance(value, Words | OtherThan):
        text = nonsense_like(terms[0].value)
    return (replace(terms[0], value=text),) if text else ()


def with_ends(terms: Sequence[Term], ends: Ends, low: str, high: str) -> tuple[Term, ...]:
    """Return a range's terms with other ends. An end that is open stays open."""
    term = terms[0]
    if len(terms) > 1 or has_dots(term.value):
        moved = Ends(low if ends.low else "", high if ends.high else "")
        return (replace(term, value=str(moved), operator=None),)
    return (replace(term, value=low if ends.low else high),)


def far_day(*, is_later: bool, is_picked: bool) -> str:
    """Return a day that no record should have. `is_picked` says that a calendar must reach it."""
    if not is_picked:
        return FAR_FUTURE if is_later else FAR_PAST
    years = _YEARS_AHEAD if is_later else -_YEARS_BACK
    return f"{clock.today().year + years}-01-13"


def _other_option(condition: Condition, value: Options) -> str | None:
    options = condition.domain.options
    for option in options:
        if option not in value.chosen and not means_any(option) and not value.has(option):
            return option_word(option, options)
    return None


def nonsense_like(text: str) -> str | None:
    """Return another value of the same length and make, which the box and the site will take."""
    letters = cycle(NONSENSE)
    nonsense = re.sub(r"[^\W\d]", lambda _: next(letters), text)
    if nonsense == text:
        nonsense = text.translate(_OTHER_DIGITS)
    return None if nonsense == text else nonsense
