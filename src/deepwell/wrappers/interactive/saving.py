"""From a wrapper to a lesson's state, and back. The file holds all that decides the table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.wrappers.interactive.columns import column, inferred_labels, records_at
from deepwell.wrappers.interactive.editing import path_of, without_examples
from deepwell.wrappers.interactive.labels import FieldPath
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import Level, State, flattened
from deepwell.wrappers.learning.learn import REMEMBERED_EXAMPLES
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.wrapper import Wrapper


def resumed(wrapper: Wrapper) -> State:
    """Return a state with a wrapper's rules and exceptions."""
    fields, levels = flattened(wrapper.fields)
    levels[()] = Level(wrapper.records)
    single = None if wrapper.records else True
    state = State(levels, fields, single=single, lines=wrapper.lines)
    known = (
        exception
        for exception in wrapper.exceptions
        if path_of(state, exception.field) in {*fields, *levels}
    )
    return replace(state, exceptions=tuple(known))


def wrapper_of(state: State, session: SessionPages, start: Wrapper | None) -> Wrapper:
    """Return the state's wrapper. `start` is the one that the lesson began with."""
    remembered = start.examples if start else ()
    return Wrapper(
        lines=state.lines,
        row_spans=bool(start and start.row_spans),
        records=state.levels[()].records,
        fields=state.tree(),
        exceptions=state.exceptions,
        examples=tuple(_examples(state, session, remembered) or remembered),
        rejected=start.rejected if start else (),
    )


def _examples(state: State, session: SessionPages, remembered: Sequence[Record]) -> list[Record]:
    """Return the values of a few records: those with the user's examples, then inferred ones."""
    records: dict[int, Record] = defaultdict(dict)
    paths: list[FieldPath] = [path for path in state.fields if len(path) == 1]
    labels = [label for label in state.labels if label.path in paths]
    for path in paths:
        if not state.is_taught(path):
            labels += inferred_labels(state, path, session, remembered)
    columns = {path: column(state, path, session) for path in paths}
    segments = records_at(state, (), session)
    for path, *_, anchors in labels:
        record = segments.owner(anchors[0])
        if record is not None and (cell := columns[path].get(record)):
            texts = [text for match in cell for text in match.values]
            records[record][path[0]] = texts if state.fields[path].repeated else texts[0]
    return list(records.values())[:REMEMBERED_EXAMPLES]


def revised(old: State, wrapper: Wrapper) -> State:
    """Return a state with edited rules. Rejections stay, as do an unchanged field's examples."""
    exceptions = tuple(dict.fromkeys([*old.exceptions, *wrapper.exceptions]))
    new = resumed(wrapper.model_copy(update={"exceptions": exceptions}))
    if old.lines != new.lines or _records(old) != _records(new):
        return new
    state = old
    for path, field in old.fields.items():
        if path not in new.fields or _selection(field) != _selection(new.fields[path]):
            state = without_examples(state, path)
    trims = (
        example
        for example in state.trims
        if old.fields[example.label.path] == new.fields[example.label.path]
    )
    return replace(state, fields=new.fields, exceptions=new.exceptions, trims=tuple(trims))


def _records(state: State) -> dict[FieldPath, object]:
    return {path: level.records for path, level in state.levels.items()}


def _selection(field: Field) -> list[Selector]:
    return [source.model_copy(update={"cut": None}) for source in field.sources]


def without_page(state: State, page: Page) -> State:
    """Return the state without a page's examples. What they have taught stays for good."""
    gone = [label for label in state.labels if label.page_index.real_page is page]
    paths = {label.path for label in gone}
    levels = {
        path: level._replace(is_taught=level.is_taught and not gone)
        for path, level in state.levels.items()
    }
    return replace(
        state,
        levels=levels,
        labels=tuple(label for label in state.labels if label not in gone),
        trims=tuple(
            example for example in state.trims if example.label.page_index.real_page is not page
        ),
        taught={path: flags for path, flags in state.taught.items() if path not in paths},
        uncertainties={},
        as_list=state.as_list and without_page(state.as_list, page),
    )
