"""Asking the user first, and putting changes to the table into words."""

from collections.abc import Sequence

from deepwell.errors import UsageError
from deepwell.wrappers.interactive.changes import CellChange

_MOST_SAMPLES = 3
_LONGEST_QUOTE = 48


class UnconfirmedError(UsageError):
    """An action would do more than it names. It runs if it is sent again as confirmed."""

    def __init__(self, title: str, message: str, button: str, samples: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.question = {"title": title, "button": button, "samples": list(samples)}


def truncated(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summary_of(changes: Sequence[CellChange]) -> str:
    """Return what some changes do, such as "empties 3 cells of price and removes 1 row"."""
    cells: dict[str, list[str]] = {"empties": [], "changes": [], "fills": []}
    for one in (one for one in changes if one.row == "kept"):
        verb = "fills" if not one.before else "changes" if one.after else "empties"
        cells[verb].append(one.field)
    parts = [
        f"{verb} {plural(len(fields), 'cell')}" + f" of {fields[0]}" * (len(set(fields)) == 1)
        for verb, fields in cells.items()
        if fields
    ]
    for verb, row in (("removes", "removed"), ("adds", "added")):
        if count := len({one.span for one in changes if one.row == row}):
            parts.append(f"{verb} {plural(count, 'row')}")
    pages = len({id(one.page) for one in changes})
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return listed + f" on {pages} pages" * (pages > 1)


def samples_of(changes: Sequence[CellChange]) -> list[str]:
    """Return a line for each of the first few changes, the losses before the rest."""

    def shown(values: Sequence[str]) -> str:
        return f"“{truncated(', '.join(values))}”" if values else "empty"

    first = sorted(changes, key=lambda one: not one.is_loss)[:_MOST_SAMPLES]
    return [f"{one.field}: {shown(one.before)} → {shown(one.after)}" for one in first]
