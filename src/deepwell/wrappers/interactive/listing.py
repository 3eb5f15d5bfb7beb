"""Lists a lesson's examples and rejections, as a user sees them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.records import Record
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.interactive.columns import inferred_labels
from deepwell.wrappers.interactive.editing import path_of
from deepwell.wrappers.interactive.labels import Label, real_node
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.rejecting import rejected_by
from deepwell.wrappers.interactive.relearning import trimmed
from deepwell.wrappers.interactive.state import State, TrimExample
from deepwell.wrappers.rejection import Exclusion

StoredExample = Label | TrimExample | Exclusion
"""What a state holds of a click, of a picked part of a text, or of a rejection."""


class Click(NamedTuple):
    """An example that a lesson holds."""

    field: str
    """Empty for a rejected record."""
    verdict: Literal["is", "is not"]
    node: Node | None
    """None, as is `page`, for a rejection that none of the lesson's pages shows."""
    text: str
    page: Page | None
    given: bool = True
    """False for one inferred from the wrapper that the lesson started from."""
    is_part: bool = False
    """Whether it is a part of a text, which has taught the column's trim."""
    offset: int = 0
    """In a `<pre>`, where its text starts in the node's, counting no white space."""
    number: int = 0
    """Its place in the list, which tells it from an equal one."""


def list_examples(
    state: State, session: SessionPages, remembered: Sequence[Record]
) -> list[tuple[Click, StoredExample | None]]:
    """Return each example with what the state holds of it, or None for an inferred one."""
    found = enumerate(_clicks(state, session, remembered))
    return [(click._replace(number=number), stored) for number, (click, stored) in found]


def _clicks(
    state: State, session: SessionPages, remembered: Sequence[Record]
) -> Iterator[tuple[Click, StoredExample | None]]:
    for path in state.fields:
        if not state.is_taught(path):
            for label in inferred_labels(state, path, session, remembered):
                yield _click(label)._replace(given=False), None
    parts = {trim.label.key for trim in state.trims}
    for label in state.labels:
        if label.key not in parts:
            yield _click(trimmed(label, state)), label
    for trim in state.trims:
        yield _click(trim.label)._replace(is_part=True), trim
    for exception in state.exceptions:
        yield _rejection(exception, state, session), exception


def _located(click: Click, node: Node, index: PageIndex) -> Click:
    offset = index.lines.offset_of(node) if index.lines else 0
    return click._replace(node=real_node(node, index), page=index.real_page, offset=offset)


def _click(label: Label) -> Click:
    click = Click(label.field, "is", None, label.text, None)
    return _located(click, label.dom_node, label.page_index)


def _rejection(exception: Exclusion, state: State, session: SessionPages) -> Click:
    quote = exception.record
    title = (*quote.texts, *quote.attributes)[0] if quote else ""
    click = Click(exception.field, "is not", None, exception.value or title, None)
    found = next(rejected_by(exception, state, session), None)
    if not found:
        return click
    if path_of(state, exception.field) in state.fields:
        click = click._replace(text=found.value)
    return _located(click, found.dom_node, found.node.page_index)
