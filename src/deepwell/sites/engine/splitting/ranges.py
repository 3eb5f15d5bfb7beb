"""Divides a range of days or numbers into windows, each sized by the records in the one before.

Say the site gives 50 records, and the year before today has 12. The next window is three years.
Neighbours share their end, so that nothing falls between them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, floor, inf
from typing import NamedTuple

from deepwell import clock
from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language import forms
from deepwell.records import Record
from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.keys import Oversized, SplitKey
from deepwell.sites.engine.splitting.state import Part
from deepwell.sites.terms import menus
from deepwell.sites.terms.dates import holds_dates
from deepwell.sites.terms.ends import Ends
from deepwell.sites.terms.halving import each_end, halves_of_fraction, halves_of_menus
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import DateRange, NumberRange, Range
from deepwell.sites.terms.value_parsing import parse_range
from deepwell.values.numbers import number_in_label
from deepwell.values.periods import looks_like_date
from deepwell.values.shown_dates import dates_in

# The queries that find where the records start and end.
_QUERIES_FOR_OPEN_ENDS = 4
_MOST_GROWTH = 4
# For the estimate, a window is taken to hold as many records as all that lies beyond it.
_SHARE_OF_AN_OPEN_RANGE = 0.5
# An open end is given up after so many refusals, or so many parts with no record, in a row.
_MOST_REFUSALS = 14
_MOST_PARTS_WITHOUT_RECORDS = 20


class _Scale(NamedTuple):
    """The whole numbers that stand for a range's values."""

    write: Callable[[int], str]
    start: Callable[[], int]
    """Gives the first cut, where no record shows a better one."""
    first_width: int
    longest_gap: int
    """An open end is searched at least so far past the last record."""
    lowest: int
    highest: int
    usual_ends: tuple[int, int]
    """They stand for open ends on a site that wants both."""


# The numbers are often years.
_NUMBERS = _Scale(str, lambda: clock.today().year, 16, 0, -(10**12), 10**12, (0, 10**9 - 1))
_DAYS = _Scale(
    lambda day: date.fromordinal(day).isoformat(),
    lambda: clock.today().toordinal(),
    first_width=366,
    longest_gap=5 * 366,
    lowest=date(1000, 1, 1).toordinal(),
    highest=date(2500, 1, 1).toordinal(),
    # Many databases take no earlier year.
    usual_ends=(date(1800, 1, 1).toordinal(), date(2099, 12, 31).toordinal()),
)


class _Span(NamedTuple):
    """A range as whole numbers, and its ends as they are to be typed. An open end is None."""

    low: int | None
    high: int | None
    ends: Ends

    @property
    def width(self) -> int | None:
        return None if self.low is None or self.high is None else self.high - self.low

    @property
    def extent(self) -> float:
        return inf if self.width is None else self.width


@dataclass
class _Side:
    """How the search goes on one side of the first cut."""

    last_found: int
    """The outer end of the latest window that had records."""
    refusals: int = 0
    empty_windows: int = 0
    """Both are counted since that window, and refusals since the latest answer."""


