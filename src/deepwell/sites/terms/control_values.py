"""Works out what to put in each control so that the form asks what a binding says."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Literal

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form, ValuePart
from deepwell.language import queries
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.sites.terms import dates
from deepwell.sites.terms.binding import Binding, takes_range
from deepwell.sites.terms.choices import (
    find_choice,
    means_any,
    operator_family,
    pick_operator,
    pick_option,
)
from deepwell.sites.terms.syntax import Term

ControlValue = str | bool | tuple[Choice, ...]
"""A box's text, whether a radio or checkbox is checked, or a select's chosen options."""
ControlValues = dict[int, ControlValue]
End = Literal["low", "high"]

_NUMBER = regex(r"-?\d+(?:\.\d+)?")
_UNIT_FORMATS = {"day": "{d}", "month": "{m}", "year": "{Y}", "month-year": "{m}/{Y}"}


def control_values(form: Form, condition: Condition, binding: Binding) -> ControlValues:
    """Return the value of each control that a binding sets, by the control's id."""
    values = _choose(form, [binding.scope]) if binding.scope else {}
    terms, domain = binding.terms, condition.domain
    if any(part.end for part in domain.parts):
        values |= _range(form, condition, terms)
        terms = [
            term for term in terms if operator_family(term.operator or "") not in ("gte", "lte")
        ]
    elif takes_range(form, condition) and (span := _span(condition, terms)):
        values[domain.parts[0].control_id], terms = span, []
    elif domain.kind == "enum":
        values |= _enum(form, condition, terms)
    elif domain.kind == "flag":
        values |= _flag(condition, _only(terms))
    else:
        values |= _single(form, condition, _only(terms))
    if words := dict.fromkeys(term.operator for term in terms if term.operator):
        picked = [pick_operator(word, condition.operators, binding.key) for word in words]
        if len({choice.control for choice in picked}) < len(set(picked)):
            raise UsageError(f"The form takes one operator for '{binding.key}', not several.")
        values |= _choose(form, picked)
    return values


def range_ends(own: Sequence[Term]) -> tuple[str, str]:
    """Return the low and the high end that a range's terms set. An open end is empty."""
    low = high = ""
    for term in own:
        family = operator_family(term.operator or "")
        first, dots, last = term.value.partition("..")
        low = low if family == "lte" else first
        high = high if family == "gte" else last if dots else first
    return low.strip(), high.strip()


def _span(condition: Condition, terms: Sequence[Term]) -> dates.WrittenDate | None:
    """Return the first and last day to pick in one box's calendar, unless they are one day."""
    low, high = range_ends(terms)
    if not (low or high) or condition.operators or any(term.verbatim for term in terms):
        return None
    if not (low and high):
        raise UsageError(f"'{condition.key}' has one calendar, which needs both ends of a range.")
    _check_order(condition, [low, high])
    first, last = dates.read_date(low, condition.key)[0], dates.read_date(high, condition.key)[1]
    return (
        None
        if first == last and ".." not in terms[0].value
        else dates.WrittenDate(f"{first} {last}", first, last)
    )


def _only(terms: Sequence[Term]) -> Term:
    if all(term.key is None for term in terms):
        return Term(None, " ".join(term.value for term in terms), verbatim=True)
    if len(set(terms)) > 1:
        raise _one_value_only(terms)
    return terms[0]


def _one_value_only(terms: Sequence[Term]) -> UsageError:
    return UsageError(
        f"The form takes one value for '{terms[0].key}', so it cannot ask "
        f"{' '.join(map(str, terms))}. Run a query for each, or list them in a --queries file."
    )


def _choose(form: Form, chosen: Sequence[Choice]) -> ControlValues:
    values: ControlValues = {}
    for choice in chosen:
        if form.control(choice.control_id).type in ("radio", "checkbox"):
            values[choice.control_id] = True
        else:
            values[choice.control_id] = tuple(
                c for c in chosen if c.control_id == choice.control_id
            )
    return values


