"""Negative examples from a user: removes what was rejected, and keeps the rest selected.

Similar nodes go too only if a cheap filter selects their kind. Otherwise the rule quotes the
rejected record's text, since its position would match another record on the next page.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from deepwell.scoring import FIXED
from deepwell.wrappers.filters import Filter, Path, Test
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.filter_features import cost_of
from deepwell.wrappers.learning.problem import Problem
from deepwell.wrappers.rejection import title_link
from deepwell.wrappers.xpath import normal_text

_PLAIN_COST = 2.3
_DOUBTFUL_SURCHARGE = 2.0
_QUOTE_COST = 4.0
_LOSS_COST = 8.0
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


def add_quotes(problem: Problem, records: Iterable[tuple[IndexedNode, int]]) -> None:
    """Add a filter on the text of each rejected record, given with its level above the node."""
    for record, level in records:
        inside: dict[IndexedNode, int] = defaultdict(int)
        for at, node in enumerate(problem.nodes):
            if node.depth >= level:
                inside[node.at_depth(node.depth - level)] |= 1 << at
        filter_, chosen = None, list[IndexedNode]()
        for steps, quote in _quotes(record):
            filter_ = Filter(Path(level, down="/".join(steps)), Test("starts_with", "", quote))
            chosen = [s for s in inside if any(t.startswith(quote) for t in _reached(s, steps))]
            if all(map(record.overlaps, chosen)):
                break
        if filter_:
            problem.coverage[filter_] = sum(inside[node] for node in chosen)
            problem.features[filter_] = {FIXED: _QUOTE_COST - cost_of(filter_)}


def keep_previous_selection(
    problem: Problem, previous: Iterable[IndexedNode], rejected: Iterable[IndexedNode]
) -> None:
    """Add the old selection as soft positives, less the smallest kind that was rejected."""
    before, refused = problem.bits_of(previous), problem.bits_of(rejected)
    kinds = [
        kind & before
        for filter_, bits in problem.coverage.items()
        if cost_of(filter_) <= _PLAIN_COST and problem.surcharge(filter_) < _DOUBTFUL_SURCHARGE
        for kind in (bits, problem.everything & ~bits)
        if not kind & problem.positives and not before & refused & ~kind
        # It takes two rejections to lose most of a selection.
        if 2 * (kind & before).bit_count() <= before.bit_count() or (kind & refused).bit_count() > 1
    ]
    dropped = min(kinds, key=lambda kind: (kind.bit_count(), kind), default=0)
    kept = before & ~dropped & ~problem.negatives & ~problem.positives
    problem.soft_positives = [(bits & ~kept, weight) for bits, weight in problem.soft_positives]
    problem.soft_positives.append((kept, _LOSS_COST))
    problem.soft_negatives = [(bits & ~kept, weight) for bits, weight in problem.soft_negatives]
