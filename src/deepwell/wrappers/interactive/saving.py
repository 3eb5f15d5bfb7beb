"""From a lesson's state to a wrapper that remembers its examples, and back."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.records import Record
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.corrections import settled
from deepwell.wrappers.interactive.editing import (
    path_of,
    with_records,
    with_sources,
    without_labels,
)
from deepwell.wrappers.interactive.exclusions import excluding, exclusions_of, without_exclusions
from deepwell.wrappers.interactive.inference import anchored, with_inferred_labels
from deepwell.wrappers.interactive.labels import (
    FieldPath,
    Label,
    element_of,
    labels_from_wrapper,
    unselected_siblings,
)
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import Level, SavedRejection, State, flattened
from deepwell.wrappers.interactive.upholding import is_excluded, matches, upheld
from deepwell.wrappers.learning.learn import REMEMBERED_EXAMPLES
from deepwell.wrappers.rejection import Rejection, quoted, title_of
from deepwell.wrappers.wrapper import Wrapper

_MOST_REJECTIONS = 50
_MOST_TWINS = 20


def wrapper_of(state: State, session: SessionPages, remembered: Sequence[Record]) -> Wrapper:
    """Return the state's wrapper. `remembered` are its examples if the state has none."""
    rejected = [one.model_copy(update={"field": ".".join(path)}) for path, one, _ in state.unseen]
    rejected += [_saved(label, state, session) for label in state.rejections()]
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


def _saved(label: Label, state: State, session: SessionPages) -> Rejection:
    segments = session.segmentations(state, label.path)[-1] if label.path in state.fields else None
    return _rejection(label.path, label.dom_node, label.node, segments)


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
    saved = (SavedRejection(path_of(state, one.field), one, wrapper) for one in wrapper.rejected)
    unseen = tuple(one for one in saved if one.path in fields or one.path in levels)
    state = replace(state, labels=tuple(labels), levels=levels, unseen=unseen)
    return _with_rejections(state, session, session.indexes(state))


def revised(old: State, wrapper: Wrapper, session: SessionPages) -> State:
    """Return a state with edited rules. Rejections stay, as do an unchanged field's examples."""
    state = resumed(wrapper.model_copy(update={"rejected": ()}), session)
    state = replace(state, single=old.single)
    if old.lines != state.lines:
        return state
    moved = any(old.levels.get(p, one).records != one.records for p, one in state.levels.items())
    same = [path for path, one in state.fields.items() if not moved and old.fields.get(path) == one]
    for path, field in state.fields.items():
        earlier = exclusions_of(*old.fields[path].sources) if path in old.fields else []
        if earlier and not exclusions_of(*field.sources):
            state = with_sources(state, path, (excluding(one, earlier) for one in field.sources))
    for path, (records, _) in state.levels.items():
        if records and path in old.levels and not exclusions_of(records):
            earlier = exclusions_of(old.levels[path].records)
            state = with_records(state, path, excluding(records, earlier))
    # A field that was taught by clicks alone goes on being learned from them alone.
    inferred = [one for one in state.labels if one.path in same and old.is_taught(one.path)]
    state = without_labels(state, inferred)
    for label in (label for label in old.labels if not label.inferred):
        if label.path in same:
            state = state.with_label(anchored(label, state, session))
        elif label.verdict == "is not" and label.path in {*state.fields, *state.levels}:
            state = state.with_label(label._replace(exact=True))
    unseen = tuple(one for one in old.unseen if one.path in {*state.fields, *state.levels})
    return settled(replace(state, unseen=unseen), session)


def _with_rejections(state: State, session: SessionPages, indexes: Sequence[PageIndex]) -> State:
    """Return the state with labels for the saved rejections on these pages."""
    for saved in state.unseen:
        find = _find_value if saved.path in state.fields else _find_record
        if label := next(filter(None, (find(state, session, saved, one) for one in indexes)), None):
            rest = tuple(one for one in state.unseen if one is not saved)
            # An example given since then wins.
            with suppress(LearningError):
                state = _with_saved(state, label, session)
            state = replace(state, unseen=rest)
    return with_inferred_labels(state, session)


