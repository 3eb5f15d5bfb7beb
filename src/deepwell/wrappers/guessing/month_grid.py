"""Finds the events in a calendar, whose cells are days and whose rows are no records."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile

from deepwell.shares import NEARLY_ALL
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex

_FEWEST_DAYS = 20
_FEWEST_FREE_DAYS = 4
_STEPS_TO_THE_NEXT_DAY = (1, 3)  # A grid may leave out the weekends.

Days = dict[IndexedNode, IndexedNode]
"""The cell of each day, and the element in it that shows the day's number."""


def calendar_events(index: PageIndex, *, is_of_lines: bool = False) -> DataRegion | None:
    """Return the events of the page's month grid, or None if it has none."""
    for days in _month_grids(index):
        if events := _events_in(days):
            return DataRegion([[one] for one in events], is_calendar=True, is_of_lines=is_of_lines)
    return None


def _month_grids(index: PageIndex) -> Iterator[Days]:
    """Yield each set of cells that start with the days of a month, of which some have no more."""
    for cells in index.by_path.values():
        if len(cells) < _FEWEST_DAYS:
            continue
        days = {cell: number for cell in cells if (number := _day_in(cell))}
        numbers = [int(number.text) for number in days.values()]
        steps = sum(b - a in _STEPS_TO_THE_NEXT_DAY for a, b in pairwise(numbers))
        free = sum(cell.text_length == number.text_length for cell, number in days.items())
        if steps >= _FEWEST_DAYS - 1 and _FEWEST_FREE_DAYS <= free < len(days):
            yield days


def _day_in(cell: IndexedNode) -> IndexedNode | None:
    """Return the outermost element that holds just the number with which a cell starts."""
    opening = takewhile(lambda node: node.start == cell.start, cell.subtree())
    short = (node for node in opening if 0 < node.text_length <= 2)
    return next((one for one in short if one.text.isdecimal()), None)


def _events_in(days: Days) -> list[IndexedNode]:
    """Return the smallest alike elements that hold nearly all that the days show."""
    kinds: dict[object, list[IndexedNode]] = defaultdict(list)
    cell_of = {}
    for cell, number in days.items():
        for node in cell.subtree():
            if node.text_length and node.start >= number.end:
                kinds[node.path_id, tuple(node.classes[:1])].append(node)
                cell_of[node] = cell
    whole = sum(cell.end - number.end for cell, number in days.items())

    def are_events(nodes: list[IndexedNode]) -> bool:
        # If no day has just one, they may be the parts of an event.
        has_lone = 1 in Counter(cell_of[node] for node in nodes).values()
        return has_lone and sum(node.text_length for node in nodes) >= NEARLY_ALL * whole

    return max(filter(are_events, kinds.values()), key=len, default=[])
