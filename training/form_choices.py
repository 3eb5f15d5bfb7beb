"""Turns a labelled form into choices between its right reading and the nearest wrong ones."""

from collections import defaultdict

from deepwell.forms.features import FORMS
from deepwell.forms.grammar import form_grammar
from deepwell.parsing import Selection
from deepwell.parsing.instance import feature_difference
from training.ranking import Choice

_MARGIN = 3
_WRONG_COST = 100
_MOST_RIVALS = 4


def form_choices(form):
    """Return a choice for each condition that the grammar can read both rightly and wrongly.

    Its good option is the cheapest right reading of the whole form. A bad one is that reading with
    one wrong tree forced in. Options are given as their difference from the good one.
    """
    if not (analysis := form.analysis(grammar=form_grammar(_MARGIN))):
        return []
    trees, required = analysis.parse.candidates, analysis.parse.required
    errors = {tree: _error(form, tree.value) for tree in trees}
    selection = Selection(trees, required, lambda tree: tree.cost + _WRONG_COST * errors[tree])
    right = set(selection.cheapest())
    least_error = sum(map(errors.get, right))
    rivals = defaultdict(dict)
    for tree in trees:
        if errors[tree] > 0 and selection.regret(tree) < float("inf"):
            reading = set(selection.cheapest(having=tree))
            if sum(map(errors.get, reading)) > least_error:
                lost = frozenset(right - reading)
                first = min(one.value.first.index for one in lost)
                rivals[first][frozenset(reading - right)] = feature_difference(reading, right)
    return [
        Choice([{}], sorted(bad.values(), key=FORMS.cost)[:_MOST_RIVALS]) for bad in rivals.values()
    ]


def _error(form, value):
    """Return -1 for a right condition, 1 for a wrong one, and 0 for one that is not scored."""
    modifiers = [one.name for one in value.all_controls[len(value.controls) :]]
    reading = form.reading(
        value.caption, value.kind, [one.name for one in value.controls], modifiers
    )
    return 0 if not reading else 1 if form.match(reading) is None else -1
