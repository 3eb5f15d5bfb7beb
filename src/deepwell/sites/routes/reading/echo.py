"""Finds where a result page says that it answers another query than the one that was asked."""

from collections.abc import Iterator, Sequence
from datetime import date

from deepwell.language import messages
from deepwell.language.matching import match_key
from deepwell.sites.terms.constraint import Constraint, DateRange
from deepwell.values.shown_dates import dates_in


def other_words(notices: Sequence[str], words: Sequence[str]) -> Iterator[str]:
    """Yield the notices that quote other words than these, or announce other results."""
    for notice in notices:
        echo = messages.ECHO.search(notice)
        said, asked = match_key(echo[1]) if echo else "", " ".join(words)
        is_cut = said != asked and asked.startswith(said)
        is_other = said and asked and (is_cut or set(said.split()).isdisjoint(words))
        if is_other or messages.SUBSTITUTED.search(notice):
            yield notice


def narrower_dates(notices: Sequence[str], constraints: Sequence[Constraint]) -> Iterator[str]:
    """Yield the notices that give one end of an asked range of dates, and move the other inward."""
    for constraint in constraints:
        asked = constraint.value
        if isinstance(asked, DateRange) and asked.low and asked.high:
            yield from (notice for notice in notices if _narrows(notice, asked.low, asked.high))


def _narrows(notice: str, low: date, high: date) -> bool:
    found = [set(readings.values()) for readings in dates_in(notice)]
    if len(found) != 2 or not all(found):
        return False
    starts, ends = found
    starts_later = high in ends and min(starts) > low
    ends_earlier = low in starts and max(ends) < high
    return starts_later or ends_earlier
