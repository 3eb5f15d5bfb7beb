"""The options of a watch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from deepwell.errors import UsageError
from deepwell.language.regex import regex
from deepwell.sites.terms.syntax import Query, Term

_AGE = regex(r"(\d{1,5}) ?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?|s(?:econds?)?|min(?:utes?)?)", re.I)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class WatchOptions:
    """The arguments of `watch` that hold for each of its sites."""

    terms: tuple[Term, ...] = ()
    queries: str | Path | Sequence[Query] | None = None
    each: str | None = None
    key: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    recheck: timedelta | None = None
    download: Path | None = None
    limit: int | None = None
    typed: bool = False
    accept_unproven: bool = False


def parse_age(age: str | timedelta | None) -> timedelta | None:
    """Return the time that an age such as `12h` or `7d` stands for."""
    if not isinstance(age, str):
        return age
    if age.strip() == "0":
        return timedelta()
    if match := _AGE.fullmatch(age.strip()):
        return timedelta(**{_UNITS[match[2][0].lower()]: int(match[1])})
    raise UsageError(f"--recheck takes an age such as 30min, 12h, 7d or 2w, or 0; not '{age}'.")
