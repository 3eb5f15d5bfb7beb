"""Step 1 of the slides, filter generation: every filter, within bounds, that an example passes.

A node's filters are found once, at level 0, and shared by all the paths that climb to it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from deepwell.language.regex import regex
from deepwell.pages.tables import CELL_TAGS, is_wide
from deepwell.pages.text import CSS_MARK
from deepwell.pages.tree import Text
from deepwell.values.labels import before_range, has_count
from deepwell.wrappers.filters import ANY_LEVEL, PLAIN_NAME, TEXT_STEP, Filter, Path, Test
from deepwell.wrappers.index.page_index import (
    HEADING_TAGS,
    LONGEST_CAPTION,
    IndexedNode,
    PageIndex,
    common_step,
)
from deepwell.wrappers.learning.problem import Problem
from deepwell.wrappers.patterns import Pattern
from deepwell.wrappers.xpath import normal_text, select

HIGHEST = 8
"""How many levels a path climbs, step by step."""
UNBOUNDED = 99
_LONGEST_HEADING = 100
_HIGHEST_TURN = 4
"""How many levels it climbs before it turns to a sibling or a child."""
_LANDMARKS = HEADING_TAGS | {"hr", "form"}
_LARGEST_CAPTION = 12
_LINK_PART = regex(r"[^/?=#]*[/?=#]+")
_ID_STEM = regex(r"\D{3,}(?=\d)")
# Most filters recur in every record. Sharing one object for each saves time and memory.
_path = lru_cache(maxsize=4096)(Path)
_test = lru_cache(maxsize=16384)(Test)
_filter = lru_cache(maxsize=16384)(Filter)


def _text_tests(raw: str) -> Iterator[Test]:
    text = normal_text(raw[:2000])
    if 0 < len(text) <= LONGEST_CAPTION:
        yield _test("text", "", text)
    for end in ": ":
        if 0 < (at := text.find(end, 0, LONGEST_CAPTION)) < len(text) - 1:
            yield _test("starts_with", "", text[: at + 1])
    if text and not text[0].isalnum():
        yield _test("starts_with", "", text[0])


def _attribute_tests(node: IndexedNode) -> Iterator[Test]:
    yield from (_test("has_class", "", name) for name in node.classes if len(name) < 100)
    for name in node.element.attrs:
        if not PLAIN_NAME.fullmatch(name) or not name.islower() or name == CSS_MARK:
            continue
        yield _test("attribute", name)
        value = node.element.attr(name) or ""
        if 0 < len(value) <= 60 and name != "class":
            yield _test("value", name, value)
        if name in ("href", "src"):
            for part in islice(_LINK_PART.finditer(value[:100]), 4):
                yield _test("starts_with", name, value[: part.end()])
        if name == "id" and (stem := _ID_STEM.match(value[:100])):
            yield _test("starts_with", name, stem[0])


@lru_cache(maxsize=16384)
def _neighbour_filters(shift: int, step: str, *classes: str) -> list[Filter]:
    """Return the filters on the tag and classes of a sibling, or of a child if `shift` is 0."""
    tests = (_test("has_class", "", name[:100]) for name in classes)
    by_class = [Filter(Path(shift=shift, down="*"), test) for test in tests]
    return [Filter(Path(shift=shift, down=step)), *by_class]


class FilterCache:
    """The level-0 filters that each node passes, kept from one round of learning to the next."""

    def __init__(self) -> None:
        self._own: dict[IndexedNode, frozenset[Filter]] = {}
        self._near: dict[IndexedNode, frozenset[Filter]] = {}
        self._texts: dict[IndexedNode, list[Test]] = {}
        self._landmarks: dict[IndexedNode, dict[tuple[str, Test], list[int]]] = {}
        self._headings: dict[IndexedNode, list[str]] = {}

    def own(self, node: IndexedNode) -> frozenset[Filter]:
        """Return the filters on a node's tag, position and attributes."""
        if node not in self._own:
            steps = ["*[1]"] * (not node.child_index) + ["*[-1]"] * (node is node.siblings[-1])
            if node.step != "*":
                steps += [node.step, f"{node.step}[{node.nth}]"]
                if node.parent and node.parent.tag_counts[node.tag] == node.nth:
                    steps.append(f"{node.step}[-1]")
            found = [_filter(_path(0, step)) for step in steps]
            found += [_filter(_path(), test) for test in _attribute_tests(node)]
            if heading := self.column_name(node):
                found.append(_filter(_path(), _test("column", "", heading)))
            self._own[node] = frozenset(found)
        return self._own[node]

    def at(self, node: IndexedNode, level: int) -> frozenset[Filter]:
        """Return a node's own filters and, at a low level, those on its text and neighbours."""
        if level > _HIGHEST_TURN:
            return self.own(node)
        if node not in self._near:
            texts = (_filter(_path(0, node.step), test) for test in self.captions(node))
            self._near[node] = self.own(node).union(texts, self._beside(node), self._below(node))
        return self._near[node]

    def passed(self, node: IndexedNode, unlisted: list[Filter]) -> list[Filter]:
        """Return those that a node passes, of the filters that `at` does not list in full."""
        id_ = node.element.attr("id")
        texts = self._text_tests(node) if unlisted and node.node_count > _LARGEST_CAPTION else ()
        return [
            one
            for one in (unlisted if id_ or texts else ())
            if (id_ and one.test.attribute and id_.startswith(one.test.value))
            or (one.test in texts and one.path.step in ("*", node.tag))
        ]

    def captions(self, node: IndexedNode) -> list[Test]:
        """Return the text tests of a node that is small enough to be a caption."""
        small = node.text_length and node.node_count <= _LARGEST_CAPTION and node.tag != "head"
        return self._text_tests(node) if small else []

    def quotes_value(self, test: Test) -> bool:
        """Return whether a test is known to quote a value, which other pages will not have."""
        return False

    def column_name(self, cell: IndexedNode) -> str:
        """Return the heading of a cell's column, if the table has one that is unique."""
        earlier = islice(cell.siblings, cell.child_index)
        if cell.tag not in CELL_TAGS or any(is_wide(one.element) for one in earlier):
            return ""
        table = next((node for node in cell.ancestors_or_self() if node.tag == "table"), cell)
        if table not in self._headings:
            cells = table.table_heading.children if table.table_heading else []
            texts = [normal_text(node.element.text) for node in cells]
            self._headings[table] = [t if _names_one_column(t, texts) else "" for t in texts]
        headings = self._headings[table]
        return headings[cell.child_index] if cell.child_index < len(headings) else ""

    def _text_tests(self, node: IndexedNode) -> list[Test]:
        if node not in self._texts:
            self._texts[node] = list(_text_tests(node.element.text))
        return self._texts[node]

    def _beside(self, node: IndexedNode) -> Iterator[Filter]:
        for shift, beside in (-1, node.element.previous_sibling), (1, node.element.next_sibling):
            if isinstance(beside, Text) and not beside.data.isspace():
                for test in _text_tests(beside.data):
                    yield _filter(_path(shift=shift, down=TEXT_STEP), test)
            if other := node.sibling(shift):
                yield from _neighbour_filters(shift, other.step, *other.classes)
                for test in self.captions(other):
                    yield _filter(_path(shift=shift, down=other.step), test)
        landmarks = self._landmarks_in(node.parent) if node.parent else {}
        for (tag, test), positions in landmarks.items():
            if positions[0] < node.child_index:
                yield _filter(_path(shift="before", down=tag), test)
            if positions[-1] > node.child_index:
                yield _filter(_path(shift="after", down=tag), test)

    def _landmarks_in(self, parent: IndexedNode) -> dict[tuple[str, Test], list[int]]:
        if parent not in self._landmarks:
            positions = self._landmarks[parent] = defaultdict(list)
            landmarks = [child for child in parent.children if child.tag in _LANDMARKS]
            for one in landmarks:
                for test in Test(), *(self.captions(one) if len(landmarks) <= 12 else ()):
                    if test.kind != "starts_with":
                        positions[one.tag, test].append(one.child_index)
        return self._landmarks[parent]

    def _below(self, node: IndexedNode) -> Iterator[Filter]:
        for child in node.children:
            yield from _neighbour_filters(0, child.step, *child.classes)
            if child.child_index < 4:
                yield from _neighbour_filters(0, f"*[{child.child_index + 1}]")
            for step in {grandchild.step for grandchild in child.children}:
                yield from _neighbour_filters(0, f"{child.step}/{step}")
            if child.tag == "td" and 0 < child.child_index < 8 and self.column_name(child):
                yield _filter(_path(down="td"), _test("column", "", self.column_name(child)))
            if child.tag in CELL_TAGS and "colspan" in child.element.attrs:
                yield _filter(_path(down="*"), _test("attribute", "colspan"))
            for test in () if child.child_index or child.step == "*" else self.captions(child):
                if test.kind == "text":
                    yield _filter(_path(down=f"{child.step}[1]"), test)


