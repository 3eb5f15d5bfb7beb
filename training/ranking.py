"""Fits a linear model to choices: each good option should cost less than the bad ones."""

from collections import Counter
from typing import NamedTuple

from deepwell.scoring import FIXED

_STEPS = 200
_MARGIN = 0.2


class Choice(NamedTuple):
    """The features of the options of one decision."""

    good: list[dict]
    bad: list[dict]


def _cost(weights, features):
    return sum(weights[name] * value for name, value in features.items())


def _best(weights, options):
    return min(options, key=lambda features: _cost(weights, features))


def fit(prior, sites, regularisation):
    """Return the weights that minimise the hinge loss plus the squared distance from `prior`.

    `sites` has a list of choices for each site. Each site counts the same, whatever its size.
    `regularisation` says how strongly a weight is held to its prior.
    """
    weights = {**prior, FIXED: 1.0}
    for step in range(1, _STEPS + 1):
        gradient = Counter({name: regularisation * (weights[name] - prior[name]) for name in prior})
        for choices in sites:
            for choice in choices:
                good, bad = _best(weights, choice.good), _best(weights, choice.bad)
                if _cost(weights, good) + _MARGIN > _cost(weights, bad):
                    for name in good.keys() | bad.keys():
                        gradient[name] += (good.get(name, 0) - bad.get(name, 0)) / len(choices)
        for name in prior:
            weights[name] -= gradient[name] / (regularisation * step)
    return {name: round(weights[name], 2) for name in prior}
