"""Divides a query into narrower ones that together ask the same."""

import re
from collections.abc import Sequence
from datetime import date
from statistics import median_low

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.records import Record
from deepwell.sites.site import Site
from deepwell.sites.terms import dates
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind, condition_of, takes_range
from deepwell.sites.terms.choices import find_choice, means_any
from deepwell.sites.terms.control_values import holds_dates, range_ends
from deepwell.sites.terms.syntax import Term

_ISO_DAY = regex(r"\d{4}-\d\d-\d\d")
_YEAR_2000 = date(2000, 1, 1).toordinal()
_DAY_BOUNDS = date(1000, 1, 1).toordinal(), date(2500, 1, 1).toordinal()
_NUMBER_BOUNDS = -(10**15), 10**15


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
    labels = [match_key(option.label) for option in options]
    return [
        Term(condition.key, o.label if label and labels.count(label) == 1 else o.value)
        for o, label in zip(options, labels, strict=True)
        if not means_any(o)
    ]


def divide(site: Site, terms: Sequence[Term], samples: Sequence[Record]) -> list[list[Term]]:
    """Return the parts by the first split key that still divides the query, or none."""
    for key in site.split:
        condition = named_condition(site.form, key, "--split")
        assert site.form
        own = next((b.terms for b in bind(site.form, terms) if b.key == condition.key), [])
        if not own and (preset := default_of(site.form, condition)):
            raise UsageError(
                f"The form presets {condition.key}={preset}. To split on it, give it a value "
                f"yourself, or clear it with {condition.key}="
            )
        if takes_range(site.form, condition):
            pieces = _halves(site.form, condition, own, samples)
        elif condition.domain.kind == "enum":
            pieces = _options(condition, own)
        else:
            raise UsageError(f"--split takes a range or a list of options; '{key}' is neither.")
        if len(pieces) > 1:
            return [[*(term for term in terms if term not in own), piece] for piece in pieces]
    return []


def _options(condition: Condition, own: Sequence[Term]) -> list[Term]:
    options = condition.domain.options
    asked = [(term, find_choice(term.value, options)) for term in own if term.value]
    if all(choice and means_any(choice) for _, choice in asked):
        return option_terms(condition)
    words = [[term.value] if choice else term.value.split(",") for term, choice in asked]
    return [Term(condition.key, word.strip()) for each in words for word in each]


def _halves(
    form: Form, condition: Condition, own: Sequence[Term], samples: Sequence[Record]
) -> list[Term]:
    low, high = range_ends(own)
    parts = condition.domain.parts
    if len(parts) == 2 and parts[0].options and parts[1].options:
        spans = _halves_of_selects(parts[0].options, parts[1].options, low, high)
    else:
        seen = [
            str(v) for r in samples for k, v in r.items() if v and k in condition.key.split("_")
        ]
        dated = holds_dates(form, condition) or any(map(dates.looks_like_date, [low, high, *seen]))
        spans = (
            _halves_of_days(condition, low, high, seen)
            if dated
            else _halves_of_numbers(low, high, seen)
        )
    return [Term(condition.key, f"{first}..{last}") for first, last in spans]


def _halve(
    low: int | None, high: int | None, start: int, bounds: tuple[int, int], stride: int
) -> list[tuple[int | None, int | None]]:
    """Return two ranges that share their middle, so that no fraction falls between them."""
    if low is not None and high is not None:
        if high - low <= 1:
            return [(low, low), (high, high)] if high > low else []
        middle = (low + high) // 2
    elif (low is None or low < start) and (high is None or start < high):
        middle = start
    else:
        edge, away = (low, 1) if low is not None else (high or 0, -1)
        middle = edge + away * max(stride, 3 * abs(edge - start))
    return [(low, middle), (middle, high)] if bounds[0] < middle < bounds[1] else []


def _halves_of_numbers(low: str, high: str, seen: list[str]) -> list[tuple[str, str]]:
    try:
        first, last = (float(end) if end else None for end in (low, high))
    except ValueError:
        raise UsageError(f"--split cannot halve {low}..{high}. Give numbers or dates.") from None
    numbers = [int(m[0]) for text in seen if (m := re.search(r"\d+", text.replace(",", "")))]
    start = median_low(numbers) if numbers else 1000
    a, b = (None if end is None else round(end) for end in (first, last))
    spans = _halve(a, b, start, _NUMBER_BOUNDS, 16)
    return [(low if x == a else str(x), high if y == b else str(y)) for x, y in spans]


def _halves_of_days(
    condition: Condition, low: str, high: str, seen: list[str]
) -> list[tuple[str, str]]:
    first = dates.read_date(low, condition.key)[0].toordinal() if low else None
    last = dates.read_date(high, condition.key)[1].toordinal() if high else None
    years = [
        int(option.label)
        for part in condition.domain.parts
        for option in part.options
        if part.unit == "year" and option.label.isdecimal()
    ]
    if years:
        first = first or date(min(years), 1, 1).toordinal()
        last = last or date(max(years), 12, 31).toordinal()
    days = [
        dates.read_date(m[0], "")[0].toordinal() for text in seen if (m := _ISO_DAY.search(text))
    ]
    spans = _halve(first, last, median_low(days) if days else _YEAR_2000, _DAY_BOUNDS, 366)
    return [(_day(a), _day(b)) for a, b in spans]


def _day(ordinal: int | None) -> str:
    return date.fromordinal(ordinal).isoformat() if ordinal else ""


def _halves_of_selects(
    lows: Sequence[Choice], highs: Sequence[Choice], low: str, high: str
) -> list[tuple[str, str]]:
    def size(label: str) -> int:
        return int(re.sub(r"\D", "", label))

    shared = {option.label for option in lows} & {option.label for option in highs}
    steps = sorted((label for label in shared if re.search(r"\d", label)), key=size)
    inner = [
        s for s in steps if (not low or size(s) > size(low)) and (not high or size(s) < size(high))
    ]
    if inner:
        middle = inner[len(inner) // 2]
        return [(low, middle), (middle, high)]
    return [(low, low), (high, high)] if low and high and low != high else []
