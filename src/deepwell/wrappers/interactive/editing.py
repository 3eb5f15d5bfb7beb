"""Changes to a lesson's fields. Each takes a state and returns the next."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from deepwell.errors import UsageError, suggest
from deepwell.pages.page import Page
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.state import State, flattened
from deepwell.wrappers.patterns import Field, Records, Selector, check_field_name
from deepwell.wrappers.values.typed_fields import check_type, with_types
from deepwell.wrappers.wrapper import Wrapper


def path_of(state: State, field: str) -> FieldPath:
    """Return the path for a dotted field name, which need not exist yet."""
    known = {".".join(path): path for path in state.fields}
    return known.get(field) or (tuple(field.split(".")) if field else ())


def known_path(state: State, field: str, *, or_level: bool = False) -> FieldPath:
    """Return the path of an existing field, or raise UsageError."""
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
    """Return the state with a field. A new one has no sources until it is learned."""
    if path in state.fields:
        return state
    blank = Field.model_construct(name=_free_name(state, path or ("",)))
    return replace(state, fields={**state.fields, path: blank})


def _has(state: State, path: FieldPath) -> bool:
    return path in state.fields or path in state.levels


def renamed(state: State, old: FieldPath, name: str) -> State:
    new = (*old[:-1], _free_name(state, (*old[:-1], name)) if name != old[-1] else name)

    listed = state.as_list
    if listed and new != old and _has(listed, new):
        listed = without(listed, new)

    def moved(path: FieldPath) -> FieldPath:
        return new + path[len(old) :] if path[: len(old)] == old else path

    return replace(
        state,
        labels=tuple(label._replace(path=moved(label.path)) for label in state.labels),
        levels={moved(path): level for path, level in state.levels.items()},
        fields={
            moved(path): field.model_copy(update={"name": moved(path)[-1]})
            for path, field in state.fields.items()
        },
        uncertainties={moved(path): found for path, found in state.uncertainties.items()},
        unseen=tuple(one._replace(path=moved(one.path)) for one in state.unseen),
        as_list=renamed(listed, old, name) if listed and _has(listed, old) else listed,
    )


def without(state: State, old: FieldPath) -> State:
    """Return the state without a field or nested level, and its labels."""
    fields = {path: one for path, one in state.fields.items() if path[: len(old)] != old}
    if not fields:
        return State(single=state.single)
    state = replace(state, fields=fields)
    return replace(
        state,
        labels=tuple(label for label in state.labels if label.path[: len(old)] != old),
        levels={path: level for path, level in state.levels.items() if state.names_in(path)},
        uncertainties={path: one for path, one in state.uncertainties.items() if path in fields},
        unseen=tuple(one for one in state.unseen if one.path[: len(old)] != old),
        as_list=state.as_list and without(state.as_list, old),
    )


def _updated(state: State, path: FieldPath, **changes: object) -> State:
    field = state.fields[path].model_copy(update=changes)
    return replace(state, fields={**state.fields, path: field})


def with_sources(state: State, path: FieldPath, sources: Iterable[Selector]) -> State:
    return _updated(state, path, sources=tuple(sources))


def with_records(state: State, level: FieldPath, records: Records) -> State:
    changed = state.levels[level]._replace(records=records)
    return replace(state, levels={**state.levels, level: changed})


def typed(state: State, path: FieldPath, kind: str, pages: Sequence[Page]) -> State:
    check_type(kind)
    fields = _updated(state, path, type="text").tree()
    plain = Wrapper(lines=state.lines, records=state.levels[()].records, fields=fields)
    found = with_types(plain, {".".join(path): kind}, pages)
    listed = state.as_list
    if listed and path in listed.fields:
        listed = typed(listed, path, kind, pages)
    return replace(state, fields=flattened(found.fields)[0], as_list=listed)


def with_repeated(state: State, path: FieldPath, repeated: bool) -> State:
    """Return the state with a field as a list, or with one example in each record."""
    firsts = {one.anchors: one for one in reversed(state.positives(path))}
    labels = (
        x for x in state.labels if repeated or x.path != path or firsts.get(x.anchors, x) is x
    )
    return replace(_updated(state, path, repeated=repeated), labels=tuple(labels))


def with_single(state: State, single: bool | None) -> State:
    """Return the state with each page as one record, or not. Labels get new outermost anchors."""
    labels = state.labels
    first = {one.page_index: one.node for one in reversed(labels) if one.verdict == "is"}

    def anchored(label: Label) -> Label:
        anchor = label.page_index.nodes[0] if single else first.get(label.page_index, label.node)
        return label._replace(anchors=(anchor, *label.anchors[1:]))

    labels = tuple(map(anchored, labels)) if single or state.single else labels
    is_list = single and () in state.levels and state.levels[()].records
    listed = state if is_list else state.as_list if single else None
    labels = tuple(one for one in labels if one.path or not single)
    return replace(state, labels=labels, single=single, levels={}, as_list=listed)


def without_labels(state: State, labels: Sequence[Label]) -> State:
    return replace(state, labels=tuple(one for one in state.labels if one not in labels))