def _names_ancestor(filter_: Filter) -> bool:
    path, test = filter_
    return test.kind in ("has_class", "value") or not (test.kind or "[" in path.step)


def _may_be_unlisted(filter_: Filter) -> bool:
    """Return whether a filter tests the stem of an id, or a text that a large node could have."""
    path, test = filter_
    is_text = test.kind in ("text", "starts_with") and test.attribute in ("", "id")
    return is_text and not (path.shift or path.down)


def generate(
    examples: Iterable[tuple[IndexedNode, int]], nodes: Sequence[IndexedNode], cache: FilterCache
) -> dict[Filter, int]:
    """Return each filter that an example passes, with its coverage as a bit set over `nodes`.

    Each example comes with the number of levels that a path may climb from it.
    """
    wanted: dict[int, set[Filter]] = defaultdict(set)
    for example, highest in examples:
        for level, node in enumerate(islice(example.ancestors_or_self(), highest + 1)):
            if level <= HIGHEST:
                wanted[level] |= cache.at(node, level)
            if level:
                wanted[ANY_LEVEL].update(filter(_names_ancestor, cache.own(node)))
    coverage: dict[int, dict[Filter, int]] = defaultdict(lambda: defaultdict(int))
    reached = {node: 1 << at for at, node in enumerate(nodes)}
    ancestors: dict[IndexedNode, int] = defaultdict(int)
    level = 0
    while reached:
        parents: dict[IndexedNode, int] = defaultdict(int)
        filters, covered = wanted[level], coverage[level]
        unlisted = list(filter(_may_be_unlisted, filters))
        for node, bits in reached.items():
            if filters:
                for filter_ in (*cache.passed(node, unlisted), *filters & cache.at(node, level)):
                    covered[filter_] |= bits
            if node.parent:
                parents[node.parent] |= bits
                ancestors[node.parent] |= bits
        reached, level = parents, level + 1
    for node, bits in ancestors.items() if wanted[ANY_LEVEL] else ():
        for filter_ in cache.own(node) & wanted[ANY_LEVEL]:
            coverage[ANY_LEVEL][filter_] |= bits
    return {
        _filter(_path(level, *path[1:]), test): bits
        for level, found in coverage.items()
        for (path, test), bits in found.items()
    }


def passing(filter_: Filter, tag: str, indexes: Iterable[PageIndex]) -> list[IndexedNode]:
    """Return the elements with a tag that pass a filter, which need not be a generated one."""
    pattern = Pattern(tag=tag, where=filter_.stored())
    return [index.node_of[one] for index in indexes for one in select(pattern, index.page.document)]


def add_figures(
    problem: Problem, figures: Iterable[str], indexes: Sequence[PageIndex], level: int = 0
) -> list[Filter]:
    """Add and return a filter for each figure, on the text of a candidate or of an ancestor."""
    filters = [Filter(Path(level), Test("figure", "", figure)) for figure in figures]
    for filter_ in filters:
        selected = passing(filter_, common_step(problem.nodes), indexes)
        problem.coverage[filter_], problem.features[filter_] = problem.bits_of(selected), {}
    return filters


def _names_one_column(heading: str, headings: Sequence[str]) -> bool:
    """Return whether a heading is short and unique, and has no count that other pages change."""
    is_steady = before_range(heading) == heading and not has_count(heading)
    return is_steady and len(heading) <= _LONGEST_HEADING and headings.count(heading) == 1
