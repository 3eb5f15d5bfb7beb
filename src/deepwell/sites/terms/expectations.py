"""What the records of a right answer should show, for each condition of a query."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form
from deepwell.language import forms
from deepwell.language.matching import match_key, name_words
from deepwell.language.regex import regex
from deepwell.sites.terms import dates
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import Binding, condition_of, takes_range
from deepwell.sites.terms.choices import means_any, operator_family
from deepwell.sites.terms.control_values import (
    ControlValues,
    control_values,
    holds_dates,
    range_ends,
)
from deepwell.sites.terms.partition import option_terms
from deepwell.sites.terms.syntax import Term

# Their days are above 12, so that a site cannot take them for months.
FAR_PAST, FAR_FUTURE = "1901-01-13", "2099-12-28"
# A calendar is turned a month at a time, so it is not taken as far.
_YEARS_AHEAD, _YEARS_BACK = 5, 40
_NONSENSE = "qzxjvkwq"
_HUGE = "9876543"
_NUMBER = regex(r"-?\d+(?:\.\d+)?")
_OR_EQUAL = regex(r"(?i)\bequals? to\b")
# Each digit goes far from itself, since a number may be a bound.
_OTHER_DIGITS = str.maketrans("0123456789", "7678912334")
_DIRECTIONS = {"gt": "low", "gte": "low", "lt": "high", "lte": "high"}


@dataclass(frozen=True)
class Expectation:
    """One condition of a query, as a test on records."""

    key: str
    terms: tuple[Term, ...]
    kind: Literal["words", "options", "numbers", "dates", "unknown"] = "unknown"
    name: frozenset[str] = frozenset()
    """The words of the column that it would be about."""
    values: tuple[str, ...] = ()
    """The words, or the labels and values of the chosen options, as match keys."""
    other_options: frozenset[str] = frozenset()
    low: float = -math.inf
    high: float = math.inf
    """The bounds, both included. A date is its ordinal."""
    sent: tuple[str, ...] = ()
    """The text that a request should carry."""
    contrast: tuple[Term, ...] = ()
    """Terms for the same condition that this answer's records should not meet."""
    has_default: bool = False
    lacks_date_format: bool = False
    """Whether it is a date for a box that shows no format."""

    def __str__(self) -> str:
        return " ".join(map(str, self.terms))

    def without(self, terms: Sequence[Term]) -> list[Term]:
        """Return a query's terms less those of this condition."""
        own = {(term.key, term.value) for term in self.terms}
        return [term for term in terms if (term.key, term.value) not in own]

    def between(self, low: str, high: str) -> tuple[Term, ...]:
        """Return its terms with other bounds, of which it sets only the ones that it has now."""
        term, has_low, has_high = self.terms[0], self.low > -math.inf, self.high < math.inf
        if len(self.terms) > 1 or ".." in term.value:
            span = f"{low * has_low}..{high * has_high}"
            return (replace(term, value=span, operator=None),)
        return (replace(term, value=low if has_low else high),)


def expectations(bindings: Sequence[Binding], *states: Form) -> list[Expectation]:
    """Return one for each binding that narrows the results.

    `states` are the form as it first stood and as it was filled. An option that depends on
    another condition is only in the later one.
    """
    found = []
    for binding in (each for each in bindings if any(term.value for term in each.terms)):
        for form in sorted(states, key=lambda form: _is_unopened(form, binding.key)):
            condition = condition_of(form, binding.key)
            if condition and is_filter(condition):
                with suppress(UsageError):
                    found += _expectation(form, condition, binding)
                    break
        else:
            if condition is None or is_filter(condition):
                found.append(Expectation(binding.key, tuple(binding.terms)))
    return found


def _is_unopened(form: Form, key: str) -> bool:
    condition = condition_of(form, key)
    return not condition or form.control(condition.control_ids[0]).widget == "unknown"


def is_filter(condition: Condition) -> bool:
    """Return whether a condition chooses records, and not their order, number or layout."""
    names = (condition.key, condition.attribute or "")
    kinds = (forms.SORT, forms.DIRECTION, forms.PAGE_SIZE, forms.GROUP_BY)
    arranges = any(words.search(*names) for words in kinds)
    lays_out = condition.domain.kind == "enum" and forms.LAYOUT.fullmatch(condition.key)
    return condition.role in ("filter", "keyword") and not (arranges or lays_out)


def _expectation(form: Form, condition: Condition, binding: Binding) -> list[Expectation]:
    values = control_values(form, condition, binding)
    caption = binding.scope.label if binding.scope else condition.attribute or condition.key
    named = (word for word in name_words(caption) if not forms.NO_COLUMN_NAME.has(word))
    known = Expectation(
        binding.key,
        tuple(term for term in binding.terms if term.value),
        name=frozenset(named),
        sent=_sent(condition, values),
        has_default=bool(default_of(form, condition)),
    )
    if condition.domain.kind == "enum":
        chosen = [option for option in condition.domain.options if is_set(option, values)]
        return [] if all(map(means_any, chosen)) else [_options(known, condition, chosen, caption)]
    if condition.domain.kind == "flag":
        is_on = any(value is True for value in values.values())
        contrast = (replace(known.terms[0], value="no" if is_on else "yes"),)
        return [replace(known, contrast=contrast)] if is_on or known.has_default else []
    return [_bounds(known, form, condition, caption) or _words(known)]


