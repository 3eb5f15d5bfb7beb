"""Asking the user first, and putting changes to the table into words."""

from collections.abc import Sequence

from deepwell.errors import UsageError
from deepwell.pages.urls import is_url
from deepwell.wrappers.interactive.changes import CellChange
from deepwell.wrappers.rejection import SHORTEST_TITLE

_MOST_SAMPLES = 3
_LONGEST_QUOTE = 48
_PAST_TENSES = {
    "empty": "emptied",
    "change": "changed",
    "fill": "filled",
    "remove": "removed",
    "add": "added",
}


class UnconfirmedError(UsageError):
    """An action would do more than it names. It runs if it is sent again as confirmed."""

    def __init__(self, title: str, message: str, button: str, samples: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.question = {"title": title, "button": button, "samples": list(samples)}


def truncated(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summary_of(changes: Sequence[CellChange], *, is_done: bool = False) -> str:
    """Return what some changes would do, such as "empty 3 cells of price and remove 1 row"."""
    verbs = {verb: past if is_done else verb for verb, past in _PAST_TENSES.items()}
    cells: dict[str, list[str]] = {"empty": [], "change": [], "fill": []}
    for one in (change for change in changes if change.row == "kept"):
        cells["fill" if not one.before else "change" if one.after else "empty"].append(one.field)
    parts = [
        f"{verbs[verb]} {plural(len(names), 'cell')}" + f" of {names[0]}" * (len(set(names)) == 1)
        for verb, names in cells.items()
        if names
    ]
    for verb, row in (("remove", "removed"), ("add", "added")):
        if count := len({change.span for change in changes if change.row == row}):
            parts.append(f"{verbs[verb]} {plural(count, 'row')}")
    pages = len({id(change.page) for change in changes})
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    return listed + f" on {pages} pages" * (pages > 1)


def _may_name_its_row(change: CellChange) -> bool:
    text = ", ".join(change.before or change.after)
    return change.row != "kept" and len(text) >= SHORTEST_TITLE and not is_url(text)


def samples_of(changes: Sequence[CellChange]) -> list[str]:
    """Return a line for each of the first few rows that change, those with a loss first."""

    def shown(values: Sequence[str], change: CellChange) -> str:
        nothing = "empty" if change.row == "kept" else "no row"
        return f"“{truncated(', '.join(values))}”" if values else nothing

    rows: dict[object, CellChange] = {}
    for one in sorted(changes, key=lambda one: (not one.is_loss, not _may_name_its_row(one))):
        rows.setdefault(one.span, one)
    first = list(rows.values())[:_MOST_SAMPLES]
    return [f"{one.field}: {shown(one.before, one)} → {shown(one.after, one)}" for one in first]
