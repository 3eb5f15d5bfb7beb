"""Picks days in a date picker's calendar, and types them into a date of separate segments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from deepwell.forms.widgets.page import NotSetError, WidgetPage
from deepwell.language import queries
from deepwell.values import months
from deepwell.values.shown_dates import shows_day

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|2[01])\d\d(?!\d)")
_MIDDLE_OF_MONTH = re.compile(r"(?<!\d)(\d{4})[-/](\d\d?)[-/]15(?!\d)")
_ARROW_WORDS = {"arrow": queries.CALENDAR_ARROW, "other": queries.NO_CALENDAR_ARROW}
_MOST_MOVES = 40
# It cannot be taken for a month, so the way that it is written tells the format.
_SAMPLE_DAY = 25


@dataclass(frozen=True)
class Arrow:
    """What one press of a calendar's button does: it moves one of its months by so many."""

    month: int
    step: int


class Calendar:
    """The calendar of one date box. A month is counted from January of the year 0."""

    def __init__(self, page: WidgetPage, node: int) -> None:
        self._page = page
        self._node = node
        self._arrows: dict[int, Arrow] = {}
        self._untried: list[int] = []

    def shown(self) -> str:
        return " ".join(self._page.call("shownIn", self._node) or ())

    def pick(self, day: date) -> None:
        """Click a day. The calendar is opened if need be, and is left as the click leaves it."""
        page, node = self._page, self._node
        wanted = 12 * day.year + day.month - 1
        shown = self._months() or self._reopen() or self._reopen()
        if shown and abs(wanted - shown[0]) > 12:
            page.call("setYear", node, str(day.year))
            shown = self._months()
        for _ in range(_MOST_MOVES):
            if wanted in shown:
                page.click(page.call("dayOf", node, shown.index(wanted), day.day))
                return page.wait(node)
            if not shown or not (shown := self._move(shown, wanted)):
                break
        raise NotSetError(f"its calendar does not go to {day}")

    def pick_sample(self) -> date | None:
        """Click some day of the month in view, and return it."""
        if not (shown := self._months() or self._reopen()):
            return None
        year, month = divmod(shown[0], 12)
        self.pick(day := date(year, month + 1, _SAMPLE_DAY))
        return day

    def stays_open(self) -> bool:
        return not self._page.call("closes", self._node) and bool(self._months())

    def close(self) -> None:
        self._page.confirm(self._node)
        self._page.close(self._node)

    def _reopen(self) -> list[int]:
        self._page.close(self._node)
        self._page.open(self._node)
        return self._months()

    def _months(self) -> list[int]:
        """Return the months in view, or none if no calendar is open or they cannot be told."""
        if not (found := self._page.call("readCalendar", self._node, _ARROW_WORDS)):
            return []
        self._untried = [at for at in range(found["arrows"]) if at not in self._arrows]
        told = [_month_of(each["labels"], each["heading"]) for each in found["months"]]
        first = next((month - at for at, month in enumerate(told) if month), None)
        return [month or first + at for at, month in enumerate(told)] if first else []

    def _move(self, shown: list[int], wanted: int) -> list[int]:
        """Go towards a month, or find out what another arrow does. Return the months in view."""
        presses = {
            at: _presses(wanted - shown[arrow.month], arrow.step, len(shown))
            for at, arrow in self._arrows.items()
            if arrow.step and arrow.month < len(shown)
        }
        useful = [at for at, times in presses.items() if times > 0]
        best = max(useful, key=lambda at: abs(self._arrows[at].step), default=None)
        if self._untried and (best is None or presses[best] > 12):
            at, times = self._untried[0 if wanted < shown[0] else -1], 1
        elif best is not None:
            at, times = best, presses[best]
        else:
            return []
        self._page.call("pressArrow", self._node, _ARROW_WORDS, at, times)
        if (moved := self._months()) == shown or len(moved) != len(shown):
            self._page.settle()
            moved = self._months()
        steps = [
            Arrow(n, b - a) for n, (a, b) in enumerate(zip(shown, moved, strict=False)) if a != b
        ]
        if at not in self._arrows or not steps:
            self._arrows[at] = steps[0] if steps else Arrow(0, 0)
            self._untried = [each for each in self._untried if each != at]
        return moved or self._reopen()


def _presses(distance: int, step: int, in_view: int) -> int:
    """Return how often to press an arrow. It may turn all the months in view at once."""
    times = round(distance / step)
    return 1 if not times and distance * step > 0 and abs(step) <= in_view else times


def _month_of(labels: Sequence[str], heading: Sequence[str]) -> int | None:
    """Return a month from the attributes of its 15th day, or else from the texts over it."""
    for label in labels:
        if found := _MIDDLE_OF_MONTH.search(label):
            return 12 * int(found[1]) + int(found[2]) - 1
    for text in (*(label for label in labels if "15" in label), " ".join(heading)):
        if year := _YEAR.search(text):
            numbers = [] if text in labels else re.findall(r"\d+", _YEAR.sub(" ", text))
            month = months.month_in(text) or (len(numbers) == 1 and int(numbers[0]))
            if 1 <= month <= 12:
                return 12 * int(year[0]) + month - 1
    return None


def type_segments(page: WidgetPage, node: int, day: date | None) -> None:
    """Type a date into its day, month and year segments, or empty them."""
    for segment, unit, _ in page.call("segmentsOf", node) or ():
        page.click(segment)
        page.call("focus", segment)
        if day:
            page.tab.type(f"{getattr(day, unit):02}", key_by_key=True)
        else:
            for _ in "yyyy":
                page.tab.press("Delete")
    page.wait(node)
    page.tab.evaluate_navigating("document.activeElement?.blur()")
    held = {unit: text for _, unit, text in page.call("segmentsOf", node) or ()}
    if day and not all(held.get(u, "").lstrip("0") == str(getattr(day, u)) for u in held or "-"):
        raise NotSetError("it does not show the date")


def pick_days(page: WidgetPage, boxes: dict[int, tuple[date, ...]]) -> None:
    """Set one box, or the two of a range, to these days. One box may take both ends."""
    calendars = {node: Calendar(page, node) for node in boxes}

    def holds(node: int) -> bool:
        return all(shows_day(calendars[node].shown(), day) for day in boxes[node])

    if all(map(holds, boxes)):
        return
    first, days = next(iter(calendars.values())), [day for each in boxes.values() for day in each]
    page.call("watch", next(iter(boxes)))
    first.pick(days[0])
    # A calendar that stays open may be waiting for the other end, or only for its OK button.
    is_apart = len(boxes) > 1 and page.confirm_button(next(iter(boxes))) is not None
    if first.stays_open() and (not is_apart or page.call("sharesField", *boxes)):
        first.pick(days[-1])
    first.close()
    for node, (day, *rest) in boxes.items():
        if not holds(node):
            page.settle()
        if not holds(node) and not rest:
            calendars[node].pick(day)
            calendars[node].close()
    if not all(map(holds, boxes)):
        is_range = any(len(each) > 1 for each in boxes.values()) and shows_day(
            first.shown(), days[0]
        )
        raise NotSetError("it takes one day" if is_range else "it does not show the date")
