"""Matches each part of a record with its counterparts in the other records."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from deepwell.language import markup
from deepwell.language.columns import OPENING_CAPTION
from deepwell.language.regex import regex
from deepwell.language.text_parts import BAR
from deepwell.pages.hidden import is_collapsed
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.shares import HALF
from deepwell.wrappers.guessing.controls import is_label
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.highlights import is_emphasis
from deepwell.wrappers.index.page_index import HEADING_TAGS, LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.index.tree_similarity import is_term, same_class
from deepwell.wrappers.learning.occurrences import Occurrence, bare_runs

_SKIPPED = UNSEEN_TAGS | {"select", "svg", "textarea"}
_TITLE_TAGS = HEADING_TAGS | {"dt"}
_PROSE_TAGS = HEADING_TAGS | {"p", "ul", "ol", "blockquote", "pre", "table"}
_MOST_PARTS_OF_A_LINE = 6
_WORD = regex(r"\w")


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
    is_panel = node.tag in BLOCK_TAGS and node.text_length > LONGEST_CAPTION
    is_panel = is_panel and is_collapsed(node.element)
    return is_panel or not node.page_index.page.shown_text.is_unseen(node.element)


def _is_title_link(child: IndexedNode) -> bool:
    """Return whether an element has the link of a heading, which may have a remark beside it."""
    in_title = any(one.tag in _TITLE_TAGS for one in islice(child.ancestors_or_self(), 1, 3))
    return in_title and any(one.tag == "a" for one in child.subtree())


def _is_divided(node: IndexedNode) -> bool:
    """Return whether an element's text is several values, with marked-up bars between them."""
    return any(BAR.fullmatch(one.text) for one in node.children)


def _has_own_words(node: IndexedNode) -> bool:
    """Return whether an element has words outside its children, other than a link's label."""
    own = Occurrence(node, "own").text
    return bool(_WORD.search(own)) and not (node.tag == "a" and is_label(own))


