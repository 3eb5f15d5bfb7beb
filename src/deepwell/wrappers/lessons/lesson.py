"""`Lesson`: the slides' interactive learning, with undo."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.guessing.proposal import guess
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.lessons import editing
from deepwell.wrappers.lessons.binder import Binder, has_many_lines, real_node
from deepwell.wrappers.lessons.doubts import Doubt, Memo, greatest_doubt
from deepwell.wrappers.lessons.editing import known_path, path_of
from deepwell.wrappers.lessons.grouping import pivots_for
from deepwell.wrappers.lessons.history import History
from deepwell.wrappers.lessons.marks import FieldPath, Mark, clicked, holder, readers
from deepwell.wrappers.lessons.naming import name_of, numbered
from deepwell.wrappers.lessons.relearning import Relearning
from deepwell.wrappers.lessons.saving import meeting_last_page, resumed, revised, wrapper_of
from deepwell.wrappers.lessons.selecting import Aim
from deepwell.wrappers.lessons.state import State
from deepwell.wrappers.wrapper import Wrapper

__all__ = ["Click", "Doubt", "Lesson"]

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
    """False for one that stands for the wrapper that the lesson started from."""


class Lesson:
    """Learns a wrapper from clicks on the nodes of `page.document`.

    Each change relearns at once. One that fails raises an error and leaves the lesson as it was.
    A field of nested records is named with a dot: `offers.price`.
    An example that contradicts an earlier one is an error or, with `overrule`, takes its place.
    """

    def __init__(
        self, pages: Page | Sequence[Page], start: Wrapper | None = None, *, overrule: bool = False
    ) -> None:
        self._overrule = overrule
        self._binder = Binder([pages] if isinstance(pages, Page) else pages)
        self._history = History(resumed(start, self._binder) if start else State())
        self._memo: Memo = {}
        self._remembered = start.examples if start else ()
        self._made: tuple[State, Wrapper] | None = None

    @classmethod
    def from_guess(cls, page: Page) -> Self:
        """A lesson that starts from the page's main list, or from nothing if it has none."""
        return cls(page, guess(page))

    def add_page(self, page: Page) -> None:
        """Lets examples come from another page too."""
        if all(page is not known for known in self.pages):
            self._binder.pages.append(page)
            self._history.rewrite(lambda state: meeting_last_page(state, self._binder))

    @property
    def pages(self) -> list[Page]:
        return list(self._binder.pages)

    @property
    def wrapper(self) -> Wrapper | None:
        """The wrapper so far. None until there is a field."""
        state = self._state
        if state.fields and not (self._made and self._made[0] is state):
            self._made = state, wrapper_of(state, self._binder, self._remembered)
        return self._made[1] if state.fields and self._made else None

    @property
    def examples(self) -> list[Click]:
        shown = [m for m in self._state.marks if m.verdict == "is" or not m.seeded]
        return [
            Click(
                ".".join(mark.path),
                mark.verdict,
                real_node(mark.node, mark.spot.sheet),
                mark.text,
                mark.spot.sheet.real_page,
                not mark.seeded,
            )
            for mark in shown
            if mark.verdict != "lacks"
        ]

    def selection(self, field: str) -> list[Node]:
        """The nodes that a field now reads, over all the pages."""
        wrapper = self.wrapper
        found = [wrapper.read(page).field_nodes for page in self.pages] if wrapper else []
        nodes = (node for page in found for record in page for node in record.get(field, ()))
        return list(dict.fromkeys(nodes))

    def add(
        self, field: str, node: Node, *, part: str | None = None, attribute: str | None = None
    ) -> None:
        """Says that a node's text, a part of it, or an attribute is a value of a field.

        A new name starts a field. A second value in one record makes the field repeated.
        """
        path, state = path_of(self._state, field), self._state
        if not state.fields:
            state = replace(state, lines=bool(part) and has_many_lines(node))
        node, sheet = self._binder.find(state, node, part)
        text, places = clicked(node, sheet, part, attribute)
        state = editing.with_field(state, path)
        pivots = pivots_for(state, path, places[0].spot, self._binder.scenes(state, path))
        self._mark(state, Mark(path, "is", node, text, places, pivots))

    def reject(self, field: str, node: Node) -> None:
        """Says that a node is not a value of a field."""
        path, state = known_path(self._state, field), self._state
        node, sheet = self._binder.find(state, node)
        self._mark(state, Mark(path, "is not", node, "", readers(node, sheet, state.fields[path])))

    def reject_record(self, node: Node, nested: str | None = None) -> None:
        """Says that the record around a node is not one. `nested` names an inner level."""
        path, state = path_of(self._state, nested or ""), self._state
        scenes = self._binder.scenes(state, (*path, ""))
        node, sheet = self._binder.find(state, node)
        spot = holder(node, sheet)
        record = scenes[-1].owner(spot) if len(scenes) > len(path) and scenes[-1].records else None
        if record is None:
            raise UsageError(f"{spot} is in no record of a list, so there is none to reject.")
        self._mark(state, Mark(path, "is not", node, "", (Place(scenes[-1].spans[record][0]),)))

    def retract(self, field: str, node: Node) -> None:
        """Takes back what was said of a node. A field goes with its last example."""
        path, state = path_of(self._state, field), self._state
        said = [
            m for m in state.marks if m.path == path and real_node(m.node, m.spot.sheet) is node
        ]
        # The lines of a <pre> share one node, and only the last of their examples goes.
        said = said[-1:] if state.lines else said
        marks = tuple(mark for mark in state.marks if mark not in said)
        if path in state.fields and not any(mark[:2] == (path, "is") for mark in marks):
            self.delete(field)
        else:
            # Records that were found with an example may have rested on it.
            levels = {} if any(mark.verdict == "is" for mark in said) else state.levels
            self._relearn(replace(state, marks=marks, levels=levels), path)

    def rename(self, field: str, name: str) -> None:
        """Renames a field, or a nested level, within its record."""
        path = known_path(self._state, field, or_level=True)
        self._history.commit(editing.renamed(self._state, path, name))

    def delete(self, field: str) -> None:
        path = known_path(self._state, field, or_level=True)
        self._history.commit(editing.without(self._state, path))

    def clear(self) -> None:
        """Deletes every field."""
        self._history.commit(editing.without(self._state, ()))

    def set_type(self, field: str, kind: str) -> None:
        """Gives a field a type: text, integer, number, price, date or url."""
        path = known_path(self._state, field)
        self._history.commit(editing.typed(self._state, path, kind, self.pages))

    def set_repeated(self, field: str, repeated: bool) -> None:
        """Says whether a field is a list. To stop being one, it drops its later examples."""
        path = known_path(self._state, field)
        self._relearn(editing.with_repeated(self._state, path, repeated), path)

    def set_single(self, single: bool | None) -> None:
        """Says whether each page is one record. None leaves that to the learner."""
        self._relearn(editing.with_single(self._state, single), None)

    def name_for(self, node: Node, attribute: str | None = None, nested: str = "") -> str:
        """A free name for a new field, from its first value's heading, caption or class."""
        place = clicked(*self._binder.find(State(), node), None, attribute)[1][0]
        name = "column" if has_many_lines(node) else name_of(place)
        return numbered(name, self._state.names_in(path_of(self._state, nested)))

    def revise(self, wrapper: Wrapper) -> None:
        """Goes on from edited rules. A field whose rule is the same keeps its examples."""
        self._history.commit(revised(self._state, wrapper, self._binder))

    def select(self, field: str, elements: Sequence[Element], attribute: str | None = None) -> None:
        """Teaches a field, in place of its examples, to read just these elements of their page.

        It reads them as it did before, unless an `attribute` is named.
        """
        path, state = known_path(self._state, field), self._state
        if state.lines:
            raise UsageError("This page is read line by line, not by elements. Edit the rule.")
        sheet = self._binder.find(state, elements[0])[1]
        aim = Aim(elements, state.fields[path].sources[0], attribute, sheet)
        with self._history.one_step():
            marks = tuple(mark for mark in state.marks if mark.path != path)
            self._history.commit(replace(state, marks=marks))
            for turn in range(_MOST_CORRECTIONS):
                click = aim.correction(self.selection(field) if turn else ())
                if click is None and turn:
                    return
                if click and click.wanted:
                    self.add(field, click.node, part=click.part, attribute=aim.attribute)
                elif click:
                    self.reject(field, click.node)
                else:
                    break
            raise LearningError(f"No rule takes just those nodes as '{field}'. Select others.")

    @property
    def can_undo(self) -> bool:
        return self._history.can_undo

    @property
    def can_redo(self) -> bool:
        return self._history.can_redo

    def undo(self) -> None:
        self._history.undo()

    def redo(self) -> None:
        self._history.redo()

    def doubtful(self) -> Doubt | None:
        """The node that the learner is least sure of, or None if it has no doubt."""
        wrapper, state, binder = self.wrapper, self._state, self._binder
        if not wrapper or state.lines:
            return None
        return greatest_doubt(state, wrapper, binder.sheets(state), binder.traits, self._memo)

    @property
    def _state(self) -> State:
        return self._history.now

    def _relearn(self, state: State, changed: FieldPath | None) -> None:
        relearning = Relearning(state, self._binder.sheets(state), self._binder.traits)
        self._history.commit(relearning.run(changed))

    def _mark(self, state: State, new: Mark) -> None:
        state = editing.overruled(state, new) if self._overrule else state
        has_example = new.verdict == "is" or any(m[:2] == (new.path, "is") for m in state.marks)
        if self._overrule and new.path in state.fields and not has_example and not state.levels:
            self.delete(".".join(new.path))
        else:
            self._relearn(state.with_mark(new), new.path)
