"""Trims: the part of its nodes' text that a column keeps. A trim never changes which are taken."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from deepwell.errors import LearningError, UsageError
from deepwell.files import describe_errors
from deepwell.language.value_types import value_key
from deepwell.wrappers.interactive.columns import FieldMatch, column, matches
from deepwell.wrappers.interactive.editing import updated, with_each_source, with_sources
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State, TrimExample
from deepwell.wrappers.learning.substrings import Case, gives_values, learn_substring
from deepwell.wrappers.patterns import Selector, Substring
from deepwell.wrappers.values.text import substrings

_Cuts = dict[Substring | None, Substring | None]
"""For some of the cuts that a field's sources have, the one to take its place."""


def ending_of(cut: Substring | None) -> Substring | None:
    """Return the steps of a cut that leave something of any text: its end, and its split.

    A source has only these if the other steps of its column's trim leave nothing of its texts.
    """
    if cut and (cut.before or cut.split):
        return Substring(before=cut.before, split=cut.split)
    return None


def cut_between(old: Substring | None, after: str, before: str, split: str) -> Substring | None:
    """Return a cut with typed marks. One that has not changed still means the same occurrence."""
    if not (after or before or split):
        return None
    data = old.model_dump() if old else {}
    for key, text in ("after", after), ("before", before):
        if text != data.get(key, {}).get("text", ""):
            data[key] = {"text": text} if text else None
    try:
        return Substring.model_validate(data | {"split": split or None})
    except ValidationError as error:
        raise UsageError(f"That is not a valid trim:\n{describe_errors(error)}") from error


def with_trim(state: State, path: FieldPath, cut: Substring | None, session: SessionPages) -> State:
    """Return the state with one cut for a whole column. One that splits makes the field a list."""
    old = state.trim(path)
    cuts = {source.cut: cut for source in state.fields[path].sources}
    state = _with_cuts(state, path, cuts | _cuts_for_endings(state, path, old, cut, session))
    state = state.without_trims_of(path)
    return updated(state, path, repeated=True) if cut and cut.split else state


def with_trim_restored(state: State, path: FieldPath, trim: Substring | None) -> State:
    """Return the state with a column's trim on its first source, after a change to the sources.

    If that source has another cut, it still reads the texts that the trim leaves nothing of.
    """
    if trim is None or trim == state.trim(path):
        return state
    first, is_taught = state.sources(path)[0]
    trimmed = first.model_copy(update={"cut": trim})
    return with_sources(state, path, [(trimmed, is_taught), *state.sources(path)])


def _cuts_for_endings(
    state: State,
    path: FieldPath,
    old: Substring | None,
    new: Substring | None,
    session: SessionPages,
) -> _Cuts:
    """Return the cut for the sources that have only the old trim's ending, by that ending."""
    ending = ending_of(old)
    if ending == old:
        return {}
    texts = _texts(state, path, ending, session)
    is_suited = texts and all(substrings(new, text) for text in texts)
    return {ending: new if is_suited else ending_of(new)}


def _with_cuts(state: State, path: FieldPath, cuts: _Cuts) -> State:
    def recut(source: Selector) -> Selector:
        return source.model_copy(update={"cut": cuts.get(source.cut, source.cut)})

    return with_each_source(state, path, recut)


def with_part(state: State, new: Label, match: FieldMatch, session: SessionPages) -> State:
    """Return the state with the cut that keeps the picked part of a text that a field reads.

    The cut fits the earlier parts too if any does. A part in a gap keeps the other values.
    """
    path, old = new.path, match.source.cut
    group = state.trims_of(path, old)
    example = TrimExample(new, match.text, old, group[0].replaced if group else old)
    is_list = state.fields[path].repeated
    earlier = [other for other in group if not _is_superseded(other, example, is_list=is_list)]
    kept: list[Case] = []
    if not match.values:
        cells = column(state, path, session).values()
        kept = [
            (match.text, match.values)
            for cell in cells
            for match in cell
            if match.source.cut == old
        ]
    others = _texts(state, path, old, session)
    try:
        examples = [*earlier, example]
        cut = _learned([*_cases(examples), *kept], others, old)
    except LearningError:
        if kept:
            raise
        examples = [example]
        cut = _learned(_cases(examples), others, old)
    return _recut(state, path, examples, old, cut, session)


def without_part(state: State, example: TrimExample, session: SessionPages) -> State:
    """Return the state with the cut that the other picked parts give, or else the earlier cut."""
    path, old = example.label.path, example.cut
    rest = [other for other in state.trims_of(path, old) if other is not example]
    cut = example.replaced
    if rest:
        cut = _learned(_cases(rest), _texts(state, path, old, session), old)
    return _recut(state, path, rest, old, cut, session)


def _is_superseded(old: TrimExample, new: TrimExample, *, is_list: bool) -> bool:
    if old.whole != new.whole:
        return False
    shorter, longer = sorted((value_key(old.label.text), value_key(new.label.text)), key=len)
    return not is_list or shorter in longer


def _texts(
    state: State, path: FieldPath, cut: Substring | None, session: SessionPages
) -> list[str]:
    cells = matches(state, path, session).values()
    return [match.text for cell in cells for match in cell if match.source.cut == cut]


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
    examples: Sequence[TrimExample],
    old: Substring | None,
    new: Substring | None,
    session: SessionPages,
) -> State:
    """Return the state with a new cut wherever a field had the old one, and with its examples."""
    state = _with_cuts(state, path, {old: new} | _cuts_for_endings(state, path, old, new, session))
    others = (trim for trim in state.trims if (trim.label.path, trim.cut) != (path, old))
    return replace(state, trims=(*others, *(example._replace(cut=new) for example in examples)))
