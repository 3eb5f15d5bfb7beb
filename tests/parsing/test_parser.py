from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwell.errors import GrammarError
from deepwell.parsing import (
    Box,
    Grammar,
    Group,
    Preference,
    Production,
    Token,
    left,
    parse,
    same,
)
from tests.parsing.paper import FIGURE_5, PREFERENCES, PRODUCTIONS, grammar_g, row

Left = left(within=5)


def line(symbols):
    """One token for each letter, side by side; a space leaves a gap."""
    boxes = (Box(12 * i, 0, 12 * i + 10, 10) for i in range(len(symbols)))
    return [Token(s, box, s) for s, box in zip(symbols, boxes, strict=True) if s != " "]


def grammar(*rules):
    return Grammar(terminals="a b c", start=rules[0].head, rules=rules)


def outcome(result):
    return [(tree.symbol, list(tree.positions())) for tree in result.trees]


def test_partial_trees_may_overlap_but_not_subsume_each_other():
    rules = grammar(
        Production("AB", "a b", Left("a", "b")),
        Production("BC", "b c", Left("b", "c")),
        Production("B", "b"),
    )
    result = parse(rules, line("abc a"))
    assert outcome(result) == [("AB", [0, 1]), ("BC", [1, 2]), ("a", [3])]
    assert not result.complete


def test_constraints_and_constructors_get_values():
    twins = Production("P", "a a", Left(0, 1), where=lambda x, y: x < y, build=lambda x, y: x + y)
    tokens = [token._replace(value=n) for token, n in zip(line("aaa"), (5, 1, 2), strict=True)]
    assert [tree.value for tree in parse(grammar(twins), tokens).trees] == [5, 3]


def test_components_with_no_link_are_tried_in_every_pairing():
    result = parse(grammar(Production("P", "a b")), line("a b b"))
    assert outcome(result) == [("P", [0, 1]), ("P", [0, 2])]


def test_a_group_builds_only_whole_sets():
    assert outcome(parse(grammar(Group("Run", "a", Left)), line("aaa aa"))) == [
        ("Run", [0, 1, 2]),
        ("Run", [3, 4]),
    ]
    by_value = grammar(Group("Set", "a", same(lambda it: it.value)))
    assert outcome(parse(by_value, line("a b a"))) == [("Set", [0, 2]), ("b", [1])]


def test_a_removed_instance_wins_nothing():
    rules = grammar(
        Production("Pair", "a a", Left(0, 1)),
        Preference("the earlier pair", "Pair", "Pair", when=lambda w, x: w.cover < x.cover),
    )
    assert outcome(parse(rules, line("aaaa"))) == [("Pair", [0, 1]), ("Pair", [2, 3])]


@pytest.mark.parametrize(("priorities", "winner"), [((1, 0), "X"), ((0, 1), "Y")])
def test_priority_settles_preferences_that_disagree(priorities, winner):
    rules = grammar(
        Production("X", "a"),
        Production("Y", "a"),
        Preference("x", "X", "Y", priority=priorities[0]),
        Preference("y", "Y", "X", priority=priorities[1]),
    )
    assert outcome(parse(rules, line("a"))) == [(winner, [0])]


def test_a_cycle_of_r_edges_is_transformed_as_in_figure_13():
    rules = grammar(
        Production("D", "C"),
        Production("E", "B"),
        Production("B", "a b", Left("a", "b")),
        Production("C", "b c", Left("b", "c")),
        Preference("C if narrower", "C", "B", when=lambda c, b: c.box.width < b.box.width),
        Preference("B otherwise", "B", "C", when=lambda b, c: b.box.width <= c.box.width),
    )
    order = rules.schedule.order
    assert rules.schedule.edges == ("direct", "transformed")
    assert order.index("C") < order.index("B") < order.index("D")
    assert outcome(parse(rules, line("abc"))) == [("E", [0, 1]), ("c", [2])]


def test_an_r_edge_that_cannot_be_kept_is_dropped_and_rolled_back():
    rules = grammar(
        Production("Winner", "Parent b", Left("Parent", "b")),
        Production("Parent", "Loser"),
        Production("Loser", "a"),
        Production("Loser", "b c", Left("b", "c")),
        Preference("late", "Winner", "Loser", when=lambda w, x: bool(x.cover & ~w.cover)),
    )
    assert rules.schedule.edges == ("dropped",)
    assert outcome(parse(rules, line("abc"))) == [("Winner", [0, 1]), ("c", [2])]


