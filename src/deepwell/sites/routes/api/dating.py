"""Finds what in a saved API holds only on the day, or in the time zone, that it was learned in."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from deepwell import clock
from deepwell.language.regex import regex
from deepwell.sites.routes.api.formats import epoch_unit
from deepwell.sites.routes.api.layout import has_dates
from deepwell.sites.routes.api.model import Api, NotShownError
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of

# A page may ask for the last twelve months, or for the year to come.
_NEAR_TODAY = timedelta(days=400)
_YEAR_FIRST = regex(r"(?<!\d)(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = regex(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
_TIME_STAMP = regex(r"(?<![\w.])\d{10}(\d{3})?(?!\w)")
_LOCAL_MOMENT = regex(r"\|(start|end) ")
"""In the variables of a day that stand for its first or last moment."""


def local_zone() -> str:
    """Return the names and the offsets of the run's time zone, standard time first."""
    names = {}
    for month in (1, 7):
        moment = datetime(clock.today().year, month, 1).astimezone(clock.zone())
        names[(moment.utcoffset() or timedelta()) / timedelta(hours=1)] = moment.tzname()
    return " ".join(f"{name}{hours:+g}" for hours, name in sorted(names.items()))


def has_recent_date(tree: Any) -> bool:
    """Return whether a request or its edits have a date that a page may work out from today."""
    today = clock.today()
    for pointer, value in leaves(tree, "/headers").items():
        if "version" in name_of(pointer).casefold():
            continue
        text = as_text(value)
        if text == str(today.year) or any(abs(day - today) < _NEAR_TODAY for day in _dates(text)):
            return True
    return False


def _dates(text: str) -> Iterator[date]:
    """Yield each way to read a part of a text as a day."""
    parts = [(m[1], m[2] or m[4], m[3] or m[5] or "1") for m in _YEAR_FIRST.finditer(text)]
    for one, other, year in _YEAR_LAST.findall(text):
        parts += [(year, one, other), (year, other, one)]
    for year, month, day in parts:
        with suppress(ValueError):
            yield date(int(year), int(month), int(day))
    for number in (int(match[0]) for match in _TIME_STAMP.finditer(text)):
        if unit := epoch_unit(number, ""):
            yield date.fromtimestamp(number / unit)


def dated(api: Api) -> Api:
    """Return the API with today as its `day`, if its request may be another one tomorrow."""
    day = clock.today() if has_recent_date(api.request) else None
    return api.model_copy(update={"day": day})


def raise_if_outdated(api: Api) -> None:
    """Raise `NotShownError` if today, or in this time zone, the page may not agree with replay."""
    # An older file has no zone, and does not say when it was learned.
    is_dated = api.day or (api.zone is None and has_recent_date(api.request))
    if is_dated and api.day != clock.today():
        raise NotShownError("The saved request has a date that may be another one today.")
    has_moments = _LOCAL_MOMENT.search(repr(api.edits)) or (api.layout and has_dates(api.layout))
    if has_moments and api.zone not in (None, local_zone()):
        raise NotShownError("The site was saved in another time zone, which its dates depend on.")