def _with_saved(state: State, label: Label, session: SessionPages) -> State:
    """Return the state with a saved rejection. It is exact unless the rule itself obeys it."""
    exact = upheld(state.with_label(label._replace(exact=True)), session)
    if is_excluded(exact, label, session):
        return exact
    state = state.with_label(label)
    if level := state.levels.get(label.path):
        level = level._replace(rejected=frozenset(state.rejected_records(label.path)))
        state = replace(state, levels={**state.levels, label.path: level})
    return state


def with_newest_page(state: State, session: SessionPages) -> State:
    """Return the state with the saved rejections that the newest page shows."""
    return _with_rejections(state, session, session.indexes(state)[-1:]) if state.fields else state


def without_page(state: State, page: Page, session: SessionPages) -> State:
    """Return the state without a page's labels. Its rules stay, and its rejections are kept."""
    labels = [label for label in state.labels if label.page_index.real_page is page]
    unseen = [
        SavedRejection(one.path, _saved(one, state, session), wrapper_of(state, session, ()))
        for one in state.rejections()
        if one in labels
    ]
    levels = {
        path: level._replace(rejected=level.rejected - {one.node for one in labels})
        for path, level in state.levels.items()
    }
    uncertainties = {
        path: {
            node: value for node, value in found.items() if node.page_index.real_page is not page
        }
        for path, found in state.uncertainties.items()
    }
    return replace(
        without_labels(state, labels),
        levels=levels,
        uncertainties=uncertainties,
        unseen=(*state.unseen, *unseen),
        as_list=state.as_list and without_page(state.as_list, page, session),
    )


def _taken(saved: SavedRejection, index: PageIndex) -> list[Node]:
    """Return the values or records that the rejection cannot be of, since its wrapper takes them.

    Texts alone do not tell them from it, since many records may show the same.
    """
    wrapper, name = saved.obeyed_by, saved.rejection.field
    found = read_page(wrapper.records, wrapper.fields, index.page)
    spans = [one.get(name, []) for one in found.field_nodes] if name else found.nodes
    return [node for span in spans for node in span]


def _find_record(
    state: State, session: SessionPages, saved: SavedRejection, index: PageIndex
) -> Label | None:
    wanted = saved.rejection
    named = (one for one in index.nodes if one.tag == wanted.tag)
    roots = [one for one in named if title_of([one.element]) == wanted.text]
    taken = [index.node_of[node] for node in _taken(saved, index)] if roots else []
    depths = {one.depth for one in taken}
    taken += [one.node for one in state.rejections() if one.path == saved.path]
    # Elements around or in a record have its title too.
    roots = [one for one in roots if one not in taken]
    roots = [one for one in roots if one.depth in depths or not any(map(one.overlaps, taken))]
    root = min(roots, key=lambda one: one.depth not in depths, default=None)
    return Label.non_record(saved.path, root) if root else None


def _find_value(
    state: State, session: SessionPages, saved: SavedRejection, index: PageIndex
) -> Label | None:
    path, wanted, _ = saved
    nodes: list[Node] = [one.element for one in index.nodes if one.tag == wanted.tag]
    if not wanted.tag:
        nodes = [node for node in index.page.document.descendants if isinstance(node, Text)]
    nodes = [node for node in nodes if quoted(text_of(node)) == wanted.text]
    taken = {one.dom_node for one in state.rejections() if one.path == path}
    taken.update(_taken(saved, index) if nodes else ())
    segments = session.segmentations(state, path)[-1]
    free = [node for node in nodes if taken.isdisjoint((node, *node.ancestors, *node.descendants))]
    titles = {n: _rejection(path, n, element_of(n, index), segments).record for n in free}
    # The record's text may have changed since, as an age does.
    here = [node for node in free if titles[node] == wanted.record] or free * (len(free) == 1)
    # A record may show a text twice. The rejected one is the one that an exclusion keeps out.
    field = without_exclusions(state.fields[path])
    labels = [Label.non_value(path, node, index, field) for node in here[:_MOST_TWINS]]
    selected = {node for _, node in matches(field, segments)} if labels else set()
    if excluded := next((one for one in labels if one.node in selected), None):
        return excluded
    occurrences = tuple(one for label in labels for one in label.occurrences)
    return labels[0]._replace(occurrences=occurrences) if labels else None