def test_a_spent_budget_gives_partial_trees_and_says_so():
    result = parse(grammar_g(), FIGURE_5, budget=60)
    assert result.budget_spent and "budget ran out" in result.explain()
    assert {p for tree in result.trees for p in tree.positions()} == set(range(16))
    assert any(tree.children for tree in result.trees)


def test_an_exploding_grammar_ends():
    rules = grammar(Production("S", "a"), Production("S", "S S"))
    assert parse(rules, line("a" * 30), budget=20_000).budget_spent


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: grammar(Production("List", "a"), Production("S", "Lst")), "Did you mean 'List'"),
        (lambda: grammar(Production("S", "a"), Preference("p", "S", "T")), "'p' names an unknown"),
        (lambda: grammar(Production("S", "T"), Production("T", "S")), "S → T → S"),
        (lambda: grammar(Production("S", "S a")), "Add a base case"),
        (lambda: grammar(Production("S", "a"), Production("S", "S")), "would never end"),
        (lambda: grammar(Production("a", "b")), "builds a terminal"),
        (lambda: Production("S", "a a", Left("a", "a")), "does not name one component"),
        (lambda: Production("S", ""), "no components"),
        (lambda: parse(grammar(Production("S", "a")), line("z")), "unknown symbol 'z'"),
    ],
)
def test_a_faulty_grammar_is_explained(make, message):
    with pytest.raises(GrammarError, match=message):
        make()


class Node:
    """An instance for the reference parser below, which shares no code with the real one."""

    def __init__(self, symbol, box, cover, children=()):
        self.symbol, self.box, self.cover, self.children = symbol, box, cover, children
        self.parts = {self}.union(*(child.parts for child in children))


def exhaustive(tokens):
    nodes = [Node(token.symbol, token.box, 1 << i) for i, token in enumerate(tokens)]
    tried, count = set(), 0
    while count < (count := len(nodes)):
        for rule in PRODUCTIONS:
            for kids in product(*([n for n in nodes if n.symbol == s] for s in rule.components)):
                cover = sum(kid.cover for kid in kids)
                disjoint = cover.bit_count() == sum(kid.cover.bit_count() for kid in kids)
                if disjoint and (rule, kids) not in tried:
                    tried.add((rule, kids))
                    if all(link.test(kids[a], kids[b]) for link, a, b in rule.links):
                        nodes.append(Node(rule.head, Box.around(k.box for k in kids), cover, kids))
    return nodes


def pruned(nodes):
    """Drop each tree that uses a loser, other than as a part of the winner that beat it."""
    for rule in PREFERENCES:
        beaten = [
            (winner, loser)
            for winner, loser in product(nodes, nodes)
            if (winner.symbol, loser.symbol) == (rule.winner, rule.loser)
            and winner.cover & loser.cover
            and rule.when(winner, loser)
        ]
        losers = {loser for _, loser in beaten}
        winners = {winner for winner, _ in beaten} - losers

        def is_sound(node, winners=winners, losers=losers):
            return node in winners or (node not in losers and all(map(is_sound, node.children)))

        nodes = list(filter(is_sound, nodes))
    return nodes


def maximal(nodes):
    roots = [n for n in nodes if not any(n in other.parts for other in nodes if other is not n)]
    return [n for n in roots if not any(n.cover != n.cover | m.cover == m.cover for m in roots)]


def shape(tree):
    return tree.symbol, tree.cover, tuple(map(shape, tree.children))


@st.composite
def small_forms(draw):
    """Rows like those of figure 5, near or far apart, with any of their tokens missing."""
    tokens = row(0, "A", "xyz"[: draw(st.integers(0, 3))])
    tokens += row(draw(st.sampled_from([25, 50, 90])), "B", "xy"[: draw(st.integers(0, 2))])
    missing = draw(st.sets(st.integers(0, len(tokens) - 1), max_size=3))
    return [token for i, token in enumerate(tokens) if i not in missing]


@given(small_forms())
def test_scheduled_pruning_equals_exhaustive_parsing_pruned_afterwards(tokens):
    expected = maximal(pruned(exhaustive(tokens)))
    assert sorted(map(shape, parse(grammar_g(), tokens).trees)) == sorted(map(shape, expected))
