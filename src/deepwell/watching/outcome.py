"""How the run of one watched site went."""

from dataclasses import dataclass, field
from typing import Literal

from deepwell.records import Record


@dataclass
class SiteOutcome:
    """One site's part of a watch."""

    name: str
    url: str = ""
    conditions: list[str] = field(default_factory=list)
    """Those of its query, with any relative dates written out."""
    since: str | None = None
    """When it was last read and reported. None on its first run."""
    was_read: bool = False
    """Whether any of its records were compared, or it was shown to have none."""
    count: int = 0
    """How many records it listed."""
    left: int = 0
    """How many records the query no longer covers. They are not removed."""
    in_doubt: int = 0
    """How many records were not listed, and are kept until a run can tell why."""
    row_fields: list[str] = field(default_factory=list)
    """The fields that its list shows, without those of the records' own pages."""
    changes: list[Record] = field(default_factory=list)
    """With the site's own texts, even in a typed run."""
    problems: list[str] = field(default_factory=list)

    @property
    def has_nothing(self) -> bool:
        """Return whether it was not read, and has no changes left over from a killed run."""
        return not (self.was_read or self.changes)

    @property
    def status(self) -> Literal["complete", "incomplete", "failed"]:
        if not self.problems:
            return "complete"
        return "incomplete" if self.was_read else "failed"
