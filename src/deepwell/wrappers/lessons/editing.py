"""Changes to a lesson's fields. Each takes a state and gives the next."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError, UsageError, suggest
from deepwell.pages.page import Page
from deepwell.wrappers.lessons.marks import FieldPath, Mark
from deepwell.wrappers.lessons.state import State, flattened
from deepwell.wrappers.patterns import Field, check_field_name
from deepwell.wrappers.typed_fields import check_type, with_types
from deepwell.wrappers.wrapper import Wrapper


def path_of(state: State, field: str) -> FieldPath:
    known = {".".join(path): path for path in state.fields}
    return known.get(field) or (tuple(field.split(".")) if field else ())


def known_path(state: State, field: str, *, or_level: bool = False) -> FieldPath:
    path = path_of(state, field)
    if path not in state.fields and not (or_level and path and path in state.levels):
        names = map(".".join, state.fields)
        raise UsageError(f"There is no field '{field}'. {suggest(field, names, 'fields')}")
    return path


def _free_name(state: State, path: FieldPath) -> str:
    if path in state.levels or any(path[:n] in state.fields for n in range(len(path) + 1)):
        raise UsageError(f"The name '{'.'.join(path)}' is taken. Choose another.")
    try:
        return [check_field_name(name) for name in path][-1]
    except ValueError as error:
        raise UsageError(f"{error}.") from error


def with_field(state: State, path: FieldPath) -> State:
    """A new field has no sources until it is learned."""
    if path in state.fields:
        return state
    blank = Field.model_construct(name=_free_name(state, path or ("",)))
    return replace(state, fields={**state.fields, path: blank})


def renamed(state: State, old: FieldPath, name: str) -> State:
    new = (*old[:-1], _free_name(state, (*old[:-1], name)) if name != old[-1] else name)

    def moved(path: FieldPath) -> FieldPath:
        return new + path[len(old) :] if path[: len(old)] == old else path

    return replace(
        state,
        marks=tuple(mark._replace(path=moved(mark.path)) for mark in state.marks),
        levels={moved(path): level for path, level in state.levels.items()},
        fields={
            moved(path): field.model_copy(update={"name": moved(path)[-1]})
            for path, field in state.fields.items()
        },
        doubts={moved(path): doubt for path, doubt in state.doubts.items()},
        unseen=tuple((moved(path), rejection) for path, rejection in state.unseen),
    )


def without(state: State, old: FieldPath) -> State:
    fields = {path: one for path, one in state.fields.items() if path[: len(old)] != old}
    if not fields:
        return State(single=state.single)
    state = replace(state, fields=fields)
    return replace(
        state,
        marks=tuple(mark for mark in state.marks if mark.path[: len(old)] != old),
        levels={path: level for path, level in state.levels.items() if state.names_in(path)},
        doubts={path: doubt for path, doubt in state.doubts.items() if path in fields},
        unseen=tuple(pair for pair in state.unseen if pair[0][: len(old)] != old),
    )


def _updated(state: State, path: FieldPath, **changes: object) -> State:
    return replace(
        state, fields={**state.fields, path: state.fields[path].model_copy(update=changes)}
    )


def typed(state: State, path: FieldPath, kind: str, pages: Sequence[Page]) -> State:
    check_type(kind)
    fields = _updated(state, path, type="text").tree()
    plain = Wrapper(lines=state.lines, records=state.levels[()].records, fields=fields)
    found = with_types(plain, {".".join(path): kind}, pages)
    return replace(state, fields=flattened(found.fields)[0])


def with_repeated(state: State, path: FieldPath, repeated: bool) -> State:
    firsts = {m.pivots: m for m in reversed(state.marks) if m[:2] == (path, "is")}
    marks = (m for m in state.marks if repeated or m.path != path or firsts.get(m.pivots, m) is m)
    return replace(_updated(state, path, repeated=repeated), marks=tuple(marks))


def with_single(state: State, single: bool | None) -> State:
    marks = state.marks
    if single:
        marks = tuple(m._replace(pivots=(m.spot.sheet.spots[0], *m.pivots[1:])) for m in marks)
    elif state.single:
        first = {m.spot.sheet: m.spot for m in reversed(marks) if m.verdict == "is"}
        marks = tuple(
            m._replace(pivots=(first.get(m.spot.sheet, m.spot), *m.pivots[1:])) for m in marks
        )
    return replace(state, marks=marks, single=single, levels={})


def overruled(state: State, new: Mark) -> State:
    """Without the examples that a new one contradicts, and the records that rested on them."""
    against = [mark for mark in state.against(new) if not mark.seeded]
    kept = tuple(mark for mark in state.marks if mark not in against)
    lost = {mark.path for mark in against if mark.verdict == "is"}
    if bare := lost - {mark.path for mark in kept if mark.verdict == "is"} - {new.path}:
        name = ".".join(min(bare))
        raise LearningError(f"That record has the only example of '{name}'. Add another first.")
    return replace(state, marks=kept, levels={} if lost else state.levels)
