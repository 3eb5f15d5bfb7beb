"""Works out what to put in each control so that the form asks for a typed value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form, ValuePart
from deepwell.sites.terms import menus
from deepwell.sites.terms.binding import (
    Binding,
    awaited_operator,
    condition_of,
    hides_value,
    row_removing_scope,
)
from deepwell.sites.terms.choices import means_any, operator_family, pick_operator
from deepwell.sites.terms.dates import WrittenDate, date_format, holds_dates, period_asked
from deepwell.sites.terms.ends import INCLUSIVE_OPERATORS, End, Ends, has_dots
from deepwell.sites.terms.typed_values import (
    Cleared,
    DateRange,
    Flag,
    Options,
    OtherThan,
    Range,
    Value,
    Words,
)
from deepwell.sites.terms.value_parsing import is_scripted_list, parse_value, takes_both_ends
from deepwell.sites.terms.widening import as_sent
from deepwell.values.date_formats import ISO_FORMAT, write_date
from deepwell.values.numbers import plain_number
from deepwell.values.periods import Period, period_of

ControlValue = str | bool | tuple[Choice, ...]
"""A box's text, whether a radio or checkbox is checked, or a select's chosen options."""
ControlValues = dict[int, ControlValue]

_UNIT_FORMATS = {"day": "{d}", "month": "{m}", "year": "{Y}", "month-year": "{m}/{Y}"}


def control_values(
    form: Form, condition: Condition, binding: Binding, value: Value | None = None
) -> ControlValues:
    """Return the value of each control that a binding sets, by the control's id.

    `value` is the binding's, if it has been parsed already.
    """
    value = value or parse_value(form, condition, binding)
    sent = as_sent(binding.terms, partial(_offers, condition))
    if sent != binding.terms:
        binding = replace(binding, terms=sent)
        value = parse_value(form, condition, binding)
    scope = binding.scope or row_removing_scope(condition, binding.terms)
    values = choose(form, [scope]) if scope else {}
    if condition.switch:
        is_asked = any(term.value or term.operator for term in binding.terms)
        values[condition.switch.control_id] = is_asked
    # An operator may switch on the control for the value, so it is set first.
    values |= _operators(form, condition, binding)
    if isinstance(value, Cleared) and condition.switch:
        return values
    if isinstance(value, Cleared) and hides_value(form, condition) and binding.terms[0].operator:
        return values
    if isinstance(value, Flag):
        values[condition.domain.options[0].control_id] = value.is_on
    elif isinstance(value, Options):
        values |= _options(form, condition, value.chosen)
    elif condition.domain.kind == "enum":
        values |= _options(form, condition, _option_for_all(form, condition))
    else:
        values |= _PartWriter(form, condition, binding).write(value)
    return values


def checkable_bindings(
    form: Form, bindings: Sequence[Binding]
) -> Iterator[tuple[Condition, Binding]]:
    """Yield each binding, with its condition, that can be checked before the form is filled.

    The others have controls that may yet appear, or whose options an earlier choice may change.
    """
    follows_choice = False
    for binding in bindings:
        condition = condition_of(form, binding.key)
        assert condition
        is_choice = condition.domain.kind in ("enum", "flag") or bool(binding.scope)
        may_change = binding.needs_row or (is_choice and follows_choice)
        may_change = may_change or bool(awaited_operator(condition, binding))
        has_list = any(form.control(node).widget == "list" for node in condition.control_ids[1:])
        if not may_change and not (binding.scope and has_list):
            yield condition, binding
        follows_choice |= is_choice


def _offers(condition: Condition, day: date) -> bool:
    """Return False if a condition's menus of years do not reach a day."""
    parts = condition.domain.parts
    years = (part for part in parts if part.options and part.unit in ("year", "month-year"))
    return all(menus.option_for_day(part, day) for part in years)


def is_set(option: Choice, values: ControlValues) -> bool:
    value = values.get(option.control_id)
    return option in value if isinstance(value, tuple) else bool(value)


