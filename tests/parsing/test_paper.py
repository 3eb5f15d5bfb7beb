from deepwell.parsing import parse
from tests.parsing.paper import FIGURE_5, R1, R2, grammar_g


def test_figure_5_has_one_complete_tree_of_42_instances():
    result = parse(grammar_g(), FIGURE_5)
    (tree,) = result.trees
    assert len(FIGURE_5) == 16
    assert result.complete == (tree,)
    assert [op.find("Attr")[0].value for op in tree.find("TextOp")] == ["Author", "Title"]
    assert [len(op.find("RBU")) for op in tree.find("Op")] == [3, 3]
    assert len(list(tree.walk())) == 42


def test_without_preferences_there_are_25_trees():
    assert len(parse(grammar_g().without_preferences(), FIGURE_5).complete) == 25


def test_r1_and_r2_alone_leave_it_ambiguous():
    assert len(parse(grammar_g([R1, R2]), FIGURE_5).complete) == 4


def test_the_explanation_shows_trees_and_names_preferences():
    text = parse(grammar_g(), FIGURE_5).explain()
    assert text.startswith("QI\n")
    assert "removed Attr {exact name}\n    for RBU {( ) exact name}: a radio's text" in text
