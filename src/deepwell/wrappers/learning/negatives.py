"""Filters that quote a row which is no record, since its position would differ on the next page."""

from collections.abc import Iterable, Iterator, Sequence

from deepwell.scoring import FIXED
from deepwell.wrappers.filters import Filter, Path, Test
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.filter_features import cost_of
from deepwell.wrappers.learning.problem import Problem
from deepwell.wrappers.rejection import title_link
from deepwell.wrappers.xpath import normal_text

_QUOTE_COST = 4.0
_LONGEST_PATH = 12
_QUOTE_LENGTHS = (40, 80, 160, 320)


def _reached(outer: IndexedNode, steps: Sequence[str]) -> list[str]:
    nodes = [outer]
    for step in steps:
        nodes = [child for node in nodes for child in node.children if step in ("*", child.tag)]
    return [normal_text(node.element.text) for node in nodes]


def _quotes(record: IndexedNode) -> Iterator[tuple[list[str], str]]:
    """Yield texts that may identify a record, with their paths: its title, then its start."""
    if (link := title_link([record.element])) is not None:
        steps = [node.step for node in record.page_index.node_of[link].path_from(record)]
        if len(steps) <= _LONGEST_PATH:
            yield steps, normal_text(link.text)[: _QUOTE_LENGTHS[1]]
    text = normal_text(record.element.text)
    yield from (([], text[:length]) for length in _QUOTE_LENGTHS if text)


def add_quotes(problem: Problem, rows: Iterable[IndexedNode]) -> None:
    """Add a filter on the text of each row."""
    for row in rows:
        filter_, chosen = None, list[IndexedNode]()
        for steps, quote in _quotes(row):
            filter_ = Filter(Path(down="/".join(steps)), Test("starts_with", "", quote))
            chosen = [
                node
                for node in problem.nodes
                if any(text.startswith(quote) for text in _reached(node, steps))
            ]
            if all(map(row.overlaps, chosen)):
                break
        if filter_:
            problem.coverage[filter_] = problem.bits_of(chosen)
            problem.features[filter_] = {FIXED: _QUOTE_COST - cost_of(filter_)}
