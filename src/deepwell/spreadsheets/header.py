"""Finds the row of a sheet that names its columns."""

from collections.abc import Sequence

from deepwell.language.matching import match_key

MOST_TITLE_ROWS = 30


def header_index(rows: Sequence[Sequence[str]], headings: Sequence[str] = ()) -> int:
    """Return the place of the row with most of these headings, or else the first after titles."""
    if headings and rows:
        wanted = set(map(heading_key, headings))

        def likeness(index: int) -> tuple[int, int]:
            # A title may have the words of a heading, but it ends sooner.
            return len(wanted & set(map(heading_key, rows[index]))), extent(rows[index])

        return max(range(min(len(rows), MOST_TITLE_ROWS + 1)), key=likeness)
    # Title rows above the header fill one cell. A list with a stray separator has no title.
    wide = [index for index, cells in enumerate(rows) if sum(map(bool, cells)) > 1]
    return wide[0] if len(wide) > 1 else 0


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
