"""Finds the option for a number, a piece of a date or an open end in one menu of a condition."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Choice, Condition, ValuePart
from deepwell.language.matching import match_key
from deepwell.sites.terms.choices import (
    NoSuchOptionError,
    find_choice,
    labels,
    means_any,
    pick_option,
)
from deepwell.sites.terms.ends import End
from deepwell.values import months
from deepwell.values.labels import without_count
from deepwell.values.numbers import number_in_label


def is_menu(condition: Condition, end: End | None) -> bool:
    """Return whether one menu holds the whole value of this end, and not a piece of a date."""
    parts = [part for part in condition.domain.parts if part.end == end]
    return len(parts) == 1 and bool(parts[0].options) and not parts[0].unit


def steps_of(part: ValuePart) -> dict[Choice, Decimal]:
    """Return the number of each option that has one. A month is counted from 1."""
    options = [option for option in part.options if not means_any(option)]
    if part.unit == "month":
        return {option: Decimal(month) for option, month in _months(options).items()}
    if part.unit == "month-year":
        found = {option: _month_and_year(option) for option in options}
        return {option: _serial_month(*pair) for option, pair in found.items() if pair}
    numbers = {option: number_in_label(without_count(option.label)) for option in options}
    return {option: number for option, number in numbers.items() if number is not None}


def option_for_text(part: ValuePart, text: str, key: str) -> Choice:
    """Return the option with this label, or with the same number in its label."""
    steps = steps_of(part)
    named = find_choice(text, part.options)
    number = number_in_label(text)
    # A number means the option that shows it, and not one that has it as a hidden value.
    if named and (number is None or named not in steps or steps[named] == number):
        return named
    if number is None or not steps:
        return pick_option(text, part.options, key)
    equal = [option for option, step in steps.items() if step == number]
    if part.end == "high":
        # "4+" as the high end takes in 5 too.
        equal = [option for option in equal if "+" not in option.label]
    if len(equal) == 1:
        return equal[0]
    raise NoSuchOptionError(
        f"'{key}' has no option '{text}'. {suggest('', labels(part.options), 'options')}"
    )


def option_for_day(part: ValuePart, day: date) -> Choice | None:
    """Return the option of a day, month or year menu that stands for this date."""
    if part.unit == "month-year":
        wanted = _serial_month(day.month, day.year)
    else:
        wanted = getattr(day, part.unit or "year")
    return next((option for option, step in steps_of(part).items() if step == wanted), None)


def open_option(part: ValuePart, end: End | None, key: str) -> Choice:
    """Return the option that limits nothing, or else the furthest that the menu goes."""
    for option in part.options:
        if means_any(option) or not match_key(option.label):
            return option
    if not end:
        raise UsageError(f"'{key}' has no empty option, so it cannot be cleared. Give it a value.")
    steps = steps_of(part)
    if part.unit and steps:
        furthest = min if end == "low" else max
        return furthest(steps, key=steps.__getitem__)
    for option in part.options:
        # A default such as "No limit" stands at the top of the menu for either end.
        if option.selected and steps and option not in steps:
            return option
    # The order places options that have no number too, as "Studio" before "1".
    numbers = list(steps.values())
    descends = len(numbers) > 1 and numbers == sorted(numbers, reverse=True)
    ascending = part.options[::-1] if descends else part.options
    return ascending[0] if end == "low" else ascending[-1]


def _serial_month(month: int, year: int) -> Decimal:
    return Decimal(12 * year + month)


def _month_and_year(option: Choice) -> tuple[int, int] | None:
    return months.month_and_year(option.label) or months.month_and_year(option.value)


def _months(options: Sequence[Choice]) -> dict[Choice, int]:
    """Return each option's month, by its label, or by the values if those number a whole year."""
    by_label = months.months_of_menu([option.label for option in options])
    named = {option: by_label[option.label] for option in options if option.label in by_label}
    coded = {option: int(option.value) for option in options if option.value.isdecimal()}
    first = min(coded.values(), default=0)
    by_value = {option: code - first + 1 for option, code in coded.items()}
    is_whole_year = first <= 1 and sorted(by_value.values()) == list(range(1, 13))
    return by_value if is_whole_year and named.items() <= by_value.items() else named
