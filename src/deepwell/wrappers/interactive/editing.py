"""Changes to a lesson's fields. Each takes a state and returns the next."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from deepwell.errors import UsageError, suggest
from deepwell.pages.page import Page
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.state import State, flattened
from deepwell.wrappers.patterns import Field, Selector, check_field_name
from deepwell.wrappers.rejection import Exclusion
from deepwell.wrappers.values.typed_fields import check_type, with_types
from deepwell.wrappers.wrapper import Wrapper

T = TypeVar("T")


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


def _has_path(state: State, path: FieldPath) -> bool:
    return path in state.fields or path in state.levels


def _with_paths(state: State, moved: Callable[[FieldPath], FieldPath | None]) -> State:
    """Return the state with each field and level at a new path, or without it for None."""

    def rekeyed(items: Mapping[FieldPath, T]) -> dict[FieldPath, T]:
        return {new: item for path, item in items.items() if (new := moved(path)) is not None}

    def relabelled(label: Label) -> Label | None:
        return label._replace(path=new) if (new := moved(label.path)) else None

    def refielded(exception: Exclusion) -> Exclusion | None:
        new = moved(path_of(state, exception.field))
        return None if new is None else exception.model_copy(update={"field": ".".join(new)})

    fields = rekeyed(state.fields)
    return replace(
        state,
        levels=rekeyed(state.levels),
        fields={
            path: field.model_copy(update={"name": path[-1]}) for path, field in fields.items()
        },
        exceptions=tuple(filter(None, map(refielded, state.exceptions))),
        labels=tuple(filter(None, map(relabelled, state.labels))),
        trims=tuple(
            example._replace(label=new)
            for example in state.trims
            if (new := relabelled(example.label))
        ),
        taught=rekeyed(state.taught),
        tentative=state.tentative and moved(state.tentative),
        uncertainties=rekeyed(state.uncertainties),
    )


def renamed(state: State, old: FieldPath, name: str) -> State:
    if name == old[-1]:
        return state
    new, listed = (*old[:-1], _free_name(state, (*old[:-1], name))), state.as_list
    if listed and _has_path(listed, new):
        listed = without(listed, new)
    if listed and _has_path(listed, old):
        listed = renamed(listed, old, name)

    def moved(path: FieldPath) -> FieldPath:
        return new + path[len(old) :] if path[: len(old)] == old else path

    return replace(_with_paths(state, moved), as_list=listed)


def without(state: State, old: FieldPath) -> State:
    """Return the state without a field or nested level, and all that was said about it."""
    fields = [path for path in state.fields if path[: len(old)] != old]
    if not fields:
        return State(single=state.single)
    kept = {path[:depth] for path in fields for depth in range(len(path) + 1)}
    state = _with_paths(state, lambda path: path if path in kept else None)
    return replace(state, as_list=state.as_list and without(state.as_list, old))


def updated(state: State, path: FieldPath, **changes: object) -> State:
    """Return the state with some settings of a field changed."""
    field = state.fields[path].model_copy(update=changes)
    return replace(state, fields={**state.fields, path: field})


def with_sources(state: State, path: FieldPath, sources: Iterable[tuple[Selector, bool]]) -> State:
    """Return the state with a field's sources, each given with whether it was taught here."""
    distinct: dict[Selector, bool] = {}
    for source, is_taught in sources:
        distinct.setdefault(source, is_taught)
    state = replace(state, taught={**state.taught, path: tuple(distinct.values())})
    return updated(state, path, sources=tuple(distinct))


def with_each_source(
    state: State, path: FieldPath, change: Callable[[Selector], Selector]
) -> State:
    sources = [(change(source), is_taught) for source, is_taught in state.sources(path)]
    return with_sources(state, path, sources)


def typed(state: State, path: FieldPath, kind: str, pages: Sequence[Page]) -> State:
    check_type(kind)
    fields = updated(state, path, type="text").tree()
    plain = Wrapper(lines=state.lines, records=state.levels[()].records, fields=fields)
    found = with_types(plain, {".".join(path): kind}, pages)
    listed = state.as_list
    if listed and path in listed.fields:
        listed = typed(listed, path, kind, pages)
    return replace(state, fields=flattened(found.fields)[0], as_list=listed)


def with_repeated(state: State, path: FieldPath, repeated: bool) -> State:
    """Return the state with a field as a list, or with one example in each record."""
    firsts = {label.anchors: label for label in reversed(state.labels_of(path))}
    later = [label for label in state.labels_of(path) if firsts[label.anchors] is not label]
    return without_labels(updated(state, path, repeated=repeated), [] if repeated else later)


def without_labels(state: State, labels: Sequence[Label]) -> State:
    return replace(state, labels=tuple(label for label in state.labels if label not in labels))


def without_examples(state: State, path: FieldPath) -> State:
    """Return the state without what the user has picked for a field. Its rule stays for good."""
    return replace(
        without_labels(state, state.labels_of(path)).without_trims_of(path),
        taught={other: flags for other, flags in state.taught.items() if other != path},
        uncertainties={key: doubts for key, doubts in state.uncertainties.items() if key != path},
    )
