"""Rejections. Each adds one exception, and changes no rule."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from deepwell.errors import UsageError
from deepwell.pages.text import joined_text
from deepwell.pages.tree import Node
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive.columns import (
    FieldMatch,
    column,
    giving_values,
    matches,
    named_records,
    record_of,
    records_at,
    without_exceptions,
)
from deepwell.wrappers.interactive.editing import path_of
from deepwell.wrappers.interactive.kinds import with_kind_filter, without_kinds_of
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.quoting import quote_of, quote_of_row
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.rejection import Exclusion, quoted


class Rejected(NamedTuple):
    """What an exception keeps out, on an open page."""

    node: IndexedNode
    """The element that a rule selects."""
    dom_node: Node
    text: str
    """The text before any cut."""
    value: str


def record_exception(
    record: int, state: State, level: FieldPath, session: SessionPages
) -> Exclusion:
    return Exclusion(field=".".join(level), record=quote_of(record, state, level, session))


def value_exception(
    record: int, text: str | None, state: State, path: FieldPath, session: SessionPages
) -> Exclusion:
    """Return the exception for a text of a record's cell, or with None for the whole cell."""
    is_heading = state.fields[path].inherited
    quote = None if is_heading else quote_of(record, state, path[:-1], session)
    return Exclusion(field=".".join(path), record=quote, value=text and quoted(text))


def exception_for(
    node: Node, element: IndexedNode, state: State, path: FieldPath, session: SessionPages
) -> tuple[Exclusion | None, IndexedNode]:
    """Return the exception that keeps a node from being a value, and the element that it names.

    There is none for a node that no exception could tell from the record's own value.
    """
    field, record = state.fields[path], record_of(element, state, path, session)
    if record is None:
        return _row_exception(element, state, path, session), element
    cell = column(state, path, session).get(record, [])
    exact = [match for match in cell if node in match.dom_nodes]
    found = exact or [match for match in cell if match.overlaps(node)]
    if found:
        # The record's next match would take the place of its first, and it is no likelier.
        text = found[0].text if field.repeated or field.inherited else None
        return value_exception(record, text, state, path, session), found[0].node
    text = joined_text([node])
    if not text or any(quoted(match.text) == quoted(text) for match in cell):
        return None, element
    return value_exception(record, text, state, path, session), element


def _row_exception(
    element: IndexedNode, state: State, path: FieldPath, session: SessionPages
) -> Exclusion | None:
    """Return an exception for the row around an element, if it stands among the records."""
    lists = {span[0].parent for span in records_at(state, path[:-1], session).spans}
    row = next((outer for outer in element.ancestors_or_self() if outer.parent in lists), None)
    quote = quote_of_row(row) if row and not path[1:] else None
    return Exclusion(record=quote) if quote else None


def cell_node(record: IndexedNode, state: State, path: FieldPath, session: SessionPages) -> Node:
    """Return the node that gives a field's first value in the record around an element."""
    owner = records_at(state, path[:-1], session).owner(record)
    cell = column(state, path, session).get(-1 if owner is None else owner)
    if not cell:
        raise UsageError(f"That record has no {'.'.join(path)} to reject.")
    return _shown_node(cell[0])


def _shown_node(match: FieldMatch) -> Node:
    return next((node for node in match.dom_nodes if node.text.strip()), match.node.element)


def with_exception(state: State, exception: Exclusion) -> State:
    return replace(state, exceptions=tuple(dict.fromkeys([*state.exceptions, exception])))


def without_exception(state: State, exception: Exclusion) -> State:
    """Return the state without an exception, and without the filter for its kind."""
    others = tuple(other for other in state.exceptions if other != exception)
    return replace(with_kind_filter(state, exception, None), exceptions=others)


def without_rejections_of(example: Label, state: State, session: SessionPages) -> State:
    """Return the state without the exceptions and kind filters that keep an example out.

    If another value of its cell was rejected with all of its kind, that stays rejected.
    """
    for exception in exceptions_against(example, state, session):
        rejected = next(rejected_by(exception, state, session), None)
        if (
            rejected
            and exception.kind_filter
            and not names_node(exception, example, state, session)
        ):
            narrower = exception.model_copy(update={"value": quoted(rejected.text)})
            state = with_exception(state, narrower)
        state = without_exception(state, exception)
    return without_kinds_of(example, state, session)


def rejected_by(exception: Exclusion, state: State, session: SessionPages) -> Iterator[Rejected]:
    """Yield the records or values on the open pages that an exception keeps out."""
    path = path_of(state, exception.field)
    level = state.level_of(path)
    # The rules may have been narrowed since, so that they no longer take it.
    state = without_exceptions(with_kind_filter(state, exception, None))
    segments = records_at(state, level, session)
    records = named_records(exception.record, state, level, session) if exception.record else None
    if path not in state.fields:
        for span in (segments.spans[record] for record in records or ()):
            text = joined_text([node.element for node in span])
            yield Rejected(span[0], span[0].element, text, text)
        return
    cells = matches(state, path, session)
    for record in cells if records is None else records:
        cell = cells.get(record, [])
        found = [match for match in cell if exception.value in (None, quoted(match.text))]
        for match in giving_values(found, repeated=False) or found[:1]:
            value = match.values[0] if match.values else match.text
            yield Rejected(match.node, _shown_node(match), match.text, value)


def exceptions_against(label: Label, state: State, session: SessionPages) -> list[Exclusion]:
    """Return the exceptions that keep an example, or a record around it, out of the table."""
    return [
        exception for exception in state.exceptions if is_against(exception, label, state, session)
    ]


def is_against(exception: Exclusion, label: Label, state: State, session: SessionPages) -> bool:
    """Return whether an exception names an example, or a record around it."""
    path = path_of(state, exception.field)
    if path != label.path[: len(path)]:
        return False
    if exception.record:
        level = state.level_of(path)
        state = with_kind_filter(state, exception, None)
        record = records_at(state, level, session).owner(label.node)
        if record not in named_records(exception.record, state, level, session):
            return False
    texts = {quoted(occurrence.text) for occurrence in label.occurrences}
    if exception.value is None or exception.value in texts:
        return True
    return any(
        rejection.dom_node is label.dom_node for rejection in rejected_by(exception, state, session)
    )


def names_node(exception: Exclusion, label: Label, state: State, session: SessionPages) -> bool:
    """Return whether an exception is about an example's own node, and not just its cell."""
    nodes = (rejected.node for rejected in rejected_by(exception, state, session))
    return exception.field != label.field or any(node.overlaps(label.node) for node in nodes)
