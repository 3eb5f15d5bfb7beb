"""Labels the cells under other headings than the examples', in a page of several tables.

A column may be worded anew, as "Filed" becomes "Date", or it may hold something else. Its values
decide: those of one column have words or figures in common.
"""

from collections import defaultdict
from collections.abc import Sequence

from deepwell.language.value_types import has_digit, shape_of
from deepwell.pages.tables import CELL_TAGS
from deepwell.shares import HALF
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.learning.problem import Problem, members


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
    # Both are keyed by a column's heading and place.
    columns: dict[tuple[str, int], list[IndexedNode]] = defaultdict(list)
    has_taught_heading: dict[tuple[str, int], bool] = {}
    for node in (problem.nodes[at] for at in members(unlabelled)):
        cell = _cell_around(node, segments)
        if cell and node.text_length and _path_in_cell(node, cell) in paths:
            columns[key := (cache.column_name(cell), cell.child_index)].append(node)
            if key not in has_taught_heading:
                has_taught_heading[key] = not taught.isdisjoint(
                    map(cache.column_name, cell.siblings)
                )
    known = examples + [node for key in columns if key[0] in taught for node in columns[key]]
    for (heading, place), nodes in columns.items():
        if heading in taught and place not in places:
            problem.positives |= problem.bits_of(nodes[:1])
        elif heading and heading not in taught and place in places:
            if not has_taught_heading[heading, place] and _are_alike(nodes, known):
                problem.positives |= problem.bits_of(nodes[:1])
            else:
                problem.negatives |= problem.bits_of(nodes)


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
    vocabulary = {word for node in known for word in _words(node)}
    return sum(not vocabulary.isdisjoint(_words(node)) for node in nodes) >= HALF * len(nodes)
