"""Clicks: each teaches which node a field takes, and leaves its trim and its exceptions alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.interactive import scopes
from deepwell.wrappers.interactive.changes import changes_between
from deepwell.wrappers.interactive.columns import (
    FieldMatch,
    column,
    giving_values,
    matches,
    record_of,
    records_at,
    shown_match,
    without_exceptions,
)
from deepwell.wrappers.interactive.editing import updated, with_sources, without, without_labels
from deepwell.wrappers.interactive.kinds import with_older_refusals
from deepwell.wrappers.interactive.labels import Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.rejecting import value_exception, with_exception
from deepwell.wrappers.interactive.relearning import (
    can_relearn,
    field_examples,
    with_field_learned,
    with_moved_fields_learned,
    with_records_learned,
)
from deepwell.wrappers.interactive.state import State, TrimExample
from deepwell.wrappers.interactive.trimming import ending_of, with_part, with_trim_restored
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.values.text import substrings

_MOST_UNLIKE_RECORDS = 6


class Correction(NamedTuple):
    """The state that a click leads to, and the way to a broader one that changes others too."""

    state: State
    broader: Callable[[], State | None] | None = None


def with_pick(
    state: State, new: Label, session: SessionPages, *, is_part: bool, cautious: bool
) -> Correction:
    """Return the correction for a picked node, or for a picked part of its text."""
    record = record_of(new.node, state, new.path, session)
    found = [] if record is None else matches(state, new.path, session).get(record, [])
    cell = giving_values(found, repeated=state.fields[new.path].repeated)
    # A part of a text that the field reads is a trim, unless it is an element of its own.
    for match in (cell or found) if is_part else ():
        if _is_part_of(new, match):
            try:
                return Correction(with_part(state, new, match, session))
            except LearningError:
                if cell:  # A gap may still be filled by a source with a cut of its own.
                    raise
    return _Attempts(state, new, session, is_part=is_part).correction(cautious=cautious)


def _is_part_of(label: Label, match: FieldMatch) -> bool:
    """Return whether a picked text is in a match, and is not its value or another element."""
    first, key = label.occurrences[0], value_key(label.text)
    if not match.overlaps(label.dom_node) or first.attribute != match.source.attribute:
        return False
    is_element = first.whole and first.read == "text" and key != value_key(match.text)
    is_value = key in map(value_key, match.values)
    return key in value_key(match.text) and not (is_element or is_value)


class _Attempts:
    """The ways to make a field take one more node, to be tried in turn.

    `picked` is the user's example, and `label` the same for the whole text that `cut` applies to.
    """

    def __init__(self, state: State, new: Label, session: SessionPages, *, is_part: bool) -> None:
        self.old, self.picked, self.session, self.path = state, new, session, new.path
        self.cut = state.trim(new.path)
        if not (is_part or substrings(self.cut, new.text)):
            self.cut = ending_of(self.cut)
        self.label, self.has_own_cut = self._uncut(new, is_part=is_part)
        self.is_part, self.is_tentative = is_part, state.tentative == new.path
        self.failure: LearningError | None = None
        self.replacing: State | None = None
        """The state before the node was made to replace another value of its record."""

    def _uncut(self, new: Label, *, is_part: bool) -> tuple[Label, bool]:
        """Return a label for the node's whole text, and whether it needs a cut of its own."""
        if not is_part:
            whole = tuple(option for option in new.occurrences if option.whole) or new.occurrences
            suits_cut = whole[0].whole and substrings(self.cut, new.text)
            return new._replace(occurrences=whole), not suits_cut
        key = value_key(new.text)
        fitting = [
            occurrence
            for occurrence in new.occurrences
            if key in map(value_key, substrings(self.cut, occurrence.text))
        ]
        if not fitting:
            return new, True
        same = tuple(option for option in fitting if option.text == fitting[0].text)
        return new._replace(text=fitting[0].text, occurrences=same), False

    def correction(self, *, cautious: bool) -> Correction:
        """Return the first way that gives the value and loses no other, or else the first."""
        follows_clicks = not cautious and self._is_taught()
        first: State | None = None
        for attempt in self._attempts(relearns=follows_clicks or self.is_tentative):
            if not (state := self._tried(attempt)):
                continue
            if follows_clicks or not self._has_side_effects(state):
                return Correction(state, partial(self._broader, first))
            first = first or state
        if first:
            return Correction(first)
        raise self.failure or LearningError(
            f"No rule takes {self.label.node} as {self.label.field}. Pick another node."
        )

    def _tried(self, attempt: Callable[[], State]) -> State | None:
        """Return the state that an attempt leads to, if its table shows the picked value."""
        try:
            state = attempt()
        except LearningError as error:
            self.failure = self.failure or error
            return None
        return state if shown_match(self.picked, state, self.session) else None

    def _broader(self, passed_over: State | None) -> State | None:
        """Return a state in which nodes like the picked one replace other values too, or None."""
        if self.replacing:
            return self._tried(partial(self._with_first_source, self.replacing))
        return passed_over

    def _is_taught(self) -> bool:
        """Return whether the field rests on clicks alone or, if it is new, the records do."""
        if self.old.fields[self.path].sources:
            return self.old.is_taught(self.path)
        return all(level.is_taught for level in self.old.levels.values())

    def _has_side_effects(self, state: State) -> bool:
        before = self.old if self.old.fields[self.path].sources else without(self.old, self.path)
        scope = scopes.of_example(self.picked, whole_column=self.is_tentative)
        return not all(map(scope, changes_between(before, state, self.session)))

    def _attempts(self, *, relearns: bool) -> Iterator[Callable[[], State]]:
        """Yield the ways to take the node.

        A rule that is learned again may lose values on pages that are not open, and one that is
        added to cannot. So the latter comes first, unless the click `relearns`.
        """
        state, path = self.old.with_label(self.label), self.path
        labels = state.labels_of(path)
        if len({label.anchors for label in labels}) < len(labels):
            state = updated(state, path, repeated=True)
        relearns = relearns or not state.fields[path].sources
        for afresh in relearns, not relearns:
            try:
                placed = self._in_records(state, afresh=afresh)
            except LearningError as error:
                self.failure = self.failure or error
                continue
            # The rule of a single value may name its position, and so cannot give a list.
            is_new_list = placed.fields[path].repeated != self.old.fields[path].repeated
            is_suited = not self.has_own_cut and self.cut == placed.trim(path)
            if (afresh or is_new_list) and is_suited and can_relearn(placed, path):
                yield partial(with_field_learned, placed, path, self.session)
            if placed.fields[path].sources:
                yield partial(replace, placed)
            yield from self._amendments(placed)

    def _in_records(self, state: State, *, afresh: bool) -> State:
        """Return the state with a rule for records by which the node is inside one."""
        placed = with_records_learned(state, self.path, self.session, afresh=afresh)
        if not afresh:
            return placed
        # The new label may not suit its field's cut, and is met afterwards.
        earlier = without_labels(placed, [self.label])
        moved = with_moved_fields_learned(state, earlier, self.session)
        return replace(moved, labels=placed.labels)

    def _amendments(self, state: State) -> Iterator[Callable[[], State]]:
        """Yield the ways to take the node by one more source, which leave the others alone."""
        record = record_of(self.label.node, state, self.path, self.session)
        if record is None:
            return
        cell = column(state, self.path, self.session).get(record, [])
        is_list = state.fields[self.path].repeated
        if sources := [match.source for match in cell if match.overlaps(self.label.dom_node)]:
            resized = self._tried(partial(self._resized, state, sources))
            # If no other open cell shows it, the user could not tell that a whole column changes.
            if resized and (is_list or self.is_part or self._has_side_effects(resized)):
                yield partial(replace, resized)
                return
        if cell and not is_list:
            self.replacing = state
        yield partial(self._with_last_source, state, record)

    def _resized(self, state: State, old: Sequence[Selector]) -> State:
        """Return the state with a wider or narrower element taken in the whole column."""
        kept = state.sources(self.path)
        if state.fields[self.path].repeated:
            kept = [(source, is_taught) for source, is_taught in kept if source not in old]
        return self._with_sources(state, self._learned(state, lacking=[]) + kept)

    def _with_first_source(self, state: State) -> State:
        trim = None if self.has_own_cut else state.trim(self.path)
        state = self._with_sources(state, self._learned_narrowly(state) + state.sources(self.path))
        return with_trim_restored(state, self.path, trim)

    def _with_last_source(self, state: State, record: int) -> State:
        """Return the state with a source for the node that fills gaps and replaces no other."""
        sources = state.sources(self.path) + self._learned_narrowly(state)
        if not state.fields[self.path].repeated:
            state = self._without_rivals(with_sources(state, self.path, sources), record)
        return self._with_sources(state, sources)

    def _with_sources(self, state: State, sources: Sequence[tuple[Selector, bool]]) -> State:
        state = with_sources(state, self.path, sources)
        return self._with_own_cut(state)

    def _without_rivals(self, state: State, record: int) -> State:
        """Return the state with an exception for each value that comes before the picked one."""
        for match in matches(state, self.path, self.session).get(record, []):
            if match.gives(self.picked):
                break
            if match.values:
                exception = value_exception(record, match.text, state, self.path, self.session)
                state = with_exception(state, exception)
        return state

    def _with_own_cut(self, state: State) -> State:
        """Return the state with the picked part as the example of its source's own cut."""
        match = shown_match(self.picked, state, self.session)
        if not (self.has_own_cut and match and match.source.cut):
            return state
        same = tuple(
            occurrence for occurrence in self.label.occurrences if occurrence.text == match.text
        )
        label = self.label._replace(text=match.text, occurrences=same or (match.occurrence,))
        example = TrimExample(self.picked, match.text, match.source.cut, self.cut)
        return replace(state.with_label(label), trims=(*state.trims, example))

    def _learned(self, state: State, lacking: list[IndexedNode]) -> list[tuple[Selector, bool]]:
        """Return sources for the node, which take nothing from the records that are `lacking`."""
        cut = None if self.has_own_cut else self.cut
        label = self.label._replace(text=substrings(cut, self.label.text)[0])
        examples = replace(field_examples(state, self.path, [label]), cut=cut, lacking=lacking)
        segments = records_at(state, self.path[:-1], self.session)
        learned = learn_field(examples, segments, self.session.cache).field
        older = state.fields[self.path].sources
        return [
            (with_older_refusals(source, older, self.label), True) for source in learned.sources
        ]

    def _learned_narrowly(self, state: State) -> list[tuple[Selector, bool]]:
        """Return sources for the node that, if they can, take only nodes that are built like it."""
        field = state.fields[self.path]
        if field.sources and not field.inherited:
            with suppress(LearningError):
                return self._learned(state, self._unlike_records(state))
        return self._learned(state, lacking=[])

    def _unlike_records(self, state: State) -> list[IndexedNode]:
        """Return a few records with no node like the picked one, those with a gap first."""
        segments = records_at(state, self.path[:-1], self.session)
        filled = column(without_exceptions(state), self.path, self.session)
        tag, kind = self.label.node.tag, segments.signature(self.label.node)
        unlike = (
            segments.spans[record][0]
            for record in sorted(range(len(segments.spans)), key=filled.__contains__)
            if all(
                segments.signature(node) != kind
                for node in segments.contents(record)
                if node.tag == tag
            )
        )
        return list(islice(unlike, _MOST_UNLIKE_RECORDS))