def _operators(form: Form, condition: Condition, binding: Binding) -> ControlValues:
    words = [term.operator for term in binding.terms if term.operator]
    if takes_both_ends(form, condition, binding.terms):
        words = [word for word in words if operator_family(word) not in INCLUSIVE_OPERATORS]
    picked = [pick_operator(word, condition.operators, binding.key) for word in words]
    if len({choice.control for choice in picked}) < len(set(picked)):
        raise UsageError(f"The form takes one operator for '{binding.key}', not several.")
    return choose(form, list(dict.fromkeys(picked)))


def choose(form: Form, chosen: Sequence[Choice]) -> ControlValues:
    """Return the values that tick or select these choices."""
    values: ControlValues = {}
    for choice in chosen:
        if form.control(choice.control_id).type in ("radio", "checkbox"):
            values[choice.control_id] = True
        else:
            values[choice.control_id] = tuple(
                other for other in chosen if other.control_id == choice.control_id
            )
    return values


def _options(form: Form, condition: Condition, chosen: Sequence[Choice]) -> ControlValues:
    cleared: ControlValues = {}
    if condition.domain.multiple or is_scripted_list(form, condition):
        for option in condition.domain.options:
            if option.selected:
                is_box = form.control(option.control_id).type in ("checkbox", "radio")
                cleared[option.control_id] = False if is_box else ()
    return cleared | choose(form, chosen)


def _option_for_all(form: Form, condition: Condition) -> list[Choice]:
    """Return the option that clears a list, or none if it is cleared by choosing nothing."""
    domain, key = condition.domain, condition.key
    if domain.multiple:
        return []
    if option := next(filter(means_any, domain.options), None):
        return [option]
    if not is_scripted_list(form, condition) and any(option.selected for option in domain.options):
        raise UsageError(
            f"'{key}' has no option that means all, so it cannot be cleared. "
            f"Use --each {key} to ask for every option in turn."
        )
    return []


