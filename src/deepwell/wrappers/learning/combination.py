"""Steps 2 and 3 of the learner: keep the best filters, and find a small consistent combination.

Examples must be met. The other nodes of the page carry hunches, which only weigh: of the
consistent rules, the one with the least cost plus broken hunches wins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deepwell.wrappers.learning.generation import Probe
from deepwell.wrappers.learning.ranking import cost_of, is_telling
from deepwell.wrappers.rules import All, AnyOf, Not, Rule

_BEAM = 8
_MOST_LITERALS = 80
_LONGEST_TERM = 8

_TERM_COST = 1.5
_DEAR_TERM = 7.0
_DOUBTFUL_SURCHARGE = 1.0


class Literal(NamedTuple):
    cost: float
    probe: Probe
    negated: bool
    bits: int
    telling: bool


@dataclass
class Task:
    """Bit sets over the candidate nodes."""

    behaviours: dict[Probe, int]
    everything: int
    positives: int
    negatives: int
    likely: list[tuple[int, float]] = field(default_factory=list)
    """Nodes that probably belong, and the price of leaving one out."""
    unlikely: list[tuple[int, float]] = field(default_factory=list)
    """Nodes that probably do not, and the price of selecting one."""
    vagueness: float = 0.0
    """The price of a term with no telling filter: it may select strangers on other pages."""
    negation: float = 1.2
    """What NOT adds to a filter's cost."""
    surcharges: dict[Probe, float] = field(default_factory=dict)
    """What the setting adds to a filter's cost, or takes off it."""

    def missed(self, bits: int) -> float:
        return sum((nodes & ~bits).bit_count() * price for nodes, price in self.likely)

    def strays(self, bits: int) -> float:
        return sum((nodes & bits).bit_count() * price for nodes, price in self.unlikely)


class Term(NamedTuple):
    """A conjunction."""

    literals: tuple[Literal, ...]
    bits: int
    cost: float
    telling: bool


class Solution(NamedTuple):
    rule: Rule
    bits: int
    score: float


class InseparableError(Exception):
    """No filter tells a positive node from a negative one."""

    def __init__(self, positive: int, negative: int) -> None:
        self.positive, self.negative = positive, negative


def members(bits: int) -> Iterator[int]:
    digits = bin(bits)[:1:-1]
    at = digits.find("1")
    while at >= 0:
        yield at
        at = digits.find("1", at + 1)


def _literals(task: Task) -> list[Literal]:
    """Each behaviour once, by its cheapest filter. Negations join before any is discarded."""
    best: dict[tuple[int, bool], Literal] = {}
    for probe, bits in task.behaviours.items():
        surcharge = task.surcharges.get(probe, 0.0)
        cost = cost_of(probe) + surcharge
        telling = is_telling(probe) and surcharge < _DOUBTFUL_SURCHARGE
        for literal in (
            Literal(cost, probe, False, bits, telling),
            Literal(cost + task.negation, probe, True, task.everything & ~bits, False),
        ):
            if literal.bits & task.positives:
                rival = best.setdefault((literal.bits, literal.telling), literal)
                if literal.cost <= rival.cost and _order(literal) < _order(rival):
                    best[literal.bits, literal.telling] = literal
    return sorted(best.values(), key=_order)


def _order(literal: Literal) -> tuple[float, str]:
    """Ties go by name, so that the same examples always give the same rule."""
    return literal.cost, repr(literal.probe)


def _undominated(literals: Sequence[Literal], task: Task, positives: int) -> list[Literal]:
    """Drops a filter if a cheaper one keeps all the good nodes it keeps, and no more bad ones."""
    good = bad = 0
    for nodes, _ in task.likely:
        good |= nodes
    for nodes, _ in task.unlikely:
        bad |= nodes
    bad |= task.negatives
    kept: list[Literal] = []
    unrefused = task.negatives
    for literal in literals:
        if positives & ~literal.bits:
            continue
        if len(kept) >= _MOST_LITERALS and not unrefused & ~literal.bits:
            continue
        keeps, refuses, tells = literal.bits & good, bad & ~literal.bits, literal.telling
        if (refuses or tells) and not any(
            not keeps & ~other.bits and not refuses & other.bits and (not tells or other.telling)
            for other in kept
        ):
            kept.append(literal)
            unrefused &= literal.bits
    return kept


