"""`Lesson`: the slides' interactive learning, with undo."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self

from deepwell.errors import LearningError, UsageError, suggest
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.wrappers.guessing.proposal import guess
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.lessons.doubts import Doubt, Memo, greatest_doubt
from deepwell.wrappers.lessons.grouping import pivots_for
from deepwell.wrappers.lessons.marks import (
    FieldPath,
    Mark,
    clicked,
    holder,
    readers,
)
from deepwell.wrappers.lessons.naming import name_of
from deepwell.wrappers.lessons.relearning import Relearning
from deepwell.wrappers.lessons.state import State, flattened, resumed
from deepwell.wrappers.patterns import Field, check_field_name
from deepwell.wrappers.reading import apply_cut, nodes_read
from deepwell.wrappers.teaching import REMEMBERED_EXAMPLES
from deepwell.wrappers.typed_fields import check_type, with_types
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
        self._sheets = [Sheet(page) for page in ([pages] if isinstance(pages, Page) else pages)]
        self._traits = Traits()
        self._history = [resumed(start, self._sheets, self._traits) if start else State()]
        self._undone: list[State] = []
        self._memo: Memo = {}
        self._remembered = start.examples if start else ()

    @classmethod
    def from_guess(cls, page: Page) -> Self:
        """A lesson that starts from the page's main list, or from nothing if it has none."""
        return cls(page, guess(page))

    def add_page(self, page: Page) -> None:
        """Lets examples come from another page too."""
        if all(page is not known for known in self.pages):
            self._sheets.append(Sheet(page))

    @property
    def pages(self) -> list[Page]:
        return [sheet.page for sheet in self._sheets]

    @property
    def wrapper(self) -> Wrapper | None:
        """The wrapper so far. None until there is a field."""
        state = self._state
        if not state.fields:
            return None
        records: dict[Spot, dict[str, list[str]]] = {}
        for mark in state.marks:
            if mark.verdict == "is" and len(mark.path) == 1:
                records.setdefault(mark.pivots[0], {}).setdefault(mark.path[0], []).append(
                    mark.text
                )
        examples = [
            {
                name: texts if state.fields[name,].repeated else texts[0]
                for name, texts in one.items()
            }
            for one in list(records.values())[:REMEMBERED_EXAMPLES]
        ]
        parts = {"records": state.levels[()].records, "fields": state.tree()}
        return Wrapper.model_validate(parts | {"examples": examples or self._remembered})

    @property
    def examples(self) -> list[Click]:
        return [
            Click(".".join(m.path), m.verdict, m.node, m.text, m.spot.sheet.page, not m.seeded)
            for m in self._state.marks
            if m.verdict != "lacks" and (m.verdict == "is" or not m.seeded)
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
        path, state = self._path(field), self._state
        text, places = clicked(node, self._sheet_of(node), part, attribute)
        if path not in state.fields:
            blank = Field.model_construct(name=self._free_name(path))
            state = replace(state, fields={**state.fields, path: blank})
        pivots = pivots_for(state, path, places[0].spot, self._scenes(state, path))
        self._mark(state, Mark(path, "is", node, text, places, pivots))

    def reject(self, field: str, node: Node) -> None:
        """Says that a node is not a value of a field."""
        path = self._known(field)
        places = readers(node, self._sheet_of(node), self._state.fields[path])
        self._mark(self._state, Mark(path, "is not", node, "", places))

    def reject_record(self, node: Node, nested: str | None = None) -> None:
        """Says that the record around a node is not one. `nested` names an inner level."""
        path = self._path(nested) if nested else ()
        scenes = self._scenes(self._state, (*path, ""))
        spot = holder(node, self._sheet_of(node))
        record = scenes[-1].owner(spot) if len(scenes) > len(path) and scenes[-1].records else None
        if record is None:
            raise UsageError(f"{spot} is in no record of a list, so there is none to reject.")
        self._mark(
            self._state, Mark(path, "is not", node, "", (Place(scenes[-1].spans[record][0]),))
        )

    def retract(self, field: str, node: Node) -> None:
        """Takes back what was said of a node. A field goes with its last example."""
        path = self._path(field) if field else ()
        marks = tuple(m for m in self._state.marks if (m.path, m.node) != (path, node))
        if path in self._state.fields and not any(
            m.path == path and m.verdict == "is" for m in marks
        ):
            self.delete(field)
        else:
            # Records that were found with an example may have rested on it.
            afresh = any(m[:3] == (path, "is", node) for m in self._state.marks)
            self._relearn(replace(self._state, marks=marks), path, afresh=afresh)

    def rename(self, field: str, name: str) -> None:
        """Renames a field, or a nested level, within its record."""
        old, state = self._known(field, or_level=True), self._state
        new = (*old[:-1], self._free_name((*old[:-1], name)) if name != old[-1] else name)

        def moved(path: FieldPath) -> FieldPath:
            return new + path[len(old) :] if path[: len(old)] == old else path

        fields = {
            moved(p): f.model_copy(update={"name": moved(p)[-1]}) for p, f in state.fields.items()
        }
        marks = tuple(mark._replace(path=moved(mark.path)) for mark in state.marks)
        levels = {moved(path): level for path, level in state.levels.items()}
        doubts = {moved(path): doubt for path, doubt in state.doubts.items()}
        self._commit(State(marks, levels, fields, doubts, state.single))

    def delete(self, field: str) -> None:
        old, state = self._known(field, or_level=True), self._state
        fields = {path: one for path, one in state.fields.items() if path[: len(old)] != old}
        marks = tuple(mark for mark in state.marks if mark.path[: len(old)] != old and fields)
        state = replace(state, fields=fields, marks=marks)
        levels = {path: level for path, level in state.levels.items() if state.names_in(path)}
        doubts = {path: doubt for path, doubt in state.doubts.items() if path in fields}
        self._commit(replace(state, levels=levels, doubts=doubts))

    def name_for(self, node: Node, attribute: str | None = None, nested: str = "") -> str:
        """A free name for a new field, from its first value's heading, caption or class."""
        place = clicked(node, self._sheet_of(node), None, attribute)[1][0]
        name, taken = name_of(place), self._state.names_in(self._path(nested) if nested else ())
        numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
        return next(one for one in (name, *numbered) if one not in taken)

    def clear(self) -> None:
        """Deletes every field."""
        self._commit(State(single=self._state.single))

    def revise(self, wrapper: Wrapper) -> None:
        """Goes on from edited rules. A field whose rule is the same keeps its examples."""
        old, state = self._state, resumed(wrapper, self._sheets, self._traits)
        if all(old.levels.get(p, one).records == one.records for p, one in state.levels.items()):
            for mark in old.marks:
                if mark.seeded or old.fields.get(mark.path) != state.fields.get(mark.path):
                    continue
                pairs = zip(self._scenes(state, mark.path), mark.pivots, strict=False)
                pivots = tuple(scene.spans[scene.owner(pivot) or 0][0] for scene, pivot in pairs)
                state = state.with_mark(mark._replace(pivots=pivots))
        self._commit(replace(state, single=old.single))

    def select(self, field: str, elements: Sequence[Element], attribute: str | None = None) -> None:
        """Teaches a field, in place of its examples, to read just these elements of their page.

        It reads them as it did before, unless an `attribute` is named.
        """
        path, state, steps = self._known(field), self._state, len(self._history)
        sheet, source = self._sheet_of(elements[0]), state.fields[path].sources[0]
        cut, attribute = source.cut, attribute or source.attribute
        read = (nodes_read(e, "text" if attribute else source.read, source.until) for e in elements)
        firsts = (next((n for n in nodes if attribute or text_of(n)), None) for nodes in read)
        wanted = {holder(node, sheet): node for node in firsts if node is not None}
        undone, got = list(self._undone), dict[Spot, Node]()
        self._commit(replace(state, marks=tuple(m for m in state.marks if m.path != path)))
        try:
            for _ in range(_MOST_CORRECTIONS):
                # An element and one inside it with all of its text are the same to a reader.
                extra = [node for spot, node in got.items() if not _has_like(wanted, spot)]
                missed = [node for spot, node in wanted.items() if not _has_like(got, spot)]
                if extra:
                    self.reject(field, extra[0])
                elif missed:
                    parts = apply_cut(cut, text_of(missed[0])) if cut and not attribute else ()
                    self.add(field, missed[0], part=next(iter(parts), None), attribute=attribute)
                elif got:
                    state, undone = self._state, []
                    break
                here = (node for node in self.selection(field) if self._sheet_of(node) is sheet)
                got = {holder(node, sheet): node for node in here}
            else:
                raise LearningError(f"No rule takes just those nodes as '{field}'. Select others.")
        finally:
            del self._history[steps:]
            self._undone = undone
        self._commit(state)

    def set_type(self, field: str, kind: str) -> None:
        """Gives a field a type: text, integer, number, price, date or url."""
        path, state = self._known(field), self._state
        check_type(kind)
        fields = {**state.fields, path: state.fields[path].model_copy(update={"type": "text"})}
        plain = Wrapper(
            records=state.levels[()].records, fields=replace(state, fields=fields).tree()
        )
        typed = with_types(plain, {field: kind}, self.pages)
        self._commit(replace(state, fields=flattened(typed.fields)[0]))

    def set_repeated(self, field: str, repeated: bool) -> None:
        """Says whether a field is a list. To stop being one, it drops its later examples."""
        path, state = self._known(field), self._state
        firsts = {
            m.pivots: m for m in reversed(state.marks) if m.path == path and m.verdict == "is"
        }
        marks = tuple(
            m for m in state.marks if repeated or m.path != path or firsts.get(m.pivots, m) is m
        )
        fields = {
            **state.fields,
            path: state.fields[path].model_copy(update={"repeated": repeated}),
        }
        self._relearn(replace(state, marks=marks, fields=fields), path)

    def set_single(self, single: bool | None) -> None:
        """Says whether each page is one record. None leaves that to the learner."""
        marks = self._state.marks
        if single:
            marks = tuple(m._replace(pivots=(m.spot.sheet.spots[0], *m.pivots[1:])) for m in marks)
        elif self._state.single:
            first = {m.spot.sheet: m.spot for m in reversed(marks) if m.verdict == "is"}
            marks = tuple(
                m._replace(pivots=(first.get(m.spot.sheet, m.spot), *m.pivots[1:])) for m in marks
            )
        self._relearn(replace(self._state, marks=marks, single=single), None, afresh=True)

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        if self.can_undo:
            self._undone.append(self._history.pop())

    def redo(self) -> None:
        if self.can_redo:
            self._history.append(self._undone.pop())

    def doubtful(self) -> Doubt | None:
        """The node that the learner is least sure of, or None if it has no doubt."""
        if not (wrapper := self.wrapper):
            return None
        return greatest_doubt(self._state, wrapper, self._sheets, self._traits, self._memo)

    @property
    def _state(self) -> State:
        return self._history[-1]

    def _commit(self, state: State) -> None:
        self._history.append(state)
        self._undone.clear()

    def _relearn(self, state: State, changed: FieldPath | None, *, afresh: bool = False) -> None:
        if afresh:
            state = replace(state, levels={})
        self._commit(Relearning(state, self._sheets, self._traits).run(changed))

    def _scenes(self, state: State, path: FieldPath) -> list[Scene]:
        return state.scenes(path[:-1], self._sheets, self._traits)

    def _mark(self, state: State, new: Mark) -> None:
        against = [m for m in state.against(new) if self._overrule and not m.seeded]
        kept = tuple(mark for mark in state.marks if mark not in against)
        lost = {mark.path for mark in against if mark.verdict == "is"}
        bare = lost - {mark.path for mark in kept if mark.verdict == "is"}
        if bare == {new.path}:
            return self.delete(".".join(new.path))
        if bare:
            name = ".".join(min(bare))
            raise LearningError(f"That record has the only example of '{name}'. Add another first.")
        state = replace(state, marks=kept).with_mark(new)
        return self._relearn(state, new.path, afresh=bool(lost))

    def _sheet_of(self, node: Node) -> Sheet:
        for sheet in self._sheets:
            if node in sheet.spot_of or node.parent in sheet.spot_of:
                return sheet
        raise UsageError("That node is on none of the lesson's pages. Call add_page first.")

    def _path(self, field: str) -> FieldPath:
        known = {".".join(path): path for path in self._state.fields}
        return known.get(field) or tuple(field.split("."))

    def _known(self, field: str, *, or_level: bool = False) -> FieldPath:
        path, state = self._path(field), self._state
        if path not in state.fields and not (or_level and path in state.levels):
            names = map(".".join, state.fields)
            raise UsageError(f"There is no field '{field}'. {suggest(field, names, 'fields')}")
        return path

    def _free_name(self, path: FieldPath) -> str:
        state = self._state
        if path in state.levels or any(path[:n] in state.fields for n in range(len(path) + 1)):
            raise UsageError(f"The name '{'.'.join(path)}' is taken. Choose another.")
        try:
            return [check_field_name(name) for name in path][-1]
        except ValueError as error:
            raise UsageError(f"{error}.") from error


def _has_like(spots: Iterable[Spot], spot: Spot) -> bool:
    return any(one.length == spot.length and (one.holds(spot) or spot.holds(one)) for one in spots)
