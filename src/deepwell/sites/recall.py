"""Lets a caller supply the values of records' own pages, so that a run need not open them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from deepwell.records import Record
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.routes.model import ResultPage, Row

Recall = Callable[[ResultPage], Mapping[int, Record]]
"""Takes a page of a list. Returns, by the index of each known row, what its own pages gave."""

PagesOutcome = Literal["read", "recalled", "unlinked", "failed", "documents failed"]
"""How a record got the values of its own pages, and its documents."""

READING_KEY = "_reading"
"""In a run with a `Recall`, each record has this key, with its `link` and its `pages`."""
LONE_HIT = "own page"
"""The `link` of a lone hit, for which the site showed its own page in place of a list."""

_OUTCOMES: dict[Sign, PagesOutcome] = {
    Sign.DETAIL_MISSING: "failed",
    Sign.DETAIL_UNLINKED: "unlinked",
    Sign.DOCUMENT_MISSING: "documents failed",
}


def pages_outcome(facts: Sequence[Observation]) -> PagesOutcome:
    """Return what the facts on one record say of its pages."""
    return next((_OUTCOMES[fact.sign] for fact in facts if fact.sign in _OUTCOMES), "read")


def reading_note(row: Row, pages: PagesOutcome) -> Record:
    """Return the `READING_KEY` of a row's record. `link` is a digest of the row's first link."""
    link = LONE_HIT if row.id.source == "own page" else row.id.link
    return {READING_KEY: {"link": link, "pages": pages}}