def _best_term(literals: Sequence[Literal], task: Task, positives: int, share: float) -> Term:
    """A beam search for a conjunction that keeps `positives` and refuses every negative."""

    def floor(term: Term) -> float:
        return term.cost + share * task.missed(term.bits)

    def score(term: Term) -> float:
        return floor(term) + task.strays(term.bits) + task.vagueness * (not term.telling)

    def promise(term: Term) -> float:
        wrong = (term.bits & task.negatives).bit_count()
        return floor(term) + min(score(term) - floor(term), 4) + wrong.bit_length() + bool(wrong)

    def extended(term: Term, literal: Literal) -> Term:
        parts, telling = (*term.literals, literal), term.telling or literal.telling
        return Term(parts, term.bits & literal.bits, term.cost + literal.cost, telling)

    choices = _undominated(literals, task, positives)
    best = empty = Term((), task.everything, 0.0, False)
    # A greedy term is the bound to beat, and the answer when the beam finds none.
    while wrong := best.bits & task.negatives:
        pick = max(choices, key=lambda one: (wrong & ~one.bits).bit_count() / one.cost)
        best = extended(best, pick)
    bound, beam = score(best), [empty]
    for _ in range(_LONGEST_TERM):
        grown: dict[tuple[int, bool], Term] = {}
        for term in beam:
            for literal in choices:
                if term.cost + literal.cost >= bound:
                    break
                longer = extended(term, literal)
                key = longer.bits, longer.telling
                if key == (term.bits, term.telling) or floor(longer) >= bound:
                    continue
                if key not in grown or longer.cost < grown[key].cost:
                    grown[key] = longer
                    if not longer.bits & task.negatives and score(longer) < bound:
                        best, bound = longer, score(longer)
        beam = sorted(grown.values(), key=promise)[:_BEAM]
    return best


def _closure(literals: Sequence[Literal], task: Task, positives: int) -> int:
    """The least that any conjunction which keeps `positives` selects."""
    bits = task.everything
    for literal in literals:
        if not positives & ~literal.bits:
            bits &= literal.bits
    return bits


def _groups(literals: Sequence[Literal], task: Task, dearest: float) -> list[int]:
    """Splits the positives into groups that one conjunction each can cover."""
    cheap = [literal for literal in literals if literal.cost <= dearest]
    groups: list[int] = []
    for at in members(task.positives):
        if twins := _closure(literals, task, 1 << at) & task.negatives:
            raise InseparableError(at, next(members(twins)))
        for index, group in enumerate(groups):
            if not _closure(cheap, task, group | 1 << at) & task.negatives:
                groups[index] |= 1 << at
                break
        else:
            groups.append(1 << at)
    return groups


def _as_rule(term: Term) -> Rule:
    parts: list[Rule] = [one.probe.as_filter() for one in term.literals if not one.negated]
    if refused := tuple(one.probe.as_filter() for one in term.literals if one.negated):
        parts.append(Not(none=refused))
    return parts[0] if len(parts) == 1 else All(all=tuple(parts))


def _solution(literals: Sequence[Literal], task: Task, groups: list[int]) -> Solution:
    terms = [_best_term(literals, task, group, 1 / len(groups) ** 2) for group in groups]
    bits = 0
    for term in terms:
        bits |= term.bits
    score = sum(term.cost + task.vagueness * (not term.telling) for term in terms)
    score += _TERM_COST * (len(terms) - 1) + task.missed(bits) + task.strays(bits)
    rules = tuple(dict.fromkeys(map(_as_rule, terms)))
    return Solution(rules[0] if len(rules) == 1 else AnyOf(any=rules), bits, score)


def combine(task: Task) -> Solution:
    """The best OR of ANDs that selects every positive and no negative."""
    literals = _literals(task)
    groups = _groups(literals, task, float("inf"))
    best = _solution(literals, task, groups)
    if best.score > _DEAR_TERM:
        # One contrived conjunction may be two plain ones in disguise.
        for finer in {tuple(_groups(literals, task, dearest)) for dearest in (1.9, 3.0)}:
            if list(finer) != groups and len(finer) <= 4:
                rival = _solution(literals, task, list(finer))
                best = min(best, rival, key=lambda solution: solution.score)
    return best
