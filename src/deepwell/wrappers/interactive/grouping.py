"""Decides which record a click belongs to."""

from collections.abc import Sequence

from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.index.tree_similarity import dice, same_class, structure_signature
from deepwell.wrappers.interactive.columns import column, without_exceptions
from deepwell.wrappers.interactive.labels import FieldPath, Label
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State

_LEAST_LIKENESS = 0.75


def anchors_for(
    state: State, path: FieldPath, node: IndexedNode, session: SessionPages
) -> tuple[IndexedNode, ...]:
    """Return the anchor of a clicked node's record at each level. A new record's is the node."""
    depths = range(len(session.segmentations(state, path)))
    known = [_anchor(state, path, depth, node, session) for depth in depths]
    return (*known, *[node] * (len(path) - len(known)))


def anchored(label: Label, state: State, session: SessionPages) -> Label:
    """Return a label with the anchors that the state's labels of its records have."""
    anchors = list(label.anchors)
    for depth, segments in enumerate(session.segmentations(state, label.path)):
        peers = (other for other in state.labels if other.path[:depth] == label.path[:depth])
        known = (anchor for peer in peers for anchor in peer.anchors[depth : depth + 1])
        record = segments.owner(anchors[depth])
        same = (anchor for anchor in known if segments.owner(anchor) == record)
        anchors[depth] = next(same, anchors[depth])
    return label._replace(anchors=tuple(anchors))


def _anchor(
    state: State, path: FieldPath, depth: int, node: IndexedNode, session: SessionPages
) -> IndexedNode:
    segments = session.segmentations(state, path)[depth]
    level, field = path[:depth], state.fields[path]
    labels = (label for label in state.labels if label.path[:depth] == level)
    labelled = [label.anchors[depth] for label in labels if label.anchors[depth:]]
    learned = {other: peer for other, peer in state.fields.items() if peer.sources}
    peers = (other for other, peer in learned.items() if other[:-1] == level and not peer.inherited)
    key = next(peers, None)
    cells = column(without_exceptions(state), key, session) if key else {}
    anchors = {record: cell[0].node for record, cell in cells.items()}
    anchors |= {at: anchor for anchor in labelled if (at := segments.owner(anchor)) is not None}
    is_innermost = depth == len(path) - 1
    if field.inherited and is_innermost:
        record = segments.record_after(node)
        return node if record is None else anchors.get(record, segments.spans[record][0])
    record = segments.owner(node)
    is_old = any(other[: depth + 1] == path[: depth + 1] for other in learned)
    is_known = is_old or record in anchors
    if record is not None and (is_known or _is_like_known(segments, record, labelled)):
        # A second value of a lone field says that this "record" holds two.
        is_lone = is_innermost and not field.repeated and len(state.names_in(level)) == 1
        others = (label.node for label in state.labels_of(path))
        apart = (other for other in others if not other.overlaps(node))
        splits = is_lone and any(segments.owner(other) == record for other in apart)
        return node if splits else anchors.get(record, node)
    if is_old or _is_in_missed_record(node, segments):
        return node
    return _nearest_anchor(node, sorted(anchors.values(), key=lambda one: one.order)) or node


def _is_like_known(segments: Segmentation, record: int, anchors: Sequence[IndexedNode]) -> bool:
    """Return whether a record resembles the labelled ones, and is not a second row of one."""
    start = segments.spans[record][0]
    roots = [unit for anchor in anchors if (unit := segments.unit_of(anchor))]
    return not roots or any(
        u.stable_classes & start.stable_classes
        or dice(structure_signature(u), structure_signature(start)) >= _LEAST_LIKENESS
        or u.tag not in ("tr", "p", "div")
        for u in roots
    )


def _is_in_missed_record(node: IndexedNode, segments: Segmentation) -> bool:
    models = [span[0] for span in segments.spans[:1] if not span[0].contains(node)]
    return any(
        outer.tag == model.tag
        and bool(outer.stable_classes & model.stable_classes or outer.tag in ("li", "article"))
        and not outer.contains(model)
        for model in models
        for outer in node.ancestors_or_self()
    )


def _nearest_anchor(node: IndexedNode, anchors: Sequence[IndexedNode]) -> IndexedNode | None:
    """Return the anchor of the record that an element outside all of them belongs to."""
    anchors = [anchor for anchor in anchors if anchor.page_index is node.page_index]
    closest = max((node.common_ancestor(anchor).depth for anchor in anchors), default=0)
    near = [anchor for anchor in anchors if node.common_ancestor(anchor).depth == closest]
    if not near:
        return None
    # Between two records, it leads the later one if a similar node also leads the first.
    top, first = node.common_ancestor(near[0]), near[0].at_depth(closest + 1)
    leads = any(
        same_class(node, peer) and top.order < peer.order < first.order
        for peer in node.same_path_nodes
    )
    before = [anchor for anchor in near if anchor.order <= node.order]
    after = [anchor for anchor in near if anchor.order > node.order]
    return after[0] if after and (leads or not before) else before[-1]
