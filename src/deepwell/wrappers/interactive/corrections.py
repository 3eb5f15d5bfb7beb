"""The ways to meet a new label: by relearning a rule, or by amending it so that the rest stays."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.interactive.changes import changes_between
from deepwell.wrappers.interactive.editing import with_sources
from deepwell.wrappers.interactive.exclusions import excluding, exclusions_of
from deepwell.wrappers.interactive.inference import with_inferred_labels, without_labels_like
from deepwell.wrappers.interactive.labels import FieldPath, Label, field_values
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.relearning import Relearning
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.interactive.upholding import for_the_learner, upheld, without_values_in
from deepwell.wrappers.learning.fields import learn_field

_MOST_LACKING = 6


class Correction(NamedTuple):
    """The state that a label leads to, and the way to a broader one if that was passed over."""

    state: State
    broader: Callable[[], State] | None = None


def settled(state: State, session: SessionPages) -> State:
    """Return the state with every rejection upheld, and examples for every field."""
    return with_inferred_labels(upheld(state, session), session)


def relearned(state: State, changed: FieldPath | None, session: SessionPages) -> State:
    """Return the state with the rules relearned that its labels have made out of date."""
    return settled(Relearning(state, session).run(changed), session)


def with_rejection(state: State, new: Label, session: SessionPages) -> Correction:
    """Return the correction that takes a rejected value or record out, and nothing else."""
    state = settled(state.with_label(new._replace(exact=True)), session)

    def broader() -> State:
        examples = without_labels_like(new, for_the_learner(state, new.path, session), session)
        return relearned(examples, new.path, session)

    return Correction(state, broader)


def with_example(old: State, state: State, new: Label, session: SessionPages) -> Correction:
    """Return the first correction that gives a new example and loses no other value of `old`.

    If each of them loses some, it is the learner's own.
    """
    first: State | None = None
    failure: LearningError | None = None
    for attempt in _attempts(state.with_label(new), new, session):
        try:
            found = attempt()
        except LearningError as error:
            failure = failure or error
            continue
        lost = (one for one in changes_between(old, found, session) if one.is_loss)
        if all(one.field == ".".join(new.path) and one.is_around(new.node) for one in lost):
            return Correction(found, partial(replace, first) if first else None)
        first = first or found
    if first:
        return Correction(first)
    assert failure
    raise failure


def _attempts(state: State, new: Label, session: SessionPages) -> Iterator[Callable[[], State]]:
    """Yield the ways to meet an example, the most general first."""
    field, levels = state.fields[new.path], session.segmentations(state, new.path)
    record = levels[-1].owner(new.anchors[-1]) if len(levels) == len(new.path) else None
    is_old = record is not None and bool(field.sources)
    values = field_values(field, levels[-1]).get(record or 0, []) if is_old else []
    nodes = {one.node for one in new.occurrences}
    if any(one.node in nodes and value_key(text) == value_key(new.text) for text, one in values):
        yield from [partial(relearned, state, new.path, session)] * state.is_taught(new.path)
        is_listed = Relearning(state, session).field_examples(new.path).repeated
        yield from [partial(settled, state, session)] * (is_listed == field.repeated)
    # More or less of a value's text is meant for the whole column, whatever its rule implied.
    is_resized = any(one.node.overlaps(new.node) for _, one in values)
    given = tuple(one for one in state.labels if one.path != new.path or not one.inferred)
    afresh = partial(relearned, replace(state, labels=given), new.path, session)
    yield from [afresh] * is_resized
    yield partial(relearned, state, new.path, session)
    if record is not None and not field.sources:
        yield lambda: settled(Relearning(state, session, keep_records=True).run(new.path), session)
    elif is_old and not (is_resized or field.inherited):
        yield partial(_with_another_source, state, new, session)
    yield from [afresh] * (not is_resized and given != state.labels)


def _with_another_source(state: State, new: Label, session: SessionPages) -> State:
    """Return the state with a last source for a field, learned from the new example alone."""
    path, segments = new.path, session.segmentations(state, new.path)[-1]
    examples = Relearning(state, session).field_examples(path)
    examples.values = examples.values[-1:]
    if examples.repeated != state.fields[path].repeated:
        raise LearningError(f"No rule takes all the examples of {path[-1]}. Remove one of them.")
    filled, kind = field_values(state.fields[path], segments), segments.signature(new.node)
    gaps = (at for at in range(len(segments.spans)) if at not in filled)
    unlike = [at for at in gaps if kind not in map(segments.signature, segments.contents(at))]
    examples.lacking = [segments.spans[at][0] for at in unlike[:_MOST_LACKING]]
    added = None
    with suppress(LearningError):
        added = learn_field(examples, segments, session.cache).field.sources
    added = (
        added or learn_field(replace(examples, lacking=[]), segments, session.cache).field.sources
    )
    earlier = exclusions_of(*state.fields[path].sources)
    if not examples.repeated:
        state = without_values_in(state, path, segments.owner(new.node) or 0, segments)
    sources = [*state.fields[path].sources, *(excluding(one, earlier) for one in added)]
    return settled(with_sources(state, path, sources), session)
