"""Halves a range of numbers, of days or of a menu's steps."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from math import floor
from statistics import median_low
from typing import NamedTuple

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form, ValuePart
from deepwell.records import Record
from deepwell.sites.terms import menus
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import Ends
from deepwell.sites.terms.typed_values import NOTATIONS, DateRange, NumberRange, Range, Value
from deepwell.sites.terms.value_parsing import parse_range
from deepwell.values.numbers import cell_number, number_in_label, write_number
from deepwell.values.periods import looks_like_date, looks_like_year
from deepwell.values.shown_dates import dates_in

_CENT = Decimal("0.01")


class _Scale(NamedTuple):
    """How to search along an open range of whole numbers."""

    usual_start: int
    """The first cut, where no record shows a better one."""
    least_stride: int
    lowest: int
    highest: int


_NUMBERS = _Scale(1000, 16, -(10**15), 10**15)
_DAYS = _Scale(
    date(2000, 1, 1).toordinal(), 366, date(1000, 1, 1).toordinal(), date(2500, 1, 1).toordinal()
)


def halves(form: Form, condition: Condition, value: Value, samples: Sequence[Record]) -> list[Ends]:
    """Return two ranges that cover the value's, or none if it cannot be divided.

    They share their middle, so that no fraction falls between them.
    """
    ends = value.ends if isinstance(value, Range) else Ends()
    parts, key = condition.domain.parts, condition.key
    if len(parts) == 2 and parts[0].options and parts[1].options:
        return _halves_of_menus(condition, ends, samples)
    cells = _own_cells(key, samples)
    is_dated = holds_dates(form, condition) or any(map(looks_like_date, cells))
    found = parse_range(ends, key, is_dated=is_dated)
    if isinstance(found, DateRange):
        return _halves_of_days(found, parts, cells)
    if isinstance(found, NumberRange):
        return _halves_of_numbers(found, cells, samples)
    raise UsageError(f"--split cannot halve {ends}. Give numbers or dates.")


def _own_cells(key: str, samples: Sequence[Record]) -> list[str]:
    names = {key, *key.split("_")}
    return [str(cell) for row in samples for name, cell in row.items() if cell and name in names]


def _around(ends: Ends, middle: str) -> list[Ends]:
    return [Ends(ends.low, middle), Ends(middle, ends.high)]


def _each_end(ends: Ends) -> list[Ends]:
    return [Ends(text, text) for text in ends.texts]


def _middle(low: int | None, high: int | None, seen: Sequence[int], scale: _Scale) -> int | None:
    """Return a whole number to cut at. For an open range, it is near the values that were seen."""
    start = median_low(seen) if seen else scale.usual_start
    if low is not None and high is not None:
        middle = (low + high) // 2
    elif low is not None and low >= start:
        middle = low + max(scale.least_stride, 3 * (low - start))
    elif high is not None and high <= start:
        middle = high - max(scale.least_stride, 3 * (start - high))
    else:
        middle = start
    return middle if scale.lowest < middle < scale.highest else None


def _halves_of_numbers(
    value: NumberRange, cells: list[str], samples: Sequence[Record]
) -> list[Ends]:
    low, high = value.low, value.high
    seen = [floor(number) for cell in cells if (number := number_in_label(cell)) is not None]
    whole_low, whole_high = (None if end is None else floor(end) for end in (low, high))
    middle = _middle(whole_low, whole_high, seen, _NUMBERS)
    if middle is not None and value.contains(Decimal(middle)) and middle not in (low, high):
        return _around(value.ends, str(middle))
    if low is None or high is None or low == high:
        return []
    step = _smallest_step(value, samples)
    if high - low <= step:
        return _each_end(value.ends)
    return _around(value.ends, write_number(low + (high - low) // (2 * step) * step))


def _smallest_step(value: NumberRange, samples: Sequence[Record]) -> Decimal:
    """Return 1 where the values are years or are shown as whole numbers, and else a fraction."""
    cells = _cells_within(value, samples)
    numbers = [number for number in (value.low, value.high, *cells.values()) if number is not None]
    are_whole = all(number == floor(number) for number in numbers)
    # "$10" and "10.00" are whole only by chance.
    are_counts = bool(cells) and all(cell.lstrip("-").isdecimal() for cell in cells)
    if are_whole and (are_counts or all(map(looks_like_year, value.ends.texts))):
        return Decimal(1)
    step = _CENT
    while any(number % step for number in numbers):
        step /= 10
    return step


def _cells_within(value: NumberRange, samples: Sequence[Record]) -> dict[str, Decimal]:
    """Return the cells, with their numbers, of each column that lies wholly within the range."""
    found = {}
    for column in samples[0] if samples else ():
        cells = {str(row[column]) for row in samples if row.get(column) is not None}
        for mark, _ in NOTATIONS:
            numbers = {cell: cell_number(cell, mark) for cell in cells}
            within = {c: n for c, n in numbers.items() if n is not None and value.contains(n)}
            if len(within) == len(cells):
                found.update(within)
    return found


def _halves_of_days(value: DateRange, parts: Sequence[ValuePart], cells: list[str]) -> list[Ends]:
    first, last = value.low, value.high
    year_menus = [part for part in parts if part.unit == "year"]
    years = [int(year) for menu in year_menus for year in menus.steps_of(menu).values()]
    if years:
        first = first or date(min(years), 1, 1)
        last = last or date(max(years), 12, 31)
    ends = Ends(str(first or ""), str(last or ""))
    if first and last and (last - first).days <= 1:
        return _each_end(ends) if first < last else []
    seen = [day.toordinal() for cell in cells for found in dates_in(cell) for day in found.values()]
    low, high = (end.toordinal() if end else None for end in (first, last))
    middle = _middle(low, high, seen, _DAYS)
    return _around(ends, date.fromordinal(middle).isoformat()) if middle else []


def _halves_of_menus(condition: Condition, ends: Ends, samples: Sequence[Record]) -> list[Ends]:
    low_menu, high_menu = condition.domain.parts
    lows, highs = menus.steps_of(low_menu), menus.steps_of(high_menu)
    low = lows.get(menus.option_for_text(low_menu, ends.low, condition.key)) if ends.low else None
    high = (
        highs.get(menus.option_for_text(high_menu, ends.high, condition.key)) if ends.high else None
    )
    value = NumberRange(low, high, ends)
    high_labels = {option.label for option in highs}
    shared = {step: option.label for option, step in lows.items() if option.label in high_labels}
    inner = sorted(step for step in shared if value.contains(step) and step not in (low, high))
    if inner:
        return _around(ends, shared[inner[len(inner) // 2]])
    if low is None or high is None or low == high:
        return []
    # No option reaches what lies between two steps, so they are asked apart only if nothing does.
    seen = set(_cells_within(value, samples).values())
    are_neighbours = high - low <= _smallest_step(value, samples)
    return _each_end(ends) if are_neighbours or seen == {low, high} else []
