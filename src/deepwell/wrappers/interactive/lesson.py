"""`Lesson`: learns a wrapper from clicks and rejections, with undo."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, Self

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.description import describe_filter
from deepwell.wrappers.guessing import guess
from deepwell.wrappers.guessing.names import name_of, numbered
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive import editing, rejecting, scopes
from deepwell.wrappers.interactive.active_learning import Question, most_uncertain
from deepwell.wrappers.interactive.changes import CellChange, changes_between
from deepwell.wrappers.interactive.columns import records_at
from deepwell.wrappers.interactive.corrections import with_pick
from deepwell.wrappers.interactive.editing import known_path, path_of
from deepwell.wrappers.interactive.forgetting import without_click
from deepwell.wrappers.interactive.grouping import anchors_for
from deepwell.wrappers.interactive.kinds import kind_filter_for, with_kind_filter
from deepwell.wrappers.interactive.labels import FieldPath, Label, clicked_value, element_of
from deepwell.wrappers.interactive.listing import Click, StoredExample, list_examples
from deepwell.wrappers.interactive.pages import SessionPages, has_many_lines
from deepwell.wrappers.interactive.relearning import (
    can_relearn,
    with_field_learned,
    with_gaps_learned,
)
from deepwell.wrappers.interactive.saving import resumed, revised, without_page, wrapper_of
from deepwell.wrappers.interactive.scopes import Scope
from deepwell.wrappers.interactive.selecting import selecting
from deepwell.wrappers.interactive.single import with_single
from deepwell.wrappers.interactive.state import State, TrimExample
from deepwell.wrappers.interactive.trimming import cut_between, with_trim, without_part
from deepwell.wrappers.rejection import Exclusion
from deepwell.wrappers.row_spans import filled_rows
from deepwell.wrappers.wrapper import Wrapper


class _Step(NamedTuple):
    """An entry of the history: a state, and what the call that led to it was about."""

    state: State
    scope: Scope = scopes.everything
    broader: Callable[[], State | None] | None = None
    """Returns the state that `generalise` leads to, if there is one."""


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

    A rule that came with the wrapper is only added to, so that its other values stay. One that was
    taught by clicks alone follows each correction as far as it reaches, unless `cautious`.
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
        self._start = start if start and _can_resume(start, pages) else None
        self._overrule, self._cautious = overrule, cautious
        self._session = SessionPages(pages)
        self._done = [_Step(resumed(self._start) if self._start else State())]
        self._undone: list[_Step] = []
        self._made: tuple[State, Wrapper] | None = None

    @classmethod
    def from_guess(cls, page: Page) -> Self:
        """Return a lesson that starts from the page's main list, if it has one."""
        return cls(page, guess(page))

    def add_page(self, page: Page) -> None:
        """Let examples come from another page too."""
        if all(page is not known for known in self.pages):
            self._session.pages.append(page)
            self._change_history(replace)

    def remove_page(self, page: Page) -> None:
        """Forget a page and its examples. The rules and the rejections stay as they are."""
        if all(page is known for known in self.pages):
            raise UsageError("That is the only page. Add another before you remove it.")
        self._session.remove(page)
        self._change_history(partial(without_page, page=page))

    @property
    def pages(self) -> list[Page]:
        return list(self._session.pages)

    @property
    def wrapper(self) -> Wrapper | None:
        """The wrapper so far. None until there is a field."""
        state = self._state
        if not state.fields:
            return None
        if not (self._made and self._made[0] is state):
            self._made = state, wrapper_of(state, self._session, self._start)
        return self._made[1]

    @property
    def examples(self) -> list[Click]:
        return [click for click, _ in self._listed()]

    def selection(self, field: str) -> list[Node]:
        """Return the nodes that a field now reads, over all the pages."""
        wrapper = self.wrapper
        found = [wrapper.read(page).field_nodes for page in self.pages] if wrapper else []
        nodes = (node for page in found for record in page for node in record.get(field, ()))
        return list(dict.fromkeys(nodes))

    def add(
        self,
        field: str,
        node: Node,
        *,
        part: str | None = None,
        attribute: str | None = None,
        offset: int | None = None,
    ) -> None:
        """Label a node's text, a part of it, or an attribute as a value of a field.

        A new name starts a field. A second value in one record makes the field repeated.
        A part of a text that the field already reads trims the whole column.
        In a `<pre>`, `offset` is the number of signs before the value, without white space.
        """
        path, state, session = path_of(self._state, field), self._state, self._session
        if not state.fields:
            state = replace(state, lines=bool(part) and has_many_lines(node))
        node, index = session.find(state, node, part, offset)
        new = Label(path, node, *clicked_value(node, index, part, attribute))
        is_new = path not in state.fields
        state = editing.with_field(state, path)
        for exception in rejecting.exceptions_against(new, state, session):
            if rejecting.names_node(exception, new, state, session):
                self._check_overrule(new)
        state = rejecting.without_rejections_of(new, state, session)
        new = new._replace(anchors=anchors_for(state, path, new.node, session))
        found = with_pick(state, new, session, is_part=bool(part), cautious=self._cautious)
        scope = scopes.of_example(new, whole_column=state.tentative == path)
        if _kinds_only_in(self._state, state):
            scope = scopes.of_cell("", new.node)  # The rest of the kind comes back unasked for.
        self._commit(found.state, scope, found.broader, tentative=path if is_new else None)

    def reject(self, field: str, node: Node) -> None:
        """Label a node as not being a value of a field."""
        path, state = known_path(self._state, field), self._state
        node, index = self._session.find(state, node)
        self._reject_value(path, node, element_of(node, index))

    def reject_cell(self, field: str, record: Node) -> None:
        """Reject the first value that a field has in the record around a node."""
        path, state = known_path(self._state, field), self._state
        element = element_of(*self._session.find(state, record))
        node = rejecting.cell_node(element, state, path, self._session)
        self._reject_value(path, node, element_of(node, element.page_index))

    def reject_record(self, node: Node, nested: str | None = None) -> None:
        """Label the record around a node as not being one. `nested` names an inner level."""
        path, state = path_of(self._state, nested or ""), self._state
        element = element_of(*self._session.find(state, node))
        segments = records_at(state, path, self._session) if path in state.levels else None
        record = segments.owner(element) if segments and segments.records else None
        if not segments or record is None:
            raise UsageError(f"{element} is in no record of a list, so there is none to reject.")
        exception = rejecting.record_exception(record, state, path, self._session)
        self._reject(exception, segments.spans[record][0])

    def retract(self, field: str, node: Node) -> None:
        """Take back the last thing that was said of a node for a field."""
        own = [click for click in self.examples if click.given and click.field == field]
        if on_node := [click for click in own if click.node is node]:
            self.forget(on_node[-1])
        else:
            self._commit(self._state)

    def forget(self, example: Click) -> None:
        """Take back one of the `examples`, and what it alone has taught.

        A field that was taught by clicks alone is deleted with the last of them.
        """
        state, session = self._state, self._session
        stored = next((stored for click, stored in self._listed() if click == example), None)
        if isinstance(stored, Exclusion):
            nodes = [found.node for found in rejecting.rejected_by(stored, state, session)]
            self._commit(rejecting.without_exception(state, stored), scopes.of_restoring(nodes))
        elif isinstance(stored, TrimExample):
            self._commit(without_part(state, stored, session), scopes.of_field(example.field))
        elif stored:
            scope = scopes.of_cell(stored.field, stored.node)
            self._commit(without_click(state, stored, session), scope)
        else:
            raise UsageError(
                "That is none of the examples that you gave, so it cannot be forgotten."
            )

    def changes(self) -> list[CellChange]:
        """Return the cells of all the pages that the last call changed."""
        return changes_between(self._previous_state, self._state, self._session)

    def side_effects(self) -> list[CellChange]:
        """Return those of the `changes` that the last call was not about."""
        scope = self._done[-1].scope
        if scope is scopes.everything:
            return []
        return [change for change in self.changes() if not scope(change)]

    def generalisation(self) -> list[CellChange]:
        """Return the cells that `generalise` would change."""
        state = self._broader()
        return changes_between(self._state, state, self._session) if state else []

    @property
    def can_generalise(self) -> bool:
        return self._broader() is not None

    def rejected_kind(self) -> str | None:
        """Return what `generalise` would reject on any page, such as `has the class "advert"`."""
        state = self._broader()
        return next(iter(_kinds_only_in(state, self._state)), None) if state else None

    def restored_kinds(self) -> list[str]:
        """Return the kinds that were rejected before the last call and are not now, in English."""
        return _kinds_only_in(self._previous_state, self._state)

    def generalise(self) -> None:
        """Apply the last correction to all that is like the value or record that it named."""
        if not (state := self._broader()):
            raise LearningError("No broader rule fits the examples. Correct each value by itself.")
        self._commit(replace(state, tentative=None))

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

    def set_trim(self, field: str, *, after: str = "", before: str = "", split: str = "") -> None:
        """Keep the text between two marks in a whole column, and split it. Any may be empty."""
        path = known_path(self._state, field)
        cut = cut_between(self._state.trim(path), after, before, split)
        self._commit(with_trim(self._state, path, cut, self._session), scopes.of_field(field))

    def set_repeated(self, field: str, repeated: bool) -> None:
        """Set whether a field is a list. If not, it keeps one example in each record."""
        path = known_path(self._state, field)
        state = editing.with_repeated(self._state, path, repeated)
        if state.fields != self._state.fields and can_relearn(state, path):
            with suppress(LearningError):
                state = with_field_learned(state, path, self._session)
        self._commit(state, scopes.of_field(field))

    def set_single(self, single: bool | None) -> None:
        """Set whether each page is one record. None leaves that to the learner.

        Taking it back restores the list, with the examples that were given since.
        """
        state = self._state
        if single or not (state.as_list and state.as_list.fields):
            self._commit(with_single(state, single, self._session))
            return
        known = {label.key for label in state.as_list.labels}
        parts = {trim.label.key: trim.label.text for trim in state.trims}
        with self.atomic():
            self._commit(state.as_list)
            for label in (label for label in state.labels if label.key not in known):
                part, attribute = parts.get(label.key), label.occurrences[0].attribute
                with suppress(LearningError, UsageError):
                    self.add(label.field, label.dom_node, part=part, attribute=attribute)

    def name_for(self, node: Node, attribute: str | None = None, nested: str = "") -> str:
        """Return a free name for a new field, from its value's heading, caption or class."""
        occurrence = clicked_value(*self._session.find(State(), node), None, attribute)[1][0]
        name = "column" if has_many_lines(node) else name_of(occurrence)
        return numbered(name, self._state.names_in(path_of(self._state, nested)))

    def revise(self, wrapper: Wrapper) -> None:
        """Continue from edited rules. Rejections stay, as do an unchanged field's examples."""
        self._commit(revised(self._state, wrapper))

    def select(self, field: str, elements: Sequence[Element], attribute: str | None = None) -> None:
        """Teach a field to read just these elements of their page. Its rejections stay.

        It reads them as it did before, unless an `attribute` is named. An empty one means text.
        """
        path, state = known_path(self._state, field), self._state
        if state.lines:
            raise UsageError("This page is read line by line, not by elements. Edit the rule.")
        if not elements:
            raise UsageError(f"There are no elements to take as '{field}'. Select some.")
        nodes = [element_of(*self._session.find(state, element)) for element in elements]
        state = selecting(state, path, nodes, attribute, self._session)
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
        return most_uncertain(self._state, self.wrapper, self._session)

    @property
    def _state(self) -> State:
        return self._done[-1].state

    @property
    def _previous_state(self) -> State:
        return self._done[-2].state if self.can_undo else self._state

    def _commit(
        self,
        state: State,
        scope: Scope = scopes.everything,
        broader: Callable[[], State | None] | None = None,
        tentative: FieldPath | None = None,
    ) -> None:
        if tentative or scope is not scopes.everything:
            state = replace(state, tentative=tentative)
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
        return broader() if broader else None

    def _listed(self) -> list[tuple[Click, StoredExample | None]]:
        remembered = self._start.examples if self._start else ()
        return list_examples(self._state, self._session, remembered)

    def _check_overrule(self, label: Label) -> None:
        if not self._overrule:
            raise LearningError(
                f"{label.node} cannot both be a {label.field} and be rejected. "
                "Retract one of the two examples."
            )

    def _reject_value(self, path: FieldPath, node: Node, element: IndexedNode) -> None:
        exception, named = rejecting.exception_for(node, element, self._state, path, self._session)
        if exception:
            self._reject(exception, named)
        else:
            self._commit(replace(self._state, answered=self._state.answered | {element}))

    def _reject(self, exception: Exclusion, node: IndexedNode) -> None:
        state, session = self._state, self._session
        path = path_of(state, exception.field)
        is_taught = state.is_taught(path) if path in state.fields else state.levels[path].is_taught
        against = [
            label
            for label in state.labels
            if rejecting.is_against(exception, label, state, session)
        ]
        for label in against:
            self._check_overrule(label)
        state = rejecting.with_exception(editing.without_labels(state, against), exception)
        state = replace(state, answered=state.answered | {node})
        scope = scopes.of_cell(exception.field, node)
        broader = partial(_without_its_kind, state, exception, node, session)
        if is_taught and not self._cautious:
            self._commit(broader(by_text=False) or with_gaps_learned(state, path, session), scope)
        else:
            self._commit(state, scope, broader)


def _without_its_kind(
    state: State,
    exception: Exclusion,
    node: IndexedNode,
    session: SessionPages,
    *,
    by_text: bool = True,
) -> State | None:
    """Return the state with a rule that refuses all that is like a rejected node, if one does."""
    path = path_of(state, exception.field)
    nodes = [
        rejection.node
        for other in state.exceptions_of(path)
        for rejection in rejecting.rejected_by(other, state, session)
    ]
    rule = kind_filter_for([*nodes, node], state, path, session, by_text=by_text)
    return with_kind_filter(state, exception, rule) if rule else None


def _kinds_only_in(state: State, other: State) -> list[str]:
    """Return, in English, the kinds that one state rejects and another does not."""
    shared = {(exception.field, exception.kind_filter) for exception in other.exceptions}
    kinds = ((exception.field, exception.kind_filter) for exception in state.exceptions)
    rules = dict.fromkeys(rule for field, rule in kinds if (field, rule) not in shared)
    return [describe_filter(rule.none[0]) for rule in rules if rule]
