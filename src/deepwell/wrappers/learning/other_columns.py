"""Labels a table's values by their columns' headings, where their markup or place varies.

In a page of several tables, a column may be worded anew, as "Filed" becomes "Date", or it may
hold something else. Its values decide: those of one column have words or figures in common.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from deepwell.language.value_types import has_digit, shape_of
from deepwell.pages.tables import CELL_TAGS
from deepwell.shares import HALF
from deepwell.wrappers.filters import ANY_LEVEL, Filter, Path, Test
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.generation import FilterCache, passing
from deepwell.wrappers.learning.problem import Problem, members


class _Column(NamedTuple):
    """A column of any of the tables, known by its heading and its place in the row."""

    heading: str
    place: int


def label_other_columns(
    problem: Problem, unlabelled: int, segments: Segmentation, cache: FilterCache
) -> None:
    """Add a positive from each moved or reworded column, and negatives from any other column."""
    examples = [problem.nodes[at] for at in members(problem.positives)]
    cells = [cell for node in examples if (cell := _cell_around(node, segments))]
    taught = set(map(cache.column_name, cells))
    if len(cells) < len(examples) or "" in taught:
        return
    places = {cell.child_index for cell in cells}
    paths = set(map(_path_in_cell, examples, cells))
    columns: dict[_Column, list[IndexedNode]] = defaultdict(list)
    first_cells: dict[_Column, IndexedNode] = {}
    for node in (problem.nodes[at] for at in members(unlabelled)):
        cell = _cell_around(node, segments)
        if cell and node.text_length and _path_in_cell(node, cell) in paths:
            column = _Column(cache.column_name(cell), cell.child_index)
            columns[column].append(node)
            first_cells.setdefault(column, cell)
    known = examples + [node for one in columns if one.heading in taught for node in columns[one]]
    for column, nodes in columns.items():
        if column.heading in taught and column.place not in places:
            problem.positives |= problem.bits_of(nodes[:1])
        elif column.heading and column.heading not in taught and column.place in places:
            headings = map(cache.column_name, first_cells[column].siblings)
            is_reworded = taught.isdisjoint(headings) and _are_alike(nodes, known)
            if is_reworded:
                problem.positives |= problem.bits_of(nodes[:1])
            else:
                problem.negatives |= problem.bits_of(nodes)


def label_column_links(
    problem: Problem, unlabelled: int, segments: Segmentation, cache: FilterCache
) -> None:
    """If each example is the one link of its cell, expect its column's links at any depth."""

    def is_lone_link(node: IndexedNode) -> bool:
        cell = _cell_around(node, segments)
        return cell is not None and [one for one in cell.subtree() if one.tag == "a"] == [node]

    examples = [problem.nodes[at] for at in members(problem.positives)]
    if not all(map(is_lone_link, examples)):
        return
    cells = (cell for node in examples if (cell := _cell_around(node, segments)))
    for heading in set(map(cache.column_name, cells)) - {""}:
        filter_ = Filter(Path(ANY_LEVEL), Test("column", "", heading))
        in_column = problem.bits_of(passing(filter_, "a", segments.indexes))
        problem.coverage[filter_], problem.features[filter_] = in_column, {"link_of_column": 1}
        others = (problem.nodes[at] for at in members(in_column & unlabelled))
        by_depth = {node.depth: node for node in others if is_lone_link(node)}
        if len(by_depth.keys() | {node.depth for node in examples}) > 1:
            problem.positives |= problem.bits_of(by_depth.values())


def _path_in_cell(node: IndexedNode, cell: IndexedNode) -> tuple[object, ...]:
    return tuple((step.tag, step.nth, step.stable_classes) for step in node.path_from(cell))


def _cell_around(node: IndexedNode, segments: Segmentation) -> IndexedNode | None:
    """Return the cell of a record's row that holds a node."""
    unit = segments.unit_of(node)
    cell = node.at_depth(unit.depth + 1) if unit and unit.tag == "tr" else None
    return cell if cell and cell.tag in CELL_TAGS else None


def _words(node: IndexedNode) -> set[str]:
    return {shape_of(word) if has_digit(word) else word for word in node.text.split()}


def _are_alike(nodes: Sequence[IndexedNode], known: Sequence[IndexedNode]) -> bool:
    """Return whether half of the nodes share a word, or a number's shape, with the known ones."""
    vocabulary = {word for node in known for word in _words(node)}
    return sum(not vocabulary.isdisjoint(_words(node)) for node in nodes) >= HALF * len(nodes)
