"""How far a split has come."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from deepwell.sites.engine.splitting.division import Division
from deepwell.sites.engine.splitting.part_run import PartRun
from deepwell.sites.engine.splitting.state import DivisionState
from deepwell.sites.routes.submitting.submission import CHANGE_THE_QUERY

# Before this share of the parts is read, their records say little of the others.
_LEAST_SHARE_READ = 0.1


@dataclass(frozen=True)
class SplitProgress:
    """What a query that is read in parts is doing, and why."""

    reason: str
    """A sentence on what the site did with the whole query."""
    key: str
    """The key that divides it."""
    part: str
    """The terms of the part that is being read, or a blank between two."""
    estimate: int
    """About how many records there are in all."""

    @classmethod
    def of(cls, whole: Division, open_: Iterable[Division], running: PartRun | None) -> Self:
        share_read = 1 - sum(part.share for one in open_ for part in one.state.pending)
        estimate = whole.state.total or whole.seen.count / max(share_read, _LEAST_SHARE_READ)
        part = running.name if running else ""
        return cls(_reason(whole.state), whole.key.name, part, round(estimate))


def _reason(whole: DivisionState) -> str:
    if whole.refusal:
        return whole.refusal.removesuffix(CHANGE_THE_QUERY).strip()
    if not whole.own_count:
        return "The site gives nothing for a search with no terms."
    verb = "stops" if whole.is_cut else "may stop"
    return f"The site {verb} at {whole.own_count:,} results."
