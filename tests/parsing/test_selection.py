"""Costs, near ties and the cheapest disjoint set."""

from itertools import combinations
from random import Random

import pytest

from deepwell import GrammarError
from deepwell.parsing import (
    Box,
    Grammar,
    Instance,
    Model,
    NearTies,
    Production,
    Selection,
    Token,
    left,
    parse,
)

REQUIRED = 0b11111


def readings(instances):
    for size in range(1, REQUIRED.bit_count() + 1):
        for some in combinations(instances, size):
            covers = [one.cover for one in some]
            is_disjoint = sum(covers).bit_count() == sum(map(int.bit_count, covers))
            if is_disjoint and sum(covers) & REQUIRED == REQUIRED:
                yield sum(one.cost for one in some), some


@pytest.mark.parametrize("seed", range(25))
def test_the_cheapest_set_and_each_regret_are_those_of_brute_force(seed):
    random, box = Random(seed), Box(0, 0, 1, 1)
    covers = [1 << at for at in range(5)]
    covers += [1 << random.randrange(5) | 1 << random.randrange(8) for _ in range(8)]
    instances = [Instance("A", box, cover, cost=random.uniform(-3, 1)) for cover in covers]
    selection, every = Selection(instances, REQUIRED), list(readings(instances))
    least, best = min(every, key=lambda one: one[0])
    assert set(selection.cheapest()) == set(best)
    for one in instances:
        cost, some = min((each for each in every if one in each[1]), key=lambda each: each[0])
        assert selection.regret(one) == pytest.approx(cost - least)
        assert set(selection.cheapest(having=one)) == set(some)


def pairs(margin, model):
    def features(_, second):
        return {"pair": 1, "wide": second == "b"}

    rules = [
        Production("Part", "word"),
        Production("Part", "word word", left(within=10)(0, 1), features=features),
        NearTies("Part"),
    ]
    grammar = Grammar(terminals="word", start="Part", rules=rules, model=model, margin=margin)
    tokens = [Token("word", Box(15 * at, 0, 15 * at + 10, 10), "abc"[at]) for at in range(3)]
    return {one.value: one.cost for one in parse(grammar, tokens).candidates}


def test_only_near_ties_survive():
    model = Model("pairs", {"pair": -3, "wide": 0.5})
    assert pairs(0.2, model) == {"a": 0, ("b", "c"): -3}
    assert pairs(1, model) == {"a": 0, "c": 0, ("a", "b"): -2.5, ("b", "c"): -3}


def test_features_need_a_model():
    with pytest.raises(GrammarError, match="Give the grammar a model"):
        pairs(1, None)
