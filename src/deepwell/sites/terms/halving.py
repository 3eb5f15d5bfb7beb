"""Halves a range of a menu's steps, or one between two neighbouring whole numbers."""

from collections.abc import Sequence
from decimal import Decimal
from math import floor

from deepwell.forms.model import Condition
from deepwell.records import Record
from deepwell.sites.terms import menus
from deepwell.sites.terms.ends import Ends
from deepwell.sites.terms.typed_values import NOTATIONS, NumberRange
from deepwell.values.numbers import cell_number, write_number
from deepwell.values.periods import looks_like_year

_CENT = Decimal("0.01")


def _around(ends: Ends, middle: str) -> list[Ends]:
    """Return two ranges that share their middle, so that no fraction falls between them."""
    return [Ends(ends.low, middle), Ends(middle, ends.high)]


def each_end(ends: Ends) -> list[Ends]:
    return [Ends(text, text) for text in ends.texts]


def halves_of_fraction(value: NumberRange, samples: Sequence[Record]) -> list[Ends]:
    """Return two ranges that cover a narrow one, or none if it is a single number."""
    low, high = value.low, value.high
    if low is None or high is None or low == high:
        return []
    step = _smallest_step(value, samples)
    if high - low <= step:
        return each_end(value.ends)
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


def halves_of_menus(condition: Condition, ends: Ends, samples: Sequence[Record]) -> list[Ends]:
    """Return two ranges that cover one whose ends are options, or none if no option divides it."""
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
    return each_end(ends) if are_neighbours or seen == {low, high} else []
