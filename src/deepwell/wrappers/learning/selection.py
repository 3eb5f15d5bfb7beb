"""Step 2 of the slides, filter selection: discards each filter that a cheaper one dominates."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from deepwell.wrappers.filters import Filter
from deepwell.wrappers.learning.filter_features import is_semantic
from deepwell.wrappers.learning.problem import Problem

_MOST_KEPT = 80
_DOUBTFUL_SURCHARGE = 1.0


class Conjunct(NamedTuple):
    """A filter or its negation, with the nodes that it selects."""

    cost: float
    filter: Filter
    negated: bool
    bits: int
    is_semantic: bool


def distinct_conjuncts(problem: Problem) -> list[Conjunct]:
    """Return the cheapest filter or negation for each coverage, in order of cost."""
    best: dict[tuple[int, bool], Conjunct] = {}
    for filter_, bits in problem.coverage.items():
        surcharge, rest = problem.surcharge(filter_), problem.everything & ~bits
        cost = problem.cost(filter_)
        if problem.captions:
            semantic = filter_ in problem.captions
        else:
            semantic = surcharge < _DOUBTFUL_SURCHARGE and is_semantic(filter_)
        negation = Conjunct(cost + problem.negation_cost, filter_, True, rest, False)
        for one in Conjunct(cost, filter_, False, bits, semantic), negation:
            if one.bits & problem.positives:
                rival = best.setdefault((one.bits, one.is_semantic), one)
                if one is not rival and one.cost <= rival.cost and _order(one) < _order(rival):
                    best[one.bits, one.is_semantic] = one
    return sorted(best.values(), key=_order)


def _order(conjunct: Conjunct) -> tuple[float, str]:
    # Ties go by name, so that the same examples always give the same rule.
    return conjunct.cost, repr(conjunct.filter.path + conjunct.filter.test)


def select_filters(conjuncts: list[Conjunct], problem: Problem, positives: int) -> list[Conjunct]:
    """Return the conjuncts that select all of `positives`, without the dominated ones.

    A cheaper one dominates if it keeps the same good nodes, and refuses the same bad ones.
    """
    good = reduce(or_, (nodes for nodes, _ in problem.soft_positives), 0)
    bad = reduce(or_, (nodes for nodes, _ in problem.soft_negatives), problem.negatives)
    kept: list[Conjunct] = []
    unrefused = problem.negatives
    for one in conjuncts:
        if positives & ~one.bits or (len(kept) >= _MOST_KEPT and not unrefused & ~one.bits):
            continue
        keeps, refuses = one.bits & good, bad & ~one.bits
        rivals = (other.bits for other in kept if other.is_semantic or not one.is_semantic)
        if (refuses or one.is_semantic) and all(keeps & ~bits or refuses & bits for bits in rivals):
            kept.append(one)
            unrefused &= one.bits
    return kept
