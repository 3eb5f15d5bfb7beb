"""Carries a rejection over to all that is of its kind, by a filter that only narrows a rule."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from deepwell.wrappers.filters import And, CompoundFilter, Filter, Not
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.columns import column, records_at, without_exceptions
from deepwell.wrappers.interactive.editing import path_of, with_each_source
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.learning.filter_features import cost_of, is_semantic
from deepwell.wrappers.learning.generation import generate
from deepwell.wrappers.learning.problem import Problem
from deepwell.wrappers.patterns import Pattern, Selector
from deepwell.wrappers.rejection import Exclusion
from deepwell.wrappers.xpath import select

AnyPattern = TypeVar("AnyPattern", bound=Pattern)

_PLAIN_COST = 2.3
"""A filter that costs less names a kind of node, and holds by more than chance."""
_NEGATION_COST = 0.5
_MOST_MODELS = 3
_LEVELS_ABOVE_RECORD = 3


def kind_filter_for(
    rejected: Sequence[IndexedNode],
    state: State,
    path: FieldPath,
    session: SessionPages,
    *,
    by_text: bool,
) -> Not | None:
    """Return a filter that refuses all that is like the last of some rejected nodes, if any does.

    It keeps the user's examples, and most of the selection unless it explains two rejections.
    With `by_text`, nodes with the same text are a kind too.
    """
    segments = records_at(state, state.level_of(path), session)
    nodes, wanted = _selection(state, path, session)
    node, problem = rejected[-1], Problem(nodes)
    own, refused, kept = map(problem.bits_of, ([node], rejected, wanted))
    others = [other for other in nodes if other not in rejected]
    models = [node, *(wanted or others[len(others) // 2 :])[:_MOST_MODELS]]
    heights = [(model, _height(model, segments)) for model in models]
    options = []
    for filter_, bits in generate(heights, nodes, session.cache).items():
        is_negated = not bits & own
        kind = problem.everything & ~bits if is_negated else bits
        size, is_repeated = kind.bit_count(), (kind & refused).bit_count() > 1
        is_most = 2 * size > len(nodes) and not is_repeated
        # What one node alone has, such as its id, does not make all the others a kind.
        least_left = 2 if is_negated else 1
        if not own or is_most or kind & kept or size > len(nodes) - least_left:
            continue
        is_same_text = by_text and size > 1 and not is_negated and _tests_own_text(filter_)
        if is_same_text or _names_a_kind(filter_, size, is_negated=is_negated):
            cost = cost_of(filter_) + (_NEGATION_COST if is_negated else 0)
            options.append((cost, size, repr(filter_), is_negated, filter_))
    if not options:
        return None
    *_, is_negated, filter_ = min(options)
    return Not(none=(Not(none=(filter_.stored(),)) if is_negated else filter_.stored(),))


def _selection(
    state: State, path: FieldPath, session: SessionPages
) -> tuple[list[IndexedNode], list[IndexedNode]]:
    """Return the elements that a rule takes, and those of them that hold the user's examples."""
    labels = [label for label in state.labels if label.path[: len(path)] == path]
    if path not in state.fields:
        segments = records_at(state, path, session)
        owners = {segments.owner(label.node) for label in labels}
        starts = [span[0] for span in segments.spans]
        return starts, [start for record, start in enumerate(starts) if record in owners]
    cells = column(without_exceptions(state), path, session).values()
    found = {match.node: match for cell in cells for match in cell}
    wanted = [
        node
        for node, match in found.items()
        if any(match.overlaps(label.dom_node) for label in labels)
    ]
    return list(found), wanted


def _height(node: IndexedNode, segments: Segmentation) -> int:
    return node.depth - (segments.unit_of(node) or node).depth + _LEVELS_ABOVE_RECORD


def _names_a_kind(filter_: Filter, size: int, *, is_negated: bool) -> bool:
    """Return whether a filter says what a node is, and not where it happens to stand."""
    path, test = filter_
    if "[" in path.step or (path.shift and not is_semantic(filter_)):
        return False
    if test.kind in ("text", "starts_with") and not test.value.endswith(":"):
        return False  # Unless it is a caption, a text nearby is another value of the record.
    if size == 1:
        return not is_negated and test.kind == "has_class" and is_semantic(filter_)
    return cost_of(filter_) < _PLAIN_COST


