"""What a watch knows of a query, and of each of its records."""

from dataclasses import dataclass, field
from typing import Literal

from deepwell.records import Record
from deepwell.sites.recall import PagesOutcome

Absence = Literal["removed", "left"]
"""Why a record is no longer listed: the site dropped it, or the query no longer covers it."""


@dataclass(frozen=True)
class SentQuery:
    """A query as one run asked it."""

    url: str
    clicks: tuple[str, ...]
    terms: tuple[str, ...]
    """With their relative dates written out."""
    defaults: tuple[str, ...]
    """The conditions that the form or the site's file added."""
    filters: tuple[str, ...]
    """The conditions that were tested on the records, since the form could not ask them."""
    fields: tuple[str, ...]
    """Those that the site's file had rules for."""


@dataclass(slots=True)
class Sighting:
    """A record as a run has just read it."""

    record: Record
    link: str
    """A digest of its row's first link."""
    pages: PagesOutcome
    """Whether its own pages were read, failed, or were taken from the state."""


@dataclass(slots=True)
class KnownRecord:
    """A record that the site listed when it was last asked."""

    id: int
    version: int
    record: Record
    link: str
    query: SentQuery
    """The latest that found it."""
    pages_read_at: str | None
    """When its own pages were last read. None if they must be opened again."""


@dataclass
class KnownList:
    """What earlier runs have stored of a watched query."""

    records: list[KnownRecord] = field(default_factory=list)
    volatile: frozenset[str] = frozenset()
    """The parts of its records that change though the records do not."""


@dataclass(slots=True)
class RecordUpdate:
    """A listed record, and how it differs from what was known."""

    seen: Sighting
    known: KnownRecord | None
    key: str | None
    """The value by which it is recognised if it goes and comes back. None if that is unchanged."""
    before: Record
    """The old value of each field that has changed."""


@dataclass
class ListUpdate:
    """What one run of a query changes in the state."""

    query: SentQuery
    listed: list[RecordUpdate]
    missing: list[KnownRecord]
    volatile: frozenset[str]
    absences: dict[int, Absence] = field(default_factory=dict)
    """By their ids, why records are missing. Those that it leaves out stay listed."""
