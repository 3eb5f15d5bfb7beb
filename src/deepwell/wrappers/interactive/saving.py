"""From a lesson's state to a wrapper that remembers its examples, and back."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.records import Record
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.editing import path_of
from deepwell.wrappers.interactive.labels import (
    FieldPath,
    Label,
    element_of,
    labels_from_wrapper,
    selected_nodes,
    unselected_siblings,
)
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.relearning import Relearning
from deepwell.wrappers.interactive.state import Level, State, flattened
from deepwell.wrappers.learning.learn import REMEMBERED_EXAMPLES
from deepwell.wrappers.rejection import Rejection, quoted, title_of
from deepwell.wrappers.wrapper import Wrapper

_MOST_REJECTIONS = 50


def wrapper_of(state: State, session: SessionPages, remembered: Sequence[Record]) -> Wrapper:
    """Return the state's wrapper. `remembered` are its examples if the state has none."""
    segmentations: dict[FieldPath, Segmentation] = {}
    rejected = [one.model_copy(update={"field": ".".join(path)}) for path, one in state.unseen]
    for label in (one for one in state.labels if one.verdict == "is not" and not one.inferred):
        if label.path in state.fields and label.path not in segmentations:
            segmentations[label.path] = session.segmentations(state, label.path)[-1]
        segments = segmentations.get(label.path)
        rejected.append(_rejection(label.path, label.dom_node, label.node, segments))
    return Wrapper(
        lines=state.lines,
        records=state.levels[()].records,
        fields=state.tree(),
        examples=tuple(_examples(state) or remembered),
        rejected=tuple(rejected[-_MOST_REJECTIONS:]),
    )


def _examples(state: State) -> list[Record]:
    records: dict[IndexedNode, dict[str, list[str]]] = defaultdict(dict)
    for label in state.labels:
        if label.verdict == "is" and len(label.path) == 1:
            records[label.anchors[0]].setdefault(label.path[0], []).append(label.text)
    return [
        {name: texts if state.fields[name,].repeated else texts[0] for name, texts in one.items()}
        for one in list(records.values())[:REMEMBERED_EXAMPLES]
    ]


def _rejection(
    path: FieldPath, node: Node, indexed: IndexedNode, segments: Segmentation | None
) -> Rejection:
    """Return what is saved of a rejected value or, with no `segments`, of a rejected record."""
    if segments is None:
        return Rejection(field=".".join(path), tag=indexed.tag, text=title_of([indexed.element]))
    record = segments.owner(indexed) if segments.records else None
    span = [] if record is None else [one.element for one in segments.spans[record]]
    return Rejection(
        field=".".join(path),
        tag=node.tag if isinstance(node, Element) else "",
        text=quoted(text_of(node)),
        record=title_of(span),
    )


def resumed(wrapper: Wrapper, session: SessionPages) -> State:
    """Return a state with a wrapper's rules, and inferred labels that would keep them."""
    fields, levels = flattened(wrapper.fields)
    state = State(fields=fields, lines=wrapper.lines)
    segments = Segmentation(wrapper.records, session.indexes(state))
    labels = list(labels_from_wrapper(wrapper.fields, segments, wrapper.examples))
    skipped = [] if state.lines or not labels else unselected_siblings(segments, labels[0].node)[:3]
    labels += [Label.non_record((), node, inferred=True) for node in skipped]
    levels[()] = Level(wrapper.records, frozenset(skipped))
    paths = ((path_of(state, one.field), one) for one in wrapper.rejected)
    unseen = tuple((path, one) for path, one in paths if path in fields or path in levels)
    state = replace(state, labels=tuple(labels), levels=levels, unseen=unseen)
    return _with_rejections(state, session, session.indexes(state))


