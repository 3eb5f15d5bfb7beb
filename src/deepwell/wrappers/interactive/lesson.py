"""`Lesson`: the slides' interactive learning, with undo."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, Self

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.guessing import guess
from deepwell.wrappers.guessing.names import name_of, numbered
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive import editing
from deepwell.wrappers.interactive.active_learning import Memo, Question, most_uncertain
from deepwell.wrappers.interactive.editing import known_path, path_of
from deepwell.wrappers.interactive.grouping import anchors_for
from deepwell.wrappers.interactive.labels import FieldPath, Label, clicked_value, element_of
from deepwell.wrappers.interactive.pages import SessionPages, has_many_lines
from deepwell.wrappers.interactive.relearning import Relearning
from deepwell.wrappers.interactive.saving import apply_saved_negatives, resumed, revised, wrapper_of
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.values.text import nodes_read, substrings
from deepwell.wrappers.wrapper import Wrapper

_MOST_CORRECTIONS = 12


class Click(NamedTuple):
    """An example that a lesson holds."""

    field: str
    """Empty for a rejected record."""
    verdict: Literal["is", "is not"]
    node: Node
    text: str
    page: Page
    given: bool = True
    """False for one inferred from the wrapper that the lesson started from."""


class Lesson:
    """Learns a wrapper from clicks on the nodes of `page.document`.

    Each change relearns at once. One that fails raises an error and leaves the lesson as it was.
    A field of nested records is named with a dot: `offers.price`.
    An example that contradicts an earlier one is an error or, with `overrule`, takes its place.
    """

    def __init__(
        self, pages: Page | Sequence[Page], start: Wrapper | None = None, *, overrule: bool = False
    ) -> None:
        start = None if start and start.sideways else start  # A click cannot pick a column.
        self._overrule = overrule
        self._session = SessionPages([pages] if isinstance(pages, Page) else pages)
        self._done = [resumed(start, self._session) if start else State()]
        self._undone: list[State] = []
        self._memo: Memo = {}
        self._remembered = start.examples if start else ()
        self._made: tuple[State, Wrapper] | None = None

    @classmethod
    def from_guess(cls, page: Page) -> Self:
        """Return a lesson that starts from the page's main list, if it has one."""
        return cls(page, guess(page))

    def add_page(self, page: Page) -> None:
        """Let examples come from another page too."""
        if all(page is not known for known in self.pages):
            self._session.pages.append(page)
            # Every state changes, so that no undo takes it back.
            change = partial(apply_saved_negatives, session=self._session)
            self._done, self._undone = [*map(change, self._done)], [*map(change, self._undone)]

    @property
    def pages(self) -> list[Page]:
        return list(self._session.pages)

    @property
    def wrapper(self) -> Wrapper | None:
        """The wrapper so far. None until there is a field."""
        state = self._state
        if state.fields and not (self._made and self._made[0] is state):
            self._made = state, wrapper_of(state, self._session, self._remembered)
        return self._made[1] if state.fields and self._made else None

    @property
    def examples(self) -> list[Click]:
        shown = [one for one in self._state.labels if one.verdict == "is" or not one.inferred]
        return [
            Click(
                ".".join(label.path),
                label.verdict,
                label.real_node,
                label.text,
                label.page_index.real_page,
                not label.inferred,
            )
            for label in shown
            if label.verdict != "lacks"
        ]

    def selection(self, field: str) -> list[Node]:
        """Return the nodes that a field now reads, over all the pages."""
        wrapper = self.wrapper
        found = [wrapper.read(page).field_nodes for page in self.pages] if wrapper else []
        nodes = (node for page in found for record in page for node in record.get(field, ()))
        return list(dict.fromkeys(nodes))

    def add(
        self, field: str, node: Node, *, part: str | None = None, attribute: str | None = None
    ) -> None:
        """Label a node's text, a part of it, or an attribute as a value of a field.

        A new name starts a field. A second value in one record makes the field repeated.
        """
        path, state = path_of(self._state, field), self._state
        if not state.fields:
            state = replace(state, lines=bool(part) and has_many_lines(node))
        node, index = self._session.find(state, node, part)
        text, occurrences = clicked_value(node, index, part, attribute)
        state = editing.with_field(state, path)
        levels = self._session.segmentations(state, path)
        anchors = anchors_for(state, path, occurrences[0].node, levels)
        self._label(state, Label(path, "is", node, text, occurrences, anchors))

    def reject(self, field: str, node: Node) -> None:
        """Label a node as not being a value of a field."""
        path, state = known_path(self._state, field), self._state
        node, index = self._session.find(state, node)
        self._label(state, Label.non_value(path, node, index, state.fields[path]))

    def reject_record(self, node: Node, nested: str | None = None) -> None:
        """Label the record around a node as not being one. `nested` names an inner level."""
        path, state = path_of(self._state, nested or ""), self._state
        segmentations = self._session.segmentations(state, (*path, ""))
        node, index = self._session.find(state, node)
        indexed = element_of(node, index)
        is_list = len(segmentations) > len(path) and segmentations[-1].records
        record = segmentations[-1].owner(indexed) if is_list else None
        if record is None:
            raise UsageError(f"{indexed} is in no record of a list, so there is none to reject.")
        label = Label.non_record(path, segmentations[-1].spans[record][0])
        self._label(state, label._replace(dom_node=node))

    def retract(self, field: str, node: Node) -> None:
        """Remove a node's label. A field is deleted with its last example."""
        path, state = path_of(self._state, field), self._state
        said = [one for one in state.labels if one.path == path and one.real_node is node]
        # The lines of a <pre> share one node, and only the last of their examples goes.
        said = said[-1:] if state.lines else said
        labels = tuple(label for label in state.labels if label not in said)
        if path in state.fields and not any(label[:2] == (path, "is") for label in labels):
            self.delete(field)
        else:
            # Records that were found with an example may have rested on it.
            levels = {} if any(label.verdict == "is" for label in said) else state.levels
            self._relearn(replace(state, labels=labels, levels=levels), path)

    def rename(self, field: str, name: str) -> None:
        """Rename a field, or a nested level, within its record."""
        path = known_path(self._state, field, or_level=True)
        self._commit(editing.renamed(self._state, path, name))

    def delete(self, field: str) -> None:
        path = known_path(self._state, field, or_level=True)
        self._commit(editing.without(self._state, path))

    def clear(self) -> None:
        """Delete every field."""
        self._commit(editing.without(self._state, ()))

    def set_type(self, field: str, kind: str) -> None:
        """Give a field a type: text, integer, number, price, date or url."""
        path = known_path(self._state, field)
        self._commit(editing.typed(self._state, path, kind, self.pages))

    def set_repeated(self, field: str, repeated: bool) -> None:
        """Set whether a field is a list. If not, it keeps one example in each record."""
        path = known_path(self._state, field)
        self._relearn(editing.with_repeated(self._state, path, repeated), path)

    def set_single(self, single: bool | None) -> None:
        """Set whether each page is one record. None leaves that to the learner."""
        self._relearn(editing.with_single(self._state, single), None)

    def name_for(self, node: Node, attribute: str | None = None, nested: str = "") -> str:
        """Return a free name for a new field, from its value's heading, caption or class."""
        occurrence = clicked_value(*self._session.find(State(), node), None, attribute)[1][0]
        name = "column" if has_many_lines(node) else name_of(occurrence)
        return numbered(name, self._state.names_in(path_of(self._state, nested)))

    def revise(self, wrapper: Wrapper) -> None:
        """Continue from edited rules. A field whose rule is the same keeps its examples."""
        self._commit(revised(self._state, wrapper, self._session))

    def select(self, field: str, elements: Sequence[Element], attribute: str | None = None) -> None:
        """Replace a field's examples, so that it reads just these elements of their page.

        It reads them as it did before, unless an `attribute` is named.
        """
        path, state = known_path(self._state, field), self._state
        if state.lines:
            raise UsageError("This page is read line by line, not by elements. Edit the rule.")
        # The corrections are one step to undo, or none if they fail.
        done, undone = self._done, self._undone
        try:
            self._commit(replace(state, labels=tuple(x for x in state.labels if x.path != path)))
            self._correct(field, elements, state.fields[path].sources[0], attribute)
            corrected = self._state
        finally:
            self._done, self._undone = done, undone
        self._commit(corrected)

    @property
    def can_undo(self) -> bool:
        return len(self._done) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        if self.can_undo:
            self._undone.append(self._done.pop())

    def redo(self) -> None:
        if self.can_redo:
            self._done.append(self._undone.pop())

    def doubtful(self) -> Question | None:
        """Return the node that the learner is least sure of, or None if it is sure of all."""
        if not self.wrapper or self._state.lines:
            return None
        return most_uncertain(self._state, self.wrapper, self._session, self._memo)

    @property
    def _state(self) -> State:
        return self._done[-1]

    def _commit(self, state: State) -> None:
        self._done, self._undone = [*self._done, state], []

    def _correct(
        self, field: str, elements: Sequence[Element], source: Selector, attribute: str | None
    ) -> None:
        """Simulate the clicks that make a field read just these elements, as `source` reads."""
        index = self._session.find(self._state, elements[0])[1]
        attribute, known = attribute or source.attribute, index.node_of
        read = (nodes_read(e, "text" if attribute else source.read, source.until) for e in elements)
        firsts = (next((n for n in nodes if attribute or text_of(n)), None) for nodes in read)
        wanted = {element_of(node, index): node for node in firsts if node is not None}
        for turn in range(_MOST_CORRECTIONS if wanted else 0):
            selection = self.selection(field) if turn else ()
            got = {element_of(n, index): n for n in selection if n in known or n.parent in known}
            if (extra := _first_unmatched(got, wanted)) is not None:
                self.reject(field, extra)
            elif (missing := _first_unmatched(wanted, got)) is not None:
                is_cut = source.cut and not attribute
                parts = substrings(source.cut, text_of(missing)) if is_cut else ()
                self.add(field, missing, part=next(iter(parts), None), attribute=attribute)
            else:
                return
        raise LearningError(f"No rule takes just those nodes as '{field}'. Select others.")

    def _relearn(self, state: State, changed: FieldPath | None) -> None:
        self._commit(Relearning(state, self._session).run(changed))

    def _label(self, state: State, new: Label) -> None:
        state = editing.overruled(state, new) if self._overrule else state
        has_example = new.verdict == "is" or state.positives(new.path)
        if self._overrule and new.path in state.fields and not has_example and not state.levels:
            self.delete(".".join(new.path))
        else:
            self._relearn(state.with_label(new), new.path)


def _first_unmatched(
    nodes: dict[IndexedNode, Node], others: Collection[IndexedNode]
) -> Node | None:
    """Return the first node that has none of the others in or around it with the same text."""
    for indexed, node in nodes.items():
        if not any(
            one.text_length == indexed.text_length and one.overlaps(indexed) for one in others
        ):
            return node
    return None