def _enum(form: Form, condition: Condition, terms: Sequence[Term]) -> ControlValues:
    domain, key = condition.domain, condition.key
    words = [word for term in terms if term.value for word in _listed(term, domain.options)]
    if words and condition.depends_on and not any(find_choice(w, domain.options) for w in words):
        raise UsageError(
            f"'{key}' has no option '{words[0]}' yet. Its options depend on "
            f"'{condition.depends_on}', so set that too."
        )
    chosen = list(dict.fromkeys(pick_option(word, domain.options, key) for word in words))
    # Only trying shows whether a scripted list or a facet takes several values, or none.
    is_scripted = any(
        form.control(one).widget in ("list", "link") for one in condition.control_ids[:1]
    )
    if len(chosen) > 1 and not (domain.multiple or is_scripted):
        raise _one_value_only(terms)
    if not chosen and not domain.multiple:
        chosen = [option for option in domain.options if means_any(option)][:1]
        if not (chosen or is_scripted) and any(option.selected for option in domain.options):
            raise UsageError(
                f"'{key}' has no option that means all, so it cannot be cleared. "
                f"Use --each {key} to ask for every option in turn."
            )
    cleared: ControlValues = {}
    for option in domain.options:
        if option.selected and (domain.multiple or is_scripted):
            is_box = form.control(option.control_id).type in ("checkbox", "radio")
            cleared[option.control_id] = False if is_box else ()
    return cleared | _choose(form, chosen)


def _listed(term: Term, options: Sequence[Choice]) -> list[str]:
    """Return the options that a term names: `a,b` is two, unless one has that label."""
    if term.verbatim or find_choice(term.value, options):
        return [term.value]
    return [word.strip() for word in term.value.split(",") if word.strip()] or [term.value]


def _flag(condition: Condition, term: Term) -> ControlValues:
    box, word = condition.domain.options[0], term.value.strip().lower()
    if word not in queries.YES + queries.NO and not find_choice(term.value, [box]):
        raise UsageError(f"'{condition.key}' is a checkbox: give yes or no, not '{term.value}'.")
    return {box.control_id: word not in queries.NO}


def _single(form: Form, condition: Condition, term: Term) -> ControlValues:
    low, dots, high = (piece.strip() for piece in term.value.partition(".."))
    ends = [end for end in (low, high) if end]
    is_range = ends and all(_NUMBER.fullmatch(end) or dates.looks_like_date(end) for end in ends)
    if dots and is_range and not term.verbatim and condition.role != "keyword":
        raise UsageError(
            f"The form has one box for '{term.key}', so it cannot ask for a range. "
            + (
                f"Use an operator, as in {term.key}:gt={ends[0]}, or w"
                if condition.operators
                else "W"
            )
            + f"rite {term.key}=={term.value} to send it as typed."
        )
    return _fill(form, condition, condition.domain.parts, term, None)


def _range(form: Form, condition: Condition, terms: Sequence[Term]) -> ControlValues:
    ends: dict[End, Term] = {}
    for term in terms:
        low, dots, high = term.value.partition("..")
        family = operator_family(term.operator or "")
        given: dict[End, str] = {"low": low, "high": high if dots else low}
        if family in ("gte", "lte"):
            given = {"low" if family == "gte" else "high": term.value}
        elif term.operator and not condition.operators:
            raise UsageError(
                f"'{condition.key}' is a range that includes its ends, so it cannot ask "
                f"'{term.operator}'. Write {term.key}=LOW..HIGH, leaving out either end."
            )
        if given.keys() & ends.keys():
            raise _one_value_only(terms)
        ends |= {
            end: replace(term, value=text.strip(), operator=None) for end, text in given.items()
        }
    _check_order(condition, [ends[end].value for end in ("low", "high") if end in ends])
    values: ControlValues = {}
    for end, term in ends.items():
        parts = [part for part in condition.domain.parts if part.end == end]
        values |= _fill(form, condition, parts, term, end) if parts or term.value else {}
    return values


def _check_order(condition: Condition, ends: list[str]) -> None:
    if len(ends) < 2:
        return
    low, high = ends
    if all(map(dates.looks_like_date, ends)):
        backwards = dates.read_date(low, condition.key)[0] > dates.read_date(high, condition.key)[1]
    else:
        backwards = all(map(_NUMBER.fullmatch, ends)) and float(low) > float(high)
    if backwards:
        raise UsageError(f"{condition.key}={low}..{high} runs backwards. Put the lower end first.")