def revised(old: State, wrapper: Wrapper, session: SessionPages) -> State:
    """Return a state with edited rules. A field whose rule is the same keeps its labels."""
    state = resumed(wrapper.model_copy(update={"rejected": ()}), session)
    state = replace(state, single=old.single)
    moved = any(old.levels.get(p, one).records != one.records for p, one in state.levels.items())
    if moved or old.lines != state.lines:
        return state

    def is_same(path: FieldPath) -> bool:
        return old.fields.get(path) == state.fields.get(path)

    for label in (label for label in old.labels if is_same(label.path) and not label.inferred):
        pairs = zip(session.segmentations(state, label.path), label.anchors, strict=False)
        anchors = tuple(segments.spans[segments.owner(node) or 0][0] for segments, node in pairs)
        state = state.with_label(label._replace(anchors=anchors))
    return replace(state, unseen=tuple(pair for pair in old.unseen if is_same(pair[0])))


def _with_rejections(state: State, session: SessionPages, indexes: Sequence[PageIndex]) -> State:
    """Return the state with labels for the saved rejections on these pages, not relearned."""
    for path, rejection in state.unseen:
        labels = (_find(state, session, path, rejection, index) for index in indexes)
        if label := next(filter(None, labels), None):
            rest = tuple(pair for pair in state.unseen if pair != (path, rejection))
            # An example given since then wins.
            with suppress(LearningError):
                state = state.with_label(label)
                if level := state.levels.get(path):  # Its rule already leaves the record out.
                    level = level._replace(rejected=frozenset(state.rejected_records(path)))
                    state = replace(state, levels={**state.levels, path: level})
            state = replace(state, unseen=rest)
    return state


def apply_saved_negatives(state: State, session: SessionPages) -> State:
    """Add the saved rejections that the newest page shows, and relearn each rule that fails one."""
    if not state.unseen:
        return state
    index = session.indexes(state)[-1]
    state = _with_rejections(state, session, [index])
    for label in state.labels:
        if label.verdict != "is not" or label.page_index is not index:
            continue
        if field := state.fields.get(label.path):
            taken = selected_nodes(field, session.segmentations(state, label.path)[-1])
            broken = state if any(one.node in taken for one in label.occurrences) else None
        else:
            segments = session.segmentations(state, (*label.path, ""))[-1]
            levels = {**state.levels, label.path: Level(segments.records)}
            broken = replace(state, levels=levels) if segments.unit_of(label.node) else None
        with suppress(LearningError):
            if broken:
                state = Relearning(broken, session).run(label.path)
    return state


def _find(
    state: State, session: SessionPages, path: FieldPath, wanted: Rejection, index: PageIndex
) -> Label | None:
    field = state.fields.get(path)
    segments = session.segmentations(state, path)[-1] if field else None
    nodes: list[Node] = [indexed.element for indexed in index.nodes if indexed.tag == wanted.tag]
    if field and not wanted.tag:
        nodes = [node for node in index.page.document.descendants if isinstance(node, Text)]
    nodes = [n for n in nodes if (quoted(text_of(n)) if field else title_of([n])) == wanted.text]
    if not (field and segments):
        # Elements around or in the record have its title too, and a selected one is a duplicate.
        records = session.segmentations(state, (*path, ""))[-1]
        depths = {span[0].depth for span in records.spans}
        roots = sorted(
            (element_of(n, index) for n in nodes),
            key=lambda s: (s.depth not in depths, bool(records.unit_of(s))),
        )
        return Label.non_record(path, roots[0]) if roots else None
    titles = {n: _rejection(path, n, element_of(n, index), segments).record for n in nodes}
    here = [node for node in nodes if titles[node] == wanted.record]
    taken = selected_nodes(field, segments)
    labels = [Label.non_value(path, node, index, field) for node in (here or nodes)[:20]]
    free = [label for label in labels if label.node not in taken]
    # The record's text may have changed since, as an age does.
    if not (here or len(free) == 1):
        return None
    first = (free or labels)[0]
    # A record may show a text twice, and the rejection could have been of either.
    occurrences = tuple(one for label in free or [first] for one in label.occurrences)
    return first._replace(occurrences=occurrences)
