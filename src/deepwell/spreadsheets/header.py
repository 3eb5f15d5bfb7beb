"""Finds the row of a sheet that names its columns."""

from collections.abc import Sequence
from typing import NamedTuple

from deepwell.language.matching import match_key

MOST_TITLE_ROWS = 30


class HeaderFit(NamedTuple):
    """How well a sheet's header has the headings that are looked for. The greater fits better."""

    headings_found: int
    is_at_top: bool
    """Whether only titles are above it. A sheet of notes may list the headings further down."""


def header_fit(rows: Sequence[Sequence[str]], headings: Sequence[str]) -> HeaderFit:
    index = header_index(rows, headings)
    found = _count_headings(rows[index], headings) if rows else 0
    return HeaderFit(found, is_at_top=index <= header_index(rows))


def header_index(rows: Sequence[Sequence[str]], headings: Sequence[str] = ()) -> int:
    """Return the index of the row with most of these headings, or else the first after titles."""
    if headings and rows:
        # A title may have the words of a heading, but it ends sooner.
        scores = [
            (_count_headings(cells, headings), extent(cells))
            for cells in rows[: MOST_TITLE_ROWS + 1]
        ]
        return scores.index(max(scores))
    # Title rows above the header fill one cell. A list with a stray separator has no title.
    wide = [index for index, cells in enumerate(rows) if sum(map(bool, cells)) > 1]
    return wide[0] if len(wide) > 1 else 0


def _count_headings(cells: Sequence[str], headings: Sequence[str]) -> int:
    return len(set(map(heading_key, headings)) & set(map(heading_key, cells)))


def extent(cells: Sequence[str]) -> int:
    """Return how many cells there are up to the last that has a value."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def heading_key(heading: str) -> str:
    """Return the same text for `Last Name`, `last_name` and `LASTNAME`."""
    return match_key(heading).replace(" ", "") or heading.strip()


def repeats_header(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Return whether a row is a copy of the header. One equal cell alone may be a value."""
    names = list(filter(None, header))
    return len(names) > 1 and list(filter(None, cells)) == names


def with_all_named(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the header with a name such as `column_1` for each column of values that lacks one.

    Those after the last heading get none, since a stray separator puts values there.
    """
    last = extent(header)
    used = {index for cells in rows for index, cell in enumerate(cells[:last]) if cell}
    return [
        f"column_{index + 1}" if index in used and not name else name
        for index, name in enumerate(header)
    ]
