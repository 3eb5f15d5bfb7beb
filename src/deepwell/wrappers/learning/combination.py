"""Step 3 of the slides, combination: the cheapest OR of ANDs that fits every example."""

from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from deepwell.wrappers.filters import And, CompoundFilter, Not, Or
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.problem import RULES, Problem, members
from deepwell.wrappers.learning.selection import Conjunct, distinct_conjuncts, select_filters

_BEAM = 8
_LONGEST_CONJUNCTION = 8
# A conjunction that costs more may be standing in for an OR of simple ones.
_SPLIT_THRESHOLD = 7.0
_SPLIT_FILTER_COSTS = (1.9, 3.0)
_MOST_SPLITS = 4


class Conjunction(NamedTuple):
    """An AND of filters and negations, with the nodes that it selects."""

    parts: tuple[Conjunct, ...]
    bits: int
    cost: float = 0.0
    is_semantic: bool = False

    def extended(self, one: Conjunct) -> "Conjunction":
        semantic = self.is_semantic or one.is_semantic
        return Conjunction((*self.parts, one), self.bits & one.bits, self.cost + one.cost, semantic)

    def stored(self) -> CompoundFilter:
        parts: list[CompoundFilter] = [one.filter.stored() for one in self.parts if not one.negated]
        if negated := tuple(one.filter.stored() for one in self.parts if one.negated):
            parts.append(Not(none=negated))
        return parts[0] if len(parts) == 1 else And(all=tuple(parts))


class Solution(NamedTuple):
    """A compound filter, the nodes that it selects, and its cost with the soft constraints."""

    rule: CompoundFilter
    bits: int
    cost: float


class InseparableError(Exception):
    """No filter tells a positive node from a negative one."""

    def __init__(self, positive: IndexedNode, negative: IndexedNode) -> None:
        self.positive, self.negative = positive, negative


def combine(problem: Problem) -> Solution:
    """Return the best compound filter that selects every positive and no negative."""
    conjuncts = distinct_conjuncts(problem)
    groups = _groups(conjuncts, problem, float("inf"))
    solutions = [_solution(conjuncts, problem, groups)]
    if solutions[0].cost > _SPLIT_THRESHOLD:
        for finer in {_groups(conjuncts, problem, max_cost) for max_cost in _SPLIT_FILTER_COSTS}:
            if finer != groups and len(finer) <= _MOST_SPLITS:
                solutions.append(_solution(conjuncts, problem, finer))
    return min(solutions, key=lambda solution: solution.cost)


def _groups(conjuncts: list[Conjunct], problem: Problem, max_cost: float) -> tuple[int, ...]:
    """Split the positives into groups that one conjunction of cheap filters can each cover."""

    def inseparable_negatives(positives: int, among: list[Conjunct]) -> int:
        covering = (one.bits for one in among if not positives & ~one.bits)
        return reduce(and_, covering, problem.negatives)

    cheap = [one for one in conjuncts if one.cost <= max_cost]
    groups: list[int] = []
    for at in members(problem.positives):
        if negatives := inseparable_negatives(1 << at, conjuncts):
            raise InseparableError(problem.nodes[at], problem.nodes[next(members(negatives))])
        for number, group in enumerate(groups):
            if not inseparable_negatives(group | 1 << at, cheap):
                groups[number] |= 1 << at
                break
        else:
            groups.append(1 << at)
    return tuple(groups)


def _solution(conjuncts: list[Conjunct], problem: Problem, groups: tuple[int, ...]) -> Solution:
    share = 1 / len(groups) ** 2
    found = [_beam_search(select_filters(conjuncts, problem, g), problem, share) for g in groups]
    bits = reduce(or_, (one.bits for one in found))
    cost = sum(one.cost + problem.generic_rule_penalty * (not one.is_semantic) for one in found)
    or_cost = RULES.cost({"alternative": len(found) - 1})
    cost += or_cost + problem.false_negative_cost(bits) + problem.false_positive_cost(bits)
    rules = tuple(dict.fromkeys(one.stored() for one in found))
    return Solution(rules[0] if len(rules) == 1 else Or(any=rules), bits, cost)


def _beam_search(choices: list[Conjunct], problem: Problem, share: float) -> Conjunction:
    """Return the best conjunction of `choices` that refuses every negative.

    It pays only a `share` for missed soft positives, since other conjunctions may select them.
    """

    def lower_bound(one: Conjunction) -> float:
        return one.cost + share * problem.false_negative_cost(one.bits)

    def total(one: Conjunction) -> float:
        generic = problem.generic_rule_penalty * (not one.is_semantic)
        return lower_bound(one) + problem.false_positive_cost(one.bits) + generic

    def beam_priority(one: Conjunction) -> float:
        least, wrong = lower_bound(one), (one.bits & problem.negatives).bit_count()
        return least + min(total(one) - least, 4) + wrong.bit_length() + bool(wrong)

    best = empty = Conjunction((), problem.everything)
    # The greedy conjunction is the bound to beat, and the answer when the beam finds none.
    while wrong := best.bits & problem.negatives:
        best = best.extended(max(choices, key=lambda c: (wrong & ~c.bits).bit_count() / c.cost))
    bound, beam = total(best), [empty]
    for _ in range(_LONGEST_CONJUNCTION):
        grown: dict[tuple[int, bool], Conjunction] = {}
        for shorter in beam:
            for conjunct in choices:
                if shorter.cost + conjunct.cost >= bound:
                    break
                longer = shorter.extended(conjunct)
                key = longer.bits, longer.is_semantic
                if key == (shorter.bits, shorter.is_semantic) or lower_bound(longer) >= bound:
                    continue
                if key not in grown or longer.cost < grown[key].cost:
                    grown[key] = longer
                    if not longer.bits & problem.negatives and total(longer) < bound:
                        best, bound = longer, total(longer)
        beam = sorted(grown.values(), key=beam_priority)[:_BEAM]
    return best
