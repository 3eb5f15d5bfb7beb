"""Lists a lesson's examples and rejections, as a user sees them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.records import Record
from deepwell.wrappers.interactive.columns import inferred_labels
from deepwell.wrappers.interactive.labels import Label, real_node
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.rejecting import rejected_by
from deepwell.wrappers.interactive.relearning import trimmed
from deepwell.wrappers.interactive.state import State, TrimExample
from deepwell.wrappers.rejection import Exclusion

Said = Label | TrimExample | Exclusion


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
    number: int = 0
    """Its place in the list, which tells it from an equal one."""


def listed(
    state: State, session: SessionPages, remembered: Sequence[Record]
) -> list[tuple[Click, Said | None]]:
    """Return each example with what the state holds of it, or None for an inferred one."""
    found = enumerate(_clicks(state, session, remembered))
    return [(click._replace(number=number), said) for number, (click, said) in found]


def _clicks(
    state: State, session: SessionPages, remembered: Sequence[Record]
) -> Iterator[tuple[Click, Said | None]]:
    for path in state.fields:
        if not state.is_taught(path):
            for label in inferred_labels(state, path, session, remembered):
                yield _click(label)._replace(given=False), None
    parts = {trim.label[:2] for trim in state.trims}
    for label in state.labels:
        if label[:2] not in parts:
            yield _click(trimmed(label, state)), label
    for trim in state.trims:
        yield _click(trim.label)._replace(is_part=True), trim
    for exception in state.exceptions:
        yield _rejection(exception, state, session), exception


def _click(label: Label) -> Click:
    index = label.page_index
    return Click(label.field, "is", real_node(label.dom_node, index), label.text, index.real_page)


def _rejection(exception: Exclusion, state: State, session: SessionPages) -> Click:
    quote = exception.record
    title = (*quote.texts, *quote.attributes)[0] if quote else ""
    for node, dom_node, text in rejected_by(exception, state, session):
        index = node.page_index
        shown = real_node(dom_node, index)
        name = text if exception.field in map(".".join, state.fields) else title
        return Click(exception.field, "is not", shown, name, index.real_page)
    return Click(exception.field, "is not", None, exception.value or title, None)
