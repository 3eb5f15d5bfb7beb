"""Matches each part of a record with its counterparts in the other records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.highlights import is_emphasis
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence, bare_runs

_SKIPPED = UNSEEN_TAGS | {"select", "svg", "textarea"}
_WORD = re.compile(r"\w")


class RecordPath(NamedTuple):
    """The path to an element from its record's root. Counterparts have equal paths."""

    parent: "RecordPath | None"
    tag: str
    label: str | int
    position: int
    repeats: bool = False
    """Whether a record may have any number of these, as it may of tags or authors."""


RecordPaths = dict[IndexedNode, RecordPath]


def _texts(node: IndexedNode) -> Iterator[Occurrence]:
    """Yield the separate texts in an element. A sentence with links or highlights is one."""
    pending = [node]
    while pending:
        node = pending.pop()
        if not node.text_length or node.tag in _SKIPPED:
            continue
        inner = [child for child in node.children if child.text_length and not is_emphasis(child)]
        own = node.has_own_text and bool(_WORD.search(Occurrence(node, "own").text))
        if not inner or (own and not any(child.tag in BLOCK_TAGS for child in node.children)):
            yield Occurrence(node)
        elif own or len(inner) < sum(bool(child.text_length) for child in node.children):
            yield from bare_runs(node)
            inner = [
                c
                for c in node.children
                if c.text_length and not c.is_highlight and (not own or c in inner)
            ]
        pending += reversed(inner)


def texts_in(span: list[IndexedNode], region: DataRegion) -> list[Occurrence]:
    """Return the separate texts in a record."""
    occurrences = [
        one for node in span if not node.is_highlight or len(span) == 1 for one in _texts(node)
    ]
    if region.includes_bare_text and span[0].parent:
        occurrences += bare_runs(span[0].parent, span)
    return [one for one in occurrences if _WORD.search(one.text)]


def _labels(nodes: list[IndexedNode]) -> list[str | int]:
    """Return what tells apart the siblings of one tag: their column, caption or class."""
    parents = len({node.parent for node in nodes})
    if nodes[0].tag == "td":
        return [node.child_index for node in nodes]
    if parents == len(nodes):
        return [""] * len(nodes)
    common = Counter(name for node in nodes for name in node.stable_classes)
    labels: list[str | int] = []
    for node in nodes:
        names = [name for name in node.classes if 0 < common[name] < len(nodes)]
        usual = [name for name in names if 2 * common[name] >= parents]
        caption = node.caption
        labels.append(caption if caption.endswith(":") else (usual or names or [""])[0])
    return labels


def _is_repeated(nodes: list[IndexedNode]) -> bool:
    counts = Counter(node.parent for node in nodes if node.text_length).values()
    if len(set(counts)) < 2 or max(counts) < 3:
        return False
    brief = all(node.text_length < 80 and node.node_count < 8 for node in nodes)
    return brief and (nodes[0].tag in ("a", "li") or bool(nodes[0].stable_classes))


def align(region: DataRegion) -> RecordPaths:
    """Return the path of every element in the region's sampled records."""
    paths: RecordPaths = {}
    level: list[IndexedNode] = []
    for span in region.sample:
        for at, node in enumerate(span):
            paths[node] = RecordPath(None, node.tag, "", sum(s.tag == node.tag for s in span[:at]))
            level += node.children
    while level:
        groups = defaultdict(list)
        for node in level:
            groups[paths[node.parent or node], node.tag].append(node)
        for (parent, tag), nodes in groups.items():
            labelled = defaultdict(list)
            for node, label in zip(nodes, _labels(nodes), strict=True):
                labelled[label].append(node)
            for label, alike in labelled.items():
                repeats = _is_repeated(alike)
                counts: Counter[IndexedNode | None] = Counter()
                for node in alike:
                    position = 0 if repeats else counts[node.parent]
                    paths[node] = RecordPath(
                        parent, tag, label, position, repeats or parent.repeats
                    )
                    counts[node.parent] += 1
        level = [child for node in level for child in node.children]
    return paths
