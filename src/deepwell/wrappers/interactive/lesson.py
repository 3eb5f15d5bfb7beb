"""`Lesson`: the slides' interactive learning, with undo."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple, Self

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.guessing import guess
from deepwell.wrappers.guessing.names import name_of, numbered
from deepwell.wrappers.interactive import editing, scopes
from deepwell.wrappers.interactive.active_learning import Memo, Question, most_uncertain
from deepwell.wrappers.interactive.changes import CellChange, changes_between
from deepwell.wrappers.interactive.corrections import (
    Correction,
    relearned,
    settled,
    with_example,
    with_rejection,
)
from deepwell.wrappers.interactive.editing import known_path, path_of
from deepwell.wrappers.interactive.grouping import anchors_for
from deepwell.wrappers.interactive.inference import with_inferred_labels
from deepwell.wrappers.interactive.labels import Label, clicked_value, element_of
from deepwell.wrappers.interactive.pages import SessionPages, has_many_lines
from deepwell.wrappers.interactive.saving import (
    resumed,
    revised,
    with_newest_page,
    without_page,
    wrapper_of,
)
from deepwell.wrappers.interactive.scopes import Scope
from deepwell.wrappers.interactive.selecting import selecting
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.interactive.upholding import lifted
from deepwell.wrappers.row_spans import filled_rows
from deepwell.wrappers.wrapper import Wrapper


class _Step(NamedTuple):
    """An entry of the history: a state, and what the call that led to it was about."""

    state: State
    scope: Scope = scopes.everything
    broader: Callable[[], State] | None = None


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


def _can_resume(wrapper: Wrapper, pages: Sequence[Page]) -> bool:
    """Return whether the wrapper's rules apply to nodes that a click can pick."""
    if wrapper.sideways or wrapper.nested_lines:
        return False
    return not (wrapper.row_spans and any(map(filled_rows, pages)))