@dataclass(frozen=True)
class _PartWriter:
    """Writes a text, a number or a date into the boxes and menus of one condition."""

    form: Form
    condition: Condition
    binding: Binding

    def write(self, value: Words | OtherThan | Range | Cleared) -> ControlValues:
        parts = self.condition.domain.parts
        has_ends = any(part.end for part in parts)
        if isinstance(value, Words | OtherThan):
            return self._text(self._parts(None), value.text)
        if isinstance(value, Cleared):
            return self._ends(self._cleared_ends()) if has_ends else self._open(None)
        if has_ends:
            return self._ends(value.ends, is_dated=isinstance(value, DateRange))
        if not isinstance(value, DateRange) or not self._writes_dates():
            return self._text(self._parts(None), value.ends.texts[0])
        if span := self._span(value):
            return {parts[0].control_id: span}
        return self._date(value.ends.texts[0], None)

    def _cleared_ends(self) -> Ends:
        """Return the ends that empty terms open: `price_from=` opens only the low one."""
        families = {operator_family(term.operator or "") for term in self.binding.terms}
        return Ends(None if families == {"lte"} else "", None if families == {"gte"} else "")

    def _writes_dates(self) -> bool:
        """Return False for a plain box, which gets a date as it was typed."""
        return holds_dates(self.form, self.condition) or bool(self.binding.terms[0].date_format)

    def _parts(self, end: End | None) -> list[ValuePart]:
        parts = [p for p in self.condition.domain.parts if p.end == end and p.unit != "time"]
        if not parts:
            place = f"the {end} end of " if end else ""
            raise UsageError(f"The form has no box for {place}'{self.condition.key}'.")
        return parts

    def _span(self, value: DateRange) -> WrittenDate | None:
        """Return the first and last day to pick in one box's calendar, unless they are one day."""
        terms = self.binding.terms
        if not takes_both_ends(self.form, self.condition, terms):
            return None
        if not (value.low and value.high):
            raise UsageError(
                f"'{self.condition.key}' has one calendar, which needs both ends of a range."
            )
        if value.low == value.high and not has_dots(terms[0].value):
            return None
        return WrittenDate(f"{value.low} {value.high}", value.low, value.high)

    def _ends(self, ends: Ends, *, is_dated: bool = False) -> ControlValues:
        values: ControlValues = {}
        for end in ("low", "high"):
            text = ends.at(end)
            has_box = any(part.end == end for part in self.condition.domain.parts)
            if text and is_dated:
                values |= self._date(text, end)
            elif text:
                values |= self._text(self._parts(end), text)
            # A menu with no blank option would send its first as the end that was not given.
            elif has_box and (text is not None or menus.is_menu(self.condition, end)):
                values |= self._open(end)
        return values

    def _open(self, end: End | None) -> ControlValues:
        key = self.condition.key
        return {
            part.control_id: (menus.open_option(part, end, key),) if part.options else ""
            for part in self._parts(end)
        }

    def _text(self, parts: Sequence[ValuePart], text: str) -> ControlValues:
        pieces = [text] if len(parts) == 1 else re.split(r"[-\s/.]+", text)
        if len(pieces) != len(parts):
            raise UsageError(
                f"'{self.condition.key}' has {len(parts)} boxes. "
                "Give as many parts, joined by dashes."
            )
        return {
            part.control_id: self._piece(part, piece)
            for part, piece in zip(parts, pieces, strict=True)
        }

    def _piece(self, part: ValuePart, text: str) -> ControlValue:
        key, control = self.condition.key, self.form.control(part.control_id)
        if part.options:
            return (menus.option_for_text(part, text, key),)
        takes_number = control.type in ("number", "range") or control.widget == "slider"
        if takes_number and plain_number(text) is None:
            raise UsageError(f"'{key}' takes a number, such as 1200 or 3.5, not '{text}'.")
        return text

    def _date(self, text: str, end: End | None) -> ControlValues:
        key, parts = self.condition.key, self._parts(end)
        if menus.is_menu(self.condition, end):
            return self._text(parts, text)
        period = period_asked(text, key)
        day = period.last if end == "high" else period.first
        values: ControlValues = {}
        for part in parts:
            if not part.options:
                template = self._template(part)
                written = write_date(day, template, end_of_day=end == "high")
                values[part.control_id] = WrittenDate(written, day)
            elif option := menus.option_for_day(part, day):
                values[part.control_id] = (option,)
            else:
                reach = f"{part.options[0].label} to {part.options[-1].label}"
                raise UsageError(f"'{key}' cannot be {text}: its {part.unit} goes from {reach}.")
        _check_precision(key, text, period, "".join(map(self._template, parts)), end)
        return values

    def _template(self, part: ValuePart) -> str:
        if part.unit in _UNIT_FORMATS:
            return _UNIT_FORMATS[part.unit]
        boxes = [self.form.control(other.control_id) for other in self.condition.domain.parts]
        shown = date_format(self.form.control(part.control_id), boxes)
        return shown or self.binding.terms[0].date_format or ISO_FORMAT


def _check_precision(key: str, text: str, asked: Period, formats: str, end: End | None) -> None:
    """Raise if a form of days is given a month as one value, or a form of months a day."""
    day = asked.last if end == "high" else asked.first
    if "{d}" in formats:
        unit, example, sent = "day", "2024-12-31", Period(day, day)
    elif "{m}" in formats or "{b}" in formats:
        unit, example, sent = "month", "2024-12", period_of(day.year, day.month)
    else:
        unit, example, sent = "year", "2024", period_of(day.year)
    fits = {"low": sent.first == asked.first, "high": sent.last == asked.last, None: sent == asked}
    if not fits[end]:
        raise UsageError(f"'{key}' takes a {unit}, such as {example}, so it cannot ask {text}.")