def is_set(option: Choice, values: ControlValues) -> bool:
    value = values.get(option.control_id)
    return option in value if isinstance(value, tuple) else bool(value)


def _sent(condition: Condition, values: ControlValues) -> tuple[str, ...]:
    typed = [value for value in values.values() if isinstance(value, str)]
    options = (*condition.domain.options, *(o for p in condition.domain.parts for o in p.options))
    return tuple(filter(None, [*typed, *(o.value for o in options if is_set(o, values))]))


def _direction(term: Term, condition: Condition, caption: str) -> str | None:
    """Return the end of a range that a single value sets, by its operator or its caption."""
    preset = next((each.label for each in condition.operators if each.selected), "")
    if operator := term.operator or preset:
        return _DIRECTIONS.get(operator_family(operator) or "")
    plain = _OR_EQUAL.sub("", caption)
    low, high = (words.search(plain) for words in (forms.LOWER_BOUND, forms.UPPER_BOUND))
    return "low" if low > high else "high" if high > low else None


def _options(
    known: Expectation, condition: Condition, chosen: list[Choice], caption: str
) -> Expectation:
    def keys(options: Sequence[Choice]) -> list[str]:
        labels = (re.sub(r"\s*\(\d+\)$", "", option.label) for option in options)
        return list(filter(None, map(match_key, labels)))

    term = known.terms[0]
    others = [o for o in condition.domain.options if o not in chosen and not means_any(o)]
    offered = [t.value for t in option_terms(condition)]
    contrast = next((v for o in others for v in (o.label, o.value) if v in offered), None)
    known = replace(known, contrast=(replace(term, value=contrast),) if contrast else ())
    # "At least 3 stars" and "not Closed" are met by rows that show other options.
    if term.operator or _direction(term, condition, caption):
        return known
    codes = (match_key(option.value) for option in chosen if not option.value.isdecimal())
    values = (*keys(chosen), *filter(None, codes))
    return replace(known, kind="options", values=values, other_options=frozenset(keys(others)))


def _bounds(
    known: Expectation, form: Form, condition: Condition, caption: str
) -> Expectation | None:
    term, parts = known.terms[0], condition.domain.parts
    if takes_range(form, condition) and not (condition.operators and len(parts) == 1):
        low, high = range_ends(known.terms)
    elif end := _direction(term, condition, caption):
        low, high = (term.value, "") if end == "low" else ("", term.value)
    elif dates.looks_like_date(term.value) or holds_dates(form, condition):
        low = high = term.value
    else:
        return None
    ends = [end for end in (low, high) if end]
    if not term.verbatim and (
        holds_dates(form, condition) or any(map(dates.looks_like_date, ends))
    ):
        boxes = [form.control(part.control_id) for part in parts]
        is_picked = boxes[0].widget in ("calendar", "segments")
        is_plain = not any(part.unit or part.options for part in parts)
        known = replace(
            known,
            kind="dates",
            low=_day(low, 0, condition) or -math.inf,
            high=_day(high, 1, condition) or math.inf,
            lacks_date_format=is_plain and not dates.date_format(boxes[0], boxes),
        )
        far = FAR_FUTURE if low else FAR_PAST
        if is_picked:
            far = f"{date.today().year + (_YEARS_AHEAD if low else -_YEARS_BACK)}-01-13"
    elif all(map(_NUMBER.fullmatch, ends)):
        known = replace(known, kind="numbers", low=float(low or "-inf"), high=float(high or "inf"))
        far = _HUGE if low else f"-{_HUGE}"
    else:
        return known if len(ends) > 1 else None
    return replace(known, contrast=known.between(far, far))


def _day(text: str, end: int, condition: Condition) -> int | None:
    return date.toordinal(dates.read_date(text, condition.key)[end]) if text else None


def _words(known: Expectation) -> Expectation:
    term = known.terms[0]
    text = " ".join(each.value for each in known.terms)
    # A value of the same length and make is one that the box and the site will take.
    letters = iter(_NONSENSE * len(text))
    nonsense = re.sub(r"[^\W\d]", lambda _: next(letters), term.value)
    if nonsense == term.value:
        nonsense = nonsense.translate(_OTHER_DIGITS)
    known = replace(known, contrast=(replace(term, value=nonsense),) * (nonsense != term.value))
    if operator_family(term.operator or "") == "ne":
        return known
    return replace(known, kind="words", values=tuple(match_key(text).split()))