def _texts(root: IndexedNode, whole: Collection[IndexedNode]) -> Iterator[Occurrence]:
    """Yield the separate texts in an element. A sentence with links or highlights is one."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node in whole:
            yield Occurrence(node)
            continue
        shown = list(filter(is_shown, node.children))
        titles = list(filter(_is_title_link, shown))
        inner = [child for child in shown if not is_emphasis(child)]
        own = _has_own_words(node)
        is_sentence = len(titles) != 1 and not any(c.tag in BLOCK_TAGS for c in node.children)
        if not inner or (own and is_sentence and not _is_divided(node)):
            yield Occurrence(node)
        elif own or len(inner) < len(shown):
            yield from bare_runs(node, apart=titles)
            inner = inner if own else [child for child in shown if not child.is_highlight]
        pending += reversed(inner)


def free_texts(paths: RecordPaths) -> set[IndexedNode]:
    """Return the elements that hold a written text, whose paragraphs vary between records."""
    by_path = defaultdict(list)
    for node, path in paths.items():
        if path.parent:
            by_path[path].append(node)

    def is_free(nodes: list[IndexedNode]) -> bool:
        parts = [child for node in nodes for child in node.children if child.text_length]
        is_plain = all(one.tag in _PROSE_TAGS and not one.classes for one in parts)
        counts = {len(node.children) for node in nodes}
        return is_plain and len(counts) > 2

    return {node for nodes in by_path.values() if is_free(nodes) for node in nodes}


def texts_in(
    span: list[IndexedNode], region: DataRegion, whole: Collection[IndexedNode]
) -> list[Occurrence]:
    """Return the separate texts in a record. Each of the elements `whole` is one text."""
    parts = [span[0], *(node for node in span[1:] if not node.is_highlight)]
    occurrences = [one for node in parts for one in _texts(node, whole)]
    if region.includes_bare_text and span[0].parent:
        occurrences += bare_runs(span[0].parent, span)
    return [one for one in occurrences if _WORD.search(one.text)]


def caption_before(node: IndexedNode) -> str:
    """Return the term, or the text with a colon, that stands right before an element."""
    before = node.sibling(-1)
    is_pair = before and is_term(before) and not same_class(before, node)
    return node.caption if is_pair or node.caption.endswith(":") else ""


def _opening_term(node: IndexedNode) -> str:
    """Return the caption with which an element starts, if a value follows within it."""
    first = next((child for child in node.children if child.text_length), node)
    if is_term(first) and first.end < node.end:
        return first.text
    is_line = node.tag in BLOCK_TAGS and node.node_count < _MOST_PARTS_OF_A_LINE
    opening = is_line and "br" not in node.tag_counts and OPENING_CAPTION.match(node.text)
    return f"{opening[2]}:" if opening else ""


def _labels(nodes: list[IndexedNode]) -> list[str | int]:
    """Return what tells apart the siblings of one tag: their column, class or caption.

    Best is a class that most parents have once, then a caption that recurs, then any other class.
    """
    parents = len({node.parent for node in nodes})
    if nodes[0].tag == "td":
        return [node.child_index for node in nodes]
    if parents == len(nodes):
        return [""] * len(nodes)
    classes = Counter(name for node in nodes for name in node.stable_classes)
    captions = {node: caption_before(node) or _opening_term(node) for node in nodes}
    counts = Counter(filter(None, captions.values()))

    def label(node: IndexedNode) -> str:
        names = (name for name in node.classes if 0 < classes[name] < len(nodes))
        name = min(names, key=lambda name: abs(classes[name] - parents), default="")
        is_usual = HALF * parents <= classes[name] <= parents
        return captions[node] if counts[captions[node]] > 1 and not is_usual else name

    return list(map(label, nodes))


def _are_tags(nodes: list[IndexedNode]) -> bool:
    """Return whether elements are marked as tags, which come in any number."""
    return all(markup.TAG.match_last(*one.classes) for one in nodes)


def _is_repeated(nodes: list[IndexedNode]) -> bool:
    """Return whether like elements are the items of one value, and not separate fields."""
    counts = Counter(node.parent for node in nodes if node.text_length).values()
    if len(set(counts)) < 2 or max(counts) < 3:
        return max(counts, default=0) > 1 and _are_tags(nodes)
    return nodes[0].tag in ("a", "li") or bool(nodes[0].stable_classes)


def _run_terms(region: DataRegion) -> dict[IndexedNode, str]:
    """Return the recurring captions of the later siblings in records, which some records lack."""
    terms = {node: _opening_term(node) for span in region.sample for node in span[1:]}
    counts = Counter(terms.values())
    return {node: term for node, term in terms.items() if counts[term] > 1}


def align(region: DataRegion) -> RecordPaths:
    """Return the path of every element in the region's sampled records."""
    paths: RecordPaths = {}
    terms = _run_terms(region)
    for span in region.sample:
        counts: Counter[object] = Counter()
        for node in span:
            label = terms.get(node, "")
            paths[node] = RecordPath(None, node.tag, label, counts[node.tag, label])
            counts[node.tag, label] += 1
    level = [child for node in paths for child in node.children]
    while level:
        groups = defaultdict(list)
        for node in level:
            groups[paths[node.parent or node], node.tag].append(node)
        for (parent, _), nodes in groups.items():
            paths |= _child_paths(parent, nodes)
        level = [child for node in level for child in node.children]
    return paths


def _child_paths(parent: RecordPath, nodes: list[IndexedNode]) -> RecordPaths:
    """Return the paths of the elements of one tag whose parents have the same path."""
    labelled = defaultdict(list)
    for node, label in zip(nodes, _labels(nodes), strict=True):
        labelled[label].append(node)
    paths = {}
    for label, alike in labelled.items():
        repeats = _is_repeated(alike)
        counts: Counter[object] = Counter()
        for node in alike:
            position = 0 if repeats else counts[node.parent]
            paths[node] = RecordPath(parent, node.tag, label, position, repeats or parent.repeats)
            counts[node.parent] += 1
    return paths
