"""Scopes: the cells that an action is about. Any other that it changes is a side effect."""

from collections.abc import Callable

from deepwell.pages.page import Page
from deepwell.wrappers.interactive.changes import CellChange
from deepwell.wrappers.interactive.labels import Label

Scope = Callable[[CellChange], bool]


def everything(_: CellChange) -> bool:
    return True


def of_field(name: str) -> Scope:
    """Return the scope of a column."""
    return lambda change: change.field == name


def of_label(label: Label) -> Scope:
    """Return the scope of a value's cell, or of a record's row."""
    name = ".".join(label.path)

    def scope(change: CellChange) -> bool:
        is_below = not name or f"{change.field}.".startswith(f"{name}.")
        return is_below and change.is_around(label.node)

    return scope


def of_example(label: Label, *, whole_column: bool) -> Scope:
    """Return the scope of an example: its cell, missed records, and its column or just the gaps."""
    name, own = ".".join(label.path), of_label(label)

    def scope(change: CellChange) -> bool:
        in_column = change.field == name and (whole_column or not change.is_loss)
        return in_column or change.row == "added" or own(change)

    return scope


def of_selection(name: str, page: Page) -> Scope:
    """Return the scope of a rule made on one page: its column, but for values lost elsewhere."""
    return lambda change: change.field == name and (change.page is page or bool(change.after))