def _tests_own_text(filter_: Filter) -> bool:
    path, test = filter_
    return test.kind == "text" and not (path.level or path.shift or path.down)


def _with_rule(pattern: AnyPattern, rule: Not) -> AnyPattern:
    where = pattern.where
    parts = where.all if isinstance(where, And) else (where,)
    return _with_parts(pattern, list(dict.fromkeys([*parts, rule])))


def _without_rule(pattern: AnyPattern, rule: Not) -> AnyPattern:
    where = pattern.where
    parts = where.all if isinstance(where, And) else (where,)
    return _with_parts(pattern, [part for part in parts if part != rule])


def _with_parts(pattern: AnyPattern, parts: Sequence[CompoundFilter]) -> AnyPattern:
    where = parts[0] if len(parts) == 1 else And(all=tuple(parts))
    return pattern.model_copy(update={"where": where})


def _with_patterns_changed(state: State, path: FieldPath, change: Callable[[Any], Any]) -> State:
    """Return the state with a change to each source of a field, or to a level's records."""
    if path in state.fields:
        return with_each_source(state, path, change)
    level = state.levels[path]
    level = level._replace(records=level.records and change(level.records))
    return replace(state, levels={**state.levels, path: level})


def kind_filters(state: State, path: FieldPath) -> list[Not]:
    """Return the filters by which a field or level refuses the kinds that the user rejected."""
    return [other.kind_filter for other in state.exceptions_of(path) if other.kind_filter]


def with_kind_filter(state: State, exception: Exclusion, rule: Not | None) -> State:
    """Return the state with a filter for an exception's kind in its rule, or with None without."""
    path, old = path_of(state, exception.field), exception.kind_filter
    changed = exception.model_copy(update={"kind_filter": rule})
    exceptions = (changed if other == exception else other for other in state.exceptions)
    state = replace(state, exceptions=tuple(dict.fromkeys(exceptions)))
    if old and old not in kind_filters(state, path):
        state = _with_patterns_changed(state, path, partial(_without_rule, rule=old))
    return _refusing(state, path, rule) if rule else state


def without_kinds_of(example: Label, state: State, session: SessionPages) -> State:
    """Return the state without the kind filters that refuse an example, or its record."""
    kinds = {other: other.kind_filter for other in state.exceptions if other.kind_filter}
    unfiltered = replace(state, labels=(example,))
    for exception in kinds:
        unfiltered = with_kind_filter(unfiltered, exception, None)
    for exception, rule in kinds.items():
        path = path_of(state, exception.field)
        if _refuses_an_example(rule, unfiltered, path, session):
            state = with_kind_filter(state, exception, None)
    return state


def with_older_refusals(source: Selector, older: Sequence[Selector], example: Label) -> Selector:
    """Return a new source with each `Not` of a field's older ones that spares its example."""
    parts = (part for source in older if isinstance(source.where, And) for part in source.where.all)
    document = example.page_index.page.document
    elements = [occurrence.node.element for occurrence in example.occurrences]
    for rule in (part for part in parts if isinstance(part, Not)):
        narrower = _with_rule(source, rule)
        if set(elements).intersection(select(narrower, document)):
            source = narrower
    return source


def with_kinds_refused(state: State, path: FieldPath, session: SessionPages) -> State:
    """Return the state with its kind filters added to a new rule, unless an example forbids."""
    for rule in kind_filters(state, path):
        if not _refuses_an_example(rule, state, path, session):
            state = _refusing(state, path, rule)
    return state


def _refusing(state: State, path: FieldPath, rule: Not) -> State:
    """Return the state with a kind filter in a rule, unless that would move where records end.

    A record of several siblings ends at the next, so a rejected one is taken and then dropped.
    """
    records = state.levels[path].records if path in state.levels else None
    return state if records and records.siblings else _narrowed(state, path, rule)


def _narrowed(state: State, path: FieldPath, rule: Not) -> State:
    return _with_patterns_changed(state, path, partial(_with_rule, rule=rule))


def _refuses_an_example(rule: Not, state: State, path: FieldPath, session: SessionPages) -> bool:
    _, before = _selection(state, path, session)
    _, after = _selection(_narrowed(state, path, rule), path, session)
    return before != after
