"""Scopes: the cells that an action is about. Any other that it changes is a side effect."""

from collections.abc import Callable, Sequence

from deepwell.pages.page import Page
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive.changes import CellChange
from deepwell.wrappers.interactive.labels import Label

Scope = Callable[[CellChange], bool]


def everything(_: CellChange) -> bool:
    return True


def of_field(name: str) -> Scope:
    """Return the scope of a column."""
    return lambda change: change.field == name


def of_cell(name: str, node: IndexedNode) -> Scope:
    """Return the scope of a field's cell in the record around a node, or with no name its row."""

    def scope(change: CellChange) -> bool:
        is_below = not name or f"{change.field}.".startswith(f"{name}.")
        return is_below and change.is_around(node)

    return scope


def of_example(label: Label, *, whole_column: bool) -> Scope:
    """Return the scope of an example: its cell, missed records, and its column or just the gaps."""
    own = of_cell(label.field, label.node)

    def scope(change: CellChange) -> bool:
        in_column = change.field == label.field and (whole_column or not change.is_loss)
        return in_column or change.row == "added" or own(change)

    return scope


def of_restoring(nodes: Sequence[IndexedNode]) -> Scope:
    """Return the scope of taking back the rejection of some nodes: their rows, and any gain."""
    return lambda change: not change.is_loss or any(map(change.is_around, nodes))


def of_selection(name: str, page: Page) -> Scope:
    """Return the scope of a rule made on one page: its column, but for values lost elsewhere."""
    return lambda change: change.field == name and (change.page is page or bool(change.after))
