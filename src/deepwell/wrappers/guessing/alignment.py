"""Matches each part of a record with its counterparts in the other records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from deepwell.language.columns import READ_MORE
from deepwell.pages.hidden import is_collapsed
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.highlights import is_emphasis
from deepwell.wrappers.index.page_index import HEADING_TAGS, LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence, bare_runs

_SKIPPED = UNSEEN_TAGS | {"select", "svg", "textarea"}
_TITLE_TAGS = HEADING_TAGS | {"dt"}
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


def is_shown(node: IndexedNode) -> bool:
    """Return whether a reader sees an element's text, if need be by opening a collapsed panel."""
    if not node.text_length or node.tag in _SKIPPED:
        return False
    is_panel = node.tag in BLOCK_TAGS and is_collapsed(node.element)
    return is_panel or not node.page_index.page.shown_text.is_unseen(node.element)


def _is_title_link(child: IndexedNode, parent: IndexedNode) -> bool:
    """Return whether a child is the link of a heading that has a rank or a remark beside it."""
    is_link = any(
        one.tag == "a" and one.text_length == child.text_length for one in child.subtree()
    )
    return is_link and parent.tag in _TITLE_TAGS


def _reads_on(node: IndexedNode) -> bool:
    """Return whether an element is a link such as "Read more" at the end of a text."""
    is_last = node.parent is not None and node.end == node.parent.end
    return node.tag == "a" and is_last and bool(READ_MORE.fullmatch(node.text))


def _texts(root: IndexedNode) -> Iterator[Occurrence]:
    """Yield the separate texts in an element. A sentence with links or highlights is one."""
    pending = [root] * bool(root.text_length and root.tag not in _SKIPPED)
    while pending:
        node = pending.pop()
        shown = list(filter(is_shown, node.children))
        titles = [child for child in shown if _is_title_link(child, node) or _reads_on(child)]
        inner = [child for child in shown if child in titles or not is_emphasis(child)]
        own = node.has_own_text and bool(_WORD.search(Occurrence(node, "own").text))
        is_sentence = len(titles) != 1 and not any(c.tag in BLOCK_TAGS for c in node.children)
        if not inner or (own and is_sentence):
            yield Occurrence(node)
        elif own or len(inner) < len(shown):
            yield from bare_runs(node, apart=titles)
            inner = [c for c in shown if not c.is_highlight and (not own or c in inner)]
        pending += reversed(inner)


def texts_in(span: list[IndexedNode], region: DataRegion) -> list[Occurrence]:
    """Return the separate texts in a record."""
    occurrences = [
        one for node in span if not node.is_highlight or len(span) == 1 for one in _texts(node)
    ]
    if region.includes_bare_text and span[0].parent:
        occurrences += bare_runs(span[0].parent, span)
    return [one for one in occurrences if _WORD.search(one.text)]


def _term(node: IndexedNode) -> str:
    """Return the caption of a value, or of the term and value that an element wraps."""
    if node.caption.endswith(":") or (node.tag == "dd" and _is_term(node.sibling(-1))):
        return node.caption
    first = node.children[0] if len(node.children) > 1 else node
    return first.text if _is_term(first) else ""


def _is_term(node: IndexedNode | None) -> bool:
    return node is not None and node.tag in ("dt", "th") and node.text_length <= LONGEST_CAPTION


def _labels(nodes: list[IndexedNode]) -> list[str | int]:
    """Return what tells apart the siblings of one tag: their column, caption, class or place."""
    counts = Counter(node.parent for node in nodes)
    parents = len(counts)
    if nodes[0].tag == "td":
        return [node.child_index for node in nodes]
    if parents == len(nodes):
        return [""] * len(nodes)
    common = Counter(name for node in nodes for name in node.stable_classes)
    terms = Counter(map(_term, nodes))
    labels: list[str | int] = []
    for node in nodes:
        names = [name for name in node.classes if 0 < common[name] < len(nodes)]
        usual = [name for name in names if 2 * common[name] >= parents]
        term = _term(node)
        is_caption = term.endswith(":") or (term and terms[term] > 1)
        labels.append(term if is_caption else (usual or names or [""])[0])
    is_regular = len(set(counts.values())) == 1 and not any(terms)
    if is_regular and all(node.stable_classes & nodes[0].stable_classes for node in nodes):
        return [node.nth for node in nodes]  # Their other classes follow their values.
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