class RangeKey(SplitKey):
    """Cuts a range once, and then takes one window after another outward from that cut."""

    most_misses = 12

    def __init__(
        self, form: Form, condition: Condition, query: Oversized, *, is_dated: bool
    ) -> None:
        super().__init__(form, condition)
        cells = self.cells(query.records)
        texts = [*cells, *self._ends(query.terms).texts]
        is_named_so = bool(forms.DATE.search(condition.attribute or "", condition.key))
        shows_dates = holds_dates(form, condition) or any(map(looks_like_date, texts))
        self.is_dated = is_dated or shows_dates or (is_named_so and not any(texts))
        self.may_be_dated = not self.is_dated and not any(texts)
        """Whether it is taken for numbers only because nothing shows what it holds."""
        self._scale = _DAYS if self.is_dated else _NUMBERS
        self._whole = self._span(query.terms)
        self._width = self._scale.first_width
        self._widest_taken: float = -1
        self._start = self._first_cut(self._values(query.records))
        self._below, self._above = _Side(self._start), _Side(self._start)

    def cost(self, query: Oversized) -> float:
        is_open = not self.own_terms(query.terms)
        return query.parts_needed + is_open * _QUERIES_FOR_OPEN_ENDS + (not self.is_dated)

    def is_usable(self, asker: PartAsker, query: Oversized) -> bool:
        if any(part.options for part in self.condition.domain.parts):
            return True
        if not self.is_dated:
            number = Term(self.name, f"{self._start}..{self._start}")
            return self._try(asker, query, number) == "heeded"
        # Days above 12 cannot be taken for months.
        future, past = (f"{clock.today().year + years}-01-13" for years in (1, -1))
        outcome = self._try(asker, query, Term(self.name, f"{future}..{future}"))
        if outcome in ("heeded", "no better"):
            return outcome == "heeded"
        # Some sites and boxes take no future day. A past one may have too many records.
        outcome = self._try(asker, query, Term(self.name, f"{past}..{past}"))
        return outcome in ("heeded", "refused anew")

    def can_divide(self, query: Oversized) -> bool:
        span = self._span(query.terms)
        if span.width is None:
            outer = span.low if span.high is None else span.high
            return outer is None or self._scale.lowest < outer < self._scale.highest
        return span.width > 1 or bool(self._smallest_parts(query, span))

    def divide(self, query: Oversized) -> list[Part]:
        span, part = self._span(query.terms), Part(query.terms, query.share)
        side = self._side(span)
        side.refusals += bool(query.refusal)
        if span.width is not None and span.width <= 1:
            smallest = self._smallest_parts(query, span)
            return self._equal_parts(query, [Term(self.name, str(ends)) for ends in smallest])
        if self._is_refused_as_open(query, span):
            return [self._part(part, self._closed(span), share=1)]
        self._fit_width(query, span)
        if _is_within(self._start, span):
            # Few records lie above the highest likely value.
            upper, lower = self._cut(span, self._start)
            return [
                self._part(part, upper, share=0),
                self._part(part, lower, share=1, is_rest=True),
            ]
        return self._window_and_rest(part, span)

    def _parts_to_ask(self, part: Part) -> list[Part]:
        span = self._span(part.terms)
        side = self._side(span)
        if self._has_given_up(span):
            low, high = (self._scale.write(one.last_found) for one in (self._below, self._above))
            self.searched_range = f"{self.name}={Ends(low, high)}"
            return []
        # An empty window may be the end of the records, which one more query shows.
        may_be_empty = side.empty_windows == 1 or (side.empty_windows and span.width is None)
        if not part.is_rest or may_be_empty:
            return [part]
        return self._window_and_rest(part, span) or [part]

    def note_complete_part(
        self, terms: Sequence[Term], records: Sequence[Record], room: float
    ) -> None:
        span = self._span(terms)
        side = self._side(span)
        side.refusals = 0
        self._widest_taken = max(self._widest_taken, span.extent)
        side.empty_windows = 0 if records else side.empty_windows + 1
        outer_end = span.high if side is self._above else span.low
        if records and outer_end is not None:
            side.last_found = outer_end
        if span.width is not None:
            self._width = max(floor(max(span.width, 1) * min(room, _MOST_GROWTH)), 1)

    def has_taken_wider(self, terms: Sequence[Term]) -> bool:
        return self._span(terms).extent <= self._widest_taken

    def _ends(self, terms: Sequence[Term]) -> Ends:
        value = self._value(terms)
        return value.ends if isinstance(value, Range) else Ends()

    def _span(self, terms: Sequence[Term]) -> _Span:
        ends = self._ends(terms)
        found = parse_range(ends, self.name, is_dated=self.is_dated)
        if isinstance(found, NumberRange):
            low = None if found.low is None else floor(found.low)
            return _Span(low, None if found.high is None else ceil(found.high), ends)
        if not isinstance(found, DateRange):
            raise UsageError(f"--split cannot divide {ends}. Give numbers or dates.")
        first, last = found.low, found.high
        year_menus = (part for part in self.condition.domain.parts if part.unit == "year")
        if years := [int(year) for menu in year_menus for year in menus.steps_of(menu).values()]:
            first, last = first or date(min(years), 1, 1), last or date(max(years), 12, 31)
        days = [day.toordinal() if day else None for day in (first, last)]
        return _Span(days[0], days[1], Ends(str(first or ""), str(last or "")))

    def _values(self, records: Sequence[Record]) -> list[int]:
        cells = self.cells(records)
        if self.is_dated:
            readings = (found for cell in cells for found in dates_in(cell)[:1])
            values = [min(days.values()).toordinal() for days in readings if days]
        else:
            values = [floor(n) for cell in cells if (n := number_in_label(cell)) is not None]
        return [value for value in values if self._scale.lowest < value < self._scale.highest]

    def _first_cut(self, values: Sequence[int]) -> int:
        """Return the range's upper end. If that is open, return the highest likely value."""
        low, high, _ = self._whole
        if high is not None:
            return high
        start = max(values, default=self._scale.start())
        return start if low is None else max(start, low)

    def _side(self, span: _Span) -> _Side:
        is_above = span.low is not None and span.low >= self._start and span.high != self._start
        return self._above if is_above else self._below

    def _fit_width(self, query: Oversized, span: _Span) -> None:
        """Make the next window narrow enough for a range that has turned out too large."""
        values = self._values(query.records)
        if span.width is None and values:
            self._width = max(floor((max(values) - min(values)) / query.parts_needed), 1)
        elif span.width is not None:
            fitting = ceil(span.width / query.parts_needed)
            is_whole = span == self._whole
            self._width = fitting if is_whole else min(self._width, fitting)

    def _window_and_rest(self, part: Part, span: _Span) -> list[Part]:
        """Return the next window and the rest, or none if that window would take in the rest."""
        is_upward = self._side(span) is self._above
        cut = (span.low or 0) + self._width if is_upward else (span.high or 0) - self._width
        if span.width is None:
            cut = min(max(cut, self._scale.lowest), self._scale.highest)
        if not _is_within(cut, span):
            return []
        upper, lower = self._cut(span, cut)
        window, rest = (lower, upper) if is_upward else (upper, lower)
        share = self._width / span.width if span.width else _SHARE_OF_AN_OPEN_RANGE
        return [self._part(part, window, share), self._part(part, rest, 1 - share, is_rest=True)]

    def _cut(self, span: _Span, cut: int) -> tuple[Ends, Ends]:
        """Return the range above the cut, and the one below it."""
        middle = self._scale.write(cut)
        return Ends(middle, span.ends.high), Ends(span.ends.low, middle)

    def _part(self, whole: Part, ends: Ends, share: float, *, is_rest: bool = False) -> Part:
        terms = self.with_term(whole.terms, Term(self.name, str(ends)))
        return Part(terms, whole.share * share, is_rest)

    def _smallest_parts(self, query: Oversized, span: _Span) -> list[Ends]:
        if self.is_dated:
            return each_end(span.ends) if span.width else []
        value = parse_range(span.ends, self.name)
        assert isinstance(value, NumberRange)
        return halves_of_fraction(value, query.records)

    def _is_refused_as_open(self, query: Oversized, span: _Span) -> bool:
        """Return whether the site seems to want both ends: it refuses all past an empty window."""
        is_open = span.width is None and span != self._whole
        has_other_cause = not query.refusal or query.is_too_broad or self._widest_taken == inf
        return is_open and not has_other_cause and self._side(span).empty_windows > 0

    def _closed(self, span: _Span) -> Ends:
        first, last = self._scale.usual_ends
        if span.low is not None:
            first, last = span.low, max(span.low, last)
        elif span.high is not None:
            first, last = min(first, span.high), span.high
        return Ends(self._scale.write(first), self._scale.write(last))

    def _has_given_up(self, span: _Span) -> bool:
        """Return whether a part lies at an open end, where the search has long found nothing."""
        side = self._side(span)
        is_above = side is self._above
        is_open = (self._whole.high if is_above else self._whole.low) is None
        inner_end = span.low if is_above else span.high
        is_far = abs((inner_end or 0) - side.last_found) > self._scale.longest_gap
        is_fruitless = side.empty_windows >= _MOST_PARTS_WITHOUT_RECORDS and is_far
        return is_open and (is_fruitless or side.refusals >= _MOST_REFUSALS)


class MenuRangeKey(SplitKey):
    """Halves a range whose ends are chosen from menus."""

    def cost(self, query: Oversized) -> float:
        return 2 * query.parts_needed + _QUERIES_FOR_OPEN_ENDS

    def divide(self, query: Oversized) -> list[Part]:
        value = self._value(query.terms)
        ends = value.ends if isinstance(value, Range) else Ends()
        halves = halves_of_menus(self.condition, ends, query.records)
        return self._equal_parts(query, [Term(self.name, str(half)) for half in halves])


def _is_within(cut: int, span: _Span) -> bool:
    return (span.low is None or span.low < cut) and (span.high is None or cut < span.high)