class Lesson:
    """Learns a wrapper from clicks on the nodes of `page.document`.

    Each change applies at once. One that fails raises an error and leaves the lesson as it was.
    A field of nested records is named with a dot: `offers.price`.
    An example that contradicts an earlier one is an error or, with `overrule`, takes its place.

    A rule that came with the wrapper is amended, so that its other values stay. One that was
    taught by clicks alone is learned again, unless the lesson is `cautious` and amends that too.
    """

    def __init__(
        self,
        pages: Page | Sequence[Page],
        start: Wrapper | None = None,
        *,
        overrule: bool = False,
        cautious: bool = False,
    ) -> None:
        pages = [pages] if isinstance(pages, Page) else pages
        if start and not _can_resume(start, pages):
            start = None
        self._row_spans = bool(start and start.row_spans)
        self._overrule, self._cautious = overrule, cautious
        self._session = SessionPages(pages)
        self._done = [_Step(resumed(start, self._session) if start else State())]
        self._undone: list[_Step] = []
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
            self._change_history(lambda state: with_newest_page(state, self._session))

    def remove_page(self, page: Page) -> None:
        """Forget a page and its examples. The rules stay as they are."""
        if all(page is known for known in self.pages):
            raise UsageError("That is the only page. Add another before you remove it.")
        self._change_history(lambda state: without_page(state, page, self._session))
        self._session.remove(page)
        self._change_history(lambda state: with_inferred_labels(state, self._session))
        self._memo.clear()

    @property
    def pages(self) -> list[Page]:
        return list(self._session.pages)

    @property
    def wrapper(self) -> Wrapper | None:
        """The wrapper so far. None until there is a field."""
        state = self._state
        if state.fields and not (self._made and self._made[0] is state):
            made = wrapper_of(state, self._session, self._remembered)
            self._made = state, made.model_copy(update={"row_spans": self._row_spans})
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
        # A value in a rejected row brings the row back, before its record is looked for.
        around = (one for one in state.rejections() if one.path not in state.fields)
        for label in around if self._overrule else ():
            if path[: len(label.path)] == label.path and label.node.contains(occurrences[0].node):
                state = self._without(state, label)
        levels = self._session.segmentations(state, path)
        anchors = anchors_for(state, path, occurrences[0].node, levels)
        new = Label(path, "is", node, text, occurrences, anchors)
        state = lifted(self._overruled(state, new), new, self._session)
        is_tentative = self._state.is_tentative(path)
        is_taught = state.is_taught(path if state.fields[path].sources else ())
        if not is_tentative and (self._cautious or not is_taught):
            found = with_example(self._state, state, new, self._session)
        else:
            found = Correction(relearned(state.with_label(new), path, self._session))
        self._commit(found.state, scopes.of_example(new, whole_column=is_tentative), found.broader)

    def reject(self, field: str, node: Node) -> None:
        """Label a node as not being a value of a field."""
        path, state = known_path(self._state, field), self._state
        node, index = self._session.find(state, node)
        self._reject(Label.non_value(path, node, index, state.fields[path]))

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
        self._reject(label._replace(dom_node=node))

    def retract(self, field: str, node: Node) -> None:
        """Remove a node's label. A field is deleted with its last example."""
        path, state = path_of(self._state, field), self._state
        said = [one for one in state.labels if one.path == path and one.real_node is node]
        # The lines of a <pre> share one node, and only the last of their examples goes.
        said = said[-1:] if state.lines else said
        for label in said:
            state = self._without(state, label)
        if not said or (said[0].verdict == "is" and not state.positives(path)):
            self._commit(editing.without(state, path) if said else state)
            return
        if any(label.verdict == "is" for label in said) and state.is_taught(()):
            state = replace(state, levels={})  # The records may have rested on the example.
        is_exact = all(label.exact for label in said)
        state = settled(state, self._session) if is_exact else relearned(state, path, self._session)
        self._commit(state, scopes.of_label(said[0]))

    def changes(self) -> list[CellChange]:
        """Return the cells of all the pages that the last call changed."""
        before = self._done[-2:][0].state
        return changes_between(before, self._state, self._session)

    def side_effects(self) -> list[CellChange]:
        """Return those of the `changes` that the last call was not about."""
        scope = self._done[-1].scope
        return [] if scope is scopes.everything else [x for x in self.changes() if not scope(x)]

    def generalisation(self) -> list[CellChange]:
        """Return the cells that `generalise` would change."""
        state = self._broader()
        return changes_between(self._state, state, self._session) if state else []

    def generalise(self) -> None:
        """Learn the rule that the last call amended again, so that it applies to the like too."""
        if not (state := self._broader()):
            raise LearningError("No broader rule fits the examples. Correct each value by itself.")
        self._commit(state)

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
        state = editing.with_repeated(self._state, path, repeated)
        changed = path if state.is_taught(path) else None
        self._commit(relearned(state, changed, self._session), scopes.of_field(field))

    def set_single(self, single: bool | None) -> None:
        """Set whether each page is one record. None leaves that to the learner.

        Taking it back restores the list, with the examples that were given since.
        """
        state = self._state
        if single or not (state.as_list and state.as_list.fields):
            self._commit(relearned(editing.with_single(state, single), None, self._session))
            return
        known = {label[:4] for label in state.as_list.labels}
        with self.atomic():
            self._commit(with_inferred_labels(state.as_list, self._session))
            for label in (one for one in state.labels if not one.inferred and one[:4] not in known):
                with suppress(LearningError, UsageError):
                    self._repeat(label)

    def name_for(self, node: Node, attribute: str | None = None, nested: str = "") -> str:
        """Return a free name for a new field, from its value's heading, caption or class."""
        occurrence = clicked_value(*self._session.find(State(), node), None, attribute)[1][0]
        name = "column" if has_many_lines(node) else name_of(occurrence)
        return numbered(name, self._state.names_in(path_of(self._state, nested)))

    def revise(self, wrapper: Wrapper) -> None:
        """Continue from edited rules. Rejections stay, as do an unchanged field's examples."""
        self._commit(revised(self._state, wrapper, self._session))

    def select(self, field: str, elements: Sequence[Element], attribute: str | None = None) -> None:
        """Teach a field to read just these elements of their page. Its rejections stay.

        It reads them as it did before, unless an `attribute` is named. An empty one means text.
        """
        path, state = known_path(self._state, field), self._state
        if state.lines:
            raise UsageError("This page is read line by line, not by elements. Edit the rule.")
        if not elements:
            raise UsageError(f"There are no elements to take as '{field}'. Select some.")
        nodes = [element_of(*self._session.find(state, one)) for one in elements]
        state = settled(selecting(state, path, nodes, attribute, self._session), self._session)
        self._commit(state, scopes.of_selection(field, nodes[0].page_index.real_page))

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Make the changes of a block one step to undo, or none at all if it raises."""
        done, undone = list(self._done), list(self._undone)
        try:
            yield
        except BaseException:
            self._done, self._undone = done, undone
            raise
        if len(self._done) > len(done) + 1:
            self._done = [*self._done[: len(done)], _Step(self._state)]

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
        return self._done[-1].state

    def _commit(
        self,
        state: State,
        scope: Scope = scopes.everything,
        broader: Callable[[], State] | None = None,
    ) -> None:
        step = _Step(state, scope, broader and cache(broader))
        self._done, self._undone = [*self._done, step], []

    def _change_history(self, change: Callable[[State], State]) -> None:
        """Change every state, so that no undo takes the change back."""
        self._done, self._undone = (
            [_Step(change(step.state), step.scope) for step in steps]
            for steps in (self._done, self._undone)
        )

    def _broader(self) -> State | None:
        broader = self._done[-1].broader
        with suppress(LearningError):
            return broader() if broader else None
        return None

    def _repeat(self, label: Label) -> None:
        field, first = ".".join(label.path), label.occurrences[0]
        if label.verdict == "is":
            self.add(field, label.real_node, part=label.text, attribute=first.attribute)
        else:
            self.reject(field, label.real_node)

    def _without(self, state: State, label: Label) -> State:
        state = editing.without_labels(state, [label])
        return lifted(state, label, self._session) if label.verdict == "is not" else state

    def _overruled(self, state: State, new: Label) -> State:
        """Return the state without the user's labels that a new one contradicts, if it may."""
        for label in state.against(new) if self._overrule else ():
            state = state if label.inferred else self._without(state, label)
        return state

    def _reject(self, new: Label) -> None:
        old, state = self._state, self._overruled(self._state, new)
        bare = [path for path in state.fields if old.positives(path) and not state.positives(path)]
        if self._cautious or not state.is_taught(new.path):
            found = with_rejection(state, new, self._session)
        elif bare == [new.path]:
            found = Correction(editing.without(state, new.path))
        elif bare:
            name = ".".join(bare[0])
            raise LearningError(f"That record has the only example of '{name}'. Add another first.")
        else:
            lost_example = any(one.verdict == "is" for one in old.against(new))
            state = replace(state, levels={}) if lost_example and state.is_taught(()) else state
            found = Correction(relearned(state.with_label(new), new.path, self._session))
        self._commit(found.state, scopes.of_label(new), found.broader)