def holds_dates(form: Form, condition: Condition) -> bool:
    parts = condition.domain.parts
    return (
        condition.domain.kind == "date"
        or any(part.unit in ("day", "month", "month-year") for part in parts)
        or any(dates.date_format(form.control(part.control_id)) for part in parts)
    )


def _fill(
    form: Form, condition: Condition, parts: Sequence[ValuePart], term: Term, end: End | None
) -> ControlValues:
    key, text = condition.key, term.value
    parts = [part for part in parts if part.unit != "time"]
    if not parts:
        raise UsageError(f"The form has no box for {f'the {end} end of ' if end else ''}'{key}'.")
    if not text:
        return {part.control_id: _cleared(part, end, key) for part in parts}
    dated = holds_dates(form, condition) or (
        (end or term.date_format) and dates.looks_like_date(text)
    )
    if dated and not term.verbatim and (len(parts) > 1 or not parts[0].options or parts[0].unit):
        return _fill_date(form, condition, parts, term, end)
    pieces = [text] if len(parts) == 1 else re.split(r"[-\s/.]+", text)
    if len(pieces) != len(parts):
        raise UsageError(f"'{key}' has {len(parts)} boxes. Give as many parts, joined by dashes.")
    return {
        part.control_id: _put(form, part, piece, key)
        for part, piece in zip(parts, pieces, strict=True)
    }


def _put(form: Form, part: ValuePart, text: str, key: str) -> ControlValue:
    if part.options:
        digits = [o for o in part.options if text.isdigit() and re.sub(r"\D", "", o.label) == text]
        exact = find_choice(text, part.options) or (digits[0] if len(digits) == 1 else None)
        return (exact or pick_option(text, part.options, key),)
    if form.control(part.control_id).type in ("number", "range") and not _NUMBER.fullmatch(text):
        raise UsageError(f"'{key}' takes a number, such as 1200 or 3.5, not '{text}'.")
    return text


def _cleared(part: ValuePart, end: End | None, key: str) -> ControlValue:
    if not part.options:
        return ""
    if blank := [o for o in part.options if means_any(o) or not match_key(o.label)]:
        return (blank[0],)
    numbered = [o for o in part.options if re.search(r"\d", o.label)]
    if not end:
        raise UsageError(f"'{key}' has no empty option, so it cannot be cleared. Give it a value.")
    # An open end is the furthest that the select goes.
    ordered = sorted(numbered, key=lambda o: int(re.sub(r"\D", "", o.label))) or part.options
    return (ordered[0] if end == "low" else ordered[-1],)


def _fill_date(
    form: Form, condition: Condition, parts: Sequence[ValuePart], term: Term, end: End | None
) -> ControlValues:
    key, text = condition.key, term.value
    first, last = dates.read_date(text, key)
    day = last if end == "high" else first
    boxes = [form.control(part.control_id) for part in condition.domain.parts]
    values: ControlValues = {}
    formats = ""
    for part in parts:
        known = dates.date_format(form.control(part.control_id), boxes)
        template = (
            _UNIT_FORMATS.get(part.unit or "") or known or term.date_format or dates.ISO_FORMAT
        )
        formats += template
        if not part.options:
            written = dates.write_date(day, template, end_of_day=end == "high")
            values[part.control_id] = dates.WrittenDate(written, day)
        elif option := dates.date_option(day, part.unit or "year", part.options):
            values[part.control_id] = (option,)
        else:
            reach = f"{part.options[0].label} to {part.options[-1].label}"
            raise UsageError(f"'{key}' cannot be {text}: its {part.unit} goes from {reach}.")
    _check_precision(key, text, (first, last), formats, end)
    return values


def _check_precision(
    key: str, text: str, span: tuple[date, date], formats: str, end: End | None
) -> None:
    """Raise if a form of days is given a month as one value, or a form of months a day."""
    first, last = span
    unit = "day" if "{d}" in formats else "month" if re.search("{[mb]}", formats) else "year"
    width = {"day": 10, "month": 7, "year": 4}[unit]
    start = dates.read_date(first.isoformat()[:width], key)
    finish = dates.read_date(last.isoformat()[:width], key)
    fits = {"low": start[0] == first, "high": finish[1] == last, None: start == span}[end]
    if not fits:
        example = "2024-12-31"[:width]
        raise UsageError(f"'{key}' takes a {unit}, such as {example}, so it cannot ask {text}.")
