"""Trims: the part of its nodes' text that a column keeps. A trim never changes which are taken."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.interactive.columns import FieldMatch, column, readings
from deepwell.wrappers.interactive.editing import updated, with_each_source
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State, TrimExample
from deepwell.wrappers.learning.substrings import Case, gives_values, learn_substring
from deepwell.wrappers.patterns import Selector, Substring


def with_trim(state: State, path: FieldPath, cut: Substring | None) -> State:
    """Return the state with one cut for a whole column. One that splits makes the field a list."""
    state = with_each_source(state, path, lambda source: _with_cut(source, cut))
    state = replace(state, trims=tuple(one for one in state.trims if one.label.path != path))
    return updated(state, path, repeated=True) if cut and cut.split else state


def _with_cut(source: Selector, cut: Substring | None) -> Selector:
    return source.model_copy(update={"cut": cut})


def with_part(state: State, new: Label, reading: FieldMatch, session: SessionPages) -> State:
    """Return the state with the cut that keeps the picked part of a text that a field reads.

    The cut fits the earlier parts too if any does. A part in a gap keeps the other values.
    """
    path, old = new.path, reading.source.cut
    group = [one for one in state.trims if one.label.path == path and one.cut == old]
    example = TrimExample(new, reading.text, old, group[0].replaced if group else old)
    is_list = state.fields[path].repeated
    earlier = [one for one in group if not _is_superseded(one, example, is_list=is_list)]
    kept: list[Case] = []
    if not reading.values:
        cells = column(state, path, session).values()
        kept = [(one.text, one.values) for cell in cells for one in cell if one.source.cut == old]
    others = _texts(state, path, old, session)
    try:
        examples = [*earlier, example]
        cut = _learned([*_cases(examples), *kept], others, old)
    except LearningError:
        if kept:
            raise
        examples = [example]
        cut = _learned(_cases(examples), others, old)
    return _recut(state, path, group, examples, old, cut)


def without_part(state: State, example: TrimExample, session: SessionPages) -> State:
    """Return the state with the cut that an example's fellows give, or else the one before them."""
    path, old = example.label.path, example.cut
    group = [one for one in state.trims if one.label.path == path and one.cut == old]
    rest = [one for one in group if one is not example]
    cut = example.replaced
    if rest:
        cut = _learned(_cases(rest), _texts(state, path, old, session), old)
    return _recut(state, path, group, rest, old, cut)


def _is_superseded(old: TrimExample, new: TrimExample, *, is_list: bool) -> bool:
    if old.whole != new.whole:
        return False
    shorter, longer = sorted((value_key(old.label.text), value_key(new.label.text)), key=len)
    return not is_list or shorter in longer


def _texts(
    state: State, path: FieldPath, cut: Substring | None, session: SessionPages
) -> list[str]:
    cells = readings(state, path, session).values()
    return [one.text for cell in cells for one in cell if one.source.cut == cut]


def _cases(examples: Sequence[TrimExample]) -> list[Case]:
    parts: dict[str, list[str]] = {}
    for example in examples:
        parts.setdefault(example.whole, []).append(example.label.text)
    return [(whole, sorted(found, key=whole.find)) for whole, found in parts.items()]


def _learned(
    cases: Sequence[Case], texts: Sequence[str], old: Substring | None
) -> Substring | None:
    """Return the cut that gives each case. The old cut's split stays, unless it has a new one."""
    split = old and old.split
    if all(gives_values(None, case) for case in cases):
        return Substring(split=split) if split else None
    known = {text for text, _ in cases}
    found = learn_substring(cases, [text for text in texts if text not in known])
    if not found:
        text, values = cases[0]
        raise LearningError(
            f"No rule cuts '{values[0]}' from '{text[:80]}'. Pick whole words, or set the trim."
        )
    return found[1].model_copy(update={"split": found[1].split or split})


def _recut(
    state: State,
    path: FieldPath,
    group: Sequence[TrimExample],
    examples: Sequence[TrimExample],
    old: Substring | None,
    new: Substring | None,
) -> State:
    """Return the state with a new cut wherever a field had the old one, and with its examples."""
    state = with_each_source(state, path, lambda x: _with_cut(x, new) if x.cut == old else x)
    others = (one for one in state.trims if one not in group)
    return replace(state, trims=(*others, *(one._replace(cut=new) for one in examples)))
